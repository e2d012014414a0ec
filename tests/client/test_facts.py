import json

import polars as pl
import pytest

from kgmodels.graph import ROLES
from tests.client.conftest import SETTINGS
from tests.support.graphs import small_triples

NEW, FALSE = ("fresh", "next", "c0"), ("c0", "next", "c9")


@pytest.fixture(scope="module")
def trained(client):
    """On a dataset of its own, since its facts change."""
    client.datasets.upload("changing", **small_triples("c"))
    yield client.runs.wait(client.runs.submit("changing", "complex", **SETTINGS))
    for version in client.datasets.list():
        if version.name == "changing":
            client.datasets.delete(version, with_runs=True)


def test_the_client_changes_supposes_and_reviews_facts(client, trained):
    assert client.predict("fresh", "next", add=[NEW], run=trained).predictions
    assert client.facts.add("changing", [NEW]).new_entities == ["fresh"]
    scores = client.score([FALSE, NEW], dataset="changing", batch_size=1).scores
    assert [score.known for score in scores] == [None, "train"]
    assert client.facts.discard("changing", []) == 0

    def discovered(run):
        found = client.discoveries.submit(run, 100, "next", "all", heads=["c0"])
        return client.discoveries.facts(found, progress=False)

    facts = discovered(f"{trained.id}@newest")
    assert {"fresh", "c9"} <= set(facts["tail"])
    filled = facts.with_columns(review=pl.when(tail="c9").then(pl.lit("rejected")))
    (decision,) = client.reviews.upload("changing", filled)
    assert (decision.run_id, decision.created_by) == (trained.id, "operator")
    assert not {"fresh", "c9"} & set(discovered(trained)["tail"])
    client.reviews.undo("changing", decision)
    assert client.facts.discard("changing") == 1


def test_the_commands_change_and_review_facts(kgmodels, client, trained, saved):
    def run(*words, status=0):
        return kgmodels(*words, "-d", "changing", status=status)

    question = "predict", "--head", "fresh", "--relation", "next"
    assert "c0" in run(*question, "--add", ",".join(NEW), "-k", 99).stdout
    file = saved("new.csv", f"{','.join(ROLES)}\n{','.join(NEW)}\n")
    assert "New entities: fresh." in run("facts", "add", file).stdout
    assert "with 1 pending change" in run(*question).stderr
    assert "1 not found" in run("facts", "remove", *FALSE).stdout
    run("reviews", "accept", *FALSE, "--note", "Checked.")
    assert "Checked." in run("reviews").stdout
    assert "1 of 1" in kgmodels("reviews", "acceptance", trained.id).stdout
    assert "2 added and 0 removed" in run("facts", "drift").stdout
    assert "--all" in run("facts", "discard", status=1).stderr
    assert "fresh" in run("facts").stdout
    again = kgmodels("train", "changing", "-m", "complex", "epochs=1", "confidence=false", "--json")
    assert json.loads(again.stdout)["dataset_version"] == 2
    assert client.facts.pending("changing") == []

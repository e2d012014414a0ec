"""Questions of several steps, entities, explanations and shortlists, over HTTP."""

import json
from dataclasses import asdict

import httpx
import polars as pl
import pytest

from kgmodels import load_model
from kgmodels_client import ServiceError
from kgmodels_store import tokens

WHERE = [("e0", "kin", "?y"), ("?y", "next", "?x"), ("not", "?x", "skips", "e8")]


def test_the_service_answers_as_the_library_does(client, run, tmp_path):
    model = load_model(client.export.model(run, tmp_path / "model"))
    found, expected = client.query("?x", WHERE, run=run), model.query("?x", WHERE)
    assert (found.run, found.estimated) == (run.id, True)
    assert found.to_frame()["entity"].to_list() == [answer.entity for answer in expected]
    for fact, own in zip(found.answers[0].facts, expected[0].facts, strict=True):
        assert fact.model_dump() == asdict(own) | {
            "confidence": pytest.approx(own.confidence, 1e-3)
        }
    page = client.entity("e3", run=run).model_dump()
    assert page["facts"] == asdict(model.entity("e3"))["facts"]
    why, own = client.explain("e3", "next", "e9", run=run), model.explain("e3", "next", "e9")
    assert (why.rank, len(why.outranked_by)) == (own.rank, len(own.outranked_by))
    with pytest.raises(ServiceError, match="cycle"):
        client.query("?x", [*WHERE, ("?x", "kin", "?y")], run=run)


def test_a_question_needs_a_token_but_not_one_that_writes(service, run):
    with service.database.write() as session:
        secret = tokens.create(session, "asking", can_write=False)
    body = {"run": run.id, "find": "?x", "where": [{"head": "e0", "relation": "kin", "tail": "?x"}]}
    for headers, status in (({}, 401), ({"Authorization": f"Bearer {secret}"}, 200)):
        answer = httpx.post(f"{service.url}/query", json=body, headers=headers, trust_env=False)
        assert answer.status_code == status


def test_shortlists_say_which_run_and_version_made_them(client, run, tmp_path):
    discovery = client.discoveries.submit(run, n=3)
    facts = client.discoveries.facts(discovery, progress=False)
    predicted = client.predict(relation="next", tail="e3", k=3, run=run)
    asked = client.query("?x", WHERE, k=3, run=run)
    for found, column, names in (
        (discovery, "tail", facts["tail"]),
        (predicted, "head", predicted.to_frame()["entity"]),
        (asked, "entity", asked.to_frame()["entity"]),
    ):
        table = pl.read_excel(client.export.shortlist(found, tmp_path / "list.xlsx"))
        assert table[column].to_list() == names.to_list()
        assert table.select("run", "dataset", "dataset_version").row(0) == (run.id, "ring", 1)
    client.discoveries.delete(discovery)


def test_the_commands(kgmodels, client, run, tmp_path):
    words = ["query", 'e0 "kin" ?y', "?y next ?x", "not ?x skips e8", "--find=?x", "--run", run.id]
    answers = json.loads(kgmodels(*words, "--json").stdout)["answers"]
    assert answers == client.query("?x", WHERE, run=run).model_dump()["answers"]
    assert f"not {answers[0]['label']} -skips-> e8" in kgmodels(*words).stdout
    kgmodels(*words, "--shortlist", "list.csv")
    assert len(pl.read_csv(tmp_path / "list.csv")) == 10
    assert "exists already" in kgmodels(*words, "--shortlist", "list.csv", status=1).stderr
    assert "double quotes" in kgmodels("query", "?x next South Africa", status=1).stderr
    new = ["--head=e0", "--relation=next", "--novel", "-k", 2, "--run", run.id]
    kgmodels("predict", *new, "--shortlist", "new.nt")
    assert len((tmp_path / "new.nt").read_text().splitlines()) == 2
    assert "-next-> e4" in kgmodels("entity", "e3", "--run", run.id).stdout
    assert "Outranked by" in kgmodels("explain", "e3", "next", "e9", "--run", run.id).stdout

"""The week of docs/team.md, on a real service, with models that train in a moment."""

import json

from typer.testing import CliRunner

from kgmodels_cli.main import app
from kgmodels_client import Client
from kgmodels_store import tokens
from tests.support.graphs import QUESTION, small_triples
from tests.support.processes import until
from tests.support.receiver import SECRET, receiver
from tests.support.service import Service, ok

WEEK = [
    ("kgmodels", "token.created"),
    ("kgmodels", "token.created"),
    ("ada", "version.created"),
    ("ada", "run.created"),
    ("kgmodels", "run.succeeded"),
    ("ada", "alias.moved"),
    ("ada", "retraining.set"),
    ("ci", "facts.changed"),
    ("ci", "facts.changed"),
    ("kgmodels", "version.created"),
    ("kgmodels", "run.created"),
    ("kgmodels", "retraining.started"),
    ("kgmodels", "run.succeeded"),
    ("kgmodels", "alias.moved"),
    ("ci", "run.created"),
    ("kgmodels", "run.succeeded"),
    ("ci", "alias.refused"),
    ("ada", "alias.moved"),
    ("ada", "run.freed"),
]


def test_a_week(deployment, tmp_path):
    hooks = {"webhook_secret": SECRET, "webhook_actions": "*"}
    with (
        receiver() as channel,
        Service(tmp_path, webhooks=channel.url, **hooks, **deployment()) as service,
    ):
        with service.database.write() as session:
            secrets = {who: tokens.create(session, who, can_write=True) for who in ("ada", "ci")}
        service.http.headers["Authorization"] = f"Bearer {secrets['ci']}"

        def kgmodels(who, words, status=0):
            shared = ["--url", service.url, "--token", secrets[who]]
            result = CliRunner().invoke(app, [*shared, *words.split()], catch_exceptions=False)
            assert result.exit_code == status, result.output
            return result.output

        def add(*facts):
            named = [dict(zip(("head", "relation", "tail"), f, strict=True)) for f in facts]
            ok(service.http.post("/api/datasets/ring/facts", json={"add": named}))

        def answering():
            return service.get("/predict", **QUESTION)["run"]

        triples, quick = small_triples(), "dim=16 epochs=1 confidence=false"
        triples["train"], new = triples["train"][6:], triples["train"][:6]
        with Client(service.url, secrets["ada"]) as client:
            client.datasets.upload("ring", **triples)
        kgmodels("ada", f"train ring --model complex {quick} batch_size=1000")  # One step.
        kgmodels("ada", "aliases set champion 1")
        kgmodels("ada", "retraining ring --after 2%")

        add(*new[:4])
        assert "4 changes since ring@1. It retrains at 6." in kgmodels("ada", "retraining ring")
        add(*new[4:])
        until(lambda: service.get("/api/activity", action="alias")["total"] == 2)
        retrained = service.run(2)
        assert (answering(), retrained["start_from"], retrained["dataset_version"]) == (2, 1, 2)

        kgmodels("ci", f"train ring --model transe {quick} learning_rate=1e-9")
        assert "get another best answer" in kgmodels("ci", "aliases preview champion 3")
        assert "stays run 2" in kgmodels("ci", "aliases set champion 3 --if-better", status=3)
        assert answering() == 2

        kgmodels("ada", "aliases rollback champion")
        assert answering() == 1
        assert "0 changes since ring@2" in kgmodels("ada", "retraining ring")
        assert "of 1 run." in kgmodels("ada", "storage free --keep-best 1")

        log = json.loads(kgmodels("ada", "activity --json"))[::-1]
        # A quick worker can end a run before the line that says why it was started.
        assert sorted((line["created_by"], line["action"]) for line in log) == sorted(WEEK)
        moves = [line["details"]["how"] for line in log if line["action"] == "alias.moved"]
        assert moves == ["set", "promoted", "rolled_back"]
        until(lambda: {m["id"] for m in channel.received} == {line["id"] for line in log})
        told = {message["id"]: message["text"] for message in channel.received}
        assert all(told[line["id"]].startswith(line["summary"][:20]) for line in log)

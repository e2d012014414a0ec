"""Published, imported and self-reported runs, and repeating a run."""

import io
import json
import shlex
import zipfile
from contextlib import suppress

import pytest
import torch
from safetensors.torch import save_file

import kgmodels as library
from kgmodels_client import Client, RunError, ServiceError, UnavailableError
from tests.support.graphs import small_triples
from tests.support.processes import free_port, until
from tests.support.service import refusal

QUICK = {"dim": 8, "epochs": 3, "confidence": False}


@pytest.fixture(scope="module")
def dataset(client):
    """One file, so that the service draws the splits."""
    triples = [triple for split in small_triples("far").values() for triple in split]
    yield (uploaded := client.datasets.upload("elsewhere", triples))
    client.datasets.delete(uploaded, with_runs=True)


@pytest.fixture(scope="module")
def model(client, dataset):
    return library.train(client.datasets.graph(dataset), "complex", progress=False, **QUICK)


@pytest.fixture(scope="module")
def published(client, dataset, model):
    return client.runs.publish(model, dataset, tags="notebook")


def test_a_published_model_is_measured_and_answers_as_it_did_at_home(client, model, published):
    assert (published.origin, published.tags) == ("published", ["notebook"])
    assert published.test.mrr == pytest.approx(model.evaluate().metrics["filtered"]["both"]["mrr"])
    client.aliases.set("champion", published)
    served = client.predict(head="far0", relation="next", novel=True)
    client.aliases.remove("champion", dataset="elsewhere")
    at_home = model.predict(head="far0", relation="next", novel=True)
    assert (served.run, served.answers_from) == (published.id, ["train", "valid", "test"])
    assert [p.score for p in served.predictions] == pytest.approx([p.score for p in at_home])
    with pytest.raises(ServiceError, match="trained elsewhere"):
        client.runs.extend(published, 9)


def test_vectors_are_imported_by_the_command(client, kgmodels, dataset, model):
    files = []
    for of in ("entities", "relations", "inverse_relations"):
        library.write_table(library.TrainedModel(model.module).embeddings(of), f"{of}.tsv")
        files += [f"--{of.replace('_', '-')}", f"{of}.tsv"]
    words = "import-vectors", "elsewhere", "-m", "complex", *files, "confidence=false", "--json"
    run = client.runs.get(json.loads(kgmodels(*words).stdout)["id"])
    assert run.test.mrr == pytest.approx(model.evaluate().metrics["filtered"]["both"]["mrr"])
    assert run.origin == "imported"
    assert "learning_rate" not in kgmodels("runs", "show", run.id).stdout
    assert client.runs.repeat(run).command is None


def test_what_is_no_model_of_this_train_split_is_refused(
    client, service, kgmodels, dataset, model, ring, tmp_path
):
    model.save(folder := tmp_path / "model")
    before = len(client.runs.list(dataset))
    assert "that the dataset lacks" in kgmodels("publish", folder, "ring", status=1).stderr

    def send(files):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        upload = {"model": ("model.zip", packed.getvalue() if files else b"text")}
        return service.http.post("/api/runs/publish", data={"dataset": dataset.id}, files=upload)

    whole = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert "no readable zip" in refusal(send({}), 422)
    assert "lacks model.safetensors" in refusal(send({"model.json": "{}"}), 422)
    for name in ("model.json", "graph.json", "graph.safetensors"):
        assert "damaged" in refusal(send(whole | {name: "[]"}), 422)
    assert len(client.runs.list(dataset)) == before

    library.TrainedModel(model.module).save(folder)
    short = {"entities": torch.ones(3, 8), "relations": model.module.relations}
    save_file(short, folder / "model.safetensors")
    with pytest.raises(RunError, match="damaged"):
        client.runs.publish(folder, dataset)


def test_a_loop_is_seen_live_and_stays_self_reported(client, kgmodels, dataset, published):
    with client.runs.track(dataset, "mine", epochs=4, optimizer={"lr": 0.1}) as tracker:
        tracker.log(1, loss=torch.tensor(2.0, requires_grad=True))
        tracker.log(1, valid_mrr=0.5, text="no number")
        until(lambda: tracker.id and client.runs.epochs(tracker.id))
        assert client.runs.get(tracker.id).progress == 0.25
        for epoch in range(2, 600):
            tracker.log(epoch, loss=float("nan") if epoch == 2 else 1.0)
        tracker.log_results(valid_mrr=1.0)
    run = client.runs.wait(tracker.id)
    assert (run.epoch, run.reported, run.metrics) == (599, {"valid_mrr": 1.0}, None)
    assert run.config == {"epochs": 4, "optimizer.lr": 0.1}
    first, second, *_ = client.runs.epochs(run)
    assert (first.loss, first.valid, first.reported) == (2.0, None, {"valid_mrr": 0.5})
    assert second.loss is None

    assert run.id not in [entry.id for entry in client.standings(dataset).items]
    for use in (
        lambda: client.predict(head="far0", relation="next", run=run),
        lambda: client.aliases.set("champion", run),
        lambda: client.runs.submit(dataset, base_run=run),
        lambda: client.runs.submit(dataset, start_from=run),
        lambda: client.runs.resume(run),
        lambda: client.runs.refit(run),
    ):
        with pytest.raises(ServiceError, match="self-reported"):
            use()
    assert "self-reported" in client.compare([published, run]).untested[0]
    assert "self-reported valid MRR" in kgmodels("runs", "-d", "elsewhere").stdout
    assert "self-reported" in kgmodels("runs", "show", run.id).stdout
    client.runs.delete(run)


def test_a_loop_that_raises_fails_its_run(client, dataset):
    with pytest.raises(ZeroDivisionError), client.runs.track(dataset, "mine") as tracker:
        tracker.log(1, loss=1 / 0)
    with pytest.raises(RunError, match="ZeroDivisionError"):
        client.runs.wait(until(lambda: tracker.id))


def test_a_loop_goes_on_without_the_service_and_loses_nothing(client, dataset, caplog, monkeypatch):
    with Client(f"127.0.0.1:{free_port()}") as nowhere, nowhere.runs.track("ring", "mine") as lost:
        lost.log(1, loss=1)
    until(lambda: "The service is away" in caplog.text)
    with client.runs.track("no such dataset", "mine") as lost:
        lost.log("one", loss=1)
    until(lambda: "no longer logged" in caplog.text)

    refused = []

    def away(*_, **__):
        refused.append(True)
        raise UnavailableError("away")

    with client.runs.track(dataset, "mine") as tracker:
        until(lambda: tracker.id)
        monkeypatch.setattr(client._connection, "json", away)
        tracker.log(1, loss=3)
        until(lambda: refused)
        tracker.log(2, loss=2)
    monkeypatch.undo()
    assert [epoch.loss for epoch in client.runs.epochs(client.runs.wait(tracker.id))] == [3, 2]


def test_a_run_is_repeated_by_its_command_and_by_its_json(
    client, kgmodels, saved, dataset, published
):
    def dropped(run_id):
        """Only its settings matter."""
        with suppress(ServiceError):  # It may have ended already.
            client.runs.cancel(run_id)
        *_, ended = client.runs.watch(run_id)
        return ended

    first = client.runs.submit(dataset, start_from=published, dropout=0.25, epochs=1)
    longer = dropped(client.runs.extend(client.runs.wait(first), 2).id)
    on_a_base = dropped(client.runs.submit(dataset, base_run=published, path_length=None).id)
    assert [run.id for run in client.runs.list(built_on=published)] == [on_a_base.id, first.id]
    differing = {s.name: s.values for s in client.compare([on_a_base, published]).settings}
    assert differing["dim"] == [None, 8]
    for run, start in ((longer, published.id), (on_a_base, None)):
        file = saved("run.json", kgmodels("runs", "show", run.id, "--json").stdout)
        command = shlex.split(client.runs.repeat(run).command)[1:]
        for words in (command, ["train", "--config", file]):
            again = dropped(json.loads(kgmodels(*words, "--detach", "--json").stdout)["id"])
            assert (again.model, again.config, again.start_from) == (run.model, run.config, start)

import pickle

import numpy as np
import polars as pl
import pytest

import kgmodels
from kgmodels.errors import KgmodelsError
from kgmodels_client import Client, RunError, ServiceError, WaitTimeoutError
from tests.support.graphs import small_files, small_triples

ODD_NAMES = ["NA", "007", 'say "hi", twice', "naïve; 名前", "x^2"]
ODD_TRIPLES = [(a, "meets", b) for a in ODD_NAMES for b in ODD_NAMES]


def test_every_kind_of_source_gives_the_librarys_graph(client, tmp_path):
    frame = pl.DataFrame(ODD_TRIPLES, ["who", "does, or", "whom"], orient="row")
    frame.write_csv(tmp_path / "odd.csv")
    (tmp_path / "folder").mkdir()
    frame.write_parquet(tmp_path / "folder" / "train.parquet")
    expected = kgmodels.load_graph(ODD_TRIPLES).fingerprint
    name = "odd 100% #1?"
    first = client.datasets.upload(name, iter(ODD_TRIPLES))
    assert first.fingerprint == expected
    for source in (frame, frame.lazy(), tmp_path / "odd.csv", str(tmp_path / "folder")):
        assert client.datasets.upload(name, source, columns=frame.columns) == first
    assert client.datasets.preview(ODD_TRIPLES).files[0].first_rows == ODD_TRIPLES[:10]

    changes = {"add": [("NA", "meets", "new")], "remove_entities": "007"}
    preview = client.datasets.preview_update(name, **changes)
    second = client.datasets.update(name, **changes)
    assert preview.notes == second.notes
    exported = client.export.dataset(second, tmp_path / "entities.parquet", "entities")
    assert "new" in pl.read_parquet(exported)["id"]
    assert (second.reference, second.entities) == (f"{name}@2", first.entities)
    assert [found.id for found in client.datasets.names(name, "ne")] == ["new"]
    client.datasets.delete(second)
    assert client.datasets.get(name) == first


@pytest.mark.parametrize(
    "columns",
    [
        {"tail": "to", "head": "from", "relation": "by"},
        {"head": 3, "relation": 2, "tail": 1},
        ("from", "by", "to"),
        [3, 2, 1],
        "from,by,to",
    ],
)
def test_columns_mean_what_they_do_in_the_library(client, columns):
    triples = small_triples()["train"]
    frame = pl.DataFrame([triple[::-1] for triple in triples], ["to", "by", "from"], orient="row")
    assert client.datasets.preview(frame, columns=columns).files[0].first_rows == triples[:10]


def test_a_folder_sends_only_its_graph(client, ring, tmp_path, monkeypatch):
    for split, text in small_files().items():
        (tmp_path / f"{split}.tsv").write_text(text)
    (tmp_path / "diary.txt").write_text("private thoughts")
    sent = []
    client._connection._http.event_hooks["request"] = [lambda request: sent.append(request.read())]
    try:
        assert client.datasets.upload("ring", tmp_path) == ring
    finally:
        client._connection._http.event_hooks["request"] = []
    assert b"train.tsv" in sent[0]
    assert b"private" not in sent[0]
    assert "did not read 'diary.txt'" in client.datasets.preview(tmp_path).notes[0]


def test_a_runs_records(client, run, service):
    assert run.model_dump(mode="json", exclude_unset=True) == service.run(run.id)
    assert run.test.mrr == run.metrics["test"].filtered.both.mrr > 0
    curve = client.runs.curve(run)
    assert curve["epoch"].to_list() == [*range(1, 9)]
    assert curve["valid_mrr"].arg_max() + 1 == run.best_epoch
    log = list(client.runs.log(run))
    assert [line.number for line in log] == [*range(1, len(log) + 1)]
    assert log[-1].text == "The run has succeeded."
    assert list(client.runs.log(run, tail=6, follow=True)) == log[-6:]
    assert sum(row.triples for row in client.runs.results(run, "valid").per_relation) == 20
    assert (
        client.recipe("ring", "complex", dim=np.int64(16), epochs=8, confidence=False) == run.config
    )


def test_lists_span_pages_and_waiting_has_an_end(client, ring):
    waiting = [client.runs.submit(ring, "transe", device="cuda", tags="paged") for _ in range(9)]
    assert client.runs.list(ring, tag="paged", status="queued") == waiting[::-1]
    assert client.runs.list(tag="paged", limit=6) == waiting[:2:-1]
    with pytest.raises(WaitTimeoutError):
        client.runs.wait(waiting[0], timeout=0)
    client.runs.cancel(waiting[0])
    with pytest.raises(RunError, match="was cancelled") as caught:
        client.runs.wait(waiting[0])
    assert pickle.loads(pickle.dumps(caught.value)).run.id == waiting[0].id
    for run in waiting:
        client.runs.delete(client.runs.cancel(run))
    assert client.runs.list(tag="paged") == []


def test_the_leaderboard_is_a_frame_even_when_empty(client, run):
    board = client.leaderboard("ring", tag="first")
    assert board.select("run", "dim", "valid_mrr", "mrr", "seeds", "tags").rows() == [
        (run.id, 16, run.valid.mrr, run.test.mrr, 1, ["first"])
    ]
    assert board["mrr_low"][0] < run.test.mrr < board["mrr_high"][0]
    raw = client.leaderboard("ring", tag="first", protocol="raw", side="tail")
    assert raw["mr"][0] == run.metrics["test"].raw.tail.mr
    assert client.leaderboard("ring", tag="nobody's").equals(board.clear())
    assert client.leaderboard("ring", tag="nobody's").schema == board.schema
    with pytest.raises(ServiceError, match="Did you mean 'tag'"):
        client.leaderboard("ring", tags="first")


def test_the_downloaded_model_answers_as_the_service_does(client, run, tmp_path):
    model = kgmodels.load_model(client.export.model(run, tmp_path / "new" / "model"))
    queries = [(f"e{n}", "next", None) for n in range(7)] + [(None, "kin", "e1")]
    served = client.predict_many(queries, k=3, novel=True, run=run, batch_size=3)
    local = model.predict_many(queries, k=3, novel=True)
    assert served.to_frame()["entity"].to_list() == [p.entity for found in local for p in found]
    one = client.predict(*queries[-1], k=3, novel=True, run=run)
    assert one.to_frame()["entity"].to_list() == [found.entity for found in local[-1]]
    narrowed = client.predict("e0", "next", candidates=("e4", "e5"), run=run)
    assert {found.entity for found in narrowed.predictions} == {"e4", "e5"}
    assert client.predict("e0", "next", candidates=["e4", "e5"] * 5000, run=run) == narrowed
    with pytest.raises(KgmodelsError, match="do not fit in an address"):
        client.predict("e" * 70_000, "next")
    asked = served.to_frame().select("head", "relation", "tail").rows()
    assert asked == [query for query in queries for _ in range(3)]

    triples = pl.DataFrame(small_triples()["test"], ["head", "relation", "tail"], orient="row")
    scores = client.score(triples.select("tail", "head", "relation"), run=run, batch_size=7)
    assert scores.to_frame()["rank"].to_list() == [s.rank for s in model.score(triples.rows())]
    vectors = pl.read_parquet(client.export.embeddings(run, tmp_path / "vectors.parquet"))
    assert vectors.equals(model.embeddings())
    with pytest.raises(KgmodelsError, match="exists already"):
        client.export.model(run, tmp_path)


def test_a_refused_download_leaves_the_file_as_it_was(client, tmp_path):
    (file := tmp_path / "vectors.tsv").write_text("earlier work")
    with pytest.raises(ServiceError, match="no run 999"):
        client.export.embeddings(999, file)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "earlier work")]


def test_errors_carry_the_services_message(client, run, service, monkeypatch):
    with pytest.raises(ServiceError, match="Did you mean 'dim'") as caught:
        client.runs.submit("ring", "complex", dimm=8)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.status, list(copy.fields), str(copy)) == (422, ["dimm"], str(caught.value))
    with pytest.raises(
        ServiceError, match=r"After the first 2 queries: Query 2 of 2.*nxet"
    ) as caught:
        client.predict_many(
            [("e0", "next", None)] * 3 + [("e0", "nxet", None)], run=run, batch_size=2
        )
    assert caught.value.suggestions == ["next"]
    monkeypatch.delenv("KGMODELS_TOKEN", raising=False)
    with pytest.raises(ServiceError, match="token is missing"):
        Client(service.url.removeprefix("http://")).runs.list()


@pytest.mark.parametrize("name", ["", "..", "ring/aliases/champion"])
def test_a_name_cannot_lead_to_another_route(client, name):
    with pytest.raises(KgmodelsError, match="Nothing is called"):
        client.datasets.delete(name)

"""Live facts and their review."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

import kgmodels
from kgmodels.graph import ROLES, SPLITS
from kgmodels.model import TrainedModel
from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store import tokens
from kgmodels_store.datasets import datasets, graphs, live
from kgmodels_store.settings import Settings
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Artifact
from tests.support.graphs import QUESTION, small_triples
from tests.support.installing import install
from tests.support.service import Service, ok, refusal

LONE = ("lone", "next", "e3")
FACTS = [LONE, *(fact for split in small_triples().values() for fact in split)]
NEW, FALSE, OTHER = ("new", "next", "e0"), ("e0", "next", "e9"), ("e0", "next", "e12")
on_sqlite = pytest.mark.parametrize("deployment", ["sqlite"], indirect=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    graph = kgmodels.load_graph(FACTS, entities=[("lone", "Alone")])
    settings = {"dim": 8, "epochs": 1, "init_scale": 0.5, "confidence": False}
    kgmodels.train(graph, "complex", **settings, progress=False).save(folder)
    return folder


@pytest.fixture(scope="module")
def settings(deployment, tmp_path_factory):
    own = {"home": tmp_path_factory.mktemp("home"), "database_url": None, "broker_url": None}
    return Settings(**own | deployment(), require_token=False)


@pytest.fixture(scope="module")
def database(settings):
    with closing(Database(settings)) as database:
        schema.upgrade(database)
        yield database


@pytest.fixture(scope="module")
def http(settings, database):
    with TestClient(create_app(settings), "http://localhost") as client:
        yield client


@pytest.fixture
def process(settings, database, tmp_path):
    """A second API, in a process of its own."""
    urls = {name: getattr(settings, name) for name in ("database_url", "broker_url")}
    shared = {name: url.get_secret_value() for name, url in urls.items() if url}
    with Service(tmp_path, workers=0, home=settings.home, **shared) as service:
        yield service


class Live:
    """A dataset of its own, with one run."""

    def __init__(self, http, name, run):
        self.http, self.name, self.run, self.path = http, name, run, f"/api/datasets/{name}"

    def change(self, add=(), remove=(), http=None, **options):
        body = {"add": rows(add), "remove": rows(remove)}
        return (http or self.http).post(f"{self.path}/facts", json=body, **options)

    def review(self, verdict, *facts, **more):
        decisions = [row | {"verdict": verdict, **more} for row in rows(facts)]
        return self.http.post(f"{self.path}/reviews", json={"decisions": decisions})

    def get(self, part="", **params):
        return ok(self.http.get(self.path + part, params=params))

    def pending(self):
        items = self.get("/changes", limit=1000)["items"]
        return {tuple(item[role] for role in ROLES): item["action"] for item in items}

    def ask(self, **params):
        return self.http.get("/predict", params={"dataset": self.name, "k": 99} | params)

    def tails(self, **params):
        found = ok(self.ask(**QUESTION | params))["predictions"]
        return {answer["entity"]: answer["known"] for answer in found}

    def train(self, **config):
        body = {"dataset": self.name, "model": "complex", "config": config}
        return self.http.post("/api/runs", json=body)

    def upload(self, facts, part="/versions", role="add", **fields):
        text = "".join("\t".join(fact) + "\n" for fact in [ROLES, *facts])
        path = self.path + part if part else "/api/datasets"
        fields = fields if part else fields | {"name": self.name}
        return ok(self.http.post(path, files={role: ("facts.tsv", text)}, data=fields))


@pytest.fixture
def ring(http, database, saved, request):
    name = request.node.originalname
    return Live(http, name, install(database, name, saved, evaluate_on=["test"]))


def rows(facts):
    return [dict(zip(ROLES, fact, strict=True)) for fact in facts]


def facts_of(database, dataset):
    graph = datasets.load_graph(database, dataset["id"])
    return {fact: split for split in SPLITS for fact in graph.named(split)}


def test_any_changes_answer_as_the_model_bound_to_the_resulting_graph(
    ring, process, database, saved
):
    model, facts, draw = kgmodels.load_model(saved), set(FACTS), random.Random(0)
    names = ["lone", "new", "newer", "e0", "e3"]
    pool = [LONE, *FACTS[1:5], *((a, "next", b) for a in names[:3] for b in names[3:])]
    frozen, apis = facts.copy(), [ring.http, process.http]

    def check(http):
        everything = kgmodels.load_graph(sorted(facts))
        expected = model.bind(everything)
        queries = [
            {"head": head, "relation": "next"} for head in names if head in everything.entities
        ]
        body = {"dataset": ring.name, "queries": queries, "k": 99}
        answers = ok(http.post("/predict/batch", json=body))["predictions"]
        for found, wanted in zip(answers, expected.predict_many(queries, k=99), strict=True):
            assert {
                a["entity"]: (pytest.approx(a["score"], abs=1e-4), bool(a["known"])) for a in found
            } == {a.entity: (a.score, bool(a.known)) for a in wanted}

    for step in range(1, 19):
        if step == 8:
            live.freeze(database, ring.name)
            frozen = facts.copy()
        elif step == 13:
            ok(ring.http.delete(f"{ring.path}/changes"))
            facts = frozen.copy()
        else:
            add, remove = draw.sample(pool, draw.randrange(3)), draw.sample(pool, 3)
            ok(ring.change(add, remove, draw.choice(apis)))
            facts = facts.difference(remove).union(add)
        assert ring.pending().keys() == facts ^ frozen
        check(draw.choice(apis))
    ok(ring.change([("newer", "next", "e7")], http=process.http))
    process.server.kill_all()
    facts.add(("newer", "next", "e7"))
    check(process.start().http)


def test_writers_lose_nothing_to_each_other_or_to_a_freeze(ring, database):
    def write(number):
        if number % 5 == 0:
            live.freeze(database, ring.name)
        return ok(ring.change([NEW, (f"n{number}", "next", "e0")]))["added"]

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(write, range(12))) == 13
    live.freeze(database, ring.name)
    expected = {NEW, *FACTS, *((f"n{number}", "next", "e0") for number in range(12))}
    assert (facts_of(database, ring.get()).keys(), ring.pending()) == (expected, {})


def test_a_retry_does_nothing_even_after_another_writer(ring):
    key = {"Idempotency-Key": "first"}
    first = ok(ring.change([NEW, FACTS[1]], [FALSE], headers=key))
    assert (first["added"], first["unchanged"], first["new_entities"]) == (1, 2, ["new"])
    ok(ring.change(remove=[NEW]))
    assert (ok(ring.change([NEW, FACTS[1]], [FALSE], headers=key)), ring.pending()) == (first, {})
    assert "different request" in refusal(ring.change([NEW], headers=key), 409)


@on_sqlite
def test_a_change_taken_back_during_a_freeze_stays_taken_back(ring, database, monkeypatch):
    def write(*arguments, real=graphs.write):
        ok(ring.change([LONE, FALSE], [NEW]))
        return real(*arguments)

    ok(ring.change([NEW], [LONE]))
    monkeypatch.setattr(graphs, "write", write)
    live.freeze(database, ring.name)
    assert ring.pending() == {LONE: "add", FALSE: "add", NEW: "remove"}


@on_sqlite
def test_a_name_follows_the_facts_and_a_version_or_id_does_not(ring):
    ok(ring.http.put(f"{ring.path}/aliases/staging", json={"run": ring.run}))
    before = ok(ring.ask(**QUESTION, run=ring.run))
    ok(ring.change([NEW], [("Alone", "next", "e3")]))
    for run in ({}, {"run": "staging"}, {"run": f"{ring.run}@newest"}):
        assert {"new", "lone"} & ring.tails(**run).keys() == {"new"}
    assert ok(ring.ask(**QUESTION, run=ring.run)) == before
    refusal(ring.ask(head="new", relation="next", dataset=f"{ring.name}@1"), 404)
    assert ring.get("/names", search="new")["items"][0]["id"] == "new"
    ok(ring.http.get("/api/nearest", params={"entity": "new", "dataset": ring.name}))
    for run, status in ((f"{ring.name}:staging", 202), (ring.run, 404)):
        asked = ring.http.post(f"/api/runs/{run}/discoveries", json={"heads": ["new"]})
        assert asked.status_code == status

    ring.upload([("only_here", "next", "e0")])
    answer = ok(ring.http.get("/predict", params={"head": "only_here", "relation": "next"}))
    assert (answer["run"], answer["facts_version"], answer["pending_changes"]) == (ring.run, 2, 0)
    assert {"new", "lone"} & ring.tails().keys() == {"new"}
    older = ring.http.post(f"{ring.path}@1/facts", json={"add": rows([FALSE])})
    assert "not the newest" in refusal(older, 409)


@on_sqlite
def test_a_loaded_model_is_given_only_the_changes_since(ring, monkeypatch):
    def changed(model, changes, real=TrainedModel.changed):
        given.append([*changes.add, *changes.remove])
        return real(model, changes)

    given, back = [], ("lone", "next", "e4")
    monkeypatch.setattr(TrainedModel, "changed", changed)
    for change in ({"add": [NEW]}, {"remove": [LONE]}, {"add": [back]}):
        ok(ring.change(**change))
        ring.tails()
    assert given == [[NEW], [LONE], [NEW, back, LONE]]
    ok(ring.ask(head="Alone", relation="next"))


@on_sqlite
def test_only_a_run_that_is_accepted_freezes_the_changes(ring, database):
    first = ring.get()
    ok(ring.change([NEW, FALSE], [LONE]))
    newest = ring.get("/changes")["items"][0]
    ok(ring.http.delete(f"{ring.path}/changes", params={"change": newest["id"]}))
    refusal(ring.train(dim=-1), 422)
    refusal(ring.change(remove=[NEW, *FACTS]), 422)
    assert ring.pending() == {NEW: "add", LONE: "remove"}
    run, second = ok(ring.train()), ring.get()
    assert (run["dataset_id"], second["version"], ring.pending()) == (second["id"], 2, {})
    expected = facts_of(database, first) | {NEW: "train"}
    assert facts_of(database, second) == {f: split for f, split in expected.items() if f != LONE}

    ok(ring.change([FALSE]))
    sweep = {"dataset": ring.name, "model": "complex", "seeds": 2}
    assert ok(ring.http.post("/api/sweeps", json=sweep))["dataset_id"] == ring.get()["id"]
    assert ring.get()["version"] == 3


def test_a_version_is_stored_as_its_changes_and_outlives_the_one_before(http, database):
    graph = kgmodels.load_graph(**small_triples(entities=300))
    first, ring = datasets.create(database, "large", graph), Live(http, "large", None)
    ok(ring.change([NEW]))
    second = {"id": live.freeze(database, "large").id}
    third = ring.upload([("a", "next", "e0")])
    with database.read() as session:
        ids = first.id, second["id"], third["id"]
        sizes = [session.scalar(select(Artifact.size).filter_by(dataset_id=id_)) for id_ in ids]
    assert max(sizes[1:]) < sizes[0] / 20
    expected = facts_of(database, third)
    assert len(expected) == sum(len(graph.triples(split)) for split in SPLITS) + 2
    for version in (1, 2):
        ok(ring.http.delete(f"{ring.path}@{version}"))
        artifacts.collect(database)
        assert facts_of(database, third) == expected


@on_sqlite
def test_a_reader_may_suppose_facts_that_are_stored_nowhere(ring, database):
    with database.write() as session:
        reader = {"Authorization": f"Bearer {tokens.create(session, 'reader', can_write=False)}"}
    refusal(ring.change([NEW], headers=reader), 403)
    body = {"dataset": ring.name, "add": rows([NEW]), "remove": rows([LONE])}
    question = {"head": "new", "relation": "next", "k": 99}
    supposed = ok(ring.http.post("/predict", json=body | question, headers=reader))
    scored = ring.http.post("/predict/score", json=body | {"triples": rows([NEW])}, headers=reader)
    assert ok(scored)["scores"][0]["confidence"] == 1
    refusal(ring.ask(**question), 404)
    ok(ring.change([NEW], [LONE]))
    assert ok(ring.ask(**question))["predictions"] == supposed["predictions"]


@on_sqlite
def test_drift_counts_the_changes_and_ranks_the_added_facts(ring, database, saved):
    ok(ring.change([NEW, FALSE], [LONE]))
    first = ring.get()["id"]
    live.freeze(database, ring.name)
    ok(ring.change(remove=[FACTS[1]]))
    drift = ring.get("/drift")["since_training"]
    counts = [drift[name] for name in ("facts", "added", "removed", "ranked", "unforeseeable")]
    assert counts == [len(FACTS), 2, 2, 1, 1]
    assert live.moved(database, first).changes == 4

    model, ranks = kgmodels.load_model(saved), []
    for query, answer in (({"head": "e0"}, "e9"), ({"tail": "e9"}, "e0")):
        found = model.predict(**query, relation="next", k=99, novel=True)
        ranks.append(1 + [one.entity for one in found].index(answer))
    assert drift["figures"]["mr"] == sum(ranks) / 2


def test_decisions_hold_in_every_later_version_until_they_are_undone(ring, database):
    (accepted,) = ok(ring.review("accepted", OTHER, note="Seen in a paper."))["decisions"]
    (rejected,) = ok(ring.review("rejected", FALSE))["decisions"]
    assert ok(ring.review("accepted", OTHER))["decisions"] == [accepted]
    assert (accepted["run_id"], accepted["note"]) == (ring.run, "Seen in a paper.")
    assert [(c["review"], c["run_id"]) for c in ring.get("/changes")["items"]] == [
        (decision["id"], ring.run) for decision in (rejected, accepted)
    ]
    assert ok(ring.http.delete(f"{ring.path}/changes")) == {"discarded": 0}

    def check():
        tails = ring.tails()
        assert (tails["e12"], "e9" in tails) == ("train", False)

    check()
    live.freeze(database, ring.name)
    assert sum(ring.get()["negatives"].values()) == 1
    ok(ring.http.delete(f"{ring.path}@2"))
    check()
    ring.upload([NEW])
    check()
    given = {"train": [ROLES, *FACTS[:-9]], "test": [ROLES, OTHER, *FACTS[-9:]]}
    files = {split: "".join("\t".join(f) + "\n" for f in facts) for split, facts in given.items()}
    form = {"name": ring.name, "reuse": True}
    uploads = [ok(ring.http.post("/api/datasets", data=form, files=files)) for _ in range(2)]
    assert uploads[0] == uploads[1]
    check()

    for decision in (accepted, rejected):
        ok(ring.http.delete(f"{ring.path}/reviews/{decision['id']}"))
    tails = ring.tails()
    assert (tails["e12"], tails["e9"], ring.get("/reviews")["total"]) == (None, None, 0)


@on_sqlite
def test_a_rejection_yields_to_an_upload_of_that_fact_and_outlasts_its_entity(ring, database):
    ok(ring.review("rejected", FALSE, ("e0", "next", "lone")))
    uploaded = ring.upload([*FACTS[1:], FALSE], part="", role="train")
    assert FALSE in facts_of(database, uploaded)
    live.freeze(database, ring.name)
    assert FALSE in facts_of(database, ring.get())
    assert [decision["tail"] for decision in ring.get("/reviews")["items"]] == ["lone"]
    ok(ring.change([LONE]))
    assert {"e9", "lone"} & ring.tails().keys() == {"e9"}


@on_sqlite
def test_changes_take_their_mirrors_along_into_an_undirected_upload(ring, database):
    ok(ring.review("accepted", OTHER))
    ok(ring.change([NEW], [LONE]))
    files = {"train": FACTS[:-9], "test": [OTHER, *FACTS[-9:]]}
    files = {split: "".join("\t".join(f) + "\n" for f in facts) for split, facts in files.items()}
    ok(ring.http.post("/api/datasets", data={"name": ring.name, "undirected": True}, files=files))
    facts = facts_of(database, {"id": live.freeze(database, ring.name).id})
    assert facts == {fact[::-1]: split for fact, split in facts.items()}
    assert (facts[OTHER], facts[NEW], LONE in facts) == ("train", "train", False)


def of_kind(kind):
    if kind == "inductive":
        return kgmodels.load_graph(FACTS[1:200:2], inference=FACTS)
    details = {
        "weight": range(len(FACTS)),
        "date": [f"{1800 + n}-01-01" for n in range(len(FACTS))],
    }
    table = pl.DataFrame(FACTS, ROLES, orient="row").hstack(pl.DataFrame(details))
    options = {"undirected": True} if kind == "undirected" else {"split_by": "time"}
    return kgmodels.load_graph(table, **options)


@on_sqlite
@pytest.mark.parametrize("kind", ["undirected", "inductive", "by_time"])
def test_every_kind_of_graph_answers_from_its_changes_and_keeps_them(
    kind, http, database, tmp_path, monkeypatch
):
    def exported():
        table = pl.read_csv(http.get(f"{ring.path}/export").content)
        return {row[:3]: row[3:] for row in table.iter_rows()}

    def check():
        assert {"new", "lone", "e9"} & ring.tails().keys() == {"new"}
        assert bool(ring.tails(head="new")["e0"])
        assert bool(ring.tails()["new"]) == (kind == "undirected")
        assert exported().items() >= expected.items()

    monkeypatch.setattr(graphs, "LARGEST_DIFFERENCE", 9)
    settings = {"dim": 8, "epochs": 1, "confidence": False, "progress": False}
    kgmodels.train(of_kind(kind), "complex", **settings).save(tmp_path)
    ring = Live(http, kind, install(database, kind, tmp_path, evaluate_on=["test"]))
    expected = {fact: rest for fact, rest in exported().items() if "lone" not in fact}
    expected[NEW] = ("inference",) if kind == "inductive" else ("train", None, None)
    ok(ring.change([NEW], [LONE]))
    ok(ring.review("rejected", FALSE))
    check()
    assert live.freeze(database, kind).base_artifact_id
    check()
    ring.upload([("e5", "next", "other")])
    ok(http.delete(f"{ring.path}@2"))
    check()


@on_sqlite
def test_a_review_refuses_what_is_no_prediction_and_yields_to_a_later_change(ring):
    assert "remove it" in refusal(ring.review("rejected", FALSE, LONE), 409)
    assert "Decision 2 of 2: Unknown entity" in refusal(ring.review("accepted", FALSE, NEW), 404)
    (known,) = ok(ring.review("accepted", LONE))["decisions"]
    ok(ring.http.delete(f"{ring.path}/reviews/{known['id']}"))
    assert ring.pending() == {}
    ok(ring.review("rejected", FALSE, OTHER))
    ok(ring.change([FALSE], [OTHER]))
    assert ring.pending() == {FALSE: "add", OTHER: "reject"}
    assert [decision["tail"] for decision in ring.get("/reviews")["items"]] == ["e12"]


@on_sqlite
def test_a_filled_in_shortlist_gives_the_runs_acceptance_by_confidence(ring):
    def upload(*lines):
        text = "\r\n".join(["\ufeffRank;Head;Relation;Tail;Confidence;Review;Note", *lines])
        return ring.http.post(f"{ring.path}/reviews/file", files={"file": ("list.csv", text)})

    lines = ["1;e0;next;e9;0,95;Yes;Sure", "2;e0;next;e8;92%;no;", "3;e0;next;e7;0.2;rejected;"]
    assert "line 5" in refusal(upload(*lines, "4;e0;next;e6;0.1;maybe;"), 422)
    assert len(ok(upload(*lines, "4;e0;next;e6;0.1;;"))["decisions"]) == 3
    found = ok(ring.http.get(f"/api/runs/{ring.run}/acceptance"))
    bands = [(band["low"], band["reviewed"], band["accepted"]) for band in found["by_confidence"]]
    assert (found["reviewed"], found["accepted"], bands) == (3, 1, [(0.1, 1, 0), (0.9, 2, 1)])
    body = {"dataset": ring.name, "triples": rows(("e0", "next", f"e{n}") for n in (9, 8, 6))}
    exported = ring.http.post("/predict/shortlist", json=body).content
    assert pl.read_csv(exported)["review"].to_list() == ["accepted", "rejected", None]
    workbook = ring.http.post("/predict/shortlist?format=xlsx", json=body).content
    again = ok(ring.http.post(f"{ring.path}/reviews/file", files={"file": ("a.xlsx", workbook)}))
    assert [decision["note"] for decision in again["decisions"]] == ["Sure", ""]
    where = [{"head": "e0", "relation": "next", "tail": "?x"}]
    answers = ok(ring.http.post("/query", json={"dataset": ring.name, "where": where, "k": 99}))
    assert {"e9", "e8", "e6"} & {answer["entity"] for answer in answers["answers"]} == {"e9", "e6"}
    drift = ring.get("/drift")["since_training"]
    assert (drift["added"], drift["reviewed"], drift["figures"]) == (1, 1, None)

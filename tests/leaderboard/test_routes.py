"""The leaderboard, comparisons and statistics on both databases, over runs with known ranks."""

import csv
import io
from contextlib import closing
from statistics import fmean, stdev

import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.stats import ttest_rel

from kgmodels.evaluation import Evaluation
from kgmodels_api.app import create_app
from kgmodels_api.leaderboard.published import BENCHMARKS, Benchmark
from kgmodels_migrations.schema import upgrade
from kgmodels_store.datasets import datasets
from kgmodels_store.leaderboard import standings
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Alias, Result, Run, Tag
from tests.support.graphs import small_files
from tests.support.service import ok, refusal

RUNS = {
    1: ("complex", {"dim": 8, "seed": 0}, ["first"], "100% sure"),
    2: ("complex", {"dim": 8, "seed": 1}, [], ""),
    3: ("complex", {"dim": 8, "seed": 1}, [], "a rerun"),
    4: ("complex", {"dim": 16, "seed": 0}, ["first", "Wide"], ""),
    5: ("rgcn", {"dim": 8, "seed": 0, "layers": 2}, [], "100 epochs"),
}


def upload(http, name, prefix="e"):
    files = {part: (f"{part}.tsv", text) for part, text in small_files(prefix).items()}
    ok(http.post("/api/datasets", data={"name": name}, files=files))


def ranks(run_id, split):
    random = np.random.default_rng([run_id, len(split)])
    return random.integers(1, 5 * run_id, (2, 2, 20)).astype(np.float32)


def mrr(run_id, split):
    return float(np.mean(1 / ranks(run_id, split)[0].astype(float)))


def add_run(database, dataset_id, run_id, model, config, tags, notes, **columns):
    graph = datasets.load_graph(database, dataset_id)
    results = {split: Evaluation(graph, split, ranks(run_id, split)) for split in ("valid", "test")}
    run = Run(
        dataset_id=dataset_id,
        model=model,
        recipe="default",
        overrides={},
        config=config,
        status="succeeded",
        metrics={split: result.metrics for split, result in results.items()},
        training_seconds=10.0 - run_id,
        parameter_count=100 * config["dim"],
        tags=[Tag(name=name) for name in tags],
        notes=notes,
        **columns,
    )
    packed = io.BytesIO()
    np.save(packed, results["test"].ranks)
    details = {"triples": 20, "unseen": 0, "per_relation": [], "per_kind": []}
    with database.write() as session:
        session.add(run)
        session.flush()
        session.add(Result(run_id=run.id, split="test", ranks=packed.getvalue(), **details))
        standings.enter(session, run, results["test"])
    return run.id


@pytest.fixture(scope="module")
def settings(deployment, tmp_path_factory):
    return Settings(home=tmp_path_factory.mktemp("board"), **deployment())


@pytest.fixture(scope="module")
def database(settings):
    with closing(Database(settings)) as database:
        upgrade(database)
        yield database


@pytest.fixture(scope="module")
def http(settings, database):
    with TestClient(create_app(settings), "http://localhost") as http:
        upload(http, "ring")
        upload(http, "other", prefix="x")
        for run_id, run in RUNS.items():
            add_run(database, 1, run_id, *run)
        add_run(database, 2, 6, *RUNS[1])
        yield http


def board(http, **params):
    return ok(http.get("/api/leaderboard", params={"dataset": "ring", **params}))


def ids(page):
    return [entry["id"] for entry in page["items"]]


def test_order_follows_validation_in_every_view(http):
    expected = sorted(RUNS, key=lambda run_id: -mrr(run_id, "valid"))
    assert ids(board(http)) == ids(board(http, protocol="raw", side="head")) == expected
    for offset in (0, 2, 4, 9):
        page = board(http, limit=2, offset=offset)
        assert (ids(page), page["total"]) == (expected[offset : offset + 2], 5)


@pytest.mark.parametrize("sort", ["mrr", "mr", "hits_at_3", "training_seconds", "parameter_count"])
def test_sorting_puts_the_best_first_unless_told_otherwise(http, sort):
    def figures(**params):
        entries = board(http, sort=sort, protocol="raw", side="tail", **params)["items"]
        return [(entry | entry["test"])[sort] for entry in entries]

    assert figures() == sorted(figures(), reverse=sort in ("mrr", "hits_at_3"))
    assert figures(order="asc") == sorted(figures()) == figures(order="desc")[::-1]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"model": "complex"}, {1, 2, 3, 4}),
        ({"model": "transe"}, set()),
        ({"tag": "first"}, {1, 4}),
        ({"search": "wIDE"}, {4}),
        ({"search": "R-GCN"}, {5}),
        ({"search": "100"}, {1, 5}),
        ({"search": "100%"}, {1}),
        ({"search": "complex 100"}, {1}),
        ({"search": "2"}, {2}),
    ],
)
def test_filters_and_search(http, params, expected):
    assert set(ids(board(http, **params))) == expected
    for offset in (0, 9):
        assert board(http, limit=1, offset=offset, **params)["total"] == len(expected)


def test_the_interval_is_students_over_triples(http):
    (entry,) = board(http, model="rgcn", side="tail")["items"]
    values = 1 / ranks(5, "test")[0, 1].astype(float)
    low, high = ttest_rel(values, np.zeros(20)).confidence_interval()
    assert entry["interval"] == pytest.approx({"low": low, "high": high})


def test_a_seed_group_counts_each_seed_once(http):
    page = board(http, group_seeds=True)
    assert board(http, group_seeds=True, limit=1)["total"] == page["total"] == 3
    assert [e["valid_mrr"] for e in page["items"]] == sorted(
        (e["valid_mrr"] for e in page["items"]), reverse=True
    )
    (entry,) = (entry for entry in page["items"] if entry["group"])
    assert entry["group"]["runs"] == [1, 2]
    assert entry["test"]["mrr"] == pytest.approx(fmean([mrr(1, "test"), mrr(2, "test")]))
    assert entry["group"]["valid_mrr"] == pytest.approx(stdev([mrr(1, "valid"), mrr(2, "valid")]))


def test_a_group_comes_whole_through_a_filter(http):
    page = board(http, group_seeds=True, tag="first", sort="parameter_count")
    assert [entry["group"] and entry["group"]["runs"] for entry in page["items"]] == [[1, 2], None]


def test_groups_and_totals_follow_deletions(http, database):
    upload(http, "passing")
    added = [add_run(database, 3, run_id, *RUNS[run_id]) for run_id in (1, 2, 3)]
    for run_id, left in zip(added, (added[1:2], added[2:], []), strict=True):
        ok(http.delete(f"/api/runs/{run_id}"))
        page = board(http, dataset="passing", group_seeds=True)
        assert (ids(page), page["total"]) == (left, len(left))
    assert page["models"] == []


def test_published_results_follow_content_and_only_their_own_protocol(http, monkeypatch):
    references = next(iter(BENCHMARKS.values())).references
    fingerprint = ok(http.get("/api/datasets/ring"))["fingerprint"]
    monkeypatch.setitem(BENCHMARKS, fingerprint, Benchmark(name="other", references=references))
    assert len(board(http)["benchmark"]["references"]) == len(references)
    assert board(http, protocol="raw")["benchmark"]["references"] == []
    assert board(http, dataset="other")["benchmark"] is None


def test_compare_tests_ranks_and_lists_only_what_differs(http):
    comparison = ok(http.get("/api/compare", params={"run": [1, 5]}))
    settings = {setting["name"]: setting["values"] for setting in comparison["settings"]}
    assert settings == {"model": ["complex", "rgcn"], "layers": [None, 2]}
    (challenger,) = comparison["challengers"]
    first, fifth = ((1 / ranks(run_id, "test")[0].astype(float)).mean(0) for run_id in (1, 5))
    assert challenger["test"]["p_value"] == pytest.approx(ttest_rel(fifth, first).pvalue)
    contributions = sum(relation["contribution"] for relation in challenger["relations"])
    assert contributions == pytest.approx(mrr(5, "test") - mrr(1, "test"))


def test_compare_takes_groups_of_seeds(http):
    comparison = ok(http.get("/api/compare", params={"run": [4, 3, 1], "group_seeds": True}))
    alone, group, _ = comparison["groups"]
    of_seeds = [mrr(1, "test"), mrr(2, "test")]
    assert (alone, group["runs"]) == (None, [1, 2])
    assert group["deviation"]["mrr"] == pytest.approx(stdev(of_seeds), rel=1e-4)
    (challenger,) = comparison["challengers"]
    assert challenger["test"]["difference"] == pytest.approx(fmean(of_seeds) - mrr(4, "test"))
    assert "one group" in comparison["untested"][0]


def test_compare_pairs_no_ranks_across_datasets(http):
    comparison = ok(http.get("/api/compare", params={"run": [1, 6]}))
    assert comparison["challengers"] == []
    assert "another dataset" in comparison["untested"][0]
    assert "twice" in refusal(http.get("/api/compare", params={"run": [1, 1]}), 422)
    assert "no run 99" in refusal(http.get("/api/compare", params={"run": [1, 99]}), 404)


def test_statistics_and_type_ahead(http):
    statistics = ok(http.get("/api/datasets/ring/statistics"))
    relations = {row["relation"]: row for row in statistics["relations"]}
    assert (relations["next"]["kind"], sum(relations["next"]["triples"].values())) == ("1-1", 30)
    assert (relations["kin"]["kind"], sum(relations["kin"]["triples"].values())) == ("N-N", 180)
    train = small_files()["train"].split()
    degrees = [train.count(f"e{number}") for number in range(30)]
    assert sum(each["entities"] for each in statistics["degrees"]) == 30
    for each in statistics["degrees"]:
        assert each["entities"] == sum(each["low"] <= d <= each["high"] for d in degrees)
    assert statistics["hubs"][0]["degree"] == max(degrees)
    found = ok(http.get("/api/datasets/ring/names", params={"kind": "relation", "search": "KI"}))
    assert [name["id"] for name in found["items"]] == ["kin", "skips"]


def test_true_or_false_has_columns_only_where_runs_have_the_figures(http, database):
    upload(http, "labelled")
    dataset = ok(http.get("/api/datasets/labelled"))["id"]
    runs = []
    for dim, seed, accuracy in ((8, 0, 0.6), (8, 1, 0.8), (16, 0, 0.75)):
        figures = {"accuracy": accuracy, "f1": None, "auroc": 0.9, "average_precision": 0.5}
        run = "complex", {"dim": dim, "seed": seed}, [], ""
        runs.append(add_run(database, dataset, 1, *run, classification={"test": figures}))
    assert ids(board(http, dataset=dataset, sort="accuracy")) == [runs[1], runs[2], runs[0]]
    single, pair = board(http, dataset=dataset, sort="accuracy", group_seeds=True)["items"]
    assert single["classification"] == figures
    assert pair["classification"]["accuracy"] == pytest.approx(0.7)
    assert board(http)["items"][0]["classification"] is None

    def export(dataset, format):
        view = {"dataset": dataset, "format": format, "sort": "accuracy", "group_seeds": True}
        return http.get("/api/leaderboard/export", params=view).text

    row = list(csv.DictReader(io.StringIO(export(dataset, "csv"))))[1]
    assert float(row["test_accuracy_deviation"]) == pytest.approx(stdev([0.6, 0.8]))
    assert "| 0.700 ± 0.141 |  | 0.900 ± 0.000 | 0.500 ± 0.000 |" in export(dataset, "markdown")
    for format in ("csv", "markdown", "latex"):
        assert ["auroc" in export(d, format).lower() for d in (dataset, "ring")] == [True, False]


def test_a_run_is_found_by_its_present_aliases(http, database):
    with database.write() as session:
        session.add(Alias(dataset_id=1, name="staging", run_id=2))
        session.add(Alias(dataset_id=1, name="staged-once", run_id=4, is_current=False))
    for grouped, line in ((False, 2), (True, 1)):
        (entry,) = board(http, search="STAG", group_seeds=grouped)["items"]
        assert (entry["id"], entry["aliases"]) == (line, ["staging"])

"""Batches, restricted candidates, discovery and exports, against `predict` asked one at a time."""

import csv
import math

import numpy as np
import polars as pl
import pytest

import kgmodels
from kgmodels.errors import QueryError, UnknownNameError
from tests.graph.helpers import FACTS, sides_of

FORMULA = "=1+1"


@pytest.fixture(scope="module")
def model():
    graph = kgmodels.load_graph([*FACTS, ("p1", "knows", FORMULA)], entities=[("p1", "Ada")])
    return kgmodels.train(
        graph, "complex", dim=8, epochs=3, init_scale=0.5, refit=False, progress=False
    )


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("kgmodels.ranker.Ranker.block_size", 3)


def ids(predictions):
    return [prediction.entity for prediction in predictions]


def test_a_batch_answers_like_single_queries(model):
    queries = [(f"p{i}", "knows", None) for i in range(5)]
    queries += [("p0", None, "p1"), (None, "lives_in", "city1"), ("Ada", "lives_in", None)]
    for query, answers in zip(queries, model.predict_many(queries, k=20), strict=True):
        alone = model.predict(*query, k=20)
        assert [(a.entity, a.known) for a in answers] == [(a.entity, a.known) for a in alone]
    assert model.predict_many([]) == []


def test_a_fault_in_a_batch_names_its_place(model):
    with pytest.raises(UnknownNameError, match="Query 2 of 2: Unknown entity 'p11'"):
        model.predict_many([{"head": name, "relation": "knows"} for name in ("p1", "p11")])
    with pytest.raises(QueryError, match="Triple 2 of 2: Give a head"):
        model.score([FACTS[0], ("p1", "knows")])


@pytest.mark.parametrize(
    ("query", "candidates", "expected"),
    [
        (("p0", "lives_in", None), "seen", {"city0", "city1", "city2"}),
        (("p0", "knows", None), ["Ada", "p1", "city2"], {"p1", "city2"}),
        (("p0", None, "p1"), ["lives_in"], {"lives_in"}),
    ],
)
def test_candidates_narrow_the_answers_and_keep_their_order(model, query, candidates, expected):
    everything = ids(model.predict(*query, k=100))
    narrowed = ids(model.predict(*query, candidates=candidates))
    assert narrowed == [name for name in everything if name in expected]


def test_seen_heads_and_novel_candidates(model):
    residents = {head for head, relation, _ in model.graph.named("train") if relation == "lives_in"}
    found = model.predict(None, "lives_in", "city0", novel=True, candidates="seen")
    assert set(ids(found)) == residents - {"p0", "p3", "p6"}


def test_a_triples_score_and_rank_are_those_of_predict(model):
    triples = [*FACTS, ("p1", "knows", "city0"), FACTS[0]]
    for triple, scored in zip(triples, model.score(triples), strict=True):
        answers = model.predict(*triple[:2], k=100)
        place = ids(answers).index(triple[2])
        assert scored.score == pytest.approx(answers[place].score, abs=1e-5)
        assert (scored.rank, scored.known) == (place + 1, sides_of(model.graph).get(triple))


@pytest.mark.parametrize(
    ("n", "relation", "candidates"),
    [(7, None, "all"), (5, "lives_in", "seen"), (999, None, "seen")],
)
def test_discovery_finds_what_asking_every_query_does(model, n, relation, candidates):
    expected = {}
    for head, asked in {triple[:2] for triple in model.graph.named("train")}:
        answers = model.predict(head, asked, k=100)
        known = sum(answer.known == "train" for answer in answers)
        offset = np.logaddexp.reduce([answer.score for answer in answers]) - math.log(known)
        for answer in model.predict(head, asked, k=100, novel=True, candidates=candidates):
            if relation in (None, asked) and answer.entity != head:
                expected[head, asked, answer.entity] = answer.score - offset
    best = sorted(expected, key=expected.get, reverse=True)[:n]
    progress = []
    found = model.discover(n, relation, candidates, progress.append)
    assert found.select("head", "relation", "tail").rows() == best
    assert found["score"].to_list() == pytest.approx([expected[key] for key in best], abs=1e-4)
    assert progress == sorted(progress)
    assert progress[-1] == 1


def test_embeddings_are_exported_with_their_names(model, tmp_path):
    kgmodels.write_table(model.embeddings(), tmp_path / "vectors.parquet")
    kgmodels.write_table(model.embeddings(), tmp_path / "vectors.tsv")
    exact = pl.read_parquet(tmp_path / "vectors.parquet")
    assert exact["id"].to_list() == model.graph.entities.ids
    assert np.array_equal(exact["vector"].to_numpy(), model.ranker.entities.numpy())
    header, *rows = csv.reader((tmp_path / "vectors.tsv").read_text().splitlines(), delimiter="\t")
    assert header[:3] == ["id", "label", "v0"]
    assert rows[0][0] == f"'{FORMULA}"
    assert np.array_equal(np.float32([row[2:] for row in rows]), exact["vector"].to_numpy())
    inverses = model.embeddings("inverse_relations")["vector"].to_numpy()
    assert np.array_equal(inverses, model.ranker.relations[2:].numpy())

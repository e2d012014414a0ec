from dataclasses import replace

import numpy as np
import pytest
import torch

import kgmodels
from kgmodels.errors import ConfigError
from kgmodels.importing.adopting import adopt
from tests.support.graphs import small_triples

# By their papers' formulas, over complex numbers where they have them.
SCORES = {
    "transe": lambda h, r, t: -np.linalg.norm(h + r - t, axis=-1),
    "distmult": lambda h, r, t: (h * r * t).sum(-1),
    "complex": lambda h, r, t: (h * r * t.conj()).sum(-1).real,
    "rotate": lambda h, r, t: -np.abs(h * r - t).sum(-1),
}


@pytest.fixture(scope="module")
def ring():
    return kgmodels.load_graph(**small_triples())


def vectors(names, model, seed, turns=False):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, len(names), 6))
    table = real + 1j * imaginary if model in ("complex", "rotate") else real
    table = table / np.abs(table) if turns else table
    return dict(zip(reversed(names), table, strict=True))


@pytest.mark.parametrize("inverses", [False, True])
@pytest.mark.parametrize("name", SCORES)
def test_imported_vectors_score_by_the_papers_formula(name, inverses, ring, tmp_path):
    entities = vectors([*ring.entities.ids, "spare"], name, 0)
    forward, backward = (vectors(ring.relations.ids, name, s, name == "rotate") for s in (1, 2))
    given = entities, forward, backward if inverses else None
    kgmodels.import_vectors(ring, name, *given).save(tmp_path)
    model, score, anchor = kgmodels.load_model(tmp_path), SCORES[name], entities["e3"]
    assert model.details()["imported_from"] == "another toolkit"
    for tail in model.predict(head="e3", relation="next", k=30):
        expected = score(anchor, forward["next"], entities[tail.entity])
        assert tail.score == pytest.approx(expected, abs=1e-4)
    for head in model.predict(tail="e3", relation="next", k=30):
        found = entities[head.entity]
        triple = (anchor, backward["next"], found) if inverses else (found, forward["next"], anchor)
        assert head.score == pytest.approx(score(*triple), abs=1e-4)


@pytest.mark.parametrize("suffix", ["tsv", "csv", "parquet"])
def test_exported_vectors_come_back(suffix, ring, tmp_path):
    model = kgmodels.import_vectors(
        ring, "complex", *(vectors(n.ids, "complex", 0) for n in (ring.entities, ring.relations))
    )
    files = {of: tmp_path / f"{of}.{suffix}" for of in ("entities", "relations")}
    for of, file in files.items():
        kgmodels.write_table(model.embeddings(of), file)
    again = kgmodels.import_vectors(ring, "complex", **files)
    torch.testing.assert_close(again.module.state_dict(), model.module.state_dict())


def test_bad_vectors_are_refused_by_name(ring):
    entities, relations = (vectors(n.ids, "rotate", 0) for n in (ring.entities, ring.relations))
    for name, changes, message in [
        ("rotate", {}, "needs modulus 1"),
        ("complex", {"entities": dict([*entities.items()][1:])}, "no vector for 1 id of train"),
        ("complex", {"entities": entities | {"e0": [1j]}}, "all of one length"),
        ("complex", {"entities": entities | {"e0": np.full(6, np.nan + 0j)}}, "not finite"),
        ("complex", {"relations": dict.fromkeys(relations, (1.0,))}, "needs 12 real numbers"),
        ("evidence", {}, "no score 'evidence'"),
    ]:
        given = {"entities": entities, "relations": relations} | changes
        with pytest.raises(ConfigError, match=message):
            kgmodels.import_vectors(ring, name, **given)


def test_an_entity_without_a_vector_takes_no_answers_place(ring):
    splits = small_triples()
    wider = kgmodels.load_graph(**splits | {"valid": [*splits["valid"], ("a", "next", "e0")]})
    given = [vectors(names.ids, "transe", 0) for names in (ring.entities, ring.relations)]
    model = kgmodels.import_vectors(ring, "transe", *given, norm=1)
    moved = adopt(model, wider)
    assert moved.graph.entities.ids == wider.entities.ids
    np.testing.assert_array_equal(moved.evaluate().ranks, model.evaluate().ranks)


def test_only_a_model_of_this_very_train_split_is_adopted(ring):
    given = [vectors(names.ids, "transe", 0) for names in (ring.entities, ring.relations)]
    model = kgmodels.import_vectors(ring, "transe", *given)
    for changes, message in [
        ({"train": ring.train[1:], "test": ring.train[:1]}, "1 triple that the dataset holds out"),
        ({"train": ring.train[2:]}, "2 triples that the dataset lacks, such as"),
        ({"train": np.concatenate([ring.train, [[0, 1, 20]]])}, "without 1 triple"),
        ({"valid": ring.test, "test": ring.valid}, "validated on 20 triples"),
    ]:
        with pytest.raises(ConfigError, match=message):
            adopt(model, replace(ring, **changes))
    warm = kgmodels.TrainedModel(model.module, inherited=ring.named("test")[:1])
    with pytest.raises(ConfigError, match="holds out"):
        adopt(warm, ring)

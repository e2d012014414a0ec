"""The tests that every model passes, yours too: `pytest --pyargs kgmodels.contract -k NAME`."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import torch

from kgmodels.catalogue import catalogue, resolve_config
from kgmodels.graph import SPLITS, Graph, Vocabulary
from kgmodels.model import TrainedModel, load_model
from kgmodels.models.embedding import decoders
from kgmodels.models.scorer import Scorer
from kgmodels.training import start_training
from kgmodels.training.notebook import train

TRAINED_ALONE = [name for name in catalogue() if name not in ("ensemble", "evidence", "rules")]


def families(count: int = 16, size: int = 5, held_out: int = 60) -> Graph:
    """People who know their family, and share its town and its trade."""
    people, triples = count * size, []
    for person in range(people):
        family = person // size
        town = people + family % 8
        kin = [other for other in range(family * size, (family + 1) * size) if other != person]
        triples += [(person, 0, other) for other in kin]
        triples += [(person, 1, town), (town, 2, person), (person, 3, people + 8 + family % 3)]
    valid, test, rest = np.split(
        np.random.default_rng(0).permutation(triples), [held_out, 2 * held_out]
    )
    entities = Vocabulary([f"e{number}" for number in range(people + 11)])
    return Graph(entities, Vocabulary(["r0", "r1", "r2", "r3"]), rest, valid, test)


@pytest.fixture(params=["cpu", *["cuda"] * torch.cuda.is_available()])
def device(request: pytest.FixtureRequest) -> torch.device:
    """The CPU, and a GPU too where there is one."""
    return torch.device(request.param)


def trained(name: str, device: torch.device, **changes: Any) -> TrainedModel:
    settings: dict[str, Any] = {"dim": 32, "epochs": 12} | changes
    if name == "ensemble":
        settings = {"members": [trained(member, device) for member in ("distmult", "transe")]}
    elif name == "rules":
        settings = {"queries": 500}
    return train(families(), name, device=device, progress=False, confidence=False, **settings)


def mrr(model: TrainedModel) -> float:
    """Chance is about 0.06, and a score with the wrong sign would do worse still."""
    return model.evaluate("test").metrics["filtered"]["both"]["mrr"]


@pytest.mark.parametrize("name", catalogue())
def test_it_learns_and_answers_alike_after_a_reload_and_under_other_numbers(
    name: str, device: torch.device, tmp_path: Path
) -> None:
    model = trained(name, device)
    assert mrr(model) > 0.5
    model.save(tmp_path)
    reloaded, graph = load_model(tmp_path, device), model.graph
    assert (reloaded.name, reloaded.config) == (name, model.config)
    np.testing.assert_array_equal(reloaded.evaluate("test").ranks, model.evaluate("test").ranks)
    assert reloaded.predict("e0", tail="e1") == model.predict("e0", tail="e1")

    # One query and a block of them go through different kernels, which may round a near tie apart.
    ranks = [reloaded.score([triple])[0].rank for triple in graph.named("test")]
    assert np.mean(ranks == model.evaluate("test").ranks[1, 1]) > 0.95

    last = np.array([len(graph.entities), len(graph.relations), len(graph.entities)]) - 1
    splits: dict[str, Any] = {split: last - graph.triples(split) for split in SPLITS}
    entities, relations = (
        Vocabulary(names.ids[::-1]) for names in (graph.entities, graph.relations)
    )
    backwards = replace(graph, entities=entities, relations=relations, **splits)
    assert mrr(model.bind(backwards)) == pytest.approx(mrr(model), abs=0.02)


@pytest.mark.parametrize("name", TRAINED_ALONE)
def test_it_resumes_exactly(name: str, device: torch.device, tmp_path: Path) -> None:
    graph = families()
    config = resolve_config(name, "default", {"dim": 32, "epochs": 2}, graph.stats)
    whole, first, second = (start_training(graph, name, config, device) for _ in range(3))
    list(islice(first.run(), 3))
    first.save_state(tmp_path)
    second.load_state(tmp_path)
    list(whole.run()), list(second.run())
    weights = (training.result().module.state_dict() for training in (second, whole))
    torch.testing.assert_close(*weights, atol=0, rtol=0)


@pytest.mark.parametrize("name", TRAINED_ALONE)
def test_refitted_it_ranks_every_fact_first(name: str, device: torch.device) -> None:
    model = trained(name, device, epochs=1, refit=True)
    for head, relation, _ in model.graph.named("test")[:10]:
        assert model.predict(head, relation, k=1)[0].known


@pytest.mark.parametrize("name", decoders())
def test_its_score_is_the_same_however_it_is_asked(name: str, device: torch.device) -> None:
    can_invert = decoders()[name].scorer.inverse is not Scorer.inverse
    ranker = trained(name, device, epochs=1, reciprocal=not can_invert).ranker
    everyone = torch.arange(len(ranker.graph.entities), device=device)
    asked = everyone, torch.ones_like(everyone)
    tails = ranker.scores(*asked)
    others = [ranker.scores_of(*asked, everyone.expand_as(tails))]
    if can_invert:
        others.append(ranker.scores(everyone, asked[1] + len(ranker.graph.relations)).T)
    for scores in others:
        torch.testing.assert_close(scores, tails, atol=1e-2, rtol=1e-3)


@pytest.mark.parametrize("name", decoders())
def test_its_score_reads_an_encoder(name: str, device: torch.device) -> None:
    assert mrr(trained("rgcn", device, decoder=name, dim=16, epochs=3)) > 0.15

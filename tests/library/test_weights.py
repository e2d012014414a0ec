import numpy as np
import pytest
import torch

from kgmodels.config import EmbeddingConfig
from kgmodels.errors import ConfigError
from kgmodels.queries import as_triples
from kgmodels.training.batches import FactBatches, QueryBatches
from tests.library.helpers import graph_of, train, training


@pytest.mark.parametrize("kind", [QueryBatches, FactBatches])
def test_each_answer_counts_by_its_facts_weight(kind):
    # The first head has more answers than one query of a batch may hold.
    graph = graph_of(
        [(head, 0, tail) for head in (0, 1) for tail in range(40 - 30 * head)], 40, 1, 0
    )
    given = np.random.default_rng(0).uniform(0, 900, len(graph.train))
    given[:2] = np.nan, 0
    graph, config = graph.with_details(weights=given), EmbeddingConfig(fact_weights=True)
    batch = kind(graph, config, torch.device("cpu")).shuffled(torch.Generator())(0)

    rows = batch.query_rows()
    asked = batch.anchors[rows], batch.relations[rows], batch.answers
    weights = graph.weights_of(as_triples(*(ids.numpy() for ids in asked), 1))
    weights = np.nan_to_num(weights, nan=np.nanmean(given))
    np.testing.assert_allclose(batch.answer_weights, weights / weights.sum(), rtol=1e-5)
    summed = torch.zeros_like(batch.weights).index_add_(0, rows, batch.answer_weights)
    torch.testing.assert_close(batch.weights, summed)


def test_a_heavier_fact_comes_first():
    graph = graph_of([(head, 0, tail) for head in range(2, 12) for tail in (0, 1)], 12, 1, 0)
    is_heavy = graph.train[:, 0] % 2 == graph.train[:, 2]
    graph = graph.with_details(weights=np.where(is_heavy, 0.9, 0.1))
    model = train(graph, "complex", dim=8, epochs=40, dropout=0, fact_weights=True)
    best = [model.predict(f"e{head}", "r0")[0].entity for head in range(2, 12)]
    assert best == ["e0", "e1"] * 5


def test_missing_and_negative_weights_are_refused(graph):
    signed = graph.with_details(weights=np.linspace(-1, 1, len(graph.facts)))
    for refused, reason in ((graph, "weights above 0"), (signed, "below 0")):
        with pytest.raises(ConfigError, match=reason):
            training(refused, "complex", fact_weights=True)

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from torch.nn.functional import leaky_relu

from kgmodels.config import DRGATConfig, RGCNConfig
from kgmodels.encoders import edges
from kgmodels.encoders.drgat import DRGAT
from kgmodels.encoders.message_passing import near_identity
from kgmodels.encoders.rgcn import RGCN
from kgmodels.models.compgcn import CompGCN, CompGCNConfig
from kgmodels.queries import both_directions
from tests.library.helpers import graph_of, graphs, quick

ENCODERS = {
    "by relation": (RGCN, RGCNConfig(normalizer="relation", blocks=2)),
    "by degree, bases": (RGCN, RGCNConfig(normalizer="degree", decomposition="basis", bases=2)),
    "attention": (DRGAT, DRGATConfig(blocks=2)),
    "no attention": (DRGAT, DRGATConfig(blocks=1, attention=False)),
}


def random_encoder(kind, graph, device, **settings):
    build, config = ENCODERS[kind]
    config = config.model_copy(update={"dim": 4, "layers": 2, **settings})
    generator = torch.Generator(device).manual_seed(0)
    encoder = build(config, graph, generator)
    for parameter in encoder.parameters():
        parameter.detach().normal_(generator=generator)
    return encoder


def dense_layer(kind, encoder, depth, vectors, graph):
    layer = encoder.layers[depth]
    matrices = [torch.block_diag(*blocks) for blocks in layer.relation_matrices()]
    arrows = np.stack(both_directions(graph.train, len(graph.relations)), 1)
    rows = []
    for entity, total in enumerate(vectors @ (torch.eye(4).to(vectors) + layer.own / 4)):
        incoming = arrows[arrows[:, 2] == entity]
        for relation in set(incoming[:, 1]):
            messages = vectors[incoming[incoming[:, 1] == relation, 0]] @ matrices[relation]
            if kind == "attention":
                query, key = encoder.probes[depth, relation].T
                logits = vectors[entity] @ matrices[relation] @ query + messages @ key
                total = total + leaky_relu(logits, 0.2).softmax(0) @ messages
            else:
                total = total + messages.sum(0) / len(incoming if "degree" in kind else messages)
        rows.append(total)
    return torch.stack(rows)


@pytest.mark.parametrize("kind", ENCODERS)
@quick
@given(graph=graphs())
def test_layers_and_their_gradients_equal_a_dense_loop(kind, graph, device, monkeypatch):
    monkeypatch.setitem(edges._SLAB_SIZE, device.type, 1)
    encoder = random_encoder(kind, graph, device)
    first = dense_layer(kind, encoder, 0, encoder.inputs(), graph)
    fast, dense = encoder(None)[0], dense_layer(kind, encoder, 1, first.relu(), graph)
    torch.testing.assert_close(fast, dense, atol=1e-3, rtol=1e-3)
    gradients = (
        torch.autograd.grad(out.sin().sum(), list(encoder.parameters())) for out in (fast, dense)
    )
    torch.testing.assert_close(*gradients, atol=2e-2, rtol=2e-2)


def test_attention_sums_to_one_within_each_relation(graph, device):
    encoder = random_encoder("attention", graph, device)
    messages = edges.Edges(graph, device).select(None, 4, 2)
    weights = encoder.edge_weights(
        0, encoder.inputs(), encoder.layers[0].relation_matrices(), messages
    )
    sums = messages.slot_of_edge.bincount(weights.detach(), messages.slot_count)
    torch.testing.assert_close(sums.float(), (messages.slot_sizes > 0).float())
    assert weights[messages.neighbours_in_relation() == 4].std() > 0.01


@pytest.mark.parametrize("kind", ENCODERS)
def test_no_held_out_or_predicted_edge_reaches_an_encoder(kind, graph, device):
    generator, hidden = torch.Generator(device), torch.arange(100, device=device)
    encoder = random_encoder(kind, graph, device)
    without = replace(graph, train=graph.train[100:], valid=graph.valid[:0], test=graph.test[:0])
    expected = random_encoder(kind, without, device)(None)[0]
    torch.testing.assert_close(encoder(None, generator, hidden)[0], expected, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(encoder(None)[0], expected, atol=0.1)


def test_hiding_every_edge_leaves_the_self_loops(device):
    graph = graph_of([(0, 0, 1)], 2, 1, held_out=0)
    encoder = random_encoder("attention", graph, device, layers=1)
    found = encoder(None, torch.Generator(device), torch.tensor([0], device=device))[0]
    torch.testing.assert_close(found, near_identity(encoder.inputs(), encoder.layers[0].own))


COMPOSITIONS = {
    "subtraction": torch.sub,
    "product": torch.mul,
    "correlation": lambda x, r: torch.stack([x @ r.roll(-shift) for shift in range(len(x))]),
}


@pytest.mark.parametrize("composition", COMPOSITIONS)
@quick
@given(graph=graphs())
def test_compgcn_equals_a_loop_over_its_edges(composition, graph, device):
    generator, count = torch.Generator(device).manual_seed(0), len(graph.relations)
    config = CompGCNConfig(dim=5, composition=composition, init_scale=1)
    encoder = CompGCN(config, graph, generator)
    encoder.own.detach().normal_(generator=generator)
    relations = torch.randn(2 * count, 5, generator=generator, device=device)

    expected = encoder.vectors + encoder.vectors @ encoder.own[0, 0] / 5
    sources, kinds, targets = both_directions(graph.train, count)
    for source, kind, target in zip(sources, kinds, targets, strict=True):
        message = COMPOSITIONS[composition](encoder.vectors[source], relations[kind])
        matrix = encoder.directions[0, kind // count] / 5**0.5
        expected[target] += message @ matrix / (targets == target).sum()
    updated = relations + relations @ encoder.own[0, 1] / 5
    torch.testing.assert_close(encoder(relations), (expected, updated), atol=1e-4, rtol=1e-4)

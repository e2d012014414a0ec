"""The hand-made gradients and grouped queries, against plain autograd over single facts."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import cross_entropy, softplus

from kgmodels.catalogue import catalogue
from kgmodels.config import EmbeddingConfig
from kgmodels.kernels.rows import Scratch
from kgmodels.models.distmult import DistMult
from kgmodels.models.embedding import decoders
from kgmodels.models.transe import TransE
from kgmodels.queries import both_directions
from kgmodels.randomness import coin_flips
from kgmodels.training.batches import FactBatches, QueryBatches
from kgmodels.training.gradients import EntityReader, RowGradient
from kgmodels.training.losses import sampled_loss
from kgmodels.training.negatives import SharedNegatives, corruptions, inclusion_chances
from kgmodels.training.objective import Objective
from kgmodels.training.optimizer import Optimizer
from kgmodels.training.replay import padded
from tests.library.helpers import graph_of, graphs, quick


def plain_loss(scorer, graph, entities, relations):
    directed = both_directions(graph.train, len(graph.relations))
    anchors, asked, answers = (torch.from_numpy(ids).to(entities.device) for ids in directed)
    queries = scorer.queries(entities[anchors], relations, asked)
    sizes = [scorer.squares(entities[anchors]), scorer.squares(entities[answers])]
    sizes.append(scorer.relation_squares(relations[asked]))
    penalty = sum(size.pow(1.5).sum(1).mean() for size in sizes)
    everyone = entities.expand(len(queries), -1, -1)
    loss = cross_entropy(scorer.paired(queries, everyone, relations, asked), answers)
    return loss + scorer.config.regularization * penalty


# ConvE draws dropout masks, and its batch norm would see other batches.
@pytest.mark.parametrize("name", [name for name in decoders() if name != "conve"])
@pytest.mark.parametrize(
    ("sampling", "precision", "pad"),
    [
        ("all", "float32", False),
        ("all", "auto", True),
        ("shared", "float32", True),
        ("shared", "auto", False),
    ],
)
@pytest.mark.usefixtures("either_kernels")
def test_one_step_over_the_whole_graph_has_the_plain_gradient(
    name, sampling, precision, pad, graph, device
):
    config = catalogue()[name].config_class(
        dim=8, batch_size=10_000, regularization=0.1, sampling=sampling, precision=precision
    )
    scorer, generator = (
        decoders()[name].scorer(config).to(device),
        torch.Generator(device).manual_seed(0),
    )
    entities, relations = (
        (torch.randn(shape, generator=generator, device=device) / 2).requires_grad_()
        for shape in ((len(graph.entities), 8), (8, scorer.relation_size))
    )
    expected = plain_loss(scorer, graph, entities, relations)
    gradients = torch.autograd.grad(expected, (entities, relations))

    batch = QueryBatches(graph, config, device).shuffled(generator)(0)
    reader = EntityReader(entities, scratch := Scratch(device))
    objective = Objective(scorer, graph, scratch, device)
    loss = objective.backward(padded(batch) if pad else batch, reader, relations, generator)

    tolerance = 0.03 if precision == "auto" else 1e-4
    assert loss.item() == pytest.approx(expected.item(), rel=tolerance)
    for found, right in zip((reader.dense_gradient(), relations.grad), gradients, strict=True):
        assert (found - right).norm() < tolerance * right.norm()


@quick
@given(graphs(), st.integers(1, 9), st.sampled_from([QueryBatches, FactBatches]), st.booleans())
def test_an_epoch_asks_every_fact_once_from_each_side(graph, size, kind, even):
    batches = kind(graph, EmbeddingConfig(batch_size=size, damping=0.5), torch.device("cpu"), even)
    batch_at, asked, weight = batches.shuffled(torch.Generator()), [], 0
    for batch in map(batch_at, range(batches.steps)):
        rows = slice(None) if batch.rows is None else batch.rows
        asked += torch.stack(
            [batch.anchors[rows], batch.relations[rows], batch.answers], 1
        ).tolist()
        weight += batch.weights.sum().item()
    assert sorted(asked) == sorted(
        np.stack(both_directions(graph.train, len(graph.relations)), 1).tolist()
    )
    assert weight == pytest.approx(batches.steps)
    sizes = [len(batch_at(step).anchors) for step in range(batches.steps)]
    assert not even or max(sizes) - min(sizes) <= 2


def test_a_hub_is_split_and_bernoulli_mostly_replaces_its_one_side():
    star = graph_of([(0, 0, tail) for tail in range(1, 100)], 100, 1, held_out=0)
    cpu, generator = torch.device("cpu"), torch.Generator().manual_seed(0)
    batch = QueryBatches(star, EmbeddingConfig(), cpu).shuffled(generator)(0)
    assert sorted(batch.rows.bincount()[batch.anchors == 0].tolist()) == [3, 32, 32, 32]
    batch = FactBatches(star, EmbeddingConfig(sampling="bernoulli"), cpu).shuffled(generator)(0)
    assert (batch.answers == 0).sum() >= 95


def test_sampled_losses_by_their_formulas():
    true, negatives = torch.tensor([-1.0]), torch.tensor([[-2.0, -0.5]])

    def loss(scorer, name):
        config = catalogue()["transe"].config_class(sampling="uniform", loss=name, margin=0.75)
        return sampled_loss(scorer(config), true, negatives, None)[0]

    torch.testing.assert_close(loss(TransE, "margin"), torch.tensor((0 + 1.25) / 2))
    torch.testing.assert_close(
        loss(DistMult, "bce"), (softplus(-true)[0] + softplus(negatives).sum()) / 3
    )
    hardest = (negatives.softmax(1) * softplus(negatives + 0.75)).sum()
    torch.testing.assert_close(
        loss(TransE, "adversarial"), (softplus(-true - 0.75)[0] + hardest) / 2
    )
    share = true.exp() / (true.exp() + negatives.exp().sum())
    torch.testing.assert_close(loss(DistMult, "softmax"), -share.log()[0])


@quick
@given(weights=st.lists(st.floats(1, 1e4), min_size=1, max_size=30), size=st.integers(1, 30))
def test_inclusion_chances_fill_the_sample(weights, size):
    size = min(size, len(weights))
    chances = inclusion_chances(np.array(weights), size)
    assert chances.sum() == pytest.approx(size)
    assert chances.max() <= 1


def test_negatives_come_as_often_as_the_loss_assumes(graph, device):
    negatives = SharedNegatives(graph, EmbeddingConfig(negatives=30, popularity=1), device)
    generator = torch.Generator(device).manual_seed(0)
    samples = torch.stack([negatives.sample(generator) for _ in range(2000)])
    assert (samples.diff() > 0).all()
    torch.testing.assert_close(
        samples.flatten().bincount() / 2000, negatives.log_chances.exp(), atol=0.04, rtol=0
    )
    assert corruptions(torch.tensor([1], device=device), 99, 3, generator).unique().tolist() == [
        0,
        2,
    ]


@pytest.mark.parametrize("popularity", [0, 0.75])
def test_negatives_are_seldom_the_same_sample(popularity, graph, device):
    negatives = SharedNegatives(graph, EmbeddingConfig(negatives=13, popularity=popularity), device)
    generator = torch.Generator(device).manual_seed(0)
    samples = torch.stack([negatives.sample(generator) for _ in range(2000)])
    assert len(samples.unique(dim=0)) > 1900


@quick
@given(graph=graphs(), size=st.integers(1, 40), popularity=st.floats(0, 1))
def test_a_sample_is_distinct_and_its_chances_add_up(graph, size, popularity):
    config = EmbeddingConfig(negatives=size, popularity=popularity)
    negatives = SharedNegatives(graph, config, torch.device("cpu"))
    size = min(size, len(graph.entities))
    assert len(negatives.sample(torch.Generator()).unique()) == size
    assert negatives.log_chances.exp().sum().item() == pytest.approx(size, rel=1e-4)


@pytest.mark.parametrize("chance", [0.0, 0.003, 0.9, 1.0])
def test_coin_flips_keep_their_chance_and_follow_the_seed(chance, device):
    first, second = (
        coin_flips((333, 301), chance, torch.Generator(device).manual_seed(1)) for _ in range(2)
    )
    assert first.equal(second)
    assert first.mean().item() == pytest.approx(
        chance, abs=4 * (chance * (1 - chance) / 1e5) ** 0.5
    )


@pytest.mark.parametrize("kind", ["SGD", "Adagrad", "Adam"])
@pytest.mark.usefixtures("either_kernels")
def test_row_updates_equal_pytorchs_optimizers_and_leave_other_rows(kind, device):
    generator = torch.Generator(device).manual_seed(0)
    ours = torch.randn(4, 3, generator=generator, device=device)
    theirs, ids = ours.clone().requires_grad_(), torch.tensor([2, 0, 2], device=device)
    optimizer = Optimizer({"table": ours}, kind.lower(), 0.1)
    reference = getattr(torch.optim, kind)([theirs], lr=0.1)
    for _ in range(3):
        rows = torch.randn(3, 3, generator=generator, device=device)
        theirs.grad = torch.zeros_like(ours).index_add(0, ids, rows)
        reference.step()
        optimizer.update("table", RowGradient(ids, rows.split([1, 0, 2])))
    torch.testing.assert_close(ours, theirs.detach())

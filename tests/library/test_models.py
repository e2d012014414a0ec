"""The formulas behind the scores."""

import math

import pytest
import torch
from torch.nn.functional import normalize

import kgmodels
from kgmodels.catalogue import resolve_config
from kgmodels.models import projecting
from kgmodels.models.embedding import decoders
from kgmodels.models.tables import TableRanker
from tests.library.helpers import graph_of, predicted_scores, slow_ranks, train

DIM = 8


def as_complex(vector):
    return torch.complex(*vector.chunk(2))


def complex_product(h, r, t):
    return (as_complex(h) * as_complex(r) * as_complex(t).conj()).sum().real


def simple(h, r, t):
    (head_as_head, head_as_tail), (tail_as_head, tail_as_tail) = h.chunk(2), t.chunk(2)
    forward, backward = r.chunk(2)
    return (
        head_as_head * forward * tail_as_tail + tail_as_head * backward * head_as_tail
    ).sum() / 2


def hole(h, r, t):
    terms = (r[k] * h[i] * t[(i + k) % DIM] for k in range(DIM) for i in range(DIM))
    return sum(terms) * math.sqrt(2 / DIM)


def rotate(h, r, t):
    turn = torch.polar(torch.ones_like(r), r * DIM / 8)
    return -(as_complex(h) * turn - as_complex(t)).abs().sum()


def transh(h, r, t):
    move, normal = r[:DIM], normalize(r[DIM:], dim=0)
    return -(h - (normal @ h) * normal + move - (t - (normal @ t) * normal)).norm()


def transr(h, r, t):
    matrix = r[DIM:].view(DIM, DIM) / DIM
    return -(h @ matrix + r[:DIM] - t @ matrix).norm()


def pairre(h, r, t):
    return -(h / h.norm() * r[:DIM] - t / t.norm() * r[DIM:]).norm() * math.sqrt(DIM)


TEXTBOOK = {
    "transe": lambda h, r, t: -(h + r - t).norm(2),
    "transe-l1": lambda h, r, t: -(h + r - t).norm(1),
    "distmult": lambda h, r, t: (h * r * t).sum(),
    "complex": complex_product,
    "simple": simple,
    "hole": hole,
    "rescal": lambda h, r, t: h @ r.view(DIM, DIM) @ t / math.sqrt(DIM),
    "analogy": lambda h, r, t: (h * r * t)[:4].sum() + complex_product(h[4:], r[4:], t[4:]),
    "rotate": rotate,
    "transh": transh,
    "transr": transr,
    "pairre": pairre,
}


def random_ranker(name, graph, device):
    model, settings = name.split("-")[0], {"norm": 1} if name == "transe-l1" else {}
    config = resolve_config(model, "default", {"dim": DIM, **settings}, graph.stats)
    scorer, generator = decoders()[model].scorer(config), torch.Generator().manual_seed(0)
    entities = torch.randn(5, DIM, generator=generator).to(device)
    relations = torch.randn(3, scorer.relation_size, generator=generator).to(device)
    others = scorer.inverse(relations) if scorer.defines("inverse") else relations
    small = graph_of([(0, 0, 1)], 5, 3, held_out=0)
    scorer.to(device).eval().requires_grad_(False)
    return TableRanker(small, scorer, entities, torch.cat([relations, others]))


def every_score(ranker):
    """[head, relation, tail] three times: as asked for tails, for heads and for relations."""
    anchors, relations = torch.cartesian_prod(torch.arange(5), torch.arange(3)).to(ranker.device).T
    tails = ranker.scores(anchors, relations).view(5, 3, 5)
    heads = ranker.scores(anchors, relations + 3).view(5, 3, 5).permute(2, 1, 0)
    middles = [ranker.relation_scores(head, tail) for head in range(5) for tail in range(5)]
    return tails.cpu(), heads.cpu(), torch.stack(middles).view(5, 5, 3).transpose(1, 2).cpu()


@pytest.mark.parametrize("name", TEXTBOOK)
def test_fast_scores_equal_the_textbook_formula(name, graph, device):
    ranker = random_ranker(name, graph, device)
    entities, relations = ranker.entities.cpu(), ranker.relations[:3].cpu()
    expected = [[[TEXTBOOK[name](h, r, t) for t in entities] for r in relations] for h in entities]
    for scores in every_score(ranker):
        torch.testing.assert_close(scores, torch.tensor(expected), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["transh", "transr", "pairre"])
def test_projections_that_are_too_many_to_keep_give_the_same_scores(name, graph, monkeypatch):
    expected = every_score(random_ranker(name, graph, "cpu"))
    monkeypatch.setattr(projecting, "_MOST_SQUARES", 0)
    torch.testing.assert_close(every_score(random_ranker(name, graph, "cpu")), expected)


def test_tucker_is_one_core_tensor_times_three_vectors(graph, device):
    ranker = random_ranker("tucker", graph, device)
    core, entities = ranker.scorer.core, ranker.entities
    expected = torch.einsum("kij,hi,rk,tj->hrt", core, entities, ranker.relations[:3], entities)
    found = every_score(ranker)[0] * math.sqrt(DIM * len(core))
    torch.testing.assert_close(found, expected.cpu(), atol=1e-3, rtol=1e-3)


def test_conve_convolves_the_head_above_the_relation_and_adds_the_tails_bias(graph):
    ranker = random_ranker("conve", graph, "cpu")
    (h, t), r, weights = ranker.entities[:2], ranker.relations[0], ranker.scorer.state_dict()
    # An untrained batch norm changes nothing.
    image = torch.cat([h.view(2, 4), r.view(2, 4)])
    maps = [
        (image[y : y + 3, x : x + 3] * kernel).sum()
        for y in range(2)
        for x in range(2)
        for kernel in weights["filters.0.weight"].view(-1, 3, 3)
    ]
    hidden = weights["hidden.0.weight"] @ torch.stack(maps).relu() + weights["hidden.0.bias"]
    expected = hidden.relu() @ t[:-1] + t[-1]
    torch.testing.assert_close(every_score(ranker)[0][0, 0, 1], expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["distmult", "complex", "simple", "hole", "analogy"])
def test_the_relation_query_scores_relations(name, graph):
    ranker = random_ranker(name, graph, "cpu")
    query = ranker.scorer.relation_query(ranker.entities[:1], ranker.entities[1:2])[0]
    torch.testing.assert_close(ranker.relations[:3] @ query, ranker.relation_scores(0, 1))


@pytest.mark.parametrize("name", ["analogy", "hole", "rescal", "distmult", "transr", "tucker"])
@pytest.mark.parametrize("dim", [1, 7])
def test_models_without_halves_take_any_dim(name, dim, graph):
    assert train(graph, name, dim=dim, epochs=1).ranker.entities.shape[1] == dim


def test_the_two_way_ranker_asks_from_the_answers_end(graph):
    ranker = train(graph, "complex", dim=8, epochs=1).ranker
    everyone = torch.arange(len(graph.entities))
    reverse = ranker.two_way().scores(torch.tensor([3]), torch.tensor([1 + 8]))[0]
    torch.testing.assert_close(reverse, ranker.scores(everyone, torch.full_like(everyone, 5))[:, 3])


@pytest.mark.parametrize("name", ["complex", "evidence"])
def test_a_model_predicts_as_it_is_ranked(name, graph, device):
    model = train(graph, name, device, dim=32, epochs=12)
    # One query and a block of them go through different kernels, which may round a near tie apart.
    agrees = slow_ranks(graph, "test", predicted_scores(model)) == model.evaluate("test").ranks
    assert agrees.mean() > 0.98


def test_an_encoder_does_not_learn_a_small_graph_by_heart():
    model = train(kgmodels.sample_graph(), "rgcn", epochs=30, validate_every=4)
    # With every edge but the predicted ones in sight, it reaches 0.46.
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.52


@pytest.mark.parametrize("name", ["rgcn", "drgat", "transe"])
def test_paper_recipes_train(name, graph, device):
    model = kgmodels.train(graph, name, "paper", device=device, progress=False, dim=40, epochs=40)
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.15

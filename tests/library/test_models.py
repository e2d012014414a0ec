"""The contract that every model in the catalogue meets, and the formulas behind the scores."""

import math

import numpy as np
import pytest
import torch

import kgmodels
from kgmodels.catalogue import catalogue, resolve_config
from kgmodels.models.embedding import decoders
from kgmodels.ranker import Embeddings
from tests.library.helpers import predicted_scores, slow_ranks, train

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
}


def random_ranker(name, graph, device):
    model, settings = name.split("-")[0], {"norm": 1} if name == "transe-l1" else {}
    config = resolve_config(model, "default", {"dim": DIM, **settings}, graph.stats)
    scorer, generator = decoders()[model](config), torch.Generator().manual_seed(0)
    entities = torch.randn(5, DIM, generator=generator).to(device)
    relations = torch.randn(3, scorer.relation_size, generator=generator).to(device)
    return Embeddings(scorer, entities, torch.cat([relations, scorer.inverse(relations)]))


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


@pytest.mark.parametrize("name", decoders())
def test_a_triple_scores_the_same_from_every_side(name, graph, device):
    tails, heads, relations = every_score(random_ranker(name, graph, device))
    torch.testing.assert_close(heads, tails, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(relations, tails, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["distmult", "complex", "simple", "hole", "analogy"])
def test_the_relation_query_scores_relations(name, graph):
    ranker = random_ranker(name, graph, "cpu")
    query = ranker.scorer.relation_query(ranker.entities[:1], ranker.entities[1:2])[0]
    torch.testing.assert_close(ranker.relations[:3] @ query, ranker.relation_scores(0, 1))


@pytest.mark.parametrize("name", ["analogy", "hole", "rescal", "distmult", "transe"])
@pytest.mark.parametrize("dim", [1, 7])
def test_models_without_halves_take_any_dim(name, dim, graph):
    assert train(graph, name, dim=dim, epochs=1).ranker.entities.shape[1] == dim


def test_the_two_way_ranker_asks_from_the_answers_end(graph):
    ranker = train(graph, "complex", dim=8, epochs=1).ranker
    everyone = torch.arange(len(graph.entities))
    reverse = ranker.two_way().scores(torch.tensor([3]), torch.tensor([1 + 8]))[0]
    torch.testing.assert_close(reverse, ranker.scores(everyone, torch.full_like(everyone, 5))[:, 3])


def trained(name, graph, device):
    if name == "ensemble":
        members = [trained(member, graph, device) for member in ("distmult", "transe")]
        return train(graph, name, device, members=members)
    return train(graph, name, device, dim=32, epochs=12)


@pytest.mark.parametrize("name", catalogue())
def test_a_model_learns_and_predicts_as_it_is_ranked_also_after_a_reload(
    name, graph, device, tmp_path
):
    model = trained(name, graph, device)
    evaluation = model.evaluate("test")
    # Chance is about 0.06, and a score with the wrong sign would do worse still.
    assert evaluation.metrics["filtered"]["both"]["mrr"] > 0.5

    model.save(tmp_path)
    reloaded = kgmodels.load_model(tmp_path, device)
    assert (reloaded.name, reloaded.config) == (name, model.config)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    np.testing.assert_array_equal(reloaded.evaluate("test").ranks, evaluation.ranks)
    assert reloaded.predict("e0", tail="e1") == model.predict("e0", tail="e1")
    # One query and a block of them go through different kernels, which may round a near tie apart.
    agrees = slow_ranks(graph, "test", predicted_scores(reloaded)) == evaluation.ranks
    assert agrees.mean() > 0.98


@pytest.mark.parametrize("decoder", decoders())
def test_any_score_reads_an_encoder(decoder, graph, device):
    model = train(graph, "rgcn", device, decoder=decoder, dim=16, epochs=3)
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.15


def test_an_encoder_does_not_learn_a_small_graph_by_heart():
    model = train(kgmodels.sample_graph(), "rgcn", epochs=30, validate_every=4)
    # With every edge but the predicted ones in sight, it reaches 0.46.
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.52


@pytest.mark.parametrize("name", ["rgcn", "drgat", "transe"])
def test_paper_recipes_train(name, graph, device):
    model = kgmodels.train(graph, name, "paper", device=device, progress=False, dim=40, epochs=40)
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.15

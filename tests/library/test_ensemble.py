from dataclasses import replace

import numpy as np
import pytest
import torch

import kgmodels
from kgmodels.contract import families
from kgmodels.errors import ConfigError
from kgmodels.training import start_training
from tests.library.helpers import train


@pytest.fixture(scope="module")
def members(graph):
    return [train(graph, name, dim=16, epochs=6) for name in ("rgcn", "distmult")]


def test_rgcn_plus_is_the_published_mix(graph, members):
    plus = kgmodels.train(
        graph, "ensemble", "rgcn-plus", members=members, device="cpu", progress=False
    )
    asked = torch.tensor([0, 9]), torch.tensor([1, 4])
    rgcn, distmult = (member.ranker.scores(*asked) for member in members)
    torch.testing.assert_close(plus.ranker.scores(*asked), 0.4 * rgcn + 0.6 * distmult)
    with pytest.raises(ConfigError, match="must be runs of"):
        kgmodels.train(graph, "ensemble", "rgcn-plus", members=members[::-1], progress=False)


def test_chosen_weights_silence_a_useless_member(graph, members):
    noise = train(graph, "distmult", dim=16, epochs=1, learning_rate=1e-9, init_scale=1)
    chosen = train(graph, "ensemble", members=[noise, members[1]])
    mrr, best = (
        m.evaluate("valid").metrics["filtered"]["both"]["mrr"] for m in (chosen, members[1])
    )
    assert mrr > best - 0.02


def test_members_of_another_graph_are_refused(members):
    with pytest.raises(ConfigError, match="this very graph"):
        train(families(held_out=59), "ensemble", members=members)


def valid_ranks(model):
    return model.evaluate("valid").ranks[0]


def test_no_validation_triple_is_ranked_by_weights_that_it_chose(graph, tmp_path):
    # Among members that know nothing, a search can only find luck, which must not be reported.
    noise = {"dim": 4, "epochs": 1, "learning_rate": 1e-9, "init_scale": 1}
    members = [train(graph, "distmult", seed=seed, **noise) for seed in range(6)]
    train(graph, "ensemble", members=members).save(tmp_path)
    chosen = kgmodels.load_model(tmp_path)
    weights = chosen.module.details()["weights"]
    given = train(graph, "ensemble", members=members, weights=weights)
    assert (1 / valid_ranks(chosen)).mean() < 0.8 * (1 / valid_ranks(given)).mean()
    np.testing.assert_array_equal(chosen.evaluate("test").ranks, given.evaluate("test").ranks)

    # Without a re-ranker, evidence keeps the base's order, and so must keep its folds.
    small = replace(graph, valid=graph.valid[:40])
    members = [train(small, "distmult", seed=seed, **noise) for seed in range(3)]
    chosen = train(small, "ensemble", members=members)
    evidence = train(small, "evidence", base=chosen)
    np.testing.assert_array_equal(valid_ranks(evidence), valid_ranks(chosen))


def test_models_that_would_go_unused_are_refused(graph, members):
    with pytest.raises(ConfigError, match="members: cannot go with base"):
        train(graph, "evidence", base=members[0], members=members)
    with pytest.raises(ConfigError, match="give the model as base"):
        train(graph, "evidence", base=members[0], base_run=7)
    with pytest.raises(ConfigError, match="built on 0 models, but 2 came"):
        start_training(graph, "distmult", members[1].config, "cpu", members)

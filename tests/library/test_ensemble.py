import pytest
import torch

import kgmodels
from kgmodels.errors import ConfigError
from tests.library.helpers import families, train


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

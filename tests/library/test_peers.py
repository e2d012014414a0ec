import numpy as np
import pytest

from tests.library.helpers import train

pytestmark = pytest.mark.extras


@pytest.mark.parametrize(("name", "settings"), [("complex", {}), ("transe", {"norm": 1})])
def test_metrics_equal_pykeens_on_the_same_weights(name, settings, graph):
    from benchmarks.peers import pykeen_copy, pykeen_evaluate

    model = train(graph, name, dim=16, epochs=3, reciprocal=False, **settings)
    theirs, ours = pykeen_evaluate(pykeen_copy(model), graph), model.evaluate().metrics["filtered"]
    for side in ("head", "tail", "both"):
        expected = [theirs.get_metric(f"{side}.realistic.{key}") for key in ("mrr", "mr", "hits@3")]
        np.testing.assert_allclose(
            [ours[side][key] for key in ("mrr", "mr", "hits_at_3")], expected, 1e-6
        )

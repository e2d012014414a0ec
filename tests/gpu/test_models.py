"""Every model on CUDA beside the CPU. `make test-gpu` runs this."""

import pytest
import torch

import kgmodels
from kgmodels.catalogue import catalogue
from tests.library.helpers import train

pytestmark = pytest.mark.gpu


def trained(name, device):
    graph = kgmodels.sample_graph()
    if name == "ensemble":
        members = [trained(member, device) for member in ("distmult", "transe")]
        return train(graph, name, device, members=members)
    # Doc2Vec runs on the CPU either way.
    settings = {"text": "none"} if name == "drgat" else {}
    return train(graph, name, device, dim=64, epochs=20, **settings)


def mrr(model):
    return model.evaluate("valid").metrics["filtered"]["both"]["mrr"]


@pytest.mark.parametrize("name", [name for name in catalogue() if name != "rules"])
def test_a_model_learns_and_scores_on_the_gpu_as_on_the_cpu(name, tmp_path):
    model = trained(name, "cuda")
    assert model.ranker.device.type == "cuda"
    # The devices draw other random numbers, so their runs differ as two seeds do.
    assert mrr(model) == pytest.approx(mrr(trained(name, "cpu")), abs=0.05)

    model.save(tmp_path)
    on_cpu = kgmodels.load_model(tmp_path, "cpu")
    assert mrr(on_cpu) == pytest.approx(mrr(model), abs=0.003)
    triples = model.graph.named("train")[:100]
    here, there = ([triple.score for triple in m.score(triples)] for m in (model, on_cpu))
    torch.testing.assert_close(here, there, atol=1e-3, rtol=1e-3)

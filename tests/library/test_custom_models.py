"""Models that people write themselves, and give to the library as classes."""

import re
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import torch
from torch import nn

import kgmodels
from examples.gated.kgmodels_gated import Gated
from kgmodels import catalogue as cataloguing
from kgmodels import contract
from kgmodels.catalogue import catalogue
from kgmodels.config import TrainingConfig
from kgmodels.contract import mrr
from kgmodels.errors import CheckpointError, ConfigError, QueryError
from kgmodels.models import custom
from kgmodels.models.distmult import DistMult
from kgmodels.sweeps.plan import SweepPlan
from kgmodels.sweeps.search import Search
from tests.library.helpers import train

GUIDE = Path(__file__).parents[2] / "docs" / "adding-a-model.md"


@pytest.fixture(autouse=True)
def _own_catalogue():
    yield
    catalogue.cache_clear()
    custom._registered.clear()


def example(word):
    """The names that the guide's example with this word defines."""
    blocks = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    names = {"graph": contract.families()}
    exec(next(block for block in blocks if word in block), names)
    return names


class NetConfig(TrainingConfig):
    hidden: int = 48


class Net(kgmodels.Model):
    """Sparse and tied weights, a batch norm and dropout."""

    config: NetConfig

    def __init__(self, config, graph):
        super().__init__(config, graph)
        entities, dim = len(graph.entities), config.dim
        self.entities = nn.Embedding(entities, dim)
        self.relations = nn.Embedding(2 * len(graph.relations), dim, sparse=True)
        self.layers = nn.Sequential(
            nn.Linear(dim, config.hidden),
            nn.BatchNorm1d(config.hidden),
            nn.Dropout(0.1),
            nn.Linear(config.hidden, dim),
            nn.Linear(dim, entities),
        )
        self.layers[-1].weight = self.entities.weight
        nn.init.normal_(self.entities.weight, std=0.1)

    def forward(self, anchors, relations):
        return self.layers(self.entities(anchors) * self.relations(relations))


@pytest.mark.parametrize("kind", [Gated, Net, "Bilinear"])
def test_a_class_meets_the_contract(kind, device, tmp_path):
    if isinstance(kind, str):
        kind = example(f"class {kind}")[kind]
    name = kgmodels.register_model(kind)
    contract.test_it_learns_and_answers_alike_after_a_reload_and_under_other_numbers(
        name, device, tmp_path
    )
    contract.test_it_resumes_exactly(name, device, tmp_path)
    contract.test_refitted_it_ranks_every_fact_first(name, device)


def test_layers_are_trained_and_start_the_next_run_and_the_callers_stream_is_left_alone(graph):
    stream = torch.get_rng_state()
    still, moved = (train(graph, Gated, epochs=1, learning_rate=rate) for rate in (1e-12, 0.01))
    assert torch.get_rng_state().equal(stream)
    before, after = (model.module.scorer.state_dict() for model in (still, moved))
    assert not any(torch.allclose(before[name], after[name]) for name in before)
    warm = train(graph, None, start_from=moved, learning_rate=1e-12)
    torch.testing.assert_close(warm.module.scorer.state_dict(), after)
    with pytest.raises(ConfigError, match="layers have other sizes"):
        train(graph, None, start_from=moved, hidden=3)


def test_a_scorers_own_setting_works_behind_an_encoder_and_in_a_sweep(graph, tmp_path):
    name = kgmodels.register_model(Gated)
    train(graph, "rgcn", decoder=name, hidden=5, dim=8, epochs=1).save(tmp_path)
    assert kgmodels.load_model(tmp_path).module.scorer.gate[0].out_features == 5
    with pytest.raises(ConfigError, match="no rgcn setting 'hidden'"):
        train(graph, "rgcn", hidden=5)
    with pytest.raises(ConfigError, match="hidden: Input should be greater"):
        train(graph, "rgcn", decoder=name, hidden=0)
    plan = SweepPlan(model="rgcn", config={"decoder": name}, space={"hidden": [4, 8]})
    assert Search.prepare(plan, graph.stats).spaces == {"rgcn": {"hidden": [4, 8]}}


def test_without_an_inverse_relations_are_reciprocal_and_evidence_builds_on_it(graph):
    with pytest.raises(ConfigError, match="reciprocal: must be true"):
        train(graph, Gated, reciprocal=False)
    base = train(graph, Gated, dim=4, epochs=1)
    assert mrr(train(graph, "evidence", base=base, rehearsal=False)) > mrr(base) + 0.2


@pytest.mark.parametrize("sampling", ["all", "shared", "uniform"])
def test_a_loss_of_its_own_is_the_one_that_is_lowered(sampling, graph):
    class Contrary(DistMult):
        def loss(self, true, negatives):
            return nn.functional.softplus(true[:, None] - negatives).mean(1)

    model = train(replace(graph, valid=graph.valid[:0]), Contrary, sampling=sampling, epochs=5)
    # It learns to rank the facts last, and chance would put them in the middle.
    assert model.evaluate("train").metrics["raw"]["both"]["mr"] > 0.7 * len(graph.entities)
    with pytest.raises(ConfigError, match="a loss of its own"):
        train(graph, Contrary, loss="margin")


def test_a_penalty_of_its_own_is_the_one_that_is_weighed(graph):
    class Round(DistMult):
        def penalty(self, heads, queries, table, ids):
            return (heads.norm(dim=1) - 3).square()

    model = train(replace(graph, valid=graph.valid[:0]), Round, epochs=20, regularization=100)
    lengths = model.ranker.entities.norm(dim=1)
    assert lengths.median().item() == pytest.approx(3, abs=0.1)


def test_a_missing_or_changed_model_is_named_when_its_weights_are_loaded(graph, tmp_path):
    members = [train(graph, kind, dim=8, epochs=1) for kind in (Net, "distmult")]
    train(graph, "ensemble", members=members).save(tmp_path)
    with pytest.raises(QueryError, match="no vectors of entities"):
        members[0].nearest("e0")
    catalogue.cache_clear()
    with pytest.raises(CheckpointError, match=r"need the model 'net'.*register_model"):
        kgmodels.load_model(tmp_path)

    def more_layers(self, config, graph):
        Net.__init__(self, config, graph)
        self.more = nn.Linear(1, 1)

    kgmodels.register_model(type("Net", (Net,), {"__init__": more_layers}))
    with pytest.raises(CheckpointError, match=r"(?s)has changed.*more\.weight"):
        kgmodels.load_model(tmp_path)


def test_no_class_takes_the_name_of_an_installed_model(graph):
    assert kgmodels.register_model(DistMult) == "distmult"
    with pytest.raises(ConfigError, match="installed model's name"):
        kgmodels.register_model(type("DistMult", (DistMult,), {}))
    with pytest.raises(ConfigError, match="subclass of kgmodels"):
        train(graph, nn.Linear)


def test_a_broken_plug_in_is_left_out_with_its_reason(monkeypatch, caplog):
    targets = {"lost": "no_such_package:MODEL", "other": "kgmodels.models.hole:MODEL"}
    points = [EntryPoint(name, target, "") for name, target in targets.items()]
    monkeypatch.setattr(cataloguing, "entry_points", lambda group: points)
    catalogue.cache_clear()
    assert "complex" in catalogue()
    assert not catalogue().keys() & targets.keys()
    assert "no_such_package" in caplog.text
    assert "whose name is 'other'" in caplog.text


def test_importing_changes_no_environment_variable():
    code = "import os, sys; was = {*os.environ}; import kgmodels; sys.exit({*os.environ} != was)"
    subprocess.run([sys.executable, "-c", code], check=True, env={"PYTHONPATH": ":".join(sys.path)})

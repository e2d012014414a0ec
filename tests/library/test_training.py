import itertools
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

import kgmodels
from kgmodels.catalogue import catalogue, check_memory, resolve_config
from kgmodels.errors import CheckpointError, ConfigError, DivergedError
from kgmodels.graph import GraphStats
from kgmodels.training import EpochReport
from tests.library.helpers import graph_of, train, training

RUNS = {
    "all": ("complex", {}),
    "shared": ("rotate", {"negatives": 16, "optimizer": "adam", "validate_every": 1}),
    "per fact": ("transe", {"recipe": "paper", "sampling": "bernoulli"}),
    "encoder": ("drgat", {"edge_dropout": 0.2, "self_dropout": 0.1, "batch_size": 100}),
}


def curve(events):
    return [(e.epoch, e.loss, e.valid) for e in events if isinstance(e, EpochReport)]


def assert_same_weights(left, right):
    torch.testing.assert_close(left.module.state_dict(), right.module.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_stopped_again_and_again_ends_exactly_like_an_unbroken_one(
    kind, graph, device, tmp_path
):
    model, settings = RUNS[kind]

    def fresh():
        return training(graph, model, device, dim=8, epochs=3, **settings)

    whole, broken, seen = fresh(), fresh(), []
    expected = curve(whole.run())
    while events := list(itertools.islice(broken.run(), 4)):
        seen += events
        broken.save_state(tmp_path)
        broken = fresh()
        broken.load_state(tmp_path)
    assert curve(seen) == expected
    assert len(expected) == 3
    assert_same_weights(broken.result(), whole.result())


def test_the_seed_decides_a_run_and_the_test_split_does_not(graph, device):
    settings = {"dim": 8, "epochs": 4, "seed": 5}
    first = training(graph, "complex", device, **settings)
    other_test = training(
        replace(graph, test=graph.test[:7, ::-1].copy()), "complex", device, **settings
    )
    expected = curve(first.run())
    assert curve(other_test.run()) == expected
    assert_same_weights(first.result(), other_test.result())
    assert curve(training(graph, "complex", device, **settings | {"seed": 6}).run()) != expected


def test_early_stopping_keeps_the_best_weights_and_more_epochs_go_on(graph, tmp_path):
    settings = {"dim": 8, "patience": 2, "averaging": 0, "learning_rate": 1}
    run = training(graph, "complex", epochs=200, **settings)
    mrrs = [valid["mrr"] for _, _, valid in curve(run.run())]
    assert len(mrrs) == run.best_epoch + 2 < 200
    assert mrrs[run.best_epoch - 1] == max(mrrs)
    assert_same_weights(run.result(), train(graph, "complex", epochs=run.best_epoch, **settings))

    run.save_state(tmp_path)
    longer = training(graph, "complex", epochs=201, **settings)
    longer.load_state(tmp_path)
    assert curve(longer.run())[0][0] == len(mrrs) + 1


def test_weights_can_be_selected_by_mean_rank(graph):
    run = training(graph, "transe", recipe="paper", validate_every=1, epochs=30)
    mean_ranks = [valid["mr"] for _, _, valid in curve(run.run())]
    assert mean_ranks[run.best_epoch - 1] == min(mean_ranks)


def test_a_diverged_run_says_what_to_lower(graph, device):
    with pytest.raises(DivergedError, match=r"epoch 1.*Lower learning_rate"):
        train(graph, "complex", device, dim=8, optimizer="sgd", learning_rate=1e30)


@pytest.mark.parametrize("model", sorted(set(catalogue()) - {"ensemble"}))
@pytest.mark.parametrize("triples", [[(0, 0, 0)], [(0, 0, 1)], [(0, 0, 1), (1, 0, 0), (0, 0, 0)]])
def test_the_smallest_graphs_train_without_validation(model, triples):
    entities = 1 + max(tail for _, _, tail in triples)
    graph, size = graph_of(triples, entities, 1, held_out=0), {} if model == "rules" else {"dim": 8}
    found = train(graph, model, epochs=2, **size).predict("e0", "r0")
    assert len(found) == entities
    assert all(abs(answer.score) < 1e9 for answer in found)


@pytest.mark.parametrize(
    ("model", "recipe", "settings", "field", "words"),
    [
        ("complx", "default", {}, "model", "Did you mean 'complex'"),
        ("complex", "paper", {}, "recipe", "Choose from: default"),
        ("complex", "default", {"epoch": 3}, "epoch", "Did you mean 'epochs'"),
        ("complex", "default", {"norm": 1}, "norm", "no complex setting"),
        ("complex", "default", {"dim": 7}, "dim", "multiple of 2"),
        ("complex", "default", {"dim": 0}, "dim", "greater than or equal to 1"),
        ("complex", "default", {"dim": True}, "dim", "not true or false"),
        ("complex", "default", {"dropout": float("nan")}, "dropout", "finite"),
        ("complex", "default", {"loss": "bce", "sampling": "all"}, "loss", "sampled negatives"),
        ("transe", "default", {"relation_prediction": 1}, "relation_prediction", "set it to 0"),
        ("rgcn", "default", {"dim": 10, "blocks": 4}, "blocks", "must divide dim"),
        ("rgcn", "default", {"decoder": "rgcn"}, "decoder", "distmult"),
        ("ensemble", "rgcn-plus", {"members": [1, 2, 3]}, "weights", "2 items for 3 members"),
        ("evidence", "default", {"base_run": 1, "dim": 6}, "dim", "no effect with base_run"),
    ],
)
def test_a_bad_setting_is_named(model, recipe, settings, field, words, graph):
    with pytest.raises(ConfigError, match=words) as caught:
        resolve_config(model, recipe, settings, graph.stats)
    assert list(caught.value.fields) == [field]


def test_settings_bring_along_what_they_need(graph):
    config = resolve_config(
        "complex", "default", {"loss": "margin", "optimizer": "adam"}, graph.stats
    )
    assert (config.sampling, config.learning_rate) == ("shared", 0.003)
    assert resolve_config("rgcn", "paper", {"dim": 30}, graph.stats).blocks == 30
    assert resolve_config("rotate", "default", {"dim": 128}, graph.stats).regularization == 0.5


@pytest.mark.parametrize("model", sorted(set(catalogue()) - {"ensemble", "rules"}))
def test_defaults_fit_a_million_entities_and_a_huge_dim_is_refused(model):
    stats = GraphStats(1_000_000, 500, 10_000_000, 50_000, 50_000, described=0)
    check_memory(model, resolve_config(model, "default", {}, stats), stats, 12 * 10**9)
    with pytest.raises(ConfigError, match=r"needs about [\d,.]+ GB.*Lower \w+"):
        check_memory(
            model, resolve_config(model, "default", {"dim": 4096}, stats), stats, 12 * 10**9
        )


def test_a_broken_or_newer_checkpoint_is_refused_clearly(graph, tmp_path):
    train(graph, "distmult", dim=4, epochs=1).save(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(CheckpointError, match="no whole saved model"):
        kgmodels.load_model(tmp_path)
    (tmp_path / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(CheckpointError, match="Upgrade kgmodels"):
        kgmodels.load_model(tmp_path)


def test_settings_and_metrics_import_without_torch():
    code = "import sys, kgmodels.config, kgmodels.evaluation; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("model", ["complex", "evidence"])
def test_a_last_state_leaves_out_what_the_model_holds_and_extends_alike(model, graph, tmp_path):
    def run(epochs, *saved):
        found = training(graph, model, dim=64, epochs=epochs)
        if saved:
            found.load_state(*saved)
        return found, curve(found.run())

    first, _ = run(2)
    first.save_state(tmp_path / "whole")
    first.save_state(tmp_path / "last", beside=first.result())
    whole, last = ((tmp_path / n / "state.safetensors").stat().st_size for n in ("whole", "last"))
    assert last < 0.55 * whole
    first.result().save(tmp_path / "model")
    longer, rest = run(4, tmp_path / "last", kgmodels.load_model(tmp_path / "model"))
    unbroken, everything = run(4)
    assert rest == everything[2:]
    assert_same_weights(longer.result(), unbroken.result())
    with pytest.raises(CheckpointError, match="Give that model too"):
        run(4, tmp_path / "last")

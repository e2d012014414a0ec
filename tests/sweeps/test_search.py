"""Spaces, samplers, pruning and importance, on made-up results."""

import math
import subprocess
import sys
from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgmodels.catalogue import catalogue, resolve_config
from kgmodels.config import EmbeddingConfig
from kgmodels.errors import ConfigError
from kgmodels.graph import GraphStats
from kgmodels.sweeps.importance import importances
from kgmodels.sweeps.plan import SweepPlan
from kgmodels.sweeps.pruning import RUNGS, missed_threshold, share_kept
from kgmodels.sweeps.sampling import propose
from kgmodels.sweeps.search import Point, Search
from kgmodels.sweeps.spaces import Range
from kgmodels.sweeps.studies import Outcome

STATS = GraphStats(2034, 42, 32888, 1827, 1828, 0)
RATE = {"low": 0.001, "high": 1, "log": True}
TRAINED = [
    (name, recipe)
    for name, entry in catalogue().items()
    for recipe in entry.recipes
    if issubclass(entry.config_class, EmbeddingConfig)
]


def prepare(stats=STATS, **plan):
    return Search.prepare(SweepPlan(**{"model": "complex", **plan}), stats, memory=2**34)


def play(search, mrr_of=lambda point: 0.5):
    outcomes = []
    for number in range(search.trial_count() // search.plan.repeats):
        point = propose(search, outcomes, number)
        outcomes.append(Outcome(point, mrr_of(point)))
    return outcomes


def near_a_tenth(point):
    return 1 / (1 + math.log10(point.params["learning_rate"] / 0.1) ** 2)


def test_a_plan_is_checked_without_torch_or_optuna():
    code = "import sys, kgmodels.sweeps.plan; sys.exit(bool({'torch', 'optuna'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("model", "recipe"), TRAINED)
def test_every_recipe_has_a_space_around_it_and_is_tried_first(model, recipe):
    search = prepare(model=model, recipe=recipe, trials=3)
    first, *others = (search.config(outcome.point) for outcome in play(search))
    assert first == resolve_config(model, recipe, {}, STATS)
    assert first not in others
    for name, dimension in search.spaces[model].items():
        assert dimension.low <= getattr(first, name) <= dimension.high


def test_built_in_spaces_leave_out_what_is_fixed_or_has_no_effect():
    assert "dropout" not in prepare(config={"dropout": 0.1}).spaces["complex"]
    on_a_base = prepare(model="evidence", config={"base_run": 1}, trials=12)
    assert on_a_base.spaces["evidence"].keys().isdisjoint(EmbeddingConfig.model_fields)
    assert {type(outcome.point.params["shortlist"]) for outcome in play(on_a_base)} == {int}
    assert prepare(sampler="grid").trial_count() == 9
    assert (prepare(seeds=5).spaces, prepare(seeds=5).trial_count()) == ({"complex": {}}, 5)


@pytest.mark.parametrize("sampler", ["grid", "random", "tpe"])
def test_a_small_space_is_tried_whole_with_no_repeat_and_no_impossible_pair(sampler):
    space = {"loss": ["softmax", "bce"], "sampling": ["all", "shared"], "dim": [4, "8", 8]}
    tried = [tuple(o.point.params.values()) for o in play(prepare(sampler=sampler, space=space))]
    pairs = [("bce", "shared"), ("softmax", "all"), ("softmax", "shared")]
    assert sorted(tried) == [(*pair, dim) for pair in pairs for dim in (4, 8)]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(1e-9, 1e3), st.floats(1.0001, 100), st.booleans(), st.integers(0, 2**53))
def test_draws_stay_in_their_range_and_repeat(low, ratio, log, seed):
    space = {
        "learning_rate": Range(low=low, high=low * ratio, log=log),
        "dim": Range(low=2, high=8),
    }
    search = prepare(space=space, sampler="random", sampler_seed=seed, trials=4)
    assert play(search) == play(search)
    for outcome in play(search):
        assert low <= outcome.point.params["learning_rate"] <= low * ratio
        assert outcome.point.params["dim"] in (2, 4, 6, 8)


def test_tpe_closes_in_on_the_best_model_and_value_and_importance_names_them():
    def mrr_of(point):
        return near_a_tenth(point) * (1 if point.model == "distmult" else 0.3)

    space = {"learning_rate": RATE, "dropout": {"low": 0, "high": 0.5}}
    plan = {"model": ["transe", "distmult"], "space": space, "trials": 40}
    search = prepare(**plan)
    tpe, random = play(search, mrr_of), play(prepare(**plan, sampler="random"), mrr_of)
    assert fmean(o.valid_mrr for o in tpe[20:]) > 1.5 * fmean(o.valid_mrr for o in random[20:])
    shares = importances(search.spaces, random)
    assert shares["dropout"] < min(shares["learning_rate"], shares["model"])
    assert sum(shares.values()) == pytest.approx(1)
    assert importances(search.spaces, random[:5]) == {}
    assert importances(search.spaces, [Outcome(o.point, 0.5) for o in random]) == {}


@pytest.mark.parametrize("sampler", ["tpe", "random"])
def test_the_model_is_as_important_as_the_gap_between_the_models(sampler):
    def shares(gap, reach):
        def mrr_of(point):
            return gap * (point.model == "distmult") + reach * near_a_tenth(point)

        return importances(search.spaces, play(search, mrr_of))

    space = {"learning_rate": RATE, "dropout": {"low": 0, "high": 0.5}}
    search = prepare(model=["transe", "distmult"], space=space, sampler=sampler)
    assert shares(gap=0.4, reach=0.01)["model"] > 0.99
    assert shares(gap=0.001, reach=0.5)["learning_rate"] > 0.7


def test_tpe_ranks_finished_trials_first_then_those_pruned_later_and_failed_ones_last():
    search = prepare(space={"dropout": {"low": 0, "high": 0.9}})
    in_order = [(0.1, None), (0.2, 3), (0.4, 1), (0.3, 1), (0.0, 0)]
    for better, worse in pairwise(in_order):
        near_0 = [Outcome(Point("complex", {"dropout": n / 100}), *better) for n in range(6)]
        far = [Outcome(Point("complex", {"dropout": 0.9 - n / 100}), *worse) for n in range(6)]
        assert near_0[0].merit > far[0].merit
        assert fmean(propose(search, far + near_0, n).params["dropout"] for n in range(5)) < 0.3


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"model": ["complex", "nope"]}, "no model 'nope'"),
        ({"model": ["complex", "distmult"], "config": {"norm": 1}}, "no complex setting 'norm'"),
        ({"space": {"dim": [4, 5]}}, "multiple of 2"),
        ({"space": {"dropout": {"low": 0, "high": 2}}}, "dropout: Input should be less than 1"),
        ({"space": {"dim": {"low": 2.5, "high": 8}}}, "dim: Input should be a valid integer"),
        ({"space": {"reciprocal": {"low": 0, "high": 1}}}, "list of values"),
        ({"space": {"dim": [4, 65536]}, "model": "rescal"}, "GB of memory"),
        ({"space": {"dim": [4, 8]}, "trials": 3}, "room for 2"),
        ({"space": {"epochs": {"low": 1, "high": 3}}, "trials": 4}, "room for 3"),
        ({"space": {"learning_rate": RATE}, "sampler": "grid"}, "list of values"),
        (
            {"space": {key: [*range(1, 41)] for key in ["epochs", "patience"]}, "sampler": "grid"},
            "1,000",
        ),
        ({"space": {"dim": [4]}, "config": {"dim": 8}}, "also in config"),
        ({"seeds": 4, "trials": 6}, "multiple of 4"),
        ({"model": "ensemble", "config": {"members": [1, 2]}}, "nothing built in"),
        ({"stats": GraphStats(30, 5, 300, 0, 20, 0)}, "no validation triples"),
    ],
)
def test_an_impossible_plan_is_refused_with_its_cause(plan, words):
    with pytest.raises(ConfigError, match=words):
        prepare(**plan).trial_count()


@given(st.integers(1, 300), st.integers(1, 12))
def test_a_trial_is_judged_at_its_first_validation_past_each_rung(epochs, every):
    config = EmbeddingConfig(epochs=epochs, validate_every=every)
    validations = range(every, epochs, every)
    firsts = {next((e for e in validations if e >= share * epochs), None) for share in RUNGS}
    assert {epoch for epoch in [*validations, epochs] if share_kept(epoch, config)} == firsts - {
        None
    }


def test_a_trial_goes_on_if_it_is_level_or_has_few_peers():
    assert missed_threshold(0.1, [0.2, 0.5, 0.4, 0.3], kept=0.5) == 0.4
    assert missed_threshold(0.3999, [0.4, 0.4, 0.4], kept=0.5) is None
    assert missed_threshold(0.1, [0.4], kept=0.5) is None

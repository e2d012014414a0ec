import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from kgmodels.significance import margin, paired_test, reciprocal_ranks


@settings(max_examples=50, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32), triples=st.integers(5, 200), comparisons=st.integers(1, 7))
def test_paired_test_agrees_with_scipy(seed, triples, comparisons):
    baseline, other = 1 / np.random.default_rng(seed).integers(1, 50, (2, triples))
    ours, theirs = paired_test(baseline, other, comparisons), ttest_rel(other, baseline)
    low, high = np.clip(theirs.confidence_interval(1 - 0.05 / comparisons), -1, 1)
    assert ours.p_value == pytest.approx(min(1, theirs.pvalue * comparisons))
    assert (ours.low, ours.high) == pytest.approx((low, high))
    assert ours.significant == (not ours.low <= 0 <= ours.high)
    assert ours.wins + ours.losses + ours.ties == triples


def test_equal_runs_and_single_triples_are_never_significant():
    values = np.array([1, 0.5, 0.1])
    assert paired_test(values, values).p_value == 1
    assert paired_test(values[:1], values[1:2]).p_value == 1


def test_interval_covers_the_true_mrr_95_times_in_100_when_the_two_sides_agree():
    ranks = np.random.default_rng(0).integers(1, 11, (2000, 300)).astype(np.float32)
    true_mrr = np.mean(1 / np.arange(1, 11))
    samples = [reciprocal_ranks(np.tile(row, (2, 2, 1)), "filtered", "both") for row in ranks]
    covered = np.mean([abs(sample.mean() - true_mrr) < margin(sample) for sample in samples])
    assert covered == pytest.approx(0.95, abs=0.015)


def test_reciprocal_ranks_pick_the_protocol_and_side():
    ranks = np.array([[[1], [2]], [[4], [5]]], dtype=np.float32)
    assert reciprocal_ranks(ranks, "filtered", "both") == [0.75]
    assert reciprocal_ranks(ranks, "raw", "head") == [0.25]
    assert reciprocal_ranks(ranks, "raw", "tail") == [0.2]


def test_groups_of_equally_good_seeds_seldom_differ_though_their_means_would():
    random = np.random.default_rng(0)
    luck = random.normal(0, 0.02, (600, 2, 4, 1))
    pairs = 0.4 + luck + random.normal(0, 0.05, (600, 2, 4, 400))
    assert np.mean([paired_test(*pair).significant for pair in pairs]) < 0.07
    assert np.mean([paired_test(a[0], b).significant for a, b in pairs]) < 0.07
    assert np.mean([paired_test(*pair.mean(axis=1)).significant for pair in pairs]) > 0.5
    assert np.mean([paired_test(a, b + 0.1).significant for a, b in pairs]) > 0.95

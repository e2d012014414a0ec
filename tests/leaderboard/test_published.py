from kgmodels.graph.loading import load_graph
from kgmodels_api.leaderboard.published import BENCHMARKS


def test_the_fingerprint_is_still_the_one_that_the_benchmarks_are_filed_under():
    graph = load_graph([("a", "r", "b"), ("b", "r", "c")], [("a", "r", "c")], [("c", "r", "a")])
    assert graph.fingerprint == "165f7b5f239812c61055584978950a204d69c18009fa19bfab5d3760d9cc240b"


def test_published_figures_stand_in_the_right_columns():
    for benchmark in BENCHMARKS.values():
        for result in benchmark.references:
            assert result.hits_at_1 < result.mrr < result.hits_at_10, result
            assert result.hits_at_1 < result.hits_at_3 < result.hits_at_10, result

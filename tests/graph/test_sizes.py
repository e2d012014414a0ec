"""`valid_size` and `test_size`."""

import pytest

from kgmodels import Graph, load_graph, update_graph
from kgmodels.errors import GraphError
from tests.graph.helpers import links


def held_out(graph):
    return graph.stats.valid, graph.stats.test


@pytest.mark.parametrize(
    ("sizes", "first", "later"),
    [
        ({"valid_size": 0.05, "test_size": 0.2}, (10, 40), (15, 60)),
        ({"valid_size": 7, "test_size": 1}, (7, 1), (7, 1)),
        ({"test_size": 0}, (20, 0), (30, 0)),
        ({"valid_size": 0, "test_size": 0}, (0, 0), (0, 0)),
    ],
)
def test_a_graph_and_its_updates_keep_to_the_sizes(sizes, first, later, tmp_path):
    load_graph(links("r")[:200] + links("s"), hold_out="r", **sizes).save(tmp_path)
    graph = Graph.load(tmp_path)
    assert held_out(graph) == first
    for start in (200, 230, 260):
        graph = update_graph(graph, links("r")[start : start + 40] + links(f"t{start}"))
    assert held_out(graph) == later


def test_an_update_makes_up_for_what_was_removed():
    graph = load_graph(links("r")[:200], valid_size=10, test_size=10)
    assert held_out(update_graph(graph, links("r")[200:], graph.named("test")[:4])) == (10, 10)


def test_mirrors_count_towards_a_size():
    first = links("r")[:200]
    graph = load_graph(first + [(t, "q", h) for h, _, t in first], hold_out="r", test_size=10)
    assert graph.stats.test == update_graph(graph, links("r")[200:]).stats.test == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"valid_size": size}, "a share below 1") for size in (-1, 2.5, 1e999, float("nan"))),
        ({"valid_size": 0.5, "test_size": 0.5}, "none of the 300 triples"),
        ({"test_size": 280}, "30 for valid and 280 for test"),
        ({"test": links("r", seed=1), "test_size": 0}, "test was given"),
    ],
)
def test_impossible_sizes_are_refused(options, message):
    with pytest.raises(GraphError, match=message):
        load_graph(links("r"), **options)

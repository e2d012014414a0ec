import json
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

from kgmodels import load_graph, update_graph
from kgmodels.graph.changes import Changes, changed
from kgmodels.graph.differences import apply_difference, write_difference
from tests.support.graphs import small_triples

FACTS = [("lone", "rare", "e1"), *small_triples()["train"]]
GRAPH = load_graph(FACTS, entities=[("e1", "Ada", "First")])
NAMES = st.sampled_from(["a", "e1", "e10", "e2", "z"])
NEW = st.tuples(NAMES, st.sampled_from(["next", "aims"]), NAMES)


def contents(folder):
    arrays = load_file(folder / "graph.safetensors")
    listed = {name: (rows.dtype, rows.shape, rows.tobytes()) for name, rows in arrays.items()}
    return json.loads((folder / "graph.json").read_bytes()), listed


def save_with_numbers(graph, folder):
    tails = graph.facts[:, 2]
    graph.with_details(weights=np.where(tails % 5, tails % 7, np.nan)).save(folder)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.lists(NEW, max_size=4), st.lists(st.sampled_from(FACTS[:9]), max_size=4), st.booleans())
def test_a_graph_comes_back_exactly_from_its_difference(tmp_path_factory, add, remove, from_files):
    earlier, later, difference = (tmp_path_factory.mktemp("graph") for _ in range(3))
    graph = replace(changed(GRAPH, Changes(add, remove, [("e0", "next", "e9")])), notes=("New.",))
    if from_files:
        graph = update_graph(graph, [("b", "next", "e2")], entities=[("e2", "Bo", "")])
    save_with_numbers(GRAPH, earlier)
    save_with_numbers(graph, later)
    write_difference(earlier, later, difference)
    apply_difference(earlier, difference, earlier)
    assert contents(earlier) == contents(later)

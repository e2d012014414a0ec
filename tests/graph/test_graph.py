"""The graph itself: names, saving, and the sample."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import AmbiguousNameError, CheckpointError, UnknownNameError
from kgmodels.graph import SPLITS, Graph, Vocabulary
from kgmodels.graph.loading import load_graph
from kgmodels.sample import sample_graph
from tests.graph.helpers import FACTS, QUICK, sides_of

PLACES = Vocabulary(
    ["Q1", "Q2", "Q3", "Q4", "Q5", "Q6", "Nice"],
    ["Paris", "Paris", "Straße", "nice", "West Nice", "Venice", "Nizza"],
)


@pytest.mark.parametrize(
    ("name", "position"),
    [("Q2", 1), ("q2", 1), ("STRASSE", 2), ("Nice", 6), ("nice", 3), (" west\xa0nice ", 4)],
)
def test_an_id_comes_before_a_label_and_exact_case_before_any(name, position):
    assert PLACES.index(name) == position


def test_a_shared_label_lists_its_ids():
    with pytest.raises(AmbiguousNameError) as caught:
        PLACES.index("paris")
    assert caught.value.ids == ["Q1", "Q2"]


@pytest.mark.parametrize("slip", ["Vneice", "Wenice", "Venic", "venise"])
def test_an_unknown_name_gets_near_matches(slip):
    with pytest.raises(UnknownNameError) as caught:
        PLACES.index(slip)
    assert caught.value.suggestions[0] == "Venice"


def test_search_puts_whole_names_before_words_and_parts():
    assert PLACES.search("nice", 10) == [3, 6, 4, 5]


@QUICK
@given(st.lists(st.text("aAb ", min_size=1, max_size=4), unique=True), st.text("aAb", max_size=3))
def test_search_finds_what_a_plain_scan_does(ids, text):
    expected = [i for i, name in enumerate(ids) if text.lower() in name.lower()]
    assert sorted(Vocabulary(ids).search(text, 1000)) == expected


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("sao", ["São Paulo", "Saône", "Saone"]),
        ("sa\u0303o p", ["São Paulo"]),
        ("lodz", ["Łódź"]),
        ("istan", ["İstanbul"]),
        ("αθηνα", ["Αθήνα"]),
        ("कल", []),
    ],
)
def test_search_needs_no_accents(typed, found):
    names = ["São Paulo", "Saône", "Saone", "Łódź", "İstanbul", "Αθήνα", "कुल"]
    assert {names[i] for i in Vocabulary(names).search(typed, 10)} == set(found)


def test_accents_still_tell_names_apart():
    names = Vocabulary(["Saône", "Saone", "São Paulo"])
    assert (names.index("SAÔNE"), names.index("saone"), names.search("saone", 9)) == (0, 1, [1, 0])
    with pytest.raises(UnknownNameError, match="Did you mean 'São Paulo'"):
        names.index("Sao Paulo")


def test_a_saved_graph_comes_back_whole(tmp_path):
    graph = load_graph(FACTS, test=FACTS[:1], entities=[("p1", "Юлия", "…")], hold_out="knows")
    graph.save(tmp_path)
    loaded = Graph.load(tmp_path)
    assert sides_of(loaded) == sides_of(graph)
    assert loaded.entities.as_json() == graph.entities.as_json()
    assert (loaded.notes, loaded.held_out, loaded.shared) == (graph.notes, ("knows",), graph.shared)


def test_a_newer_or_damaged_save_is_refused(tmp_path):
    load_graph(FACTS).save(tmp_path)
    (tmp_path / "graph.safetensors").write_bytes(b"cut")
    with pytest.raises(CheckpointError, match="damaged"):
        Graph.load(tmp_path)
    (tmp_path / "graph.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(CheckpointError, match="Upgrade"):
        Graph.load(tmp_path)


def test_the_fingerprint_follows_the_facts_and_not_their_numbers():
    graph = load_graph(FACTS)
    last = len(graph.entities) - 1
    flipped = {
        split: (graph.triples(split) * [-1, 1, -1] + [last, 0, last])[::-1] for split in SPLITS
    }
    renumbered = replace(graph, entities=Vocabulary(graph.entities.ids[::-1]), **flipped)
    assert renumbered.fingerprint == graph.fingerprint
    assert replace(graph, valid=graph.test, test=graph.valid).fingerprint != graph.fingerprint


def test_the_sample_is_readable_and_unambiguous():
    graph = sample_graph()
    assert ("France", "borders", "Spain") in sides_of(graph)
    assert graph.stats.described == graph.stats.entities == len(set(graph.entities.labels))
    assert graph.notes == ()


def test_opening_a_saved_graph_needs_neither_polars_nor_torch():
    code = "import sys, kgmodels.graph; sys.exit(bool({'polars', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

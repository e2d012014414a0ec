"""False triples: how they are read, shared out, stored and updated."""

import gzip

import pytest

from kgmodels import Graph, load_graph, update_graph
from kgmodels.errors import GraphError
from kgmodels.graph.reading.facts import named_triples
from tests.graph.helpers import lines, links, read, triples_of

TRUE = links("r")
# `links` always leads from a higher number to a lower one.
FALSE = [(tail, relation, head) for head, relation, tail in TRUE[:40]]
SPLITS = TRUE[:260], TRUE[260:280], TRUE[280:]


def marked(true, false):
    return [(*triple, "1") for triple in true] + [(*triple, "0") for triple in false]


def negatives(graph):
    arrays = graph.valid_negatives, graph.test_negatives
    return [set(named_triples(graph, triples).rows()) for triples in arrays]


@pytest.mark.parametrize("name", ["{}_negatives.txt.gz", "wiki-{}-negative.tsv", "negative_{}.txt"])
def test_a_folder_gives_the_same_as_arguments_and_marked_rows(name, tmp_path):
    for split, triples in zip(("train", "valid", "test"), SPLITS, strict=True):
        (tmp_path / f"wiki-{split}.txt").write_text(lines(triples))
    for split, triples in (("valid", FALSE[:15]), ("test", FALSE[15:])):
        (tmp_path / name.format(split)).write_bytes(gzip.compress(lines(triples).encode()))
    load_graph(tmp_path).save(tmp_path / "saved")
    for graph in (
        Graph.load(tmp_path / "saved"),
        load_graph(*SPLITS, valid_negatives=FALSE[:15], test_negatives=FALSE[15:]),
        load_graph(SPLITS[0], marked(SPLITS[1], FALSE[:15]), marked(SPLITS[2], FALSE[15:])),
    ):
        assert negatives(graph) == [set(FALSE[:15]), set(FALSE[15:])]
        assert graph.fingerprint == load_graph(*SPLITS).fingerprint


def test_a_folders_negatives_in_another_form_do_not_keep_the_graph_from_loading(tmp_path):
    (tmp_path / "train.txt").write_text(lines(TRUE))
    (tmp_path / "valid_negatives.json").write_text("[]")
    (tmp_path / "test_negatives.txt").write_text("17\n")
    assert "false triples. test_negatives.txt, line 1" in load_graph(tmp_path).notes[1]
    with pytest.raises(GraphError, match="line 1"):
        load_graph(TRUE, test_negatives=tmp_path / "test_negatives.txt")


def test_a_single_files_false_rows_are_shared_between_the_drawn_splits():
    rows = marked(TRUE, FALSE)
    valid, test = negatives(load_graph(rows, valid_size=10, test_size=30))
    assert (len(valid), len(test), valid | test) == (10, 30, set(FALSE))
    assert negatives(load_graph(rows[::-1], valid_size=10, test_size=30)) == [valid, test]
    assert negatives(load_graph(rows, test_size=0)) == [set(FALSE), set()]
    assert negatives(load_graph(marked(SPLITS[0], FALSE), test=SPLITS[2])) == [set(FALSE), set()]
    given = load_graph(marked(SPLITS[0], FALSE), *SPLITS[1:])
    assert not given.has_negatives
    assert "Left out 40 false triples among the training triples" in given.notes[-1]
    assert not load_graph(rows + marked(links("s"), []), hold_out="s").has_negatives


def test_contradictions_and_unknown_names_are_left_out_and_noted():
    odd = [TRUE[0], TRUE[-1], ("e1", "r", "Atlantis"), ("e1", "rules", "e2"), FALSE[0], FALSE[9]]
    graph = load_graph(*SPLITS, valid_negatives=FALSE[:5] + odd, test_negatives=FALSE[5:])
    assert negatives(graph) == [set(FALSE[:5]), set(FALSE[5:])]
    assert triples_of(graph) == set(TRUE)
    assert [note.partition(", such as")[0] for note in graph.notes] == [
        "Left out 2 false triples of valid with a name that no fact has",
        "Left out 1 false triple of valid as duplicates.",
        "Left out 2 false triples of valid that the graph has as true",
        "Left out 1 false triple of valid that test also holds.",
    ]


def test_false_rows_spell_accents_as_facts_do():
    rows = marked([*TRUE, ("\u00e9", "r", "e1")], [("e\u0301", "r", "e2")])
    assert negatives(read(lines(rows), test_size=0))[0] == {("\u00e9", "r", "e2")}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("E1", "r", "E2")], "graph lacks, such as 'E1'"),
        (marked(TRUE[:1], FALSE), "row 1: .*true"),
    ],
)
def test_a_file_that_cannot_be_meant_as_negatives_is_refused(rows, message):
    with pytest.raises(GraphError, match=message):
        load_graph(TRUE, test_negatives=rows)


def test_an_update_carries_false_triples_by_name():
    graph = load_graph(TRUE, valid_negatives=FALSE[:15], test_negatives=FALSE[15:])
    gone = FALSE[20][0]
    updated = update_graph(graph, [("a", "q", "e1"), FALSE[0]], FALSE[1:2], remove_entities=[gone])
    kept = {triple for triple in FALSE[2:] if gone not in triple}
    assert negatives(updated) == [kept & set(FALSE[:15]), kept & set(FALSE[15:])]
    assert FALSE[0] in triples_of(updated)
    assert "Removed 1 false triple." in updated.notes


def test_an_update_may_change_only_false_triples():
    graph = load_graph(marked(TRUE, FALSE[:30]), entities=[(FALSE[35][0], "Ada")])
    with pytest.raises(GraphError, match="change nothing"):
        update_graph(graph, marked(TRUE[:5], FALSE[:30]))
    more = [*FALSE[:35], ("Ada", *FALSE[35][1:])]
    before, after = negatives(graph), negatives(update_graph(graph, marked(TRUE[:5], more)))
    assert [len(now - then) for now, then in zip(after, before, strict=True)] == [3, 3]
    assert after[0] | after[1] == set(FALSE[:36])

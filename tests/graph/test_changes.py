import pytest

from kgmodels import load_graph
from kgmodels.errors import GraphError, QueryError
from kgmodels.graph import Vocabulary
from kgmodels.graph.changes import Changes, as_facts, changed, standings, with_rejected_as_false
from tests.support.graphs import small_triples

TRIPLES = small_triples()


def test_ids_are_exact_and_labels_match_in_any_letter_case():
    graph = load_graph(**TRIPLES, entities=[("e1", "Ada")])
    named = Changes.named(graph, [(" ada ", "next", "E2"), ("e1", "Next", "Cafe\u0301")])
    assert named.add == [("e1", "next", "E2"), ("e1", "Next", "Caf\u00e9")]
    for unusable in ("e1", ("e1", "next"), ("e1", " ", "e2")):
        with pytest.raises(QueryError, match="a head, a relation and a tail"):
            Changes.named(graph, [unusable])


def test_an_extended_vocabulary_finds_names_as_one_built_whole():
    names = load_graph(**TRIPLES, entities=[("e1", "Ada")]).entities
    assert "ADA" in names
    longer = names.extended(["Zoë", "e1 bis"]).extended(["e1", "Adam"])
    whole = Vocabulary(longer.ids, longer.labels)
    for text in ("ada", "ZOË", "zoe", "e1", "bis", "m"):
        assert (longer.search(text, 40), text in longer) == (whole.search(text, 40), text in whole)
    assert "Adam" not in names


def test_a_triple_stands_where_its_last_change_put_it():
    known, held_out = TRIPLES["train"][0], TRIPLES["test"][0]
    new, false, unnamed = ("new", "next", "e0"), ("e0", "next", "e9"), ("nobody", "next", "e0")
    graph, asked = load_graph(**TRIPLES), [known, held_out, new, false, unnamed]
    assert standings(graph, asked) == ["fact", "held_out", "absent", "absent", "absent"]
    graph = changed(graph, Changes([held_out, new], [known], [false, unnamed]))
    assert standings(graph, asked) == ["absent", "fact", "fact", "rejected", "absent"]
    graph = changed(graph, Changes(remove=[false], reject=[new]))
    assert (len(graph.rejected), "new" in graph.entities) == (0, False)
    with pytest.raises(GraphError, match="no triple in train"):
        changed(graph, Changes(remove=graph.named("train")))


def test_rejected_triples_are_false_triples_of_drawn_splits_only():
    false = [(f"e{n}", "next", f"e{n + 7}") for n in range(20)]
    drawn = with_rejected_as_false(changed(load_graph(TRIPLES["train"]), Changes(reject=false)))
    drawn = with_rejected_as_false(drawn)
    valid, test = (as_facts(drawn, drawn.negatives(split)) for split in ("valid", "test"))
    assert (bool(valid), bool(test), sorted(valid + test)) == (True, True, sorted(false))
    given = changed(load_graph(**TRIPLES), Changes(reject=false))
    assert not with_rejected_as_false(given).has_negatives

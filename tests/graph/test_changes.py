import pytest

from kgmodels import load_graph, update_graph
from kgmodels.errors import GraphError, QueryError
from kgmodels.graph import Vocabulary
from kgmodels.graph.changes import Changes, as_facts, changed, standings, with_rejected_as_false
from kgmodels.graph.drift import movement
from kgmodels.graph.rdf_types import RDF_TYPE
from tests.graph.helpers import described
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


def test_rejecting_a_given_false_triple_and_undoing_that_leave_it_false():
    false = [("e0", "next", "e9")]
    graph = changed(load_graph(**TRIPLES, test_negatives=false), Changes(reject=false))
    assert (standings(graph, false), as_facts(graph, graph.test_negatives)) == (["rejected"], false)
    assert standings(changed(graph, Changes(remove=false)), false) == ["false"]
    assert not changed(graph, Changes(false)).has_negatives


def test_a_fact_of_the_training_graph_can_be_added_to_the_inference_graph():
    graph = load_graph(**TRIPLES, inference=TRIPLES["train"][1:])
    fact = TRIPLES["train"][0]
    assert standings(graph, TRIPLES["train"][:2]) == ["held_out", "fact"]
    later = changed(graph, Changes([fact]))
    assert (standings(later, [fact]), later.named("train")) == (["fact"], graph.named("train"))
    assert movement(graph, later).changes == 0


def test_a_change_to_rdf_type_gives_and_takes_a_type():
    typed = [("e1", RDF_TYPE, "Pilot"), ("e2", RDF_TYPE, "Pilot")]
    graph = load_graph(TRIPLES["train"] + typed)
    assert len(graph.entities.of_type("Pilot")) == 2
    later = changed(graph, Changes([("new", RDF_TYPE, "Pilot")], typed[:1]))
    assert [later.entities.ids[i] for i in later.entities.of_type("Pilot")] == ["e2", "new"]
    assert described(update_graph(later, [("e1", "next", "new")]), "e1")[1] == ()
    assert described(graph, "e1")[1] == ("Pilot",)

"""Entities' types and attributes: from tables and RDF, through updates, saving and export."""

import io

import polars as pl
import pytest

from kgmodels import Graph, graph_table, load_graph, update_graph, write_table
from kgmodels.graph.rdf_types import RDF_TYPE
from tests.graph.helpers import FACTS, described, read, upload

PEOPLE = """\
id,label,type,born,postcode,category
p1,Ada,Person|Author,1815,02134,b
p2,Bo,Person,NA,10001,
p2,Bo,Pilot,,,
city0,,"Amino Acid, Peptide, or Protein",,,
"""


def test_further_columns_are_types_and_attributes():
    graph = load_graph(FACTS, entities=upload(PEOPLE))
    attributes = {"born": 1815, "postcode": "02134", "category": "b"}
    assert described(graph, "p1") == ("Ada", ("Person", "Author"), attributes)
    assert described(graph, "p2") == ("Bo", ("Person", "Pilot"), {"postcode": "10001"})
    assert described(graph, "city0")[1] == ("Amino Acid, Peptide, or Protein",)
    assert described(graph, "p3") == ("p3", (), {})


@pytest.mark.parametrize("types", ["A;B", "A, B", ":A:B", '["A", "B"]', ["A", "B"]])
def test_several_types_are_read_however_they_are_listed(types):
    graph = load_graph(FACTS, entities=pl.DataFrame({"id": ["p1"], "type": [types]}))
    assert described(graph, "p1")[1] == ("A", "B")


def test_types_that_differ_only_in_letter_case_are_one():
    graph = load_graph(FACTS, entities=upload("id,type\np1,pilot.\np2,Pilot\np3,PILOT|Pilot\n"))
    assert graph.entities.type_index.counts == {"Pilot": 3}
    more = upload("id,type\n" + "".join(f"p{i},pilot\n" for i in range(3, 8)))
    assert update_graph(graph, entities=more).entities.type_index.counts == {"Pilot": 7}


def test_a_table_may_have_only_attributes():
    graph = load_graph(FACTS, entities=upload("Staff\nid;height;pay\np1;1,62;1.900\np2;1,8;\n"))
    assert described(graph, "p1")[2] == {"height": 1.62, "pay": 1900}


def test_they_last_through_saving_updates_and_export(tmp_path):
    load_graph(FACTS, entities=upload(PEOPLE)).save(tmp_path)
    graph = Graph.load(tmp_path)
    updated = update_graph(graph, [("p1", "knows", "new")], entities=upload("id,born\nnew,2001\n"))
    assert described(updated, "p1") == described(graph, "p1")
    assert described(updated, "new")[2] == {"born": 2001}

    file = io.BytesIO()
    write_table(graph_table(graph, "entities"), file, "csv")
    again = load_graph(FACTS, entities=upload(file.getvalue()))
    assert described(again, "p1") == described(graph, "p1")


def turtle(text):
    return upload(f"@prefix : <http://a/> . {text}", "graph.ttl")


def test_rdf_gives_types_and_attributes_and_holds_no_type_out():
    people = "".join(f":p{i} a :Person ; :knows :p{i // 2}, :p{i // 3} ." for i in range(30))
    graph = load_graph(turtle(people + ':p1 a :Pilot ; :age 36 ; :nick "Al"@en, "Ali"@de .'))
    assert described(graph, "http://a/p1")[1:] == (("Person", "Pilot"), {"age": 36, "nick": "Al"})
    assert {fact[1] for fact in graph.named("valid") + graph.named("test")} == {"http://a/knows"}

    updated = update_graph(graph, turtle(":p1 a :Poet ."), turtle(":p1 a :Pilot ."))
    assert described(updated, "http://a/p1")[1] == ("Person", "Poet")
    asked = read(turtle(people).file.read(), "graph.ttl", hold_out=[RDF_TYPE])
    assert described(asked, asked.named("test")[0][0])[1] == ()

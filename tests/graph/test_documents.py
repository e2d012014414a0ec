"""Workbooks, property graphs and ontologies, as their usual programs write them."""

import io
import json
import socket

import networkx as nx
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from kgmodels import graph_table, load_graph
from kgmodels.errors import GraphError, TooLargeError
from tests.graph.helpers import FACTS, QUICK, described, lines, read, triples_of, zipped

HEADER = ("head", "relation", "tail")
ADA = ("Ada", ("Person",), {"born": 1815})


def workbook(sheets, corner=(0, 0), stray=None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
        if stray:
            sheet.write(stray, "x")
    return file.getvalue()


def open_document(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="a">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<a/>"})


def test_a_workbooks_sheets_have_roles():
    sheets = {
        "About": [["Made by hand"]],
        "People": [("id", "name", "type", "born"), ("p1", "Ada", "Person", 1815)],
        "Q1.2": [["A title"], [], HEADER, *FACTS, (7, "knows", "007")],
    }
    graph = read(workbook(sheets, corner=(1, 1)), "upload")
    assert triples_of(graph) == {*FACTS, ("7", "knows", "007")}
    assert described(graph, "p1") == ADA
    assert "upload: did not read the sheet 'About'." in graph.notes
    assert triples_of(read(open_document(FACTS), "graph.ods")) == set(FACTS)
    with pytest.raises(GraphError, match="row 4: the tail is empty"):
        read(workbook({"a": [HEADER, FACTS[0], ("a", "b")]}, corner=(1, 0)))


def test_a_workbook_is_measured_before_it_is_unpacked():
    with pytest.raises(TooLargeError, match="100,000 bytes"):
        read(workbook({"a": FACTS * 100}), max_bytes=100_000)
    with pytest.raises(TooLargeError, match="stray cell"):
        read(workbook({"a": FACTS}, stray="XFD1048576"))
    with pytest.raises(GraphError, match="cannot be read as a workbook"):
        read(zipped({"xl/workbook.xml": "<"}))


def written(write):
    def content(graph):
        write(graph, file := io.BytesIO())
        return file.getvalue()

    return content


WRITERS = {
    "GraphML": written(nx.write_graphml_xml),
    "GEXF": written(nx.write_gexf),
    "node-link": lambda graph: json.dumps(nx.node_link_data(graph)),
    "Cytoscape": lambda graph: json.dumps(nx.cytoscape_data(graph)),
    "NetworkX": None,
}
NAMES = st.text("ab<&\"'é0 ", min_size=1, max_size=4).filter(lambda name: name == name.strip())


@pytest.mark.parametrize("form", WRITERS)
@settings(QUICK, max_examples=8)
@given(
    edges=st.dictionaries(st.tuples(NAMES, st.sampled_from("rs"), NAMES), st.integers(1, 9)),
    directed=st.booleans(),
)
def test_what_networkx_writes_is_read_back(form, edges, directed):
    network = nx.MultiDiGraph() if directed else nx.MultiGraph()
    network.add_node("p1", name="Ada", type="Person", born=1815)
    expected = {}
    for (head, relation, tail), weight in (edges | {("p1", "r", "p2"): 1}).items():
        network.add_edge(head, tail, relation=relation, weight=weight)
        for fact in [(head, relation, tail), (tail, relation, head)][: 2 - directed]:
            expected[fact] = max(weight, expected.get(fact, 0))
    graph = read(WRITERS[form](network)) if WRITERS[form] else load_graph(network)
    assert {row[:3]: row[4] for row in graph_table(graph).rows()} == expected
    label, types, attributes = described(graph, "p1")
    assert (label, types, attributes["born"]) == ("Ada", ("Person",), 1815)


GRAPHML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y">
<key id="k" for="edge" attr.name="how"><default>knows</default></key>
<key id="s" for="edge" attr.name="source"/>
<graph edgedefault="directed">
<node id="a" labels=":Person"><data key="g"><y:Shape><y:NodeLabel>Zoé</y:NodeLabel></y:Shape></data>
<graph edgedefault="undirected"><edge source="b" target="c"/></graph></node>
<edge source="a" target="b"><data key="k">likes</data><data key="s">a book</data></edge>
<hyperedge><endpoint node="a"/></hyperedge>
</graph></graphml>""".encode("latin-1")


def test_graphml_has_defaults_nested_graphs_and_parts_that_are_named_as_unread():
    graph = read(GRAPHML, columns="source,how,target")
    assert triples_of(graph) == {("a", "likes", "b"), ("b", "knows", "c"), ("c", "knows", "b")}
    assert described(graph, "a") == ("Zoé", ("Person",), {})
    assert all(part in " ".join(graph.notes) for part in ("1 hyperedge", "'its source'"))


def json_lines(*records):
    return "\n".join(map(json.dumps, records))


KNOWS = {("1", "knows", "2")}
APOC = [
    {"type": "node", "id": "1", "labels": ["Person"], "properties": {"name": "Ada", "born": 1815}},
    {"type": "relationship", "id": "1", "label": "knows", "start": {"id": "1"}, "end": {"id": "2"}},
]
EXPORTS = {
    "APOC's lines": {"all.json": json_lines(*APOC)},
    "APOC's object": {"all.json": json.dumps({"nodes": APOC[:1], "rels": APOC[1:]})},
    "APOC's CSV": {
        "all.csv": "_id,_labels,born,name,_start,_end,_type,name\n"
        "1,:Person,1815,Ada,,,,\n,,,,1,2,knows,x\n"
    },
    "Bloom": {
        "node-export.csv": "~id,~labels,name,born\n1,Person,Ada,1815\n",
        "relationship-export.csv": "~start_node_id,~end_node_id,~relationship_type\n1,2,knows",
    },
    "Gremlin": {
        "a.csv": "~id,~label,name:String,born:Int\n1,Person,Ada,1815\n",
        "b.csv": "~id,~from,~to,~label,type:String\n9,1,2,knows,old\n",
    },
    "Neo4j": {
        "people_header.csv": "personId:ID,name,born:int,x:IGNORE,:LABEL\n",
        "people_part1.csv": "1,Ada,1815,x,Person\n",
        "people_part2.csv": "2,Bo,,x,Person;Pilot\n",
        "knows.csv": ":START_ID,:END_ID,role\n1,2,x\n",
        "knows2.csv": ":START_ID,:END_ID,:TYPE,type\n1,2,knows,old\n",
    },
    "Gephi": {
        "g [Nodes].csv": "Id,Label,timeset,type,born\n1,Ada,,Person,1815\n",
        "g [Edges].csv": "Source,Target,Type,Id,Label,timeset,Weight\n1,2,Directed,0,knows,,1\n",
    },
    "KGX": {
        "kg_nodes.jsonl": json_lines(
            {"id": 1, "name": "Ada", "category": ["Person"], "born": 1815}
        ),
        "kg_edges.tsv": "id\tsubject\tpredicate\tobject\trelation\n9\t1\tknows\t2\tRO:1\n",
    },
    "D3": {
        "g.json": json.dumps(
            {
                "nodes": [
                    {"name": "2"},
                    {"name": "1", "label": "Ada", "type": "Person", "born": 1815},
                ],
                "links": [{"source": 1, "target": 0, "type": "knows"}],
            }
        )
    },
}


@pytest.mark.parametrize("files", EXPORTS.values(), ids=list(EXPORTS))
def test_nodes_beside_edges(files, tmp_path):
    files = files | {"picture.png": "x"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for graph in (read(zipped(files)), load_graph(tmp_path)):
        assert (triples_of(graph), described(graph, "1")) == (KNOWS, ADA)
        assert "did not read 'picture.png'" in " ".join(graph.notes)


def test_a_list_of_triples_in_json():
    for facts in (FACTS, [dict(zip(HEADER, fact, strict=True)) for fact in FACTS]):
        assert triples_of(read(json.dumps(facts))) == set(FACTS)


JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["a", "node", "relationship", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["nodes", "edges", "source", "target", "id", "type", "start", "data"]),
            inner,
        )
    ),
)


@QUICK
@given(JSON)
def test_any_json_is_read_or_refused_by_name(value):
    try:
        outcome = read(json.dumps(value), "graph.json").stats.train > 0
    except GraphError as error:
        outcome = str(error).startswith("graph.json")
    assert outcome


RDF = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://a/"{}</rdf:RDF>'
)
OWL = '<!DOCTYPE rdf:RDF [<!ENTITY a "http://a/">]>' + RDF.format("""
xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<owl:Ontology rdf:about="&a;"/><owl:AnnotationProperty rdf:about="&a;subset"/>
<owl:Class rdf:about="&a;X:1"><rdfs:label>hand</rdfs:label><subset rdf:resource="&a;slim"/>
<rdfs:subClassOf rdf:resource="&a;X:2"/>
<rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&a;part_of"/>
<owl:someValuesFrom rdf:resource="&a;X:3"/></owl:Restriction></rdfs:subClassOf></owl:Class>
<owl:Axiom><owl:annotatedSource rdf:resource="&a;X:1"/></owl:Axiom>""")
OBO = """format-version: 1.2

[Term]
id: X:1
name: hand
namespace: anatomy
def: "It \\"grips\\"." [PMID:1]
synonym: "paw" EXACT []
is_a: X:2 ! limb
relationship: part_of X:3 {source="x"} ! arm

[Typedef]
id: part_of
name: part of
"""


def test_an_ontology_is_its_terms_and_their_links():
    owl, obo = read(OWL), read(OBO)
    assert triples_of(obo) == {("X:1", "is_a", "X:2"), ("X:1", "part_of", "X:3")}
    assert described(obo, "X:1") == ("hand", ("anatomy",), {"synonym": "paw"})
    assert (obo.entities.descriptions[0], obo.relations.labels[1]) == ('It "grips".', "part of")
    assert (owl.entities.labels, owl.relations.labels) == (
        ["hand", "X:2", "X:3"],
        ["part_of", "subClassOf"],
    )
    assert described(owl, "http://a/X:1")[2] == {"subset": "http://a/slim"}


def test_nothing_is_fetched_for_a_context_or_an_entity():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        linked = {"@id": "a:1", "knows": {"@id": "a:2"}}
        assert len(read(json.dumps({"@context": {"@vocab": "a:"}, **linked})).train) == 1
        for context in (address, {"@version": 1.1, "@import": address}):
            with pytest.raises(GraphError, match="never fetches"):
                read(json.dumps({"@context": context, **linked}))
        with pytest.raises(GraphError, match="entity 'x', which is external"):
            read(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{address}">]><graphml>&x;</graphml>')
        with pytest.raises(GraphError, match="no edges"):
            read(f'<!DOCTYPE graphml SYSTEM "{address}"><graphml/>')
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 9}">' for i in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"<!DOCTYPE a [{LAUGHS}]>" + RDF.format(">&e9;"), "expands to over"),
        (f'<!DOCTYPE a [<!ENTITY a "a"><!-- {LAUGHS} -->]>' + RDF.format(">"), "in a comment"),
        (f"<!DOCTYPE a [<!-- {LAUGHS} -->]>" + RDF.format(">"), "in a comment"),
        ("<graphml><graph></graphml>", "not well-formed XML: mismatched tag: line 1"),
        ('<?xml version="1.0"?><Ontology/>', "holds OWL/XML"),
        ('{"nodes": [],\n"edges": [}', "line 2: this is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (OBO.replace("is_a:", "is_a"), "line 9: this is not valid OBO"),
        (zipped({"a.csv": lines([HEADER, *FACTS]), "b.csv": lines([HEADER])}), "no train file"),
    ],
    ids=lambda value: ascii(value)[-25:],
)
def test_a_wrong_document_is_refused_with_its_cause(content, message):
    with pytest.raises(GraphError, match=f"^graph.txt.*{message}"):
        read(content)

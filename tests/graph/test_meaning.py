"""Files that parse well, but do not mean what their three columns say."""

import csv
import io
import json

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kgmodels import Graph, audit, load_graph, update_graph, write_table
from kgmodels.errors import GraphError
from kgmodels.graph import ROLES
from tests.graph.helpers import FACTS, QUICK, lines, read, sides_of, triples_of, upload

FALSEHOODS = [("p1", "knows", "p7"), ("p2", "lives_in", "Atlantis")]
MANY = [(f"p{i}", "knows", f"p{j}") for i in range(20) for j in range(i)]


def marked(true, false):
    return [(*fact, true) for fact in FACTS] + [(*fact, false) for fact in FALSEHOODS]


@pytest.mark.parametrize(
    "marks", [("1", "0"), ("+1", "-1"), ("1.00", "0E+00"), ("TRUE", "False"), ("yes", "no")]
)
@pytest.mark.parametrize("header", ["", "head,relation,tail,label\n", "h,r,t,is_true\n"])
def test_rows_marked_false_are_not_facts(header, marks):
    graph = read(header + lines(marked(*marks), ","))
    assert graph.fingerprint == load_graph(FACTS).fingerprint
    assert "graph.txt: found 2 rows marked as false." in graph.notes


def test_false_rows_are_found_in_frames_edge_lists_and_updates():
    frame = pl.DataFrame(marked(True, False), ["who", "how", "whom", "label"], orient="row")
    assert triples_of(load_graph(frame, columns="who,how,whom")) == set(FACTS)
    first = lines([("label", *ROLES), *((mark, *fact) for *fact, mark in marked("1", "0"))])
    assert triples_of(read(first, columns=ROLES)) == set(FACTS)
    negated = lines([(*ROLES, "negated"), *marked("", "True")])
    assert triples_of(read(negated)) == set(FACTS)
    edges = "source,target,label\na,b,1\nb,c,0\n"
    assert triples_of(read(edges)) == {("a", "linked_to", "b")}
    assert read(edges, columns="source,label,target").relations.ids == ["0", "1"]
    assert triples_of(update_graph(load_graph(FACTS[2:]), marked(1, 0))) == set(FACTS)


@pytest.mark.parametrize(("name", "marks"), [("label", ("2", "0")), ("directed", ("1", "0"))])
def test_other_columns_mark_nothing(name, marks):
    assert triples_of(read(lines([(*ROLES, name), *marked(*marks)]))) == {*FACTS, *FALSEHOODS}


@pytest.mark.parametrize(
    ("marks", "message"),
    [(("1", "maybe"), "line 18: .*'maybe'"), (("1", "NaN"), "line 18"), (("0", "0"), "every row")],
)
def test_unclear_marks_are_refused(marks, message):
    with pytest.raises(GraphError, match=message):
        read(lines([(*ROLES, "label"), *marked(*marks)]))


PEOPLE = [(f"Person {i}", f"p{i}@example.org", f"555-01{i:02}") for i in range(30)]
CONTACTS = ("name", "email", "phone")


@pytest.mark.parametrize(
    "rows",
    [
        [CONTACTS, *PEOPLE],
        [CONTACTS, PEOPLE[0]],
        [("Nom", "Courriel", "Tél"), *PEOPLE[:4]],
        PEOPLE,
        [row[:2] for row in PEOPLE],
        [("name", "age", "city"), *((name, "40", "Oslo") for name, *_ in PEOPLE[:3])],
        [(f"customer{i % 15}", f"order{i}", f"day{i}") for i in range(30)],
    ],
)
def test_a_table_of_records_is_refused(rows):
    with pytest.raises(GraphError, match="table of records"):
        read(lines(rows, ","))
    with pytest.raises(GraphError, match="table of records"):
        update_graph(load_graph(FACTS), upload(lines(rows, ",")))


def test_records_in_a_frame_are_refused_unless_columns_says_that_they_are_facts():
    frame = pl.DataFrame(PEOPLE, CONTACTS, orient="row")
    with pytest.raises(GraphError, match="table of records"):
        load_graph(frame)
    assert triples_of(load_graph(frame, columns=CONTACTS)) == set(PEOPLE)


def test_a_few_facts_need_not_connect():
    facts = [("Ada", "knows", "Bo"), ("Cy", "works_at", "Acme"), ("Di", "lives_in", "Oslo")]
    assert triples_of(read(lines(facts))) == set(facts)


def turtle(text):
    return upload(f"@prefix : <a:> . {text}", "graph.ttl")


def test_blank_nodes_belong_to_their_file():
    train = "_:b0 :r :x . :x :r :y . :y :r :z ."
    with pytest.warns(UserWarning, match="train lacks"):
        graph = load_graph(turtle(train), test=turtle("_:b0 :r :y . :x :r :z . :z :r :x ."))
    assert sum(name.startswith("_:") for name in graph.entities.ids) == 2

    graph, more = load_graph(turtle(train)), "_:b0 :r :z ."
    updated = update_graph(graph, turtle(more))
    [(head, _, _)] = triples_of(updated) - triples_of(graph)
    assert head not in graph.entities.ids
    assert triples_of(update_graph(updated, remove=turtle(more))) == triples_of(graph)
    assert "_:b0" not in update_graph(updated, remove=turtle("_:b0 :r :x .")).entities.ids


@pytest.mark.parametrize("columns", [None, ":START_ID(Actor),:TYPE,:END_ID(Movie)"])
def test_neo4j_id_spaces_are_kept_apart(columns):
    edges = ":START_ID(Actor),role,:END_ID(Movie),:TYPE\n1,Neo,1,ACTED_IN\n2,Trinity,1,ACTED_IN\n"
    movies = upload("movieId:ID(Movie),title,:LABEL\n1,The Matrix,Movie\n")
    entities = read(edges, entities=movies, columns=columns).entities
    assert entities.ids == ["Actor:1", "Actor:2", "Movie:1"]
    assert entities.labels[2] == "The Matrix"


LABELS = [("p1", "Ada"), ("p2", "Bo"), ("p3", "Twin"), ("p4", "Twin"), ("p5", "p6")]


def test_an_update_may_name_things_by_their_labels():
    graph = load_graph(FACTS, entities=LABELS)
    add = upload("Ada,knows,p6\nBO,knows,P7\n")
    updated = update_graph(graph, add, [("Ada", "knows", "Bo")], [("Bo", "Bob")])
    assert triples_of(updated) ^ set(FACTS) == {
        ("p1", "knows", "p6"),
        ("p2", "knows", "P7"),
        ("p1", "knows", "p2"),
    }
    assert updated.entities.ids[updated.entities.index("Bob")] == "p2"
    with pytest.raises(GraphError, match=r"'Twin' is ambiguous.*'p3', 'p4'"):
        update_graph(graph, [("Twin", "knows", "p0")])

    rdf = load_graph(upload("@prefix : <http://a/> . :x :r :y . :y :r :z .", "graph.ttl"))
    assert update_graph(rdf, upload("z,r,x\n")).entities.ids == rdf.entities.ids


@pytest.mark.parametrize("stored_by_the_release", [False, True])
@pytest.mark.parametrize("given", [["test"], ["valid", "test"], []])
def test_an_update_adds_nothing_to_a_given_split(given, stored_by_the_release, tmp_path):
    supplied = {"valid": MANY[10:80:7], "test": MANY[11:80:7]}
    train = set(MANY[:80]).difference(*supplied.values())
    load_graph(train, **{split: supplied[split] for split in given}).save(tmp_path)
    if stored_by_the_release:
        saved = json.loads((tmp_path / "graph.json").read_text())
        saved.pop("drawn", None)
        (tmp_path / "graph.json").write_text(json.dumps(saved))
    graph = Graph.load(tmp_path)
    mirrors = [(tail, "known_by", head) for head, _, tail in MANY[:80]]
    updated = update_graph(update_graph(graph, mirrors), MANY[80:])
    for split in supplied:
        assert (set(updated.named(split)) == set(graph.named(split))) == (split in given)


@pytest.mark.parametrize(
    ("test", "name"),
    [([("q1", "knows", "q2"), ("q2", "knows", "q3")], "q1"), ([("p1", "hires", "p2")], "hires")],
)
def test_a_split_that_train_knows_nothing_of_is_refused(test, name):
    with pytest.raises(GraphError, match=f"test triples name .* train lacks, such as '{name}'"):
        load_graph(FACTS, test=test)


def test_names_that_train_lacks_are_warned_of_unless_they_are_a_few_entities():
    train, test = MANY[::2], MANY[1::2]
    assert audit(load_graph(train, test=[*test, ("p1", "knows", "stranger")])).warning is None
    with pytest.warns(UserWarning, match="no triple of 'hires'"):
        graph = load_graph(train, test=[*test, ("p1", "hires", "p2")])
    assert "no triple of 'hires'" in audit(graph).warning
    with pytest.warns(UserWarning, match="25% of the test triples name an entity"):
        load_graph(train, test=[*test[:3], ("p1", "knows", "stranger")])


AWKWARD = st.text("=+-@'\";, \tx1", min_size=1, max_size=6).filter(lambda s: s == s.strip())


def exported(triples, format):
    file, rows = io.BytesIO(), [(*triple, -1.5) for triple in triples]
    write_table(pl.DataFrame(rows, [*ROLES, "score"], orient="row"), file, format)
    return file.getvalue().decode()


@QUICK
@given(st.lists(st.tuples(AWKWARD, st.just("r"), AWKWARD), min_size=1))
@example([("-ase", "r", "'-ase"), ("x;=1+1", "r", "-5")])
def test_a_written_table_runs_no_formula_and_is_read_back(triples):
    for format in ("csv", "tsv"):
        assert triples_of(read(exported(triples, format))) == set(triples)
    for separator in ",;":
        cells = csv.reader(io.StringIO(exported(triples, "csv")), delimiter=separator)
        starts = {cell.lstrip()[:1] for row in cells for cell in row if cell != "-1.5"}
        assert starts.isdisjoint("=+-@")


def test_a_discovery_that_was_edited_by_hand_names_the_same_entities():
    graph = load_graph([("-ase", "r", "+1"), ("+1", "r", "'@x")])
    text = exported([("+1", "r", "-ase")], "csv") + "-ase,r,'@x,0\n"
    updated = update_graph(graph, upload(text))
    assert (updated.entities.ids, len(sides_of(updated))) == (graph.entities.ids, 4)

"""Delimited text as people save it gives the same triples, or a message that names the cause."""

import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgmodels.errors import GraphError
from kgmodels.graph.loading import load_graph
from kgmodels.graph.reading.delimited import text_table
from tests.graph.helpers import FACTS, QUICK, lines, read, triples_of, upload

HEADER = ("head", "relation", "tail")


def written(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        lines(FACTS),
        lines(FACTS).rstrip(),
        lines(FACTS, " "),
        lines(FACTS, "   "),
        lines(FACTS, ", "),
        lines(FACTS, " ; "),
        lines(FACTS).replace("\n", "\r\n"),
        lines(FACTS).replace("\n", "\r"),
        lines(FACTS).replace("\n", "\t\n"),
        lines(FACTS).replace("\n", "\n \n") + "\t\t\n",
        "\ufeff" + lines([HEADER, *FACTS], ","),
        "# An export, made today\n" + lines(FACTS),
        "# three little words\n" + lines(FACTS, " "),
        "My graph;;\nExported by;Ada;\n;;\n" + lines([HEADER, *FACTS], ";"),
        "sep=;\n" + lines([HEADER, *FACTS], ";"),
        lines([("Subject ", "PREDICATE", "object"), *FACTS]),
        lines([(":START_ID", ":TYPE", ":END_ID"), *FACTS], ","),
        lines([("h", "r", "t"), *FACTS]),
        lines([("target", "type", "source"), *(fact[::-1] for fact in FACTS)], ","),
        lines([("~id", "~from", "~to", "~label"), *(("7", h, t, r) for h, r, t in FACTS)], ","),
        lines([(*fact, "0.9") for fact in FACTS]),
        lines([HEADER, *FACTS[:5], HEADER, *FACTS[5:]]),
        written([HEADER, *FACTS], delimiter="\t", quoting=csv.QUOTE_ALL),
        written(FACTS, delimiter=";", quoting=csv.QUOTE_ALL),
        written(FACTS, quoting=csv.QUOTE_ALL).replace(",", " , "),
        gzip.compress(lines(FACTS).encode()),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_resavings_give_the_same_triples(text):
    assert triples_of(read(text)) == set(FACTS)


NAMES = st.text(
    st.characters(exclude_categories=["C", "Z", "M"]) | st.sampled_from(' ,;"#'), min_size=1
)
NAMES = NAMES.filter(lambda name: name == name.strip() == pl.Series([name]).str.normalize()[0])
TRIPLES = st.lists(st.tuples(NAMES, st.sampled_from(["is", "has, a", 'a "b"']), NAMES), min_size=1)


@QUICK
@given(
    TRIPLES,
    st.sampled_from("\t,;"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(3)),
)
def test_what_a_csv_writer_writes_is_read_back(triples, separator, line_end, quoting, order):
    rows = [[row[i] for i in order] for row in [HEADER, *triples]]
    text = written(rows, delimiter=separator, lineterminator=line_end, quoting=quoting)
    assert triples_of(read(text)) == set(triples)


@QUICK
@given(st.binary(max_size=60) | st.text('ab \t\n\r,;"#<>.\0', max_size=60))
def test_any_file_is_read_or_refused_by_name(content):
    try:
        outcome = read(content).stats.train > 0
    except GraphError as error:
        outcome = str(error).startswith("graph.txt")
    assert outcome


@pytest.mark.parametrize(
    "names",
    [
        ["NA", "null", "007", "7", "1e5", "true", "NaN", "#tag", "# 1 hit", "Paris, Texas"],
        ['"open', 'closed"', '5" disk'],
        ['"open', 'closed"'],
        ["x^2", "x^3"],
        ['"Heroes"', "Heroes"],
        ["北京", "Москва", "القاهرة", "a\u2028b"],
    ],
)
def test_names_in_a_tab_separated_file_are_text(names):
    triples = [(name, "is", "thing") for name in names] + FACTS
    assert triples_of(read(lines(triples))) == set(triples)


def test_commas_in_every_name_do_not_hide_semicolons():
    triples = [(f"{head}, a", relation, f"{tail}, a") for head, relation, tail in FACTS]
    assert triples_of(read(lines(triples, ";"))) == set(triples)


def test_an_accent_has_one_spelling():
    graph = read(lines([("Cafe\u0301", "in", "Paris"), ("Caf\u00e9", "in", "Paris")]))
    assert graph.entities.ids == ["Caf\u00e9", "Paris"]


@pytest.mark.parametrize("header", ["", "from,to\n", "Source,Target,Weight\n", "# Nodes: 4\n"])
def test_an_edge_list_gets_one_relation(header):
    weight = ",5" * ("Weight" in header)
    graph = read(header + "".join(f"{i},{i + 1}{weight}\n" for i in range(3)))
    assert triples_of(graph) == {(str(i), "linked_to", str(i + 1)) for i in range(3)}


SWAPPED = [(head, tail, relation) for head, relation, tail in FACTS]
OWN_HEADER = lines([("who", "whom", "how"), *SWAPPED], ",")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (OWN_HEADER, "who, how, whom"),
        ("A title\n" + OWN_HEADER, ["WHO", "how", "whom"]),
        (OWN_HEADER, {"head": "who", "tail": "whom", "relation": "how"}),
        (lines(SWAPPED), "head,tail,relation"),
        (lines(SWAPPED), [1, 3, 2]),
        (lines([HEADER, *FACTS]), "head,tail,relation"),
    ],
)
def test_columns_states_the_layout(text, columns):
    assert triples_of(read(text, columns=columns)) == set(FACTS)


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", None, "holds no triples"),
        ("head,relation,tail\n", None, "only a header"),
        ("a\tr\tb\n\nb\tr\n", None, "line 3: expected 3 fields"),
        ("a\tr\nb\tr\tc\n", None, "line 1: expected 3 fields"),
        ("a\tr\tb\nb\tr\tc\td\nc\tr\ta\n", None, "line 2: expected 3 fields"),
        ("a,r,b\nb,,c\n", None, "line 2: the relation is empty"),
        ('a,r,b\n"b,r,c\nc,r,d\n', None, "line 2: a quoted field is not closed"),
        ('a,r,"b\nb,r,c"\nc,r,d\n', None, "line 1: the tail .* holds a line break"),
        ('head,relation,tail,note\na,r,b,"x\ny"\nb,r\n', None, "line 4: expected 4 fields"),
        ("a\tr\tb\nb\tr\tcafé\n".encode("latin-1"), None, "line 2: this is not UTF-8"),
        (lines(FACTS).encode("utf-16"), None, "line 1: this is not UTF-8"),
        (lines(FACTS).encode("utf-16-le"), None, "line 1: there is a NUL"),
        ("a\tr\tb\nb\tr\t" + "c" * 2001, None, "line 2: the tail .* over the limit"),
        ("a," * 10_000, None, "over 10,000 columns"),
        ("a sentence of plain words\n", None, "line 1: expected a head"),
        ("<html><body>Not found</body></html>", None, "holds XML of 'html'"),
        (lines(SWAPPED), None, "set `columns` to head,tail,relation"),
        (lines((r, h, t) for h, r, t in FACTS), None, "set `columns` to relation,head,tail"),
        (lines((f"d{i}", f"x{i}", "treats") for i in range(12)), None, "head,tail,relation"),
        (lines((str(i), *fact) for i, fact in enumerate(FACTS)), None, "row numbers"),
        (lines([("who", "how", "whom"), *FACTS]), None, "line 1: .* looks like a header"),
        (lines([("A", "B", "C"), *FACTS, ("p1", "hires", "p2")]), None, "looks like a header"),
        (OWN_HEADER, "1,3,2", "line 1: .* looks like a header"),
        ("u v\n" + "".join(f"{2 * i} {2 * i + 1}\n" for i in range(9)), None, "like a header"),
        (lines([*FACTS[:3], HEADER, *FACTS]), None, "line 4: this looks like the header"),
        (lines([*FACTS * 4, HEADER]), None, "a header among the facts"),
        (lines([("source", "how", "target"), *FACTS]), None, "has the columns 'source', 'how'"),
        ("source,target,type,label\na,b,family,knows\n", None, "Set `columns`"),
        (OWN_HEADER, "who,how,what", "no header with the columns"),
        (lines(FACTS), "1,2,4", "has 3 columns"),
        (lines([*FACTS, ("p1", "Knows", "p5")]), None, "'Knows' is nearly always spelt 'knows'"),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_a_doubtful_file_is_refused_with_its_cause(content, columns, message):
    with pytest.raises(GraphError, match=f"^graph.txt.*{message}"):
        read(content, columns=columns)


@pytest.mark.parametrize("first", [("head", "part_of", "tail"), ("node1", "rel", "node2")])
def test_a_fact_in_a_headers_words_stays_a_fact(first):
    triples = [first, (first[2], first[1], "body")]
    assert triples_of(read(lines(triples))) == set(triples)


def test_notes_count_what_was_dropped_or_merged():
    rows = [(*HEADER, "remark"), *FACTS, FACTS[0], FACTS[0], ("P1", "knows", "p2")]
    notes = " ".join(read("Title\n\n" + lines(rows) + "\n").notes)
    for expected in ("2 empty rows", "1 title row", "'remark'", "2 duplicate", "'P1', 'p1'"):
        assert expected in notes


@pytest.mark.parametrize(
    "text",
    [
        'id\tlabel\tdescription\np1\tЮлия\t"Jo" to friends\np2\t"Bo\np9999\tNobody\t\n',
        'p1\tЮлия\t"Jo" to friends\np2\t"Bo\t\n',
        'People\n\nDescription;Name;kind;ID\n"""Jo"" to friends";Юлия;x;p1\n;"""Bo";x;p2\n',
    ],
)
def test_the_entities_file_gives_labels_and_descriptions(text):
    entities = load_graph(FACTS, entities=upload(text)).entities
    first, second, third = entities.positions(["p1", "p2", "p3"])
    assert [entities.labels[i] for i in (first, second, third)] == ["Юлия", '"Bo', "p3"]
    assert entities.descriptions[first] == '"Jo" to friends'
    assert "p9999" not in entities


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p1\tAda\np1\tBo\n", "line 2: 'p1' is listed again"),
        ("Ada\tp1\n", "No id in graph.txt stands in a triple"),
        ("p1\tAda\tone\ttwo\n", "line 1: expected 3 fields"),
    ],
)
def test_a_wrong_entities_file_is_refused(text, message):
    with pytest.raises(GraphError, match=message):
        load_graph(FACTS, entities=upload(text))


@settings(QUICK, max_examples=200)
@given(st.lists(st.sampled_from([*'ab,,\n"', '"c"', '"d,""e"', '",\n\nf"'])).map("".join))
def test_cells_and_lines_are_those_of_the_standard_library(text):
    text = "x,y\n" + text
    reader, expected, line = csv.reader(io.StringIO(text), strict=True), [], 1
    try:
        for cells in reader:
            expected.append((line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        with pytest.raises(GraphError, match=f"line {line}: a quoted field is not closed"):
            text_table("", text, lambda row: row == ["x", "y"])
    else:
        table = text_table("", text, lambda row: row == ["x", "y"])
        assert list(map(table.row, range(len(table.rows)))) == [r for r in expected if any(r[1])]


def test_a_few_incomplete_rows_are_skipped_and_many_refused():
    gaps = [("p1", "knows", ""), ("p2", "knows")]
    graph = read(lines([HEADER, *FACTS[:3], *gaps, *FACTS[3:]]))
    assert triples_of(graph) == set(FACTS)
    assert "graph.txt: skipped 2 incomplete rows, starting with line 5." in graph.notes
    with pytest.raises(GraphError, match=r"line 18: the tail is empty.* 5 other rows of 22"):
        read(lines([HEADER, *FACTS, *gaps * 3]))


def test_a_quoted_line_break_in_a_name_becomes_a_space():
    graph = read(written([HEADER, *FACTS, ("p1", "takes", "aspirin, \r\ncoated, or plain")]))
    assert triples_of(graph) - set(FACTS) == {("p1", "takes", "aspirin, coated, or plain")}

"""Archives, folders, Parquet, RDF, OpenKE and Python objects."""

import gzip
import io
import tarfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.loading import load_graph
from tests.graph.helpers import FACTS, QUICK, lines, read, sides_of, triples_of, upload, zipped

SPLIT_FILES = {"train": FACTS[:12], "valid": FACTS[12:14], "test": FACTS[14:]}
SIDES = {fact: split for split, facts in SPLIT_FILES.items() for fact in facts}
FILES = {f"{split}.txt": lines(facts) for split, facts in SPLIT_FILES.items()}


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def parquet(frame):
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def openke():
    entities = sorted({name for fact in FACTS for name in fact[::2]}, reverse=True)
    relations = ["lives_in", "knows"]
    files = {
        f"{kind}2id.txt": f"{len(names)}\n" + lines((n, str(i)) for i, n in enumerate(names))
        for kind, names in (("entity", entities), ("relation", relations))
    }
    for split, facts in SPLIT_FILES.items():
        rows = (
            f"{entities.index(h)} {entities.index(t)} {relations.index(r)}\n" for h, r, t in facts
        )
        files[f"{split}2id.txt"] = f"{len(facts)}\n" + "".join(rows)
    return files


CLUTTER = {"README.md": "#", "__MACOSX/._train.txt": "x", "test_negatives.txt": "x"}
CLUTTER |= {"entities.dict": "0\tp0\n"}


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "files",
    [
        FILES | CLUTTER,
        {f"./kg/My_{name.replace('valid', 'dev').upper()}": text for name, text in FILES.items()},
        openke(),
    ],
    ids=["clutter", "other names", "OpenKE"],
)
def test_an_archive_holds_the_splits(pack, files):
    assert sides_of(read(pack(files), "upload")) == SIDES


def test_a_folder_holds_the_splits_and_the_entities(tmp_path):
    for name, text in (FILES | {"entities.csv": "p1,Ada\n"}).items():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    graph = load_graph(tmp_path)
    assert sides_of(graph) == SIDES
    assert graph.entities.ids[graph.entities.index("ada")] == "p1"


def test_an_archive_of_one_file_is_that_file():
    assert triples_of(read(zipped({"edges.csv": lines(FACTS, ","), "LICENSE": ""}))) == set(FACTS)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (zipped({"a.txt": "", "b.txt": ""}), "g.zip", "holds no train file, only 'a.txt'"),
        (zipped({"a/train.txt": "", "b/train.txt": ""}), "g.zip", "several train files"),
        (zipped(FILES | {"test.txt": "a\tr\tb\nx\n"}), "g.zip", "test.txt, line 2"),
        (zipped(FILES)[:-30], "g.zip", "g.zip cannot be opened"),
        (gzip.compress(lines(FACTS).encode())[:-9], "g.gz", "g.gz cannot be opened"),
        (b"%PDF-1.7", "g.pdf", "Save it as CSV"),
        (b"PAR1 not really PAR1", "g", "cannot be read as Parquet"),
        (zipped(openke() | {"test2id.txt": "3\n0 1 0\n"}), "g", "line 1: the count is 3"),
        (zipped(openke() | {"test2id.txt": "1\n0 1 7\n"}), "g", "line 2: no relation has number 7"),
        (zipped({"train2id.txt": "1\n0 1 0\n"}), "g", "needs entity2id.txt"),
        (openke()["train2id.txt"], "train2id.txt", "needs entity2id.txt"),
        ("<a:a> <a:r> <a:b> .\n<a:a> <a:r> .\n", "g.nt", "g.nt, line 2: this is not valid"),
        ('<a:a> <a:r> "b" .\n', "g.nt", "no statement that links"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_container_is_refused(content, name, message):
    with pytest.raises(GraphError, match=message):
        read(content, name)


def test_a_split_cannot_be_given_twice():
    with pytest.raises(GraphError, match="holds a test split already"):
        load_graph(upload(zipped(FILES)), test=FACTS)


BIG = "a\tr\tb\n" * 50_000


@pytest.mark.parametrize(
    "content",
    [
        BIG,
        gzip.compress(BIG.encode()),
        zipped({"train.txt": BIG}),
        zipped({"train.txt.gz": gzip.compress(BIG.encode())}),
        zipped(dict.fromkeys(FILES, BIG[:60_000])),
        tarred({"train.txt": BIG}),
        parquet(pl.DataFrame({name: ["a"] * 50_000 for name in ("head", "relation", "tail")})),
        parquet(pl.DataFrame({"from": ["a" * 1000] * 200, "to": "b"}).cast(pl.Categorical)),
        f"@prefix : <a:{'a' * 1000}> . :a :r {', '.join([':b'] * 100)} .",
    ],
    ids=["plain", "gzip", "zip", "gzip in zip", "splits", "tar", "rows", "long names", "prefixes"],
)
def test_the_size_limit_counts_unpacked_bytes(content):
    with pytest.raises(TooLargeError, match="100,000 bytes"):
        read(content, max_bytes=100_000)


FRAME = pl.DataFrame(FACTS, ["subject", "predicate", "object"], orient="row")


@pytest.mark.parametrize(
    "source",
    [
        FACTS,
        iter(FACTS),
        np.array(FACTS),
        FRAME.lazy(),
        FRAME.select("object", "subject", "predicate", tags=[1, 2]),
        pl.DataFrame(FACTS, orient="row"),
        upload(parquet(FRAME.cast(pl.Categorical))),
    ],
)
def test_frames_lists_and_parquet(source):
    assert triples_of(load_graph(source)) == set(FACTS)


def test_numbers_in_a_frame_become_names_and_gaps_are_refused():
    frame = pl.DataFrame({"from": [1, 2], "to": [2, None]})
    assert triples_of(load_graph(frame.head(1))) == {("1", "linked_to", "2")}
    with pytest.raises(GraphError, match="train, row 2: the tail is empty"):
        load_graph(frame)


TURTLE = """\
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:fr rdfs:label "Frankreich"@de, "France"@en ; rdfs:comment "A country" ; :area 551695 ;
    :capital :paris ; :motto [ :language :french ] .
:capital rdfs:label "has capital" .
"""


@pytest.mark.parametrize("name", ["graph.ttl", "upload"])
def test_rdf_literals_are_text_and_not_entities(name):
    graph = read(TURTLE, name)
    france = graph.entities.index("http://example.org/fr")
    assert (len(graph.entities), len(triples_of(graph))) == (4, 3)
    assert graph.entities.labels[france] == "France"
    assert graph.entities.descriptions[france] == "A country"
    assert graph.relations.labels == ["has capital", "language", "motto"]
    assert "5 literal statements" in graph.notes[0]
    assert graph.fingerprint == read(TURTLE, name).fingerprint


NODES = st.sampled_from(["<a:x>", "<a:y#z>", "<a:é>", "_:b0", "_:" + "ab" * 16])


@QUICK
@given(st.lists(st.tuples(NODES, st.sampled_from(["<a:r>", "<a:s>"]), NODES), min_size=1))
def test_n_triples_are_read_back(statements):
    text = lines(((*statement, ".") for statement in statements), " ")
    expected = {tuple(term.strip("<>") for term in statement) for statement in statements}
    assert triples_of(read(text)) == expected

"""An entity's page, the explanation of any triple, and the files that are handed over."""

import csv
import io
from dataclasses import replace
from itertools import pairwise
from zipfile import ZipFile

import polars as pl
import pytest
from hypothesis import given
from pyoxigraph import RdfFormat, parse

import kgmodels
from kgmodels.errors import QueryError
from kgmodels.graph import Vocabulary
from kgmodels.graph.changes import Changes
from kgmodels.prediction.paths import PathFinder
from kgmodels.ranker import Ranker
from tests.library.helpers import graphs, quick, train
from tests.support.graphs import small_triples

AWKWARD = ["=1+1", "{=SUM(A1)}", "<r><t>x</t></r>", "http://x.example/", '007;@a,"b"\nc']


@pytest.fixture(scope="module")
def model():
    graph = kgmodels.load_graph(**small_triples())
    ids = graph.entities.ids
    labels = dict(zip(("e0", "e1", "e2", "e3", "e4"), AWKWARD, strict=True))
    names = Vocabulary(
        ids,
        [labels.get(name, name) for name in ids],
        [f"About {name}" for name in ids],
        [("Thing", f"Kind{int(name[1:]) % 5}") for name in ids],
        {"weight": [None if name == "e8" else float(name[1:]) for name in ids]},
    )
    return train(replace(graph, entities=names), "complex", dim=16, epochs=20, confidence=True)


@pytest.fixture(scope="module")
def gap(model):
    """A model, and a fact that it lacks although its inverse is known."""
    facts = set(model.graph.named("train"))
    head, _, tail = min(f for f in facts if f[1] == "next" and (f[2], "previous", f[0]) in facts)
    return model.with_facts(remove=[(head, "next", tail)]), (head, "next", tail)


def test_an_entity_s_page_has_its_facts_and_finds_the_missing_one(gap):
    model, missing = gap
    page = model.entity(missing[0], per_relation=2)
    every = [fact for split in ("train", "valid", "test") for fact in model.graph.named(split)]
    for group in page.facts:
        facts = [fact[::-1] if group.inverse else fact for fact in every]
        others = {t for h, r, t in facts if (h, r) == (page.entity, group.relation)}
        assert (group.total, len(group.neighbours)) == (len(others), min(2, len(others)))
        assert {other.entity for other in group.neighbours} <= others
    assert sum(group.total for group in page.facts) == sum(f[::2].count(page.entity) for f in every)
    triples = [(fact.head, fact.relation, fact.tail) for fact in page.missing]
    assert missing in triples[:3]
    assert not set(triples) & set(every)
    confidences = [scored.confidence for scored in model.score(triples)]
    assert [fact.confidence for fact in page.missing] == pytest.approx(confidences, rel=1e-3)
    assert page.similar == model.nearest(page.entity)
    seven, eight = model.entity("e7"), model.entity("e8")
    assert (seven.description, seven.types) == ("About e7", ["Kind2", "Thing"])
    assert (seven.attributes, eight.attributes) == ({"weight": 7}, {})


def test_any_triple_is_explained_with_what_outranks_it(gap):
    model, (head, relation, tail) = gap
    (step,) = model.explain(head, relation, tail).paths[0].steps
    assert (step.head, step.relation, step.tail) == (tail, "previous", head)
    for side, asked in (("tail", {"head": "e7"}), ("head", {"tail": "e7"})):
        answers = model.predict(**asked, relation="kin", k=30, novel=True)
        triple = {side: answers[14].entity, "relation": "kin", **asked}
        found = model.explain(**triple, side=side, k=20)
        assert (found.rank, found.rejected) == (15, False)
        assert found.fact.confidence == pytest.approx(answers[14].confidence, rel=1e-3)
        new = [other.entity for other in found.outranked_by if not other.known]
        assert new == [answer.entity for answer in answers[:14]]
    assert model.explain(*model.graph.named("train")[0]).rank is None


@pytest.fixture(scope="module")
def hubs():
    """Friends share a club of two. Most of them also share a town, which is a hub."""
    facts = [(f"{side}{n}", "in_club", f"club{n}") for n in range(40) for side in "ab"]
    facts += [(f"{side}{n}", "in_town", f"town{n // 38 * n}") for n in range(40) for side in "ab"]
    facts += [(f"a{n}", "friend", f"b{n}") for n in range(0, 40, 2)]
    facts += [(f"a{n}", "friend", f"b{m}") for n in range(38) for m in range(38) if n != m]
    graph = kgmodels.load_graph(
        train=facts, valid=[("a3", "friend", "b3")], test=[("a5", "friend", "b5")]
    )
    return train(graph, "evidence", dim=4, epochs=1, path_length=2)


def test_a_path_through_a_hub_ranks_below_a_specific_one_with_a_weaker_rule(hubs):
    paths = hubs.explain("a1", "friend", "b1").paths
    assert [path.steps[0].tail for path in paths] == ["club1", "town0"]
    assert paths[0].rule.confidence < paths[1].rule.confidence
    assert paths[0].text == "a1 in club club1, and b1 in club club1"


def test_rules_are_found_by_their_words(hubs, model):
    every = hubs.rules(k=1000)
    (rule,) = hubs.rules("Club", relation="friend")
    assert rule.text == "If X in club A, and Y in club A, then X friend Y."
    assert rule in hubs.rules(rule.text)
    mention = [rule for rule in every if "town" in rule.text and "friend" in rule.text]
    assert hubs.rules("friend town", k=1000) == mention != every
    assert hubs.rules("nothing") == []
    with pytest.raises(QueryError, match="no rules"):
        model.rules()


class Plain(Ranker):
    def scores(self, anchors, relations):
        raise NotImplementedError


@quick
@given(graphs())
def test_paths_are_facts_and_their_rules_are_counted_exactly_on_a_small_graph(graph):
    facts, names = set(graph.named("train")), graph.entities.ids
    edges = [(h, (r, False), t) for h, r, t in facts] + [(t, (r, True), h) for h, r, t in facts]
    for answer, paths in enumerate(PathFinder(Plain(graph, None)).paths(0, 0, [0, 1])):
        for path in paths:
            assert {(step.head, step.relation, step.tail) for step in path.steps} <= facts
            ends = [(s.tail, s.head) if s.inverse else (s.head, s.tail) for s in path.steps]
            assert (ends[0][0], ends[-1][1]) == (names[0], names[answer])
            assert all(one[1] == two[0] for one, two in pairwise(ends))
            walks = [[head] for head in {h for h, r, _ in facts if r == "r0"}]
            for atom in ((atom.relation, atom.inverse) for atom in path.rule.body):
                steps = [(start, end) for start, kind, end in edges if kind == atom]
                walks = [[*w, b] for w in walks for a, b in steps if a == w[-1] and b not in w]
            holds = sum((walk[0], "r0", walk[-1]) in facts for walk in walks)
            assert (path.rule.holds, path.rule.applies) == (holds, len(walks))


def test_every_kind_of_answer_becomes_a_shortlist(gap):
    model, missing = gap
    predicted = model.predict(missing[0], "next", k=3, novel=True)
    table = model.shortlist(predicted).table
    assert table["tail"].to_list() == [answer.entity for answer in predicted]
    assert table["confidence"].to_list() == pytest.approx([a.confidence for a in predicted], 1e-3)
    (row,) = model.shortlist([missing]).table.to_dicts()
    assert (row["head_type"][:6], row["model"], row["known"]) == ("Thing|", "complex", None)
    assert row["paths"].startswith(f"{row['tail_label']} previous {row['head_label']} (right for ")

    found = model.discover(5)
    later = model.changed(Changes(reject=[found.row(0)[:3]]))
    shortlist = later.shortlist(found)
    assert shortlist.table["review"].to_list() == ["rejected", None, None, None, None]
    assert shortlist.new_facts["tail"].to_list() == found["tail"].to_list()[1:]

    answers = model.query("?x", [(missing[0], "next", "?y"), ("?y", "kin", "?x")], k=2)
    shortlist = model.shortlist(answers)
    assert shortlist.table["entity"].to_list() == [answer.entity for answer in answers]
    assert all(" previous " in paths for paths in shortlist.table["paths"])
    assert missing in shortlist.new_facts.select("head", "relation", "tail").rows()
    assert model.shortlist([]).table.columns == table.columns
    with pytest.raises(QueryError, match="the list that predict returned"):
        model.shortlist(predicted[:2])


def test_names_stay_text_in_every_format(model, tmp_path):
    triples = [(f"e{number}", "next", "e20") for number in range(5)]
    shortlist = model.shortlist(triples)
    for suffix in ("csv", "xlsx", "parquet", "nt", "zip"):
        shortlist.write(tmp_path / f"list.{suffix}")
    with pytest.raises(QueryError, match="Name a shortlist"):
        shortlist.write(tmp_path / "list.txt")

    assert pl.read_parquet(tmp_path / "list.parquet").equals(shortlist.table)
    assert pl.read_excel(tmp_path / "list.xlsx")["head_label"].to_list() == AWKWARD
    sheet = ZipFile(tmp_path / "list.xlsx").read("xl/worksheets/sheet1.xml")
    assert not any(tag in sheet for tag in (b"<f>", b"<f ", b"<hyperlink"))
    assert pl.read_csv(tmp_path / "list.csv")["head_label"][0] == "'=1+1"
    statements = parse(path=tmp_path / "list.nt", format=RdfFormat.N_TRIPLES)
    assert [s.subject.value for s in statements] == [f"urn:kgmodels:{h}" for h, *_ in triples]
    nodes, edges = (
        list(csv.DictReader(io.StringIO(ZipFile(tmp_path / "list.zip").read(name).decode())))
        for name in ("nodes.csv", "relationships.csv")
    )
    assert [node["name"] for node in nodes] == [*AWKWARD, "e20"]
    assert nodes[0][":LABEL"] == "Thing;Kind0"
    assert [(e[":START_ID"], e[":TYPE"], e[":END_ID"]) for e in edges] == triples

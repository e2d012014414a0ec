"""Splitting, auditing and updating."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import GraphError
from kgmodels.graph.audit import Unseen, audit
from kgmodels.graph.graph import Shared
from kgmodels.graph.loading import load_graph
from kgmodels.graph.updating import update_graph
from tests.graph.helpers import FACTS, QUICK, links, sides_of, triples_of, upload

ENTITY = st.integers(0, 12).map("e{}".format)
TRIPLES = st.lists(st.tuples(ENTITY, st.sampled_from("rst"), ENTITY), min_size=1, max_size=120)
ORDER = "head,relation,tail"


def mirrored(triples, relation):
    return [(tail, relation, head) for head, _, tail in triples]


def names_in(triples):
    return {name for triple in triples for name in triple}


@QUICK
@given(TRIPLES, st.integers(0, 5), st.randoms(use_true_random=False))
def test_a_split_loses_nothing_covers_everything_and_ignores_row_order(triples, seed, chance):
    graph = load_graph(triples, seed=seed, columns=ORDER)
    assert sorted(graph.named("train") + graph.named("valid") + graph.named("test")) == sorted(
        set(triples)
    )
    assert names_in(graph.named("train")) == names_in(triples)
    shuffled = chance.sample(triples, len(triples))
    assert sides_of(load_graph(shuffled, seed=seed, columns=ORDER)) == sides_of(graph)


def test_a_tenth_goes_to_each_of_valid_and_test_by_the_seed():
    graph = load_graph(links("r"))
    assert (graph.stats.train, graph.stats.valid, graph.stats.test) == (240, 30, 30)
    assert load_graph(links("r"), seed=1).fingerprint != graph.fingerprint


def test_a_sparse_graph_holds_out_what_it_can_and_says_so():
    graph = load_graph([("hub", "r", f"leaf{i}") for i in range(30)])
    assert (graph.stats.train, graph.stats.valid, graph.stats.test) == (30, 0, 0)
    assert "sparse" in graph.notes[-1]


@pytest.mark.parametrize("mirror", ["r", "inverse of r"])
@pytest.mark.parametrize("hold_out", [(), "r"])
def test_a_triple_and_its_mirror_stay_together(mirror, hold_out):
    forward, backward = links("r"), mirrored(links("r"), mirror)
    graph = load_graph(forward + backward + links("s"), hold_out=hold_out)
    sides = sides_of(graph)
    assert [sides[triple] for triple in forward] == [sides[triple] for triple in backward]
    assert {sides[triple] for triple in forward} == {"train", "valid", "test"}
    assert audit(graph).given_away_share == 0


def test_only_chosen_relations_are_held_out():
    graph = load_graph(links("treats") + links("causes"), hold_out=["Treats"])
    assert [triple[1] for triple in graph.named("valid") + graph.named("test")] == ["treats"] * 60
    assert graph.held_out == ("treats",)
    with pytest.raises(GraphError, match="Did you mean 'treats'"):
        load_graph(links("treats"), hold_out="treets")
    with pytest.raises(GraphError, match="Give train alone"):
        load_graph(FACTS[:9], FACTS[9:12], FACTS[12:], hold_out="knows")


def test_valid_comes_out_of_train_when_only_test_is_given():
    train, test = links("r")[:200], links("r")[200:]
    graph = load_graph(train, test=test)
    assert set(graph.named("test")) == set(test)
    assert len(set(graph.named("valid")) & set(train)) == graph.stats.valid == 20


def test_one_file_given_as_valid_and_test_is_test_alone():
    train, test = links("r")[:200], links("r")[200:]
    assert sides_of(load_graph(train, test, test)) == sides_of(load_graph(train, test=test))


def test_shared_triples_count_once_and_unseen_entities_are_kept():
    stranger = ("p1", "knows", "stranger")
    with pytest.warns(UserWarning, match="train lacks"):
        graph = load_graph(FACTS[:12], FACTS[11:14], [*FACTS[:2], *FACTS[13:], stranger])
    assert graph.named("valid") == [FACTS[12]]
    assert set(graph.named("test")) == {*FACTS[13:], stranger}
    assert audit(graph).shared == Shared(valid_in_train=1, test_in_train=2, valid_in_test=1)
    assert audit(graph).unseen == Unseen(entities=1, valid=0, test=1)


@pytest.mark.parametrize(
    ("kind", "echoes"),
    [
        ("symmetric", mirrored(links("r"), "r")),
        ("inverse", mirrored(links("r"), "echo")),
        ("duplicate", [(head, "echo", tail) for head, _, tail in links("r")]),
    ],
)
def test_the_audit_finds_what_train_gives_away(kind, echoes):
    honest = links("s")
    train = links("r") + echoes[30:] + honest[20:]
    report = audit(load_graph(train, honest[:10], echoes[:30] + honest[10:20]))
    assert report.given_away == {"symmetric": 0, "inverse": 0, "duplicate": 0} | {kind: 0.75}
    assert (report.echoes[0].kind, report.echoes[0].other, report.echoes[0].given_away) == (
        kind,
        "r",
        30,
    )
    assert report.leaky
    assert report.warning.startswith("75% of the test triples")


def test_the_audit_passes_an_honest_split():
    report = audit(load_graph(links("r") + links("s")))
    assert (report.leaky, report.warning, report.echoes) == (False, None, [])


@QUICK
@given(TRIPLES, TRIPLES, st.integers(0, 20))
def test_an_update_keeps_every_surviving_triple_in_its_split(first, more, removed):
    graph = load_graph([*first, ("a", "kept", "b")], columns=ORDER)
    before, added = sides_of(graph), [*more, ("e0", "new", "newcomer")]
    updated = update_graph(graph, added, first[:removed] or None, columns=ORDER)
    after = sides_of(updated)
    assert set(after) == (set(before) - set(first[:removed])) | set(added)
    assert all(after[triple] == before[triple] for triple in before.keys() & after.keys())
    assert names_in(added) - names_in(before) <= names_in(updated.named("train"))
    assert sides_of(graph) == before


def test_new_triples_are_held_out_like_the_old():
    graph = load_graph(links("r")[:200] + links("s"), hold_out="r")
    updated = update_graph(graph, links("r")[200:] + links("t"))
    assert (updated.stats.valid, updated.stats.test, updated.held_out) == (30, 30, ("r",))
    assert {relation for _, relation, _ in updated.named("test")} == {"r"}


def test_a_new_mirror_joins_its_triples_split():
    graph = load_graph(links("r"))
    sides = sides_of(update_graph(graph, mirrored(links("r"), "inverse")))
    assert all(sides[t, "inverse", h] == split for (h, _, t), split in sides_of(graph).items())


def test_removing_entities_and_relations_takes_their_triples_and_keeps_other_labels():
    graph = load_graph(FACTS, entities=[("p1", "Ada", "First"), ("p2", "Bo", "")])
    updated = update_graph(
        graph, entities=[("p1", "Ada L.")], remove_entities=["Bo"], remove_relations=["lives_in"]
    )
    assert triples_of(updated) == {fact for fact in FACTS[:8] if "p2" not in fact}
    assert updated.entities.descriptions[updated.entities.index("Ada L.")] == "First"
    assert updated.relations.ids == ["knows"]
    assert "Added 0 triples and removed 10." in updated.notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "change nothing"),
        ({"add": FACTS[:2]}, "change nothing. Already had 2 triples"),
        ({"remove": [("p1", "knows", "p7")]}, "Did not find 1 triple"),
        ({"remove": FACTS}, "remove every triple"),
        ({"remove_entities": ["p11"]}, "Did you mean 'p1'"),
        ({"add": upload("p1\tp5\tknows\n")}, "head,tail,relation"),
        ({"add": upload("who,how,whom\np1,knows,p5\n")}, "looks like a header"),
    ],
)
def test_a_pointless_or_doubtful_update_is_refused(change, message):
    with pytest.raises(GraphError, match=message):
        update_graph(load_graph(FACTS), **change)

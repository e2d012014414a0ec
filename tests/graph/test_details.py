"""Weights and dates: how they stand in a graph, how they are read, and splitting by time."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels import Graph, graph_table, load_graph, update_graph
from kgmodels.errors import GraphError
from kgmodels.graph.changes import Changes, changed
from kgmodels.graph.reading import values
from tests.graph.helpers import FACTS, QUICK, lines, links, read, sides_of, triples_of, upload


def weights_by_name(graph):
    named = [fact for split in ("train", "valid", "test") for fact in graph.named(split)]
    return dict(zip(named, graph.weights_of(graph.facts).tolist(), strict=True))


def test_weights_follow_their_facts_through_moves_changes_and_saving(tmp_path):
    graph = load_graph(FACTS).with_details(weights=np.arange(len(FACTS), dtype=float))
    expected = weights_by_name(graph)
    assert weights_by_name(replace(graph, train=graph.test, test=graph.train[::-1])) == expected

    gone = [fact for fact in FACTS if "city0" in fact]
    changed(graph, Changes([("new", "knows", "p1")], gone)).save(tmp_path)
    found = weights_by_name(Graph.load(tmp_path))
    assert np.isnan(found.pop(("new", "knows", "p1")))
    assert found == {fact: weight for fact, weight in expected.items() if fact not in gone}


def details(graph, column):
    return {row[:3]: row[3] for row in graph_table(graph).select(pl.nth(0, 1, 2), column).rows()}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["0,5", "1.234,5", "7"], [0.5, 1234.5, 7]),
        (["1,234.5", "2,000", "\u22123"], [1234.5, 2000, -3]),
        (["35%", "1 000", "1e-3"], [0.35, 1000, 0.001]),
        (["1,234", "2", "inf"], [None, 2, None]),
    ],
)
def test_a_column_shows_how_its_numbers_are_written(texts, expected):
    assert values.numbers(pl.Series(texts)).to_list() == expected


@QUICK
@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2068, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(
        ["%Y-%m-%d", "%Y%m%d", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d %B %Y", "%b %d, %Y"]
    ),
)
def test_written_dates_are_read_back(moment, form):
    texts = [moment.strftime(form), moment.replace(month=1, day=31).strftime(form)]
    expected = [datetime.strptime(text, form).replace(tzinfo=UTC).timestamp() for text in texts]
    assert values.dates(pl.Series(texts)).to_list() == expected


def test_a_date_keeps_its_zone_and_is_not_guessed():
    assert values.dates(pl.Series(["1970-01-02T01:30:00+01:30"])).to_list() == [86_400]
    doubtful = "head,relation,tail,date\na,r,b,01/02/2024\nb,r,c,03/04/2024\n"
    assert "line 2: '01/02/2024' is not clearly a date" in read(doubtful).notes[0]
    with pytest.raises(GraphError, match="line 2: '01/02/2024'"):
        read(doubtful, split_by="time")


WEIGHED = [(*fact, f"0.{i % 10}") for i, fact in enumerate(FACTS)]


@pytest.mark.parametrize(
    ("name", "options"), [(None, {}), ("combined_score", {}), ("x", {"weight_column": "x"})]
)
def test_weights_are_kept_and_set_a_threshold_that_updates_keep_to(name, options):
    header = [("head", "relation", "tail", name)] * bool(name)
    graph = read(lines([*header, *WEIGHED, (*FACTS[3], "0.95")]), min_weight=0.3, **options)
    expected = {row[:3]: float(row[3]) for row in WEIGHED if row[3] >= "0.3"} | {FACTS[3]: 0.95}
    assert details(graph, "weight") == expected

    more = [(*FACTS[3], 0.4), ("p1", "knows", "p5", 0.1)]
    assert details(update_graph(graph, more), "weight") == expected | {FACTS[3]: 0.4}
    with pytest.raises(GraphError, match="no column has weights"):
        load_graph(FACTS, min_weight=0.3)


def test_one_unclear_weight_loses_no_other_unless_a_threshold_needs_it():
    text = lines([*WEIGHED, ("p1", "knows", "p5", "about 1")])
    assert sum(weight is None for weight in details(read(text), "weight").values()) == 1
    with pytest.raises(GraphError, match="line 17: 'about 1' is not clearly a weight"):
        read(text, min_weight=0.3)


DATED = [
    (*fact, str(date(2020, 1, 1) + timedelta(i // 3)))
    for i, fact in enumerate(sum(zip(links("r"), links("s"), strict=True), ()))
]


def test_a_split_by_time_holds_out_the_latest_and_updates_keep_its_dates():
    graph = read(lines([*DATED, (*DATED[0][:3], "2030-01-01")][::-1]), split_by="time")
    for split, rows in {"train": DATED[:480], "valid": DATED[480:540], "test": DATED[540:]}.items():
        assert set(graph.named(split)) == {row[:3] for row in rows}
    assert details(graph, "date") == {row[:3]: row[3] for row in DATED}

    dates = {"train": "2019-01-01", "valid": DATED[500][3], "test": "2031-01-01"}
    new = lines(("e1", "r", f"new in {split}", day) for split, day in dates.items())
    sides = sides_of(update_graph(graph, upload(new)))
    assert [sides["e1", "r", f"new in {split}"] for split in dates] == list(dates)


def test_a_split_by_time_of_one_relation_never_trains_on_the_future():
    table = graph_table(read(lines(DATED), split_by="time", hold_out="r"))
    train, held_out = table.filter(split="train"), table.filter(pl.col("split") != "train")
    assert (set(held_out["relation"]), len(held_out)) == ({"r"}, 60)
    assert train["date"].max() < held_out["date"].min()
    with pytest.raises(GraphError, match="needs a date"):
        load_graph(FACTS, split_by="time")


def is_mirrored(graph):
    sides = sides_of(graph)
    return all(sides.get(fact[::-1]) == split for fact, split in sides.items())


def test_undirected_edges_lie_both_ways_in_one_split_whatever_changes(tmp_path):
    edges = links("r", 100)
    load_graph(edges[:60], undirected=True).save(tmp_path)
    graph = Graph.load(tmp_path)
    updated = update_graph(graph, edges[60:], edges[:1])
    live = changed(graph, Changes.named(graph, edges[60:], edges[:1]))
    given = load_graph(edges, test=[edges[0][::-1], ("e1", "r", "e1")], undirected=True)
    assert all(map(is_mirrored, (graph, updated, live, given)))
    assert len(triples_of(updated)) == len(triples_of(live)) == 198


def test_a_few_undirected_edges_among_directed_ones_stay_with_their_mirrors():
    rows = [
        (a, b, "Directed" if i % 9 else "Undirected", "1") for i, (a, _, b) in enumerate(links("r"))
    ]
    graph = read(lines([("Source", "Target", "Type", "Weight"), *rows], ","), test_size=0.4)
    sides = sides_of(graph)
    assert (graph.relations.ids, graph.undirected, len(sides)) == (["linked_to"], (), 334)
    assert all(sides[a, "linked_to", b] == sides[b, "linked_to", a] for a, b, *_ in rows[::9])

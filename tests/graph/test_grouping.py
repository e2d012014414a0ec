import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.graph import grouping, redundancy
from kgmodels.graph.reading import facts
from kgmodels.graph.redundancy import Redundancy
from tests.library.helpers import graphs, quick


@pytest.fixture(params=[0, 62], ids=["whole hashes", "colliding hashes"])
def hashes(request, monkeypatch):
    def runs_of(hashes):
        return grouping.runs_of(hashes >> request.param << request.param)

    for module in (facts, redundancy):
        monkeypatch.setattr(module, "runs_of", runs_of)


@quick
@given(st.lists(st.text("abc", max_size=2)))
def test_codes_spell_the_column_with_each_name_once(hashes, column):
    names, codes = facts.code(pl.Series(column, dtype=pl.String))
    assert names.gather(codes).to_list() == column
    assert sorted(names) == sorted(set(column))


@quick
@given(graphs())
def test_overlaps_are_every_two_triples_over_the_same_entities(hashes, graph):
    found, rows = Redundancy(graph.train), list(enumerate(graph.train.tolist()))
    rules = found.rules
    described = np.stack([rules.premise, rules.conclusion, rules.reversed], 1).tolist()
    assert sorted(
        (premise, conclusion, described[rule])
        for batch in found.matches(np.ones(len(described), bool))
        for premise, conclusion, rule in zip(*batch, strict=True)
    ) == [
        (one, other, [relation, echo, head != start])
        for one, (head, relation, tail) in rows
        for other, (start, echo, end) in rows
        if one != other and {head, tail} == {start, end}
    ]

"""Refusing a file without a header when its contents contradict the way it was read."""

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading import headers
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.wording import some

SAMPLE = 20_000
ENOUGH_ROWS = 8
"""In fewer rows than this, a fact whose names stand nowhere else is no surprise."""


def refuse_unknown_header(facts: Facts, others: pl.DataFrame) -> None:
    """A header shows itself by names that no other row has, where rows usually share them.

    `others` holds every other triple of the graph.
    """
    first = facts.triples.row(0, named=True)
    roles = headers.ROLES if len(facts.columns) == 3 else ("head", "tail")
    ends = [first["head"], first["tail"]]
    if "relation" in roles and (others["relation"] == first["relation"]).any():
        return
    if others["head"].is_in(ends).any() or others["tail"].is_in(ends).any():
        return
    names = [first[role] for role in roles]
    if headers.has_header_words(names) or _stands_out(names, others):
        raise GraphError(
            f"{facts.where(first['line'])}: {some(names)} looks like a header with names that "
            "kgmodels does not know. Set `columns` to the names of the head, relation and tail "
            f"columns, in that order. If it is a fact, put the header {','.join(roles)} above it."
        )


def _stands_out(names: list[str], others: pl.DataFrame) -> bool:
    if len(others) < ENOUGH_ROWS or all(name.isdigit() for name in names):
        return False
    if len(names) == 3:
        return others["relation"].is_unique().sum() <= len(others) / 20
    # Two nodes that meet only each other are common in some edge lists, and absent from others.
    nodes = pl.concat([others["head"], others["tail"]])
    if nodes.str.contains(r"^\d").all():
        return not names[0][0].isdigit()
    once = nodes.is_unique()
    return not (once[: len(others)] & once[len(others) :]).any()


def refuse_doubtful_order(facts: Facts) -> None:
    """Heads and tails share names, and relations are few: the middle column should show both."""
    rows = facts.triples.gather_every(len(facts.triples) // SAMPLE + 1)
    names = [rows[role].unique() for role in headers.ROLES]

    def shared(left: int, right: int) -> int:
        return int(names[left].is_in(names[right].implode()).sum())

    as_read = shared(0, 2)
    for relation, end, order in ((2, 0, "head,tail,relation"), (0, 2, "relation,head,tail")):
        fewer = len(names[relation]) < len(names[1])
        far_fewer = len(names[1]) >= max(4 * len(names[relation]), 12)
        if (fewer and shared(1, end) > as_read) or (far_fewer and not as_read):
            raise GraphError(
                f"{facts.name} has no header that kgmodels knows, and its columns look like "
                f"{order.replace(',', ', ')}. If so, set `columns` to {order}. If the relation is "
                "in the middle after all, set `columns` to head,relation,tail."
            )

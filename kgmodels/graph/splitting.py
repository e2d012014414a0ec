"""Holding triples out of train, so that train still covers every entity and relation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import GraphError, QueryError
from kgmodels.graph.graph import SPLITS, Triples
from kgmodels.graph.grouping import Rows
from kgmodels.graph.redundancy import Redundancy
from kgmodels.graph.vocabulary import Vocabulary
from kgmodels.graph.wording import count, some

TRAIN, VALID, TEST, OPEN, INFERENCE, LEFT_OUT = range(6)
Sides = NDArray[np.int8]
Mask = NDArray[np.bool_]

TOGETHER = 0.5
"""A relation that implies another this often keeps its triples beside those they imply."""


def chosen_relations(relations: Vocabulary, names: str | Sequence[str]) -> list[int]:
    if isinstance(names, str):
        names = [names] if names in relations else [n for n in names.split(",") if n.strip()]
    try:
        return sorted({relations.index(name.strip(), "relation") for name in names})
    except QueryError as error:
        raise GraphError(
            f"That relation cannot be held out. {error} The graph has {some(relations.ids, 30)}."
        ) from error


def eligible(triples: Triples, relations: Sequence[int]) -> Mask:
    return np.isin(triples[:, 1], relations) if relations else np.ones(len(triples), bool)


def split(
    triples: Triples,
    sides: Sides,
    wanted: tuple[int, int],
    relations: Sequence[int],
    seed: int,
    both_ways: Sequence[int] = (),
) -> Sides:
    """Decide the OPEN triples, holding out about `wanted` for valid and test, or what can be.

    Only the given relations are drawn from, or all if there are none. The result depends on the
    order of `triples`, so callers sort them. In the relations of `both_ways`, which have
    undirected edges, a triple always stays with its reverse.
    """
    if seed < 0:
        raise GraphError(f"The seed is {seed}, but must not be negative.")
    groups = _groups(triples, relations, both_ways)
    size = len(triples)
    # A new triple joins the split of an earlier one that implies it.
    settled = np.full(size, OPEN, np.int8)
    np.minimum.at(settled, groups, sides)
    sides = np.where(sides == OPEN, settled[groups], sides)

    drawable = np.zeros(size, bool)
    drawable[groups[(sides == OPEN) & eligible(triples, relations)]] = True
    sides[(sides == OPEN) & ~drawable[groups]] = TRAIN

    # Groups are drawn in a random order. Each entity and relation pins the last group that
    # names it to train, unless a triple that is in train for certain names it too.
    order = np.random.default_rng(seed).permutation(size)
    turn = np.empty(size, np.int64)
    turn[order] = np.arange(size)
    turns = turn[groups]
    turns[sides != OPEN] = -1
    turns[sides == TRAIN] = size
    for columns in ((0, 2), (1,)):
        last = np.full(max(triples[:, column].max() for column in columns) + 1, -1)
        for column in columns:
            np.maximum.at(last, triples[:, column], turns)
        drawable[order[last[(last >= 0) & (last < size)]]] = False

    drawn = order[drawable[order]]
    sizes = np.bincount(groups, minlength=size)[drawn]
    starts = np.cumsum(sizes) - sizes
    scale = min(1.0, sizes.sum() / max(sum(wanted), 1))
    to_valid = starts < wanted[0] * scale
    to_test = ~to_valid & (starts < sizes[to_valid].sum() + wanted[1] * scale)
    outcome = np.full(size, TRAIN, np.int8)
    outcome[drawn[to_valid]], outcome[drawn[to_test]] = VALID, TEST
    return np.where(sides == OPEN, outcome[groups], sides)


def describe(sides: Sides, wanted: tuple[int, int], noun: str, seed: int) -> list[str]:
    held = [int((sides == side).sum()) for side in (VALID, TEST)]
    parts = [f"{held[i]:,} for {SPLITS[i + 1]}" for i in (0, 1) if wanted[i] or held[i]]
    if not parts:
        return []
    notes = [f"Of {count(len(sides), noun)}, held out {' and '.join(parts)}, with seed {seed}."]
    if sum(held) < sum(wanted):
        notes.append(
            f"The graph is sparse: only {sum(held):,} of the {sum(wanted):,} triples wanted could "
            "be held out while every entity and relation stays in train."
        )
    return notes


def _groups(triples: Triples, relations: Sequence[int], both_ways: Sequence[int]) -> Rows:
    """Per triple, the row of the first triple that it must stay with, or its own."""
    redundancy = Redundancy(triples)
    rules = redundancy.rules
    binding = rules.confidence >= TOGETHER
    if relations:
        # Other relations' triples leave train only as the mirror of a chosen one.
        chosen = np.isin(rules.conclusion, relations)
        binding &= chosen & (rules.reversed | np.isin(rules.premise, relations))
    binding |= (rules.premise == rules.conclusion) & np.isin(rules.premise, both_ways)
    matches = [batch for batch in redundancy.matches(binding) if len(batch[0])]
    groups = np.arange(len(triples))
    changed = True
    while changed:
        before = groups.copy()
        for premises, conclusions, _ in matches:
            np.minimum.at(groups, premises, groups[conclusions])
            np.minimum.at(groups, conclusions, groups[premises])
        changed = not np.array_equal(groups, before)
    return groups

"""Which split each of an update's new triples goes to."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kgmodels.graph import splitting, timeline
from kgmodels.graph.graph import HELD_OUT, ROLES, SPLITS, Graph, Split, Triples
from kgmodels.graph.keys import among
from kgmodels.graph.rdf_types import RDF_TYPE
from kgmodels.graph.sizes import SHARE, size_among
from kgmodels.graph.splitting import INFERENCE, OPEN, TRAIN, Mask, Sides


def with_first_sides(rows: pl.DataFrame, graph: Graph, notes: list[str]) -> pl.DataFrame:
    """The distinct triples, each with its `side`: OPEN for those that are yet to be drawn."""
    date = pl.col("date").min() if "date" in rows.columns else pl.lit(None, pl.Float64)
    new = rows.group_by(ROLES).agg(date=date)
    if graph.is_inductive:
        notes += ["The new triples went to the inference graph."] * bool(len(new))
        return new.with_columns(side=INFERENCE)
    if graph.split_by == "random":
        is_type = pl.col("relation").eq(RDF_TYPE) & (not graph.held_out)
        return new.with_columns(side=pl.when(is_type).then(TRAIN).otherwise(OPEN))
    dates, starts = new["date"].to_numpy(), timeline.starts_of(graph)
    eligible = new["relation"].is_in(graph.held_out).to_numpy() | (not graph.held_out)
    sides = timeline.sides_by_date(dates, eligible, starts)
    notes += timeline.describe(sides, dates, starts, "new triple") * bool(len(new))
    return new.with_columns(side=sides)


def place_new(
    triples: Triples,
    sides: Sides,
    chosen: list[int],
    both_ways: Sequence[int],
    earlier: Graph,
    seed: int,
    notes: list[str],
) -> Sides:
    new = sides == OPEN
    if not new.any():
        return sides
    wanted = _wanted(sides, splitting.eligible(triples, chosen), earlier)
    sides = splitting.split(triples, sides, wanted, chosen, seed, both_ways)
    if given := [split for split in SPLITS[1:] if split not in earlier.drawn]:
        sides[new & np.isin(sides, [SPLITS.index(split) for split in given])] = TRAIN
        notes.append(f"No new triple went to {' or '.join(given)}: given splits stay as they are.")
    # A new relation whose few triples all mirror held-out ones must still be in train.
    learned = np.unique(triples[sides == TRAIN, 1])
    sides[new & ~among(triples[:, 1], learned)] = TRAIN
    notes += splitting.describe(sides[new], wanted, "new triple", seed)
    return sides


def _wanted(sides: Sides, eligible: Mask, earlier: Graph) -> tuple[int, int]:
    """How many of the OPEN triples should go to valid and to test."""
    counts = np.bincount(sides[eligible], minlength=OPEN + 1).tolist()

    def more(split: Split) -> float:
        side = SPLITS.index(split)
        if split in earlier.sizes:  # Mirrors count towards a size, as when it was first drawn.
            size = size_among(sum(counts), earlier.sizes[split])
            return max(size - int((sides == side).sum()), 0)
        share = counts[side] / sum(counts[:OPEN]) if counts[side] else SHARE
        return float(share * counts[OPEN] * (split in earlier.drawn))

    valid, test = map(more, HELD_OUT)
    scale = min(1.0, counts[OPEN] / max(valid + test, 1))
    return round(valid * scale), round(test * scale)

"""A graph's next version. The earlier one is not touched, and its triples keep their split."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kgmodels.errors import GraphError, QueryError
from kgmodels.graph import splitting, unseen
from kgmodels.graph.graph import HELD_OUT, ROLES, SPLITS, Graph, Split, Triples
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.graph.negatives import with_negatives
from kgmodels.graph.numbering import number, vocabularies
from kgmodels.graph.reading.facts import code_columns, named_triples
from kgmodels.graph.reading.headers import Columns
from kgmodels.graph.reading.sources import MAX_NAME_LENGTH, Reading, Source, read_sources
from kgmodels.graph.sizes import SHARE, size_among
from kgmodels.graph.splitting import OPEN, TEST, TRAIN, VALID, Mask, Sides
from kgmodels.graph.vocabulary import Vocabulary
from kgmodels.graph.wording import count, some


def update_graph(
    graph: Graph,
    add: Source | None = None,
    remove: Source | None = None,
    entities: Source | None = None,
    *,
    remove_entities: Sequence[str] = (),
    remove_relations: Sequence[str] = (),
    columns: Columns | None = None,
    seed: int = 0,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
) -> Graph:
    """Remove, then add. `add` and `remove` hold triples, in any form that `load_graph` reads.

    Entities and relations come with the triples that name them, and take theirs along when
    removed. Either may be named by its label. New triples are held out to keep the sizes that were
    chosen, or else the earlier proportions, but never in a split that was given. False triples
    stay, unless they are removed, added as facts, or lose an entity or relation.
    """
    numbered = np.concatenate([graph.triples(split) for split in SPLITS])
    old = named_triples(graph).with_columns(
        side=np.repeat([TRAIN, VALID, TEST], [len(graph.triples(split)) for split in SPLITS])
    )
    sources = {"add": add, "remove": remove, "entities": entities}
    reading = read_sources(sources, columns, max_bytes, max_name_length, graph)
    notes = reading.notes
    added, unwanted = (_distinct(reading, role, old, notes) for role in ("add", "remove"))

    gone = _naming(graph, numbered, remove_entities, remove_relations) | _in(old, unwanted)
    kept = old.filter(~gone | _in(old, added))
    new = added.filter(~_in(added, old))
    were_false = {split: named_triples(graph, graph.negatives(split)) for split in HELD_OUT}
    false = {split: rows.filter(~_in(rows, unwanted)) for split, rows in were_false.items()}
    false["train"] = reading.false("add")
    no_longer_false = int(_in(unwanted, pl.concat(were_false.values())).sum())
    if no_longer_false:
        notes.append(f"Removed {count(no_longer_false, 'false triple')}.")
    if absent := int((~_in(unwanted, old)).sum()) - no_longer_false:
        notes.append(f"Did not find {count(absent, 'triple')} that should be removed.")
    if len(new) < len(added):
        notes.append(f"Already had {count(len(added) - len(new), 'triple')} of those to add.")
    if kept.is_empty() and new.is_empty():
        raise GraphError("This update would remove every triple.")

    entity_ids, relation_ids, arrays = number([code_columns(kept), code_columns(new)])
    earlier = graph.entities, graph.relations
    names = vocabularies(entity_ids, relation_ids, reading, notes, earlier)
    same_facts = len(kept) == len(old) and new.is_empty()
    if not same_facts:
        notes.append(f"Added {count(len(new), 'triple')} and removed {len(old) - len(kept):,}.")
    notes += _changes(graph.entities, entity_ids, "entity", "entities")
    notes += _changes(graph.relations, relation_ids, "relation", "relations")

    triples = np.concatenate(arrays)
    sides = np.concatenate([kept["side"].to_numpy(), np.full(len(new), OPEN)]).astype(np.int8)
    order = np.argsort(TripleKeys(*map(len, names)).of(triples))
    triples, sides = triples[order], sides[order]
    chosen = [position for position in names[1].positions(graph.held_out) if position >= 0]
    if graph.held_out and not chosen:
        raise GraphError(f"This update would remove all of the held-out {some(graph.held_out)}.")
    sides = _place_new(triples, sides, chosen, graph, seed, notes)
    train, valid, test = (triples[sides == side] for side in (TRAIN, VALID, TEST))
    if not len(train):
        raise GraphError("This update would leave no triple in train.")
    held_out = tuple(names[1].ids[position] for position in chosen)
    updated = Graph(
        *names, train, valid, test, tuple(notes), held_out, drawn=graph.drawn, sizes=graph.sizes
    )
    updated = with_negatives(updated, false, seed)
    if same_facts and _same_otherwise(graph, updated):
        raise GraphError(" ".join(["This update would change nothing.", *updated.notes]))
    return unseen.warned(updated)


def _same_otherwise(graph: Graph, updated: Graph) -> bool:
    return updated.entities.as_json() == graph.entities.as_json() and all(
        np.array_equal(graph.negatives(split), updated.negatives(split)) for split in HELD_OUT
    )


def _distinct(reading: Reading, role: str, old: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    if role not in reading.facts:
        return old.select(ROLES).clear()
    facts = reading.facts[role]
    triples = facts.triples.select(ROLES).unique()
    if repeats := len(facts.triples) - len(triples):
        notes.append(f"{facts.name}: merged {count(repeats, 'duplicate triple')}.")
    return triples


def _in(triples: pl.DataFrame, others: pl.DataFrame) -> Mask:
    if len(triples) < len(others):  # A few new triples need no index of all the old ones.
        others = others.filter(pl.col("head").is_in(triples["head"].implode()))
    marked = others.select(*ROLES, found=True)
    joined = triples.join(marked, on=ROLES, how="left", maintain_order="left")
    return joined["found"].is_not_null().to_numpy()


def _naming(
    graph: Graph, triples: Triples, entities: Sequence[str], relations: Sequence[str]
) -> Mask:
    def positions(names: Sequence[str], vocabulary: Vocabulary, kind: str) -> list[int]:
        try:
            return [
                vocabulary.index(n, kind) for n in ([names] if isinstance(names, str) else names)
            ]
        except QueryError as error:
            raise GraphError(f"That {kind} cannot be removed. {error}") from error

    named: Mask = np.isin(triples[:, 1], positions(relations, graph.relations, "relation"))
    named |= np.isin(triples[:, ::2], positions(entities, graph.entities, "entity")).any(axis=1)
    return named


def _changes(before: Vocabulary, after: pl.Series, noun: str, plural: str) -> list[str]:
    notes, earlier = [], pl.Series(before.ids)
    for verb, ours, theirs in (("Gained", after, earlier), ("Lost", earlier, after)):
        if only := ours.filter(~ours.is_in(theirs.implode())).to_list():
            notes.append(f"{verb} {count(len(only), noun, plural)}: {some(only, 3)}.")
    return notes


def _place_new(
    triples: Triples,
    sides: Sides,
    chosen: list[int],
    earlier: Graph,
    seed: int,
    notes: list[str],
) -> Sides:
    new = sides == OPEN
    if not new.any():
        return sides
    wanted = _wanted(sides, splitting.eligible(triples, chosen), earlier)
    sides = splitting.split(triples, sides, wanted, chosen, seed)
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

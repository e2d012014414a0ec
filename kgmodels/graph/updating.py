"""A graph's next version. The earlier one is not touched, and its triples keep their split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from kgmodels.errors import GraphError, QueryError
from kgmodels.graph import placing, rdf_types, unseen
from kgmodels.graph.changes import as_facts, numbered
from kgmodels.graph.describing import vocabularies
from kgmodels.graph.graph import HELD_OUT, ROLES, Graph, Shared, Triples
from kgmodels.graph.keys import TripleKeys
from kgmodels.graph.negatives import with_negatives
from kgmodels.graph.numbering import details, number
from kgmodels.graph.reading.facts import code_columns, named_triples
from kgmodels.graph.reading.headers import Columns
from kgmodels.graph.reading.merging import undirected_relations
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.reading.sources import MAX_NAME_LENGTH, Reading, Source, read_sources
from kgmodels.graph.splitting import INFERENCE, LEFT_OUT, TEST, TRAIN, VALID, Mask
from kgmodels.graph.vocabulary import Vocabulary
from kgmodels.graph.wording import count, some

SIDES = {"train": TRAIN, "valid": VALID, "test": TEST, "inference": INFERENCE}


def update_graph(
    graph: Graph,
    add: Source | None = None,
    remove: Source | None = None,
    entities: Source | None = None,
    *,
    remove_entities: Sequence[str] = (),
    remove_relations: Sequence[str] = (),
    columns: Columns | None = None,
    weight_column: str | int | None = None,
    date_column: str | int | None = None,
    seed: int = 0,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
) -> Graph:
    """Remove, then add. `add` and `remove` hold triples, in any form that `load_graph` reads.

    Entities and relations come with the triples that name them, and take theirs along when
    removed. Either may be named by its label. New triples are held out to keep the sizes that were
    chosen, or else the earlier proportions, but never in a split that was given. False triples
    stay, unless they are removed, added as facts, or lose an entity or relation. An inductive
    dataset's new triples go to its inference graph.
    """
    sources = {"add": add, "remove": remove, "entities": entities}
    options = EdgeOptions(weight_column, date_column).continuing(graph)
    reading = read_sources(sources, columns, max_bytes, max_name_length, graph, options)
    return unseen.warned(build_update(graph, reading, remove_entities, remove_relations, seed))


def build_update(
    graph: Graph,
    reading: Reading,
    remove_entities: Sequence[str],
    remove_relations: Sequence[str],
    seed: int,
) -> Graph:
    sizes = [len(graph.arrays[name]) for name in SIDES]
    old = named_triples(graph).with_columns(side=np.repeat(list(SIDES.values()), sizes))
    notes = reading.notes
    added, unwanted = (_rows(reading, role, old, notes) for role in ("add", "remove"))

    gone = _naming(graph, graph.facts, remove_entities, remove_relations) | _in(old, unwanted)
    kept = old.filter(~gone | _in(old, added))
    # What only an inductive dataset's train has is new to its inference graph.
    had = _in(added, old.filter(pl.col("side") != TRAIN) if graph.is_inductive else old)
    if had.any():
        notes.append(
            f"Already had {count(_distinct(added.filter(had)), 'triple')} of those to add."
        )
    new = placing.with_first_sides(added.filter(~had), graph, notes)
    added = added.filter(had | _in(added, new.filter(pl.col("side") != LEFT_OUT)))
    new = new.filter(pl.col("side") != LEFT_OUT)
    false = _false(graph, reading, old, unwanted, notes)
    if kept.is_empty() and new.is_empty():
        raise GraphError("This update would remove every triple.")

    entity_ids, relation_ids, arrays = number(list(map(code_columns, (kept, new, added))))
    earlier = rdf_types.stated_apart(graph), graph.relations
    names = vocabularies(entity_ids, relation_ids, reading, notes, earlier)
    same_facts = len(kept) == len(old) and new.is_empty()
    if not same_facts:
        notes.append(f"Added {count(len(new), 'triple')} and removed {len(old) - len(kept):,}.")
    notes += _changes(graph.entities, entity_ids, "entity", "entities")
    notes += _changes(graph.relations, relation_ids, "relation", "relations")

    stated = details(*names, [added], [arrays.pop()])
    triples = np.concatenate(arrays)
    sides = np.concatenate([kept["side"].to_numpy(), new["side"].to_numpy()]).astype(np.int8)
    order = np.argsort(TripleKeys(*map(len, names)).of(triples))
    triples, sides = triples[order], sides[order]
    chosen = [position for position in names[1].positions(graph.held_out) if position >= 0]
    if graph.held_out and not chosen:
        raise GraphError(f"This update would remove all of the held-out {some(graph.held_out)}.")
    both_ways = names[1].positions(undirected_relations(reading.facts, "some")).tolist()
    sides = placing.place_new(triples, sides, chosen, both_ways, graph, seed, notes)
    splits: dict[str, Any] = {name: triples[sides == side] for name, side in SIDES.items()}
    for name in ("train", "inference"):
        if len(graph.arrays[name]) and not len(splits[name]):
            raise GraphError(f"This update would leave no triple in {name}.")
    first_met = set(undirected_relations(reading.facts, "all")).difference(graph.relations.ids)
    updated = replace(
        graph,
        entities=names[0],
        relations=names[1],
        **splits,
        notes=tuple(notes),
        held_out=tuple(names[1].ids[position] for position in chosen),
        shared=Shared(),
        undirected=tuple(sorted(first_met.union(graph.undirected).intersection(names[1].ids))),
        valid_negatives=triples[:0],
        test_negatives=triples[:0],
        rejected=_still_rejected(graph, added, *names),
    )
    updated = _with_details(rdf_types.with_types(updated), replace(updated, **stated))
    updated = with_negatives(updated, false, seed)
    if same_facts and _same_otherwise(graph, updated):
        raise GraphError(" ".join(["This update would change nothing.", *updated.notes]))
    return updated


def _false(
    graph: Graph, reading: Reading, old: pl.DataFrame, unwanted: pl.DataFrame, notes: list[str]
) -> dict[Any, pl.DataFrame]:
    """The false triples that stay or come, by split."""
    were_false = {split: named_triples(graph, graph.negatives(split)) for split in HELD_OUT}
    false = {split: rows.filter(~_in(rows, unwanted)) for split, rows in were_false.items()}
    false["train"] = reading.false("add")
    no_longer_false = _distinct(unwanted.filter(_in(unwanted, pl.concat(were_false.values()))))
    if no_longer_false:
        notes.append(f"Removed {count(no_longer_false, 'false triple')}.")
    if absent := _distinct(unwanted.filter(~_in(unwanted, old))) - no_longer_false:
        notes.append(f"Did not find {count(absent, 'triple')} that should be removed.")
    return false


def _still_rejected(
    graph: Graph, added: pl.DataFrame, entities: Vocabulary, relations: Vocabulary
) -> Triples:
    others = graph.rejected[~_in(named_triples(graph, graph.rejected), added)]
    triples = numbered(as_facts(graph, others), entities, relations)
    return triples[(triples >= 0).all(1)]


def _with_details(graph: Graph, stated: Graph) -> Graph:
    """A new weight replaces the earlier one, and a fact keeps its first date."""
    if not (graph.weights or graph.dates or stated.weights or stated.dates):
        return graph
    facts = graph.facts
    weights = stated.weights_of(facts)
    return graph.with_details(
        weights=np.where(np.isnan(weights), graph.weights_of(facts), weights),
        dates=np.fmin(graph.dates_of(facts), stated.dates_of(facts)),
    )


def _same_otherwise(graph: Graph, updated: Graph) -> bool:
    """Facts that were added live stand at the end, so names are compared by id."""
    earlier = graph.entities.take(graph.entities.positions(updated.entities.ids))
    return (
        updated.entities.as_json() == earlier.as_json()
        and all(
            set(as_facts(graph, graph.negatives(s))) == set(as_facts(updated, updated.negatives(s)))
            for s in HELD_OUT
        )
        and updated.has_details_of(graph)
    )


def _rows(reading: Reading, role: str, old: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A role's triples, with their repeats."""
    if role not in reading.facts:
        return old.select(ROLES).clear()
    facts = reading.facts[role]
    own = facts.triples.drop_nulls("line")
    if repeats := len(own) - _distinct(own):
        notes.append(f"{facts.name}: merged {count(repeats, 'duplicate triple')}.")
    return facts.triples


def _distinct(triples: pl.DataFrame) -> int:
    return len(triples.select(ROLES).unique())


def _in(triples: pl.DataFrame, others: pl.DataFrame) -> Mask:
    if len(triples) < len(others):  # A few new triples need no index of all the old ones.
        others = others.filter(pl.col("head").is_in(triples["head"].implode()))
    marked = others.select(*ROLES, found=True).unique()
    joined = triples.select(ROLES).join(marked, on=ROLES, how="left", maintain_order="left")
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

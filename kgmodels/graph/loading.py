"""From users' files to a graph: read, number, drop repeats, and make the missing splits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph import negatives, rdf_types, splitting, timeline, unseen
from kgmodels.graph.changes import FACTS, with_entities
from kgmodels.graph.describing import vocabularies
from kgmodels.graph.graph import HELD_OUT, NEGATIVES, SPLITS, Graph, Shared, Split, SplitBy
from kgmodels.graph.keys import Keys, TripleKeys, among
from kgmodels.graph.numbering import details, number
from kgmodels.graph.reading.files import Upload
from kgmodels.graph.reading.headers import Columns
from kgmodels.graph.reading.merging import undirected_relations
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.reading.sources import MAX_NAME_LENGTH, Reading, Source, read_sources
from kgmodels.graph.sizes import Sizes, chosen_sizes, wanted_counts
from kgmodels.graph.splitting import LEFT_OUT, OPEN, TRAIN
from kgmodels.graph.wording import count, some

__all__ = ["Columns", "Source", "TooLargeError", "Upload", "build_graph", "load_graph"]


def load_graph(
    train: Source,
    valid: Source | None = None,
    test: Source | None = None,
    entities: Source | None = None,
    *,
    inference: Source | None = None,
    valid_negatives: Source | None = None,
    test_negatives: Source | None = None,
    columns: Columns | None = None,
    undirected: bool = False,
    weight_column: str | int | None = None,
    date_column: str | int | None = None,
    min_weight: float | None = None,
    hold_out: str | Sequence[str] = (),
    valid_size: float | None = None,
    test_size: float | None = None,
    split_by: SplitBy = "random",
    seed: int = 0,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
) -> Graph:
    """Read a graph from files, a folder or archive, data frames, NetworkX or lists of triples.

    A missing valid or test split is drawn from train, with `seed` or by time, and only from the
    relations in `hold_out` if it names any. Its size is a share below 1, a count, or 0 for none.
    `entities` gives labels, descriptions, types and attributes, and the negatives are triples known
    to be false. Held-out triples are predicted from `inference` in place of train, if given.
    `columns` names the head, relation and tail columns where the header is not a usual one.
    """
    sizes = chosen_sizes(valid_size, test_size)
    if split_by not in get_args(SplitBy):
        raise GraphError(f"`split_by` is {split_by!r}, but must be random or time.")
    sources = {"train": train, "valid": valid, "test": test, "inference": inference}
    sources |= {"valid_negatives": valid_negatives, "test_negatives": test_negatives}
    sources["entities"] = entities
    options = EdgeOptions(weight_column, date_column, min_weight, undirected, split_by)
    reading = read_sources(sources, columns, max_bytes, max_name_length, options=options)
    return unseen.warned(build_graph(reading, hold_out, sizes, seed))


def build_graph(reading: Reading, hold_out: str | Sequence[str], sizes: Sizes, seed: int) -> Graph:
    notes = reading.notes
    graph = _as_given(reading, notes)
    if reading.options.min_weight is not None and not graph.weights:
        raise GraphError("`min_weight` is set, but no column has weights. Set `weight_column`.")
    chosen = splitting.chosen_relations(graph.relations, hold_out)
    drawn = tuple(split for split in HELD_OUT if not len(graph.triples(split)))
    if not drawn and (chosen or graph.split_by == "time"):
        what = "Relations can be held out" if chosen else "Facts can be split by time"
        raise GraphError(f"{what} only where kgmodels makes the split. Give train alone.")
    held_out = tuple(graph.relations.ids[relation] for relation in chosen)
    graph = replace(graph, held_out=held_out, drawn=drawn, sizes=sizes)
    graph = _with_drawn(graph, undirected_relations(reading.facts, "some"), seed, notes)
    notes += unseen.describe_inductive(graph)
    graph = rdf_types.with_types(replace(graph, notes=tuple(notes)))
    unseen.refuse_unlearnable(graph)
    for role in reading.facts.keys() & NEGATIVES.values():
        negatives.refuse_unrelated(graph, reading.facts[role])
    false = {split: reading.false(split) for split in SPLITS}
    return negatives.with_negatives(graph, false, seed)


def _as_given(reading: Reading, notes: list[str]) -> Graph:
    given = {role: reading.facts[role] for role in FACTS if role in reading.facts}
    entity_ids, relation_ids, arrays = number([facts.coded for facts in given.values()])
    entities, relations = vocabularies(entity_ids, relation_ids, reading, notes)
    values = details(entities, relations, [facts.triples for facts in given.values()], arrays)
    coder = TripleKeys(len(entities), len(relations))
    keys: dict[str, Keys] = dict.fromkeys(FACTS, np.zeros(0, np.int64))
    for role, facts in given.items():
        # Taken off the list, so that splitting can use their memory again.
        rows = arrays.pop(0)
        keys[role] = coder.distinct(rows)
        own = len(facts.triples) - facts.triples["line"].null_count()
        distinct = len(keys[role] if own == len(rows) else coder.distinct(rows[:own]))
        if repeats := own - distinct:
            notes.append(f"{facts.name}: merged {count(repeats, 'duplicate triple')}.")
    if not len(keys["train"]):
        raise GraphError(f"{reading.facts['train'].name} holds no triples.")
    shared = Shared(
        valid_in_train=_drop_shared(keys, "valid", "train", notes),
        test_in_train=_drop_shared(keys, "test", "train", notes),
        valid_in_test=_drop_shared(keys, "valid", "test", notes),
    )
    for split in HELD_OUT:
        _drop_shared(keys, split, "inference", notes)
    numbered: dict[str, Any] = {role: coder.triples(keys[role]) for role in FACTS}
    return Graph(
        entities,
        relations,
        **numbered,
        **values,
        shared=shared,
        undirected=undirected_relations(reading.facts, "all"),
        split_by=reading.options.split_by,
        min_weight=reading.options.min_weight,
    )


def _drop_shared(keys: dict[str, Keys], split: Split, keeper: str, notes: list[str]) -> int:
    shared = among(keys[split], keys[keeper])
    keys[split] = keys[split][~shared]
    if dropped := int(shared.sum()):
        notes.append(f"Dropped {count(dropped, 'triple')} from {split} that {keeper} also holds.")
    return dropped


def _with_drawn(graph: Graph, mirrored: Sequence[str], seed: int, notes: list[str]) -> Graph:
    """An inductive dataset's test comes out of its inference graph, and valid then does too."""
    source = "inference" if graph.is_inductive and "test" in graph.drawn else "train"
    pool, chosen = graph.arrays[source], graph.relations.positions(graph.held_out).tolist()
    eligible = splitting.eligible(pool, chosen)
    sides = np.full(len(pool), OPEN, np.int8)
    if graph.split_by == "random" and not chosen:
        sides[rdf_types.needed_as_types(pool, graph.relations)] = TRAIN
    if graph.is_inductive and graph.drawn:  # Nothing is held out that the other graph also has.
        other = graph.inference if source == "train" else graph.train
        coder = TripleKeys(len(graph.entities), len(graph.relations))
        sides[among(coder.of(pool), coder.distinct(other))] = TRAIN
    wanted = wanted_counts(int((eligible & (sides == OPEN)).sum()), graph.sizes, graph.drawn)
    if not graph.drawn:
        return graph
    if graph.split_by == "time":
        dates = np.where(sides == OPEN, graph.dates_of(pool), np.nan)
        starts = timeline.starts_for(dates[eligible], wanted)
        sides = timeline.sides_by_date(dates, eligible, starts)
        notes += timeline.describe(sides, dates, starts, "triple")
    else:
        both_ways = graph.relations.positions(mirrored).tolist()
        sides = splitting.split(pool, sides, wanted, chosen, seed, both_ways)
        notes += splitting.describe(sides, wanted, "triple", seed)
    if chosen:
        notes.append(f"Only triples of {some(graph.held_out)}, and their mirrors, are held out.")
    splits: dict[str, Any] = {split: pool[sides == SPLITS.index(split)] for split in graph.drawn}
    splits[source] = pool[sides == TRAIN]
    graph = replace(graph, **splits)
    if (sides == LEFT_OUT).any():
        named = np.bincount(graph.facts[:, ::2].ravel(), minlength=len(graph.entities))
        return with_entities(graph, named > 0)
    return graph

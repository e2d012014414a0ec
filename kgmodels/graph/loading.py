"""From users' files to a graph: read, number, drop repeats, and make the missing splits."""

from collections.abc import Sequence

import numpy as np

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph import negatives, splitting, unseen
from kgmodels.graph.graph import NEGATIVES, SPLITS, Graph, Shared, Split
from kgmodels.graph.keys import Keys, TripleKeys, among
from kgmodels.graph.numbering import number, vocabularies
from kgmodels.graph.reading.files import Upload
from kgmodels.graph.reading.headers import Columns
from kgmodels.graph.reading.sources import MAX_NAME_LENGTH, Reading, Source, read_sources
from kgmodels.graph.sizes import Sizes, chosen_sizes, wanted_counts
from kgmodels.graph.wording import count, some

__all__ = ["Columns", "Source", "TooLargeError", "Upload", "build_graph", "load_graph"]


def load_graph(
    train: Source,
    valid: Source | None = None,
    test: Source | None = None,
    entities: Source | None = None,
    *,
    valid_negatives: Source | None = None,
    test_negatives: Source | None = None,
    columns: Columns | None = None,
    hold_out: str | Sequence[str] = (),
    valid_size: float | None = None,
    test_size: float | None = None,
    seed: int = 0,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
) -> Graph:
    """Read a graph from files, a folder or archive of splits, data frames or lists of triples.

    A missing valid or test split is drawn from train with `seed`, and only from the relations
    in `hold_out` if it names any. Its size is a share below 1, a count, or 0 for none.
    `entities` gives labels and descriptions, and the negatives are triples known to be false.
    `columns` names the head, relation and tail columns where the header is not a usual one.
    """
    sizes = chosen_sizes(valid_size, test_size)
    sources = {"train": train, "valid": valid, "test": test, "entities": entities}
    sources |= {"valid_negatives": valid_negatives, "test_negatives": test_negatives}
    reading = read_sources(sources, columns, max_bytes, max_name_length)
    return unseen.warned(build_graph(reading, hold_out, sizes, seed))


def build_graph(reading: Reading, hold_out: str | Sequence[str], sizes: Sizes, seed: int) -> Graph:
    notes = reading.notes
    given = {split: reading.facts[split] for split in SPLITS if split in reading.facts}
    entity_ids, relation_ids, arrays = number([facts.coded for facts in given.values()])
    entities, relations = vocabularies(entity_ids, relation_ids, reading, notes)
    coder = TripleKeys(len(entities), len(relations))
    keys: dict[Split, Keys] = dict.fromkeys(SPLITS, np.zeros(0, np.int64))
    for split, facts in given.items():
        # Taken off the list, so that splitting can use their memory again.
        keys[split] = coder.distinct(arrays.pop(0))
        if repeats := len(facts.triples) - len(keys[split]):
            notes.append(f"{facts.name}: merged {count(repeats, 'duplicate triple')}.")
    if not len(keys["train"]):
        raise GraphError(f"{reading.facts['train'].name} holds no triples.")
    shared = Shared(
        valid_in_train=_drop_shared(keys, "valid", "train", notes),
        test_in_train=_drop_shared(keys, "test", "train", notes),
        valid_in_test=_drop_shared(keys, "valid", "test", notes),
    )
    splits = {split: coder.triples(keys[split]) for split in SPLITS}

    chosen = splitting.chosen_relations(relations, hold_out)
    held_out = tuple(relations.ids[relation] for relation in chosen)
    missing = tuple(split for split in SPLITS if not len(keys[split]))
    if chosen and not missing:
        raise GraphError(
            "Relations can be held out only where kgmodels makes the split. Give train alone."
        )
    pool = splits["train"]
    wanted = wanted_counts(int(splitting.eligible(pool, chosen).sum()), sizes, missing)
    if missing:
        sides = np.full(len(pool), splitting.OPEN, np.int8)
        sides = splitting.split(pool, sides, wanted, chosen, seed)
        for split in ("train", *missing):
            splits[split] = pool[sides == SPLITS.index(split)]
        notes += splitting.describe(sides, wanted, "triple", seed)
        if chosen:
            notes.append(f"Only triples of {some(held_out)}, and their mirrors, are held out.")
    train, valid, test = splits.values()
    graph = Graph(
        entities, relations, train, valid, test, tuple(notes), held_out, shared, missing, sizes
    )
    unseen.refuse_unlearnable(graph)
    for role in reading.facts.keys() & NEGATIVES.values():
        negatives.refuse_unrelated(graph, reading.facts[role])
    false = {split: reading.false(split) for split in SPLITS}
    return negatives.with_negatives(graph, false, seed)


def _drop_shared(keys: dict[Split, Keys], split: Split, keeper: Split, notes: list[str]) -> int:
    shared = among(keys[split], keys[keeper])
    keys[split] = keys[split][~shared]
    if dropped := int(shared.sum()):
        notes.append(f"Dropped {count(dropped, 'triple')} from {split} that {keeper} also holds.")
    return dropped

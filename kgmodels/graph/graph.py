"""A knowledge graph: two vocabularies and three splits of numbered triples."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from kgmodels.errors import CheckpointError
from kgmodels.graph.details import FactValues, Values, fact_values
from kgmodels.graph.vocabulary import Vocabulary

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = ("train", "valid", "test")
HELD_OUT = SPLITS[1:]
NEGATIVES = {split: f"{split}_negatives" for split in HELD_OUT}
"""What each split's false triples are called: as a field, a file and an argument."""
ROLES = ("head", "relation", "tail")
DETAILS = ("weights", "dates")
SplitBy = Literal["random", "time"]

Triples = NDArray[np.int64]
"""Shape (n, 3): head, relation and tail, as positions in the vocabularies."""

FORMAT_VERSION = 2
_HASHED_AT_ONCE = 2**15


@dataclass(frozen=True)
class GraphStats:
    entities: int
    relations: int
    train: int
    valid: int
    test: int
    described: int
    """Entities that have a description."""
    inference: int = 0


@dataclass(frozen=True)
class Shared:
    """Triples that the given splits had in common. Each was kept in one split only."""

    valid_in_train: int = 0
    test_in_train: int = 0
    valid_in_test: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """No triple stands twice, in one split or across them. Valid and test may be empty."""

    entities: Vocabulary
    relations: Vocabulary
    train: Triples
    valid: Triples
    test: Triples
    notes: tuple[str, ...] = ()
    """What was dropped, merged or decided while reading, for people."""
    held_out: tuple[str, ...] = ()
    """The relations that valid and test were drawn from, if only some were chosen."""
    shared: Shared = Shared()
    drawn: tuple[Split, ...] = ()
    """Those of valid and test that kgmodels drew. The others were given, and never gain triples."""
    sizes: Mapping[Split, float] = field(default_factory=dict)
    """The `valid_size` and `test_size` that were chosen, if any. Updates keep to them."""
    valid_negatives: Triples = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    """Triples that are known to be false, for classification. No split holds one as a fact."""
    test_negatives: Triples = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    inference: Triples = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    """In an inductive dataset, the facts that held-out triples are predicted from, in place of
    train. The vocabulary has the entities of both, and a triple may stand in both."""
    rejected: Triples = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    """Triples that a reviewer turned down. No model proposes them again."""
    weights: FactValues | None = None
    """None if no fact has a weight. `weights_of` reads them."""
    dates: FactValues | None = None
    """None if no fact has a date. `dates_of` reads them."""
    undirected: tuple[str, ...] = ()
    """The relations whose every fact stands in both directions, in the same split."""
    split_by: SplitBy = "random"
    min_weight: float | None = None
    """The threshold that was chosen, if any. Updates keep to it."""

    def triples(self, split: Split) -> Triples:
        return {"train": self.train, "valid": self.valid, "test": self.test}[split]

    def weights_of(self, triples: Triples) -> Values:
        """Each triple's weight as its file gave it, of any sign, or NaN if it has none."""
        return self._values(self.weights, triples)

    def dates_of(self, triples: Triples) -> Values:
        """Each triple's earliest date in seconds since 1970, or NaN if it has none."""
        return self._values(self.dates, triples)

    def _values(self, stored: FactValues | None, triples: Triples) -> Values:
        if stored is None:
            return np.full(len(triples), np.nan)
        return stored.of(triples, self.entities, self.relations)

    def has_details_of(self, other: "Graph") -> bool:
        """Whether that graph gives this one's facts the same weights and dates."""
        facts = self.facts
        return all(
            np.array_equal(self._values(ours, facts), self._values(theirs, facts), equal_nan=True)
            for ours, theirs in ((self.weights, other.weights), (self.dates, other.dates))
            if ours or theirs
        )

    def with_details(self, **values: Values) -> "Graph":
        """With these `weights` or `dates`: one for each of `facts`, or NaN."""
        stored: dict[str, Any] = {
            name: fact_values(self.entities, self.relations, self.facts, column)
            for name, column in values.items()
        }
        return replace(self, **stored)

    @property
    def facts(self) -> Triples:
        """Train, valid, test and the inference graph, in that order."""
        return np.concatenate([self.train, self.valid, self.test, self.inference])

    @property
    def is_inductive(self) -> bool:
        return bool(len(self.inference))

    def predicted_from(self, split: Split) -> Literal["train", "inference"]:
        """The facts that a split is ranked from. An inductive dataset's valid may belong to either
        graph, as GraIL's does to train and ILPC's to inference: to the one with its entities."""
        if not self.is_inductive or split == "train":
            return "train"
        lacking = self._lacking(self.train, split), self._lacking(self.inference, split)
        return "train" if split == "valid" and lacking[0] < lacking[1] else "inference"

    def negatives(self, split: Split) -> Triples:
        return self.arrays.get(f"{split}_negatives", self.train[:0])

    @property
    def has_negatives(self) -> bool:
        return bool(len(self.valid_negatives) or len(self.test_negatives))

    @property
    def arrays(self) -> dict[str, Triples]:
        """Every field that holds numbered triples, by its name."""
        names = (*SPLITS, *NEGATIVES.values(), "inference", "rejected")
        return {name: getattr(self, name) for name in names}

    def named(self, split: Split) -> list[tuple[str, str, str]]:
        """A split's triples as ids."""
        entities, relations = self.entities.ids, self.relations.ids
        return [
            (entities[head], relations[relation], entities[tail])
            for head, relation, tail in self.triples(split).tolist()
        ]

    @cached_property
    def unseen(self) -> NDArray[np.bool_]:
        """For each entity, whether train lacks it."""
        unseen = np.ones(len(self.entities), bool)
        unseen[self.train[:, ::2]] = False
        return unseen

    def unseen_triples(self, split: Split) -> int:
        """How many triples of a split name an entity that the facts it is ranked from lack."""
        return self._lacking(self.arrays[self.predicted_from(split)], split)

    def _lacking(self, facts: Triples, split: Split) -> int:
        is_absent = np.ones(len(self.entities), bool)
        is_absent[facts[:, ::2]] = False
        return int(is_absent[self.triples(split)[:, ::2]].any(axis=1).sum())

    @cached_property
    def stats(self) -> GraphStats:
        return GraphStats(
            entities=len(self.entities),
            relations=len(self.relations),
            train=len(self.train),
            valid=len(self.valid),
            test=len(self.test),
            described=sum(map(bool, self.entities.descriptions)),
            inference=len(self.inference),
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the named facts in each split, whatever their order and numbering.

        Like labels, false triples are no part of it: ranks compare with or without them.
        """
        digest = hashlib.sha256()
        ranks = []
        for vocabulary in (self.entities, self.relations):
            order = sorted(range(len(vocabulary)), key=vocabulary.ids.__getitem__)
            digest.update(json.dumps([vocabulary.ids[i] for i in order]).encode())
            ranks.append(np.argsort(order))
        for split in (*SPLITS, *["inference"] * self.is_inductive):
            heads, relations, tails = self.arrays[split].T
            shape = len(self.entities), len(self.relations), len(self.entities)
            keys = np.ravel_multi_index(
                (ranks[0][tails], ranks[1][relations], ranks[0][heads]), shape
            )
            keys.sort()
            digest.update(f"{split} {len(heads)}".encode())
            for place, size in zip((1, shape[2], shape[1] * shape[2]), shape, strict=True):
                for start in range(0, len(keys), _HASHED_AT_ONCE):
                    column = keys[start : start + _HASHED_AT_ONCE] // place % size
                    digest.update(column.astype("<i8").tobytes())
        return digest.hexdigest()

    def save(self, folder: Path, stem: str = "graph") -> None:
        """Write `graph.safetensors` and `graph.json`. Other files may share the folder."""
        folder.mkdir(parents=True, exist_ok=True)
        arrays = {name: np.ascontiguousarray(rows, np.int32) for name, rows in self.arrays.items()}
        details = {
            name: self._values(stored, self.facts)
            for name in DETAILS
            if (stored := getattr(self, name))
        }
        save_file({**arrays, **details}, folder / f"{stem}.safetensors")
        names = {
            "format": FORMAT_VERSION,
            "entities": self.entities.as_json(),
            "relations": self.relations.as_json(),
            "notes": self.notes,
            "held_out": self.held_out,
            "shared": asdict(self.shared),
            "drawn": self.drawn,
            "sizes": dict(self.sizes),
            "undirected": self.undirected,
            "split_by": self.split_by,
            "min_weight": self.min_weight,
        }
        (folder / f"{stem}.json").write_text(json.dumps(names, ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, folder: Path, stem: str = "graph") -> "Graph":
        try:
            names = json.loads((folder / f"{stem}.json").read_bytes())
            if names["format"] > FORMAT_VERSION:
                raise CheckpointError(
                    f"This graph was saved in format {names['format']}, and this kgmodels reads "
                    f"up to {FORMAT_VERSION}. Upgrade kgmodels."
                )
            arrays = load_file(folder / f"{stem}.safetensors")
            details = {name: arrays.pop(name) for name in DETAILS if name in arrays}
            numbered: dict[str, Any] = {name: a.astype(np.int64) for name, a in arrays.items()}
            graph = cls(
                entities=Vocabulary(**names["entities"]),
                relations=Vocabulary(**names["relations"]),
                notes=tuple(names["notes"]),
                held_out=tuple(names.get("held_out", ())),
                shared=Shared(**names.get("shared", {})),
                drawn=tuple(names.get("drawn", drawn_according_to(names["notes"]))),
                sizes=names.get("sizes", {}),
                undirected=tuple(names.get("undirected", ())),
                split_by=names.get("split_by", "random"),
                min_weight=names.get("min_weight"),
                **numbered,
            )
            return graph.with_details(**details)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise CheckpointError(f"The saved graph is missing or damaged: {error}") from error

    def __repr__(self) -> str:
        stats = self.stats
        return (
            f"Graph({stats.entities:,} entities, {stats.relations:,} relations, "
            f"{stats.train:,} train / {stats.valid:,} valid / {stats.test:,} test triples"
            + (f", {stats.inference:,} for inference)" if self.is_inductive else ")")
        )


def drawn_according_to(notes: Sequence[str]) -> tuple[Split, ...]:
    """Graphs saved before `drawn` existed tell it only in their first version's notes."""
    said = "".join(note for note in notes if re.match(r"Of [\d,]+ triples?, held out ", note))
    return tuple(split for split in SPLITS if f" for {split}" in said)

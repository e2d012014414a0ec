"""The entities or the relations of a graph: their ids and what is known of each, by position."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import AmbiguousNameError, UnknownNameError
from kgmodels.graph.entity_types import EntityTypes
from kgmodels.graph.name_search import NameSearch

SHOWN = 5

Attribute = float | str | None


class Vocabulary:
    def __init__(
        self,
        ids: Sequence[str],
        labels: Sequence[str] | None = None,
        descriptions: Sequence[str] | None = None,
        types: Sequence[Sequence[str]] | None = None,
        attributes: Mapping[str, Sequence[Attribute]] | None = None,
    ) -> None:
        self.ids = list(ids)
        self.labels = (
            self.ids
            if labels is None
            else [label or id_ for id_, label in zip(ids, labels, strict=True)]
        )
        self.descriptions = [""] * len(ids) if descriptions is None else list(descriptions)
        self.types: list[tuple[str, ...]] = (
            [()] * len(ids) if types is None else list(map(tuple, types))
        )
        self.attributes = {name: list(values) for name, values in (attributes or {}).items()}
        """Each attribute's value for every entity. One attribute has only numbers, or only text."""

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, name: str) -> bool:
        return bool(self._matches(name))

    def index(self, name: str, kind: str = "entity") -> int:
        """The position of an id, else of a label, else of either in any letter case."""
        matches = self._matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            ids = [self.ids[i] for i in matches]
            shown = ", ".join(map(repr, ids[: 2 * SHOWN])) + (", …" * (len(ids) > 2 * SHOWN))
            raise AmbiguousNameError(
                f"The {kind} name {name!r} is ambiguous. Use one of these ids: {shown}.", ids
            )
        near = self._search.near(name, SHOWN)
        hint = f" Did you mean {', '.join(map(repr, near))}?" if near else ""
        raise UnknownNameError(f"Unknown {kind} {name[:200]!r}.{hint}", near)

    def labelled(self, name: str) -> list[int]:
        """Those that have this label, in any letter case, beside an id of their own."""
        alike = [i for i in self._search.equal(name) if self.labels[i] != self.ids[i]]
        return [i for i in alike if self.labels[i].casefold() == name.casefold()]

    def search(self, text: str, limit: int) -> list[int]:
        """Type-ahead over ids and labels: whole names, then beginnings, words and parts."""
        return self._search.containing(text, limit)

    def of_type(self, name: str) -> NDArray[np.int64]:
        """The positions of those that have this type, ascending. An unknown type is refused."""
        return self.type_index.entities(name)

    def types_of(self, position: int) -> list[str]:
        """For showing: the rarest first, which is the most specific, then the plainest name."""
        own = self.types[position]
        return sorted(own, key=lambda name: (self.type_index.counts[name], len(name)))

    @cached_property
    def type_index(self) -> EntityTypes:
        """False if nothing has a type."""
        return EntityTypes(self.types)

    def attributes_of(self, position: int) -> dict[str, float | str]:
        """Those that it has a value for."""
        found = ((name, values[position]) for name, values in self.attributes.items())
        return {name: value for name, value in found if value is not None}

    def positions(self, ids: Sequence[str]) -> NDArray[np.int64]:
        """Where each id stands here, or -1. Labels are not consulted."""
        return np.fromiter((self._by_id.get(id_, -1) for id_ in ids), np.int64, len(ids))

    def take(self, positions: NDArray[np.int64]) -> "Vocabulary":
        """Only the names at these positions, in that order."""
        chosen = positions.tolist()

        def taken(values: Sequence[Any]) -> list[Any]:
            return [values[position] for position in chosen]

        columns: list[Sequence[Any]] = [self.ids, self.labels, self.descriptions, self.types]
        ids, labels, descriptions, types = map(taken, columns)
        attributes = {name: taken(values) for name, values in self.attributes.items()}
        return Vocabulary(ids, labels, descriptions, types, attributes)

    def extended(self, ids: Sequence[str]) -> "Vocabulary":
        """With those of these ids that it lacks at the end."""
        new = [id_ for id_ in dict.fromkeys(ids) if id_ not in self._by_id]
        if not new:
            return self
        # Columns and indexes are copied, not built again, which takes seconds for a million names.
        longer = Vocabulary([])
        longer.ids, longer.labels = self.ids + new, self.labels + new
        longer.descriptions = self.descriptions + [""] * len(new)
        longer.types = self.types + [()] * len(new)
        longer.attributes = {key: row + [None] * len(new) for key, row in self.attributes.items()}
        longer._by_id = self._by_id | {id_: place for place, id_ in enumerate(new, len(self))}
        if "_search" in vars(self):
            longer._search = self._search.extended(new, len(self))
        return longer

    def with_types(self, types: list[tuple[str, ...]]) -> "Vocabulary":
        """It shares the other columns, and the indexes of names."""
        retyped = copy(self)
        retyped.types = types
        vars(retyped).pop("type_index", None)
        return retyped

    def as_json(self) -> dict[str, Any]:
        """The constructor's arguments, with nothing that it can work out itself."""
        return {
            "ids": self.ids,
            "labels": None if self.labels == self.ids else self.labels,
            "descriptions": self.descriptions if any(self.descriptions) else None,
            "types": self.types if any(self.types) else None,
            "attributes": self.attributes,
        }

    def _matches(self, name: str) -> list[int]:
        if name in self._by_id:
            return [self._by_id[name]]
        alike = self._search.equal(name)
        return [i for i in alike if self.labels[i] == name] or alike

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _search(self) -> NameSearch:
        return NameSearch(self.ids, self.labels)

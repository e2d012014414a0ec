"""The entities or the relations of a graph: ids, labels and descriptions by position."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import AmbiguousNameError, UnknownNameError
from kgmodels.graph.name_search import NameSearch

SHOWN = 5


class Vocabulary:
    def __init__(
        self,
        ids: Sequence[str],
        labels: Sequence[str] | None = None,
        descriptions: Sequence[str] | None = None,
    ) -> None:
        self.ids = list(ids)
        self.labels = (
            self.ids
            if labels is None
            else [label or id_ for id_, label in zip(ids, labels, strict=True)]
        )
        self.descriptions = [""] * len(ids) if descriptions is None else list(descriptions)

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

    def search(self, text: str, limit: int) -> list[int]:
        """Type-ahead over ids and labels: whole names, then beginnings, words and parts."""
        return self._search.containing(text, limit)

    def positions(self, ids: Sequence[str]) -> NDArray[np.int64]:
        """Where each id stands here, or -1. Labels are not consulted."""
        return np.fromiter((self._by_id.get(id_, -1) for id_ in ids), np.int64, len(ids))

    def as_json(self) -> dict[str, list[str] | None]:
        """The constructor's arguments, with nothing that it can work out itself."""
        return {
            "ids": self.ids,
            "labels": None if self.labels == self.ids else self.labels,
            "descriptions": self.descriptions if any(self.descriptions) else None,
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

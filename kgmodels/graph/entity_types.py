"""Which entities have which type."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import AmbiguousNameError, UnknownNameError
from kgmodels.graph.name_search import NameSearch

_SHOWN = 10


def short_name(name: str) -> str:
    """`Gene` for `biolink:Gene`, and `Person` for `https://schema.org/Person`."""
    return re.split(r"[:/#]", name)[-1] or name


class EntityTypes:
    """Entities share few combinations of types, so most work is done once per combination."""

    def __init__(self, types: Sequence[tuple[str, ...]]) -> None:
        numbers = {combination: number for number, combination in enumerate(dict.fromkeys(types))}
        self.combinations = list(numbers)
        self.combination_of = np.fromiter(map(numbers.__getitem__, types), np.int64, len(types))
        counts: dict[str, int] = {}
        sizes = np.bincount(self.combination_of).tolist()
        for combination, size in zip(self.combinations, sizes, strict=True):
            for name in set(combination):
                counts[name] = counts.get(name, 0) + size
        self.counts = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
        """How many entities have each type, commonest first."""

    def __bool__(self) -> bool:
        return bool(self.counts)

    def named(self, name: str) -> str:
        """The type that a user means: in any letter case, with or without its prefix."""
        if name in self.counts:
            return name
        if not self:
            raise UnknownNameError("This graph's entities have no types. Leave out type.")
        names = list(self.counts)
        search = NameSearch(names, list(map(short_name, names)))
        match [names[position] for position in search.equal(name)]:
            case [only]:
                return only
            case []:
                shown = ", ".join(names[:_SHOWN]) + ", …" * (len(names) > _SHOWN)
                near = search.near(name, 3)
                hint = f" Did you mean {', '.join(map(repr, near))}?" if near else ""
                message = f"Unknown type {name[:200]!r}.{hint} The graph has: {shown}."
                raise UnknownNameError(message, near)
            case several:
                shown = ", ".join(map(repr, several[:_SHOWN]))
                message = f"The type {name!r} is ambiguous. Use one of these: {shown}."
                raise AmbiguousNameError(message, several)

    def entities(self, name: str) -> NDArray[np.int64]:
        """The positions of the entities that have this type, ascending."""
        wanted = self.named(name)
        has_it = np.array([wanted in combination for combination in self.combinations])
        return np.flatnonzero(has_it[self.combination_of])

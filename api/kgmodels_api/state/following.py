"""Keeping a loaded graph or model level with a dataset's newest facts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from kgmodels.graph import Graph
from kgmodels.graph.changes import Changes
from kgmodels_store.datasets import pending
from kgmodels_store.storage.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Followed(Generic[T]):
    value: T
    base: T
    """The same without any pending change."""
    origin: Hashable
    """What `base` was made of."""
    count: int = 0
    last_id: int = 0


@dataclass(frozen=True)
class Follower(Generic[T]):
    database: Database
    graph_of: Callable[[T], Graph]
    changed: Callable[[T, Changes], T]

    def advance(
        self,
        earlier: Followed[T] | None,
        name: str,
        start: Callable[[int], T],
        made_of: Hashable = None,
    ) -> Followed[T]:
        """Apply only the changes since `earlier`, or all of them if any was taken back since.

        `start` gives the value for a version, by its id. `made_of` is what else that depends on.
        """
        with self.database.read() as session:
            state = pending.state(session, name)
            origin = state.dataset_id, made_of
            earlier = earlier if earlier and earlier.origin == origin else None
            new = pending.listed(session, name, after=earlier.last_id if earlier else 0)
            if earlier and not self._can_go_on(earlier, new, state):
                earlier = Followed(earlier.base, earlier.base, origin)
                new = pending.listed(session, name)
        if earlier is None:
            base = start(state.dataset_id)
            earlier = Followed(base, base, origin)
        if not new.rows:
            return earlier
        value = self.changed(earlier.value, new.changes)
        return Followed(value, earlier.base, origin, state.count, new.last_id)

    def _can_go_on(self, earlier: Followed[T], new: pending.Listed, state: pending.State) -> bool:
        # An entity that was dropped with its last fact must come back with its label and place.
        names = [name for fact in new.changes.add for name in fact[::2]]
        had, has = (
            self.graph_of(value).entities.positions(names) >= 0
            for value in (earlier.base, earlier.value)
        )
        return earlier.count + len(new.rows) == state.count and not (had & ~has).any()

from collections.abc import Iterable

from kgmodels_client.connection import Resource
from kgmodels_client.references import DatasetRef, address, key
from kgmodels_client.rows import Rows, whole_facts
from kgmodels_client.schemas import Discarded, Drift, FactsChanged, PendingChange


class Facts(Resource):
    """`client.facts`: changes that a dataset's champion answers from at once, with no training."""

    def add(self, dataset: DatasetRef, facts: "Rows") -> FactsChanged:
        """Each is `(head, relation, tail)`. A name that the graph lacks is something new."""
        return self.change(dataset, add=facts)

    def remove(self, dataset: DatasetRef, facts: "Rows") -> FactsChanged:
        return self.change(dataset, remove=facts)

    def change(self, dataset: DatasetRef, *, add: "Rows" = (), remove: "Rows" = ()) -> FactsChanged:
        """All of it or nothing. It stays pending until a run on the dataset's name freezes it."""
        body = {"add": whole_facts(add), "remove": whole_facts(remove)}
        path = address("/api/datasets/{}/facts", getattr(dataset, "name", dataset))
        return self._connection.submit(FactsChanged, path, body)

    def pending(
        self, dataset: DatasetRef, limit: int | None = None, *, created_by: str | None = None
    ) -> list[PendingChange]:
        """Latest first."""
        path = address("/api/datasets/{}/changes", dataset)
        return self._connection.items(PendingChange, path, limit, created_by=created_by)

    def discard(
        self, dataset: DatasetRef, changes: Iterable[PendingChange | int] | None = None
    ) -> int:
        """Take back these pending changes, or all that no review made. Returns how many."""
        ids = None if changes is None else [key(change) for change in changes]
        if ids == []:  # To the service, no id means all.
            return 0
        path = address("/api/datasets/{}/changes", getattr(dataset, "name", dataset))
        return self._connection.send(Discarded, "DELETE", path, params={"change": ids}).discarded

    def drift(self, dataset: DatasetRef) -> Drift:
        """How much has changed since the champion was trained, and how well it predicted that."""
        return self._connection.get(Drift, address("/api/datasets/{}/drift", dataset))

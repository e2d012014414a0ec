from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from kgmodels_client.connection import R, Resource
from kgmodels_client.encoding import given
from kgmodels_client.publishing import download_graph
from kgmodels_client.records import Dataset
from kgmodels_client.references import DatasetRef, Names, address, several
from kgmodels_client.schemas import (
    Audit,
    EntityType,
    Matches,
    Name,
    NamedBenchmark,
    Preview,
    Statistics,
)
from kgmodels_client.sources import Columns, Source, columns_field, parts

if TYPE_CHECKING:
    from kgmodels.graph import Graph


class Datasets(Resource):
    """`client.datasets`: graphs and their versions."""

    def upload(
        self,
        name: str,
        train: Source,
        valid: "Source | None" = None,
        test: "Source | None" = None,
        *,
        entities: "Source | None" = None,
        valid_negatives: "Source | None" = None,
        test_negatives: "Source | None" = None,
        columns: Columns | None = None,
        hold_out: Names = (),
        valid_size: float | None = None,
        test_size: float | None = None,
        seed: int = 0,
        replace: bool = False,
    ) -> Dataset:
        """Store a graph as the next version of `name`, unless its newest is this graph already.

        `train` alone is split by `seed`, with valid and test drawn from the relations in
        `hold_out`, if any. A size is a share below 1, a count, or 0 for none. The negatives are
        triples known to be false. `columns` names the head, relation and tail columns. A graph
        that shares few entities with the newest version is refused, unless it is to `replace` that.
        """
        files = {"train": train, "valid": valid, "test": test, "entities": entities}
        files |= {"valid_negatives": valid_negatives, "test_negatives": test_negatives}
        fields = {"name": name, "hold_out": several(hold_out), "seed": seed}
        fields |= {"valid_size": valid_size, "test_size": test_size}
        fields |= {"reuse": True, "replace": replace}
        return self._post(Dataset, "/api/datasets", files, columns, fields)

    def preview(
        self,
        train: Source,
        valid: "Source | None" = None,
        test: "Source | None" = None,
        *,
        entities: "Source | None" = None,
        valid_negatives: "Source | None" = None,
        test_negatives: "Source | None" = None,
        columns: Columns | None = None,
        hold_out: Names = (),
        valid_size: float | None = None,
        test_size: float | None = None,
        seed: int = 0,
    ) -> Preview:
        """How `upload` would read these. Nothing is stored."""
        files = {"train": train, "valid": valid, "test": test, "entities": entities}
        files |= {"valid_negatives": valid_negatives, "test_negatives": test_negatives}
        fields = {"hold_out": several(hold_out), "seed": seed}
        fields |= {"valid_size": valid_size, "test_size": test_size}
        return self._post(Preview, "/api/datasets/preview", files, columns, fields)

    def update(
        self,
        dataset: DatasetRef,
        *,
        add: "Source | None" = None,
        remove: "Source | None" = None,
        entities: "Source | None" = None,
        remove_entities: Names = (),
        remove_relations: Names = (),
        columns: Columns | None = None,
        seed: int = 0,
    ) -> Dataset:
        """Make the next version. Triples that stay keep their split, so runs can start warm."""
        files = {"add": add, "remove": remove, "entities": entities}
        fields = {
            "remove_entities": several(remove_entities),
            "remove_relations": several(remove_relations),
            "seed": seed,
        }
        path = address("/api/datasets/{}/versions", dataset)
        return self._post(Dataset, path, files, columns, fields)

    def benchmarks(self) -> list[NamedBenchmark]:
        return self._connection.items(NamedBenchmark, "/api/benchmarks")

    def add_benchmark(self, name: str, *, replace: bool = False) -> Dataset:
        """Have the service download a public benchmark, unless it holds that one already."""
        path = address("/api/benchmarks/{}", name)
        return self._connection.send(Dataset, "POST", path, data={"replace": replace}, timeout=None)

    def get(self, dataset: DatasetRef) -> Dataset:
        return self._connection.get(Dataset, address("/api/datasets/{}", dataset))

    def graph(self, dataset: DatasetRef) -> "Graph":
        """The library's graph with this version's very splits, to train on elsewhere."""
        return download_graph(self._connection, address("/api/datasets/{}/graph", dataset))

    def audit(self, dataset: DatasetRef) -> Audit:
        """What the splits share, what train lacks, and what it gives away of test."""
        return self._connection.get(Audit, address("/api/datasets/{}/audit", dataset))

    def statistics(self, dataset: DatasetRef) -> Statistics:
        return self._connection.get(Statistics, address("/api/datasets/{}/statistics", dataset))

    def names(
        self,
        dataset: DatasetRef,
        search: str = "",
        *,
        kind: Literal["entity", "relation"] = "entity",
        limit: int = 20,
    ) -> list[Name]:
        """The entities or relations whose id or label holds `search`, best match first."""
        path = address("/api/datasets/{}/names", dataset)
        return self._connection.get(Matches, path, search=search, kind=kind, limit=limit).items

    def types(self, dataset: DatasetRef) -> list[EntityType]:
        """The entities' types, commonest first."""
        return self._connection.items(EntityType, address("/api/datasets/{}/types", dataset))

    def delete(self, dataset: DatasetRef, *, with_runs: bool = False) -> None:
        path = address("/api/datasets/{}", dataset)
        self._connection.json("DELETE", path, params={"with_runs": with_runs})

    def list(self, limit: int | None = None, *, created_by: str | None = None) -> list[Dataset]:
        """Every version of every dataset, newest first."""
        return self._connection.items(Dataset, "/api/datasets", limit, created_by=created_by)

    def _post(
        self,
        kind: type[R],
        path: str,
        sources: Mapping[str, "Source | None"],
        columns: Columns | None,
        fields: Mapping[str, object],
    ) -> R:
        form = given({**fields, "columns": columns_field(columns)})
        with parts(sources) as files:
            # Reading a large graph may take any time.
            return self._connection.send(kind, "POST", path, data=form, files=files, timeout=None)

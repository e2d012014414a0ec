from kgmodels_client.connection import Resource
from kgmodels_client.records import Run
from kgmodels_client.references import DatasetRef, RunRef, address
from kgmodels_client.schemas import Alias, AliasMove

PATH = "/api/datasets/{}/aliases/{}"


class Aliases(Resource):
    """`client.aliases`: names for runs. `champion` answers predictions by default."""

    def set(self, alias: str, run: RunRef) -> Alias:
        """Point an alias of the run's dataset at the run, which must have succeeded."""
        found = self._connection.get(Run, address("/api/runs/{}", run))
        path = address(PATH, found.dataset_id, alias)
        return self._connection.send(Alias, "PUT", path, body={"run": found.id}, repeatable=True)

    def get(self, alias: str, dataset: DatasetRef) -> Alias:
        return self._connection.get(Alias, address(PATH, dataset, alias))

    def remove(self, alias: str, dataset: DatasetRef) -> None:
        self._connection.json("DELETE", address(PATH, dataset, alias))

    def history(
        self, alias: str, dataset: DatasetRef, *, created_by: str | None = None
    ) -> list[AliasMove]:
        """Where the alias has pointed, latest first."""
        path = address("/api/datasets/{}/aliases/{}/history", dataset, alias)
        return self._connection.items(AliasMove, path, created_by=created_by)

    def list(self, dataset: DatasetRef) -> list[Alias]:
        return self._connection.items(Alias, address("/api/datasets/{}/aliases", dataset))

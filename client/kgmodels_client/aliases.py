from kgmodels_client.connection import Resource
from kgmodels_client.records import Run
from kgmodels_client.references import DatasetRef, RunRef, address, key
from kgmodels_client.schemas import Alias, AliasMove, PromotionPreview

PATH = "/api/datasets/{}/aliases/{}"


class Aliases(Resource):
    """`client.aliases`: names for runs. `champion` answers predictions by default."""

    def set(self, alias: str, run: RunRef, *, if_better: bool = False) -> Alias:
        """Point an alias of the run's dataset at the run, which must have succeeded.

        With `if_better`, a run that does not beat the present one raises a `ServiceError` with
        status 409. Its `verdict` has the figures, as the alias's does after a promotion.
        """
        found = self._connection.get(Run, address("/api/runs/{}", run))
        path = address(PATH, found.dataset_id, alias)
        body = {"run": found.id, "if_better": if_better or None}
        return self._connection.send(Alias, "PUT", path, body=body, repeatable=True)

    def preview(self, alias: str, run: RunRef) -> PromotionPreview:
        """The test that `if_better` would make, by relation, and questions whose answers differ."""
        found = self._connection.get(Run, address("/api/runs/{}", run))
        path = address("/api/datasets/{}/aliases/{}/preview", found.dataset_id, alias)
        return self._connection.get(PromotionPreview, path, run=found.id)

    def rollback(self, alias: str, dataset: DatasetRef, *, to: Run | int | None = None) -> Alias:
        """Point an alias at the run that had it before, or at another from its history."""
        path = address("/api/datasets/{}/aliases/{}/rollback", dataset, alias)
        return self._connection.send(Alias, "POST", path, body={"to": key(to)})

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

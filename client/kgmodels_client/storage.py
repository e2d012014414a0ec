from kgmodels_client import schemas
from kgmodels_client.connection import Resource
from kgmodels_client.references import DatasetRef, key


class Storage(Resource):
    """`client.storage`: what takes the space, and freeing some of it."""

    def usage(self) -> schemas.Storage:
        """Bytes by dataset, and the largest runs."""
        return self._connection.get(schemas.Storage, "/api/storage")

    def free(
        self,
        dataset: DatasetRef | None = None,
        *,
        older_than_days: float | None = None,
        keep_best: int | None = None,
        dry_run: bool = False,
    ) -> schemas.Freed:
        """Delete the models and states of the runs that meet every part given. Metrics stay.

        `keep_best` counts in each version. A run that has an alias or is needed is never freed.
        """
        body = {
            "dataset": None if dataset is None else str(key(dataset)),
            "older_than_days": older_than_days,
            "keep_best": keep_best,
            "dry_run": dry_run,
        }
        return self._connection.send(schemas.Freed, "POST", "/api/storage/free", body=body)

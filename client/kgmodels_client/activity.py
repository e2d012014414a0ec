from datetime import datetime

from kgmodels_client.connection import Resource
from kgmodels_client.records import Dataset, Run
from kgmodels_client.references import SweepRef, key
from kgmodels_client.schemas import Activity


class ActivityLog(Resource):
    """`client.activity`: who changed or deleted what, and when."""

    def list(
        self,
        dataset: Dataset | str | None = None,
        *,
        created_by: str | None = None,
        action: str | None = None,
        run: Run | int | None = None,
        sweep: SweepRef | None = None,
        since: datetime | None = None,
        limit: int | None = None,
    ) -> list[Activity]:
        """Newest first. `action` is one such as `run.deleted`, or `run` for all of a run's."""
        filters = {
            "dataset": dataset.name if isinstance(dataset, Dataset) else dataset,
            "created_by": created_by,
            "action": action,
            "run": key(run),
            "sweep": key(sweep),
            "since": since and since.astimezone().isoformat(),
        }
        return self._connection.items(Activity, "/api/activity", limit, **filters)

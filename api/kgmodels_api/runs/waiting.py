"""Why a queued run, refit or discovery has not started."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from kgmodels_store import queue
from kgmodels_store.jobs import workers
from kgmodels_store.tables import Job


def waiting_for(
    session: Session, job: Job, seen: Sequence[workers.WorkerState] | None = None
) -> str | None:
    """None unless it is queued. `seen` spares a list of jobs from listing the workers each time."""
    if job.status != "queued":
        return None
    seen = workers.listing(session) if seen is None else seen
    able = workers.able(seen, job.device, job.needed_models)
    if not able and workers.is_starting(session, job.device):
        return "A worker that is starting."
    if not able and (others := workers.able(seen, job.device)):
        needed = set(job.needed_models.split())
        lacking = min((sorted(needed.difference(o.worker.models)) for o in others), key=len)
        return (
            f"A worker that has the model {' and '.join(lacking)}: none that is alive does. "
            "Install its package beside a worker, and restart that."
        )
    if not able and job.device == "cuda":
        return "A worker with a GPU: none is alive. Start one with `kgmodels worker --device cuda`."
    if not able:
        return "A worker: none is alive. Start one with `kgmodels worker`."
    if not all(state.busy for state in able):
        return "An idle worker to take it up."
    return f"A free worker: {len(able)} busy, and {queue.ahead_of(session, job)} queued ahead."

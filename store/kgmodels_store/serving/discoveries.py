"""Discovery jobs. They keep no state: an interrupted one starts over."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.graph.changes import Changes, standings
from kgmodels_store import activity
from kgmodels_store.datasets import datasets, decided, pending
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.jobs.leases import Lease
from kgmodels_store.runs import results, runs
from kgmodels_store.storage import artifacts, revision
from kgmodels_store.storage.artifacts import Draft, Slot
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import Discovery, Status

if TYPE_CHECKING:
    from kgmodels.model import TrainedModel

FACTS_FILE = "facts.parquet"


def submit(session: Session, discovery: Discovery, max_waiting: int) -> Discovery:
    revision.lock(session)  # Keeps the run from being deleted meanwhile.
    run = runs.get_with_model(session, discovery.run_id)
    discovery.needed_models = run.needed_models
    DiscoveryLease.check_room(session, max_waiting)
    session.add(discovery)
    session.flush()
    summary = f"Discovery {discovery.id} was started from run {run.id}."
    activity.record(session, "discovery.created", run, summary)
    return discovery


def get(session: Session, discovery_id: int, *, lock: bool = False) -> Discovery:
    discovery = session.get(Discovery, discovery_id, with_for_update=lock or None)
    if discovery is None:
        raise NotFoundError(f"There is no discovery {discovery_id}.")
    return discovery


def listing(session: Session, run_id: int, window: Window) -> tuple[Sequence[Discovery], int]:
    its_own = select(Discovery).where(Discovery.run_id == runs.get(session, run_id).id)
    return page(session, its_own.order_by(Discovery.id.desc()), window)


def delete(session: Session, discovery_id: int) -> None:
    """A job that is working on it notices, and stops."""
    discovery = get(session, discovery_id, lock=True)
    artifacts.discard(session, _slot(discovery))
    run = runs.get(session, discovery.run_id)
    activity.record(session, "discovery.deleted", run, f"Discovery {discovery_id} was deleted.")
    session.delete(discovery)


@contextmanager
def facts_file(database: Database, discovery_id: int) -> Iterator[Path]:
    with database.read() as session:
        discovery = get(session, discovery_id)
    with artifacts.unpacked(database, _slot(discovery)) as folder:
        if folder is None:
            raise ConflictError(f"Discovery {discovery_id} is {discovery.status}: it has no facts.")
        yield folder / FACTS_FILE


def searching_model(database: Database, discovery: Discovery, device: str) -> "TrainedModel":
    """A run's model on its own facts or on the newest. It never proposes a rejected one."""
    model = results.load_model(database, discovery.run_id, device)
    with database.read() as session:
        own = runs.get(session, discovery.run_id).dataset
        now, listed = pending.state(session, own.name), pending.listed(session, own.name)
        rejected = decided.facts(session, own.name, "rejected")
    if discovery.newest_facts:
        changes = listed.changes
        if now.dataset_id != own.id:
            model = model.bind(datasets.load_graph(database, now.dataset_id))
    else:
        found = zip(rejected, standings(model.dataset, rejected), strict=True)
        changes = Changes(reject=[fact for fact, was in found if was in ("absent", "false")])
    return model.changed(changes) if changes else model


class DiscoveryLease(Lease[Discovery]):
    kind, table = "discovery", Discovery

    def report(self, progress: float) -> None:
        with self.database.write() as session:
            self.hold(session).progress = progress

    def succeed(self, facts: Draft, found: int, best_confidence: float | None = None) -> None:
        with self.database.write() as session:
            discovery = self.hold(session)
            artifacts.publish(session, facts, _slot(discovery))
            discovery.found, discovery.best_confidence = found, best_confidence
            self.end_attempt(session, discovery, "succeeded")

    @classmethod
    def end_attempt(cls, session: Session, job: Discovery, status: Status, how: str = "") -> None:
        job.progress = float(status == "succeeded")
        super().end_attempt(session, job, status, how)


def _slot(discovery: Discovery) -> Slot:
    return Slot(f"discovery {discovery.id}", run_id=discovery.run_id)

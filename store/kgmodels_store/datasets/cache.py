from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from kgmodels_store.jobs.leases import Lease
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Artifact, Dataset, Run


@dataclass(frozen=True)
class DatasetCache:
    """What a run works out about a dataset version, such as text vectors, kept for later runs."""

    database: Database
    lease: Lease[Run]
    dataset_id: int

    def get(self, key: str) -> bytes | None:
        with artifacts.unpacked(self.database, self._slot(key)) as folder:
            return (folder / "value").read_bytes() if folder else None

    def related(self, key: str) -> list[bytes]:
        """This version's value, else that of the newest version of its name that has one."""
        name = select(Dataset.name).filter_by(id=self.dataset_id).scalar_subquery()
        holders = (
            select(Dataset.id)
            .join(Artifact, Artifact.dataset_id == Dataset.id)
            .where(Dataset.name == name, Artifact.name == self._slot(key).name)
            .order_by(Dataset.id != self.dataset_id, Dataset.version.desc())
        )
        with self.database.read() as session:
            holder = session.scalar(holders.limit(1))
        value = replace(self, dataset_id=holder).get(key) if holder else None
        return [value] if value else []

    def put(self, key: str, value: bytes) -> None:
        with TemporaryDirectory(prefix="kgmodels-") as folder:
            Path(folder, "value").write_bytes(value)
            draft = artifacts.write(self.lease.write, Path(folder), "cache", self.lease.id)
        with self.lease.write() as session:
            # Two runs may work out the same value at once. The lock lets one replace the other.
            session.get(Dataset, self.dataset_id, with_for_update={"key_share": True})
            artifacts.publish(session, draft, self._slot(key))

    def _slot(self, key: str) -> Slot:
        return Slot(f"cache/{key}", dataset_id=self.dataset_id)

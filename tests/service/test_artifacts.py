import random

import pytest
from sqlalchemy import func, select, update

from kgmodels.errors import CheckpointError
from kgmodels_store import deletion, upkeep
from kgmodels_store.datasets.cache import DatasetCache
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import CHUNK_BYTES, Slot
from kgmodels_store.tables import Artifact, Chunk
from tests.support.rows import queue_runs, stored_run

LARGE = {
    "empty": b"",
    "exact": b"x" * CHUNK_BYTES,
    "long": random.Random(0).randbytes(2 * CHUNK_BYTES + 1),
}


@pytest.fixture
def save(lease, tmp_path_factory):
    def save(files, publish=True):
        folder = tmp_path_factory.mktemp("state")
        for name, data in files.items():
            (folder / name).write_bytes(data)
        draft = artifacts.write(lease.write, folder, "state", lease.id)
        if publish:
            with lease.write() as session:
                artifacts.publish(session, draft, Slot("state", lease.id))

    return save


def load(lease):
    with artifacts.unpacked(lease.database, Slot("state", lease.id)) as folder:
        return folder and {path.name: path.read_bytes() for path in folder.iterdir()}


def chunks_of_states(database):
    with database.read() as session:
        return session.scalar(
            select(func.count()).select_from(Chunk).join(Artifact).where(Artifact.name == "state")
        )


def test_a_folder_comes_back_whole_and_the_next_replaces_it(database, lease, save):
    assert load(lease) is None
    save(LARGE)
    assert load(lease) == LARGE
    save({"small": b"1"})
    artifacts.collect(database)
    assert load(lease) == {"small": b"1"}
    assert chunks_of_states(database) == 1


def test_an_unfinished_checkpoint_is_invisible_and_collected_when_its_attempt_ends(
    database, lease, save
):
    save({"first": b"1"})
    save({"second": b"2"}, publish=False)
    assert artifacts.collect(database) == 0
    lease.fail("killed", "in mid-write")
    assert artifacts.collect(database) == 1
    assert load(lease) == {"first": b"1"}
    assert chunks_of_states(database) == 1


def test_a_damaged_checkpoint_is_refused(database, lease, save):
    save({"weights": b"right"})
    with database.write() as session:
        session.execute(update(Chunk).where(Chunk.file == "weights").values(data=b"wrong"))
    with pytest.raises(CheckpointError, match="checksum"):
        load(lease)


def test_deleting_a_run_frees_its_space(database, lease, save):
    save(LARGE)
    lease.fail("diverged", "done with")
    with database.write() as session:
        deletion.delete_run(session, lease.id)
    upkeep.free_space(database)
    assert chunks_of_states(database) == 0
    if database.file:
        assert sum(path.stat().st_size for path in database.file.parent.iterdir()) < CHUNK_BYTES / 4


def test_the_cache_belongs_to_one_dataset_version_and_outlives_the_run(database, lease):
    (other_run,) = queue_runs(database)
    ours, theirs = (
        DatasetCache(database, lease, stored_run(database, run_id).dataset_id)
        for run_id in (lease.id, other_run)
    )
    ours.put("text", b"first")
    ours.put("text", b"again")
    assert (theirs.related("text"), theirs.related("other")) == ([b"again"], [])
    lease.fail("diverged", "done with")
    with database.write() as session:
        deletion.delete_run(session, lease.id)
    artifacts.collect(database)
    assert (ours.get("text"), ours.get("other"), theirs.get("text")) == (b"again", None, None)

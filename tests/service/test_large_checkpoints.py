"""Checkpoints of many chunks: what they cost in memory, and what goes on meanwhile."""

import sys
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import anyio
import pytest
import torch
from sqlalchemy import func, select

from kgmodels_api.serving.exports import export_model
from kgmodels_store.runs import results
from kgmodels_store.settings import MIB, Settings
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.periodic import repeating
from kgmodels_store.tables import Artifact, Chunk
from kgmodels_worker.job.recorder import Recorder
from tests.library.helpers import graph_of, training
from tests.support.memory import peak_growth

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Memory is read from /proc.")

TABLE = 96 * MIB
BUFFERS = TABLE // 2


def large_training(seed):
    graph = graph_of([(0, 0, 1), (1, 0, 2), (2, 0, 3)], TABLE // 4096, 1, held_out=0)
    return training(graph, "complex", dim=1024, optimizer="sgd", averaging=0, seed=seed)


@pytest.fixture
def recorder(lease):
    return Recorder(lease, SimpleNamespace(heartbeat=lambda **_: None, stop=Event()))


def test_a_state_is_saved_and_resumed_in_place_while_heartbeats_go_on(database, lease, recorder):
    saved, resumed, seen = large_training(seed=0), large_training(seed=1), set()
    # The supervisor is another process, so it shares no connection and no lock with the job.
    url = database.engine.url.render_as_string(hide_password=False)
    supervisor = replace(lease, database=Database(Settings(database_url=url)))
    drafted = select(func.count()).select_from(Chunk).join(Artifact).filter_by(state="writing")

    def heartbeat():
        supervisor.renew(3600)
        with supervisor.write() as session:
            seen.add(session.scalar(drafted))

    def resume():
        with artifacts.unpacked(database, Slot("state", lease.id)) as folder:
            resumed.load_state(folder)

    with repeating(heartbeat, 0.001):
        assert peak_growth(lambda: recorder.save_state(saved.save_state))[0] < BUFFERS
    supervisor.database.close()
    assert any(0 < chunks < TABLE // artifacts.CHUNK_BYTES for chunks in seen)
    assert peak_growth(resume)[0] < BUFFERS
    assert all(map(torch.equal, saved.module.parameters(), resumed.module.parameters()))


def test_a_model_is_stored_downloaded_and_loaded_without_a_second_copy(database, lease, recorder):
    model = large_training(seed=0).result()

    async def download():
        response = export_model(SimpleNamespace(database=database), lease.id)
        return sum([len(chunk) async for chunk in response.body_iterator])

    assert peak_growth(lambda: recorder.succeed(model, {}, lambda _: None))[0] < BUFFERS
    growth, size = peak_growth(lambda: anyio.run(download))
    assert growth < BUFFERS < TABLE < size
    growth, loaded = peak_growth(lambda: results.load_model(database, lease.id))
    assert 0.9 * TABLE < growth < TABLE + BUFFERS
    assert torch.equal(loaded.ranker.entities, model.ranker.entities)

from concurrent.futures import ThreadPoolExecutor

import pytest

from kgmodels_api.runs.views import show
from kgmodels_api.serving.discoveries import Discovery as ShownDiscovery
from kgmodels_store import queue
from kgmodels_store.errors import StaleAttemptError
from kgmodels_store.jobs import workers
from kgmodels_store.runs import logs, results, runs, submissions
from kgmodels_store.serving import discoveries
from kgmodels_store.storage import artifacts
from kgmodels_store.tables import Discovery, Run
from tests.support.rows import claim, identity, queue_runs, reap_twice, stored_run

EXPIRED = -1


def test_racing_workers_claim_each_run_once(database):
    ids = queue_runs(database, 40)
    with ThreadPoolExecutor(8) as pool:
        claimed = list(pool.map(lambda _: claim(database), range(60)))
    assert sorted(lease.id for lease in claimed if lease) == ids


def test_a_run_that_asks_for_cuda_waits_for_a_gpu_and_blocks_nothing(database):
    (on_gpu,), (anywhere,) = queue_runs(database, device="cuda"), queue_runs(database)
    assert claim(database).id == anywhere
    assert claim(database) is None
    assert claim(database, has_gpu=True).id == on_gpu


def test_every_write_of_a_stale_attempt_is_refused(database, tmp_path):
    (run_id,) = queue_runs(database)
    folder = tmp_path / "model"
    folder.mkdir()
    stale = claim(database, EXPIRED)
    draft = artifacts.write(stale.write, folder, "model", run_id)
    reap_twice(database)
    current = claim(database, name="two")
    for write in (
        lambda: stale.renew(60),
        stale.release,
        lambda: stale.fail("diverged", "late"),
        lambda: artifacts.write(stale.write, folder, "state", run_id),
        lambda: results.succeed(stale, draft, {}, {}),
    ):
        with pytest.raises(StaleAttemptError):
            write()
    stale.log("late")
    assert stale.should_stop()
    assert not current.should_stop()
    run = stored_run(database, run_id)
    assert (run.status, run.attempt, run.worker) == ("running", 2, "two")
    with database.read() as session:
        assert "late" not in [line.text for line in logs.read(session, run_id, 100)]


def test_a_lease_that_is_renewed_after_an_outage_is_kept(database):
    (run_id,) = queue_runs(database)
    lease, reaper = claim(database, EXPIRED), queue.Reaper(database)
    reaper.reap()
    lease.renew(3600)
    reaper.reap()
    reaper.reap()
    assert stored_run(database, run_id).status == "running"


def test_the_third_crash_fails_a_run_and_orderly_stops_do_not_count(database):
    (run_id,) = queue_runs(database)
    for status in ("queued", "queued", "failed"):
        claim(database).release()
        claim(database, EXPIRED)
        reap_twice(database)
        assert stored_run(database, run_id).status == status
    assert "3 attempts" in stored_run(database, run_id).error
    with database.write() as session:
        submissions.resume(session, run_id, max_length=10)
    claim(database).fail("crashed", "once more")
    run = stored_run(database, run_id)
    assert (run.status, run.error, run.finished_at) == ("queued", None, None)


def test_a_cancel_holds_even_if_the_worker_dies_before_it_obeys(database):
    (run_id,) = queue_runs(database)
    claim(database)
    with database.write() as session:
        runs.cancel(session, run_id)
    queue.reclaim(database, "another")
    assert stored_run(database, run_id).status == "running"
    queue.reclaim(database, "one")
    assert stored_run(database, run_id).status == "cancelled"


def test_a_job_waits_for_a_worker_that_has_its_models_and_blocks_nothing(database):
    (encoded,) = queue_runs(database, model="rgcn", config={"decoder": "theirs"})
    (plain,) = queue_runs(database)
    with database.write() as session:
        workers.report(session, identity(), 60)
        assert "has the model theirs" in show(session, runs.get(session, encoded)).waiting_for
    assert (claim(database).id, claim(database)) == (plain, None)
    assert claim(database, models=["theirs"]) is None
    assert claim(database, models=["rgcn", "theirs"]).id == encoded

    with database.write() as session:
        runs.get(session, encoded).status = "succeeded"
        search = discoveries.submit(session, Discovery(run_id=encoded, n=1, candidates="all"), 9)
        assert "has the model theirs" in ShownDiscovery.of(session, search).waiting_for
        settings = {"model": "evidence", "recipe": "default", "overrides": {}, "config": {}}
        built_on = Run(dataset_id=runs.get(session, encoded).dataset_id, **settings)
        submissions.submit(session, built_on, [encoded], None, 9)
        assert [queue.ahead_of(session, job) for job in (search, built_on)] == [0, 1]
    assert not queue.has_work(database, identity())
    able = {"models": ["evidence", "rgcn", "theirs"]}
    assert [claim(database, **able).kind for _ in range(2)] == ["discovery", "run"]

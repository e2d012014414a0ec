import pytest

from kgmodels_store import deletion, queue
from kgmodels_store.errors import ConflictError, StaleAttemptError
from kgmodels_store.jobs.leases import MAX_CRASHES
from kgmodels_store.runs import runs, submissions
from kgmodels_store.serving import discoveries
from kgmodels_store.storage import artifacts
from kgmodels_store.tables import Discovery, Run
from tests.support.rows import claim, queue_runs, reap_twice

EXPIRED = -1


@pytest.fixture
def run_id(database):
    (run_id,) = queue_runs(database)
    with database.write() as session:
        runs.get(session, run_id).status = "succeeded"
    return run_id


@pytest.fixture
def discovery_id(database, run_id):
    with database.write() as session:
        return discoveries.submit(session, Discovery(run_id=run_id, n=5, candidates="all"), 9).id


def test_a_lost_discovery_starts_over_until_it_has_crashed_too_often(database, discovery_id):
    for attempt in range(1, MAX_CRASHES + 1):
        lease = claim(database, EXPIRED)
        assert (lease.attempt, claim(database, 60)) == (attempt, None)
        reap_twice(database)
        with pytest.raises(StaleAttemptError):
            lease.report(0.5)
    assert claim(database, 60) is None
    with (
        pytest.raises(ConflictError, match="is failed"),
        discoveries.facts_file(database, discovery_id),
    ):
        pass


def test_a_released_discovery_is_taken_up_again_and_deleting_it_frees_its_facts(
    database, discovery_id, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("facts")
    (folder / discoveries.FACTS_FILE).write_bytes(b"facts")
    claim(database, 60).release()
    lease = claim(database, 60)
    reap_twice(database)
    assert not lease.should_stop()
    lease.succeed(artifacts.write(database.write, folder, "facts"), 5)
    assert artifacts.collect(database) == 0
    with database.write() as session:
        discoveries.delete(session, discovery_id)
    assert (lease.should_stop(), artifacts.collect(database)) == (True, 1)


def test_a_version_is_kept_while_a_waiting_run_starts_from_one_of_its_runs(database, run_id):
    (other,) = queue_runs(database)
    with database.write() as session:
        settings = {"model": "complex", "recipe": "default", "overrides": {}, "config": {}}
        warm = Run(dataset_id=runs.get(session, other).dataset_id, start_from=run_id, **settings)
        submissions.submit(session, warm, [], None, 9)
    with pytest.raises(ConflictError, match="starts from a run of"), database.write() as session:
        deletion.delete_version(session, "ring@1", with_runs=True)


def test_a_killed_workers_discovery_comes_back_as_soon_as_its_name_does(database, discovery_id):
    claim(database)
    queue.reclaim(database, "another")
    assert claim(database) is None
    queue.reclaim(database, "one")
    lease = claim(database)
    assert (lease.kind, lease.id, lease.attempt) == ("discovery", discovery_id, 2)


def test_a_discovery_outlasts_an_outage_that_its_worker_survives(database, discovery_id):
    lease, reaper = claim(database, EXPIRED), queue.Reaper(database)
    reaper.reap()
    lease.renew(3600)
    reaper.reap()
    assert not lease.should_stop()

import pytest

from kgmodels_store.errors import ConflictError
from kgmodels_store.runs import curves, reports, runs
from kgmodels_store.tables import Run
from tests.support.rows import claim, reap_twice, stored_run


def test_a_silent_run_fails_is_never_queued_and_can_come_back(lease):
    database, expired = lease.database, -1
    with database.write() as session:
        run = Run(dataset_id=stored_run(database, lease.id).dataset_id, model="mine", config={})
        reports.begin(session, run, None, expired)
    reap_twice(database)
    assert "stopped reporting" in stored_run(database, run.id).error
    assert claim(database) is None

    steps = [reports.Point(step, {"loss": 1.0}, 0) for step in range(1001, 500_000, 1000)]
    with database.write() as session:
        reports.record(session, reports.hold(session, run.id, 3600, None), {}, steps, {})
    reap_twice(database)
    with database.write() as session:
        run = runs.get(session, run.id)
        assert run.status == "running"
        assert 10 <= len(curves.read(session, run, 20)[0]) <= 20
        runs.cancel(session, run.id)
    with database.write() as session:
        for run_id, message in ((run.id, "ended as cancelled"), (lease.id, "not self-reported")):
            with pytest.raises(ConflictError, match=message):
                reports.hold(session, run_id, 3600, None)

"""Training times and sweeps' clocks that schema 0003 stored are put right by the upgrade."""

from alembic import command
from sqlalchemy import MetaData, select

from kgmodels_migrations import schema
from kgmodels_store.tables import GroupStanding, Run, Standing, Sweep

BLANK = {int: 1, float: 0.0, str: "", bool: False}
# Each run's clock, the run that it extends, and those that it needs. Run 1 has been deleted.
RUNS = {
    2: (100, None, []),
    3: (150, 2, [2]),
    4: (7, None, [2]),
    5: (2, None, [1, 3, 4]),
    6: (60, 1, [1]),
    7: (9, 4, [2, 4]),
}


def test_the_upgrade_adds_the_time_of_ancestors_and_stops_sweeps_clocks(empty_database):
    empty_database.prepare_file()
    with empty_database.writer.begin() as connection:
        command.upgrade(schema.alembic_config(connection), "0003")
        (old := MetaData()).reflect(connection)

        def insert(name, **values):
            table = old.tables[name]
            blanks = {c.name: BLANK.get(c.type.python_type, {}) for c in table.c if not c.nullable}
            connection.execute(table.insert(), blanks | values)

        insert("datasets")
        insert("sweeps", id=1, status="cancelled", finished_at=1300)
        insert("sweeps", id=2, status="running")
        for run_id, (seconds, extends, needs) in RUNS.items():
            in_sweep = {"sweep_id": 1 + run_id % 2, "trial": run_id, "started_at": 500 * run_id}
            insert("runs", id=run_id, training_seconds=seconds, extends=extends, **in_sweep)
            group = "pair" if run_id in (4, 5) else str(run_id)
            line = {"run_id": run_id, "seed_group": group, "training_seconds": seconds}
            insert("standings", **line, seed=run_id)
            if run_id != 5:
                insert("group_standings", **line)
            for needed_id in needs:
                insert("needs", run_id=run_id, needed_id=needed_id)

    schema.upgrade(empty_database)
    with empty_database.read() as session:

        def stored(*columns):
            return dict(session.execute(select(*columns)).all())

        totals = {2: 100, 3: 150, 4: 107, 5: 159, 6: 60, 7: 109}
        assert stored(Run.id, Run.total_seconds) == totals
        assert stored(Standing.run_id, Standing.training_seconds) == totals
        means = stored(GroupStanding.run_id, GroupStanding.training_seconds)
        assert means == {2: 100, 3: 150, 4: 133, 6: 60, 7: 109}
        assert stored(Run.id, Run.ancestor_seconds)[5] == {"2": 100, "3": 50, "4": 7}
        assert stored(Sweep.id, Sweep.seconds_used) == {1: 300, 2: 0}

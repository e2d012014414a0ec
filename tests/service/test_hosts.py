"""Databases, folders and systems that differ from a developer's."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import text
from typer.testing import CliRunner

from kgmodels_cli.main import app
from kgmodels_migrations import schema
from kgmodels_store.jobs.broker import Broker
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from kgmodels_worker.process import explain_exit
from tests.support.rows import queue_runs, stored_run


def test_an_old_sqlite_is_named_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setenv("KGMODELS_HOME", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("KGMODELS_DATABASE_URL", raising=False)
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    result = CliRunner().invoke(app, ["migrate"], catch_exceptions=False)
    assert result.exit_code == 1
    assert "needs 3.35 or newer" in result.output


@pytest.mark.parametrize("name", ["a%41b", "what?x=1", "a;b #1+[é]@:"])
def test_every_file_lies_in_the_data_folder_whatever_its_name(tmp_path, name):
    settings = Settings(home=tmp_path / name, database_url=None, broker_url=None)
    with closing(Database(settings)) as database:
        schema.upgrade(database)
    assert Broker(settings).is_reachable()
    assert list(tmp_path.iterdir()) == [settings.home]
    assert {"broker.sqlite", "kgmodels.sqlite"} <= {file.name for file in settings.home.iterdir()}


@pytest.mark.parametrize("options", ["", "-c statement_timeout=1h"])
def test_postgresql_gets_the_urls_options_and_no_others(postgres, options):
    url = f"{postgres.new_database()}?connect_timeout=77&options={options.replace('=', '%3D')}"
    with closing(Database(Settings(database_url=url))) as database, database.write() as session:
        sent = session.connection().connection.driver_connection.info.get_parameters()
        assert (sent.get("options", ""), sent["connect_timeout"]) == (options, "77")
        assert session.scalar(text("SHOW idle_in_transaction_session_timeout")) == "30s"


def test_an_sql_ascii_database_holds_any_text(postgres):
    url = postgres.new_database(encoding="SQL_ASCII")
    with closing(Database(Settings(database_url=url))) as database:
        schema.upgrade(database)
        (run_id,) = queue_runs(database, notes="São 北京", config={"name": "北京"})
        run = stored_run(database, run_id)
    assert (run.notes, run.config) == ("São 北京", {"name": "北京"})


def test_a_jobs_end_is_explained_where_there_is_no_sigkill(monkeypatch):
    monkeypatch.delattr(signal, "SIGKILL")
    assert "exited with code 3221225477" in explain_exit(0xC0000005).reason


def test_a_taken_standard_input_reaches_nothing_else():
    script = "from kgmodels_store.processes import take_stdin; import sys\n"
    script += "taken = take_stdin(); print([sys.stdin.read(), taken.read()])"
    output = subprocess.check_output([sys.executable, "-c", script], input="order", text=True)
    assert output == "['', b'order']\n"


def test_off_linux_numba_loads_no_second_openmp():
    script = "import sys, numba; from kgmodels.kernels.numba_pool import pool\n"
    script += "sys.platform = 'darwin'\nwith pool(): print(numba.threading_layer())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "workqueue\n"

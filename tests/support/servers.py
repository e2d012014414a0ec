"""A private PostgreSQL and Redis, in temporary folders and on free ports."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg
import redis

from tests.support.processes import Program, free_port, until
from tests.support.programs import require


class Postgres:
    def __init__(
        self, password="secret", user="kgmodels", fsync=False, wrap=lambda _folder, command: command
    ):
        self.bin = Path(require("initdb")).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="kgmodels-postgres-"))
        self.port, self._login = free_port(), f"{user}:{quote(password, safe='')}"
        self._numbers = itertools.count()
        (self.folder / "password").write_text(password)
        options = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            options["user"] = "nobody"
        initdb = [self.bin / "initdb", "data", "--no-sync", "--encoding=UTF8", "--locale=C"]
        initdb += [f"--username={user}", "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        postgres = [self.bin / "postgres", "-D", "data", f"--fsync={fsync}"]
        postgres += ["-h", "127.0.0.1", "-p", self.port, "-k", ""]
        command = wrap(self.folder, postgres)
        self.program = Program(command, self.folder / "log", **options)

    def url(self, database):
        return f"postgresql://{self._login}@127.0.0.1:{self.port}/{database}"

    def new_database(self, name=None, location=None, encoding="UTF8"):
        name = name or f"test{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            if location:
                connection.execute(f"CREATE TABLESPACE {name} LOCATION '{location}'")
            connection.execute(
                f"CREATE DATABASE {name} TABLESPACE {name if location else 'DEFAULT'} "
                f"TEMPLATE template0 ENCODING '{encoding}'"
            )
        return self.url(name)

    def start(self):
        self.program.start()
        ready = [self.bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        until(lambda: subprocess.run(ready).returncode == 0)
        return self

    def crash(self):
        """End at once, so that the next start recovers from the write-ahead log."""
        self.program.signal(signal.SIGQUIT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.program.running:
            self.crash()
        shutil.rmtree(self.folder)


class Redis:
    """Keeps nothing on disk: after a restart it is empty."""

    def __init__(self, options=("--save", "", "--maxmemory-policy", "noeviction")):
        command = [require("redis-server"), *options]
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="kgmodels-redis-")), free_port()
        command += ["--bind", "127.0.0.1", "--port", self.port]
        self.program = Program(command, self.folder / "log", cwd=self.folder)
        self._numbers = itertools.count()

    def new_database(self):
        return f"redis://127.0.0.1:{self.port}/{next(self._numbers) % 16}"

    def start(self):
        self.program.start()
        until(self._answers)
        return self

    def crash(self):
        self.program.kill_all()

    def _answers(self):
        try:
            with redis.Redis("127.0.0.1", self.port, retry=None) as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

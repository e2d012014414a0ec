"""The backup and restore steps of docs/operations.md."""

import shutil
import subprocess

from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.service import Service


def everything(service):
    paths = (
        "/api/datasets",
        "/api/runs",
        "/api/runs/1/curve",
        "/api/runs/1/log",
        "/predict?head=e0&relation=next",
    )
    return [service.http.get(path).raise_for_status().json() for path in paths]


def test_a_backup_of_a_live_service_restores_everything(deployment, tmp_path, request):
    copy, old, new = tmp_path / "backup", deployment(), deployment()
    on_postgresql = "database_url" in old

    def run(tool, *arguments):
        subprocess.run([request.getfixturevalue("postgres").bin / tool, *arguments], check=True)

    with Service(tmp_path / "old", **old) as service:
        service.upload("ring", **small_files())
        service.wait(service.submit("ring", dim=4, epochs=2))
        until(lambda: "is over" in service.server.output)
        before = everything(service)
        if on_postgresql:
            run("pg_dump", "--format=custom", f"--file={copy}", old["database_url"])
        else:
            assert service.program("backup", copy).start().process.wait() == 0

    restored = Service(tmp_path / "new", workers=0, **new)
    if on_postgresql:
        run("pg_restore", "--single-transaction", f"--dbname={new['database_url']}", copy)
    else:
        restored.settings["home"].mkdir(mode=0o700)
        shutil.copy(copy, restored.settings["home"] / "kgmodels.sqlite")
    with restored:
        assert everything(restored) == before
        assert restored.submit("ring") == 2

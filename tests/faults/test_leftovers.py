"""What killed processes leave in the temporary folder."""

from tests.support.processes import until
from tests.support.service import Service


def test_the_folders_of_killed_processes_are_removed_and_those_of_live_ones_kept(tmp_path):
    with Service(tmp_path, workers=0) as service:

        def folders():
            return {path for path in (tmp_path / "tmp").iterdir() if path.is_dir()}

        def ready(worker):
            until(
                lambda: (
                    worker.process.pid in [w["pid"] for w in service.get("/api/workers")["items"]]
                )
            )
            return worker

        of_api = folders()
        worker = ready(service.program("worker").start())
        (of_job,) = folders() - of_api
        (of_job / "half a checkpoint").touch()
        worker.kill_all()
        ready(worker.start())
        assert of_job not in folders()
        assert of_api < folders()

        service.server.kill_all()
        service.start()
        assert not of_api & folders()
        assert len(folders()) == 2

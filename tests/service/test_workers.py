"""What the service says of a worker, from its start to its end."""

import os
import signal

import pytest

from kgmodels_store.jobs import workers
from tests.support.faults import child_of, frozen
from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.rows import identity
from tests.support.service import Service, ok

# Cards are listed, and no kernel runs on them. Processes that need no PyTorch are spared it.
OLD_DRIVER = """
import re, sys
if not re.search("api.reader|resource_tracker|with-stdin", str(sys.orig_argv)):
    import torch
    torch.cuda.device_count = lambda: 2
"""


@pytest.mark.usual_deployment("sqlite")
def test_a_worker_is_awaited_while_it_starts_and_listed_once_it_is_ready(deployment, tmp_path):
    with Service(tmp_path, workers=0, **deployment()) as service:
        service.upload("ring", **small_files())
        run_id = service.submit("ring", dim=4, epochs=1)
        on_gpu = ok(service.http.post("/api/runs", json={"dataset": "ring", "device": "cuda"}))
        assert service.program("worker", "--device", "cuda:99").start().process.wait(60)
        assert "none is alive" in service.run(run_id)["waiting_for"]

        worker = service.program("worker", "--device", "cpu").start()
        # Its child is held, once it runs the job's code and before it has imported PyTorch.
        job = until(lambda: child_of(worker.process.pid), pause=0.001)
        until(lambda: "kgmodels_worker.job" in job.cmdline(), pause=0.001)
        with frozen(job):
            until(lambda: service.run(run_id)["waiting_for"] == "A worker that is starting.")
            assert "none is alive" in service.run(on_gpu["id"])["waiting_for"]
            assert service.get("/api/workers")["total"] == 0
        service.wait(run_id)
        assert [seen["pid"] for seen in service.get("/api/workers")["items"]] == [
            worker.process.pid
        ]
        assert worker.signal(signal.SIGTERM) == 0
        assert service.get("/api/workers")["total"] == 0


def test_serve_trains_on_the_cpu_and_says_why_when_no_gpu_can_work(tmp_path):
    service = Service(tmp_path)
    (tmp_path / "sitecustomize.py").write_text(OLD_DRIVER)
    paths = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    faulty = {"PYTHONPATH": paths, "CUDA_VISIBLE_DEVICES": ""}
    refused = service.program("serve", "--port", 0, "--device", "cuda", **faulty).start()
    assert refused.process.wait(120) == 1
    assert "Update the NVIDIA driver" in refused.output
    assert "Traceback" not in refused.output

    service.server = service.program("serve", "--port", service.port, **faulty)
    with service:
        service.upload("ring", **small_files())
        run = service.wait(service.submit("ring", dim=4, epochs=1))
        (worker,) = service.get("/api/workers")["items"]
    assert run["device_name"].startswith("cpu")
    assert (worker["device"], worker["gpu_memory_bytes"]) == ("cpu", None)
    assert "cannot use cuda:" in worker["device_note"]


def test_a_worker_that_never_reports_is_not_awaited_for_ever(database):
    with database.write() as session:
        workers.announce(session, "one", "auto", seconds=-1)
        assert not workers.is_starting(session, "auto")


def test_a_worker_does_not_inherit_the_start_of_a_killed_one_of_its_name(database):
    with database.write() as session:
        workers.report(session, identity(), 60)
        workers.listing(session)[0].worker.started_at = 0
    with database.write() as session:
        workers.announce(session, "one", "cpu", 60)
    with database.write() as session:
        workers.report(session, identity(), 60)
        assert workers.listing(session)[0].worker.started_at > 0

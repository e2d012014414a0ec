"""Time what the service adds to the library: starting a run, saving, cancelling and /predict.

    python -m benchmarks.service FOLDER

FOLDER holds FB15k-237's train, valid and test files. The model is ComplEx with dim 256.
"""

import re
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from urllib.parse import urlencode

from kgmodels import load_graph
from tests.support.processes import until
from tests.support.servers import Postgres, Redis
from tests.support.service import Service, ok

REQUESTS = 1000
QUICK = {"sampling": "shared", "negatives": 16, "validation_sample": 10}


def predict_times(service: Service, paths: list[str]) -> str:
    # The standard library's client: httpx would add half a millisecond of its own.
    connection, times = HTTPConnection("127.0.0.1", service.port), []
    for path in paths:
        started = perf_counter()
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
        times.append((perf_counter() - started) * 1000)
        assert response.status == 200
    return f"{median(times):.2f} ms, 99% within {quantiles(times, n=100)[-1]:.1f} ms"


def measure(service: Service, folder: Path, paths: list[str]) -> dict[str, str]:
    found = {}

    def timed(name, work):
        started = perf_counter()
        work()
        found[name] = f"{perf_counter() - started:.2f} s"

    def start():
        run_id = service.submit("graph", "complex", dim=256)
        until(lambda: service.run(run_id)["progress"], seconds=30, pause=0.02)

    def cancel():
        ok(service.http.post("/api/runs/2/cancel"))
        service.wait(2, "cancelled")

    timed("upload", lambda: service.upload("graph", folder))
    # How well the answering model is trained makes no difference to its speed.
    service.wait(service.submit("graph", "complex", dim=256, epochs=1, **QUICK))
    sleep(2)  # The worker readies its next process.
    timed("first /predict, which loads the model", lambda: ok(service.http.get(paths[0])))
    found["/predict"] = predict_times(service, paths)
    timed("submission to first reported step", start)
    found["/predict while a run trains"] = predict_times(service, paths[:200])
    timed("cancel in mid-epoch, state saved", cancel)
    saves = re.findall(r"Saved the state in (\S+ s)", "".join(service.log(1)))
    found["saving a state, best weights included"] = saves[-1]
    return found


def main(folder: Path) -> None:
    questions = load_graph(folder).named("test")[:: 20_000 // REQUESTS][:REQUESTS]
    paths = [f"/predict?{urlencode({'head': h, 'relation': r})}" for h, r, _ in questions]
    for deployment in ("SQLite", "PostgreSQL and Redis"):
        with ExitStack() as stack:
            urls = {}
            if deployment != "SQLite":
                urls["database_url"] = stack.enter_context(Postgres(fsync=True)).new_database()
                urls["broker_url"] = stack.enter_context(Redis()).new_database()
            home = Path(stack.enter_context(TemporaryDirectory()))
            service = stack.enter_context(Service(home, **urls))
            print(deployment)
            for name, figure in measure(service, folder, paths).items():
                print(f"  {name:40} {figure}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

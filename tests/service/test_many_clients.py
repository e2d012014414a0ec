from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.graphs import small_files
from tests.support.service import Service, ok


@pytest.mark.parametrize(
    ("uploads", "rounds"), [(10, 1), pytest.param(50, 2, marks=pytest.mark.soak)]
)
def test_fifty_clients_write_and_read_at_once_while_a_job_saves_checkpoints(
    deployment, tmp_path, uploads, rounds
):
    def client(number):
        if number < uploads:
            name, version = divmod(number, 10)
            service.upload(f"own{name}", **small_files(f"c{name}-", 30 + version))
        for _ in range(rounds):
            run_id = service.submit("ring", epochs=1)
            ok(service.http.patch(f"/api/runs/{run_id}", json={"tags": [f"client{number}"]}))
            assert service.get("/api/runs", tag=f"client{number}")["items"][0]["id"] == run_id
            service.get("/api/leaderboard", dataset="ring")
            ok(service.http.post(f"/api/runs/{run_id}/cancel"))
        ok(service.http.delete(f"/api/runs/{run_id}"))

    with Service(tmp_path, checkpoint_seconds=0.01, **deployment()) as service:
        service.upload("ring", **small_files())
        busy = service.submit("ring", dim=256, epochs=10**9, patience=0)
        service.wait_until(busy, lambda run: run["epoch"])
        with ThreadPoolExecutor(50) as pool:
            list(pool.map(client, range(50)))
        assert service.get("/api/runs")["total"] == 1 + 50 * (rounds - 1)
        assert service.get("/api/datasets/own0")["version"] == 10
        assert (service.run(busy)["status"], service.run(busy)["attempt"]) == ("running", 1)
        assert "locked" not in service.server.output + "".join(service.log(busy))

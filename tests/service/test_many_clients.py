from concurrent.futures import ThreadPoolExecutor

from tests.support.graphs import small_files
from tests.support.service import Service, ok


def test_fifty_clients_write_and_read_at_once_while_a_job_saves_checkpoints(deployment, tmp_path):
    def client(number):
        service.upload(f"own{number % 5}", **small_files(f"c{number % 5}-", 30 + number // 5))
        for _ in range(2):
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
        assert service.get("/api/runs")["total"] == 51
        assert service.get("/api/datasets/own0")["version"] == 10
        assert (service.run(busy)["status"], service.run(busy)["attempt"]) == ("running", 1)
        assert "locked" not in service.server.output + "".join(service.log(busy))

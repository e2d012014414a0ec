"""A proxy of the test's own loses the service's answers, after the service has acted."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kgmodels.errors import KgmodelsError
from kgmodels_client import Client, UnavailableError
from tests.support.graphs import small_triples


@pytest.fixture
def faults():
    """What the proxy does to each coming answer, in turn."""
    return []


@pytest.fixture
def unlucky(service, faults):
    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = service.http.request(
                self.command, self.path, content=body, headers=dict(self.headers)
            )
            fault = faults.pop(0) if faults else None
            if fault == "silence":
                return
            status, content = (
                fault if type(fault) is tuple else (answer.status_code, answer.content)
            )
            self.send_response_only(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if fault == "half" else content)

        do_GET = do_POST = do_DELETE = forward

    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with Client(f"127.0.0.1:{server.server_port}", service.settings["token"]) as client:
            yield client
        server.shutdown()
    assert faults == []


BAD_GATEWAY = 502, b"<html>Bad Gateway</html>"


def test_a_submission_that_is_sent_again_makes_one_run(client, unlucky, faults, ring):
    faults += ["silence", BAD_GATEWAY, "half"]
    run = unlucky.runs.submit(ring, device="cuda", tags="retried")
    assert client.runs.list(tag="retried") == [run]
    faults += ["silence"]
    client.runs.delete(unlucky.runs.cancel(run))


@pytest.mark.parametrize("fault", ["silence", BAD_GATEWAY])
def test_a_change_that_may_have_happened_is_not_sent_again(client, unlucky, faults, fault):
    before = client.datasets.upload("fragile", **small_triples("f"))
    faults.append(fault)
    with pytest.raises(UnavailableError, match="may have been carried out"):
        unlucky.datasets.update("fragile", remove_entities="f0")
    assert client.datasets.get("fragile").version == before.version + 1


def test_a_broken_download_starts_over(client, unlucky, faults, run, tmp_path):
    faults += ["half"]
    whole = client.export.embeddings(run, tmp_path / "whole.tsv").read_bytes()
    assert unlucky.export.embeddings(run, tmp_path / "again.tsv").read_bytes() == whole


@pytest.mark.parametrize("answer", [(200, b"<html>"), (200, b"[]"), (404, b"Not Found")])
def test_another_program_on_the_port_is_named_as_such(unlucky, faults, answer):
    faults.append(answer)
    with pytest.raises(KgmodelsError, match="Check the address"):
        unlucky.runs.list()


def test_a_list_of_another_version_is_named_as_such(unlucky, faults, run):
    strange = 200, b'{"items": [{}], "total": 1}'
    for answers, ask in [
        ([strange], lambda: unlucky.standings("ring")),
        ([strange], lambda: unlucky.runs.epochs(run)),
        ([None, strange], lambda: list(unlucky.runs.log(run))),
    ]:
        faults += answers
        with pytest.raises(KgmodelsError, match="same version"):
            ask()


def test_where_nothing_has_ever_answered_there_is_no_wait(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("It waited."))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(UnavailableError, match="Start one with `kgmodels serve`"):
            Client(f"127.0.0.1:{reserved.getsockname()[1]}").runs.wait(1)

"""Proxies from the environment. The test's own stands in for the service behind it too."""

import os
import threading
from socketserver import StreamRequestHandler, TCPServer

import pytest

from kgmodels.errors import KgmodelsError
from kgmodels_client import Client

SERVICE = "http://kgmodels.invalid"


@pytest.fixture(autouse=True)
def _no_ambient_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_a_socks_proxy_is_used(monkeypatch):
    wanted = []

    class Socks(StreamRequestHandler):
        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\x05\x00")  # No login.
            wanted.append(self.rfile.read(self.rfile.read(5)[4] + 2)[:-2])
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))  # Connected.
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"items": [], "total": 0}')

    with TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        with Client(SERVICE) as client:
            assert client.workers() == []
    assert wanted == [b"kgmodels.invalid"]


def test_a_proxy_of_an_unknown_kind_is_named(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://proxy.invalid")
    with pytest.raises(KgmodelsError, match="ALL_PROXY"):
        Client(SERVICE)

"""A webhook's other end, on this machine."""

import hmac
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "a-secret-for-these-tests"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        signature = "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        if self.headers["X-Kgmodels-Signature"] != signature:
            status = 401
        if status == 204:
            self.server.received.append(json.loads(body))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiver(*statuses):
    """Answers with `statuses` first. `received` has what it then took, if rightly signed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.statuses, server.received = list(statuses), []
        server.url = f"http://127.0.0.1:{server.server_port}/hook/private-part"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

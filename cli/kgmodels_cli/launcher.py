"""`kgmodels serve`: the API in this process, and workers beside it."""

import gc
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
import uvicorn
from fastapi import FastAPI
from pydantic import SecretStr

from kgmodels.errors import KgmodelsError
from kgmodels_api.app import create_app
from kgmodels_api.http.guard import is_loopback
from kgmodels_api.model_app import create_model_app
from kgmodels_cli.local_workers import local_workers
from kgmodels_migrations import schema
from kgmodels_store import tokens
from kgmodels_store.settings import Settings
from kgmodels_store.storage import scratch
from kgmodels_store.storage.database import Database


def serve(
    settings: Settings,
    database: Database,
    host: str,
    port: int,
    workers: int | None,
    device: str,
    then: Callable[[str, str | None], None] | None = None,
) -> None:
    """Serve until a signal. `then` is called in a thread, with the address and any token."""
    if not is_loopback(host):
        settings.require_token = True
    # uvicorn raises the signal again once it has shut down. The workers must still be stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(host, port) as listener, scratch.own_folder():
        schema.upgrade(database)
        with local_workers(settings, workers, device):
            url, server = _server(create_app(settings), host, listener)
            print(f"kgmodels is at {url}", flush=True)
            needs_token = _ensure_token(settings, database, url)
            database.close()
            if then:
                if needs_token and not settings.token:  # Stored ones cannot be read back.
                    settings.token = SecretStr(tokens.new_secret())
                token = settings.token and settings.token.get_secret_value()
                threading.Thread(target=then, args=[url, token], daemon=True).start()
            server.run([listener])


def serve_model(settings: Settings, folder: Path, host: str, port: int) -> None:
    """Serve one exported model until a signal."""
    first_token = None
    if not settings.token and (settings.require_token or not is_loopback(host)):
        settings.token = SecretStr(first_token := tokens.new_secret())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(host, port) as listener:
        url, server = _server(create_model_app(settings, folder), host, listener)
        print(f"{folder} answers at {url}/predict", flush=True)
        if first_token:
            print("It needs this token. Set KGMODELS_TOKEN to keep one across starts:", flush=True)
            print(f"  {first_token}", flush=True)
        server.run([listener])


def _server(app: FastAPI, host: str, listener: socket.socket) -> tuple[str, uvicorn.Server]:
    # Requests run side by side already. A team of threads for each would stall them all,
    # and the training too, whenever the cores are busy.
    torch.set_num_threads(1)
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, lifespan="on", timeout_graceful_shutdown=5
    )
    # A full collection walks all that PyTorch and Numba import, and stalls requests 0.2 s.
    gc.freeze()
    return f"http://{_shown(host)}:{listener.getsockname()[1]}", uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise KgmodelsError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from None


def _shown(host: str) -> str:
    if host in ("0.0.0.0", "::", ""):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _ensure_token(settings: Settings, database: Database, url: str) -> bool:
    """Whether a token is required. If so and there is none, make the first."""
    with database.write() as session:
        if not tokens.are_required(session, settings):
            return False
        if settings.token or tokens.listing(session):
            print("It needs a token. `kgmodels token create NAME` makes another.", flush=True)
            return True
        token = tokens.create(session, "first start", can_write=True)
    print(f"It needs a token. This one is shown only now:\n  {token}", flush=True)
    print(f"To sign in, open {url}/#token={token}", flush=True)
    return True

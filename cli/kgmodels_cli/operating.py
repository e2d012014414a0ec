"""Commands that run the service and look after its database."""

import os
import re
import signal
import socket
import threading
from pathlib import Path
from typing import IO, Annotated

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli.opening import Home, configured, opened

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def _device_name(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise typer.BadParameter("choose auto, cpu, cuda or cuda:N")
    return device


Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.", callback=_device_name)]


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Port = 8000,
    home: Home = None,
    workers: Annotated[
        int | None, typer.Option(min=0, help="By default one per usable GPU, else one.")
    ] = None,
    device: Device = "auto",
    model: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="Serve only this exported model's predictions, with no database or worker.",
        ),
    ] = None,
) -> None:
    """Run the API, the browser app and workers. Unfinished runs go on at the next start."""
    if model:
        if home or workers or device not in ("auto", "cpu"):
            raise typer.BadParameter("--model has no data folder or workers, and uses the CPU")
        with configured() as settings:
            from kgmodels_cli import launcher

            launcher.serve_model(settings, model, host, port)
        return
    with opened(home) as (settings, database):
        from kgmodels_cli import launcher

        launcher.serve(settings, database, host, port, workers, device)


@app.command()
def demo(port: Port = 8000, home: Home = None) -> None:
    """Serve, train a model on the sample graph, and show how to ask it."""
    with opened(home) as (settings, database):
        from kgmodels_cli import launcher
        from kgmodels_cli.demo import run_demo

        launcher.serve(settings, database, "127.0.0.1", port, None, "auto", then=run_demo)


@app.command()
def worker(
    device: Device = "auto",
    name: Annotated[
        str | None,
        typer.Option(
            help="Unique among workers. After a crash, the same name recovers its run at once."
        ),
    ] = None,
    home: Home = None,
    stop_with_stdin: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Train queued runs, one at a time."""
    if stop_with_stdin:
        from kgmodels_store.processes import take_stdin

        threading.Thread(target=_stop_at_end_of, args=[take_stdin()], daemon=True).start()
    with opened(home, migrated=True) as (settings, database):
        from kgmodels_worker.worker import Worker

        database.close()
        Worker(settings, name or f"{socket.gethostname()}-{os.getpid()}", device).run()


@app.command()
def check_worker(home: Home = None) -> None:
    """Exit with 0 if a worker on this host is alive: a container's health check."""
    with opened(home) as (_, database), database.read() as session:
        from kgmodels_store.jobs import workers

        if not workers.is_alive_on(session, socket.gethostname()):
            raise KgmodelsError("No worker on this host is alive.")


@app.command()
def migrate(home: Home = None) -> None:
    """Bring the database up to this version. `serve` does so too."""
    with opened(home) as (_, database):
        from kgmodels_migrations import schema

        schema.upgrade(database)
    typer.echo("The database is up to date.")


@app.command()
def backup(file: Path, home: Home = None) -> None:
    """Copy the SQLite database, which holds everything, to FILE. The service may be running."""
    with opened(home) as (_, database):
        from kgmodels_store.storage.backup import copy_sqlite

        copy_sqlite(database, file)
    typer.echo(f"Backed up to {file}.")


def _stop_at_end_of(stream: IO[bytes]) -> None:
    os.read(stream.fileno(), 1)  # Python cannot exit while a thread holds a buffer's lock.
    signal.raise_signal(signal.SIGTERM)  # On Windows, `os.kill` would call no handler.

"""The job that refits a succeeded run and fits its confidence."""

from pathlib import Path
from tempfile import TemporaryDirectory

from kgmodels.environment import choose_device
from kgmodels.training.refitting import completed, finish
from kgmodels_store.runs import results
from kgmodels_store.runs.refits import RefitLease
from kgmodels_store.storage import artifacts
from kgmodels_store.tables import REFIT_SETTING
from kgmodels_worker.job.channel import Channel


def refit(lease: RefitLease, device: str, channel: Channel) -> bool:
    """One attempt at finishing a succeeded run in place."""
    with lease.database.write() as session:
        asked = lease.hold(session)
    device = "cpu" if asked.device == "cpu" else device
    measured = results.load_model(lease.database, asked.run_id, device)
    steps = finish(measured, choose_device(device), REFIT_SETTING[asked.splits], asked.confidence)
    model = completed(steps, channel.check_stop)
    channel.heartbeat(saving=True)
    with TemporaryDirectory() as folder:
        model.save(folder)
        lease.succeed(artifacts.write(lease.database.write, Path(folder), "model"), model.details())
    return False

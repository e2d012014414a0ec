"""One attempt at a discovery: load the run's model, search, store the facts."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from kgmodels_store.serving import discoveries
from kgmodels_store.serving.discoveries import FACTS_FILE, DiscoveryLease
from kgmodels_store.storage import artifacts
from kgmodels_worker.job.channel import Channel

REPORT_SECONDS = 0.5


def discover(lease: DiscoveryLease, device: str, channel: Channel) -> bool:
    with lease.database.read() as session:
        asked = discoveries.get(session, lease.id)
    model = discoveries.searching_model(lease.database, asked, device)
    reported_at = time.monotonic()

    def on_progress(fraction: float) -> None:
        nonlocal reported_at
        channel.check_stop()
        if time.monotonic() - reported_at > REPORT_SECONDS:
            lease.report(fraction)
            reported_at = time.monotonic()

    facts = model.discover(
        asked.n, asked.relation, asked.candidates, on_progress, asked.heads, asked.type
    )
    channel.heartbeat(saving=True)
    with TemporaryDirectory() as folder:
        facts.write_parquet(Path(folder, FACTS_FILE))
        draft = artifacts.write(lease.database.write, Path(folder), "facts")
    lease.succeed(draft, len(facts), facts["confidence"][0] if len(facts) else None)
    return False

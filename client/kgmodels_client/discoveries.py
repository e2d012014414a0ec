import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kgmodels_client import waiting
from kgmodels_client.connection import Resource
from kgmodels_client.errors import NotSucceededError
from kgmodels_client.records import Discovery
from kgmodels_client.references import (
    Candidates,
    DiscoveryRef,
    Names,
    RunRef,
    address,
    listed,
    several,
)

if TYPE_CHECKING:
    import polars as pl


class Discoveries(Resource):
    """`client.discoveries`: searches for the most plausible facts that a graph lacks."""

    def submit(
        self,
        run: RunRef,
        n: int = 1000,
        relation: str | None = None,
        candidates: Candidates = "seen",
        heads: Names | None = None,
        type: str | None = None,
    ) -> Discovery:
        """`candidates` and `type` narrow the tails, and `heads` the entities searched from."""
        body = {"n": n, "relation": relation, "candidates": listed(candidates), "type": type}
        body["heads"] = None if heads is None else several(heads)
        path = address("/api/runs/{}/discoveries", run)
        return self._connection.send(Discovery, "POST", path, body=body)

    def get(self, discovery: DiscoveryRef) -> Discovery:
        return self._connection.get(Discovery, address("/api/discoveries/{}", discovery))

    def watch(self, discovery: DiscoveryRef, timeout: float | None = None) -> Iterator[Discovery]:
        """Its state, again and again, until it has ended."""
        return waiting.watch(self._connection, self.get, discovery, timeout)

    def facts(
        self, discovery: DiscoveryRef, *, timeout: float | None = None, progress: bool = True
    ) -> "pl.DataFrame":
        """Wait for the search to end, and return what it found, most plausible first."""
        import polars as pl

        ended = waiting.last(self.watch(discovery, timeout), progress, _caption)
        if ended.status != "succeeded":
            raise NotSucceededError(f"Discovery {ended.id} failed: {ended.error}")
        file = io.BytesIO()
        path = address("/api/discoveries/{}/download", ended)
        self._connection.download(path, file, format="parquet")
        return pl.read_parquet(file.getvalue())

    def delete(self, discovery: DiscoveryRef) -> None:
        """Delete a search and its facts, stopping it if need be."""
        self._connection.json("DELETE", address("/api/discoveries/{}", discovery))

    def list(self, run: RunRef) -> list[Discovery]:
        """Newest first."""
        return self._connection.items(Discovery, address("/api/runs/{}/discoveries", run))


def _caption(discovery: Discovery) -> tuple[str, str]:
    waits = discovery.waiting_for and f"waiting for: {discovery.waiting_for}"
    return f"Discovery {discovery.id}", waits or discovery.status

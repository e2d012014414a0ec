import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, Unpack

from kgmodels_client.activity import ActivityLog
from kgmodels_client.aliases import Aliases
from kgmodels_client.asking import Asking
from kgmodels_client.connection import Connection
from kgmodels_client.datasets import Datasets
from kgmodels_client.discoveries import Discoveries
from kgmodels_client.encoding import encoded
from kgmodels_client.exploring import Exploring
from kgmodels_client.exports import Exports
from kgmodels_client.facts import Facts
from kgmodels_client.records import Comparison, HeldOut, Leaderboard
from kgmodels_client.references import DatasetRef, RunRef, address, key
from kgmodels_client.retraining import Retrainings
from kgmodels_client.reviews import Reviews
from kgmodels_client.runs import Runs
from kgmodels_client.schemas import Model, Worker
from kgmodels_client.storage import Storage
from kgmodels_client.sweeps import Sweeps
from kgmodels_client.views import Protocol, Side, View

if TYPE_CHECKING:
    import polars as pl

DEFAULT_URL = "http://127.0.0.1:8000"


class Client(Asking, Exploring):
    """A kgmodels service, by default the one in KGMODELS_URL, with the token in KGMODELS_TOKEN.

    A request that is safe to repeat is tried for `retry_seconds` before it raises. `timeout` is
    how long the service may stay silent on one request.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 300,
        retry_seconds: float = 10,
    ) -> None:
        url = url or os.environ.get("KGMODELS_URL") or DEFAULT_URL
        token = token or os.environ.get("KGMODELS_TOKEN")
        connection = Connection(url, token, timeout, retry_seconds)
        super().__init__(connection)
        self.url = connection.url
        self.datasets = Datasets(connection)
        self.runs = Runs(connection)
        self.sweeps = Sweeps(connection)
        self.aliases = Aliases(connection)
        self.activity = ActivityLog(connection)
        self.retraining = Retrainings(connection)
        self.storage = Storage(connection)
        self.discoveries = Discoveries(connection)
        self.facts = Facts(connection)
        self.reviews = Reviews(connection)
        self.export = Exports(connection)

    def leaderboard(
        self, dataset: DatasetRef, *, limit: int | None = None, **view: Unpack[View]
    ) -> "pl.DataFrame":
        """A row per succeeded run, best validation MRR first. Bare metric names are test's."""
        return self.standings(dataset, limit=limit, **view).to_frame()

    def standings(
        self, dataset: DatasetRef, *, limit: int | None = None, **view: Unpack[View]
    ) -> Leaderboard:
        """The leaderboard as records, with its warning and any published results."""
        page = self._connection.pages("/api/leaderboard", limit, dataset=key(dataset), **view)
        return self._connection.parse(Leaderboard, page)

    def compare(
        self,
        runs: Iterable[RunRef],
        *,
        split: HeldOut = "test",
        protocol: Protocol = "filtered",
        side: Side = "both",
        group_seeds: bool = False,
    ) -> Comparison:
        """Which settings differ, and whether each run beats the first by more than noise.

        With `group_seeds`, each run stands for all that differ from it only by seed.
        """
        view = {"split": split, "protocol": protocol, "side": side, "group_seeds": group_seeds}
        return self._connection.get(Comparison, "/api/compare", run=[*map(key, runs)], **view)

    def models(self) -> list[Model]:
        return self._connection.items(Model, "/api/models")

    def recipe(
        self, dataset: DatasetRef, model: str, recipe: str = "default", **settings: object
    ) -> dict[str, Any]:
        """Every setting that such a run would get."""
        path = address("/api/models/{}/recipes/{}", model, recipe)
        query = {"dataset": key(dataset), "config": encoded(settings)}
        return dict(self._connection.json("GET", path, params=query))

    def workers(self) -> list[Worker]:
        return self._connection.items(Worker, "/api/workers")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

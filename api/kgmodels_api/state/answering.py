"""All that the prediction routes and the guard need, so that they also work with no database."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from prometheus_client import Histogram

from kgmodels.graph import Graph
from kgmodels.model import TrainedModel
from kgmodels.prediction.questions import Query
from kgmodels_api.state.batching import Batcher
from kgmodels_store import actor, tokens
from kgmodels_store.datasets import pending
from kgmodels_store.serving.serving import Candidate
from kgmodels_store.settings import Settings


class Access(NamedTuple):
    needs_token: bool
    rights: dict[str, tuple[str, bool]]
    """For each token's digest, its name and whether it may write."""


class Answering(ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.predictions: Batcher[Query, str] = Batcher()
        self.request_seconds = Histogram(
            "kgmodels_request_seconds",
            "Time until a request's answer begins.",
            ["operation", "status"],
            buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30),
            registry=None,
        )

    @abstractmethod
    async def access(self) -> Access: ...

    @abstractmethod
    async def candidates(self, run: str | None, dataset: str | None) -> list[Candidate]:
        """The runs that a request could mean."""

    @abstractmethod
    async def model_of(self, chosen: Candidate) -> TrainedModel: ...

    @abstractmethod
    async def graph_of(self, facts: pending.State) -> Graph: ...

    def _operators_rights(self) -> dict[str, tuple[str, bool]]:
        own = self.settings.token
        return {tokens.digest(own.get_secret_value()): (actor.OPERATOR, True)} if own else {}


def index_names(graph: Graph) -> None:
    """The first miss builds every index of names, which must not fall to the event loop."""
    _ = "\0" in graph.entities, "\0" in graph.relations

from functools import partial

from prometheus_client import Histogram

from kgmodels.graph import SPLITS, Graph
from kgmodels.model import TrainedModel
from kgmodels.prediction.questions import Query
from kgmodels_api.reader.pool import Readers
from kgmodels_api.state.batching import Batcher
from kgmodels_api.state.caches import Answers, Loaded
from kgmodels_store.datasets import datasets
from kgmodels_store.jobs.broker import Broker
from kgmodels_store.runs import results
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database

BYTES_PER_NAME = 400  # The strings' own overhead, and their entries in the look-up tables.


class Services:
    """What the routes of one API process share."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.broker = Broker(settings)
        self.readers = Readers(settings)
        self.answers = Answers(self.database)
        self.predictions: Batcher[Query, str] = Batcher()
        self.request_seconds = Histogram(
            "kgmodels_request_seconds",
            "Time until a request's answer begins.",
            ["operation", "status"],
            buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30),
            registry=None,
        )
        self.models = Loaded(
            partial(_load_model, self.database),
            lambda model: model.nbytes,
            settings.cache_bytes,
        )
        """Trained models, by run id."""
        self.graphs = Loaded(
            partial(_load_graph, self.database), _graph_bytes, settings.cache_bytes // 4
        )
        """Graphs, by dataset id."""

    def model_from_thread(self, run_id: int) -> TrainedModel:
        """A run's present model, for a route that is not `async`."""
        with self.database.read() as session:
            version = results.model_version(session, run_id)
        return self.models.get_from_thread(run_id, version)

    def close(self) -> None:
        self.readers.close()
        self.broker.close()
        self.database.close()


def _load_model(database: Database, run_id: int) -> TrainedModel:
    model = results.load_model(database, run_id)
    _ = model.predictor  # It is built on first use, which must not fall to the event loop.
    return model


def _load_graph(database: Database, dataset_id: int) -> Graph:
    graph = datasets.load_graph(database, dataset_id)
    # The first miss builds every index of names, which must not fall to the event loop.
    _ = "\0" in graph.entities, "\0" in graph.relations
    return graph


def _graph_bytes(graph: Graph) -> int:
    names = graph.entities
    text = sum(sum(map(len, column)) for column in (names.ids, names.labels, names.descriptions))
    return text + BYTES_PER_NAME * len(names) + sum(graph.triples(s).nbytes for s in SPLITS)

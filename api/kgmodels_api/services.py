from functools import partial

from kgmodels.graph import SPLITS, Graph
from kgmodels.prediction.questions import Query
from kgmodels_api.batching import Batcher
from kgmodels_api.caches import Answers, Loaded
from kgmodels_api.reader.pool import Readers
from kgmodels_api.timing import request_histogram
from kgmodels_store import datasets, results
from kgmodels_store.broker import Broker
from kgmodels_store.database import Database
from kgmodels_store.settings import Settings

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
        self.request_seconds = request_histogram()
        self.models = Loaded(
            partial(results.load_model, self.database),
            lambda model: model.nbytes,
            settings.cache_bytes,
        )
        """Trained models, by run id."""
        self.graphs = Loaded(
            partial(_load_graph, self.database), _graph_bytes, settings.cache_bytes // 4
        )
        """Graphs, by dataset id."""

    def close(self) -> None:
        self.readers.close()
        self.broker.close()
        self.database.close()


def _load_graph(database: Database, dataset_id: int) -> Graph:
    graph = datasets.load_graph(database, dataset_id)
    # The first miss builds every index of names, which must not fall to the event loop.
    _ = "\0" in graph.entities, "\0" in graph.relations
    return graph


def _graph_bytes(graph: Graph) -> int:
    names = graph.entities
    text = sum(sum(map(len, column)) for column in (names.ids, names.labels, names.descriptions))
    return text + BYTES_PER_NAME * len(names) + sum(graph.triples(s).nbytes for s in SPLITS)

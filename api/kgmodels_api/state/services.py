from functools import partial

from sqlalchemy.orm import Session

from kgmodels.graph import SPLITS, Graph
from kgmodels.graph.changes import changed
from kgmodels.model import TrainedModel
from kgmodels_api.reader.pool import Readers
from kgmodels_api.state.answering import Access, Answering, index_names
from kgmodels_api.state.caches import Answers, Loaded
from kgmodels_api.state.following import Followed, Follower
from kgmodels_store import tokens
from kgmodels_store.datasets import datasets, pending
from kgmodels_store.jobs.broker import Broker
from kgmodels_store.runs import results, runs
from kgmodels_store.serving import serving
from kgmodels_store.serving.serving import Candidate
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database

BYTES_PER_NAME = 400  # The strings' own overhead, and their entries in the look-up tables.


class Services(Answering):
    """What the routes of one API process share."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.database = Database(settings)
        self.broker = Broker(settings)
        self.readers = Readers(settings)
        self.answers = Answers(self.database)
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
        self.live_models: Loaded[int, Followed[TrainedModel]] = Loaded(
            self._follow_model, lambda model: model.value.nbytes, settings.cache_bytes
        )
        """Trained models on their dataset's newest facts, by run id."""
        self.live_graphs: Loaded[str, Followed[Graph]] = Loaded(
            self._follow_graph, lambda graph: _graph_bytes(graph.value), settings.cache_bytes // 4
        )
        """The newest facts, by dataset name."""

    async def access(self) -> Access:
        return await self.answers.get(self._access)

    async def candidates(self, run: str | None, dataset: str | None) -> list[Candidate]:
        return await self.answers.get(serving.candidates, run, dataset)

    async def model_of(self, chosen: Candidate) -> TrainedModel:
        if chosen.has_its_own_facts:
            return await self.models.get(chosen.run, chosen.model_version)
        # Both only ever rise, so their sum does whenever either has.
        version = chosen.model_version + chosen.facts.edition
        return (await self.live_models.get(chosen.run, version)).value

    async def graph_of(self, facts: pending.State) -> Graph:
        if not facts.count:
            return await self.graphs.get(facts.dataset_id)
        return (await self.live_graphs.get(facts.name, facts.edition)).value

    def model_from_thread(self, run_id: int) -> TrainedModel:
        """A run's present model, for a route that is not `async`."""
        with self.database.read() as session:
            version = results.model_version(session, run_id)
        return self.models.get_from_thread(run_id, version)

    def close(self) -> None:
        self.readers.close()
        self.broker.close()
        self.database.close()

    def _access(self, session: Session) -> Access:
        rights = {token.sha256: (token.name, token.can_write) for token in tokens.listing(session)}
        needs_token = tokens.are_required(session, self.settings)
        return Access(needs_token, rights | self._operators_rights())

    def _follow_model(self, run_id: int) -> Followed[TrainedModel]:
        with self.database.read() as session:
            own, version = runs.get(session, run_id).dataset, results.model_version(session, run_id)

        def start(dataset_id: int) -> TrainedModel:
            model = self.models.get_from_thread(run_id, version)
            if dataset_id == own.id:
                return model
            return model.bind(self.graphs.get_from_thread(dataset_id))

        follower = Follower[TrainedModel](self.database, lambda m: m.dataset, TrainedModel.changed)
        return follower.advance(self.live_models.held(run_id), own.name, start, version)

    def _follow_graph(self, name: str) -> Followed[Graph]:
        follower = Follower[Graph](self.database, lambda graph: graph, changed)
        followed = follower.advance(self.live_graphs.held(name), name, self.graphs.get_from_thread)
        index_names(followed.value)
        return followed


def _load_model(database: Database, run_id: int) -> TrainedModel:
    model = results.load_model(database, run_id)
    _ = model.predictor  # It is built on first use, which must not fall to the event loop.
    return model


def _load_graph(database: Database, dataset_id: int) -> Graph:
    graph = datasets.load_graph(database, dataset_id)
    index_names(graph)
    return graph


def _graph_bytes(graph: Graph) -> int:
    names = graph.entities
    text = sum(sum(map(len, column)) for column in (names.ids, names.labels, names.descriptions))
    return text + BYTES_PER_NAME * len(names) + sum(graph.triples(s).nbytes for s in SPLITS)

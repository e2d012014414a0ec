"""A trained model together with its graph: what a notebook holds and a checkpoint stores."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from kgmodels.checkpoint import read_checkpoint, write_checkpoint
from kgmodels.config import RunConfig
from kgmodels.environment import choose_device
from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import Evaluation
from kgmodels.evaluation.ranks import Ranking
from kgmodels.graph import SPLITS, Graph, Split
from kgmodels.prediction.candidates import Candidates
from kgmodels.prediction.discovery import discover
from kgmodels.prediction.predictor import Options, Prediction, Predictor
from kgmodels.prediction.questions import Query, resolve, resolve_all
from kgmodels.prediction.rankers import Ranker
from kgmodels.prediction.scoring import ScoredTriple, score_triples
from kgmodels.prediction.stored import NamedRanker

if TYPE_CHECKING:
    import polars as pl

    from kgmodels.prediction.exports import Vectors

# A triple is three int64 ids, and a key for each direction in the index of known facts.
_BYTES_PER_TRIPLE = 40
# Python strings and dictionary entries for an id and a label.
_BYTES_PER_NAME = 300

NamedTriples = list[tuple[str, str, str]]


class TrainedModel:
    def __init__(
        self,
        name: str,
        config: RunConfig,
        graph: Graph,
        ranker: Ranker,
        inherited: NamedTriples | None = None,
    ) -> None:
        self.name, self.config, self.graph, self.ranker = name, config, graph, ranker
        self.inherited = inherited
        """After a warm start, the triples outside train that earlier weights were trained on."""
        self.predictor = Predictor(graph, ranker)

    def predict(
        self,
        head: str | None = None,
        relation: str | None = None,
        tail: str | None = None,
        k: int = 10,
        novel: bool = False,
        candidates: Candidates = "all",
        explain: bool = False,
    ) -> list[Prediction]:
        """The best k answers for the one part left out. `novel` leaves out known facts.

        `candidates` is a list of names, or `seen` for the entities that train has in that role.
        `explain` adds the paths behind each answer of an `evidence` model.
        """
        question = resolve(self.graph, (head, relation, tail))
        return self.predictor.answer([question], Options(k, novel, candidates, explain))[0]

    def predict_many(
        self,
        queries: Iterable[Query],
        k: int = 10,
        novel: bool = False,
        candidates: Candidates = "all",
    ) -> list[list[Prediction]]:
        """`predict` for each `(head, relation, tail)` that has None in one place."""
        questions = resolve_all(self.graph, list(queries))
        return self.predictor.answer(questions, Options(k, novel, candidates))

    def score(self, triples: Iterable[Sequence[str]]) -> list[ScoredTriple]:
        """The score of each `(head, relation, tail)`, and the tail's rank among all entities."""
        return score_triples(self.predictor, triples)

    def discover(
        self,
        n: int = 1000,
        relation: str | None = None,
        candidates: Candidates = "seen",
        on_progress: Callable[[float], object] | None = None,
    ) -> "pl.DataFrame":
        """The n most plausible facts that no split holds, of one relation or all, best first."""
        # Polars is imported only by what makes tables, so that training can do without it.
        from kgmodels.prediction.exports import discovery_table

        return discovery_table(
            self.graph, discover(self.predictor, n, relation, candidates, on_progress)
        )

    def embeddings(self, of: "Vectors" = "entities") -> "pl.DataFrame":
        """`id`, `label` and `vector` of the entities, the relations or their inverses."""
        from kgmodels.prediction.exports import embedding_table

        return embedding_table(self.graph, self.ranker, of)

    def nearest(self, entity: str, k: int = 10) -> list[Prediction]:
        """The k entities whose vectors have the highest cosine similarity to this one's."""
        return self.predictor.nearest(entity, k)

    def evaluate(
        self, split: Split = "test", on_progress: Callable[[float], object] | None = None
    ) -> Evaluation:
        """Rank every head and tail of a split among all entities."""
        if split not in SPLITS:
            raise QueryError(f"There is no split {split!r}. Choose from: {', '.join(SPLITS)}.")
        if not len(self.graph.triples(split)):
            raise QueryError(f"This graph has no {split} triples to evaluate on.")
        ranking = Ranking(self.graph, self.graph.triples(split), known=SPLITS)
        ranker = self.ranker.cross_fitted() if split == "valid" else self.ranker
        for fraction in ranking.run(ranker):
            if on_progress:
                on_progress(fraction)
        return Evaluation(self.graph, split, ranking.ranks)

    @property
    def named(self) -> NamedRanker:
        return NamedRanker(self.name, self.config, self.ranker)

    @property
    def nbytes(self) -> int:
        """About how much memory this model holds."""
        stats = self.graph.stats
        return (
            self.ranker.nbytes
            + (stats.train + stats.valid + stats.test) * _BYTES_PER_TRIPLE
            + stats.entities * _BYTES_PER_NAME
            + sum(map(len, self.graph.entities.descriptions))
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load_model` opens with nothing else at hand."""
        facts = self.named.facts() | {"inherited": self.inherited}
        write_checkpoint(Path(folder), "model", self.ranker.tensors(), facts)
        self.graph.save(Path(folder))

    def __repr__(self) -> str:
        return f"TrainedModel({self.name}, {self.graph.stats})"


def load_model(folder: str | PathLike[str], device: str | torch.device = "cpu") -> TrainedModel:
    tensors, facts = read_checkpoint(Path(folder), "model", choose_device(device))
    named = NamedRanker.restore(tensors, facts)
    graph, inherited = Graph.load(Path(folder)), facts.get("inherited")
    if facts["format_version"] == 1:  # It numbered them by the model's own graph.
        entities, relations = graph.entities.ids, graph.relations.ids
        inherited = [
            (entities[h], relations[r], entities[t]) for h, r, t in inherited or ()
        ] or None
    inherited = inherited and list(map(tuple, inherited))
    return TrainedModel(named.name, named.config, graph, named.ranker, inherited)

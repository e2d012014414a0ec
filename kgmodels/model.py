"""A trained model together with its graph: what a notebook holds and a checkpoint stores."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from kgmodels.catalogue import restore_model
from kgmodels.checkpoint import read_checkpoint, write_checkpoint
from kgmodels.environment import choose_device
from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import Evaluation
from kgmodels.evaluation.ranks import Ranking
from kgmodels.graph import SPLITS, Graph, Split
from kgmodels.lineage import Lineage, NamedTriples
from kgmodels.module import Model
from kgmodels.prediction.candidates import Candidates
from kgmodels.prediction.discovery import discover
from kgmodels.prediction.predictor import Options, Prediction, Predictor
from kgmodels.prediction.questions import Query, resolve, resolve_all
from kgmodels.prediction.scoring import ScoredTriple, score_triples

if TYPE_CHECKING:
    import polars as pl

    from kgmodels.prediction.exports import Vectors

# A triple is three int64 ids, and a key for each direction in the index of known facts.
_BYTES_PER_TRIPLE = 40
# Python strings and dictionary entries for an id and a label.
_BYTES_PER_NAME = 300
# The folder of the graph that a model answers from, where that is not the one it was trained on.
_BOUND = "bound"


class TrainedModel:
    def __init__(
        self, module: Model, inherited: NamedTriples | None = None, graph: Graph | None = None
    ) -> None:
        self.module, self.name, self.config = module, module.name, module.config
        self.inherited = inherited
        """After a warm start, the triples outside train that earlier weights were trained on."""
        self.lineage = Lineage(module.graph, inherited or [])
        self.ranker = module.bind(graph or module.graph)
        self.graph, self.predictor = self.ranker.graph, Predictor(self.ranker)

    def bind(self, graph: Graph) -> "TrainedModel":
        """The same weights, answering from the facts of another graph, matched by name."""
        return TrainedModel(self.module, self.inherited, graph)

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

        return embedding_table(self.ranker, of)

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
        triples, is_bound = self.graph.triples(split), self.graph is not self.module.graph
        if is_bound and split != "train" and self.lineage.has_seen(triples, self.graph).any():
            raise QueryError(f"These weights were trained on some of this graph's {split} triples.")
        ranking = Ranking(self.graph, triples, known=SPLITS)
        ranker = self.ranker.cross_fitted() if split == "valid" else self.ranker
        for fraction in ranking.run(ranker):
            if on_progress:
                on_progress(fraction)
        return Evaluation(self.graph, split, ranking.ranks)

    @property
    def nbytes(self) -> int:
        """About how much memory this model holds."""
        stats = self.graph.stats
        return (
            sum(tensor.nbytes for tensor in self.module.state_dict().values())
            + self.ranker.nbytes
            + (stats.train + stats.valid + stats.test) * _BYTES_PER_TRIPLE
            + stats.entities * _BYTES_PER_NAME
            + sum(map(len, self.graph.entities.descriptions))
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load_model` opens with nothing else at hand."""
        path, is_bound = Path(folder), self.graph is not self.module.graph
        metadata = self.module.metadata() | {"inherited": self.inherited, _BOUND: is_bound}
        write_checkpoint(path, "model", self.module.state_dict(), metadata)
        self.module.graph.save(path)
        if is_bound:
            self.graph.save(path / _BOUND)

    def __repr__(self) -> str:
        return f"TrainedModel({self.name}, {self.graph.stats})"


def load_model(folder: str | PathLike[str], device: str | torch.device = "cpu") -> TrainedModel:
    path = Path(folder)
    tensors, metadata = read_checkpoint(path, "model", choose_device(device))
    graph, inherited = Graph.load(path), metadata.get("inherited")
    if metadata["format_version"] == 1:  # It numbered them by the model's own graph.
        entities, relations = graph.entities.ids, graph.relations.ids
        inherited = [
            (entities[h], relations[r], entities[t]) for h, r, t in inherited or ()
        ] or None
    inherited = inherited and list(map(tuple, inherited))
    bound = Graph.load(path / _BOUND) if metadata.get(_BOUND) else None
    return TrainedModel(restore_model(graph, tensors, metadata), inherited, bound)

"""A trained model together with its graph: what a notebook holds and a checkpoint stores."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import torch

from kgmodels.checkpoint import read_checkpoint, write_checkpoint
from kgmodels.config import RunConfig
from kgmodels.environment import choose_device
from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import Evaluation
from kgmodels.evaluation.ranks import Ranking
from kgmodels.graph import SPLITS, Graph, Split
from kgmodels.prediction.predictor import Prediction, Predictor
from kgmodels.prediction.rankers import Ranker
from kgmodels.prediction.stored import NamedRanker

# A triple is three int64 ids, and a key for each direction in the index of known facts.
_BYTES_PER_TRIPLE = 40
# Python strings and dictionary entries for an id and a label.
_BYTES_PER_NAME = 300


class TrainedModel:
    def __init__(self, name: str, config: RunConfig, graph: Graph, ranker: Ranker) -> None:
        self.name, self.config, self.graph, self.ranker = name, config, graph, ranker
        self._predictor = Predictor(graph, ranker)

    def predict(
        self,
        head: str | None = None,
        relation: str | None = None,
        tail: str | None = None,
        k: int = 10,
        novel: bool = False,
    ) -> list[Prediction]:
        """The best k answers for the one part left out. `novel` leaves out known facts."""
        return self._predictor.predict(head, relation, tail, k, novel)

    def nearest(self, entity: str, k: int = 10) -> list[Prediction]:
        """The k entities whose vectors have the highest cosine similarity to this one's."""
        return self._predictor.nearest(entity, k)

    def evaluate(
        self, split: Split = "test", on_progress: Callable[[float], object] | None = None
    ) -> Evaluation:
        """Rank every head and tail of a split among all entities."""
        if split not in SPLITS:
            raise QueryError(f"There is no split {split!r}. Choose from: {', '.join(SPLITS)}.")
        if not len(self.graph.triples(split)):
            raise QueryError(f"This graph has no {split} triples to evaluate on.")
        ranking = Ranking(self.graph, self.graph.triples(split), known=SPLITS)
        for fraction in ranking.run(self.ranker):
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
            sum(tensor.nbytes for tensor in self.ranker.tensors().values())
            + (stats.train + stats.valid + stats.test) * _BYTES_PER_TRIPLE
            + stats.entities * _BYTES_PER_NAME
            + sum(map(len, self.graph.entities.descriptions))
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load_model` opens with nothing else at hand."""
        write_checkpoint(Path(folder), "model", self.ranker.tensors(), self.named.facts())
        self.graph.save(Path(folder))

    def __repr__(self) -> str:
        return f"TrainedModel({self.name}, {self.graph.stats})"


def load_model(folder: str | PathLike[str], device: str | torch.device = "cpu") -> TrainedModel:
    named = NamedRanker.restore(*read_checkpoint(Path(folder), "model", choose_device(device)))
    return TrainedModel(named.name, named.config, Graph.load(Path(folder)), named.ranker)

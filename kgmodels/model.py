"""A trained model together with its graph: what a notebook holds and a checkpoint stores."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from kgmodels.catalogue import restore_model
from kgmodels.checkpoint import nest, read_checkpoint, unnest, write_checkpoint
from kgmodels.environment import choose_device
from kgmodels.errors import QueryError
from kgmodels.evaluation.classification import Classification, classify
from kgmodels.evaluation.metrics import Evaluation
from kgmodels.evaluation.narrowing import narrowings
from kgmodels.evaluation.ranks import Ranking
from kgmodels.explanations import Rule
from kgmodels.graph import SPLITS, Graph, Split, Triples
from kgmodels.graph.changes import Changes, changed
from kgmodels.graph.indexes import carry_over
from kgmodels.graph.inductive import parts_of
from kgmodels.lineage import Lineage, NamedTriples
from kgmodels.module import Model
from kgmodels.prediction.candidates import Candidates
from kgmodels.prediction.discovery import discover
from kgmodels.prediction.entity_page import EntityPage, describe_entity
from kgmodels.prediction.explaining import End, Explanation, explain_triple
from kgmodels.prediction.facts import Predictions
from kgmodels.prediction.known import with_known
from kgmodels.prediction.multistep.answers import QueryAnswer, answer_query
from kgmodels.prediction.multistep.tree import Where
from kgmodels.prediction.paths import PathFinder
from kgmodels.prediction.predictor import Options, Prediction, Predictor
from kgmodels.prediction.questions import Query, resolve, resolve_all, resolve_new
from kgmodels.prediction.rules import find_rules
from kgmodels.prediction.scoring import ScoredTriple, score_triples
from kgmodels.queries import both_directions
from kgmodels.ranker import Ranker
from kgmodels.serving import Serving

if TYPE_CHECKING:
    import polars as pl

    from kgmodels.prediction.exports import Vectors
    from kgmodels.prediction.shortlist import Found, Reviews, Shortlist

# A triple is three int64 ids, and a key for each direction in the index of known facts.
_BYTES_PER_TRIPLE = 40
# Python strings and dictionary entries for an id and a label.
_BYTES_PER_NAME = 300
# The name of the graph that a model answers from, where that is not the one it was trained on.
_BOUND = "bound"
# No attribute of a module can have this name, so its tensors cannot clash.
_SERVING = "(serving)"


class TrainedModel:
    """`module` never saw valid or test. It gives the metrics, and other runs are built on it."""

    def __init__(
        self,
        module: Model,
        inherited: NamedTriples | None = None,
        dataset: Graph | None = None,
        serving: Serving | None = None,
    ) -> None:
        self.module, self.name, self.config = module, module.name, module.config
        self.inherited = inherited
        """After a warm start, the triples outside train that earlier weights were trained on."""
        self.lineage, self.serving = Lineage(module.graph, inherited or []), serving or Serving()
        self.dataset = dataset or module.graph
        """The graph as it was given."""
        self._parts = parts_of(self.dataset)
        self.graph = module.renumbered(self._parts.inference)
        """What it answers from: the inference graph if there is one, in the relations it knows."""

    @cached_property
    def ranker(self) -> Ranker:
        """The measured weights at work on train."""
        return self.module.bind(self.graph)

    def ranker_of(self, split: Split) -> Ranker:
        """An inductive dataset may hold valid out of its training graph, as GraIL's do."""
        training = self._parts.training
        if len(self.graph.triples(split)) or not len(training.triples(split)):
            return self.ranker
        return self.module.bind(training)

    @cached_property
    def _facts(self) -> Graph:
        refitted = self.serving.refitted
        if refitted and self.graph is self.module.graph:
            return refitted.graph
        return with_known(self.graph, self.serving.splits)

    @cached_property
    def predictor(self) -> Predictor:
        serving, judge = self.serving, None
        if self._facts is self.graph and not serving.refitted:
            ranker = self.ranker
        else:
            ranker = (serving.refitted or self.module).bind(self._facts)
        if serving.confidence:
            judge = serving.confidence.bind(ranker)
        return Predictor(self.graph, ranker, serving.splits, judge)

    def bind(self, graph: Graph) -> "TrainedModel":
        """The same weights, answering from the facts of another graph, matched by name."""
        bound = TrainedModel(self.module, self.inherited, graph, self.serving)
        _ = bound.predictor  # A graph that it cannot answer from is refused now.
        return bound

    def with_facts(
        self, add: Sequence[Sequence[str]] = (), remove: Sequence[Sequence[str]] = ()
    ) -> "TrainedModel":
        """The same weights, answering from these `(head, relation, tail)` more and fewer."""
        return self.changed(Changes.named(self.dataset, add, remove))

    def changed(self, changes: Changes) -> "TrainedModel":
        """As `bind` to the changed graph, but the indexes are patched and not built again."""
        graph = changed(self.dataset, changes)
        later = TrainedModel(self.module, self.inherited, graph, self.serving)
        names = later.graph.entities
        if names.ids[: len(self.graph.entities)] == self.graph.entities.ids:
            facts = *changes.add, *changes.remove, *changes.reject
            touched = names.positions([name for fact in facts for name in fact[::2]])
            carry_over(self.graph, later.graph, touched[touched >= 0])
            carry_over(self._facts, later._facts, touched[touched >= 0])
        _ = later.predictor
        return later

    def details(self) -> dict[str, Any]:
        """What a run's page shows of it."""
        serving = self.serving
        summary = serving.confidence.summary if serving.confidence else None
        return self.module.details() | {
            "answers_from": ["train", *serving.splits],
            "confidence": summary,
        }

    def predict(
        self,
        head: str | None = None,
        relation: str | None = None,
        tail: str | None = None,
        k: int = 10,
        novel: bool = False,
        candidates: Candidates = "all",
        explain: bool = False,
        type: str | None = None,
        description: str | None = None,
    ) -> list[Prediction]:
        """The best k answers for the one part left out. `novel` leaves out known facts.

        `candidates` is a list of names, or `seen` for the entities that train has in that role.
        `type` keeps the entities of that type.
        `explain` adds the paths behind each answer of an `evidence` or `rules` model.
        With `description`, the entity that you give is new, and is known by its text alone.
        """
        query, options = (head, relation, tail), Options(k, novel, candidates, explain, type)
        if description is None:
            (found,) = self.predictor.answer([resolve(self.graph, query)], options)
        else:
            found = self.predictor.answer_new(resolve_new(self.graph, query, description), options)
        return Predictions(found, query)

    def predict_many(
        self,
        queries: Iterable[Query],
        k: int = 10,
        novel: bool = False,
        candidates: Candidates = "all",
        type: str | None = None,
    ) -> list[list[Prediction]]:
        """`predict` for each `(head, relation, tail)` that has None in one place."""
        questions = resolve_all(self.graph, list(queries))
        return self.predictor.answer(questions, Options(k, novel, candidates, type=type))

    def score(self, triples: Iterable[Sequence[str]]) -> list[ScoredTriple]:
        """The score of each `(head, relation, tail)`, and the tail's rank among all entities."""
        return score_triples(self.predictor, triples)

    def discover(
        self,
        n: int = 1000,
        relation: str | None = None,
        candidates: Candidates = "seen",
        on_progress: Callable[[float], object] | None = None,
        heads: Sequence[str] | None = None,
        type: str | None = None,
    ) -> "pl.DataFrame":
        """The n likeliest facts that no split holds, of one relation or all, best first."""
        # Polars is imported only by what makes tables, so that training can do without it.
        from kgmodels.prediction.exports import discovery_table

        return discovery_table(
            self.graph, discover(self.predictor, n, relation, candidates, heads, on_progress, type)
        )

    def query(
        self,
        find: str,
        where: Where,
        k: int = 10,
        types: Mapping[str, str] | None = None,
        novel: bool = False,
    ) -> list[QueryAnswer]:
        """The best k values of the variable `find`: first those that known facts prove.

        A name that begins with ? is a variable. `novel` leaves out the proven answers.
        """
        return answer_query(self.predictor, find, where, k, types or {}, novel)

    def entity(self, name: str, k: int = 10, per_relation: int = 50) -> EntityPage:
        """Its types, text, attributes, known and k likeliest missing facts, and k similar ones."""
        return describe_entity(self.predictor, self._paths.degrees, name, k, per_relation)

    def explain(
        self, head: str, relation: str, tail: str, side: End = "tail", k: int = 10
    ) -> Explanation:
        """Any triple's confidence, its paths, and up to k new answers that outrank its `side`."""
        return explain_triple(self.predictor, self._paths, (head, relation, tail), side, k)

    def rules(self, search: str = "", relation: str | None = None, k: int = 50) -> list[Rule]:
        """The k most confident rules that mention each word of `search` and suggest `relation`."""
        return find_rules(self.predictor.ranker, search, relation, k)[0]

    def shortlist(self, found: "Found", reviews: "Reviews | None" = None) -> "Shortlist":
        """What `predict`, `discover` or `query` found, or any triples, as a table to hand over."""
        from kgmodels.prediction.shortlist import make_shortlist

        return make_shortlist(self.predictor, self._paths, found, reviews).made_by(model=self.name)

    @cached_property
    def _paths(self) -> PathFinder:
        return PathFinder(self.predictor.ranker)

    def embeddings(self, of: "Vectors" = "entities") -> "pl.DataFrame":
        """`id`, `label` and `vector` of the entities, the relations or their inverses."""
        from kgmodels.prediction.exports import embedding_table

        return embedding_table(self.predictor.ranker, of)

    def nearest(self, entity: str, k: int = 10) -> list[Prediction]:
        """The k entities whose vectors have the highest cosine similarity to this one's."""
        return self.predictor.nearest(entity, k)

    def evaluate(
        self,
        split: Split = "test",
        on_progress: Callable[[float], object] | None = None,
        among: Sequence[str] | None = None,
    ) -> Evaluation:
        """Rank every head and tail of a split among all entities.

        A graph with types also gets `typed` ranks. `among` adds `listed` ones, among those names,
        and is by default the setting `rank_among`.
        """
        if isinstance(among, str):
            raise QueryError("among must be a list of names.")
        among = among or [n for n in self.config.rank_among or () if n in self.graph.entities]
        if split not in SPLITS:
            raise QueryError(f"There is no split {split!r}. Choose from: {', '.join(SPLITS)}.")
        ranker = self.ranker_of(split)
        graph, triples = ranker.graph, ranker.graph.triples(split)
        if not len(triples):
            raise QueryError(f"This graph has no {split} triples to evaluate on.")
        is_bound = graph is not self.module.graph
        if is_bound and split != "train" and self.lineage.has_seen(triples, graph).any():
            raise QueryError(f"These weights were trained on some of this graph's {split} triples.")
        ranking = Ranking(graph, triples, SPLITS, narrowings(graph, among))
        ranker = ranker.cross_fitted() if split == "valid" else ranker
        for fraction in ranking.run(ranker):
            if on_progress:
                on_progress(fraction)
        return Evaluation(graph, split, ranking.ranks)

    def classify(
        self, on_progress: Callable[[], object] | None = None
    ) -> dict[Split, Classification]:
        """How well it tells the true triples of valid and test from the graph's false ones."""
        graph, ranker, confidence = self.graph, self.ranker, self.serving.measured_confidence
        if self.lineage.has_seen(graph.test, graph).any():
            raise QueryError("These weights were trained on some of this graph's test triples.")
        if confidence:
            return classify(graph, confidence.bind(ranker).logits, on_progress)

        def from_both_ends(triples: Triples) -> Tensor:
            ends = map(ranker.on_device, both_directions(triples, len(graph.relations)))
            blocks = zip(*(ids.split(ranker.block_size) for ids in ends), strict=True)
            scores = [ranker.scores_of(a, r, answers[:, None]) for a, r, answers in blocks]
            return torch.cat(scores).view(2, -1).sum(0).cpu()

        return classify(graph, from_both_ends, on_progress)

    @property
    def nbytes(self) -> int:
        """About how much memory this model holds."""
        stats = self.graph.stats
        return (
            sum(tensor.nbytes for tensor in self._tensors().values())
            + self.predictor.ranker.nbytes
            + (self.predictor.judge.nbytes if self.predictor.judge else 0)
            + (stats.train + stats.valid + stats.test) * _BYTES_PER_TRIPLE
            + stats.entities * _BYTES_PER_NAME
            + sum(map(len, self.graph.entities.descriptions))
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load_model` opens with nothing else at hand."""
        path, is_bound = Path(folder), self.dataset is not self.module.graph
        metadata = self.module.metadata() | {"inherited": self.inherited, _BOUND: is_bound}
        metadata["serving"] = self.serving.metadata()
        write_checkpoint(path, "model", self._tensors(), metadata)
        self.module.graph.save(path)
        if is_bound:
            self.dataset.save(path, _BOUND)

    def _tensors(self) -> dict[str, Tensor]:
        return self.module.state_dict() | nest(_SERVING, self.serving.tensors())

    def __repr__(self) -> str:
        return f"TrainedModel({self.name}, {self.graph.stats})"


def load_model(
    folder: str | PathLike[str], device: str | torch.device = "cpu", *, bound: bool = True
) -> TrainedModel:
    """Unless `bound`, it answers from the graph that it was trained on, whatever `bind` gave it."""
    path = Path(folder)
    tensors, metadata = read_checkpoint(path, "model", choose_device(device))
    graph, inherited = Graph.load(path), metadata.get("inherited")
    if metadata["format_version"] == 1:  # It numbered them by the model's own graph.
        entities, relations = graph.entities.ids, graph.relations.ids
        inherited = [
            (entities[h], relations[r], entities[t]) for h, r, t in inherited or ()
        ] or None
    inherited = inherited and list(map(tuple, inherited))
    dataset = Graph.load(path, _BOUND) if bound and metadata.get(_BOUND) else None
    serving = Serving.restore(graph, unnest(_SERVING, tensors), metadata.get("serving", {}))
    own = {key: tensor for key, tensor in tensors.items() if not key.startswith(_SERVING)}
    return TrainedModel(restore_model(graph, own, metadata), inherited, dataset, serving)

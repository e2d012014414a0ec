"""Facts as people read them: by name, and with how sure each is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kgmodels.graph import Split, Triples
from kgmodels.prediction.predictor import Prediction, Predictor


@dataclass(frozen=True)
class LabelledFact:
    head: str
    head_label: str
    relation: str
    relation_label: str
    tail: str
    tail_label: str
    known: Split | None
    """The split that holds this fact, if any."""
    confidence: float | None
    """1 for a fact that the model answers from."""

    def __str__(self) -> str:
        return f"{self.head_label} -{self.relation_label}-> {self.tail_label}"


class Predictions(list[Prediction]):
    """Answers that remember their query."""

    def __init__(self, answers: Iterable[Prediction], query: Sequence[str | None]) -> None:
        super().__init__(answers)
        self.query = query

    def triples(self) -> list[list[str]]:
        return [[answer.entity if name is None else name for name in self.query] for answer in self]


def name_facts(
    predictor: Predictor, triples: Triples, chances: Sequence[float | None] | None = None
) -> list[LabelledFact]:
    """Without `chances`, each gets the model's confidence, if the model has one."""
    if chances is None:
        judge, rejected = predictor.judge, predictor.known.are_rejected(*triples.T)
        judged = judge.chances(triples).tolist() if judge else [None] * len(triples)
        chances = [0.0 if no else chance for chance, no in zip(judged, rejected, strict=True)]
    entities, relations = predictor.graph.entities, predictor.graph.relations
    rows = zip(triples.tolist(), predictor.known.splits(*triples.T), chances, strict=True)
    return [
        LabelledFact(
            *(entities.ids[head], entities.labels[head]),
            *(relations.ids[relation], relations.labels[relation]),
            *(entities.ids[tail], entities.labels[tail]),
            known=split,
            confidence=1.0 if split in predictor.served else chance,
        )
        for (head, relation, tail), split, chance in rows
    ]

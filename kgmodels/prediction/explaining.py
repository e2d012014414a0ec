"""Why a model believes a triple, or why it does not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kgmodels.errors import QueryError
from kgmodels.explanations import Path
from kgmodels.prediction.facts import LabelledFact, name_facts
from kgmodels.prediction.paths import PathFinder
from kgmodels.prediction.predictor import Options, Prediction, Predictor
from kgmodels.prediction.questions import ForEntities
from kgmodels.prediction.scoring import resolve_triples

_KNOWN_SHOWN = 5

End = Literal["head", "tail"]


@dataclass(frozen=True)
class Explanation:
    fact: LabelledFact
    rejected: bool
    """Whether a reviewer turned it down."""
    paths: list[Path]
    """From the other end to the ranked one, those that say most first."""
    rank: int | None
    """Its place among the new answers, by score. None if it is known or rejected."""
    outranked_by: list[Prediction]
    """A few known answers with a higher score, and then the best new ones with one."""


def explain_triple(
    predictor: Predictor, finder: PathFinder, named: tuple[str, str, str], side: End, k: int
) -> Explanation:
    if side not in ("head", "tail"):
        raise QueryError(f"side must be 'head' or 'tail', not {side!r}.")
    triples = resolve_triples(predictor.graph, [named])
    anchor, relation, answer = triples[0].tolist()
    if side == "head":
        anchor, relation, answer = answer, relation + len(predictor.graph.relations), anchor
    asked, question = (np.array([anchor]), np.array([relation])), ForEntities(anchor, relation)
    scores = predictor.scores(*asked)
    own = float(scores[0, answer])
    predictor.known.hide(scores, *asked)
    rank = 1 + int((scores > own).sum()) if scores[0, answer] == own else None

    (best,) = predictor.answer([question], Options(_KNOWN_SHOWN))
    (new,) = predictor.answer([question], Options(k, novel=True))
    above = [found for found in (*(b for b in best if b.known), *new) if found.score > own]
    (fact,) = name_facts(predictor, triples)
    rejected = bool(predictor.known.are_rejected(*triples.T)[0])
    return Explanation(fact, rejected, finder.paths(anchor, relation, [answer])[0], rank, above)

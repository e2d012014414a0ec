"""How well a model had predicted the facts that were added after it was trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import Ranking
from kgmodels.graph import SPLITS, Graph
from kgmodels.graph.changes import Fact, numbered
from kgmodels.graph.drift import added_since
from kgmodels.graph.inductive import parts_of
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.ranker import Ranker

MOST_RANKED = 1000


@dataclass(frozen=True)
class Foresight:
    ranked: int
    """How many added facts the figures are of: all that could be ranked, or a fixed sample."""
    unforeseeable: int
    """Added facts with an entity or relation that the model's graph lacked."""
    reviewed: int
    """Added facts that are left out, since a model proposed them."""
    figures: dict[str, float] | None
    """Filtered, over both sides."""


def foresight(
    earlier: Graph, ranker: Ranker, later: Graph, proposed: Sequence[Fact] = ()
) -> Foresight:
    """`ranker` answers from the facts of `earlier`, and so has seen none of the added ones."""
    added = added_since(earlier, parts_of(later).inference)
    keys = TripleKeys(len(earlier.entities), len(earlier.relations))
    known = added[(added >= 0).all(1)]
    flattering = numbered(proposed, earlier.entities, earlier.relations)
    fair = known[~among(keys.of(known), keys.distinct(flattering[(flattering >= 0).all(1)]))]
    sample = np.random.default_rng(0).permutation(keys.triples(keys.distinct(fair)))[:MOST_RANKED]
    figures = None
    if len(sample):
        filters = replace(earlier, train=earlier.facts, valid=known, test=known[:0])
        ranking = Ranking(filters, sample, known=SPLITS)
        for _ in ranking.run(ranker):
            pass
        figures = summarise(ranking.ranks[0])
    return Foresight(len(sample), len(added) - len(known), len(known) - len(fair), figures)

"""Ranks among fewer than all entities: those of the right type, or those on a user's list."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kgmodels.config import RunConfig, impossible
from kgmodels.errors import QueryError
from kgmodels.graph import SPLITS, Graph
from kgmodels.graph.relation_types import FITS, RelationTypes
from kgmodels.queries import Ids, both_directions
from kgmodels.significance import Protocol

Competitors = Callable[[Ids], NDArray[np.bool_]]
"""From directed relations to [relations, entities]: which entities an answer is ranked against."""


def narrowings(graph: Graph, among: Sequence[str] | None) -> dict[Protocol, Competitors]:
    """Those that this graph and this list allow. The right types are those of its train split."""
    if not graph.entities.type_index and not among:
        return {}
    types = RelationTypes(graph)

    def typed(relations: Ids) -> NDArray[np.bool_]:
        return np.equal(types.mismatches(relations), FITS)

    found: dict[Protocol, Competitors] = {"typed": typed} if graph.entities.type_index else {}
    if among:
        is_listed = np.zeros(len(graph.entities), bool)
        is_listed[[graph.entities.index(name) for name in among]] = True
        facts = np.concatenate([graph.triples(split) for split in SPLITS])
        _, directed, answers = both_directions(facts, len(graph.relations))
        # Among a list of diseases, every compound would come first as the head of `treats`.
        applies = np.bincount(directed, is_listed[answers], 2 * len(graph.relations)) > 0
        found["listed"] = lambda asked: np.where(applies[asked, None], is_listed, typed(asked))
    return found


def check_selection(config: RunConfig, graph: Graph) -> None:
    """Refuse, before any training, settings that ask for ranks which this graph cannot give."""
    if config.select_protocol == "typed" and not graph.entities.type_index:
        raise impossible("select_protocol", "typed needs a graph whose entities have types")
    try:
        for name in config.rank_among or ():
            graph.entities.index(name)
    except QueryError as error:
        raise impossible("rank_among", str(error)) from None

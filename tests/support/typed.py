"""A small graph whose entities have types."""

from dataclasses import replace

from kgmodels.contract import families
from kgmodels.graph import Vocabulary

PEOPLE, TOWNS, TRADES = range(80), range(80, 88), range(88, 91)


def typed_families():
    """r0 joins people, r1 leads to a town, r2 back from it, and r3 to a trade."""
    graph = families()
    kinds = ["Person"] * len(PEOPLE) + ["Town"] * len(TOWNS) + ["Trade"] * len(TRADES)
    types = [("ex:Thing", f"ex:{kind}") for kind in kinds]
    return replace(graph, entities=Vocabulary(graph.entities.ids, types=types))

"""How much an evidence model may take on, by a graph's statistics. Importing this is quick."""

from kgmodels.config import EvidenceConfig
from kgmodels.graph import GraphStats

_MOST_SKETCH_NUMBERS = 2**25
_MANY_TRIPLES = 500_000


def sketch_size(entities: int) -> int:
    return min(128, max(16, _MOST_SKETCH_NUMBERS // entities))


def is_worth_rehearsing(stats: GraphStats) -> bool:
    """Not where a second base is dear, and validation alone has all the queries that are used."""
    return stats.train < _MANY_TRIPLES or 2 * stats.valid < EvidenceConfig.most_queries

"""How much an evidence model may take on, by a graph's statistics. Importing this is quick."""

from kgmodels.config import EvidenceConfig, PathConfig
from kgmodels.graph import GraphStats

_MOST_COMPONENT_NUMBERS = 2**25
_MANY_TRIPLES = 500_000
# Mostly its features, in half precision.
_BYTES_PER_CANDIDATE = 230
# Itself as 32-bit ids, and in each direction an edge and at most one group.
_BYTES_PER_TRIPLE = 60


def component_count(entities: int) -> int:
    return min(128, max(16, _MOST_COMPONENT_NUMBERS // entities))


def is_worth_rehearsing(stats: GraphStats) -> bool:
    """Not where a second base is dear, and validation alone has all the queries that are used."""
    return stats.train < _MANY_TRIPLES or 2 * stats.valid < EvidenceConfig.most_queries


def fitting_bytes(config: PathConfig, queries: int, stats: GraphStats) -> int:
    """What the fit holds beside its base: examples, the adjacency and the components."""
    candidates = queries * min(config.shortlist, stats.entities)
    components = 4 * stats.entities * component_count(stats.entities)
    return candidates * _BYTES_PER_CANDIDATE + stats.train * _BYTES_PER_TRIPLE + components

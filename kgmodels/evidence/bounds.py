"""How much an evidence model may take on, by a graph's statistics. Importing this is quick.

Only indexing train, once, and the base's score of every entity, once per query, grow with the
graph. Rules are mined from a sample of 50,000 entities, and after 8 million distinct candidates
only those are counted further. Fitting takes 24,000 queries each for the rehearsal and for
validation. Rules with a constant, and similarity, read samples of 32 to 512 of an entity's
neighbours. Beyond 65,536 entities, only the shortlist gets scores from the candidate's end.
Similarity uses 128 principal components of the base's vectors, 33 at a million entities and 16 at
least. A path has at most 5 steps beyond about 230 relations, and 4 beyond about 640.
"""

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

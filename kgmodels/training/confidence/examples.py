"""Hidden facts, and a sample of the other triples that a graph lacks."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from kgmodels.confidence.features import SUMMED_AFFINITY, measure
from kgmodels.confidence.model import HIDDEN
from kgmodels.confidence.nominees import nominate
from kgmodels.confidence.statistics import Statistics
from kgmodels.graph import Triples
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.queries import AnswerIndex, Ids
from kgmodels.ranker import Ranker

_WALKS = 48
_BEST_SCORED = 8
_POPULAR_DRAWS = 2
_ANY_QUERY_SHARE = 0.15


@dataclass(frozen=True)
class Examples:
    triples: Triples
    features: NDArray[np.float32]
    is_hidden: NDArray[np.bool_]
    offsets: NDArray[np.float32]
    """The log of how much likelier each triple was to be sampled if hidden than if not.

    Added to a logit, it undoes the sampling without the noise that weights would bring.
    """


def draw_examples(
    statistics: Statistics,
    hidden: Triples,
    size: int,
    random: np.random.Generator,
    ranker: Ranker | None = None,
) -> Examples:
    """`size` queries, with the tails that paths or the ranker suggest, and a few others."""
    graph = statistics.graph
    entities, facts = len(graph.entities), graph.train[np.argsort(graph.train[:, 1], kind="stable")]
    sizes = np.bincount(facts[:, 1], minlength=len(graph.relations))
    # Only the relations of a given validation split can be learned from it.
    is_asked = (sizes > 0) & (np.isin(np.arange(len(sizes)), hidden[:, 1]) | (ranker is None))
    hidden = hidden[is_asked[hidden[:, 1]]]
    # A drawn split never takes an entity's only fact, so it takes more than its share of the rest.
    everything = np.concatenate([hidden, facts[is_asked[facts[:, 1]]]])
    degrees = np.bincount(np.concatenate([hidden, facts])[:, ::2].ravel())
    could_go = degrees[everything[:, ::2]].min(1) > 1
    share = (1 + could_go[: len(hidden)].sum()) / (10 + could_go.sum())
    positives = random.permutation(hidden)[:size]

    heads, relations, rates = _draw_queries(statistics, np.flatnonzero(is_asked), size, random)
    asked = np.unique(
        np.stack([np.append(heads, positives[:, 0]), np.append(relations, positives[:, 1])]), axis=1
    )
    suggested = nominate(statistics, asked[0], asked[1], _WALKS)
    if ranker:
        suggested = np.concatenate([suggested, _best_scored(ranker, *asked)])
    is_sampled = np.isin(
        suggested[:, 0] * len(sizes) + suggested[:, 1], heads * len(sizes) + relations
    )
    places = (
        np.cumsum(sizes)[relations]
        - 1
        - random.integers(sizes[relations], size=(_POPULAR_DRAWS, len(heads)))
    )
    tails = [*facts[places, 2], random.integers(entities, size=len(heads))]
    drawn = np.concatenate(
        [suggested[is_sampled], *(np.stack([heads, relations, some], 1) for some in tails)]
    )

    coder = TripleKeys(entities, len(sizes))
    keys = coder.distinct(drawn)
    negatives = coder.triples(keys[~among(keys, coder.distinct(np.concatenate([facts, hidden])))])
    triples = np.concatenate([positives, negatives])
    popularity = statistics.adjacency.counts(triples[:, 2].copy(), triples[:, 1] + len(sizes))
    missed = (1 - popularity / sizes[triples[:, 1]]) ** _POPULAR_DRAWS * (1 - 1 / entities)
    of_tail = np.where(among(coder.of(triples), coder.distinct(suggested)), 1, 1 - missed)
    features = measure(statistics, triples)
    of_query = -np.expm1(-(rates[0] * features[:, SUMMED_AFFINITY] + rates[1]))
    of_hidden = len(positives) / max(1, len(hidden)) * share / HIDDEN
    offsets = np.log(of_hidden / (of_query * of_tail)).astype(np.float32)
    return Examples(triples, features, np.arange(len(triples)) < len(positives), offsets)


def _draw_queries(
    statistics: Statistics, relations: Ids, size: int, random: np.random.Generator
) -> tuple[Ids, Ids, tuple[float, float]]:
    """Most by how well a head's roles suit the relation, some evenly, and the rate of each kind."""
    entities, holders = len(statistics.graph.entities), statistics.holders
    pairs = statistics.together[relations].tocoo()
    chosen = random.choice(len(pairs.data), size, p=pairs.data / pairs.data.sum())
    roles, others = pairs.col[chosen], round(_ANY_QUERY_SHARE * size)
    suited = holders.indices[random.integers(holders.indptr[roles], holders.indptr[roles + 1])]
    heads = np.append(suited, random.integers(entities, size=others))
    asked = np.append(relations[pairs.row[chosen]], random.choice(relations, others))
    heads, asked = np.unique(np.stack([heads, asked]), axis=1)
    return heads, asked, (size / pairs.data.sum(), others / (entities * len(relations)))


def _best_scored(ranker: Ranker, heads: Ids, relations: Ids) -> Triples:
    known, parts = AnswerIndex(ranker.graph.train, ranker.graph.stats), []
    for start in range(0, len(heads), ranker.block_size):
        block = (
            heads[start : start + ranker.block_size],
            relations[start : start + ranker.block_size],
        )
        scores, (counts, answers) = (
            ranker.scores(*map(ranker.on_device, block)),
            known.answers(*block),
        )
        scores[np.repeat(np.arange(len(counts)), counts), answers] = -torch.inf
        parts.append(scores.topk(min(_BEST_SCORED, scores.shape[1])).indices.cpu().numpy())
    tails = np.concatenate(parts)
    return np.stack(np.broadcast_arrays(heads[:, None], relations[:, None], tails), 2).reshape(
        -1, 3
    )

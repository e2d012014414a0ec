"""A query's most promising answers, with everything the re-ranker may know about them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.config import EvidenceConfig
from kgmodels.evidence import neighbourhoods, path_features
from kgmodels.evidence.paths import Adjacency
from kgmodels.evidence.rules import Rules
from kgmodels.evidence.threads import spread
from kgmodels.graph import GraphStats, Triples
from kgmodels.prediction.rankers import Ranker
from kgmodels.queries import AnswerIndex, Ids

_SKETCH_SIZE = 128
_TRAIT_FLOOR = 0.01
# Stands in for the log-probability of a place that holds no candidate.
ABSENT = -1e4


class Shortlists(NamedTuple):
    """Always on the CPU."""

    ids: Tensor  # [queries, width], -1 where a query has too few candidates
    base: Tensor  # [queries, width], the candidates' log shares
    features: Tensor  # [queries, width, features]


class BaseScores(NamedTuple):
    log_shares: Tensor  # [queries, entities], a softmax without train's answers, which get -inf
    log_rest: Tensor  # [queries, 1], the probability that was left once those were taken out
    known: tuple[Tensor, Tensor]  # the cells of train's answers
    of_known: Tensor  # their log-probabilities


def base_scores(
    scores: Tensor, known: AnswerIndex, anchors: Tensor, relations: Tensor
) -> BaseScores:
    counts, answers = known.answers(anchors.cpu().numpy(), relations.cpu().numpy())
    cells = np.stack([np.repeat(np.arange(len(counts)), counts), answers])
    rows, columns = torch.from_numpy(cells).to(scores.device)
    logs = scores.log_softmax(1)
    of_known = logs[rows, columns]
    # Finite for now, as a query of a tiny graph may have every entity for an answer.
    logs[rows, columns] = logs.amin(1)[rows] + ABSENT
    shares = logs.log_softmax(1)
    rest = logs.amax(1, keepdim=True) - shares.amax(1, keepdim=True)
    shares[rows, columns] = -torch.inf
    return BaseScores(shares, rest, (rows, columns), of_known)


def sketch(vectors: Tensor) -> Tensor:
    """Short unit vectors that keep most of the entities' cosines, by principal components."""
    units = functional.normalize(vectors - vectors.mean(0))
    axes = torch.linalg.eigh(units.T @ units).eigenvectors[:, -_SKETCH_SIZE:]
    return functional.normalize(units @ axes).cpu()


@dataclass(frozen=True, eq=False)
class Shortlister:
    config: EvidenceConfig
    base: Ranker
    train: Triples
    stats: GraphStats
    rules: Rules
    sketches: Tensor

    @cached_property
    def known(self) -> AnswerIndex:
        return AnswerIndex(self.train, self.stats)

    @cached_property
    def graph(self) -> Adjacency:
        return Adjacency.of(self.train, self.stats)

    @cached_property
    def _two_way(self) -> Ranker:
        return self.base.two_way()

    def __call__(self, anchors: Tensor, relations: Tensor) -> tuple[Shortlists, BaseScores]:
        both = anchors.repeat(2), torch.cat([relations, relations + self.graph.relations])
        forward, reverse = self._two_way.scores(*both).chunk(2)
        base = base_scores(forward, self.known, anchors, relations)
        best = base.log_shares.topk(min(self.config.shortlist, forward.shape[1]))
        ids = best.indices.masked_fill_(best.values == -torch.inf, -1).cpu()
        of_graph = self._graph_features(anchors.cpu().numpy(), relations.cpu().numpy(), ids.numpy())

        places, absent = ids.clamp(min=0).to(forward.device), ids < 0
        shares, ahead, back = (
            scores.gather(1, places).cpu().masked_fill_(absent, ABSENT)
            for scores in (base.log_shares, forward, reverse)
        )
        gaps = [scores - scores.amax(1, keepdim=True) for scores in (ahead, back)]
        of_base = torch.stack([shares, shares + base.log_rest.cpu(), ahead, back, *gaps], 2)
        features = torch.cat([of_base.clamp_(ABSENT, -ABSENT), of_graph], 2)
        return Shortlists(ids, shares, features.masked_fill_(absent[..., None], 0)), base

    def _graph_features(self, anchors: Ids, relations: Ids, ids: Ids) -> Tensor:
        """Also lets the rules put their own nominees into `ids`."""
        config, graph, rules = self.config, self.graph, self.rules.index
        paths = np.zeros((*ids.shape, self.rules.longest, len(path_features.FLOORS)), np.float32)
        traits = np.zeros((*ids.shape, 2, neighbourhoods.TRAIT_FEATURES), np.float32)
        likenesses = np.zeros((*ids.shape, neighbourhoods.LIKENESSES), np.float32)
        counts = np.zeros((*ids.shape, neighbourhoods.COUNTS), np.float32)
        walking = self.rules.longest, config.path_budget, config.direct_links
        sketches = self.sketches.numpy()

        def gather(_: int, queries: Ids) -> None:
            part = slice(queries[0], queries[-1] + 1)
            asked, by_rules = (anchors[part], relations[part]), ids.shape[1] // 3
            path_features.gather_paths(
                graph, rules, *walking, *asked, by_rules, ids[part], paths[part]
            )
            neighbourhoods.gather_traits(graph, *asked, ids[part], traits[part])
            neighbourhoods.gather_counts(
                graph, sketches, *asked, ids[part], likenesses[part], counts[part]
            )

        spread(gather, np.arange(len(ids)))
        paths /= path_features.FLOORS
        overall = [paths[:, :, 1:].sum(2), traits / _TRAIT_FLOOR]
        parts = [part.reshape(*ids.shape, -1) for part in (*overall, paths, counts)]
        sizes = torch.from_numpy(np.concatenate(parts, 2)).log1p_()
        # A candidate's evidence matters most by how it compares with the best in its shortlist.
        compared = sizes[..., : parts[0].shape[2] + parts[1].shape[2]]
        gaps = compared - compared.amax(1, keepdim=True)
        return torch.cat([gaps, sizes, torch.from_numpy(likenesses)], 2)

"""A query's most promising answers, with everything the re-ranker may know about them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from kgmodels.config import PathConfig
from kgmodels.evidence import neighbourhoods, path_features
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.base_scores import WIDE, BaseScores, base_scores, best_ids
from kgmodels.evidence.rules import Rules
from kgmodels.evidence.threads import spread
from kgmodels.graph.indexes import index_of
from kgmodels.queries import Ids
from kgmodels.ranker import Ranker, TwoWay, require

_ATOM_FLOOR = 0.01
# Stands in for the log-probability of a place that holds no candidate.
ABSENT = -1e4


class Shortlists(NamedTuple):
    """Always on the CPU."""

    ids: Tensor  # [queries, width], -1 where a query has too few candidates
    base: Tensor  # [queries, width], the candidates' log shares
    features: Tensor  # [queries, width, features]


@dataclass(frozen=True, eq=False)
class Shortlister:
    config: PathConfig
    base: Ranker
    rules: Rules
    components: Tensor
    """[entities, d] short unit vectors, in which similar entities point the same way."""

    @cached_property
    def graph(self) -> Adjacency:
        return index_of(Adjacency, self.base.graph)

    @cached_property
    def _two_way(self) -> Ranker:
        return require(self.base, TwoWay).two_way()

    def cross_fitted(self) -> Self:
        return replace(self, base=self.base.cross_fitted())

    def __call__(self, anchors: Tensor, relations: Tensor) -> tuple[Shortlists, BaseScores]:
        both = anchors.repeat(2), torch.cat([relations, relations + self.graph.relations])
        # Only the shortlist is scored from the other end, unless one product for all is cheap.
        is_wide = len(self.components) > WIDE
        both_ways = None if is_wide else self._two_way.scores(*both)
        forward = (
            self.base.scores(anchors, relations)
            if both_ways is None
            else both_ways[: len(anchors)].clone()
        )
        base = base_scores(forward, self.graph, anchors, relations)
        ids = best_ids(base.log_shares, self.config.shortlist)
        of_graph = self._graph_features(anchors.cpu().numpy(), relations.cpu().numpy(), ids.numpy())

        places, absent = ids.clamp(min=0).to(forward.device), ids < 0
        of_places = (
            self._two_way.scores_of(*both, places.repeat(2, 1))
            if both_ways is None
            else both_ways.gather(1, places.repeat(2, 1))
        )
        shares, ahead, back = (
            scores.cpu().masked_fill_(absent, ABSENT)
            for scores in (base.log_shares.gather(1, places), *of_places.chunk(2))
        )
        gaps = [scores - scores.amax(1, keepdim=True) for scores in (ahead, back)]
        of_base = torch.stack([shares, shares + base.log_rest.cpu(), ahead, back, *gaps], 2)
        features = torch.cat([of_base.clamp_(ABSENT, -ABSENT), of_graph], 2)
        return Shortlists(ids, shares, features.masked_fill_(absent[..., None], 0)), base

    def _graph_features(self, anchors: Ids, relations: Ids, ids: Ids) -> Tensor:
        """Also lets the rules put their own nominees into `ids`."""
        config, graph, rules = self.config, self.graph, self.rules.index
        paths = np.zeros((*ids.shape, self.rules.longest, len(path_features.FLOORS)), np.float32)
        atoms = np.zeros((*ids.shape, 2, neighbourhoods.ATOM_FEATURES), np.float32)
        similarities = np.zeros((*ids.shape, neighbourhoods.SIMILARITIES), np.float32)
        counts = np.zeros((*ids.shape, neighbourhoods.COUNTS), np.float32)
        walking = self.rules.longest, config.path_budget, config.direct_links
        components = self.components.numpy()

        def gather(_: int, queries: Ids) -> None:
            part = slice(queries[0], queries[-1] + 1)
            asked, by_rules = (anchors[part], relations[part]), ids.shape[1] // 3
            path_features.gather_paths(
                graph, rules, *walking, *asked, by_rules, ids[part], paths[part]
            )
            neighbourhoods.gather_atoms(graph, *asked, ids[part], atoms[part])
            neighbourhoods.gather_counts(
                graph, components, *asked, ids[part], similarities[part], counts[part]
            )

        spread(gather, np.arange(len(ids)))
        paths /= path_features.FLOORS
        overall = [paths[:, :, 1:].sum(2), atoms / _ATOM_FLOOR]
        parts = [part.reshape(*ids.shape, -1) for part in (*overall, paths, counts)]
        sizes = torch.from_numpy(np.concatenate(parts, 2)).log1p_()
        # A candidate's evidence matters most by how it compares with the best in its shortlist.
        compared = sizes[..., : parts[0].shape[2] + parts[1].shape[2]]
        gaps = compared - compared.amax(1, keepdim=True)
        return torch.cat([gaps, sizes, torch.from_numpy(similarities)], 2)

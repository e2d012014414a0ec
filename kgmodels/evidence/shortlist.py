"""A query's most promising answers, with everything the re-ranker may know about them."""

import math
from collections.abc import Sequence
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
from kgmodels.evidence.entity_features import Feature, features_named
from kgmodels.evidence.rules import Rules
from kgmodels.evidence.text_features import text_features
from kgmodels.evidence.text_model import TextScorer
from kgmodels.evidence.threads import spread
from kgmodels.graph.indexes import index_of
from kgmodels.graph.relation_types import RelationTypes
from kgmodels.queries import Ids
from kgmodels.ranker import Ranker, TwoWay, require

_ATOM_FLOOR = 0.01
# Stands in for the log-probability of a place that holds no candidate.
ABSENT = -1e4
_LOWEST_LOG_SHARE = -30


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
    features: Sequence[str] = ()
    text: TextScorer | None = None

    @cached_property
    def graph(self) -> Adjacency:
        return index_of(Adjacency, self.base.graph)

    @cached_property
    def _two_way(self) -> Ranker:
        return require(self.base, TwoWay).two_way()

    @cached_property
    def types(self) -> RelationTypes:
        return RelationTypes(self.base.graph)

    @cached_property
    def _entity_features(self) -> list[Feature]:
        return features_named(self.features, self.base.graph, self.graph, self.types)

    def mismatches(self, relations: Tensor) -> Tensor | None:
        """[queries, entities], above 0 for an entity of the wrong type. None without types."""
        if not self.base.graph.entities.type_index:
            return None
        found = self.types.mismatches(relations.cpu().numpy())
        return torch.from_numpy(found).to(self.base.device)

    def mixed(
        self, forward: Tensor, anchors: Tensor, relations: Tensor
    ) -> tuple[BaseScores, list[Tensor]]:
        """The base's shares. With text they are the mean of its and the text's, which come too."""
        base = base_scores(forward, self.graph, anchors, relations)
        if not self.text:
            return base, []
        of_text = self.text.scores(anchors.cpu().numpy(), relations.cpu().numpy()).to(forward)
        parts = [base.log_shares, base_scores(of_text, self.graph, anchors, relations).log_shares]
        return base._replace(log_shares=torch.logaddexp(parts[0], parts[1]) - math.log(2)), parts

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
        base, parts = self.mixed(forward, anchors, relations)
        wrong = self.mismatches(relations)
        fitting_first = base.log_shares if wrong is None else base.log_shares + ABSENT * wrong
        ids = best_ids(fitting_first, self.config.shortlist)
        asked = anchors.cpu().numpy(), relations.cpu().numpy(), ids.numpy()
        of_graph = self._graph_features(*asked)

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
        of_entities = self._of_entities(*asked, [part.gather(1, places).cpu() for part in parts])
        features = torch.cat([of_base.clamp_(ABSENT, -ABSENT), of_graph, *of_entities], 2)
        return Shortlists(ids, shares, features.masked_fill_(absent[..., None], 0)), base

    def _of_entities(
        self, anchors: Ids, relations: Ids, ids: Ids, log_shares: list[Tensor]
    ) -> list[Tensor]:
        """The features that only some graphs give."""
        found = [
            torch.from_numpy(np.stack(feature(anchors, relations, ids.clip(min=0)), 2)).float()
            for feature in (self._entity_features if self.features else ())
        ]
        if self.text:
            shares = torch.stack(log_shares, 2).clamp_(min=_LOWEST_LOG_SHARE)
            found += [shares, shares - shares.amax(1, keepdim=True)]
            found.append(text_features(self.text, self.graph, anchors, relations, ids))
        return found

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

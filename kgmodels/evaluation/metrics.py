"""Metrics from ranks: overall, per relation and per kind of relation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import Graph, Split
from kgmodels.queries import answers_per_query
from kgmodels.significance import PROTOCOLS, SIDES

Ranks = NDArray[np.float32]
Metrics = dict[str, dict[str, dict[str, float]]]

KINDS = ("1-1", "1-N", "N-1", "N-N")
# Bordes et al. (2013) call a side "many" from this mean number of answers on.
_MANY = 1.5


def summarise(ranks: Ranks) -> dict[str, float]:
    exact = ranks.astype(np.float64)
    hits = {f"hits_at_{k}": float((exact <= k).mean()) for k in (1, 3, 10)}
    return {"mrr": float((1 / exact).mean()), "mr": float(exact.mean()), **hits}


def relation_kinds(graph: Graph) -> NDArray[np.int64]:
    """Each relation's kind in train, as an index into `KINDS`."""
    many_tails, many_heads = answers_per_query(graph.train, graph.stats) >= _MANY
    return np.asarray(2 * many_heads + many_tails, np.int64)


def _metrics(ranks: Ranks) -> Metrics:
    return {
        protocol: {side: summarise(own[rows]) for side, rows in SIDES.items()}
        for protocol, own in zip(PROTOCOLS, ranks, strict=False)
        if not np.isnan(own).any()
    }


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    graph: Graph
    split: Split
    ranks: Ranks
    """[filtered, raw, typed, listed][head, tail][row of the split], up to the last protocol that
    was measured. One that was not is NaN."""

    @property
    def triples(self) -> int:
        return int(self.ranks.shape[-1])

    @cached_property
    def metrics(self) -> Metrics:
        """[filtered|raw|typed|listed][both|head|tail][mrr|mr|hits_at_1|hits_at_3|hits_at_10]"""
        return _metrics(self.ranks)

    @property
    def unseen(self) -> int:
        """Triples with an entity that train lacks. They count in every metric."""
        return self.graph.unseen_triples(self.split)

    @cached_property
    def per_relation(self) -> list[dict[str, Any]]:
        return [
            {"relation": self.graph.relations.ids[relation], "kind": KINDS[self._kinds[relation]]}
            | figures
            for relation, figures in self._grouped(self.graph.triples(self.split)[:, 1]).items()
        ]

    @cached_property
    def per_kind(self) -> list[dict[str, Any]]:
        kinds = self._kinds[self.graph.triples(self.split)[:, 1]]
        return [{"kind": KINDS[kind]} | figures for kind, figures in self._grouped(kinds).items()]

    @cached_property
    def _kinds(self) -> NDArray[np.int64]:
        return relation_kinds(self.graph)

    def _grouped(self, groups: NDArray[np.int64]) -> dict[int, dict[str, Any]]:
        order = np.argsort(groups, kind="stable")
        names, starts = np.unique(groups[order], return_index=True)
        return {
            int(name): {"triples": len(rows), "metrics": _metrics(self.ranks[..., rows])}
            for name, rows in zip(names, np.split(order, starts[1:]), strict=True)
        }

    def __repr__(self) -> str:
        headline = self.metrics["filtered"]["both"]
        figures = ", ".join(f"{name}={value:.4f}" for name, value in headline.items())
        return f"Evaluation({self.split}, filtered: {figures})"

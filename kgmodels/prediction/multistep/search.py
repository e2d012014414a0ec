"""The best product of chances that each entity can reach, worked out from a tree's leaves up.

This is the max-product search of Bai et al. 2023, without their matrix of every triple's chance.
Known facts are all followed. New ones are tried where the estimates favour them, up to a `Budget`,
which on a graph of up to 160 entities covers every triple.

On a larger graph each condition asks its 16 to 256 best entities for new answers, and works out the
confidence of the 500 or more triples that the scores favour.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.errors import QueryError
from kgmodels.prediction.chances import Chances, confidences, estimates, known_answers
from kgmodels.prediction.multistep.tree import Branch, Node, is_variable
from kgmodels.prediction.predictor import Predictor
from kgmodels.queries import Ids
from kgmodels.ranker import Explains

MOST_DENIED = 50_000
_CAREFUL_ANCHORS = 4
_ROUTES_PER_CANDIDATE = 4


@dataclass(frozen=True)
class Budget:
    """For each condition."""

    anchors: int
    """How many entities are asked for their new answers."""
    triples: int
    """How many new triples get a confidence."""

    @classmethod
    def of(cls, predictor: Predictor, k: int) -> Self:
        entities = len(predictor.graph.entities)
        # With no confidence to lean on, every anchor's answers are re-ranked, which is slow.
        is_slow = isinstance(predictor.ranker, Explains) and not predictor.judge
        anchors = (2**16 if is_slow else 2**19) // entities
        return cls(min(256, max(16, anchors)), max(512, 2**22 // entities, 4 * k))


@dataclass(frozen=True)
class Solved:
    values: Chances
    """For each entity, the best product found for the conditions beyond a node."""
    links: list["Link"]


class Link:
    """For each entity, the best way found so far to meet one branch. Known facts start it."""

    def __init__(self, predictor: Predictor, branch: Branch, child: Solved) -> None:
        self._predictor, self.branch, self.child = predictor, branch, child
        size, anchors = len(child.values), np.flatnonzero(child.values)
        self.values, self.chances, self.via = np.zeros(size), np.zeros(size), np.full(size, -1)
        rows, answers = known_answers(predictor, anchors, np.full_like(anchors, branch.relation))
        self._offer(anchors[rows], answers, np.ones(len(rows)))
        facts = np.bincount(rows, minlength=len(anchors))
        self._anchors = anchors[np.lexsort((-facts, -child.values[anchors]))]
        self._estimates = torch.zeros(0, size)

    def factors(self, values: Chances) -> Chances:
        if not self.branch.negated:
            return values
        # Rounding must not make a denial certain, or a second `not` would rule out a proof.
        return 1 - np.where(values > 0, values.clip(min=1e-12), 0)

    def hopes(self, budget: Budget) -> Chances:
        """`values`, raised to what new facts from the child's best entities might reach."""
        anchors = self._anchors[: budget.anchors]
        if not len(anchors):
            return self.values
        self._estimates = self._estimate(anchors, self.branch.relation)
        best = (self._estimates * self._weights(anchors)[:, None]).amax(0)
        return self.values.clip(min=best.double().numpy())

    def verify(self, candidates: Ids, budget: Budget) -> None:
        """Try each candidate's most hopeful new facts."""
        anchors = self._anchors[: budget.anchors]
        if not len(anchors) or not len(candidates):
            return
        block, self._estimates = self._estimates[:, candidates], torch.zeros(0)
        each = min(len(anchors), max(1, budget.triples // len(candidates)))
        rows = (block * self._weights(anchors)[:, None]).topk(each, 0).indices
        self._try(anchors[rows.numpy()], candidates[None], block.gather(0, rows))

        # With too many equally good anchors, as for a free variable, ask from the other end too.
        best, left_out = self.child.values[anchors[0]], self._anchors[budget.anchors :]
        asked = candidates[self.values[candidates] < best][: budget.anchors]
        if len(left_out) and len(asked) and self.child.values[left_out[0]] == best:
            relations = len(self._predictor.graph.relations)
            block = self._estimate(asked, (self.branch.relation + relations) % (2 * relations))
            weights = torch.from_numpy(self.child.values).float()
            others = (block * weights).topk(min(_ROUTES_PER_CANDIDATE, len(weights))).indices
            self._try(others.numpy(), asked[:, None], block.gather(1, others))

    def _estimate(self, anchors: Ids, relation: int) -> Tensor:
        relations = np.full_like(anchors, relation)
        return estimates(self._predictor, anchors, relations, _CAREFUL_ANCHORS)

    def _weights(self, anchors: Ids) -> Tensor:
        # The floor keeps a product with the lowest estimate above zero in float32.
        return torch.from_numpy(self.child.values[anchors]).float().clamp(min=1e-15)

    def _try(self, anchors: Ids, answers: Ids, estimated: Tensor) -> None:
        anchors, answers = np.broadcast_arrays(anchors, answers)
        could_gain = self.child.values[anchors] > self.values[answers]
        anchors, answers = anchors[could_gain], answers[could_gain]
        asked = anchors, np.full_like(anchors, self.branch.relation), answers
        rough = estimated.double().numpy()[could_gain]
        self._offer(anchors, answers, confidences(self._predictor, *asked, rough))

    def _offer(self, anchors: Ids, answers: Ids, chances: Chances) -> None:
        products = self.child.values[anchors] * chances
        np.maximum.at(self.values, answers, products)
        won = np.flatnonzero((products == self.values[answers]) & (products > 0))
        won = won[np.unique(answers[won], return_index=True)[1]]
        self.via[answers[won]], self.chances[answers[won]] = anchors[won], chances[won]


class Search:
    def __init__(self, predictor: Predictor, root: Node, budget: Budget) -> None:
        self._predictor, self._root, self._budget = predictor, root, budget
        self._proofs: dict[Node, Chances] = {}
        self.proofs = self._count_proofs(root)
        """For each entity, in how many ways known facts alone make it an answer."""

    def proven(self) -> Solved:
        """Their values are 1, but for the chance that something denied is a missing fact."""
        return self._solve(self._root, self.proofs > 0, only_known=True)

    def predicted(self) -> Solved:
        return self._solve(self._root, self.proofs == 0, only_known=False)

    def _count_proofs(self, node: Node) -> Chances:
        proofs = node.allowed.astype(np.float64)
        for branch in node.branches:
            beyond = self._count_proofs(branch.node)
            anchors = np.flatnonzero(beyond)
            relations = np.full_like(anchors, branch.relation)
            rows, answers = known_answers(self._predictor, anchors, relations)
            ways = np.bincount(answers, beyond[anchors[rows]], len(proofs))
            proofs *= ways == 0 if branch.negated else ways
        self._proofs[node] = proofs
        if node is not self._root and _denies(node) and np.count_nonzero(proofs) > MOST_DENIED:
            raise QueryError(
                f"A `not` on {node.name} would have to be weighed for {np.count_nonzero(proofs):,} "
                f"entities, and the limit is {MOST_DENIED:,}. Give {node.name} another condition."
            )
        return proofs

    def _solve(self, node: Node, wanted: NDArray[np.bool_] | bool, only_known: bool) -> Solved:
        links = []
        for branch in node.branches:
            is_known = only_known and not branch.negated
            child = self._solve(
                branch.node, not is_known or self._proofs[branch.node] > 0, is_known
            )
            links.append(Link(self._predictor, branch, child))
        allowed = (node.allowed & wanted).astype(np.float64)
        open_links = [link for link in links if link.branch.negated or not only_known]
        if open_links:
            candidates = self._candidates(node, allowed, links, open_links)
            for link in open_links:
                link.verify(candidates, self._budget)
            if _denies(node):  # What was not tried may well be a missing fact.
                allowed = np.bincount(candidates, minlength=len(allowed)).astype(np.float64)
        return Solved(_product(allowed, links), links)

    def _candidates(
        self, node: Node, allowed: Chances, links: list[Link], open_links: list[Link]
    ) -> Ids:
        """The entities that new facts are tried for, most hopeful first."""
        hopes = allowed.copy()
        for link in links:
            hopes *= link.factors(link.hopes(self._budget) if link in open_links else link.values)
        if not _denies(node):
            hopes[_product(allowed, links) == 1] = 0
        has_routes = any(is_variable(link.branch.node.name) for link in open_links)
        width = self._budget.triples // (_ROUTES_PER_CANDIDATE if has_routes else 1)
        if _denies(node) and node is not self._root:  # No proof may be lost on the way up.
            is_proven = self._proofs[node] > 0
            hopes[is_proven] += 1
            width += int(is_proven.sum())
        values, best = torch.from_numpy(hopes).topk(min(width, len(hopes)))
        return best[values > 0].numpy()


def _denies(node: Node) -> bool:
    return any(branch.negated for branch in node.branches)


def _product(allowed: Chances, links: list[Link]) -> Chances:
    for link in links:
        allowed = allowed * link.factors(link.values)
    return allowed

"""Scores -‖q - Pᵣt‖ in which the relation also changes the candidate, by a linear map Pᵣ.

As ‖q - Pᵣt‖² = ‖q‖² - 2 (Pᵣᵀq) · t + ‖Pᵣt‖², no [batch, entities, dim] tensor is needed: the
middle term is one matrix product, and the last is one vector per relation.
"""

from abc import abstractmethod

import torch
from torch import Tensor

from kgmodels.kernels.measures import DOT, L2, TINY, Measure
from kgmodels.kernels.rows import take_rows
from kgmodels.models.scorer import Comparison, Scorer

# The last term is kept for every relation while it is no more than this many numbers.
_MOST_SQUARES = 2**24


class ProjectingScorer(Scorer):
    replayable = True

    @property
    def measure(self) -> Measure:
        return L2

    def prepare(self, entities: Tensor) -> Tensor:
        """What happens to an entity before Pᵣ, whichever the relation."""
        return entities

    @abstractmethod
    def project(self, entities: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """Pᵣt for [B, dim] vectors, each with its relation's row of `table`."""

    def project_back(self, queries: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """Pᵣᵀq, which differs only where Pᵣ is not symmetric."""
        return self.project(queries, table, ids)

    @abstractmethod
    def projected_squares(self, entities: Tensor, relations: Tensor) -> Tensor:
        """[relations, entities] values of ‖Pᵣt‖²."""

    def paired(self, queries: Tensor, candidates: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        each = ids[:, None].expand(candidates.shape[:2]).flatten()
        projected = self.project(self.prepare(candidates.flatten(0, 1)), table, each)
        return L2.paired(queries[:, None], projected.view_as(candidates))

    def against(self, candidates: Tensor, table: Tensor) -> Comparison:
        candidates = self.prepare(candidates)
        fits = len(table) * len(candidates) <= _MOST_SQUARES
        of_all = self.projected_squares(candidates, table).float() if fits else None

        def compare(queries: Tensor, ids: Tensor) -> Tensor:
            if of_all is None:
                squares = self.projected_squares(candidates, take_rows(table, ids)).float()
            else:
                squares = take_rows(of_all, ids)
            own = queries.square().sum(1, keepdim=True)
            cross = products(self.project_back(queries, table, ids), candidates)
            squares = squares.add_(own).add_(cross, alpha=-2)
            # Below this the difference is rounding noise, whose slope would be huge.
            squares.detach().clamp_(min=own.detach() * torch.finfo(cross.dtype).eps + TINY)
            return -squares.sqrt()

        return compare


def products(left: Tensor, right: Tensor) -> Tensor:
    """left · rightᵀ, by the quickest kernel that gives whatever gradient is needed."""
    is_training = torch.is_grad_enabled() and (left.requires_grad or right.requires_grad)
    return left @ right.T if is_training else DOT.scores(left, right)

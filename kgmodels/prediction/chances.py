"""How likely new facts are: roughly for all of a query's answers, and exactly for a few.

A confidence costs a hundred times what a score does, so a search first asks for estimates and then
for the confidence of what they favour. For a model without a confidence, the estimate is all.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.prediction.predictor import Predictor
from kgmodels.queries import Ids, as_triples
from kgmodels.ranker import Calibrated, Ranker

Chances = NDArray[np.float64]

# Only a known fact is certain, and a product of a dozen chances must not round to zero.
LOWEST, HIGHEST = 1e-20, 0.999
_KNOWN_PER_MISSING = 9


def known_answers(predictor: Predictor, anchors: Ids, relations: Ids) -> tuple[Ids, Ids]:
    """Each answer that the model is given for these queries, after the place of its query."""
    cells = predictor.known.cells(anchors, relations, predictor.served, torch.device("cpu"))
    return cells[0].numpy(), cells[1].numpy()


def estimates(predictor: Predictor, anchors: Ids, relations: Ids, careful: int) -> Tensor:
    """[queries, entities] rough chances of being a new answer, on the CPU.

    Where a model re-ranks a base, only the first `careful` queries are worth the time it takes.
    """
    quick = (predictor.judge or predictor).ranker
    found = _from_shares(predictor, quick, anchors, relations)
    if careful and quick is not predictor.ranker:
        reranked = _from_shares(predictor, predictor.ranker, anchors[:careful], relations[:careful])
        found[:careful] = found[:careful].maximum(reranked)
    return found


def confidences(
    predictor: Predictor, anchors: Ids, relations: Ids, answers: Ids, estimated: Chances
) -> Chances:
    """The chance of each of these answers, whose estimates are given."""
    chances = estimated
    if predictor.judge and len(answers):
        triples = as_triples(anchors, relations, answers, len(predictor.graph.relations))
        chances = predictor.judge.chances(triples).astype(np.float64).clip(LOWEST)
    return np.where(predictor.known.are_rejected(anchors, relations, answers), 0, chances)


def _from_shares(predictor: Predictor, ranker: Ranker, anchors: Ids, relations: Ids) -> Tensor:
    """An answer's softmax share times its query's known answers (Bai et al. 2023), scaled down
    where that would expect far more than a tenth of a query's answers to be missing."""
    asked = (ranker.on_device(ids).split(ranker.block_size) for ids in (anchors, relations))
    blocks = [ranker.log_probabilities(*block).cpu() for block in zip(*asked, strict=True)]
    shares = blocks[0] if len(blocks) == 1 else torch.cat(blocks)
    rows, answers = known_answers(predictor, anchors, relations)
    shares[rows, answers] = -torch.inf
    predictor.known.hide_rejected(shares, anchors, relations)
    if isinstance(ranker, Calibrated) and not predictor.judge:
        own = ranker.confidences(anchors, relations, shares)
        if own is not None:
            return own.float().clamp_(LOWEST, HIGHEST)
    shares.clamp_(min=np.log(LOWEST)).exp_()
    known = torch.from_numpy(np.bincount(rows, minlength=len(anchors))).float()
    most = torch.where(known > 0, (known + 1) / _KNOWN_PER_MISSING, 1) / shares.sum(1)
    return shares.mul_(known.clamp(min=1).minimum(most)[:, None]).clamp_(LOWEST, HIGHEST)

"""What the base model says of a query's answers, once those in train are set aside."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgmodels.evidence.adjacency import Adjacency

WIDE = 2**16
"""Beyond this many entities, passes over all their scores take most of a query's time."""
_RUN = 64


class BaseScores(NamedTuple):
    log_shares: Tensor  # [queries, entities], a softmax without train's answers, which get -inf
    log_rest: Tensor  # [queries, 1], the probability that was left once those were taken out
    known: tuple[Tensor, Tensor]  # the cells of train's answers
    of_known: Tensor  # their log-probabilities


def base_scores(scores: Tensor, graph: Adjacency, anchors: Tensor, relations: Tensor) -> BaseScores:
    """`scores` is overwritten."""
    counts, answers = graph.answers(anchors.cpu().numpy(), relations.cpu().numpy())
    cells = np.stack([np.repeat(np.arange(len(counts)), counts), answers])
    rows, columns = torch.from_numpy(cells).to(scores.device)
    of_known = torch.log_softmax(scores, 1, out=scores)[rows, columns]
    # Finite for now, as a query may have every entity for an answer.
    scores[rows, columns] = torch.finfo(scores.dtype).min
    best = scores.amax(1, keepdim=True)
    rest = best - torch.log_softmax(scores, 1, out=scores).amax(1, keepdim=True)
    scores[rows, columns] = -torch.inf
    return BaseScores(scores, rest, (rows, columns), of_known)


def best_ids(scores: Tensor, count: int) -> Tensor:
    """Each row's best columns in order, on the CPU, with -1 in the place of a score of -inf."""
    width, device = scores.shape[1], scores.device
    if width <= max(WIDE, count * _RUN):
        values, ids = scores.topk(min(count, width))
    else:
        # The best scores lie in the runs with the best maxima, which are far quicker to find.
        runs = scores.unfold(1, _RUN, _RUN).amax(2).topk(count).indices
        in_runs = (runs[..., None] * _RUN + torch.arange(_RUN, device=device)).flatten(1)
        left_over = torch.arange(width - width % _RUN, width, device=device)
        columns = torch.cat([in_runs, left_over.expand(len(scores), -1)], 1)
        values, places = scores.gather(1, columns).topk(count)
        ids = columns.gather(1, places)
    return ids.masked_fill_(values == -torch.inf, -1).cpu()

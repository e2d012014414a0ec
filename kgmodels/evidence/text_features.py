"""What the texts of an anchor and a candidate say about linking them."""

import numpy as np
import torch
from torch import Tensor

from kgmodels.evidence import neighbourhoods
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.text_model import TextScorer
from kgmodels.queries import Ids


def text_features(
    text: TextScorer, graph: Adjacency, anchors: Ids, relations: Ids, ids: Ids
) -> Tensor:
    """Mentions, the two texts' cosine, and how like each is to what the other links to already."""
    places = ids.clip(min=0)
    rows = np.arange(len(ids))[:, None]
    mentions = [kind[rows, places].toarray() for kind in text.mentions.of(anchors)[:-1]]
    alike = np.zeros((*ids.shape, neighbourhoods.SIMILARITIES), np.float32)
    unused = np.zeros((*ids.shape, neighbourhoods.COUNTS), np.float32)
    neighbourhoods.gather_counts(
        graph, text.components.numpy(), anchors, relations, ids, alike, unused
    )
    cosines = text.vectors[torch.from_numpy(places)] @ text.vectors[anchors][..., None]
    compared = torch.cat([cosines, torch.from_numpy(alike)], 2)
    gaps = compared - compared.amax(1, keepdim=True)
    return torch.cat([torch.from_numpy(np.stack(mentions, 2)), compared, gaps], 2)

"""A second base, which knows an entity only by its text and so needs no fact about it."""

import logging
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from kgmodels import sentences
from kgmodels.checkpoint import load_weights, unnest
from kgmodels.errors import ConfigError, QueryError
from kgmodels.evidence.mentions import KINDS, Mentions, mentions_of
from kgmodels.evidence.projection import Projection
from kgmodels.graph import Vocabulary
from kgmodels.queries import Ids
from kgmodels.randomness import global_seed

_WIDTH = 1024
_USUAL_SHARPNESS = 20
# Adam moves each number by about its rate, and these few have much further to go than a weight.
_PACE = 100
# Nothing is as like a text as itself, so that bonus starts far below zero.
_FIRST_BONUSES = 1.0, 2.0, 1.0, 2.0, -20.0

log = logging.getLogger(__name__)


class TextNetwork(nn.Module):
    """score(h, r, t) = sharpness · cos(h + f_r(h), t + W t) + r's bonuses for mentions

    h and t are the texts' vectors. f_r has two layers, and r scales and shifts the hidden one.
    """

    def __init__(self, dim: int, relations: int) -> None:
        super().__init__()
        with global_seed(0):
            self.first, self.second = nn.Linear(dim, _WIDTH), nn.Linear(_WIDTH, dim)
        self.correction = nn.Parameter(torch.zeros(dim, dim))
        self.scales, self.shifts = (nn.Parameter(torch.zeros(relations, _WIDTH)) for _ in range(2))
        self.sharpness = nn.Parameter(torch.zeros(relations, 1))
        self.bonus = nn.Parameter(torch.zeros(relations, KINDS))

    def queries(self, vectors: Tensor, relations: Tensor) -> Tensor:
        size = math.sqrt(vectors.shape[1])
        scales, shifts = (
            _PACE / 20 * table.index_select(0, relations) for table in (self.scales, self.shifts)
        )
        hidden = gelu(self.first(size * vectors) * (1 + scales) + shifts)
        sharpness = _USUAL_SHARPNESS * self.sharpness.index_select(0, relations).exp()
        return normalize(vectors + self.second(hidden) / size) * sharpness

    def candidates(self, vectors: Tensor) -> Tensor:
        return normalize(vectors + vectors @ self.correction)

    def bonuses(self, relations: Tensor) -> Tensor:
        """[relations, kinds]"""
        return torch.tensor(_FIRST_BONUSES) + _PACE * self.bonus.index_select(0, relations)


class TextModel(nn.Module):
    """It keeps the vectors of its graph's texts, so only a new text needs the encoder."""

    vectors: Tensor  # [entities, dim], in half precision

    def __init__(
        self, encoder: str, entities: Vocabulary, vectors: Tensor, network: TextNetwork
    ) -> None:
        super().__init__()
        self.encoder, self.entities, self.network = encoder, entities, network
        self.register_buffer("vectors", vectors)
        self._scorers: WeakKeyDictionary[Vocabulary, TextScorer] = WeakKeyDictionary()

    @classmethod
    def restore(cls, encoder: str, entities: Vocabulary, tensors: Mapping[str, Tensor]) -> Self:
        network = TextNetwork(tensors["vectors"].shape[1], len(tensors["network.bonus"]))
        load_weights(network, unnest("network", tensors))
        return cls(encoder, entities, tensors["vectors"], network)

    def bind(self, entities: Vocabulary) -> "TextScorer":
        if entities not in self._scorers:
            given = self._vectors_of(entities).float(), mentions_of(entities)
            self._scorers[entities] = TextScorer(self.encoder, self.network, *given)
        return self._scorers[entities]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {text: row for row, text in enumerate(sentences.texts_of(self.entities))}

    def _vectors_of(self, entities: Vocabulary) -> Tensor:
        if entities is self.entities:
            return self.vectors
        texts = sentences.texts_of(entities)
        rows = np.array([self._rows.get(text, -1) for text in texts])
        vectors, new = self.vectors[rows], np.flatnonzero(rows < 0)
        if len(new):
            try:
                found = sentences.load_encoder(self.encoder)([texts[row] for row in new])
                vectors[new] = torch.from_numpy(found).half()
            except ConfigError as error:  # One new name must not stop every other answer.
                log.warning("%d new texts are not read: %s", len(new), error)
                vectors[new] = 0
        return vectors


class TextScorer:
    """A text model at work on one graph's entities, on the CPU."""

    def __init__(
        self, encoder: str, network: TextNetwork, vectors: Tensor, mentions: Mentions
    ) -> None:
        self._encoder, self._network = encoder, network
        self.vectors, self.mentions = vectors, mentions
        self.components = Projection.fit(vectors).forward(vectors)
        self._candidates = network.candidates(vectors).detach()

    @torch.no_grad()
    def scores(self, anchors: Ids, relations: Ids) -> Tensor:
        """[queries, entities]"""
        asked = torch.from_numpy(relations)
        scores = self._network.queries(self.vectors[anchors], asked) @ self._candidates.T
        bonuses = self._network.bonuses(asked).numpy().T
        for bonus, mentions in zip(bonuses, self.mentions.of(anchors), strict=True):
            cells = mentions.tocoo()
            scores.numpy()[cells.row, cells.col] += bonus[cells.row] * cells.data
        return scores

    @torch.no_grad()
    def scores_of_new(self, label: str, description: str, relation: int) -> Tensor:
        """[entities], for an anchor that the graph lacks."""
        try:
            encode = sentences.load_encoder(self._encoder)
        except ConfigError as error:
            raise QueryError(f"A new text cannot be read here. {error}") from error
        vector = torch.from_numpy(encode([sentences.as_text(label, description)])).half().float()
        asked, mentions = torch.tensor([relation]), self.mentions.of_new(label, description)
        scores = self._network.queries(vector, asked) @ self._candidates.T
        return (scores + self._network.bonuses(asked) @ torch.from_numpy(mentions))[0]

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes + self._candidates.nbytes + self.components.nbytes

"""The rank of each held-out answer among all entities, in bounded memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from kgmodels.config import RunConfig
from kgmodels.errors import DivergedError
from kgmodels.evaluation.narrowing import Competitors, narrowings
from kgmodels.graph import Graph, Split
from kgmodels.kernels.counting import count_lead
from kgmodels.queries import AnswerIndex, Ids, both_directions
from kgmodels.ranker import Ranker
from kgmodels.significance import PROTOCOLS, SIDES, Protocol


class Ranking:
    """Ranks `triples`, with the other answers of the `known` splits left out of filtered ranks.

    The triples must be among the known ones. Each distinct query is scored once.
    """

    def __init__(
        self,
        graph: Graph,
        triples: Ids,
        known: Sequence[Split],
        narrowed: Mapping[Protocol, Competitors] | None = None,
    ) -> None:
        stats = graph.stats
        held_out = AnswerIndex(triples, stats)
        self.triples, self._entities = triples, stats.entities
        self._queries = held_out.queries()
        self._positions = held_out.positions(*both_directions(triples, stats.relations))
        self._known = AnswerIndex(np.concatenate([graph.triples(name) for name in known]), stats)
        self._narrowed = {PROTOCOLS.index(name): how for name, how in (narrowed or {}).items()}
        protocols = 1 + max(self._narrowed, default=1)
        self._ranks = np.full((protocols, 2 * len(triples)), np.nan, np.float32)

    @property
    def ranks(self) -> NDArray[np.float32]:
        """[protocol][head, tail][triple], as of the last finished `run`."""
        tails_then_heads = self._ranks[:, self._positions].reshape(len(self._ranks), 2, -1)
        return np.ascontiguousarray(tails_then_heads[:, ::-1])

    def run(self, ranker: Ranker) -> Iterator[float]:
        """Rank block by block, yielding the share done."""
        total = len(self._queries.anchors)
        size = ranker.block_size
        for start in range(0, total, size):
            self._rank_block(ranker, slice(start, start + size))
            yield min(1.0, (start + size) / total)

    @torch.no_grad()
    def _rank_block(self, ranker: Ranker, block: slice) -> None:
        queries, on_device = self._queries, ranker.on_device
        anchors, relations = queries.anchors[block], queries.relations[block]
        counts, first = queries.counts[block], queries.starts[block][0]
        held_out = slice(first, first + counts.sum())
        known_counts, known = self._known.answers(anchors, relations)
        every_row = np.arange(len(anchors))
        rows = on_device(np.repeat(every_row, counts))

        scores = ranker.scores(on_device(anchors), on_device(relations))
        if not scores.sum().isfinite():
            raise DivergedError("The model's scores are not finite. Lower learning_rate.")
        targets = scores[rows, on_device(queries.answers[held_out])]
        raw_lead = count_lead(scores, rows, targets)
        scores[on_device(np.repeat(every_row, known_counts)), on_device(known)] = torch.nan
        filtered_lead = count_lead(scores, rows, targets)

        # With ties counted half, rank = 1 + above + (others - above - below) / 2.
        filtered_others = self._entities - np.repeat(known_counts, counts)
        self._ranks[0, held_out] = 1 + (filtered_others + filtered_lead.cpu().numpy()) / 2
        self._ranks[1, held_out] = 1 + (self._entities - 1 + raw_lead.cpu().numpy()) / 2
        for place, competitors in self._narrowed.items():
            left_out = torch.from_numpy(~competitors(relations)).to(scores.device)
            kept = scores.masked_fill(left_out, torch.nan)
            others = (self._entities - kept.isnan().sum(1))[rows]
            lead = count_lead(kept, rows, targets)
            self._ranks[place, held_out] = 1 + (others + lead).cpu().numpy() / 2


class Validation(Ranking):
    """What training selects on: a fixed sample of valid. Test is not used, even as a filter."""

    def __init__(self, graph: Graph, most_triples: int, config: RunConfig) -> None:
        sample = np.random.default_rng(0).permutation(graph.valid)[:most_triples]
        protocol = config.select_protocol
        narrowed: dict[Protocol, Competitors] = {}
        if protocol != "filtered" and len(sample):
            without_test = replace(graph, test=graph.test[:0])
            narrowed = {protocol: narrowings(without_test, config.rank_among)[protocol]}
        super().__init__(graph, sample, ("train", "valid"), narrowed)
        self._selected = PROTOCOLS.index(protocol), SIDES[config.select_side]

    @property
    def selected(self) -> NDArray[np.float32]:
        """[side][triple], under the protocol and on the sides that the run selects by."""
        return self.ranks[self._selected]

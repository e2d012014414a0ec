"""Training edges, laid out so that message passing is a few large operations.

Edges that share a relation and a target form a *pair*. Neighbours are summed into pairs first, so
each pair is multiplied by its relation's matrix once, and nothing of size edges x dim is built.
A relation's pairs are padded to whole *chunks* of equal height, which makes those products one
batched multiplication however many relations there are.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.graph import Graph
from kgmodels.kernels.rows import add_rows, take_rows
from kgmodels.queries import both_directions

# Chunks go through in slabs of about this many numbers: on a CPU, few enough to stay in cache.
_SLAB_SIZE = {"cpu": 2**21, "cuda": 2**27}


@dataclass(frozen=True)
class _Slab:
    edges: slice
    slots: slice
    chunks: slice


class Edges:
    """Every training fact in both directions, sorted by relation and then target."""

    def __init__(self, graph: Graph, device: torch.device) -> None:
        self.entities, self.facts = graph.stats.entities, graph.stats.train
        self.relations = 2 * graph.stats.relations
        sources, relations, targets = both_directions(graph.train, graph.stats.relations)
        pairs = relations * self.entities + targets
        order = np.argsort(pairs, kind="stable")
        self._pairs = torch.from_numpy(pairs[order]).to(device)
        self._sources = torch.from_numpy(sources[order]).to(device)
        self._order = torch.from_numpy(order).to(device)

    def select(self, kept_facts: Tensor | None, dim: int, block_size: int) -> "MessageGraph":
        """The graph of the facts marked in `kept_facts`, laid out for matrices of this shape."""
        pairs, sources, order = self._pairs, self._sources, self._order
        if kept_facts is not None:
            kept = kept_facts.repeat(2).index_select(0, order).nonzero()[:, 0]
            pairs, sources, order = (x.index_select(0, kept) for x in (pairs, sources, order))
        return MessageGraph(self, pairs, sources, order, dim, block_size)


class MessageGraph:
    """A *slot* is a place in a chunk: a pair, or padding with no edges."""

    def __init__(
        self, whole: Edges, keys: Tensor, sources: Tensor, order: Tensor, dim: int, block_size: int
    ) -> None:
        self._entities, self._relations, self._facts = whole.entities, whole.relations, whole.facts
        self._sources, self._order = sources, order
        pairs, pair_of_edge, sizes = keys.unique_consecutive(
            return_inverse=True, return_counts=True
        )
        relations, targets = pairs // whole.entities, pairs % whole.entities

        # Taller chunks waste more padding; shorter ones copy their relation's matrix more often.
        self._height = max(1, round(math.sqrt(len(pairs) / whole.relations * block_size)))
        pair_counts = relations.bincount(minlength=whole.relations)
        chunk_counts = -(-pair_counts // self._height)
        padding = chunk_counts * self._height - pair_counts
        slots = torch.arange(len(pairs), device=keys.device)
        slots += (padding.cumsum(0) - padding).index_select(0, relations)
        self._chunk_relations = torch.repeat_interleave(chunk_counts)
        self.slot_count = len(self._chunk_relations) * self._height

        self.slot_of_edge = slots.index_select(0, pair_of_edge)
        self.slot_targets = keys.new_zeros(self.slot_count).index_copy_(0, slots, targets)
        self.slot_sizes = keys.new_zeros(self.slot_count).index_copy_(0, slots, sizes)
        self._offsets = functional.pad(self.slot_sizes.cumsum(0), (1, 0))
        # Each slab's backward pass makes a gradient for all entities, so it is at least that big.
        slab_slots = max(whole.entities, _SLAB_SIZE[keys.device.type] // dim)
        self._slabs = list(self._cut(max(1, slab_slots // self._height)))

    def propagate(
        self,
        vectors: Tensor,
        edge_weights: Tensor,
        message: Callable[[Tensor, Tensor], Tensor],
        by_direction: bool = False,
    ) -> Tensor:
        """For each target, the sum of its pairs' messages.

        `message` gets the [chunks, height, dim] weighted sums of sources, and each chunk's
        relation. With `by_direction`, inverse edges are summed apart, in a second set of rows.
        """
        targets = self.slot_targets
        if by_direction:
            is_inverse = self._chunk_relations >= self._relations // 2
            targets = targets + self._entities * is_inverse.repeat_interleave(self._height)
        total = vectors.new_zeros(len(vectors) * (1 + by_direction), vectors.shape[1])
        for slab in self._slabs:
            sums = functional.embedding_bag(
                self._sources[slab.edges],
                vectors,
                self._offsets[slab.slots] - slab.edges.start,
                mode="sum",
                per_sample_weights=edge_weights[slab.edges],
            )
            chunks = sums.unflatten(0, (-1, self._height))
            messages = message(chunks, self._chunk_relations[slab.chunks])
            add_rows(total, targets[slab.slots], messages.reshape(sums.shape))
        return total

    def project_targets(self, vectors: Tensor, directions: Tensor) -> Tensor:
        """[slots, n]: each slot's target vector times its relation's [dim, n] directions."""
        parts = [vectors.new_zeros(0, directions.shape[2])]
        for slab in self._slabs:
            targets = take_rows(vectors, self.slot_targets[slab.slots])
            chosen = take_rows(directions, self._chunk_relations[slab.chunks])
            parts.append((targets.view(len(chosen), self._height, -1) @ chosen).flatten(0, 1))
        return torch.cat(parts)

    def mirror_slots(self) -> Tensor:
        """For each edge, the slot of the same fact's other direction: its target is our source."""
        slots = self._order.new_empty(2 * self._facts)
        slots.index_copy_(0, self._order, self.slot_of_edge)
        return slots.roll(self._facts).index_select(0, self._order)

    def neighbours_in_relation(self) -> Tensor:
        """For each edge, how many edges of its relation reach its target."""
        return self.slot_sizes.index_select(0, self.slot_of_edge)

    def neighbours(self) -> Tensor:
        """For each edge, how many edges reach its target."""
        targets = self.slot_targets.index_select(0, self.slot_of_edge)
        return targets.bincount(minlength=self._entities).index_select(0, targets)

    def _cut(self, chunks_per_slab: int) -> Iterator[_Slab]:
        count, height = len(self._chunk_relations), self._height
        chunks = [*range(0, count, chunks_per_slab), count]
        edges = self._offsets[[chunk * height for chunk in chunks]].tolist()
        for (start, first), (stop, last) in itertools.pairwise(zip(chunks, edges, strict=True)):
            slots = slice(start * height, stop * height)
            yield _Slab(slice(first, last), slots, slice(start, stop))

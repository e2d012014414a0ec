"""What every kind of training looks like from outside: a stream of events that can be paused."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import torch
from torch import Tensor

from kgmodels.catalogue import check_memory, find_model
from kgmodels.checkpoint import read_checkpoint, write_checkpoint
from kgmodels.config import RunConfig, impossible
from kgmodels.environment import choose_device, describe_device, keep_freed_memory, total_memory
from kgmodels.graph import Graph
from kgmodels.model import NamedTriples, TrainedModel
from kgmodels.training.warm_start import check_compatible, inherited_triples


@dataclass(frozen=True, slots=True)
class Progress:
    epoch: int
    """The epoch under way, from 1."""
    fraction: float
    stage: Literal["training", "reranking"] = "training"


@dataclass(frozen=True, slots=True)
class EpochReport:
    epoch: int
    loss: float
    seconds: float
    """Time spent on the epoch's steps and its validation."""
    valid: dict[str, float] | None
    """Filtered metrics over both sides, on epochs that validate."""
    improved: bool


Event = Progress | EpochReport
State = tuple[dict[str, Tensor], dict[str, Tensor], dict[str, Any]]
"""The tensors that loading fills in place, any others, and the rest as JSON."""


class Cache(Protocol):
    """Keeps what depends only on one graph, such as text vectors, from run to run."""

    def get(self, key: str, /) -> bytes | None: ...

    def put(self, key: str, value: bytes, /) -> None: ...


@dataclass(frozen=True)
class Setup:
    model: str
    graph: Graph
    device: torch.device
    members: Sequence[TrainedModel] = ()
    cache: Cache | None = None
    start_from: TrainedModel | None = None
    inherited: NamedTriples | None = None
    """What `start_from` or `members` were trained on, beyond this graph's train split."""

    def shares_graph_with(self, other: TrainedModel) -> bool:
        """The same facts under the same numbering."""
        ours, theirs = self.graph, other.graph
        return (
            ours.entities.ids == theirs.entities.ids
            and ours.relations.ids == theirs.relations.ids
            and ours.fingerprint == theirs.fingerprint
        )


class Training(ABC):
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.device_name = describe_device(setup.device)

    @abstractmethod
    def run(self) -> Iterator[Event]:
        """Train to the end. At any event the caller may `save_state`, and may stop listening."""

    def save_state(self, folder: Path, beside: TrainedModel | None = None) -> None:
        """What `beside` holds is left out, and `load_state` then needs that model too."""
        live, kept, metadata = self.state()
        write_checkpoint(
            folder, "state", live | kept, metadata, beside.ranker.tensors() if beside else {}
        )

    def load_state(self, folder: Path, beside: TrainedModel | None = None) -> None:
        """Go on from a saved state exactly as the training that saved it would have."""
        live, elsewhere = self.state()[0], beside.ranker.tensors() if beside else {}
        self.go_on_from(*read_checkpoint(folder, "state", self.setup.device, live, elsewhere))

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None: ...

    @abstractmethod
    def result(self) -> TrainedModel:
        """The best model so far."""

    @property
    @abstractmethod
    def best_epoch(self) -> int: ...

    @property
    @abstractmethod
    def epochs_done(self) -> int: ...

    @property
    @abstractmethod
    def parameter_count(self) -> int: ...


def start_training(
    graph: Graph,
    model: str,
    config: RunConfig,
    device: str | torch.device = "auto",
    members: Sequence[TrainedModel] = (),
    cache: Cache | None = None,
    start_from: TrainedModel | None = None,
) -> Training:
    """`members` are the models of `config.needed_runs()`, in order.

    `start_from` is an earlier model whose weights take the place of random ones.
    """
    if len(members) != len(config.needed_runs()):
        reason = f"this run is built on {len(config.needed_runs())} models, but {len(members)} came"
        raise impossible("members", reason)
    records = [member.inherited for member in members if member.inherited is not None]
    inherited = sorted({triple for record in records for triple in record}) if records else None
    if start_from:
        check_compatible(model, config, start_from.name, start_from.config)
        inherited = inherited_triples(graph, start_from)
    chosen = choose_device(device)
    check_memory(model, config, graph.stats, total_memory(chosen))
    keep_freed_memory()
    setup = Setup(model, graph, chosen, members, cache, start_from, inherited)
    return find_model(model).start(config, setup)

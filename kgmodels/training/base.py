"""What every kind of training looks like from outside: a stream of events that can be paused."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor

from kgmodels.catalogue import copy_model
from kgmodels.checkpoint import read_checkpoint, write_checkpoint
from kgmodels.config import impossible
from kgmodels.encoders.text import Cache
from kgmodels.environment import describe_device
from kgmodels.graph import Graph
from kgmodels.lineage import NamedTriples
from kgmodels.model import TrainedModel
from kgmodels.module import Model


@dataclass(frozen=True, slots=True)
class Progress:
    epoch: int
    """The epoch under way, from 1."""
    fraction: float
    """Of that epoch; while encoding, of the texts."""
    stage: Literal["encoding", "training", "reranking"] = "training"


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

    def copies_of_members(self, setting: str) -> list[Model]:
        """They must have been trained on the same facts, under the same numbering."""
        ours = self.graph
        for theirs in (member.module.graph for member in self.members):
            if (
                ours.entities.ids != theirs.entities.ids
                or ours.relations.ids != theirs.relations.ids
                or ours.fingerprint != theirs.fingerprint
            ):
                raise impossible(setting, "must have been trained on this very graph")
        return [copy_model(member.module, ours, self.device) for member in self.members]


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
            folder, "state", live | kept, metadata, beside.module.state_dict() if beside else {}
        )

    def load_state(self, folder: Path, beside: TrainedModel | None = None) -> None:
        """Go on from a saved state exactly as the training that saved it would have."""
        live, elsewhere = self.state()[0], beside.module.state_dict() if beside else {}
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

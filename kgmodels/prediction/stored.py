"""A ranker with the name and settings that bring it back from its tensors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor

from kgmodels.catalogue import find_model
from kgmodels.config import RunConfig
from kgmodels.prediction.rankers import Ranker


@dataclass(frozen=True)
class NamedRanker:
    name: str
    config: RunConfig
    ranker: Ranker

    def facts(self) -> dict[str, Any]:
        config = self.config.model_dump(mode="json")
        return {"model": self.name, "config": config, "details": self.ranker.details()}

    @classmethod
    def restore(cls, tensors: Mapping[str, Tensor], facts: Mapping[str, Any]) -> Self:
        entry = find_model(facts["model"])
        config = entry.config_class.model_validate(facts["config"])
        return cls(entry.name, config, entry.restore(config, tensors, facts["details"]))

    def copy_to(self, device: torch.device) -> Self:
        tensors = {key: value.to(device, copy=True) for key, value in self.ranker.tensors().items()}
        return self.restore(tensors, self.facts())

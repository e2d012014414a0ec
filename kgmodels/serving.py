"""What is added to a measured model before it answers, and how a checkpoint holds that."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from torch import Tensor

from kgmodels.catalogue import restore_model
from kgmodels.checkpoint import nest, unnest
from kgmodels.graph import Graph, Split
from kgmodels.module import Model
from kgmodels.prediction.known import with_known

if TYPE_CHECKING:
    from kgmodels.confidence.model import Confidence

_CONFIDENCES = "confidence", "measured_confidence"


@dataclass(frozen=True)
class Serving:
    splits: tuple[Split, ...] = ()
    """Those of valid and test that it answers from."""
    refitted: Model | None = None
    """The weights, trained on with those splits."""
    confidence: "Confidence | None" = None
    measured_confidence: "Confidence | None" = None
    """One that never saw test, for a graph with false triples to be classified by."""

    def tensors(self) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {}
        for name in ("refitted", *_CONFIDENCES):
            if part := getattr(self, name):
                tensors |= nest(name, part.state_dict())
        return tensors

    def metadata(self) -> dict[str, Any]:
        confidences = {name: getattr(self, name) for name in _CONFIDENCES}
        return {
            "splits": self.splits,
            "refitted": self.refitted and self.refitted.metadata(),
            **{name: part and part.summary for name, part in confidences.items()},
        }

    @classmethod
    def restore(cls, graph: Graph, tensors: Mapping[str, Tensor], metadata: dict[str, Any]) -> Self:
        splits, refitted, confidences = tuple(metadata.get("splits", ())), None, {}
        facts = with_known(graph, splits)
        if metadata.get("refitted"):
            refitted = restore_model(facts, unnest("refitted", tensors), metadata["refitted"])
        for name, known in zip(_CONFIDENCES, (facts, graph), strict=True):
            if metadata.get(name):
                from kgmodels.confidence.model import Confidence  # Numba is slow to load.

                confidences[name] = Confidence.restore(known, unnest(name, tensors), metadata[name])
        return cls(splits, refitted, **confidences)

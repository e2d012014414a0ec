from collections.abc import Mapping
from dataclasses import dataclass

from torch import Tensor

from kgmodels.catalogue import ModelEntry, Recipe, Settings
from kgmodels.config import EnsembleConfig, impossible
from kgmodels.graph import GraphStats
from kgmodels.prediction.blend import Blend
from kgmodels.training.base import Setup, Training
from kgmodels.training.blending import BlendSearch


@dataclass(frozen=True, kw_only=True)
class Ensemble(ModelEntry[EnsembleConfig]):
    def check(self, config: EnsembleConfig, stats: GraphStats) -> None:
        if config.weights is None and not stats.valid:
            raise impossible("weights", "must be given, as there is no validation to choose them")

    def memory(self, config: EnsembleConfig, stats: GraphStats) -> dict[str, int]:
        return {}

    def start(self, config: EnsembleConfig, setup: Setup) -> Training:
        found = [member.name for member in setup.members]
        if config.member_models not in (None, found):
            raise impossible("members", f"must be runs of {config.member_models}, not of {found}")
        if not all(setup.shares_graph_with(member) for member in setup.members):
            raise impossible("members", "must all have been trained on this very graph")
        return BlendSearch(setup, config)

    def restore(
        self, config: EnsembleConfig, tensors: Mapping[str, Tensor], details: Settings
    ) -> Blend:
        return Blend.restore(tensors, details)


MODEL = Ensemble(
    name="ensemble",
    title="Ensemble",
    summary="A weighted sum of finished runs' scores. It keeps its own copy of their weights.",
    paper="R-GCN+: Schlichtkrull et al. 2018",
    config_class=EnsembleConfig,
    recipes={
        "default": Recipe("Any runs, with weights chosen on validation.", lambda stats: {}),
        "rgcn-plus": Recipe(
            "R-GCN+: 0.4 of an R-GCN run and 0.6 of a DistMult run, given in that order.",
            lambda stats: {"member_models": ["rgcn", "distmult"], "weights": [0.4, 0.6]},
        ),
    },
)

from dataclasses import dataclass

from kgmodels.catalogue import ModelEntry, Recipe, Settings, Tensors, restore_model
from kgmodels.checkpoint import unnest
from kgmodels.config import EnsembleConfig, impossible
from kgmodels.graph import Graph, GraphStats
from kgmodels.models.blend import Blend


@dataclass(frozen=True, kw_only=True)
class Ensemble(ModelEntry[EnsembleConfig]):
    def check(self, config: EnsembleConfig, stats: GraphStats) -> None:
        if config.weights is None and not stats.valid:
            raise impossible("weights", "must be given, as there is no validation to choose them")

    def restore(
        self, config: EnsembleConfig, graph: Graph, tensors: Tensors, details: Settings
    ) -> Blend:
        members = [
            restore_model(graph, unnest(str(index), tensors), metadata)
            for index, metadata in enumerate(details["members"])
        ]
        return Blend(config, members, details["weights"], details.get("fold_weights", ()))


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

from dataclasses import dataclass

from kgmodels.catalogue import ModelEntry, Recipe, Settings, Tensors
from kgmodels.config import RulesConfig
from kgmodels.evidence.bounds import fitting_bytes
from kgmodels.graph import Graph, GraphStats
from kgmodels.module import Model
from kgmodels.sentences import require_extra


@dataclass(frozen=True, kw_only=True)
class RulesModel(ModelEntry[RulesConfig]):
    def check(self, config: RulesConfig, stats: GraphStats) -> None:
        if config.text != "none":
            require_extra()

    def memory(self, config: RulesConfig, stats: GraphStats) -> dict[str, int]:
        return {"queries": fitting_bytes(config, min(config.queries, 4 * stats.train), stats)}

    def restore(
        self, config: RulesConfig, graph: Graph, tensors: Tensors, details: Settings
    ) -> Model:
        from kgmodels.evidence.model import Evidence  # Numba is slow to load.
        from kgmodels.evidence.roles import Roles

        base = Roles(config, graph, tensors["base.axes"].cpu())
        return Evidence.restore(config, base, tensors, details)


MODEL = RulesModel(
    name="rules",
    title="Rules",
    summary="Paths and rules alone: quick to fit, and at home with entities that it never saw.",
    paper="This project",
    config_class=RulesConfig,
    recipes={
        "default": Recipe(
            "Rules from the facts, and a re-ranker that learns to find facts hidden from them.",
            lambda _: {},
        )
    },
)

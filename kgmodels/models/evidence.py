from dataclasses import dataclass

from kgmodels.catalogue import ModelEntry, Recipe, Settings, Tensors, restore_model
from kgmodels.checkpoint import unnest
from kgmodels.config import EvidenceConfig
from kgmodels.evidence.bounds import fitting_bytes, is_worth_rehearsing
from kgmodels.graph import Graph, GraphStats
from kgmodels.models.complex import MODEL as BASE
from kgmodels.module import Model
from kgmodels.sentences import require_extra


def _default_settings(stats: GraphStats) -> Settings:
    return {**BASE.recipes["default"].settings(stats), "rehearsal": is_worth_rehearsing(stats)}


@dataclass(frozen=True, kw_only=True)
class EvidenceModel(ModelEntry[EvidenceConfig]):
    def check(self, config: EvidenceConfig, stats: GraphStats) -> None:
        BASE.check(config.of_base(), stats)
        if config.text != "none":
            require_extra()

    def memory(self, config: EvidenceConfig, stats: GraphStats) -> dict[str, int]:
        of_base = {} if config.base_run else BASE.memory(config.of_base(), stats)
        twin = {"rehearsal": sum(of_base.values())} if config.rehearsal else {}
        queries = min(2 * stats.valid, config.most_queries)
        return of_base | twin | {"shortlist": fitting_bytes(config, queries, stats)}

    def restore(
        self, config: EvidenceConfig, graph: Graph, tensors: Tensors, details: Settings
    ) -> Model:
        from kgmodels.evidence.model import Evidence  # Numba is slow to load.

        base = restore_model(graph, unnest("base", tensors), details["base"])
        return Evidence.restore(config, base, tensors, details)


MODEL = EvidenceModel(
    name="evidence",
    title="Evidence",
    summary="The most accurate: ComplEx re-ranked by paths in the graph, which explain it.",
    paper="This project",
    config_class=EvidenceConfig,
    recipes={
        "default": Recipe(
            "ComplEx's default recipe, then rules from train and a re-ranker fitted on validation.",
            _default_settings,
        )
    },
)

from collections.abc import Mapping
from dataclasses import dataclass, replace

from torch import Tensor

from kgmodels.catalogue import ModelEntry, Recipe, Settings
from kgmodels.config import EmbeddingConfig, EvidenceConfig, impossible
from kgmodels.evidence.bounds import fitting_bytes, is_worth_rehearsing
from kgmodels.graph import GraphStats
from kgmodels.models.complex import MODEL as BASE
from kgmodels.prediction.rankers import Ranker
from kgmodels.training.base import Setup, Training


def _base_config(config: EvidenceConfig) -> EmbeddingConfig:
    return EmbeddingConfig(**config.model_dump(include=set(EmbeddingConfig.model_fields)))


def _default_settings(stats: GraphStats) -> Settings:
    return {**BASE.recipes["default"].settings(stats), "rehearsal": is_worth_rehearsing(stats)}


@dataclass(frozen=True, kw_only=True)
class EvidenceModel(ModelEntry[EvidenceConfig]):
    """`kgmodels.evidence` is imported on first use, because Numba is slow to load."""

    def check(self, config: EvidenceConfig, stats: GraphStats) -> None:
        BASE.check(_base_config(config), stats)

    def memory(self, config: EvidenceConfig, stats: GraphStats) -> dict[str, int]:
        of_base = {} if config.base_run else BASE.memory(_base_config(config), stats)
        twin = {"rehearsal": sum(of_base.values())} if config.rehearsal else {}
        return of_base | twin | {"shortlist": fitting_bytes(config, stats)}

    def start(self, config: EvidenceConfig, setup: Setup) -> Training:
        from kgmodels.evidence.training import EvidenceTraining, GivenBase

        if not config.base_run:
            base = BASE.start(_base_config(config), replace(setup, model=BASE.name))
        elif setup.shares_graph_with(setup.members[0]):
            base = GivenBase(setup, config)
        else:
            raise impossible("base_run", "must be one run that was trained on this very graph")
        return EvidenceTraining(setup, config, base)

    def restore(
        self, config: EvidenceConfig, tensors: Mapping[str, Tensor], details: Settings
    ) -> Ranker:
        from kgmodels.evidence.ranker import Evidence

        return Evidence.restore(config, tensors, details)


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

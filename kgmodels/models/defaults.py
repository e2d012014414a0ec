"""The parts of default recipes that follow a graph's statistics, shared between models."""

from kgmodels.catalogue import Recipe, Settings
from kgmodels.graph import GraphStats


def default_recipe(stats: GraphStats) -> Settings:
    small = stats.train < 50_000
    return {
        "dim": 256 if small else 512,
        "batch_size": 256 if small else 1000,
        "epochs": 60 if small else 20,
        "regularization": 0.01 if small else 0.05,
        "averaging": 0.2,
    }


BILINEAR = Recipe(
    "Softmax over all entities with reciprocal relations and N3, sized to the graph.",
    default_recipe,
)

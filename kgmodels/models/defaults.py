"""The parts of default recipes that follow a graph's statistics, shared between models.

The constants were chosen on the validation splits of graphs from 3,000 to 1,000,000 triples.
"""

import math
from collections.abc import Callable

from kgmodels.catalogue import Recipe, Settings
from kgmodels.graph import GraphStats

# Up to here, scoring every entity costs no more than sampling some.
_FEW_ENTITIES = 4096
_FEW_FACTS = 10_000
# The entity table stays within 512 MiB, of which training holds about five copies.
_MOST_TABLE_NUMBERS = 2**27

Changes = Callable[[GraphStats], Settings]


def _between(low: float, value: float, high: float) -> float:
    return max(low, min(value, high))


def fitting_dim(stats: GraphStats, most: int) -> int:
    """`most`, halved for a small graph, and further while the table would be too large."""
    dim = most // 2 if stats.train < _FEW_FACTS else most
    while dim > 32 and dim * stats.entities > _MOST_TABLE_NUMBERS:
        dim //= 2
    return dim


def matrix_dim(stats: GraphStats, most: int) -> int:
    """For a model with a matrix per relation, which must fit too."""
    return min(fitting_dim(stats, most), max(16, math.isqrt(2**24 // stats.relations) // 16 * 16))


def schedule(stats: GraphStats, length: float = 1.0) -> Settings:
    """Large graphs give more steps per epoch, so they need fewer epochs."""
    epochs = round(length * _between(4, min(1000 / stats.train**0.3, 4e7 / stats.train), 100))
    # Past a million facts, larger batches spread the cost of the shared negatives and of Python.
    largest_batch = _between(1000, stats.train / 1000, 4000)
    return {
        "epochs": epochs,
        "batch_size": round(_between(32, 3 * math.sqrt(stats.train), largest_batch)),
        "averaging": 0.2,
        # A small validation split is noisy, and a small graph's epochs are cheap.
        "patience": 5 if stats.valid >= 10_000 else max(5, epochs // 3),
        "validation_sample": round(_between(1000, 5e8 / stats.entities, 10_000)),
    }


def softmax_sampling(stats: GraphStats, few: int = _FEW_ENTITIES) -> Settings:
    """Popular entities hold most of the softmax's mass, so a sample rich in them loses little."""
    return {
        "sampling": "all" if stats.entities <= few else "shared",
        "negatives": 2048 if stats.entities <= 8 * _FEW_ENTITIES else 4096,
        "popularity": 0.75,
    }


def regularization(stats: GraphStats, factor: float = 1.0) -> float:
    """The more of all entity pairs are linked, the more the data constrains a model by itself."""
    density = stats.train / stats.entities**2
    return float(f"{factor * _between(0.01, 3.5e-4 / density**0.75, 0.1):.2g}")


def bilinear(stats: GraphStats, most_dim: int = 512) -> Settings:
    settings: Settings = {
        **schedule(stats, length=1.2),
        **softmax_sampling(stats),
        "dim": fitting_dim(stats, most_dim),
        "learning_rate": 0.2,
        "regularization": regularization(stats),
        "dropout": 0.1,
        "damping": 0.2,
        # Telling relations apart teaches more where there are many.
        "relation_prediction": min(0.5, stats.relations / 400),
    }
    if regularization(stats) < 0.02:
        # With so weak a penalty, smaller steps and a longer average are what keep noise out.
        settings |= {"learning_rate": 0.1, "dropout": 0.0, "averaging": 0.5}
        settings["relation_prediction"] /= 4
    return settings


def widest_dim(stats: GraphStats) -> int:
    """Many facts about few entities can fill more dimensions, and make them cheap."""
    return 2048 if stats.entities <= _FEW_ENTITIES and stats.train >= _FEW_FACTS else 1024


def bilinear_recipe(
    most_dim: Callable[[GraphStats], int] = lambda _: 512, **changes: float
) -> Recipe:
    return Recipe(
        "A softmax loss with reciprocal relations, N3 and relation prediction, sized to the graph.",
        lambda stats: bilinear(stats, most_dim(stats)) | changes,
    )


def matrix_batch(stats: GraphStats) -> int:
    """Every step updates every relation's matrix, so steps are few and large."""
    return int(max(schedule(stats)["batch_size"], min(3000, stats.train // 90)))


def matrices(stats: GraphStats) -> Settings:
    return {
        **schedule(stats, length=1.3),
        # The matrices cost as much per step as 20,000 candidates, so sampling saves little.
        **softmax_sampling(stats, few=20_000),
        "dim": matrix_dim(stats, 256),
        "batch_size": matrix_batch(stats),
        "learning_rate": 0.3,
        "regularizer": "dura",
        "regularization": regularization(stats, 0.6),
        "dropout": 0.5,
        "damping": 0.1,
    }


def distance_recipe(changes: Changes = lambda _: {}) -> Recipe:
    def settings(stats: GraphStats) -> Settings:
        return {
            **schedule(stats, length=4),
            **softmax_sampling(stats),
            "dim": fitting_dim(stats, 256),
            "reciprocal": False,
            "learning_rate": 0.3,
            "init_scale": 0.05,
        } | changes(stats)

    return Recipe("L2 with a softmax loss, sized to the graph.", settings)


def projecting(stats: GraphStats) -> Settings:
    """These learn in fewer epochs than TransE, and each negative costs them more."""
    return schedule(stats, length=1.2) | {"negatives": 1024, "damping": 0.2}


def _adam(stats: GraphStats) -> Settings:
    return {
        **schedule(stats, length=2),
        "dim": fitting_dim(stats, 256),
        "optimizer": "adam",
        "learning_rate": 0.01,
        "damping": 0.2,
    }


def layers_recipe(changes: Changes = lambda _: {}) -> Recipe:
    def settings(stats: GraphStats) -> Settings:
        noise = {"init_scale": 0.1, "dropout": 0.2, "regularization": regularization(stats, 0.3)}
        return _adam(stats) | softmax_sampling(stats) | noise | changes(stats)

    return Recipe(
        "A softmax loss with reciprocal relations and Adam, sized to the graph.", settings
    )


MODULE_RECIPE = Recipe("Adam, with batches and epochs sized to the graph.", _adam)


def encoded(stats: GraphStats) -> Settings:
    """Each step hides a slice of the graph, and predicts it from the rest."""
    return {
        **schedule(stats, length=0.7),
        **softmax_sampling(stats),
        "negatives": 1024,
        "popularity": 0.0,
        "averaging": 0.25,
        "dim": fitting_dim(stats, 200) // 4 * 4,
        "batch_size": round(_between(16, stats.train / 28, 40_000)),
        # On a small graph, a model learns train by heart and then only spots the edge that is
        # hidden. With most edges gone, that no longer tells it the answer.
        "edge_dropout": round(_between(0.0, 2 - stats.train / 40_000, 0.8), 2),
        "message_facts": 1_000_000 if stats.train > 1_000_000 else None,
        "optimizer": "adam",
        "learning_rate": 0.01,
        "init_scale": 0.1,
        "regularization": regularization(stats, 0.4),
    }


ENCODED = Recipe("One layer, a softmax loss, reciprocal relations and N3.", encoded)

from kgmodels.catalogue import Recipe, Settings
from kgmodels.config import RGCNConfig
from kgmodels.encoders.rgcn import RGCN
from kgmodels.graph import GraphStats
from kgmodels.models.defaults import ENCODED
from kgmodels.models.embedding import EncoderModel


def paper_settings(stats: GraphStats) -> Settings:
    """What the R-GCN and DR-GAT papers share."""
    return {
        "dim": 500,
        "layers": 2,
        "blocks": 100,
        "epochs": 6000,
        "batch_size": stats.train,
        "hide_targets": False,
        "edge_dropout": 0.4,
        "self_dropout": 0.2,
        "sampling": "uniform",
        "negatives": 1,
        "loss": "bce",
        "reciprocal": False,
        "regularizer": "l2",
        # The papers' 0.01 weighs a mean of squares; ours weighs their sum.
        "regularization": 0.01 / 500,
        "optimizer": "adam",
        "learning_rate": 0.01,
        "init_scale": 0.1,
        "validate_every": 100,
    }


MODEL = EncoderModel(
    name="rgcn",
    title="R-GCN",
    summary="Entity vectors gathered from their neighbours, with a matrix per relation.",
    paper="Schlichtkrull et al. 2018",
    config_class=RGCNConfig,
    encoder=RGCN,
    recipes={
        "default": ENCODED,
        "paper": Recipe(
            "As published: two layers of 500, the whole graph in each step. Meant for a GPU.",
            lambda stats: paper_settings(stats) | {"normalizer": "relation"},
        ),
    },
)

from kgmodels.catalogue import Recipe
from kgmodels.config import DRGATConfig
from kgmodels.encoders.drgat import DRGAT
from kgmodels.models.defaults import ENCODED
from kgmodels.models.embedding import EncoderModel
from kgmodels.models.rgcn import paper_settings

MODEL = EncoderModel(
    name="drgat",
    title="DR-GAT",
    summary="Starts from each entity's description and attends to its neighbours per relation.",
    paper="Zheng, Cui and Liu",
    config_class=DRGATConfig,
    encoder=DRGAT,
    recipes={
        "default": ENCODED,
        "paper": Recipe(
            "As published: Doc2Vec inputs alone, two layers of 500, the whole graph in each step. "
            "Meant for a GPU.",
            lambda stats: paper_settings(stats) | {"learned_inputs": False},
        ),
    },
)

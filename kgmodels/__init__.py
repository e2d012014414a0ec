"""Link prediction on knowledge graphs.

graph = kgmodels.load_graph("triples.tsv")
model = kgmodels.train(graph, "complex")
model.evaluate("test")
model.predict(head="France", relation="borders")
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgmodels.graph import Graph
    from kgmodels.graph.audit import audit
    from kgmodels.graph.benchmarks import load_benchmark
    from kgmodels.graph.loading import load_graph
    from kgmodels.graph.tables import graph_table
    from kgmodels.graph.updating import update_graph
    from kgmodels.importing.pykeen import from_pykeen
    from kgmodels.importing.vectors import import_vectors
    from kgmodels.model import TrainedModel, load_model
    from kgmodels.models.custom import register_model
    from kgmodels.models.scorer import Scorer
    from kgmodels.module import Model
    from kgmodels.prediction.table_files import write_table
    from kgmodels.sample import sample_graph
    from kgmodels.training.notebook import refit, train

__all__ = [
    "Graph",
    "Model",
    "Scorer",
    "TrainedModel",
    "audit",
    "from_pykeen",
    "graph_table",
    "import_vectors",
    "load_benchmark",
    "load_graph",
    "load_model",
    "refit",
    "register_model",
    "sample_graph",
    "train",
    "update_graph",
    "write_table",
]

# Imported on first use, so that the command line and the queue never pay for torch.
_HOMES = {
    "Graph": "graph",
    "Model": "module",
    "Scorer": "models.scorer",
    "TrainedModel": "model",
    "audit": "graph.audit",
    "from_pykeen": "importing.pykeen",
    "graph_table": "graph.tables",
    "import_vectors": "importing.vectors",
    "load_benchmark": "graph.benchmarks",
    "load_graph": "graph.loading",
    "load_model": "model",
    "refit": "training.notebook",
    "register_model": "models.custom",
    "sample_graph": "sample",
    "train": "training.notebook",
    "update_graph": "graph.updating",
    "write_table": "prediction.table_files",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kgmodels' has no attribute {name!r}")
    return getattr(importlib.import_module(f"kgmodels.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

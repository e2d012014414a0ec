"""Another toolkit's vectors, read by one of our scores."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kgmodels.catalogue import resolve_config, restore_model
from kgmodels.config import EmbeddingConfig, impossible
from kgmodels.errors import no_such
from kgmodels.graph import Graph, Vocabulary
from kgmodels.graph.wording import count
from kgmodels.importing.adopting import renumbered
from kgmodels.model import TrainedModel
from kgmodels.models.embedding import decoders
from kgmodels.models.rotate import RotatE
from kgmodels.models.scorer import Scorer
from kgmodels.models.tables import Tables
from kgmodels.queries import Ids

Vectors = Mapping[str, Any] | str | PathLike[str]
"""A vector for each id, or a file of them."""


def import_vectors(
    graph: Graph,
    model: str,
    entities: Vectors,
    relations: Vectors,
    inverse_relations: Vectors | None = None,
    *,
    imported_from: str = "another toolkit",
    **settings: object,
) -> TrainedModel:
    """The model that scores these vectors, which were trained on this graph's train split.

    Complex vectors are arrays of complex numbers, or have all real parts before all imaginary ones.
    `inverse_relations` ask for heads. `settings` shape the score, as TransE's `norm` does.
    """
    if model not in decoders():
        raise impossible("model", no_such("score", model, decoders()))
    names, vectors = _table("entities", entities, graph.entities, graph.train[:, ::2])
    known = {"dim": vectors.shape[1], "reciprocal": inverse_relations is not None}
    for name in settings.keys() & known.keys():
        raise impossible(name, "follows from the vectors; leave it out")
    # Our optimizer and loss are not the ones that these weights are used to, so no refit.
    config = resolve_config(model, "default", {"refit": False, **settings, **known}, graph.stats)
    assert isinstance(config, EmbeddingConfig)
    scorer = decoders()[model].outline(config)
    if scorer.has_layers:
        raise impossible("model", f"{model} has layers beside its vectors, so cannot be imported")

    def read(what: str, given: Vectors) -> Tensor:
        ids, table = _table(what, given, graph.relations, graph.train[:, 1])
        table = _as_relations(what, table, scorer)
        rows = torch.from_numpy(ids.positions(graph.relations.ids))
        return table[rows] * (rows >= 0)[:, None]

    forward = read("relations", relations)
    backward = (
        scorer.inverse(forward)
        if inverse_relations is None
        else read("inverse_relations", inverse_relations)
    )
    theirs = replace(graph, entities=names)
    tensors = renumbered(
        Tables(config, theirs, scorer, vectors, torch.cat([forward, backward])), graph
    )
    details = {"imported_from": imported_from}
    metadata = {"model": model, "config": config.model_dump(), "details": details}
    return TrainedModel(restore_model(graph, tensors, metadata))


def _table(what: str, given: Vectors, ours: Vocabulary, trained: Ids) -> tuple[Vocabulary, Tensor]:
    if not isinstance(given, Mapping):
        from kgmodels.importing.vector_files import read_vectors  # Only files need Polars.

        given = read_vectors(Path(given))
    names = Vocabulary([str(name) for name in given])
    needed = np.unique(trained)
    if len(missing := needed[names.positions(ours.ids)[needed] < 0]):
        lacking = f"{count(len(missing), 'id')} of train, such as {ours.ids[missing[0]]!r}"
        raise impossible(what, f"there is no vector for {lacking}")
    try:
        table = torch.stack([torch.as_tensor(row).detach().flatten() for row in given.values()])
    except (RuntimeError, TypeError, ValueError):
        raise impossible(what, "each id needs a vector of numbers, all of one length") from None
    if table.is_complex():
        table = torch.cat([table.real, table.imag], 1)
    table = table.to("cpu", torch.float32)
    if not table.isfinite().all():
        raise impossible(what, "some of the numbers are missing or not finite")
    return names, table


def _as_relations(what: str, table: Tensor, scorer: Scorer) -> Tensor:
    size = scorer.config.dim if isinstance(scorer, RotatE) else scorer.relation_size
    if table.shape[1] != size:
        hint = ". Give angles as complex numbers" if isinstance(scorer, RotatE) else ""
        raise impossible(what, f"each needs {size} real numbers, and has {table.shape[1]}{hint}")
    if not isinstance(scorer, RotatE):
        return table
    turns = torch.complex(*table.chunk(2, 1))
    if (turns.abs() - 1).abs().max() > 1e-3:
        raise impossible(what, "RotatE's are rotations, so each complex number needs modulus 1")
    return turns.angle() / scorer.angle_unit

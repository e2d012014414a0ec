"""Discoveries and embeddings as tables for other programs."""

from typing import Literal

import polars as pl

from kgmodels.errors import QueryError
from kgmodels.graph import ROLES, Graph
from kgmodels.prediction.discovery import Found
from kgmodels.ranker import HasEntityVectors, HasRelationVectors, Ranker, require

Vectors = Literal["entities", "relations", "inverse_relations"]


def discovery_table(graph: Graph, found: Found) -> pl.DataFrame:
    names = graph.entities, graph.relations, graph.entities
    parts = list(zip(ROLES, names, found.triples.T, strict=True))
    confidences = [None] * len(found.scores) if found.confidences is None else found.confidences
    return pl.DataFrame(
        {role: pl.Series(vocabulary.ids)[rows] for role, vocabulary, rows in parts}
        | {"score": found.scores, "confidence": pl.Series(confidences, dtype=pl.Float32)}
        | {f"{role}_label": pl.Series(vocabulary.labels)[rows] for role, vocabulary, rows in parts}
    )


def embedding_table(ranker: Ranker, of: Vectors) -> pl.DataFrame:
    if of == "entities":
        names, vectors = ranker.graph.entities, require(ranker, HasEntityVectors).entity_vectors()
    elif of in ("relations", "inverse_relations"):
        directed = require(ranker, HasRelationVectors).relation_vectors()
        names, vectors = ranker.graph.relations, directed.chunk(2)[of == "inverse_relations"]
    else:
        raise QueryError(
            f"There are vectors of entities, relations and inverse_relations: not {of!r}."
        )
    vector = pl.Series(vectors.cpu().numpy())
    return pl.DataFrame({"id": names.ids, "label": names.labels, "vector": vector})

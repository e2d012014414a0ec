"""Discoveries and embeddings as tables for other programs."""

from typing import Literal

import polars as pl

from kgmodels.errors import QueryError
from kgmodels.graph import ROLES, Graph
from kgmodels.prediction.discovery import Found
from kgmodels.prediction.rankers import Embeddings, Ranker

Vectors = Literal["entities", "relations", "inverse_relations"]


def discovery_table(graph: Graph, found: Found) -> pl.DataFrame:
    names = graph.entities, graph.relations, graph.entities
    parts = list(zip(ROLES, names, found.triples.T, strict=True))
    return pl.DataFrame(
        {role: pl.Series(vocabulary.ids)[rows] for role, vocabulary, rows in parts}
        | {"score": found.scores}
        | {f"{role}_label": pl.Series(vocabulary.labels)[rows] for role, vocabulary, rows in parts}
    )


def embedding_table(graph: Graph, ranker: Ranker, of: Vectors) -> pl.DataFrame:
    if of == "entities":
        names, vectors = graph.entities, ranker.entity_vectors()
    elif of not in ("relations", "inverse_relations"):
        raise QueryError(
            f"There are vectors of entities, relations and inverse_relations: not {of!r}."
        )
    elif isinstance(base := ranker.base, Embeddings):
        names, vectors = graph.relations, base.relations.chunk(2)[of == "inverse_relations"]
    else:
        raise QueryError("This model has no relation vectors of its own. Export its members'.")
    vector = pl.Series(vectors.cpu().numpy())
    return pl.DataFrame({"id": names.ids, "label": names.labels, "vector": vector})

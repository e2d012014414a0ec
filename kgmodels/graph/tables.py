"""A graph's entities and triples as tables, with all that is kept of them."""

from typing import Literal

import numpy as np
import polars as pl

from kgmodels.errors import QueryError
from kgmodels.graph import timeline
from kgmodels.graph.describing import attribute_column
from kgmodels.graph.graph import SPLITS, Graph
from kgmodels.graph.reading.facts import named_triples
from kgmodels.graph.vocabulary import Vocabulary

Part = Literal["entities", "triples"]


def graph_table(graph: Graph, of: Part = "triples") -> pl.DataFrame:
    """Triples with their split, weight and date, or entities with their types and attributes."""
    if of not in ("entities", "triples"):
        raise QueryError(f"There are tables of entities and of triples: not {of!r}.")
    return _entities(graph.entities) if of == "entities" else _triples(graph)


def _entities(names: Vocabulary) -> pl.DataFrame:
    own = {"id": names.ids, "label": names.labels, "description": names.descriptions}
    own["type"] = ["|".join(types) for types in names.types]
    columns: list[pl.Series] = [pl.Series(name, values) for name, values in own.items()]
    for name, values in names.attributes.items():
        while name in own or any(column.name == name for column in columns):
            name += "_attribute"
        columns.append(attribute_column(name, values))
    return pl.DataFrame(columns)


def _triples(graph: Graph) -> pl.DataFrame:
    facts, parts = graph.facts, [*SPLITS, "inference"]
    sides = np.repeat(np.arange(len(parts)), [len(graph.arrays[part]) for part in parts])
    table = named_triples(graph, facts).with_columns(split=pl.Series(parts).gather(sides))
    if graph.weights:
        table = table.with_columns(weight=pl.Series(graph.weights_of(facts), nan_to_null=True))
    if graph.dates:
        dates, places = np.unique(graph.dates_of(facts), return_inverse=True)
        texts = [*timeline.written(dates[~np.isnan(dates)].tolist()), None]
        table = table.with_columns(date=pl.Series(texts, dtype=pl.String).gather(places))
    return table

"""Looking inside a graph: its statistics and its names."""

from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Depends, Query
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from kgmodels.evaluation.metrics import KINDS, relation_kinds
from kgmodels.graph import SPLITS, Graph, Vocabulary
from kgmodels_api.datasets.views import TripleCounts
from kgmodels_api.http.deps import DatasetPath, Page, Paging, Shared
from kgmodels_store.datasets import datasets, pending

router = APIRouter(prefix="/api/datasets/{dataset}", tags=["datasets"])

HUBS = 10


class Name(BaseModel):
    id: str
    label: str
    description: str
    types: list[str] = []
    attributes: dict[str, float | str] = {}


class Matches(BaseModel):
    items: list[Name] = Field(description="Best first.")


class EntityType(BaseModel):
    name: str
    entities: int


class Hub(BaseModel):
    entity: Name
    degree: int


class DegreeBin(BaseModel):
    low: int
    high: int
    entities: int


class RelationCounts(BaseModel):
    relation: str
    label: str
    kind: str
    triples: TripleCounts


class Statistics(BaseModel):
    """An entity's degree is the number of times it stands in train, as head or as tail."""

    relations: list[RelationCounts]
    degrees: list[DegreeBin] = Field(description="In bins that double in width.")
    median_degree: float
    hubs: list[Hub] = Field(description="The entities of highest degree.")


def _dataset_id(services: Shared, dataset: DatasetPath) -> int:
    with services.database.read() as session:
        return datasets.get(session, dataset).id


async def _graph(services: Shared, dataset_id: Annotated[int, Depends(_dataset_id)]) -> Graph:
    return await services.graphs.get(dataset_id)


def _facts(services: Shared, dataset: DatasetPath) -> pending.State:
    with services.database.read() as session:
        version = datasets.get(session, dataset)
        if datasets.is_bare_name(dataset):
            return pending.state(session, version.name)
        return pending.State.of(version)


async def _live_graph(services: Shared, facts: Annotated[pending.State, Depends(_facts)]) -> Graph:
    return await services.graph_of(facts)


DatasetGraph = Annotated[Graph, Depends(_graph)]
LiveGraph = Annotated[Graph, Depends(_live_graph)]
"""For a bare name, with its pending changes."""


@router.get("/statistics")
def get_statistics(graph: DatasetGraph) -> Statistics:
    """Each relation's size and kind, and how well connected the entities are."""
    names = graph.relations
    counts = {s: np.bincount(graph.triples(s)[:, 1], minlength=len(names)) for s in SPLITS}
    degrees = np.bincount(graph.train[:, ::2].ravel(), minlength=len(graph.entities))
    return Statistics(
        relations=[
            RelationCounts(
                relation=names.ids[r],
                label=names.labels[r],
                kind=KINDS[kind],
                triples=TripleCounts(**{split: counts[split][r] for split in SPLITS}),
            )
            for r, kind in enumerate(relation_kinds(graph))
        ],
        degrees=_bins(degrees),
        median_degree=float(np.median(degrees)),
        hubs=[
            Hub(entity=_name(graph.entities, entity), degree=degrees[entity])
            for entity in np.argsort(-degrees, kind="stable")[:HUBS]
        ],
    )


@router.get("/names")
def search_names(
    graph: LiveGraph,
    kind: Literal["entity", "relation"] = "entity",
    search: Annotated[str, Query(description="Part of an id or a label, in any letter case.")] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> Matches:
    """Search the graph's names as someone types. With no `search`, the first names."""
    names = graph.entities if kind == "entity" else graph.relations
    found = names.search(search, limit) if search else range(min(limit, len(names)))
    return Matches(items=[_name(names, position) for position in found])


@router.get("/types")
def list_types(graph: LiveGraph, window: Paging) -> Page[EntityType]:
    """The entities' types, commonest first."""
    counts = list(graph.entities.type_index.counts.items())
    items = [EntityType(name=name, entities=count) for name, count in window.of(counts)]
    return Page(items=items, total=len(counts))


def _name(names: Vocabulary, position: int) -> Name:
    return Name(
        id=names.ids[position],
        label=names.labels[position],
        description=names.descriptions[position],
        types=names.types_of(position),
        attributes=names.attributes_of(position),
    )


def _bins(degrees: NDArray[np.intp]) -> list[DegreeBin]:
    # A whole number's binary exponent is its bit length: 0, 1, 2 to 3, 4 to 7 and so on.
    counts = np.bincount(np.frexp(degrees)[1])
    return [
        DegreeBin(low=2**bits // 2, high=2**bits - 1, entities=counts[bits])
        for bits in range(int(degrees.min()).bit_length(), len(counts))
    ]

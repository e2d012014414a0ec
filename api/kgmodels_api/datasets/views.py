"""A dataset as the API shows it."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from kgmodels.catalogue import default_model
from kgmodels.graph.extras import MOST_TYPES, Extras
from kgmodels.graph.graph import SplitBy
from kgmodels.graph.unseen import entity_problems
from kgmodels_api.http.deps import CREATED_BY_HELP
from kgmodels_store import tables


class TripleCounts(BaseModel):
    train: int
    valid: int
    test: int


class NegativeCounts(BaseModel):
    valid: int
    test: int


class GraphSummary(BaseModel):
    entities: int
    relations: int
    described: int = Field(description="Entities that have a description.")
    triples: TripleCounts
    inductive: bool = Field(description="Test is ranked from an inference graph, not from train.")
    inference: int = Field(description="The triples of that graph, or 0.")
    types: list[str] = Field(description=f"The {MOST_TYPES} commonest types of its entities.")
    attributes: list[str]
    weights: list[float] = Field(description="The facts' lowest and highest, if they have any.")
    dates: list[str] = Field(description="The facts' first and last, if they have any.")
    undirected: list[str] = Field(description="The relations whose facts hold in both directions.")
    split_by: SplitBy
    negatives: NegativeCounts = Field(description="False triples, which runs also classify.")
    sizes: dict[Literal["valid", "test"], float] = Field(
        description="The `valid_size` and `test_size` that were chosen. Updates keep to them."
    )
    notes: list[str] = Field(description="What reading the files dropped, merged or decided.")
    held_out: list[str] = Field(description="The relations that runs are ranked on; empty for all.")
    warning: str | None = Field(description="Set if train gives test away, or lacks its names.")


class Dataset(GraphSummary):
    """One immutable version of a graph."""

    id: int
    name: str
    version: int
    parent_version: int | None = Field(description="The version that this one is an update of.")
    fingerprint: str = Field(description="A hash of each split's named triples.")
    default_model: str = Field(description="What a run gets if it names no model.")
    created_at: datetime
    created_by: str | None = Field(description=CREATED_BY_HELP)

    @classmethod
    def of(cls, row: tables.Dataset) -> Self:
        audit = row.details["audit"]
        # An audit that was stored before these were warned of has only their counts.
        lacking = [
            *entity_problems("valid", audit["unseen"]["valid"], row.valid),
            *entity_problems("test", audit["unseen"]["test"], row.test),
        ]
        derived = {"triples": vars(row), "warning": audit["warning"] or " ".join(lacking) or None}
        derived["default_model"] = default_model(row.stats)
        none_stored = {"negatives": {"valid": 0, "test": 0}, "sizes": {}}
        extras = asdict(Extras()) | row.details.get("extras", {})
        extras |= {"inference": row.stats.inference, "inductive": row.stats.inference > 0}
        return cls.model_validate(vars(row) | none_stored | row.details | extras | derived)

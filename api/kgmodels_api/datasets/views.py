"""A dataset as the API shows it."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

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
        none_stored = {"negatives": {"valid": 0, "test": 0}, "sizes": {}}
        return cls.model_validate(vars(row) | none_stored | row.details | derived)

"""What the API and a reader say to each other, as one line of JSON each way."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter

from kgmodels.graph import Split
from kgmodels.graph.reading.options import PLAIN, EdgeOptions
from kgmodels.graph.saved import SavedGraph

PREVIEW_ROWS = 10
PREVIEW_RELATIONS = 2000


class Order(BaseModel):
    """Read a new graph from `files`, or with `earlier`, update the graph saved there."""

    files: dict[str, tuple[str, Path]]
    """By role: the name that the user gave the file, and where it is."""
    target: Path
    columns: str | None
    seed: int
    max_bytes: int
    max_name_length: int
    edges: EdgeOptions = PLAIN
    hold_out: list[str] = []
    sizes: dict[Split, float] = {}
    earlier: Path | None = None
    remove_entities: list[str] = []
    remove_relations: list[str] = []


class FilePreview(BaseModel):
    split: Literal[Split, "inference", "valid_negatives", "test_negatives", "add", "remove"]
    name: str
    format: str
    columns: list[str] = Field(description="Those read as head, relation and tail, if a table.")
    rows: int
    first_rows: list[tuple[str, str, str]]


class Result(BaseModel):
    graph: SavedGraph
    files: list[FilePreview]
    relation_ids: list[str]


class Failure(BaseModel):
    error: str
    """The name of the exception's class."""
    message: str


REPLY: TypeAdapter[Result | Failure] = TypeAdapter(Result | Failure)

"""The most plausible facts that a graph lacks, found by a worker."""

from datetime import datetime
from typing import Annotated, Literal, Self

import polars as pl
from anyio import from_thread
from fastapi import APIRouter, Path, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kgmodels.prediction.candidates import listed
from kgmodels.prediction.table_files import write_table
from kgmodels_api.http.deps import IdPath, Page, Paging, Shared, check_limit
from kgmodels_api.http.downloads import documented, download
from kgmodels_api.http.references import RUN_HELP, RunId
from kgmodels_api.runs.waiting import waiting_for
from kgmodels_api.serving.batches import Candidates
from kgmodels_api.serving.confidence import UNLIKELY_HELP, are_unlikely
from kgmodels_api.serving.reviews import Decision
from kgmodels_store import tables, upkeep
from kgmodels_store.datasets import pending, reviews
from kgmodels_store.datasets.pending import State
from kgmodels_store.runs import runs
from kgmodels_store.serving import aliases, discoveries, serving

router = APIRouter(prefix="/api", tags=["discoveries"])


class Search(BaseModel, extra="forbid"):
    n: int = Field(1000, ge=1, description="How many facts.")
    relation: str | None = Field(None, description="An id or a label. By default all relations.")
    candidates: Candidates = "seen"
    heads: list[str] | None = Field(
        None, min_length=1, description="Ids or labels. By default every plausible head."
    )
    type: str | None = Field(None, description="Only tails of this type.")


class Discovery(BaseModel):
    id: int
    run_id: int
    n: int
    relation: str | None
    candidates: Candidates
    heads: list[str] | None
    type: str | None
    newest_facts: bool = Field(description="It searches the newest facts, not the run's own.")
    status: Literal["queued", "running", "succeeded", "failed"]
    waiting_for: str | None = Field(None, description="Why a queued discovery has not started.")
    progress: float = Field(description="From 0 to 1.")
    found: int | None = Field(description="Below `n` if there are no more candidates.")
    unlikely: bool = Field(description=UNLIKELY_HELP)
    error: str | None
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, session: Session, row: tables.Discovery) -> Self:
        derived = {
            "unlikely": are_unlikely([row.best_confidence]),
            "waiting_for": waiting_for(session, row),
        }
        stored = {name: getattr(row, name) for name in cls.model_fields if name not in derived}
        return cls.model_validate(stored | derived)


class Fact(BaseModel):
    head: str
    relation: str
    tail: str
    confidence: float | None = Field(
        None,
        description="The chance that it is one of the graph's missing facts, assuming that the "
        "graph lacks about a tenth of its facts, at random. Null if the run has no confidence.",
    )
    score: float = Field(description="0 is about as plausible as a known fact; lower is less so.")
    head_label: str
    relation_label: str
    tail_label: str
    review: Decision | None = Field(None, description="What has been decided about it.")


@router.post("/runs/{id}/discoveries", status_code=202)
def start_discovery(
    services: Shared, id: Annotated[int | str, Path(description=RUN_HELP)], asked: Search
) -> Discovery:
    """Queue a search with a succeeded run's model. Workers take these before queued runs.

    An alias, or an id written as in `7@newest`, searches the dataset's newest facts.
    """
    check_limit(services, "n", asked.n, "max_discoveries")
    with services.database.read() as session:
        run = runs.get_succeeded(session, aliases.resolve(session, id))
        newest = serving.wants_newest(str(id))
        facts = pending.state(session, run.dataset.name) if newest else State.of(run.dataset)
    graph = from_thread.run(services.graph_of, facts)
    row = tables.Discovery(
        run_id=run.id, n=asked.n, candidates=asked.candidates, newest_facts=newest
    )
    if asked.relation is not None:
        row.relation = graph.relations.ids[graph.relations.index(asked.relation, "relation")]
    if (positions := listed(asked.candidates, graph.entities, "entity")) is not None:
        row.candidates = [graph.entities.ids[position] for position in positions]
    if asked.type is not None:
        row.type = graph.entities.type_index.named(asked.type)
    if asked.heads:
        positions_of_heads = {graph.entities.index(name) for name in asked.heads}
        row.heads = [graph.entities.ids[position] for position in sorted(positions_of_heads)]
    with services.database.write() as session:
        discoveries.submit(session, row, services.settings.max_queue_length)
        discovery = Discovery.of(session, row)
    services.broker.wake(needs_gpu=False)
    return discovery


@router.get("/runs/{id}/discoveries")
def list_discoveries(services: Shared, id: RunId, window: Paging) -> Page[Discovery]:
    """The run's discoveries, newest first."""
    with services.database.read() as session:
        rows, total = discoveries.listing(session, id, window)
        return Page(items=[Discovery.of(session, row) for row in rows], total=total)


@router.get("/discoveries/{id}")
def get_discovery(services: Shared, id: IdPath) -> Discovery:
    with services.database.read() as session:
        return Discovery.of(session, discoveries.get(session, id))


@router.get("/discoveries/{id}/facts")
def list_discovered_facts(services: Shared, id: IdPath, window: Paging) -> Page[Fact]:
    """The facts found, by confidence, or by score if the run has none."""
    with discoveries.facts_file(services.database, id) as file:
        facts = pl.scan_parquet(file, glob=False)
        rows = facts.slice(window.offset, window.limit).collect().to_dicts()
        total = facts.select(pl.len()).collect().item()
    named = [(row["head"], row["relation"], row["tail"]) for row in rows]
    with services.database.read() as session:
        name = runs.get(session, discoveries.get(session, id).run_id).dataset.name
        found = reviews.verdicts(session, name, named)
        decided = {fact: Decision.model_validate(row) for fact, row in found.items()}
        items = [Fact(**row, review=decided.get(f)) for row, f in zip(rows, named, strict=True)]
    return Page(items=items, total=total)


@router.get(
    "/discoveries/{id}/download", response_class=Response, responses=documented("csv", "parquet")
)
def download_discovered_facts(
    services: Shared, id: IdPath, format: Literal["csv", "parquet"] = "csv"
) -> Response:
    with discoveries.facts_file(services.database, id) as file:
        facts = pl.read_parquet(file.read_bytes())
    return download(f"discovery-{id}", format, lambda file: write_table(facts, file, format))


@router.delete("/discoveries/{id}", status_code=204)
def delete_discovery(services: Shared, id: IdPath) -> None:
    """Delete a discovery and its facts, stopping it if need be."""
    with services.database.write() as session:
        discoveries.delete(session, id)
    upkeep.free_space(services.database)

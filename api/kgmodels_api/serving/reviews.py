"""Accepting and rejecting predicted facts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, Form, Path, Query, UploadFile
from pydantic import BaseModel, Field

from kgmodels.graph import Graph
from kgmodels.graph.changes import Fact, as_id
from kgmodels.graph.reading.decisions import Reviewed, read_decisions
from kgmodels.graph.reading.files import Upload
from kgmodels.prediction.questions import blaming
from kgmodels_api.http.deps import (
    CREATED_BY_HELP,
    NO_NUL,
    CreatorFilter,
    DatasetPath,
    Page,
    Paging,
    Shared,
    check_limit,
)
from kgmodels_api.http.facts import StatedFact
from kgmodels_api.http.references import RunId, RunReference
from kgmodels_api.serving.choosing import choose_model
from kgmodels_api.state.services import Services
from kgmodels_store import tables
from kgmodels_store.datasets import datasets, editing, pending, reviews
from kgmodels_store.datasets.reviews import Band, Judged
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.runs import runs
from kgmodels_store.serving import aliases, serving

router = APIRouter(prefix="/api", tags=["reviews"])

LONGEST_NOTE = 10_000
PROPOSER_HELP = "The run that proposed them. By default the champion, else the leader."
RowId = Annotated[int, Field(ge=1, le=tables.LARGEST_ID)]


class NewDecision(StatedFact):
    verdict: tables.Verdict
    note: str | None = Field(
        None, max_length=LONGEST_NOTE, pattern=NO_NUL, description="Null keeps an earlier one."
    )
    confidence: float | None = Field(
        None, ge=0, le=1, description="As the reviewer saw it. By default the run is asked."
    )


class NewDecisions(BaseModel, extra="forbid"):
    decisions: list[NewDecision] = Field(min_length=1)
    run: RunReference | None = Field(None, description=PROPOSER_HELP)


class Decision(BaseModel, from_attributes=True):
    id: int
    head: str
    relation: str
    tail: str
    verdict: tables.Verdict
    note: str
    run_id: int | None = Field(description="The run that proposed it.")
    confidence: float | None
    created_by: str | None = Field(description=CREATED_BY_HELP)
    created_at: datetime


class Decisions(BaseModel):
    decisions: list[Decision]


class Acceptance(BaseModel):
    reviewed: int
    accepted: int
    by_confidence: list[Band]


@router.post("/datasets/{dataset}/reviews")
def review_facts(services: Shared, dataset: DatasetPath, asked: NewDecisions) -> Decisions:
    """Decide on all of these or on none. An accepted fact is a live fact from now on, and a
    rejected one is not proposed again. A new verdict replaces an earlier one.
    """
    rows = [Reviewed(one.names, one.verdict, one.note, one.confidence) for one in asked.decisions]
    return _decide(services, dataset, rows, asked.run)


@router.post("/datasets/{dataset}/reviews/file")
def review_from_file(
    services: Shared,
    dataset: DatasetPath,
    file: UploadFile,
    run: Annotated[str | None, Form(pattern=NO_NUL, description=PROPOSER_HELP)] = None,
) -> Decisions:
    """From a table of `head`, `relation`, `tail` and `review`, such as a shortlist.

    It may also have `note`, `confidence` and `run`. Rows with an empty `review` are passed over.
    """
    upload = Upload(file.filename or "upload", file.file)
    rows = read_decisions(upload, 16 * services.settings.max_request_bytes)
    rows = [replace(row, note=row.note and row.note[:LONGEST_NOTE]) for row in rows]
    return _decide(services, dataset, rows, run)


@router.get("/datasets/{dataset}/reviews")
def list_reviews(
    services: Shared,
    dataset: DatasetPath,
    window: Paging,
    verdict: tables.Verdict | None = None,
    run: Annotated[RowId | None, Query(description="The id of the run that proposed it.")] = None,
    created_by: CreatorFilter = None,
    head: str | None = None,
    relation: str | None = None,
    tail: str | None = None,
) -> Page[Decision]:
    """The decisions on every version, latest first. Names are ids or labels."""
    with services.database.read() as session:
        newest = datasets.get(session, datasets.get(session, dataset).name)
    only = {"verdict": verdict, "run_id": run, "created_by": created_by}
    if head or relation or tail:
        graph = services.graphs.get_from_thread(newest.id)
        only["head"] = head and as_id(head, graph.entities, "entity")
        only["relation"] = relation and as_id(relation, graph.relations, "relation")
        only["tail"] = tail and as_id(tail, graph.entities, "entity")
    with services.database.read() as session:
        rows, total = reviews.listing(session, newest.name, window, **only)
        return Page(items=[Decision.model_validate(row) for row in rows], total=total)


@router.delete("/datasets/{dataset}/reviews/{review}", status_code=204)
def undo_review(services: Shared, dataset: DatasetPath, review: Annotated[RowId, Path()]) -> None:
    """An accepted fact is removed again, and a rejected one may be proposed again."""
    with services.database.read() as session:
        name = datasets.get(session, dataset).name
    with editing.editing(services.database, name, services.graphs.get_from_thread) as edit:
        reviews.undo(edit, review)


@router.get("/runs/{id}/acceptance")
def get_acceptance(services: Shared, id: RunId) -> Acceptance:
    """How many of the run's reviewed proposals were accepted, in all and by confidence."""
    with services.database.read() as session:
        reviewed, accepted, bands = reviews.acceptance(session, runs.get(session, id).id)
    return Acceptance(reviewed=reviewed, accepted=accepted, by_confidence=bands)


def _decide(
    services: Services, dataset: str, rows: Sequence[Reviewed], run: int | str | None
) -> Decisions:
    check_limit(services, "The number of decisions", len(rows), "max_batch_size")
    with services.database.read() as session:
        name = datasets.get(session, dataset).name
        facts = pending.state(session, name)
    proposers = _proposers(services, name, run, {row.run for row in rows})
    graph, judged = from_thread.run(services.graph_of, facts), []
    for place, row in enumerate(rows):
        with blaming("Decision", place, len(rows)):
            fact = _known(graph, row.names)
        judged.append(Judged(fact, row.verdict, row.note, proposers[row.run], row.confidence))
    for run_id in filter(None, set(proposers.values())):
        judged = _with_confidences(services, run_id, judged)
    with editing.editing(services.database, name, services.graphs.get_from_thread) as edit:
        return Decisions(decisions=list(map(Decision.model_validate, reviews.decide(edit, judged))))


def _proposers(
    services: Services, name: str, run: int | str | None, stated: set[int | None]
) -> dict[int | None, int | None]:
    """For each run that a row states, or None, the run to credit. A row may outlive its run."""
    with services.database.read() as session:

        def of_this_dataset(run_id: int) -> int:
            if (owner := runs.get(session, run_id).dataset).name != name:
                raise ConflictError(f"Run {run_id} belongs to {owner.title}, not {name}.")
            return run_id

        if run is not None:
            return dict.fromkeys(stated, of_this_dataset(aliases.resolve(session, run, name)))
        found: dict[int | None, int | None] = {}
        for run_id in stated:
            try:
                proposer = run_id or serving.candidates(session, None, name)[0].run
                found[run_id] = of_this_dataset(proposer)
            except NotFoundError:
                found[run_id] = None
        return found


def _known(graph: Graph, names: Fact) -> Fact:
    """A prediction has only names that the graph knows, so a slip in one is refused."""
    entities, relations = graph.entities, graph.relations
    return (
        entities.ids[entities.index(names[0])],
        relations.ids[relations.index(names[1], "relation")],
        entities.ids[entities.index(names[2])],
    )


def _with_confidences(services: Services, run_id: int, judged: list[Judged]) -> list[Judged]:
    lacking = [one.fact for one in judged if one.run_id == run_id and one.confidence is None]
    with services.database.read() as session:
        if not lacking or runs.get(session, run_id).freed_at:  # Its model cannot be asked any more.
            return judged
    _, model = from_thread.run(choose_model, services, f"{run_id}{aliases.NEWEST}", None, [])
    found = {(s.head, s.relation, s.tail): s.confidence for s in model.score(lacking)}
    return [
        replace(one, confidence=found[one.fact]) if one.fact in found else one for one in judged
    ]

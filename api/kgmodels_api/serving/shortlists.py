"""Predictions, a discovery or a question's answers as a file to hand over."""

from functools import partial
from typing import Annotated

import polars as pl
from anyio import to_thread
from fastapi import APIRouter, Query, Response
from pydantic import Field

from kgmodels.errors import QueryError
from kgmodels.graph.changes import Fact
from kgmodels.prediction.shortlist import Found
from kgmodels.prediction.shortlist_formats import SUFFIXES, ShortlistFormat
from kgmodels_api.http.deps import Shared, check_limit
from kgmodels_api.http.downloads import documented, download
from kgmodels_api.serving.batches import Batch, Triple
from kgmodels_api.serving.choosing import NAMES_THAT_CHOOSE, choose_model
from kgmodels_api.serving.query import Conditions
from kgmodels_api.state.services import Services
from kgmodels_store.datasets import reviews
from kgmodels_store.serving import discoveries
from kgmodels_store.tables import LARGEST_ID

router = APIRouter(prefix="/predict", tags=["exports"])

Format = Annotated[
    ShortlistFormat,
    Query(description="`nt` and `neo4j` hold only the new facts. `neo4j` is a zip of two CSVs."),
]


class ShortlistRequest(Batch):
    """Give one of `triples`, `query` and `discovery`."""

    triples: list[Triple] | None = Field(None, description="Such as some predictions.")
    query: Conditions | None = Field(None, description="As for `POST /query`.")
    discovery: int | None = Field(None, ge=1, le=LARGEST_ID, description="Its own run answers.")


@router.post("/shortlist", response_class=Response, responses=documented(*SUFFIXES.values()))
async def export_shortlist(
    services: Shared, asked: ShortlistRequest, format: Format = "csv"
) -> Response:
    """A table with labels, types, confidence, paths in words, review state, run and version."""
    if sum(part is not None for part in (asked.triples, asked.query, asked.discovery)) != 1:
        raise QueryError("Give exactly one of triples, query and discovery.")
    (run, dataset), triples = asked.choice(), asked.triples or []
    check_limit(services, "The number of triples", len(triples), "max_batch_size")
    found: Found = [(fact.head, fact.relation, fact.tail) for fact in triples]
    some = triples[:NAMES_THAT_CHOOSE]
    names = [name for t in some for name in (t.head, t.tail)], [t.relation for t in some]
    if asked.query:
        check_limit(services, "k", asked.query.k, "max_k")
        names = asked.query.names()
    if asked.discovery:
        if run or dataset:
            raise QueryError("A discovery has its own run. Leave out run and dataset.")
        run, found = await to_thread.run_sync(_discovered, services, asked.discovery)
    chosen, model = await choose_model(services, run, dataset, *names, supposing=asked)

    def answer() -> Response:
        rows = asked.query.answers(model) if asked.query else found
        shortlist = model.shortlist(rows, partial(_verdicts, services, chosen.dataset)).made_by(
            run=chosen.run,
            dataset=chosen.dataset,
            dataset_version=chosen.dataset_version,
            facts_version=chosen.facts.version,
            pending_changes=chosen.facts.count,
        )
        stem = f"shortlist-run-{chosen.run}"
        return download(stem, SUFFIXES[format], lambda file: shortlist.write(file, format))

    return await to_thread.run_sync(answer)


def _verdicts(services: Services, dataset: str, facts: list[Fact]) -> list[str | None]:
    with services.database.read() as session:
        decided = reviews.verdicts(session, dataset, facts)
        return [decided[fact].verdict if fact in decided else None for fact in facts]


def _discovered(services: Services, discovery: int) -> tuple[str, pl.DataFrame]:
    with services.database.read() as session:
        row = discoveries.get(session, discovery)
        run = f"{row.run_id}@newest" if row.newest_facts else str(row.run_id)
    with discoveries.facts_file(services.database, discovery) as file:
        return run, pl.read_parquet(file.read_bytes())

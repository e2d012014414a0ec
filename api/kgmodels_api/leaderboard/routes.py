from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from pydantic import Field

from kgmodels.significance import Protocol, Side
from kgmodels_api.datasets.views import Dataset
from kgmodels_api.http.deps import DatasetQuery, Page, Paging, Shared
from kgmodels_api.http.downloads import documented, download
from kgmodels_api.leaderboard.entries import Entry
from kgmodels_api.leaderboard.exports import WRITERS, Format, Sheet
from kgmodels_api.leaderboard.published import BENCHMARKS, Benchmark
from kgmodels_store import tables
from kgmodels_store.datasets import datasets
from kgmodels_store.errors import LimitError
from kgmodels_store.leaderboard import leaderboard
from kgmodels_store.leaderboard.leaderboard import Line, Order, View
from kgmodels_store.storage.paging import Window
from kgmodels_store.tables.standings import SortKey

router = APIRouter(prefix="/api/leaderboard", tags=["leaderboard"])

MOST_EXPORTED = 10_000


class Leaderboard(Page[Entry]):
    models: list[str] = Field(description="Every model with a succeeded run, whatever the filters.")
    narrowed: list[Protocol] = Field(description="Those of `typed` and `listed` that some run has.")
    inductive: bool = Field(description="Test is ranked from an inference graph, not from train.")
    warning: str | None = Field(description="Set if train gives away much of test.")
    benchmark: Benchmark | None = Field(
        description="Set if the dataset's content is a public benchmark's. Published results are "
        "filtered and of both sides, so other views get none."
    )


async def _view(
    protocol: Protocol = "filtered",
    side: Side = "both",
    sort: Annotated[SortKey, Query(description="Bare metric names are test's.")] = "valid_mrr",
    order: Annotated[Order | None, Query(description="By default the best first.")] = None,
    model: str | None = None,
    tag: str | None = None,
    search: Annotated[
        str | None,
        Query(
            max_length=200,
            description="Words to find in id, model, recipe, device, aliases, tags or notes.",
        ),
    ] = None,
    group_seeds: Annotated[
        bool, Query(description="Average runs that differ only by seed.")
    ] = False,
) -> View:
    return View(protocol, side, sort, order, model, tag, search, group_seeds)


ChosenView = Annotated[View, Depends(_view)]


@router.get("")
def get_leaderboard(
    services: Shared, dataset: DatasetQuery, view: ChosenView, window: Paging
) -> Leaderboard:
    """The succeeded runs of one dataset version, best filtered validation MRR first.

    Every word of `search` must be in a run's id, model, recipe, device, aliases, tags or notes. On
    SQLite only ASCII letters match in either case.
    """
    with services.database.read() as session:
        version = datasets.get(session, dataset)
        lines, total = leaderboard.lines(session, version.id, view, window)
        return Leaderboard(
            items=[Entry.of(line) for line in lines],
            total=total,
            models=[count.model for count in leaderboard.counts(session, version.id)],
            narrowed=leaderboard.narrowed_protocols(session, version.id),
            inductive=version.stats.inference > 0,
            warning=_warning(version, view, lines),
            benchmark=_benchmark(version, view),
        )


@router.get("/export", response_class=Response, responses=documented("csv", "md", "tex"))
def export_leaderboard(
    services: Shared, dataset: DatasetQuery, view: ChosenView, format: Format = "csv"
) -> Response:
    """Every line of this view as a file, published results included. At most 10,000 lines."""
    with services.database.read() as session:
        version = datasets.get(session, dataset)
        _, total = leaderboard.lines(session, version.id, view, Window(1))
        if total > MOST_EXPORTED:
            raise LimitError(
                f"This view has {total:,} lines and an export holds {MOST_EXPORTED:,}. "
                "Filter it, or page through GET /api/leaderboard."
            )
        lines, _ = leaderboard.lines(session, version.id, view, Window(MOST_EXPORTED))
        benchmark = _benchmark(version, view)
        inductive = ", inductive" * (version.stats.inference > 0)
        sheet = Sheet(
            dataset=f"{version.name} (version {version.version}{inductive})",
            protocol=view.protocol,
            side=view.side,
            entries=[Entry.of(line) for line in lines],
            references=benchmark.references if benchmark else [],
            warning=_warning(version, view, lines),
        )
    write, suffix = WRITERS[format]
    stem = f"leaderboard-{version.id}-{view.protocol}-{view.side}"
    return download(stem, suffix, lambda file: file.write(write(sheet).encode()))


def _warning(dataset: tables.Dataset, view: View, lines: list[Line]) -> str | None:
    warnings = [Dataset.of(dataset).warning]
    if view.protocol == "listed":
        lists = {frozenset(line[0][0].config["rank_among"]) for line in lines}
        if len(lists) > 1:
            warnings.append("These runs were ranked among different lists, and do not compare.")
    return " ".join(filter(None, warnings)) or None


def _benchmark(dataset: tables.Dataset, view: View) -> Benchmark | None:
    benchmark = BENCHMARKS.get(dataset.fingerprint)
    if benchmark and (view.protocol, view.side) != ("filtered", "both"):
        return Benchmark(name=benchmark.name, references=[])
    return benchmark

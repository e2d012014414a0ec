from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import KINDS, relation_kinds
from kgmodels.graph import Graph
from kgmodels.significance import PairedTest, Protocol, Side, Values, paired_test, reciprocal_ranks
from kgmodels_api.http.deps import Shared
from kgmodels_api.runs.views import Run, show_all
from kgmodels_store.runs import results, runs
from kgmodels_store.serving import aliases

router = APIRouter(prefix="/api/compare", tags=["leaderboard"])

HeldOut = Literal["valid", "test"]


class Setting(BaseModel):
    name: str
    values: list[Any] = Field(description="One per run; null where its model has no such setting.")


class RelationGain(BaseModel):
    relation: str
    label: str
    kind: str
    triples: int
    baseline_mrr: float
    mrr: float
    contribution: float = Field(description="This relation's part of the whole difference in MRR.")


class Challenger(BaseModel):
    run: int
    mrr: float
    test: PairedTest = Field(
        description="Paired t-test over triples, with Bonferroni's correction."
    )
    relations: list[RelationGain]


class Comparison(BaseModel):
    runs: list[Run]
    settings: list[Setting] = Field(description="Only those that differ.")
    challengers: list[Challenger] = Field(description="The runs tested against the first.")
    untested: list[str] = Field(description="Why any other run could not be tested.")


@router.get("")
def compare_runs(
    services: Shared,
    run: Annotated[
        list[int | str],
        Query(min_length=1, max_length=8, description="Ids or aliases. The first is the baseline."),
    ],
    split: HeldOut = "test",
    protocol: Protocol = "filtered",
    side: Side = "both",
) -> Comparison:
    """What differs between runs, and whether their ranks differ by more than noise."""
    with services.database.read() as session:
        ids = [aliases.resolve(session, reference) for reference in run]
        if len(set(ids)) < len(ids):
            raise QueryError("A run is named twice. Name each once.")
        shown = show_all(session, [runs.get(session, run_id) for run_id in ids])
        obstacles = {each.id: _obstacle(each, shown[0], split, protocol) for each in shown}
        ready = [] if obstacles[ids[0]] else [id for id in ids if not obstacles[id]]
        ranks = {id: results.ranks(session, id, split) for id in ready}
    challengers = []
    if len(ranks) > 1:
        graph = services.graphs.get_from_thread(shown[0].dataset_id)
        values = {id: reciprocal_ranks(each, protocol, side) for id, each in ranks.items()}
        challengers = _challengers(graph, split, values)
    untested = list(filter(None, obstacles.values()))
    return Comparison(
        runs=shown, settings=_differing(shown), challengers=challengers, untested=untested
    )


def _obstacle(run: Run, baseline: Run, split: HeldOut, protocol: Protocol) -> str | None:
    if run.dataset_id != baseline.dataset_id:
        return f"Run {run.id} is of another dataset version, so its ranks cannot be paired."
    if run.status != "succeeded":
        return f"Run {run.id} is {run.status}; only a run that has succeeded has ranks."
    if split not in (run.metrics or {}):
        return f"Run {run.id} has no ranks on {split}: that split is empty."
    if getattr((run.metrics or {})[split], protocol) is None:
        return f"Run {run.id} has no {protocol} ranks."
    lists = {frozenset(each.config.get("rank_among") or ()) for each in (run, baseline)}
    if protocol == "listed" and len(lists) > 1:
        return f"Run {run.id} was ranked among another list, so its ranks cannot be paired."
    return None


def _differing(shown: Sequence[Run]) -> list[Setting]:
    described = [
        {
            "dataset": f"{run.dataset}@{run.dataset_version}",
            "model": run.model,
            "recipe": run.recipe,
            "start_from": run.start_from,
            **run.config,
        }
        for run in shown
    ]
    names = dict.fromkeys(name for settings in described for name in settings)
    table = {name: [settings.get(name) for settings in described] for name in names}
    return [
        Setting(name=name, values=values)
        for name, values in table.items()
        if any(value != values[0] for value in values)
    ]


def _challengers(graph: Graph, split: HeldOut, values: dict[int, Values]) -> list[Challenger]:
    (_, baseline), *others = values.items()
    return [
        Challenger(
            run=run_id,
            mrr=other.mean(),
            test=paired_test(baseline, other, comparisons=len(others)),
            relations=relation_gains(graph, split, baseline, other),
        )
        for run_id, other in others
    ]


def relation_gains(
    graph: Graph, split: HeldOut, baseline: Values, other: Values
) -> list[RelationGain]:
    relations, kinds = graph.triples(split)[:, 1], relation_kinds(graph)
    triples, baseline_sums = np.bincount(relations), np.bincount(relations, baseline)
    sums = np.bincount(relations, other)
    return [
        RelationGain(
            relation=graph.relations.ids[r],
            label=graph.relations.labels[r],
            kind=KINDS[kinds[r]],
            triples=triples[r],
            baseline_mrr=baseline_sums[r] / triples[r],
            mrr=sums[r] / triples[r],
            contribution=(sums[r] - baseline_sums[r]) / len(baseline),
        )
        for r in np.flatnonzero(triples)
    ]

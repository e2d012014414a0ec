from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import KINDS, relation_kinds
from kgmodels.graph import Graph
from kgmodels.graph.inductive import part_with
from kgmodels.significance import PairedTest, Protocol, Side, Values, paired_test, reciprocal_ranks
from kgmodels_api.http.deps import Shared
from kgmodels_api.runs.views import Figures, Run, show_all
from kgmodels_store import tables
from kgmodels_store.leaderboard import standings
from kgmodels_store.runs import results, runs
from kgmodels_store.serving import aliases

router = APIRouter(prefix="/api/compare", tags=["leaderboard"])

HeldOut = Literal["valid", "test"]


class Setting(BaseModel):
    name: str
    values: list[Any] = Field(description="One per run; null where it used no such setting.")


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


class Seeds(BaseModel):
    runs: list[int] = Field(description="The earliest run of each seed.")
    mean: Figures = Field(description="Under the requested split, protocol and side.")
    deviation: Figures = Field(description="Sample standard deviations over the seeds.")


class Comparison(BaseModel):
    runs: list[Run]
    groups: list[Seeds | None] = Field(description="Per run, the seeds that it stands for, if any.")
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
    group_seeds: Annotated[
        bool, Query(description="Each run stands for all that differ from it only by seed.")
    ] = False,
) -> Comparison:
    """What differs between runs, and whether their ranks differ by more than noise.

    Repeat `run` for each of them. The first is the baseline.
    """
    with services.database.read() as session:
        ids = [aliases.resolve(session, reference) for reference in run]
        if len(set(ids)) < len(ids):
            raise QueryError("A run is named twice. Name each once.")
        shown = show_all(session, [runs.get(session, run_id) for run_id in ids])
        members = {id: standings.seed_group(session, id) if group_seeds else [id] for id in ids}
        obstacles = {run.id: _obstacle(run, shown[0], split, protocol, members) for run in shown}
        ready = [] if obstacles[ids[0]] else [id for id in ids if not obstacles[id]]
        ranks = {id: [results.ranks(session, m, split) for m in members[id]] for id in ready}
        seeds = [[runs.get(session, member) for member in members[id]] for id in ids]
    challengers = []
    if len(ranks) > 1:
        graph = part_with(services.graphs.get_from_thread(shown[0].dataset_id), split)
        values = {
            id: np.stack([reciprocal_ranks(each, protocol, side) for each in of_seeds])
            for id, of_seeds in ranks.items()
        }
        challengers = _challengers(graph, split, values)
    return Comparison(
        runs=shown,
        groups=[_summary(group, split, protocol, side) for group in seeds],
        settings=_differing(shown, seeds),
        challengers=challengers,
        untested=list(filter(None, obstacles.values())),
    )


def _summary(
    group: Sequence[tables.Run], split: HeldOut, protocol: Protocol, side: Side
) -> Seeds | None:
    measured = [(run.metrics or {}).get(split, {}).get(protocol) for run in group]
    if len(group) < 2 or not all(measured):
        return None
    found = [sides[side] for sides in measured]
    mean, deviation = (
        Figures(**{name: summary([each[name] for each in found]) for name in Figures.model_fields})
        for summary in (fmean, stdev)
    )
    return Seeds(runs=[run.id for run in group], mean=mean, deviation=deviation)


def _obstacle(
    run: Run, baseline: Run, split: HeldOut, protocol: Protocol, members: dict[int, list[int]]
) -> str | None:
    if run.origin == "self_reported":
        return f"Run {run.id} is self-reported, so has no ranks. Publish its model to test it."
    if (first := next(id for id in members if members[id] == members[run.id])) != run.id:
        return f"Run {run.id} differs from run {first} only by seed, so they are one group."
    if run.dataset_id != baseline.dataset_id:
        return f"Run {run.id} is of another dataset version, so its ranks cannot be paired."
    if run.status != "succeeded":
        return f"Run {run.id} is {run.status}; only a run that has succeeded has ranks."
    if split not in (run.metrics or {}):
        return f"Run {run.id} has no ranks on {split}: that split is empty."
    if getattr((run.metrics or {})[split], protocol) is None:
        return f"Run {run.id} has no {protocol} ranks."
    lists = (frozenset(each.config.get("rank_among") or ()) for each in (run, baseline))
    if protocol == "listed" and baseline.metrics and len(set(lists)) > 1:
        return f"Run {run.id} was ranked among another list, so its ranks cannot be paired."
    return None


def _differing(shown: Sequence[Run], seeds: Sequence[Sequence[tables.Run]]) -> list[Setting]:
    described = [_described(run, group) for run, group in zip(shown, seeds, strict=True)]
    names = dict.fromkeys(name for settings in described for name in settings)
    table = {name: [settings.get(name) for settings in described] for name in names}
    return [
        Setting(name=name, values=values)
        for name, values in table.items()
        if any(value != values[0] for value in values)
    ]


def _described(run: Run, group: Sequence[tables.Run]) -> dict[str, Any]:
    described: dict[str, Any] = {
        "dataset": f"{run.dataset}@{run.dataset_version}",
        "origin": run.origin,
        "model": run.model,
        "recipe": run.recipe if run.origin == "trained" else None,
        "start_from": run.start_from,
    }
    for name, value in run.config.items():
        if name not in run.unused_settings:
            # A self-reported run may call its settings anything.
            described[f"reported {name}" if name in described else name] = value
    if len(group) > 1:
        described["seed"] = sorted(each.config["seed"] for each in group)
    return described


def _challengers(graph: Graph, split: HeldOut, values: dict[int, Values]) -> list[Challenger]:
    """`values` are [seeds, triples]."""
    (_, baseline), *others = values.items()
    return [
        Challenger(
            run=run_id,
            mrr=other.mean(),
            test=paired_test(baseline, other, comparisons=len(others)),
            relations=relation_gains(graph, split, baseline.mean(axis=0), other.mean(axis=0)),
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

"""Runs, sweeps and graphs, as lines of text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kgmodels_cli.terminal import Figure, facts, figure, percent, table

if TYPE_CHECKING:
    from kgmodels_client import Client, Dataset, Run, Sweep
    from kgmodels_client.schemas import ClassificationFigures, Figures, Preview

METRICS = {
    "mrr": "MRR",
    "mr": "MR",
    "hits_at_1": "Hits@1",
    "hits_at_3": "Hits@3",
    "hits_at_10": "Hits@10",
}
CLASSIFICATION = {"accuracy": "accuracy", "f1": "F1", "auroc": "AUROC", "average_precision": "AP"}
NARROWED = {"typed": "among the right type", "listed": "among the list"}
BEST_SHOWN = 10
CONFIDENCE = (
    "Confidence is the chance that a fact which the graph lacks is one of its missing facts, "
    "assuming that the graph lacks about a tenth of its facts, at random."
)


def dataset(work: "Run | Sweep") -> str:
    return f"{work.dataset}@{work.dataset_version}"


def origin(run: "Run") -> str | None:
    return None if run.origin == "trained" else run.origin.replace("_", "-")


def metrics(
    means: "Figures | None", deviations: "Figures | None" = None, split: str = ""
) -> dict[str, Figure]:
    """Columns for a table. `split` is named once, in the first one's title."""
    return {
        f"{split} {title}".strip() if name == "mrr" else title: figure(
            getattr(means, name, None), getattr(deviations, name, None), 1 if name == "mr" else 4
        )
        for name, title in METRICS.items()
    }


def classification(
    means: "ClassificationFigures | None", deviations: "ClassificationFigures | None" = None
) -> dict[str, Figure]:
    return {
        title: figure(getattr(means, name, None), getattr(deviations, name, None))
        for name, title in CLASSIFICATION.items()
    }


def scores(run: "Run") -> Iterator[str]:
    splits = {"valid": run.valid, "test": run.test}
    yield from table(
        {"filtered": name, **metrics(found)} for name, found in splits.items() if found
    )
    for protocol, title in NARROWED.items():
        narrowed = {name: getattr(found, protocol) for name, found in (run.metrics or {}).items()}
        yield from table({title: name, **metrics(s.both)} for name, s in narrowed.items() if s)
    reported = (run.reported or {}).items()
    yield from table({"self-reported": name, "value": figure(value)} for name, value in reported)
    classified = (run.classification or {}).items()
    yield from table({"true or false": name, **classification(found)} for name, found in classified)


def outcome(run: "Run") -> Iterator[str]:
    how = origin(run) or f"{run.epoch} epochs, {run.training_seconds:.1f} s of training"
    yield f"Run {run.id} has succeeded: {run.model} on {dataset(run)}, {how}."
    yield from scores(run)


def run(client: "Client", run: "Run") -> Iterator[str]:
    yield from facts(
        {
            "run": run.id,
            "status": run.outcome,
            "waiting for": run.waiting_for,
            "phase": run.phase,
            "error": run.error,
            "dataset": dataset(run),
            "model": f"{run.model}, {origin(run) or f'recipe {run.recipe}'}",
            "overrides": run.overrides,
            "settings": {k: v for k, v in run.config.items() if k not in run.unused_settings},
            "epoch": run.epoch_of_all and run.epoch_of_all.replace("/", " of "),
            "best epoch": run.best_epoch or None,
            "parameters": run.parameter_count and f"{run.parameter_count:,}",
            "device": run.device_name,
            "training": f"{run.training_seconds:.1f} s" if run.training_seconds else None,
            "of which inherited": f"{run.inherited_seconds:.1f} s"
            if run.inherited_seconds
            else None,
            "extends": run.extends,
            "started from": run.start_from,
            "sweep": run.sweep_id,
            "aliases": run.aliases,
            "tags": run.tags,
            "notes": run.notes,
            "submitted": run.created_at,
            "repeat it with": client.runs.repeat(run).command,
            "by": run.created_by,
            "model freed": run.freed_at,
        }
    )
    if run.metrics or run.reported:
        yield ""
        yield from scores(run)
    if run.status == "succeeded" and not run.freed_at and run.origin != "self_reported":
        yield ""
        yield from answering(client, run)


def answering(client: "Client", run: "Run") -> Iterator[str]:
    """Which model the metrics describe, which one answers, and how far its confidence holds."""
    details = client.runs.details(run)
    splits = details.get("answers_from", ["train"])
    yield "The metrics describe the model that was trained on train alone."
    if is_refitted := len(splits) > 1:
        yield f"Answers come from a copy that was refitted on these splits: {', '.join(splits)}."
    else:
        yield "Answers come from that model too, so valid and test stay held out."
    if run.refit and run.refit.waiting_for:
        yield f"Its refit is waiting for: {run.refit.waiting_for}"
    elif run.refit and run.refit.status != "succeeded":
        yield f"Its refit failed: {run.refit.error}" if run.refit.error else "It is being refitted."
    elif not is_refitted:
        yield f"`kgmodels refit {run.id}` makes it answer from every fact."
    if points := (details.get("confidence") or {}).get("reliability"):
        yield ""
        yield CONFIDENCE
        yield from table(
            {"confidence": percent(point["confidence"]), "were missing": percent(point["observed"])}
            | {"triples checked": point["triples"]}
            for point in points
        )


def sweep(client: "Client", sweep: "Sweep") -> Iterator[str]:
    yield f"Sweep {sweep.id} on {dataset(sweep)}: {sweep.status}. Trials: {sweep.counts}."
    yield from table(
        {
            "runs": found.runs,
            "deleted": found.deleted_runs or None,
            "model": found.model,
            **{n: float(f"{v:.4g}") if type(v) is float else v for n, v in found.params.items()},
            "valid MRR": figure(found.valid_mrr, found.valid_mrr_deviation),
            **metrics(found.test, found.test_deviation, "test"),
        }
        for found in client.sweeps.configurations(sweep, BEST_SHOWN)
    )
    if shares := client.sweeps.importance(sweep):
        yield "What mattered: " + ", ".join(f"{s.setting} {s.share:.0%}" for s in shares) + "."


def graph(title: str, graph: "Dataset | Preview") -> list[str]:
    triples, false = graph.triples, graph.negatives
    negatives = f"  False triples: {false.valid:,} for valid and {false.test:,} for test."
    extras = {
        "Inductive": graph.inductive and f"{graph.inference:,} triples to predict from",
        "Types": ", ".join(graph.types[:8]) + " and more" * (len(graph.types) > 8),
        "Attributes": ", ".join(graph.attributes),
        "Weights": " to ".join(f"{weight:g}" for weight in graph.weights),
        "Dates": " to ".join(graph.dates),
    }
    return [
        f"{title}: {graph.entities:,} entities, {graph.relations:,} relations; "
        f"{triples.train:,} train, {triples.valid:,} valid and {triples.test:,} test triples.",
        *([negatives] if false.valid or false.test else []),
        *(f"  {name}: {text}." for name, text in extras.items() if text),
        *(f"  {note}" for note in graph.notes),
        *([f"Warning: {graph.warning}"] if graph.warning else []),
    ]

"""Answers as Polars frames. Types are stated, so that an empty column has the right one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kgmodels_client.schemas import (
    ClassificationFigures,
    Entry,
    Epoch,
    Figures,
    Prediction,
    QueryAnswer,
    ScoredTriple,
    Trial,
)

if TYPE_CHECKING:
    import polars as pl

METRICS = tuple(Figures.model_fields)


def of_entries(entries: Sequence[Entry]) -> pl.DataFrame:
    """Bare metric names are test's. `_sd` columns are standard deviations over `seeds`."""
    measured = ["valid_mrr", *METRICS]
    if any(entry.classification for entry in entries):
        measured += ClassificationFigures.model_fields
    schema = {
        **{"run": int, "model": str, "recipe": str, "dim": int},
        **dict.fromkeys([*measured, "mrr_low", "mrr_high"], float),
        "seeds": int,
        **{f"{name}_sd": float for name in measured},
        **{"parameter_count": int, "training_seconds": float, "device_name": str},
        **{"tags": list[str], "notes": str, "champion": bool, "aliases": list[str]},
    }

    def row(entry: Entry) -> dict[str, object]:
        cells = dict(entry) | dict(entry.test or {}) | {"run": entry.id, "seeds": 1}
        cells |= dict(entry.classification or {})
        cells |= {f"mrr_{end}": value for end, value in entry.interval or ()}
        if group := entry.group:
            deviations = dict(group.test or {}) | {"valid_mrr": group.valid_mrr}
            deviations |= dict(group.classification or {})
            cells |= {f"{name}_sd": value for name, value in deviations.items()}
            cells["seeds"] = len(group.runs)
        return cells

    return _frame([row(entry) for entry in entries], schema)


def of_curve(epochs: Sequence[Epoch]) -> pl.DataFrame:
    schema = {"epoch": int, "loss": float, "seconds": float, "improved": bool}
    schema |= {f"valid_{name}": float for name in METRICS}
    rows = [dict(e) | {f"valid_{name}": value for name, value in e.valid or ()} for e in epochs]
    for row, epoch in zip(rows, epochs, strict=True):
        reported = {f"reported_{name}": value for name, value in (epoch.reported or {}).items()}
        row |= reported
        schema |= dict.fromkeys(reported, float)
    return _frame(rows, schema)


def of_trials(trials: Sequence[Trial]) -> pl.DataFrame:
    import polars as pl

    schema = {"number": int, "run": int, "model": str, "seed": int, "status": str, "pruned": bool}
    schema |= {"epoch": int, "valid_mrr": float, "training_seconds": float}
    searched = dict.fromkeys(name for trial in trials for name in trial.params)
    return _frame([vars(trial) | {"run": trial.id} for trial in trials], schema).with_columns(
        pl.Series(name, [trial.params.get(name) for trial in trials], strict=False)
        for name in searched
    )


def of_predictions(answers: Sequence[Sequence[Prediction]]) -> pl.DataFrame:
    schema = {"query": int, "rank": int, "entity": str, "label": str, "score": float}
    rows = [
        vars(prediction) | {"query": query, "rank": rank, "types": "|".join(prediction.types or ())}
        for query, predictions in enumerate(answers)
        for rank, prediction in enumerate(predictions, 1)
    ]
    typed = {"types": str} if any(row["types"] for row in rows) else {}
    return _frame(rows, schema | {"known": str, "confidence": float} | typed)


def of_queries(queries: Sequence[Mapping[str, str]]) -> pl.DataFrame:
    return _frame(queries, {"head": str, "relation": str, "tail": str})


def of_answers(answers: Sequence[QueryAnswer]) -> pl.DataFrame:
    rows = [vars(answer) | {"rank": rank} for rank, answer in enumerate(answers, 1)]
    schema = {"rank": int, "entity": str, "label": str, "confidence": float, "proofs": int}
    return _frame(rows, schema)


def of_scores(scores: Sequence[ScoredTriple]) -> pl.DataFrame:
    schema = {"head": str, "relation": str, "tail": str, "score": float, "rank": float}
    return _frame([vars(score) for score in scores], schema | {"known": str, "confidence": float})


def _frame(rows: Sequence[Mapping[str, object]], schema: Mapping[str, Any]) -> pl.DataFrame:
    import polars as pl  # Only here, so that commands without a frame start sooner.

    return pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema)

"""A model's answers as lines of text: the confidence first, and the raw score second."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kgmodels_cli.terminal import figure, percent, table

if TYPE_CHECKING:
    import polars as pl

    from kgmodels_client import schemas
    from kgmodels_client.records import BatchPredictions, Prediction, Predictions, Scores

SHOW_UNLIKELY = "--unlikely lists the model's guesses."


def of_query(answer: "Predictions", with_unlikely: bool) -> Iterator[str]:
    with_new = with_unlikely or not answer.unlikely
    shown = [found for found in answer.predictions if found.known or with_new]
    if shown:
        header, *lines = table(row(found, answer.answers_from) for found in shown)
        yield header
        for line, found in zip(lines, shown, strict=True):
            yield line
            yield from _explanation(found)
    if answer.unlikely:
        best = percent(max(found.confidence or 0 for found in answer.predictions))
        advice = "" if with_unlikely else f" {SHOW_UNLIKELY}"
        yield f"No new answer is likely: the best has a confidence of {best}.{advice}"
    elif not shown:
        yield "There is no candidate left."


def of_queries(
    asked: "pl.DataFrame", batch: "BatchPredictions", with_unlikely: bool
) -> Iterator[str]:
    def rows() -> Iterator[dict[str, object]]:
        queries = asked.iter_rows(named=True)
        for query, answers, unlikely in zip(
            queries, batch.predictions, batch.unlikely, strict=True
        ):
            for rank, found in enumerate(answers, 1):
                if found.known or with_unlikely or not unlikely:
                    yield query | {"rank": rank} | row(found, batch.answers_from)
            if unlikely and not with_unlikely:
                yield query | {"rank": None, "answer": "(no new answer is likely)"}

    yield from table(rows(), "There is no candidate left.")
    if count := sum(batch.unlikely):
        advice = "" if with_unlikely else f" {SHOW_UNLIKELY}"
        yield f"No new answer is likely for {count:,} of {len(asked):,} queries.{advice}"


def of_scores(answer: "Scores") -> Iterator[str]:
    return table(
        {"head": found.head, "relation": found.relation, "tail": found.tail}
        | _figures(found.confidence, found.score)
        | {"rank": found.rank, "known": _known(found.known, answer.answers_from)}
        for found in answer.scores
    )


def of_facts(facts: Iterable[Mapping[str, Any]], unlikely: bool) -> Iterator[str]:
    if unlikely:
        yield "No new fact is likely. These are only the least unlikely."
    rows = (
        {role: fact[f"{role}_label"] for role in ("head", "relation", "tail")}
        | _figures(fact["confidence"], fact["score"])
        for fact in facts
    )
    yield from table(rows, "There is nothing to show.")


def row(found: "schemas.Prediction", served: Sequence[str]) -> dict[str, object]:
    return {
        "answer": found.label,
        "id": None if found.entity == found.label else found.entity,
        "type": _types(found.types or []),
        **_figures(found.confidence, found.score),
        "known": _known(found.known, served),
    }


def _types(names: Sequence[str]) -> str | None:
    """The first is the most specific."""
    return f"{names[0]} +{len(names) - 1}" if len(names) > 1 else next(iter(names), None)


def _figures(confidence: float | None, score: float) -> dict[str, object]:
    return {"confidence": percent(confidence), "score": figure(score, digits=3)}


def _known(split: str | None, served: Sequence[str]) -> str | None:
    return split and f"{'yes' if split in served else 'held out'} ({split})"


def _explanation(found: "Prediction") -> Iterator[str]:
    for path in found.paths or ():
        yield f"    {path}  (its rule holds for {path.rule.holds} of {path.rule.applies} paths)"
    if found.note:
        yield f"    {found.note}"

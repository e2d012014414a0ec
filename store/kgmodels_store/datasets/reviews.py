"""Accepting and rejecting predicted facts. Decisions belong to a dataset's name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from kgmodels.graph.changes import Fact, standings, with_mirrors
from kgmodels.graph.wording import count, quote
from kgmodels_store import activity
from kgmodels_store.datasets import pending
from kgmodels_store.datasets.editing import TRUE, Edit
from kgmodels_store.datasets.pending import ACTIONS
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import Decision, Verdict

CONFIDENCE_BANDS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


@dataclass(frozen=True)
class Judged:
    fact: Fact
    verdict: Verdict
    note: str | None
    """None keeps that of an earlier decision."""
    run_id: int | None
    confidence: float | None


@dataclass(frozen=True)
class Band:
    """The reviewed proposals with a confidence from `low` up to `high`."""

    low: float
    high: float
    reviewed: int
    accepted: int


def decide(edit: Edit, judgements: Sequence[Judged]) -> list[Decision]:
    """A new verdict on a triple replaces the earlier one, but keeps the run that proposed it."""
    session, name = edit.session, edit.version.name
    stated = {judged.fact: judged for judged in judgements}
    # Both directions of an undirected fact are decided, and count as one proposal.
    asked = {
        fact: replace(judged, fact=fact, run_id=None) if fact != judged.fact else judged
        for judged in stated.values()
        for fact in with_mirrors(edit.graph, [judged.fact])
    }
    asked |= {fact: replace(one, verdict=asked[fact].verdict) for fact, one in stated.items()}
    now, earlier = edit.standings(asked), pending.about(session, Decision, name, asked)
    rows, actions = {}, {}
    for fact, judged in asked.items():
        before = earlier.get(fact)
        was_known = before.was_known if before else now[fact] in TRUE
        if was_known and judged.verdict == "rejected":
            raise ConflictError(
                f"{quote(' '.join(fact))} is a fact of {name}, not a prediction. If it is wrong, "
                "remove it."
            )
        note = judged.note if judged.note is not None else before.note if before else ""
        if before and (before.verdict, before.note) == (judged.verdict, note):
            continue  # A retry.
        proposal = before or judged
        rows[fact] = pending.columns(name, fact) | {
            "verdict": judged.verdict,
            "note": note,
            "run_id": proposal.run_id,
            "confidence": proposal.confidence,
            "was_known": was_known,
        }
        if not was_known and now[fact] != pending.OUTCOMES[ACTIONS[judged.verdict]]:
            actions[fact] = ACTIONS[judged.verdict]
    if rows:
        edit.apply(actions)
        pending.forget(session, Decision, name, rows)
        session.execute(insert(Decision), list(rows.values()))
        made = Counter[str](asked[fact].verdict for fact in rows)
        told = " and ".join(f"{verdict} {count(n, 'fact')}" for verdict, n in sorted(made.items()))
        summary = f"A review of {name} {told}."
        activity.record(session, "facts.reviewed", edit.version, summary, **made)
    stored = pending.about(session, Decision, name, asked)
    return [stored[fact] for fact in stated]


def undo(edit: Edit, decision_id: int) -> None:
    """The triple is a prediction like any other again, even if a version holds the decision."""
    session, name = edit.session, edit.version.name
    decision = session.get(Decision, decision_id)
    if decision is None or decision.dataset != name:
        raise NotFoundError(f"{name} has no review decision {decision_id}.")
    fact, both = decision.fact, with_mirrors(edit.graph, [decision.fact])
    if not decision.was_known:
        # A false triple that came from the user's own files stays.
        stored = zip(both, standings(edit.graph, both), strict=True)
        edit.apply({one: "remove" for one, was in stored if was != "false"}, dropped=both)
    summary = f"{quote(' '.join(fact))} is no longer {decision.verdict} in {name}."
    activity.record(session, "review.undone", edit.version, summary, fact=fact, note=decision.note)
    pending.forget(session, Decision, name, both)


def verdicts(session: Session, name: str, facts: Iterable[Fact]) -> dict[Fact, Decision]:
    """The decisions on those of these triples that have one."""
    return pending.about(session, Decision, name, facts)


def listing(
    session: Session, name: str, window: Window, **equal: str | int | None
) -> tuple[Sequence[Decision], int]:
    """Newest first. `equal` has values of columns."""
    given = {column: value for column, value in equal.items() if value is not None}
    query = select(Decision).filter_by(dataset=name, **given)
    return page(session, query.order_by(Decision.id.desc()), window)


def acceptance(session: Session, run_id: int) -> tuple[int, int, list[Band]]:
    """How many of a run's proposals were reviewed and accepted: in all, and by confidence."""
    query = select(Decision.confidence, Decision.verdict).filter_by(run_id=run_id, was_known=False)
    rows = [(confidence, verdict == "accepted") for confidence, verdict in session.execute(query)]
    bands = []
    for low, high in pairwise(CONFIDENCE_BANDS):
        inside = [ok for c, ok in rows if c is not None and (low <= c < high or c == high == 1)]
        if inside:
            bands.append(Band(low, high, len(inside), sum(inside)))
    return len(rows), sum(accepted for _, accepted in rows), bands

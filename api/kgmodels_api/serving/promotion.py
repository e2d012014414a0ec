"""Moving an alias only to a run that beats the one that has it."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from kgmodels.errors import QueryError
from kgmodels.promotion import Contest
from kgmodels_api.http.verdict import NotBetterError, Verdict
from kgmodels_api.state.services import Services
from kgmodels_store import activity, tables
from kgmodels_store.runs import results, runs
from kgmodels_store.serving import aliases
from kgmodels_store.storage import revision


def holder(session: Session, dataset: str, alias: str) -> int | None:
    found = aliases.find(session, dataset, alias)
    return found.run_id if found else None


def contest(services: Services, present_id: int, run_id: int) -> tuple[Contest, Verdict]:
    """On the newer of the two runs' versions, whose facts either would be answering from."""
    with services.database.read() as session:
        pair = [runs.get_with_model(session, each) for each in (present_id, run_id)]
        version = max((run.dataset for run in pair), key=lambda version: version.version)
        stored = [
            results.ranks(session, run.id, "valid")
            if run.dataset is version and "valid" in (run.metrics or {})
            else None
            for run in pair
        ]
    present, challenger = (services.model_from_thread(run.id) for run in pair)
    graph = services.graphs.get_from_thread(version.id)
    try:
        held = Contest(present, challenger, graph, (stored[0], stored[1]))
    except QueryError as error:
        raise NotBetterError(
            f"Run {run_id} cannot be tested against run {present_id} on {version.title}. {error}"
        ) from None
    sides = {"present_run": present_id, "run": run_id, "dataset_version": version.version}
    return held, Verdict(**sides, **vars(held.outcome))


def promote(
    services: Services,
    reference: str,
    alias: str,
    run_id: int,
    also: Callable[[Session], None] = lambda _: None,
) -> tuple[tables.Alias, Verdict | None]:
    """Move the alias if the run beats its holder. With no other holder there is no verdict.

    `also` is done in the transaction that records the promotion or its refusal.
    """
    while True:
        with services.database.read() as session:
            run = aliases.eligible(session, reference, run_id)
            present = holder(session, run.dataset.name, alias)
        services.model_from_thread(run_id)
        verdict = None
        try:
            if present and present != run_id:
                _, verdict = contest(services, present, run_id)
                if not verdict.better:
                    raise NotBetterError(str(verdict), verdict)
        except NotBetterError as error:
            refusal = NotBetterError(
                f"The {alias} of {run.dataset.name} stays run {present}. {error}", error.verdict
            )
            with services.database.write() as session:
                also(session)
                figures = verdict and verdict.model_dump()
                activity.record(
                    session, "alias.refused", run, str(refusal), alias=alias, verdict=figures
                )
            raise refusal from None
        with services.database.write() as session:
            revision.advance(session)
            if holder(session, run.dataset.name, alias) != present:
                continue  # It has moved meanwhile, and the new holder must be beaten too.
            also(session)
            how: tables.MoveKind = "promoted" if verdict else "set"
            why, figures = str(verdict or ""), verdict and verdict.model_dump()
            moved = aliases.point(session, reference, alias, run_id, how, why, verdict=figures)
            return moved, verdict

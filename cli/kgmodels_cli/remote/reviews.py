"""Commands that accept and reject predicted facts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.remote.facts import Dataset, Named, facts_of, only_dataset
from kgmodels_cli.terminal import count, percent, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.schemas import Decision

group = typer.Typer(help="Accept or reject predicted facts.")

Note = Annotated[str | None, Option(help="Why.")]
Proposer = Annotated[
    str | None, Option(help="The run that proposed it. By default the champion, else the leader.")
]


@listing(group)
def list_reviews(
    client: "Client",
    dataset: Dataset = None,
    verdict: Annotated[Literal["accepted", "rejected"] | None, Option(help="Only these.")] = None,
    created_by: options.CreatedBy = None,
    limit: options.Limit = 50,
) -> Report:
    """List decisions, latest first."""
    name = dataset or only_dataset(client)
    found = client.reviews.list(name, limit, verdict=verdict, created_by=created_by)
    rows = (
        {name: getattr(one, name) for name in ("id", "verdict", "head", "relation", "tail")}
        | {"confidence": percent(one.confidence), "run": one.run_id, "by": one.created_by}
        | {"at": one.created_at, "note": one.note}
        for one in found
    )
    return Report(found, table(rows, "Nothing has been reviewed."))


@group.command()
@remote
def accept(
    client: "Client", named: Named, note: Note = None, run: Proposer = None, dataset: Dataset = None
) -> Report:
    """Make predicted facts live facts."""
    name = dataset or only_dataset(client)
    return _decided(client.reviews.accept(name, facts_of(named, None), note, run=run))


@group.command()
@remote
def reject(
    client: "Client", named: Named, note: Note = None, run: Proposer = None, dataset: Dataset = None
) -> Report:
    """Keep predicted facts from being proposed again."""
    name = dataset or only_dataset(client)
    return _decided(client.reviews.reject(name, facts_of(named, None), note, run=run))


@group.command()
@remote
def upload(
    client: "Client",
    file: Annotated[Path, Argument(help="A table of head, relation, tail, review and note.")],
    run: Proposer = None,
    dataset: Dataset = None,
) -> Report:
    """Take the decisions from a file, such as a shortlist with its review column filled in."""
    return _decided(client.reviews.upload(dataset or only_dataset(client), file, run=run))


@group.command()
@remote
def undo(
    client: "Client",
    decision: Annotated[int, Argument(help="Its id.")],
    dataset: Dataset = None,
) -> Report:
    """Take a decision back."""
    client.reviews.undo(dataset or only_dataset(client), decision)
    return Report({"undone": decision}, [f"Decision {decision} is undone."])


@group.command()
@remote
def acceptance(client: "Client", run: options.Run) -> Report:
    """The share of a run's reviewed proposals that were accepted, by confidence."""
    found = client.reviews.acceptance(run)
    rows = (
        {"confidence": f"{band.low:.0%} to {band.high:.0%}", "reviewed": band.reviewed}
        | {"accepted": percent(band.accepted / band.reviewed)}
        for band in found.by_confidence
    )
    summary = f"Accepted: {found.accepted:,} of {count(found.reviewed, 'reviewed proposal')}."
    return Report(found, [summary, *table(rows)])


def _decided(decisions: list["Decision"]) -> Report:
    accepted = sum(decision.verdict == "accepted" for decision in decisions)
    told = f"Accepted {count(accepted, 'fact')} and rejected {len(decisions) - accepted:,}."
    return Report(decisions, [told])

"""Commands for questions of several steps, one entity, one triple, and a run's rules."""

import csv
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from kgmodels.errors import QueryError
from kgmodels_cli.remote import answer_tables, options
from kgmodels_cli.remote.asking import K, say_source
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.output_files import ShortlistOutput, written
from kgmodels_cli.terminal import Heading, facts, percent, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.records import Explained, QueryAnswers
    from kgmodels_client.schemas import Entity, LabelledFact, SupportingFact

app = typer.Typer()

Name = Annotated[str, Argument(help="An id or a label.")]


@app.command()
@remote
def query(
    client: "Client",
    conditions: Annotated[
        list[str],
        Argument(help="""Each as in '?x borders "South Africa"'. A first word `not` denies it."""),
    ],
    find: Annotated[str | None, Option(help="By default the first variable.")] = None,
    types: Annotated[
        list[str] | None, options.repeated("--type", "A variable's type, as in '?x=Compound'.")
    ] = None,
    k: K = 10,
    novel: Annotated[bool, options.flag("--novel", "Leave out proven answers.")] = False,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
    *,
    handover: ShortlistOutput,
) -> Report:
    """Find the entities that meet several conditions. A name that begins with ? is a variable."""
    where = [_words(condition) for condition in conditions]
    find = find or next((word for words in where for word in words if word.startswith("?")), "?x")
    typed = {
        name or find: type for name, _, type in (given.rpartition("=") for given in types or ())
    }
    answer = client.query(find, where, k=k, types=typed, novel=novel, run=run, dataset=dataset)
    say_source(answer)
    if handover.shortlist:
        return written(client.export.shortlist(answer, handover.shortlist))
    return Report(answer, _answers(answer))


@app.command()
@remote
def entity(
    client: "Client",
    name: Name,
    k: K = 10,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
) -> Report:
    """Show an entity's known facts, its likeliest missing ones, and similar entities."""
    page = client.entity(name, k=k, per_relation=k, run=run, dataset=dataset)
    say_source(page)
    return Report(page, _page(page))


@app.command()
@remote
def explain(
    client: "Client",
    head: Name,
    relation: Name,
    tail: Name,
    side: Annotated[Literal["head", "tail"], Option(help="The end that is ranked.")] = "tail",
    k: K = 10,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
) -> Report:
    """Show any triple's confidence, its paths, and the answers that outrank it."""
    found = client.explain(head, relation, tail, side=side, k=k, run=run, dataset=dataset)
    say_source(found)
    return Report(found, _explanation(found))


@app.command()
@remote
def rules(
    client: "Client",
    run: options.Run,
    words: Annotated[list[str] | None, Argument(help="What each rule must mention.")] = None,
    relation: Annotated[str | None, Option(help="Only rules that suggest it.")] = None,
    limit: options.Limit = 20,
) -> Report:
    """List the rules of an evidence or rules run, most confident first."""
    found = client.runs.rules(run, " ".join(words or ()), relation, limit)
    rows = (
        {"confidence": percent(rule.confidence), "holds": rule.holds, "of": rule.applies}
        | {"rule": rule.text}
        for rule in found
    )
    return Report(found, table(rows, "No rule matches."))


def _words(condition: str) -> list[str]:
    """Split as a shell would, but names such as Côte d'Ivoire keep their apostrophes."""
    words = next(csv.reader([" ".join(condition.splitlines()).strip()], delimiter=" "))
    words = list(filter(None, words))
    if len(words) != 3 + (words[:1] == ["not"]):
        raise QueryError(
            f"The condition {condition!r} is not a head, a relation and a tail. Put each condition "
            "in single quotes, and a name that has spaces in double quotes."
        )
    return words


def _fact(fact: "LabelledFact | SupportingFact") -> str:
    return f"{fact.head_label} -{fact.relation_label}-> {fact.tail_label}"


def _answers(found: "QueryAnswers") -> Iterator[str]:
    header, *lines = table(
        (
            {"answer": each.label, "id": None if each.entity == each.label else each.entity}
            | {"confidence": percent(each.confidence), "proven": "yes" if each.proofs else None}
            for each in found.answers
        ),
        "Nothing meets these conditions.",
    )
    yield header
    for line, answer in zip(lines, found.answers, strict=True):
        yield line
        for fact in answer.facts:
            standing = "known" if fact.known and fact.confidence == 1 else percent(fact.confidence)
            yield f"    {'not ' * fact.negated}{_fact(fact)}  ({standing})"
    if found.unlikely:
        yield "No answer that needs a predicted fact is likely."
    if found.estimated:
        yield "This run has no confidence, so these are estimates from its scores."


def _page(page: "Entity") -> Iterator[str]:
    yield Heading(page.label)
    yield from facts({"id": page.entity, "types": page.types, "description": page.description})
    yield from facts(page.attributes)
    yield from ("", Heading("Known facts"))
    for group in page.facts:
        more = group.total - len(group.neighbours)
        names = ", ".join(other.label for other in group.neighbours)
        arrow = f"<-{group.label}-" if group.inverse else f"-{group.label}->"
        yield f"{arrow} {names}{f' and {more:,} more' if more else ''}"
    yield ""
    rows = ({"missing fact": _fact(f), "confidence": percent(f.confidence)} for f in page.missing)
    yield from table(rows, "No fact is missing.")
    if page.similar:
        yield from ("", Heading("Similar"), ", ".join(other.label for other in page.similar))


def _explanation(found: "Explained") -> Iterator[str]:
    yield Heading(_fact(found.fact))
    yield from facts(
        {"confidence": percent(found.fact.confidence), "known": found.fact.known}
        | {"rejected": found.rejected or None, "rank among new answers": found.rank}
    )
    yield from ("", Heading("Paths"))
    for path in found.paths:
        yield f"{path.text}  (its rule holds for {path.rule.holds} of {path.rule.applies} paths)"
    if not found.paths:
        yield "No path supports it."
    yield from ("", Heading("Outranked by"))
    rows = (answer_tables.row(other, found.answers_from) for other in found.outranked_by)
    yield from table(rows, "Nothing.")

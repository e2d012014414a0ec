"""Commands that ask a trained model."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from kgmodels.errors import QueryError
from kgmodels_cli.remote import answer_tables, options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.following import BRIEF_WAIT_SECONDS, lasting_wait
from kgmodels_cli.remote.interrupting import interruptible
from kgmodels_cli.remote.output_files import AnswerOutput, TableOutput, saved, written
from kgmodels_cli.terminal import count, say

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.records import Discovery

app = typer.Typer()

Name = Annotated[str | None, Option(help="An id or a label.")]
K = Annotated[int, Option("-k", "--k", min=1, help="How many answers.")]


@app.command()
@remote
def predict(
    client: "Client",
    head: Name = None,
    relation: Name = None,
    tail: Name = None,
    description: Annotated[
        str | None,
        Option(help="Describes a head or tail that the graph lacks, to a run that reads text."),
    ] = None,
    queries: Annotated[
        Path | None,
        Option(help="A table of many queries, under the header head, relation, tail."),
    ] = None,
    k: K = 10,
    novel: Annotated[bool, options.flag("--novel", "Leave out known facts.")] = False,
    explain: Annotated[bool, options.flag("--explain", "Add the paths behind each.")] = False,
    seen: Annotated[bool, options.flag("--seen", "Only entities seen in that role.")] = False,
    candidates: options.Candidates = None,
    type: Annotated[str | None, Option(help="Only entities of this type.")] = None,
    add: Annotated[
        list[str] | None, options.repeated("--add", "Suppose this fact, as HEAD,RELATION,TAIL.")
    ] = None,
    remove: Annotated[
        list[str] | None, options.repeated("--remove", "Suppose that this fact is not so.")
    ] = None,
    unlikely: Annotated[
        bool, options.flag("--unlikely", "List new answers even if none is likely.")
    ] = False,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
    *,
    output: AnswerOutput,
) -> Report:
    """Give two of --head, --relation and --tail, and get the likeliest values of the third."""
    if seen and candidates:
        raise QueryError("Give either --seen or --candidate, not both.")
    if explain and (queries or output.path):
        raise QueryError("--explain prints one query's paths. Leave out --queries and --output.")
    how: dict[str, Any] = {"k": k, "novel": novel, "type": type, "run": run, "dataset": dataset}
    how["candidates"] = candidates or ("seen" if seen else "all")
    how |= {"add": [*csv.reader(add or ())], "remove": [*csv.reader(remove or ())]}
    unlikely = unlikely or bool(candidates)  # Whoever names candidates wants to see them.
    if queries is None:
        answer = client.predict(
            head, relation, tail, description=description, explain=explain, **how
        )
        say_source(answer)
        if output.shortlist:
            return written(client.export.shortlist(answer, output.shortlist))
        if output.path:
            return saved(answer.to_frame(), output.path)
        return Report(answer, answer_tables.of_query(answer, unlikely))
    if head or relation or tail or description:
        raise QueryError("Give either --queries or a query's parts, not both.")
    if output.shortlist:
        raise QueryError("--shortlist takes one query's answers. With --queries, use --output.")
    from kgmodels_cli.remote.query_files import read_queries

    asked = read_queries(queries)
    answers = client.predict_many(asked, **how)
    say_source(answers)
    if output.path:
        return saved(answers.to_frame().drop("query"), output.path)
    return Report(answers, answer_tables.of_queries(asked, answers, unlikely))


@app.command()
@remote
def score(
    client: "Client",
    file: Annotated[Path, Argument(help="Triples, in any format that a graph may have.")],
    columns: options.Columns = None,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
    *,
    output: TableOutput,
) -> Report:
    """Give each triple a confidence, by which triples compare, and its raw score."""
    from kgmodels_cli.remote.query_files import read_triples

    scores = client.score(read_triples(file, columns), run=run, dataset=dataset)
    say_source(scores)
    if output.path:
        return saved(scores.to_frame(), output.path)
    return Report(scores, answer_tables.of_scores(scores))


@app.command()
@remote
def nearest(
    client: "Client",
    entity: Annotated[str, Argument(help="An id or a label.")],
    k: K = 10,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
) -> Report:
    """List the entities whose vectors are most like this one's, by cosine."""
    answer = client.nearest(entity, k=k, run=run, dataset=dataset)
    say_source(answer)
    return Report(answer, answer_tables.of_query(answer, with_unlikely=True))


@app.command()
@remote
def discover(
    client: "Client",
    run: options.Run,
    n: Annotated[int, Option("--limit", "-n", min=1, help="How many facts.")] = 50,
    relation: Annotated[str | None, Option(help="By default every relation.")] = None,
    heads: Annotated[
        list[str] | None, options.repeated("--head", "Search only from this entity.")
    ] = None,
    unseen: Annotated[
        bool, options.flag("--all", "Also tails that train never has in that role.")
    ] = False,
    candidates: options.Candidates = None,
    type: Annotated[str | None, Option(help="Only tails of this type.")] = None,
    *,
    output: AnswerOutput,
) -> Report:
    """Find the likeliest facts that the graph lacks."""
    if unseen and candidates:
        raise QueryError("Give either --all or --candidate, not both.")

    def submit() -> "Discovery":
        tails = candidates or ("all" if unseen else "seen")
        return client.discoveries.submit(run, n, relation, tails, heads or None, type)

    def follow(discovery: "Discovery") -> Report:
        states = client.discoveries.watch(discovery, BRIEF_WAIT_SECONDS)
        if not sys.stderr.isatty() and (reason := lasting_wait(states)):  # Else the bar says it.
            say(f"Waiting for: {reason}")
        facts = client.discoveries.facts(discovery)
        if output.shortlist:
            return written(client.export.shortlist(discovery, output.shortlist))
        if output.path:
            return saved(facts, output.path)
        rows, unlikely = facts.to_dicts(), client.discoveries.get(discovery).unlikely
        return Report(rows, answer_tables.of_facts(rows, unlikely))

    def stop(discovery: "Discovery") -> str:
        client.discoveries.delete(discovery)
        return "The search is stopped."

    return interruptible(submit, follow, stop, lambda _: "The browser's Discover page")


def say_source(
    answer: Any,
) -> None:
    why = {"champion": ", as the champion", "leader": ", as its leader: there is no champion"}
    version = f"{answer.dataset}@{answer.dataset_version}"
    say(f"Run {answer.run} of {version} answers{why.get(answer.chosen_by, '')}.")
    if answer.pending_changes or answer.facts_version != answer.dataset_version:
        changes = count(answer.pending_changes, "pending change")
        say(f"It answers from the facts of version {answer.facts_version}, with {changes}.")

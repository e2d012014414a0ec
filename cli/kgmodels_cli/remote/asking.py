"""Commands that ask a trained model."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from kgmodels.errors import QueryError
from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.interrupting import interruptible
from kgmodels_cli.remote.output_files import TableOutput, saved
from kgmodels_cli.terminal import Figure, figure, say, table

if TYPE_CHECKING:
    import polars as pl

    from kgmodels_client import Client
    from kgmodels_client.records import BatchPredictions, Discovery, Predictions, Scores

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
    queries: Annotated[
        Path | None,
        Option(help="A table of many queries, under the header head, relation, tail."),
    ] = None,
    k: K = 10,
    novel: Annotated[bool, options.flag("--novel", "Leave out known facts.")] = False,
    explain: Annotated[bool, options.flag("--explain", "Add the paths behind each.")] = False,
    seen: Annotated[bool, options.flag("--seen", "Only entities seen in that role.")] = False,
    candidates: options.Candidates = None,
    run: options.AnsweringRun = None,
    dataset: options.OnlyDataset = None,
    *,
    output: TableOutput,
) -> Report:
    """Give two of --head, --relation and --tail, and get the likeliest values of the third."""
    if seen and candidates:
        raise QueryError("Give either --seen or --candidate, not both.")
    if explain and (queries or output.path):
        raise QueryError("--explain prints one query's paths. Leave out --queries and --output.")
    how: dict[str, Any] = {"k": k, "novel": novel, "run": run, "dataset": dataset}
    how["candidates"] = candidates or ("seen" if seen else "all")
    if queries is None:
        answer = client.predict(head, relation, tail, explain=explain, **how)
        _say_source(answer)
        if output.path:
            return saved(answer.to_frame(), output.path)
        return Report(answer, _listed(answer))
    if head or relation or tail:
        raise QueryError("Give either --queries or a query's parts, not both.")
    from kgmodels_cli.remote.query_files import read_queries

    asked = read_queries(queries)
    answers = client.predict_many(asked, **how)
    _say_source(answers)
    frame = answers.to_frame()
    return _frame_report(answers, asked[frame["query"]].hstack(frame.drop("query")), output.path)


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
    """Score given triples, and rank each one's tail among all entities."""
    from kgmodels_cli.remote.query_files import read_triples

    scores = client.score(read_triples(file, columns), run=run, dataset=dataset)
    _say_source(scores)
    return _frame_report(scores, scores.to_frame(), output.path)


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
    _say_source(answer)
    return Report(answer, _listed(answer))


@app.command()
@remote
def discover(
    client: "Client",
    run: options.Run,
    n: Annotated[int, Option("--limit", "-n", min=1, help="How many facts.")] = 50,
    relation: Annotated[str | None, Option(help="By default every relation.")] = None,
    unseen: Annotated[
        bool, options.flag("--all", "Also tails that train never has in that role.")
    ] = False,
    candidates: options.Candidates = None,
    *,
    output: TableOutput,
) -> Report:
    """Find the most plausible facts that the graph lacks."""
    if unseen and candidates:
        raise QueryError("Give either --all or --candidate, not both.")

    def submit() -> "Discovery":
        tails = candidates or ("all" if unseen else "seen")
        return client.discoveries.submit(run, n, relation, tails)

    def follow(discovery: "Discovery") -> Report:
        facts = client.discoveries.facts(discovery)
        if output.path:
            return saved(facts, output.path)
        roles = {role: facts[f"{role}_label"] for role in ("head", "relation", "tail")}
        return _frame_report(facts.to_dicts(), facts.select(**roles, score="score"), None)

    def stop(discovery: "Discovery") -> str:
        client.discoveries.delete(discovery)
        return "The search is stopped."

    return interruptible(submit, follow, stop, lambda _: "The browser's Discover page")


def _frame_report(data: object, frame: "pl.DataFrame", file: Path | None) -> Report:
    if file:
        return saved(frame, file)
    if "label" in frame.columns and frame["label"].equals(frame["entity"]):
        frame = frame.drop("label")
    rows = (row | {"score": figure(row["score"], digits=3)} for row in frame.iter_rows(named=True))
    return Report(data, table(rows, "There is nothing to show."))


def _say_source(answer: "Predictions | BatchPredictions | Scores") -> None:
    why = {"champion": ", as the champion", "leader": ", as its leader: there is no champion"}
    version = f"{answer.dataset}@{answer.dataset_version}"
    say(f"Run {answer.run} of {version} answers{why.get(answer.chosen_by, '')}.")


def _listed(answer: "Predictions") -> Iterator[str]:
    rows = (
        {
            "answer": found.label,
            "id": None if found.entity == found.label else found.entity,
            "score": figure(found.score, digits=3),
            "confidence": None if found.confidence is None else Figure(f"{found.confidence:.1%}"),
            "known": found.known,
        }
        for found in answer.predictions
    )
    header, *lines = table(rows, "There is no candidate left.")
    yield header
    for line, found in zip(lines, answer.predictions, strict=True):
        yield line
        for path in found.paths or ():
            yield f"    {path}  (its rule holds for {path.rule.holds} of {path.rule.applies} paths)"
        if found.note:
            yield f"    {found.note}"

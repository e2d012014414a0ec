"""What every command on the client shares: `--url`, `--token`, `--json`, and errors as one line."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli import terminal

SHARED = "Service and output"
Url = Annotated[
    str | None,
    typer.Option(
        help="The service. By default KGMODELS_URL, else http://127.0.0.1:8000.",
        rich_help_panel=SHARED,
    ),
]
Token = Annotated[
    str | None,
    typer.Option(
        help="Its access token. Prefer KGMODELS_TOKEN, which other users cannot see.",
        rich_help_panel=SHARED,
    ),
]
Json = Annotated[
    bool, typer.Option("--json", metavar="", help="Print JSON.", rich_help_panel=SHARED)
]

# The service words its remedies for HTTP.
REMEDIES = {
    "GET /api/runs lists": "`kgmodels runs` lists",
    "GET /api/sweeps lists": "`kgmodels sweeps` lists",
    "with POST /api/runs": "with `kgmodels train`",
    "with_runs=true": "--with-runs",
    "replace=true": "--replace",
    "with dataset=": "with --dataset",
    "Send `Authorization: Bearer TOKEN`": "Set KGMODELS_TOKEN",
}


@dataclass(frozen=True)
class Report:
    """What a command found, for programs and for people. An iterator becomes JSON Lines."""

    data: object
    lines: Iterable[str]
    failure: str | None = None
    failure_status: int = 1


Command = Callable[..., Report]


def remember(context: typer.Context, **options: object) -> dict[str, Any]:
    """These options may stand before a subcommand as well as after it."""
    shared: dict[str, Any] = context.ensure_object(dict)
    shared.update({name: value for name, value in options.items() if value})
    return shared


def remote(command: Command) -> Callable[..., None]:
    """Give `command` a client as its first argument, and print the report that it returns.

    A parameter whose type is a dataclass stands for its fields, each of which is an option.
    """
    _, *its_own = signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in its_own if is_dataclass(p.annotation)}

    def run(
        *,
        context: typer.Context,
        url: Url = None,
        token: Token = None,
        as_json: Json = False,
        **own: object,
    ) -> None:
        shared = remember(context, url=url, token=token, as_json=as_json)
        if context.invoked_subcommand:
            if early := own.keys() & _given(context):
                raise typer.BadParameter(f"put --{min(early)} after `{context.invoked_subcommand}`")
            return
        from kgmodels_client import Client

        try:
            for name, group in groups.items():
                own[name] = group(**{field.name: own.pop(field.name) for field in fields(group)})
            with Client(shared.get("url"), shared.get("token")) as client:
                _print(command(client, **own), shared.get("as_json", False))
        except BrokenPipeError:
            raise  # As after `| head`, which Typer ends quietly.
        except (KgmodelsError, OSError, UnicodeError) as error:
            terminal.fail(_reworded(str(error)))

    *added, _ = signature(run).parameters.values()
    parameters = [*_spread(its_own, groups), *added]
    functools.update_wrapper(run, command, ["__name__", "__doc__"])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run


def listing(app: typer.Typer) -> Callable[[Command], None]:
    """Make a command the group's `list`, and what the group's bare name does."""

    def register(command: Command) -> None:
        app.command("list")(remote(command))
        app.callback(invoke_without_command=True)(remote(command))

    return register


def print_json(data: object, indent: int | None = 2) -> None:
    """In ASCII, so that no name can act on a terminal."""
    from pydantic_core import to_jsonable_python

    typer.echo(json.dumps(to_jsonable_python(data), indent=indent))


def _spread(parameters: Iterable[Parameter], groups: dict[str, Any]) -> Iterator[Parameter]:
    for parameter in parameters:
        if group := groups.get(parameter.name):
            yield from signature(group).parameters.values()
        else:
            yield parameter


def _given(context: typer.Context) -> set[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}


def _print(report: Report, as_json: bool) -> None:
    if not as_json:
        terminal.show(report.lines)
    elif isinstance(report.data, Iterator):
        for item in report.data:
            print_json(item, indent=None)
    else:
        print_json(report.data)
    if report.failure:
        terminal.fail(report.failure, report.failure_status)


def _reworded(message: str) -> str:
    for theirs, ours in REMEDIES.items():
        message = message.replace(theirs, ours)
    return message

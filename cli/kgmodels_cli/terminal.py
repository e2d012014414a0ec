"""Plain text for a terminal. Names, notes and logs are other people's text, and stay text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NoReturn

import typer

# Control characters, line separators, lone surrogates, and marks that reorder what follows them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Heading(str):
    """A line to print in bold."""


def escaped(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def show(lines: Iterable[str]) -> None:
    for line in lines:
        typer.secho(escaped(line), bold=isinstance(line, Heading) or None)


def say(message: str) -> None:
    """Progress and advice go to standard error, so that a pipe gets only the data."""
    typer.echo(escaped(message), err=True)


def fail(message: str, status: int = 1) -> NoReturn:
    say(f"Error: {message}")
    raise typer.Exit(status)


def table(rows: Iterable[Mapping[str, object]], if_empty: str = "") -> Iterator[str]:
    """Aligned columns, never cut short or wrapped. A column with nothing in it is left out."""
    from rich.cells import cell_len

    rows = list(rows)
    if not rows:
        yield from filter(None, [if_empty])
        return
    columns = []
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        cells = [escaped(text) for text in (name, *map(cell, values))]
        if any(cells[1:]):
            width = max(map(cell_len, cells))
            numeric = any(type(value) in (int, float, Figure) for value in values)
            gaps = (" " * (width - cell_len(text)) for text in cells)
            pairs = zip(gaps, cells, strict=True)
            columns.append([gap + text if numeric else text + gap for gap, text in pairs])
    header, *lines = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    yield Heading(header)
    yield from lines


def facts(values: Mapping[str, object]) -> Iterator[str]:
    """A line for each value that is set."""
    shown = {name: text for name, value in values.items() if (text := cell(value))}
    width = max(map(len, shown), default=0)
    return (f"{name:<{width}}  {text}" for name, text in shown.items())


class Figure(str):
    """A number that has been written out, and is still aligned as one."""


def figure(value: float | None, deviation: float | None = None, digits: int = 4) -> Figure:
    parts = [part for part in (value, deviation) if part is not None]
    return Figure(" ± ".join(f"{part:z.{digits}f}" for part in parts))


def count(number: int, noun: str) -> str:
    """The library's own would import NumPy, which most commands can do without."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> Figure:
    return Figure("" if share is None else f"{share:.1%}")


def cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
    if isinstance(value, Mapping):
        return " ".join(f"{name}={cell(item) or 'null'}" for name, item in value.items())
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(map(cell, value))
    return str(value)

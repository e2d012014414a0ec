"""Small pieces of the messages and notes that people read."""

from collections.abc import Sequence


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quote(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:79] + "…")


def some(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(map(quote, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"

"""Faults a user can mend. Each message names the cause and the remedy."""

import difflib
from collections.abc import Collection, Mapping, Sequence


def no_such(kind: str, name: str, choices: Collection[str]) -> str:
    near = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    remedy = f"Choose from: {', '.join(choices)}." if choices else "Leave it out."
    return f"There is no {kind} {name!r}.{hint} {remedy}"


class KgmodelsError(Exception):
    """The base of every error that is meant to be shown as it is."""


class GraphError(KgmodelsError):
    """A graph's files cannot be read, or do not make a usable graph."""


class TooLargeError(GraphError):
    """A graph's files, once unpacked, are over the size limit."""


class DownloadError(KgmodelsError):
    """A public benchmark could not be fetched, or is not the published file."""


class ConfigError(KgmodelsError):
    """A model, recipe or setting is unknown or impossible."""

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = dict(fields or {})
        """What is wrong with each setting at fault, so that a form can show it in place."""


class QueryError(KgmodelsError):
    """A prediction was asked for in a way that has no answer."""


class UnknownNameError(QueryError):
    """No entity or relation has this id or label."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


class AmbiguousNameError(QueryError):
    """Several entities or relations share this label."""

    def __init__(self, message: str, ids: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.ids = list(ids)


class CheckpointError(KgmodelsError):
    """A saved model, graph or training state cannot be opened."""


class DivergedError(KgmodelsError):
    """The loss or the scores stopped being finite numbers."""

"""Refusals of the store. The API maps each to one HTTP status."""

from kgmodels.errors import KgmodelsError


class NotFoundError(KgmodelsError):
    """Nothing stored answers to this id or name."""


class ConflictError(KgmodelsError):
    """The request is sound, but the present state forbids it."""


class SupersededError(ConflictError):
    """A dataset got another version while one was being made from it."""


class UnrelatedGraphError(ConflictError):
    """A name is in use for what looks like another graph."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.fields = {"replace": message}


class LimitError(KgmodelsError):
    """The request goes past a configured limit."""


class QueueFullError(LimitError):
    """Too many runs or discoveries are waiting."""


class StaleAttemptError(Exception):
    """The run has moved on without this attempt, which must now change nothing."""


def is_disk_full(error: BaseException | None) -> bool:
    # By its text, since safetensors and the database drivers pass on no error number.
    signs = ("No space left on device", "Disk quota exceeded", "disk is full")
    return any(sign in str(error) for sign in signs)

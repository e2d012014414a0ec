"""What the client raises. All are `KgmodelsError`s, whose messages are meant to be shown."""

from collections.abc import Mapping
from typing import Any

from kgmodels.errors import KgmodelsError
from kgmodels_client.records import Run
from kgmodels_client.schemas import Verdict


class ServiceError(KgmodelsError):
    """The service refused a request. The message is its own."""

    def __init__(self, message: str, status: int, problem: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.status = status
        self.fields: dict[str, str] = problem.get("fields", {})
        """What is wrong with each input at fault."""
        self.suggestions: list[str] = problem.get("suggestions", [])
        """Known names close to an unknown one."""
        self.choices: list[str] = problem.get("choices", [])
        """What an ambiguous name could mean."""
        self.verdict = Verdict.model_validate(found) if (found := problem.get("verdict")) else None
        """The figures that refused a promotion."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.status, vars(self))


class UnavailableError(KgmodelsError):
    """No service answers, or it cannot reach its database."""


class NotSucceededError(KgmodelsError):
    """A run, sweep or discovery that was waited for has failed or been cancelled."""


class RunError(NotSucceededError):
    """`run` is the run as it ended, with its `failure` and `log_tail`."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run

    def __str__(self) -> str:
        if self.run.status == "failed":
            return f"Run {self.run.id} failed: {self.run.error}"
        return f"Run {self.run.id} was {self.run.outcome} at epoch {self.run.epoch}."


class WaitTimeoutError(KgmodelsError, TimeoutError):
    """The time allowed for a wait is over. The work itself goes on."""

"""Logging a training loop of your own. The loop only takes notes, and a thread sends them."""

import logging
import math
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal, Self

from kgmodels_client.connection import Connection
from kgmodels_client.errors import ServiceError, UnavailableError
from kgmodels_client.references import address
from kgmodels_client.transport import single_tries

PAUSE_SECONDS = 1
REQUEST_SECONDS = 10
END_SECONDS = 5
"""How long the end of a run waits for a service that says nothing."""
OUTAGE_SECONDS = 3600
"""How long an ended run goes on trying in the background."""
EXIT_SECONDS = 10
"""The same, once the program has nothing else to do."""
EPOCHS_AT_ONCE = 250
LONGEST_NAME, LONGEST_TEXT, MOST_LINES = 100, 1000, 100

Ending = Literal["succeeded", "failed", "cancelled"]

log = logging.getLogger("kgmodels_client")


class Tracker:
    """A self-reported run. Nothing here raises: what goes wrong is logged as a warning."""

    def __init__(
        self,
        connection: Connection,
        beginning: Mapping[str, Any],
        settings: Mapping[str, object],
        is_going_on: Callable[[], bool] = lambda: True,
    ) -> None:
        self.id: int | None = None
        """The run's, once the service has answered."""
        self._connection, self._is_going_on = connection, is_going_on
        self._beginning = {**beginning, "settings": dict(_flat(settings))}
        self._lock, self._ended, self._settled = (
            threading.Lock(),
            threading.Event(),
            threading.Event(),
        )
        self._news: dict[str, Any] = {}
        self._epochs: dict[int, dict[str, Any]] = {}
        self._ending: dict[str, Any] = {}
        self._warned: set[str] = set()
        self._began = self._noted_at = self._answered_at = time.monotonic()
        self._is_listening = True

    def log(self, epoch: int, figures: Mapping[str, Any] | None = None, **more: Any) -> None:
        """An epoch's figures, such as `loss` and `valid_mrr`. Further calls add to them."""
        number = _as_number(epoch)
        if number is None or not (0 <= number < 2**31 and number.is_integer()):
            self._warn("Figures are left out wherever their epoch is no whole number from 0 up.")
            return
        numbers, now = self._numbers({**(figures or {}), **more}), time.monotonic()
        with self._lock:
            if self._is_listening:
                new = {"epoch": int(number), "figures": {}, "seconds": 0.0}
                noted = self._epochs.setdefault(int(number), new)
                noted["figures"] |= numbers
                noted["seconds"] += now - self._noted_at
                self._noted_at = now

    def log_results(self, figures: Mapping[str, Any] | None = None, **more: Any) -> None:
        """Final figures, such as `valid_mrr`, `test_mrr` and `test_hits_at_10`."""
        self._note("results", self._numbers({**(figures or {}), **more}))

    def log_settings(self, settings: Mapping[str, object] | None = None, **more: object) -> None:
        """`epochs` gives the run its progress bar, and `model` renames its model."""
        flat = dict(_flat({**(settings or {}), **more}))
        if model := flat.pop("model", None):
            with self._lock:
                self._news["model"] = _text(model, LONGEST_NAME)
        self._note("settings", flat)

    def begin(self) -> Self:
        self._began = self._noted_at = time.monotonic()
        owner = threading.current_thread()
        threading.Thread(target=self._serve, args=[owner], name="kgmodels tracker").start()
        return self

    def end(self, status: Ending = "succeeded", error: str | None = None) -> None:
        """Returns once all is sent, or as soon as the service turns out to be away."""
        self._close(status, error)
        answered_at = None
        while answered_at != self._answered_at:  # A long curve takes several requests.
            answered_at = self._answered_at
            if self._settled.wait(END_SECONDS):
                break

    def __enter__(self) -> Self:
        return self.begin()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self.end()
        elif isinstance(error, KeyboardInterrupt):
            self.end("cancelled")
        else:
            self.end("failed", f"{type(error).__name__}: {error}")

    def _close(self, status: Ending, error: str | None) -> None:
        with self._lock:
            self._ending = self._ending or {
                "status": status,
                "error": error and _text(error, LONGEST_TEXT),
                "training_seconds": time.monotonic() - self._began,
            }
        self._ended.set()

    def _note(self, kind: str, values: dict[str, Any]) -> None:
        with self._lock:
            self._news[kind] = self._news.get(kind, {}) | values

    def _numbers(self, figures: Mapping[str, Any]) -> dict[str, float]:
        numbers = {}
        for name, value in figures.items():
            if (number := _as_number(value)) is not None and math.isfinite(number):
                numbers[_text(name, LONGEST_NAME)] = number
            elif value is not None:
                kind = type(value).__name__ if number is None else number
                self._warn(f"{name} was {kind}, and is left out wherever it is no finite number.")
        return numbers

    def _warn(self, message: str) -> None:
        """Once for each message, and in the run's log too."""
        with self._lock:
            if message in self._warned or len(self._warned) >= MOST_LINES:
                return
            self._warned.add(message)
            self._news.setdefault("lines", []).append(_text(message, LONGEST_TEXT))
        log.warning("kgmodels: %s", message)

    def _serve(self, owner: threading.Thread) -> None:
        try:
            with single_tries():
                self._send_until_ended(owner)
        except Exception as error:
            self._warn(f"The run is no longer logged. {error}")
        finally:
            self._is_listening = False
            self._settled.set()

    def _send_until_ended(self, owner: threading.Thread) -> None:
        key = {"Idempotency-Key": str(uuid.uuid4())}
        report: dict[str, Any] | None = None
        due, give_up_at = 0.0, math.inf
        while True:
            if not (owner.is_alive() and self._is_going_on()):
                self._close("failed", "Its training stopped without ending the run.")
            try:
                self.id = (
                    self.id or self._post("/api/runs/track", self._beginning, headers=key)["id"]
                )
                report = report or self._take()
                if report or time.monotonic() >= due:
                    due = time.monotonic() + self._send(report) / 4
                if "status" in report:
                    return
                report = None
                if len(self._epochs) < EPOCHS_AT_ONCE:
                    self._ended.wait(PAUSE_SECONDS)
            except UnavailableError:
                self._warn("The service is away. What is logged is kept until it is back.")
                if self._ended.is_set():
                    self._settled.set()
                    patience = (
                        OUTAGE_SECONDS if threading.main_thread().is_alive() else EXIT_SECONDS
                    )
                    give_up_at = min(give_up_at, time.monotonic() + patience)
                    if time.monotonic() >= give_up_at:
                        raise
                    time.sleep(PAUSE_SECONDS)
                else:
                    self._ended.wait(PAUSE_SECONDS)

    def _take(self) -> dict[str, Any]:
        with self._lock:
            report, self._news = self._news, {}
            if oldest := list(islice(self._epochs, EPOCHS_AT_ONCE)):
                report["epochs"] = [self._epochs.pop(epoch) for epoch in oldest]
                report["training_seconds"] = self._noted_at - self._began
            return report if self._epochs else report | self._ending

    def _send(self, report: dict[str, Any]) -> float:
        """Returns how long the service waits for the next one."""
        try:
            return float(
                self._post(address("/api/runs/{}/report", self.id), report)["lease_seconds"]
            )
        except ServiceError as error:
            if error.status not in (413, 422) or report.keys() <= self._ending.keys():
                raise
            self._warn(f"Some of what was logged is left out. {error}")
            return self._send(self._ending if "status" in report else {})

    def _post(self, path: str, body: Mapping[str, object], **options: Any) -> Any:
        options |= {"body": body, "timeout": REQUEST_SECONDS, "repeatable": True}
        answer = self._connection.json("POST", path, **options)
        self._answered_at = time.monotonic()
        return answer


def _as_number(value: Any) -> float | None:
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (ArithmeticError, RuntimeError, TypeError, ValueError):
        return None


def _text(value: object, most: int) -> str:
    return str(value)[:most].encode(errors="replace").decode().replace("\0", "")


def _flat(settings: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Nested settings get dotted names, and whatever is no number or flag becomes text."""
    for key, value in settings.items():
        name = _text(f"{prefix}{key}", LONGEST_NAME)
        if isinstance(value, Mapping) and len(name) < LONGEST_NAME:
            yield from _flat(value, f"{name}.")
            continue
        if getattr(value, "shape", None) == () and hasattr(value, "item"):
            value = value.item()
        if callable(value):  # Its address would differ between equal runs.
            value = getattr(value, "__name__", value)
        is_plain = isinstance(value, int | None) or (type(value) is float and math.isfinite(value))
        yield name, value if is_plain else _text(value, LONGEST_TEXT)

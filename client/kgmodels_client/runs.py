import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kgmodels_client import frames, waiting
from kgmodels_client.connection import Page, Resource
from kgmodels_client.errors import NotSucceededError, RunError, UnavailableError
from kgmodels_client.publishing import packed_model
from kgmodels_client.records import Device, HeldOut, RefitSplits, Run
from kgmodels_client.references import DatasetRef, Names, RunRef, SweepRef, address, key, several
from kgmodels_client.schemas import Epoch, LogLine, Repeat, Results, Rule
from kgmodels_client.tracking import Tracker
from kgmodels_client.transport import single_tries

if TYPE_CHECKING:
    import polars as pl

    from kgmodels_client.pykeen import PipelineTracker

LONGEST_CURVE = 100_000


class Runs(Resource):
    """`client.runs`: trainings, and what they record."""

    def submit(
        self,
        dataset: DatasetRef,
        model: str | None = None,
        recipe: str | None = None,
        *,
        config: Mapping[str, object] | None = None,
        start_from: RunRef | None = None,
        device: Device | None = None,
        tags: Names = (),
        notes: str | None = None,
        **settings: object,
    ) -> Run:
        """Queue a run. Settings, as keywords or in `config`, override the recipe's."""
        body = {
            "dataset": key(dataset),
            "model": model,
            "recipe": recipe,
            "config": {**(config or {}), **settings},
            "start_from": key(start_from),
            "device": device,
            "tags": several(tags),
            "notes": notes,
        }
        return self._connection.submit(Run, "/api/runs", body)

    def publish(
        self,
        model: object,
        dataset: DatasetRef,
        *,
        tags: Names = (),
        notes: str | None = None,
        wait: bool = True,
    ) -> Run:
        """Store a model that was trained on this version's train split, and have it evaluated.

        `model` is a `TrainedModel`, its saved folder, or the result of PyKEEN's `pipeline`.
        """
        form = {"dataset": str(key(dataset)), "tags": several(tags), "notes": notes or ""}
        once = {"headers": {"Idempotency-Key": str(uuid.uuid4())}, "repeatable": True}
        with packed_model(model) as file:
            upload = {"data": form, "files": {"model": ("model.zip", file)}, "timeout": None}
            run = self._connection.send(Run, "POST", "/api/runs/publish", **upload, **once)
        return self.wait(run) if wait else run

    def track(
        self,
        dataset: DatasetRef,
        model: str,
        *,
        config: Mapping[str, object] | None = None,
        tags: Names = (),
        notes: str | None = None,
        **settings: object,
    ) -> Tracker:
        """A self-reported run, for a `with` block around your own training loop."""
        beginning = {"dataset": key(dataset), "model": model, "tags": several(tags), "notes": notes}
        return Tracker(self._connection, beginning, {**(config or {}), **settings})

    def pykeen_tracker(self, dataset: DatasetRef, *, tags: Names = ()) -> "PipelineTracker":
        """A `result_tracker` for PyKEEN's `pipeline`, which makes it a self-reported run."""
        from kgmodels_client.pykeen import PipelineTracker

        beginning = {"dataset": key(dataset), "model": "pykeen", "tags": several(tags)}

        def new_run(title: str | None, is_going_on: Callable[[], bool]) -> Tracker:
            return Tracker(self._connection, beginning | {"notes": title}, {}, is_going_on)

        return PipelineTracker(new_run)

    def repeat(self, run: RunRef) -> Repeat:
        """The submission and the command that would train this run again."""
        return self._connection.get(Repeat, address("/api/runs/{}/repeat", run))

    def get(self, run: RunRef) -> Run:
        return self._connection.get(Run, address("/api/runs/{}", run))

    def watch(self, run: RunRef, timeout: float | None = None) -> Iterator[Run]:
        """The run as it stands, at least once a second, until it has ended."""
        return waiting.watch(self._connection, self.get, run, timeout)

    def wait(self, run: RunRef, *, timeout: float | None = None, progress: bool = True) -> Run:
        """The run, once it has succeeded. Any other end raises `RunError`."""
        ended = waiting.last(self.watch(run, timeout), progress, self._caption)
        if ended.status != "succeeded":
            raise RunError(ended)
        return ended

    def cancel(self, run: RunRef) -> Run:
        """A running run saves its state first, so its status follows within seconds."""
        path = address("/api/runs/{}/cancel", run)
        return self._connection.send(Run, "POST", path, repeatable=True)

    def resume(self, run: RunRef) -> Run:
        """Queue a cancelled or failed run again. It goes on from its last saved state."""
        return self._connection.send(Run, "POST", address("/api/runs/{}/resume", run))

    def extend(self, run: RunRef, epochs: int, *, patience: int | None = None) -> Run:
        """Queue a new run that trains on from a succeeded one, to `epochs` in all."""
        body = {"epochs": epochs, "patience": patience}
        return self._connection.submit(Run, address("/api/runs/{}/extend", run), body)

    def refit(self, run: RunRef, splits: RefitSplits = "all", *, confidence: bool = True) -> Run:
        """Queue a refit of a succeeded run, which then answers from valid and test too.

        With `drawn`, splits that you gave stay held out. The metrics stay as they are.
        """
        body = {"splits": splits, "confidence": confidence}
        path = address("/api/runs/{}/refit", run)
        return self._connection.send(Run, "POST", path, body=body, repeatable=True)

    def wait_for_refit(self, run: RunRef, *, timeout: float | None = None) -> Run:
        """The run, once its refit has succeeded. Any other end raises `NotSucceededError`."""
        run_id = self.get(run).id  # An alias may move to another run meanwhile.
        states = waiting.polling(self._connection, lambda: self.get(run_id), timeout)
        ended = next(now for now in states if not now.is_refitting)
        if ended.refit is None:
            raise NotSucceededError(f"Run {run_id} has no refit, or it was cancelled.")
        if ended.refit.status != "succeeded":
            raise NotSucceededError(f"The refit of run {run_id} failed: {ended.refit.error}")
        return ended

    def cancel_refit(self, run: RunRef) -> None:
        """The run goes on answering as it does."""
        self._connection.json("DELETE", address("/api/runs/{}/refit", run))

    def annotate(
        self,
        run: RunRef,
        *,
        tags: Names | None = None,
        add_tags: Names = (),
        remove_tags: Names = (),
        notes: str | None = None,
        notes_were: str | None = None,
    ) -> Run:
        """Change the run's tags, its notes, or both.

        `tags` replaces them all, while `add_tags` and `remove_tags` keep what others have added.
        With `notes_were`, nothing is saved if the notes are no longer that text.
        """
        body = {
            "tags": None if tags is None else several(tags),
            "add_tags": several(add_tags) or None,
            "remove_tags": several(remove_tags) or None,
            "notes": notes,
            "notes_were": notes_were,
        }
        path = address("/api/runs/{}", run)
        return self._connection.send(Run, "PATCH", path, body=body, repeatable=True)

    def delete(self, run: RunRef) -> None:
        self._connection.json("DELETE", address("/api/runs/{}", run))

    def log(
        self, run: RunRef, *, tail: int | None = None, follow: bool = False
    ) -> Iterator[LogLine]:
        """The log, or its last `tail` lines. With `follow`, new lines come until the run ends."""
        run = self.get(run)  # An alias may move to another run meanwhile.
        path = address("/api/runs/{}/log", run)
        after = 0 if tail is None else max(0, self._connection.page(path, 1).total - tail)

        def look() -> tuple[bool, list[LogLine]]:
            # The status first: a run that has ended has written its last line.
            ended, lines = not follow or self.get(run).ended, list[LogLine]()
            while True:
                page = self._connection.page(path, after=after + len(lines))
                lines += (self._connection.parse(LogLine, item) for item in page.items)
                if after + len(lines) >= page.total:
                    return ended, lines

        for ended, lines in waiting.polling(self._connection, look):
            yield from lines
            after += len(lines)
            if ended:
                return

    def epochs(self, run: RunRef, points: int = LONGEST_CURVE) -> list[Epoch]:
        """Loss and validation figures per epoch, thinned to about `points` if there are more."""
        page = self._connection.get(Page, address("/api/runs/{}/curve", run), points=points)
        return [self._connection.parse(Epoch, item) for item in page.items]

    def curve(self, run: RunRef) -> "pl.DataFrame":
        """`epochs` as a frame."""
        return frames.of_curve(self.epochs(run))

    def results(self, run: RunRef, split: HeldOut = "test") -> Results:
        """A succeeded run's metrics per relation and per kind of relation."""
        return self._connection.get(Results, address("/api/runs/{}/results/{}", run, split))

    def details(self, run: RunRef) -> dict[str, Any]:
        """What the model says of itself, such as its best rules or an ensemble's weights."""
        return dict(self._connection.json("GET", address("/api/runs/{}/details", run)))

    def rules(
        self, run: RunRef, search: str = "", relation: str | None = None, limit: int = 50
    ) -> Sequence[Rule]:
        """The most confident rules that mention each word of `search` and suggest `relation`."""
        path = address("/api/runs/{}/rules", run)
        return self._connection.items(Rule, path, limit, search=search, relation=relation)

    def _caption(self, run: Run) -> tuple[str, str]:
        title = f"Run {run.id}, {run.phase if run.status == 'running' else run.outcome}"
        if run.waiting_for:
            return title, f"waiting for: {run.waiting_for}"
        remark = f"epoch {run.epoch_of_all}" if run.epoch_of_all else ""
        with suppress(UnavailableError), single_tries():
            if figures := [epoch.valid.mrr for epoch in self.epochs(run, 2) if epoch.valid]:
                remark += f", best validation MRR {max(figures):.4f}"
        return title, remark

    def list(
        self,
        dataset: DatasetRef | None = None,
        *,
        status: Names = (),
        model: str | None = None,
        tag: str | None = None,
        sweep: SweepRef | None = None,
        pruned: bool | None = None,
        created_by: str | None = None,
        built_on: RunRef | None = None,
        limit: int | None = None,
    ) -> list[Run]:
        """Newest first."""
        filters = {"status": several(status), "model": model, "tag": tag, "pruned": pruned}
        filters["created_by"] = created_by
        filters["built_on"] = None if built_on is None else str(self.get(built_on).id)
        return self._connection.items(
            Run, "/api/runs", limit, dataset=key(dataset), sweep=key(sweep), **filters
        )

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from kgmodels_client import frames, waiting
from kgmodels_client.connection import Resource
from kgmodels_client.errors import NotSucceededError
from kgmodels_client.records import Device, Sweep
from kgmodels_client.references import DatasetRef, Names, SweepRef, address, key, several
from kgmodels_client.schemas import Configuration, Importance, Trial

if TYPE_CHECKING:
    import polars as pl


class Sweeps(Resource):
    """`client.sweeps`: searches over models, settings and seeds."""

    def submit(
        self,
        dataset: DatasetRef,
        model: str | Sequence[str] | None = None,
        recipe: str | None = None,
        *,
        space: Mapping[str, object] | None = None,
        seeds: int | Sequence[int] | None = None,
        sampler: Literal["tpe", "random", "grid"] | None = None,
        sampler_seed: int | None = None,
        trials: int | None = None,
        seconds: float | None = None,
        prune: bool | None = None,
        config: Mapping[str, object] | None = None,
        name: str | None = None,
        device: Device | None = None,
        tags: Names = (),
        **settings: object,
    ) -> Sweep:
        """Start a sweep. With `seeds` and no space or budget, it repeats one configuration.

        `space` gives each searched setting a list of values or a `Range`; without it, each model's
        built-in space is searched. Other settings, as keywords or in `config`, hold in every trial.
        """
        body = {
            "dataset": key(dataset),
            "model": model,
            "recipe": recipe,
            "config": {**(config or {}), **settings},
            "space": space,
            "seeds": seeds,
            "sampler": sampler,
            "sampler_seed": sampler_seed,
            "trials": trials,
            "seconds": seconds,
            "prune": prune,
            "name": name,
            "device": device,
            "tags": several(tags),
        }
        return self._connection.submit(Sweep, "/api/sweeps", body)

    def get(self, sweep: SweepRef) -> Sweep:
        return self._connection.get(Sweep, address("/api/sweeps/{}", sweep))

    def watch(self, sweep: SweepRef, timeout: float | None = None) -> Iterator[Sweep]:
        """The sweep as it stands, at least once a second, until it has ended."""
        return waiting.watch(self._connection, self.get, sweep, timeout)

    def wait(
        self, sweep: SweepRef, *, timeout: float | None = None, progress: bool = True
    ) -> Sweep:
        """The sweep, once it has succeeded. Any other end raises `NotSucceededError`."""
        ended = waiting.last(self.watch(sweep, timeout), progress, caption)
        if ended.status == "failed":
            raise NotSucceededError(f"Sweep {ended.id} failed: {ended.error}")
        if ended.status == "cancelled":
            raise NotSucceededError(f"Sweep {ended.id} was cancelled, with {ended.counts}.")
        return ended

    def cancel(self, sweep: SweepRef) -> Sweep:
        path = address("/api/sweeps/{}/cancel", sweep)
        return self._connection.send(Sweep, "POST", path, repeatable=True)

    def resume(self, sweep: SweepRef) -> Sweep:
        return self._connection.send(Sweep, "POST", address("/api/sweeps/{}/resume", sweep))

    def delete(self, sweep: SweepRef, *, with_runs: bool = False) -> None:
        path = address("/api/sweeps/{}", sweep)
        self._connection.json("DELETE", path, params={"with_runs": with_runs})

    def trials(self, sweep: SweepRef) -> list[Trial]:
        """In the order of their proposal."""
        return self._connection.items(Trial, address("/api/sweeps/{}/trials", sweep))

    def frame(self, sweep: SweepRef) -> "pl.DataFrame":
        """`trials` as a frame, with a column for each searched setting."""
        return frames.of_trials(self.trials(sweep))

    def configurations(self, sweep: SweepRef, limit: int | None = None) -> list[Configuration]:
        """The succeeded trials, averaged over their seeds. Best validation MRR first."""
        path = address("/api/sweeps/{}/configurations", sweep)
        return self._connection.items(Configuration, path, limit)

    def importance(self, sweep: SweepRef) -> list[Importance]:
        """Which settings mattered, most first. Empty until there are enough trials."""
        return self._connection.items(Importance, address("/api/sweeps/{}/importance", sweep))

    def list(
        self,
        dataset: DatasetRef | None = None,
        limit: int | None = None,
        *,
        created_by: str | None = None,
    ) -> list[Sweep]:
        """Newest first."""
        return self._connection.items(
            Sweep, "/api/sweeps", limit, dataset=key(dataset), created_by=created_by
        )


def caption(sweep: Sweep) -> tuple[str, str]:
    remark = f"{sweep.counts} of {sweep.trials}"
    if sweep.best and sweep.best.valid_mrr is not None:
        remark += f", best validation MRR {sweep.best.valid_mrr:.4f}"
    return f"Sweep {sweep.id}", remark

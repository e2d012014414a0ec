"""A PyKEEN pipeline as a self-reported run."""

import re
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

from pykeen.pipeline import pipeline
from pykeen.trackers import ResultTracker
from pykeen.utils import flatten_dictionary

from kgmodels_client.tracking import Tracker

# Of PyKEEN's hundreds of figures, those that mean what ours do.
FIGURES = {
    "both.realistic.inverse_harmonic_mean_rank": "mrr",
    "both.realistic.arithmetic_mean_rank": "mr",
    **{f"both.realistic.hits_at_{k}": f"hits_at_{k}" for k in (1, 3, 10)},
}
SPLITS = {"validation": "valid", "testing": "test", "training": "train"}
SETTINGS = {"num_epochs": "epochs", "model_kwargs.random_seed": "seed"}
# PyKEEN's own name for the dataset would hide the version in comparisons.
LEFT_OUT = re.compile(r"^dataset$|tqdm|additional_filter_triples")


class PipelineTracker(ResultTracker):  # type: ignore[misc]
    """Each pipeline that it is given to makes one run, so it suits `hpo_pipeline` too."""

    def __init__(self, new_run: Callable[[str | None, Callable[[], bool]], Tracker]) -> None:
        self._new_run, self._has_trained = new_run, False
        self.run: Tracker | None = None
        """The latest."""

    def start_run(self, run_name: str | None = None) -> None:
        self.run, self._has_trained = self._new_run(run_name, _watch_pipeline()).begin(), False

    def log_params(self, params: Mapping[str, Any], prefix: str | None = None) -> None:
        flat = flatten_dictionary(params, prefix).items()
        settings = {
            SETTINGS.get(name, name): value
            for name, value in flat
            if not LEFT_OUT.search(name) and str(value) not in ("None", "<user defined>")
        }
        if "model" in settings:
            settings["model"] = str(settings["model"]).lower()
        self._current().log_settings(settings)

    def log_metrics(
        self, metrics: Mapping[str, Any], step: int | None = None, prefix: str | None = None
    ) -> None:
        if prefix == "times":  # The first of these comes between training and final evaluation.
            self._has_trained = True
            return
        start = f"{SPLITS.get(prefix, prefix)}_" if prefix else ""
        figures = {
            start + FIGURES.get(name, name): value
            for name, value in flatten_dictionary(metrics).items()
            if name in FIGURES or "." not in name
        }
        if self._has_trained or step is None:
            self._current().log_results(figures)
        else:
            self._current().log(step, figures)

    def end_run(self, success: bool = True) -> None:
        if self.run:
            self.run.end("succeeded" if success else "failed")

    def _current(self) -> Tracker:
        """A training loop that is used without a pipeline starts no run."""
        if self.run is None:
            self.run = self._new_run(None, lambda: True).begin()
        return self.run


def _watch_pipeline() -> Callable[[], bool]:
    """Whether the calling pipeline is still at work.

    One that raises never tells its tracker, and in a notebook its process lives on.
    """
    thread = threading.get_ident()

    def stack() -> list[FrameType]:
        top = sys._current_frames().get(thread)
        return [frame for frame, _ in traceback.walk_stack(top)] if top else []

    call = next((frame for frame in stack() if frame.f_code is pipeline.__code__), None)
    return lambda: call is None or call in stack()

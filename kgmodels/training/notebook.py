"""Training in one call, with a progress bar."""

from collections.abc import Sequence

import torch
from tqdm.auto import tqdm

from kgmodels.catalogue import default_model, find_model, resolve_config
from kgmodels.config import impossible
from kgmodels.environment import choose_device
from kgmodels.graph import Graph
from kgmodels.model import TrainedModel
from kgmodels.models.custom import Definition, register_model
from kgmodels.training.base import Progress
from kgmodels.training.refitting import completed, finish
from kgmodels.training.starting import start_training
from kgmodels.training.warm_start import warm_config

_BAR = "{desc}: {percentage:3.0f}%|{bar}| epoch {n:.1f}/{total} [{elapsed}<{remaining}{postfix}]"


def train(
    graph: Graph,
    model: str | Definition | None = None,
    recipe: str = "default",
    *,
    members: Sequence[TrainedModel] = (),
    base: TrainedModel | None = None,
    start_from: TrainedModel | None = None,
    device: str | torch.device = "auto",
    progress: bool = True,
    **settings: object,
) -> TrainedModel:
    """Train `model` by `recipe`, with any of its `settings` changed, and return its best weights.

    `model` is a name, or a class of your own, which is registered as by `register_model`.
    `members` are the trained models that an ensemble combines, and `base` is one for `evidence` to
    build on. With `start_from`, the run takes that model's kind, settings and weights, and needs
    far fewer epochs.
    """
    if model is not None and not isinstance(model, str):
        model = register_model(model)
    if base and members:
        raise impossible("members", "cannot go with base; make their ensemble, and build on that")
    if "base_run" in settings:
        raise impossible("base_run", "names a run of the service; here, give the model as base")
    if base:
        members, settings["base_run"] = [base], 1
    elif members:
        settings["members"] = list(range(1, len(members) + 1))
    if start_from:
        model = model or start_from.name
        config = warm_config(
            model, recipe, settings, graph.stats, start_from.name, start_from.config
        )
        for name, value in find_model(model).recipes[recipe].settings(graph.stats).items():
            is_choice = recipe != "default" and isinstance(value, str) and name not in settings
            if is_choice and value != getattr(config, name):
                reason = f"a warm start keeps the earlier model's {name}, which is not {recipe}'s"
                raise impossible("recipe", reason)
    else:
        model = model or default_model(graph.stats)
        config = resolve_config(model, recipe, settings, graph.stats)
    training = start_training(graph, model, config, device, members, start_from=start_from)
    with tqdm(total=config.epochs, desc=model, bar_format=_BAR, disable=not progress) as bar:
        for event in training.run():
            if isinstance(event, Progress) and event.stage == "encoding":
                bar.set_description_str(f"{model}, encoding {event.fraction:.0%} of the texts")
            elif isinstance(event, Progress):
                bar.desc = f"{model}, {event.stage}"
                bar.update(min(config.epochs - bar.n, event.epoch - 1 + event.fraction - bar.n))
            elif event.valid:
                bar.set_postfix(loss=event.loss, valid_mrr=event.valid["mrr"], refresh=False)
        bar.set_description_str(f"{model}, finishing")
        return completed(
            finish(training.result(), training.setup.device, config.refit, config.confidence)
        )


def refit(model: TrainedModel, device: str | torch.device = "auto") -> TrainedModel:
    """Train on briefly with valid and test, to answer from every fact and with a confidence."""
    return completed(finish(model, choose_device(device), refit=True, confidence=True))

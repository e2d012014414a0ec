"""Refusing a warm start at submission, rather than after its wait in the queue."""

from collections.abc import Mapping

from kgmodels.config import RunConfig, impossible
from kgmodels.training.warm_start import inherited_triples, takes_weights, warm_config
from kgmodels_api.state.services import Services
from kgmodels_store import tables
from kgmodels_store.runs import runs


def warm_settings(
    services: Services,
    dataset: tables.Dataset,
    start_from: int,
    stated: Mapping[str, str],
    overrides: Mapping[str, object],
) -> tuple[str, str, RunConfig]:
    """The run's model, recipe and settings. `stated` is what the request says of the first two."""
    with services.database.read() as session:
        run = runs.get_with_model(session, start_from)
    if stated.get("recipe", run.recipe) != run.recipe:
        raise impossible("recipe", f"a warm start keeps run {run.id}'s, {run.recipe}; leave it out")
    earlier = services.model_from_thread(start_from)
    model = stated.get("model", run.model)
    config = warm_config(model, run.recipe, overrides, dataset.stats, earlier.name, earlier.config)
    if takes_weights(config):
        inherited_triples(services.graphs.get_from_thread(dataset.id), earlier)
    return model, run.recipe, config

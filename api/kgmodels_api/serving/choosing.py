"""From a request's `run`, `dataset` and names to the loaded model that answers it."""

from collections.abc import Sequence
from typing import Annotated, Any

from anyio import to_thread
from pydantic import BaseModel, Field

from kgmodels.errors import AmbiguousNameError, UnknownNameError
from kgmodels.graph import Graph, Split
from kgmodels.model import TrainedModel
from kgmodels.prediction.predictor import Predictor
from kgmodels_api.http.facts import FactChanges
from kgmodels_api.state.answering import Answering
from kgmodels_store.errors import NotFoundError
from kgmodels_store.serving.serving import Candidate, Reason

NAMES_THAT_CHOOSE = 100

RunChoice = Annotated[
    str | None,
    Field(
        description="A run's id or alias. By default the champion, else the leader. An id answers "
        "from the facts that it was trained on, unless it is written as in `7@newest`."
    ),
]
DatasetChoice = Annotated[
    str | None,
    Field(description="An id, a name or `name@version`. By default the one that knows the names."),
]


class Answer(BaseModel):
    """What every answer of a model says of where it came from."""

    run: int = Field(description="The run that answered.")
    dataset: str
    dataset_version: int = Field(description="The version that the run was trained on.")
    facts_version: int = Field(description="The version whose facts it answered from.")
    pending_changes: int = Field(description="How many pending changes it answered from as well.")
    chosen_by: Reason = Field(
        description="Why that run: the request gave its id or an alias, or else it is the "
        "champion, or else it leads the newest version that has a succeeded run."
    )
    answers_from: list[Split] = Field(
        description="The splits whose facts it was given. The others are held out."
    )


def source(chosen: Candidate, predictor: Predictor) -> dict[str, Any]:
    """The fields of an `Answer`."""
    facts = {"facts_version": chosen.facts.version, "pending_changes": chosen.facts.count}
    return vars(chosen) | facts | {"answers_from": list(predictor.served)}


async def choose_model(
    services: Answering,
    run: str | None,
    dataset: str | None,
    entities: Sequence[str],
    relations: Sequence[str] = (),
    supposing: FactChanges | None = None,
) -> tuple[Candidate, TrainedModel]:
    """The model is at work on the facts that the request means, with any that it is `supposing`."""
    if supposing and (supposing.add or supposing.remove):
        supposing.check_limits(services)
        some = [*supposing.add, *supposing.remove][:NAMES_THAT_CHOOSE]
        entities = [*entities, *(name for fact in some for name in fact.names[::2])]
        chosen, model = await choose_model(services, run, dataset, entities, relations)
        return chosen, await to_thread.run_sync(supposing.applied_to, model)
    found = await services.candidates(run, dataset)
    try:
        one = found[0] if len(found) == 1 else await _knowing(services, found, entities, relations)
        return one, await services.model_of(one)
    except NotFoundError:
        if found == await services.candidates(run, dataset):
            raise
    # What was chosen has been deleted before it could be loaded, and something else answers now.
    return await choose_model(services, run, dataset, entities, relations)


async def _knowing(
    services: Answering,
    found: Sequence[Candidate],
    entities: Sequence[str],
    relations: Sequence[str],
) -> Candidate:
    graphs = [await services.graph_of(candidate.facts) for candidate in found]
    counts = [
        sum(e in graph.entities for e in entities) + sum(r in graph.relations for r in relations)
        for graph in graphs
    ]
    best = [index for index, count in enumerate(counts) if count == max(counts)]
    if len(best) == 1:
        return found[best[0]]  # If it lacks a name, its model says so, with near matches.
    names = [found[index].dataset for index in best]
    if max(counts) == len(entities) + len(relations):
        raise AmbiguousNameError(
            f"Several datasets know these names: {', '.join(names)}. Choose one with dataset=.",
            names,
        )
    raise await to_thread.run_sync(_unknown, [graphs[i] for i in best], names, entities, relations)


def _unknown(
    graphs: Sequence[Graph], names: Sequence[str], entities: Sequence[str], relations: Sequence[str]
) -> UnknownNameError:
    faults, suggestions = [], []
    for dataset, graph in zip(names, graphs, strict=True):
        wanted = [(graph.entities, "entity", name) for name in entities]
        wanted += [(graph.relations, "relation", name) for name in relations]
        vocabulary, kind, name = next(want for want in wanted if want[2] not in want[0])
        try:
            vocabulary.index(name, kind)
        except UnknownNameError as error:
            faults.append(f"In {dataset}: {error}")
            suggestions += error.suggestions
    return UnknownNameError(" ".join(faults), list(dict.fromkeys(suggestions)))

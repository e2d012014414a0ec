"""Facts in a request's body, to be stored or only supposed."""

from typing import Annotated

from pydantic import BaseModel, Field

from kgmodels.graph import Graph
from kgmodels.graph.changes import Changes
from kgmodels.model import TrainedModel
from kgmodels_api.http.deps import NO_NUL, check_limit
from kgmodels_api.state.answering import Answering

Name = Annotated[str, Field(min_length=1, pattern=NO_NUL, description="An id or a label.")]


class StatedFact(BaseModel, extra="forbid"):
    head: Name
    relation: Name
    tail: Name

    @property
    def names(self) -> tuple[str, str, str]:
        return self.head, self.relation, self.tail


class FactChanges(BaseModel, extra="forbid"):
    add: list[StatedFact] = Field([], description="A name that the graph lacks is something new.")
    remove: list[StatedFact] = []

    def check_limits(self, services: Answering) -> None:
        facts = [*self.add, *self.remove]
        check_limit(services, "The number of facts", len(facts), "max_batch_size")
        longest = max((len(name) for fact in facts for name in fact.names), default=0)
        check_limit(services, "The length of a name", longest, "max_name_length")

    def among(self, graph: Graph) -> Changes:
        add, remove = ([fact.names for fact in facts] for facts in (self.add, self.remove))
        return Changes.named(graph, add, remove)

    def applied_to(self, model: TrainedModel) -> TrainedModel:
        return model.changed(self.among(model.dataset))

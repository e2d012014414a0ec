"""Questions of several steps."""

from anyio import to_thread
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from kgmodels.model import TrainedModel
from kgmodels.prediction.multistep.answers import QueryAnswer
from kgmodels.prediction.multistep.tree import MOST_CONDITIONS, is_variable
from kgmodels_api.http.deps import Answerer, check_limit
from kgmodels_api.serving.batches import Batch, Triple
from kgmodels_api.serving.choosing import Answer, choose_model, source
from kgmodels_api.serving.confidence import UNLIKELY_HELP, are_unlikely

router = APIRouter(tags=["predictions"])


class Condition(Triple):
    negated: bool = Field(
        False, alias="not", description="Deny it, with the conditions that hang from it."
    )


class Conditions(BaseModel, extra="forbid"):
    find: str = Field("?x", description="The variable whose values are wanted.")
    where: list[Condition] = Field(
        description=f"Up to {MOST_CONDITIONS}, which make a tree. A head or tail that begins "
        "with `?` is a variable."
    )
    types: dict[str, str] = Field({}, description="The type that a variable must have.")
    k: int = Field(10, ge=1, description="How many answers.")
    novel: bool = Field(False, description="Leave out the answers that known facts prove.")

    def names(self) -> tuple[list[str], list[str]]:
        """The entities and the relations, by which a dataset is chosen."""
        some = self.where[:MOST_CONDITIONS]
        ends = [name for c in some for name in (c.head, c.tail) if not is_variable(name)]
        return ends, [condition.relation for condition in some]

    def answers(self, model: TrainedModel) -> list[QueryAnswer]:
        where = [condition.model_dump(by_alias=True) for condition in self.where]
        return model.query(self.find, where, self.k, self.types, self.novel)


class QueryRequest(Batch, Conditions):
    pass


class QueryAnswers(Answer):
    answers: list[QueryAnswer] = Field(
        description="Those that known facts prove, and then the others. Each kind by confidence."
    )
    estimated: bool = Field(
        description="Whether the run has no confidence, so that estimates from its scores stand in."
    )
    unlikely: bool = Field(description=UNLIKELY_HELP)


@router.post("/query", response_model=QueryAnswers)
async def answer_query(services: Answerer, asked: QueryRequest) -> Response:
    """The entities that meet several conditions, through known and predicted facts."""
    check_limit(services, "k", asked.k, "max_k")
    chosen, model = await choose_model(services, *asked.choice(), *asked.names(), supposing=asked)

    def answer() -> str:
        found = asked.answers(model)
        return QueryAnswers.model_construct(
            **source(chosen, model.predictor),
            answers=found,
            estimated=model.predictor.judge is None,
            unlikely=are_unlikely(each.confidence for each in found if not each.proofs),
        ).model_dump_json()

    return Response(await to_thread.run_sync(answer), media_type="application/json")

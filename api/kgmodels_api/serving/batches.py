"""Many questions in one request."""

from collections.abc import Sequence
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from kgmodels.model import TrainedModel
from kgmodels.prediction.predictor import Prediction
from kgmodels.prediction.scoring import ScoredTriple
from kgmodels_api.http.deps import NO_NUL, Answerer, check_limit
from kgmodels_api.http.facts import FactChanges
from kgmodels_api.serving.choosing import NAMES_THAT_CHOOSE, Answer, choose_model, source
from kgmodels_api.serving.confidence import UNLIKELY_HELP, are_unlikely
from kgmodels_api.state.answering import Answering
from kgmodels_store.serving.serving import Candidate

router = APIRouter(prefix="/predict", tags=["predictions"])

IdOrName = Annotated[str, Field(pattern=NO_NUL)] | int | None
Candidates = Annotated[
    Literal["all", "seen"] | list[str],
    Field(description="A list of names, or `seen` for the entities that train has in that role."),
]


class Question(BaseModel, extra="forbid"):
    head: str | None = None
    relation: str | None = None
    tail: str | None = None


class Triple(BaseModel, extra="forbid"):
    head: str
    relation: str
    tail: str


class Batch(FactChanges):
    """`add` and `remove` hold for this request only, and are stored nowhere."""

    run: IdOrName = Field(None, description="As for `GET /predict`.")
    dataset: IdOrName = Field(None, description="As for `GET /predict`.")

    def choice(self) -> tuple[str | None, str | None]:
        run, dataset = (None if value is None else str(value) for value in (self.run, self.dataset))
        return run, dataset


class Questions(Batch):
    queries: list[Question] = Field(min_length=1, description="Each gives two of the three.")
    k: int = Field(10, ge=1)
    novel: bool = Field(False, description="Leave out known facts.")
    candidates: Candidates = "all"
    type: str | None = Field(None, description="Only entities of this type.")


class Triples(Batch):
    triples: list[Triple] = Field(min_length=1)


class BatchPredictions(Answer):
    predictions: list[list[Prediction]] = Field(description="Per query, best first.")
    unlikely: list[bool] = Field(description=f"Per query. {UNLIKELY_HELP}")


class Scores(Answer):
    scores: list[ScoredTriple]


@router.post("/batch", response_model=BatchPredictions)
async def predict_batch(services: Answerer, asked: Questions) -> Response:
    """Answer each query as `GET /predict` would."""
    check_limit(services, "k times the queries", asked.k * len(asked.queries), "max_k")
    chosen, model = await _choose(services, asked, asked.queries)

    def answer() -> str:
        queries = [(query.head, query.relation, query.tail) for query in asked.queries]
        found = model.predict_many(queries, asked.k, asked.novel, asked.candidates, asked.type)
        unlikely = [are_unlikely(answer.confidence for answer in each) for each in found]
        return BatchPredictions.model_construct(
            **source(chosen, model.predictor), predictions=found, unlikely=unlikely
        ).model_dump_json()

    return Response(await to_thread.run_sync(answer), media_type="application/json")


@router.post("/score", response_model=Scores)
async def score_triples(services: Answerer, asked: Triples) -> Response:
    """Each triple's confidence, by which triples compare, and its raw score and tail's rank."""
    chosen, model = await _choose(services, asked, asked.triples)

    def answer() -> str:
        scores = model.score([(fact.head, fact.relation, fact.tail) for fact in asked.triples])
        fields = source(chosen, model.predictor)
        return Scores.model_construct(**fields, scores=scores).model_dump_json()

    return Response(await to_thread.run_sync(answer), media_type="application/json")


async def _choose(
    services: Answering, asked: Batch, items: Sequence[Question | Triple]
) -> tuple[Candidate, TrainedModel]:
    check_limit(services, "The batch's size", len(items), "max_batch_size")
    some = items[:NAMES_THAT_CHOOSE]
    entities = [name for item in some for name in (item.head, item.tail) if name is not None]
    relations = [item.relation for item in some if item.relation is not None]
    return await choose_model(services, *asked.choice(), entities, relations, supposing=asked)

"""One question in one request: the route that must be quickest."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any, Self

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from kgmodels.errors import QueryError
from kgmodels.prediction import questions
from kgmodels.prediction.predictor import Options, Prediction, Predictor
from kgmodels_api.http.deps import NO_NUL, Answerer, check_limit
from kgmodels_api.http.facts import FactChanges
from kgmodels_api.serving.choosing import Answer, DatasetChoice, RunChoice, choose_model, source
from kgmodels_api.serving.confidence import UNLIKELY_HELP, are_unlikely
from kgmodels_api.state.answering import Answering
from kgmodels_store.serving.serving import Candidate

MOST_IN_A_BATCH = 64
MOST_ANSWERS_IN_A_BATCH = 4096

Name = Annotated[str | None, Field(description="An id or a label.")]
Reference = Annotated[
    Annotated[str, Field(pattern=NO_NUL)] | None,
    BeforeValidator(
        lambda value: str(value) if isinstance(value, int) else value,
        json_schema_input_type=str | int | None,
    ),
]


class Asked(BaseModel, extra="forbid"):
    head: Name = None
    relation: Name = None
    tail: Name = None
    k: int = Field(10, ge=1, description="How many answers.")
    novel: bool = Field(False, description="Leave out known facts.")
    seen: bool = Field(False, description="Only entities that train has in that role.")
    candidate: list[str] | None = Field(None, description="Only these. Repeat it.")
    type: str | None = Field(None, description="Only entities of this type.")
    description: str | None = Field(
        None,
        max_length=2000,
        description="Says that the head or tail is new, and describes it. The run must read text.",
    )
    explain: bool = Field(False, description="Add the paths behind each answer.")
    run: RunChoice = None
    dataset: DatasetChoice = None


class AskedInBody(Asked, FactChanges):
    run: Reference = Field(None, description="As for `GET /predict`.")
    dataset: Reference = Field(None, description="As for `GET /predict`.")


class Predictions(Answer):
    predictions: list[Prediction] = Field(description="Best first.")
    unlikely: bool = Field(description=UNLIKELY_HELP)

    @classmethod
    def of(cls, chosen: Candidate, predictor: Predictor, found: list[Prediction]) -> Self:
        unlikely = are_unlikely(answer.confidence for answer in found)
        return cls(**source(chosen, predictor), predictions=found, unlikely=unlikely)


class DirectRoute(APIRoute):
    """FastAPI checks parameters one at a time, which takes longer than scoring a query."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()

        async def handle(request: Request) -> Response:
            given: dict[str, Any] = {"candidate": request.query_params.getlist("candidate") or None}
            for name, value in request.query_params.multi_items():
                if name != "candidate":
                    given[name] = [value] if name in given else value  # A repeat is refused.
            try:
                asked = Asked.model_validate(given)
            except ValidationError:
                return await usual(request)  # It words the refusal as for any other route.
            return await predict(request.state.services, asked)

        return handle


router = APIRouter(tags=["predictions"])


async def predict(services: Answerer, asked: Annotated[Asked, Query()]) -> Response:
    """Give two of `head`, `relation` and `tail`, and get the most plausible values of the third."""
    return await _predict(services, asked)


@router.post("/predict", response_model=Predictions)
async def predict_from_body(services: Answerer, asked: AskedInBody) -> Response:
    """As `GET /predict`, for more candidates than an address can hold, or to suppose facts.

    `add` and `remove` hold for this request only, and are stored nowhere.
    """
    return await _predict(services, asked, supposing=asked)


async def _predict(
    services: Answering, asked: Asked, supposing: FactChanges | None = None
) -> Response:
    check_limit(services, "k", asked.k, "max_k")
    entities = [name for name in (asked.head, asked.tail) if name is not None]
    relations = [] if asked.relation is None else [asked.relation]
    if len(entities) + len(relations) != 2:
        raise QueryError("Give exactly two of head, relation and tail.")
    if asked.seen and asked.candidate:
        raise QueryError("Give either seen or candidate, not both.")
    candidates = tuple(asked.candidate or ()) or ("seen" if asked.seen else "all")
    options = Options(asked.k, asked.novel, candidates, asked.explain, asked.type)
    run, dataset = asked.run, asked.dataset
    known = entities if asked.description is None else []
    chosen, model = await choose_model(services, run, dataset, known, relations, supposing)
    if asked.description is not None:
        query = asked.head, asked.relation, asked.tail
        question = questions.resolve_new(model.graph, query, asked.description)
        found = await to_thread.run_sync(model.predictor.answer_new, question, options)
        answer = Predictions.of(chosen, model.predictor, found)
        return Response(answer.model_dump_json(), media_type="application/json")
    body = await services.predictions.ask(
        # A list of candidates can be right for entities and wrong for relations.
        (chosen, model, options, asked.relation is None),
        partial(_answer, chosen, model.predictor, options),
        (asked.head, asked.relation, asked.tail),
        most=max(1, min(MOST_IN_A_BATCH, MOST_ANSWERS_IN_A_BATCH // asked.k)),
    )
    return Response(body, media_type="application/json")


router.add_api_route(
    "/predict", predict, response_model=Predictions, route_class_override=DirectRoute
)


def _answer(
    chosen: Candidate, predictor: Predictor, options: Options, queries: list[questions.Query]
) -> list[str | Exception]:
    """Names are looked up and answers written here, since either could hold up the event loop."""
    outcomes: dict[int, str | Exception] = {}
    resolved = {}
    for place, query in enumerate(queries):
        try:
            resolved[place] = questions.resolve(predictor.graph, query)
        except QueryError as error:
            outcomes[place] = error
    answers = predictor.answer(list(resolved.values()), options)
    for place, found in zip(resolved, answers, strict=True):
        outcomes[place] = Predictions.of(chosen, predictor, found).model_dump_json()
    return [outcomes[place] for place in range(len(queries))]

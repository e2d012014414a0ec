"""Questions to a trained model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from kgmodels.errors import QueryError
from kgmodels_client.connection import Resource
from kgmodels_client.encoding import given
from kgmodels_client.errors import ServiceError
from kgmodels_client.records import BatchPredictions, Predictions, Scores
from kgmodels_client.references import Candidates, DatasetRef, RunRef, key, listed

if TYPE_CHECKING:
    import polars as pl

ROLES = ("head", "relation", "tail")
# A request of this size is well within the service's default limits.
BATCH_SIZE = 2000
ANSWERS_PER_BATCH = 100_000
# By their repr, since pandas marks a gap with NaN, or with an NA that has no truth value.
EMPTY_CELLS = ("None", "nan", "<NA>")

Query = Sequence[str | None] | Mapping[str, str | None]
"""`(head, relation, tail)` with None for the part to predict, or a mapping with two of them."""
Rows: TypeAlias = "Iterable[Query] | pl.DataFrame"
Batch = TypeVar("Batch", BatchPredictions, Scores)


class Asking(Resource):
    """The client's questions. Without `run`, the champion answers, else the leader."""

    def predict(
        self,
        head: str | None = None,
        relation: str | None = None,
        tail: str | None = None,
        *,
        k: int = 10,
        novel: bool = False,
        candidates: Candidates = "all",
        type: str | None = None,
        explain: bool = False,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
    ) -> Predictions:
        """The best k answers for the part left out. `novel` leaves out known facts.

        `type` keeps the entities of that type.
        `explain` adds the paths behind each answer of an `evidence` run.
        """
        names = listed(candidates)
        if not names or (isinstance(names, str) and names not in ("all", "seen")):
            raise QueryError("candidates is all, seen, or a list of at least one name.")
        narrowing = {"seen": names == "seen"} if isinstance(names, str) else {"candidate": names}
        query: dict[str, object] = {"head": head, "relation": relation, "tail": tail, **narrowing}
        query |= {"k": k, "novel": novel, "type": type, "explain": explain}
        source = {"run": key(run), "dataset": key(dataset)}
        if isinstance(names, str):
            found = self._connection.get(Predictions, "/predict", **query, **source)
        else:  # An address holds only a few thousand characters.
            body = query | {name: str(value) for name, value in given(source).items()}
            found = self._connection.send(
                Predictions, "POST", "/predict", body=body, repeatable=True
            )
        triples = [
            {role: answer.entity if query[role] is None else query[role] for role in ROLES}
            for answer in found.predictions
        ]
        found._shortlist = {"triples": triples, **source}
        return found

    def predict_many(
        self,
        queries: "Rows",
        *,
        k: int = 10,
        novel: bool = False,
        candidates: Candidates = "all",
        type: str | None = None,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> BatchPredictions:
        """`predict` for any number of queries, or for a data frame's rows. One run answers all."""
        body: dict[str, object] = {"k": k, "novel": novel, "candidates": listed(candidates)}
        body |= {"type": type, "run": key(run), "dataset": key(dataset)}
        size = min(batch_size, ANSWERS_PER_BATCH // max(k, 1))
        path, queries = "/predict/batch", [_by_role(row) for row in _rows(queries)]
        parts = [*self._in_batches(BatchPredictions, path, "queries", queries, size, body)]
        answers = [found for part in parts for found in part.predictions]
        unlikely = [flag for part in parts for flag in part.unlikely]
        whole = {"queries": queries, "predictions": answers, "unlikely": unlikely}
        return parts[0].model_copy(update=whole)

    def score(
        self,
        triples: "Rows",
        *,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> Scores:
        """Each triple's confidence, by which triples compare, and its raw score and tail's rank."""
        body = {"run": key(run), "dataset": key(dataset)}
        parts = [*self._in_batches(Scores, "/predict/score", "triples", triples, batch_size, body)]
        return parts[0].model_copy(update={"scores": [s for part in parts for s in part.scores]})

    def nearest(
        self,
        entity: str,
        *,
        k: int = 10,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
    ) -> Predictions:
        """The entities whose vectors have the highest cosine similarity to this one's."""
        return self._connection.get(
            Predictions, "/api/nearest", entity=entity, k=k, run=key(run), dataset=key(dataset)
        )

    def _in_batches(
        self,
        kind: type[Batch],
        path: str,
        field: str,
        rows: "Rows",
        size: int,
        body: Mapping[str, object],
    ) -> Iterator[Batch]:
        items, size = [_by_role(row) for row in _rows(rows)], max(size, 1)
        if not items:
            raise QueryError(f"There are no {field}. Give at least one.")
        for start in range(0, len(items), size):
            asked = {**body, field: items[start : start + size]}
            try:
                part = self._connection.send(kind, "POST", path, body=asked, repeatable=True)
            except ServiceError as error:
                if start:
                    error.args = (f"After the first {start:,} {field}: {error}",)
                raise
            # The leader or an alias may change between two requests.
            body = {**body, "run": part.run}
            yield part


def _rows(rows: Any) -> Iterable[Query]:
    """A Polars or pandas frame's rows, by its columns named head, relation and tail."""
    if not hasattr(rows, "columns"):
        return list(rows)
    columns = {role: rows[role].to_list() for role in ROLES if role in rows.columns}
    if len(columns) < 2:
        raise QueryError("Name the frame's columns head, relation and tail.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _by_role(row: Query) -> dict[str, str]:
    if not isinstance(row, Mapping):
        if isinstance(row, str) or len(row) != len(ROLES):
            raise QueryError(f"Each row must be (head, relation, tail), unlike {row!r}.")
        row = dict(zip(ROLES, row, strict=True))
    return {role: str(name) for role, name in row.items() if repr(name) not in EMPTY_CELLS}

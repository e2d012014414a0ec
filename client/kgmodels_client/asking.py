"""Questions to a trained model."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from kgmodels.errors import QueryError
from kgmodels_client.connection import Resource
from kgmodels_client.errors import ServiceError
from kgmodels_client.records import BatchPredictions, Predictions, Scores
from kgmodels_client.references import Candidates, DatasetRef, RunRef, key, listed
from kgmodels_client.rows import ROLES, Rows, by_role, whole_facts

# A request of this size is well within the service's default limits.
BATCH_SIZE = 2000
ANSWERS_PER_BATCH = 100_000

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
        description: str | None = None,
        explain: bool = False,
        add: "Rows" = (),
        remove: "Rows" = (),
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
    ) -> Predictions:
        """The best k answers for the part left out. `novel` leaves out known facts.

        `type` keeps the entities of that type. With `description`, the entity that you give is new.
        `explain` adds the paths behind each answer of an `evidence` run.
        `add` and `remove` are facts that hold for this question only, and are stored nowhere.
        """
        names = listed(candidates)
        if not names or (isinstance(names, str) and names not in ("all", "seen")):
            raise QueryError("candidates is all, seen, or a list of at least one name.")
        narrowing = {"seen": names == "seen"} if isinstance(names, str) else {"candidate": names}
        query: dict[str, object] = {"head": head, "relation": relation, "tail": tail, **narrowing}
        query |= {"k": k, "novel": novel, "type": type, "explain": explain}
        query["description"] = description
        supposed = _supposed(add, remove)
        source = {"run": key(run), "dataset": key(dataset), **supposed}
        if isinstance(names, str) and not supposed:
            found = self._connection.get(Predictions, "/predict", **query, **source)
        else:  # An address holds only a few thousand characters.
            body = query | source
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
        add: "Rows" = (),
        remove: "Rows" = (),
        batch_size: int = BATCH_SIZE,
    ) -> BatchPredictions:
        """`predict` for any number of queries, or for a data frame's rows. One run answers all."""
        body: dict[str, object] = {"k": k, "novel": novel, "candidates": listed(candidates)}
        body |= {"type": type, "run": key(run), "dataset": key(dataset), **_supposed(add, remove)}
        size = min(batch_size, ANSWERS_PER_BATCH // max(k, 1))
        path, queries = "/predict/batch", by_role(queries)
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
        add: "Rows" = (),
        remove: "Rows" = (),
        batch_size: int = BATCH_SIZE,
    ) -> Scores:
        """Each triple's confidence, by which triples compare, and its raw score and tail's rank."""
        body = {"run": key(run), "dataset": key(dataset), **_supposed(add, remove)}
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
        items, size = by_role(rows), max(size, 1)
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
            has_moved = part.pending_changes or part.facts_version != part.dataset_version
            body = {**body, "run": f"{part.run}@newest" if has_moved else part.run}
            yield part


def _supposed(add: "Rows", remove: "Rows") -> dict[str, object]:
    facts = {"add": whole_facts(add), "remove": whole_facts(remove)}
    return {name: some for name, some in facts.items() if some}

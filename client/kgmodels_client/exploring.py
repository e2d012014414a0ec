"""Questions of several steps, and what a model says of one entity or one triple."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from kgmodels.errors import QueryError
from kgmodels_client.connection import Resource
from kgmodels_client.records import Explained, QueryAnswers
from kgmodels_client.references import DatasetRef, RunRef, key
from kgmodels_client.rows import ROLES
from kgmodels_client.schemas import Entity

Condition = Sequence[str] | Mapping[str, str | bool]
"""`(head, relation, tail)`, `("not", head, relation, tail)`, or a mapping with such keys."""


class Exploring(Resource):
    def query(
        self,
        find: str,
        where: Iterable[Condition],
        *,
        k: int = 10,
        types: Mapping[str, str] | None = None,
        novel: bool = False,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
    ) -> QueryAnswers:
        """The best k values of the variable `find`: first those that known facts prove.

        A name that begins with ? is a variable. `novel` leaves out the proven answers.
        """
        conditions = [_by_role(condition) for condition in where]
        question = {"find": find, "where": conditions, "types": types or {}, "k": k, "novel": novel}
        choice = {"run": key(run), "dataset": key(dataset)}
        body = question | choice
        found = self._connection.send(QueryAnswers, "POST", "/query", body=body, repeatable=True)
        found._shortlist = {"query": question, **choice}
        return found

    def entity(
        self,
        entity: str,
        *,
        k: int = 10,
        per_relation: int = 50,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
    ) -> Entity:
        """Its types, text, attributes, known and k likeliest missing facts, and k similar ones."""
        query = {"entity": entity, "k": k, "per_relation": per_relation}
        choice = {"run": key(run), "dataset": key(dataset)}
        return self._connection.get(Entity, "/api/entity", **query, **choice)

    def explain(
        self,
        head: str,
        relation: str,
        tail: str,
        *,
        side: Literal["head", "tail"] = "tail",
        k: int = 10,
        run: RunRef | None = None,
        dataset: DatasetRef | None = None,
    ) -> Explained:
        """Any triple's confidence, its paths, and up to k new answers that outrank its `side`."""
        query = {"head": head, "relation": relation, "tail": tail, "side": side, "k": k}
        choice = {"run": key(run), "dataset": key(dataset)}
        return self._connection.get(Explained, "/api/explain", **query, **choice)


def _by_role(condition: Condition) -> Mapping[str, object]:
    match condition:
        case Mapping():
            return condition
        case [_, _, _]:
            return dict(zip(ROLES, condition, strict=True))
        case ["not", *parts] if len(parts) == len(ROLES):
            return {**_by_role(parts), "not": True}
    raise QueryError(f"A condition is (head, relation, tail), unlike {condition!r}.")

from typing import Literal

from kgmodels_client.connection import Resource
from kgmodels_client.encoding import given
from kgmodels_client.references import DatasetRef, RunRef, address, key
from kgmodels_client.rows import Rows, whole_facts
from kgmodels_client.schemas import Acceptance, Decision, Decisions
from kgmodels_client.sources import Source, parts

Verdict = Literal["accepted", "rejected"]
DecisionList = list[Decision]


class Reviews(Resource):
    """`client.reviews`: decisions on predicted facts.

    `run` is the one that proposed them: by default the champion, else the leader.
    """

    def accept(
        self,
        dataset: DatasetRef,
        facts: "Rows",
        note: str | None = None,
        *,
        run: RunRef | None = None,
    ) -> DecisionList:
        """They become live facts, and never enter valid or test."""
        return self._decide(dataset, facts, "accepted", note, run)

    def reject(
        self,
        dataset: DatasetRef,
        facts: "Rows",
        note: str | None = None,
        *,
        run: RunRef | None = None,
    ) -> DecisionList:
        """They are not proposed again, and are false triples for later runs."""
        return self._decide(dataset, facts, "rejected", note, run)

    def upload(
        self, dataset: DatasetRef, table: Source, *, run: RunRef | None = None
    ) -> DecisionList:
        """From a file or frame of `head`, `relation`, `tail`, `review` and perhaps `note`."""
        path, form = address("/api/datasets/{}/reviews/file", dataset), given({"run": key(run)})
        with parts({"file": table}) as files:
            return self._connection.send(Decisions, "POST", path, data=form, files=files).decisions

    def undo(self, dataset: DatasetRef, decision: Decision | int) -> None:
        self._connection.json("DELETE", address("/api/datasets/{}/reviews/{}", dataset, decision))

    def acceptance(self, run: RunRef) -> Acceptance:
        """How many of a run's reviewed proposals were accepted, in all and by confidence."""
        return self._connection.get(Acceptance, address("/api/runs/{}/acceptance", run))

    def list(
        self,
        dataset: DatasetRef,
        limit: int | None = None,
        *,
        verdict: Verdict | None = None,
        created_by: str | None = None,
    ) -> DecisionList:
        """Latest first."""
        path = address("/api/datasets/{}/reviews", dataset)
        return self._connection.items(Decision, path, limit, verdict=verdict, created_by=created_by)

    def _decide(
        self,
        dataset: DatasetRef,
        facts: "Rows",
        verdict: Verdict,
        note: str | None,
        run: RunRef | None,
    ) -> DecisionList:
        decisions = [{**fact, "verdict": verdict, "note": note} for fact in whole_facts(facts)]
        path = address("/api/datasets/{}/reviews", dataset)
        body = {"decisions": decisions, "run": key(run)}
        return self._connection.send(Decisions, "POST", path, body=body, repeatable=True).decisions

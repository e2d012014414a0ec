"""The figures behind a promotion, which both its answer and its refusal carry."""

from pydantic import BaseModel, Field

from kgmodels.significance import PairedTest
from kgmodels_store.errors import ConflictError


class Verdict(BaseModel):
    """A run against an alias's present one. MRRs are filtered, over both sides."""

    present_run: int
    run: int
    dataset_version: int = Field(description="The newer of their versions. Both ranked on that.")
    triples: int = Field(description="Validation triples that neither was trained on.")
    present_mrr: float
    mrr: float
    test: PairedTest
    better: bool = Field(description="The MRR is higher, and by more than noise.")

    def __str__(self) -> str:
        test = self.test
        if not test.significant:
            finding = "is within noise of"
        else:
            finding = "beats" if self.better else "is worse than"
        p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
        return (
            f"Run {self.run} {finding} run {self.present_run}: MRR {self.mrr:.4f} against "
            f"{self.present_mrr:.4f} on {self.triples:,} validation triples, {p_value}."
        )


class NotBetterError(ConflictError):
    """`verdict` is None if the two runs could not be tested."""

    def __init__(self, message: str, verdict: Verdict | None = None) -> None:
        super().__init__(message)
        self.verdict = verdict

"""Which settings mattered, by PED-ANOVA (Watanabe, Bansal and Hutter 2023)."""

from collections import Counter
from collections.abc import Mapping, Sequence

from kgmodels.sweeps.spaces import Space
from kgmodels.sweeps.studies import Outcome, as_trial, study_of

_FEWEST_OUTCOMES = 6
_FEWEST_BEST = 6


def importances(spaces: Mapping[str, Space], outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Each setting's share in setting the best trials apart, largest first. Empty if too early."""
    known = [outcome for outcome in outcomes if outcome.valid_mrr is not None]
    per_model = Counter(outcome.point.model for outcome in known)
    known = [outcome for outcome in known if per_model[outcome.point.model] > 1]
    if len(known) < _FEWEST_OUTCOMES:
        return {}
    values = sorted((outcome.valid_mrr or 0.0 for outcome in known), reverse=True)
    best = max(len(known) // 10, min(_FEWEST_BEST, len(known) // 3))
    if values[best] == values[-1]:  # Ties would make every trial one of the best.
        return {}
    # This imports scikit-learn where that is installed, which would double the service's start-up.
    from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

    model: Space = {"model": list(spaces)} if len(spaces) > 1 else {}
    study = study_of(as_trial(outcome, model | spaces[outcome.point.model]) for outcome in known)
    evaluator = PedAnovaImportanceEvaluator(target_quantile=best / len(known))
    return get_param_importances(study, evaluator=evaluator)

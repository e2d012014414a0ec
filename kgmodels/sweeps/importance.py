"""Which settings mattered: the model by its share of the variance, the others by PED-ANOVA.

PED-ANOVA (Watanabe, Bansal and Hutter 2023) sees only which trials are best, and not by how much.
Over several models it would rate chance differences within the best model above any gap between
the models, so it is applied to one model at a time.

PED-ANOVA measures how far a setting's values among the best configurations differ from its values
among all that were tried. The best, in TPE's order, are a tenth, or six if that is more, but at
most a third. `model` gets the share of the variance in validation MRR that lies between the models'
means. There a failed trial counts as 0, and a pruned one with the MRR that it was on course for:
its own, raised by the factor that the model's finished trials gained after that epoch.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, pvariance

from kgmodels.sweeps.spaces import Space
from kgmodels.sweeps.studies import Outcome, as_trial, study_of

_FEWEST_OUTCOMES = 6
_FEWEST_BEST = 6


def importances(spaces: Mapping[str, Space], outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Each setting's share in setting the trials apart, largest first. Empty if too early.

    A pruned outcome's MRR should be what it was on course for, since it is set beside final ones.
    """
    by_model = defaultdict(list)
    for outcome in outcomes:
        if outcome.valid_mrr is not None:
            by_model[outcome.point.model].append(outcome)
    if sum(map(len, by_model.values())) < _FEWEST_OUTCOMES:
        return {}
    # Every model weighs the same, however many trials the sampler has given it.
    variances: defaultdict[str, float] = defaultdict(float)
    means = []
    for model, its_own in by_model.items():
        mrrs = [outcome.valid_mrr or 0.0 for outcome in its_own]
        means.append(fmean(mrrs))
        for name, share in _within_model(spaces[model], its_own).items():
            variances[name] += share * pvariance(mrrs) / len(by_model)
    if len(means) > 1:
        variances["model"] = pvariance(means)
    total = sum(variances.values())
    return {name: part / total for name, part in Counter(variances).most_common() if total > 1e-18}


def _within_model(space: Space, outcomes: Sequence[Outcome]) -> dict[str, float]:
    # The evaluator leaves out pruned trials, so each is given its place in the order as its value.
    places = {merit: place for place, merit in enumerate(sorted({o.merit for o in outcomes}))}
    ranked = [Outcome(outcome.point, places[outcome.merit]) for outcome in outcomes]
    if len(places) < 2:
        return {}
    # This imports scikit-learn where that is installed, which would double the service's start-up.
    from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

    best = max(1, len(ranked) // 10, min(_FEWEST_BEST, len(ranked) // 3))
    # A tie with the worst would make every trial one of the best.
    best = min(best, sum(outcome.valid_mrr != 0 for outcome in ranked))
    quantile = (best - 0.5) / len(ranked)  # The evaluator rounds the count up.
    evaluator = PedAnovaImportanceEvaluator(target_quantile=quantile)
    study = study_of(as_trial(outcome, space) for outcome in ranked)
    return get_param_importances(study, evaluator=evaluator)

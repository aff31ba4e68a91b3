"""The plain comparison, which is the effect if nothing confounds it."""

import numpy as np
from scipy.special import ndtri

from ancestral.effects.estimation.estimate import Estimate, student_interval
from ancestral.effects.estimation.estimators import slope
from ancestral.effects.estimation.study import Study


def difference(study: Study) -> Estimate:
    """The difference in means, or the simple slope for a continuous treatment."""
    if not study.levels:
        return slope(study.treatment, study.outcome)
    control, treated = (study.outcome[arm].mean() for arm in study.arms)
    residuals = study.outcome - np.where(study.arms[1], treated, control)
    rows = np.where(study.arms[1], study.arms[1].sum(), study.arms[0].sum())
    influence = (2 * study.treatment - 1) * residuals / np.sqrt(rows * (rows - 1.0))
    leverage = np.sqrt(residuals @ residuals * np.sum(1.0 / rows**2))
    return Estimate(float(treated - control), influence, 0.0, float(leverage))


def difference_interval(study: Study, estimate: Estimate, level: float) -> tuple[float, float]:
    """Welch's interval for means, and Newcombe's for risks: both hold in small groups."""
    if not study.levels or not (study.has_binary_outcome or estimate.standard_error):
        return estimate.interval(level)
    if study.subjects is not None and estimate.standard_error:
        return estimate.interval(level)
    groups = [study.outcome[arm] for arm in study.arms]
    if study.has_binary_outcome:
        control, treated = (_wilson_margins(group, level) for group in groups)
        below, above = np.hypot(treated, control[::-1]).tolist()
        return estimate.value - below, estimate.value + above
    unsure = sum((group.var(ddof=1) / len(group)) ** 2 / (len(group) - 1) for group in groups)
    error = estimate.standard_error
    return student_interval(estimate.value, error, error**4 / unsure, level)


def _wilson_margins(events: np.ndarray, level: float) -> np.ndarray:
    """How far below and above the observed risk its score interval reaches."""
    risk, pull = events.mean(), ndtri((1 + level) / 2) ** 2 / len(events)
    centre = (risk + pull / 2) / (1 + pull)
    half = np.sqrt(pull * risk * (1 - risk) + pull**2 / 4) / (1 + pull)
    return np.array([risk - centre + half, centre + half - risk])

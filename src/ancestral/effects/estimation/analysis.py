"""From a study to its effect: run the chosen estimator, and gather the diagnostics."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ancestral.core.checks import check_seed
from ancestral.core.errors import InputError, unknown_name
from ancestral.effects.estimation import estimators
from ancestral.effects.estimation.clusters import by_subject
from ancestral.effects.estimation.estimate import Estimate
from ancestral.effects.estimation.estimators import Settings
from ancestral.effects.estimation.overlap import TARGET_ARM, Overlap, Weights, continuous_overlap
from ancestral.effects.estimation.regression import expit, fit_plain
from ancestral.effects.estimation.sensitivity import Sensitivity
from ancestral.effects.estimation.study import Study
from ancestral.effects.estimation.unadjusted import difference, difference_interval

METHODS = ("doubly-robust", "standardization", "weighting", "difference")
_FALSE_DOUBTS = 0.001
Diagnosed = tuple[Estimate, Overlap, pd.DataFrame]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """An effect in the user's units: treated minus control, or the change for a unit of treatment.

    `treated` and `control` are None for a continuous treatment, and `event` for a continuous
    outcome. `balance` has a row for each covariate column, `before` and `after` adjustment."""

    treatment: str
    outcome: str
    treated: str | None
    control: str | None
    event: str | None
    estimand: str
    method: str
    adjust: tuple[str, ...]
    mediators: tuple[str, ...]
    estimate: float
    interval: tuple[float, float]
    level: float
    standard_error: float
    unadjusted: float
    unadjusted_interval: tuple[float, float]
    rows: int
    doses: pd.Series
    overlap: Overlap
    balance: pd.DataFrame
    sensitivity: Sensitivity | None
    notes: tuple[str, ...]


def analyse(study: Study, settings: Settings, front_door: bool = False) -> Analysis:
    """With `front_door`, the study's covariates are mediators."""
    _check(study, settings)
    if not study.terms:
        settings = replace(settings, method="difference")
    plain = difference(study)
    estimate, overlap, balance = (
        _front_door(study, settings, plain) if front_door else _diagnosed(study, settings)
    )
    estimate = by_subject(estimate, study, settings.method != "difference")
    plain = by_subject(plain, study, is_adjusted=False)
    plain_interval = difference_interval(study, plain, settings.level)
    interval = (
        plain_interval if settings.method == "difference" else estimate.interval(settings.level)
    )
    bound = 1 if study.has_binary_outcome and study.levels else np.inf
    value, low, high, raw, raw_low, raw_high = np.clip(
        np.array([estimate.value, *interval, plain.value, *plain_interval]) * study.unit,
        -bound,
        bound,
    ).tolist()
    sources = tuple(dict.fromkeys(str(term.source) for term in study.terms))
    sensitivity = Sensitivity.of(value, (low, high), estimate.leverage * study.unit)
    return Analysis(
        treatment=str(study.roles.treatment),
        outcome=str(study.roles.outcome),
        treated=study.levels[1] if study.levels else None,
        control=study.levels[0] if study.levels else None,
        event=study.event,
        estimand=settings.estimand if study.levels else "slope",
        method=settings.method,
        adjust=() if front_door or settings.method == "difference" else sources,
        mediators=sources if front_door else (),
        estimate=value,
        interval=(low, high),
        level=settings.level,
        standard_error=estimate.standard_error * study.unit,
        unadjusted=raw,
        unadjusted_interval=(raw_low, raw_high),
        rows=len(study.outcome),
        doses=pd.Series(study.treatment, study.index),
        overlap=overlap,
        balance=balance,
        sensitivity=None if front_door else sensitivity,
        notes=(*study.notes, *_warnings(settings, overlap), *_doubts(study, settings)),
    )


def _check(study: Study, settings: Settings) -> None:
    method = settings.method
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    if settings.estimand not in TARGET_ARM:
        raise unknown_name("estimand", settings.estimand, TARGET_ARM)
    if not (isinstance(settings.level, float) and 0 < settings.level < 1):
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {settings.level!r}.")
    if method == "difference" and study.terms and not settings.randomized:
        raise InputError("A plain difference adjusts for nothing. Use it for randomised data only.")
    if method == "doubly-robust" and study.terms and study.subjects is not None:
        raise InputError(
            "With several rows for a subject, the default method would learn the subjects instead "
            "of the covariates. Use method 'standardization', which is linear in them and in "
            "those named in `squared`; or give one row for each subject."
        )
    if not study.levels and (method == "weighting" or settings.estimand != "ate"):
        raise InputError(
            f"{study.roles.treatment!r} is continuous, so it has no groups to weight or to average "
            "over. Keep the default method and estimand, or name `treated` and `control` levels."
        )
    if method != "doubly-robust" and (settings.learner, settings.treatment_learner) != (None, None):
        raise InputError(f"Only the doubly-robust method takes a learner; {method} does not.")
    if settings.modifiers is not None and (method != "standardization" or not study.levels):
        raise InputError("`modifiers` is for standardization with two treatment levels only.")
    for name in set(settings.modifiers or ()).difference(study.roles.covariates):
        raise InputError(f"The modifier {name!r} must also be adjusted for.")
    check_seed(settings.seed)
    if study.terms and method != "difference" and settings.learner is None:
        estimators.check_room(study, settings)


def _diagnosed(study: Study, settings: Settings) -> Diagnosed:
    if not study.levels:
        estimate, left = _for_dose(study, settings)
        return estimate, *continuous_overlap(study, left)
    estimate, weights = _for_arms(study, settings)
    return estimate, weights.overlap(), weights.balance()


def _for_dose(study: Study, settings: Settings) -> tuple[Estimate, np.ndarray]:
    if settings.method == "difference":
        return difference(study), study.treatment
    if settings.method == "standardization":
        return estimators.linear_slope(study)
    return estimators.cross_fitted_slope(study, settings)


def _for_arms(study: Study, settings: Settings) -> tuple[Estimate, Weights]:
    if settings.method == "difference":
        even = np.full(len(study.outcome), study.treatment.mean())
        return difference(study), Weights(study, even, settings.estimand, capped=False)
    if settings.method == "doubly-robust":
        return estimators.doubly_robust(study, settings)
    fit = fit_plain(study.design, study.treatment, binary=True)
    weights = Weights(
        study, expit(study.design @ fit.coefficients), settings.estimand, capped=False
    )
    weights.check()
    if settings.method == "weighting":
        return estimators.weighting(weights, fit), weights
    return estimators.standardization(weights, settings.modifiers), weights


def _front_door(study: Study, settings: Settings, plain: Estimate) -> Diagnosed:
    """The mediators carry all of the effect, so the difference left at equal mediators is the
    confounding. The front-door formula subtracts it, as averaged over the other arm's mediators."""
    share = study.treatment.mean()
    parts = {"ate": {"att": 1 - share, "atc": share}, "att": {"atc": 1}, "atc": {"att": 1}}
    value, influence, allowance = plain.value, plain.influence, 0.0
    for estimand, weight in (parts[settings.estimand] if study.levels else {"ate": 1}).items():
        bias, overlap, balance = _diagnosed(study, replace(settings, estimand=estimand))
        value -= weight * bias.value
        influence = influence - weight * bias.influence
        allowance += weight * bias.allowance
        if study.levels and settings.estimand == "ate":  # The arms' shares are estimates too.
            sign = 1 if estimand == "att" else -1
            influence += sign * bias.value * (study.treatment - share) / len(influence)
    return Estimate(value, influence, allowance), overlap, balance


def _doubts(study: Study, settings: Settings) -> list[str]:
    """Whether a covariate follows a randomised treatment more closely than chance allows."""
    if not (settings.randomized and study.terms) or study.subjects is not None:
        return []
    treatment = (study.treatment - study.treatment.mean()) / study.treatment.std()
    products = study.covariates * treatment[:, None]
    scores = np.abs(products.sum(axis=0)) / np.linalg.norm(products, axis=0)
    if scores.max() < -ndtri(_FALSE_DOUBTS / (2 * len(scores))):
        return []
    return [
        f"{study.terms[scores.argmax()].source!r} goes with the treatment more than chance allows. "
        "Either the treatment was not randomised, or it affects that covariate."
    ]


def _warnings(settings: Settings, overlap: Overlap) -> list[str]:
    if not overlap.is_weak:
        return []
    if overlap.variation_left is not None:
        return [
            f"Weak overlap: the covariates explain {1 - overlap.variation_left:.1%} of the dose."
        ]
    advice = " The effect on the treated (estimand att) may be surer." * (
        settings.estimand == "ate"
    )
    return [
        f"Weak overlap: {overlap.unsupported:.0%} of the rows have almost no counterpart in the "
        f"other group. The estimate extrapolates to them, and the interval is widened.{advice}"
    ]

"""Intervals where one subject, or cluster, gives several rows."""

from dataclasses import replace

import numpy as np

from ancestral.core.errors import InputError
from ancestral.effects.estimation.estimate import Estimate
from ancestral.effects.estimation.study import Study

_LEAST_FREEDOM = 2


def by_subject(estimate: Estimate, study: Study, is_adjusted: bool) -> Estimate:
    """The same estimate with one influence for each subject, since only those are independent.

    A column that varies between subjects, not within them, uses up one of them. A covariate does
    so in each arm.
    """
    if (subjects := study.subjects) is None:
        return estimate
    count = subjects.max() + 1
    used = 1 + _share_between(study.treatment, subjects)
    for column in study.covariates.T if is_adjusted else ():
        used += (2 if study.levels else 1) * _share_between(column, subjects)
    in_arms = [len(np.unique(subjects[arm])) for arm in study.arms if study.levels]
    if min([count - used, *in_arms]) < _LEAST_FREEDOM:
        raise InputError(
            f"{count} subjects are too few to show how much subjects differ: each group needs at "
            "least 2, and more for each covariate. Give more, or adjust for less."
        )
    sums = np.bincount(subjects, estimate.influence)
    return replace(estimate, influence=sums * np.sqrt(count / (count - used)))


def _share_between(values: np.ndarray, subjects: np.ndarray) -> float:
    centred = values - values.mean()
    between = np.bincount(subjects, centred) ** 2 @ (1 / np.bincount(subjects))
    return float(between / (centred @ centred))

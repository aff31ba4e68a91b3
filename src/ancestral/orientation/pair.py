"""A pair of columns in a form that depends on neither units, signs nor the order of the rows."""

import numpy as np

from ancestral.orientation.regression import standardised

_SYMMETRIC = 1e-5


def canonical(cause: np.ndarray, effect: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Both standardised with the longer tail on the right, and the rows in a seeded order."""
    cause, effect = standardised(cause), standardised(effect)
    cause = cause * _sign(cause**3, cause * effect**2, cause * effect * np.mean(effect**3))
    effect = effect * _sign(effect**3, effect * cause)
    order = np.lexsort((effect, cause))[np.random.default_rng(seed).permutation(len(cause))]
    return cause[order], effect[order]


def _sign(*moments: np.ndarray) -> float:
    means = (moment.mean() for moment in moments)
    return next((np.sign(mean) for mean in means if abs(mean) > _SYMMETRIC), 1.0)


def unrounded(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread equal values over the interval that they were rounded from, and standardise.

    Otherwise the stripes that rounding leaves in the residuals would count as dependence.
    """
    levels, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    shifts = rng.uniform(-0.5, 0.5, len(values))
    if len(levels) == 1:
        return standardised(shifts)
    gaps = np.diff(levels)
    step = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) * (counts > 1)
    return standardised(values + step[level] * shifts)

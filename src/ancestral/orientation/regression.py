"""Smooth regression of one variable on another, in time linear in the rows.

A curve is a straight line plus cosines, whose coefficients are shrunk more the faster they wave.
That approximates a smoothing spline. Marginal likelihood chooses how much to shrink.
"""

from dataclasses import dataclass

import numpy as np

_WAVES = 24
_WIDTH_WAVES = 10
_UNPENALISED = 2
_PENALTIES = np.logspace(-11, 1, 37)
_ROUNDS = 3
_TAIL_WEIGHT = 6.0  # Student's degrees of freedom: a lone outlier cannot bend the curve.
LEAST_NOISE = 1e-4
"""In standard deviations of the effect. Below it, residuals show the fit's error, not noise."""


@dataclass(frozen=True)
class Fit:
    """effect = centre + width * noise, for each row. `freedom` counts effective parameters."""

    centre: np.ndarray
    width: np.ndarray
    noise: np.ndarray
    freedom: float


def standardised(values: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1 along the last axis; 0 where the values are constant."""
    centred = values - values.mean(axis=-1, keepdims=True)
    centred /= np.abs(centred).max(axis=-1, keepdims=True).clip(1e-300)  # Squares could overflow.
    return centred / centred.std(axis=-1, keepdims=True).clip(1e-300)


def orthonormal(rows: np.ndarray, negligible: float = 1e-9) -> np.ndarray:
    """Rows that span the same space, less directions with a negligible share of the largest."""
    sizes, axes = np.linalg.eigh(rows @ rows.T)
    is_kept = sizes > negligible * sizes.max(initial=0)
    return (axes[:, is_kept] / np.sqrt(sizes[is_kept])).T @ rows


def quantiles(values: np.ndarray) -> np.ndarray:
    """Each value's rank as a share within (0, 1). Equal values share their middle rank."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[level]


def cosines(position: np.ndarray, count: int) -> np.ndarray:
    """Row k is cos((k + 1) pi position), by Chebyshev's recurrence."""
    waves = np.ones((count + 1, len(position)))
    waves[1] = np.cos(np.pi * position)
    double = 2 * waves[1]
    for k in range(2, count + 1):
        waves[k] = double * waves[k - 1] - waves[k - 2]
    return waves[1:]


def curve_basis(cause: np.ndarray, waves: int = _WAVES) -> np.ndarray:
    """Rows for a constant, the standardised cause and the cosines."""
    # Ranks put the detail where the rows are; the range keeps some for the tails.
    position = 0.3 * quantiles(cause) + 0.7 * (cause - cause.min()) / np.ptp(cause)
    decay = np.arange(1, waves + 1)[:, None] ** 2.0
    return np.vstack([np.ones_like(cause), cause, cosines(0.1 + 0.8 * position, waves) / decay])


def smooth(basis: np.ndarray, target: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """The coefficients of the weighted, penalised regression, and its effective parameters."""
    rows = len(target)
    weighted = basis * (weight / weight.sum())
    gram, moments = weighted @ basis.T, weighted @ target
    line, waves = slice(_UNPENALISED), slice(_UNPENALISED, None)
    to_line = np.linalg.inv(gram[line, line] + 1e-12 * np.eye(_UNPENALISED))
    straight, overlap = to_line @ moments[line], to_line @ gram[line, waves]
    sizes, axes = np.linalg.eigh(gram[waves, waves] - gram[waves, line] @ overlap)
    pulls = (moments[waves] - gram[waves, line] @ straight) @ axes
    damped = sizes.clip(0) + _PENALTIES[:, None]
    around_line = np.average((target - straight @ basis[line]) ** 2, weights=weight)
    misfit = (around_line - (pulls**2 / damped).sum(axis=1)).clip(LEAST_NOISE**2)
    cost = (rows - _UNPENALISED) * np.log(misfit) + np.log(damped / _PENALTIES[:, None]).sum(axis=1)
    best = damped[np.argmin(cost)]
    bends = axes @ (pulls / best)
    coefficients = np.concatenate([straight - overlap @ bends, bends])
    return coefficients, _UNPENALISED + float((sizes / best).sum())


def additive_fit(basis: np.ndarray, effect: np.ndarray) -> Fit:
    """A curve with noise of constant width, for a standardised effect."""
    weight = np.ones_like(effect)
    for _ in range(2):
        coefficients, freedom = smooth(basis, effect, weight)
        centre = coefficients @ basis
        width = np.full_like(effect, _typical_size(effect - centre))
        noise = (effect - centre) / width
        weight = _tail_weight(noise)
    return Fit(centre, width, noise, freedom)


def location_scale_fit(basis: np.ndarray, effect: np.ndarray, start: Fit) -> Fit:
    """Curves for both the centre and the log width of the noise, fitted in turn from `start`."""
    fit, even = start, np.ones_like(effect)
    width_basis = basis[: _UNPENALISED + _WIDTH_WAVES]
    for _ in range(_ROUNDS):
        # A Newton step for the log width. The root keeps it stable, and blunts outliers.
        size = np.sqrt(np.abs(fit.noise).clip(1e-3, 10))
        step, _ = smooth(width_basis, np.log(fit.width) + 2 * (size / size.mean() - 1), even)
        width = np.exp((step @ width_basis).clip(np.log(LEAST_NOISE), 3))
        width *= _typical_size((effect - fit.centre) / width)
        weight = _tail_weight((effect - fit.centre) / width) / (
            width**2 + np.median(width) ** 2 / 9
        )
        coefficients, freedom = smooth(basis, effect, weight)
        centre = coefficients @ basis
        fit = Fit(centre, width, (effect - centre) / width, freedom)
    return fit


def _typical_size(residuals: np.ndarray) -> float:
    """The standard deviation, were the residuals Gaussian."""
    return max(float(np.abs(residuals).mean() * np.sqrt(np.pi / 2)), LEAST_NOISE)


def _tail_weight(noise: np.ndarray) -> np.ndarray:
    return 1 / (1 + noise**2 / _TAIL_WEIGHT)

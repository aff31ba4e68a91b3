"""Plain scores of one direction of a pair. Each tends to be lower from cause to effect.

They are blunter than the network on simulated pairs, and hold up better on real ones.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma

from ancestral.orientation.clues import entropy
from ancestral.orientation.pair import unrounded
from ancestral.orientation.regression import (
    LEAST_NOISE,
    Fit,
    additive_fit,
    curve_basis,
    orthonormal,
    standardised,
)

_NEIGHBOURS = 10
_LOG_OFFSETS = (0.02, 0.1, 0.4, 1.5, 6, 100)  # From a strong logarithm to almost none.
_ROWS_PER_SQUARED_KNOT, _KNOT_COUNTS = 10, 10
_LEAST_WIDTH = 0.05


def votes(cause: np.ndarray, effect: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    """Named scores of cause -> effect, for rows in canonical form."""
    cause, effect = standardised(cause), standardised(effect)
    cause_length = entropy(unrounded(cause, rng))
    effect_length, warped = _on_the_best_scale(curve_basis(cause), unrounded(effect, rng))
    _, counts = np.unique(cause, return_counts=True)
    return {
        "spline information": mutual_information(cause, _spline_noise(cause, effect)),
        "warped information": mutual_information(cause, standardised(warped.noise)),
        "warped length": cause_length + effect_length,
        "cubic error": _cubic_error(cause, effect),
        "levels": float(np.log(len(counts))),
        "pile": float(np.log(counts.max())),
    }


def mutual_information(a: np.ndarray, b: np.ndarray) -> float:
    """From nearest neighbours, after Kraskov and others (2004), for standardised values.

    Neighbourhoods are discs, as in GRCI, which lowers the estimate by about log(4 / pi).
    """
    points = np.column_stack([a, b])
    reach = KDTree(points).query(points, [_NEIGHBOURS + 1])[0][:, 0] + 1e-9
    information = digamma(_NEIGHBOURS) + digamma(len(a))
    for values in (a, b):
        ordered = np.sort(values)
        within = ordered.searchsorted(values + reach) - ordered.searchsorted(values - reach)
        information -= digamma(within).mean()
    return float(information)


def _on_the_best_scale(basis: np.ndarray, effect: np.ndarray) -> tuple[float, Fit]:
    """The shortest description among logarithms of the effect, which make products into sums."""
    options = []
    for offset in _LOG_OFFSETS:
        logs = np.log(effect - effect.min() + offset)
        fit = additive_fit(basis, standardised(logs))
        spread = max(np.std(fit.noise * fit.width), LEAST_NOISE) * logs.std()
        options.append((float(np.log(spread) + logs.mean()), fit))
    return min(options, key=lambda option: option[0])


def _spline_noise(cause: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """Residuals over their fitted absolute size, as in GRCI (Strobl and Lasko, 2023)."""
    position = (cause - cause.min()) / np.ptp(cause)
    most = max(2, np.sqrt(len(cause) / _ROWS_PER_SQUARED_KNOT))
    counts = [1, *np.unique(np.linspace(2, most, _KNOT_COUNTS).round())]
    splines = [_spline_axes(position, int(count)) for count in counts]
    centre, misses = _best_spline(splines, effect, -np.inf)
    sizes = np.abs(misses).clip(max=20)  # A row alone in its segment is missed by any amount.
    width, _ = _best_spline(splines, sizes, _LEAST_WIDTH * sizes.std() + LEAST_NOISE)
    return standardised((effect - centre) / width)


def _spline_axes(position: np.ndarray, knots: int) -> np.ndarray:
    """Orthonormal rows that span the broken lines with evenly spaced knots."""
    hinges = (position - np.linspace(0, 1, knots)[:-1, None]).clip(0)
    return orthonormal(np.vstack([np.ones_like(position), hinges]), negligible=1e-11)


def _best_spline(
    splines: list[np.ndarray], target: np.ndarray, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """The fit that best predicts each row from the others, and those predictions' errors."""
    options = []
    for axes in splines:
        fit = (axes @ target @ axes).clip(floor)
        options.append((fit, (target - fit) / (1 - np.square(axes).sum(axis=0)).clip(1e-6)))
    return min(options, key=lambda option: option[1] @ option[1])


def _cubic_error(cause: np.ndarray, effect: np.ndarray) -> float:
    """The log error of a cubic, relative to the effect's range: RECI (Blöbaum and others, 2018)."""
    powers = np.vander(cause, 4)
    misses = effect - powers @ np.linalg.lstsq(powers, effect, rcond=1e-10)[0]
    return float(np.log(np.mean(misses**2) / max(np.ptp(effect), 1) ** 2 + 1e-6))

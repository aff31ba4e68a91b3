"""The marginal likelihood of a district, by Laplace's method.

The likelihood of a linear Gaussian mixed graph is a product over its districts, the sets that
confounding connects. Each factor is integrated over its parameters under the `prior`.
"""

import math

import numpy as np

from ancestral.core.compiled import inner
from ancestral.discovery.posterior.gaussian import (
    add_derivatives,
    find_bend,
    find_derivatives,
    find_errors,
    find_moments,
    log_likelihood,
)
from ancestral.discovery.posterior.hidden import complete, find_slopes, log_crowding
from ancestral.discovery.posterior.lanes import blocks, find_variances, solve_for_step, store
from ancestral.discovery.posterior.layout import term_value
from ancestral.discovery.posterior.prior import (
    CONFOUNDING_SCALE,
    EFFECT_SCALE,
    HIDDEN_SHARE,
    HIDDEN_SHARE_SPREAD,
    LOG_VARIANCE_RANGE,
    normal,
    shape_factor,
    student,
)
from ancestral.discovery.posterior.records import WIDTH, merged

_MOST_STEPS = 20  # And as many again that only back off.
_DOWNHILL = 0.002  # Nats a row that a step may lose: a curved ridge needs some such steps.
_FIRST_DAMPING, _EASING, _SHORTENING = 0.003, 0.12, 0.4
_KINDEST_SHAPE = 0.3  # The log shape factor of a clear effect.
_SHAPE_DRIFT = 2.0  # Nats that the shape factors may yet gain as the climb goes on.
_LOG_TWO_PI = math.log(2 * math.pi)


@merged
def log_marginal(fit: np.record, design: np.record, sums: np.ndarray) -> float:
    """Climb to the mode and integrate there. Minus infinity once `fit.floor` is out of reach.

    Where the graph fits badly, a step can go wild along directions that only the prior holds. The
    prior is then stiffened for a while, as in Levenberg and Marquardt's method.
    """
    last, is_last = -math.inf, False
    log_volume = gain = damping = 0.0
    for steps in range(2 * _MOST_STEPS):
        height = _expand(fit, sums)
        if not math.isnan(height):
            height += _add_prior(fit, design, damping)
        if not height > last - _DOWNHILL * fit.rows[0]:
            _shorten_step(fit)
            if not is_last:
                damping = max(4 * damping, _FIRST_DAMPING * math.sqrt(gain * fit.rows[0]))
            continue
        last, log_determinant = height, solve_for_step(fit)
        if not damping:
            log_volume = 0.5 * (fit.parameters * _LOG_TWO_PI - log_determinant)
        height, gain = height + log_volume, _expected_gain(fit)
        spare = height + _hoped_for(fit, gain, damping) - fit.floor
        kindest_shapes = _KINDEST_SHAPE * (fit.terms - fit.nodes) + 1
        if not math.isfinite(height + log_determinant) or spare + kindest_shapes < 0:
            break
        is_close = gain < fit.close_enough * (1 + steps / 10)
        if is_last or is_close:
            height += log_crowding(fit)
        if is_close or not is_last:
            _take_step(fit, sums)
        if not damping and (is_last or is_close or spare + _SHAPE_DRIFT < 0):
            shapes = _log_shape_factors(fit)
            if is_last or is_close:
                return height + is_close * gain + shapes
            if spare + shapes + _SHAPE_DRIFT < 0:
                break
        is_last = is_close or steps >= _MOST_STEPS
        damping = 0.0 if is_last else damping * _EASING
    return -math.inf


@inner
def _expected_gain(fit: np.record) -> float:
    gain = 0.0
    for parameter in range(fit.parameters):
        gain += 0.5 * fit.step[parameter] * fit.gradient[parameter]
    return gain


@inner
def _hoped_for(fit: np.record, gain: float, damping: float) -> float:
    """The most that the rest of the climb is likely to gain.

    A step that promises to explain the share s of a variance gains -log(1 - s), not s. Damping
    hides the gain along a ridge in proportion to its strength.
    """
    half_rows = fit.rows[0] / 2
    if gain > 0.9 * half_rows:
        return math.inf
    return (2 + damping / 2 if damping else 1.3) * -half_rows * math.log(1 - gain / half_rows)


@inner
def _take_step(fit: np.record, sums: np.ndarray) -> None:
    for group in range(fit.groups):
        if fit.groups > 1:
            find_moments(fit, sums, group)
        find_bend(fit, group)
    for parameter in range(fit.parameters):
        fit.value[parameter] += fit.step[parameter] + fit.bend[parameter]


@inner
def _shorten_step(fit: np.record) -> None:
    for parameter in range(fit.parameters):
        fit.value[parameter] -= fit.step[parameter] + fit.bend[parameter]
        fit.step[parameter] *= _SHORTENING
        fit.bend[parameter] *= _SHORTENING**2
        fit.value[parameter] += fit.step[parameter] + fit.bend[parameter]


@inner
def _log_shape_factors(fit: np.record) -> float:
    find_variances(fit)
    product = 1.0
    for parameter in range(fit.parameters):
        if fit.squared_scale[parameter]:
            value, variance = fit.value[parameter], fit.variance[parameter]
            product *= shape_factor(value, variance, fit.squared_scale[parameter])
    return math.log(product)


@merged
def _expand(fit: np.record, sums: np.ndarray) -> float:
    """The log likelihood at the present values; fills in its gradient and information."""
    size = fit.parameters
    fit.effort += fit.groups * (200 + fit.terms**2 * (1 + fit.nodes**2 / 100)) + size * size
    complete(fit)
    find_slopes(fit)
    for parameter in range(size):
        fit.gradient[parameter] = 0.0
        for block in range(parameter // WIDTH, blocks(size + 1)):
            store(fit.information, parameter, block * WIDTH, 0.0)
    total = 0.0
    for group in range(fit.groups):
        if fit.groups > 1:
            find_moments(fit, sums, group)
        find_errors(fit, sums.shape[1], group)
        total += log_likelihood(fit, group)
        if math.isnan(total):
            break
        find_derivatives(fit)
        add_derivatives(fit, group)
    return total


@inner
def _add_prior(fit: np.record, design: np.record, damping: float) -> float:
    """The log prior density. Its pull on each parameter joins the gradient and the information."""
    log_density, product = 0.0, 1.0
    for parameter in range(fit.parameters):
        density, pull, offset = _prior_of(fit, design, parameter)
        fit.gradient[parameter] -= pull * offset
        fit.information[parameter, parameter] += pull * (1 + damping)
        product *= density
        if parameter % 8 == 7 or parameter == fit.parameters - 1:
            log_density, product = log_density + math.log(product), 1.0
    return log_density


@merged
def _prior_of(fit: np.record, design: np.record, parameter: int) -> tuple[float, float, float]:
    """The density but for the dent, the precision of a normal as steep, and how far off centre."""
    group, term = fit.owner[parameter, 0], fit.owner[parameter, 1]
    left, right, value = fit.left[term], fit.right[term], fit.value[parameter]
    variance, stretch = term_value(fit, group, left), 1.0
    fit.squared_scale[parameter] = 0.0
    if term < fit.nodes:
        return 1 / (LOG_VARIANCE_RANGE * variance), 0.0, value
    if fit.first_relay <= term < fit.first_loading:
        offset = value - math.log(HIDDEN_SHARE * variance)
        pull = HIDDEN_SHARE_SPREAD**-2
        fit.gradient[fit.parameter[0, left]] += pull * offset / variance  # It moves the centre.
        return normal(offset, HIDDEN_SHARE_SPREAD), pull, offset
    if term >= fit.first_loading:
        squared_scale = 1.0
    elif term >= fit.first_link:
        variances = variance * term_value(fit, group, right)
        unshared = variances - value * value
        squared_scale = fit.squared_scale[parameter] = CONFOUNDING_SCALE**2 * unshared
        stretch = variances / unshared
    elif right == design.variables:
        squared_scale = design.mean_range**2
    else:
        squared_scale = fit.squared_scale[parameter] = EFFECT_SCALE**2 * variance
    density, pull = student(value, squared_scale)
    return density * stretch, pull, value

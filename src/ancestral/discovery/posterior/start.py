"""Where the climb to a district's mode starts.

A small district starts from least squares, so its score depends on nothing else and can be shared.
A large one takes many steps from there and is seldom met twice. It starts instead from what the
chain remembers of its present graph, which a move changes only a little.

The memory has a row for each variable, in two tables. One holds coefficients. The other holds how
far the errors' covariances lie from their moments in the data, and last a relay's log share.
"""

import math
from typing import Any

import numpy as np

from ancestral.core.compiled import inner
from ancestral.discovery.posterior.gaussian import find_errors, find_moments
from ancestral.discovery.posterior.lanes import invert
from ancestral.discovery.posterior.layout import is_own, term_value
from ancestral.discovery.posterior.prior import HIDDEN_SHARE

_COEFFICIENTS, _GAPS = range(2)
_MUCH_SMALLER = 0.7


@inner
def start(fit: np.record, sums: np.ndarray, memory: np.ndarray, known: int) -> None:
    """The memory counts for the known variables. Links are a step away from no confounding."""
    for parameter in range(fit.parameters):
        fit.value[parameter] = fit.step[parameter] = fit.bend[parameter] = 0.0
    for group in range(fit.groups):
        find_moments(fit, sums, group)
        first: Any = np.int64(fit.nodes)
        for end in range(first + 1, fit.first_link + 1):
            if end == fit.first_link or fit.left[end] != fit.left[first]:
                if group == 0 and known >> fit.variable[fit.left[first]] & 1:
                    _recall_coefficients(fit, memory[_COEFFICIENTS], first, end)
                else:
                    _regress(fit, group, first, end - first)
                first = end
        find_errors(fit, sums.shape[1], group)
        for node in range(fit.nodes):
            if is_own(fit, group, np.int64(node)):
                fit.value[fit.parameter[group, node]] = fit.error_moments[node, node]
        if group:
            _start_loadings(fit, group)
        else:
            _start_hidden(fit)
            _recall_gaps(fit, memory[_GAPS], known, sums.shape[1])


@inner
def _recall_coefficients(fit: np.record, coefficients: np.ndarray, first: int, end: int) -> None:
    """Unless, with its new parents, least squares leaves the node a much smaller error."""
    variable = fit.variable[fit.left[first]]
    for attempt in range(2):
        for term in range(first, end):
            fit.value[fit.parameter[0, term]] = coefficients[variable, fit.right[term]]
        if attempt or not fit.moved >> variable & 1:
            return
        recalled = _error_variance(fit, first, end)
        _regress(fit, np.int64(0), first, end - first)
        if _error_variance(fit, first, end) < _MUCH_SMALLER * recalled:
            return


@inner
def _error_variance(fit: np.record, first: int, end: int) -> float:
    variable = fit.variable[fit.left[first]]
    variance = fit.moments[variable, variable]
    for term in range(first, end):
        parent = fit.right[term]
        moment = -2 * fit.moments[variable, parent]
        for other in range(first, end):
            moment += fit.value[fit.parameter[0, other]] * fit.moments[parent, fit.right[other]]
        variance += fit.value[fit.parameter[0, term]] * moment
    return variance


@inner
def _regress(fit: np.record, group: int, first: int, count: int) -> None:
    """Fit one node's coefficients, where the group has its own. Those it shares stay fixed."""
    inverse, slopes = fit.precision, fit.gradient
    for s in range(count):
        parent, is_free = fit.right[first + s], is_own(fit, group, first + s)
        slopes[s] = fit.moments[parent, fit.variable[fit.left[first]]]
        for t in range(count):
            moment = fit.moments[parent, fit.right[first + t]]
            slopes[s] -= moment * term_value(fit, group, first + t)
            inverse[s, t] = moment if is_free and is_own(fit, group, first + t) else 0.0
        inverse[s, s] += 1e-9 if is_free else 1.0
    invert(inverse, np.uint32(count))
    for s in range(count):
        if is_own(fit, group, first + s):
            for t in range(count):
                fit.value[fit.parameter[group, first + s]] += inverse[s, t] * slopes[t]


@inner
def _start_loadings(fit: np.record, group: int) -> None:
    """A loading shrinks with its node's error, so that no correlation grows."""
    for term in range(fit.first_loading, fit.terms):
        if is_own(fit, group, np.int64(term)):
            node = fit.left[term]
            ratio = term_value(fit, group, node) / term_value(fit, np.int64(0), node)
            fit.value[fit.parameter[group, term]] = min(math.sqrt(ratio) - 1, 0.0)


@inner
def _start_hidden(fit: np.record) -> None:
    """A relay's hidden share of the variance starts above its strongest correlation."""
    moments, shares = fit.error_moments, fit.loading
    for node in range(fit.nodes):
        shares[node] = HIDDEN_SHARE
    for term in range(fit.first_link, fit.first_relay):
        i, j, parameter = fit.left[term], fit.right[term], fit.parameter[0, term]
        fit.value[parameter] = fit.step[parameter] = moments[i, j]
        least = 0.2 + 0.8 * abs(moments[i, j]) / _unit(fit, i, j)
        shares[i], shares[j] = max(shares[i], least), max(shares[j], least)
    for term in range(fit.first_relay, fit.first_loading):
        i = fit.left[term]
        fit.value[fit.parameter[0, term]] = math.log(shares[i] * moments[i, i])


@inner
def _recall_gaps(fit: np.record, gaps: np.ndarray, known: int, last: int) -> None:
    for term in range(fit.first_loading if known else 0):
        if fit.nodes <= term < fit.first_link:
            continue
        i, j, parameter = fit.left[term], fit.right[term], fit.parameter[0, term]
        x, y = fit.variable[i], fit.variable[j]
        if not known >> x & known >> y & 1:
            continue
        if term < fit.first_relay:
            fit.value[parameter] += gaps[x, y] * _unit(fit, i, j)
        elif gaps[x, last]:
            fit.value[parameter] = gaps[x, last] + math.log(fit.error_moments[i, i])


@inner
def _unit(fit: np.record, i: int, j: int) -> float:
    return math.sqrt(fit.error_moments[i, i] * fit.error_moments[j, j])


@inner
def remember(fit: np.record, sums: np.ndarray, memory: np.ndarray) -> None:
    """Write the rows of a district that has just been fitted."""
    baseline, last, gaps = np.int64(0), sums.shape[1], memory[_GAPS]
    if fit.groups > 1:
        find_moments(fit, sums, baseline)
    find_errors(fit, last, baseline)
    for node in range(fit.nodes):
        x = fit.variable[node]
        for column in range(last + 1):
            memory[_COEFFICIENTS, x, column] = gaps[x, column] = 0.0
    for term in range(fit.first_loading):
        i, j, value = fit.left[term], fit.right[term], term_value(fit, baseline, term)
        x = fit.variable[i]
        if fit.nodes <= term < fit.first_link:
            memory[_COEFFICIENTS, x, j] = value
        elif term < fit.first_relay:
            y = fit.variable[j]
            gaps[x, y] = gaps[y, x] = (value - fit.error_moments[i, j]) / _unit(fit, i, j)
        else:
            gaps[x, last] = value - math.log(fit.error_moments[i, i])

"""The Gaussian log likelihood of a district in one group of rows, with its derivatives.

The district's errors are e = x - Bx, with model covariance O and precision K. In the data, the
variables have second moments S, the errors have R, and errors and variables together have C. Each
row adds -(log det O + trace KR) / 2.

A change in a variance or a coefficient moves O - R along uv' + vu', where u picks its node. For a
variance v is u / 2, and for a coefficient it is the parent's column of C. `hidden` has the other
terms. The information comes from the inner products of these directions. Unlike the Hessian it is
never indefinite, and it is exactly flat along the ridge that an unidentified bow (x -> y with
x <-> y) makes.
"""

import numpy as np

from ancestral.core.bits import lowest
from ancestral.core.compiled import inner
from ancestral.discovery.posterior.hidden import find_covariance, hidden_derivatives
from ancestral.discovery.posterior.lanes import blocks, invert, load, multiply, plus_product, store
from ancestral.discovery.posterior.layout import is_own, term_value
from ancestral.discovery.posterior.records import WIDTH


@inner
def find_moments(fit: np.record, sums: np.ndarray, group: int) -> None:
    """Fill in the rows of S that the district needs."""
    per_row, rest = 1 / fit.rows[group], fit.involved
    while rest:
        x = lowest(rest)
        rest &= rest - 1
        for block in range(blocks(sums.shape[1])):
            start = block * WIDTH
            total = load(sums[fit.experiment[group]], x, start)
            for other in range(1, 1 if group else fit.groups):
                total = plus_product(total, -1.0, load(sums[fit.experiment[other]], x, start))
            store(fit.moments, x, start, plus_product(0.0, per_row, total))


@inner
def find_errors(fit: np.record, variables: int, group: int) -> None:
    """Fill in C, each coefficient's v, and R."""
    cross = fit.error_by_variable
    for block in range(blocks(variables)):
        start = block * WIDTH
        for i in range(fit.nodes):
            store(cross, i, start, load(fit.moments, fit.variable[i], start))
        for term in range(fit.nodes, fit.first_link):
            node, parent = fit.left[term], load(fit.moments, fit.right[term], start)
            row = plus_product(load(cross, node, start), -term_value(fit, group, term), parent)
            store(cross, node, start, row)
    for i in range(fit.nodes):
        for j in range(fit.nodes):
            fit.error_moments[i, j] = cross[j, fit.variable[i]]
    for s in range(fit.first_link - fit.nodes):
        term = fit.nodes + s
        node, parent, value = fit.left[term], fit.right[term], term_value(fit, group, term)
        for j in range(fit.nodes):
            fit.v[j, s] = cross[j, parent]
            fit.error_moments[node, j] -= value * cross[j, parent]


@inner
def log_likelihood(fit: np.record, group: int) -> float:
    """Also fills in K and KR. NaN if O is not a covariance matrix."""
    nodes, precision = fit.nodes, fit.precision
    find_covariance(fit, group)
    loss = invert(precision, nodes)
    multiply(fit.misfit, precision, fit.error_moments, nodes, nodes)
    for i in range(nodes):
        loss += fit.misfit[i, i] - 1
    return -0.5 * fit.rows[group] * loss


@inner
def find_derivatives(fit: np.record) -> None:
    """Fill in one row's gradient and information, by term. Call `log_likelihood` first."""
    nodes, precision = fit.nodes, fit.precision
    _weigh_directions(fit)
    multiply(fit.product, fit.misfit, precision, nodes, nodes)
    for i in range(nodes):
        fit.term_gradient[0, i] = 0.5 * (fit.product[i, i] - precision[i, i])
        for term in range(i, fit.first_link):
            fit.term_information[i, term] = precision[i, fit.left[term]] * fit.k_v[i, term]
    if nodes > 1:
        hidden_derivatives(fit)
    if fit.first_link > nodes:
        _coefficient_derivatives(fit)


@inner
def _weigh_directions(fit: np.record) -> None:
    """Kv, with a column for each variance and coefficient."""
    nodes, count = fit.nodes, fit.first_link - fit.nodes
    multiply(fit.product, fit.precision, fit.v, nodes, count)
    for i in range(nodes):
        for start in range(0, nodes, WIDTH):
            store(fit.k_v, i, start, plus_product(0.0, 0.5, load(fit.precision, i, start)))
        for start in range(0, count, WIDTH):
            store(fit.k_v, i, nodes + start, load(fit.product, i, start))


@inner
def _coefficient_derivatives(fit: np.record) -> None:
    """Between coefficients, what the errors leave unexplained of the parents counts too."""
    nodes, count = fit.nodes, fit.first_link - fit.nodes
    invert(fit.error_moments, nodes)
    multiply(fit.product, fit.error_moments, fit.v, nodes, count)
    for s in range(count):
        term = np.uint32(nodes + s)
        i, parent = fit.left[term], fit.right[term]
        fit.term_gradient[0, term] = fit.k_v[i, term]
        for block in range(s // WIDTH, blocks(count)):
            start, total = block * WIDTH, plus_product(0.0, 0.0, 0.0)
            for k in range(nodes):
                gap = plus_product(
                    load(fit.k_v, k, nodes + start), -1.0, load(fit.product, k, start)
                )
                total = plus_product(total, fit.v[k, s], gap)
            store(fit.misfit, 0, 0, total)  # KR has served, and lends a row.
            first = nodes + start
            for other in range(max(term, first), min(first + WIDTH, fit.first_link)):
                j = fit.left[other]
                moment = fit.moments[parent, fit.right[other]] + fit.misfit[0, other - first]
                crossed = fit.k_v[j, term] * fit.k_v[i, other]
                fit.term_information[term, other] = fit.precision[i, j] * moment + crossed


@inner
def add_derivatives(fit: np.record, group: int) -> None:
    """Add the group's rows to the gradient and the information, by parameter."""
    rows, shared = fit.rows[group], fit.first_shared
    for term in range(fit.terms):
        parameter = fit.parameter[group, term]
        if parameter >= 0:
            fit.gradient[np.uint32(parameter)] += rows * fit.term_gradient[0, term]
        if parameter < shared:
            _move_unshared(fit, group, term)
    for term in range(fit.first_loading):
        for block in range(term // WIDTH, blocks(fit.first_loading)):
            row, start = shared + term, block * WIDTH
            part = load(fit.term_information, term, start)
            total = plus_product(load(fit.information, row, shared + start), rows, part)
            store(fit.information, row, shared + start, total)


@inner
def _move_unshared(fit: np.record, group: int, term: int) -> None:
    parameter = fit.parameter[group, term]
    for other in range(fit.terms):
        low, high = np.uint32(min(term, other)), np.uint32(max(term, other))
        partner = fit.parameter[group, other]
        if min(parameter, partner) >= 0:
            row, column = np.uint32(min(parameter, partner)), np.uint32(max(parameter, partner))
            fit.information[row, column] += fit.rows[group] * fit.term_information[low, high]
        fit.term_information[low, high] = 0.0


@inner
def find_bend(fit: np.record, group: int) -> None:
    """What a step D in the coefficients adds to R beyond the linear part: DSD'.

    The variances and links follow it, which keeps a long step on a bow's curved ridge.
    """
    for i in range(fit.nodes):
        for start in range(0, fit.nodes, WIDTH):
            store(fit.product, i, start, 0.0)
    for s in range(fit.nodes, fit.first_link):
        for t in range(fit.nodes, fit.first_link):
            first, second = fit.parameter[group, s], fit.parameter[group, t]
            if min(first, second) >= 0:
                steps = fit.step[np.uint32(first)] * fit.step[np.uint32(second)]
                moment = fit.moments[fit.right[s], fit.right[t]]
                fit.product[fit.left[s], fit.left[t]] += steps * moment
    for term in range(fit.first_relay):
        if not fit.nodes <= term < fit.first_link and is_own(fit, group, np.int64(term)):
            fit.bend[fit.parameter[group, term]] = fit.product[fit.left[term], fit.right[term]]

"""The parameters of one district, and which of them each experiment changes."""

import numpy as np

from ancestral.core.bits import count, lowest, union
from ancestral.core.compiled import inlined, inner
from ancestral.discovery.posterior.records import (
    ACTIVITY,
    CUT,
    FREE,
    MOST_HIDDEN_TERMS,
    MOST_PARAMETERS,
    MOST_TERMS,
    SHIFT,
)

_SHARED, _ABSENT = -2, -1


@inlined
def term_value(fit: np.record, group: int, term: int) -> float:
    parameter = fit.parameter[np.uint32(group), np.uint32(term)]
    return fit.value[np.uint32(parameter)] if parameter >= 0 else 0.0


@inner
def is_own(fit: np.record, group: int, term: int) -> bool:
    """Whether the term has a parameter that no earlier group uses."""
    parameter = fit.parameter[group, term]
    return parameter >= 0 and fit.owner[parameter, 0] == group


@inner
def changed_nodes(chain: np.record, design: np.record, experiment: int, members: int) -> int:
    """The members whose mechanism the experiment changed."""
    targets = design.targets[experiment]
    changed = members & targets
    if chain.interventions[experiment] == ACTIVITY:
        while members:
            node = lowest(members)
            members &= members - 1
            if chain.parents[node] & targets:
                changed |= 1 << node
    return changed


@inner
def lay_out(fit: np.record, chain: np.record, design: np.record, members: int) -> bool:
    """Describe the district in `fit`. False if it is too large."""
    constant = 1 << design.variables if design.experiments else 0
    fit.involved = members | union(chain.parents, members) | constant
    fit.nodes, fit.terms, fit.moved, rest = count(members), 0, 0, members
    for node in range(fit.nodes - 1, -1, -1):
        last = _last_of(chain, rest)
        fit.variable[node] = last
        fit.moved |= (chain.parents[last] != chain.kept_parents[last]) << last
        rest ^= 1 << last
    for node in range(fit.nodes):
        _add_term(fit, node, node)
    for node in range(fit.nodes):
        rest = chain.parents[fit.variable[node]] | constant
        while rest:
            _add_term(fit, node, lowest(rest))
            rest &= rest - 1
    _add_hidden_terms(fit, chain, _reloaded(chain, design, members))
    _number_pairs(fit)
    is_small = fit.terms < MOST_TERMS and fit.terms - fit.first_link <= MOST_HIDDEN_TERMS
    return is_small and _number_parameters(fit, chain, design, members)


@inner
def _last_of(chain: np.record, members: int) -> int:
    """The lowest member that is a sink in some equivalent hidden graph (Dor and Tarsi, 1992).

    Equivalent graphs thus get one layout, and one score to the last bit.
    """
    rest = members & ~union(chain.colliding, members)
    while rest & (rest - 1):
        node = lowest(rest)
        neighbours = chain.linked[node] & members
        loose = neighbours & ~chain.colliding[node]
        while loose and neighbours & ~chain.linked[lowest(loose)] == loose & -loose:
            loose &= loose - 1
        if not loose:
            break
        rest &= rest - 1
    return lowest(rest)


@inner
def _reloaded(chain: np.record, design: np.record, members: int) -> int:
    """The members that feel their hidden cause in a new way in some experiment."""
    reloaded = 0
    for experiment in range(design.experiments if members & (members - 1) else 0):
        if chain.interventions[experiment] >= FREE:
            reloaded |= changed_nodes(chain, design, experiment, members)
    return reloaded


@inner
def _add_hidden_terms(fit: np.record, chain: np.record, reloaded: int) -> None:
    fit.first_link, sources = fit.terms, 0
    for node in range(fit.nodes):
        fit.links_of[node] = fit.terms
        for other in range(node):
            if chain.linked[fit.variable[node]] >> fit.variable[other] & 1:
                _add_term(fit, node, other)
                sources |= 1 << other
    fit.first_relay = fit.links_of[fit.nodes] = fit.terms
    for node in range(fit.nodes):
        if sources >> node & 1 and count(chain.linked[fit.variable[node]]) > 1:
            _add_term(fit, node, node)
    fit.first_loading = fit.terms
    for node in range(fit.nodes):
        if reloaded >> fit.variable[node] & 1:
            _add_term(fit, node, node)


@inner
def _number_pairs(fit: np.record) -> None:
    """First the confounded pairs, then one number for all other pairs, then each node alone."""
    fit.pairs = 0
    for node in range(fit.nodes):
        earlier = 0
        for link in range(fit.links_of[node], fit.links_of[node + 1]):
            earlier |= fit.confounded[fit.right[link]] | 1 << fit.right[link]
        fit.confounded[node], fit.pairs_of[node] = earlier, fit.pairs
        while earlier:
            fit.ends[fit.pairs, 0], fit.ends[fit.pairs, 1] = node, lowest(earlier)
            fit.confounded[lowest(earlier)] |= 1 << node
            fit.pairs += 1
            earlier &= earlier - 1
    fit.pairs_of[fit.nodes] = unconfounded = fit.pairs
    for node in range(fit.nodes):
        for other in range(fit.nodes):
            fit.pair[node, other] = unconfounded
        fit.pair[node, node] = unconfounded + 1 + node
    for pair in range(fit.pairs):
        a, b = fit.ends[pair, 0], fit.ends[pair, 1]
        fit.pair[a, b] = fit.pair[b, a] = pair


@inner
def _add_term(fit: np.record, left: int, right: int) -> None:
    if fit.terms < MOST_TERMS:
        fit.left[fit.terms], fit.right[fit.terms] = left, right
        fit.terms += 1


@inner
def _number_parameters(fit: np.record, chain: np.record, design: np.record, members: int) -> bool:
    """Each experiment's own parameters come first, which keeps the factorisation sparse."""
    fit.groups, fit.parameters = 1, 0
    fit.experiment[0], fit.rows[0] = design.experiments, design.rows[design.experiments]
    for experiment in range(design.experiments):
        changed = changed_nodes(chain, design, experiment, members)
        if changed:
            if fit.parameters + 2 * fit.terms > MOST_PARAMETERS:
                return False
            fit.experiment[fit.groups], fit.rows[fit.groups] = experiment, design.rows[experiment]
            fit.rows[0] -= design.rows[experiment]
            _add_group(fit, design, changed, chain.interventions[experiment])
    fit.first_shared = fit.parameters
    for term in range(fit.first_loading):
        for group in range(1, fit.groups):
            if fit.parameter[group, term] == _SHARED:
                fit.parameter[group, term] = fit.parameters
        _add_parameter(fit, np.int64(0), np.int64(term), np.int64(0))
    for term in range(fit.first_loading, fit.terms):
        fit.parameter[0, term] = _ABSENT
    return True


@inner
def _add_group(fit: np.record, design: np.record, changed: int, intervention: int) -> None:
    group, first = fit.groups, fit.parameters
    fit.cut[group] = changed if intervention == CUT else 0
    for term in range(fit.terms):
        is_changed = changed >> fit.variable[fit.left[term]] & 1 == 1
        is_edge = fit.nodes <= term < fit.first_link and fit.right[term] != design.variables
        is_hidden = fit.first_link <= term < fit.first_loading
        if term >= fit.first_loading and not (is_changed and intervention >= FREE):
            fit.parameter[group, term] = _ABSENT
        elif is_hidden or not is_changed or (is_edge and intervention == SHIFT):
            fit.parameter[group, term] = _SHARED
        elif is_edge and intervention == CUT:
            fit.parameter[group, term] = _ABSENT
        else:
            _add_parameter(fit, group, np.int64(term), first)
    fit.groups += 1


@inner
def _add_parameter(fit: np.record, group: int, term: int, first: int) -> None:
    parameter = fit.parameters
    fit.parameter[group, term] = parameter
    fit.owner[parameter, 0], fit.owner[parameter, 1] = group, term
    fit.first[parameter] = first
    fit.parameters += 1

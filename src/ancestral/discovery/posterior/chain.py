"""One Metropolis-Hastings chain over graphs and kinds of intervention."""

import math

import numpy as np

from ancestral.core.bits import lowest
from ancestral.core.compiled import entry, inner
from ancestral.discovery.posterior.knowledge import penalty
from ancestral.discovery.posterior.moves import (
    borrow,
    exchange,
    pair_state,
    redraw_intervention,
    redraw_pair,
    redraw_triple,
    swap_layers,
)
from ancestral.discovery.posterior.records import (
    ANCESTRY,
    CONFOUNDING,
    EDGE,
    SAMPLES_PER_ROUND,
    Target,
    merged,
)
from ancestral.discovery.posterior.relatives import find_relatives, find_spouses
from ancestral.discovery.posterior.score import (
    keep_districts,
    log_graph_likelihood,
    log_graph_prior,
)
from ancestral.discovery.posterior.scrambling import uniform

_BROKEN_PRICE = 12.0  # Nats for each certain statement, until a chain first satisfies them all.
_ARROW_PRICE = 3.0  # Nats, at the start of annealing. A chain that sets dense stays dense for long.
_PAUSE_AFTER = 1e7  # Units of effort: about a hundredth of a second.
_LARGER_MOVES = 4  # In a sweep, for each variable.
_TRIPLE_SHARE, _EXCHANGE_SHARE, _SWAP_SHARE = 0.06, 0.02, 0.06  # The rest borrow.


@entry
def advance(chain: np.record, guide: np.record, target: Target, fit: np.record) -> bool:
    """Go on with the round, and say whether it is over. A pause changes no result.

    A sweep tries each pair, each experiment and some larger moves, and counts the graph once.
    """
    design = target.design[0]
    variables = design.variables
    pairs = variables * (variables - 1) // 2
    length = pairs + design.experiments + (_LARGER_MOVES * variables if variables > 2 else 0)
    fit.effort = 0.0
    if chain.step == 0:
        chain.power = 1.0
        _try(chain, target, fit, math.inf)
    for sweep in range(chain.step // length, guide.sweeps):
        chain.power = guide.first_power ** max(1 - 1.25 * sweep / guide.sweeps, 0.0)
        for move in range(chain.step - sweep * length, length):
            if fit.effort > _PAUSE_AFTER:
                return False
            chain.step += 1
            if pairs <= move < pairs + design.experiments:
                _try_intervention(chain, target, fit, move - pairs)
                continue
            if move < pairs:
                x, y = np.int64(guide.pairs[move, 0]), np.int64(guide.pairs[move, 1])
                log_ratio = redraw_pair(chain, guide, x, y)
            else:
                log_ratio = _larger_move(chain, guide, variables)
            if log_ratio > -math.inf:
                _try(chain, target, fit, log_ratio)
        _tally(chain, guide, variables, sweep)
        fit.effort += 50 * length
    return True


@inner
def _larger_move(chain: np.record, guide: np.record, variables: int) -> float:
    choice = uniform(chain)
    if choice < _TRIPLE_SHARE:
        return redraw_triple(chain, guide)
    if choice < _TRIPLE_SHARE + _EXCHANGE_SHARE:
        return exchange(chain, guide, variables)
    if choice < _TRIPLE_SHARE + _EXCHANGE_SHARE + _SWAP_SHARE:
        return swap_layers(chain, guide, variables)
    return borrow(chain, guide, variables)


@merged
def _try_intervention(chain: np.record, target: Target, fit: np.record, experiment: int) -> None:
    old = chain.interventions[experiment]
    log_ratio = redraw_intervention(chain, target.design[0], experiment)
    if log_ratio > -math.inf and not _try(chain, target, fit, log_ratio):
        chain.interventions[experiment] = old


@inner
def _try(chain: np.record, target: Target, fit: np.record, log_ratio: float) -> bool:
    """Keep the changed graph or restore the old one."""
    variables = target.design[0].variables
    fit.effort += 100 * variables + 10 * len(target.claims)
    is_kept = find_relatives(chain, variables) and _accept(chain, target, fit, log_ratio)
    for node in range(variables):
        if is_kept:
            chain.kept_parents[node] = chain.parents[node]
            chain.kept_sources[node] = chain.sources[node]
        else:
            chain.parents[node] = chain.kept_parents[node]
            chain.sources[node] = chain.kept_sources[node]
    return is_kept


@merged
def _accept(chain: np.record, target: Target, fit: np.record, log_ratio: float) -> bool:
    """The data have no say until the certain statements hold; from then on those always hold."""
    design = target.design[0]
    weight, broken = penalty(chain, design.variables, target.claims)
    if broken and not chain.broken:
        return False
    log_prior, arrows = log_graph_prior(chain, design)
    log_prior -= weight + _BROKEN_PRICE * broken
    needed = math.log(1 - uniform(chain)) - log_ratio - (log_prior - chain.log_prior)
    needed += (1 - chain.power) * _ARROW_PRICE * (arrows - chain.arrows)
    is_repaired = chain.broken and not broken
    floor = -math.inf if is_repaired else chain.log_likelihood + needed / chain.power
    log_likelihood = 0.0 if broken else log_graph_likelihood(chain, target, fit, floor)
    if log_likelihood < floor:
        return False
    keep_districts(chain, design.variables)
    chain.log_prior, chain.log_likelihood = log_prior, log_likelihood
    chain.broken, chain.arrows = broken, arrows
    return True


@inner
def _tally(chain: np.record, guide: np.record, variables: int, sweep: int) -> None:
    find_relatives(chain, variables)
    find_spouses(chain, variables)
    chain.best = max(chain.best, chain.log_prior + chain.log_likelihood)
    sample = sweep * SAMPLES_PER_ROUND // guide.sweeps
    for node in range(variables):
        chain.samples[sample, 0, node] = chain.parents[node]
        chain.samples[sample, 1, node] = chain.sources[node]
        _count(chain, np.int64(ANCESTRY), chain.ancestors[node], node)
        _count(chain, np.int64(EDGE), chain.parents[node], node)
        _count(chain, np.int64(CONFOUNDING), chain.spouses[node], node)
    for pair in range(variables * (variables - 1) // 2):
        x, y = np.int64(guide.pairs[pair, 0]), np.int64(guide.pairs[pair, 1])
        chain.state_counts[pair, pair_state(chain, x, y)] += 1


@inner
def _count(chain: np.record, relation: int, causes: int, effect: int) -> None:
    while causes:
        chain.counts[relation, lowest(causes), effect] += 1
        causes &= causes - 1

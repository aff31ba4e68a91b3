"""Proposals. Each changes the chain's graph in place and returns the log Hastings ratio.

A proposal that changes nothing, or that could not be reversed, returns minus infinity. Where a
move acts never depends on the present graph, only on the guide, which is fixed during a round.
"""

import math

import numpy as np

from ancestral.core.bits import count, lowest
from ancestral.core.compiled import inner
from ancestral.discovery.posterior.records import (
    ACTIVITY,
    ARCHIVED,
    INTERVENTIONS,
    NEIGHBOURHOODS,
    PAIR_STATES,
    SAMPLES_PER_ROUND,
)
from ancestral.discovery.posterior.scrambling import below, uniform


@inner
def pair_state(chain: np.record, x: int, y: int) -> int:
    arrow = (chain.parents[y] >> x & 1) + 2 * (chain.parents[x] >> y & 1)
    return arrow + 3 * (chain.sources[y] >> x & 1) + 6 * (chain.sources[x] >> y & 1)


@inner
def _set_pair(chain: np.record, x: int, y: int, state: int) -> None:
    link, arrow = state // 3, state % 3
    chain.parents[y] = chain.parents[y] & ~(1 << x) | (arrow & 1) << x
    chain.parents[x] = chain.parents[x] & ~(1 << y) | (arrow >> 1) << y
    chain.sources[y] = chain.sources[y] & ~(1 << x) | (link & 1) << x
    chain.sources[x] = chain.sources[x] & ~(1 << y) | (link >> 1) << y


@inner
def redraw_pair(chain: np.record, guide: np.record, x: int, y: int) -> float:
    """Add, remove, reverse or retype the edges between two variables."""
    old, new, rest = pair_state(chain, x, y), 0, uniform(chain)
    while new < PAIR_STATES - 1 and rest >= guide.chances[x, y, new]:
        rest -= guide.chances[x, y, new]
        new += 1
    if new == old:
        return -math.inf
    _set_pair(chain, x, y, new)
    return math.log(guide.chances[x, y, old] / guide.chances[x, y, new])


@inner
def redraw_intervention(chain: np.record, design: np.record, experiment: int) -> float:
    """A new kind; or ACTIVITY together with an edge from a target, and the way back.

    An effect that shows only in the experiment needs both, and either alone would be refused.
    """
    if uniform(chain) < 0.3:
        chain.interventions[experiment] = below(chain, INTERVENTIONS)
        return 0.0
    targets = design.targets[experiment]
    for _ in range(below(chain, count(targets))):
        targets &= targets - 1
    cause, effect = lowest(targets), below(chain, design.variables)
    has_edge = chain.parents[effect] >> cause & 1 == 1
    if cause == effect or has_edge != (chain.interventions[experiment] == ACTIVITY):
        return -math.inf
    chain.parents[effect] ^= 1 << cause
    chain.interventions[experiment] = below(chain, ACTIVITY) if has_edge else ACTIVITY
    return math.log(ACTIVITY) if has_edge else -math.log(ACTIVITY)


@inner
def _triple(chain: np.record, guide: np.record) -> tuple[int, int, int]:
    near = guide.neighbourhoods[below(chain, NEIGHBOURHOODS)]
    return np.int64(near[0]), np.int64(near[1]), np.int64(near[2])  # type: ignore[return-value]


@inner
def redraw_triple(chain: np.record, guide: np.record) -> float:
    """Redraw three pairs at once: this crosses between equivalent graphs, bows included."""
    x, y, z = _triple(chain, guide)
    total = -math.inf
    for first, second in ((x, y), (x, z), (y, z)):
        ratio = redraw_pair(chain, guide, first, second)
        if ratio > -math.inf:
            total = ratio if total == -math.inf else total + ratio
    return total


@inner
def exchange(chain: np.record, guide: np.record, variables: int) -> float:
    """Let two linked variables trade their edges to a third, or trade places altogether."""
    x, y, z = _triple(chain, guide)
    is_whole = uniform(chain) < 0.5
    is_changed = False
    for other in range(variables):
        if other != x and other != y and (is_whole or other == z):
            at_x, at_y = pair_state(chain, x, other), pair_state(chain, y, other)
            if at_x != at_y:
                _set_pair(chain, x, other, at_y)
                _set_pair(chain, y, other, at_x)
                is_changed = True
    if is_changed and is_whole:
        _set_pair(chain, x, y, pair_state(chain, y, x))
    return 0.0 if is_changed else -math.inf


@inner
def _block_size(chain: np.record, variables: int) -> int:
    """From 3 to all, and mostly small."""
    return min(int(3 * ((variables + 1) / 3) ** (uniform(chain) ** 2)), variables)


@inner
def swap_layers(chain: np.record, guide: np.record, variables: int) -> float:
    """Turn edges into hidden links and back: at one variable, or within a neighbourhood."""
    near = guide.neighbourhoods[below(chain, NEIGHBOURHOODS)]
    size, is_star = _block_size(chain, variables), uniform(chain) < 0.5
    is_changed = False
    for position in range(1 if is_star else size):
        for later in range(position + 1, variables if is_star else size):
            x, y = np.int64(near[position]), np.int64(near[later])
            state = pair_state(chain, x, y)
            if state % 4:
                _set_pair(chain, x, y, state // 3 + 3 * (state % 3))
                is_changed = True
    return 0.0 if is_changed else -math.inf


@inner
def borrow(chain: np.record, guide: np.record, variables: int) -> float:
    """Copy the edges within a neighbourhood from a graph that some chain visited earlier.

    Chains thus jump between modes that different chains found, and weigh them rightly. A chain's
    own last round does not count: it would offer a way out of wherever the chain happens to be,
    and the chains would crowd into the best graphs and agree too soon.
    """
    near, source = below(chain, NEIGHBOURHOODS), below(chain, ARCHIVED)
    size = _block_size(chain, variables)
    block = differences = 0
    for position in range(size):
        block |= 1 << guide.neighbourhoods[near, position]
    for position in range(size):
        node = guide.neighbourhoods[near, position]
        parents = (chain.parents[node] ^ guide.archive[0, node, source]) & block
        sources = (chain.sources[node] ^ guide.archive[1, node, source]) & block
        differences |= parents | sources
    if not differences or source // SAMPLES_PER_ROUND == chain.number:
        return -math.inf
    before = _times_archived(chain, guide, block)
    if not before:
        return -math.inf
    for position in range(size):
        node = guide.neighbourhoods[near, position]
        chain.parents[node] ^= (chain.parents[node] ^ guide.archive[0, node, source]) & block
        chain.sources[node] ^= (chain.sources[node] ^ guide.archive[1, node, source]) & block
    return math.log(before / _times_archived(chain, guide, block))


@inner
def _times_archived(chain: np.record, guide: np.record, block: int) -> int:
    differences = chain.differences
    for graph in range(ARCHIVED):
        differences[graph] = 0
    rest = block
    while rest:
        node = lowest(rest)
        rest &= rest - 1
        parents, sources = chain.parents[node], chain.sources[node]
        for graph in range(ARCHIVED):
            differences[graph] |= guide.archive[0, node, graph] ^ parents
            differences[graph] |= guide.archive[1, node, graph] ^ sources
    for sample in range(SAMPLES_PER_ROUND):
        differences[chain.number * SAMPLES_PER_ROUND + sample] = -1
    times = 0
    for graph in range(ARCHIVED):
        times += differences[graph] & block == 0
    return times

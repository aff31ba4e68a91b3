"""The prior and the marginal likelihood of a whole graph."""

import math

import numpy as np

from ancestral.core.bits import count, lowest
from ancestral.core.compiled import inner
from ancestral.discovery.posterior.layout import changed_nodes, lay_out
from ancestral.discovery.posterior.marginal import log_marginal
from ancestral.discovery.posterior.records import INTERVENTIONS, Target, merged
from ancestral.discovery.posterior.relatives import district_of
from ancestral.discovery.posterior.scrambling import hashed
from ancestral.discovery.posterior.start import remember, start

_TICKS_PER_NAT = 2.0**16
_RULED_OUT = -1e13
# A climb ends when the next step would gain fewer nats than this; they are added to the score.
_CLOSE_IF_SMALL, _CLOSE_IF_LARGE = 0.5, 1.0


def new_cache(variables: int) -> np.ndarray:
    """A hash table of small districts' scores that threads share without a lock.

    An entry is (key XOR score, score), so one that is half written reads as absent. A score
    depends on its key alone, so who wrote it, and when, changes no result.
    """
    return np.zeros((1 << min(13 + variables // 2, 21), 2), np.int64)


@inner
def log_graph_prior(chain: np.record, design: np.record) -> tuple[float, int]:
    """With the number of arrows in both graphs."""
    edges, by_edges = _count_roles(chain.parents, chain.children, design)
    links, by_links = _count_roles(chain.sources, chain.children, design)
    total = by_edges + by_links + design.count_prior[0, edges] + design.count_prior[1, links]
    for kind in range(INTERVENTIONS if design.experiments else 0):
        alike = 0
        for experiment in range(design.experiments):
            alike += chain.interventions[experiment] == kind
        total += design.kind_prior[alike]
    return total, edges + links


@inner
def _count_roles(parents: np.ndarray, children: np.ndarray, design: np.record) -> tuple[int, float]:
    """One graph's number of arrows, and the log prior of the way that they point."""
    arrows, total = 0, 0.0
    for node in range(design.variables):
        children[node] = 0
    for node in range(design.variables):
        rest = parents[node]
        while rest:
            children[lowest(rest)] += 1
            rest &= rest - 1
    for node in range(design.variables):
        total += design.role_prior[count(parents[node]), children[node]]
        arrows += children[node]
    return arrows, total


@merged
def log_graph_likelihood(chain: np.record, target: Target, fit: np.record, floor: float) -> float:
    """Right if it reaches the floor. The largest new district comes last, and may be given up."""
    design, now, kept = target.design[0], chain.districts, chain.kept_districts
    total, pending, deferred = 0.0, ~(-1 << design.variables), 0
    now.remembered = chain.refitted = 0
    for node in range(design.variables):
        now.keys[node] = 0
    while pending or deferred:
        members = district_of(chain, lowest(pending)) if pending else deferred
        pending, deferred = pending & ~members, deferred & ~members
        key, place = _key(chain, design, members), lowest(members)
        is_large, is_last = count(members) > design.largest_shared, not (pending or deferred)
        score = kept.scores[place] if kept.keys[place] == key else _look_up(target.cache, key)
        if math.isnan(score):
            if is_large and not is_last and count(members) > count(deferred):
                pending, deferred = pending | deferred, members
                continue
            fit.floor = floor - total if is_large and is_last else -math.inf
            score = _fit(chain, target, fit, members, is_large)
            if not is_large:
                score = _share(target.cache, key, score)
        now.keys[place], now.scores[place] = key, score
        if is_large and score > _RULED_OUT:
            now.remembered |= members
        total += score
    return total


@merged
def _fit(chain: np.record, target: Target, fit: np.record, members: int, is_large: bool) -> float:
    design, kept = target.design[0], chain.kept_districts
    if not lay_out(fit, chain, design, members):
        return _RULED_OUT
    fit.close_enough = _CLOSE_IF_LARGE / math.sqrt(chain.power) if is_large else _CLOSE_IF_SMALL
    start(fit, target.sums, kept.memory, kept.remembered if is_large else 0)
    score = log_marginal(fit, design, target.sums)
    if is_large and score > _RULED_OUT:
        remember(fit, target.sums, chain.districts.memory)
        chain.refitted |= members
    return max(score, _RULED_OUT)


@inner
def _look_up(cache: np.ndarray, key: int) -> float:
    """NaN if it is absent."""
    entry = key & (len(cache) - 1)
    ticks = cache[entry, 1]
    return ticks / _TICKS_PER_NAT if cache[entry, 0] ^ ticks == key else math.nan


@inner
def _share(cache: np.ndarray, key: int, score: float) -> float:
    """Returns the score as others will read it."""
    entry, ticks = key & (len(cache) - 1), int(score * _TICKS_PER_NAT)
    cache[entry, 0], cache[entry, 1] = key ^ ticks, ticks
    return ticks / _TICKS_PER_NAT


@inner
def keep_districts(chain: np.record, variables: int) -> None:
    """The graph that was scored last becomes the chain's own."""
    now, kept = chain.districts, chain.kept_districts
    kept.remembered = now.remembered
    for node in range(variables):
        kept.keys[node], kept.scores[node] = now.keys[node], now.scores[node]
        for column in range(variables + 2 if chain.refitted >> node & 1 else 0):
            for table in range(2):
                kept.memory[table, node, column] = now.memory[table, node, column]


@inner
def _key(chain: np.record, design: np.record, members: int) -> int:
    """The same for all equivalent graphs of the hidden causes."""
    key = hashed(members, np.int64(0))
    for experiment in range(design.experiments):
        if changed_nodes(chain, design, experiment, members):
            key = hashed(key, experiment << 8 | chain.interventions[experiment])
    while members:
        node = lowest(members)
        members &= members - 1
        key = hashed(hashed(key, chain.parents[node]), chain.linked[node])
        if chain.colliding[node]:
            key = hashed(key, ~chain.colliding[node])
    return key

"""The covariances of a district's errors, from the graph of its hidden causes.

Each variable's error is a hidden cause plus private noise. The hidden causes have covariance H,
which obeys their own acyclic graph, and the errors' covariance O equals H off the diagonal. The
parameters are H's entries for linked pairs, and its diagonal at relays: the nodes through which
others are related. The graph fixes the rest. So a cluster of k confounded variables takes about k
parameters, and not one for each pair. One hidden cause of them all is a star around a relay.

Derivatives are carried forward for WIDTH terms at a time: `fit.slopes[block, fit.pair[a, b]]` holds
those of H[a, b]. In a large district most pairs are not confounded, and share one row of zeros.
"""

import math
from typing import Any

import numpy as np

from ancestral.core.bits import lowest
from ancestral.core.compiled import inlined, inner
from ancestral.discovery.posterior.lanes import (
    blocks,
    invert,
    load,
    plus_outer,
    plus_product,
    store,
    tile_of,
)
from ancestral.discovery.posterior.layout import term_value
from ancestral.discovery.posterior.prior import CROWDED
from ancestral.discovery.posterior.records import WIDTH


@inner
def complete(fit: np.record) -> None:
    """Fill in H, node by node. It need not be positive definite, so long as O is."""
    hidden, baseline = fit.hidden, np.int64(0)
    for i in range(fit.nodes):
        hidden[i, i] = 1.0  # Only a relay's matters.
    for term in range(fit.first_relay, fit.first_loading):
        hidden[fit.left[term], fit.left[term]] = math.exp(term_value(fit, baseline, term))
    for i in range(1, fit.nodes):
        first, end = fit.links_of[i], fit.links_of[i + 1]
        _regress_on_sources(fit, i, first, end - first)
        for j in range(i):
            total = 0.0
            for link in range(first, end):
                total += term_value(fit, baseline, link) * fit.reach[link, j]
            hidden[i, j] = hidden[j, i] = total


@inner
def _regress_on_sources(fit: np.record, node: int, first: int, count: int) -> None:
    """For each link: its source's coefficient for the node, and for every earlier node."""
    inverse = fit.precision
    for s in range(count):
        for t in range(count):
            inverse[s, t] = fit.hidden[fit.right[first + s], fit.right[first + t]]
    if count == 1:
        inverse[0, 0] = 1 / inverse[0, 0]
    else:
        invert(inverse, np.uint32(count))
    for s in range(count):
        fit.strength[first + s] = 0.0
        for t in range(count):
            fit.strength[first + s] += inverse[s, t] * term_value(fit, np.int64(0), first + t)
        for block in range(blocks(node)):
            start, total = block * WIDTH, plus_product(0.0, 0.0, 0.0)
            for t in range(count):
                row = load(fit.hidden, fit.right[first + t], start)
                total = plus_product(total, inverse[s, t], row)
            store(fit.reach, first + s, start, total)


@inner
def log_crowding(fit: np.record) -> float:
    """The prior's charge for links that together leave a node far less than they would one by one.

    Edges that explain nearly all of a variable are each a large effect, and pay for it. Without a
    like charge here, every sum of two causes would pass for confounding. Call `complete` first.
    """
    total = 0.0
    for node in range(2, fit.nodes):
        first, end = np.int64(fit.links_of[node]), np.int64(fit.links_of[node + 1])
        if end - first > 1:
            excess = CROWDED * _crowding(fit, node, first, end - first)
            total -= (2 * (end - first) - 1) * math.log(excess) if excess > 1 else 0.0
    return total


@inner
def _crowding(fit: np.record, node: int, first: int, count: int) -> float:
    """The node's error variance that its sources would leave one by one, over what they leave."""
    family, baseline, share = fit.precision, np.int64(0), 1.0
    variance = term_value(fit, baseline, node)
    family[count, count] = variance
    for s in range(count):
        source = fit.right[first + s]
        for t in range(count):
            family[s, t] = fit.hidden[source, fit.right[first + t]]
        family[s, s] = term_value(fit, baseline, source)
        family[s, count] = family[count, s] = fit.hidden[node, source]
        share *= 1 - family[s, count] ** 2 / (family[s, s] * variance)
    invert(family, np.uint32(count + 1))
    return share * variance * family[count, count]


@inner
def find_slopes(fit: np.record) -> None:
    """The derivatives of H. Call `complete` first."""
    for block in range(blocks(fit.terms - fit.first_link)):
        for row in range(fit.nodes + 1):
            store(fit.slopes[block], fit.pairs + row, 0, 0.0)
    for term in range(fit.first_relay, fit.first_loading):
        i, place = fit.left[term], term - fit.first_link
        fit.slopes[place // WIDTH, fit.pair[i, i], place % WIDTH] = fit.hidden[i, i]
    for block in range(blocks(fit.terms - fit.first_link)):
        for i in range(1, fit.nodes):
            _extend_slopes(fit, block, i)


@inlined
def _extend_slopes(fit: np.record, block: int, node: int) -> None:
    """The node inherits its sources' slopes, less whatever would move its own links."""
    slopes, gaps, first = fit.slopes[block], fit.k_slopes, fit.first_link + block * WIDTH
    links, end = fit.links_of[node], fit.links_of[node + 1]
    for link in range(links, end):
        gap = load(fit.units, link - first if first <= link < first + WIDTH else WIDTH, 0)
        for other in range(links, end):
            inherited = load(slopes, fit.pair[fit.right[other], fit.right[link]], 0)
            gap = plus_product(gap, -fit.strength[other], inherited)
        store(gaps, link, 0, gap)
    for pair in range(fit.pairs_of[node], fit.pairs_of[node + 1]):
        j, total = fit.ends[pair, 1], plus_product(0.0, 0.0, 0.0)
        for link in range(links, end):
            inherited = load(slopes, fit.pair[fit.right[link], j], 0)
            total = plus_product(total, fit.strength[link], inherited)
            total = plus_product(total, fit.reach[link, j], load(gaps, link, 0))
        store(slopes, pair, 0, total)


@inner
def find_covariance(fit: np.record, group: int) -> None:
    """Put O in `fit.precision`. An experiment may change how much a node feels its hidden cause."""
    for i in range(fit.nodes):
        fit.loading[i] = 0.0 if fit.cut[group] >> fit.variable[i] & 1 else 1.0
    for term in range(fit.first_loading, fit.terms):
        fit.loading[fit.left[term]] += term_value(fit, group, term)
    for i in range(fit.nodes):
        for j in range(i):
            covariance = fit.loading[i] * fit.loading[j] * fit.hidden[i, j]
            fit.precision[i, j] = fit.precision[j, i] = covariance
        fit.precision[i, i] = term_value(fit, group, i)


@inner
def hidden_derivatives(fit: np.record) -> None:
    """One row's gradient and information for the hidden terms, given KRK in `fit.product`."""
    for block in range(blocks(fit.terms - fit.first_link)):
        first = fit.first_link + block * WIDTH
        _load_slopes(fit, block)
        gradient = plus_product(0.0, 0.0, 0.0)
        for pair in range(fit.pairs):
            a, b = fit.ends[pair, 0], fit.ends[pair, 1]
            misfit = fit.product[a, b] - fit.precision[a, b]
            gradient = plus_product(gradient, misfit, load(fit.group_slopes[block], pair, 0))
        store(fit.term_gradient, 0, first, gradient)
        _weigh_slopes(fit, block)
        for term in range(fit.first_link):
            store(fit.term_information, term, first, _times(fit, fit.left[term], fit.k_v, term))
        for pair in range(fit.pairs):
            a, b = fit.ends[pair, 0], fit.ends[pair, 1]
            store(fit.k_slopes_k, pair, 0, _times(fit, a, fit.precision, b))
        for earlier in range(block + 1):
            _find_traces(fit, earlier, block)


@inner
def _load_slopes(fit: np.record, block: int) -> None:
    """One block of the derivatives of O."""
    slopes, first = fit.group_slopes[block], fit.first_link + block * WIDTH
    for pair in range(fit.pairs):
        loadings = fit.loading[fit.ends[pair, 0]] * fit.loading[fit.ends[pair, 1]]
        store(slopes, pair, 0, plus_product(0.0, loadings, load(fit.slopes[block], pair, 0)))
    for term in range(max(first, fit.first_loading), min(first + WIDTH, fit.terms)):
        a = fit.left[term]
        for b in range(fit.nodes):
            if fit.confounded[a] >> b & 1:
                slopes[fit.pair[a, b], term - first] = fit.loading[b] * fit.hidden[a, b]


@inner
def _weigh_slopes(fit: np.record, block: int) -> None:
    """K times one block of the derivatives of O. Entry [a, b] goes to row a * k + b."""
    nodes = np.int64(fit.nodes)
    for start in range(0, nodes, WIDTH):
        for b in range(nodes):
            tile, rest = tile_of(0.0), fit.confounded[b]
            while rest:
                c = np.uint32(lowest(rest))
                rest &= rest - 1
                slope = load(fit.group_slopes[block], fit.pair[b, c], 0)
                tile = plus_outer(fit.precision, c, start, slope, tile)
            for i in range(WIDTH):
                store(fit.k_slopes, (start + i) * nodes + b, 0, tile[i])


@inlined
def _times(fit: np.record, row: int, matrix: np.ndarray, column: int) -> Any:
    """A row of K dO times a column of the matrix. Two sums halve the wait for each other."""
    first, even = row * fit.nodes, plus_product(0.0, 0.0, 0.0)
    odd = even
    for half in range(fit.nodes // 2):
        b = np.uint32(2 * half)
        even = plus_product(even, matrix[b, column], load(fit.k_slopes, first + b, 0))
        odd = plus_product(
            odd, matrix[np.uint32(b + 1), column], load(fit.k_slopes, first + b + 1, 0)
        )
    if fit.nodes % 2:
        b = np.uint32(fit.nodes - 1)
        even = plus_product(even, matrix[b, column], load(fit.k_slopes, first + b, 0))
    return even + odd


@inner
def _find_traces(fit: np.record, earlier: int, block: int) -> None:
    """Half the trace of dO K dO K, between the terms of two blocks."""
    tile = tile_of(0.0)
    for pair in range(fit.pairs):
        tile = plus_outer(fit.group_slopes[earlier], pair, 0, load(fit.k_slopes_k, pair, 0), tile)
    row, start = fit.first_link + earlier * WIDTH, fit.first_link + block * WIDTH
    for i in range(WIDTH):
        store(fit.term_information, row + i, start, tile[i])

"""What follows from the atoms decided so far.

Adding an edge never removes an ancestor or a dependence. So the graph of the edges that must be
there shows what must hold, and the graph of those that may be there, cycles and all, shows what
may. The other rules carry decided dependences back to edges and ancestry. All are sound for every
acyclic directed mixed graph; the numbers are those of the matching ACI rules.
"""

import numpy as np

from ancestral.core.bits import lowest, union
from ancestral.core.compiled import inner
from ancestral.logic.hej.atoms import (
    ACTIVE,
    ANCESTORS,
    CAUSED,
    CHANGED,
    CHILDREN,
    DEPENDENTS,
    DESCENDANTS,
    EVERYONE,
    FLAGS,
    MAY,
    MUST,
    PARENTS,
    SPOUSES,
    forbid,
    has,
    require,
)
from ancestral.logic.hej.problem import Prices
from ancestral.logic.hej.walks import connected, follow, reach


@inner
def propagate(node: np.ndarray, prices: Prices, heads: np.ndarray) -> bool:
    """One round of inference from what has changed. False if the node is contradictory."""
    graph_changed = False
    for row in range(node.shape[1]):
        node[FLAGS, row, ACTIVE], node[FLAGS, row, CHANGED] = node[FLAGS, row, CHANGED], 0
        graph_changed |= row < DEPENDENTS and node[FLAGS, row, ACTIVE] != 0
    for number in range(len(prices.given)):
        row, given = DEPENDENTS + number, prices.given[number]
        is_active = graph_changed or node[FLAGS, row, ACTIVE] != 0
        members = given
        while members:
            z = lowest(members)
            members &= members - 1
            below = DEPENDENTS + prices.smaller[number, z]
            if below >= DEPENDENTS and (is_active or node[FLAGS, below, ACTIVE]):
                _compare_sets(node, below, row, given, z)
        if is_active:
            _limit_ancestry(node, row, given)
            _extend_walks(node, prices, number, heads)
            _limit_edges(node, row, given, heads)
        if is_active and number == 0:
            _close_ancestry(node)
        if is_active and _is_contradictory(node, row, row + 1):
            return False
    return not _is_contradictory(node, PARENTS, node.shape[1])


@inner
def is_settled(node: np.ndarray) -> bool:
    changes = 0
    for row in range(node.shape[1]):
        changes |= node[FLAGS, row, CHANGED]
    return changes == 0


@inner
def _is_contradictory(node: np.ndarray, first_row: int, end_row: int) -> bool:
    clashes = 0
    for row in range(first_row, end_row):
        for x in range(node.shape[2]):
            clashes |= node[MUST, row, x] & ~node[MAY, row, x]
    return clashes != 0


@inner
def _close_ancestry(node: np.ndarray) -> None:
    must, may = node[MUST], node[MAY]
    for x in range(node.shape[2]):
        above = follow(must, ANCESTORS, must[ANCESTORS, x] | must[PARENTS, x], EVERYONE)
        require(node, ANCESTORS, x, above)
        members = above
        while members:
            ancestor = lowest(members)
            members &= members - 1
            forbid(node, ANCESTORS, ancestor, ~may[ANCESTORS, x])
            forbid(node, DESCENDANTS, x, ~may[DESCENDANTS, ancestor])
    for x in range(node.shape[2]):
        if not may[CAUSED, x]:
            forbid(node, ANCESTORS, x, EVERYONE)
            forbid(node, SPOUSES, x, EVERYONE)
        forbid(node, PARENTS, x, ~may[ANCESTORS, x])
        forbid(node, ANCESTORS, x, ~follow(may, PARENTS, may[PARENTS, x], may[ANCESTORS, x]))
        if must[ANCESTORS, x] | must[SPOUSES, x]:
            require(node, CAUSED, x, 1 << x)
        if not may[PARENTS, x] | may[SPOUSES, x]:
            forbid(node, CAUSED, x, 1 << x)


@inner
def _compare_sets(node: np.ndarray, below: int, above: int, given: int, z: int) -> None:
    """Rules 5, 8, 9 and 11: what adding z to a conditioning set can change."""
    must, may = node[MUST], node[MAY]
    for x in range(node.shape[2]):
        if has(given, x):
            continue
        others = ~given & ~(1 << x)
        joined = may[below, z] if has(may[below, z], x) else 0
        causes_x = may[DESCENDANTS, z] & (given | 1 << x)
        cut = joined if causes_x else joined & may[DESCENDANTS, z]
        forbid(node, above, x, others & ~may[below, x] & ~joined)
        forbid(node, below, x, others & ~may[above, x] & ~cut)
        require(node, above, x, others & must[below, x] & ~cut)
        require(node, below, x, others & must[above, x] & ~joined)
        if has(must[below, z], x):
            require(node, above, x, others & must[below, z] & ~may[below, x])
            require(node, below, x, others & must[below, z] & ~may[above, x])
        separated = others & must[below, x] & ~may[above, x]
        if separated:
            require(node, below, z, separated | 1 << x)
            if not causes_x:
                require(node, DESCENDANTS, z, separated)


@inner
def _limit_ancestry(node: np.ndarray, row: int, given: int) -> None:
    """Rules 6, 7 and 12: whatever depends on x also depends on the effects connected to x."""
    must, may = node[MUST], node[MAY]
    for x in range(node.shape[2]):
        if has(given, x):
            continue
        maybe_blocked = union(may[DESCENDANTS], given & may[DESCENDANTS, x])
        members = (may[DESCENDANTS, x] & ~maybe_blocked | must[row, x]) & ~given
        while members:
            y = lowest(members)
            members &= members - 1
            near = (must[row, x] | 1 << x) & ~(1 << y)
            if near & ~may[row, y]:
                forbid(node, DESCENDANTS, x, 1 << y | (given if has(must[row, x], y) else 0))
            elif has(must[DESCENDANTS, x], y):
                require(node, row, y, near)
                forbid(node, row, x, ~may[row, y] & ~(1 << y))


@inner
def _extend_walks(node: np.ndarray, prices: Prices, number: int, heads: np.ndarray) -> None:
    """Bound the dependences by both graphs; note in `heads` how each node's sure walks go on."""
    must, may = node[MUST], node[MAY]
    row, given = DEPENDENTS + number, prices.given[number]
    above_given = union(must[ANCESTORS], given)
    for x in range(node.shape[2]):
        if has(given, x):
            continue
        # An ancestor of x or of the given set lets any walk that reaches it turn round.
        turning = must[row, x] & (must[ANCESTORS, x] | above_given) | 1 << x
        members = given
        while members:
            z = lowest(members)
            members &= members - 1
            below = prices.smaller[number, z]
            if below >= 0 and not may[DESCENDANTS, z] & (given | 1 << x):
                turning |= must[DEPENDENTS + below, x] & 1 << z
        tails = union(must[row], turning & ~given) | 1 << x
        tails, heads[x] = reach(must, given, tails, turning, EVERYONE)
        require(node, row, x, tails & ~(1 << x))
        # A dependence along a single edge needs no search.
        if may[row, x] & ~(may[SPOUSES, x] | may[PARENTS, x] | may[CHILDREN, x] | given):
            forbid(node, row, x, ~connected(may, given, x, may[row, x]) & ~given)


@inner
def _limit_edges(node: np.ndarray, row: int, given: int, heads: np.ndarray) -> None:
    """Forbid each edge that would join the sure walks of two independent variables."""
    variables = (1 << node.shape[2]) - 1
    for x in range(node.shape[2]):
        if has(given, x):
            continue
        members = variables & ~node[MAY, row, x] & ~given & ~(1 << x)
        far = 0
        while members:
            far |= heads[lowest(members)]
            members &= members - 1
        tails = node[MUST, row, x] | 1 << x
        members = tails | heads[x] if far else 0
        while members:
            near = lowest(members)
            members &= members - 1
            if has(tails, near):
                forbid(node, CHILDREN, near, far)
            if has(heads[x], near):
                forbid(node, SPOUSES, near, far)

"""Which atom to branch on.

While an atom that statements are about is open, the branch is on it or on an ancestry, whichever
has raised the bound most so far. After that, the graph of all edges that may be there is the best
one below the node, unless it has an ancestor or a dependence that may not be. Then the branch is on
an edge that takes part in that fault.
"""

import numpy as np

from ancestral.core.bits import lowest
from ancestral.core.compiled import inner
from ancestral.logic.hej.atoms import (
    ANCESTORS,
    CHILDREN,
    DEPENDENTS,
    DESCENDANTS,
    EVERYONE,
    MAY,
    MUST,
    PARENTS,
    SPOUSES,
    has,
    undecided,
)
from ancestral.logic.hej.problem import Literal, Prices
from ancestral.logic.hej.walks import connected, reach, step

NOTHING = -1
_LEAST_GAIN = 0.02
_CONDITIONAL_SHARE = 0.1


@inner
def choose(node: np.ndarray, prices: Prices, lean: np.ndarray, gains: np.ndarray) -> Literal:
    """The literal to try first. Its row is NOTHING if the graph of possible edges is the answer."""
    best, choice = _priced_atom(node, prices, lean, gains)
    if choice[0] == NOTHING:
        choice = _edge_of_false_dependence(node, prices)
        return _edge_of_false_ancestor(node) if choice[0] == NOTHING else choice
    # One ancestry rules out many separations at once, which the bound alone does not see.
    for x in range(node.shape[2]):
        members = undecided(node, DESCENDANTS, x)
        while members:
            y = lowest(members)
            members &= members - 1
            merit = _merit(gains, DESCENDANTS, x, y)
            if merit > best:
                is_easier = gains[DESCENDANTS, x, y, 1] < gains[DESCENDANTS, x, y, 0]
                best, choice = merit, (DESCENDANTS, x, y, 1 if is_easier else 0)
    return choice


@inner
def _merit(gains: np.ndarray, row: int, x: int, y: int) -> float:
    return (gains[row, x, y, 0] + _LEAST_GAIN) * (gains[row, x, y, 1] + _LEAST_GAIN)


@inner
def _priced_atom(
    node: np.ndarray, prices: Prices, lean: np.ndarray, gains: np.ndarray
) -> tuple[float, Literal]:
    """The best marginal pair, or other atom that is cheaper false, and its merit."""
    best, choice = -1.0, (NOTHING, 0, 0, 0)
    for k in range(len(prices.priced)):
        row, x, y = prices.priced[k, 0], prices.priced[k, 1], prices.priced[k, 2]
        is_marginal = row == DEPENDENTS
        is_dearer_true = prices.cost[row, x, y, 1] > prices.cost[row, x, y, 0]
        if has(undecided(node, row, x), y) and (is_marginal or is_dearer_true):
            merit = _merit(gains, row, x, y) * (1.0 if is_marginal else _CONDITIONAL_SHARE)
            if merit > best:
                best, choice = merit, (row, x, y, 1 if is_marginal and lean[x, y] <= 0 else 0)
    return best, choice


@inner
def _edge_of_false_ancestor(node: np.ndarray) -> Literal:
    """An edge that would hand its child an ancestor that it may not have, such as itself."""
    for x in range(node.shape[2]):
        children = undecided(node, CHILDREN, x)
        while children:
            y = lowest(children)
            children &= children - 1
            if node[MAY, ANCESTORS, x] & ~node[MAY, ANCESTORS, y]:
                return CHILDREN, x, y, 1
    return NOTHING, 0, 0, 0


@inner
def _edge_of_false_dependence(node: np.ndarray, prices: Prices) -> Literal:
    for number in range(len(prices.given)):
        given = prices.given[number]
        for x in range(node.shape[2]):
            if not has(given, x):
                wrong = (
                    connected(node[MAY], given, x, EVERYONE) & ~node[MAY, DEPENDENTS + number, x]
                )
                if wrong:
                    return _edge_between(node, given, x, lowest(wrong))
    return NOTHING, 0, 0, 0


@inner
def _edge_between(node: np.ndarray, given: int, x: int, y: int) -> Literal:
    """The first undecided edge of a short walk that may connect x to y."""
    near_tails, near_heads = reach(node[MUST], given, 1 << x, 1 << x, EVERYONE)
    far_tails = far_heads = 1 << y
    for _ in range(2 * node.shape[2]):
        for v in range(node.shape[2]):
            for row, near, far in (
                (CHILDREN, near_tails, far_heads),
                (PARENTS, near_heads, far_tails),
                (SPOUSES, near_heads, far_heads),
            ):
                if has(near, v) and undecided(node, row, v) & far:
                    return row, v, lowest(undecided(node, row, v) & far), 1
        tails, heads = step(node[MAY], given, far_tails, far_heads)
        far_tails, far_heads = far_tails | tails, far_heads | heads
    return NOTHING, 0, 0, 0

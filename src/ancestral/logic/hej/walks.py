"""Ancestry and connection in a graph of bit masks.

Given a set W, a walk connects its ends if its colliders, and none of its other nodes, are in W.
Two masks say how walks from a node can go on: `tails` holds the nodes that can be left along ->,
which are exactly those connected to it, and `heads` those that can be left along <- or <->.
"""

import numpy as np

from ancestral.core.bits import lowest, union
from ancestral.core.compiled import inner
from ancestral.logic.hej.atoms import CHILDREN, PARENTS, SPOUSES


@inner
def step(graph: np.ndarray, given: int, tails: int, heads: int) -> tuple[int, int]:
    """Where the walks stand after one more edge."""
    entered = union(graph[CHILDREN], tails)
    climbed = 0
    while heads:
        node = lowest(heads)
        entered |= graph[SPOUSES, node]
        climbed |= graph[PARENTS, node]
        heads &= heads - 1
    return (entered | climbed) & ~given, entered & given | climbed & ~given


@inner
def reach(graph: np.ndarray, given: int, tails: int, heads: int, within: int) -> tuple[int, int]:
    """Where the walks can get to, without leaving `within`."""
    new_tails, new_heads = tails, heads
    while new_tails | new_heads:
        new_tails, new_heads = step(graph, given, new_tails, new_heads)
        new_tails &= within & ~tails
        new_heads &= within & ~heads
        tails |= new_tails
        heads |= new_heads
    return tails, heads


@inner
def connected(graph: np.ndarray, given: int, x: int, within: int) -> int:
    return reach(graph, given, 1 << x, 1 << x, within | given)[0] & ~(1 << x)


@inner
def follow(graph: np.ndarray, row: int, found: int, within: int) -> int:
    """These nodes, and all that repeated steps along one row lead to, inside `within`."""
    found = new = found & within
    while new:
        new = union(graph[row], new) & within & ~found
        found |= new
    return found

"""Facts about a graph as bits, and what is known about them at a node of the search.

An atom (row, x, y) is bit y of the mask `[row, x]`. Row CHILDREN says that x -> y, and so on; row
DEPENDENTS + c says that x and y are dependent given conditioning set number c. The atom
(CAUSED, x, x) says that an arrowhead points at x. A node holds two such tables: the atoms that
MUST be true, and those that MAY be.
"""

from typing import Any

import numpy as np

from ancestral.core.bits import lowest
from ancestral.core.compiled import inlined, inner

# numba would compile a callee once more for each plain int constant that it is handed.
_NUMBERS: Any = np.arange(-1, 7)
PARENTS, CHILDREN, ANCESTORS, DESCENDANTS, SPOUSES, CAUSED, DEPENDENTS = _NUMBERS[1:]
EVERYONE = _NUMBERS[0]

MUST, MAY, FLAGS = _NUMBERS[1:4]
CHANGED, ACTIVE = range(2)
"""`node[FLAGS, row]` says whether the row changed in this round of inference, and in the last."""


def blank_node(rows: int, size: int) -> np.ndarray:
    node = np.zeros((3, rows, size), np.int64)
    itself = 1 << np.arange(size)
    node[MAY] = (1 << size) - 1 - itself
    node[MAY, CAUSED] = itself
    node[FLAGS, :, CHANGED] = 1
    return node


@inlined
def has(mask: int, member: int) -> bool:
    return (mask >> member) & 1 != 0


@inlined
def undecided(node: np.ndarray, row: int, x: int) -> int:
    return node[MAY, row, x] & ~node[MUST, row, x]


@inlined
def require(node: np.ndarray, row: int, x: int, mask: int) -> None:
    if mask & ~node[MUST, row, x]:
        _flip(node, MUST, row, x, mask & ~node[MUST, row, x])


@inlined
def forbid(node: np.ndarray, row: int, x: int, mask: int) -> None:
    if mask & node[MAY, row, x]:
        _flip(node, MAY, row, x, mask & node[MAY, row, x])


@inner
def decide(node: np.ndarray, row: int, x: int, y: int, is_true: bool) -> None:
    if is_true:
        require(node, row, x, 1 << y)
    else:
        forbid(node, row, x, 1 << y)


@inner
def _flip(node: np.ndarray, side: int, row: int, x: int, mask: int) -> None:
    """Flip these bits, and the same atoms as seen from their other end."""
    mirror = row ^ 1 if row < SPOUSES else row
    node[FLAGS, row, CHANGED] = 1
    node[side, row, x] ^= mask
    mask &= ~(1 << x) if mirror == row else -1
    while mask:
        node[side, mirror, lowest(mask)] ^= 1 << x
        mask &= mask - 1

"""A lower bound on the loss below a node, and the atoms that a ceiling on the loss decides.

Each triple of variables picks its cheapest legal state on its own, and every other atom its cheaper
value. Triples that share a pair are drawn into agreement by shifting cost between them (dual
block-coordinate ascent). The bound is valid for any shifts, so one node inherits those of the last.
"""

from typing import NamedTuple

import numpy as np

from ancestral.core.bits import lowest
from ancestral.core.compiled import inner
from ancestral.logic.hej.atoms import (
    ANCESTORS,
    DEPENDENTS,
    DESCENDANTS,
    MAY,
    MUST,
    decide,
    has,
    undecided,
)
from ancestral.logic.hej.problem import TRIPLE_STATES, Prices

_STATES = len(TRIPLE_STATES)
_PATTERNS = 8  # The first states differ in their marginal pairs; the rest share those of the 8th.
_WITH = tuple(int((TRIPLE_STATES >> atom & 1) @ (1 << np.arange(_STATES))) for atom in range(6))
"""For each of a triple's six atoms, the states in which it is true."""


class Shifts(NamedTuple):
    shift: np.ndarray  # [slot]: cost of a dependent pair that one triple has taken over
    table: np.ndarray  # [triple, pattern of marginal pairs]: its least cost, shifts included
    legal: np.ndarray  # [triple]: its legal states
    lean: np.ndarray  # [x, y]: how much more the bound is with the pair dependent
    scratch: np.ndarray

    @classmethod
    def blank(cls, prices: Prices) -> "Shifts":
        count, size = len(prices.triples), len(prices.slots)
        table, legal = np.zeros((count, _PATTERNS)), np.zeros(count, int)
        return cls(np.zeros(3 * count), table, legal, np.zeros((size, size)), np.zeros(size))


@inner
def lower_bound(node: np.ndarray, prices: Prices, shifts: Shifts, ceiling: float) -> float:
    """The bound. If it is below the ceiling, atoms that cannot stay below it are decided."""
    bound = _cost_outside_triples(node, prices) + _tabulate(node, prices, shifts)
    for x in range(node.shape[2]):
        for y in range(x + 1, node.shape[2]):
            if bound < np.inf:
                bound += min(_pair_costs(node, prices, shifts, x, y))
    for x in range(node.shape[2]):
        members = undecided(node, DEPENDENTS, x) >> x << x
        while members and bound < ceiling:
            bound = _balance(node, prices, shifts, (x, lowest(members)), (bound, ceiling))
            members &= members - 1
    if bound < ceiling:
        _decide_triples(node, prices, shifts, ceiling - bound)
        _decide_others(node, prices, ceiling - bound)
    return bound


@inner
def _is_in_triple(row: int, size: int) -> bool:
    return DEPENDENTS <= row <= DEPENDENTS + size


@inner
def _costs(node: np.ndarray, prices: Prices, row: int, x: int, y: int) -> tuple[float, float]:
    if_false = np.inf if has(node[MUST, row, x], y) else prices.cost[row, x, y, 0]
    return if_false, prices.cost[row, x, y, 1] if has(node[MAY, row, x], y) else np.inf


@inner
def _cost_outside_triples(node: np.ndarray, prices: Prices) -> float:
    total = 0.0
    for k in range(len(prices.priced)):
        row, x, y = prices.priced[k, 0], prices.priced[k, 1], prices.priced[k, 2]
        if not _is_in_triple(row, node.shape[2]):
            total += min(_costs(node, prices, row, x, y))
    for k in range(len(prices.any_cost)):
        if not node[MAY, ANCESTORS, prices.any_of[k, 1]] & prices.any_of[k, 0]:
            total += prices.any_cost[k]
    return total


@inner
def _pair_costs(
    node: np.ndarray, prices: Prices, shifts: Shifts, x: int, y: int
) -> tuple[float, float]:
    if_false, if_true = _costs(node, prices, DEPENDENTS, x, y)
    for k in range(prices.slots.shape[2]):
        if_true -= shifts.shift[prices.slots[x, y, k]]
    return if_false, if_true


@inner
def _allowed(node: np.ndarray, row: int, x: int, y: int, states: int) -> int:
    """The states that agree with what is known of an atom that is true in `states`."""
    return (states if has(node[MUST, row, x], y) else -1) & (
        -1 if has(node[MAY, row, x], y) else ~states
    )


@inner
def _legal_for_pair(node: np.ndarray, x: int, y: int, z: int, places: tuple[int, int, int]) -> int:
    """`places` says which of the triple's pairs are xy, xz and yz."""
    xy, xz, yz, given_z = _WITH[places[0]], _WITH[places[1]], _WITH[places[2]], _WITH[3 + places[0]]
    legal = _allowed(node, DEPENDENTS, x, y, xy) & _allowed(node, DEPENDENTS + 1 + z, x, y, given_z)
    if not node[MAY, DESCENDANTS, z] & (1 << x | 1 << y):
        legal &= ~xy | given_z
    if has(node[MUST, DESCENDANTS, x], y):
        legal &= ~xz | yz
    if has(node[MUST, DESCENDANTS, y], x):
        legal &= ~yz | xz
    return legal


@inner
def _tabulate(node: np.ndarray, prices: Prices, shifts: Shifts) -> float:
    total = 0.0
    for t in range(len(prices.triples)):
        x, y, z = prices.triples[t, 0], prices.triples[t, 1], prices.triples[t, 2]
        legal = _legal_for_pair(node, x, y, z, (0, 1, 2)) & (1 << _STATES) - 1
        legal &= _legal_for_pair(node, x, z, y, (1, 0, 2))
        legal &= _legal_for_pair(node, y, z, x, (2, 0, 1))
        shifts.legal[t] = legal
        for pattern in range(_PATTERNS):
            shifts.table[t, pattern] = np.inf
        least = np.inf
        while legal:
            state = lowest(legal)
            legal &= legal - 1
            pattern = min(state, _PATTERNS - 1)
            cost = _state_cost(prices, shifts, t, state)
            shifts.table[t, pattern] = min(shifts.table[t, pattern], cost)
            least = min(least, cost)
        total += least
    return total


@inner
def _state_cost(prices: Prices, shifts: Shifts, t: int, state: int) -> float:
    cost = prices.triple_cost[t, state]
    for place in range(3):
        cost += shifts.shift[3 * t + place] * has(_WITH[place], state)
    return cost


@inner
def _least(table: np.ndarray, t: int, base: int, first: int, second: int) -> float:
    near = min(table[t, base], table[t, base | first])
    return min(near, min(table[t, base | second], table[t, base | first | second]))


@inner
def _balance(
    node: np.ndarray,
    prices: Prices,
    shifts: Shifts,
    pair: tuple[int, int],
    limits: tuple[float, float],
) -> float:
    """Pool what a pair's triples say about it, share that out equally, and return the new bound."""
    (x, y), (bound, ceiling) = pair, limits
    count = prices.slots.shape[2]
    own_false, own_true = _pair_costs(node, prices, shifts, x, y)
    if_false = bound + (own_false - min(own_false, own_true))
    if_true = bound + (own_true - min(own_false, own_true))
    for k in range(count):
        t, bit, first, second = _place(prices.slots[x, y, k])
        without = _least(shifts.table, t, 0, first, second)
        lean = shifts.scratch[k] = _least(shifts.table, t, bit, first, second) - without
        if_false += max(-lean, 0.0)
        if_true += max(lean, 0.0)
    shifts.lean[x, y] = if_true - if_false
    if min(if_false, if_true) >= ceiling:
        return min(if_false, if_true)
    if max(if_false, if_true) >= ceiling:
        decide(node, DEPENDENTS, x, y, if_true < if_false)
        return bound
    for k in range(count):
        t, bit, first, second = _place(prices.slots[x, y, k])
        change = (if_true - if_false) / count - shifts.scratch[k]
        shifts.shift[prices.slots[x, y, k]] += change
        for rest in (0, first, second, first | second):
            shifts.table[t, bit | rest] += change
    return min(if_false, if_true)


@inner
def _place(slot: int) -> tuple[int, int, int, int]:
    """The triple of a slot, the bit of its pair, and the bits of the other two pairs."""
    place = slot % 3
    return slot // 3, 1 << place, 2 if place == 0 else 1, 2 if place == 2 else 4


@inner
def _decide_triples(node: np.ndarray, prices: Prices, shifts: Shifts, slack: float) -> None:
    for t in range(len(prices.triples)):
        states = shifts.legal[t]
        if not states & states - 1:
            continue
        least = min(_least(shifts.table, t, 0, 1, 2), _least(shifts.table, t, 4, 1, 2))
        alive = 0
        while states:
            state = lowest(states)
            states &= states - 1
            if _state_cost(prices, shifts, t, state) - least < slack:
                alive |= 1 << state
        x, y, z = prices.triples[t, 0], prices.triples[t, 1], prices.triples[t, 2]
        for atom, (first, second, third) in enumerate(((x, y, z), (x, z, y), (y, z, x))):
            is_true = alive & _WITH[3 + atom] != 0
            if not (is_true and alive & ~_WITH[3 + atom]):
                decide(node, DEPENDENTS + 1 + third, first, second, is_true)


@inner
def _decide_others(node: np.ndarray, prices: Prices, slack: float) -> None:
    for k in range(len(prices.priced)):
        row, x, y = prices.priced[k, 0], prices.priced[k, 1], prices.priced[k, 2]
        if not _is_in_triple(row, node.shape[2]) and has(undecided(node, row, x), y):
            lean = prices.cost[row, x, y, 1] - prices.cost[row, x, y, 0]
            if abs(lean) >= slack:
                decide(node, row, x, y, lean < 0)

"""Does one variable follow others along a curve that moments do not show, such as a wave or a step?

Fisher's z would take two variables that share such a curve for dependent. So each variable's linear
fit on a set of others is compared with one that also has a level for each cell of a grid over the
set. So is the fit of its sum with its closest partner, in which a shared curve shows twice as
plainly. This raises a false alarm on about one Gaussian table in 500.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from ancestral.core.compiled import entry, inner
from ancestral.core.memory import aligned
from ancestral.core.prose import joined
from ancestral.core.vectors import loader, store
from ancestral.evidence.columns import centred_blocks, row_blocks

_FALSE_ALARMS = 0.02  # By Chernoff's bound, which is about ten times too high.
_WIDEST = (math.inf, 16, 7)  # The most variables for which sets of 1, 2 and 3 are tried.
_MOST_STEPS = (64, 16, 8)
_FEWEST_ROWS = 40
_NOTHING_LEFT = 1e-9  # A share of the variance.
_SUMS_AT_ONCE = 2**20
_LANES, _NOBODY = 8, -1

_load = loader(_LANES)


def departure_from_linear(values: np.ndarray, names: Sequence[str]) -> str:
    """The plainest curve among the complete rows, in words; "" if none."""
    if np.isnan(values.sum()):
        gaps = np.isnan(values)
        measured = np.flatnonzero(~gaps.all(axis=0))
        values = values[np.ix_(~gaps[:, measured].any(axis=1), measured)]
        names = [names[v] for v in measured.tolist()]
    if len(values) < _FEWEST_ROWS or len(names) < 2:
        return ""
    sets = _sets(len(names))
    evidence = _evidence(values, sets)
    best, x = divmod(int(evidence.argmax()), len(names))
    if evidence[best, x] < math.log(2 * evidence.size / _FALSE_ALARMS):
        return ""
    return f"{names[x]} is not linear in {joined([names[v] for v in sets[best] if v >= 0])}"


@lru_cache(maxsize=4)
def _sets(width: int) -> np.ndarray:
    """One set to a row, the smallest first."""
    sizes = [size for size, most in enumerate(_WIDEST, 1) if size < width <= most]
    chosen = (members for size in sizes for members in combinations(range(width), size))
    return np.array([members + (_NOBODY,) * (sizes[-1] - len(members)) for members in chosen])


def _evidence(values: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """At [set, x], a lower bound on -log p of a linear fit, of x or of its sum."""
    rows, width = values.shape
    steps = [
        min(round(1.2 * (size**1.5 * math.sqrt(rows)) ** (1 / size)), most)
        for size, most in enumerate(_MOST_STEPS, 1)
    ]
    cells = max(steps[k] ** (k + 1) for k in range(sets.shape[1]))
    padded = (width // _LANES + 1) * _LANES  # With room for ones, whose sums count the rows.
    at_once = max(max(_SUMS_AT_ONCE, values.size) // (cells * padded), 1)
    products, evidence = np.zeros((padded, padded)), np.zeros((len(sets), width))
    space = aligned((min(next(row_blocks(rows, width)).stop, rows), padded))
    space[:, width] = 1
    for first in range(0, len(sets), at_once):
        some = sets[first : first + at_once]
        sums = aligned((len(some), cells, padded))
        for centred in centred_blocks(values):
            block = space[: len(centred)]
            block[:, :width] = centred
            columns = np.ascontiguousarray(centred.T)
            _add_rows((block, columns), some, tuple(steps), np.empty(len(block), np.uint32), sums)
            if first == 0:
                products += block.T @ block
        if first == 0:
            work = (
                aligned((2, 5, padded)),
                np.empty(width, np.uint32),
                _closest(products, width),
            )
        _compare(products, some, sums, work, evidence[first:])
    return evidence


def _closest(products: np.ndarray, width: int) -> np.ndarray:
    """For each variable, those most correlated with it, in order: enough to have one to spare.

    On Gaussian data the evidence is independent of the correlations, so this choice costs nothing.
    """
    own = products[:width, :width]
    return np.argsort(-own * own / (own.diagonal() + 1e-300))[:, : len(_WIDEST) + 2].copy()


@entry
def _add_rows(
    table: tuple, sets: np.ndarray, steps: tuple, cells: np.ndarray, sums: np.ndarray
) -> None:
    """Add each row to its cell in each set's grid. `table` has the rows, and their transpose."""
    block, columns = table
    runs = block.shape[1] // _LANES
    for s in range(len(sets)):
        size, own = _size(sets[s]), sums[s]
        count = steps[size - 1]
        for j in range(size):
            column, radix = columns[sets[s, j]], count if j else 0
            for r in range(len(cells)):
                step = np.int32(min(max(column[r] + 0.5, 0.0), 0.9999) * count)
                cells[r] = cells[r] * radix + step
        for r in range(len(cells)):
            at, source = cells[r] * runs, r * runs
            for run in range(runs):
                store(own, at + run, _load(own, at + run) + _load(block, source + run))


@inner
def _size(members: np.ndarray) -> int:
    size = 0
    for v in members:
        size += v != _NOBODY
    return size


@entry
def _compare(
    products: np.ndarray, sets: np.ndarray, sums: np.ndarray, work: tuple, evidence: np.ndarray
) -> None:
    """Fill `evidence` for each set.

    The rows of `overall` and `within` have each variable's products with the set's members, then
    with itself, then with its partner.
    """
    overall, within, partners, closest = work[0][0], work[0][1], work[1], work[2]
    width = len(partners)
    for s in range(len(sets)):
        members = sets[s, : _size(sets[s])]
        size = len(members)
        for x in range(width):
            partners[x] = _partner(closest[x], members, x)
            overall[size, x] = within[size, x] = products[x, x]
            overall[size + 1, x] = within[size + 1, x] = products[x, partners[x]]
            for j in range(size):
                overall[j, x] = within[j, x] = products[members[j], x]
        freedom = _remove_cell_means(sums[s], members, partners, within) - 1
        _remove_members(members, partners, overall)
        _remove_members(members, partners, within)
        rows = products[width, width] - size - 2 - freedom / 2
        for x, y in enumerate(partners):
            if not (0 < freedom < rows and overall[size, x] > _NOTHING_LEFT * products[x, x]):
                continue
            gain = overall[size, x] / within[size, x]
            if overall[size, y] > _NOTHING_LEFT * products[y, y]:
                gain = max(gain, _gain_of_sum(overall[size:], within[size:], x, y))
            # The likelihood ratio, with Bartlett's correction.
            ratio = max(rows * math.log(gain if 0 < gain < 1e12 else 1e12) / freedom, 1.0)
            evidence[s, x] = freedom / 2 * (ratio - 1 - math.log(ratio))


@inner
def _partner(closest: np.ndarray, members: np.ndarray, x: int) -> int:
    """The first of `closest` that is not a member; x itself if there is none."""
    for y in closest:
        is_free = y != x
        for v in members:
            is_free &= y != v
        if is_free:
            return y
    return x


@inner
def _gain_of_sum(overall: np.ndarray, within: np.ndarray, x: int, y: int) -> float:
    """By what factor the cells shrink the residuals of x plus y, scaled to be alike."""
    scale = math.copysign(math.sqrt(overall[0, x] / overall[0, y]), overall[1, x])
    before = overall[0, x] + scale * (2 * overall[1, x] + scale * overall[0, y])
    return before / (within[0, x] + scale * (2 * within[1, x] + scale * within[0, y]))


@inner
def _remove_cell_means(
    sums: np.ndarray, members: np.ndarray, partners: np.ndarray, own: np.ndarray
) -> int:
    """Make `own` the products within cells, and say how many cells have rows."""
    filled, runs, size, width = 0, own.shape[1] // _LANES, len(members), len(partners)
    for cell in range(len(sums)):
        if not sums[cell, width]:
            continue
        filled, weight = filled + 1, 1 / sums[cell, width]
        for run in range(runs):
            total = _load(sums, cell * runs + run)
            for j in range(size + 1):
                at, means = j * runs + run, total * weight
                product = means * total if j == size else means * sums[cell, members[j]]
                store(own, at, _load(own, at) - product)
        totals, with_partner = sums[cell], own[size + 1]
        for x in range(width):
            with_partner[x] -= weight * totals[x] * totals[partners[x]]
    return filled


@inner
def _remove_members(members: np.ndarray, partners: np.ndarray, own: np.ndarray) -> None:
    """Leave in the last two rows of `own` what a linear fit on the members leaves."""
    size = len(members)
    for j, v in enumerate(members):
        weight = 1 / own[j, v] if own[j, v] > 1e-12 else 0.0
        for later in range(j + 1, size):
            slope = own[later, v] * weight
            for x in range(len(partners)):
                own[later, x] -= slope * own[j, x]
        for x, y in enumerate(partners):
            own[size, x] -= weight * own[j, x] * own[j, x]
            own[size + 1, x] -= weight * own[j, x] * own[j, y]

"""Numbers that are no measurements: unlabelled totals, codes for missing, and wild values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.data.typos import place
from ancestral.data.variables import is_numeric

_NINES = [10**digits - 1 for digits in range(1, 8)]
MISSING_CODES = frozenset(sign * size for sign in (1, -1) for size in (*_NINES, 999.9, 9999.9))
"""9, -9, 99, -99, and so on."""

_TOP_GRADE, _LEAST_AT_THE_TOP = 5, 10
_RANGES_AWAY = 3
_LEAST_ADDENDS = 5
_ROUNDING = 0.005


def ends_with_totals(columns: Sequence[Any]) -> bool:
    """Whether, in most columns of numbers and at least two, the last cell sums those above."""
    numeric = [column for column in columns if column.dtype.kind in "if"]
    misses = 0
    for column in numeric:
        misses += not _ends_with_total(column)
        if 2 * misses >= len(numeric):
            return False
    return len(numeric) - misses >= 2


def _ends_with_total(column: np.ndarray) -> bool:
    above, last = column[:-1], float(column[-1])
    with np.errstate(all="ignore"):
        total = float(above.sum(dtype=float))
        total = float(np.nansum(above)) if total != total else total
    is_sum = abs(total - last) < _ROUNDING * abs(last)
    return is_sum and int(np.count_nonzero(np.abs(above) > 0)) >= _LEAST_ADDENDS


def check_missing_codes(column: pd.Series, way_out: str = "change the column's units") -> None:
    """Refuse a value such as -999 that recurs far from all the others."""
    if not is_numeric(column) or column.empty:
        return
    values = column.to_numpy()
    for code in MISSING_CODES.intersection([np.fmin.reduce(values), np.fmax.reduce(values)]):
        # "Refused" and "don't know" stand beside "missing": 97 and 98, or 77 and 88.
        siblings = code - np.sign(code) * np.arange(3), code / 9 * np.array([7, 8])
        is_code = np.isin(values, np.concatenate(siblings))
        rest = values[~is_code & ~np.isnan(values)].astype(float)
        if is_code.sum() > 1 and len(rest) and np.ptp(rest) and _stands_apart(code, rest):
            raise InputError(
                f"{code:.10g} in {place(column, int((values == code).argmax()))}, and "
                f"{is_code.sum() - 1:,} more like it in that column, lie far from its other "
                f"values, as a code for missing does. Empty those cells; or, if they are measured, "
                f"{way_out}."
            )


def _stands_apart(code: float, rest: np.ndarray) -> bool:
    """Far from the rest, the only negative value, or above a short scale that ends abruptly."""
    if code < 0 <= rest.min() or np.abs(rest - code).min() > _RANGES_AWAY * np.ptp(rest):
        return True
    is_full_at_the_top = np.count_nonzero(rest == rest.max()) >= _LEAST_AT_THE_TOP
    if not (code > _TOP_GRADE >= rest.max() and rest.min() >= 0 and is_full_at_the_top):
        return False
    return bool((np.diff(np.unique(rest)) == 1).all())


def wild_cells(values: np.ndarray, fence: float = 3.0) -> np.ndarray:
    """Where a value lies over `fence` times the span of its column's middle 98% beyond it."""
    ordered, trimmed = np.sort(values, axis=0), max(1, len(values) // 100)
    low, high = ordered[trimmed], ordered[-1 - trimmed]
    reach = fence * (high - low)
    return (reach > 0) & ((values < low - reach) | (values > high + reach))

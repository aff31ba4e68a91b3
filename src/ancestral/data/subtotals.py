"""Rows of statistics after each group of rows, as a spreadsheet's subtotals are."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ancestral.data.body import STATISTICS
from ancestral.data.cells import matches

_LABEL = rf"(?i)^\s*(.*\s)?(sub-?totals?|{STATISTICS})(\s.*|\(.*\))?:?\s*$"
_CLOSE = 0.05  # Standard deviations of the group. It allows for rounding.


def subtotal_rows(texts: Sequence[pa.Array], columns: Sequence[Any]) -> np.ndarray:
    """The positions of such rows. Every label must be borne out by the numbers, or none counts."""
    numbers = [column for column in columns if column.dtype.kind in "if"]
    leading = takewhile(lambda j: columns[j].dtype.kind == "O", range(len(columns)))
    for j in leading if len(numbers) > 1 else ():
        is_labelled = matches(texts[j], _LABEL)
        if is_labelled.any() and _each_follows_its_group(is_labelled, numbers):
            return np.flatnonzero(is_labelled)
    return np.array([], int)


def _each_follows_its_group(is_labelled: np.ndarray, numbers: Sequence[np.ndarray]) -> bool:
    changes = np.flatnonzero(np.diff(is_labelled, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    return all(
        _summarises(np.column_stack([column[top:end] for column in numbers]), start - top)
        for top, start, end in zip([0, *ends], starts, ends, strict=False)
    )


def _summarises(rows: np.ndarray, size: int) -> bool:
    """Whether a row after the first `size` is their sum, mean or median wherever it is filled."""
    group, labelled = pd.DataFrame(rows[:size], dtype=float), rows[size:]
    with np.errstate(all="ignore"):
        spread = group.std().to_numpy()
        for statistic in (group.sum(), group.mean(), group.median()):
            gaps = np.abs(labelled - statistic.to_numpy())
            is_wrong, is_telling = gaps > _CLOSE * spread + 1e-9, gaps < _CLOSE * spread
            if (~is_wrong.any(axis=1) & (is_telling.sum(axis=1) > 1)).any():
                return True
    return False

"""Rows that are not independent draws: several from one subject, or a series in time."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.prose import listed
from ancestral.data.cells import FEW_LEVELS
from ancestral.data.names import find_label

_NAME = re.compile(
    r"(u?subj|sub|subject|participant|patient|person|respondent|student|user|donor|animal|mouse"
    r"|rat)(?P<suffix>[ _.-]?(id|no|nr|num|number|code|name|#))?|id",
    re.IGNORECASE,
)
_MOST_SUBJECTS = 0.75  # As a share of the rows.
_ROWS_SAMPLED = 2_000
_LEAST_LIKENESS, _STANDARD_ERRORS = 0.3, 5


def is_named_as_subject(name: object) -> bool:
    return bool(_NAME.fullmatch(str(name)))


def looks_merged(codes: np.ndarray) -> bool:
    """Whether only the first row of each block is labelled, as merged cells leave it."""
    is_filled = codes >= 0
    is_spaced = is_filled[:1].all() and not (is_filled[1:] & is_filled[:-1]).any()
    return bool(is_spaced and is_filled.sum() > 1)


def subject_codes(column: pd.Series) -> np.ndarray:
    """Each row's subject, counted from 0. A row without one stands alone."""
    codes, names = pd.factorize(column)
    if looks_merged(codes):
        return codes[codes >= 0][np.cumsum(codes >= 0) - 1]
    return np.where(codes < 0, len(names) + np.cumsum(codes < 0) - 1, codes)


def marks_subjects(column: pd.Series) -> bool:
    """Whether it names subjects that have several rows. "patient" may also be yes or no."""
    if not (name := _NAME.fullmatch(str(column.name))):
        return False
    labels = column.dropna().unique()
    are_names = len(labels) > 2 and (name["suffix"] or any(map(str.isdigit, str(labels[0]))))
    if not (are_names or len(labels) > FEW_LEVELS):
        return False
    return bool(subject_codes(column).max() < _MOST_SUBJECTS * len(column))


def subjects_of(
    table: pd.DataFrame, subject: Hashable, used: Sequence[Hashable], notes: list[str]
) -> np.ndarray | None:
    """Each row's subject, from the column or index that is named, or whose own name says so."""
    levels = (name for name in table.index.names if isinstance(name, str))
    columns: dict[Any, pd.Series] = {
        name: table.index.get_level_values(name).to_series() for name in levels
    }
    if subject is not None:
        label = find_label(subject, [*table, *columns])
        return subject_codes(table[label] if label in table else columns[label])
    columns |= {c: table[c] for c in table if is_named_as_subject(c) and c not in used}
    for label, column in columns.items():
        if marks_subjects(column):
            notes.append(f"Rows with the same {label!r} count as one subject's in the interval.")
            return subject_codes(column)
    return None


def drift_notes(values: np.ndarray, names: Sequence[str]) -> list[str]:
    """Point out columns whose successive rows are alike, unless sorting explains that."""
    head = values[:_ROWS_SAMPLED]
    with np.errstate(all="ignore"):
        steps = np.diff(head, axis=0)
        likeness = 1 - np.square(steps).mean(axis=0) / (2 * head.var(axis=0))
    drifting = np.flatnonzero(likeness > max(_LEAST_LIKENESS, _STANDARD_ERRORS / len(head) ** 0.5))
    if len(drifting) < 2 or ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).any():
        return []
    columns = listed([names[j] for j in drifting.tolist()])
    return [
        f"Successive rows are alike in {columns}, as in a time series or in batches. Unless the "
        "rows were only sorted, they are not independent, and even strong claims may be false. "
        "Keep rows that lie far apart, or take differences."
    ]

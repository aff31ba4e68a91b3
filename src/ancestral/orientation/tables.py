"""Users' tables, checked and turned into the arrays that the methods of this package take."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.core.prose import listed
from ancestral.data.names import find_label, one_or_many
from ancestral.data.reader import check_columns, checked_table, naming, read_frame
from ancestral.data.repeats import without_copies
from ancestral.data.strays import check_missing_codes, wild_cells
from ancestral.data.variables import describe, why_left_out

LEAST_ROWS = 20
LEAST_GROUP_ROWS = 10
MOST_PAIR_ROWS = 2_000_000


@dataclass(frozen=True)
class Pair:
    """Complete rows. `group` numbers each row's environment from 0, if there are environments."""

    names: tuple[str, str]
    x: np.ndarray
    y: np.ndarray
    group: np.ndarray | None = None
    notes: tuple[str, ...] = ()


def columns_of(given: Mapping[str, Any]) -> tuple[list[pd.Series], list[str]]:
    """Checked columns from sequences, named by their keys unless they bring distinct names."""
    columns = [_series(role, values) for role, values in given.items()]
    if len({len(column) for column in columns}) > 1:
        sizes = ", ".join(f"{role} has {len(c):,}" for role, c in zip(given, columns, strict=True))
        raise InputError(f"Give one value for each row: {sizes}.")
    indexes = [values.index for values in given.values() if isinstance(values, pd.Series)]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise InputError("The Series have different indexes. Align them, or give plain arrays.")
    own = zip(given, columns, strict=True)
    names = [role if column.name in (None, "") else str(column.name) for role, column in own]
    names = names if len(set(names)) == len(names) else list(given)
    named = {name: c.array for name, c in zip(names, columns, strict=True)}
    frame = checked_table(named, condition=dict(zip(given, names, strict=True)).get("environment"))
    notes: list[str] = []
    return [column for _, column in without_copies(frame, notes).items()], notes


def _series(role: str, values: Any) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        return values.iloc[:, 0]
    array = values if isinstance(values, np.ndarray) else np.asarray(values, object)
    if array.ndim == 0:
        raise InputError(f"{role} must hold a value for each row. For a column's name, add data=.")
    if array.ndim > 2 or array.size != len(array):
        raise InputError(f"{role} must be one column, but has the shape {array.shape}.")
    return pd.Series(array.ravel(), name=getattr(values, "name", None)).infer_objects()


def named_columns(
    data: Any, names: Sequence[Hashable], groups: Hashable
) -> tuple[list[pd.Series], list[str]]:
    table, notes = read_frame(data, groups)
    with naming(data):
        # The other columns show whether rows that agree in these are copies.
        frame = checked_table(without_copies(table, notes), names, groups)
    if frame.shape[1] < len(names):
        raise InputError(f"{listed(names)} name one column twice. Name different ones.")
    return [column for _, column in frame.items()], notes


def table_without(
    data: Any, ignore: Any, groups: Hashable = None
) -> tuple[pd.DataFrame, list[str]]:
    """The checked table, in which faults of the ignored columns do not matter.

    The column `groups` names each row's subject or environment.
    """
    table, notes = read_frame(data, groups)
    with naming(data):
        table = table.drop(columns=[find_label(name, table) for name in one_or_many(ignore)])
        check_columns(table, groups)
    return without_copies(table, notes), notes


def take_column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    """Remove the column that `name` means from a table of `table_without`, and return it."""
    label: Any = find_label(name, frame)
    return frame.pop(label)


def measurements(frame: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[str]]:
    """The columns that hold numbers, and a note on each kind of column that is left out."""
    kept: dict[str, np.ndarray] = {}
    left_out: dict[str, list[Hashable]] = {}
    for label, column in frame.items():
        if not (reason := why_left_out([column])):
            variable, values = describe(label, column, None)
            reason = "categorical" * (variable.type == "categorical")
        if reason:
            left_out.setdefault(reason, []).append(label)
        else:
            check_missing_codes(column)
            kept[str(label)] = np.asarray(values, float)
    return kept, [f"Left out as {why}: {listed(labels)}." for why, labels in left_out.items()]


def numbers(column: pd.Series) -> np.ndarray:
    """The values of a column that the user asked for by name."""
    check_missing_codes(column)
    if column.dtype.kind in "iufMm":
        return np.asarray(describe(column.name, column, "continuous")[1], float)
    variable, values = describe(column.name, column, None)
    if variable.type == "categorical":
        raise InputError(f"{variable.name!r} holds categories without an order. Give numbers.")
    return np.asarray(values, float)


def checked_pair(
    names: tuple[str, str], x: np.ndarray, y: np.ndarray, environment: pd.Series | None = None
) -> Pair:
    """Leave out incomplete rows, wild values and tiny environments, and say so."""
    if len(x) > MOST_PAIR_ROWS:
        raise InputError(f"A pair can have {MOST_PAIR_ROWS:,} rows. Give a random sample.")
    group = np.zeros(len(x), int) if environment is None else pd.factorize(environment)[0]
    rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y) & (group >= 0))
    dropped = {"with a missing cell": len(x) - len(rows)}
    if len(rows) < LEAST_ROWS:
        raise InputError(
            f"{listed(names)} have {len(rows)} complete rows. Give at least {LEAST_ROWS}."
        )
    for name, values in zip(names, (x, y), strict=True):
        if np.ptp(values[rows]) == 0:
            raise InputError(f"{name!r} is constant, so it has no direction. Choose another.")
    is_wild = wild_cells(x[rows]) | wild_cells(y[rows])
    dropped["with a value far beyond all the rest"], rows = int(is_wild.sum()), rows[~is_wild]
    codes = None
    if environment is not None:
        is_few = np.bincount(group[rows])[group[rows]] < LEAST_GROUP_ROWS
        dropped[f"in environments of under {LEAST_GROUP_ROWS} rows"] = int(is_few.sum())
        rows = rows[~is_few]
        labels, codes = np.unique(group[rows], return_inverse=True)
        if len(labels) < 2:
            raise InputError(
                f"{str(environment.name)!r} must mark at least 2 environments of "
                f"{LEAST_GROUP_ROWS} rows or more. Merge small ones, or leave it out."
            )
    notes = (f"Rows left out {why}: {count:,}." for why, count in dropped.items() if count)
    return Pair(names, x[rows], y[rows], codes, tuple(notes))

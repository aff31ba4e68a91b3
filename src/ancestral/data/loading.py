"""From what the user gave to a checked Dataset."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from ancestral.core.errors import InputError
from ancestral.data import conditions
from ancestral.data.batches import may_mark_groups
from ancestral.data.check import Choices, checked_dataset
from ancestral.data.conditions import Part
from ancestral.data.correlation import Correlation, matrix_in
from ancestral.data.dataset import Dataset
from ancestral.data.names import matching_label, one_or_many
from ancestral.data.plain import plain_dataset
from ancestral.data.reader import is_path, naming, read_source
from ancestral.data.repeats import copied_rows, copies_note
from ancestral.data.subjects import drift_notes, is_named_as_subject
from ancestral.data.targets import find_design

_MANY_ROWS = 50_000

NamedTable = tuple[str, Any, Any]
"""A condition's name, the path of its file if it has one, and its frame or matrix."""


def load_dataset(
    data: Any,
    *,
    condition: Hashable = None,
    baseline: Any = None,
    targets: Any = None,
    log: bool = False,
    arcsinh: float | None = None,
    ignore: Any = (),
    types: Mapping[Any, str] | None = None,
    sample_size: int | None = None,
) -> Dataset:
    """Read the tables, split them by condition and check them. `discover` explains the options."""
    choices = Choices(one_or_many(ignore), types or {}, bool(log), arcsinh)
    dataset = _loaded(data, sample_size, choices, (condition, baseline, targets))
    if dataset.baseline.rows > _MANY_ROWS:  # Arrow would hold on to the memory of the tables.
        pyarrow.default_memory_pool().release_unused()
    values = dataset.baseline.values
    if values is not None and (drift := drift_notes(values, dataset.names)):
        return replace(dataset, notes=(*dataset.notes, *drift))
    return dataset


def _loaded(
    data: Any, sample_size: int | None, choices: Choices, asked: tuple[Any, ...]
) -> Dataset:
    condition, baseline, targets = asked
    notes: list[str] = []
    has_design = any(option is not None for option in asked)
    needs_rows = has_design or bool(choices.log or choices.arcsinh or choices.types)
    is_bare = not (needs_rows or choices.ignore) and sample_size is None
    if is_bare and type(data) is np.ndarray and data.ndim == 2:  # Spare the making of a frame.
        if plain := plain_dataset(data, notes):
            return plain
        is_bare = False
    tables = list(_tables(data, condition, sample_size, notes))
    for _, _, table in tables:
        if isinstance(table, Correlation):
            if needs_rows or len(tables) > 1:
                raise InputError(
                    "Conditions, targets, types and transforms need the rows of data, "
                    "not their correlation matrix. Give the rows, or the matrix alone."
                )
            return replace(table.dataset(choices.ignore), notes=tuple(notes))
        if is_bare and len(tables) == 1 and (plain := plain_dataset(table, notes)):
            return plain
    parts = _parts(tables, condition, notes)
    design = find_design(parts, baseline, targets, notes)
    names = (*design.baselines, *design.targets)
    in_use = conditions.with_matched_columns(
        [part.selected() for name in names for part in parts if part.name == name]
    )
    samples = [design.baselines, *([name] for name in design.targets)]
    groups = ([part for part in in_use if part.name in sample] for sample in samples)
    once = [part for group in groups for part in _without_copies(group, choices.ignore, notes)]
    return checked_dataset(once, design, choices, notes)


def _without_copies(parts: list[Part], ignore: Sequence[Hashable], notes: list[str]) -> list[Part]:
    """The parts of one sample, without rows that copy others in any of them."""
    table = parts[0].table if len(parts) == 1 else pd.concat([part.table for part in parts])
    ignored = [label for name in ignore for label in matching_label(name, table)]
    is_copy = copied_rows(table.drop(columns=ignored) if ignored else table)
    if not is_copy.any():
        return parts
    name = " + ".join(dict.fromkeys(part.name for part in parts))
    notes.append(f"{name}: " * (name != conditions.BASELINE) + copies_note(table, is_copy))
    pieces = np.split(is_copy, np.cumsum([len(part.table) for part in parts[:-1]], dtype=int))
    kept = (replace(p, table=p.table[~piece]) for p, piece in zip(parts, pieces, strict=True))
    return [part for part in kept if len(part.table)]


def _tables(
    data: Any, condition: Hashable, sample_size: int | None, notes: list[str]
) -> Iterator[NamedTable]:
    sources = conditions.named_sources(data)
    for name, source in sources:
        table, found = read_source(source, condition)
        notes += [f"{name}: {note}" if len(sources) > 1 else note for note in found]
        with naming(source):
            table = _as_given(table, sample_size)
        yield name, source if is_path(source) else None, table


def _parts(tables: Sequence[NamedTable], condition: Hashable, notes: list[str]) -> list[Part]:
    if condition is None:
        return [conditions.whole(name, table, path) for name, path, table in tables]
    groups = (conditions.split(table, path, condition, notes) for _, path, table in tables)
    if parts := [part for group in groups for part in group]:
        return parts
    raise InputError(f"No row has a value in the column of conditions, {str(condition)!r}.")


def _as_given(table: pd.DataFrame | Correlation, sample_size: int | None) -> Any:
    """The table, or the matrix that it is: correlations must never be read as observations."""
    if isinstance(table, Correlation):
        if sample_size not in (None, table.rows):
            raise InputError(f"The matrix's own sample size is {table.rows}, not {sample_size}.")
        return table
    matrix = matrix_in(table)
    if matrix is None and sample_size is None:
        return _with_batches_as_columns(table)
    if matrix is None:
        raise InputError("A sample size goes with a square, symmetric matrix, and this is not one.")
    if sample_size is None:
        raise InputError(
            "This is a correlation or covariance matrix. "
            "Give its sample size with sample_size= (--sample-size)."
        )
    return Correlation(matrix, sample_size)


def _with_batches_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """An index named like `batch` or `subject` must not hide its groups."""
    names = [name for name in table.index.names if isinstance(name, str) and name not in table]
    batches = [name for name in names if may_mark_groups(name) or is_named_as_subject(name)]
    return table.reset_index(batches) if batches else table

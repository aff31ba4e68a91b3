"""The data check: from a table for each condition to the numbers that the tests can trust."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.core.prose import listed
from ancestral.data import batches, limits
from ancestral.data.cells import is_number
from ancestral.data.conditions import BASELINE, Part, plainly_spelt
from ancestral.data.dataset import Condition, Dataset, Variable
from ancestral.data.names import find_label
from ancestral.data.reader import naming
from ancestral.data.redundancy import check_redundancy, relabelled
from ancestral.data.strays import check_missing_codes
from ancestral.data.subjects import marks_subjects, subject_codes
from ancestral.data.targets import Design
from ancestral.data.typos import check_cells, place
from ancestral.data.variables import counts_rows, describe, is_numeric, why_left_out


@dataclass(frozen=True)
class Choices:
    """What the user says about the columns."""

    ignore: Sequence[Hashable]
    types: Mapping[Any, str]
    log: bool
    arcsinh: float | None

    def __post_init__(self) -> None:
        if not isinstance(self.types, Mapping):
            raise InputError("types takes a mapping, as in {'site': 'categorical'}.")
        if self.arcsinh is None:
            return
        if not (isinstance(self.arcsinh, Real) and 0 < self.arcsinh < math.inf):
            raise InputError(
                f"arcsinh takes a cofactor above 0, such as 150, not {self.arcsinh!r}."
            )
        if self.log:
            raise InputError("Choose either log or arcsinh, not both.")


class _Stack:
    """The parts in use, one above the other, with the baseline on top."""

    def __init__(self, parts: Sequence[Part], design: Design) -> None:
        self.parts = parts
        ends = np.cumsum([len(part.table) for part in parts]).tolist()
        self.rows = [slice(end - len(p.table), end) for p, end in zip(parts, ends, strict=True)]
        self.height = ends[-1]
        self.baseline = self.rows_of(design.baselines)
        self.labels = list(dict.fromkeys(label for part in parts for label in part.table))

    def rows_of(self, names: Sequence[str]) -> slice:
        spans = [rows for p, rows in zip(self.parts, self.rows, strict=True) if p.name in names]
        return slice(spans[0].start, spans[-1].stop)

    def having(self, label: Hashable) -> Iterator[tuple[Part, slice]]:
        pairs = zip(self.parts, self.rows, strict=True)
        return ((part, rows) for part, rows in pairs if label in part.table)

    def pieces(self, label: Hashable) -> list[pd.Series]:
        return [part.table[label] for part, _ in self.having(label)]


def checked_dataset(
    parts: Sequence[Part], design: Design, choices: Choices, notes: list[str]
) -> Dataset:
    """Refuse what would mislead the tests, leave out what is no variable, and say so."""
    stack = _Stack(parts, design)
    _check_row_counts(stack, design)
    types = {find_label(name, stack.labels): kind for name, kind in choices.types.items()}
    ignored = {find_label(name, stack.labels) for name in choices.ignore}
    labels = [label for label in stack.labels if label not in ignored]
    limits.check_variable_count(len(labels))
    targets = {name: _targets(aims, stack.labels, ignored) for name, aims in design.targets.items()}
    wanted = {*types, *(label for aims in targets.values() for label in aims)}
    left_out = _left_out(stack, [label for label in labels if label not in wanted])
    kept = [label for label in labels if label not in left_out]
    notes += _left_out_notes(left_out)
    if len(kept) < 2:
        raise InputError(" ".join(["At least 2 variables are needed, one to a column.", *notes]))

    variables, values = _encoded(stack, kept, types)
    copies = [pair for pair in relabelled(values, variables) if kept[pair[1]] not in wanted]
    if copies:
        notes += [f"Left out {kept[j]!r}: {kept[i]!r} under other labels." for i, j in copies]
        rest = np.setdiff1d(range(len(kept)), [j for _, j in copies])
        kept, variables = [kept[j] for j in rest], [variables[j] for j in rest]
        values = values[:, rest]
    _check_batches(stack, design, left_out, values, kept)
    check_redundancy(values[stack.baseline], variables)
    if choices.log or choices.arcsinh:
        _transform(stack, variables, values, choices)
        check_redundancy(values[stack.baseline], variables)
    notes += _type_notes(variables, types) + _missing_notes(stack, kept, values)
    undeclared = [replace(v, type="continuous") if v.label in types else v for v in variables]
    notes += batches.block_notes(values[stack.baseline], undeclared)

    def measured(names: Sequence[str], aims: Sequence[Hashable] = ()) -> Condition:
        rows = np.asfortranarray(values[stack.rows_of(names)])
        return Condition(" + ".join(names), len(rows), rows, tuple(map(str, aims)))

    experiments = tuple(measured([name], aims) for name, aims in targets.items())
    dataset = Dataset(tuple(variables), measured(design.baselines), experiments, tuple(notes))
    _check_overlap(dataset)
    return dataset


def _check_row_counts(stack: _Stack, design: Design) -> None:
    needs = [(design.baselines, limits.LEAST_ROWS)]
    needs += [([name], limits.LEAST_EXPERIMENT_ROWS) for name in design.targets]
    for names, least in needs:
        rows = stack.rows_of(names)
        if (count := rows.stop - rows.start) < least:
            what = "The table" if names == [BASELINE] else f"The condition {listed(names)}"
            raise InputError(
                f"{what} has too few rows for a test: {count}, where at least {least} are needed. "
                "Give more rows, one for each observation."
            )


def _targets(aims: Sequence[Any], labels: list[Hashable], ignored: set[Hashable]) -> list[Hashable]:
    found = list(dict.fromkeys(find_label(aim, labels, "target variable") for aim in aims))
    if clash := [label for label in found if label in ignored]:
        raise InputError(f"The target {listed(clash)} is also ignored. Choose one or the other.")
    return found


_BATCH = "a batch label, whose groups show no clear difference"


def _left_out(stack: _Stack, labels: Sequence[Hashable]) -> dict[Hashable, str]:
    pieces = {label: stack.pieces(label) for label in labels}
    reasons = {label: why_left_out(pieces[label]) for label in labels}
    ranks = [
        label
        for label, (first, *_) in pieces.items()
        if reasons[label] and counts_rows(first) and not first.is_monotonic_increasing
    ]
    if len(ranks) > max(len(labels) / 2, 1):  # A table of ranks, not of row numbers.
        reasons.update(dict.fromkeys(ranks, ""))
    in_baseline = [label for label in labels if label in stack.parts[0].table]
    reasons.update(
        {label: _BATCH for label in in_baseline if batches.marks_groups(pieces[label][0])}
    )
    return {label: reason for label, reason in reasons.items() if reason}


def _left_out_notes(left_out: Mapping[Hashable, str]) -> list[str]:
    return [
        f"Left out {listed([label for label in left_out if left_out[label] == reason])}: {reason}."
        for reason in dict.fromkeys(left_out.values())
    ]


def _encoded(
    stack: _Stack, labels: Sequence[Hashable], types: Mapping[Hashable, str]
) -> tuple[list[Variable], np.ndarray]:
    variables, values = [], np.empty((stack.height, len(labels)), order="F")
    for j, label in enumerate(labels):
        having = list(stack.having(label))
        for part, _ in having:
            with naming(part.source):
                _check_column(part.table[label], types.get(label))
        variable, numbers = describe(label, _joined(label, stack), types.get(label))
        variables.append(variable)
        if len(having) < len(stack.parts):
            values[:, j] = np.nan
        for _, rows in having:
            values[rows, j], numbers = np.split(numbers, [rows.stop - rows.start])
    return variables, values


def _check_column(column: pd.Series, declared: str | None) -> None:
    if declared != "categorical":
        check_cells(column)
    if declared is None:
        check_missing_codes(column, "give the column's type with types= (--type)")


def _joined(label: Hashable, stack: _Stack) -> pd.Series:
    """A column over all the conditions, so that a category has one code in all of them."""
    pieces = stack.pieces(label)
    if len(pieces) == 1:
        return pieces[0]
    filled = [piece for piece in pieces if piece.notna().any()] or pieces
    if all(map(is_numeric, filled)):
        return pd.concat([piece.astype(float) for piece in pieces])
    if all(piece.dtype == filled[0].dtype for piece in filled):
        return pd.concat([piece.astype(filled[0].dtype) for piece in pieces])
    texts = [piece.astype(object).map(plainly_spelt, na_action="ignore") for piece in pieces]
    joined = pd.concat([piece.astype(object) for piece in texts])
    if any(map(is_numeric, filled)):
        check_cells(joined)
    return joined


def _check_batches(
    stack: _Stack,
    design: Design,
    left_out: Mapping[Hashable, str],
    values: np.ndarray,
    labels: Sequence[Hashable],
) -> None:
    names = list(map(str, labels))
    for label in (label for label, reason in left_out.items() if reason == _BATCH):
        column = stack.parts[0].table[label]
        groups = subject_codes(column) if marks_subjects(column) else pd.factorize(column)[0]
        batches.check_pooling(str(label), groups, values[stack.rows[0]], names)
    sizes = [len(part.table) for part in stack.parts if part.name in design.baselines]
    if len(design.baselines) > 1:
        groups = np.repeat(np.arange(len(sizes)), sizes)
        if (differing := batches.most_different(groups, values[stack.baseline])) is not None:
            raise InputError(
                f"The baselines {listed(design.baselines)} differ, in {names[differing]!r} above "
                "all, and pooling them would show false dependences. Choose one."
            )


def _transform(
    stack: _Stack, variables: Sequence[Variable], values: np.ndarray, choices: Choices
) -> None:
    for variable, column in zip(variables, values.T, strict=True):
        if variable.type == "continuous" and choices.arcsinh:
            np.arcsinh(column / choices.arcsinh, out=column)
        elif variable.type == "continuous":
            for part, rows in stack.having(variable.label):
                with naming(part.source):
                    _check_positive(part.table[variable.label], column[rows])
            np.log(column, out=column)


def _check_positive(column: pd.Series, numbers: np.ndarray) -> None:
    if (unfit := numbers <= 0).any():
        position = int(unfit.argmax())
        raise InputError(
            f"Cannot take the log of {numbers[position]:g} in {place(column, position)}. For "
            "zero and negative values use arcsinh= (--arcsinh) with a cofactor, such as 150 in "
            "flow cytometry, or ranks with test='rank' (--test rank), or no transform at all."
        )


def _type_notes(variables: Sequence[Variable], declared: Mapping[Hashable, str]) -> list[str]:
    guessed = [variable for variable in variables if variable.label not in declared]
    ordinal = [v.name for v in guessed if v.type == "ordinal" and not v.levels]
    coded = [v.name for v in guessed if v.type == "categorical" and all(map(is_number, v.levels))]
    readings = {"ordinal, having few different values": ordinal, "codes without an order": coded}
    return [
        f"Read as {reading}: {listed(names)}. To change that, use types= (--type)."
        for reading, names in readings.items()
        if names
    ]


def _missing_notes(stack: _Stack, labels: Sequence[Hashable], values: np.ndarray) -> list[str]:
    counts = {
        label: sum(int(np.isnan(column[rows]).sum()) for _, rows in stack.having(label))
        for label, column in zip(labels, values.T, strict=True)
    }
    notes = []
    if gaps := [f"{count:,} in {str(label)!r}" for label, count in counts.items() if count]:
        notes.append(f"Missing cells: {', '.join(gaps)}. Each test uses its complete rows.")
    for part in stack.parts:
        if absent := [label for label in labels if label not in part.table]:
            notes.append(f"The condition {part.name!r} does not measure {listed(absent)}.")
    return notes


def _check_overlap(dataset: Dataset) -> None:
    def measures(condition: Condition) -> np.ndarray:
        assert condition.values is not None
        return ~np.isnan(condition.values).all(axis=0)

    for experiment in dataset.experiments:
        if not (measures(dataset.baseline) & measures(experiment)).any():
            raise InputError(
                f"The condition {experiment.name!r} shares no column with the baseline. "
                "Give each variable the same name in every table."
            )

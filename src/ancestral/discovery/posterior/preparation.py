"""Checking that the model suits the data, and freeing the data of gaps and units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ancestral.core.errors import InputError
from ancestral.data.dataset import Condition, Dataset
from ancestral.discovery.posterior.records import MOST_EXPERIMENTS, MOST_VARIABLES
from ancestral.discovery.posterior.scale import linearised
from ancestral.discovery.posterior.tails import trust_in_spreads, without_wild_rows
from ancestral.statements.statement import Kind
from ancestral.statements.table import StatementTable

_FEWEST_ROWS = 10
_USE_ACI = "use method 'aci'"


class Prepared(NamedTuple):
    """The baseline and then the experiments, complete and standardised."""

    conditions: list[Condition]
    trust: float  # See `tails`.
    notes: list[str]


def prepared(dataset: Dataset, knowledge: StatementTable) -> Prepared:
    _check_size(dataset)
    _check_types(dataset, knowledge)
    conditions = [dataset.baseline, *dataset.experiments]
    fewest = max(_FEWEST_ROWS, len(dataset.names) + 2)
    if any(condition.values is None for condition in conditions):
        if dataset.experiments:
            raise InputError(
                "Method 'posterior' needs the rows of every condition to compare them."
            )
        _check_rows(dataset.baseline.name, dataset.baseline.rows, fewest)
        return Prepared(conditions, 1.0, [])
    tables = [_complete_rows(dataset.baseline, fewest)]
    tables += [_complete_rows(experiment, _FEWEST_ROWS) for experiment in dataset.experiments]
    _check_variation(tables[0], dataset.names)
    complete, given = sum(map(len, tables)), sum(condition.rows for condition in conditions)
    tables, note = linearised(_standardised(tables), dataset.names)
    notes = [note] if note else []
    if complete < given:
        notes.append(f"Method 'posterior' used the {complete:,} of {given:,} rows without gaps.")
    tables = [without_wild_rows(table, fewest) for table in tables]
    if wild := complete - sum(map(len, tables)):
        notes.append(f"Rows left out with a value far beyond all the rest: {wild:,}.")
        _check_variation(tables[0], dataset.names)
    tables = _standardised(tables) if note or wild else tables
    trust = trust_in_spreads(tables) if dataset.experiments else 1.0
    if trust < 1:
        notes.append(
            f"The tails are heavy, so only {trust:.0%} of each difference in variance or "
            "covariance between conditions counts. Differences in mean count in full."
        )
    ready = zip(conditions, tables, strict=True)
    return Prepared([replace(c, rows=len(t), values=t) for c, t in ready], trust, notes)


def _check_size(dataset: Dataset) -> None:
    for what, count, most in (
        ("variables", len(dataset.names), MOST_VARIABLES),
        ("experiments", len(dataset.experiments), MOST_EXPERIMENTS),
    ):
        if count > most:
            raise InputError(
                f"Method 'posterior' takes at most {most} {what}, and these data have {count}. "
                f"Leave some out, or {_USE_ACI}."
            )


def _check_types(dataset: Dataset, knowledge: StatementTable) -> None:
    """A two-valued variable is linear as a cause, so it may stay if nothing can cause it."""
    roots = knowledge.x[(knowledge.kind == Kind.RANDOMIZED) & np.isinf(knowledge.weight)]
    discrete = [
        f"{variable.name!r} is {variable.type}"
        for position, variable in enumerate(dataset.variables)
        if variable.type != "continuous" and not (variable.type == "binary" and position in roots)
    ]
    if discrete:
        more = f" and {len(discrete) - 5} more" if len(discrete) > 5 else ""
        raise InputError(
            f"Method 'posterior' models continuous variables, but {', '.join(discrete[:5])}{more}. "
            f"Ignore such columns, or {_USE_ACI}: ACI has tests for every type."
        )


def _complete_rows(condition: Condition, fewest: int) -> np.ndarray:
    values = np.asarray(condition.values)
    is_complete = ~np.isnan(values).any(axis=1)
    _check_rows(condition.name, int(is_complete.sum()), fewest)
    return values if is_complete.all() else values[is_complete]


def _check_rows(condition: str, rows: int, fewest: int) -> None:
    if rows < fewest:
        raise InputError(
            f"Method 'posterior' needs {fewest} rows without gaps, and condition {condition!r} has "
            f"{rows}. Ignore the columns with most gaps, give more rows, or {_USE_ACI}."
        )


def _check_variation(baseline: np.ndarray, names: tuple[str, ...]) -> None:
    for position in np.flatnonzero(np.ptp(baseline, axis=0) == 0):
        raise InputError(
            f"{names[position]!r} has one value in all complete rows of the baseline. "
            f"Ignore that column, or {_USE_ACI}."
        )


def _standardised(tables: list[np.ndarray]) -> list[np.ndarray]:
    """With mean 0 over all rows, and variance 1 within conditions."""
    origin, unit = tables[0][0], np.ptp(tables[0], axis=0)  # So that no square overflows.
    tables = [(table - origin) / unit for table in tables]
    rows = [len(table) for table in tables]
    mean = np.average([table.mean(axis=0) for table in tables], axis=0, weights=rows)
    spread = np.average([table.var(axis=0) for table in tables], axis=0, weights=rows) ** 0.5
    for table in tables:
        table -= mean
        table /= spread
    return tables

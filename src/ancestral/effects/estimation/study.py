"""A user's table as the arrays that the estimators need."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.data.strays import check_missing_codes, wild_cells
from ancestral.data.variables import describe, has_few_values, is_numeric, why_left_out
from ancestral.effects.columns import chosen_level, complete_rows, levels_and_codes
from ancestral.effects.estimation.levels import contrast, positive_level

MOST_COLUMNS = 500
FEWEST_ROWS = 5
"""In each arm, to adjust. A plain difference in means needs 2."""
_WILD_FENCE, _ROWS_FOR_WILD = 10, 20


@dataclass(frozen=True)
class Roles:
    """The part that each column plays, by the frame's own labels."""

    treatment: Hashable
    outcome: Hashable
    covariates: Sequence[Hashable] = ()
    categorical: Sequence[Hashable] = ()
    squared: Sequence[Hashable] = ()
    treated: object = None
    control: object = None
    event: object = None


@dataclass(frozen=True)
class Term:
    """A column of the covariate matrix. `values` describes the two of a two-valued column."""

    name: str
    source: Hashable
    values: tuple[str, ...] = ()
    is_square: bool = False


@dataclass(frozen=True)
class Study:
    """Complete rows. What is continuous is standardised; an effect times `unit` is in user units.

    `levels` are the control's and the treated's, and empty for a continuous treatment."""

    roles: Roles
    treatment: np.ndarray
    outcome: np.ndarray
    covariates: np.ndarray
    terms: list[Term]
    levels: tuple[str, ...]
    event: str | None
    unit: float
    index: pd.Index
    notes: list[str] = field(default_factory=list)
    subjects: np.ndarray | None = None

    @cached_property
    def arms(self) -> tuple[np.ndarray, np.ndarray]:
        return self.treatment == 0, self.treatment == 1

    @cached_property
    def design(self) -> np.ndarray:
        """An intercept and the covariates."""
        return np.column_stack([np.ones(len(self.outcome)), self.covariates])

    @property
    def has_binary_outcome(self) -> bool:
        return self.event is not None


def prepare(frame: pd.DataFrame, roles: Roles, subjects: np.ndarray | None = None) -> Study:
    """`frame` holds the columns that have a role, and no others. `subjects` numbers its rows."""
    ends = [roles.treatment, roles.outcome]
    if roles.treatment == roles.outcome:
        raise InputError(f"{roles.outcome!r} cannot be both treatment and outcome.")
    for name in set(ends).intersection(roles.covariates):
        raise InputError(f"Do not adjust for {name!r}: it is the treatment or the outcome.")
    subjects = None if subjects is None else subjects[frame.notna().to_numpy().all(axis=1)]
    frame, notes = complete_rows(frame)
    treatment, levels, treatment_unit = _treatment(frame[roles.treatment], roles)
    if (other := np.isnan(treatment)).any():
        notes.append(
            f"Left out {other.sum():,} rows with other levels of {roles.treatment!r}. The effect "
            "is that among the rows at the two levels compared."
        )
        frame, treatment = frame[~other], treatment[~other]
        subjects = None if subjects is None else subjects[~other]
    _check_size(roles, treatment, levels)
    for name in (name for name in frame if name not in roles.categorical):
        if name != roles.outcome or roles.event is None:
            check_missing_codes(frame[name])
    outcome, event, outcome_unit = _outcome(frame[roles.outcome], roles)
    covariates, terms = _covariates(frame, roles)
    used = {term.source for term in terms}
    notes += [
        f"Left out {name!r}: it is constant." for name in roles.covariates if name not in used
    ]
    notes += [note for _, column in frame.items() for note in _wild_notes(column, roles)]
    notes += _two_numbers_notes(frame[roles.outcome]) if event is None else []
    unit = outcome_unit / treatment_unit
    study = Study(
        roles, treatment, outcome, covariates, terms, levels, event, unit, frame.index, notes
    )
    _check_copies(study)
    return study if subjects is None else replace(study, subjects=pd.factorize(subjects)[0])


def _wild_notes(column: pd.Series, roles: Roles) -> list[str]:
    """A code such as 9999 would otherwise go unseen."""
    name = column.name
    if not is_numeric(column) or name in roles.categorical or len(column) < _ROWS_FOR_WILD:
        return []
    values = column.to_numpy(float)
    wild = values[wild_cells(values, _WILD_FENCE)]
    if not len(wild):
        return []
    return [
        f"{name!r} has values far beyond all the rest, such as {wild[np.abs(wild).argmax()]:g} "
        f"({len(wild):,} in all). If they stand for a missing value, empty those cells."
    ]


def _two_numbers_notes(outcome: pd.Series) -> list[str]:
    """With 1 for yes and 2 for no, the sign is the opposite of what one expects."""
    if not has_few_values(outcome, 2):
        return []
    return [
        f"{outcome.name!r} is read as the numbers {outcome.min():g} and {outcome.max():g}. If they "
        "are codes, name the one to count as the `event`."
    ]


def _check_varies(column: pd.Series) -> None:
    if column.empty or (column == column.iloc[0]).all():
        raise InputError(f"{column.name!r} does not vary, so there is nothing to compare.")


def _treatment(column: pd.Series, roles: Roles) -> tuple[np.ndarray, tuple[str, ...], float]:
    _check_varies(column)
    is_named = roles.treated is not None or roles.control is not None
    levels, values = levels_and_codes(column) if is_named else _read(column, roles)
    if not levels:
        values, unit = _standardised(values)
        return values, (), unit
    low, high = contrast(column.name, levels, roles.treated, roles.control)
    doses = np.select([values == low, values == high], [0, 1], np.nan)
    return doses, (levels[low], levels[high]), 1


def _outcome(column: pd.Series, roles: Roles) -> tuple[np.ndarray, str | None, float]:
    """Numbers keep their units, even where only two occur, unless they are 0 and 1."""
    _check_varies(column)
    if roles.event is None and is_numeric(column) and column.name not in roles.categorical:
        values = column.to_numpy(float)
        if ((values != 0) & (values != 1)).any():
            values, unit = _standardised(values)
            return values, None, unit
    levels, codes = levels_and_codes(column)
    if roles.event is None and len(levels) > 2:
        raise InputError(
            f"The outcome {column.name!r} has {len(levels)} categories. Name one as the `event`, "
            "or give numbers."
        )
    named = roles.event is not None
    event = chosen_level(column.name, levels, roles.event) if named else positive_level(levels)
    return (codes == event).astype(float), levels[event], 1


def _covariates(frame: pd.DataFrame, roles: Roles) -> tuple[np.ndarray, list[Term]]:
    found: list[tuple[Term, np.ndarray]] = []
    for name in roles.covariates:
        found += [(term, v) for term, v in _terms(frame[name], roles) if v.min() < v.max()]
        if len(found) > MOST_COLUMNS:
            raise InputError(
                f"The covariates make over {MOST_COLUMNS} columns, counting each level of a "
                "category. Adjust for fewer, or merge levels."
            )
    matrix = np.empty((len(frame), len(found)), order="F")
    for column, (_, values) in zip(matrix.T, found, strict=True):
        column[:] = _standardised(values)[0]
    return matrix, [term for term, _ in found]


def _terms(column: pd.Series, roles: Roles) -> list[tuple[Term, np.ndarray]]:
    name = column.name
    if not is_numeric(column) and why_left_out([column]) == "an identifier":
        raise InputError(f"{name!r} looks like an identifier, not a confounder. Leave it out.")
    levels, values = _read(column, roles)
    if not levels:
        terms = [(Term(str(name), name), values)]
        if name in roles.squared and np.ptp(values) > 0:
            terms.append((Term(f"{name}^2", name, is_square=True), _standardised(values)[0] ** 2))
        return terms
    if len(levels) == 2:
        return [(Term(f"{name} = {levels[1]}", name, levels), values)]
    return [
        (Term(f"{name} = {level}", name, (f"not {level}", level)), values == code)
        for code, level in enumerate(levels)
    ]


def _read(column: pd.Series, roles: Roles) -> tuple[tuple[str, ...], np.ndarray]:
    """A category's levels and codes; or no levels, and the numbers."""
    declared = "continuous" if column.dtype.kind in "mM" else None
    declared = "categorical" if column.name in roles.categorical else declared
    variable, values = describe(column.name, column, declared)
    return variable.levels, values.astype(float, copy=False)


def _standardised(values: np.ndarray) -> tuple[np.ndarray, float]:
    centred = values - values.mean()
    reach = np.abs(centred).max()  # Squares of very large or small units would not be finite.
    unit = float(reach * (centred / reach).std())
    return centred / unit, unit


def _check_size(roles: Roles, treatment: np.ndarray, levels: tuple[str, ...]) -> None:
    fewest = FEWEST_ROWS if roles.covariates else 2
    if not levels and len(treatment) < 2 * fewest:
        raise InputError(f"A slope needs {2 * fewest} complete rows, not {len(treatment)}.")
    for code, level in enumerate(levels):
        if (count := (treatment == code).sum()) < fewest:
            raise InputError(
                f"Too few complete rows have {roles.treatment} = {level}: {count}, where each "
                f"group needs at least {fewest}."
            )


def _check_copies(study: Study) -> None:
    for role, values in (("treatment", study.treatment), ("outcome", study.outcome)):
        likeness = np.abs(_standardised(values)[0] @ study.covariates) / len(values)
        for j in np.flatnonzero(likeness > 1 - 1e-9):
            raise InputError(
                f"{study.terms[j].source!r} copies the {role}, so adjusting for it leaves nothing "
                "to compare. Leave it out."
            )

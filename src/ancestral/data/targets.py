"""Which condition is the baseline, and what each experiment perturbs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ancestral.core.errors import InputError
from ancestral.core.output import PathLike
from ancestral.core.prose import listed
from ancestral.data.cells import MISSING_NUMBER
from ancestral.data.conditions import (
    Part,
    condition_name,
    find_condition,
    matching_conditions,
    plainly_spelt,
)
from ancestral.data.layout import Row
from ancestral.data.names import folded, matching_label, one_or_many
from ancestral.data.reader import is_path, naming, read_rows

_TARGET_HEADERS = ("target", "targets", "variable", "variables")
_BASELINE_NAMES = ("baseline", "control", "observational", "reference")
_NO_TARGET = (*MISSING_NUMBER, "none")


@dataclass(frozen=True)
class Design:
    """The conditions in use, by name. Several baselines are samples of one unperturbed system."""

    baselines: list[str]
    targets: dict[str, list[Any]]


def find_design(parts: Sequence[Part], baseline: Any, targets: Any, notes: list[str]) -> Design:
    names = list(dict.fromkeys(part.name for part in parts))
    aims = _aims(targets, parts, notes)
    untargeted = [name for name in names if name not in aims]
    baselines = list(dict.fromkeys(find_condition(name, parts) for name in one_or_many(baseline)))
    baselines = baselines or [_evident_baseline(untargeted)]
    for name in baselines:
        if name in aims:
            raise InputError(
                f"The baseline {name!r} also has a target, {listed(aims[name])}. "
                "The baseline must be unperturbed: choose another, or remove the target."
            )
    if unused := [name for name in untargeted if name not in baselines]:
        what = "the conditions" if len(unused) > 1 else "the condition"
        notes.append(f"Left out {what} {listed(unused)}, for which no target is given.")
    return Design(baselines, {name: aims[name] for name in names if name in aims})


def _evident_baseline(untargeted: Sequence[str]) -> str:
    named = [name for name in untargeted if folded(name) in _BASELINE_NAMES]
    if len(untargeted) == 1 or len(named) == 1:
        return (named or untargeted)[0]
    if not untargeted:
        raise InputError(
            "No condition is without a target. Add an unperturbed one as the baseline."
        )
    raise InputError(
        f"Any of the conditions {listed(untargeted)} could be the baseline. Name the unperturbed "
        "one with baseline= (--baseline), and what the others perturb with targets= (--target)."
    )


def _aims(targets: Any, parts: Sequence[Part], notes: list[str]) -> dict[str, list[Any]]:
    if targets is None:
        return {}
    if is_path(targets):
        pairs = _read_targets(targets, parts, notes)
    elif isinstance(targets, Mapping) or getattr(targets, "ndim", None) == 1:
        pairs = list(dict(targets).items())
    elif isinstance(targets, list) and all(isinstance(text, str) for text in targets):
        pairs = [_sides(text, parts) for text in targets]
    else:
        raise InputError(
            "targets takes a mapping from condition to variable, as in {3: 'Akt'}, or a file."
        )
    _check_told_apart([condition for condition, _ in pairs], parts)
    aims: dict[str, list[Any]] = {}
    for condition, variables in pairs:
        aims.setdefault(find_condition(condition, parts), []).extend(one_or_many(variables))
    return {name: variables for name, variables in aims.items() if variables}


def _sides(text: str, parts: Sequence[Part]) -> tuple[str, list[str]]:
    """Of "3=Akt" or "3=Akt,Mek". Names may hold "=" and commas, so the data's names decide."""
    splits = [(text[:i], text[i + 1 :]) for i in range(1, len(text) - 1) if text[i] == "="]
    if not splits:
        raise InputError(f"A target has a condition and a variable, as in 3=Akt, unlike {text!r}.")
    labels = {label for part in parts for label in part.table}
    known = [split for split in splits if matching_conditions(split[0], parts)]
    fitting = [split for split in known if matching_label(split[1], labels)]
    if len(fitting) > 1:
        raise InputError(
            f"The target {text!r} may mean the condition {fitting[0][0]!r} or {fitting[1][0]!r}. "
            "Give the targets in a file (--targets)."
        )
    condition, aims = (fitting or known or splits)[-1]  # An unknown name is refused later.
    return condition, [aims] if fitting else [aim.strip() for aim in aims.split(",")]


def _check_told_apart(typed: Sequence[Any], parts: Sequence[Part]) -> None:
    """1.1 and 1.10 must not both aim at a condition that is stored as the number 1.1."""
    spellings: dict[tuple[str, str], str] = {}
    for name in map(condition_name, typed):
        found = find_condition(name, parts)
        if (other := spellings.setdefault((found, plainly_spelt(name)), name)) != name:
            raise InputError(
                f"The targets name both {other!r} and {name!r}, but the data have only the "
                f"condition {found!r}. If they are two, store the column of conditions as text."
            )


def _read_targets(path: PathLike, parts: Sequence[Part], notes: list[str]) -> list[tuple[Any, Any]]:
    """A `target` column, and whichever other column names the most conditions."""
    rows = [row for row in read_rows(path) if not row.is_comment]
    with naming(path):
        target, body = _target_column(rows, parts)
        width = max((len(row.cells) for row in body), default=0)
        cells = [[c.strip() for c in row.cells] + [""] * (target + width) for row in body]
        found = {
            j: {name for row in cells for name in matching_conditions(row[j], parts)}
            for j in range(width)
            if j != target
        }
        key = max(found, key=lambda j: len(found[j]), default=None)
        if key is None or not found[key]:
            raise InputError(
                f"No column names any of the conditions {listed([part.name for part in parts])}. "
                "Give the columns condition and target."
            )
    aims = [(row[key], _names_in(row[target])) for row in cells]
    absent = [name for name, aim in aims if aim and not matching_conditions(name, parts)]
    if absent:
        notes.append(f"The targets file lists {listed(absent)}, for which there are no data.")
    return [(name, aim) for name, aim in aims if aim and name not in absent]


def _names_in(cell: str) -> list[str]:
    return [] if cell in _NO_TARGET else [name.strip() for name in cell.split("|") if name.strip()]


def _target_column(rows: list[Row], parts: Sequence[Part]) -> tuple[int, list[Row]]:
    """The position of the targets, and the rows under the header."""
    for position, row in enumerate(rows):
        headers = [folded(cell) for cell in row.cells]
        for header in _TARGET_HEADERS:
            if header in headers and len(row.filled) > 1:
                _check_widths(rows[position + 1 :], len(headers))
                return headers.index(header), rows[position + 1 :]
    if not rows or max(len(row.filled) for row in rows) != 2:
        raise InputError("It has no column named target. Give the columns condition and target.")
    return 1, rows[not matching_conditions(rows[0].cells[0], parts) :]


def _check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if "".join(row.cells[width:]).strip():
            raise InputError(
                f"Line {row.line} has more cells than the header. Join several targets with |."
            )

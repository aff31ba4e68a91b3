"""What the text in a cell means: a number, a missing value or a category."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = (
    *("", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "<NA>", "*", "?"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)
# Among text these are categories, as in +/- and None/Mild/Severe.
MISSING_NUMBER = (*MISSING, "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "None", "na", "n.a.")
FEW_LEVELS = 10

_ROWS_SAMPLED = 500
_TWO_CAPITALS = "^([A-Z]{2})?$"
_MINUS = "\N{MINUS SIGN}"
_GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
UNIT = "[ \N{NO-BREAK SPACE}]?[%$€£¥][ \N{NO-BREAK SPACE}]?"


@dataclass(frozen=True)
class _Notation:
    """A way to write numbers: the decimal mark, and the mark between thousands."""

    point: str
    thousands: str

    @property
    def pattern(self) -> str:
        whole = rf"(\d+|[1-9]\d{{0,2}}([{self.thousands}{_GAPS}]\d{{3}})+)"
        size = rf"({whole}([{self.point}]\d*)?|[{self.point}]\d+)([eE][-+]?\d+)?"
        return rf"^[-+{_MINUS}]?({size}|[iI]nf(inity)?|INF)$"

    def fits(self, texts: pa.Array) -> np.ndarray:
        return matches(texts, self.pattern)

    def read(self, texts: pa.Array) -> pa.Array:
        plain = pc.replace_substring_regex(texts, f"[{self.thousands}{_GAPS}]", "")
        return pc.replace_substring(pc.replace_substring(plain, self.point, "."), _MINUS, "-")


_POINT, _COMMA = _Notation(".", ","), _Notation(",", ".")
NOTATIONS = _POINT, _COMMA
_NUMBER = re.compile(f"{_POINT.pattern}|{_COMMA.pattern}", re.ASCII)
_DECIMAL_COMMA = re.compile(r"^-?(0,\d+|\d+,(\d\d?|\d{4,}))$", re.MULTILINE)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.match(cell))


def has_decimal_comma(cells: Sequence[str]) -> bool:
    """Whether no cell holds a point, and one holds a comma that cannot part thousands."""
    text = "\n".join(cells)
    return "," in text and "." not in text and bool(_DECIMAL_COMMA.search(text))


def resembles_number(cell: str) -> bool:
    """Whether a cell is a number, perhaps dressed as in 5%, $12, (3.5) or <0.1."""
    if cell.isascii() and cell.removeprefix("-").replace(".", "", 1).isdigit():  # The usual case.
        return True
    return is_number(cell.strip("()<>~%$€£¥ ").rstrip("-"))


def as_number(cell: str) -> float | None:
    """The value of one number without thousands marks, or None if the cell holds anything else."""
    try:
        return float(cell.replace(",", ".").replace(_MINUS, "-")) if is_number(cell) else None
    except ValueError:
        return None


def parse_columns(
    columns: Sequence[pa.Array],
    usual_point: str = "",
    as_written: Container[int] = (),
    point_read: str = "",
) -> list[Any]:
    """Each column as numbers if all its cells are numbers or missing, and otherwise as text.

    Whether 1,234 is above or below 2 follows from the table's other numbers, or failing that from
    `usual_point`. If neither tells, the column stays text, for `check_cells` to refuse.
    The columns at the positions `as_written` hold names, such as 1.1 and 1.10, and stay text.
    `point_read` is the mark with which the columns that are numbers already were read.
    """
    is_read = [column.type == pa.float64() for column in columns]
    texts = [column for column, done in zip(columns, is_read, strict=True) if not done]
    point = point_read if point_read and any(is_read) else _decimal_mark(texts) or usual_point
    return [
        _numbers(column) if is_read[j] else _parsed(column, point, j in as_written)
        for j, column in enumerate(columns)
    ]


def _decimal_mark(columns: Sequence[pa.Array]) -> str:
    heads = [pc.utf8_trim_whitespace(column[:_ROWS_SAMPLED]) for column in columns]
    if not any(pc.any(pc.match_substring(head, ",")).as_py() for head in heads):
        return "."
    marks: set[str] = set()
    for head in heads:
        texts = _without(head, MISSING_NUMBER).drop_null()
        fitting = [notation.point for notation in NOTATIONS if notation.fits(texts).all()]
        marks.update(fitting if len(fitting) == 1 else ())
    return marks.pop() if len(marks) == 1 else ""


def _parsed(column: pa.Array, point: str, as_written: bool) -> Any:
    column = pc.utf8_trim_whitespace(column)
    filled = _without(column, MISSING_NUMBER)
    numbers = _as_numbers(filled, point)
    if numbers is None:
        return _without(column, MISSING).to_pandas().array
    return filled.to_pandas().array if as_written else numbers


def _as_numbers(filled: pa.Array, point: str) -> np.ndarray | None:
    if point != ",":
        try:
            pc.cast(filled[:_ROWS_SAMPLED], pa.float64())  # Text fails here, and cheaply.
            return _numbers(filled)
        except pa.ArrowInvalid:
            pass
    distinct = pc.unique(filled).drop_null()
    if len(distinct) > FEW_LEVELS:  # A few doses such as 5% and 10% stay as they are written.
        filled, distinct = (pc.replace_substring_regex(t, UNIT, "") for t in (filled, distinct))
    fitting = [notation for notation in NOTATIONS if notation.fits(distinct).all()]
    if len(fitting) == 2 and (point or not matches(distinct, ",").any()):
        fitting = [_COMMA if point == "," else _POINT]
    return _numbers(fitting[0].read(filled)) if len(fitting) == 1 else None


def _numbers(texts: pa.Array) -> np.ndarray:
    floats = texts if texts.type == pa.float64() else pc.cast(texts, pa.float64())
    values = floats.to_numpy(zero_copy_only=False)
    is_whole = all(value.is_integer() for value in values[:3].tolist()) and _are_integers(values)
    return values.astype(np.int64) if is_whole else np.require(values, requirements="W")


def _are_integers(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all() and (np.abs(values) < 2**53).all())


def _without(texts: pa.Array, missing: Sequence[str]) -> pa.Array:
    is_missing = pc.is_in(texts, pa.array(missing, texts.type))
    if not pc.any(is_missing).as_py():
        return texts
    return pc.if_else(is_missing, pa.scalar(None, texts.type), texts)


def may_name_na(texts: pa.Array) -> bool:
    """Whether NA stands among other codes of two capitals."""
    if texts.type != pa.string() or not matches(texts[:_ROWS_SAMPLED], _TWO_CAPITALS).all():
        return False
    codes = pc.unique(texts).drop_null()
    is_like_them = matches(codes, _TWO_CAPITALS).all()
    return bool(is_like_them) and {"", "NA"} < {"", *codes.to_pylist()}


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False).astype(bool)

"""Where the table starts in a sheet or a text file, and which row is its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median_low
from typing import NamedTuple

from ancestral.core.errors import InputError
from ancestral.data.cells import (
    MISSING_NUMBER,
    as_number,
    has_decimal_comma,
    is_number,
    resembles_number,
)
from ancestral.data.limits import check_table_size

TOP_ROWS = 120
"""The rows that decide the layout."""

_CELLS_JUDGED = 15
_MISSING = frozenset(MISSING_NUMBER)
_BRACKETED = re.compile(r"[(\[].*[)\]]")


class Row(NamedTuple):
    """A row that is not empty. `line` counts from 1, as editors and spreadsheets do."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cells)))

    @property
    def label(self) -> str:
        """The first cell that holds anything."""
        return next(filter(None, map(str.strip, self.cells)), "")

    @property
    def is_comment(self) -> bool:
        first = self.cells[0].lstrip()
        return first.startswith(("#", "//", "```")) and first not in _MISSING

    @property
    def is_remark(self) -> bool:
        """Whether it is a comment, or one piece of text alone at the left."""
        first = self.cells[0].strip()
        is_lone = not is_number(first) and first not in _MISSING and self.filled == [first]
        return is_lone or (self.is_comment and not any(map(is_number, self.filled[1:])))


@dataclass(frozen=True)
class Layout:
    """`names` is None without a header. The data start at `first_line`, in `width` columns.

    `point` is "," if the top rows hold numbers that can only have a decimal comma, and else empty.
    """

    names: list[str] | None
    first_line: int
    width: int
    numeric: tuple[int, ...]
    point: str
    notes: tuple[str, ...]


def find_layout(top: Sequence[Row]) -> Layout:
    """Numbers show where the data start. The header is the last row of names above them."""
    if not top:
        raise InputError("It is empty. Give a header row, then one row for each observation.")
    sample = top[len(top) // 2 :]
    width = _usual_width(sample)
    check_table_size(0, width)
    padded = (
        [*map(str.strip, row.cells[:width]), *[""] * (width - len(row.cells))] for row in sample
    )
    columns = list(map(list, zip(*padded, strict=True)))
    numeric = tuple(j for j, cells in enumerate(columns) if _is_mostly_numbers(cells))
    header, units = _header_over_numbers(top, columns, numeric) if numeric else _header_of_text(top)
    if header is None:
        first = next((row for row in top if _starts_data(row, width)), top[0])
        names, first_line = None, first.line
        notes = ["Found no header row, so the columns are named 0, 1, and so on."]
    else:
        first, names, notes = header, _names(header, columns), []
        first_line, width = (units or header).line + 1, len(names)
    if skipped := [row for row in top if row.line < first.line or row is units]:
        notes.append(skipped_note(skipped))
    point = "," * has_decimal_comma([cell for j in numeric for cell in columns[j][:_CELLS_JUDGED]])
    numeric = tuple(j for j in numeric if j < width)
    return Layout(names, first_line, width, numeric, point, tuple(notes))


def _usual_width(rows: Sequence[Row]) -> int:
    return median_low([len(row.cells) for row in [r for r in rows if not r.is_remark] or rows])


def _cell(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def _is_mostly_numbers(cells: list[str]) -> bool:
    filled = list(islice((cell for cell in cells if cell not in _MISSING), _CELLS_JUDGED))
    return 2 * sum(map(resembles_number, filled)) > len(filled)


def _starts_data(row: Row, width: int) -> bool:
    return not row.is_comment and (len(row.filled) > 1 or width == 1 or not row.is_remark)


def _header_over_numbers(
    top: Sequence[Row], columns: list[list[str]], numeric: Sequence[int]
) -> tuple[Row | None, Row | None]:
    """The row of names, and the row of units under it."""
    usual = median_low([len(row.filled) for row in top[len(top) // 2 :]])
    candidates: list[Row] = []
    for row in top:
        cells = {j: cell for j in numeric if (cell := _cell(row, j)) not in _MISSING}
        numbers = {j: cell for j, cell in cells.items() if resembles_number(cell)}
        is_wide = 2 * len(row.filled) > usual
        if 2 * len(numbers) < len(cells) and is_wide:
            candidates.append(row)
        elif numbers and is_wide:
            if not candidates and _are_labels(numbers, columns):
                return row, None
            if len(numbers) == len(cells):
                break
    if not candidates:
        return None, None
    header, units = _choose_header(candidates, numeric)
    no_units = (row for row in top if row.line == header.line + 1 and set(row.filled) == {"-"})
    return header, units or next(no_units, None)


def _are_labels(numbers: dict[int, str], columns: list[list[str]]) -> bool:
    """Whether a row of numbers names its columns, as 0, 1, 2 or wavelengths do."""
    if _rise_evenly(list(numbers.values())):
        return all(
            cell not in columns[j] and _is_mostly_fractions(columns[j])
            for j, cell in numbers.items()
        )
    if len(numbers) < 2 or not all(cell.isdigit() and len(cell) < 9 for cell in numbers.values()):
        return False
    labels = [int(cell) for cell in numbers.values()]
    if labels[0] <= 1 and labels == list(range(labels[0], labels[0] + len(labels))):
        return any(cell not in columns[j] for j, cell in numbers.items())
    are_fractions = all(_is_mostly_fractions(columns[j]) for j in numbers)
    return len(labels) > 2 and are_fractions and all(a < b for a, b in pairwise(labels))


def _rise_evenly(cells: list[str]) -> bool:
    """Whether four or more numbers, not all whole, rise in equal steps."""
    if len(cells) < 4 or all(map(str.isdigit, cells)) or len(cells[0]) > 12:
        return False
    numbers = [number for cell in cells if (number := as_number(cell)) is not None]
    steps = {round(b - a, 9) for a, b in pairwise(numbers)}
    return len(numbers) == len(cells) and len(steps) == 1 and steps.pop() > 0


def _is_mostly_fractions(cells: list[str]) -> bool:
    return 5 * sum(cell.lstrip("-").isdigit() for cell in cells) < len(cells)


def _choose_header(candidates: list[Row], numeric: Sequence[int]) -> tuple[Row, Row | None]:
    *earlier, lower = [row for row in candidates if not row.is_comment] or candidates[-1:]
    if not earlier or earlier[-1].line < lower.line - 1:
        return lower, None
    upper = earlier[-1]
    if not _names_each_column(upper, numeric) or len(upper.cells) < len(lower.cells) - 1:
        return lower, None
    if not _names_each_column(lower, numeric) and any(map(_is_unit, lower.filled)):
        return upper, lower
    raise InputError(
        f"Lines {upper.line} and {lower.line} could both be the header ({upper.filled[-1][:30]!r} "
        f"or {lower.filled[-1][:30]!r}). Keep one header row, with the names of the columns."
    )


def _is_unit(cell: str) -> bool:
    return not is_number(cell) and (len(cell) <= 8 or bool(_BRACKETED.fullmatch(cell)))


def _names_each_column(row: Row, numeric: Sequence[int]) -> bool:
    names = [_cell(row, j) for j in numeric if j or _cell(row, j)]  # The corner may be blank.
    are_distinct = len(set(names)) == len(names)
    return all(names) and are_distinct and not all(map(_BRACKETED.fullmatch, names))


def _header_of_text(top: Sequence[Row]) -> tuple[Row | None, None]:
    """Without numbers to go by, the first full row; unless all its cells recur below it."""
    rows = [row for row in top if not row.is_comment] or top
    usual = median_low([len(row.filled) for row in rows[len(rows) // 2 :]])
    header = next(row for row in rows if len(row.filled) + (not _cell(row, 0)) >= usual)
    below = [row for row in rows if row.line > header.line and row.cells != header.cells]
    recur = (any(_cell(row, j) == _cell(header, j) for row in below) for j in range(usual))
    return None if all(recur) else header, None


def _names(header: Row, columns: list[list[str]]) -> list[str]:
    names = [cell.strip() for cell in header.cells]
    if header.is_comment and len(names) > len(columns) and names[0] == "#":  # From numpy.savetxt.
        names = names[1:]
    names[0] = names[0].removeprefix("# ")
    if len(names) < len(columns) and not any(map(any, columns[len(names) :])):
        return names + [""] * (len(columns) - len(names))
    if len(names) == len(columns) - 1 and _are_row_names(columns[0]):  # From R's write.table.
        return ["", *names]
    while len(names) > len(columns) and not names[-1]:
        names.pop()
    return names


def _are_row_names(cells: list[str]) -> bool:
    is_measured = any(as_number(cell) is not None and not cell.isdigit() for cell in cells)
    return len(set(cells)) == len(cells) and not is_measured


def skipped_note(rows: Sequence[Row]) -> str:
    more = f", and {len(rows) - 1:,} more" * (len(rows) > 1)
    return f"Skipped what is not data: line {rows[0].line} ({rows[0].filled[0][:40]!r}){more}."

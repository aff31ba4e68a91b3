"""The rows of data under a header, without the comments, statistics and footnotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ancestral.core.errors import InputError
from ancestral.data.cells import is_number
from ancestral.data.layout import Layout, Row, skipped_note

SUMMARY_ROWS = 12
"""The most rows of statistics that may follow a mean or a total."""

_SURELY_SUMMARY = re.compile(r"((grand )?totals?|mean|average|avg|median):?", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"{_SURELY_SUMMARY.pattern}|(sum|sd|std|stdev|sem|min(imum)?|max(imum)?|count):?",
    re.IGNORECASE,
)
_COUNTS = ("n", "N")  # Statistics only beside others.


def data_rows(rows: Iterable[Row], layout: Layout, notes: list[str]) -> Iterator[list[str]]:
    """The cells of each row of data, all of one width. What is skipped is added to `notes`."""
    held: list[Row] = []  # Rows that are a footer if no data follow.
    skipped: list[Row] = []
    labels: Counter[str] = Counter()
    room = 0  # How many more rows may be statistics, whatever their labels.
    for row in rows:
        if row.line < layout.first_line:
            continue
        label, room = row.label, room - 1
        if is_footer(row, layout) or label in _COUNTS or (room >= 0 and not is_number(label)):
            held.append(row)
            labels[label] += 1
            if opens_summary(label, layout):
                room = SUMMARY_ROWS if labels[label] == 1 else 0
            continue
        _check_not_header(row, layout)
        for earlier in held:
            _check_not_header(earlier, layout)
            if earlier.is_remark and (earlier.is_comment or len(earlier.cells) < layout.width):
                skipped.append(earlier)
            else:
                yield _of_width(earlier, layout.width)
        held.clear()
        room = 0
        yield _of_width(row, layout.width)
    is_summary = any(opens_summary(row.label, layout) and labels[row.label] == 1 for row in held)
    for row in held:
        if row.is_remark or (labels[row.label] == 1 and (is_summary or is_footer(row, layout))):
            skipped.append(row)
        else:  # A label such as "max" that recurs is a category.
            yield _of_width(row, layout.width)
    if skipped:
        notes.append(skipped_note(skipped))


def opens_summary(label: str, layout: Layout) -> bool:
    """Whether, near the end of the table, the rows from this label on would be statistics."""
    return bool(layout.width > 1 and layout.numeric and _SURELY_SUMMARY.fullmatch(label))


def is_footer(row: Row, layout: Layout) -> bool:
    """Whether, at the end of the table, the row would be a footnote or a total."""
    first = row.cells[0].strip()
    if layout.width == 1 or first[:1].isdigit():
        return False
    return row.is_remark or bool(layout.numeric and _SUMMARY.fullmatch(row.label))


def _check_not_header(row: Row, layout: Layout) -> None:
    if not layout.names or row.cells[-1].strip() != layout.names[-1]:
        return
    if [cell.strip() for cell in row.cells] == layout.names and not all(map(is_number, row.filled)):
        raise InputError(
            f"Line {row.line} repeats the header, as if two tables were joined. "
            "Give each as a file of its own, or delete that line if they are one sample."
        )


def _of_width(row: Row, width: int) -> list[str]:
    if len(row.cells) < width or any(cell.strip() for cell in row.cells[width:]):
        raise InputError(
            f"Line {row.line} has {len(row.cells)} cells, where the table has {width} columns. "
            "Look there for a missing or extra separator; put text that holds one in quotes."
        )
    return row.cells[:width]

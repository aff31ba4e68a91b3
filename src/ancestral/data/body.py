"""The rows of data under a header, without the comments, statistics and footnotes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from ancestral.core.errors import InputError
from ancestral.data.cells import is_number
from ancestral.data.layout import Layout, Row, skipped_note

SUMMARY_ROWS = 13
"""The last rows, among which statistics are looked for."""

_SURELY = r"(grand )?totals?|mean|average|avg|median"
_LIKELY = rf"{_SURELY}|sum|sd|std|stdev|sem|min(imum)?|max(imum)?|count"
STATISTICS = (
    rf"{_LIKELY}|n|number of values|missing|mode|range|iqr|q[1-3]|var(iance)?|%? ?(cv|rsd)|s\.?e\.?"
    r"|(std?\.?|standard) ?(dev|err)[\w .]*|s\.d\.|s\.e\.m\.|skew(ness)?|kurtosis|(25|50|75)%"
    r"|.*(percentile|quartile|95% ci).*|coefficient of variation"
)
_SURE_LABEL, _LIKELY_LABEL, _POSSIBLE_LABEL = (
    re.compile(rf"({words})( ?\(.*\))?:?", re.IGNORECASE)
    for words in (_SURELY, _LIKELY, STATISTICS)
)


def data_rows(rows: Iterable[Row], layout: Layout, notes: list[str]) -> Iterator[list[str]]:
    """The cells of each row of data, all of one width. What is skipped is added to `notes`."""
    held: list[Row] = []  # Rows that are a footer if no data follow.
    skipped: list[Row] = []
    labels: Counter[str] = Counter()
    latest: deque[Row] = deque(maxlen=SUMMARY_ROWS)
    for row in rows:
        if row.line < layout.first_line:
            continue
        if is_footer(row, layout) or _fits(_POSSIBLE_LABEL, row.label, layout):
            held.append(row)
            labels[row.label] += 1
            continue
        _check_not_header(row, layout)
        for earlier in held:
            if earlier.is_remark and (earlier.is_comment or len(earlier.cells) < layout.width):
                skipped.append(earlier)
            else:
                yield _of_width(earlier, layout.width)
        latest.extend([*held, row])
        held.clear()
        yield _of_width(row, layout.width)
    _check_no_statistics([row for row in latest if labels[row.label] == 1], layout)
    is_summary = any(names_a_statistic(r.label, layout) and labels[r.label] == 1 for r in held)
    for row in held:
        if (row.is_remark and is_footer(row, layout)) or (is_summary and labels[row.label] == 1):
            skipped.append(row)
        else:  # A label such as "max" that recurs is a category.
            yield _of_width(row, layout.width)
    if skipped:
        notes.append(skipped_note(skipped))


def is_footer(row: Row, layout: Layout) -> bool:
    """Whether, at the end of the table, the row would be a footnote or a total."""
    if layout.width == 1 or row.cells[0].strip()[:1].isdigit():
        return False
    return row.is_remark or names_a_statistic(row.label, layout)


def names_a_statistic(label: str, layout: Layout) -> bool:
    return _fits(_LIKELY_LABEL, label, layout)


def _fits(pattern: re.Pattern[str], label: str, layout: Layout) -> bool:
    return bool(layout.width > 1 and layout.numeric and pattern.fullmatch(label))


def _check_no_statistics(rows: Iterable[Row], layout: Layout) -> None:
    for row in rows:
        if _fits(_SURE_LABEL, row.label, layout) and not row.is_remark:
            raise InputError(
                f"Line {row.line} is labelled {row.label!r}, but other rows follow it. Delete "
                "the rows of statistics; or, if it is an observation, give it another label."
            )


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

"""Text with commas, tabs, semicolons, bars or spaces between its cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from io import BytesIO, TextIOWrapper
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ancestral.core.errors import InputError
from ancestral.core.text import as_seen, decode
from ancestral.data.body import SUMMARY_ROWS, is_footer, names_a_statistic
from ancestral.data.cells import MISSING_NUMBER
from ancestral.data.layout import TOP_ROWS, Layout, Row
from ancestral.data.limits import MOST_CELLS, check_table_size
from ancestral.data.separators import find_separator

_LEAST_BYTES_FOR_ARROW = 50_000
_BLOCK_BYTES = 2**18, 2**22
_MARKUP = re.compile(rb'\s*(\[\s*[{\[]|\{\s*"|<(\?xml|!doctype|html|table)\b)', re.IGNORECASE)


class DelimitedText:
    """The rows of a text file."""

    def __init__(self, content: bytes) -> None:
        # Arrow reads bytes. Taking ASCII to text and back would change nothing, at twice the time.
        self._content = content if content.isascii() else as_seen(decode(content)).encode()
        if _MARKUP.match(self._content):
            raise InputError("It is JSON, HTML or XML. Save it as CSV, xlsx or Parquet.")
        if b"\0" in self._content:
            raise InputError(
                "It is neither text nor a known format. "
                "Save it as CSV (UTF-8), xlsx, Parquet, Stata or FCS."
            )
        self.separator = find_separator(list(islice(filter(str.strip, self._lines()), TOP_ROWS)))

    @property
    def usual_point(self) -> str:
        """The decimal mark of the programs that write this separator, if they agree."""
        return {",": ".", ";": ","}.get(self.separator, "")

    @cached_property
    def _has_lone_quote(self) -> bool:
        return self._content.count(b'"') % 2 == 1

    def _lines(self) -> Iterator[str]:
        return TextIOWrapper(BytesIO(self._content), "utf-8")

    def __iter__(self) -> Iterator[Row]:
        lines = self._lines()
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = 0
        try:
            for cells in reader:
                if reader.line_num > line + 1 and self._has_lone_quote:
                    raise InputError(f"A quotation mark on line {line + 1} is not closed.")
                line = reader.line_num
                if "".join(cells).strip():
                    yield Row(line, cells)
        except csv.Error as error:
            raise InputError(f"Line {line + 1} is too long or has an unclosed quote.") from error

    def regular_columns(self, layout: Layout) -> list[pa.Array] | None:
        """The columns, read many times faster than by rows, if each line is a plain row of data."""
        if len(self._content) < _LEAST_BYTES_FOR_ARROW:
            return None
        if len(self._content) > MOST_CELLS:  # Every cell takes a byte.
            check_table_size(self._content.count(b"\n"), layout.width)
        # Plain numbers are converted as they are read; any others need a look at their text.
        columns = self._read(layout, layout.numeric)
        if columns is None or _may_have_empty_rows(columns):
            if (columns := self._read(layout, ())) is None:
                return None
            is_filled = pc.invert(_are_empty(columns))
            columns = [column.filter(is_filled) for column in columns]
        may_be_misread = self.separator == " " or b'"' in self._content
        if not len(columns[0]) or (may_be_misread and any(map(self._needs_rows, columns))):
            return None
        return None if _has_other_rows(columns, layout) else columns

    def _read(self, layout: Layout, numeric: Sequence[int]) -> list[pa.Array] | None:
        types = {str(j): pa.string() for j in range(layout.width)}
        types.update((str(j), pa.float64()) for j in numeric)
        least, most = _BLOCK_BYTES
        block = max(min(len(self._content) // pa.cpu_count() + 1, most), least, 256 * layout.width)
        missing = [cell for cell in MISSING_NUMBER if cell or self.separator != " "]
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(self._content),
                pyarrow.csv.ReadOptions(
                    block_size=block, skip_rows=layout.first_line - 1, column_names=list(types)
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator),
                pyarrow.csv.ConvertOptions(
                    column_types=types, null_values=missing, decimal_point=layout.point or "."
                ),
            ).columns
        except pa.ArrowInvalid:
            return None

    def _needs_rows(self, column: pa.Array) -> bool:
        """Whether a cell holds a line end, a quote after a space, or spaces that only align."""
        pattern = r'[\r\n]|^ +"' + r"|^$|\t" * (self.separator == " ")
        return column.type == pa.string() and bool(
            pc.any(pc.match_substring_regex(column, pattern)).as_py()
        )


def _may_have_empty_rows(columns: Sequence[pa.Array]) -> bool:
    has_gaps = all(column.null_count or column.type == pa.string() for column in columns)
    return has_gaps and bool(pc.any(_are_empty(columns)).as_py())


def _are_empty(columns: Sequence[pa.Array]) -> pa.Array:
    """For each row, whether none of its cells holds anything."""
    cells = (
        pc.equal(pc.utf8_trim_whitespace(c), "") if c.type == pa.string() else pc.is_null(c)
        for c in columns
    )
    return reduce(pc.and_, cells)


def _has_other_rows(columns: Sequence[pa.Array], layout: Layout) -> bool:
    """Whether there may be a comment, a second header or a footer among the rows."""
    first = columns[0]
    last = [column[-1].as_py() for column in columns]
    if is_footer(Row(0, ["" if cell is None else str(cell) for cell in last]), layout):
        return True
    ends = (c[-SUMMARY_ROWS:].to_pylist() for c in columns[:2] if c.type == pa.string())
    if any(names_a_statistic(cell.strip(), layout) for end in ends for cell in end if cell):
        return True
    if first.type != pa.string():
        return False
    is_header = pc.any(pc.equal(first, layout.names[0])).as_py() if layout.names else False
    return bool(is_header or pc.any(pc.starts_with(first, "#")).as_py())

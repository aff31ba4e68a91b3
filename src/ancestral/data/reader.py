"""The one reader of tables, whatever form they come in."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ancestral.core.errors import InputError
from ancestral.core.output import PathLike
from ancestral.core.prose import listed
from ancestral.core.text import read_bytes
from ancestral.data import formats
from ancestral.data.body import data_rows
from ancestral.data.cells import may_name_na, parse_columns
from ancestral.data.correlation import Correlation, correlation_in
from ancestral.data.delimited import DelimitedText
from ancestral.data.frames import as_frame, check_labels, tidied
from ancestral.data.layout import TOP_ROWS, Row, find_layout
from ancestral.data.names import find_label, positions_of
from ancestral.data.strays import ends_with_totals
from ancestral.data.subtotals import subtotal_rows
from ancestral.data.typos import check_cells

Rows = DelimitedText | list[Row]

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHEET = re.compile(r"(.*\.(?:xls[xmb]?|ods))#(.+)", re.IGNORECASE)
_ROWS_AT_ONCE = 20_000


def read_table(source: Any, columns: Iterable[Hashable] | None = None) -> pd.DataFrame:
    """A DataFrame with numbers as numbers, categories as text and missing cells as NaN.

    Args:
        source: A pandas or polars frame, an array, or the path of delimited text, a workbook
            (`book.xlsx#Sheet` chooses a sheet), or a Parquet, Stata or FCS file, gzipped or not.
        columns: The only columns to keep, so that faults in the others do not matter.

    Infinity, and text among numbers, are refused. `.attrs["notes"]` says what was skipped.
    """
    return checked_table(source, columns)


def checked_table(
    source: Any, columns: Iterable[Hashable] | None = None, condition: Hashable = None
) -> pd.DataFrame:
    """`read_table`, with the names in the column `condition` as they are written."""
    table, notes = read_frame(source, condition)
    with naming(source):
        if columns is not None:
            table = table[list(dict.fromkeys(find_label(name, table) for name in columns))]
        check_columns(table, condition)
    if is_path(source):
        table = table.reset_index(drop=True)
    table.attrs["notes"] = notes
    return table


def check_columns(table: pd.DataFrame, condition: Hashable = None) -> None:
    """Check the cells of each column. Those of `condition` are names, and may be anything."""
    named = positions_of(condition, table.columns.tolist())
    for j, (_, column) in enumerate(table.items()):
        if j not in named:
            check_cells(column)


def read_source(
    source: Any, condition: Hashable = None
) -> tuple[pd.DataFrame | Correlation, list[str]]:
    """The table with its cells still unchecked, and notes on what was skipped.

    Text in the column `condition` stays as it is written, since 1.1 and 1.10 may be two names.
    """
    if isinstance(source, Correlation):
        return source, []
    notes: list[str] = []
    if not is_path(source):
        return tidied(as_frame(source), condition), notes
    table = _read_file(source, condition, notes)
    if isinstance(table, pd.DataFrame):
        table.index = pd.RangeIndex(1, len(table) + 1, name="data row")
    return table, notes


def read_frame(source: Any, condition: Hashable = None) -> tuple[pd.DataFrame, list[str]]:
    """`read_source`, for those who need the rows."""
    table, notes = read_source(source, condition)
    if isinstance(table, Correlation):
        with naming(source):
            raise InputError("This needs the rows of data, not their correlation matrix.")
    return table, notes


def read_rows(path: PathLike) -> list[Row]:
    """The cells of a text file or a sheet as they were typed, for tables of names."""
    file, sheet = _file_and_sheet(path)
    content = read_bytes(file)
    with naming(path):
        return list(_rows(content, sheet, []))


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put a file's name before any refusal of its content."""
    try:
        yield
    except InputError as error:
        if not is_path(source):
            raise
        raise InputError(f"{source}: {error}") from error.__cause__


def _file_and_sheet(path: PathLike) -> tuple[Path, str]:
    found = _SHEET.fullmatch(os.fspath(path))
    return (Path(found[1]), found[2]) if found else (Path(path), "")


def _read_file(path: PathLike, condition: Hashable, notes: list[str]) -> pd.DataFrame | Correlation:
    file, sheet = _file_and_sheet(path)
    is_parquet = file.suffix.lower() == ".parquet" and os.path.isfile(file)  # noqa: PTH113
    content = b"" if is_parquet else read_bytes(file)
    with naming(path):
        if is_parquet or content.startswith(b"PAR1\x15"):
            return tidied(formats.read_parquet(content or file), condition)
        if content.startswith(b"<stata_dta>") or ".dta" in map(str.lower, file.suffixes):
            return tidied(formats.read_stata(content), condition)
        if re.match(rb"FCS\d\.\d ", content):
            return tidied(formats.read_fcs(content, notes), condition)
        if file.suffix.lower() == ".zip":
            raise InputError("It is an archive. Unpack it, and give the table in it.")
        rows = _rows(content, sheet, notes)
        del content
        return correlation_in(rows) or _table_in(rows, condition, notes)


def _rows(content: bytes, sheet: str, notes: list[str]) -> Rows:
    if content.startswith(_WORKBOOK_MARKS):
        return formats.read_sheet(content, sheet, notes)
    return DelimitedText(content)


def _table_in(rows: Rows, condition: Hashable, notes: list[str]) -> pd.DataFrame:
    layout = find_layout(list(islice(rows, TOP_ROWS)))
    notes.extend(layout.notes)
    as_written = positions_of(condition, layout.names or range(layout.width))
    layout = replace(layout, numeric=tuple(j for j in layout.numeric if j not in as_written))
    texts = rows.regular_columns(layout) if isinstance(rows, DelimitedText) else None
    texts = texts or _columns_of(data_rows(rows, layout, notes))
    if not texts:
        raise InputError("It has a header but no rows of data.")
    usual_point = rows.usual_point if isinstance(rows, DelimitedText) else ""
    columns = parse_columns(texts, usual_point, as_written, layout.point)
    if (subtotals := subtotal_rows(texts, columns)).size:
        kept = np.delete(np.arange(len(columns[0])), subtotals)
        texts = [text.take(kept) for text in texts]
        columns = parse_columns(texts, usual_point, as_written, layout.point)
        notes.append(f"Skipped the rows of statistics after each group, {subtotals.size:,} in all.")
    if ends_with_totals(columns):
        columns = [column[:-1] for column in columns]
        notes.append("Skipped the last row, which holds the sums of the rows above it.")
    names = layout.names or [""] * layout.width
    used = [j for j, name in enumerate(names) if name or not pd.isna(columns[j]).all()]
    frame = pd.DataFrame({n: columns[j] for n, j in enumerate(used)}, copy=False)
    if layout.names:
        frame.columns = pd.Index([names[j] or f"Unnamed: {n}" for n, j in enumerate(used)])
    check_labels(frame)
    if doubtful := [frame.columns[n] for n, j in enumerate(used) if may_name_na(texts[j])]:
        notes.append(
            f"Read NA as missing in {listed(doubtful)}. If it is a code like the others there, as "
            "for North America or Namibia, write it out."
        )
    return frame


def _columns_of(rows: Iterator[list[str]]) -> list[pa.Array]:
    blocks = []
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        blocks.append([pa.array(cells, pa.string()) for cells in zip(*block, strict=True)])
    return [pa.chunked_array(parts) for parts in zip(*blocks, strict=True)]

"""Splitting the input into one table for each condition, with columns matched by name."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError, unknown_name
from ancestral.data.cells import as_number
from ancestral.data.correlation import Correlation
from ancestral.data.names import find_label, folded
from ancestral.data.reader import is_path, naming
from ancestral.data.subjects import looks_merged

BASELINE = "baseline"
_EXTENSION = re.compile(r"(\.[a-z][a-z0-9]{1,6})?(\.gz)?$", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_LEADING_NUMBER = re.compile(r"(\d+)[._ -]")


@dataclass(frozen=True)
class Part:
    """The rows of one condition from one source. `aliases` are other names that users may type."""

    name: str
    table: pd.DataFrame
    source: Any = None
    aliases: tuple[str, ...] = field(default=())
    rows: np.ndarray | None = None

    def selected(self) -> "Part":
        """With its own rows alone in `table`. Unused conditions never pay for this copy."""
        if self.rows is None:
            return self
        return replace(self, table=self.table.take(self.rows), rows=None)


def condition_name(value: object) -> str:
    """3, 3.0 and "3" are one condition. Other text stays as it is, so "1.1" and "1.10" are two."""
    text = str(value).strip()
    return text.removesuffix(".0") if _WHOLE_FLOAT.fullmatch(text) else text


def plainly_spelt(value: object) -> str:
    """Text as it is, but one spelling for each number."""
    text = str(value).strip()
    number = as_number(text)
    if number is None or len(text) > 15:
        return text
    return repr(number + 0.0).removesuffix(".0")


def named_sources(data: Any) -> list[tuple[str, Any]]:
    """Each table in `data`, with the name of its condition."""
    if isinstance(data, Mapping) and all(map(_is_table, data.values())):
        named = [(condition_name(name), source) for name, source in data.items()]
    elif isinstance(data, list | tuple) and all(map(_is_table, data)):
        named = list(zip(_names_of(data), data, strict=True))
    else:
        named = [(BASELINE, data)]
    if not named:
        raise InputError("There are no data. Give a table, or one for each condition.")
    for name, count in Counter(name for name, _ in named).items():
        if count > 1:
            raise InputError(f"The condition {name!r} is given twice. Give each once.")
    return named


def _is_table(source: Any) -> bool:
    if is_path(source) or isinstance(source, Correlation | Mapping) or hasattr(source, "collect"):
        return not isinstance(source, Mapping) or not any(map(np.isscalar, source.values()))
    is_nested = isinstance(source, list) and all(isinstance(row, list) for row in source[:1])
    return is_nested or len(getattr(source, "shape", ())) == 2


def _names_of(sources: Sequence[Any]) -> list[str]:
    if len(sources) == 1:
        return [BASELINE]
    if not all(map(is_path, sources)):
        return [str(position) for position in range(len(sources))]
    stems = [condition_name(_stem(path)) for path in sources]
    return stems if len(set(stems)) == len(stems) else [str(path) for path in sources]


def _stem(path: Any) -> str:
    file, _, sheet = Path(path).name.rpartition("#")
    return sheet if re.search(r"\.(xls[xmb]?|ods)$", file) else _EXTENSION.sub("", Path(path).name)


def whole(name: str, table: pd.DataFrame, source: Any) -> Part:
    """A table that is one condition. A file also goes by its path, or a number that leads it."""
    if not is_path(source):
        return Part(name, table)
    number = _LEADING_NUMBER.match(Path(source).name)
    aliases = (str(source), Path(source).name, _stem(source), *(number.groups() if number else ()))
    return Part(name, table, source, tuple(map(condition_name, aliases)))


def split(table: pd.DataFrame, source: Any, column: Hashable, notes: list[str]) -> Iterator[Part]:
    """One part for each value of `column`, in order of first appearance."""
    if column in table.index.names and column not in table.columns:
        table = table.reset_index(level=table.index.names.index(column))
    with naming(source):
        label = find_label(column, table.columns)
    codes, values = pd.factorize(table[label])
    if unassigned := int((codes < 0).sum()):
        if looks_merged(codes):
            raise InputError(
                f"Column {str(label)!r} is empty in {unassigned:,} rows under its labels, as with "
                "merged cells. Fill in the condition of every row."
            )
        notes.append(f"Left out {unassigned:,} rows with no value for {str(label)!r}.")
    if len(values) > max(len(table) // 2, 1):
        raise InputError(
            f"Column {str(label)!r} has {len(values):,} different values in {len(table):,} rows, "
            "so it cannot be the condition. Name the column that gives each row's experiment."
        )
    merged, names = pd.factorize(np.array(list(map(condition_name, values.to_numpy())), object))
    codes = np.append(merged, -1)[codes]
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.searchsorted(codes[order], np.arange(len(names))))[1:]
    rest = table.drop(columns=[label])
    for name, rows in zip(names, groups, strict=True):
        yield Part(name, rest, source, rows=rows)


def matching_conditions(typed: object, parts: Sequence[Part]) -> list[str]:
    """The conditions that `typed` may mean: by name, by alias, as a number or apart from case."""
    name = condition_name(typed)
    tests = (
        lambda part: name == part.name,
        lambda part: name in part.aliases or str(Path(name)) in part.aliases,
        lambda part: plainly_spelt(name) in map(plainly_spelt, (part.name, *part.aliases)),
        lambda part: folded(name) in map(folded, (part.name, *part.aliases)),
    )
    matches = (list(dict.fromkeys(part.name for part in parts if test(part))) for test in tests)
    return next(filter(None, matches), [])


def find_condition(typed: object, parts: Sequence[Part]) -> str:
    matches = matching_conditions(typed, parts)
    if len(matches) == 1:
        return matches[0]
    if len(parts) == 1 and parts[0].name == BASELINE:
        raise InputError(
            f"The condition {str(typed)!r} is named, but the data are one table. Name its column "
            "of conditions with condition= (--condition), or give one table for each condition."
        )
    raise unknown_name("condition", str(typed), dict.fromkeys(part.name for part in parts))


def with_matched_columns(parts: Sequence[Part]) -> list[Part]:
    """The parts, with each column under the label that it has where it first appears."""
    labels: dict[str, Hashable] = {}
    matched = []
    for part in parts:
        own = set(map(str, part.table.columns))
        free = [label for name, label in labels.items() if name not in own]
        by_folded = _unique_by_folded(free)
        new = _unique_by_folded([c for c in part.table.columns if str(c) not in labels])
        renamed = {str(label): by_folded[key] for key, label in new.items() if key in by_folded}
        columns = [
            renamed[str(c)] if str(c) in renamed else labels.setdefault(str(c), c)
            for c in part.table.columns
        ]
        table = part.table.copy(deep=False)
        table.columns = pd.Index(columns, dtype=object, tupleize_cols=False)
        matched.append(replace(part, table=table))
    return matched


def _unique_by_folded(labels: Sequence[Hashable]) -> dict[str, Hashable]:
    counts = Counter(map(folded, labels))
    return {folded(label): label for label in labels if counts[folded(label)] == 1}

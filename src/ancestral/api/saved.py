"""Results as standard JSON. docs/results.md describes the format.

JSON has no infinity and no NaN, so they are written as "inf", "-inf" and null.
"""

import json
import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ancestral.api.choices import METHODS
from ancestral.core.errors import InputError
from ancestral.discovery.findings import Findings
from ancestral.insight.ranking import ranking_columns
from ancestral.logic.bounds import Bounds
from ancestral.logic.models import Model, Witnesses
from ancestral.statements.statement import KINDS, Kind
from ancestral.statements.table import NONE, StatementTable

FORMAT = "ancestral-result"
VERSION = 1


@dataclass(frozen=True)
class Saved:
    """All that a file holds."""

    findings: Findings
    labels: tuple[Hashable, ...]
    provenance: Mapping[str, Any]


def to_json(saved: Saved) -> str:
    return json_text(_document(saved))


def json_text(document: Mapping[str, Any]) -> str:
    """One top-level key to a line, so that the head of even a large file can be read."""
    lines = (
        f"{json.dumps(key)}: {json.dumps(_plain(value), allow_nan=False)}"
        for key, value in document.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def from_json(content: bytes, name: str) -> Saved:
    """The content of the file called `name`."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON ({error}). Save a result as a .json file.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a saved result. Make one with `--out result.json`.")
    if isinstance(version := document.get("version"), int) and version != VERSION:
        raise InputError(
            f"{name} has format version {version!r}, and this release reads version {VERSION}. "
            "Upgrade ancestral to read it."
        )
    try:
        _require(version == VERSION, "format and version")
        return _saved(document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{name} is damaged: {fault}. Save the result again.") from None


def _document(saved: Saved) -> dict[str, Any]:
    findings, table = saved.findings, saved.findings.statements
    columns = ranking_columns(findings, np.array(table.variables, object))
    rows = zip(*map(_plain, columns.values()), strict=True)
    return {
        "format": FORMAT,
        "version": VERSION,
        "method": findings.method,
        "finished": findings.finished,
        "halves": findings.halves,
        "misfit": findings.misfit,
        "variables": table.variables,
        "labels": saved.labels,
        "notes": findings.notes,
        "provenance": saved.provenance,
        "ranking": [dict(zip(columns, row, strict=True)) for row in rows],
        "scores": findings.scores,
        "bounds": findings.bounds and vars(findings.bounds),
        "matrices": findings.matrices,
        "graph": None if findings.graph is None else findings.graph.to_dict(),
        "statements": _statement_columns(table),
        "witnesses": findings.witnesses and _witness_columns(findings.witnesses),
    }


def _statement_columns(table: StatementTable) -> dict[str, Any]:
    columns = {name: value for name, value in vars(table).items() if name != "variables"}
    return {"kinds": KINDS, **columns, "others": table.others.T}


def _witness_columns(witnesses: Witnesses) -> dict[str, Any]:
    best = {"causes": witnesses.best.causes.astype(int), "rejected": witnesses.best.rejected}
    return {**vars(witnesses), "best": best}


def _plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, np.ndarray):
        return _plain_array(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _plain_array(array: np.ndarray) -> Any:
    if array.dtype.kind != "f":
        return array.tolist()
    cells = array.astype(object)
    cells[np.isnan(array)] = None
    cells[array == np.inf], cells[array == -np.inf] = "inf", "-inf"
    return cells.tolist()


def _saved(document: dict[str, Any]) -> Saved:
    table = _statements(document["statements"], _texts(document["variables"], "variables"))
    square = (len(table.variables),) * 2
    bounds = document["bounds"]
    findings = Findings(
        _method(document["method"]),
        statements=table,
        scores=_floats(document["scores"], square),
        finished=bool(document["finished"]),
        bounds=Bounds(_floats(bounds["lower"], square), _floats(bounds["upper"], square))
        if bounds
        else None,
        witnesses=_witnesses(document["witnesses"], table) if document["witnesses"] else None,
        graph=_graph(document["graph"], table.variables),
        matrices={name: _floats(rows, square) for name, rows in document["matrices"].items()},
        notes=_texts(document["notes"], "notes"),
        halves=document["halves"],
        misfit=document["misfit"],
    )
    _require(type(findings.halves) is int and findings.halves >= 0, "halves")
    _require(type(findings.misfit) is bool, "misfit")
    labels = tuple(map(_label, document["labels"]))
    _require(len(set(labels)) == len(set(table.variables)) == len(labels) == square[0], "labels")
    _require(np.isnan(np.diag(findings.scores)).all(), "scores")
    return Saved(findings, labels, _provenance(document["provenance"]))


def _method(name: Any) -> str:
    """The method decides the scale of every verdict, so an unknown one cannot pass."""
    if name not in METHODS:
        raise ValueError(f"{name!r} is not a method")
    return str(name)


def _statements(columns: dict[str, Any], variables: tuple[str, ...]) -> StatementTable:
    rows, count = (len(columns["kind"]),), len(variables)
    sources = _texts(columns["sources"], "sources")
    _require(tuple(columns["kinds"]) == KINDS, "kinds of statement")
    table = StatementTable(
        variables,
        kind=_positions(columns["kind"], rows, range(len(KINDS))).astype(np.int8),
        x=_positions(columns["x"], rows, range(count)),
        y=_positions(columns["y"], rows, range(NONE, count)),
        others=_positions(columns["others"], (len(columns["others"]), *rows), range(NONE, count)).T,
        weight=_floats(columns["weight"], rows),
        log_p=_floats(columns["log_p"], rows),
        source=_positions(columns["source"], rows, range(len(sources))),
        sources=sources,
    )
    _require((table.weight >= 0).all() and not (table.log_p > 1).any(), "weights")
    _require(((table.y == NONE) == (table.kind == Kind.RANDOMIZED)).all(), "statements")
    return table


def _witnesses(columns: dict[str, Any], table: StatementTable) -> Witnesses:
    count, best = len(table.variables), columns["best"]
    changes = _positions(columns["changes"], (-1,), range(count**2 + len(table)))
    starts = _positions(columns["starts"], (-1,), range(len(changes) + 1))
    model = Model(
        _positions(best["causes"], (count, count), range(2)).astype(bool),
        _positions(best["rejected"], (-1,), range(len(table))),
    )
    rival_of = _positions(columns["rival_of"], (count, count), range(-1, len(starts) - 1))
    return Witnesses(model, rival_of, starts, changes)


def _graph(plain: Any, variables: tuple[str, ...]) -> Any:
    if plain is None:
        return None
    from ancestral.graphs.mixed_graph import MixedGraph

    graph = MixedGraph.from_dict(plain)
    _require(tuple(graph.names) == variables, "graph's variables")
    return graph


def _provenance(plain: dict[str, Any]) -> dict[str, Any]:
    for condition in plain.get("conditions") or []:
        _texts([condition["name"], *_texts(condition["targets"], "targets")], "conditions")
        _require(isinstance(condition["rows"], int), "conditions")
    return plain


def _label(label: Any) -> Hashable:
    return tuple(map(_label, label)) if isinstance(label, list) else label


def _floats(cells: Any, shape: tuple[int, ...]) -> np.ndarray:
    return np.array(cells, object).astype(float).reshape(shape)


def _positions(cells: Any, shape: tuple[int, ...], allowed: range) -> np.ndarray:
    positions = np.array(cells, np.int32).reshape(shape)
    _require(((positions >= allowed.start) & (positions < allowed.stop)).all(), "positions")
    return positions


def _texts(cells: Any, what: str) -> tuple[str, ...]:
    _require(isinstance(cells, list) and all(isinstance(cell, str) for cell in cells), what)
    return tuple(cells)


def _require(holds: bool | np.bool_, what: str) -> None:
    if not holds:
        raise ValueError(f"the {what} do not fit the rest of it")

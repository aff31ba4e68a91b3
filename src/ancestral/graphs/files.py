"""Reading and writing graphs. The content of a text, not its suffix, tells its format."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ancestral.core.errors import InputError, unknown_name
from ancestral.core.output import PathLike, write_text
from ancestral.core.text import read_text
from ancestral.graphs.dagitty import from_dagitty, to_dagitty
from ancestral.graphs.dot import from_dot, to_dot
from ancestral.graphs.dot_syntax import DOT_HEADERS, parse
from ancestral.graphs.mixed_graph import MixedGraph
from ancestral.graphs.networkx_graphs import from_graphml, from_networkx, to_graphml
from ancestral.graphs.tetrad import NODES_HEADING, from_tetrad, to_tetrad

WRITERS = {"dagitty": to_dagitty, "dot": to_dot, "graphml": to_graphml, "tetrad": to_tetrad}
FORMAT_OF_SUFFIX = {
    ".dagitty": "dagitty",
    ".dot": "dot",
    ".gv": "dot",
    ".graphml": "graphml",
    ".txt": "tetrad",
}
MOST_CHARACTERS = 20_000_000


def read_graph(source: Any) -> MixedGraph:
    """A graph from dagitty, DOT, GraphML or Tetrad text, a file of it, networkx or its edges."""
    if isinstance(source, MixedGraph):
        return source
    if isinstance(source, str) and _is_text(source):
        return parse_graph(source)
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix.lower() == ".json":
            raise InputError(f"{source} is no graph file. Open a saved result with an.load first.")
        text = read_text(source)
        try:
            return parse_graph(text)
        except InputError as error:
            raise InputError(f"Cannot read the graph in {source}. {error}") from error
    if hasattr(source, "is_directed"):
        return from_networkx(source)
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        return MixedGraph.from_edges(source)
    raise InputError(
        "A graph must be a path, a text, a networkx graph, a MixedGraph or a list of edges, not "
        f"{type(source).__name__}."
    )


def parse_graph(text: str) -> MixedGraph:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text of a graph can have up to {MOST_CHARACTERS:,} characters.")
    if text.lstrip().startswith("<"):
        return from_graphml(text)
    if NODES_HEADING.search(text.partition("{")[0]):
        return from_tetrad(text)
    drawing = parse(text)
    return from_dot(drawing) if drawing.header in DOT_HEADERS else from_dagitty(drawing)


def graph_text(graph: MixedGraph, format: str) -> str:
    if format not in WRITERS:
        raise unknown_name("graph format", format, WRITERS)
    return WRITERS[format](graph)


def write_graph(graph: MixedGraph, path: PathLike, format: str | None = None) -> None:
    format = format or FORMAT_OF_SUFFIX.get(Path(path).suffix.lower())
    if format is None:
        raise InputError(
            f"Cannot tell which format to write to {path}. End the name in one of "
            f"{', '.join(FORMAT_OF_SUFFIX)}."
        )
    write_text(path, graph_text(graph, format))


def _is_text(source: str) -> bool:
    has_syntax = any(sign in source for sign in ("\n", "{", "<", "->", " -- ", "@-@"))
    # Unlike Path.exists, this takes a text that is too long for a file name.
    return has_syntax and not os.path.exists(source)  # noqa: PTH110

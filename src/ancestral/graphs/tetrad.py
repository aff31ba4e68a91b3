"""Tetrad's text: the nodes between semicolons, latent ones in brackets, then numbered edges."""

import re

from ancestral.core.errors import InputError, unknown_name
from ancestral.graphs.mixed_graph import MixedGraph

NODES_HEADING = re.compile(r"^[ \t]*Graph Nodes:", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"(graph [a-z ]+|[a-z ]+ triples\b.*):", re.IGNORECASE)
_SYMBOL = re.compile(r"\s([<o-]-[>o-])\s")
_PAG_PROPERTIES = re.compile(r"\s(dd|pd)\s+(nl|pl)\b")
_SYMBOL_OF = {"->": "-->", "<->": "<->", "--": "---", "o->": "o->", "o-o": "o-o"}
_LINK_OF = {symbol: link for link, symbol in _SYMBOL_OF.items()} | {"<--": "<-"}


def from_tetrad(text: str) -> MixedGraph:
    sections = _sections(text)
    if "graph nodes" not in sections or "graph edges" not in sections:
        raise InputError("A Tetrad graph needs the lines 'Graph Nodes:' and 'Graph Edges:'.")
    listed = ";".join(line for _, line in sections["graph nodes"])
    nodes = [name.strip() for name in re.split(";" if ";" in listed else ",", listed)]
    names = [node[1:-1] if _is_latent(node) else node for node in nodes if node]
    latent = [node[1:-1] for node in nodes if _is_latent(node)]
    known = dict.fromkeys(names)
    edges = [_edge(number, line, known) for number, line in sections["graph edges"]]
    attributes = [line for _, line in sections.get("graph attributes", [])]
    kinds = [line.removeprefix("Kind:").strip() for line in attributes if line.startswith("Kind:")]
    if any(_PAG_PROPERTIES.search(line) for _, line in sections["graph edges"]):
        kinds.append("pag")  # Without a circle, it would pass for a graph of direct edges.
    return MixedGraph.from_edges(edges, names, kinds[0] if kinds else None, latent=latent)


def to_tetrad(graph: MixedGraph) -> str:
    if unfit := [v for v in graph.names if not re.fullmatch(r"[^\s;,]+", v) or _is_latent(v)]:
        raise InputError(
            f"Tetrad text cannot hold the name {unfit[0]!r}: it allows no spaces, commas, "
            "semicolons or enclosing brackets. Rename it, or use DOT, GraphML or dagitty text."
        )
    nodes = ";".join(f"({name})" if name in graph.latent else name for name in graph.names)
    edges = "".join(
        f"{number}. {x} {_SYMBOL_OF[link]} {y}\n"
        for number, (x, link, y) in enumerate(graph.edges, 1)
    )
    return (
        f"Graph Nodes:\n{nodes}\n\nGraph Edges:\n{edges}\nGraph Attributes:\nKind: {graph.kind}\n"
    )


def _is_latent(node: str) -> bool:
    return node.startswith("(") and node.endswith(")")


def _sections(text: str) -> dict[str, list[tuple[int, str]]]:
    """The numbered lines under each heading."""
    sections: dict[str, list[tuple[int, str]]] = {}
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if heading := _HEADING.fullmatch(line):
            if heading[1].lower() in sections:
                raise InputError(f"Line {number}: a second {line!r}. Give one graph to a file.")
            lines = sections[heading[1].lower()] = []
        elif line:
            lines.append((number, line))
    return sections


def _edge(number: int, line: str, names: dict[str, None]) -> tuple[str, str, str]:
    parts = _SYMBOL.split(line, maxsplit=1)
    if len(parts) < 3:
        raise InputError(f"Line {number}: {line[:60]!r} is not an edge such as '1. a --> b'.")
    x, y = re.sub(r"^\d+\.\s+", "", parts[0]).strip(), parts[2].strip()
    # Properties such as "dd nl" may follow the second name, which can itself have spaces.
    ends = [len(y), *reversed([space.start() for space in re.finditer(r"\s+", y[:500])])]
    y = next((y[:end] for end in ends if y[:end] in names), y)
    for name in (x, y):
        if name not in names:
            raise InputError(f"Line {number}: {unknown_name('node', name, names)}")
    return x, _LINK_OF.get(parts[1], parts[1]), y

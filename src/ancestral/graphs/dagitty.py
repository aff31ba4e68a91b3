"""Dagitty's model code, as in `dag { x [exposure] x -> y x <-> z }`."""

import re

from ancestral.graphs.dot_syntax import Drawing, quoted
from ancestral.graphs.mixed_graph import MixedGraph

_ROLE_WORDS = {
    "latent": {"latent", "l", "unobserved", "u"},
    "exposure": {"exposure", "e", "source"},
    "outcome": {"outcome", "o", "target"},
    "adjusted": {"adjusted", "a"},
    "selected": {"selected", "s"},
}
_OFF = ("false", "0", "no")
_HEADER_OF = {"dag": "dag", "admg": "dag", "cpdag": "pdag", "pag": "pag"}
# An arrow in a MAG means ancestry, not a direct edge: it is a PAG without circles.
_KIND_OF = {"dag": None, "pdag": "cpdag", "mag": "pag", "pag": "pag"}


def from_dagitty(drawing: Drawing) -> MixedGraph:
    edges = [(x, link.replace("@", "o"), y) for x, link, y, _ in drawing.edges]
    marked = {
        name: {mark.lower() for mark, value in marks.items() if value.lower() not in _OFF}
        for name, marks in drawing.nodes.items()
    }
    roles = {
        role: [name for name, marks in marked.items() if words & marks]
        for role, words in _ROLE_WORDS.items()
    }
    return MixedGraph.from_edges(edges, drawing.nodes, _KIND_OF[drawing.header], **roles)


def to_dagitty(graph: MixedGraph) -> str:
    lines = [f"{_HEADER_OF[graph.kind]} {{"]
    for name in graph.names:
        roles = graph.roles_of(name)
        lines.append(_written(name) + f" [{','.join(roles)}]" * bool(roles))
    lines += [f"{_written(x)} {link.replace('o', '@')} {_written(y)}" for x, link, y in graph.edges]
    return "\n".join([*lines, "}\n"])


def _written(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z0-9_.]+", name) and name not in ("graph", "node", "edge")
    return name if is_plain else quoted(name)

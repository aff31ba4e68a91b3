"""Causal models whose mechanisms are known: from a file, or fitted to data."""

from typing import Any

from ancestral.core.errors import unknown_name
from ancestral.core.output import PathLike
from ancestral.core.text import read_text
from ancestral.effects.networks.bif import parse_bif
from ancestral.effects.networks.discrete import BayesianNetwork
from ancestral.effects.networks.linear import LinearGaussian

__all__ = ["BayesianNetwork", "LinearGaussian", "fit_network", "read_network"]


def read_network(path: PathLike) -> BayesianNetwork:
    """The Bayesian network in a BIF file, which may be gzipped."""
    return parse_bif(read_text(path))


def fit_network(
    data: Any, graph: Any, *, kind: str = "auto", prior: float = 0
) -> BayesianNetwork | LinearGaussian:
    """Fit each variable's mechanism, given a DAG without hidden variables.

    `kind` is "discrete" or "linear". "auto" chooses discrete if every column holds categories or
    at most 10 whole numbers. `prior` is a count added to each cell of a discrete table.
    """
    from ancestral.api import discovered
    from ancestral.data.names import find_label
    from ancestral.data.reader import naming, read_frame, read_table
    from ancestral.effects.networks import fitting

    if kind not in (kinds := ("auto", "discrete", "linear")):
        raise unknown_name("kind of network", kind, kinds)
    parents = fitting.families(discovered.graph_of(graph))
    discovered.check_confirmed(graph, list(parents))
    table, notes = read_frame(data)
    with naming(data):
        frame = read_table(discovered.baseline_rows(graph, table, notes), parents)
    frame = frame[[find_label(name, frame) for name in parents]].set_axis(list(parents), axis=1)
    if kind == "discrete" or (kind == "auto" and all(fitting.is_discrete(frame[v]) for v in frame)):
        return fitting.fit_discrete(parents, frame, prior)
    return fitting.fit_linear(parents, frame)

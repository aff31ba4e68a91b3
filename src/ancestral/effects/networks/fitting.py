"""A network's tables, or its slopes, from a DAG and data. Each variable uses its complete rows."""

from math import prod

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.data.strays import check_missing_codes
from ancestral.data.variables import has_few_values, is_numeric
from ancestral.effects.columns import complete_rows, levels_and_codes
from ancestral.effects.networks.discrete import BayesianNetwork
from ancestral.effects.networks.elimination import MOST_CELLS
from ancestral.effects.networks.linear import LinearGaussian
from ancestral.graphs.mixed_graph import MixedGraph

_MOST_CODES = 10


def is_discrete(column: pd.Series) -> bool:
    if not is_numeric(column):
        return True
    return has_few_values(column, _MOST_CODES) and not (column % 1 > 0).any()


def families(graph: MixedGraph) -> dict[str, list[str]]:
    """Each variable's parents, where the graph says all that a network needs."""
    if graph.latent or graph.selected or any(link != "->" for _, link, _ in graph.edges):
        raise InputError(
            "A network needs a graph with only directed edges, nothing hidden and no selection. "
            "For any other graph, use identify() or effect()."
        )
    return {name: list(graph.names_at(graph.parents[v])) for v, name in enumerate(graph.names)}


def fit_discrete(
    parents: dict[str, list[str]], frame: pd.DataFrame, prior: float
) -> BayesianNetwork:
    """Relative frequencies, after adding `prior` to the count of every cell."""
    if not 0 <= prior < np.inf:
        raise InputError(f"prior is a count to add to each cell: 0 or more, not {prior!r}.")
    states, codes, tables = {}, {}, {}
    for name in parents:
        states[name], codes[name] = levels_and_codes(frame[name])
    for name in parents:
        family = [*parents[name], name]
        shape = [len(states[member]) for member in family]
        if prod(shape) > MOST_CELLS or len(shape) > 32:
            raise InputError(f"{name!r} has too many parents: its table would be too large.")
        known = np.array([codes[member] for member in family])
        known = known[:, ~np.isnan(known).any(0)].astype(int)
        if not known.size:
            raise InputError(f"No row has a value for each of {', '.join(family)}.")
        counts = np.bincount(np.ravel_multi_index(tuple(known), shape), minlength=prod(shape))
        table = counts.reshape(shape) + float(prior)
        with np.errstate(invalid="ignore"):
            tables[name] = table / table.sum(-1, keepdims=True)
    return BayesianNetwork(states, parents, tables)


def fit_linear(parents: dict[str, list[str]], frame: pd.DataFrame) -> LinearGaussian:
    """Least squares for each variable on its parents."""
    if text := [name for name in parents if frame[name].dtype.kind not in "biuf"]:
        raise InputError(
            f"A linear model needs numbers, and {text[0]!r} holds categories. "
            "Code them as 0 and 1, or bin the other columns for a discrete network."
        )
    slopes, intercepts, noise = {}, {}, {}
    for name, causes in parents.items():
        check_missing_codes(frame[name])
        values = complete_rows(frame[[*causes, name]])[0].to_numpy(float)
        spare = len(values) - len(causes) - 1
        if spare < 1:
            raise InputError(f"{name!r} needs {len(causes) + 2} complete rows, not {len(values)}.")
        mean, unit = values.mean(0), values.std(0)
        scaled = (values - mean) / np.where(unit > 0, unit, 1)
        fitted, _, rank, _ = np.linalg.lstsq(scaled[:, :-1], scaled[:, -1], rcond=1e-7)
        if rank < len(causes):
            raise InputError(
                f"Among the parents of {name!r} ({', '.join(causes)}), one is constant or follows "
                "from the others, so their effects cannot be told apart. Leave it out."
            )
        own = fitted * unit[-1] / unit[:-1]
        slopes.update({(cause, name): slope for cause, slope in zip(causes, own, strict=True)})
        intercepts[name] = mean[-1] - mean[:-1] @ own
        noise[name] = unit[-1] * np.linalg.norm(scaled @ [*-fitted, 1]) / np.sqrt(spare)
    return LinearGaussian(slopes, intercepts, noise)

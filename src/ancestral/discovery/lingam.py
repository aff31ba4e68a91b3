"""DirectLiNGAM: the whole graph of a linear model with non-Gaussian noise and no confounding.

The graph is always complete in its directions. The scores are more careful: an edge that the
data do not confirm counts as undirected, so that whatever rests on it scores 0.
"""

import numpy as np

from ancestral.core.errors import InputError
from ancestral.data.dataset import Dataset
from ancestral.discovery.findings import Findings
from ancestral.discovery.request import Request
from ancestral.graphs.mixed_graph import MixedGraph
from ancestral.graphs.walks import closure
from ancestral.orientation.causal_order import causal_order
from ancestral.orientation.linear_checks import Doubts, find_doubts
from ancestral.orientation.linear_graph import Constraints, edge_weights
from ancestral.orientation.regression import standardised
from ancestral.statements.statement import Kind
from ancestral.statements.table import StatementTable

MOST_VARIABLES = 1000
_SPARE_ROWS = 10
_EDGES_NAMED = 5
_USABLE = (Kind.CAUSES, Kind.NOT_CAUSES, Kind.RANDOMIZED, Kind.EDGE, Kind.NO_EDGE)
_GAUSSIAN = "The noise looks Gaussian at both ends of the edges {}, so LiNGAM cannot orient them"
_DEPENDENT = "The data look confounded or non-linear: the noises are dependent for {}"
_BINARY = "A variable with two values cannot be a linear effect, so LiNGAM cannot orient {}"
_UNCONFIRMED = "The data do not rule out a hidden cause, or the other direction, for {}"
_CONFOUNDED = (
    "Taken together, the edges look confounded or non-linear, so only the best confirmed are "
    "claimed. To allow for hidden causes, use aci or fci."
)


def run(request: Request) -> Findings:
    names, alpha = request.dataset.names, request.settings.alpha
    columns, notes = _complete_columns(request.dataset)
    known = _constraints(request.knowledge)
    order = causal_order(columns, known.path, known.no_path, request.budget)
    if len(order) < len(names):
        notes.append("Time ran out before the causal order was found. Raise the time limit.")
        scores = _scores(known.path, ~known.no_path, request.wanted)
        return Findings("lingam", request.knowledge, scores, finished=False, notes=tuple(notes))
    weights = edge_weights(columns, order, known, alpha)
    edges = weights != 0
    _check_paths(known.path & ~closure(edges), names)
    doubts = find_doubts(columns, weights, order, alpha)
    doubtful, remarks = _doubtful(doubts, edges, known, request.dataset)
    definite = closure(edges & ~doubtful | known.path)
    possible = (
        closure(edges | (doubtful | doubtful.T) & ~known.no_path) & ~definite.T & ~known.no_path
    )
    # Knowledge can settle an edge's direction, but not that its size is free of confounding.
    is_dependent = np.any(doubts.dependent | doubts.dependent.T, axis=0)
    confirmed = edges & ~doubtful & ~_touching(edges, is_dependent)
    return Findings(
        "lingam",
        request.knowledge,
        _scores(definite, possible, request.wanted),
        graph=MixedGraph.from_matrices(names, edges),
        matrices={"confirmed_edge": confirmed.astype(float)},
        notes=(*notes, *remarks),
    )


def _doubtful(
    doubts: Doubts, edges: np.ndarray, known: Constraints, dataset: Dataset
) -> tuple[np.ndarray, list[str]]:
    """The links on which no claim may rest, and a note on each kind."""
    dependent = doubts.dependent & ~known.path
    # Where a noise is not what the model assumes, no edge of that variable can be trusted.
    doubtful = dependent | _touching(edges, np.any(dependent | dependent.T, axis=0))
    notes = [_CONFOUNDED] * doubts.is_confounded + _note(_DEPENDENT, dependent, dataset.names)
    is_binary = np.array([variable.type == "binary" for variable in dataset.variables])
    unsettled = ~known.path & ~known.no_path.T
    # In x -> a <-> y, a false edge a -> y brings a false x -> y with it, which undoes its effect.
    offsetting = doubts.cancelled & (doubtful | doubts.unconfirmed & unsettled).any(axis=0)
    for template, links in (
        (_BINARY, _touching(edges, is_binary)),
        (_GAUSSIAN, doubts.gaussian),
        (_UNCONFIRMED, doubts.unconfirmed | offsetting),
    ):
        notes += _note(template, links & unsettled & ~doubtful, dataset.names)
        doubtful |= links & unsettled
    return doubtful, notes


def _touching(edges: np.ndarray, is_marked: np.ndarray) -> np.ndarray:
    return edges & (is_marked | is_marked[:, None])


def _complete_columns(dataset: Dataset) -> tuple[np.ndarray, list[str]]:
    """The baseline's complete rows, standardised, with one variable to a row of the array."""
    values, count = dataset.baseline.values, len(dataset.variables)
    if values is None:
        raise InputError("LiNGAM needs the rows, not a correlation matrix. Give them, or use aci.")
    if count > MOST_VARIABLES:
        raise InputError(f"LiNGAM takes up to {MOST_VARIABLES:,} variables; leave some out.")
    if text := [v.name for v in dataset.variables if v.type == "categorical"]:
        raise InputError(f"LiNGAM needs numbers, but {text[0]!r} is categorical. Ignore it.")
    complete = values[~np.isnan(values).any(axis=1)]
    if len(complete) < count + _SPARE_ROWS:
        raise InputError(
            f"LiNGAM needs {count + _SPARE_ROWS} complete rows for {count} variables, and there "
            f"are {len(complete)}. Leave out columns, above all those with missing cells."
        )
    columns = standardised(np.ascontiguousarray(complete.T))
    sizes, axes = np.linalg.eigh(columns @ columns.T / len(complete))
    if sizes[0] < 1e-13:
        name = dataset.names[np.argmax(np.abs(axes[:, 0]))]
        raise InputError(
            f"In the complete rows {name!r} is constant or a sum of others. Ignore it."
        )
    notes = []
    if len(complete) < len(values):
        notes.append(f"LiNGAM used the {len(complete):,} complete rows of {len(values):,}.")
    if dataset.experiments:
        notes.append("LiNGAM used the baseline alone. To use the experiments too, choose aci.")
    return columns, notes


def _constraints(knowledge: StatementTable) -> Constraints:
    unusable = ~np.isin(knowledge.kind, _USABLE) | np.isfinite(knowledge.weight)
    if unusable.any():
        raise InputError(
            f"LiNGAM cannot use {knowledge[int(np.argmax(unusable))]}. It takes certain causes, "
            "not_causes, edge, no_edge and randomized. Remove the statement, or use aci."
        )

    def stated(kind: Kind) -> np.ndarray:
        matrix = np.zeros((len(knowledge.variables),) * 2, bool)
        matrix[knowledge.x[knowledge.kind == kind], knowledge.y[knowledge.kind == kind]] = True
        return matrix

    path, no_path = closure(stated(Kind.CAUSES) | stated(Kind.EDGE)), stated(Kind.NOT_CAUSES)
    no_path[:, knowledge.x[knowledge.kind == Kind.RANDOMIZED]] = True
    np.fill_diagonal(no_path, False)
    clash = path & (path.T | no_path) | stated(Kind.EDGE) & stated(Kind.NO_EDGE)
    if clash.any():
        x, y = (knowledge.variables[v] for v in np.argwhere(clash)[0])
        raise InputError(f"The knowledge contradicts itself on {x!r} causing {y!r}. Remove a part.")
    # If x does not cause y, then no effect of x causes any cause of y.
    lineage = (path | np.eye(len(path), dtype=bool)).astype(np.float32)
    no_path = (lineage.T @ no_path @ lineage.T > 0) | path.T
    return Constraints(path, no_path, stated(Kind.EDGE), stated(Kind.NO_EDGE))


def _check_paths(missing: np.ndarray, names: tuple[str, ...]) -> None:
    if missing.any():
        x, y = (names[v] for v in np.argwhere(missing)[0])
        raise InputError(
            f"The knowledge has {x!r} cause {y!r} without an edge, and LiNGAM finds no mediator. "
            "Name one with causes(), or remove no_edge."
        )


def _note(template: str, edges: np.ndarray, names: tuple[str, ...]) -> list[str]:
    links = [f"{names[x]} - {names[y]}" for x, y in np.argwhere(edges)]
    more = f" and {len(links) - _EDGES_NAMED} more" * (len(links) > _EDGES_NAMED)
    listed = ", ".join(links[:_EDGES_NAMED]) + more
    advice = ". The graph is a guess there, and what rests on it scores 0."
    return [template.format(listed) + advice] if links else []


def _scores(definite: np.ndarray, possible: np.ndarray, wanted: np.ndarray | None) -> np.ndarray:
    scores = np.where(definite, 1.0, np.where(possible, 0.0, -1.0))
    np.fill_diagonal(scores, np.nan)
    return scores if wanted is None else np.where(wanted, scores, np.nan)

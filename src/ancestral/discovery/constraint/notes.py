"""What the user should know about a run of PC, FCI or CFCI."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ancestral.discovery.constraint.orientation import Orientation, orient
from ancestral.discovery.request import Request

_MOST_EXAMPLES = 5


def on_overruled(graph: Orientation, scores: np.ndarray) -> list[str]:
    """Where the knowledge held against the tests."""
    if graph.background is None:
        return []
    names, skeleton = graph.evidence.names, graph.evidence.skeleton
    by_tests = orient(graph.evidence, None).scores()
    kept = skeleton.required & (skeleton.log_p > -np.inf)
    removed = (skeleton.adjacent & (graph.marks == 0))[: len(names), : len(names)]
    cases = [
        ((by_tests > 0) & (scores < 0), "{} causes {}"),
        ((by_tests < 0) & (scores > 0), "{} does not cause {}"),
        (np.triu(kept), "{} and {} are not adjacent"),
        (np.triu(removed), "{} and {} are adjacent"),
    ]
    claims = [(text, x, y) for pairs, text in cases for x, y in np.argwhere(pairs).tolist()]
    if not claims:
        return []
    listed = _some(claims, lambda claim: claim[0].format(names[claim[1]], names[claim[2]]))
    return [f"Knowledge overruled the tests, which alone say: {listed}."]


def on_refuted(graph: Orientation, is_refuted: np.ndarray) -> list[str]:
    if not is_refuted.any():
        return []
    names = graph.evidence.names
    listed = _some(np.argwhere(is_refuted), lambda pair: f"{names[pair[0]]} to {names[pair[1]]}")
    return [
        f"The graph has no path where an experiment shows a change, so these score 0: {listed}."
    ]


def on_run(request: Request, method: str, graph: Orientation) -> list[str]:
    skeleton, name = graph.evidence.skeleton, method.upper()
    notes = [*_on_contexts(request, graph), *_on_untested(graph), *_on_ambiguous(graph)]
    if graph.evidence.unchecked is not None:
        notes.append(f"{name} was stopped before it had checked every triple; the rest stay open.")
    if not graph.evidence.finished:
        done = f"with neighbours tested to order {skeleton.order}"
        done = done if skeleton.order >= 0 else "before it had tested every pair"
        notes.append(
            f"{name} was stopped {done}, so some edges may be false. The "
            "graph is a partial ancestral graph that allows for that. Raise the time limit or "
            "lower the order."
        )
    elif skeleton.is_limited and not graph.evidence.confounders:
        notes.append(
            f"Larger sets than order {request.settings.order} might remove more edges, and PC "
            "reads every edge that is left as a direct cause. FCI allows for false edges."
        )
    if request.settings.weights != "frequentist":
        notes.append(f"{name} decides each test by alpha; the choice of weights plays no part.")
    if request.checkpoint is not None:
        notes.append(f"{name} keeps no checkpoint.")
    return notes


def _on_contexts(request: Request, graph: Orientation) -> list[str]:
    if not request.dataset.experiments:
        return []
    names, skeleton = graph.evidence.names, graph.evidence.skeleton
    links = []
    for context, experiment in enumerate(request.dataset.experiments, len(names)):
        moved = [names[node] for node in np.flatnonzero(skeleton.adjacent[context]).tolist()]
        links.append(f"{experiment.name} to {_some(moved, str, ', ') or 'nothing'}")
    return [f"Each experiment is a context variable, and the tests link {'; '.join(links)}."]


def _on_untested(graph: Orientation) -> list[str]:
    if not graph.untested.any():
        return []
    names, pairs = graph.evidence.names, np.argwhere(np.triu(graph.untested))
    listed = _some(pairs, lambda pair: f"{names[pair[0]]} and {names[pair[1]]}")
    return [f"Pairs with too few rows or no variation for a test keep an open edge: {listed}."]


def _on_ambiguous(graph: Orientation) -> list[str]:
    keys, size = graph.evidence.ambiguous, len(graph.marks)
    if not len(keys):
        return []
    names = graph.evidence.skeleton.names

    def described(key: int) -> str:
        return " - ".join(names[node] for node in (key // size**2, key % size, key // size % size))

    return [f"The separating sets disagree on these triples, left open: {_some(keys, described)}."]


def _some(
    items: Sequence[Any] | np.ndarray, describe: Callable[[Any], str], separator: str = "; "
) -> str:
    more = len(items) - _MOST_EXAMPLES
    shown = separator.join(map(describe, items[:_MOST_EXAMPLES]))
    return shown + f"{separator}and {more:,} more" * (more > 0)

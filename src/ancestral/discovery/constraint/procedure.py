"""PC, FCI and CFCI from end to end."""

from dataclasses import dataclass, replace

import numpy as np

from ancestral.core import clock
from ancestral.discovery.constraint import notes as wording
from ancestral.discovery.constraint.background import Background
from ancestral.discovery.constraint.conservative import check_triples
from ancestral.discovery.constraint.contexts import context_test, single_targets
from ancestral.discovery.constraint.orientation import Evidence, Orientation, orient
from ancestral.discovery.constraint.possible_d_sep import search_possible_d_sep
from ancestral.discovery.constraint.skeleton import Skeleton
from ancestral.discovery.constraint.subsets import OutOfTime, Tester
from ancestral.discovery.findings import Findings
from ancestral.discovery.request import Request
from ancestral.evidence.choice import choose_test
from ancestral.graphs.mixed_graph import CIRCLE, TAIL, MixedGraph
from ancestral.graphs.scores import scores_of
from ancestral.graphs.walks import true_cells
from ancestral.statements.statement import Kind
from ancestral.statements.table import NONE, StatementTable
from ancestral.statements.weights import frequentist_evidence

_MOST_TRIPLES_WHEN_LATE = 50_000_000
_SHARE_FOR_SKELETON = 0.75
_SECONDS_AFTER_CTRL_C = 0.5


@dataclass(frozen=True)
class Variant:
    name: str
    confounders: bool
    conservative: bool = False


def discover_graph(request: Request, variant: Variant) -> Findings:
    dataset, settings = request.dataset, request.settings
    size = len(dataset.variables) + len(dataset.experiments)
    background = Background.of(request.knowledge, size, variant.name)
    choose = context_test if dataset.experiments else choose_test
    test, notes = choose(dataset, settings.test, jobs=request.budget.jobs)
    tester = Tester(test, settings.alpha, request.budget)
    evidence = _gather(request, variant, tester, background)
    if background is not None:
        background = background.with_randomization(evidence.skeleton.marginal)
    if _is_worth_orienting(evidence):
        graph = orient(evidence, background)
        scores = graph.scores()
        is_refuted = _moved_by_experiments(evidence, background) & (scores < 0)
        scores[is_refuted] = 0
        notes = [
            *notes,
            *wording.on_overruled(graph, scores),
            *wording.on_refuted(graph, is_refuted),
        ]
    else:
        graph, scores = _from_knowledge_alone(evidence, background)
    if request.wanted is not None:
        scores = np.where(request.wanted, scores, np.nan)
    notes = [*notes, *wording.on_run(request, variant.name, graph)]
    return Findings(
        variant.name,
        _statements(request, evidence.skeleton, getattr(test, "is_certain", False)),
        scores,
        evidence.finished,
        graph=_mixed_graph(graph),
        notes=tuple(notes),
    )


def _gather(
    request: Request, variant: Variant, tester: Tester, background: Background | None
) -> Evidence:
    """Make the tests, or as many as there is time for."""
    names, experiments = request.dataset.names, request.dataset.experiments
    adjacent = ~np.eye(len(names) + len(experiments), dtype=bool)
    adjacent[len(names) :, len(names) :] = False
    required = np.zeros_like(adjacent) if background is None else background.edges
    nodes = [*names, *(experiment.name for experiment in experiments)]
    skeleton = Skeleton(nodes, adjacent, required | required.T, len(names))
    evidence = Evidence(
        names, skeleton, variant.confounders, targets=single_targets(request.dataset)
    )
    order = len(names) if request.settings.order is None else int(request.settings.order)
    budget = request.budget
    if variant.conservative:  # Without time left to check its triples, CFCI could orient nothing.
        tester.budget = replace(budget, seconds=budget.seconds * _SHARE_FOR_SKELETON)
    try:
        skeleton.search_neighbours(tester, order)
        if variant.confounders:
            search_possible_d_sep(skeleton, tester, order)
    except (OutOfTime, KeyboardInterrupt) as stop:
        # PC's rules take each edge left for a direct cause. FCI's allow for edges that are false.
        evidence = replace(evidence, confounders=True, finished=False)
        order = skeleton.order
        if isinstance(stop, KeyboardInterrupt):
            budget = replace(budget, seconds=_SECONDS_AFTER_CTRL_C, started=clock.now())
    if variant.conservative and _is_worth_orienting(evidence):
        tester.budget = budget
        return check_triples(evidence, tester, order)
    return evidence


def _moved_by_experiments(evidence: Evidence, background: Background | None) -> np.ndarray:
    """The pairs whose effect changes in an experiment on their cause, unless knowledge objects."""
    size = len(evidence.names)
    moved = np.zeros((size, size), bool)
    for context, target in evidence.targets.items():
        moved[target] |= evidence.skeleton.marginal[context, :size]
    return moved if background is None else moved & ~background.never[:size, :size]


def _is_worth_orienting(evidence: Evidence) -> bool:
    """A run that was cut short is oriented only if that takes no more than a moment."""
    if evidence.finished:
        return True
    degrees = evidence.skeleton.adjacent.sum(axis=1)
    return bool(evidence.skeleton.order >= 0 and degrees @ degrees <= _MOST_TRIPLES_WHEN_LATE)


def _from_knowledge_alone(
    evidence: Evidence, background: Background | None
) -> tuple[Orientation, np.ndarray]:
    graph = Orientation(evidence, background)
    nothing = np.zeros(graph.marks.shape, bool)
    causes, never = (background.causes, background.never) if background else (nothing, nothing)
    return graph, scores_of(causes, ~never)[: graph.variables, : graph.variables]


def _mixed_graph(graph: Orientation) -> MixedGraph:
    names, marks = tuple(graph.evidence.names), graph.final_marks()
    if graph.evidence.confounders:
        return MixedGraph(names, marks, "pag")
    marks[marks == CIRCLE] = TAIL
    return MixedGraph(names, marks, "cpdag")


def _statements(request: Request, skeleton: Skeleton, is_certain: bool) -> StatementTable:
    """The independence that separates each pair, followed by the knowledge."""
    dataset, size = request.dataset, skeleton.variables
    is_separated = (skeleton.log_p > -np.inf) & (skeleton.required | ~skeleton.adjacent)
    nodes = np.arange(size)
    x, y = true_cells(is_separated[:size, :size] & (nodes[:, None] < nodes))
    pairs = x * len(skeleton.adjacent) + y
    sets = skeleton.sets.reshape(skeleton.log_p.size, -1).take(pairs, axis=0)
    width = sets.shape[1]
    while width and sets[:, width - 1].max(initial=NONE) == NONE:
        width -= 1
    log_p = skeleton.log_p.take(pairs)
    weight = np.abs(frequentist_evidence(log_p, request.settings.alpha))
    table = StatementTable(
        dataset.names,
        kind=np.full(len(x), Kind.INDEPENDENT, np.int8),
        x=x.astype(np.int32),
        y=y.astype(np.int32),
        others=sets[:, :width].astype(np.int32),
        weight=np.full(len(x), np.inf) if is_certain else weight,
        log_p=log_p,
        source=np.zeros(len(x), np.int32),
        sources=("all conditions" if dataset.experiments else dataset.baseline.name,),
    )
    return StatementTable.joined([table, request.knowledge]) if len(request.knowledge) else table

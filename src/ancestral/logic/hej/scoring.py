"""HEJ's scores: the least loss of a graph with a feature false, minus that with it true."""

import math
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from ancestral.core.budget import Budget
from ancestral.core.errors import InputError
from ancestral.logic.bounds import Bounds
from ancestral.logic.hej.atoms import CHILDREN, DESCENDANTS, SPOUSES
from ancestral.logic.hej.head_start import start_from_aci
from ancestral.logic.hej.ledger import Ledger
from ancestral.logic.hej.problem import Literal, Problem
from ancestral.logic.hej.schedule import compile_search, find_best, score_sides
from ancestral.logic.models import Model, Witnesses
from ancestral.statements.statement import Statement
from ancestral.statements.table import StatementTable


@dataclass(frozen=True)
class GraphScores:
    """Bounds on the three kinds of score, and the edges of the best graph, if one was found."""

    ancestry: Bounds
    edges: Bounds
    confounding: Bounds
    least_loss: tuple[float, float]
    witnesses: Witnesses | None
    graph: tuple[np.ndarray, np.ndarray] | None


def score_graphs(
    statements: StatementTable, budget: Budget, wanted: np.ndarray | None = None
) -> GraphScores:
    """Score ancestry, direct edges and confounding for each pair, or each that is `wanted`."""
    scored = _score(Problem(statements), budget, wanted, math.inf)
    if scored.least_loss[0] == math.inf:
        raise _conflict(statements, budget)
    return scored


def score_within(
    statements: StatementTable, fixed: np.ndarray, budget: Budget, most: float
) -> GraphScores:
    """Scores among the graphs in which x causes y where `fixed[x, y]` is 1, and not where it is -1.

    The search for a score stops once its size is proven to reach `most`.
    """
    literals = [(DESCENDANTS, x, y, int(fixed[x, y] > 0)) for x, y in np.argwhere(fixed).tolist()]
    return _score(Problem(statements).assuming(literals), budget, None, most)


def score_conjunction(
    statements: StatementTable, features: Sequence[Statement], budget: Budget
) -> Bounds:
    """Bounds on the score of the claim that all the features hold."""
    weightless = Problem(_with(statements, features, 0.0))
    rows = range(len(statements), len(weightless.statements))
    problems = [Problem(_with(statements, features, math.inf))]
    problems += [weightless.assuming(map(_negation, weightless.clause(row))) for row in rows]
    compile_search()
    losses = [
        _solved(problem, Budget(budget.remaining / (len(problems) - done))).bounds()
        for done, problem in enumerate(problems)
    ]
    without_it = np.min([(math.inf, math.inf), *losses[1:]], axis=0)
    return Bounds.of_losses(tuple(np.array(losses[0])), tuple(without_it))


def _score(problem: Problem, budget: Budget, wanted: np.ndarray | None, most: float) -> GraphScores:
    ledger = Ledger(problem)
    row, x, y = problem.features.T
    is_wanted = np.ones(len(row), bool)
    if wanted is not None:
        is_wanted = wanted[x, y] | wanted[y, x] & (row == SPOUSES)
    with suppress(KeyboardInterrupt), closing(ledger):
        compile_search()
        start_from_aci(ledger, budget)
        score_sides(ledger, is_wanted, budget, most)
    least_loss = ledger.bounds()
    upper = np.where(is_wanted[:, None], ledger.pool.loss, np.nan)
    # Until some graph is found, both sides of a feature may turn out impossible.
    proven = ledger.lower if least_loss[1] < math.inf else 0.0
    lower = np.minimum(np.maximum(proven, least_loss[0]), upper)
    bounds = [_bounds(problem, kind, lower, upper) for kind in (DESCENDANTS, CHILDREN, SPOUSES)]
    witnesses, graph = None, None
    if least_loss[1] < math.inf:
        facts = ledger.facts()
        witnesses = _witnesses(ledger, _model(problem, facts))
        graph = _matrix(facts[CHILDREN]), _matrix(facts[SPOUSES])
    return GraphScores(bounds[0], bounds[1], bounds[2], least_loss, witnesses, graph)


def _bounds(problem: Problem, kind: int, lower: np.ndarray, upper: np.ndarray) -> Bounds:
    is_kind = problem.features[:, 0] == kind
    _, x, y = problem.features[is_kind].T
    losses = np.full((2, 2, problem.size, problem.size), np.nan)
    # Rounding keeps the order of additions, and so of threads, out of the scores.
    losses[:, :, x, y] = np.stack([lower[is_kind].T, upper[is_kind].T], axis=1).round(6)
    if kind == SPOUSES:
        losses[:, :, y, x] = losses[:, :, x, y]
    return Bounds.of_losses(tuple(losses[1]), tuple(losses[0]))


def _witnesses(ledger: Ledger, best: Model) -> Witnesses:
    rivals = {}
    for feature, (row, x, y) in enumerate(ledger.problem.features.tolist()):
        side = feature, int(not best.causes[x, y])
        if row == DESCENDANTS and ledger.pool.loss[side] < math.inf:
            rivals[x, y] = _model(ledger.problem, ledger.facts(side))
    return Witnesses.of(best, rivals)


def _model(problem: Problem, facts: np.ndarray) -> Model:
    return Model(_matrix(facts[DESCENDANTS]), problem.rejected(facts))


def _matrix(masks: np.ndarray) -> np.ndarray:
    return masks[:, None] >> np.arange(len(masks)) & 1 != 0


def _negation(literal: Literal) -> Literal:
    return *literal[:3], 1 - literal[3]


def _with(statements: StatementTable, extra: Iterable[Statement], weight: float) -> StatementTable:
    weighted = [replace(statement, weight=weight) for statement in extra]
    return StatementTable.joined([statements, StatementTable.of(weighted, statements.variables)])


def _solved(problem: Problem, budget: Budget) -> Ledger:
    ledger = Ledger(problem)
    find_best(ledger, budget)
    return ledger


def _conflict(statements: StatementTable, budget: Budget) -> InputError:
    """The refusal of certain statements that no graph satisfies, naming a minimal set of them."""

    def is_impossible(rows: np.ndarray) -> bool:
        return _solved(Problem(statements[rows]), budget).bounds()[0] == math.inf

    conflict = np.flatnonzero(np.isinf(statements.weight))
    for row in conflict.tolist():
        if not budget.is_spent and is_impossible(conflict[conflict != row]):
            conflict = conflict[conflict != row]
    listed = "".join(f"\n  {statements[row]}" for row in conflict)
    return InputError(
        f"These certain statements contradict each other, since no graph has them all:{listed}\n"
        "Remove one of them, or give it a finite weight."
    )

"""ACI's scores: the least loss with a feature false, minus the least loss with it true."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ancestral.core.budget import Budget
from ancestral.core.errors import InputError
from ancestral.logic.agenda import Agenda
from ancestral.logic.bounds import Bounds
from ancestral.logic.checkpoint import load_checkpoint, save_checkpoint
from ancestral.logic.conflicts import check_consistent, minimal_conflict
from ancestral.logic.encoding import Encoding
from ancestral.logic.engines import MOST_RULE_INSTANCES, recipe_for
from ancestral.logic.ledger import Ledger
from ancestral.logic.outcome import PairScores, pair_scores
from ancestral.logic.workers import Recipe, work_through, worker_count
from ancestral.statements.statement import Statement
from ancestral.statements.table import StatementTable

_SECONDS_BETWEEN_CHECKPOINTS = 2.0
_INSTANCES_CHECKED_FIRST = 200_000
"""A contradiction among more variables is left for the search to find, within its time limit."""


def score_pairs(
    statements: StatementTable,
    budget: Budget,
    wanted: np.ndarray | None = None,
    checkpoint: Path | None = None,
    general: bool = False,
) -> PairScores:
    """Bounds on each wanted score; the others are NaN. `general` forces the MaxSAT engine."""
    check_consistent(statements, _INSTANCES_CHECKED_FIRST)
    scored = _scored(statements, budget, wanted, checkpoint, general)
    if scored.least_loss[0] == math.inf:
        check_consistent(statements, MOST_RULE_INSTANCES)
        raise InputError(
            "The certain statements contradict each other, and are about too many variables to "
            "single out the cause. Give them finite weights, and see which are overruled."
        )
    return scored


def _scored(
    statements: StatementTable,
    budget: Budget,
    wanted: np.ndarray | None,
    checkpoint: Path | None = None,
    general: bool = False,
) -> PairScores:
    encoding = Encoding(statements)
    recipe = recipe_for(encoding, general)
    size = encoding.atoms.size
    wanted = ~np.eye(size, dtype=bool) & (True if wanted is None else wanted)
    if checkpoint is not None and checkpoint.exists():
        ledger = load_checkpoint(checkpoint, statements)
    else:
        ledger = Ledger.blank(size, encoding.atoms.count)
    _search(ledger, recipe, wanted, budget, _Saver(checkpoint, ledger, statements))
    return pair_scores(ledger, encoding, wanted)


class _Saver:
    """Writes a checkpoint, if there is a path, without letting that take over the run."""

    def __init__(self, path: Path | None, ledger: Ledger, statements: StatementTable) -> None:
        self._path, self._ledger, self._statements = path, ledger, statements
        self.save()

    def save(self) -> None:
        started = time.monotonic()
        if self._path is not None:
            save_checkpoint(self._path, self._ledger, self._statements)
        self._due = started + _SECONDS_BETWEEN_CHECKPOINTS + 20 * (time.monotonic() - started)

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()


def _search(
    ledger: Ledger, recipe: Recipe, wanted: np.ndarray, budget: Budget, saver: _Saver
) -> None:
    try:
        recipe.prepare()
    except KeyboardInterrupt:
        return
    agenda = Agenda(ledger, wanted, worker_count(recipe, budget))

    def on_tick() -> None:
        budget.progress("Exact scores", *agenda.progress)
        saver.save_if_due()

    try:
        work_through(agenda, recipe, budget, on_tick)
    finally:
        saver.save()


def score_conjunction(
    statements: StatementTable, features: Sequence[Statement], budget: Budget
) -> Bounds:
    """Bounds on the score of the claim that all the features hold."""
    # Weightless features raise the order of the rules alike on both sides.
    base = _with(statements, features, 0.0)
    encoding = Encoding(base)
    ways_to_fail = [
        [encoding.atoms.statement(-literal, base.variables) for literal in clause]
        for row in range(len(statements), len(base))
        for clause in encoding.clauses(row)
    ]
    with_it = np.array(_least_loss(_with(base, features, math.inf), budget))
    failures = [_least_loss(_with(base, way, math.inf), budget) for way in ways_to_fail]
    without_it = np.min([(math.inf, math.inf), *failures], axis=0)
    return Bounds.of_losses(tuple(with_it), tuple(without_it))


def _with(statements: StatementTable, extra: Iterable[Statement], weight: float) -> StatementTable:
    weighted = [replace(statement, weight=weight) for statement in extra]
    return StatementTable.joined([statements, StatementTable.of(weighted, statements.variables)])


def _least_loss(statements: StatementTable, budget: Budget) -> tuple[float, float]:
    if minimal_conflict(statements, _INSTANCES_CHECKED_FIRST):
        return math.inf, math.inf
    nothing = np.zeros((len(statements.variables),) * 2, bool)
    return _scored(statements, budget, nothing).least_loss

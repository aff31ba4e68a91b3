"""From a dataset to weighted statements: every test up to an order, and every experiment."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from ancestral.core import clock
from ancestral.core.budget import Budget
from ancestral.core.checks import check_whole
from ancestral.core.errors import InputError
from ancestral.data.dataset import Condition, Dataset
from ancestral.evidence.choice import choose_test
from ancestral.evidence.columns import LONG_TABLE
from ancestral.evidence.experiments import experiment_statements
from ancestral.evidence.independence import (
    IndependenceTest,
    checked_log_p,
    complete_row_counts,
    equal_rows,
)
from ancestral.evidence.partial_correlation import CorrelationTest, FisherZ
from ancestral.statements import weights as weighting
from ancestral.statements.statement import Kind
from ancestral.statements.table import NONE, StatementTable

MOST_TESTS = 20_000_000
_GRACE_SECONDS = 5.0


def gather_evidence(
    dataset: Dataset,
    *,
    order: int = 1,
    test: Any = "auto",
    two_sample: str = "auto",
    weights: str = "frequentist",
    alpha: float = 0.05,
    budget: Budget | None = None,
) -> tuple[StatementTable, list[str]]:
    """Independence statements from the baseline and ancestral ones from experiments, with notes."""
    weighting.check_weighting(weights, alpha)
    order = checked_order(len(dataset.variables), order)
    budget = budget or Budget()
    chosen, notes = choose_test(dataset, test, jobs=budget.jobs)
    ancestral, experiment_notes = experiment_statements(
        dataset, two_sample=two_sample, weights=weights, alpha=alpha
    )
    tests = _all_tests(len(dataset.variables), order)
    log_p = _run(chosen, tests, budget, dataset.baseline.rows)
    if getattr(chosen, "is_certain", False):
        evidence = np.where(log_p < 0, np.inf, -np.inf)
    elif weights == "bayesian":
        evidence = weighting.bayesian_evidence(_log_factors(chosen, tests, log_p, dataset.baseline))
    else:
        evidence = weighting.frequentist_evidence(log_p, alpha)
    table = _tabulate(dataset, tests, log_p, evidence)
    if (unmade := np.isnan(log_p)).any():
        notes = [*notes, _unmade_note(table[unmade], len(table))]
        table = table[~unmade]
        if not len(table) and not len(ancestral):
            raise InputError(f"{notes[-1]} Give more complete rows.")
    table = StatementTable.joined([table, ancestral]) if len(ancestral) else table
    return table, notes + experiment_notes


def count_tests(variables: int, order: int) -> int:
    sets = sum(math.comb(max(variables - 2, 0), size) for size in range(order + 1))
    return math.comb(variables, 2) * sets


def checked_order(variables: int, order: int) -> int:
    """The order, cut to what the variables allow. Refuses more tests than memory should hold."""
    check_whole("order", order)
    order = min(int(order), max(variables - 2, 0))
    too_many = next((k for k in range(order + 1) if count_tests(variables, k) > MOST_TESTS), None)
    if too_many is not None:
        way_out = f"Lower the order to {too_many - 1}, or use" if too_many else "Use"
        raise InputError(
            f"{variables} variables at order {order} need more than the limit of {MOST_TESTS:,} "
            f"independence tests. {way_out} fewer variables."
        )
    return order


def _all_tests(variables: int, order: int) -> np.ndarray:
    """One row for each test: x, y and the conditioning set, padded with NONE."""
    others = range(variables - 2)
    sets = [s + (NONE,) * (order - k) for k in range(order + 1) for s in combinations(others, k)]
    x, y = np.nonzero(np.arange(variables)[:, None] < np.arange(variables))
    tests = np.empty((len(x), len(sets), order + 2), np.int32)
    tests[..., 0], tests[..., 1], tests[..., 2:] = x[:, None], y[:, None], sets
    given = tests[..., 2:]
    given += given >= x[:, None, None]  # Count past x, then past y.
    given += given >= y[:, None, None]
    return tests.reshape(-1, order + 2)


def _by_order(tests: np.ndarray) -> list[np.ndarray]:
    sizes = (tests[:, 2:] != NONE).sum(axis=1, dtype=np.int16)
    return [np.flatnonzero(sizes == size) for size in range(tests.shape[1] - 1)]


def _arguments(tests: np.ndarray, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """x, y and given for a batch of tests of one order."""
    chosen = tests[batch]
    return chosen[:, 0], chosen[:, 1], chosen[:, 2 : np.count_nonzero(chosen[0] != NONE)]


def _run(test: IndependenceTest, tests: np.ndarray, budget: Budget, rows: int) -> np.ndarray:
    """The log p of every test, in batches that share a conditioning set."""
    log_p = np.empty(len(tests))
    if not len(tests):
        return log_p
    if isinstance(test, FisherZ):  # Nanoseconds each: nothing to share, and no time to watch.
        for batch in _by_order(tests):
            log_p[batch] = test.log_p(*_arguments(tests, batch))
        return log_p
    batches = list(equal_rows(tests[:, 2:]))
    is_threaded = rows >= LONG_TABLE and getattr(test, "is_thread_safe", False)
    done, started = 0, clock.processor_seconds()
    with _mapper(budget.jobs if is_threaded else 1) as each:
        for batch, answer in zip(batches, each(partial(_ask, test, tests), batches), strict=True):
            log_p[batch] = answer
            done += len(batch)
            budget.progress("Testing independence", done, len(tests))
            if budget.is_spent and clock.processor_seconds() - started > _GRACE_SECONDS:
                _refuse_unfinished(done, len(tests), budget)
    return log_p


@contextmanager
def _mapper(threads: int) -> Iterator[Callable[..., Iterator[np.ndarray]]]:
    if threads == 1:
        yield map
        return
    from threadpoolctl import threadpool_limits

    pool = ThreadPoolExecutor(threads)
    with threadpool_limits(1):  # BLAS's own threads would fight these for the cores.
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


def _refuse_unfinished(done: int, total: int, budget: Budget) -> None:
    # Scores from some of the tests would bound nothing about the scores from all of them.
    if done < total:
        raise InputError(
            f"Only {done:,} of {total:,} independence tests fitted in the time limit of "
            f"{budget.seconds:g} s. Raise the time limit, lower the order or use fewer variables."
        )


def _ask(test: IndependenceTest, tests: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return checked_log_p(test, *_arguments(tests, batch))


def _log_factors(
    test: IndependenceTest, tests: np.ndarray, log_p: np.ndarray, baseline: Condition
) -> np.ndarray:
    """The log Bayes factor of dependence for every test."""
    log_factor = np.empty(len(tests))
    for order, batch in enumerate(_by_order(tests) if len(tests) else []):
        if isinstance(test, CorrelationTest):
            r, rows = test.partial_correlations(*_arguments(tests, batch))
            log_factor[batch] = weighting.gaussian_log_factor(r, rows, order)
            continue
        rows = np.array(baseline.rows)
        if baseline.values is not None and np.isnan(baseline.values).any():
            rows = complete_row_counts(baseline.values, tests[batch, : order + 2])
        log_factor[batch] = weighting.log_factor_from_log_p(log_p[batch], rows)
    return log_factor


def _tabulate(
    dataset: Dataset, tests: np.ndarray, log_p: np.ndarray, evidence: np.ndarray
) -> StatementTable:
    return StatementTable(
        dataset.names,
        kind=np.where(evidence > 0, np.int8(Kind.DEPENDENT), np.int8(Kind.INDEPENDENT)),
        x=tests[:, 0].copy(),
        y=tests[:, 1].copy(),
        others=tests[:, 2:].copy(),
        weight=np.abs(evidence),
        log_p=log_p,
        source=np.zeros(len(tests), np.int32),
        sources=(dataset.baseline.name,),
    )


def _unmade_note(unmade: StatementTable, total: int) -> str:
    names = [unmade.variables[v] for v in (unmade.x[0], unmade.y[0], *unmade.others[0]) if v >= 0]
    example = f"{names[0]} and {names[1]}" + f" given {', '.join(names[2:])}" * (len(names) > 2)
    return (
        f"{len(unmade):,} of {total:,} independence tests, such as that of {example}, gave no "
        "statement: the baseline had too few complete rows, no variation, or too sharp a curve."
    )

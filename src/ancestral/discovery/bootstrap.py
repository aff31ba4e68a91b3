"""Scores averaged over random halves of the rows, for any method."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from ancestral.core.budget import Budget
from ancestral.core.errors import InputError
from ancestral.core.executors import ordered_map
from ancestral.data.dataset import Condition, Dataset
from ancestral.discovery.findings import Findings
from ancestral.discovery.request import Request
from ancestral.evidence.choice import resolve_test

Method = Callable[[Request], Findings]
Matrices = dict[str, np.ndarray]
Outcome = Matrices | InputError

_SCORES = "scores"
_WITHOUT_TESTS = ("posterior", "lingam")
_SECONDS_IN_A_TASK = 0.1
# A quicker half spends its time in Python, where threads only wait for each other. A slower one
# gets all the cores itself, and runs where Ctrl-C reaches it.
_SECONDS_FOR_THREADS = (0.01, 1.0)


def bootstrapped(run: Method, request: Request) -> Findings:
    """The graph and statements of all the rows, with scores averaged over the halves.

    `matrices["support"]` is the share of halves in which a score was above 0.
    """
    test, test_notes = request.settings.test, list[str]()
    if request.settings.method not in _WITHOUT_TESTS:
        test, test_notes = resolve_test(request.dataset, test)
    _check_resamplable(request.dataset, test)
    wanted, budget = request.settings.bootstrap, request.budget
    request = replace(request, settings=replace(request.settings, test=test, bootstrap=0))
    whole = run(request)
    mean = _Mean(whole)
    if whole.finished:
        with suppress(KeyboardInterrupt), closing(_halves(run, request, wanted)) as halves:
            for matrices in halves:
                mean.add(matrices)
                budget.progress("Resampling", mean.count, wanted)
    if mean.count and len(mean.refusals) == mean.count:
        raise InputError(f"Half of the rows are not enough for a bootstrap. {mean.refusals[0]}")
    notes = (*test_notes, *whole.notes, *_notes(mean, wanted))
    if not mean.count:
        return replace(whole, finished=False, notes=notes)
    matrices = mean.matrices()
    return Findings(
        whole.method,
        whole.statements,
        matrices.pop(_SCORES),
        finished=mean.count == wanted,
        graph=whole.graph,
        misfit=whole.misfit,
        matrices=matrices,
        notes=notes,
        halves=mean.count,
    )


def random_half(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """Half of the rows of each condition, drawn without replacement."""

    def half(condition: Condition) -> Condition:
        rows = rng.permutation(condition.rows)[: (condition.rows + 1) // 2]
        return replace(condition, rows=len(rows), values=np.asarray(condition.values).take(rows, 0))

    return _each_condition(dataset, half)


@dataclass(frozen=True)
class _Task:
    """Some of the halves. Machines do not share a monotonic clock, so the deadline is a date."""

    run: Method
    request: Request
    numbers: range
    deadline: float
    jobs: int = 1


def _halves(run: Method, request: Request, count: int) -> Generator[Outcome, None, None]:
    """The outcome of each half in order, until one is cut short."""
    budget = request.budget
    portable = replace(request, dataset=_sorted(request.dataset), budget=Budget(), checkpoint=None)
    first = _Task(run, portable, range(1), time.time() + budget.remaining, budget.jobs)
    started = time.monotonic()
    outcomes = _run_task(first)
    seconds = time.monotonic() - started
    yield from outcomes
    if not outcomes:
        return
    is_spread = budget.executor or _SECONDS_FOR_THREADS[0] < seconds < _SECONDS_FOR_THREADS[1]
    step = max(1, min(int(_SECONDS_IN_A_TASK / max(seconds, 1e-4)), count // 8))
    tasks = [
        replace(first, numbers=range(count)[i : i + step], jobs=1 if is_spread else budget.jobs)
        for i in range(1, count, step)
    ]
    workers = budget if is_spread else replace(budget, jobs=1)
    with closing(ordered_map(_run_task, tasks, workers)) as results:
        for task, outcomes in zip(tasks, results, strict=False):
            yield from outcomes
            if len(outcomes) < len(task.numbers):
                return


def _run_task(task: _Task) -> list[Outcome]:
    outcomes: list[Outcome] = []
    budget = Budget(task.deadline - time.time(), task.jobs)
    for number in task.numbers:
        rng = np.random.default_rng([task.request.settings.seed, number])
        half = random_half(task.request.dataset, rng)
        try:
            findings = task.run(replace(task.request, dataset=half, budget=budget))
        except InputError as refusal:
            if budget.is_spent:
                break
            outcomes.append(refusal)
            continue
        if not findings.finished:
            break
        outcomes.append({**findings.matrices, _SCORES: findings.scores})
    return outcomes


def _sorted(dataset: Dataset) -> Dataset:
    """The rows in an order that their values decide, whatever the units or order of columns."""

    def in_order(condition: Condition) -> Condition:
        values = np.asarray(condition.values)
        key = np.zeros(len(values))
        for column in values.T:
            present = ~np.isnan(column)
            if present.any() and (spread := column[present].std()) > 0:
                key[present] += (column[present] - column[present].mean()) / spread
        return replace(condition, values=values[key.argsort(kind="stable")])

    return _each_condition(dataset, in_order)


def _each_condition(dataset: Dataset, change: Callable[[Condition], Condition]) -> Dataset:
    return Dataset(
        dataset.variables, change(dataset.baseline), tuple(map(change, dataset.experiments))
    )


class _Mean:
    """Running means. A half that the method refuses counts as "cannot tell"."""

    def __init__(self, whole: Findings) -> None:
        # The sampling error of one run says nothing about a mean of many.
        self._whole = {name: m for name, m in whole.matrices.items() if "errors" not in name}
        self._whole[_SCORES] = whole.scores
        self._sums = {name: np.zeros(m.shape) for name, m in self._whole.items()}
        self._certain = {name: np.zeros(m.shape) for name, m in self._whole.items()}
        self._positive = np.zeros(whole.scores.shape)
        self.count = 0
        self.refusals: list[InputError] = []

    def add(self, outcome: Outcome) -> None:
        if isinstance(outcome, InputError):
            self.refusals.append(outcome)
        else:
            self._positive += outcome[_SCORES] > 0
            for name, total in self._sums.items():
                total += self._finite(name, outcome[name])
        self.count += 1

    def matrices(self) -> Matrices:
        means = {"support": self._positive / self.count}
        answered = self.count - len(self.refusals)
        for name, total in self._sums.items():
            certain = self._certain[name]
            mean = total / (answered if name.endswith("probabilities") else self.count)
            means[name] = np.where(np.abs(certain) == answered, np.copysign(np.inf, certain), mean)
        means["support"][np.isnan(means[_SCORES])] = np.nan
        return means

    def _finite(self, name: str, scores: np.ndarray) -> np.ndarray:
        """A score is certain only if it is so in every half; else it counts as a half's largest."""
        is_certain = np.isinf(scores)
        if not is_certain.any():
            return scores
        self._certain[name] += np.where(is_certain, np.sign(scores), 0)
        largest = np.abs(scores[np.isfinite(scores)]).max(initial=1.0)
        return np.clip(scores, -largest, largest)


def _check_resamplable(dataset: Dataset, test: object) -> None:
    if any(condition.values is None for condition in (dataset.baseline, *dataset.experiments)):
        raise InputError(
            "A bootstrap draws rows, and a correlation matrix has none. Give the rows, or leave "
            "out the bootstrap."
        )
    if not isinstance(test, str) and not callable(test):
        raise InputError(
            "This test is tied to its own data, which a bootstrap cannot resample. Give the name "
            "of a test or a function of the columns, or leave out the bootstrap."
        )


def _notes(mean: _Mean, wanted: int) -> list[str]:
    notes = []
    if mean.count < wanted:
        basis = "are the mean of those" if mean.count else "come from one run on all the rows"
        notes.append(
            f"The bootstrap was stopped after {mean.count} of {wanted} halves; the scores {basis}. "
            "Raise the time limit."
        )
    if mean.refusals:
        notes.append(
            f"{len(mean.refusals)} of {mean.count} halves count as 'cannot tell', because the "
            f"method refused them. {mean.refusals[0]}"
        )
    return notes

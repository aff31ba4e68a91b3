"""Methods compared over many simulated models. Model k is `simulate(..., seed=seed + k)`."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from ancestral.core.budget import Budget
from ancestral.core.clock import paused_seconds
from ancestral.core.errors import InputError
from ancestral.core.executors import ordered_map
from ancestral.data.simulation import Recipe, Simulation
from ancestral.evaluation.accuracy import Accuracy
from ancestral.evaluation.checkpoint import Checkpoint, Run

MOST_PAIRS = 10_000_000
_SECONDS_IN_A_TASK = 0.5
_SECONDS_FOR_PROCESSES = 5.0  # A shorter study is over before worker processes have started.
_TRIAL_SEEDS = 2

_warmed_up: set[str] = set()


@dataclass(frozen=True)
class Contestant:
    """A method in a study. `score` returns stacked scores, and whether it had the time to finish.

    Only a method with an `identity`, which fixes its behaviour, is kept in a checkpoint.
    """

    label: str
    score: Callable[[Simulation], tuple[np.ndarray, bool]]
    identity: str | None = None


@dataclass(frozen=True)
class _Task:
    recipe: Recipe
    work: Sequence[tuple[int, Sequence[Contestant]]]


def run_study(
    contestants: Sequence[Contestant],
    recipe: Recipe,
    seeds: range,
    budget: Budget,
    checkpoint: Checkpoint | None = None,
) -> dict[str, Accuracy]:
    """Each contestant's accuracy, by its label. Runs in the checkpoint are not made again."""
    if len(seeds) * recipe.variables**2 > MOST_PAIRS:
        raise InputError(f"A study can pool {MOST_PAIRS:,} pairs of variables. Use fewer models.")
    settings = {contestant.label: _setting(contestant, recipe) for contestant in contestants}
    lasting = {settings[c.label] for c in contestants if c.identity and checkpoint}
    kept = [r for s in lasting if checkpoint for r in checkpoint.read(s, seeds, recipe.variables)]
    runs = {(run.setting, run.seed): run for run in kept}
    work = [(s, [c for c in contestants if (settings[c.label], s) not in runs]) for s in seeds]
    with closing(_batches(recipe, [item for item in work if item[1]], budget)) as batches:
        for batch in batches:
            runs |= {(run.setting, run.seed): run for run in batch}
            if checkpoint:
                checkpoint.write(run for run in batch if run.setting in lasting)
            budget.progress("Running the methods", len(runs), len(seeds) * len(contestants))
    # The model does not depend on the number of rows.
    truth = np.array([_relations(replace(recipe, rows=1).draw(seed)) for seed in seeds], float)
    return {
        label: _accuracy([runs[setting, seed] for seed in seeds], truth)
        for label, setting in settings.items()
    }


def _setting(contestant: Contestant, recipe: Recipe) -> str:
    return f"{contestant.identity or contestant.label} on {recipe}"


def _batches(
    recipe: Recipe, work: list[tuple[int, list[Contestant]]], budget: Budget
) -> Generator[list[Run], None, None]:
    """The first models run here: they compile once for all workers, and show the pace."""
    seconds = 1e-6
    for item in work[:_TRIAL_SEEDS]:
        runs = _run_task(_Task(recipe, [item]))
        seconds += sum(run.seconds for run in runs) / _TRIAL_SEEDS
        yield runs
    rest = work[_TRIAL_SEEDS:]
    step = max(1, min(int(_SECONDS_IN_A_TASK / seconds), len(rest) // 20, 50))
    tasks = (_Task(recipe, rest[start : start + step]) for start in range(0, len(rest), step))
    jobs = min(budget.jobs, len(rest)) if seconds * len(rest) > _SECONDS_FOR_PROCESSES else 1
    yield from ordered_map(_run_task, tasks, replace(budget, jobs=jobs), processes=True)


def _run_task(task: _Task) -> list[Run]:
    runs = []
    for seed, contestants in task.work:
        simulation = task.recipe.draw(seed)
        for contestant in contestants:
            setting = _setting(contestant, task.recipe)
            try:
                runs.append(_timed_run(contestant, simulation, setting, seed))
            except InputError as error:
                raise InputError(f"{contestant.label} refused model {seed}. {error}") from error
    return runs


def _timed_run(contestant: Contestant, simulation: Simulation, setting: str, seed: int) -> Run:
    if setting not in _warmed_up:  # Imports and compilation are no part of a method's time.
        contestant.score(simulation)
        _warmed_up.add(setting)
    clock, processor = time.perf_counter() - paused_seconds(), time.process_time()
    scores, finished = contestant.score(simulation)
    # Other processes stretch the first of these times, and other threads the second.
    seconds = min(time.perf_counter() - paused_seconds() - clock, time.process_time() - processor)
    return Run(setting, seed, seconds, finished, scores)


def _relations(simulation: Simulation) -> list[np.ndarray]:
    matrices = simulation.ancestors, simulation.coefficients, simulation.confounded
    return [matrix.to_numpy() != 0 for matrix in matrices]


def _accuracy(runs: Sequence[Run], truth: np.ndarray) -> Accuracy:
    _, _, seconds, finished, scores = zip(*runs, strict=True)
    return Accuracy(np.array(scores), truth, np.array(seconds), np.array(finished, bool))

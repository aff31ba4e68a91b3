"""The posterior beside ACI, bootstrapped FCI and Tetrad, on simulated models.

    python -m benchmarks.posterior_study --store study.sqlite

Every run is kept in the store, so the same command resumes, and --models adds to it. Limits are
seconds of processor time on one core, so a busy machine changes no figure.
"""

import argparse
import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.special import expit

from ancestral.api.choices import method_module
from ancestral.core.budget import Budget
from ancestral.core.clock import processor_seconds
from ancestral.data.loading import load_dataset
from ancestral.data.simulation import Recipe
from ancestral.discovery.bootstrap import bootstrapped
from ancestral.discovery.request import Request, Settings
from ancestral.evaluation.accuracy import stacked_scores
from ancestral.evaluation.checkpoint import Checkpoint
from ancestral.evaluation.study import Contestant, run_study
from ancestral.statements.table import StatementTable
from benchmarks import posterior_tetrad
from benchmarks.harness import print_header, print_row

FIRST_SEED = 1_000  # The defaults were chosen on seeds from 100,000.
METHODS = ("posterior", "aci", "fci", "boss-fci")

# The models, and the most seconds that the posterior gets for one.
SETTINGS = {
    "reference": (Recipe(), 60),
    "6-variables": (Recipe(6), 60),
    "12-variables": (Recipe(12), 10),
    "20-variables": (Recipe(20), 60),
    "100-rows": (Recipe(rows=100), 60),
    "10000-rows": (Recipe(rows=10_000), 3),
    "dense": (Recipe(density=2), 3),
    "no-confounding": (Recipe(confounding=0), 60),
    "heavy-confounding": (Recipe(confounding=3), 1.5),
    "skewed-noise": (Recipe(noise="exponential"), 60),
    "3-experiments": (Recipe(experiments=3), 3),
    "non-linear": (Recipe(mechanism="nonlinear"), 60),
    "50-variables": (Recipe(50), 240),
}
USUAL = tuple(SETTINGS)[:-1]  # 500 models of 50 variables take an hour or two.
ACI_SECONDS = 10


@dataclass(frozen=True)
class ProcessorBudget(Budget):
    started: float = field(default_factory=processor_seconds)

    @property
    def remaining(self):
        return self.started + self.seconds - processor_seconds()


def sampling_budget(seconds):
    """A limit that waits for the first round of sampling, before which there is no estimate."""
    rounds = []

    class Patient(ProcessorBudget):
        @property
        def remaining(self):
            return super().remaining if rounds else math.inf

    return Patient(seconds, progress=lambda *step: rounds.append(step))


def score(method, seconds, simulation):
    dataset = load_dataset(simulation.data, **simulation.design)
    if method == "boss-fci":
        stack = np.full((3, *simulation.ancestors.shape), np.nan)
        stack[0] = posterior_tetrad.bootstrapped_scores(dataset.baseline.values)
        return stack, True
    request = partial(Request, dataset, StatementTable.of([], dataset.names))
    run = method_module(method).run
    if method == "fci":
        findings = bootstrapped(run, request(Settings(method, test="fisher-z", bootstrap=100)))
    else:
        budget = sampling_budget(seconds) if method == "posterior" else ProcessorBudget(seconds)
        findings = run(request(Settings(method), budget))
    return stacked_scores(findings), findings.finished


def contestant(method, setting):
    seconds = SETTINGS[setting][1] if method == "posterior" else ACI_SECONDS
    identity = f"{method} within {seconds} s" if method in ("posterior", "aci") else method
    return Contestant(method, partial(score, method, seconds), identity)


def calibration(accuracy, relation):
    """For each tenth of the scale that holds any: the pairs, the mean claim and the share true."""
    scores, is_true = accuracy.cases(relation)
    is_case = ~np.isnan(scores)
    claims = expit(scores[is_case]) if relation == "ancestral" else scores[is_case] + 0.5
    tenths = np.minimum(claims * 10, 9).astype(int)
    return {
        tenth: (chosen.sum(), claims[chosen].mean(), is_true[is_case][chosen].mean())
        for tenth in range(10)
        if (chosen := tenths == tenth).any()
    }


def print_accuracy(results):
    titles = "AP", "At 5%", "At 20%", "At 50%", "Mean s", "Unfinished"
    print_header("Setting", "Method", "Models", "Chance", *titles)
    for setting, by_method in results.items():
        for method, accuracy in by_method.items():
            row = accuracy.summary("ancestral")
            precision = f"{row['average_precision']:.3f} ± {row['error']:.3f}"
            tops = (f"{row[f'precision_at_{recall}%']:.2f}" for recall in (5, 20, 50))
            cost = f"{row['mean_seconds']:.3f}", row["unfinished"]
            models = len(accuracy.seconds)
            print_row(setting, method, models, f"{row['chance']:.3f}", precision, *tops, *cost)


def print_calibration(results, relation):
    """Each cell is the share true less the mean claim, with the pairs in brackets."""
    print_header(relation.capitalize(), *(f"{tenth / 10:.1f}-" for tenth in range(10)))
    for setting, by_method in results.items():
        tenths = calibration(by_method["posterior"], relation)
        cells = {t: f"{true - claim:+.2f} ({pairs})" for t, (pairs, claim, true) in tenths.items()}
        print_row(setting, *(cells.get(tenth, "") for tenth in range(10)))


def print_times(results):
    """The processor time that the chains took to agree, or to reach the limit."""
    print_header("Setting", "Models", "Limit, s", "Agreed", "Median, s", "90%", "99%", "Longest")
    for setting, by_method in results.items():
        seconds, agreed = by_method["posterior"].seconds, by_method["posterior"].finished.sum()
        spread = (f"{value:.2f}" for value in np.quantile(seconds, [0.5, 0.9, 0.99, 1]))
        print_row(setting, len(seconds), SETTINGS[setting][1], agreed, *spread)


def main(store=None, settings=USUAL, methods=METHODS[:3], models=500):
    if "boss-fci" in methods and not posterior_tetrad.is_installed():
        print("Tetrad is not installed, so it is left out; see benchmarks/posterior_tetrad.py.")
        methods = [method for method in methods if method != "boss-fci"]
    results, seeds = {}, range(FIRST_SEED, FIRST_SEED + models)
    for setting in settings:
        recipe = SETTINGS[setting][0]
        contestants = [contestant(method, setting) for method in methods]
        checkpoint = Checkpoint(store) if store else None
        results[setting] = run_study(contestants, recipe, seeds, Budget(), checkpoint)
    print_accuracy(results)
    if "posterior" in methods:
        for relation in ("ancestral", "direct edge", "confounding"):
            print_calibration(results, relation)
        print_times(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="an SQLite file that keeps every run")
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=USUAL)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS[:3])
    parser.add_argument("--models", type=int, default=500)
    main(**vars(parser.parse_args()))

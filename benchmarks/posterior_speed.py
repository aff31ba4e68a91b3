"""How long the chains take to agree: `python -m benchmarks.posterior_speed`."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import ancestral as an
from benchmarks.harness import command_line, print_header, print_row, timed

FIRST_SEED = 5_000
# Variables, rows, experiments and models.
CASES = [(8, 500, 0, 500), (20, 500, 0, 40), (50, 500, 0, 8), (8, 500, 3, 20), (8, 1_000_000, 0, 5)]
EVERY_CASE = range(len(CASES))


def time_python(variables, rows, experiments, models, first_seed=FIRST_SEED):
    seconds, finished = [], 0
    for seed in range(first_seed, first_seed + models):
        model = an.simulate(variables, rows, seed, experiments=experiments)
        options = {"method": "posterior", "time_limit": 120, **model.design}
        taken, result = timed(partial(an.discover, model.data, **options))
        seconds.append(taken)
        finished += result.finished
    spread = np.quantile(seconds, [0.5, 0.9, 1])
    return finished, np.mean(seconds), *spread, (np.array(seconds) > 0.2).sum()


def time_command(variables, rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        an.simulate(variables, rows, FIRST_SEED).data.to_csv(path, index=False)
        return command_line("discover", path, "--method", "posterior")


def time_slow_models(slow):
    """Those of the study that were slow on one core."""
    print_header("Variables", "Seed", "Agreed", "s")
    for variables, seed in (map(int, model.split(":")) for model in slow):
        print_row(variables, seed, *time_python(variables, 500, 0, 1, seed)[:2])


def main(cases=EVERY_CASE, command=True, slow=()):
    an.discover(an.simulate(4).data, method="posterior", time_limit=None)  # Compiles.
    if slow:
        time_slow_models(slow)
        return
    titles = "Agreed", "Mean, s", "Median", "90%", "Longest", "Over 0.2 s"
    print_header("Variables", "Rows", "Experiments", "Models", *titles)
    for case in cases:
        print_row(*CASES[case], *time_python(*CASES[case]))
    if command:
        print_header("Command line: variables", "Rows", "s", "Peak MB")
        for variables, rows in ((8, 500), (8, 5_000), (50, 500)):
            print_row(variables, rows, *time_command(variables, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="*", type=int, default=EVERY_CASE, help="by row")
    parser.add_argument("--no-command", dest="command", action="store_false")
    parser.add_argument("--slow", nargs="+", default=(), metavar="VARIABLES:SEED")
    main(**vars(parser.parse_args()))

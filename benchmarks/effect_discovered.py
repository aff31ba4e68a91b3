"""Coverage where FCI found the graph: `python -m benchmarks.effect_discovered`."""

from contextlib import suppress

import numpy as np

import ancestral as an
from benchmarks.harness import print_header, print_row

SEEDS = range(1_000, 1_200)


def covered(model):
    """For each effect that FCI claims and `effect` answers, whether the interval holds it."""
    found, names = an.discover(model.data, method="fci"), model.data.columns
    truth = np.linalg.inv(np.eye(len(names)) - model.coefficients)
    for x, y in np.argwhere(found.scores > 0):
        with suppress(an.InputError):
            low, high = an.effect(model.data, names[x], names[y], graph=found).interval
            yield low < truth[x, y] < high


def main():
    print_header("Variables", "Rows", "Density", "Effects answered", "Covered")
    for variables, rows, density in ((8, 500, 1), (6, 2_000, 2)):
        models = (an.simulate(variables, rows, seed, density=density) for seed in SEEDS)
        hits = [hit for model in models for hit in covered(model)]
        print_row(variables, rows, density, len(hits), f"{np.mean(hits):.0%}")


if __name__ == "__main__":
    main()

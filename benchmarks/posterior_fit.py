"""How often the posterior reports a poor fit: `python -m benchmarks.posterior_fit`."""

import numpy as np
import pandas as pd

import ancestral as an
from ancestral.insight.verdicts import LOG_ODDS
from benchmarks.harness import print_header, print_row

SEEDS = range(5_000, 5_040)
CASES = {
    "As the model assumes": {},
    "Targets cut from their causes": {"intervention": "perfect"},
    "20 rows": {"rows": 20},
    "20,000 rows": {"rows": 20_000},
    "3 variables": {"variables": 3},
    "20 variables": {"variables": 20},
    "Heavy tails": {"noise": "student"},
    "Dense and heavily confounded": {"density": 2, "confounding": 3},
    "Non-linear": {"mechanism": "nonlinear"},
    "Non-linear, 20,000 rows": {"mechanism": "nonlinear", "rows": 20_000},
    "Every variable shifts in every experiment": {"batch": 1},
}


def judged(seed, batch=0, **options):
    """Whether the fit is poor, and the truth of each claim whose score would be strong."""
    model = an.simulate(seed=seed, experiments=3, **options)
    data, names = model.data.copy(), list(model.ancestors)
    codes, conditions = pd.factorize(data[model.design["condition"]])
    shifts = np.random.default_rng(seed).normal(0, batch, (len(conditions), len(names)))
    data[names] += shifts[codes]
    result = an.discover(data, method="posterior", time_limit=1, **model.design)
    is_high = result.scores.to_numpy() >= LOG_ODDS.strong_claim
    return result.findings.misfit, model.ancestors.to_numpy()[is_high]


def share_true(claims):
    claims = np.concatenate([[], *claims])
    return f"{claims.mean():.0%} of {len(claims)}" if len(claims) else "none"


def main():
    print_header("Data", "Poor fits", "Their high claims that are true", "Those of the other runs")
    for name, options in CASES.items():
        runs = [judged(seed, **options) for seed in SEEDS]
        poor, others = ([c for misfit, c in runs if misfit == kind] for kind in (True, False))
        print_row(name, f"{len(poor)} of {len(runs)}", share_true(poor), share_true(others))


if __name__ == "__main__":
    main()

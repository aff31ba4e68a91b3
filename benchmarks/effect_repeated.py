"""Coverage with repeated measures: `python -m benchmarks.effect_repeated`."""

import numpy as np
import pandas as pd

import ancestral as an
from benchmarks.harness import print_header, print_row

SEEDS = range(1_000, 1_400)


def repeated(seed, subjects=40, within=False):
    """2 to 18 rows for each subject, who differ more than their rows do. The effect is 1."""
    rng = np.random.default_rng(seed)
    owner = np.repeat(np.arange(subjects), rng.integers(2, 19, subjects))
    age, own, lot = rng.normal(size=(3, subjects))[:, owner]
    t = 0.5 * age + (rng.normal(size=len(owner)) if within else lot) > 0
    y = t + age + own + 0.5 * rng.normal(size=len(owner))
    return pd.DataFrame({"subject": owner, "age": age, "t": t, "y": y})


def coverage(tables, method):
    """Of the questions that are answered, and how many are."""
    covered = []
    for table in tables:
        try:
            low, high = an.effect(table, "t", "y", adjust=["age"], method=method).interval
        except an.InputError:
            continue
        covered.append(low < 1 < high)
    return f"{np.mean(covered):.1%} of {len(covered)}"


def main():
    print_header("Subjects", "Treatment varies", "Standardization", "Weighting", "No such column")
    for subjects, within in ((16, False), (40, False), (200, False), (16, True), (40, True)):
        tables = [repeated(seed, subjects, within) for seed in SEEDS]
        found = (coverage(tables, method) for method in ("standardization", "weighting"))
        pooled = coverage((t.drop(columns="subject") for t in tables), "standardization")
        print_row(subjects, "within" if within else "between", *found, pooled)


if __name__ == "__main__":
    main()

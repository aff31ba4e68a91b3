import numpy as np
import pytest
from scipy import stats

from ancestral.evidence import linearity
from ancestral.evidence.columns import centred_blocks
from ancestral.evidence.linearity import departure_from_linear
from ancestral.evidence.normality import departure_from_gaussian
from benchmarks.evidence_cases import fork, sharing, tight, with_gaps

NAMES = list("abcdefghijkl")


@pytest.mark.parametrize(
    ("order", "curve", "said"),
    [
        (1, "sine of 3 times the sum", "c"),
        (2, "sign of the product", "c and d"),
        (3, "sign of the product", "c, d and e"),
    ],
)
def test_curves_that_moments_miss_are_named(order, curve, said):
    rng = np.random.default_rng(0)
    values, names = sharing(rng, 1500, order, curve, 1.6), NAMES[: order + 2]
    assert not departure_from_gaussian(values, names)
    for table in (values, with_gaps(rng, values), values * 1e9 + 1e9):
        assert departure_from_linear(table, names).endswith(f"is not linear in {said}")


def test_gaussian_tables_raise_no_alarm():
    rng = np.random.default_rng(0)
    tables = [fork(rng, rng.integers(30, 600), rng.integers(11)) for _ in range(300)]
    tables += [tight(rng, 300, 2, 10.0**-k) for k in range(1, 9)]
    tables.append(np.column_stack([tables[0], np.ones(len(tables[0]))])[:, -3:])
    assert not any(departure_from_linear(table, NAMES[: table.shape[1]]) for table in tables)


def test_the_evidence_stays_just_below_that_of_the_exact_f_test(monkeypatch):
    monkeypatch.setattr(linearity, "_SUMS_AT_ONCE", 1)
    values = sharing(np.random.default_rng(0), 900, 2, "sign of the product", 1.5)
    sets = linearity._sets(4)
    found = linearity._evidence(values, sets)[sets.tolist().index([2, 3, -1]), 0]
    steps = ((next(centred_blocks(values))[:, 2:] + 0.5).clip(0, 0.9999) * 11).astype(int)
    cells = steps @ [11, 1]
    levels = cells[:, None] == np.unique(cells)
    design = np.column_stack([values[:, 2:], np.ones(900)])
    residuals = values[:, :2] - design @ np.linalg.lstsq(design, values[:, :2])[0]
    both = (residuals / residuals.std(axis=0)).sum(axis=1)
    left = [
        np.linalg.lstsq(np.column_stack([values[:, 2:], more]), both)[1][0]
        for more in (np.ones(900), levels)
    ]
    gained, free = levels.shape[1] - 1, 900 - levels.shape[1] - 2
    exact = -stats.f.logsf((left[0] / left[1] - 1) * free / gained, gained, free)
    assert 15 < 0.9 * exact < found < exact - 2

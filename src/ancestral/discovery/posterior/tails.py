"""Keeping a few far rows from deciding the graph.

The Gaussian likelihood takes a change of variance between conditions for an effect. With heavy
tails, large changes come by chance; and one wrong cell can fake a change in any relation.
"""

import numpy as np

from ancestral.data.strays import wild_cells

_HARMLESS_KURTOSIS = 5.0
_CONSTANT = 1e-12  # Variables have a variance of about 1.
_STANDARD_ERRORS = 4.0


def without_wild_rows(table: np.ndarray, fewest: int) -> np.ndarray:
    """For Gaussian data, those with a cell about 7 standard deviations out or more."""
    is_kept = ~wild_cells(table, 1 + 20 / len(table)).any(axis=1)
    return table[is_kept] if fewest <= is_kept.sum() < len(table) else table


def trust_in_spreads(tables: list[np.ndarray]) -> float:
    """How far to believe the differences between the conditions' covariances, from 0 to 1.

    A variance scatters with the root of kurtosis - 1. The heaviest tail decides, of any column
    alone or given all the others.
    """
    precision, trust = np.linalg.pinv(np.cov(tables[0].T), hermitian=True), 1.0
    for table in tables:
        centred = table - table.mean(axis=0)
        squares = np.square(np.hstack([centred, centred @ precision]))
        squares = squares[:, squares.mean(axis=0) > _CONSTANT]
        kurtosis = np.max(np.square(squares / squares.mean(axis=0)).mean(axis=0), initial=0)
        harmless = max(_HARMLESS_KURTOSIS, 3 + _STANDARD_ERRORS * np.sqrt(24 / len(table)))
        trust = min(trust, np.sqrt((harmless - 1) / (max(kurtosis, harmless) - 1)))
    return float(trust)


def drawn_together(sums: np.ndarray, trust: float) -> np.ndarray:
    """The conditions' sums of products, with their covariances moved towards the pooled one.

    Means stay as they are, and so does any relation that holds in all conditions.
    """
    rows, scatter = sums[:, -1:, -1:], about_means(sums)
    return sums + (1 - trust) * (scatter.sum(axis=0) * rows / rows.sum() - scatter)


def about_means(sums: np.ndarray) -> np.ndarray:
    """Each condition's sums of products, taken about its own means. The last column is of ones."""
    rows, totals = sums[:, -1:, -1:], sums[:, -1:]
    return sums - totals.mT * totals / rows

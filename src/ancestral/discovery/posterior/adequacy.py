"""Whether any graph fits. Probabilities only compare graphs, and all of them may be wrong."""

import math

import numpy as np

from ancestral.discovery.posterior.records import Target
from ancestral.discovery.posterior.tails import about_means

_DECISIVE = 5.0  # Nats, for each variable and once more.


def is_misfit(target: Target, log_likelihood: float) -> bool:
    """Whether the conditions' plain means and covariances explain far more than a graph does."""
    size = int(target.design[0].variables)
    sums = target.sums[:, :, : size + 1].copy()
    sums[-1] -= sums[:-1].sum(axis=0)
    rows, scatters = sums[:, -1, -1], about_means(sums)[:, :-1, :-1]
    pooled = scatters.sum(axis=0) / rows.sum()
    own = sum(log_marginal(*condition, pooled) for condition in zip(rows, scatters, strict=True))
    shared = log_marginal(rows.sum(), scatters.sum(axis=0), pooled)
    by_means = -size / 2 * np.log(rows).sum()
    # Very strong relations surprise the graphs' prior, but are no misfit.
    allowance = (size + 1) * (_DECISIVE - np.linalg.slogdet(pooled)[1])
    return bool(max(own, shared) + by_means > log_likelihood + allowance)


def log_marginal(rows: float, scatter: np.ndarray, typical: np.ndarray) -> float:
    """Of centred Gaussian rows, under a weak inverse Wishart prior whose mean is `typical`.

    As for the graphs, the terms in log(2 pi e) are left out.
    """
    size = len(scatter)

    def log_constant(freedom: float, scale: np.ndarray) -> float:
        log_gamma = sum(math.lgamma((freedom - j) / 2) for j in range(size))
        return log_gamma - freedom / 2 * np.linalg.slogdet(scale / 2)[1]

    after = log_constant(size + 2 + rows, typical + scatter)
    return after - log_constant(size + 2, typical) + rows * size / 2

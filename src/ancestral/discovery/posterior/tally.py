"""What the chains saw, as probabilities with Monte Carlo errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Tally:
    """In how many of each chain's sweeps each relation held: [chain, relation, cause, effect]."""

    counts: np.ndarray
    sweeps: np.ndarray
    is_warming_up: bool = False

    @classmethod
    def of(cls, chains: np.recarray, variables: int) -> "Tally":
        counts = chains.counts[:, :, :variables, :variables].astype(float)
        return cls(counts, chains.state_counts[:, 0].sum(axis=1))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.counts + other.counts, self.sweeps + other.sweeps)

    def as_warm_up(self, planned_sweeps: int) -> "Tally":
        """A rough guess from chains that have not settled: each sweep not made counts as half."""
        missing = planned_sweeps - self.sweeps
        return Tally(self.counts + missing[:, None, None, None] / 2, self.sweeps + missing, True)

    @property
    def probabilities(self) -> np.ndarray:
        """Half a sweep is added on each side: what no chain saw is rare, not impossible."""
        return (self.counts.sum(axis=0) + 0.5) / (self.sweeps.sum() + 1)

    @cached_property
    def errors(self) -> np.ndarray:
        """Standard errors from the spread between chains; never below that of independent draws."""
        chains, sweeps, share = len(self.sweeps), self.sweeps.sum(), self.probabilities
        if self.is_warming_up:
            return np.full(share.shape, 0.5)
        deviations = self.counts - share * self.sweeps[:, None, None, None]
        between = (deviations**2).sum(axis=0) * chains / (chains - 1) / sweeps**2
        return np.sqrt(np.maximum(between, share * (1 - share) / sweeps))

"""Learning where to propose. Between rounds, all chains pool what they saw."""

import numpy as np

from ancestral.discovery.posterior.records import (
    CONFOUNDING,
    EDGE,
    GUIDE,
    NEIGHBOURHOODS,
    Target,
    blank,
)
from ancestral.discovery.posterior.tally import Tally

_REVERSED = [0, 2, 1, 6, 8, 7, 3, 5, 4]
_FOCUS = 4  # Larger moves start at a pair in proportion to this power of its Monte Carlo error.
_PLAINLY = 5.0  # Standard errors; the variables have unit variance.
_TYPICAL_LINK = np.array([0.21, 0.21, 0.21, 0.04, 0.04, 0.21, 0.04, 0.04])


class Guide:
    """Fills in the GUIDE record that the chains read."""

    def __init__(self, target: Target, rng: np.random.Generator) -> None:
        self.record = blank(GUIDE)[0]
        self._rng = rng
        self._variables = int(target.design[0].variables)
        self._x, self._y = np.triu_indices(self._variables, 1)
        self.record.pairs[: len(self._x)] = np.column_stack([self._x, self._y])
        self._has_archive = False
        linked = _guess_links(target)[self._x, self._y, None]
        self._shares = np.hstack([1 - linked, linked * _TYPICAL_LINK])
        self._set_proposals(np.ones((self._variables, self._variables)))

    def learn(self, chains: np.recarray, tally: Tally) -> None:
        seen = chains.state_counts[:, : len(self._x)].sum(axis=0)
        self._shares = 0.3 * self._shares + 0.7 * seen / seen.sum(axis=1, keepdims=True)
        errors = tally.errors[[EDGE, CONFOUNDING]].max(axis=0)
        self._set_proposals(np.maximum(errors, errors.T))
        self._archive(np.concatenate(chains.samples).transpose(1, 2, 0))

    def _archive(self, graphs: np.ndarray) -> None:
        last, earlier = np.split(self.record.archive, 2, axis=2)
        earlier[:] = last if self._has_archive else graphs
        last[:] = graphs
        self._has_archive = True

    def _set_proposals(self, errors: np.ndarray) -> None:
        """Propose each state about as often as it was seen, and the unseen ones now and then."""
        linked = 1 - self._shares[:, :1]
        chances = self._shares.copy()
        chances[:, :1] = 0.03 + chances[:, :1]
        chances[:, 1:] += (0.3 * linked + 0.3 / self._variables) * _TYPICAL_LINK
        chances /= chances.sum(axis=1, keepdims=True)
        self.record.chances[self._x, self._y] = chances
        self.record.chances[self._y, self._x] = chances[:, _REVERSED]
        closeness = np.zeros((self._variables, self._variables))
        closeness[self._x, self._y] = linked[:, 0] ** 2 + 0.01 / self._variables
        closeness += closeness.T
        self._grow_neighbourhoods(closeness, np.sqrt(closeness) * errors**_FOCUS)

    def _grow_neighbourhoods(self, closeness: np.ndarray, urgency: np.ndarray) -> None:
        """Random orders of the variables: an urgent pair, then those linked to earlier ones."""
        every = np.arange(NEIGHBOURHOODS)
        pull = np.tile(urgency.sum(axis=0), (NEIGHBOURHOODS, 1))
        ties = np.zeros(pull.shape)
        is_free = np.ones(pull.shape, bool)
        for position in range(self._variables):
            cumulative = np.cumsum(pull * is_free, axis=1)
            drawn = self._rng.random((NEIGHBOURHOODS, 1)) * cumulative[:, -1:]
            chosen = (cumulative > drawn).argmax(axis=1)
            self.record.neighbourhoods[:, position] = chosen
            is_free[every, chosen] = False
            ties += closeness[chosen]
            pull = ties if position else urgency[chosen]


def _guess_links(target: Target) -> np.ndarray:
    """A first chance for each pair, from its correlation, its partial correlation and knowledge."""
    design = target.design[0]
    variables, rows = design.variables, design.rows[design.experiments]
    moments = target.sums[-1, :variables, :variables]
    chances = np.zeros((variables, variables))
    for matrix in (moments, np.linalg.inv(moments)):
        squared_z = rows * matrix**2 / np.outer(np.diag(matrix), np.diag(matrix))
        chances += 0.4 / (1 + np.exp(5 - squared_z / 2))
    about_pairs = target.claims[target.claims["y"] >= 0]
    chances[about_pairs["x"], about_pairs["y"]] += 0.1
    return np.maximum(chances, chances.T).clip(max=0.9)


def first_parents(target: Target, rng: np.random.Generator) -> np.ndarray:
    """A start for one chain: arrows from targets to what their experiments plainly moved.

    Very strong relations set early in annealing, in whichever direction comes first.
    """
    design = target.design[0]
    variables, places = design.variables, np.arange(design.variables)
    rows, totals = target.sums[:, variables, variables, None], target.sums[:, variables, :variables]
    baseline = (totals[-1] - totals[:-1].sum(axis=0)) / (rows[-1] - rows[:-1].sum())
    precisions = 1 / (1 / rows[:-1] + 1 / (rows[-1] - rows[:-1].sum()))
    is_moved = (totals[:-1] / rows[:-1] - baseline) ** 2 * precisions > _PLAINLY**2
    moves = (design.targets[: design.experiments] >> places[:, None] & 1 == 1) @ is_moved
    depth = moves.sum(axis=0) - moves.sum(axis=1) + rng.normal(size=variables)
    return (1 << places) @ (moves & (depth[:, None] < depth))

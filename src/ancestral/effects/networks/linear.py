"""Linear Gaussian models: each variable is a weighted sum of its parents, plus its own noise.

With B the matrix of coefficients, a row of values is noise @ inverse(I - B). Every question below
is therefore a linear map of the noise, conditioned on what was observed.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError, unknown_name
from ancestral.data.names import matching_label
from ancestral.effects.networks.questions import Values, by_position, check_sampling
from ancestral.graphs.ancestry import topological_order
from ancestral.graphs.mixed_graph import MixedGraph, Names

World = tuple[np.ndarray, np.ndarray]
"""Each variable's mean, and its loading [noise, variable] on each standard normal noise."""


class LinearGaussian:
    """`coefficients` maps (cause, effect) to a slope. Intercepts default to 0, and `noise` (each
    variable's own standard deviation) to 1. Model a hidden confounder as one more variable."""

    def __init__(
        self,
        coefficients: Mapping[tuple[str, str], float],
        intercepts: Values = None,
        noise: Values = None,
    ) -> None:
        names = dict.fromkeys(name for part in (intercepts, noise) for name in dict(part or {}))
        linked = {name for pair in coefficients for name in pair}
        for name in names.keys() - linked:
            if matching_label(name, linked):  # Not one more variable, but a slip.
                raise unknown_name("variable", name, linked)
        self.graph = MixedGraph.from_edges(coefficients, names, "dag")
        self._slopes = np.zeros(self.graph.marks.shape)
        for (cause, effect), slope in coefficients.items():
            self._slopes[self.graph.position(cause), self.graph.position(effect)] = _number(slope)
        self._intercepts, self._noise = self._vector(intercepts, 0), self._vector(noise, 1)
        if (self._noise < 0).any():
            raise InputError("noise holds standard deviations, which cannot be negative.")

    @property
    def variables(self) -> tuple[str, ...]:
        return self.graph.names

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._matrix(self._slopes)

    @property
    def total_effects(self) -> pd.DataFrame:
        """The change in the column for a unit change forced on the row, over all paths."""
        return self._matrix(self._paths({}))

    def total_effect(self, cause: Hashable, effect: Hashable) -> float:
        return float(self._paths({})[self.graph.position(cause), self.graph.position(effect)])

    def query(self, target: Names, do: Values = None, given: Values = None) -> pd.DataFrame:
        """Each target's mean and sd after do(), given what is seen after it."""
        world = self._world(do)
        return self._predict(world, world, given).iloc[self.graph.positions(target)]

    def counterfactual(self, observed: Values, do: Values) -> pd.DataFrame:
        """What a unit that showed `observed` would have shown under do(): each mean and sd.

        The sd is 0 when every variable was observed."""
        return self._predict(self._world(do), self._world(None), observed)

    def sample(self, rows: int, do: Values = None, seed: int = 0) -> pd.DataFrame:
        check_sampling(self.graph, rows, seed)
        mean, loadings = self._world(do)
        noise = np.random.default_rng(seed).standard_normal((rows, len(mean)))
        return pd.DataFrame(mean + noise @ loadings, columns=list(self.variables))

    def __repr__(self) -> str:
        return f"<LinearGaussian: {len(self.variables)} variables, {len(self.graph.edges)} edges>"

    def _paths(self, forced: Mapping[int, float]) -> np.ndarray:
        """inverse(I - B) by substitution, which keeps an exact 0 where no path leads."""
        paths = np.eye(len(self.variables))
        for v in topological_order(self.graph):
            if v not in forced:
                parents = self.graph.parents[v]
                paths[:, v] += paths[:, parents] @ self._slopes[parents, v]
        return paths

    def _world(self, do: Values) -> World:
        forced = self._numbers(do)
        intercepts, noise = self._intercepts.copy(), self._noise.copy()
        intercepts[list(forced)], noise[list(forced)] = list(forced.values()), 0
        paths = self._paths(forced)
        return intercepts @ paths, noise[:, None] * paths

    def _predict(self, asked: World, seen: World, evidence: Values) -> pd.DataFrame:
        values = self._numbers(evidence)
        at, wanted = list(values), np.array(list(values.values()))
        units = np.linalg.norm(seen[1][:, at], axis=0)
        units[units == 0] = 1
        constraints, gaps = seen[1][:, at] / units, (wanted - seen[0][at]) / units
        inverse = np.linalg.pinv(constraints, rcond=1e-12)
        noise = gaps @ inverse
        if not np.allclose(noise @ constraints, gaps, atol=1e-7):
            names = ", ".join(self.graph.names_at(at))
            raise InputError(f"The values of {names} cannot occur together. Drop or change one.")
        free = asked[1] - constraints @ (inverse @ asked[1])
        spread = np.linalg.norm(free, axis=0)
        spread[spread < 1e-10 * np.linalg.norm(asked[1], axis=0)] = 0
        columns = {"mean": asked[0] + noise @ asked[1], "sd": spread}
        return pd.DataFrame(columns, index=list(self.variables))

    def _numbers(self, values: Values) -> dict[int, float]:
        return {v: _number(value) for v, value in by_position(self.graph, values).items()}

    def _vector(self, values: Values, default: float) -> np.ndarray:
        given = self._numbers(values)
        return np.array([given.get(v, default) for v in range(len(self.variables))], float)

    def _matrix(self, cells: np.ndarray) -> pd.DataFrame:
        cells = np.where(np.eye(len(cells)), np.nan, cells)
        return pd.DataFrame(cells, list(self.variables), list(self.variables))


def _number(value: Any) -> float:
    try:
        if np.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"A linear model needs finite numbers, not {value!r}.")

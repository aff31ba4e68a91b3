"""The simplest way to the effect: adjustment, then the front door, then the general formula."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.data.cells import FEW_LEVELS
from ancestral.data.names import find_label
from ancestral.data.reader import read_table
from ancestral.effects.identification.adjustment import Adjustment
from ancestral.effects.identification.formula import (
    Probability,
    Sum,
    Term,
    evaluated,
    product,
    variables_in,
    written,
)
from ancestral.effects.identification.front_door import front_door_set
from ancestral.effects.identification.general import Hedge, general_formula
from ancestral.graphs.mixed_graph import MixedGraph, Names

MOST_CELLS = 2**24


@dataclass(frozen=True, repr=False)
class Identification:
    """What a graph says about P(outcome | do(treatment)).

    `method` is "adjustment", "front door", "no effect" or "general"; or None, with a `reason`.
    """

    treatment: tuple[str, ...]
    outcome: tuple[str, ...]
    criterion: Adjustment = field(compare=False)
    method: str | None = None
    expression: Term | None = field(default=None, compare=False)
    mediators: tuple[str, ...] = ()
    reason: str = ""

    @property
    def identifiable(self) -> bool:
        return self.method is not None

    @property
    def efficient_set(self) -> tuple[str, ...] | None:
        """The adjustment set to estimate with, or None if no set is valid."""
        return self._named(self.criterion.efficient)

    @property
    def minimal_set(self) -> tuple[str, ...] | None:
        """A valid adjustment set with no member to spare, or None."""
        return self._named(self.criterion.minimal)

    @property
    def formula(self) -> str | None:
        return None if self.expression is None else f"{self._question} = {written(self.expression)}"

    def is_valid(self, adjust: Names) -> bool:
        return not self.criterion.fault(set(self.criterion.graph.positions(adjust)))

    def check(self, adjust: Names) -> None:
        """Refuse an invalid adjustment set, with the reason and a valid one."""
        chosen = set(self.criterion.graph.positions(adjust))
        if fault := self.criterion.fault(chosen):
            way_out = "No set is valid."
            if self.minimal_set is not None:
                way_out = f"A valid set: {_braced(self.minimal_set)}."
            elif self.identifiable:
                way_out = f"No set is valid, but {self.formula}."
            raise InputError(
                f"{_braced(self._named(chosen) or ())} is not a valid adjustment set in this "
                f"graph: {fault}. {way_out}"
            )

    def evaluate(self, data: Any, weights: Any = None) -> pd.Series:
        """The formula's value on discrete data: a probability for each treatment and outcome."""
        if self.expression is None:
            raise InputError(str(self))
        asked = [*self.treatment, *self.outcome]
        names = [*asked, *sorted(variables_in(self.expression).difference(asked))]
        joint, levels = _counts(read_table(data, names), names, weights)
        table = evaluated(self.expression, joint, names)
        if not np.isfinite(table).all():
            raise InputError(
                f"The formula needs combinations of {', '.join(names)} that the data never show. "
                "Merge rare levels, or give more rows."
            )
        index = pd.MultiIndex.from_product(levels[: len(asked)], names=asked)
        shape = joint.shape[: len(asked)] + table.shape[len(asked) :]
        return pd.Series(np.broadcast_to(table, shape).ravel(), index)

    def to_dict(self) -> dict[str, Any]:
        keys = ["treatment", "outcome", "identifiable", "method", "formula", "efficient_set"]
        return {key: getattr(self, key) for key in [*keys, "minimal_set", "mediators", "reason"]}

    def __repr__(self) -> str:
        if self.formula is None:
            return f"{self._question} is {self.reason}."
        lines = [self.formula]
        if self.efficient_set is not None and self.minimal_set is not None:
            lines.append(f"Efficient adjustment set: {_braced(self.efficient_set)}")
            lines.append(f"Minimal adjustment set: {_braced(self.minimal_set)}")
        if self.mediators:
            lines.append(f"No adjustment set is valid. Front door: {_braced(self.mediators)}")
        if self.reason:
            lines.append(f"In this graph {self.reason}.")
        return "\n".join(lines)

    @property
    def _question(self) -> str:
        return f"P({', '.join(self.outcome)} | do({', '.join(self.treatment)}))"

    def _named(self, nodes: set[int] | None) -> tuple[str, ...] | None:
        return None if nodes is None else self.criterion.graph.names_at(nodes)


def identify_effect(
    graph: MixedGraph, treatment: Names, outcome: Names, hidden: Names = ()
) -> Identification:
    xs, ys = set(graph.positions(treatment)), set(graph.positions(outcome))
    unseen = {*graph.positions(hidden), *graph.positions(graph.latent)}
    if not xs or not ys:
        raise InputError("Name a treatment and an outcome, or mark them in the graph.")
    if both := xs & ys:
        raise InputError(f"{graph.names[min(both)]!r} cannot be both treatment and outcome.")
    if missing := (xs | ys) & unseen:
        raise InputError(f"{graph.names[min(missing)]!r} is unobserved, so it cannot be studied.")
    criterion = Adjustment(graph, xs, ys, unseen)
    found = Identification(graph.names_at(xs), graph.names_at(ys), criterion)
    x, y = found.treatment, found.outcome
    if not criterion.first_edges:
        found = replace(found, reason="no causal path leads from the treatment to the outcome")
    if (z := found.efficient_set) is not None:
        formula = Sum(z, (Probability(y, x + z), Probability(z))) if z else Probability(y, x)
        return replace(found, method="adjustment", expression=formula)
    if not criterion.first_edges:
        return replace(found, method="no effect", expression=Probability(y))
    if graph.kind in ("cpdag", "pag") or graph.selected:
        reason = criterion.obstacle or "no measured set closes every path that is not causal"
        return replace(found, reason=f"not identifiable by adjustment: {reason}")
    if mediators := front_door_set(graph, xs, ys, unseen):
        m = graph.names_at(mediators)
        formula = Sum(m, (Probability(m, x), Sum(x, (Probability(y, x + m), Probability(x)))))
        return replace(found, method="front door", expression=formula, mediators=m)
    return _by_general_formula(found, graph.without(graph.names_at(unseen)))


def _by_general_formula(found: Identification, graph: MixedGraph) -> Identification:
    xs, ys = set(graph.positions(found.treatment)), set(graph.positions(found.outcome))
    try:
        return replace(
            found, method="general", expression=product([general_formula(graph, xs, ys)])
        )
    except Hedge as hedge:
        inner, outer = hedge.args
        causes, effects = (_braced(graph.names_at(nodes)) for nodes in (outer & xs, inner))
        return replace(
            found,
            reason=(
                f"not identifiable: hidden causes join {_braced(graph.names_at(outer))}, so that "
                f"no amount of data can tell the effect of {causes} on {effects} from confounding. "
                "Measure one of those causes, or randomise the treatment"
            ),
        )


def _counts(data: pd.DataFrame, names: list[str], weights: Any) -> tuple[np.ndarray, list[Any]]:
    columns = (data[find_label(name, data.columns)] for name in names)
    codes, levels = zip(*(pd.factorize(column, sort=True) for column in columns), strict=True)
    shape = [len(values) for values in levels]
    if weights is not None and np.shape(weights) != (len(data),):
        raise InputError(f"weights takes one number for each of the {len(data):,} rows.")
    if max(shape) > max(FEW_LEVELS, len(data) / 2):
        raise InputError(
            f"{names[int(np.argmax(shape))]!r} has {max(shape):,} different values, and the "
            "formula needs discrete columns. Bin it, or use effect()."
        )
    if prod(shape) > MOST_CELLS or len(shape) > 32:
        raise InputError(
            f"{', '.join(names)} have over {MOST_CELLS:,} combinations of values. The formula "
            "needs discrete columns with few levels."
        )
    complete = np.min(codes, axis=0) >= 0
    cells = np.ravel_multi_index([column[complete] for column in codes], shape)
    shares = None if weights is None else np.asarray(weights, float)[complete]
    return np.bincount(cells, shares, prod(shape)).reshape(shape), list(levels)


def _braced(names: Iterable[str]) -> str:
    return f"{{{', '.join(names)}}}"

"""The plain record that every discovery method returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ancestral.logic.bounds import Bounds
from ancestral.logic.models import Witnesses
from ancestral.statements.table import StatementTable

if TYPE_CHECKING:
    from ancestral.graphs.mixed_graph import MixedGraph


@dataclass(frozen=True)
class Findings:
    """In every matrix the row is the cause, the column is the effect and the diagonal is NaN.

    `statements` names the variables, and holds the evidence and knowledge that the method used;
    for PC and FCI, the independences that separate pairs. `matrices` holds what else a method
    gives for each pair, by its name in the result: `probabilities`, `errors`, `edge_scores`,
    `confounding_scores`, `edge_probabilities` or `confounding_probabilities`. `finished` is False
    if the time limit or Ctrl-C cut the run short. `halves` counts those that a bootstrap averaged.
    `misfit` is True if the posterior found that no graph fits the data.
    """

    method: str
    statements: StatementTable
    scores: np.ndarray
    finished: bool = True
    bounds: Bounds | None = None
    witnesses: Witnesses | None = None
    graph: "MixedGraph | None" = None
    matrices: Mapping[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    halves: int = 0
    misfit: bool = False

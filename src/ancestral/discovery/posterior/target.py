"""Packing data and knowledge for the chains."""

import numpy as np

from ancestral.data.dataset import Condition
from ancestral.discovery.posterior.knowledge import claims_of
from ancestral.discovery.posterior.preparation import Prepared
from ancestral.discovery.posterior.prior import set_graph_prior
from ancestral.discovery.posterior.records import DESIGN, WIDTH, Target, blank
from ancestral.discovery.posterior.score import new_cache
from ancestral.discovery.posterior.tails import drawn_together
from ancestral.statements.table import StatementTable

_LARGEST_SHARED = 4
_JITTER = 1e-10  # Keeps a variance positive where an experiment holds its target constant.


def target_of(data: Prepared, knowledge: StatementTable) -> Target:
    names, (baseline, *experiments) = knowledge.variables, data.conditions
    designs = blank(DESIGN)
    design = designs[0]
    design.variables, design.experiments = len(names), len(experiments)
    design.largest_shared = _LARGEST_SHARED
    sums = np.array([_sums(condition) for condition in (*experiments, baseline)])
    sums = drawn_together(sums, data.trust)
    design.mean_range = 1 + np.abs(sums[:, -1, :-1] / sums[:, -1, -1:]).max()
    sums[-1] = sums.sum(axis=0)
    design.rows[: len(sums)] = sums[:, -1, -1]
    for position, experiment in enumerate(experiments):
        design.targets[position] = sum(1 << names.index(name) for name in set(experiment.targets))
    set_graph_prior(design)
    padded = np.pad(sums, ((0, 0), (0, 0), (0, WIDTH)))
    return Target(designs, padded, claims_of(knowledge), new_cache(len(names)))


def _sums(condition: Condition) -> np.ndarray:
    """Sums of products of the columns, with a last column of ones."""
    if condition.values is None:
        assert condition.correlation is not None
        products = condition.rows * condition.correlation
        totals = np.zeros(len(products))
    else:
        products, totals = condition.values.T @ condition.values, condition.values.sum(axis=0)
    products = products + _JITTER * condition.rows * np.eye(len(products))
    return np.block([[products, totals[:, None]], [totals, condition.rows]])

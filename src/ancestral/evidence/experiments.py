"""Ancestral statements from experiments: what changes when x is perturbed is an effect of x."""

import numpy as np

from ancestral.core.errors import InputError
from ancestral.core.prose import listed
from ancestral.data.dataset import Condition, Dataset
from ancestral.evidence.two_sample import TwoSampleTest, any_change, choose_two_sample
from ancestral.statements import weights as weighting
from ancestral.statements.statement import Statement
from ancestral.statements.table import StatementTable

_PLAINLY = np.log(1e-4)  # A log p-value.


def experiment_statements(
    dataset: Dataset, *, two_sample: str = "auto", weights: str = "frequentist", alpha: float = 0.05
) -> tuple[StatementTable, list[str]]:
    """Compare every variable of every experiment, but its targets, with the baseline."""
    test = choose_two_sample(two_sample)
    statements: list[Statement] = []
    notes: list[str] = []
    for experiment in dataset.experiments:
        log_p, rows = _compare(dataset, experiment, test)
        if weights == "bayesian":
            evidence = weighting.bayesian_evidence(weighting.log_factor_from_log_p(log_p, rows))
        else:
            evidence = weighting.frequentist_evidence(log_p, alpha)
        untested, is_target = [], np.isin(dataset.names, experiment.targets)
        for v, name in enumerate(dataset.names):
            if is_target[v]:
                continue
            if np.isnan(log_p[v]):
                untested.append(name)
            else:
                statements += _statements(experiment, name, evidence[v], log_p[v])
        if (evidence[is_target] <= 0).all() and (log_p < _PLAINLY).any():
            notes.append(
                f"Condition {experiment.name} changes other variables, but not its target "
                f"{listed(experiment.targets)}. That fits a drug that blocks activity; otherwise "
                "check the target, as those changes count as its effects."
            )
        if untested:
            notes.append(
                f"Condition {experiment.name} says nothing about {', '.join(untested)}: too few "
                "values there or in the baseline, or the same value throughout."
            )
    return StatementTable.of(statements, dataset.names), notes


def _compare(
    dataset: Dataset, experiment: Condition, test: TwoSampleTest
) -> tuple[np.ndarray, np.ndarray]:
    """For each variable, the log p of no change and the rows behind it."""
    if dataset.baseline.values is None or experiment.values is None:
        raise InputError(
            f"Condition {experiment.name} cannot be compared with the baseline from a correlation "
            "matrix. Give the rows of both, or leave the condition out."
        )
    log_p, rows = np.full(len(dataset.variables), np.nan), np.zeros(len(dataset.variables))
    for v, variable in enumerate(dataset.variables):
        before, after = dataset.baseline.values[:, v], experiment.values[:, v]
        before, after = before[~np.isnan(before)], after[~np.isnan(after)]
        chosen = any_change if variable.name in experiment.targets else test
        log_p[v], rows[v] = chosen(before, after, variable), len(before) + len(after)
    return log_p, rows


def _statements(experiment: Condition, y: str, evidence: float, log_p: float) -> list[Statement]:
    """A change means that at least one target causes y; no change, that none does."""
    targets = experiment.targets
    rest = (y, (), abs(float(evidence)), experiment.name, float(log_p))
    if evidence > 0 and len(targets) > 1:
        return [Statement("causes_any", targets, *rest)]
    return [Statement("causes" if evidence > 0 else "not_causes", x, *rest) for x in targets]

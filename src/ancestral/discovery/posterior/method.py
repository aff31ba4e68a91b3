"""From a request to probabilities."""

from dataclasses import fields

import numpy as np

from ancestral.discovery.findings import Findings
from ancestral.discovery.posterior.adequacy import is_misfit
from ancestral.discovery.posterior.knowledge import certainties
from ancestral.discovery.posterior.preparation import prepared
from ancestral.discovery.posterior.records import ANCESTRY, CHAINS, CONFOUNDING, EDGE
from ancestral.discovery.posterior.sampler import TOLERANCE, Sampler
from ancestral.discovery.posterior.tally import Tally
from ancestral.discovery.posterior.target import target_of
from ancestral.discovery.request import Request, Settings
from ancestral.logic.conflicts import check_consistent

_PREFIXES = {ANCESTRY: "", EDGE: "edge_", CONFOUNDING: "confounding_"}
_TEST_SETTINGS = ("order", "test", "two_sample", "weights", "alpha")


def run(request: Request) -> Findings:
    knowledge = request.knowledge
    data = prepared(request.dataset, knowledge)
    check_consistent(knowledge)
    target = target_of(data, knowledge)
    sampler = Sampler(target, request.settings.seed, request.budget)
    tally, agreed = sampler.run()
    misfit = not tally.is_warming_up and is_misfit(target, sampler.best_log_likelihood)
    known = certainties(knowledge)
    probabilities = np.where(np.isnan(known), tally.probabilities, known)
    errors = np.where(np.isnan(known), tally.errors, 0.0)
    is_asked = ~np.eye(len(knowledge.variables), dtype=bool)
    if request.wanted is not None:
        is_asked &= request.wanted
    matrices = {
        prefix + name: np.where(is_asked, values[relation], np.nan)
        for relation, prefix in _PREFIXES.items()
        for name, values in (("probabilities", probabilities), ("errors", errors))
    }
    with np.errstate(divide="ignore"):
        scores = np.log(matrices["probabilities"]) - np.log1p(-matrices["probabilities"])
    notes = (*data.notes, *_unused_settings(request), _ending(tally, agreed))
    return Findings(
        "posterior", knowledge, scores, agreed, matrices=matrices, notes=notes, misfit=misfit
    )


def _ending(tally: Tally, agreed: bool) -> str:
    largest = f"the largest Monte Carlo error is {tally.errors.max():.3f}"
    if agreed:
        return f"The {CHAINS} chains agree: {largest}."
    if tally.is_warming_up:
        return (
            "Stopped before the chains had settled: the probabilities are rough guesses, drawn "
            "towards one half. Raise the time limit."
        )
    is_close = tally.errors.max() <= TOLERANCE
    caveat = "but from too few rounds to trust" if is_close else f"and the aim is {TOLERANCE}"
    return f"Stopped before the chains agreed: {largest}, {caveat}. Raise the time limit."


def _unused_settings(request: Request) -> list[str]:
    unused = [
        field.name
        for field in fields(Settings)
        if field.name in _TEST_SETTINGS and getattr(request.settings, field.name) != field.default
    ]
    notes = [f"Method 'posterior' makes no tests, so it does not use {', '.join(unused)}."]
    notes = notes if unused else []
    if request.checkpoint or request.budget.executor:
        notes.append("Method 'posterior' runs on this machine's cores and keeps no checkpoint.")
    return notes

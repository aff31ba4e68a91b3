"""What a reader must know about a run before trusting what it says."""

import numpy as np

from ancestral.discovery.findings import Findings
from ancestral.insight.verdicts import fits_poorly
from ancestral.insight.wording import counted

UNFINISHED_SUGGESTIONS = (
    "The run did not finish, so a longer one may settle some of these pairs without an experiment."
)


def scope_text(findings: Findings) -> str:
    """The variables, and how many of their pairs were scored if not all."""
    count, scored = len(findings.scores), int((~np.isnan(findings.scores)).sum())
    variables = counted(count, "variable")
    if scored == count * (count - 1):
        return variables
    return f"{counted(scored, 'chosen pair')} among {variables}"


def misfit_text(findings: Findings) -> str:
    """A caution if no model comes near to fitting the evidence; else nothing."""
    if not fits_poorly(findings):
        return ""
    fault = "fits worse than no causal model at all, and the probabilities are too sure"
    if findings.witnesses is not None:
        overruled, total = len(findings.witnesses.best.rejected), len(findings.statements)
        fault = f"overrules {overruled:,} of the {total:,} statements"
    model = "even the best model" if findings.finished else "the best model so far"
    return (
        f"Poor fit: {model} {fault}, so no score counts as strong. "
        "Experiments may act beyond their targets, or there may be feedback."
    )

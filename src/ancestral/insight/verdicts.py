"""Verdicts: a score in words, on the scale of the method that gave it.

A grade runs from -3 (certainly does not cause) through 0 (cannot tell) to 3 (certainly causes).
No amount of data makes a claim certain: only statements that the user gave as certain can.
"""

import math
from dataclasses import dataclass

import numpy as np

from ancestral.discovery.findings import Findings
from ancestral.logic.bounds import RESOLUTION
from ancestral.statements.statement import Kind

WEAK, STRONG, CERTAIN = 1, 2, 3
STRENGTHS = {WEAK: "weak", STRONG: "strong", CERTAIN: "certain"}
VERDICTS = {
    **{grade: f"causes ({word})" for grade, word in STRENGTHS.items()},
    0: "cannot tell",
    **{-grade: f"does not cause ({word})" for grade, word in STRENGTHS.items()},
}
LEAST_HALVES = 20
"""For a strong vote. Its cut-off was measured on this many halves; a few may agree by chance."""
_MORE_THAN_CHANCE = 20  # Of a handful of statements, most can be overruled by bad luck.


@dataclass(frozen=True)
class Scale:
    """What a score measures, and the sizes from which a claim and a denial are strong.

    Most pairs are not causal, so a denial has to be right more often than a claim to say as much.
    `python -m benchmarks.verdicts` measures both.
    """

    unit: str
    strong_claim: float
    strong_denial: float
    is_bounded: bool = False


NATS = Scale("nats", 7, 20)
LOG_ODDS = Scale("log-odds", 1.5, 3)
# A method repeats its mistakes in every half: claims on which the halves agreed were true little
# more than half of the time. Denials on which they agreed were reliable.
VOTES = Scale("mean vote", math.inf, 0.9, is_bounded=True)
ONE_GRAPH = Scale("vote", math.inf, math.inf, is_bounded=True)


def scale_of(findings: Findings) -> Scale:
    if findings.method in ("aci", "hej"):
        return NATS
    if findings.method == "posterior":
        return LOG_ODDS
    return VOTES if findings.halves else ONE_GRAPH


def fits_poorly(findings: Findings) -> bool:
    """Whether even the best model fits so badly that an assumption must be wrong.

    The cut-offs hold where the assumptions do; there, it overrules about a tenth of the statements.
    """
    overruled = 0 if findings.witnesses is None else len(findings.witnesses.best.rejected)
    return findings.misfit or overruled >= max(len(findings.statements) / 2, _MORE_THAN_CHANCE)


def grades(findings: Findings) -> np.ndarray:
    """The grade of every ordered pair; 0 on the diagonal."""
    scale, scores = scale_of(findings), findings.scores
    is_strong = (scores >= scale.strong_claim) | (scores <= -scale.strong_denial)
    is_strong &= not fits_poorly(findings)
    is_strong &= scale is not VOTES or findings.halves >= LEAST_HALVES
    is_certain = np.isinf(scores) if scale is NATS else _stated_signs(findings) == np.sign(scores)
    size = np.where(is_certain, CERTAIN, np.where(is_strong, STRONG, WEAK))
    has_sign = (np.abs(scores) > RESOLUTION) & (is_certain | ~_within_sampling_error(findings))
    return np.where(has_sign, np.where(scores > 0, size, -size), 0)


def _within_sampling_error(findings: Findings) -> np.ndarray:
    """Where another run of the sampler could put a probability on the other side of one half."""
    matrices = findings.matrices
    if "probabilities" not in matrices or "errors" not in matrices:
        return np.zeros(findings.scores.shape, bool)
    return np.abs(matrices["probabilities"] - 0.5) < 2 * matrices["errors"]


def _stated_signs(findings: Findings) -> np.ndarray:
    """1 or -1 where a certain statement settles the pair. Sampling alone never proves one."""
    signs = np.zeros(findings.scores.shape)
    certain = findings.statements[np.isinf(findings.statements.weight)]
    denied = certain[certain.kind == Kind.NOT_CAUSES]
    affirmed = certain[(certain.kind == Kind.CAUSES) | (certain.kind == Kind.EDGE)]
    signs[:, certain.x[certain.kind == Kind.RANDOMIZED]] = -1
    signs[denied.x, denied.y] = signs[affirmed.y, affirmed.x] = -1
    signs[affirmed.x, affirmed.y] = 1
    return signs


def exactness(findings: Findings) -> np.ndarray:
    """Where a score is final: neither cut short nor subject to sampling error."""
    if findings.bounds is not None:
        return findings.bounds.is_exact
    is_sampled = findings.method == "posterior" or findings.halves > 0
    return np.full(findings.scores.shape, findings.finished and not is_sampled)

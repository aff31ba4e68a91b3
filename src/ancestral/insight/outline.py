"""An explanation in plain words, in the one form that terminal, notebook and report all show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ancestral.core.prose import joined
from ancestral.insight.chain import Step
from ancestral.insight.explanation import Pair, Reasons, arrows_of
from ancestral.insight.paths import path_text, possibly_directed_path
from ancestral.insight.ranking import Claim
from ancestral.insight.verdicts import CERTAIN, STRENGTHS, fits_poorly, scale_of
from ancestral.insight.wording import (
    counted,
    number,
    origin_text,
    percent,
    score_text,
    statement_text,
)
from ancestral.logic.bounds import RESOLUTION
from ancestral.statements.statement import Statement
from ancestral.statements.table import StatementTable

_MOST_ARROWS = 10
_MEASURES = {
    "probabilities": ("Probability of the claim", percent),
    "errors": ("Monte Carlo error of that probability", "{:.3f}".format),
    "edge_probabilities": ("Probability of a direct edge", percent),
    "confounding_probabilities": ("Probability of a hidden common cause", percent),
    "edge_scores": ("Score of a direct edge", number),
    "confounding_scores": ("Score of a hidden common cause", number),
    "support": ("Resamples that find the claim", percent),
    "stable_rows": ("Random halves of the rows that give the same sign", percent),
    "stable_alpha": ("Other values of alpha that give the same sign", percent),
}


@dataclass(frozen=True)
class Line:
    """`lead` is a weight or the number of a step; `detail` says where the text comes from."""

    lead: str
    text: str
    detail: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Outline:
    headline: str
    summary: str
    sections: list[Section]


def outline(reasons: Reasons, limit: int | None = 5) -> Outline:
    """With at most `limit` statements in each list."""
    claim, table = reasons.claim, reasons.findings.statements
    relation = f"{claim.cause} causing {claim.effect}"
    sides = [
        statement_section(f"For {relation}", table, reasons.supporting, limit),
        statement_section(f"Against {relation}", table, reasons.opposing, limit),
    ]
    first, second = sides if claim.grade >= 0 else sides[::-1]
    sections = [
        first,
        Section("How it follows", _argument(reasons.chain, claim)),
        second,
        Section("Two models that disagree", _disagreement(reasons)),
        _overruled(reasons, limit),
        Section(
            "In the graph of all the rows" if reasons.findings.halves else "In the graph",
            list(_in_graph(reasons)),
        ),
        statement_section("Separating sets", table, reasons.separations, limit),
        Section("Other measures", list(_measures(reasons))),
    ]
    return Outline(headline(claim), _summary(reasons), [s for s in sections if s.lines])


def headline(claim: Claim) -> str:
    if claim.grade == 0:
        return f"Cannot tell whether {claim.cause} causes {claim.effect}"
    verb = "causes" if claim.grade > 0 else "does not cause"
    return f"{claim.cause} {verb} {claim.effect} ({STRENGTHS[abs(claim.grade)]})"


def statement_section(
    title: str, table: StatementTable, rows: np.ndarray, limit: int | None
) -> Section:
    shown = _shown(rows, limit)
    lines = [_evidence(_weight(table.weight[row]), table[row]) for row in shown]
    if len(rest := rows[len(shown) :]):
        lines.append(Line(_weight(table.weight[rest].sum()), f"and {len(rest):,} more, together"))
    return Section(title, lines)


def _shown(rows: np.ndarray, limit: int | None) -> np.ndarray:
    return rows if limit is None or len(rows) <= limit + 1 else rows[:limit]


def _overruled(reasons: Reasons, limit: int | None) -> Section:
    """Without the statements that are already spelt out for or against the claim."""
    above = np.r_[_shown(reasons.supporting, limit), _shown(reasons.opposing, limit)]
    rows = reasons.overruled[~np.isin(reasons.overruled, above)]
    verb = "Overruled" if len(rows) == len(reasons.overruled) else "Also overruled"
    so_far = "" if reasons.claim.bounds is None else " so far"
    title = f"{verb} by the best model{so_far}"
    return statement_section(title, reasons.findings.statements, rows, limit)


def _weight(weight: float) -> str:
    return "certain" if math.isinf(weight) else number(weight)


def _evidence(lead: str, statement: Statement) -> Line:
    return Line(lead, statement_text(statement), origin_text(statement))


def _summary(reasons: Reasons) -> str:
    claim, findings = reasons.claim, reasons.findings
    score = f"Score: {score_text(claim)} ({scale_of(findings).unit})."
    if abs(claim.grade) == CERTAIN:
        return (
            "This follows from statements that were given as certain, and is as sure as they are."
        )
    if claim.grade and fits_poorly(findings):
        score += " No score of this run is strong, since no model fits well."
    if claim.bounds is not None:
        return (
            f"{score} The search did not finish, so only this much is proven. Any statements "
            "listed come from the best models found so far, and need not add up to the score."
        )
    if findings.witnesses is None:
        cut_short = "" if findings.finished else " The run was cut short, so this may change."
        return f"{score} {_meaning(reasons)}{cut_short}"
    if claim.grade == 0:
        return f"{score} A model with this relation fits the evidence as well as one without it."
    weights = findings.statements.weight
    return (
        f"{score} Doing without this relation means rejecting "
        f"{_load(weights[reasons.supporting])}; having it means rejecting "
        f"{_load(weights[reasons.opposing])}. The difference is the score."
    )


def _load(weights: np.ndarray) -> str:
    if not len(weights):
        return "nothing extra"
    total = "weight" if len(weights) == 1 else "total weight"
    return f"{counted(len(weights), 'statement')} of {total} {number(weights.sum())}"


def _meaning(reasons: Reasons) -> str:
    if reasons.findings.halves:
        return "It is the mean over random halves of the rows."
    if reasons.findings.method == "posterior":
        if reasons.claim.grade == 0:
            return "Within the sampling error, this relation is as likely as not."
        return "It weighs the graphs with this relation against those without it."
    if _is_guessed(reasons):
        return "The data do not confirm the part of LiNGAM's graph that would decide this."
    share = {1: "All", 0: "Some but not all", -1: "None"}[int(np.sign(reasons.claim.grade))]
    return f"{share} of the graphs that this method leaves open have this relation."


def _is_guessed(reasons: Reasons) -> bool:
    """LiNGAM directs every edge, even where it has no grounds to."""
    return reasons.findings.method == "lingam" and reasons.claim.grade == 0


def _argument(chain: tuple[Step, ...], claim: Claim) -> list[Line]:
    if len(chain) < 2:
        return []
    lines = [_step(f"{place}.", step) for place, step in enumerate(chain, 1)]
    if chain[0].is_supposed:
        verb = "causes" if claim.grade > 0 else "does not cause"
        text = f"That is a contradiction, so {claim.cause} {verb} {claim.effect}"
        lines.append(Line(f"{len(chain) + 1}.", text))
    return lines


def _step(lead: str, step: Step) -> Line:
    if step.row is not None:
        return _evidence(lead, step.statement)
    if step.is_supposed:
        return Line(lead, f"Suppose that {statement_text(step.statement)}")
    reason = f"from {joined([str(premise) for premise in step.premises])}"
    if step.rule is not None:
        reason += f", by rule {step.rule.number}: {step.rule.text[0].lower()}{step.rule.text[1:-1]}"
    return Line(lead, f"So {statement_text(step.statement)}", reason)


def _disagreement(reasons: Reasons) -> list[Line]:
    """For an open pair, the arrows of a model on each side, apart from those that they share."""
    is_tied = reasons.claim.grade == 0 and reasons.claim.bounds is None
    if not is_tied or reasons.with_claim is None or reasons.without_claim is None:
        return []
    with_it, without = set(arrows_of(reasons.with_claim)), set(arrows_of(reasons.without_claim))
    parts = {"with": with_it - without, "without": without - with_it, "both": with_it & without}
    return [
        Line(lead, _arrows(reasons, arrows))
        for lead, arrows in parts.items()
        if arrows or lead != "both"
    ]


def _arrows(reasons: Reasons, arrows: set[Pair]) -> str:
    names, pair = reasons.findings.statements.variables, set(reasons.claim.pair)
    nearest_first = sorted(arrows, key=lambda arrow: (-len(pair & set(arrow)), arrow))
    texts = [f"{names[x]} -> {names[y]}" for x, y in nearest_first[:_MOST_ARROWS]]
    if len(arrows) > _MOST_ARROWS:
        texts.append(f"and {len(arrows) - _MOST_ARROWS} more")
    return ", ".join(texts) or "no further arrow"


def _in_graph(reasons: Reasons) -> Iterator[Line]:
    graph, pair = reasons.findings.graph, reasons.claim.pair
    # HEJ's graph is one of many that fit equally well, so it explains nothing.
    if graph is None or "edge_scores" in reasons.findings.matrices or _is_guessed(reasons):
        return
    yield Line("edge", path_text(graph, list(pair)) if graph.marks[pair] else "none")
    if not (path := possibly_directed_path(graph, *pair)):
        yield Line("path", "none that could be causal")
    elif len(path) > 2:
        yield Line("path", path_text(graph, path), "a shortest one that could be causal")


def _measures(reasons: Reasons) -> Iterator[Line]:
    matrices = reasons.findings.matrices
    for name, (text, as_text) in _MEASURES.items():
        if name in matrices and not math.isnan(value := matrices[name][reasons.claim.pair]):
            yield Line(_unproven_range(reasons, name) or as_text(value), text)


def _unproven_range(reasons: Reasons, name: str) -> str:
    """HEJ, if cut short, gives bounds such as `edge_lower` beside `edge_scores`."""
    matrices, pair = reasons.findings.matrices, reasons.claim.pair
    ends = [name.replace("_scores", end) for end in ("_lower", "_upper")]
    if not all(end in matrices for end in ends):
        return ""
    lower, upper = (float(matrices[end][pair]) for end in ends)
    return f"{number(lower)} to {number(upper)}" if upper - lower > RESOLUTION else ""

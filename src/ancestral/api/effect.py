"""How large an effect is, and whether a graph lets the data tell."""

import json
from collections.abc import Hashable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from ancestral.api import discovered
from ancestral.core.errors import InputError
from ancestral.core.output import PathLike, write_text
from ancestral.data.names import find_label, matching_label, one_or_many
from ancestral.data.reader import naming, read_frame, read_table
from ancestral.data.repeats import without_copies
from ancestral.data.subjects import subjects_of
from ancestral.effects.estimation.analysis import Analysis, analyse
from ancestral.effects.estimation.estimators import Settings
from ancestral.effects.estimation.study import Roles, prepare
from ancestral.effects.identification.identify import Identification, identify_effect
from ancestral.graphs.mixed_graph import MixedGraph, Names
from ancestral.reporting.effect_text import effect_record, effect_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Effect(Analysis):
    """An `estimate` with its `interval`, the `unadjusted` difference, and diagnostics."""

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The estimate, overlap and balance in one figure, saved if a path is given."""
        from ancestral.reporting.effect_plot import effect_figure
        from ancestral.reporting.plots import save_figure

        figure = effect_figure(self)
        if path is not None:
            save_figure(figure, path)
        return figure

    def to_dict(self) -> dict[str, Any]:
        return effect_record(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)

    def save(self, path: PathLike) -> None:
        """Write the estimate and its diagnostics as JSON."""
        write_text(path, self.to_json() + "\n")

    def __repr__(self) -> str:
        return effect_text(self)


def identify(
    graph: Any, treatment: Names | None = None, outcome: Names | None = None, hidden: Names = ()
) -> Identification:
    """Whether observations determine P(outcome | do(treatment)), and how.

    `graph` is dagitty or DOT text, a path, a networkx graph, a MixedGraph or a discovery result.
    Treatment and outcome default to the nodes so marked. `hidden` names unmeasured nodes.
    """
    known = discovered.graph_of(graph)
    xs = known.exposure if treatment is None else treatment
    found = identify_effect(known, xs, known.outcome if outcome is None else outcome, hidden)
    discovered.check_confirmed(graph, found.treatment + found.outcome)
    return found


def effect(
    data: Any,
    treatment: Hashable = None,
    outcome: Hashable = None,
    *,
    adjust: Names | None = None,
    graph: Any = None,
    randomized: bool = False,
    method: str = "doubly-robust",
    estimand: str = "ate",
    treated: object = None,
    control: object = None,
    event: object = None,
    subject: Hashable = None,
    categorical: Names = (),
    squared: Names = (),
    modifiers: Names | None = None,
    learner: Any = None,
    treatment_learner: Any = None,
    level: float = 0.95,
    seed: int = 0,
) -> Effect:
    """The effect of `treatment` on `outcome`: a difference of means or risks, or a slope.

    Say why the comparison is causal: `adjust` names the confounders, `graph` finds them (or checks
    `adjust`), and `randomized` says that there are none.

    method: "doubly-robust", "standardization", "weighting" or "difference".
    estimand: the average over everyone ("ate"), the treated ("att") or the controls ("atc").
    treated, control, event: the treatment's levels to compare, and the outcome's level to count.
    subject: the column that says whose each row is, if one subject or cluster has several.
    categorical: columns whose numbers are codes. squared: covariates to square as well.
    modifiers: the covariates on which standardization lets the effect depend. None: all.
    learner, treatment_learner: scikit-learn models for the outcome and for the treatment.
    """
    if adjust is None and graph is None and not randomized:
        raise InputError(
            "A difference between groups is an effect only if nothing confounds it. Name the "
            "confounders with adjust= (--adjust), give a causal graph with graph= (--graph), or, "
            "if the treatment was randomised, say so with randomized=True (--randomized)."
        )
    if randomized and graph is not None:
        raise InputError("Give a graph or say that the treatment was randomized, but not both.")
    table, notes = read_frame(data)
    columns = list(table)

    def labels(names: Any) -> list[Hashable]:
        return list(dict.fromkeys(find_label(name, columns) for name in one_or_many(names)))

    front_door = False
    if graph is not None:
        found, remarks = _identified(columns, graph, treatment, outcome)
        table = discovered.baseline_rows(graph, table, remarks)
        notes += remarks
        (treatment,), (outcome,) = found.treatment, found.outcome
        front_door = adjust is None and bool(found.mediators)
        adjust = _covariates(found, adjust)
    if treatment is None or outcome is None:
        raise InputError("Name the treatment and the outcome.")
    x, y = find_label(treatment, columns), find_label(outcome, columns)
    covariates, codes, squares = labels(adjust), labels(categorical), labels(squared)
    if graph is None and (unused := {*codes, *squares}.difference([x, y], covariates)):
        raise InputError(f"{unused.pop()!r} is categorical or squared, but not among `adjust`.")
    with naming(data):
        # The unused columns show whether rows that agree in the others are copies.
        once = without_copies(table, notes)
        frame = read_table(once, [x, y, *covariates])
        owners = subjects_of(once, subject, list(frame), notes)
    roles = Roles(x, y, covariates, codes, squares, treated, control, event)
    study = prepare(frame, roles, owners)
    varying = None if modifiers is None else labels(modifiers)
    method = str(method).lower().replace("_", "-").replace("isation", "ization")
    settings = Settings(
        method, str(estimand).lower(), level, randomized, learner, treatment_learner, varying, seed
    )
    analysis = analyse(replace(study, notes=[*notes, *study.notes]), settings, front_door)
    return Effect(**vars(analysis))


def _identified(
    columns: list[Hashable], source: Any, treatment: Hashable, outcome: Hashable
) -> tuple[Identification, list[str]]:
    graph = discovered.graph_of(source)
    xs = graph.exposure if treatment is None else [_node(treatment, graph)]
    ys = graph.outcome if outcome is None else [_node(outcome, graph)]
    if len(xs) != 1 or len(ys) != 1:
        raise InputError("Name one treatment and one outcome, or mark one of each in the graph.")
    discovered.check_confirmed(source, [*xs, *ys])
    spare = [str(label) for label in columns if str(label) not in graph.names]
    known = {*map(str, columns), *xs, *ys, *graph.latent, *graph.selected}
    absent = [name for name in graph.names if name not in known and not matching_label(name, spare)]
    found = identify_effect(graph, xs, ys, absent)
    notes = [_hidden_note(absent, spare)] if absent else []
    if discovered.is_discovered(source):
        discovered.check_denial(source, xs[0], ys[0], is_denied=not found.criterion.first_edges)
        notes.append(discovered.caveat(source))
    if found.method not in ("adjustment", "front door"):
        raise InputError(" ".join([_why_no_estimate(found), *notes]))
    if found.reason:
        notes.append(f"In the graph {found.reason}: an estimate away from 0 speaks against it.")
    if graph.selected:
        notes.append(f"The effect is that among the rows selected on {', '.join(graph.selected)}.")
    return found, notes


def _node(name: Hashable, graph: MixedGraph) -> str:
    return str(find_label(name, graph.names, "node of the graph:"))


def _hidden_note(absent: list[str], spare: list[str]) -> str:
    guesses = [
        f" Is {name!r} the column {match!r}?"
        for name in absent
        for match in get_close_matches(name, spare, n=1, cutoff=0.8)
    ]
    return f"Not in the data, so taken as hidden: {', '.join(absent)}.{''.join(guesses)}"


def _why_no_estimate(found: Identification) -> str:
    if found.method == "no effect":
        return f"In this graph {found.reason}, so the effect is 0 and there is nothing to estimate."
    if found.method == "general":
        return (
            f"Neither adjustment nor the front door applies, but {found.formula}. For discrete "
            "data, identify(...).evaluate(data) computes it."
        )
    if found.criterion.graph.kind in ("cpdag", "pag"):
        return (
            f"{found} Instead, give a graph of your own, name the confounders (adjust), or say "
            "that the treatment was randomized."
        )
    return str(found)


def _covariates(found: Identification, adjust: Names | None) -> Names:
    if adjust is None:
        return found.mediators or found.efficient_set or ()
    found.check([_node(name, found.criterion.graph) for name in one_or_many(adjust)])
    return adjust

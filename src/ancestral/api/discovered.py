"""The graph of a discovery result, where it is sound to identify an effect from it."""

from typing import TYPE_CHECKING, Any

from ancestral.core.errors import InputError
from ancestral.graphs.files import read_graph
from ancestral.graphs.mixed_graph import MixedGraph, Names

if TYPE_CHECKING:
    import pandas as pd

_NOTHING_HIDDEN = " It also assumes that no common cause is hidden; fci does not."
_OFTEN_WRONG = (
    " On simulated data with hidden causes, over half of such intervals from fci missed the truth: "
    "check the graph against what you know, or against an experiment."
)
_CAVEATS = {
    "fci": _OFTEN_WRONG,
    "cfci": _OFTEN_WRONG,
    "pc": _NOTHING_HIDDEN,
    "lingam": _NOTHING_HIDDEN,
}
_RUN_FCI = 'Run discover with method="fci" (--method fci)'


def is_discovered(source: Any) -> bool:
    return hasattr(source, "findings")


def graph_of(source: Any) -> MixedGraph:
    """A graph in any form, or that of a result which stands for every graph that fits."""
    if not is_discovered(source):
        return read_graph(source)
    # Ancestry is the same with and without a hidden common cause, and the one graph that HEJ
    # returns ties with many others that need other adjustment sets.
    if source.method not in _CAVEATS:
        raise InputError(
            f"A result of {source.method} ranks what causes what, but gives no class of graphs in "
            f"which an adjustment set can be shown valid. {_RUN_FCI} and pass that result, or "
            "give a graph of your own."
        )
    if source.graph is None or not source.finished:
        raise InputError("The discovery was cut short. Run it again with a higher time limit.")
    return source.graph


def check_confirmed(source: Any, names: Names) -> None:
    """LiNGAM draws every edge with an arrow, even where its own score calls that a guess."""
    if not is_discovered(source) or source.method != "lingam":
        return
    graph, confirmed = source.graph, source.findings.matrices["confirmed_edge"]
    relevant = {*graph.names_at(graph.positions(names)), *graph.ancestors(names)}
    for cause, _, effect in graph.edges:
        if cause in relevant and confirmed[graph.position(cause), graph.position(effect)] < 0.5:
            raise InputError(
                f"LiNGAM could not confirm the edge {cause!r} -> {effect!r}, on which the answer "
                f"rests. {_RUN_FCI} and pass that result, or add knowledge of the direction. To "
                "assume the graph as drawn, pass the result's .graph."
            )


def check_denial(source: Any, cause: str, effect: str, is_denied: bool) -> None:
    """A graph may lack a path that the result's own scores do not rule out."""
    if is_denied and source.findings.scores[tuple(source.graph.positions([cause, effect]))] >= 0:
        raise InputError(
            f"The graph has no path from {cause!r} to {effect!r}, but other tests contradict "
            "that, so it cannot tell how to adjust. Give a graph of your own."
        )


def baseline_rows(source: Any, table: "pd.DataFrame", notes: list[str]) -> "pd.DataFrame":
    """Without a result's experiments: its graph describes the unperturbed system alone."""
    from ancestral.data.conditions import condition_name
    from ancestral.data.names import matching_label

    if not is_discovered(source) or source.provenance.get("condition") is None:
        return table
    baseline = source.provenance["conditions"][0]["name"]
    for label in matching_label(source.provenance["condition"], table)[:1]:
        is_kept = table[label].map(condition_name).isin([baseline, *baseline.split(" + ")])
        if not is_kept.any():
            raise InputError(f"The graph holds for the condition {baseline!r}. Give its rows.")
        if not is_kept.all():
            notes.append(f"Used the {is_kept.sum():,} rows of the baseline, {baseline!r}.")
            return table[is_kept]
    return table


def caveat(source: Any) -> str:
    return (
        f"This takes the graph from {source.method} as correct, and the interval allows for no "
        f"error in it.{_CAVEATS[source.method]}"
    )

"""`ancestral effect`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ancestral.cli import options
from ancestral.cli.exits import note
from ancestral.cli.options import option
from ancestral.cli.outputs import IMAGE_SUFFIXES, check_outputs, check_suffix
from ancestral.cli.results import deliver, print_json
from ancestral.core.errors import InputError

Name = str | None
Names = list[str] | None


def command(
    data: Annotated[
        Path | None, Argument(metavar="FILE", help="Without data, only identify the effect.")
    ] = None,
    treatment: Annotated[Name, option("COLUMN", "Two levels, or a dose.")] = None,
    outcome: Annotated[Name, option("COLUMN", "Binary or continuous.")] = None,
    adjust: Annotated[Names, option("COLUMN", "A confounder. Repeat, or use commas.")] = None,
    graph: Annotated[
        Name, option("FILE", "A graph or a saved result, to find the confounders.")
    ] = None,
    randomized: Annotated[
        bool, Option("--randomized", "--randomised", help="The treatment was randomised.")
    ] = False,
    method: Annotated[
        str, option("M", "doubly-robust, standardization, weighting or difference.")
    ] = "doubly-robust",
    estimand: Annotated[str, option("E", "ate (all), att (the treated) or atc.")] = "ate",
    treated: Annotated[Name, option("LEVEL", "The level that counts as treated.")] = None,
    control: Annotated[Name, option("LEVEL", "The level to compare it with.")] = None,
    event: Annotated[Name, option("LEVEL", "The outcome's level whose risk to compare.")] = None,
    subject: Annotated[Name, option("COLUMN", "Whose row it is, in repeated measures.")] = None,
    categorical: Annotated[Names, option("COLUMN", "Its numbers are codes.")] = None,
    squared: Annotated[Names, option("COLUMN", "Adjust for its square as well.")] = None,
    modifier: Annotated[
        Names, option("COLUMN", "Standardization lets the effect vary with it.  [default: all]")
    ] = None,
    level: Annotated[float, option("P", "The interval's level.")] = 0.95,
    seed: options.Seed = 0,
    out: Annotated[Path | None, option("FILE.json", "Save the result.")] = None,
    plot: Annotated[
        Path | None, option("FILE", "Draw the diagnostics: .png, .svg or .pdf.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Estimate how large an effect is, with an interval and diagnostics."""
    check_suffix(out, [".json"])
    check_suffix(plot, IMAGE_SUFFIXES)
    check_outputs([out, plot], [data, graph if graph and "{" not in graph else None])
    if data is None:
        if graph is None or out or plot:
            raise InputError("Give a data file. To only identify the effect, give --graph alone.")
        _identify(graph, treatment, outcome, adjust, as_json)
        return
    from ancestral.api.effect import effect
    from ancestral.data.reader import read_source

    frame, notes = read_source(data)
    known = [str(label) for label in getattr(frame, "columns", ())]
    result = effect(
        frame,
        treatment,
        outcome,
        adjust=_split(adjust, known) or None,
        graph=graph and _source(graph),
        randomized=randomized,
        method=method,
        estimand=estimand,
        treated=treated,
        control=control,
        event=event,
        subject=subject,
        categorical=_split(categorical, known),
        squared=_split(squared, known),
        modifiers=_split(modifier, known) or None,
        level=level,
        seed=seed,
    )
    outputs = [(out, result.save), (plot, result.plot)]
    deliver(outputs, (*notes, *result.notes), lambda: (print_json if as_json else print)(result))


def _identify(graph: str, treatment: Name, outcome: Name, adjust: Names, as_json: bool) -> None:
    from ancestral.api.effect import identify
    from ancestral.reporting.text import printable

    found = identify(_source(graph), treatment, outcome)
    if adjust:
        found.check(_split(adjust, list(found.criterion.graph.names)))
        note("The adjustment set is valid.")
    lines = map(printable, str(found).split("\n"))
    print(json.dumps(found.to_dict(), indent=2) if as_json else "\n".join(lines))


def _source(graph: str) -> object:
    """A saved discovery result, or anything else that holds a graph."""
    if graph.lower().endswith(".json"):
        from ancestral.api.result import load

        return load(graph)
    return graph


def _split(values: Names, known: list[str]) -> list[str]:
    """Commas separate names, unless they are part of one."""
    groups = (
        [value] if value in known else map(str.strip, value.split(",")) for value in values or ()
    )
    return [name for group in groups for name in group]

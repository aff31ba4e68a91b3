"""Causal pairs among recorded features, established with the help of a randomised stimulus."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ancestral.core.budget import Progress, no_progress
from ancestral.core.errors import InputError, unknown_name
from ancestral.core.prose import listed
from ancestral.data.dataset import Variable
from ancestral.data.limits import MOST_CATEGORIES
from ancestral.data.names import find_label, matching_label
from ancestral.data.subjects import is_named_as_subject
from ancestral.data.variables import describe
from ancestral.orientation import chains, tables
from ancestral.orientation.recording import Recording
from ancestral.statements.statement import Statement

TESTS = ("linear", "non-linear")
MOST_FEATURES = 5000
_MOST_WEIGHT = 20.0
_TRIALS_FOR_A_LEVEL = 5
_COPIES = (
    "No test can tell a nearly perfect copy of the true mediator from the mediator, so read each "
    "cause as the feature or whatever it closely measures."
)


@dataclass(frozen=True, eq=False, repr=False)
class StimulusResult:
    """`pairs` holds the established pairs, and `candidates` all that were tested.

    Their columns: cause; effect; p_value, adjusted for the number of candidates; remaining, the
    effect's dependence on the stimulus given the cause; bound, its upper confidence limit; margin;
    and cause_response and effect_response. `responses` has a row for each feature.
    """

    stimulus: str
    pairs: pd.DataFrame
    candidates: pd.DataFrame
    responses: pd.DataFrame
    margin: float
    alpha: float
    test: str
    trials: int
    subjects: int
    notes: tuple[str, ...]

    def knowledge(self) -> list[Statement]:
        """The stimulus as randomised, and each established chain, for `discover`."""
        weights = -np.log(self.pairs["p_value"].clip(lower=np.exp(-_MOST_WEIGHT)))
        links: dict[tuple[str, str], float] = {}
        for cause, effect, weight in zip(self.pairs.cause, self.pairs.effect, weights, strict=True):
            links.setdefault((self.stimulus, cause), weight)
            links[cause, effect] = weight
        found = (
            Statement("causes", *link, weight=w, source="stimulus") for link, w in links.items()
        )
        return [Statement("randomized", self.stimulus), *found]

    def to_json(self) -> str:
        record = {
            name: value.to_dict("records") if isinstance(value, pd.DataFrame) else value
            for name, value in vars(self).items()
        }
        return json.dumps(record, indent=2)

    def __repr__(self) -> str:
        return (
            f"<{len(self.pairs)} of {len(self.candidates)} candidate pairs established, at margin "
            f"{self.margin:g} and alpha {self.alpha:g}>"
        )


def stimulus(
    data: Any,
    stimulus: Hashable,
    *,
    subject: Hashable = None,
    margin: float = 0.1,
    alpha: float = 0.05,
    test: str = "linear",
    ignore: Hashable | Iterable[Hashable] = (),
    progress: Progress | None = None,
) -> StimulusResult:
    """Find the pairs of features for which stimulus -> X -> Y holds despite hidden confounding.

    Args:
        data: A frame, an array or a path with one row for each trial; or a mapping from each
            subject to one of these.
        stimulus: The column that was randomised anew in each trial.
        subject: The column that says whose trial each row is.
        margin: Y's dependence on the stimulus given X must be shown to lie below this. It is a
            partial correlation; over several subjects, the root mean square of theirs.
        alpha: The chance of any claim at all about pairs that are at or beyond the margin.
        test: linear or non-linear. The latter also bounds the share by which Y's noise widens.
        ignore: Columns to leave out.
        progress: Called with the name of a stage, the steps done and the steps in all.
    """
    test = "non-linear" if test == "nonlinear" else test
    _check_choices(margin, alpha, test)
    frame, owner, notes = _trials(data, stimulus, subject, ignore)
    column = tables.take_column(frame, stimulus)
    variable, shown = describe(column.name, column, None)
    if not 2 <= frame.shape[1] <= MOST_FEATURES:
        raise InputError(f"There are {frame.shape[1]:,} features. Give 2 to {MOST_FEATURES:,}.")
    features, left_out = tables.measurements(frame)
    if len(features) < 2:
        raise InputError(" ".join(["Give at least 2 numeric features.", *left_out]))
    subjects = _usable_rows(np.asarray(shown, float), owner, variable.name, notes)
    values = np.array(list(features.values()))
    is_categorical = _has_levels(variable, [shown[rows] for rows in subjects], notes)
    recordings = [
        Recording(shown[rows] * 1.0, values[:, rows], is_categorical, test == "linear")
        for rows in subjects
    ]
    found = chains.find_chains(recordings, margin, alpha, progress or no_progress)
    candidates = _candidate_table(found, list(features), margin, alpha)
    pairs = candidates[candidates["p_value"] <= alpha]
    notes += left_out + _unused_cells(values, recordings) + _limits(found, margin, alpha)
    notes += _mutual(found, list(features)) + [_COPIES] * (not pairs.empty)
    responses = {"feature": list(features), "response": found.response, "responds": found.responds}
    return StimulusResult(
        variable.name,
        pairs,
        candidates,
        pd.DataFrame(responses),
        float(margin),
        float(alpha),
        test,
        trials=sum(map(len, subjects)),
        subjects=len(subjects),
        notes=tuple(notes),
    )


def _has_levels(variable: Variable, seen: list[np.ndarray], notes: list[str]) -> bool:
    """Numbers that recur for each subject may be codes, and a line through codes would mislead."""
    levels = len(np.unique(np.concatenate(seen)))
    if variable.type == "categorical" or not 2 < levels <= MOST_CATEGORIES:
        return variable.type == "categorical"
    recur = np.median([len(one) / len(np.unique(one)) for one in seen]) >= _TRIALS_FOR_A_LEVEL
    reading = "categories" if recur else "a quantity. If they are codes, write them as text"
    notes.append(f"Read the {levels} values of {variable.name!r} as {reading}.")
    return bool(recur)


def _check_choices(margin: float, alpha: float, test: str) -> None:
    if not (isinstance(margin, Real) and 0 < margin < 1):
        raise InputError(f"margin is a correlation between 0 and 1, not {margin!r}.")
    if not (isinstance(alpha, Real) and 0 < alpha < 0.5):
        raise InputError(f"alpha must lie between 0 and 0.5, not {alpha!r}.")
    if test not in TESTS:
        raise unknown_name("test", test, TESTS)


def _trials(
    data: Any, stimulus: Hashable, subject: Hashable, ignore: Any
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """One table, the number of each row's subject or -1, and notes."""
    if isinstance(data, Mapping) and not any(np.ndim(part) == 1 for part in data.values()):
        if subject is not None or not data:
            raise InputError("Give one table for each subject, or one table with subject=.")
        frames, notes = zip(*(tables.table_without(t, ignore) for t in data.values()), strict=True)
        named = [_spelt_like(frames[0], frame, stimulus) for frame in frames]
        owner = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        return pd.concat(named, ignore_index=True), owner, [n for some in notes for n in some]
    frame, said = tables.table_without(data, ignore, subject)
    if subject is not None:
        return frame, pd.factorize(tables.take_column(frame, subject))[0], said
    if likely := [c for c in frame if is_named_as_subject(c) and _has_groups(frame[c])]:
        raise InputError(
            f"{listed(likely)} seems to mark subjects, whose trials must not be pooled. Name it "
            "with subject= (--subject), or leave it out with ignore= (--ignore)."
        )
    return frame, np.zeros(len(frame), int), said


def _spelt_like(first: pd.DataFrame, frame: pd.DataFrame, stimulus: Hashable) -> pd.DataFrame:
    """Subjects' files may differ in letter case. Each must have the stimulus."""
    find_label(stimulus, frame)
    unused = [label for label in first if label not in frame]
    matches = {label: matching_label(label, unused) for label in frame if label not in first}
    return frame.rename(columns={label: same[0] for label, same in matches.items() if same})


def _has_groups(column: pd.Series) -> bool:
    return 1 < column.nunique() <= len(column) / tables.LEAST_ROWS


def _usable_rows(
    shown: np.ndarray, owner: np.ndarray, name: str, notes: list[str]
) -> list[np.ndarray]:
    """The rows of each subject that has enough trials and saw more than one stimulus."""
    known = np.flatnonzero(~np.isnan(shown) & (owner >= 0))
    subjects = [known[rows] for rows in pd.Series(known).groupby(owner[known]).indices.values()]
    usable = [rows for rows in subjects if len(rows) >= tables.LEAST_ROWS and np.ptp(shown[rows])]
    needs = f"{tables.LEAST_ROWS} trials in which {name!r} is known and varies"
    if not usable:
        raise InputError(f"A subject needs at least {needs}. Give more, or another column.")
    if lost := len(shown) - sum(map(len, usable)):
        notes.append(f"Trials left out: {lost:,}. Each needs a known subject with {needs}.")
    return usable


def _candidate_table(
    found: chains.Chains, names: list[str], margin: float, alpha: float
) -> pd.DataFrame:
    labels = np.array(names, object)
    columns = {
        "cause": labels[found.cause],
        "effect": labels[found.effect],
        "p_value": found.p_value,
        "remaining": np.max([part.strength for part in found.remaining], axis=0),
        "bound": np.max([chains.upper_bound(part, alpha) for part in found.remaining], axis=0),
        "margin": np.full(len(found.cause), float(margin)),
        "cause_response": found.response[found.cause],
        "effect_response": found.response[found.effect],
    }
    return pd.DataFrame(columns).sort_values(["p_value", "remaining"], ignore_index=True)


def _unused_cells(values: np.ndarray, recordings: list[Recording]) -> list[str]:
    missing, wild = int(np.isnan(values).sum()), sum(one.artefacts for one in recordings)
    notes = [f"Missing cells: {missing:,}. Each test uses its complete trials."] * bool(missing)
    if wild:
        notes.append(
            f"Cells left out as artefacts, far from the other trials: {wild:,}. For heavily skewed "
            "features, take logs or use the non-linear test."
        )
    return notes


def _mutual(found: chains.Chains, names: list[str]) -> list[str]:
    once = np.flatnonzero(found.is_mutual & (found.cause < found.effect))
    pairs = [f"{names[found.cause[k]]} - {names[found.effect[k]]}" for k in once]
    if not pairs:
        return []
    return [
        f"Not claimed, since they pass in both directions: {listed(pairs, quote=False)}. Each "
        "such pair probably measures one source."
    ]


def _limits(found: chains.Chains, margin: float, alpha: float) -> list[str]:
    if found.responds.sum() < 2:
        return ["Fewer than two features clearly respond to the stimulus, so there is no pair."]
    if not len(found.cause) or (needed := chains.resolvable_margin(found, alpha)) <= margin:
        return []
    return [
        f"True chains may be missed. With {len(found.cause):,} candidate pairs, finding 4 in 5 "
        f"takes {(needed / margin) ** 2:.1f} times the trials, or a margin of {needed:.2f}."
    ]

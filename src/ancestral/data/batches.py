"""Rows from different experiments, batches or subjects, which must not be pooled unawares.

Pooling groups that differ makes independent variables look dependent. A column is taken to mark
such groups by its name. Any other column is a variable, even if the rows are sorted by it.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ancestral.core.errors import InputError
from ancestral.data.dataset import Variable
from ancestral.data.subjects import is_named_as_subject, marks_subjects

_SUFFIX = r"([ _.-]?(id|no|nr|num|number|name|label|code))?"
_SURELY_GROUPS = re.compile(rf"(experiment|expt|batch|plate|replicate){_SUFFIX}", re.IGNORECASE)
_PERHAPS_GROUPS = re.compile(
    r"(condition|cond|exp|int|intervention|perturbation|environment|env|regime|run|rep|session"
    rf"|well|dataset|file|source){_SUFFIX}",
    re.IGNORECASE,
)
_ROWS_SAMPLED = 20_000
_LEAST_GROUP = 5
_FALSE_ALARMS = 0.01


def may_mark_groups(name: str) -> bool:
    return bool(_SURELY_GROUPS.fullmatch(name) or _PERHAPS_GROUPS.fullmatch(name))


def marks_groups(column: pd.Series) -> bool:
    """Whether the column's name, and its layout where the name is unsure, make it a batch."""
    name = str(column.name)
    if not may_mark_groups(name):
        return marks_subjects(column)
    codes, levels = pd.factorize(column)
    if not 1 < len(levels) <= len(column) / _LEAST_GROUP:
        return False
    is_named_condition = name.lower() == "condition" and column.dtype.kind not in "iufb"
    return bool(_SURELY_GROUPS.fullmatch(name)) or is_named_condition or is_in_blocks(codes)


def is_in_blocks(codes: np.ndarray) -> bool:
    """Whether equal values stand together, in one or two long runs each."""
    runs = 1 + int(np.count_nonzero(codes[1:] != codes[:-1]))
    sizes = np.bincount(codes + 1)  # Missing is -1.
    return runs <= 2 * int(np.count_nonzero(sizes >= _LEAST_GROUP))


def check_pooling(name: str, groups: np.ndarray, values: np.ndarray, names: Sequence[str]) -> None:
    """Refuse to pool the groups that column `name` marks, if they differ."""
    if (differing := most_different(groups, values)) is not None:
        if is_named_as_subject(name):
            raise InputError(
                f"Column {name!r} marks subjects whose rows are alike in {names[differing]!r}, "
                "and counting them as independent would overstate the evidence. Give one row for "
                "each subject, such as their mean. To pool the rows all the same, leave the "
                "column out with ignore= (--ignore)."
            )
        raise InputError(
            f"Column {name!r} marks groups of rows that differ, in {names[differing]!r} above "
            "all, and pooling them would show false dependences. If they are experiments, pass "
            f"condition={name!r} (--condition) with a baseline. To keep it as a variable, pass "
            f"types={{{name!r}: 'categorical'}} (--type {name}=categorical). To pool the "
            "groups all the same, leave it out with ignore= (--ignore)."
        )


def block_notes(values: np.ndarray, variables: Sequence[Variable]) -> list[str]:
    """Point out a variable that may be an undeclared condition."""
    for j, variable in enumerate(variables):
        if variable.type == "continuous":
            continue
        codes = pd.factorize(values[:, j])[0]
        if is_in_blocks(codes) and most_different(codes, values, without=j) is not None:
            return [
                f"The rows come in blocks by {variable.name!r}, and the blocks differ. It is "
                "used as a variable; if it marks experiments or batches, make it the condition."
            ]
    return []


def most_different(groups: np.ndarray, values: np.ndarray, without: int = -1) -> int | None:
    """The column whose level or spread differs most between the groups, if any clearly does."""
    step = max(len(values) // _ROWS_SAMPLED, 1)
    groups, ranks = groups[::step], pd.DataFrame(values[::step]).rank(pct=True).to_numpy()
    excess = [
        -np.inf if j == without else max(_excess(groups, r), _excess(groups, np.abs(r - 0.5)))
        for j, r in enumerate(ranks.T)
    ]
    from scipy.special import ndtri

    clear = -ndtri(_FALSE_ALARMS / (2 * len(excess)))
    return int(np.argmax(excess)) if max(excess) > clear else None


def _excess(groups: np.ndarray, scores: np.ndarray) -> float:
    """Kruskal and Wallis's statistic, turned into a standard normal by its cube root."""
    known = (groups >= 0) & ~np.isnan(scores)
    groups, scores = groups[known], scores[known]
    sizes = np.bincount(groups)
    freedom = np.count_nonzero(sizes) - 1
    if freedom < 1 or not np.ptp(scores):
        return -np.inf
    sums = np.bincount(groups, scores - scores.mean())
    statistic = np.sum(sums**2 / np.maximum(sizes, 1)) / scores.var(ddof=1)
    variance = 2 / (9 * freedom)
    return float((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))

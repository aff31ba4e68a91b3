"""Knowledge as a prior: a graph pays the weight of every statement that it contradicts."""

import math

import numpy as np

from ancestral.core.bits import union
from ancestral.core.compiled import inner
from ancestral.discovery.posterior.records import ANCESTRY, CONFOUNDING, EDGE
from ancestral.discovery.posterior.relatives import find_spouses
from ancestral.statements.statement import Kind
from ancestral.statements.table import NONE, StatementTable

# `others` holds a conditioning set, or all the causes that the statement speaks of.
CLAIM = np.dtype(
    [("kind", np.int64), ("x", np.int64), ("y", np.int64), ("others", np.int64), ("weight", float)]
)


def claims_of(knowledge: StatementTable) -> np.ndarray:
    claims = np.zeros(len(knowledge), CLAIM)
    for field in ("kind", "x", "y", "weight"):
        claims[field] = getattr(knowledge, field)
    others = knowledge.others.astype(np.int64)
    claims["others"] = np.where(others == NONE, 0, 1 << others.clip(0)).sum(axis=1)
    claims["others"] |= np.where(claims["kind"] > Kind.INDEPENDENT, 1 << claims["x"], 0)
    return claims


@inner
def penalty(chain: np.record, variables: int, claims: np.ndarray) -> tuple[float, int]:
    """The weight of the uncertain statements that fail, and the number of certain ones."""
    weight, broken = 0.0, 0
    if len(claims):
        find_spouses(chain, variables)
    for position in range(len(claims)):
        claim = claims[position]
        if _holds(chain, variables, claim):
            continue
        if claim.weight == math.inf:
            broken += 1
        else:
            weight += claim.weight
    return weight, broken


@inner
def _holds(chain: np.record, variables: int, claim: np.record) -> bool:
    kind = claim.kind
    if kind <= Kind.INDEPENDENT:
        return _is_connected(chain, variables, claim) == (kind == Kind.DEPENDENT)
    if kind == Kind.RANDOMIZED:
        return not chain.parents[claim.x] | chain.spouses[claim.x]
    if kind >= Kind.EDGE:
        return (chain.parents[claim.y] & claim.others != 0) == (kind == Kind.EDGE)
    return (chain.ancestors[claim.y] & claim.others != 0) == (kind != Kind.NOT_CAUSES)


@inner
def _is_connected(chain: np.record, variables: int, claim: np.record) -> bool:
    """The search of `graphs.separation.connected`, on the masks of a running chain."""
    given, by_tail, by_head, before = claim.others, 1 << claim.x, 0, (0, 0)
    while (by_tail, by_head) != before:
        before = by_tail, by_head
        going_down = (by_tail | by_head) & ~given
        going_up = (by_tail & ~given) | (by_head & given)
        by_tail |= union(chain.parents, going_up)
        by_head |= union(chain.spouses, going_up)
        for node in range(variables):
            if chain.parents[node] & going_down:
                by_head |= 1 << node
    return (by_tail | by_head) >> claim.y & 1 == 1


def certainties(knowledge: StatementTable) -> np.ndarray:
    """[relation, cause, effect]: 1 or 0 where certain statements settle it, and else NaN."""
    size = len(knowledge.variables)
    certain = knowledge[np.isinf(knowledge.weight)]
    is_single = (certain.others == NONE).all(axis=1)
    said = np.zeros((len(Kind), size, size), bool)
    said[certain.kind[is_single], certain.x[is_single], certain.y[is_single]] = True
    is_root = said[Kind.RANDOMIZED].any(axis=1)
    unrelated = said[Kind.INDEPENDENT] | said[Kind.INDEPENDENT].T
    causes = said[Kind.CAUSES] | said[Kind.CAUSES_ANY] | said[Kind.EDGE]
    reaches = np.linalg.matrix_power(causes | np.eye(size, dtype=bool), size)
    never = reaches.T | reaches.T @ (said[Kind.NOT_CAUSES] | unrelated | is_root) @ reaches.T
    known = np.full((3, size, size), np.nan)
    known[ANCESTRY, never] = known[EDGE, never | said[Kind.NO_EDGE]] = 0
    known[CONFOUNDING, unrelated | is_root | is_root[:, None]] = 0
    known[ANCESTRY, reaches & ~never] = known[EDGE, said[Kind.EDGE]] = 1
    return known

"""What follows from a chain's two graphs: one on the variables, one on their hidden causes."""

import numpy as np

from ancestral.core.bits import lowest, union
from ancestral.core.compiled import inner


@inner
def find_relatives(chain: np.record, variables: int) -> bool:
    """Fill in ancestors, links and colliding sources. False if either graph has a cycle.

    A source collides if it is not linked to some other source of the same node. Hidden graphs with
    the same links and collisions are equivalent.
    """
    if not _find_ancestors(chain.parents, chain.ancestors, variables):
        return False
    for node in range(variables):
        chain.linked[node], chain.colliding[node] = chain.sources[node], 0
    for node in range(variables):
        rest = chain.sources[node]
        while rest:
            chain.linked[lowest(rest)] |= 1 << node
            rest &= rest - 1
    for node in range(variables):
        rest = chain.sources[node]
        while rest:
            if chain.sources[node] & ~chain.linked[lowest(rest)] != rest & -rest:
                chain.colliding[node] |= rest & -rest
            rest &= rest - 1
    return _find_ancestors(chain.sources, chain.hidden_ancestors, variables)


@inner
def _find_ancestors(parents: np.ndarray, ancestors: np.ndarray, variables: int) -> bool:
    pending = ~(-1 << variables)
    while pending:
        before = rest = pending
        while rest:
            node = lowest(rest)
            rest &= rest - 1
            if not parents[node] & pending:
                ancestors[node] = parents[node] | union(ancestors, parents[node])
                pending ^= 1 << node
        if pending == before:
            return False
    return True


@inner
def find_spouses(chain: np.record, variables: int) -> None:
    """Two variables are confounded if one hidden cause reaches both."""
    for node in range(variables):
        chain.spouses[node], reaching = 0, chain.hidden_ancestors[node] | 1 << node
        for other in range(node if chain.linked[node] else 0):
            if reaching & (chain.hidden_ancestors[other] | 1 << other):
                chain.spouses[node] |= 1 << other
                chain.spouses[other] |= 1 << node


@inner
def district_of(chain: np.record, node: int) -> int:
    """The variables that confounding joins to this one."""
    members = fresh = 1 << node
    while fresh:
        fresh = union(chain.linked, fresh) & ~members
        members |= fresh
    return members

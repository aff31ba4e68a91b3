"""Sets of up to 63 variables as bit masks, in compiled code."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ancestral.core.compiled import inlined


@inlined
def lowest(mask: int) -> int:
    return trailing_zeros(mask)  # type: ignore[call-arg]  # numba supplies the first argument


@inlined
def count(mask: int) -> int:
    members = 0
    while mask:
        mask &= mask - 1
        members += 1
    return members


@inlined
def union(masks: np.ndarray, members: int) -> int:
    """The union of the members' masks."""
    joined = 0
    while members:
        joined |= masks[lowest(members)]
        members &= members - 1
    return joined

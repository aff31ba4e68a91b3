"""Which level of a treatment counts as treated, and which level of an outcome as the event."""

import re
from collections.abc import Hashable

from ancestral.core.errors import InputError
from ancestral.core.prose import listed
from ancestral.effects.columns import chosen_level

_ABSENT = re.compile(
    r"(no|n|false|f|0|control|ctrl|placebo|sham|vehicle|none|never|off|absent|negative|baseline"
    r"|low|little|standard|usual care|wt|wild.?type|alive|survived|healthy|pre|before|dmso|saline"
    r"|mock|without|untreated|unexposed|(not?|non|without)[ _-].+)"
)
_NEGATIONS = ("un", "in", "non")
_PRESENT = re.compile(
    r"(yes|y|with|true|t|treated|treatment|intervention|exposed|drug|active|high|dead|died)"
)


def positive_level(levels: tuple[str, ...]) -> int:
    """Of two levels: the one that usual words mark as present, or else the later."""
    first, second = (level.strip().casefold() for level in levels)
    return int(_presence(second, first) >= _presence(first, second))


def _presence(word: str, other: str) -> int:
    """A prefix negates only the other level's word: "uninfected" is absent, "infected" is not."""
    if _ABSENT.fullmatch(word) or any(word == prefix + other for prefix in _NEGATIONS):
        return -1
    return 1 if _PRESENT.fullmatch(word) else 0


def contrast(
    name: Hashable, levels: tuple[str, ...], treated: object, control: object
) -> list[int]:
    """The places of the control level and of the treated level."""
    low, high = (None if v is None else chosen_level(name, levels, v) for v in (control, treated))
    if len(levels) == 2:
        if high is None:
            high = positive_level(levels) if low is None else 1 - low
        low = 1 - high if low is None else low
    if low is None or high is None or low == high:
        raise InputError(
            f"{name!r} has the levels {listed(levels)}. Name the two to compare, as `treated` "
            "and `control`."
        )
    return [low, high]

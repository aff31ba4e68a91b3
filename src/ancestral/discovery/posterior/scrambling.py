"""Hashing and random numbers."""

import numpy as np

from ancestral.core.compiled import inner


@inner
def scrambled(number: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    number = (number ^ (number >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    number = (number ^ (number >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return number ^ (number >> np.uint64(31))


@inner
def hashed(key: int, number: int) -> int:
    return np.int64(scrambled(np.uint64(key ^ number) + np.uint64(0x9E3779B97F4A7C15)))  # type: ignore[return-value]


@inner
def uniform(chain: np.record) -> float:
    """A draw from [0, 1). Each chain has its own stream, whichever thread runs it."""
    chain.random += np.uint64(0x9E3779B97F4A7C15)
    return np.int64(scrambled(chain.random) >> np.uint64(11)) * 2.0**-53


@inner
def below(chain: np.record, limit: int) -> int:
    return int(uniform(chain) * limit)

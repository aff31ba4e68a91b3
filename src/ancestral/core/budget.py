"""What a run may spend: time, cores and other machines."""

import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from numbers import Real

from ancestral.core import clock
from ancestral.core.checks import check_whole
from ancestral.core.errors import InputError

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Show nothing."""


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Budget:
    """A time limit that counts from `started`, and the workers to spend it on."""

    seconds: float = math.inf
    jobs: int = 1
    progress: Progress = no_progress
    executor: Executor | None = None
    started: float = field(default_factory=clock.now)
    cancelled: threading.Event | None = None  # Once set, no work elsewhere is waited for.

    @classmethod
    def of(
        cls,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Progress = no_progress,
        executor: Executor | None = None,
    ) -> "Budget":
        """Check a user's limits. None means no time limit, and every core."""
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise InputError(f"The time limit must be above 0 seconds, not {time_limit!r}.")
        if jobs is not None:
            check_whole("jobs", jobs, 1)
        return cls(float(time_limit or math.inf), int(jobs or core_count()), progress, executor)

    @property
    def remaining(self) -> float:
        return self.started + self.seconds - clock.now()

    @property
    def is_spent(self) -> bool:
        return self.remaining <= 0

"""The time that a run is charged for: all but compilation, which a machine does only once."""

import time

# Seconds of finished compilations, and since when one is under way. Threads read it in one step.
_paused: tuple[float, float | None] = (0.0, None)


def now() -> float:
    """A monotonic clock that stands still during compilation."""
    seconds, since = _paused
    return (time.monotonic() if since is None else since) - seconds


def processor_seconds() -> float:
    return time.process_time() - paused_seconds()


def paused_seconds() -> float:
    seconds, since = _paused
    return seconds if since is None else seconds + time.monotonic() - since


def pause() -> None:
    global _paused
    _paused = _paused[0], time.monotonic()


def resume() -> None:
    global _paused
    _paused = paused_seconds(), None

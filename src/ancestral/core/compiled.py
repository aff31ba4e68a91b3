"""One way to compile hot loops."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from ancestral.core import clock

Decorator = Callable[[Callable[..., Any]], Any]

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from ancestral\.([\w.]+) import", re.MULTILINE)


class _ClockStopper(event.Listener):
    """Compilations nest, but numba lets only one thread compile at a time."""

    depth = 0

    def on_start(self, _: Any) -> None:
        if not self.depth:
            clock.pause()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if not self.depth:
            clock.resume()


event.register("numba:compile", _ClockStopper())


def compiled_with(**options: Any) -> Decorator:
    """A decorator that compiles with numba, releases the GIL and caches the machine code."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            dispatcher: Any = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # Neither the install nor the user's cache folder is writable.
            return numba.njit(**options)(function)
        if hasattr(dispatcher, "_cache"):  # Not with NUMBA_DISABLE_JIT.
            # numba watches only the function's own file, and would run stale code after an upgrade.
            dispatcher._cache._cache_file._source_stamp = _stamp(function.__code__.co_filename)
        return dispatcher

    return decorate


@cache
def _stamp(filename: str) -> bytes:
    """A hash of a source file and of all the package's files that it imports, however deeply."""
    digest, files = hashlib.sha256(), [Path(filename)]
    for file in files:
        source = file.read_bytes()
        digest.update(source)
        for module in _IMPORT.findall(source):
            imported = _PACKAGE / f"{module.decode().replace('.', '/')}.py"
            if imported not in files and imported.exists():
                files.append(imported)
    return digest.digest()


compiled = compiled_with()

# For code that allocates nothing. Without reference counts, records of many arrays are cheap to
# pass. Python may call only an `entry`, which caches the `inner` and `inlined` code with its own.
_INNER: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
entry = compiled_with(_nrt=False)
inner: Decorator = numba.njit(**_INNER)
inlined: Decorator = numba.njit(forceinline=True, **_INNER)

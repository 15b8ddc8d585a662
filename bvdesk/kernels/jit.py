"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import event

from bvdesk.core.assets import cache_folder
from bvdesk.core.cancel import give_way

F = TypeVar("F", bound=Callable[..., Any])

# numba notices a change only in a kernel's own file, not in those it calls, so the folder is keyed by all of them.
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
# Two versions of numba in one folder would overwrite each other's code.
_CACHE = cache_folder() / f"kernels-{_SOURCES.hexdigest()[:12]}-numba-{numba.__version__}"

# Reordering sums lets them vectorise. NaN and infinity keep their meaning, so that a diverged fit is noticed.
_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: F) -> F:
    """An entry point, compiled on its first call and cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        compiled.enable_caching()
    except RuntimeError:  # No writable folder anywhere: compile at each launch.
        pass
    finally:
        numba.config.CACHE_DIR = theirs
    return compiled


def helper(function: F) -> F:
    """A part of a kernel. It may not allocate, which spares it all reference counting."""
    return numba.njit(**_OPTIONS, forceinline=True, _nrt=False, no_cpython_wrapper=True)(function)


def cpu_kind() -> str:
    """What the kernels are compiled for, in LLVM's words. It decides how their sums are ordered and rounded."""
    return numba.config.CPU_NAME or get_host_cpu_name()


class _Compiles(event.Listener):
    depth = 0

    def on_start(self, _event: object) -> None:
        self.depth += 1

    def on_end(self, _event: object) -> None:
        self.depth -= 1


class _Passes(event.Listener):
    """The compiler is Python too, and takes seconds."""

    def on_start(self, _event: object) -> None:
        give_way()

    def on_end(self, _event: object) -> None:
        pass


event.register("numba:run_pass", _Passes())
_compiles = _Compiles()
event.register("numba:compile", _compiles)


def compiling() -> bool:
    """Whether some thread is compiling a kernel, as opposed to loading or running one."""
    return _compiles.depth > 0

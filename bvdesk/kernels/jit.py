"""How kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import event

from bvdesk.core.cancel import give_way
from bvdesk.kernels.cache import KernelCache, adopt_shipped_cpu

F = TypeVar("F", bound=Callable[..., Any])

SHIPPED_KERNELS = adopt_shipped_cpu()

# Reordering sums lets them vectorise. NaN and infinity keep their meaning, so that a diverged fit is noticed.
_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: F) -> F:
    """An entry point, compiled on its first call and cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = KernelCache(function, SHIPPED_KERNELS)
    return compiled


def helper(function: F) -> F:
    """A part of a kernel. It may not allocate, which spares it all reference counting."""
    return numba.njit(**_OPTIONS, forceinline=True, _nrt=False, no_cpython_wrapper=True)(function)


def cpu_kind() -> str:
    """What the kernels are compiled for, in LLVM's words. It decides how their sums are ordered and rounded."""
    return numba.config.CPU_NAME or get_host_cpu_name()


class _Compiles(event.Listener):
    depth = count = 0

    def on_start(self, _event: object) -> None:
        self.depth += 1
        self.count += 1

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


def has_compiled() -> bool:
    """Whether this process has had to compile anything."""
    return _compiles.count > 0

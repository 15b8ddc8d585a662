"""How kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import event
from numba.core.codegen import get_host_cpu_features

from bvdesk.core.cancel import allow_pause
from bvdesk.kernels.cache import KernelCache, adopt_shipped_cpu
from bvdesk.kernels.compilations import COUNTS

F = TypeVar("F", bound=Callable[..., Any])

SHIPPED_KERNELS = adopt_shipped_cpu()
HAS_AVX_512 = "+avx512f" in (
    get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
)

# Reordering sums lets them vectorise. NaN and infinity keep their meaning, so that a diverged fit is noticed.
_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: F) -> F:
    """Mark an entry point, which is compiled on its first call and cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = KernelCache(function, SHIPPED_KERNELS)
    return compiled


def helper(function: F) -> F:
    """Mark a part of a kernel, which is inlined. It may not allocate, which spares it all reference counting."""
    return numba.njit(**_OPTIONS, forceinline=True, _nrt=False, no_cpython_wrapper=True)(function)


def view_helper(function: F) -> F:
    """Mark a helper that returns a view of an array. Only as source code, pasted into its caller, may it do so."""
    return numba.njit(**_OPTIONS, inline="always")(function)


def cpu_kind() -> str:
    """Return LLVM's name of the CPU that kernels are compiled for. It decides how their sums are ordered and rounded."""
    return numba.config.CPU_NAME or get_host_cpu_name()


class _CompileCounter(event.Listener):
    def on_start(self, _event: object) -> None:
        COUNTS.started += 1

    def on_end(self, _event: object) -> None:
        COUNTS.ended += 1


class _PassListener(event.Listener):
    """A listener that gives way to the window before each compiler pass: the compiler is Python too, and takes seconds."""

    def on_start(self, _event: object) -> None:
        allow_pause()

    def on_end(self, _event: object) -> None:
        pass


event.register("numba:run_pass", _PassListener())
event.register("numba:compile", _CompileCounter())

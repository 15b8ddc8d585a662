"""The numba core: arrays in, arrays out. Every call is short and releases the GIL.

Most kernels write their results into arrays that the caller passes in. `jit` says how they are compiled, `cache` where the
compiled code is stored, and `lanes` adds a SIMD vector type. `products` multiplies matrices for both trainers of networks,
and `elementary` has a cosine and an exponential.
Every other module is one algorithm, or a part of `backprop`: `activations`, `binary`, `convolution`, `copying` and
`optimizers`.

A change to any file here makes every kernel compile again.

Other folders write `from bvdesk.kernels import cart`, and then `cart.grow` inside a function. The module is loaded at
that first use, so work that calls no kernel does not wait for numba.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class _DeferredModule(ModuleType):
    """A stand-in that imports its module when an attribute is read. importlib's LazyLoader is not safe for threads."""

    def __getattr__(self, attribute: str) -> Any:
        return getattr(_load(self.__name__), attribute)


@cache
def _load(name: str) -> ModuleType:
    import_module("numba")  # first, since threads that enter a package by different modules can deadlock
    return import_module(name)


def __getattr__(name: str) -> ModuleType:
    if find_spec(f"{__name__}.{name}") is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _DeferredModule(f"{__name__}.{name}")

"""bvdesk: a laboratory for the bias/variance dilemma."""

from importlib import import_module
from typing import TYPE_CHECKING

from bvdesk.core.errors import InputError
from bvdesk.version import __version__

if TYPE_CHECKING:
    from bvdesk.api import Result, Terms, decompose, diagnose, load, presets, run

__all__ = ["InputError", "Result", "Terms", "__version__", "decompose", "diagnose", "load", "presets", "run"]


def __getattr__(name: str) -> object:
    # Late, so that `bvdesk --help` does not wait for numba.
    if name in __all__:
        return getattr(import_module("bvdesk.api"), name)
    raise AttributeError(f"module 'bvdesk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

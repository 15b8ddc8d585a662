"""The count of this process's compilations, which `jit` keeps. It can be read without loading numba."""

from dataclasses import dataclass


@dataclass
class CompilationCounts:
    """How many compilations have started, and how many of those have ended."""

    started: int = 0
    ended: int = 0


COUNTS = CompilationCounts()


def is_compiling() -> bool:
    """Say whether some thread is compiling a kernel, as opposed to loading or running one."""
    return COUNTS.started > COUNTS.ended


def has_compiled() -> bool:
    """Say whether this process has had to compile anything."""
    return COUNTS.started > 0

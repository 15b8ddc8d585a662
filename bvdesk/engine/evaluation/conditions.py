"""The conditions that fits run under. They hold only while some run is going."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from bvdesk.engine.results.notices import FitProblem, Trouble

_lock = Lock()
_undo = ExitStack()
_users = 0
_collected: ContextVar[dict[FitProblem, None] | None] = ContextVar("warnings", default=None)


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (scipy has a BLAS of its own, which must be loaded to be found)

    return ThreadpoolController()


@contextmanager
def fitting_conditions() -> Iterator[None]:
    """One BLAS thread, since more inside worker threads cost 20 times or more; and warnings routed to `collecting_warnings`.

    Both are global and runs may overlap, so the first to start sets them, and the last to end puts them back.
    """
    global _users
    with _lock:
        if not _users:
            _undo.enter_context(_libraries().limit(limits=1, user_api="blas"))
            _undo.enter_context(warnings.catch_warnings(action="always", category=UserWarning))
            warnings.showwarning = _routed(warnings.showwarning)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _undo.close()


@contextmanager
def task_conditions() -> Iterator[None]:
    """What a task runs under, in whatever thread or process. Overflow shows as a failed fit."""
    with fitting_conditions(), np.errstate(all="ignore"):
        yield


@contextmanager
def collecting_warnings() -> Iterator[dict[FitProblem, None]]:
    """Collects this thread's warnings, each once."""
    collected: dict[FitProblem, None] = {}
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def _routed(usual: Any) -> Any:
    def show(message: Any, category: type[Warning], *rest: Any, **named: Any) -> None:
        collected = _collected.get()
        if collected is None:
            usual(message, category, *rest, **named)
        elif "Convergence" in category.__name__:
            collected[FitProblem(Trouble.NOT_CONVERGED)] = None
        elif issubclass(category, UserWarning):
            first_sentence = str(message).strip().split("\n")[0].split(". ")[0].rstrip(".")
            collected[FitProblem(Trouble.WARNED, first_sentence[:120])] = None

    return show

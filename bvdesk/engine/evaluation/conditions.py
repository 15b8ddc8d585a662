"""The conditions that fits run under. They hold only while some run is going."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any

import numpy as np

from bvdesk.engine.results.notices import FitProblem, Trouble
from bvdesk.learners.threads import count_modules, one_thread_in_process

MAX_WARNING_LENGTH = 120  # characters of a warning that are kept
# scikit-learn's searches empty the warning filters for a moment. One on another thread then takes that for a misuse.
FALSE_ALARM = "`sklearn.utils.parallel.delayed` should be used with"

_lock = Lock()
_undo = ExitStack()
_n_users = 0
_n_modules = 0  # that had been imported when the threads were last limited
_collected: ContextVar[dict[FitProblem, None] | None] = ContextVar("warnings", default=None)


@contextmanager
def fitting_conditions() -> Iterator[None]:
    """Hold BLAS and LightGBM to one thread, and route warnings to `collecting_warnings`.

    More BLAS threads inside worker threads cost 20 times or more.
    Both settings are global and runs may overlap, so the first to start sets them, and the last to end puts them back.
    """
    global _n_users, _n_modules
    with _lock:
        if not _n_users or _n_modules != count_modules():  # a model may import its library in the middle of a run
            _undo.enter_context(one_thread_in_process())
            _n_modules = count_modules()
        if not _n_users:
            _undo.enter_context(warnings.catch_warnings(action="always", category=UserWarning))
            warnings.showwarning = _route_warnings(warnings.showwarning)
        _n_users += 1
    try:
        yield
    finally:
        with _lock:
            _n_users -= 1
            if not _n_users:
                _undo.close()


@contextmanager
def task_conditions() -> Iterator[None]:
    """Add to `fitting_conditions` that overflow is silent in this thread. It shows as a failed fit instead."""
    with fitting_conditions(), np.errstate(all="ignore"):
        yield


@contextmanager
def collecting_warnings() -> Iterator[dict[FitProblem, None]]:
    """Collect this thread's warnings, each once."""
    collected: dict[FitProblem, None] = {}
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def _route_warnings(default_show: Any) -> Any:
    """Wrap `warnings.showwarning`, so that a thread which collects its warnings does not print them."""

    def show(message: Any, category: type[Warning], *args: Any, **kwargs: Any) -> None:
        collected = _collected.get()
        if collected is None:
            default_show(message, category, *args, **kwargs)
        elif "Convergence" in category.__name__:  # by name, since each library has a class of its own
            collected[FitProblem(Trouble.NOT_CONVERGED)] = None
        elif issubclass(category, UserWarning) and not str(message).startswith(FALSE_ALARM):
            first_sentence = str(message).strip().split("\n")[0].split(". ")[0].rstrip(".")
            collected[FitProblem(Trouble.WARNED, first_sentence[:MAX_WARNING_LENGTH])] = None

    return show

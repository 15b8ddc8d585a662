"""Worker processes that are ready before they are needed, and stay between a Python caller's runs.

A fit to a small table is mostly Python, so threads would only take turns at it.
"""

import io
import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from threading import Thread, Timer
from types import FunctionType
from typing import Any, Self

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.evaluation.planning import evaluation_for
from bvdesk.engine.execution.machine import free_bytes, usable_cores
from bvdesk.engine.execution.memory import PROCESS_BYTES, Processes, workers_that_fit
from bvdesk.engine.execution.workers import WorkerPool
from bvdesk.engine.losses.decompositions import decisions
from bvdesk.engine.study.study import Study
from bvdesk.learners.adapter import load_scikit_learn

STARTED_AHEAD = 4  # workers, at most
IDLE_SECONDS = 300  # after which the workers give their memory back
_STANDARD = sys.stdlib_module_names - {"unittest"}  # whose mocks are the caller's
LIBRARIES = {
    "bvdesk",
    "sklearn",
    "lightgbm",
    "xgboost",
    "numpy",
    "scipy",
    "pandas",
    "pydantic",
    "pydantic_core",
    *_STANDARD,
}


class WarmPool(WorkerPool):
    """Nobody waits for its workers to start, which takes seconds: until they are ready, tasks are done in this process."""

    def __init__(self) -> None:
        super().__init__()
        self._starting: list[Thread] = []
        self._can_start = True  # not so in a program that embeds Python
        self._closing = Timer(IDLE_SECONDS, self.close)

    @property
    def is_starting(self) -> bool:
        return any(thread.is_alive() for thread in self._starting)

    @contextmanager
    def in_use(self, workers: int) -> Iterator[Self]:
        self._closing.cancel()
        if self._can_start and not self.is_starting and self.idle < workers:
            self._starting = [Thread(target=self._start_worker, daemon=True) for _ in range(workers - self.idle)]
            for thread in self._starting:
                thread.start()
        try:
            yield self
        finally:
            self._closing.cancel()
            self._closing = Timer(IDLE_SECONDS, self.close)
            self._closing.daemon = True
            self._closing.start()

    def share(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        in_worker = super().share(function)
        return lambda task: (in_worker if self._can_start and not self.is_starting else function)(task)

    def _start_worker(self) -> None:
        try:
            self.add_worker(_load_libraries)
        except (InputError, OSError):
            self._can_start = False


def start_ahead(pool: WorkerPool) -> None:
    """For a diagnosis that is likely to come. It does not wait for the workers, and leaves most of the memory free."""
    wanted = min(usable_cores(), STARTED_AHEAD, free_bytes() // (4 * PROCESS_BYTES))
    for _ in range(wanted - pool.idle):
        pool.add_worker(_load_libraries, wait=False)


def _load_libraries() -> None:
    load_scikit_learn()
    with task_conditions():
        decisions(np.zeros((1, 1)))  # the first kernel takes long to load


@cache
def pool_of(_process: int) -> WarmPool:
    """A forked process cannot use its parent's workers."""
    return WarmPool()


def warm_pool(study: Study, workers: int | None) -> AbstractContextManager[WorkerPool | None]:
    """For the length of one run. It gives None if the study is better run on threads."""
    if multiprocessing.parent_process() or not suits_processes(study):
        return nullcontext()
    pool = pool_of(os.getpid())
    fitting = workers_that_fit(study, usable_cores(), Processes(pool.idle))
    count = fitting if workers is None else workers
    return pool.in_use(count) if isinstance(count, int) and 1 < count <= fitting else nullcontext()


def suits_processes(study: Study) -> bool:
    """A caller's own code stays in the caller's process, where its prints, breakpoints and side effects belong."""
    if not all(evaluation_for(dataset).is_faster_in_processes(dataset) for dataset in study.datasets):
        return False
    try:
        _LibrariesOnly(io.BytesIO()).dump([s.learner for s in study.series])
    except Exception:  # an object may refuse to be pickled in any way
        return False
    return True


class _LibrariesOnly(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        """Classes and functions travel by name, so a worker would not see a method that the caller has patched."""
        if isinstance(part, type):
            methods = [each for base in part.__mro__ for each in vars(base).values() if callable(each)]
            modules = {part.__module__, *map(_home_of, methods)}
        else:
            modules = {_home_of(part)} if isinstance(part, FunctionType) else set()
        if not {module.partition(".")[0] for module in modules} <= LIBRARIES:
            raise pickle.PicklingError(f"{part} is not all a library's")
        return NotImplemented


def _home_of(code: Any) -> str:
    """A wrapper may have copied its `__module__` from what it wraps."""
    if isinstance(code, FunctionType):
        return code.__globals__.get("__name__", "builtins")
    return "builtins" if type(code).__module__.startswith("_cython") else type(code).__module__

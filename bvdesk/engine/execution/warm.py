"""Worker processes that are ready before they are needed, and stay between a Python caller's runs.

They serve evaluations whose fits are mostly Python, at which threads would only take turns.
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
from bvdesk.engine.evaluation.planning import evaluation_class
from bvdesk.engine.execution.machine import free_bytes, usable_cores
from bvdesk.engine.execution.memory import PROCESS_BYTES, Processes, workers_that_fit
from bvdesk.engine.execution.workers import WorkerPool
from bvdesk.engine.losses.decompositions import decision_shares
from bvdesk.engine.study.study import Study
from bvdesk.learners.adapter import load_scikit_learn

MAX_STARTED_AHEAD = 4  # workers
MAX_SHARE_AHEAD = 0.25  # of the free memory, that those may take
IDLE_SECONDS = 300  # after which the workers give their memory back
_STANDARD_MODULES = sys.stdlib_module_names - {"unittest"}  # whose mocks are the caller's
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
    *_STANDARD_MODULES,
}


class WarmPool(WorkerPool):
    """A pool that nobody waits for. Its workers take seconds to start, and until then tasks are done in this process."""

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
        """Start any workers that are missing, and keep them until some time after the block."""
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

        def call(task: Any) -> Any:
            is_ready = self._can_start and not self.is_starting
            return in_worker(task) if is_ready else function(task)

        return call

    def _start_worker(self) -> None:
        try:
            self.add_worker(_load_libraries)
        except (InputError, OSError):
            self._can_start = False


def start_ahead(pool: WorkerPool) -> None:
    """Start workers for a run that is likely to come, without waiting for them."""
    wanted = min(usable_cores(), MAX_STARTED_AHEAD, int(MAX_SHARE_AHEAD * free_bytes() / PROCESS_BYTES))
    for _ in range(wanted - pool.idle):
        pool.add_worker(_load_libraries, wait=False)


def _load_libraries() -> None:
    load_scikit_learn()
    with task_conditions():
        decision_shares(np.zeros((1, 1)))  # the first kernel takes long to load


@cache
def pool_of_process(_pid: int) -> WarmPool:
    """Return the process's one pool. A forked process cannot use its parent's workers."""
    return WarmPool()


def warm_pool(study: Study, workers: int | None) -> AbstractContextManager[WorkerPool | None]:
    """Provide the pool for the length of one run, or None if the study is better run on threads."""
    if multiprocessing.parent_process() or not suits_processes(study):
        return nullcontext()
    pool = pool_of_process(os.getpid())
    n_fitting = workers_that_fit(study, usable_cores(), Processes(pool.idle))
    count = n_fitting if workers is None else workers
    return pool.in_use(count) if isinstance(count, int) and 1 < count <= n_fitting else nullcontext()


def suits_processes(study: Study) -> bool:
    """Tell whether a study gains by processes, and holds none of the caller's own code.

    That code stays in the caller's process, where its prints, breakpoints and side effects belong.
    """
    if not all(evaluation_class(dataset).is_faster_in_processes(dataset) for dataset in study.datasets):
        return False
    try:
        _LibraryPickler(io.BytesIO()).dump([series.learner for series in study.series])
    except Exception:  # an object may refuse to be pickled in any way
        return False
    return True


class _LibraryPickler(pickle.Pickler):
    """A pickler that refuses any class or function which is not wholly a known library's.

    Those travel by name, so a worker would not see a method that the caller has patched.
    """

    def reducer_override(self, obj: Any) -> Any:
        modules = set()
        if isinstance(obj, type):
            methods = [member for base in obj.__mro__ for member in vars(base).values() if callable(member)]
            modules = {obj.__module__, *map(_defining_module, methods)}
        elif isinstance(obj, FunctionType):
            modules = {_defining_module(obj)}
        packages = {module.partition(".")[0] for module in modules}
        if not packages <= LIBRARIES:
            raise pickle.PicklingError(f"{obj} is not all a library's")
        return NotImplemented


def _defining_module(method: Any) -> str:
    """Name the module in which a callable was written. A wrapper may have copied `__module__` from what it wraps."""
    if isinstance(method, FunctionType):
        return method.__globals__.get("__name__", "builtins")
    module = type(method).__module__
    return "builtins" if module.startswith("_cython") else module

"""Worker processes that stay between a Python caller's runs.

A fit to a small table is mostly Python, so threads would only take turns at it.
"""

import io
import multiprocessing
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from threading import Thread, Timer
from types import FunctionType
from typing import Any, Self

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.data.tables.dataset import SMALL_TABLE, Table
from bvdesk.decomposition.losses import decisions
from bvdesk.evaluation.protocol import isolated
from bvdesk.execution.machine import usable_cores
from bvdesk.execution.memory import Processes, workers_that_fit
from bvdesk.execution.workers import WorkerPool
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.study.study import Study

IDLE_SECONDS = 300  # after which the workers give their memory back
LIBRARIES = ("bvdesk", "sklearn", "lightgbm", "xgboost", "numpy", "scipy", "pandas", "builtins", "copyreg", "datetime")


class WarmPool(WorkerPool):
    """Nobody waits for its workers to start, which takes seconds: until they are ready, tasks are done in this process."""

    def __init__(self) -> None:
        super().__init__()
        self._starting: list[Thread] = []
        self._closing: Timer | None = None

    @property
    def is_starting(self) -> bool:
        return any(thread.is_alive() for thread in self._starting)

    @contextmanager
    def in_use(self, workers: int) -> Iterator[Self]:
        if not (self.idle or self.is_starting):
            self._starting = [Thread(target=self._start_worker, daemon=True) for _ in range(workers)]
            for thread in self._starting:
                thread.start()
        try:
            yield self
        finally:
            if self._closing:
                self._closing.cancel()
            self._closing = Timer(IDLE_SECONDS, self.close)
            self._closing.daemon = True
            self._closing.start()

    def share(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        in_worker = super().share(function)
        return lambda task: (function if self.is_starting else in_worker)(task)

    def _start_worker(self) -> None:
        with suppress(InputError):  # it was ended, along with this process
            super().share(_load_libraries)(None)


def _load_libraries(_task: None) -> None:
    load_scikit_learn()
    with isolated():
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
    if not all(isinstance(each.dataset, Table) and len(each.dataset.frame) <= SMALL_TABLE for each in study.series):
        return False
    try:
        _LibrariesOnly(io.BytesIO()).dump([s.learner for s in study.series])
    except Exception:  # an object may refuse to be pickled in any way
        return False
    return True


class _LibrariesOnly(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType) and part.__module__.partition(".")[0] not in LIBRARIES:
            raise pickle.PicklingError(f"{part} is not a library's")
        return NotImplemented

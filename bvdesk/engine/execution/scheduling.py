"""Handing tasks to threads, worker processes or an executor. Outcomes come back in task order, whoever finishes first."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache, partial
from threading import Event, Semaphore
from typing import Any, TypeVar

from bvdesk.core.cancel import cancellable, inherit_stops, wait_for_result
from bvdesk.core.workers import WorkerPool
from bvdesk.engine.execution.cluster import share_with_executor
from bvdesk.engine.execution.memory import TASKS_AHEAD

T = TypeVar("T")

QUICK_SECONDS = 0.025  # a library's fits that take less are mostly Python, and slower on two threads than on one


class Scheduler:
    """Does the tasks of one run. `open_scheduler` makes it.

    Attributes
    ----------
    cpus : set of str
        The kinds of CPU that the executor's tasks have run on. Empty without an executor.
    """

    def __init__(self, workers: int, threads: Executor | None, pool: WorkerPool | None, executor: Any) -> None:
        self.cpus: set[str] = set()
        self._workers = workers
        self._threads = threads
        self._executor = executor
        self._turns = Semaphore(workers)  # `threads` may hold more threads than there is memory for
        self._all_were_quick = True
        # A function that is mapped again is not sent again.
        self._share_with_pool = lru_cache(1)(pool.share) if pool else None
        self._share_with_executor = lru_cache(1)(partial(share_with_executor, executor))

    def call_locally(self, calls: Iterable[Callable[[], Any]]) -> Iterator[Any]:
        """Make each call from this process, where it can fill this process's caches, and yield the results in order."""
        return _results_in_order(map(self._submit_locally, calls), self._workers)

    def map(
        self, function: Callable[[T], Any], tasks: Iterable[T], needs_process: Callable[[T], bool] | None
    ) -> Iterator[Any]:
        """Apply `function` to each task: on the executor if there is one, and otherwise on this computer.

        Parameters
        ----------
        function : callable
            Holds the data. A worker of the pool or of a dask cluster is sent it once.
        tasks : iterable
            Small descriptions of the work. Only a few are taken ahead of the outcome that is awaited.
        needs_process : callable or None
            Tells whether a task cannot be interrupted, and so goes to the pool if there is one. None if no task does.

        Yields
        ------
        object
            The outcome of each task, in their order.
        """
        if self._executor is not None:
            return self._map_on_executor(function, tasks)
        calls = (partial(function, task) for task in tasks)
        if needs_process is None:
            return self.call_locally(calls)
        if self._share_with_pool is None:
            return _results_in_order(map(self._submit_alone_if_quick, calls), self._workers)
        in_process = self._share_with_pool(function)
        return self.call_locally(partial(in_process if needs_process(task) else function, task) for task in tasks)

    def _map_on_executor(self, function: Callable[[T], Any], tasks: Iterable[T]) -> Iterator[Any]:
        remote = self._share_with_executor(function)
        for reply in _results_in_order(map(remote.submit, tasks), remote.n_workers):
            self.cpus.add(reply.cpu)
            yield reply.outcome

    def _submit_locally(self, call: Callable[[], Any]) -> Future[Any]:
        if self._threads:
            return self._threads.submit(self._call_in_turn, inherit_stops(call))
        future: Future[Any] = Future()
        future.set_result(call())
        return future

    def _submit_alone_if_quick(self, call: Callable[[], Any]) -> Future[Any]:
        """Let a call finish before the next one starts, until one of the run's calls takes long."""
        future = self._submit_locally(call)
        if self._all_were_quick:
            self._all_were_quick = bool(wait([future], QUICK_SECONDS).done)
        return future

    def _call_in_turn(self, call: Callable[[], Any]) -> Any:
        with self._turns:
            return call()


@contextmanager
def open_scheduler(
    workers: int, threads: Executor | None = None, pool: WorkerPool | None = None, executor: Any = None
) -> Iterator[Scheduler]:
    """Provide a scheduler for the length of one run. Its tasks are cancelled when the block ends.

    Parameters
    ----------
    workers : int
        How many tasks may run at once on this computer.
    threads : Executor, optional
        Stands in for a pool of `workers` threads.
    pool : WorkerPool, optional
        Takes the tasks that cannot be interrupted.
    executor : dask Client or Executor, optional
        Takes all the tasks of `Scheduler.map`.
    """
    stop = Event()
    default_threads = ThreadPoolExecutor(workers, "bvdesk")
    if threads is None and workers > 1:
        threads = default_threads
    try:
        with cancellable(stop):
            yield Scheduler(workers, threads, pool, executor)
    finally:
        stop.set()  # whatever is still queued or running is no longer wanted
        # Tasks hold the limit on BLAS, so none may outlive the run, unless the user will not wait.
        default_threads.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)


def _results_in_order(futures: Iterable[Future[Any]], n_workers: int) -> Iterator[Any]:
    """Yield the futures' results. Only a few are taken ahead of the one awaited, so results cannot pile up."""
    waiting: deque[Future[Any]] = deque()
    for future in futures:
        waiting.append(future)
        while waiting and (len(waiting) >= TASKS_AHEAD * n_workers or waiting[0].done()):
            yield wait_for_result(waiting.popleft())
    while waiting:
        yield wait_for_result(waiting.popleft())

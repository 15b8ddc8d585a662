"""Deciding where and when a run's tasks are done. Outcomes come back in task order, whoever finishes first."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Event, Semaphore
from typing import Any, Generic, TypeVar

from bvdesk.core.cancel import awaited, cancellable, handed_on
from bvdesk.engine.execution.cluster import share_with
from bvdesk.engine.execution.memory import TASKS_AHEAD
from bvdesk.engine.execution.workers import WorkerPool

Task = TypeVar("Task")

SETTLING = 0.2  # seconds of work before the pace is trusted


@dataclass(frozen=True)
class Finished(Generic[Task]):
    """One task's outcome, and how far the work has come with it."""

    task: Task
    outcome: Any
    done: int  # tasks, this one included
    count: int  # of all tasks
    pace: float | None  # seconds for a task; None until that is known

    @property
    def share(self) -> float:
        return self.done / self.count

    def seconds_left(self, to_follow: float = 0) -> float | None:
        """`to_follow` is the work that comes after all these tasks, as a multiple of theirs."""
        return None if self.pace is None else self.pace * (self.count * (1 + to_follow) - self.done)


class Scheduler:
    """Does the tasks of one run. Made by `scheduling`.

    Attributes
    ----------
    cpus : set of str
        The kinds of CPU that the executor's tasks have run on. Empty without an executor.
    """

    def __init__(self, workers: int, threads: Executor | None, pool: WorkerPool | None, executor: Any) -> None:
        self.cpus: set[str] = set()
        self._workers, self._threads, self._executor = workers, threads, executor
        self._turns = Semaphore(workers)  # `threads` may hold more threads than there is memory for
        # A function that is mapped again is not sent again.
        self._in_pool = lru_cache(1)(pool.share) if pool else None
        self._on_executor = lru_cache(1)(partial(share_with, executor))

    def call_here(self, chunks: Sequence[Callable[[], Any]]) -> Iterator[Finished[Callable[[], Any]]]:
        """Call each chunk in this process, where it can fill this process's caches."""
        futures = map(self._submit_here, chunks)
        return _paced(chunks, _in_order(futures, self._workers), len(chunks))

    def map(
        self,
        function: Callable[[Task], Any],
        tasks: Callable[[], Iterable[Task]],
        needs_process: Callable[[Task], bool],
    ) -> Iterator[Finished[Task]]:
        """Apply `function` to each task: on the executor if there is one, and otherwise on this computer.

        Parameters
        ----------
        function : callable
            Holds the data. A worker of the pool or of a dask cluster is sent it once.
        tasks : callable
            Lists small descriptions of the work, afresh at each call, so that they need not all be held at once.
        needs_process : callable
            Whether a task cannot be interrupted, and so goes to the pool if there is one.

        Yields
        ------
        Finished
            One for each task, in their order.
        """
        if self._executor is not None:
            outcomes = self._from_executor(function, tasks())
        else:
            in_process = self._in_pool(function) if self._in_pool and any(map(needs_process, tasks())) else function
            calls = (partial(in_process if needs_process(task) else function, task) for task in tasks())
            outcomes = _in_order(map(self._submit_here, calls), self._workers)
        return _paced(tasks(), outcomes, count=sum(1 for _ in tasks()))

    def _from_executor(self, function: Callable[[Task], Any], tasks: Iterable[Task]) -> Iterator[Any]:
        remote = self._on_executor(function)
        for delivery in _in_order(map(remote.submit, tasks), remote.width):
            self.cpus.add(delivery.cpu)
            yield delivery.outcome

    def _submit_here(self, work: Callable[[], Any]) -> Future[Any]:
        if self._threads:
            return self._threads.submit(self._in_turn, handed_on(work))
        future: Future[Any] = Future()
        future.set_result(work())
        return future

    def _in_turn(self, work: Callable[[], Any]) -> Any:
        with self._turns:
            return work()


@contextmanager
def scheduling(
    stop: Event, workers: int, threads: Executor | None = None, pool: WorkerPool | None = None, executor: Any = None
) -> Iterator[Scheduler]:
    """A scheduler for the length of one run.

    Parameters
    ----------
    stop : Event
        Setting it raises Cancelled in the block and ends its tasks. It is set when the block ends.
    workers : int
        How many tasks may run at once on this computer.
    threads : Executor, optional
        Stands in for a pool of `workers` threads.
    pool : WorkerPool, optional
        Takes the tasks that cannot be interrupted.
    executor : dask Client or Executor, optional
        Takes all the tasks of `Scheduler.map`.
    """
    own_threads = ThreadPoolExecutor(workers, "bvdesk")
    try:
        with cancellable(stop):
            yield Scheduler(workers, threads or (own_threads if workers > 1 else None), pool, executor)
    finally:
        stop.set()  # whatever is still queued or running is no longer wanted
        # Tasks hold the limit on BLAS, so none may outlive the run, unless the user will not wait.
        own_threads.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)


def _in_order(futures: Iterable[Future[Any]], width: int) -> Iterator[Any]:
    """Only a few tasks run ahead of the one awaited, so waiting outcomes cannot pile up."""
    waiting: deque[Future[Any]] = deque()
    for future in futures:
        waiting.append(future)
        while waiting and (len(waiting) >= TASKS_AHEAD * width or waiting[0].done()):
            yield awaited(waiting.popleft())
    while waiting:
        yield awaited(waiting.popleft())


def _paced(tasks: Iterable[Task], outcomes: Iterator[Any], count: int) -> Iterator[Finished[Task]]:
    """The first task may have waited for the compiler, so the pace is taken from its end."""
    first_ended = 0.0
    for done, (task, outcome) in enumerate(zip(tasks, outcomes, strict=True), 1):
        now = time.monotonic()
        if done == 1:
            first_ended = now
        elapsed = now - first_ended
        yield Finished(task, outcome, done, count, elapsed / (done - 1) if elapsed > SETTLING else None)

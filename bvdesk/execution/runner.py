"""Running a study on any executor. Outcomes are folded in task order, so the number of workers cannot change a bit."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from threading import Event, Semaphore
from typing import Any

from bvdesk.core.cancel import Cancelled, cancellable, current_stop
from bvdesk.core.errors import FitError, SettingError
from bvdesk.core.settings import shown
from bvdesk.evaluation.conditions import fitting_conditions
from bvdesk.evaluation.held_out.rounds import TableJob
from bvdesk.evaluation.held_out.tally import RoundTally
from bvdesk.evaluation.known_truth.replicates import RAISED, Job, run_task
from bvdesk.evaluation.known_truth.tally import Tally
from bvdesk.evaluation.planning import plan
from bvdesk.execution.machine import usable_cores
from bvdesk.execution.memory import TASKS_AHEAD, Processes, check_memory, workers_that_fit
from bvdesk.execution.remote import Children, Delivery, submitter, width_of
from bvdesk.results.result import MIXED_CPUS, Result
from bvdesk.study.study import Study

MOST_WORKERS = 256  # unless there are more cores than that
PARTIAL_INTERVAL = 0.2  # seconds between partial results, at the least
PARTIAL_SHARE = 0.1  # of the run's time that making them may take


@dataclass(frozen=True)
class Progress:
    text: str
    share: float
    seconds_left: float | None

    def __str__(self) -> str:
        if self.seconds_left is None:
            return self.text
        seconds = max(1, round(self.seconds_left))
        return f"{self.text}, {f'{seconds} s' if seconds < 120 else f'{round(seconds / 60)} min'} left"


class Run:
    """One run of a study. `execute` blocks, and any other thread may call `stop`."""

    def __init__(
        self,
        study: Study,
        on_progress: Callable[[Progress], None] | None = None,
        on_partial: Callable[[Result], None] | None = None,
        children: Children | None = None,  # to take the fits that cannot be interrupted
    ) -> None:
        self.study, self._on_progress, self._on_partial, self._children = study, on_progress, on_partial, children
        self._stop = Event()
        self._cpus: set[str] = set()  # the kinds that an executor's tasks ran on

    def stop(self) -> None:
        self._stop.set()
        if self._children:
            self._children.interrupt(self._stop)

    def execute(self, workers: int | None = None, threads: Executor | None = None, executor: Any = None) -> Result:
        """Raises Cancelled if stopped. `threads` stands in for a pool of `workers` threads; `executor` is elsewhere."""
        self.study.check_ready()
        workers = self._workers = self._count_workers(workers, executor)
        self._outer_stop = current_stop()
        self._turns = Semaphore(workers)  # `threads` may hold more threads than there is memory for
        own = ThreadPoolExecutor(workers, "bvdesk")
        self._threads = threads or (own if workers > 1 else None)
        try:
            with fitting_conditions():
                return cancellable(self._stop, partial(self._execute, executor))
        finally:
            self.stop()  # whatever is still queued or running is no longer wanted
            # Tasks hold the limit on BLAS, so none may outlive the run, unless the user will not wait.
            own.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)

    def _count_workers(self, asked: int | None, executor: Any) -> int:
        """By default one for each core, or as many as fit in memory. Refuses a run that would not fit."""
        cores = usable_cores()
        processes = Processes(self._children.idle) if self._children and self.study.bias_includes_noise else None
        workers = workers_that_fit(self.study, cores, processes) if asked is None else asked
        most = max(MOST_WORKERS, cores)
        if isinstance(workers, bool) or not hasattr(workers, "__index__") or not 1 <= workers <= most:
            raise SettingError("workers", f"must be a whole number from 1 to {most}, not {shown(workers)}.")
        check_memory(self.study, workers, processes)
        if isinstance(executor, ProcessPoolExecutor):
            check_memory(self.study, width_of(executor), Processes(len(executor._processes or ())))
        return workers

    def _execute(self, executor: Any) -> Result:
        tallies = plan(self.study)
        jobs: list[Job] = [tally.job for tally in tallies]
        for job in jobs:
            chunks = job.pending()
            for done, left, _ in self._paced(self._in_order(map(self._locally, chunks), self._workers), len(chunks)):
                self._report(f"Measuring distances, {100 * done // len(chunks)}%", done / len(chunks), left)

        submit, width = (
            submitter(executor, jobs) if executor is not None else (partial(self._submit, jobs), self._workers)
        )
        replicates, unit = self.study.options.replicates, "rounds" if isinstance(jobs[0], TableJob) else "replicates"

        def tasks() -> Iterator[tuple[int, int, int]]:
            return (
                (n, m, task) for m in range(replicates) for n, job in enumerate(jobs) for task in range(job.tasks_in(m))
            )

        count, due = sum(1 for _ in tasks()), 0.0
        outcomes = self._paced(self._in_order((submit(*task) for task in tasks()), width), count)
        for (number, replicate, task), (done, left, outcome) in zip(tasks(), outcomes, strict=True):
            if isinstance(outcome, Delivery):
                self._cpus.add(outcome.cpu)
                outcome = outcome.outcome
            tallies[number].add(outcome)
            ended = number == len(jobs) - 1 and task == jobs[number].tasks_in(replicate) - 1
            self._report(f"{replicate + ended} of {replicates} {unit}", done / count, left)
            if ended and self._on_partial and done < count and (now := time.monotonic()) >= due:
                self._on_partial(self._result(tallies, replicate + 1))
                due = now + max(PARTIAL_INTERVAL, (time.monotonic() - now) / PARTIAL_SHARE)
        result = self._result(tallies, replicates)
        _refuse_if_nothing_worked(result)
        return result

    def _submit(self, jobs: Sequence[Job], *task: int) -> Future[Any]:
        apart = self._children and isinstance(jobs[task[0]], TableJob)
        return self._locally(
            partial(partial(self._children.run, self._stop) if self._children and apart else run_task, jobs, *task)
        )

    def _locally(self, work: Callable[[], Any]) -> Future[Any]:
        if self._threads:
            return self._threads.submit(self._in_turn, work)
        future: Future[Any] = Future()
        future.set_result(cancellable(self._stop, work))
        return future

    def _in_turn(self, work: Callable[[], Any]) -> Any:
        with self._turns:
            return cancellable(self._stop, work)

    def _in_order(self, futures: Iterable[Future[Any]], width: int) -> Iterator[Any]:
        """Only a few tasks run ahead of the one awaited, so waiting outcomes cannot pile up."""
        waiting: deque[Future[Any]] = deque()
        for future in futures:
            waiting.append(future)
            while waiting and (len(waiting) >= TASKS_AHEAD * width or waiting[0].done()):
                yield self._awaited(waiting.popleft())
        while waiting:
            yield self._awaited(waiting.popleft())

    def _awaited(self, future: Future[Any]) -> Any:
        ended = Event()  # not `result(timeout)`: dask's can fail when the result and the timeout come together
        future.add_done_callback(lambda _: ended.set())
        while not (self._stop.is_set() or self._outer_stop.is_set()):
            if ended.wait(0.05):
                return future.result()
        raise Cancelled

    def _paced(self, outcomes: Iterator[Any], count: int) -> Iterator[tuple[int, float | None, Any]]:
        """How many are done, the seconds left, and each outcome."""
        first = 0.0
        for done, outcome in enumerate(outcomes, 1):
            now = time.monotonic()
            first = first or now  # the first may have waited for the compiler, so the pace leaves it out
            yield done, (now - first) / (done - 1) * (count - done) if now - first > 0.2 else None, outcome

    def _report(self, text: str, share: float, left: float | None) -> None:
        if self._on_progress:
            self._on_progress(Progress(text, share, left))

    def _result(self, tallies: list[Tally | RoundTally], replicates: int) -> Result:
        found = {(slot.series, slot.step): tally.step(slot) for tally in tallies for slot in tally.job.slots}
        if len(self._cpus) > 1:
            mixed = {MIXED_CPUS: ", ".join(sorted(self._cpus))}
            found = {place: replace(step, facts=step.facts | mixed) for place, step in found.items()}
        steps = tuple(
            tuple(found[number, step] for step in range(len(series.steps)))
            for number, series in enumerate(self.study.series)
        )
        return Result(self.study, steps, replicates)


def _refuse_if_nothing_worked(result: Result) -> None:
    """A learner that only ever raises is an error. One that diverges is a finding, and is shown as such."""
    steps = [step for steps in result.steps for step in steps]
    raised = [
        flag.removeprefix(RAISED).strip()[1:-1] for step in steps for flag in step.flags if flag.startswith(RAISED)
    ]
    if raised and all(step.numbers.get("failed") == result.replicates for step in steps):
        raise FitError(f"The fits failed. {raised[0]}")

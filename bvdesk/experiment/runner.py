"""Running a study on any executor. Outcomes are folded in task order, so the number of workers cannot change a bit."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TypeVar

from bvdesk.cancel import Cancelled, cancellable, current_stop
from bvdesk.errors import FitError, SettingError
from bvdesk.experiment.blas import single_threaded_blas
from bvdesk.experiment.result import Result, Step
from bvdesk.experiment.study import Study
from bvdesk.experiment.tally import Tally, fits_to_keep
from bvdesk.experiment.tasks import plan, run_replicate
from bvdesk.settings import shown

T = TypeVar("T")

MOST_WORKERS = 256
PARTIAL_INTERVAL = 0.2  # seconds between partial results, at the least
PARTIAL_SHARE = 0.1  # of the run's time that making them may take


@dataclass(frozen=True)
class Progress:
    stage: str  # "distances" or "replicates"
    done: int
    count: int
    seconds_left: float | None

    def __str__(self) -> str:
        text = f"{self.done} of {self.count} replicates"
        if self.stage == "distances":
            text = f"Measuring distances, {100 * self.done // self.count}%"
        if self.seconds_left is None:
            return text
        seconds = max(1, round(self.seconds_left))
        return f"{text}, {f'{seconds} s' if seconds < 120 else f'{round(seconds / 60)} min'} left"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Run:
    """One run of a study. `execute` blocks, and any other thread may call `stop`."""

    def __init__(
        self,
        study: Study,
        on_progress: Callable[[Progress], None] | None = None,
        on_partial: Callable[[Result], None] | None = None,
    ) -> None:
        self.study, self._on_progress, self._on_partial = study, on_progress, on_partial
        self._stop = Event()

    def stop(self) -> None:
        self._stop.set()

    def execute(self, workers: int | None = None, threads: Executor | None = None) -> Result:
        """Raises Cancelled if stopped. `threads` stands in for a pool of `workers` threads."""
        if workers is None:
            workers = usable_cores()
        if isinstance(workers, bool) or not hasattr(workers, "__index__") or not 1 <= workers <= MOST_WORKERS:
            raise SettingError("workers", f"must be a whole number from 1 to {MOST_WORKERS}, not {shown(workers)}.")
        self._outer_stop = current_stop()
        self.study.check_files()
        with single_threaded_blas(), ThreadPoolExecutor(workers, "bvdesk") as own:
            self._threads, self._ahead = threads or (own if workers > 1 else None), 2 * workers
            try:
                return cancellable(self._stop, self._execute)
            finally:
                self.stop()  # whatever is still queued or running is no longer wanted

    def _execute(self) -> Result:
        jobs = plan(self.study)
        tables = {
            id(pairs): pairs
            for job in jobs
            if (pairs := job.problem.queries.pairs) and any(variant.needs_pairs for variant in job.variants)
        }
        chunks = [chunk for pairs in tables.values() for chunk in pairs.pending()]
        for _ in self._counted("distances", self._in_order(chunks), len(chunks)):
            pass

        keep, replicates = fits_to_keep(jobs), self.study.options.replicates
        tallies = [Tally(job, keep) for job in jobs]
        outcomes = self._in_order(partial(run_replicate, job, m) for m in range(replicates) for job in jobs)

        def fold() -> Iterator[None]:
            for _ in range(replicates):
                for tally in tallies:
                    tally.add(next(outcomes))
                yield

        due = 0.0
        for done in self._counted("replicates", fold(), replicates):
            if self._on_partial and done < replicates and (now := time.monotonic()) >= due:
                self._on_partial(self._result(tallies))
                due = now + max(PARTIAL_INTERVAL, (time.monotonic() - now) / PARTIAL_SHARE)
        result = self._result(tallies)
        _refuse_if_nothing_worked(result)
        return result

    def _in_order(self, work: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Only a few tasks run ahead of the one awaited, so waiting outcomes cannot pile up."""
        if self._threads is None:
            yield from (cancellable(self._stop, task) for task in work)
            return
        waiting: deque[Future[T]] = deque()
        for task in work:
            waiting.append(self._threads.submit(cancellable, self._stop, task))
            if len(waiting) >= self._ahead:
                yield self._awaited(waiting.popleft())
        while waiting:
            yield self._awaited(waiting.popleft())

    def _awaited(self, future: Future[T]) -> T:
        while not (self._stop.is_set() or self._outer_stop.is_set()):
            try:
                return future.result(timeout=0.05)
            except TimeoutError:
                if future.done():
                    return future.result()
        raise Cancelled

    def _counted(self, stage: str, units: Iterator[object], count: int) -> Iterator[int]:
        first = 0.0
        for done, _ in enumerate(units, 1):
            if self._outer_stop.is_set():
                raise Cancelled
            now = time.monotonic()
            first = first or now  # the first unit may have waited for the compiler, so the pace leaves it out
            if self._on_progress:
                left = (now - first) / (done - 1) * (count - done) if now - first > 0.2 else None
                self._on_progress(Progress(stage, done, count, left))
            yield done

    def _result(self, tallies: list[Tally]) -> Result:
        found: dict[tuple[int, int], Step] = {
            (slot.series, slot.step): tally.step(slot) for tally in tallies for slot in tally.job.slots
        }
        steps = tuple(
            tuple(found[number, step] for step in range(len(series.steps)))
            for number, series in enumerate(self.study.series)
        )
        return Result(self.study, steps, tallies[0].done)


def _refuse_if_nothing_worked(result: Result) -> None:
    """A learner that only ever raises is an error. One that diverges is a finding, and is shown as such."""
    steps = [step for steps in result.steps for step in steps]
    raised = all(flag.startswith("failed") for step in steps for flag in step.flags)
    if raised and all(step.numbers.get("failed") == result.replicates for step in steps):
        raise FitError(result.warnings[0])

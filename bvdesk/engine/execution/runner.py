"""Running a study on any executor. Outcomes are folded in task order, so the number of workers cannot change a bit."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

from bvdesk.core.errors import FitError, SettingError
from bvdesk.core.settings import shown
from bvdesk.engine.evaluation.conditions import fitting_conditions
from bvdesk.engine.evaluation.planning import Accumulators, needs_processes, plan
from bvdesk.engine.evaluation.protocol import AnyEvaluation, RunStage, TaskId, run_task, tasks_of
from bvdesk.engine.execution.cluster import width_of
from bvdesk.engine.execution.machine import usable_cores
from bvdesk.engine.execution.memory import Processes, check_memory, workers_that_fit
from bvdesk.engine.execution.scheduling import Finished, Scheduler, scheduling
from bvdesk.engine.execution.workers import WorkerPool
from bvdesk.engine.results.notices import Trouble
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study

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
        pool: WorkerPool | None = None,  # to take the fits that cannot be interrupted
        first_partial: float = 0,  # seconds before one is given
    ) -> None:
        self.study, self._on_progress, self._on_partial, self._pool = study, on_progress, on_partial, pool
        self._stop, self._first_partial = Event(), first_partial
        self._next_partial = 0.0

    def stop(self) -> None:
        self._stop.set()

    def execute(self, workers: int | None = None, threads: Executor | None = None, executor: Any = None) -> Result:
        """Raises Cancelled if stopped. `threads` stands in for a pool of `workers` threads; `executor` is elsewhere."""
        self.study.check_ready()
        workers = self._count_workers(workers, executor)
        with scheduling(self._stop, workers, threads, self._pool, executor) as scheduler, fitting_conditions():
            return self._execute(scheduler)

    def _count_workers(self, asked: int | None, executor: Any) -> int:
        """By default one for each core, or as many as fit in memory. Refuses a run that would not fit."""
        cores = usable_cores()
        processes = Processes(self._pool.idle) if self._pool and needs_processes(self.study) else None
        workers = workers_that_fit(self.study, cores, processes) if asked is None else asked
        most = max(MOST_WORKERS, cores)
        if isinstance(workers, bool) or not hasattr(workers, "__index__") or not 1 <= workers <= most:
            raise SettingError("workers", f"must be a whole number from 1 to {most}, not {shown(workers)}.")
        check_memory(self.study, workers, processes)
        if isinstance(executor, ProcessPoolExecutor):
            check_memory(self.study, width_of(executor), Processes(len(executor._processes or ())))
        return workers

    def _execute(self, scheduler: Scheduler) -> Result:
        evaluations = plan(self.study)
        for evaluation in evaluations:
            for chunk in scheduler.call_here(evaluation.pending()):
                percent = 100 * chunk.done // chunk.count
                self._report(f"Measuring distances, {percent}%", chunk.share, chunk.seconds_left())

        self._next_partial = time.monotonic() + self._first_partial
        result = self._replicated(_Work(self.study, evaluations, scheduler))
        _refuse_if_nothing_worked(result)
        return self._followed_up(result, evaluations[0], scheduler)

    def _replicated(self, work: "_Work") -> Result:
        evaluations, options = work.evaluations, self.study.options
        first = max(each.first_stage for each in evaluations)
        most = min(options.replicates, max(first, min(each.most_replicates for each in evaluations)))
        if 0 < first < most:
            self._do_stage(work, [RunStage(range(first))] * len(evaluations), most, may_be_last=options.stop_early)
            stages = work.accumulators.next_stages(range(first, most))
        else:
            stages = [RunStage(range(most))] * len(evaluations)
        done = stages[0].replicates.stop
        self._do_stage(work, stages, done)
        return replace(work.result_after(done), needed_no_more=done < options.replicates)

    def _do_stage(self, work: "_Work", stages: Sequence[RunStage], most: int, may_be_last: bool = False) -> None:
        """Of a run with so many replicates at `most`."""
        replicates, unit = stages[0].replicates, work.evaluations[0].unit
        goal, to_follow = (f"at least {replicates.stop}", 0) if may_be_last else (str(most), most - replicates.stop)
        for finished in work.folded(stages):
            task = finished.task
            share = (replicates.start + finished.share * len(replicates)) / most
            self._report(f"{task.done} of {goal} {unit}", share, finished.seconds_left(to_follow / len(replicates)))
            now = time.monotonic()
            if self._on_partial and task.is_last and task.done < most and now >= self._next_partial:
                self._on_partial(work.result_after(task.done))
                self._next_partial = now + max(PARTIAL_INTERVAL, (time.monotonic() - now) / PARTIAL_SHARE)

    def _followed_up(self, result: Result, evaluation: AnyEvaluation, scheduler: Scheduler) -> Result:
        """The terms are shown first, and stay if the run is stopped meanwhile."""
        shown = False

        def spread(function: Callable[[Any], Any], tasks: Sequence[Any], text: str, share: float) -> list[Any]:
            nonlocal shown
            if self._on_partial and not shown:
                self._on_partial(result)
            shown = True
            self._report(text, share, None)
            return [finished.outcome for finished in scheduler.map(function, lambda: tasks, lambda _: True)]

        follow_up = evaluation.follow_up(result, spread)
        return result if follow_up is None else replace(result, follow_up=follow_up)

    def _report(self, text: str, share: float, left: float | None) -> None:
        if self._on_progress:
            self._on_progress(Progress(text, share, left))


class _Work:
    """A run's tasks, and the accumulators that their outcomes go to."""

    def __init__(self, study: Study, evaluations: Sequence[AnyEvaluation], scheduler: Scheduler) -> None:
        self.evaluations, self.accumulators = evaluations, Accumulators(study, evaluations)
        self._study, self._scheduler = study, scheduler
        self._run_task = partial(run_task, evaluations)  # one object for all stages, so that it is sent only once

    def folded(self, stages: Sequence[RunStage]) -> Iterator[Finished[TaskId]]:
        """Each task of a stage, once its outcome is in the accumulators."""
        tasks = partial(tasks_of, self.evaluations, stages)
        for finished in self._scheduler.map(self._run_task, tasks, self._needs_process):
            self.accumulators.add(finished.task.evaluation, finished.outcome)
            self.accumulators.reach(finished.task.done)
            yield finished
        self.accumulators.reach(stages[0].replicates.stop)

    def result_after(self, done: int) -> Result:
        cpus = self._scheduler.cpus
        return Result(
            self._study, self.accumulators.steps(), done, mixed_cpus=tuple(sorted(cpus)) if len(cpus) > 1 else ()
        )

    def _needs_process(self, task: TaskId) -> bool:
        return self.evaluations[task.evaluation].needs_process


def _refuse_if_nothing_worked(result: Result) -> None:
    """A learner that only ever raises is an error. One that diverges is a finding, and is shown as such."""
    steps = [step for steps in result.steps for step in steps]
    raised = [problem for step in steps for problem in step.problems if problem.trouble is Trouble.RAISED]
    if raised and all(step.failed == result.replicates for step in steps):
        raise FitError(f"The fits failed. {raised[0].detail}")

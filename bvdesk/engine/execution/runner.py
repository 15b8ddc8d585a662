"""Running a study: its preparations, its phases of replicates and its follow-up, with progress and partial results."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee
from typing import Any

from bvdesk.core.errors import FitError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.workers import WorkerPool
from bvdesk.engine.evaluation.conditions import fitting_conditions
from bvdesk.engine.evaluation.planning import StudyAccumulator, evaluation_class, needs_processes, plan_evaluations
from bvdesk.engine.evaluation.protocol import AnyEvaluation, Phase
from bvdesk.engine.execution.cluster import count_executor_workers
from bvdesk.engine.execution.machine import usable_cores
from bvdesk.engine.execution.memory import Processes, check_memory, workers_that_fit
from bvdesk.engine.execution.ordering import OutcomeBuffer, StudyTask, order_tasks, run_task
from bvdesk.engine.execution.scheduling import Scheduler, open_scheduler
from bvdesk.engine.results.notices import Trouble
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study

MAX_WORKERS = 256  # unless there are more cores than that
MIN_PARTIAL_INTERVAL = 0.2  # seconds between partial results
MAX_PARTIAL_SHARE = 0.1  # of the run's time that making them may take
MIN_TIMED_SECONDS = 0.2  # of work, before its pace is trusted
MAX_SHOWN_SECONDS = 120  # a longer wait is shown in minutes


@dataclass(frozen=True)
class Progress:
    """How far a run has come, for a progress bar."""

    text: str
    share: float
    seconds_left: float | None

    def __str__(self) -> str:
        if self.seconds_left is None:
            return self.text
        seconds = max(1, round(self.seconds_left))
        wait = f"{seconds} s" if seconds < MAX_SHOWN_SECONDS else f"{round(seconds / 60)} min"
        return f"{self.text}, {wait} left"


class Run:
    """One run of a study. `execute` blocks; to stop it, call it within `cancellable`."""

    def __init__(
        self,
        study: Study,
        on_progress: Callable[[Progress], None] | None = None,
        on_partial: Callable[[Result], None] | None = None,
        pool: WorkerPool | None = None,  # to take the fits that cannot be interrupted
        first_partial: float = 0,  # seconds before a partial result is given
    ) -> None:
        self.study = study
        self._on_progress = on_progress
        self._on_partial = on_partial
        self._pool = pool
        self._first_partial = first_partial
        self._next_partial = 0.0  # the time at which one is due

    def execute(self, workers: int | None = None, threads: Executor | None = None, executor: Any = None) -> Result:
        """Run the study, or raise Cancelled if it is stopped. `open_scheduler` describes the arguments."""
        self.study.check_ready()
        evaluation_class(self.study.datasets[0]).check_study(self.study)
        workers = self._count_workers(workers, executor)
        with open_scheduler(workers, threads, self._pool, executor) as scheduler, fitting_conditions():
            evaluations = plan_evaluations(self.study)
            for evaluation in evaluations:
                self._prepare(evaluation, scheduler)
            self._next_partial = time.monotonic() + self._first_partial
            result = self._run_phases(_Replicates(self.study, evaluations, scheduler))
            _check_some_fit_worked(result)
            return self._follow_up(result, evaluations[0], scheduler)

    def _count_workers(self, requested: int | None, executor: Any) -> int:
        """Choose a worker for each core, or as many as fit in memory, by default. Refuse a run that would not fit."""
        cores = usable_cores()
        processes = Processes(self._pool.idle) if self._pool and needs_processes(self.study) else None
        workers = workers_that_fit(self.study, cores, processes) if requested is None else requested
        limit = max(MAX_WORKERS, cores)
        is_integer = hasattr(workers, "__index__") and not isinstance(workers, bool)
        if not is_integer or not 1 <= workers <= limit:
            raise SettingError("workers", f"must be a whole number from 1 to {limit}, not {format_value(workers)}.")
        check_memory(self.study, workers, processes)
        if isinstance(executor, ProcessPoolExecutor):
            check_memory(self.study, count_executor_workers(executor), Processes(len(executor._processes or ())))
        return workers

    def _prepare(self, evaluation: AnyEvaluation, scheduler: Scheduler) -> None:
        preparations = evaluation.preparations()
        pace = _Pace(len(preparations))
        for _ in scheduler.call_locally(preparations):
            pace.count_task()
            self._report(f"Measuring distances, {100 * pace.n_done // pace.n_tasks}%", pace.share, pace.seconds_left())

    def _run_phases(self, replicates: "_Replicates") -> Result:
        """Run the pilot phase, if any evaluation wants one, and then what is still worth doing."""
        evaluations = replicates.evaluations
        options = self.study.options
        n_pilot = max(evaluation.pilot_replicates for evaluation in evaluations)
        n_allowed = min(evaluation.max_replicates for evaluation in evaluations)
        n_planned = min(options.replicates, max(n_pilot, n_allowed))
        if 0 < n_pilot < n_planned:
            pilot = [Phase(range(n_pilot)) for _ in evaluations]
            self._run_phase(replicates, pilot, n_planned, may_be_last=options.stop_early)
            phases = replicates.accumulator.next_phases(range(n_pilot, n_planned))
        else:
            phases = [Phase(range(n_planned)) for _ in evaluations]
        n_needed = phases[0].replicates.stop
        self._run_phase(replicates, phases, n_needed)
        if not self.study.repeats_a_stop:
            for pace in replicates.run_further_tasks():
                self._report("Measuring more closely", pace.share, pace.seconds_left())
        return replace(replicates.result(), needed_no_more=n_needed < options.replicates)

    def _run_phase(
        self, replicates: "_Replicates", phases: Sequence[Phase], n_planned: int, may_be_last: bool = False
    ) -> None:
        """Run one phase of a run that has at most `n_planned` replicates, and report on the way."""
        stretch = phases[0].replicates
        unit = replicates.evaluations[0].unit
        goal = f"at least {stretch.stop}" if may_be_last else str(n_planned)
        n_to_follow = 0 if may_be_last else n_planned - stretch.stop
        n_complete = stretch.start
        for pace in replicates.run_phase(phases):
            has_advanced = replicates.n_complete > n_complete
            n_complete = replicates.n_complete
            share = (stretch.start + pace.share * len(stretch)) / n_planned
            self._report(f"{n_complete} of {goal} {unit}", share, pace.seconds_left(n_to_follow / len(stretch)))
            if has_advanced and n_complete < n_planned:
                self._give_partial_if_due(replicates)

    def _give_partial_if_due(self, replicates: "_Replicates") -> None:
        started = time.monotonic()
        if self._on_partial and started >= self._next_partial:
            self._on_partial(replicates.result())
            seconds_taken = time.monotonic() - started
            self._next_partial = started + max(MIN_PARTIAL_INTERVAL, seconds_taken / MAX_PARTIAL_SHARE)

    def _follow_up(self, result: Result, evaluation: AnyEvaluation, scheduler: Scheduler) -> Result:
        """Add the evaluation's follow-up. If that takes work, the terms are given first, and so survive a Stop."""
        has_given_terms = False

        def parallel_map(function: Callable[[Any], Any], tasks: Sequence[Any], text: str, share: float) -> list[Any]:
            nonlocal has_given_terms
            if self._on_partial and not has_given_terms:
                self._on_partial(result)
                has_given_terms = True
            self._report(text, share, None)
            return list(scheduler.map(function, tasks, needs_process=lambda _: True))

        follow_up = evaluation.follow_up(result, parallel_map)
        return result if follow_up is None else replace(result, follow_up=follow_up)

    def _report(self, text: str, share: float, seconds_left: float | None) -> None:
        if self._on_progress:
            self._on_progress(Progress(text, share, seconds_left))


class _Replicates:
    """A run's replicates: their tasks go to the scheduler, and their outcomes through a buffer to the accumulator."""

    def __init__(self, study: Study, evaluations: Sequence[AnyEvaluation], scheduler: Scheduler) -> None:
        self.evaluations = evaluations
        self.accumulator = StudyAccumulator(study, evaluations)
        self._study = study
        self._scheduler = scheduler
        self._buffer = OutcomeBuffer(self.accumulator.add)
        self._run_task = partial(run_task, evaluations)  # one object for all phases, so that it is sent only once
        self._needs_process = [evaluation.needs_process(evaluation.variants) for evaluation in evaluations]
        # All take the same batches, so that they complete the same replicates together.
        self._batch_size = min(evaluation.max_batch_size for evaluation in evaluations)

    @property
    def n_complete(self) -> int:
        return self._buffer.n_complete

    def run_phase(self, phases: Sequence[Phase]) -> Iterator["_Pace"]:
        """Run each evaluation's phase, and yield after every task."""
        phases = [replace(phase, batch_size=self._batch_size) for phase in phases]
        pace = _Pace(n_tasks=self._buffer.begin_phase(self.evaluations, phases))
        tasks, tasks_to_start = tee(order_tasks(self.evaluations, phases))
        for task, outcomes in zip(tasks, self._map(tasks_to_start), strict=True):
            pace.count_task()
            self._buffer.add(task, outcomes)
            yield pace

    def run_further_tasks(self) -> Iterator["_Pace"]:
        """Run what the accumulators still ask for after the last phase, and yield after every task."""
        while any(by_evaluation := self.accumulator.further_tasks()):
            tasks = [StudyTask(index, task) for index, further in enumerate(by_evaluation) for task in further]
            pace = _Pace(len(tasks))
            for task, outcomes in zip(tasks, self._map(tasks), strict=True):
                pace.count_task()
                for outcome in outcomes.values():
                    self.accumulator.add(task.evaluation, outcome)
                yield pace

    def _map(self, tasks: Iterable[StudyTask]) -> Iterator[Any]:
        needs_process = self._task_needs_process if any(self._needs_process) else None
        return self._scheduler.map(self._run_task, tasks, needs_process)

    def result(self) -> Result:
        """Make the result of the replicates that are complete."""
        cpus = self._scheduler.cpus
        mixed_cpus = tuple(sorted(cpus)) if len(cpus) > 1 else ()
        return Result(self._study, self.accumulator.steps(), self.n_complete, mixed_cpus=mixed_cpus)

    def _task_needs_process(self, task: StudyTask) -> bool:
        return self._needs_process[task.evaluation]


class _Pace:
    """The pace at which tasks finish. The first may have waited for the compiler, so time is taken from its end."""

    def __init__(self, n_tasks: int) -> None:
        self.n_tasks = n_tasks
        self.n_done = 0
        self._first_ended = 0.0

    def count_task(self) -> None:
        self.n_done += 1
        if self.n_done == 1:
            self._first_ended = time.monotonic()

    @property
    def share(self) -> float:
        return self.n_done / self.n_tasks

    def seconds_left(self, to_follow: float = 0) -> float | None:
        """Estimate the time left. `to_follow` is the work that comes after all these tasks, as a multiple of theirs."""
        elapsed = time.monotonic() - self._first_ended
        if self.n_done < 2 or elapsed <= MIN_TIMED_SECONDS:
            return None
        n_left = self.n_tasks * (1 + to_follow) - self.n_done
        return n_left * elapsed / (self.n_done - 1)


def _check_some_fit_worked(result: Result) -> None:
    """Raise FitError if the learners only ever raised. One that diverges is a finding, and is shown as such."""
    steps = [step for series_steps in result.steps for step in series_steps]
    raised = [problem for step in steps for problem in step.problems if problem.trouble is Trouble.RAISED]
    if raised and all(math.isnan(step.measures.total.value) for step in steps):
        raise FitError(f"The fits failed. {raised[0].detail}")

"""The states of the window's run, as a state machine. `Session` decides which event an edit or a command is.

Each state but IDLE has one piece of work under way. Leaving a state cancels that work, and drops its late answers.

    State       Its work
    IDLE        none
    WAITING     a timer, so that a burst of edits starts one run
    READING     reading the tables whose files have changed
    PREVIEWING  a run of a few replicates, which answers a touch at once
    RUNNING     the whole run, which gives partial results on the way

    Event        From                          To          Cause
    SCHEDULE     any                           WAITING     an edit; Undo or another scene, if there is no result to show
    READ_TABLES  any                           READING     a run is due, but a table's file has changed
    PREVIEW      any but PREVIEWING            PREVIEWING  a touch
    RUN          any                           RUNNING     Run; a study is loaded; a wait, a reading or a preview has ended
    CANCEL       any                           IDLE        the study in view is no longer the one that is being run
    STOP         any but IDLE                  IDLE        Stop; the window closes
    TIMEOUT      WAITING                       IDLE        the timer
    FINISH       READING, PREVIEWING, RUNNING  IDLE        the work has ended
    FAIL         READING, PREVIEWING, RUNNING  IDLE        the work has raised an error

An event that the table does not list for a state is ignored. So a touch does not cancel a preview, or during a drag none
would ever be shown.

Stop takes this way:

1. `MainWindow._stop` calls `Controllers.stop`, which stops the runs of the other scenes and calls `Session.stop`.
2. `RunStateMachine.stop` fires STOP, and leaving the state calls `Jobs.cancel`.
3. That sets the job's `cancelled` event, and drops whatever the job still sends. The window does not wait.
4. The run's threads raise `Cancelled` at their next `core.cancel.checkpoint`. One that is waiting for a worker process
   kills it (`WorkerPool`), since a fit there has no checkpoints.

The partial result that has arrived stays in view, unless the scene had a fuller one of the same study (`Scene.with_result`).
It counts as the user's choice, and is not run again by itself. After CANCEL it counts as interrupted, and is.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import TypeVar

from bvdesk.controllers.jobs import COMPILING, Job, Jobs, ignore
from bvdesk.controllers.provenance import RunLog
from bvdesk.controllers.signals import Signal
from bvdesk.core.workers import WorkerPool
from bvdesk.engine.evaluation.planning import needs_processes
from bvdesk.engine.execution.head_start import start_ahead
from bvdesk.engine.execution.runner import Progress, Run
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study
from bvdesk.kernels.compilations import is_compiling

T = TypeVar("T")

QUICK_REPLICATE = 0.004  # seconds; a study whose replicates take less is quick
QUICK_PREVIEW_REPLICATES = 4
SLOW_PREVIEW_REPLICATES = 2
PREVIEW_HOLD = 0.3  # seconds before a preview gives way to a partial result
PROGRESS_INTERVAL = 100  # milliseconds
UNKNOWN_SHARE = -1.0

_RUN_TOPIC = "run"
_WORKERS_TOPIC = "start workers"


class State(Enum):
    """What is under way for the study in view."""

    IDLE = auto()
    WAITING = auto()
    READING = auto()
    PREVIEWING = auto()
    RUNNING = auto()


class Event(Enum):
    """What can happen to a run."""

    SCHEDULE = auto()
    READ_TABLES = auto()
    PREVIEW = auto()
    RUN = auto()
    CANCEL = auto()
    STOP = auto()
    TIMEOUT = auto()
    FINISH = auto()
    FAIL = auto()


_ANY = set(State)
_TRAINING = {State.PREVIEWING, State.RUNNING}
_WORKING = _TRAINING | {State.READING}
_TRANSITIONS: dict[Event, tuple[set[State], State]] = {  # the states that it leads from, and the one that it leads to
    Event.SCHEDULE: (_ANY, State.WAITING),
    Event.READ_TABLES: (_ANY, State.READING),
    Event.PREVIEW: (_ANY - {State.PREVIEWING}, State.PREVIEWING),
    Event.RUN: (_ANY, State.RUNNING),
    Event.CANCEL: (_ANY, State.IDLE),
    Event.STOP: (_ANY - {State.IDLE}, State.IDLE),
    Event.TIMEOUT: ({State.WAITING}, State.IDLE),
    Event.FINISH: (_WORKING, State.IDLE),
    Event.FAIL: (_WORKING, State.IDLE),
}


@dataclass(frozen=True)
class RunRequest:
    """A study to preview or to run, and what it is wanted for."""

    study: Study
    scene_index: int = 0
    replicate_in_view: int = 0  # which a preview must include
    by_hand: bool = False  # whether a touch made the study


class RunStateMachine:
    """The machine of the tables above. Its commands are the events, and its signals tell how the work went."""

    def __init__(self, jobs: Jobs, log: RunLog) -> None:
        self.timed_out = Signal[()]()
        self.progressed = Signal[str, float]()  # what is happening, and the share done or UNKNOWN_SHARE
        self.partial_result = Signal[Result]()
        self.previewed = Signal[Result]()  # a partial result of the request's study, unless that has no more replicates
        self.finished = Signal[Result]()
        self.failed = Signal[str]()

        self.state = State.IDLE
        self.request: RunRequest | None = None  # of the latest preview or run, also once that has ended
        self._jobs = jobs
        self._log = log
        self._loop = jobs.loop
        self._pool = WorkerPool()
        self._start_time = 0.0
        self._seconds_per_replicate = math.inf  # lately
        self._latest_progress: deque[Progress] = deque()
        self._delay_timer = self._loop.make_timer(self._time_out)
        self._progress_timer = self._loop.make_timer(self._report_progress, repeats=True)

    @property
    def study_in_training(self) -> Study | None:
        """The study that is being previewed or run."""
        return self.request.study if self.request and self.state in _TRAINING else None

    def accepts(self, event: Event) -> bool:
        sources, _ = _TRANSITIONS[event]
        return self.state in sources

    # Commands

    def schedule(self, milliseconds: int) -> None:
        """Emit `timed_out` after a delay, unless another event comes first."""
        self._fire(Event.SCHEDULE)
        self._delay_timer.start(milliseconds)

    def read_tables(self, read: Callable[[], T], on_done: Callable[[T], None], on_error: Callable[[str], None]) -> None:
        self._fire(Event.READ_TABLES)
        self._start_job(Job(_RUN_TOPIC), read, on_done, on_error)

    def preview(self, request: RunRequest) -> None:
        if self._fire(Event.PREVIEW):
            replicates = QUICK_PREVIEW_REPLICATES if self._is_quick else SLOW_PREVIEW_REPLICATES
            replicates = max(replicates, request.replicate_in_view + 1)
            replicates = min(replicates, request.study.options.replicates)
            self._train(request, request.study.cut_to(replicates), math.inf, self._finish_preview)

    def run(self, request: RunRequest) -> None:
        self._fire(Event.RUN)
        self._train(request, request.study, PREVIEW_HOLD if request.by_hand else 0, self._finish_run)

    def cancel(self) -> None:
        self._fire(Event.CANCEL)

    def stop(self, result_in_view: Result | None) -> None:
        """End the work at the user's wish, and record that `result_in_view` is not to be run again by itself."""
        if self._fire(Event.STOP) and result_in_view:
            self._log.note_stop(result_in_view)

    # The worker processes, which all of the window's runs share

    def start_workers(self) -> None:
        """Start them ahead of a table's run, since that takes seconds. If they cannot start, the run will say so."""
        study = self.study_in_training
        are_started = study is not None and needs_processes(study)
        if not (are_started or self._jobs.is_busy_with(_WORKERS_TOPIC)):
            self._jobs.call(_WORKERS_TOPIC, partial(start_ahead, self._pool), ignore, ignore)

    def run_quietly(self, study: Study) -> Result:
        """Run a study from a background job, outside the state machine and without progress."""
        return Run(study, pool=self._pool).execute(threads=self._loop.training_threads)

    def close_workers(self) -> None:
        self._pool.close()

    # The transitions, and the work of each state

    def _fire(self, event: Event) -> bool:
        """Cancel the present state's work and enter the next state. Return False if the event is ignored."""
        if not self.accepts(event):
            return False
        self._delay_timer.stop()
        self._progress_timer.stop()
        self._jobs.cancel(_RUN_TOPIC)
        _, self.state = _TRANSITIONS[event]
        return True

    def _time_out(self) -> None:
        if self._fire(Event.TIMEOUT):
            self.timed_out.emit()

    def _start_job(
        self, job: Job, work: Callable[[], T], on_done: Callable[[T], None], on_error: Callable[[str], None]
    ) -> None:
        def finish(value: T) -> None:
            self._fire(Event.FINISH)
            on_done(value)

        def fail(reason: str) -> None:
            self._fire(Event.FAIL)
            on_error(reason)

        self._jobs.start(job, work, finish, fail)

    def _train(
        self, request: RunRequest, study: Study, first_partial: float, on_done: Callable[[Result], None]
    ) -> None:
        """Start a job that runs `study`, and that gives no partial result for the first `first_partial` seconds."""
        self.request = request
        self._start_time = self._loop.now()
        self._latest_progress = deque(maxlen=1)  # a new one, since a cancelled run may still write to the last
        job = Job(_RUN_TOPIC)
        run = Run(
            study,
            pool=self._pool,
            first_partial=first_partial,
            on_progress=self._latest_progress.append,
            on_partial=partial(self._jobs.send, job, self._pass_on_partial),
        )
        if request.by_hand and self._is_quick:  # the job's own thread spares short replicates the passing of the GIL
            work = partial(run.execute, workers=1)
        else:
            work = partial(run.execute, threads=self._loop.training_threads)
        self._start_job(job, work, on_done, self.failed.emit)
        self._progress_timer.start(PROGRESS_INTERVAL)
        self._report_progress()

    @property
    def _is_quick(self) -> bool:
        return self._seconds_per_replicate < QUICK_REPLICATE

    @property
    def _elapsed(self) -> float:
        return self._loop.now() - self._start_time

    def _pass_on_partial(self, result: Result) -> None:
        self._log.note_arrival(result, self._elapsed)
        self.partial_result.emit(result)

    def _finish_preview(self, preview: Result) -> None:
        assert self.request
        # Starting up is a good part of a preview, so it can only show that a study is quick.
        self._seconds_per_replicate = min(self._seconds_per_replicate, self._elapsed / preview.replicates)
        result = replace(preview, study=self.request.study)
        self._log.note_arrival(result, self._elapsed)
        self.previewed.emit(result)

    def _finish_run(self, result: Result) -> None:
        self._seconds_per_replicate = self._elapsed / result.replicates
        self._log.note_arrival(result, self._elapsed)
        self.finished.emit(result)

    def _report_progress(self) -> None:
        if is_compiling():
            self.progressed.emit(COMPILING, UNKNOWN_SHARE)
        elif self._latest_progress:
            progress = self._latest_progress[-1]
            self.progressed.emit(str(progress), progress.share)
        else:
            self.progressed.emit("Starting…", 0)

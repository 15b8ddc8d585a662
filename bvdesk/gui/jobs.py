"""Work off the GUI thread. The only user of QThreadPool."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import (
    QEventLoop,
    QObject,
    Qt,
    QThread,
    QThreadPool,
    QTimer,
    Signal,
)

from bvdesk.core.assets import log_file
from bvdesk.core.cancel import Cancelled, cancellable
from bvdesk.core.errors import InputError, SettingError
from bvdesk.engine.evaluation.planning import needs_processes
from bvdesk.engine.execution.runner import Progress, Run
from bvdesk.engine.execution.warm import start_ahead
from bvdesk.engine.execution.workers import WorkerPool
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study
from bvdesk.gui import gil
from bvdesk.kernels.jit import compiling

T = TypeVar("T")

COMPILING = "Compiling for this computer. This happens only once…"

log = logging.getLogger(__name__)


def explained(error: BaseException) -> str:
    """A message for the window. What is not the input's fault is also logged."""
    if isinstance(error, InputError):
        return error.for_window() if isinstance(error, SettingError) else str(error)
    log.error("Unexpected error", exc_info=error)
    return f"Unexpected error. {type(error).__name__}: {error}. The details are in {log_file()}."


class _Threads(Executor):
    def __init__(self, pool: QThreadPool) -> None:
        self._pool = pool

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def work() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        self._pool.start(work)
        return future


class Jobs(QObject):
    """Each request has a topic. A newer request on the same topic cancels the older one, whose answers are dropped."""

    progressed = Signal(str, float)  # what is happening, and the share done; negative if that is unknown
    partial_result = Signal(object)  # a partial result
    finished = Signal(object)
    failed = Signal(str)
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._workers, self._errands = QThreadPool(self), QThreadPool(self)
        self._workers.setThreadPriority(QThread.Priority.LowPriority)
        self._errands.setMaxThreadCount(16)  # these mostly wait, for the workers or for the compiler
        for pool in (self._workers, self._errands):
            pool.setStackSize(16 << 20)  # the compiler recurses deeply, and macOS gives threads half a megabyte
        self._current: dict[str, Event] = {}
        self._run: Run | None = None
        self._pool = WorkerPool()
        self._progress: list[Progress | None] = [None]
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._report)

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def idle(self) -> bool:
        return not self._current

    def later(self, receiver: Callable[[Any], None], value: object) -> None:
        """From any thread, have the GUI thread call `receiver`."""
        self._arrived.emit(("", None, False, receiver, value))

    def wait_for(self, work: Callable[[], T]) -> T:
        """Do `work` in the background, and keep the window painted until it ends. Input waits."""
        loop, future = QEventLoop(), _Threads(self._errands).submit(work)
        future.add_done_callback(lambda _: self.later(lambda _: loop.quit(), None))
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        return future.result()

    def busy_with(self, topic: str) -> bool:
        return topic in self._current

    def call(
        self, topic: str, work: Callable[[], Any], done: Callable[[Any], None], failed: Callable[[str], None]
    ) -> None:
        """Do `work` in the background, then one of the two others on the GUI thread."""
        self._start(topic, self._claim(topic), work, done, failed)

    def cancel(self, topic: str) -> None:
        if topic in self._current:
            self._current.pop(topic).set()

    def run(self, study: Study, workers: int | None = None, first_partial: float = 0) -> None:
        """A single worker is the run's own thread, which spares short replicates the passing of the GIL."""
        self.stop()
        ticket = self._claim("run")
        latest = self._progress = list[Progress | None]([None])
        self._run = Run(
            study,
            pool=self._pool,
            first_partial=first_partial,
            on_progress=partial(latest.__setitem__, 0),
            on_partial=lambda result: self._arrived.emit(("run", ticket, False, self.partial_result.emit, result)),
        )
        work = partial(self._run.execute, workers, None if workers == 1 else _Threads(self._workers))
        self._start("run", ticket, work, partial(self._end, self.finished), partial(self._end, self.failed))
        self._clock.start()
        self._report()

    def expect_a_table(self) -> None:
        """Worker processes take seconds to start. If they cannot, the run will say so."""
        are_started = self._run is not None and needs_processes(self._run.study)
        if not (are_started or self.busy_with("start workers")):
            self.call("start workers", partial(start_ahead, self._pool), lambda _: None, lambda _: None)

    def work_of(self, study: Study) -> Callable[[], Result]:
        """A run for `call` to make, which shows no progress."""
        return partial(Run(study, pool=self._pool).execute, threads=_Threads(self._workers))

    def stop(self) -> None:
        if self._run:
            self._run.stop()
        self._run = None
        self._clock.stop()
        self.cancel("run")

    def shut_down(self) -> None:
        gil.release_workers()
        self.stop()
        for topic in list(self._current):
            if not topic.startswith("write "):  # a file that was asked for is finished
                self.cancel(topic)
        self._workers.clear()
        for pool in (self._errands, self._workers):
            pool.waitForDone()
        self._pool.close()

    def _claim(self, topic: str) -> Event:
        self.cancel(topic)
        self._current[topic] = Event()
        return self._current[topic]

    def _start(
        self,
        topic: str,
        ticket: Event,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[str], None],
    ) -> None:
        def errand() -> None:
            try:
                with cancellable(ticket):
                    value = work()
                self._arrived.emit((topic, ticket, True, done, value))
            except Cancelled:
                pass
            except Exception as error:
                self._arrived.emit((topic, ticket, True, failed, explained(error)))

        self._errands.start(errand)

    def _deliver(self, message: tuple[str, Event | None, bool, Callable[[Any], None], Any]) -> None:
        topic, ticket, last, receiver, value = message
        if self._current.get(topic) is ticket:
            if last:
                del self._current[topic]
            gil.hold_workers()
            receiver(value)

    def _end(self, signal: Any, value: object) -> None:
        self.stop()
        signal.emit(value)

    def _report(self) -> None:
        progress = self._progress[0]
        if compiling():
            self.progressed.emit(COMPILING, -1)
        elif progress is None:
            self.progressed.emit("Starting…", 0)
        else:
            self.progressed.emit(str(progress), progress.share)

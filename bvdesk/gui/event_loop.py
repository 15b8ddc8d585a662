"""The controllers' timers and threads, on Qt's event loop. This is the only user of QThreadPool."""

import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QThread, QThreadPool, QTimer, Signal

from bvdesk.controllers.protocols import Delivery
from bvdesk.gui import gil

T = TypeVar("T")

MAX_JOB_THREADS = 16  # jobs mostly wait, for the training threads or for the compiler
STACK_BYTES = 16 * 2**20  # the compiler recurses deeply, and macOS gives threads half a megabyte


class QtEventLoop(QObject):
    """Implements `controllers.protocols.EventLoop`. Its timers and threads end with its parent."""

    _posted = Signal(object)  # one signal for all jobs: one for each, connected to lambdas, would lose results

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job_threads = _PoolExecutor(self)
        self._job_threads.pool.setMaxThreadCount(MAX_JOB_THREADS)
        self.training_threads = _PoolExecutor(self)
        self.training_threads.pool.setThreadPriority(QThread.Priority.LowPriority)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def now(self) -> float:
        return time.monotonic()

    def make_timer(self, callback: Callable[[], object], repeats: bool = False) -> "_Timer":
        timer = _Timer(self, singleShot=not repeats)
        timer.timeout.connect(callback)
        return timer

    def start_job(self, work: Callable[[], None]) -> None:
        self._job_threads.pool.start(work)

    def post(self, delivery: Delivery) -> None:
        self._posted.emit(delivery)

    def wait_for(self, work: Callable[[], T]) -> T:
        inner_loop = QEventLoop()
        future = self._job_threads.submit(work)
        future.add_done_callback(lambda _: self.post(Delivery(inner_loop.exit, 0)))
        inner_loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        return future.result()

    def join(self) -> None:
        gil.release_workers()
        self.training_threads.pool.clear()
        self._job_threads.pool.waitForDone()
        self.training_threads.pool.waitForDone()

    def _deliver(self, delivery: Delivery) -> None:
        gil.hold_workers()  # what arrives is usually painted
        delivery.callback(delivery.value)


class _Timer(QTimer):
    @property
    def is_active(self) -> bool:
        return self.isActive()


class _PoolExecutor(Executor):
    """A QThreadPool with the interface of `concurrent.futures`."""

    def __init__(self, parent: QObject) -> None:
        self.pool = QThreadPool(parent)
        self.pool.setStackSize(STACK_BYTES)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()

        def work() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        self.pool.start(work)
        return future

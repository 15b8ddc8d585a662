"""Keeping the window responsive while other threads run Python. All the tricks against the GIL are here.

The GUI thread gives up the GIL at every call into Qt, and would have to win it back thousands of times a frame. So
background work waits at its checkpoints while the window lays out and paints; imports and the compiler wait likewise; and
threads switch often. Without any one of these, a step of the slider takes up to twice as long.
"""

import gc
import sys
import time
from threading import Event

from PySide6.QtCore import QAbstractEventDispatcher, QCoreApplication, QEvent, QObject, Qt

from bvdesk.controllers.signals import Signal
from bvdesk.core.cancel import allow_pause, set_pause_hook
from bvdesk.engine.results.result import Result

# Seconds; the GUI thread must win the GIL back from compiling and importing. Windows waits for whole milliseconds, and
# would round less down to none, so that waiting threads spin.
SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0002
MAX_PAUSE = 0.056  # seconds that one checkpoint waits for the window
MAX_LAUNCH_PAUSE = 2.0  # seconds that it waits for the window's first paint
MAX_IDLE_TURN = 0.001  # seconds that a turn of the event loop takes when it has nothing to do
COLLECTION_THRESHOLDS = (700, 10, 10)  # low, so that each turn of the collector is short
COLLECTION_INTERVAL = 0.5  # seconds between the garbage collector's turns

_workers_may_run = Event()
_workers_may_run.set()
_is_launching = Event()


def hold_workers_for_launch() -> None:
    """Have background work wait until the window is first painted. It would begin with imports, which hold the GIL."""
    _is_launching.set()
    hold_workers()
    set_pause_hook(_wait_while_held)


def install(window: QObject, run_finished: Signal[Result]) -> None:
    """Put the GUI thread first, for the rest of the process. Call it once the window is painted."""
    from pyqtgraph.util.garbage_collector import GarbageCollector

    sys.setswitchinterval(SWITCH_INTERVAL)
    if _PausingFinder not in sys.meta_path:
        sys.meta_path.insert(0, _PausingFinder)
    gc.set_threshold(*COLLECTION_THRESHOLDS)
    gate = WorkerGate(window)
    gate.collector = GarbageCollector(COLLECTION_INTERVAL)  # a QObject must die on the GUI thread

    def freeze_after_first_run(_result: Result) -> None:
        run_finished.disconnect(freeze_after_first_run)
        gc.freeze()

    # What the launch made stays for good, as does what numba loads in the first run. Scanning it would stall the window.
    gc.freeze()
    run_finished.connect(freeze_after_first_run)


def hold_workers() -> None:
    """Have background work wait at its checkpoints until the window has been laid out and painted."""
    _workers_may_run.clear()


def release_workers() -> None:
    _is_launching.clear()
    _workers_may_run.set()


def are_workers_held() -> bool:
    return not _workers_may_run.is_set()


class WorkerGate(QObject):
    """Makes held workers wait at their checkpoints, and releases them once the event loop is idle."""

    collector: object  # of garbage, which lives as long as the gate

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._probe_time = 0.0
        set_pause_hook(_wait_while_held)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self._post_probe)

    def _post_probe(self) -> None:
        """Queue an event behind all others. Qt may say that it is about to block while layouts and paints are still posted."""
        if are_workers_held():
            self._probe_time = time.perf_counter()
            lowest_priority = Qt.EventPriority.LowEventPriority.value - 1
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.User), lowest_priority)

    def customEvent(self, event: QEvent) -> None:
        """Release the workers if the probe came straight back. If it had to wait, the events before it may have posted more."""
        if time.perf_counter() - self._probe_time < MAX_IDLE_TURN:
            release_workers()


def _wait_while_held() -> None:
    """Block a worker while the workers are held. The window loses its hold by keeping it too long."""
    max_pause = MAX_LAUNCH_PAUSE if _is_launching.is_set() else MAX_PAUSE
    if are_workers_held() and not _workers_may_run.wait(max_pause):
        release_workers()


class _PausingFinder:
    """An import hook that finds nothing, but lets a long import in the background pause while the window paints."""

    @staticmethod
    def find_spec(*_arguments: object) -> None:
        allow_pause()

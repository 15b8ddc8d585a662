"""Compiling the kernels in the background, after an installation that came without them."""

from contextlib import suppress
from threading import Thread

from PySide6.QtCore import QObject, Signal

from bvdesk.controllers.kernel_warm_up import compile_kernels, is_compiled
from bvdesk.core.errors import InputError
from bvdesk.engine.execution.workers import WorkerPool
from bvdesk.kernels.cache import remove_older_caches


class Compiler(QObject):
    """It works in a process of low priority, which ends with the window's. The window finds the kernels in the cache."""

    busy_changed = Signal(bool)

    def start(self) -> None:
        Thread(target=self._work, name="compiler", daemon=True).start()

    def _work(self) -> None:
        remove_older_caches()
        if is_compiled():
            return
        self.busy_changed.emit(True)
        with WorkerPool() as pool, suppress(InputError):  # if it fails, each kernel is compiled when it is needed
            pool.share(compile_kernels)(None)
        with suppress(RuntimeError):  # the window may have gone
            self.busy_changed.emit(False)

"""Worker processes, for fits that cannot be interrupted and libraries that may crash: a process can end alone.

Each worker is a `multiprocessing` process, started by spawning, with a `Pipe` of its own. The ready-made pools share
queues that stay open when a worker dies, so killing one in the middle of its reply hangs them.

A new worker imports this module before it can be asked anything, so the imports here are light.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.machinery import ModuleSpec
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any, Self

import cloudpickle
import psutil

from bvdesk.core.cancel import checkpoint, wait_until
from bvdesk.core.errors import InputError

LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10
WORKER_DIED = "A worker process ended in the middle of a fit; it may have run out of memory."
OUT_OF_MEMORY = "A worker process ran out of memory in the middle of a fit."

_SAME_FUNCTION = b""  # sent in place of a function that the worker has already
_start_lock = Lock()


@dataclass(frozen=True)
class _SharedFunction:
    """A function that is ready to be sent to workers."""

    pickled: bytes
    key: object  # what a worker is known to hold it by, so that an idle worker does not keep these bytes alive


@dataclass(frozen=True)
class _Reply:
    value: Any = None
    error: Exception | None = None


class WorkerPool:
    """A pool that starts a worker for each call that finds none idle, and keeps it for later. Any thread may use it."""

    def __init__(self, low_priority: bool = True) -> None:
        self._low_priority = low_priority
        self._idle: list[_Worker] = []
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def idle(self) -> int:
        return len(self._idle)

    def share(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Make a version of `function` that runs in a worker.

        Parameters
        ----------
        function : callable
            Takes one task. It is copied now, with the data that it holds, and sent to each worker once.

        Returns
        -------
        callable
            Blocks, and returns or raises what `function` does. If the calling thread's work is cancelled, it kills
            its worker and raises Cancelled. If the worker dies or runs out of memory, it raises InputError.
        """
        return partial(self._call, _SharedFunction(cloudpickle.dumps(function), key=object()))

    def add_worker(self, prepare: Callable[[], None]) -> None:
        """Start one more worker, which calls `prepare` before any task, and do not wait for it."""
        worker = _Worker(self._low_priority, prepare)
        with self._lock:
            self._idle.append(worker)

    def close(self) -> None:
        """End the idle workers. A busy one ends when its caller is cancelled, or with this process."""
        while worker := self._take_idle():
            worker.kill()

    def _call(self, function: _SharedFunction, task: Any) -> Any:
        checkpoint()
        worker = self._take_idle() or _Worker(self._low_priority)
        try:
            reply = worker.ask(function, task)
        except BaseException:
            worker.kill()
            raise
        if isinstance(reply.error, MemoryError):
            worker.kill()
            raise InputError(OUT_OF_MEMORY) from reply.error
        with self._lock:
            self._idle.append(worker)
        if reply.error is not None:
            raise reply.error
        return reply.value

    def _take_idle(self) -> "_Worker | None":
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.is_alive():
                    return worker
        return None


class _Worker:
    """The parent's handle on one worker process."""

    def __init__(self, low_priority: bool, prepare: Callable[[], None] | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, child_end = context.Pipe()
        arguments = child_end, low_priority, pickle.dumps(prepare)  # unpickling imports, so the priority comes first
        self._process = context.Process(target=_serve, args=arguments, name="bvdesk worker", daemon=True)
        with child_end, _without_the_users_code():
            self._process.start()
        self._is_listening = False
        self._function_key: object = None

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def ask(self, function: _SharedFunction, task: Any) -> _Reply:
        with _reporting_worker_death():
            if not self._is_listening:  # a large send would block until it is, deaf to Stop
                self._receive()
                self._is_listening = True
            self._connection.send_bytes(_SAME_FUNCTION if function.key is self._function_key else function.pickled)
            self._connection.send_bytes(cloudpickle.dumps(task))
            reply: _Reply = pickle.loads(self._receive())
        self._function_key = function.key if reply.error is None else None  # the error may be in unpickling it
        return reply

    def kill(self) -> None:
        """Kill the worker, and any processes that its model has started."""
        if self.is_alive():
            _kill_descendants(self._process.pid)
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _receive(self) -> bytes:
        wait_until(lambda seconds: self._connection.poll(seconds) or not self.is_alive())
        if not self._connection.poll():  # it is dead, but a process that it started holds the pipe open
            raise EOFError
        return self._connection.recv_bytes()


@contextmanager
def _reporting_worker_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise InputError(WORKER_DIED) from None


@contextmanager
def _without_the_users_code() -> Iterator[None]:
    """Keep a process spawned in this block from running the main script, or starting up on modules of the working folder.

    multiprocessing leaves alone a main module whose spec is named `__main__`. Its classes travel by cloudpickle.
    """
    main = sys.modules["__main__"]
    with _start_lock:
        spec = getattr(main, "__spec__", None)
        safe_path = os.environ.get("PYTHONSAFEPATH")
        main.__spec__ = ModuleSpec("__main__", None)
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            main.__spec__ = spec
            if safe_path is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = safe_path


def _kill_descendants(pid: int | None) -> None:
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def _serve(connection: Connection, low_priority: bool, preparation: bytes) -> None:
    """Run a worker: say that it listens, and then reply to one task after another."""
    _set_up_worker()
    if low_priority:
        with suppress(psutil.Error):
            psutil.Process().nice(LOW_PRIORITY)
    if prepare := pickle.loads(preparation):
        prepare()
    function: Any = None
    with suppress(EOFError, OSError):  # the parent has gone
        connection.send_bytes(b"listening")
        while True:
            new_function = connection.recv_bytes()
            task = connection.recv_bytes()
            try:
                if new_function != _SAME_FUNCTION:
                    function = None  # the last run's data make room first
                    function = pickle.loads(new_function)
                del new_function
                reply = cloudpickle.dumps(_Reply(function(pickle.loads(task))))
            except Exception as error:
                reply = cloudpickle.dumps(_Reply(error=_make_portable(error)))
            connection.send_bytes(reply)


def _set_up_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group, and the parent decides
    multiprocessing.current_process().daemon = False  # or a model could not start processes of its own
    Thread(target=_end_with_parent, daemon=True).start()
    # A model reads nothing from the parent's input, and what it prints stays out of the parent's output.
    sys.stdout = sys.stderr
    with suppress(OSError):  # a program without a console has no such streams
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    _kill_descendants(os.getpid())
    os._exit(0)


def _make_portable(error: Exception) -> Exception:
    """Copy an error with its traceback as a note. Only its words are kept if it would not survive pickling."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(f"In a worker process:\n{trace}")
    return copy

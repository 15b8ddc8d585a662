"""Running tasks outside this process: in children that Stop can end, or on a cluster."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.evaluation.known_truth.replicates import Job, run_task
from bvdesk.kernels.jit import cpu_kind

Submit = Callable[[int, int, int], Future[Any]]  # job, replicate, task


@dataclass(frozen=True)
class Delivery:
    """What an executor's task returns. Kinds of CPU round differently, so it says which one it ran on."""

    outcome: Any
    cpu: str


class Children:
    """A scikit-learn fit cannot be interrupted, but its process can be killed. Idle children are kept for the next run."""

    def __init__(self) -> None:
        self._idle: list[tuple[subprocess.Popen[bytes], object]] = []
        self._busy: dict[subprocess.Popen[bytes], object] = {}
        self._lock = threading.Lock()

    @property
    def idle(self) -> int:
        return len(self._idle)

    def run(self, ticket: object, jobs: Sequence[Job], *task: int) -> Any:
        """Blocks. A child is sent the jobs once for each ticket."""
        with self._lock:
            checkpoint()
            child, known = self._idle.pop() if self._idle else (_start_child(), None)
            self._busy[child] = ticket
        assert child.stdin and child.stdout
        try:
            pickle.dump((None if known is ticket else jobs, task), child.stdin, pickle.HIGHEST_PROTOCOL)
            child.stdin.flush()
            succeeded, value = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with self._lock:
                self._busy.pop(child, None)
            _end(child)
            checkpoint()
            raise InputError("A worker process ended in the middle of a fit; it may have run out of memory.") from None
        with self._lock:
            if self._busy.pop(child, None):
                self._idle.append((child, ticket))
            else:
                _end(child)
        if succeeded:
            return value
        raise value

    def interrupt(self, ticket: object) -> None:
        with self._lock:
            for child in [child for child, theirs in self._busy.items() if theirs is ticket]:
                del self._busy[child]
                child.kill()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                _end(self._idle.pop()[0])


def _start_child() -> subprocess.Popen[bytes]:
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "bvdesk"]
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return subprocess.Popen([*program, "worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=hidden)


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError), child:  # closes its pipes, and waits
        pass


def serve() -> None:
    """The life of a child. It ends at once when its parent does, even in the middle of a fit."""
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a model prints must not get into the answers

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    jobs: Sequence[Job] = ()
    while True:
        sent, task = requests.get()
        jobs = sent or jobs
        try:
            answer = True, run_task(jobs, *task)
        except Exception as error:
            answer = False, error
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


def submitter(executor: Any, jobs: Sequence[Job]) -> tuple[Submit, int]:
    """For a dask client, its executor, or any other executor; with the number of tasks that it can run at once."""
    client = getattr(executor, "_client", executor)
    if not hasattr(client, "scheduler_info"):
        if not isinstance(executor, Executor):
            raise InputError(
                f"executor must be a dask Client or a concurrent.futures Executor, not {type(executor).__name__}."
            )
        return lambda *task: executor.submit(_deliver, jobs, *task), width_of(executor)
    import cloudpickle

    # As a task and not as scattered data: each worker fetches it once, and it outlives the workers that held it.
    with warnings.catch_warnings(action="ignore"):
        shared = client.submit(_Shared, cloudpickle.dumps(jobs), pure=False)
    return lambda *task: client.submit(_run_shared, shared, *task, pure=False), max(2, sum(client.nthreads().values()))


def width_of(executor: Executor) -> int:
    return getattr(executor, "_max_workers", 4)


def _deliver(jobs: Sequence[Job], *task: int) -> Delivery:
    return Delivery(run_task(jobs, *task), cpu_kind())


class _Shared:
    """Opaque to dask, which would otherwise search a list of jobs for futures."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.jobs = pickle.loads(packed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shared, (self.packed,)


def _run_shared(shared: _Shared, *task: int) -> Delivery:
    return _deliver(shared.jobs, *task)


@contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at this address; None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs dask: install bvdesk from its checkout with pip install ".[cluster]".'
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The scheduler at {address} has no workers.")
        yield client

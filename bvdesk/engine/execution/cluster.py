"""Running tasks on an executor of the user's: a dask cluster, or any from concurrent.futures."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle

from bvdesk.core.errors import InputError
from bvdesk.kernels import jit

ASSUMED_WORKERS = 4  # of an executor that does not tell
CONNECTION_TIMEOUT = 10  # seconds


@dataclass(frozen=True)
class Reply:
    """What an executor's task returns. Kinds of CPU round differently, so it says which one it ran on."""

    outcome: Any
    cpu: str


@dataclass(frozen=True)
class RemoteFunction:
    """A function that an executor is ready to apply to tasks."""

    submit: Callable[[Any], Future[Reply]]
    n_workers: int  # how many tasks can run at once


def share_with_executor(executor: Any, function: Callable[[Any], Any]) -> RemoteFunction:
    """Make `function` ready to run on `executor`: a dask client, its executor, or any other Executor."""
    client = getattr(executor, "_client", executor)
    if hasattr(client, "scheduler_info"):
        return _share_with_dask(client, function)
    if not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a dask Client or a concurrent.futures Executor, not {type(executor).__name__}."
        )
    if isinstance(executor, ProcessPoolExecutor):
        function = _OpaqueFunction(cloudpickle.dumps(function))
    return RemoteFunction(
        lambda task: executor.submit(_call_and_reply, function, task), count_executor_workers(executor)
    )


def count_executor_workers(executor: Executor) -> int:
    return getattr(executor, "_max_workers", ASSUMED_WORKERS)


def _share_with_dask(client: Any, function: Callable[[Any], Any]) -> RemoteFunction:
    # As a task and not as scattered data: each worker fetches it once, and it outlives the workers that held it.
    with warnings.catch_warnings(action="ignore"):
        shared = client.submit(_OpaqueFunction, cloudpickle.dumps(function), pure=False)
    threads = sum(client.nthreads().values())
    return RemoteFunction(partial(client.submit, _call_and_reply, shared, pure=False), max(2, threads))


def _call_and_reply(function: Callable[[Any], Any], task: Any) -> Reply:
    return Reply(function(task), jit.cpu_kind())


class _OpaqueFunction:
    """A function that travels as the bytes that cloudpickle made of it.

    Dask would otherwise search its data for futures, and plain pickle cannot send a class that a notebook defines.
    """

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled
        self._function = pickle.loads(pickled)

    def __call__(self, task: Any) -> Any:
        return self._function(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return _OpaqueFunction, (self._pickled,)


@contextmanager
def connect_to_cluster(address: str | None) -> Iterator[Any]:
    """Provide a client of the dask scheduler at this address, or None if there is no address."""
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
        client = Client(address, timeout=CONNECTION_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The scheduler at {address} has no workers.")
        yield client

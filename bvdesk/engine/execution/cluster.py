"""Running tasks on an executor of the user's: a dask cluster, or any from concurrent.futures."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle

from bvdesk.core.errors import InputError
from bvdesk.kernels.jit import cpu_kind


@dataclass(frozen=True)
class Delivery:
    """What an executor's task returns. Kinds of CPU round differently, so it says which one it ran on."""

    outcome: Any
    cpu: str


@dataclass(frozen=True)
class RemoteFunction:
    """A function that an executor is ready to apply to tasks."""

    submit: Callable[[Any], Future[Delivery]]
    width: int  # how many tasks can run at once


def share_with(executor: Any, function: Callable[[Any], Any]) -> RemoteFunction:
    """Make `function` ready to run on `executor`: a dask client, its executor, or any other Executor."""
    client = getattr(executor, "_client", executor)
    if hasattr(client, "scheduler_info"):
        return _share_with_dask(client, function)
    if not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a dask Client or a concurrent.futures Executor, not {type(executor).__name__}."
        )
    return RemoteFunction(lambda task: executor.submit(_deliver, function, task), width_of(executor))


def width_of(executor: Executor) -> int:
    """How many tasks it runs at once."""
    return getattr(executor, "_max_workers", 4)


def _share_with_dask(client: Any, function: Callable[[Any], Any]) -> RemoteFunction:
    # As a task and not as scattered data: each worker fetches it once, and it outlives the workers that held it.
    with warnings.catch_warnings(action="ignore"):
        shared = client.submit(_Shared, cloudpickle.dumps(function), pure=False)
    threads = sum(client.nthreads().values())
    return RemoteFunction(partial(client.submit, _deliver, shared, pure=False), max(2, threads))


def _deliver(function: Callable[[Any], Any], task: Any) -> Delivery:
    return Delivery(function(task), cpu_kind())


class _Shared:
    """A function that is opaque to dask, which would otherwise search its data for futures."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled
        self._function = pickle.loads(pickled)

    def __call__(self, task: Any) -> Any:
        return self._function(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shared, (self._pickled,)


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

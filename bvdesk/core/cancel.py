"""Cooperative cancelling: long work calls `checkpoint` between short kernel calls."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())  # any of them ends this thread's work
_LONGEST_WAIT = 0.056  # seconds that one checkpoint gives way for
_POLL = 0.01  # seconds between looks at the stops, while waiting
_way_is_clear = Event()
_way_is_clear.set()


class Cancelled(BaseException):
    """The work was stopped. Like KeyboardInterrupt, it passes through `except Exception`."""


def take_right_of_way() -> None:
    """Have background work wait at its checkpoints, until `yield_right_of_way`.

    The GUI thread gives up the GIL at every call into Qt, and would otherwise have to win it back thousands of times a frame.
    """
    _way_is_clear.clear()


def has_right_of_way() -> bool:
    return not _way_is_clear.is_set()


def yield_right_of_way() -> None:
    _way_is_clear.set()


def give_way() -> None:
    """Wait, if this is background work and the GUI thread has the right of way. It loses that by keeping it too long."""
    if has_right_of_way() and _stops.get() and not _way_is_clear.wait(_LONGEST_WAIT):
        _way_is_clear.set()


def checkpoint() -> None:
    """Raise Cancelled if this thread's work has been stopped, and give way to the GUI thread."""
    _raise_if_stopped()
    give_way()


@contextmanager
def cancellable(*stops: Event) -> Iterator[None]:
    """End the block at its first checkpoint after one of `stops`, or that of an enclosing block, is set."""
    token = _stops.set(_stops.get() + stops)
    try:
        checkpoint()
        yield
    finally:
        _stops.reset(token)


def handed_on(work: Callable[[], T]) -> Callable[[], T]:
    """`work` for another thread to call, which is stopped by whatever stops this thread's work."""
    stops = _stops.get()

    def stoppable() -> T:
        with cancellable(*stops):
            return work()

    return stoppable


def awaited(future: Future[T]) -> T:
    """The future's result. Raises Cancelled, without waiting for it, if this thread's work is stopped."""
    ended = Event()  # not `result(timeout)`: dask's can fail when the result and the timeout come together
    future.add_done_callback(lambda _: ended.set())
    wait_until(ended.wait)
    return future.result()


def wait_until(happened: Callable[[float], bool]) -> None:
    """Wait for something, or raise Cancelled. `happened` waits for at most the given seconds, and says if it has."""
    _raise_if_stopped()
    while not happened(_POLL):
        _raise_if_stopped()


def _raise_if_stopped() -> None:
    for stop in _stops.get():
        if stop.is_set():
            raise Cancelled

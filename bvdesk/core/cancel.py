"""Cooperative cancelling: long work calls `checkpoint` between short kernel calls."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.01  # between looks at the stop events, while waiting
_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())  # any of them ends this thread's work
_pause_hook: Callable[[], None] | None = None


class Cancelled(BaseException):
    """The work was stopped. Like KeyboardInterrupt, it passes through `except Exception`."""


def checkpoint() -> None:
    """Raise Cancelled if this thread's work has been stopped, and otherwise let the application pause it."""
    _raise_if_stopped()
    allow_pause()


def allow_pause() -> None:
    """Call the pause hook, if there is one and this thread does cancellable work. It never raises Cancelled."""
    if _pause_hook is not None and _stops.get():
        _pause_hook()


def set_pause_hook(hook: Callable[[], None] | None) -> None:
    """Have cancellable work call `hook` at its checkpoints. The hook may block, to free the CPU for something more urgent."""
    global _pause_hook
    _pause_hook = hook


@contextmanager
def cancellable(*stops: Event) -> Iterator[None]:
    """End the block at its first checkpoint after any of `stops` is set. The stops of enclosing blocks end it too."""
    token = _stops.set(_stops.get() + stops)
    try:
        checkpoint()
        yield
    finally:
        _stops.reset(token)


def inherit_stops(work: Callable[[], T]) -> Callable[[], T]:
    """Wrap `work` for another thread, so that whatever stops this thread's work stops it too."""
    stops = _stops.get()

    def stoppable() -> T:
        with cancellable(*stops):
            return work()

    return stoppable


def wait_for_result(future: Future[T]) -> T:
    """Return the future's result, or raise Cancelled without waiting for it if this thread's work is stopped."""
    ended = Event()  # not `result(timeout)`: dask's can fail when the result and the timeout come together
    future.add_done_callback(lambda _: ended.set())
    wait_until(ended.wait)
    return future.result()


def wait_until(wait: Callable[[float], bool]) -> None:
    """Call `wait` until it returns True, or raise Cancelled. Like `Event.wait`, it blocks for at most the given seconds."""
    _raise_if_stopped()
    while not wait(_POLL_SECONDS):
        _raise_if_stopped()


def _raise_if_stopped() -> None:
    for stop in _stops.get():
        if stop.is_set():
            raise Cancelled

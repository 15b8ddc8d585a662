"""Cooperative cancelling: long work calls `checkpoint` between short kernel calls."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
_LEASE, _LEASES = 0.014, 4  # seconds, and how many in a row one checkpoint honours
_wait_until = 0.0


class Cancelled(BaseException):
    """The work was stopped. Like KeyboardInterrupt, it passes through `except Exception`."""


def take_right_of_way() -> None:
    """Have background work wait at its checkpoints for the next few milliseconds.

    The GUI thread gives up the GIL at every call into Qt, and would otherwise have to win it back thousands of times a frame.
    """
    global _wait_until
    _wait_until = time.monotonic() + _LEASE


def give_way() -> None:
    """Wait, if this is background work and the GUI thread has the right of way."""
    for _ in range(_LEASES):
        if (left := _wait_until - time.monotonic()) <= 0 or _stop.get() is None:
            break
        time.sleep(left)


def checkpoint() -> None:
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled
    give_way()


def cancellable(stop: Event, work: Callable[[], T]) -> T:
    """Do `work` on this thread, ending it at the first checkpoint after `stop` is set."""
    token = _stop.set(stop)
    try:
        checkpoint()
        return work()
    finally:
        _stop.reset(token)


def current_stop() -> Event:
    """The event that cancels this thread's work, so that work which it hands on can be cancelled with it."""
    return _stop.get() or Event()

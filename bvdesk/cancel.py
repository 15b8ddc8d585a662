"""Cooperative cancelling: long work calls `checkpoint` between short kernel calls."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


class Cancelled(BaseException):
    """The work was stopped. Like KeyboardInterrupt, it passes through `except Exception`."""


def checkpoint() -> None:
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled


def cancellable(stop: Event, work: Callable[[], T]) -> T:
    """Do `work` on this thread, ending it at the first checkpoint after `stop` is set."""
    token = _stop.set(stop)
    try:
        checkpoint()
        return work()
    finally:
        _stop.reset(token)

"""Sharing work that releases the GIL, such as compression, among the cores."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from bvdesk.core.cancel import checkpoint, inherit_stops

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 8
MAX_BACKLOG = 4  # of items that wait for `map_behind`


def map_on_threads(function: Callable[[T], R], items: Collection[T]) -> list[R]:
    """Apply a function to each item. An error ends the work, as does whatever stops the caller's."""
    calls = [inherit_stops(partial(function, item)) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as threads:
        return list(threads.map(lambda call: call(), calls))


def map_behind(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Apply a function to each item on another thread, while this one makes the next items."""
    backlog: deque[Future[R]] = deque()
    with ThreadPoolExecutor(1) as thread:
        for item in items:
            checkpoint()
            backlog.append(thread.submit(function, item))
            if len(backlog) > MAX_BACKLOG:
                yield backlog.popleft().result()
        for future in backlog:
            checkpoint()
            yield future.result()

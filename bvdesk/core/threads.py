"""Sharing work that releases the GIL, such as compression, among the cores."""

import os
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from bvdesk.core.cancel import inherit_stops

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 8


def map_on_threads(function: Callable[[T], R], items: Collection[T]) -> list[R]:
    """Apply a function to each item. An error ends the work, as does whatever stops the caller's."""
    calls = [inherit_stops(partial(function, item)) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as threads:
        return list(threads.map(lambda call: call(), calls))

"""Allocating large arrays that are quick to touch for the first time."""

import math

import numpy as np
from numpy.typing import DTypeLike

from bvdesk.core.samples import Array

HUGE_PAGE_BYTES = 2**21
MIN_BYTES = HUGE_PAGE_BYTES // 2  # a smaller array would waste most of its page


def empty_on_huge_pages(shape: tuple[int, ...], dtype: DTypeLike = float) -> Array:
    """Return what `np.empty` does, but lying wholly on huge pages, if the array is large and the system has them.

    On Linux, numpy asks for them from 4 MB up, and gets them only between two of their boundaries. Each 4 kB outside
    those costs a page fault, which together would take a fifth of a quick learner's run.
    """
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    if n_bytes < MIN_BYTES:
        return np.empty(shape, dtype)
    n_pages = math.ceil(n_bytes / HUGE_PAGE_BYTES)
    memory = np.empty((n_pages + 1) * HUGE_PAGE_BYTES, np.uint8)
    first_boundary = -memory.ctypes.data % HUGE_PAGE_BYTES
    return memory[first_boundary : first_boundary + n_bytes].view(dtype).reshape(shape)

"""Products of float32 matrices whose rows are whole vectors."""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import HAS_AVX_512, helper, kernel
from bvdesk.kernels.lanes import WIDTH, broadcast, lane_sum, load, store

_BLOCK_ROWS = 4  # so many at a time fill the registers and the multiply-add pipeline


@helper
def dot(left: Array, i: int, right: Array, j: int) -> Any:
    """Return left[i] · right[j]."""
    partial = broadcast(0.0)
    for n in range(0, left.shape[1], WIDTH):
        partial += load(left, i, n) * load(right, j, n)
    return lane_sum(partial)


@helper
def _store_block(out: Array, decay: float, rows: tuple[int, ...], n: int, sums: tuple[Any, ...]) -> None:
    """Set one vector of columns in four rows, which need not differ, to decay·out + sums."""
    r0, r1, r2, r3 = rows
    a, b, c, d = sums
    if decay != 0:
        a += decay * load(out, r0, n)
        b += decay * load(out, r1, n)
        c += decay * load(out, r2, n)
        d += decay * load(out, r3, n)
    store(out, r0, n, a)
    store(out, r1, n, b)
    store(out, r2, n, c)
    store(out, r3, n, d)


@helper
def _multiply_block(out: Array, decay: float, left: Array, right: Array, rows: tuple[int, ...], n: int) -> None:
    """Compute one vector of columns in four rows, which need not differ."""
    r0, r1, r2, r3 = rows
    a = b = c = d = broadcast(0.0)
    for k in range(len(right)):
        column = load(right, k, n)
        a += left[np.uint64(r0), k] * column
        b += left[np.uint64(r1), k] * column
        c += left[np.uint64(r2), k] * column
        d += left[np.uint64(r3), k] * column
    _store_block(out, decay, rows, n, (a, b, c, d))


@helper
def _multiply_double_block(out: Array, decay: float, left: Array, right: Array, row: int, n: int) -> None:
    """Compute two vectors of columns in the four rows from `row` on. Each sum is the very one of a single block."""
    a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = broadcast(0.0)
    for k in range(len(right)):
        x0, x1 = load(right, k, n), load(right, k, n + WIDTH)
        a, b = left[np.uint64(row), k], left[np.uint64(row + 1), k]
        c, d = left[np.uint64(row + 2), k], left[np.uint64(row + 3), k]
        a0, a1 = a0 + a * x0, a1 + a * x1
        b0, b1 = b0 + b * x0, b1 + b * x1
        c0, c1 = c0 + c * x0, c1 + c * x1
        d0, d1 = d0 + d * x0, d1 + d * x1
    _store_block(out, decay, (row, row + 1, row + 2, row + 3), n, (a0, b0, c0, d0))
    _store_block(out, decay, (row, row + 1, row + 2, row + 3), n + WIDTH, (a1, b1, c1, d1))


@kernel
def multiply(out: Array, decay: float, left: Array, right: Array) -> None:
    """Set `out` to decay·out + left[: len(out), : len(right)] @ right. Only `left` may have rows of any length."""
    n_left_over = len(out) % _BLOCK_ROWS
    end = len(out) - n_left_over
    n_columns = right.shape[1]
    n_doubled = n_columns - n_columns % (2 * WIDTH) if HAS_AVX_512 else 0  # other processors lack the registers
    for n in range(0, n_doubled, 2 * WIDTH):
        for row in range(0, end, _BLOCK_ROWS):
            _multiply_double_block(out, decay, left, right, row, n)
    for n in range(0, n_columns, WIDTH):
        if n >= n_doubled:
            for row in range(0, end, _BLOCK_ROWS):
                _multiply_block(out, decay, left, right, (row, row + 1, row + 2, row + 3), n)
        if n_left_over == 1:  # as a layer's biases often are. The compiler drops the repeats
            _multiply_block(out, decay, left, right, (end, end, end, end), n)
        elif n_left_over:
            _multiply_block(out, decay, left, right, (end, end + 1, len(out) - 1, end), n)


@kernel
def multiply_transposed(out: Array, decay: float, left: Array, right: Array) -> None:
    """Set `out` to decay·out + left[: len(out)] @ rightᵀ. Only `out` may have rows of any length."""
    end = len(out) - len(out) % _BLOCK_ROWS
    for row in range(0, end, _BLOCK_ROWS):
        for j in range(len(right)):
            a = b = c = d = broadcast(0.0)
            for n in range(0, right.shape[1], WIDTH):
                x = load(right, j, n)
                a += load(left, row, n) * x
                b += load(left, row + 1, n) * x
                c += load(left, row + 2, n) * x
                d += load(left, row + 3, n) * x
            for offset, total in enumerate((lane_sum(a), lane_sum(b), lane_sum(c), lane_sum(d))):
                out[np.uint64(row + offset), j] = decay * out[np.uint64(row + offset), j] + total
    for row in range(end, len(out)):
        for j in range(len(right)):
            out[row, j] = decay * out[row, j] + dot(left, row, right, j)

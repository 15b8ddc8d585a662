"""Distances from each of q queries to each of N training points, written into `out`, (q, N) float64."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel


@kernel
def squared_euclidean(queries: Array, columns: Array, out: Array) -> None:
    """Measure from (q, d) `queries` to the points in (d, N) `columns`.

    Differences are taken first, so equal distances stay equal.
    """
    for q in range(queries.shape[0]):
        row = out[q]
        for i in range(columns.shape[1]):
            row[i] = (columns[0, i] - queries[q, 0]) ** 2
        for axis in range(1, columns.shape[0]):
            position = queries[q, axis]
            for i in range(columns.shape[1]):
                row[i] += (columns[axis, i] - position) ** 2


@intrinsic
def _popcount(_typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@kernel
def hamming(queries: Array, images: Array, out: Array) -> None:
    """Count the pixels that differ. A row of either array is 256 pixels, packed into four uint64."""
    for q in range(queries.shape[0]):
        a = queries[q, 0]
        b = queries[q, 1]
        c = queries[q, 2]
        d = queries[q, 3]
        for i in range(images.shape[0]):
            out[q, i] = (
                _popcount(a ^ images[i, 0]) + _popcount(b ^ images[i, 1])
                + _popcount(c ^ images[i, 2]) + _popcount(d ^ images[i, 3])
            )  # fmt: skip


@kernel
def round_squared_distances(squares: Array) -> None:
    """Round squared distances that came from products to multiples of 2⁻³⁰, so that equal ones are equal again."""
    for q in range(squares.shape[0]):
        for i in range(squares.shape[1]):
            squares[q, i] = max(np.rint(squares[q, i] * 2.0**30), 0.0) * 2.0**-30

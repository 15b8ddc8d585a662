"""Legendre polynomials."""

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel


@kernel
def legendre_rows(x: Array, rows: Array) -> None:
    """Fill rows[n] with Pₙ(x), by Bonnet's recursion."""
    for i in range(len(x)):
        rows[0, i] = 1.0
    for n in range(1, len(rows)):
        row = rows[n]
        last = rows[n - 1]
        second_last = rows[max(n - 2, 0)]
        for i in range(len(x)):
            row[i] = (last[i] * x[i] * (2 * n - 1) - second_last[i] * (n - 1)) / n

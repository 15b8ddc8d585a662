"""Turning class-coded outputs into decisions."""

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel

TIE = 1e-9  # votes this close differ only by the order in which they were added


@kernel
def decide(values: Array, shares: Array) -> None:
    """Set shares[i, c] to 1/t for each of the t classes with the largest of values[i], and to 0 for the others.

    `values` is (n, outputs). A single output stands for two classes, by its sign.
    """
    n_rows, n_outputs = values.shape
    if n_outputs == 1:
        for i in range(n_rows):
            share = 0.5 + 0.5 * (values[i, 0] > TIE) - 0.5 * (values[i, 0] < -TIE)
            shares[i, 0] = 1 - share
            shares[i, 1] = share
        return
    for i in range(n_rows):
        best = values[i, 0]
        n_tied = 0
        for c in range(n_outputs):
            best = max(best, values[i, c])
        for c in range(n_outputs):
            n_tied += values[i, c] >= best - TIE
        share = 1 / n_tied
        for c in range(n_outputs):
            shares[i, c] = share if values[i, c] >= best - TIE else 0.0


@kernel
def error_rates_by_sign(values: Array, margins: Array, rates: Array) -> None:
    """Fill `rates` with the probability of an error between two classes, for each row of `values`, (variants, n).

    `margins` holds the second class's probability less a half, times the point's weight. The weights sum to 1.
    """
    for v in range(len(values)):
        row = values[v]
        above_chance = 0.0
        for i in range(len(row)):
            above_chance += margins[i] * ((1.0 if row[i] > TIE else 0.0) - (1.0 if row[i] < -TIE else 0.0))
        rates[v] = 0.5 - above_chance

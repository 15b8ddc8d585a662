"""Class-coded outputs as decisions."""

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel

TIE = 1e-9  # votes this close differ only by the order in which they were added


@kernel
def decide(values: Array, shares: Array) -> None:
    """shares[i, c] = 1/t for each of the t classes with the largest of values[i], and 0 for the others.

    `values` is (n, outputs). A single output stands for two classes, by its sign.
    """
    count, outputs = values.shape
    if outputs == 1:
        for i in range(count):
            share = 0.5 + 0.5 * (values[i, 0] > TIE) - 0.5 * (values[i, 0] < -TIE)
            shares[i, 0], shares[i, 1] = 1 - share, share
        return
    for i in range(count):
        best, tied = values[i, 0], 0
        for c in range(outputs):
            best = max(best, values[i, c])
        for c in range(outputs):
            tied += values[i, c] >= best - TIE
        share = 1 / tied
        for c in range(outputs):
            shares[i, c] = share if values[i, c] >= best - TIE else 0.0


@kernel
def error_rates_by_sign(values: Array, lean: Array, rates: Array) -> None:
    """For each row of `values`, (variants, n): the probability of an error between two classes.

    `lean` is the second class's probability less a half, times the point's weight. The weights sum to 1.
    """
    for v in range(len(values)):
        row, right = values[v], 0.0
        for i in range(len(row)):
            right += lean[i] * ((1.0 if row[i] > TIE else 0.0) - (1.0 if row[i] < -TIE else 0.0))
        rates[v] = 0.5 - right

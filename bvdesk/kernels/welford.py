"""One more fit for a running mean and spread."""

from bvdesk.kernels.jit import kernel
from bvdesk.samples import Array


@kernel
def update(fit: Array, before: int, mean: Array, spread: Array) -> None:
    """`fit` and `mean` are (points, outputs); `spread` sums the squared distances from the mean, over `before` fits."""
    share = 1 / (before + 1)
    if fit.shape[1] == 1:  # the same, in a loop that vectorises
        for i in range(len(fit)):
            step = fit[i, 0] - mean[i, 0]
            mean[i, 0] += share * step
            spread[i] += before * share * step * step
        return
    for i in range(len(fit)):
        squares = 0.0
        for c in range(fit.shape[1]):
            step = fit[i, c] - mean[i, c]
            mean[i, c] += share * step
            squares += step * step
        spread[i] += before * share * squares

"""Running means and spreads of fits, in batches."""

import math

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel


@kernel
def are_finite(first: Array, second: Array) -> bool:
    """Whether the squares of the two vectors have a sum."""
    squares = 0.0
    for values in (first, second):
        for i in range(len(values)):
            squares += values[i] * values[i]
    return math.isfinite(squares)


@helper
def _add(fit: Array, before: int, mean: Array, spread: Array) -> None:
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


@kernel
def update(fits: Array, sound: Array, counts: Array, means: Array, spreads: Array) -> None:
    """Add each fit, if it is sound, to its variant's next batch.

    `fits` is (replicates, variants, points, outputs) and `means` (variants, batches, points, outputs). `spreads` sums the
    squared distances from the mean, and `counts` the fits so far.
    """
    for v in range(fits.shape[1]):
        for r in range(len(fits)):
            if sound[r, v]:
                before, batch = counts[v] // means.shape[1], counts[v] % means.shape[1]
                _add(fits[r, v], before, means[v, batch], spreads[v, batch])
                counts[v] += 1


@kernel
def pool(sizes: Array, count: int, means: Array, spreads: Array, pooled_means: Array, pooled_spreads: Array) -> None:
    """Row b of the pooled arrays gets the moments without batch b, and their last row those of all the batches."""
    batches, points, outputs = means.shape
    flat, pooled = means.reshape(batches, -1), pooled_means.reshape(batches + 1, -1)  # for loops that vectorise
    whole, spread, offsets = pooled[batches], pooled_spreads[batches], np.zeros(points * outputs)
    for b in range(batches):
        for j in range(len(whole)):  # from the first batch, so that a large common part costs no precision
            offsets[j] += (flat[b, j] - flat[0, j]) * sizes[b]
    for j in range(len(whole)):
        whole[j] = flat[0, j] + offsets[j] / count
    for i in range(points):
        spread[i] = 0.0
    for b in range(batches):
        size, rest = sizes[b], max(count - sizes[b], 1)
        for j in range(len(whole)):
            offset = flat[b, j] - whole[j]
            pooled[b, j], offsets[j] = whole[j] - offset * (size / rest), size * offset * offset
        if outputs > 1:
            for i in range(points):
                offsets[i] = offsets[i * outputs : (i + 1) * outputs].sum()
        for i in range(points):
            spread[i] += spreads[b, i] + offsets[i]
            pooled_spreads[b, i] = -spreads[b, i] - offsets[i] * (count / rest)
    for b in range(batches):
        for i in range(points):
            pooled_spreads[b, i] += spread[i]

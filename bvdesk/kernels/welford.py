"""Running means and spreads of fits, in blocks, by Welford's algorithm.

A spread is the sum of the squared distances from the mean. Each block has a mean at each point. The spreads within the
blocks are kept only as two margins, which halves the memory:

    sizes          (blocks,)                   the number of fits in each block
    means          (blocks, points × outputs)
    point_spreads  (points,)                   summed over the blocks
    block_spreads  (blocks,)                   summed over the points, with their `weights`
"""

import math

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel


@kernel
def are_finite(first: Array, second: Array) -> bool:
    """Say whether the squares of the two vectors have a finite sum."""
    squares = 0.0
    for values in (first, second):
        for i in range(len(values)):
            squares += values[i] * values[i]
    return math.isfinite(squares)


@helper
def _add(fit: Array, n_outputs: int, n_before: int, weights: Array, mean: Array, point_spreads: Array) -> float:
    """Add one fit to a block, and return what that adds to the block's spread."""
    share = 1 / (n_before + 1)
    added = 0.0
    for i in range(len(weights)):
        squares = 0.0
        for c in range(n_outputs):
            j = np.uint64(i * n_outputs + c)  # unsigned indices skip the test for wrap-around
            delta = fit[j] - mean[j]
            mean[j] += share * delta
            squares += n_before * share * delta * delta
        point_spreads[i] += squares
        added += weights[i] * squares
    return added


@kernel
def update(
    fits: Array, is_valid: Array, first: int, weights: Array,
    sizes: Array, means: Array, point_spreads: Array, block_spreads: Array,
) -> None:  # fmt: skip
    """Add each valid fit to its replicate's block. Replicates go to the blocks in turn, and these start at `first`.

    `fits` is (replicates, variants, points × outputs), and `is_valid` (replicates, variants). The last four arrays have
    the variants along a first axis.
    """
    n_outputs = fits.shape[2] // len(weights)
    for v in range(fits.shape[1]):
        for r in range(len(fits)):
            if is_valid[r, v]:
                b = (first + r) % means.shape[1]
                if n_outputs == 1:  # with a constant, the loop over the points vectorises
                    added = _add(fits[r, v], 1, sizes[v, b], weights, means[v, b], point_spreads[v])
                elif n_outputs == 2:
                    added = _add(fits[r, v], 2, sizes[v, b], weights, means[v, b], point_spreads[v])
                else:
                    added = _add(fits[r, v], n_outputs, sizes[v, b], weights, means[v, b], point_spreads[v])
                block_spreads[v, b] += added
                sizes[v, b] += 1


@kernel
def pool(
    weights: Array, sizes: Array, means: Array, point_spreads: Array, block_spreads: Array
) -> tuple[Array, Array, Array, Array]:
    """Pool blocks, of which none is empty.

    Return the mean of all the fits, and their spread at each point. Then return, with each block left out in turn, the
    mean of the others, and their spread summed over the points.
    """
    n_blocks, n_values = means.shape
    count = 0
    mean = np.zeros(n_values)
    for b in range(n_blocks):
        count += sizes[b]
        for j in range(n_values):  # from the first block, so that a large common part costs no precision
            mean[j] += (means[b, j] - means[0, j]) * sizes[b]
    n_outputs = n_values // len(weights)
    value_weights = np.empty(n_values)
    for j in range(n_values):
        mean[j] = means[0, j] + mean[j] / count
        value_weights[j] = weights[j // n_outputs]

    left_out_means = np.empty(means.shape)
    left_out_spreads = np.empty(n_blocks)
    between_blocks = np.zeros(n_values)
    whole_spread = 0.0
    for b in range(n_blocks):
        size = sizes[b]
        n_others = max(count - size, 1)
        displacement = 0.0  # the spread that the block adds by lying off the mean
        for j in range(n_values):
            offset = means[b, j] - mean[j]
            left_out_means[b, j] = mean[j] - offset * (size / n_others)
            between_blocks[j] += size * offset * offset
            displacement += value_weights[j] * size * offset * offset
        whole_spread += block_spreads[b] + displacement
        left_out_spreads[b] = -block_spreads[b] - displacement * (count / n_others)
    for b in range(n_blocks):
        left_out_spreads[b] += whole_spread

    spreads = point_spreads.copy()
    for i in range(len(spreads)):
        for c in range(n_outputs):
            spreads[i] += between_blocks[i * n_outputs + c]
    return mean, spreads, left_out_means, left_out_spreads

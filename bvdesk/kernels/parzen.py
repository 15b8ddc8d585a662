"""Kernel-weighted means for a whole sweep of bandwidths."""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.elementary import exp
from bvdesk.kernels.jit import kernel

MAX_EXPONENT = 45.0  # exp(−u) counts as 0 from here on


@kernel
def window_means(distances: Array, target_columns: Array, rates: Array, out: Array, start: int) -> None:
    """Set out[v, start + q] to the mean target under the weights exp(−rates[v]·distances[q]).

    `distances` is (q, N), and is overwritten. `target_columns` is (outputs, N). Subtracting the smallest distance first
    makes a narrow window tend to the nearest neighbour, never to 0/0.
    """
    n_outputs, n_points = target_columns.shape
    weights = np.empty(n_points)
    for q in range(distances.shape[0]):
        row = distances[q]
        nearest = np.inf
        for i in range(n_points):
            nearest = min(nearest, row[i])
        for i in range(n_points):
            row[i] -= nearest
        for v in range(len(rates)):
            rate = rates[v]
            total_weight = 0.0
            for i in range(n_points):
                exponent = rate * row[i]
                weights[i] = exp(-exponent) * (exponent < MAX_EXPONENT)
                total_weight += weights[i]
            for c in range(n_outputs):
                weighted_sum = 0.0
                for i in range(n_points):
                    weighted_sum += weights[i] * target_columns[c, i]
                out[v, start + q, c] = weighted_sum / total_weight

"""Kernel-weighted means for a whole sweep of bandwidths."""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel


@helper
def _decay(u: float) -> float:
    """exp(−u) for u ≥ 0, to 11 digits, as (exp(−u/256))²⁵⁶. Unlike the library's exp, it vectorises."""
    t = min(u, 45.0) * (-1 / 256)
    e = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880)))
    e = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * e)))))
    for _ in range(8):
        e *= e
    return e if u < 45.0 else 0.0


@kernel
def window_means(distances: Array, columns: Array, rates: Array, out: Array, start: int) -> None:
    """out[v, start + q] = the mean target under the weights exp(−rates[v]·distances[q]).

    `columns` holds the targets, (outputs, N). Subtracting the smallest distance first makes a narrow window tend to the
    nearest neighbour, never to 0/0.
    """
    outputs, count = columns.shape
    weights = np.empty(count)
    for q in range(distances.shape[0]):
        row = distances[q]
        nearest = np.inf
        for i in range(count):
            nearest = min(nearest, row[i])
        for i in range(count):
            row[i] -= nearest
        for v in range(len(rates)):
            rate, mass = rates[v], 0.0
            for i in range(count):
                weights[i] = _decay(rate * row[i])
                mass += weights[i]
            for c in range(outputs):
                weighted = 0.0
                for i in range(count):
                    weighted += weights[i] * columns[c, i]
                out[v, start + q, c] = weighted / mass

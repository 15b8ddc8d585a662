"""Nearest-neighbour means for a whole sweep of k, from one search.

`nearest` holds a query's smallest distances, ascending, and `indices` says whose they are.
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

TIE = 1 + 1e-10  # distances this close differ only by rounding, as 0.03 − 0.02 and 0.02 − 0.01 do


@helper
def _insert(nearest: Array, indices: Array, last: int, distance: float, index: int) -> None:
    """Put a point into the sorted list nearest[: last + 1], whose last entry is given up."""
    rank = np.uint64(last)  # unsigned indices skip the test for wrap-around
    one = np.uint64(1)
    while rank > 0 and nearest[rank - one] > distance:
        nearest[rank] = nearest[rank - one]
        indices[rank] = indices[rank - one]
        rank -= one
    nearest[rank] = distance
    indices[rank] = index


@helper
def _search(row: Array, nearest: Array, indices: Array, n_kept: int) -> None:
    """Sort the `n_kept` smallest distances of `row` into `nearest` and `indices`, and strike them from `row`.

    The search starts from the last query's neighbours. On a grid they are nearly right, so few points get in.
    """
    for rank in range(n_kept):
        index: Any = np.int64(indices[rank])  # as in the other call, so that `_insert` compiles once
        _insert(nearest, indices, rank, row[index], index)
        row[index] = np.inf
    worst = nearest[n_kept - 1]
    for i in range(len(row)):
        distance = row[i]
        if distance < worst:
            row[i] = np.inf
            row[indices[n_kept - 1]] = worst  # no nearer than any later `worst`, so it cannot get in again
            _insert(nearest, indices, n_kept - 1, distance, i)
            worst = nearest[n_kept - 1]


@kernel
def neighbour_means(distances: Array, targets: Array, ks: Array, out: Array, start: int) -> None:
    """Set out[v, start + q] to the mean target of query q's ks[v] nearest. Points tied at the k-th share what weight is left.

    `distances` is (q, N), and is overwritten. `targets` is (N, outputs). `ks` ascends.
    """
    n_points, n_outputs = targets.shape
    max_k = ks[len(ks) - 1]
    n_kept = min(max_k + 1, n_points)  # one more than needed shows whether a tie runs on
    indices = np.empty(n_points, np.uint32)
    for i in range(n_points):
        indices[i] = i
    nearest = np.empty(n_points)
    sums = np.empty((n_outputs, n_points + 1))  # cumulative, of the neighbours' targets
    for q in range(distances.shape[0]):
        row = distances[q]
        _search(row, nearest, indices, n_kept)
        n_neighbours = n_kept
        radius = nearest[max_k - 1] * TIE
        if nearest[n_kept - 1] <= radius:  # the tie runs on, so take in all of it
            for i in range(n_points):
                if row[i] <= radius and n_neighbours < n_points:
                    nearest[n_neighbours] = row[i]
                    indices[n_neighbours] = i
                    n_neighbours += 1
        for c in range(n_outputs):
            running = sums[c, 0] = 0.0
            for j in range(n_neighbours):
                running += targets[indices[j], c]
                sums[c, j + 1] = running
        for v in range(len(ks)):
            k = ks[v]
            low = k - 1  # the neighbours in [low, high) are tied with the k-th
            high = k
            radius = nearest[k - 1]
            while high < n_neighbours and nearest[high] <= radius * TIE:
                high += 1
            if high == k:
                for c in range(n_outputs):
                    out[v, start + q, c] = sums[c, k] / k
                continue
            while low > 0 and nearest[low - 1] * TIE >= radius:
                low -= 1
            tied_weight = (k - low) / (high - low)
            for c in range(n_outputs):
                out[v, start + q, c] = (sums[c, low] + tied_weight * (sums[c, high] - sums[c, low])) / k

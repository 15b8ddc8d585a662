"""Nearest-neighbour means for a whole sweep of k, from one search."""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

TIE = 1 + 1e-10  # distances this close differ only by rounding, as 0.03 − 0.02 and 0.02 − 0.01 do


@helper
def _insert(near: Array, order: Array, place: int, distance: float, index: int) -> None:
    """Put a point into the sorted list near[: place + 1], whose last entry is given up."""
    at = np.uint64(place)  # unsigned indices skip the test for wrap-around
    one = np.uint64(1)
    while at > 0 and near[at - one] > distance:
        near[at], order[at] = near[at - one], order[at - one]
        at -= one
    near[at], order[at] = distance, index


@helper
def _search(row: Array, near: Array, order: Array, keep: int) -> None:
    """Sort the `keep` nearest into `near` and `order`, and strike them from `row`.

    The search starts from the last query's neighbours. On a grid they are nearly right, so few points get in.
    """
    for place in range(keep):
        index: Any = np.int64(order[place])  # as in the other call, so that `_insert` compiles once
        _insert(near, order, place, row[index], index)
        row[index] = np.inf
    worst = near[keep - 1]
    for i in range(len(row)):
        distance = row[i]
        if distance < worst:
            row[i] = np.inf
            row[order[keep - 1]] = worst  # no nearer than any later `worst`, so it cannot get in again
            _insert(near, order, keep - 1, distance, i)
            worst = near[keep - 1]


@kernel
def neighbour_means(distances: Array, targets: Array, ks: Array, out: Array, start: int) -> None:
    """out[v, start + q] = the mean target of query q's ks[v] nearest. Points tied at the k-th share what weight is left.

    `distances` is (q, N), and is overwritten. `targets` is (N, outputs). `ks` ascends.
    """
    count, outputs = targets.shape
    largest = ks[len(ks) - 1]
    keep = min(largest + 1, count)  # one more than needed shows whether a tie runs on
    order = np.empty(count, np.uint32)
    for i in range(count):
        order[i] = i
    near = np.empty(count)
    sums = np.empty((outputs, count + 1))
    for q in range(distances.shape[0]):
        row = distances[q]
        _search(row, near, order, keep)
        found, edge = keep, near[largest - 1] * TIE
        if near[keep - 1] <= edge:
            for i in range(count):
                if row[i] <= edge and found < count:
                    near[found], order[found] = row[i], i
                    found += 1
        for c in range(outputs):
            running = sums[c, 0] = 0.0
            for j in range(found):
                running += targets[order[j], c]
                sums[c, j + 1] = running
        for v in range(len(ks)):
            k = ks[v]
            low, high, edge = k - 1, k, near[k - 1]
            while high < found and near[high] <= edge * TIE:
                high += 1
            if high == k:
                for c in range(outputs):
                    out[v, start + q, c] = sums[c, k] / k
                continue
            while low > 0 and near[low - 1] * TIE >= edge:
                low -= 1
            part = (k - low) / (high - low)
            for c in range(outputs):
                out[v, start + q, c] = (sums[c, low] + part * (sums[c, high] - sums[c, low])) / k

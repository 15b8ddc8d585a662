"""Nearest-neighbour means among a few hundred points in a few dimensions, with sixteen queries in the vector lanes.

Each squared distance carries its point's index in the last byte of its float32, so a chain of minima and maxima sorts
both at once, without a branch. Queries whose order that rounding could have changed get the exact search.

    block    (d, WIDTH)      sixteen queries
    points   (N, d)          the training inputs, sorted along their first axis
    nearest  (k + 1, WIDTH)  each query's smallest squared distances so far, ascending, with their tags
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.distances import squared_euclidean
from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, broadcast, if_less, lane_sum, load, min_max, store, with_tag
from bvdesk.kernels.neighbours import neighbour_means

MAX_POINTS = 256  # so that an index fits a byte
MAX_COORDINATE = 1e15  # whose square float32 holds


@helper
def _tagged_distance(block: Array, points: Array, i: int) -> Any:
    """Return the squared distances to point i, tagged with i. They are infinite if there is no such point."""
    if not 0 <= i < len(points):
        return broadcast(np.inf)
    squares = broadcast(1e-30)  # never denormal, which is slow
    for axis in range(points.shape[1]):
        difference = load(block, axis, 0) - points[i, axis]
        squares += difference * difference
    return with_tag(squares, i)


@helper
def _insert_four(nearest: Array, block: Array, points: Array, first: int) -> None:
    """Sort four consecutive points into `nearest`, in one pass through it."""
    a = _tagged_distance(block, points, first)
    b = _tagged_distance(block, points, first + 1)
    c = _tagged_distance(block, points, first + 2)
    d = _tagged_distance(block, points, first + 3)
    for rank in range(len(nearest)):
        smallest, a = min_max(load(nearest, rank, 0), a)
        smallest, b = min_max(smallest, b)
        smallest, c = min_max(smallest, c)
        smallest, d = min_max(smallest, d)
        store(nearest, rank, 0, smallest)


@helper
def _search(nearest: Array, block: Array, points: Array) -> None:
    """Fill `nearest`, going outward from the queries along the first axis until the rest are too far to get in."""
    for rank in range(len(nearest)):
        store(nearest, rank, 0, broadcast(np.inf))
    low = high = block[0, 0]
    for lane in range(WIDTH):
        low = min(low, block[0, lane])
        high = max(high, block[0, lane])
    left = 0
    step = MAX_POINTS // 2
    while step:  # bisection
        left += step * (left + step <= len(points) and points[left + step - 1, 0] < low)
        step //= 2
    right = left  # the points in [left, right) have been visited
    while left > 0 or right < len(points):
        to_left = low - points[left - 1, 0] if left > 0 else np.inf
        to_right = points[right, 0] - high if right < len(points) else np.inf
        gap = min(to_left, to_right)
        if gap > 0 and lane_sum(if_less(load(nearest, len(nearest) - 1, 0), 0.999 * gap * gap, 0.0, 1.0)) == 0:
            return  # in every lane, the furthest of the nearest is within the gap
        if to_left < to_right:
            left -= 4
            _insert_four(nearest, block, points, left)
        else:
            _insert_four(nearest, block, points, right)
            right += 4


@helper
def _max_abs(values: Array) -> float:
    """Return the largest magnitude, or NaN if there is one. The floats come viewed as int64, whose maximum vectorises."""
    bits = 0
    for i in range(len(values)):
        bits = max(bits, values[i] & 0x7FFF_FFFF_FFFF_FFFF)
    return float(np.int64(bits).view(np.float64))


@helper
def _average(tags: Array, targets: Array, ks: Array, sums: Array, out: Array, start: int) -> None:
    """Write the mean target of each lane's k nearest to `out`. `tags` is `nearest`, viewed as integers."""
    n_lanes = min(WIDTH, out.shape[1] - start)
    for output in range(targets.shape[1]):
        n_summed = 0
        for lane in range(WIDTH):
            sums[lane] = 0.0
        for v in range(len(ks)):
            while n_summed < ks[v]:
                for lane in range(WIDTH):
                    sums[lane] += targets[tags[n_summed, lane] & np.uint32(0xFF), output]
                n_summed += 1
            for lane in range(n_lanes):
                out[v, np.uint64(start + lane), output] = sums[lane] / ks[v]


@kernel
def few_neighbour_means(queries: Array, inputs: Array, targets: Array, ks: Array, out: Array) -> None:
    """Fill `out`, (ks, q, outputs), with the mean target of each query's k nearest.

    `queries` is (q, d) and `inputs` (N, d). `ks` ascends, and stays below N.
    """
    order = np.argsort(inputs[:, 0].copy(), kind="mergesort")
    points = np.empty(inputs.shape, np.float32)
    sorted_targets = np.empty(targets.shape)
    columns = np.empty((inputs.shape[1], len(inputs)))
    for i in range(len(inputs)):
        for axis in range(inputs.shape[1]):
            points[i, axis] = inputs[order[i], axis]
            columns[axis, i] = inputs[i, axis]
        for output in range(targets.shape[1]):
            sorted_targets[i, output] = targets[order[i], output]
    largest = np.maximum(_max_abs(queries.ravel().view(np.int64)), _max_abs(inputs.ravel().view(np.int64)))
    rounding = 2**-23 * largest * inputs.shape[1] ** 0.5  # of a distance d; and 4·d·rounding ≤ 10⁻⁴d² + 4·10⁴·rounding²
    slack = 4e4 * rounding**2

    block = np.empty((inputs.shape[1], WIDTH), np.float32)
    nearest = np.empty((ks[-1] + 1, WIDTH), np.float32)
    margins = np.zeros((1, WIDTH), np.float32)  # positive where rounding cannot have swapped a k-th and the next
    sums = np.empty(WIDTH)
    exact_distances = np.empty((1, len(inputs)))
    tags = nearest.view(np.uint32)
    for start in range(0, len(queries), WIDTH):
        if largest < MAX_COORDINATE:
            for axis in range(len(block)):
                for lane in range(WIDTH):
                    block[axis, lane] = queries[min(start + lane, len(queries) - 1), axis]
            _search(nearest, block, points)
            _average(tags, sorted_targets, ks, sums, out, start)
            margin = broadcast(1.0)
            for k in ks:
                margin = min_max(load(nearest, k, 0) * (1 - 2e-4) - load(nearest, k - 1, 0) - slack, margin)[0]
            store(margins, 0, 0, margin)
            if lane_sum(if_less(0.0, margin, 0.0, 1.0)) == 0:
                continue
        for query in range(start, min(start + WIDTH, len(queries))):
            if not margins[0, query - start] > 0:
                squared_euclidean(queries[query : query + 1], columns, exact_distances)
                neighbour_means(exact_distances, targets, ks, out, query)


@kernel
def few_neighbour_means_of_batch(
    queries: Array, inputs: Array, targets: Array, ks: Array, at_queries: Array, at_inputs: Array
) -> None:
    """Predict for several training sets, along the first axis: each at the queries, and at its own inputs."""
    for i in range(len(inputs)):
        few_neighbour_means(queries, inputs[i], targets[i], ks, at_queries[i])
        few_neighbour_means(inputs[i], inputs[i], targets[i], ks, at_inputs[i])

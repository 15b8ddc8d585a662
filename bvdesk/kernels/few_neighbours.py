"""Nearest-neighbour means among a few hundred points in a few dimensions, with sixteen queries in the vector lanes.

Each squared distance carries its point's number in the last byte of its float32, so a chain of minima and maxima sorts
both at once, without a branch. Queries whose order that rounding could have changed get the exact search.
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.distances import squared_euclidean
from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, if_less, in_order, load, repeat, store, tagged, total
from bvdesk.kernels.neighbours import neighbour_means

MOST_POINTS = 256
LARGEST = 1e15  # coordinate whose square float32 holds


@helper
def _key(block: Array, points: Array, i: int) -> Any:
    if not 0 <= i < len(points):
        return repeat(np.inf)
    key = repeat(1e-30)  # never denormal, which is slow
    for axis in range(points.shape[1]):
        step = load(block, axis, 0) - points[i, axis]
        key += step * step
    return tagged(key, i)


@helper
def _admit(near: Array, block: Array, points: Array, first: int) -> None:
    """Four points for each trip through the list."""
    a, b = _key(block, points, first), _key(block, points, first + 1)
    c, d = _key(block, points, first + 2), _key(block, points, first + 3)
    for place in range(len(near)):
        held, a = in_order(load(near, place, 0), a)
        held, b = in_order(held, b)
        held, c = in_order(held, c)
        held, d = in_order(held, d)
        store(near, place, 0, held)


@helper
def _search(near: Array, block: Array, points: Array) -> None:
    """Outward from the queries along the first axis, which sorts the points, until the rest are too far to get in."""
    for place in range(len(near)):
        store(near, place, 0, repeat(np.inf))
    low = high = block[0, 0]
    for lane in range(WIDTH):
        low, high = min(low, block[0, lane]), max(high, block[0, lane])
    left, step = 0, MOST_POINTS // 2
    while step:  # bisection
        left += step * (left + step <= len(points) and points[left + step - 1, 0] < low)
        step //= 2
    right = left  # the points in [left, right) have been seen
    while left > 0 or right < len(points):
        to_left = low - points[left - 1, 0] if left > 0 else np.inf
        to_right = points[right, 0] - high if right < len(points) else np.inf
        gap = min(to_left, to_right)
        if gap > 0 and total(if_less(load(near, len(near) - 1, 0), 0.999 * gap * gap, 0.0, 1.0)) == 0:
            return
        if to_left < to_right:
            left -= 4
            _admit(near, block, points, left)
        else:
            _admit(near, block, points, right)
            right += 4


@helper
def _largest_size(values: Array) -> float:
    """Of floats that are viewed as integers, whose maximum vectorises. NaN if one is."""
    bits = 0
    for i in range(len(values)):
        bits = max(bits, values[i] & 0x7FFF_FFFF_FFFF_FFFF)
    return float(np.int64(bits).view(np.float64))


@helper
def _average(tags: Array, targets: Array, ks: Array, sums: Array, out: Array, start: int) -> None:
    lanes = min(WIDTH, out.shape[1] - start)
    for output in range(targets.shape[1]):
        done = 0
        for lane in range(WIDTH):
            sums[lane] = 0.0
        for v in range(len(ks)):
            while done < ks[v]:
                for lane in range(WIDTH):
                    sums[lane] += targets[tags[done, lane] & np.uint32(255), output]
                done += 1
            for lane in range(lanes):
                out[v, np.uint64(start + lane), output] = sums[lane] / ks[v]


@kernel
def few_neighbour_means(queries: Array, inputs: Array, targets: Array, ks: Array, out: Array) -> None:
    """`queries` is (q, d), `inputs` (N, d) and `out` (ks, q, outputs). `ks` ascends, and stays below N."""
    order = np.argsort(inputs[:, 0].copy(), kind="mergesort")
    points, sorted_targets = np.empty(inputs.shape, np.float32), np.empty(targets.shape)
    columns = np.empty((inputs.shape[1], len(inputs)))
    for i in range(len(inputs)):
        for axis in range(inputs.shape[1]):
            points[i, axis], columns[axis, i] = inputs[order[i], axis], inputs[i, axis]
        for output in range(targets.shape[1]):
            sorted_targets[i, output] = targets[order[i], output]
    largest = np.maximum(_largest_size(queries.ravel().view(np.int64)), _largest_size(inputs.ravel().view(np.int64)))
    rounding = 2**-23 * largest * inputs.shape[1] ** 0.5  # of a distance d; and 4·d·rounding ≤ 10⁻⁴d² + 4·10⁴·rounding²
    slack = 4e4 * rounding**2

    block, near = np.empty((inputs.shape[1], WIDTH), np.float32), np.empty((ks[-1] + 1, WIDTH), np.float32)
    margins, sums, exact = np.zeros((1, WIDTH), np.float32), np.empty(WIDTH), np.empty((1, len(inputs)))
    tags = near.view(np.uint32)
    for start in range(0, len(queries), WIDTH):
        if largest < LARGEST:
            for axis in range(len(block)):
                for lane in range(WIDTH):
                    block[axis, lane] = queries[min(start + lane, len(queries) - 1), axis]
            _search(near, block, points)
            _average(tags, sorted_targets, ks, sums, out, start)
            least = repeat(1.0)
            for k in ks:
                least = in_order(load(near, k, 0) * (1 - 2e-4) - load(near, k - 1, 0) - slack, least)[0]
            store(margins, 0, 0, least)
            if total(if_less(0.0, least, 0.0, 1.0)) == 0:
                continue
        for query in range(start, min(start + WIDTH, len(queries))):
            if not margins[0, query - start] > 0:
                squared_euclidean(queries[query : query + 1], columns, exact)
                neighbour_means(exact, targets, ks, out, query)


@kernel
def few_neighbour_means_of_batch(
    queries: Array, inputs: Array, targets: Array, ks: Array, at_queries: Array, at_inputs: Array
) -> None:
    """The same for several training sets, along the first axis. Each is also asked at its own inputs."""
    for number in range(len(inputs)):
        few_neighbour_means(queries, inputs[number], targets[number], ks, at_queries[number])
        few_neighbour_means(inputs[number], inputs[number], targets[number], ks, at_inputs[number])

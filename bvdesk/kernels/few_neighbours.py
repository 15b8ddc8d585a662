"""Nearest-neighbour means among a few hundred points in a few dimensions, with sixteen queries in the vector lanes.

Each squared distance carries its point's number in the last byte of its float32, so a chain of minima and maxima sorts
both at once, without a branch. Queries whose order that rounding could have changed are handed back for the exact search.
"""

from typing import Any

import numpy as np

from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, in_order, load, repeat, store, tagged
from bvdesk.samples import Array

MOST_POINTS = 256


@helper
def _key(queries: Array, start: int, inputs: Array, i: int) -> Any:
    if i >= len(inputs):
        return repeat(np.inf)
    key = repeat(1e-30)  # never denormal, which is slow
    for axis in range(inputs.shape[1]):
        step = load(queries, axis, start) - inputs[i, axis]
        key += step * step
    return tagged(key, i)


@kernel
def few_neighbour_means(
    queries: Array,
    inputs: Array,
    targets: Array,
    ks: Array,
    slack: float,
    near: Array,
    tags: Array,
    out: Array,
    unsure: Array,
) -> None:
    """`queries` is float32 (d, n padded to whole vectors), `inputs` float32 (N, d); `ks` ascends, and stays below N.

    `slack` bounds the error that rounding the coordinates adds to a squared distance, beyond 10⁻⁴ of it.
    `near` is scratch space, float32 (largest k + 1, WIDTH), and `tags` is the same memory as uint32.
    """
    keep = len(near)
    for start in range(0, queries.shape[1], WIDTH):
        for place in range(keep):
            store(near, place, 0, repeat(np.inf))
        for i in range(0, len(inputs), 4):  # four points for each trip through the list
            a, b = _key(queries, start, inputs, i), _key(queries, start, inputs, i + 1)
            c, d = _key(queries, start, inputs, i + 2), _key(queries, start, inputs, i + 3)
            for place in range(keep):
                held, a = in_order(load(near, place, 0), a)
                held, b = in_order(held, b)
                held, c = in_order(held, c)
                held, d = in_order(held, d)
                store(near, place, 0, held)
        least = repeat(1.0)
        for v in range(len(ks)):
            least = in_order(load(near, ks[v], 0) * (1 - 2e-4) - load(near, ks[v] - 1, 0) - slack, least)[0]
        store(near, keep - 1, 0, least)  # the last row has served its purpose
        lanes = min(WIDTH, len(unsure) - start)
        for lane in range(lanes):
            unsure[start + lane] = not near[keep - 1, lane] > 0
        for output in range(targets.shape[1]):
            for lane in range(lanes):
                running, done, query = 0.0, np.uint64(0), np.uint64(start + lane)
                for v in range(len(ks)):
                    while done < np.uint64(ks[v]):
                        running += targets[tags[done, lane] & np.uint32(255), output]
                        done += np.uint64(1)
                    out[v, query, output] = running / ks[v]

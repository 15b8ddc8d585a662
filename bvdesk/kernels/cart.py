"""Regression trees, and forests of them.

Each input is sorted once. A node owns the same stretch of every input's order, and a split divides the stretch without
disturbing that order. Where a split looks at only a few of many inputs, sorting those afresh is quicker.

A tree is four arrays with an entry for each node: the `input` that it splits on, the `threshold`, its `left` child (the
right one is next), and its `mean`. A node's randomness comes from its path alone, so a deep tree holds the shallow ones.
"""

import heapq

import numpy as np

from bvdesk.kernels.jit import helper, kernel
from bvdesk.samples import Array

Tree = tuple[Array, Array, Array, Array]
LEAF = -1
TIE = 1 + 1e-12  # splits this close in worth differ only by rounding, and the first in the node's random order wins


@helper
def _mixed(state: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    z = state + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def _best_cut(
    x: Array, rows: Array, targets: Array, counts: Array, mean: Array, total: float, sums: Array
) -> tuple[float, int]:
    """The most squared error that one cut of the sorted rows removes, and how many rows lie to its left; 0 if none can."""
    best, cut, weight = -1.0, 0, 0.0
    if len(mean) == 1:  # the same, with the sum in a register
        left, centre = 0.0, mean[0]
        for i in range(len(rows) - 1):
            row = rows[i]
            weight += counts[row]
            left += counts[row] * (targets[row, 0] - centre)
            if left * left > best * weight * (total - weight) and x[row] < x[rows[i + 1]]:
                best, cut = TIE * left * left / (weight * (total - weight)), i + 1
        return best * total, cut
    for k in range(len(mean)):
        sums[k] = 0.0
    for i in range(len(rows) - 1):
        row, squares = rows[i], 0.0
        weight += counts[row]
        for k in range(len(mean)):
            sums[k] += counts[row] * (targets[row, k] - mean[k])
            squares += sums[k] * sums[k]
        if squares > best * weight * (total - weight) and x[row] < x[rows[i + 1]]:
            best, cut = TIE * squares / (weight * (total - weight)), i + 1
    return best * total, cut


@helper
def _average(rows: Array, targets: Array, counts: Array, mean: Array) -> float:
    """Fills in the rows' mean target. Gives their weight, or 0 if they are all alike, and so not to be split."""
    total, differ = 0.0, False
    for k in range(len(mean)):
        first, offset, total = targets[rows[0], k], 0.0, 0.0
        for row in rows:
            total += counts[row]
            offset += counts[row] * (targets[row, k] - first)
            differ |= targets[row, k] != first
        mean[k] = first + offset / total
    return total if differ else 0.0


@helper
def _divide(rows: Array, goes_left: Array, spare: Array) -> None:
    """Those that go left come first, and each side keeps its order."""
    lefts = rights = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[lefts], spare[rights] = row, row
        lefts += goes_left[row]
        rights += 1 - goes_left[row]
    for i in range(rights):
        rows[lefts + i] = spare[i]


@kernel
def grow(
    columns: Array, orders: Array, targets: Array, counts: Array, tried: int, depth: int, seed: np.uint64
) -> tuple[Tree, Array]:
    """A tree, and the squared error that each node's split removes.

    Parameters
    ----------
    columns : (inputs, N) float64
    orders : (inputs, N) int32
        The rows as each input sorts them. With a single row, in any order, for more inputs, nodes sort for themselves.
    targets : (N, outputs)
    counts : (N,) float64
        How often each row is in the training set.
    tried : int
        The number of random inputs that a split looks at. It goes on until one is not constant.
    depth : int
        At most.
    """
    inputs, present = len(columns), np.count_nonzero(counts)
    is_sorted = len(orders) == inputs
    own = np.empty((len(orders), present + 1), np.int32)
    for f in range(len(orders)):
        place = 0
        for row in orders[f]:
            own[f, place] = row
            place += counts[row] > 0

    most = min(2 * present, 2 ** (min(depth, 40) + 1))
    split_on, lefts = np.zeros(most, np.int32), np.full(most, LEAF, np.int32)
    thresholds, gains, means = np.zeros(most), np.zeros(most), np.empty((most, targets.shape[1]))
    starts, ends, depths = np.zeros(most, np.int32), np.zeros(most, np.int32), np.zeros(most, np.int32)
    seeds, sums = np.empty(most, np.uint64), np.empty(targets.shape[1])
    goes_left, spare = np.empty(len(counts), np.int8), np.empty(present + 1, np.int32)
    candidates, swaps = np.arange(inputs), np.empty(inputs, np.int64)
    ends[0], seeds[0], node, nodes = present, seed, -1, 1
    while node + 1 < nodes:
        node += 1
        start, end, state = starts[node], ends[node], seeds[node]
        total = _average(own[0, start:end], targets, counts, means[node])
        if not total or depths[node] >= depth:
            continue

        best, size, looked = -1.0, 0, 0
        while looked < inputs and (looked < tried or not size):
            state = _mixed(state)
            other = swaps[looked] = looked + np.int64(state % np.uint64(inputs - looked))
            f = candidates[other]
            candidates[other], candidates[looked] = candidates[looked], f
            looked += 1
            x, rows = columns[f], own[f if is_sorted else 0, start:end]
            if not is_sorted:
                rows = rows[np.argsort(x[rows], kind="mergesort")]
            if x[rows[0]] == x[rows[-1]]:
                continue
            gain, cut = _best_cut(x, rows, targets, counts, means[node], total, sums)
            if cut and gain > best * TIE:
                below, above = x[rows[cut - 1]], x[rows[cut]]
                middle = below + (above - below) / 2
                best, size, split_on[node], thresholds[node] = gain, cut, f, middle if middle < above else below
        for i in range(looked - 1, -1, -1):  # so that the next node's order does not depend on this one's
            candidates[i], candidates[swaps[i]] = candidates[swaps[i]], candidates[i]
        if not size:
            continue

        for row in own[0, start:end]:
            goes_left[row] = columns[split_on[node], row] <= thresholds[node]
        for f in range(len(own) if depths[node] + 1 < depth else 1):
            _divide(own[f, start:end], goes_left, spare)
        lefts[node], gains[node] = nodes, best
        starts[nodes], ends[nodes], starts[nodes + 1], ends[nodes + 1] = start, start + size, start + size, end
        for side in range(2):
            depths[nodes + side], seeds[nodes + side] = depths[node] + 1, _mixed(seeds[node] ^ np.uint64(side + 1))
        nodes += 2
    return (split_on[:nodes], thresholds[:nodes], lefts[:nodes], means[:nodes]), gains[:nodes]


@kernel
def keep_best_leaves(lefts: Array, gains: Array, leaves: int) -> None:
    """Cut a tree back to what it would be if grown best split first, up to so many leaves."""
    waiting = [(-gains[0], 0)]
    while waiting and leaves > 1:
        node = heapq.heappop(waiting)[1]
        if lefts[node] != LEAF:
            leaves -= 1
            for child in range(np.int64(lefts[node]), lefts[node] + 2):
                heapq.heappush(waiting, (-gains[child], child))
    for _, node in waiting:
        lefts[node] = LEAF


@kernel
def add_answers(tree: Tree, queries: Array, depths: Array, sums: Array, squares: Array) -> None:
    """Add the answers of the tree, cut at each of the ascending depths, to `sums`, (depths, queries, outputs).

    Their squared lengths go to `squares`, (depths, queries), unless that is empty.
    """
    split_on, thresholds, lefts, means = tree
    nodes, reached, moving = np.zeros(len(queries), np.uint32), 0, lefts[0] != LEAF
    for v in range(len(depths)):
        while moving and reached < depths[v]:  # all queries a level at a time, so that none waits for its own last step
            reached, moving = reached + 1, False
            for q in range(len(queries)):
                node = nodes[q]
                is_split = lefts[node] != LEAF
                child = lefts[node] + (queries[q, np.uint32(split_on[node])] > thresholds[node])
                nodes[q] = child if is_split else node
                moving |= is_split
        for k in range(means.shape[1]):
            for q in range(len(queries)):
                sums[v, q, k] += means[nodes[q], k]
            for q in range(squares.shape[1]):
                squares[v, q] += means[nodes[q], k] ** 2


@kernel
def add_forest(
    columns: Array,
    orders: Array,
    targets: Array,
    tried: int,
    seeds: Array,
    queries: Array,
    depths: Array,
    sums: Array,
    squares: Array,
) -> None:
    """For each seed, `grow` a tree on a bootstrap sample, and `add_answers`."""
    counts = np.empty(len(targets))
    for seed in seeds:
        counts[:], state = 0.0, seed
        for _ in range(len(counts)):
            state = _mixed(state)
            counts[state % np.uint64(len(counts))] += 1
        tree, _ = grow(columns, orders, targets, counts, tried, depths[-1], _mixed(state))
        add_answers(tree, queries, depths, sums, squares)

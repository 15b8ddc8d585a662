"""Regression trees, and forests of them.

Each input is sorted once. A node owns the same stretch of every input's order, and a split divides the stretch without
disturbing that order. Where a split looks at only a few of many inputs, sorting those afresh is quicker.

An order is made of keys: a row's number in the low half of an int64, and its value's rank in the high half. So the search for
a cut need not fetch the values themselves, which lie all over memory.

A tree is four arrays with an entry for each node: the `input` that it splits on, the `threshold`, its `left` child (the
right one is next), and its `mean`. A node's randomness comes from its path alone, so a deep tree holds the shallow ones.
"""

import heapq

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

Tree = tuple[Array, Array, Array, Array]
LEAF = -1
ROW = 0xFFFF_FFFF  # the part of a key that is the row's number
TIE = 1 + 1e-12  # splits this close in worth differ only by rounding, and the first in the node's random order wins


@helper
def _mixed(state: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    z = state + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def _below(count: int, state: np.uint64) -> int:
    """A random number from 0 to count − 1, without a division."""
    return int(np.int64(((state >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@helper
def _row(key: int) -> np.uint64:
    """Unsigned indices skip the test for wrap-around."""
    return np.uint64(key & ROW)


@helper
def _rank(x: Array, keys: Array) -> None:
    """Make keys of row numbers that are in the order of x."""
    rank = 0
    for i in range(1, len(keys)):
        rank += x[_row(keys[i - 1])] < x[keys[i]]
        keys[i] |= rank << 32


@kernel
def make_keys(columns: Array, orders: Array) -> None:
    """In place, from each column's `argsort`."""
    for f in range(len(orders)):
        _rank(columns[f], orders[f])


@helper
def _best_cut(keys: Array, weighed: Array, mean: Array, total: float, sums: Array) -> tuple[float, int]:
    """The most squared error that one cut of the sorted rows removes, and how many rows lie to its left; 0 if none can."""
    best, cut, weight = -1.0, 0, 0.0
    if keys[0] | ROW >= keys[len(keys) - 1]:
        return best, cut
    if len(mean) == 1:  # the same, with the sum in a register
        left, centre = 0.0, mean[0]
        for i in range(len(keys) - 1):
            row = _row(keys[i])
            weight += weighed[row, 0]
            left += weighed[row, 0] * (weighed[row, 1] - centre)
            if left * left > best * weight * (total - weight) and keys[i] | ROW < keys[i + 1]:
                best, cut = TIE * left * left / (weight * (total - weight)), i + 1
        return best * total, cut
    for k in range(len(mean)):
        sums[k] = 0.0
    for i in range(len(keys) - 1):
        row, squares = _row(keys[i]), 0.0
        weight += weighed[row, 0]
        for k in range(len(mean)):
            sums[k] += weighed[row, 0] * (weighed[row, 1 + k] - mean[k])
            squares += sums[k] * sums[k]
        if squares > best * weight * (total - weight) and keys[i] | ROW < keys[i + 1]:
            best, cut = TIE * squares / (weight * (total - weight)), i + 1
    return best * total, cut


@helper
def _average(keys: Array, weighed: Array, mean: Array) -> float:
    """Fills in the rows' mean target. Gives their weight, or 0 if they are all alike, and so not to be split."""
    total, differ = 0.0, False
    for k in range(len(mean)):
        first, offset, total = weighed[_row(keys[0]), 1 + k], 0.0, 0.0
        for key in keys:
            count, target = weighed[_row(key), 0], weighed[_row(key), 1 + k]
            total += count
            offset += count * (target - first)
            differ |= target != first
        mean[k] = first + offset / total
    return total if differ else 0.0


@helper
def _divide(keys: Array, goes_left: Array, spare: Array) -> None:
    """Those that go left come first, and each side keeps its order."""
    lefts = rights = np.uint64(0)
    for key in keys:
        keys[lefts], spare[rights] = key, key
        is_left = np.uint64(goes_left[_row(key)])
        lefts += is_left
        rights += np.uint64(1) - is_left
    for i in range(rights):
        keys[lefts + np.uint64(i)] = spare[i]


@kernel
def _sort_afresh(x: Array, keys: Array) -> None:
    rows, values = keys & ROW, np.empty(len(keys))
    for i in range(len(keys)):
        values[i] = x[rows[i]]
    for i, place in enumerate(np.argsort(values, kind="mergesort")):
        keys[i] = rows[place]
    _rank(x, keys)


@kernel
def grow(
    columns: Array, orders: Array, targets: Array, counts: Array, tried: int, depth: int, seed: np.uint64
) -> tuple[Tree, Array]:
    """A tree, and the squared error that each node's split removes.

    Parameters
    ----------
    columns : (inputs, N) float64
    orders : (inputs, N) int64
        From `make_keys`. With a single row, in any order, for more inputs, nodes sort for themselves.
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
    own = np.empty((len(orders), present + 1), np.int64)
    for f in range(len(orders)):
        place = 0
        for key in orders[f]:
            own[f, place] = key
            place += counts[_row(key)] > 0
    weighed = np.empty((len(counts), 1 + targets.shape[1]))  # side by side, to be fetched together
    for row in range(len(counts)):
        weighed[row, 0] = counts[row]
        for k in range(targets.shape[1]):
            weighed[row, 1 + k] = targets[row, k]

    most = min(2 * present, 2 ** (min(depth, 40) + 1))
    split_on, lefts = np.zeros(most, np.int32), np.full(most, LEAF, np.int32)
    thresholds, gains, means = np.zeros(most), np.zeros(most), np.empty((most, targets.shape[1]))
    starts, ends, depths = np.zeros(most, np.int32), np.zeros(most, np.int32), np.zeros(most, np.int32)
    seeds, sums = np.empty(most, np.uint64), np.empty(targets.shape[1])
    goes_left, spare = np.empty(len(counts), np.int8), np.empty(present + 1, np.int64)
    candidates, swaps = np.arange(inputs), np.empty(inputs, np.int64)
    waiting = np.zeros(most, np.int32)  # depth first, so that a small branch stays in the cache
    ends[0], seeds[0], nodes, top = present, seed, 1, 1
    while top:
        top -= 1
        node = waiting[top]
        start, end, state = starts[node], ends[node], seeds[node]
        mean = means[node]
        total = _average(own[0, start:end], weighed, mean)
        if not total or depths[node] >= depth:
            continue

        best, size, looked, last_left, first_right = -1.0, 0, 0, 0, 0
        enough = tried if end - start > 2 else 1  # all cuts of two rows are alike
        while looked < inputs and (looked < enough or not size):
            state = _mixed(state)
            other = swaps[looked] = looked + _below(inputs - looked, state)
            f = candidates[other]
            candidates[other], candidates[looked] = candidates[looked], f
            looked += 1
            if is_sorted:
                gain, cut = _best_cut(own[f, start:end], weighed, mean, total, sums)
            else:
                _sort_afresh(columns[f], own[0, start:end])
                gain, cut = _best_cut(own[0, start:end], weighed, mean, total, sums)
            if cut and gain > best * TIE:
                best, size, split_on[node] = gain, cut, f
                last_left, first_right = own[f * is_sorted, start + cut - 1], own[f * is_sorted, start + cut]
        for i in range(looked - 1, -1, -1):  # so that the next node's order does not depend on this one's
            candidates[i], candidates[swaps[i]] = candidates[swaps[i]], candidates[i]
        if not size:
            continue

        below, above = columns[split_on[node], _row(last_left)], columns[split_on[node], _row(first_right)]
        middle = below + (above - below) / 2
        thresholds[node] = middle if middle < above else below
        for key in own[0, start:end]:
            goes_left[_row(key)] = columns[split_on[node], _row(key)] <= thresholds[node]
        for f in range(len(own) if depths[node] + 1 < depth and end - start > 2 else 1):
            _divide(own[f, start:end], goes_left, spare)
        lefts[node], gains[node] = nodes, best
        starts[nodes], ends[nodes], starts[nodes + 1], ends[nodes + 1] = start, start + size, start + size, end
        for side in range(2):
            depths[nodes + side], seeds[nodes + side] = depths[node] + 1, _mixed(seeds[node] ^ np.uint64(side + 1))
        waiting[top], waiting[top + 1] = nodes + 1, nodes
        nodes, top = nodes + 2, top + 2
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
            counts[_below(len(counts), state)] += 1
        tree, _ = grow(columns, orders, targets, counts, tried, depths[-1], _mixed(state))
        add_answers(tree, queries, depths, sums, squares)

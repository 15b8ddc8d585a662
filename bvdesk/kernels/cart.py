"""Regression trees, and forests of them.

Each feature is sorted once. A node owns the same stretch of every feature's order, and a split divides the stretch without
disturbing that order. Where a split looks at only a few of many features, sorting those afresh is quicker.

An order is made of keys: a row's index in the low half of an int64, and its value's rank in the high half. So the search for
a cut need not fetch the values themselves, which lie all over memory.

One-hot inputs of many categories are *indicators*: features with two values, of which few rows have the higher. They have one
cut, and keep no order. A node finds all their gains in one pass over its rows, each of which lists the indicators that it raises.

A tree is four arrays with an entry for each node: the feature that it splits on, the threshold, its left child (the
right one is next), and its mean. Children come after their parent. A node's randomness comes from its path alone, so a deep
tree contains the shallow ones.

`weighted_targets` is (N, 1 + outputs): each row's weight and then its targets, side by side to be fetched together.
"""

import heapq

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

Tree = tuple[Array, Array, Array, Array]
LEAF = -1  # in place of a left child
ROW_MASK = 0xFFFF_FFFF  # the part of a key that is the row's index
TIE = 1 + 1e-12  # gains this close differ only by rounding, and the first in the node's random order wins
INDICATOR = -1  # in place of a feature's order
ROWS_PER_RAISED = 32  # an indicator has its higher value in at most one of so many rows


@helper
def _next_state(state: np.uint64) -> np.uint64:
    """Advance a random state by SplitMix64 (Steele, Lea and Flood 2014)."""
    z = state + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def _random_index(count: int, state: np.uint64) -> int:
    """Map a random state to a number from 0 to count − 1, without a division."""
    return int(np.int64(((state >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@helper
def _row(key: int) -> np.uint64:
    """Return a key's row. It is unsigned, since such indices skip the test for wrap-around."""
    return np.uint64(key & ROW_MASK)


@helper
def _add_ranks(x: Array, keys: Array) -> None:
    """Make keys of row indices that are in the order of x."""
    rank = 0
    for i in range(1, len(keys)):
        rank += x[_row(keys[i - 1])] < x[keys[i]]
        keys[i] |= rank << 32


@kernel
def make_keys(columns: Array, orders: Array) -> None:
    """Turn each column's `argsort` into keys, in place."""
    for feature in range(len(orders)):
        _add_ranks(columns[feature], orders[feature])


@helper
def _best_cut(keys: Array, weighted_targets: Array, mean: Array, total: float, sums: Array) -> tuple[float, int]:
    """Find the cut of the sorted rows that removes the most squared error. `total` is their weight.

    Return that gain, and how many rows lie to the left of the cut: 0 if the feature is constant.
    """
    best = -1.0
    cut = 0
    weight = 0.0  # of the rows to the left
    if keys[0] | ROW_MASK >= keys[len(keys) - 1]:
        return best, cut
    if len(mean) == 1:  # the same, with the sum in a register
        left_sum = 0.0
        centre = mean[0]
        for i in range(len(keys) - 1):
            row = _row(keys[i])
            weight += weighted_targets[row, 0]
            left_sum += weighted_targets[row, 0] * (weighted_targets[row, 1] - centre)
            if left_sum * left_sum > best * weight * (total - weight) and keys[i] | ROW_MASK < keys[i + 1]:
                best = TIE * left_sum * left_sum / (weight * (total - weight))
                cut = i + 1
        return best * total, cut
    for k in range(len(mean)):
        sums[k] = 0.0
    for i in range(len(keys) - 1):
        row = _row(keys[i])
        squares = 0.0
        weight += weighted_targets[row, 0]
        for k in range(len(mean)):
            sums[k] += weighted_targets[row, 0] * (weighted_targets[row, 1 + k] - mean[k])
            squares += sums[k] * sums[k]
        if squares > best * weight * (total - weight) and keys[i] | ROW_MASK < keys[i + 1]:
            best = TIE * squares / (weight * (total - weight))
            cut = i + 1
    return best * total, cut


@helper
def _average(keys: Array, weighted_targets: Array, mean: Array) -> float:
    """Fill in the rows' mean target. Return their weight, or 0 if they are all alike, and so not to be split."""
    total = 0.0
    is_impure = False
    for k in range(len(mean)):
        first = weighted_targets[_row(keys[0]), 1 + k]
        offset = total = 0.0
        for key in keys:
            weight = weighted_targets[_row(key), 0]
            target = weighted_targets[_row(key), 1 + k]
            total += weight
            offset += weight * (target - first)
            is_impure |= target != first
        mean[k] = first + offset / total
    return total if is_impure else 0.0


@helper
def midpoint(below: float, above: float) -> float:
    """Return the threshold between two values. Rounding never takes it up to the greater one."""
    middle = below + (above - below) / 2
    return middle if middle < above else below


@helper
def partition(keys: Array, goes_left: Array, scratch: Array) -> None:
    """Move the keys that go left to the front. Each side keeps its order."""
    n_left = n_right = np.uint64(0)
    for key in keys:
        keys[n_left] = key
        scratch[n_right] = key
        is_left = np.uint64(goes_left[_row(key)])
        n_left += is_left
        n_right += np.uint64(1) - is_left
    for i in range(n_right):
        keys[n_left + np.uint64(i)] = scratch[i]


@kernel
def _sort_afresh(x: Array, keys: Array) -> None:
    rows = keys & ROW_MASK
    values = np.empty(len(keys))
    for i in range(len(keys)):
        values[i] = x[rows[i]]
    for i, index in enumerate(np.argsort(values, kind="mergesort")):
        keys[i] = rows[index]
    _add_ranks(x, keys)


@kernel
def _number_orders(orders: Array) -> Array:
    """Number the orders that a tree keeps, and give the others INDICATOR. The first is always kept, to hold each node's rows."""
    n_features, n_rows = orders.shape
    order_of = np.zeros(n_features, np.int64)
    n_kept = 1
    for feature in range(1, n_features):
        is_indicator = orders[feature, -1] >> 32 == 1 and orders[feature, -1 - n_rows // ROWS_PER_RAISED] >> 32 == 0
        order_of[feature] = INDICATOR if is_indicator else n_kept
        n_kept += not is_indicator
    if 2 * n_kept > n_features:  # too few indicators to pay for the pass
        for feature in range(n_features):
            order_of[feature] = feature
    return order_of


@kernel
def _list_raised(orders: Array, order_of: Array) -> tuple[Array, Array]:
    """List the indicators that each row raises. Those of a row are `raised[bounds[row] : bounds[row + 1]]`."""
    n_features, n_rows = orders.shape
    tail_start = n_rows - n_rows // ROWS_PER_RAISED
    bounds = np.zeros(n_rows + 1, np.int64)
    for feature in range(n_features):
        if order_of[feature] == INDICATOR:
            for key in orders[feature, tail_start:]:
                bounds[_row(key)] += key >> 32
    for row in range(n_rows):
        bounds[row + 1] += bounds[row]
    raised = np.empty(bounds[n_rows], np.int64)
    for feature in range(n_features):  # which takes each row's bound from its end down to its start
        if order_of[feature] == INDICATOR:
            for key in orders[feature, tail_start:]:
                if key >> 32:
                    bounds[_row(key)] -= 1
                    raised[bounds[_row(key)]] = feature
    return bounds, raised


@helper
def _sum_raised(keys: Array, bounds: Array, raised: Array, weighted_targets: Array, mean: Array, sums: Array) -> None:
    """Fill in `sums`, (features, 2 + outputs), over the rows that raise each indicator: count, weight and deviations."""
    for feature in range(len(sums)):
        for k in range(sums.shape[1]):
            sums[feature, k] = 0.0
    for key in keys:
        row = key & ROW_MASK
        weight = weighted_targets[row, 0]
        for feature in raised[bounds[row] : bounds[row + 1]]:
            sums[feature, 0] += 1
            sums[feature, 1] += weight
            for k in range(len(mean)):
                sums[feature, 2 + k] += weight * (weighted_targets[row, 1 + k] - mean[k])


@helper
def _indicator_cut(sums: Array, n_rows: int, total: float) -> tuple[float, int]:
    """Return what `_best_cut` would, from an indicator's row of `_sum_raised`."""
    n_raised = int(sums[0])
    if not 0 < n_raised < n_rows:
        return -1.0, 0
    squares = 0.0
    for k in range(2, len(sums)):
        squares += sums[k] * sums[k]
    return TIE * squares / (sums[1] * (total - sums[1])) * total, n_rows - n_raised


@kernel
def grow(
    columns: Array, orders: Array, targets: Array, counts: Array, max_features: int, max_depth: int, seed: np.uint64
) -> tuple[Tree, Array]:
    """Grow a tree. Return it, and the squared error that each node's split removes.

    Parameters
    ----------
    columns : (features, N) float64
    orders : (features, N) int64
        From `make_keys`. If it has one row, in any order, and there are more features, each node sorts for itself.
    targets : (N, outputs)
    counts : (N,) float64
        How often each row is in the training set.
    max_features : int
        The number of random features that a split tries. It goes on until one is not constant.
    """
    n_features = len(columns)
    n_rows = np.count_nonzero(counts)
    is_presorted = len(orders) == n_features
    order_of = _number_orders(orders)
    keys = np.empty((order_of.max() + 1, n_rows + 1), np.int64)  # the orders, without the rows whose count is 0
    for feature in range(len(orders)):
        if order_of[feature] != INDICATOR:
            n_kept = 0
            for key in orders[feature]:
                keys[order_of[feature], n_kept] = key
                n_kept += counts[_row(key)] > 0
    has_indicators = len(keys) < len(orders)
    bounds, raised = _list_raised(orders, order_of)
    raised_sums = np.empty((n_features, 2 + targets.shape[1]))
    weighted_targets = np.empty((len(counts), 1 + targets.shape[1]))
    for row in range(len(counts)):
        weighted_targets[row, 0] = counts[row]
        for k in range(targets.shape[1]):
            weighted_targets[row, 1 + k] = targets[row, k]

    max_nodes = min(2 * n_rows, 2 ** (min(max_depth, 40) + 1))  # the inner limit keeps the power from overflowing
    features = np.zeros(max_nodes, np.int32)
    lefts = np.full(max_nodes, LEAF, np.int32)
    thresholds = np.zeros(max_nodes)
    gains = np.zeros(max_nodes)
    means = np.empty((max_nodes, targets.shape[1]))
    starts = np.zeros(max_nodes, np.int32)  # of each node's stretch of the keys
    ends = np.zeros(max_nodes, np.int32)
    depths = np.zeros(max_nodes, np.int32)
    seeds = np.empty(max_nodes, np.uint64)
    sums = np.empty(targets.shape[1])
    goes_left = np.empty(len(counts), np.int8)
    scratch = np.empty(n_rows + 1, np.int64)
    candidates = np.arange(n_features)
    swaps = np.empty(n_features, np.int64)
    stack = np.zeros(max_nodes, np.int32)  # depth first, so that a small branch stays in the cache
    ends[0] = n_rows
    seeds[0] = seed
    n_nodes = stack_size = 1
    while stack_size:
        stack_size -= 1
        node = stack[stack_size]
        start = starts[node]
        end = ends[node]
        state = seeds[node]
        mean = means[node]
        total = _average(keys[0, start:end], weighted_targets, mean)
        if not total or depths[node] >= max_depth:
            continue

        # Find the best cut, among features that a Fisher-Yates shuffle draws one at a time.
        if has_indicators:
            _sum_raised(keys[0, start:end], bounds, raised, weighted_targets, mean, raised_sums)
        best_gain = -1.0
        n_left = n_tried = last_left = first_right = 0
        n_wanted = max_features if end - start > 2 else 1  # all cuts of two rows are alike
        while n_tried < n_features and (n_tried < n_wanted or not n_left):
            state = _next_state(state)
            drawn = swaps[n_tried] = n_tried + _random_index(n_features - n_tried, state)
            feature = candidates[drawn]
            candidates[drawn] = candidates[n_tried]
            candidates[n_tried] = feature
            n_tried += 1
            order = order_of[feature] if is_presorted else 0
            if not is_presorted:
                _sort_afresh(columns[feature], keys[0, start:end])
            if order == INDICATOR:
                gain, cut = _indicator_cut(raised_sums[feature], end - start, total)
            else:
                gain, cut = _best_cut(keys[order, start:end], weighted_targets, mean, total, sums)
            if cut and gain > best_gain * TIE:
                best_gain = gain
                n_left = cut
                features[node] = feature
                last_left = orders[feature, 0] if order == INDICATOR else keys[order, start + cut - 1]
                first_right = orders[feature, -1] if order == INDICATOR else keys[order, start + cut]
        for i in range(n_tried - 1, -1, -1):  # undo the shuffle, so that the next node's does not depend on it
            candidates[i], candidates[swaps[i]] = candidates[swaps[i]], candidates[i]
        if not n_left:
            continue

        # Split the rows. Children that will be leaves need only one order, for their means.
        below = columns[features[node], _row(last_left)]
        above = columns[features[node], _row(first_right)]
        thresholds[node] = midpoint(below, above)
        for key in keys[0, start:end]:
            goes_left[_row(key)] = columns[features[node], _row(key)] <= thresholds[node]
        n_orders = len(keys) if depths[node] + 1 < max_depth and end - start > 2 else 1
        for order in range(n_orders):
            partition(keys[order, start:end], goes_left, scratch)

        # Add the two children, with the left one on top of the stack.
        lefts[node] = n_nodes
        gains[node] = best_gain
        starts[n_nodes] = start
        ends[n_nodes] = starts[n_nodes + 1] = start + n_left
        ends[n_nodes + 1] = end
        for side in range(2):
            depths[n_nodes + side] = depths[node] + 1
            seeds[n_nodes + side] = _next_state(seeds[node] ^ np.uint64(side + 1))
        stack[stack_size] = n_nodes + 1
        stack[stack_size + 1] = n_nodes
        n_nodes += 2
        stack_size += 2
    return (features[:n_nodes], thresholds[:n_nodes], lefts[:n_nodes], means[:n_nodes]), gains[:n_nodes]


@kernel
def keep_best_leaves(lefts: Array, gains: Array, max_leaves: int) -> None:
    """Prune a tree to what it would be if grown best split first, up to so many leaves."""
    frontier = [(-gains[0], 0)]
    splits_left = max_leaves - 1
    while frontier and splits_left > 0:
        node = heapq.heappop(frontier)[1]
        if lefts[node] != LEAF:
            splits_left -= 1
            for child in range(np.int64(lefts[node]), lefts[node] + 2):
                heapq.heappush(frontier, (-gains[child], child))
    for _, node in frontier:
        lefts[node] = LEAF


@helper
def _divide(x: Array, threshold: float, rows: Array, divided: Array) -> int:
    """Copy the rows to `divided`: those that go left to its front, and the others to its back. Count the former."""
    one = np.uint64(1)
    front = np.uint64(0)
    back = np.uint64(len(rows)) - one
    for row in rows:
        divided[front] = divided[back] = row  # the wrong one is overwritten later, which spares a branch
        goes_right = np.uint64(x[row] > threshold)
        front += one - goes_right
        back -= goes_right
    return int(np.int64(front))


@kernel
def _find_leaves(tree: Tree, queries: Array, max_depth: int) -> tuple[Array, Array]:
    """Return the node at which each query ends, and the depth of each node that some query passes.

    The queries go down together: a node owns a stretch of their rows, and divides it between its children.
    """
    features, thresholds, lefts, _ = tree
    leaves = np.empty(len(queries), np.uint32)
    rows = np.empty((2, len(queries)), np.uint32)  # at even depths, and at odd ones
    for q in range(len(queries)):
        rows[0, q] = q
    starts = np.zeros(len(lefts), np.int64)
    ends = np.zeros(len(lefts), np.int64)
    depths = np.zeros(len(lefts), np.int64)
    ends[0] = len(queries)
    for node in range(len(lefts)):
        start = starts[node]
        end = ends[node]
        depth = depths[node]
        left = lefts[node]
        if start == end:
            continue
        if left == LEAF or depth >= max_depth:
            for i in range(start, end):
                leaves[rows[depth % 2, i]] = node
            continue
        x = queries[:, features[node]]
        n_left = _divide(x, thresholds[node], rows[depth % 2, start:end], rows[1 - depth % 2, start:end])
        starts[left] = start
        ends[left] = starts[left + 1] = start + n_left
        ends[left + 1] = end
        depths[left] = depths[left + 1] = depth + 1
    return leaves, depths


@helper
def _cut(tree: Tree, node_depths: Array, depth: int, output: int, values: Array) -> None:
    """Fill in what the tree predicts at each node if it is cut at a depth. Below that, a node repeats its parent."""
    _, _, lefts, means = tree
    values[0] = means[0, output]
    for node in range(len(lefts)):
        if lefts[node] != LEAF:
            for child in range(lefts[node], lefts[node] + 2):
                values[child] = means[child, output] if node_depths[child] <= depth else values[node]


@kernel
def predict(tree: Tree, queries: Array, depths: Array, out: Array) -> None:
    """Fill `out`, (depths, queries, outputs), with the predictions of the tree, cut at each of the ascending depths."""
    leaves, node_depths = _find_leaves(tree, queries, depths[-1])
    values = np.empty(len(node_depths))
    for v in range(len(depths)):
        for k in range(out.shape[2]):
            _cut(tree, node_depths, depths[v], k, values)
            for q in range(len(leaves)):
                out[v, q, k] = values[leaves[q]]


@kernel
def predict_for_batch(
    columns: Array, orders: Array, targets: Array, centres: Array, depths: Array,
    queries: Array, inputs: Array, at_queries: Array, at_inputs: Array,
) -> None:  # fmt: skip
    """For each training set, along the first axis, `grow` a tree, and `predict` at the queries and at that set's `inputs`.

    `orders` are the columns' `argsort`, and the `targets` lack their `centres`, (sets, outputs).
    """
    counts = np.ones(targets.shape[1])
    for i in range(len(columns)):
        make_keys(columns[i], orders[i])
        tree, _ = grow(columns[i], orders[i], targets[i], counts, columns.shape[1], depths[-1], np.uint64(0))
        means = tree[3]
        for node in range(len(means)):
            for k in range(means.shape[1]):
                means[node, k] += centres[i, k]
        predict(tree, queries, depths, at_queries[i])
        predict(tree, inputs[i], depths, at_inputs[i])


@kernel
def add_predictions(tree: Tree, queries: Array, depths: Array, sums: Array, squares: Array) -> None:
    """Add what `predict` gives to `sums`, and its squared lengths to `squares`, (depths, queries), unless that is empty."""
    leaves, node_depths = _find_leaves(tree, queries, depths[-1])
    values = np.empty(len(node_depths))
    for v in range(len(depths)):
        for k in range(sums.shape[2]):
            _cut(tree, node_depths, depths[v], k, values)
            for q in range(len(leaves)):
                sums[v, q, k] += values[leaves[q]]
            for q in range(squares.shape[1]):
                squares[v, q] += values[leaves[q]] ** 2


@kernel
def add_forest(
    columns: Array, orders: Array, targets: Array, max_features: int, seeds: Array,
    queries: Array, depths: Array, sums: Array, squares: Array,
) -> None:  # fmt: skip
    """For each seed, `grow` a tree on a bootstrap sample, and `add_predictions`."""
    counts = np.empty(len(targets))
    for seed in seeds:
        counts[:] = 0.0
        state = seed
        for _ in range(len(counts)):
            state = _next_state(state)
            counts[_random_index(len(counts), state)] += 1
        tree, _ = grow(columns, orders, targets, counts, max_features, depths[-1], _next_state(state))
        add_predictions(tree, queries, depths, sums, squares)

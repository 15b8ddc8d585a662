"""Gradient boosting, with trees that are grown on `histograms` and are laid out as those of `cart`.

Boosting grows hundreds of shallow trees on the same rows, for which `cart.grow` would go through every feature's order at
every level. Here only the smaller child of a split adds up its rows: the other's histogram is what remains of the parent's.

Derivatives are float32, so that their float64 sums and differences are nearly always exact.
"""

import heapq
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.cart import LEAF, Tree, add_predictions, partition
from bvdesk.kernels.histograms import COUNT, GRADIENT, HESSIAN, WIDTH, Bins, add_rows, best_split, subtract
from bvdesk.kernels.jit import helper, kernel

MAX_SMALL_TREE = 127  # nodes, up to which it is quicker to try every split on every query than to follow its path


class Growth(NamedTuple):
    """How each tree is grown."""

    max_depth: int
    max_leaves: int  # 0 for no limit
    min_leaf: int
    learning_rate: float


@kernel
def _grow(bins: Bins, derivatives: Array, growth: Growth, scores: Array) -> Tree:
    """Grow a tree whose leaves each take a share of Newton's step. Add its predictions for the rows to their `scores`."""
    n_rows = len(scores)
    max_leaves = min(growth.max_leaves or n_rows, n_rows, 2 ** min(growth.max_depth, 40))
    max_nodes = 2 * max_leaves
    features = np.zeros(max_nodes, np.int32)
    lefts = np.full(max_nodes, LEAF, np.int32)
    thresholds = np.zeros(max_nodes)
    steps = np.zeros((max_nodes, 1))
    starts = np.zeros(max_nodes, np.int32)  # of each node's stretch of the rows
    depths = np.zeros(max_nodes, np.int32)
    sums = np.zeros((max_nodes, 3))
    right_sums = np.empty((max_nodes, 3))  # of each node's best split
    rows = np.arange(n_rows).astype(np.uint32)
    goes_left = np.empty(n_rows, np.int8)
    scratch = np.empty(n_rows + 1, np.uint32)

    for row in range(n_rows):
        sums[0, GRADIENT] += derivatives[row, GRADIENT]
        sums[0, HESSIAN] += derivatives[row, HESSIAN]
    sums[0, COUNT] = n_rows
    histograms = [np.zeros((len(bins.thresholds), WIDTH))]  # by node
    released = np.empty((0, WIDTH))  # in place of one that is no longer needed
    add_rows(bins, rows, derivatives, histograms[0])

    frontier = [(0.0, 0, 0)][:0]  # a heap of the leaves that can be split: (priority, node, slot)
    n_nodes = 1
    n_searched = 0
    while True:
        # Find the best split of each new leaf. Without a limit on leaves, going depth first keeps few histograms.
        for node in range(n_searched, n_nodes):
            gain, slot = 0.0, 0
            if len(histograms[node]):
                gain, features[node], slot = best_split(
                    bins, histograms[node], sums[node], growth.min_leaf, right_sums[node]
                )
            if gain > 0:
                heapq.heappush(frontier, (-gain if growth.max_leaves else -float(node), node, slot))
            else:
                histograms[node] = released
        n_searched = n_nodes
        if not frontier or n_nodes + 2 > max_nodes:
            break

        # Split the first of them.
        _, node, slot = heapq.heappop(frontier)
        left = lefts[node] = n_nodes
        right = left + 1
        n_nodes += 2
        thresholds[node] = bins.thresholds[slot]
        last_bin_left = slot - bins.feature_starts[features[node]]
        own_rows = rows[starts[node] : starts[node] + int(sums[node, COUNT])]
        own_bins = bins.of_rows[features[node]]
        for row in own_rows:
            goes_left[row] = own_bins[row] <= last_bin_left
        partition(own_rows, goes_left, scratch)
        for column in range(3):
            sums[right, column] = right_sums[node, column]
            sums[left, column] = sums[node, column] - right_sums[node, column]
        n_left = int(sums[left, COUNT])
        starts[left] = starts[node]
        starts[right] = starts[node] + n_left
        for child in (left, right):
            depths[child] = depths[node] + 1
            steps[child, 0] = -growth.learning_rate * sums[child, GRADIENT] / sums[child, HESSIAN]
            histograms.append(released)

        # Give its children histograms, if they may be split in turn.
        smaller, larger = (left, right) if 2 * n_left < len(own_rows) else (right, left)
        if depths[left] < growth.max_depth and sums[larger, COUNT] >= 2 * growth.min_leaf:
            histograms[smaller] = np.zeros_like(histograms[node])
            add_rows(
                bins, own_rows[:n_left] if smaller == left else own_rows[n_left:], derivatives, histograms[smaller]
            )
            subtract(histograms[node], histograms[smaller])
            histograms[larger] = histograms[node]
        histograms[node] = released

    for node in range(n_nodes):
        if lefts[node] == LEAF:
            for row in rows[starts[node] : starts[node] + int(sums[node, COUNT])]:
                scores[row] += steps[node, 0]
    return features[:n_nodes], thresholds[:n_nodes], lefts[:n_nodes], steps[:n_nodes]


@helper
def _add_small_tree(tree: Tree, columns: Array, nodes: Array, scores: Array) -> None:
    """Add a tree's predictions to `scores`, (queries, 1). Each split looks at all queries, which vectorises."""
    features, thresholds, lefts, steps = tree
    for q in range(len(nodes)):
        nodes[q] = 0
    for node in range(len(lefts)):
        if lefts[node] != LEAF:
            x = columns[features[node]]
            threshold = thresholds[node]
            to_left = lefts[node] - node
            for q in range(len(nodes)):
                nodes[q] += (nodes[q] == node) * (to_left + (x[q] > threshold))
    for q in range(len(nodes)):
        scores[q, 0] += steps[np.uint64(nodes[q]), 0]


@helper
def _differentiate(targets: Array, has_classes: bool, scores: Array, derivatives: Array) -> None:
    """Fill in the loss's first two derivatives by each score: of the squared error, or of the log loss for classes."""
    n_outputs, n_rows = scores.shape
    for row in range(n_rows):
        highest = total = 0.0  # of the softmax
        if has_classes and n_outputs > 1:
            highest = scores[0, row]
            for k in range(n_outputs):
                highest = max(highest, scores[k, row])
            for k in range(n_outputs):
                total += np.exp(scores[k, row] - highest)
        for k in range(n_outputs):
            prediction = scores[k, row]
            if has_classes:
                prediction = np.exp(prediction - highest) / total if n_outputs > 1 else 1 / (1 + np.exp(-prediction))
            derivatives[k, row, GRADIENT] = prediction - targets[row, k]
            derivatives[k, row, HESSIAN] = prediction * (1 - prediction) if has_classes else 1.0


@kernel
def add_trees(
    bins: Bins, targets: Array, has_classes: bool, growth: Growth, first: int, last: int,
    scores: Array, derivatives: Array, queries: Array, query_scores: Array,
) -> None:  # fmt: skip
    """Grow the trees from number `first` to before `last`. A stage has one for each output, and a call may end within it.

    Parameters
    ----------
    targets : (N, outputs)
        Numbers, or indicators of classes. Two classes have one output.
    scores : (outputs, N)
        The sum of the trees so far, at the training rows. For classes, they are logits.
    derivatives : (outputs, N, 2) float32
        Of the loss, at the start of the stage.
    queries : (features, queries)
    query_scores : (outputs, 1, queries, 1)
        The sum of the trees so far at the queries, each output's in the shape that `cart.add_predictions` takes.
    """
    depths = np.full(1, growth.max_depth)
    no_squares = np.empty((0, 0))
    nodes = np.empty(queries.shape[1], np.int8)  # which numbers those of a small tree
    for number in range(first, last):
        output = number % len(scores)
        if output == 0:
            _differentiate(targets, has_classes, scores, derivatives)
        tree = _grow(bins, derivatives[output], growth, scores[output])
        if len(tree[0]) <= MAX_SMALL_TREE:
            _add_small_tree(tree, queries, nodes, query_scores[output, 0])
        else:
            add_predictions(tree, queries.T, depths, query_scores[output], no_squares)

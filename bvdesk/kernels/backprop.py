"""Back-propagation through any number of dense layers, which may follow a convolutional one.

A batch is worked through in tiles of a few vectors of points, so that memory and the length of a call do not grow with
it. A tile's activities are one float32 matrix, with the points along the lanes: the rows of the first dense layer's
inputs, a row of ones for its biases, the rows of its units, another row of ones, and so on to the outputs.

All the weights are one vector: any filters, and then a matrix (inputs + 1, units) for each dense layer, whose rows are
padded to whole vectors unless it is narrow. A unit's delta is the derivative of the batch's mean loss by its sum.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.activations import SOFTMAX, activate, multiply_by_slopes
from bvdesk.kernels.binary import WORD_BITS, allocate_table, count_words, multiply_bits, transpose_bits
from bvdesk.kernels.convolution import (
    FILTER_COLUMNS,
    N_BLOCKS,
    PoolingScratch,
    add_filter_gradients,
    allocate_scratch,
    convolve_and_pool,
)
from bvdesk.kernels.copying import gather_rows, transpose
from bvdesk.kernels.jit import helper, kernel, view_helper
from bvdesk.kernels.lanes import WIDTH, aligned_zeros, as_matrix, broadcast, load, round_up_to_lanes, store
from bvdesk.kernels.optimizers import GRADIENT, STRIDE, Optimizer, take_step
from bvdesk.kernels.products import dot, multiply

_MAX_NARROW_UNITS = WIDTH // 2  # a layer so narrow would leave most lanes of its gradient's product empty
_NO_POOLING = allocate_scratch(0, 0)


class Layout(NamedTuple):
    """A network's shape, and where its parts lie. The first three have an entry for each dense layer, and one more."""

    sizes: Array  # the number of a layer's inputs; the last is that of the outputs
    first_rows: Array  # where those inputs start among the activities
    first_weights: Array  # where the layer starts in the vector of weights; the last is the vector's length
    n_columns: Array  # of each layer's matrix: its units, and any padding
    activation: int  # of the hidden units, as named in `activations`
    output: int  # of the output units: a softmax has log loss, and the others squared error


class Inputs(NamedTuple):
    """Points in the one form that the first layer reads. The other two are empty."""

    values: Array = np.empty((0, 0), np.float32)  # (points, inputs)
    bits: Array = np.empty((0, 0), np.uint32)  # of binary inputs and a last 1 for the bias, as in `binary`
    patches: Array = np.empty((0, 0, 0), np.uint32)  # for filters, as in `convolution`


class Tile(NamedTuple):
    """The working memory of a pass over n points."""

    activities: Array  # (rows, n)
    deltas: Array  # (rows, n)
    transposed: Array  # room for any layer's sums or deltas as (n, padded units)
    bits: Array  # (words, padded n): the points' binary inputs
    transposed_bits: Array  # (words, padded inputs)
    table: Array  # for products with the bits
    pooling: PoolingScratch


def lay_out(sizes: Sequence[int], n_filter_rows: int, has_bits: bool, activation: int, output: int) -> Layout:
    """Place the layers of these sizes. `has_bits` says whether the first will read `Inputs.bits`."""
    n_columns = [n_units if n_units <= _MAX_NARROW_UNITS else round_up_to_lanes(n_units) for n_units in sizes[1:]]
    if has_bits:
        n_columns[0] = round_up_to_lanes(n_columns[0])
    n_rows = [n_inputs + 1 for n_inputs in sizes[:-1]]
    n_weights = [math.ceil(rows * columns / STRIDE) * STRIDE for rows, columns in zip(n_rows, n_columns, strict=True)]
    return Layout(
        sizes=np.array(sizes, np.int64),
        first_rows=np.array([0, *n_rows], np.int64).cumsum(),
        first_weights=np.array([n_filter_rows * FILTER_COLUMNS, *n_weights], np.int64).cumsum(),
        n_columns=np.array(n_columns, np.int64),
        activation=activation,
        output=output,
    )


def allocate_tile(layout: Layout, n_points: int) -> Tile:
    """Allocate the working memory for a whole number of vectors of points."""
    n_inputs = layout.sizes[0]
    n_words = count_words(n_inputs + 1)
    activities = aligned_zeros(layout.first_rows[-1] + layout.sizes[-1], n_points)
    activities[layout.first_rows[1:] - 1] = 1
    return Tile(
        activities,
        deltas=aligned_zeros(*activities.shape),
        transposed=aligned_zeros(n_points, layout.n_columns.max()).ravel(),
        bits=np.zeros((n_words, count_words(n_points) * WORD_BITS), np.uint32),
        transposed_bits=np.zeros((count_words(n_points), n_words * WORD_BITS), np.uint32),
        table=allocate_table(),
        pooling=allocate_scratch(n_inputs // N_BLOCKS, n_points) if layout.first_weights[0] else _NO_POOLING,
    )


@view_helper
def _filter_matrix(weights: Array, layout: Layout) -> Array:
    """Return the filters' part of the weights, or of their gradient."""
    return as_matrix(weights, 0, layout.first_weights[0] // FILTER_COLUMNS, FILTER_COLUMNS)


@view_helper
def _layer_matrix(weights: Array, layout: Layout, layer: int) -> Array:
    """Return a dense layer's part of the weights, or of their gradient, with its padding."""
    return as_matrix(weights, layout.first_weights[layer], layout.sizes[layer] + 1, layout.n_columns[layer])


@helper
def _rows(layout: Layout, level: int, with_ones: bool = False) -> slice:
    """Return the rows of the activities, or deltas, that enter a layer. The level after the last is the outputs."""
    first = layout.first_rows[level]
    return slice(first, first + layout.sizes[level] + with_ones)


@helper
def _sum_binary_inputs(units: Array, matrix: Array, tile: Tile) -> None:
    """Write the first layer's sums over the tile's bits to `units`."""
    sums = as_matrix(tile.transposed, 0, units.shape[1], matrix.shape[1])
    for n in range(len(sums)):
        for column in range(0, sums.shape[1], WIDTH):
            store(sums, n, column, load(matrix, len(matrix) - 1, column))  # the biases
    multiply_bits(sums, True, tile.bits, matrix[:-1], tile.table)
    transpose(units, sums)


@helper
def _forward(layout: Layout, weights: Array, inputs: Inputs, points: Array, tile: Tile) -> None:
    """Fill in the tile's activities for the points with these indices."""
    first_inputs = tile.activities[_rows(layout, 0)]
    if inputs.patches.size:
        convolve_and_pool(first_inputs, _filter_matrix(weights, layout), inputs.patches, points, tile.pooling)
        activate(first_inputs, layout.activation)
    elif inputs.bits.size:
        gather_rows(tile.bits, inputs.bits, points)
    else:
        gather_rows(first_inputs, inputs.values, points)

    n_layers = len(layout.sizes) - 1
    for layer in range(n_layers):
        matrix = _layer_matrix(weights, layout, layer)
        units = tile.activities[_rows(layout, layer + 1)]
        if layer == 0 and inputs.bits.size:
            _sum_binary_inputs(units, matrix, tile)
        else:
            multiply(units, 0.0, matrix.T, tile.activities[_rows(layout, layer, with_ones=True)])
        activate(units, layout.output if layer == n_layers - 1 else layout.activation)


@helper
def _set_output_deltas(layout: Layout, targets: Array, points: Array, batch_size: int, tile: Tile) -> None:
    """Start the backward pass. The tile's columns beyond `points` are padding, and get no deltas."""
    level = len(layout.sizes) - 1
    outputs = tile.activities[_rows(layout, level)]
    deltas = tile.deltas[_rows(layout, level)]
    scale = np.float32((1 if layout.output == SOFTMAX else 2) / batch_size)
    gather_rows(deltas, targets, points)
    for k in range(len(deltas)):
        for n in range(0, deltas.shape[1], WIDTH):
            store(deltas, k, n, scale * (load(outputs, k, n) - load(deltas, k, n)))
        for n in range(len(points), deltas.shape[1]):
            deltas[k, n] = 0
    multiply_by_slopes(deltas, outputs, layout.output)


@helper
def _find_layer_gradient(gradient: Array, keep: bool, below: Array, deltas: Array, is_binary: bool, tile: Tile) -> None:
    """Compute below @ deltasᵀ. If the layer's inputs are binary, the tile's bits stand for `below`."""
    if gradient.shape[1] <= _MAX_NARROW_UNITS:
        for k in range(len(deltas)):
            for i in range(len(below)):
                gradient[i, k] = dot(below, i, deltas, k) + (gradient[i, k] if keep else np.float32(0))
        return
    transposed = as_matrix(tile.transposed, 0, deltas.shape[1], gradient.shape[1])
    if len(deltas) < transposed.shape[1]:
        for n in range(len(transposed)):
            store(transposed, n, transposed.shape[1] - WIDTH, broadcast(0.0))  # the padding
    transpose(transposed, deltas)
    if is_binary:
        transpose_bits(tile.transposed_bits, tile.bits)
        multiply_bits(gradient, keep, tile.transposed_bits, transposed, tile.table)
    else:
        multiply(gradient, 1.0 if keep else 0.0, below, transposed)


@helper
def _backward(
    layout: Layout, weights: Array, gradient: Array, keep: bool, inputs: Inputs, points: Array, tile: Tile
) -> None:
    """Pass the outputs' deltas down the layers. The tile's gradient is added to `gradient` if `keep`, or replaces it."""
    has_filters = inputs.patches.size > 0
    for layer in range(len(layout.sizes) - 2, -1, -1):
        below = tile.activities[_rows(layout, layer, with_ones=True)]
        deltas = tile.deltas[_rows(layout, layer + 1)]
        is_binary = layer == 0 and inputs.bits.size > 0
        _find_layer_gradient(_layer_matrix(gradient, layout, layer), keep, below, deltas, is_binary, tile)
        if layer > 0 or has_filters:
            deltas_below = tile.deltas[_rows(layout, layer)]
            multiply(deltas_below, 0.0, _layer_matrix(weights, layout, layer), deltas)
            multiply_by_slopes(deltas_below, below, layout.activation)
    if has_filters:
        if not keep:
            gradient[: layout.first_weights[0]] = 0
        deltas = tile.deltas[_rows(layout, 0)]
        add_filter_gradients(_filter_matrix(gradient, layout), deltas, inputs.patches, points, tile.pooling.winners)


@kernel
def train(
    layout: Layout, weights: Array, optimizer: Optimizer, state: Array, inputs: Inputs, targets: Array,
    batches: Array, steps_done: int, start: int, stop: int, tile: Tile,
) -> None:  # fmt: skip
    """Take a step for each row of `batches`, which holds the indices of its points. `state` is as in `optimizers`.

    Only the columns from `start` to `stop` are worked on, and the step is taken after the last of all. So one long step
    can be split over several calls, each of whole tiles.
    """
    batch_size = batches.shape[1]
    tile_size = tile.activities.shape[1]
    for step in range(len(batches)):
        for first in range(start, min(stop, batch_size), tile_size):
            points = batches[step, first : first + tile_size]
            _forward(layout, weights, inputs, points, tile)
            _set_output_deltas(layout, targets, points, batch_size, tile)
            _backward(layout, weights, state[GRADIENT], first > 0, inputs, points, tile)
        if stop >= batch_size:
            take_step(weights.reshape(1, -1), state, optimizer, steps_done + step + 1)


@kernel
def predict(out: Array, layout: Layout, weights: Array, inputs: Inputs, points: Array, tile: Tile) -> None:
    """Write the outputs at the points with these indices to `out`, (points, outputs)."""
    tile_size = tile.activities.shape[1]
    for first in range(0, len(points), tile_size):
        _forward(layout, weights, inputs, points[first : first + tile_size], tile)
        transpose(out[first:], tile.activities[layout.first_rows[-1] :])

"""The image distortion model of Keysers, Deselaers, Gollan and Ney (2007), on the directions of a digit's edges.

Portraits are (SIDE, SIDE) bytes. `weights`, (samples, SIDE), blur an axis and say where it is sampled.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

SIDE = 24
DIRECTIONS = 8
WARP = 2  # pixels that a patch may move along each axis
CELLS = SIDE // 2  # a patch is 3 × 3 of these, which lie on every other pixel


@kernel
def outlines(portraits: Array, weights: Array, out: Array) -> None:
    """Fill `out`, (portraits, samples, samples, DIRECTIONS), with the blurred edges of each portrait."""
    edges = np.empty((SIDE, SIDE, DIRECTIONS), np.float32)
    half_blurred = np.empty((SIDE, SIDE, DIRECTIONS), np.float32)
    for i in range(len(portraits)):
        _describe(portraits[i], weights, edges, half_blurred, out[i])


@kernel
def distortions(portrait: Array, others: Array, weights: Array, costs: Array) -> None:
    """For each of the others, sum over the portrait's patches the least squared distance to a patch nearby."""
    size = SIDE + 2 * WARP  # the weights reach so far beyond the portrait
    edges = np.empty((SIDE, SIDE, DIRECTIONS), np.float32)
    half_blurred = np.empty((size, SIDE, DIRECTIONS), np.float32)
    source = np.empty((size, size, DIRECTIONS), np.float32)
    target = np.empty((size, size, DIRECTIONS), np.float32)
    cell_costs = np.zeros((CELLS + 2, CELLS + 2), np.float32)  # with a frame of zeros
    min_costs = np.empty((CELLS, CELLS), np.float32)  # of each patch, over the shifts so far
    _describe(portrait, weights, edges, half_blurred, source)
    for i in range(len(others)):
        _describe(others[i], weights, edges, half_blurred, target)
        for shift in range((2 * WARP + 1) ** 2):
            _compare_cells(source, target, shift // (2 * WARP + 1), shift % (2 * WARP + 1), cell_costs)
            for y in range(CELLS):
                for x in range(CELLS):
                    patch_cost = np.float32(0)
                    for cell in range(9):
                        patch_cost += cell_costs[y + cell // 3, x + cell % 3]
                    min_costs[y, x] = min(min_costs[y, x], patch_cost) if shift else patch_cost
        costs[i] = 0
        for cell in range(CELLS * CELLS):
            costs[i] += min_costs[cell // CELLS, cell % CELLS]


@helper
def _compare_cells(source: Array, target: Array, dy: int, dx: int, cell_costs: Array) -> None:
    """Measure the squared distance from each source cell to the target's, shifted by (dy − WARP, dx − WARP)."""
    for y in range(CELLS):
        for x in range(CELLS):
            squares = np.float32(0)
            for direction in range(DIRECTIONS):
                difference = source[2 * y + WARP, 2 * x + WARP, direction] - target[2 * y + dy, 2 * x + dx, direction]
                squares += difference * difference
            cell_costs[y + 1, x + 1] = squares


@helper
def _describe(portrait: Array, weights: Array, edges: Array, half_blurred: Array, out: Array) -> None:
    """Fill `out` with the square roots of the blurred edges, as a unit vector. The root evens out faint and bold edges."""
    _find_edges(portrait, edges)
    flat_half = half_blurred.reshape(-1)
    row_length = SIDE * DIRECTIONS
    _blur(edges.reshape(-1), weights, row_length, flat_half)
    for row in range(len(weights)):
        _blur(flat_half[row * row_length :], weights, DIRECTIONS, out[row].reshape(-1))
    flat = out.reshape(-1)
    total = np.float32(1e-9)
    for i in range(len(flat)):
        total += flat[i]
    for i in range(len(flat)):
        flat[i] = np.sqrt(flat[i] / total)


@helper
def _blur(rows: Array, weights: Array, length: int, out: Array) -> None:
    """Compute out = weights @ rows, where `rows` and `out` are flat, with rows of that length."""
    for sample in range(len(weights)):
        sums = out[sample * length :]
        for column in range(length):
            sums[column] = 0
        for row in range(SIDE):
            weight = weights[sample, row]
            values = rows[row * length :]
            if weight > 0:
                for column in range(length):
                    sums[column] += weight * values[column]


@helper
def _find_edges(portrait: Array, edges: Array) -> None:
    """Split Sobel's gradient between the axis and the diagonal that it lies between. Nothing counts on the frame."""
    flat = edges.reshape(-1)
    for i in range(len(flat)):
        flat[i] = 0
    for y in range(1, SIDE - 1):
        for x in range(1, SIDE - 1):
            dx = np.float32(0)
            dy = np.float32(0)
            for step in range(-1, 2):
                weight = np.float32(2 - abs(step))
                dx += weight * (np.float32(portrait[y + step, x + 1]) - np.float32(portrait[y + step, x - 1]))
                dy += weight * (np.float32(portrait[y + 1, x + step]) - np.float32(portrait[y - 1, x + step]))
            axis = int(dx < 0) if abs(dx) > abs(dy) else 2 + int(dy < 0)
            edges[y, x, axis] = abs(abs(dx) - abs(dy))
            diagonal = 4 + int(dx < 0) + 2 * int(dy < 0)
            edges[y, x, diagonal] = np.sqrt(2) * min(abs(dx), abs(dy))

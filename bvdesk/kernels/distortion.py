"""The image distortion model of Keysers, Deselaers, Gollan and Ney (2007), on the directions of a digit's edges.

Portraits are (SIDE, SIDE) bytes. `weights`, (places, SIDE), blur an axis and say where it is sampled.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

SIDE, DIRECTIONS = 24, 8
WARP = 2  # pixels that a patch may move along each axis
CELLS = SIDE // 2  # a patch is 3 × 3 of these, which lie on every other pixel


@kernel
def outlines(portraits: Array, weights: Array, out: Array) -> None:
    """`out` is (portraits, places, places, DIRECTIONS)."""
    edges, half = np.empty((SIDE, SIDE, DIRECTIONS), np.float32), np.empty((SIDE, SIDE, DIRECTIONS), np.float32)
    for number in range(len(portraits)):
        _describe(portraits[number], weights, edges, half, out[number])


@kernel
def distortions(portrait: Array, others: Array, weights: Array, costs: Array) -> None:
    """For each of the others, the sum over the portrait's patches of the least squared distance to a patch nearby."""
    size = SIDE + 2 * WARP  # the weights reach so far beyond the portrait
    edges, half = np.empty((SIDE, SIDE, DIRECTIONS), np.float32), np.empty((size, SIDE, DIRECTIONS), np.float32)
    ours, theirs = np.empty((size, size, DIRECTIONS), np.float32), np.empty((size, size, DIRECTIONS), np.float32)
    gaps, least = np.zeros((CELLS + 2, CELLS + 2), np.float32), np.empty((CELLS, CELLS), np.float32)
    _describe(portrait, weights, edges, half, ours)
    for number in range(len(others)):
        _describe(others[number], weights, edges, half, theirs)
        for shift in range((2 * WARP + 1) ** 2):
            _gaps(ours, theirs, shift // (2 * WARP + 1), shift % (2 * WARP + 1), gaps)
            for y in range(CELLS):
                for x in range(CELLS):
                    patch = np.float32(0)
                    for cell in range(9):
                        patch += gaps[y + cell // 3, x + cell % 3]
                    least[y, x] = min(least[y, x], patch) if shift else patch
        costs[number] = 0
        for cell in range(CELLS * CELLS):
            costs[number] += least[cell // CELLS, cell % CELLS]


@helper
def _gaps(ours: Array, theirs: Array, down: int, across: int, gaps: Array) -> None:
    for y in range(CELLS):
        for x in range(CELLS):
            squares = np.float32(0)
            for direction in range(DIRECTIONS):
                gap = ours[2 * y + WARP, 2 * x + WARP, direction] - theirs[2 * y + down, 2 * x + across, direction]
                squares += gap * gap
            gaps[y + 1, x + 1] = squares


@helper
def _describe(portrait: Array, weights: Array, edges: Array, half: Array, out: Array) -> None:
    """The square roots of the blurred edges, as a unit vector. The root makes faint and bold edges more alike."""
    _edges(portrait, edges)
    flat_half, row_length = half.reshape(-1), SIDE * DIRECTIONS
    _blur(edges.reshape(-1), weights, row_length, flat_half)
    for row in range(len(weights)):
        _blur(flat_half[row * row_length :], weights, DIRECTIONS, out[row].reshape(-1))
    flat, total = out.reshape(-1), np.float32(1e-9)
    for place in range(len(flat)):
        total += flat[place]
    for place in range(len(flat)):
        flat[place] = np.sqrt(flat[place] / total)


@helper
def _blur(rows: Array, weights: Array, length: int, out: Array) -> None:
    """`rows` and `out` are flat, with rows of that length."""
    for place in range(len(weights)):
        sums = out[place * length :]
        for column in range(length):
            sums[column] = 0
        for row in range(SIDE):
            weight, values = weights[place, row], rows[row * length :]
            if weight > 0:
                for column in range(length):
                    sums[column] += weight * values[column]


@helper
def _edges(portrait: Array, edges: Array) -> None:
    """Sobel's gradient, split between the axis and the diagonal that it lies between. Nothing counts on the frame."""
    flat = edges.reshape(-1)
    for place in range(len(flat)):
        flat[place] = 0
    for y in range(1, SIDE - 1):
        for x in range(1, SIDE - 1):
            across, down = np.float32(0), np.float32(0)
            for step in range(-1, 2):
                weight = np.float32(2 - abs(step))
                across += weight * (np.float32(portrait[y + step, x + 1]) - np.float32(portrait[y + step, x - 1]))
                down += weight * (np.float32(portrait[y + 1, x + step]) - np.float32(portrait[y - 1, x + step]))
            axis = int(across < 0) if abs(across) > abs(down) else 2 + int(down < 0)
            edges[y, x, axis] = abs(abs(across) - abs(down))
            edges[y, x, 4 + int(across < 0) + 2 * int(down < 0)] = np.sqrt(2) * min(abs(across), abs(down))

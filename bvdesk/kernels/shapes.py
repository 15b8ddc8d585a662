"""What elastic matching needs to know about each image, worked out once.

An image's ink is centred on a plane of 28 × 28 pixels, beyond which all is white. So shifting an image changes nothing.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

PLANE = 28
LARGEST = PLANE - 4  # side of an image; the margin holds its white nodes, and their neighbours
WHITE, BLACK = 0, 1


@kernel
def describe(images: Array, corners: Array, jumps: Array, moments: Array) -> None:
    """For (n, side, side) images, fill in:

    corners (n, 2): the (y, x) on the plane of the image's first pixel.
    jumps (n, colour, y, x, 2): the step (dy, dx) from each pixel to the nearest of that colour.
    moments (n, 5): the ink's centroid (y, x), σ_y, σ_x after removing the slant, and the slant.
    """
    plane = np.empty((PLANE, PLANE), np.uint8)
    along = np.empty((PLANE, PLANE), np.int64)
    for i in range(len(images)):
        _centre(images[i], plane, corners[i])
        for colour in range(2):
            _nearest(plane, colour, along, jumps[i, colour])
        _measure(plane, moments[i])


@helper
def _centre(image: Array, plane: Array, corner: Array) -> None:
    top, left, bottom, right = PLANE, PLANE, -1, -1
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if image[y, x]:
                top, left, bottom, right = min(top, y), min(left, x), max(bottom, y), max(right, x)
    corner[0], corner[1] = (PLANE - 1 - top - bottom) // 2, (PLANE - 1 - left - right) // 2
    for y in range(PLANE):
        for x in range(PLANE):
            inside = top <= y - corner[0] <= bottom and left <= x - corner[1] <= right
            plane[y, x] = image[y - corner[0], x - corner[1]] if inside else WHITE
    if bottom < 0:  # a blank image counts as a dot, so that every colour has a nearest pixel
        plane[PLANE // 2 - 1, PLANE // 2 - 1] = BLACK


@helper
def _nearest(plane: Array, colour: int, along: Array, jumps: Array) -> None:
    """An exact distance transform: along each row first, then across the rows. Ties go up, then left."""
    for y in range(PLANE):
        step = -4 * PLANE
        for x in range(PLANE):
            step = 0 if plane[y, x] == colour else step - 1
            along[y, x] = step
        step = 4 * PLANE
        for x in range(PLANE - 1, -1, -1):
            step = 0 if plane[y, x] == colour else step + 1
            if step < -along[y, x]:
                along[y, x] = step
    for y in range(PLANE):
        for x in range(PLANE):
            best, row = along[y, x] ** 2 + 1, y
            reach = min(abs(along[y, x]), PLANE)
            for other in range(max(0, y - reach), min(PLANE, y + reach + 1)):
                distance = (other - y) ** 2 + along[other, x] ** 2
                if distance < best:
                    best, row = distance, other
            jumps[y, x, 0], jumps[y, x, 1] = row - y, along[row, x]


@helper
def _measure(plane: Array, moments: Array) -> None:
    count = sum_y = sum_x = sum_yy = sum_xx = sum_xy = 0
    for y in range(PLANE):
        for x in range(PLANE):
            if plane[y, x]:
                count, sum_y, sum_x = count + 1, sum_y + y, sum_x + x
                sum_yy, sum_xx, sum_xy = sum_yy + y * y, sum_xx + x * x, sum_xy + x * y
    mean_y, mean_x = sum_y / count, sum_x / count
    var_y, var_x, covariance = sum_yy / count - mean_y**2, sum_xx / count - mean_x**2, sum_xy / count - mean_x * mean_y
    slant = covariance / (var_y + 0.25)
    moments[0], moments[1], moments[2], moments[4] = mean_y, mean_x, np.sqrt(var_y + 0.25), slant
    moments[3] = np.sqrt(var_x - 2 * slant * covariance + slant**2 * var_y + 0.25)

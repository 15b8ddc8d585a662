"""What elastic matching needs to know about each image, worked out once.

An image's ink is centred on a plane of 28 × 28 pixels, beyond which all is white. So shifting an image changes nothing.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

PLANE = 28
MAX_SIDE = PLANE - 4  # of an image; the margin holds its white nodes, and their neighbours
WHITE, BLACK = range(2)
N_MOMENTS = 5
CENTRE_Y, CENTRE_X, SIGMA_Y, SIGMA_X, SLANT = range(N_MOMENTS)
PIXEL_VARIANCE = 0.25  # added to the ink's, so that a straight line has some width


@kernel
def describe(images: Array, corners: Array, jumps: Array, moments: Array) -> None:
    """Fill in three arrays that describe (n, side, side) images.

    corners (n, 2): the (y, x) on the plane of the image's first pixel.
    jumps (n, colour, y, x, 2): the step (dy, dx) from each pixel to the nearest of that colour.
    moments (n, 5): the ink's centroid (y, x), σ_y, σ_x after removing the slant, and the slant.
    """
    plane = np.empty((PLANE, PLANE), np.uint8)
    row_steps = np.empty((PLANE, PLANE), np.int64)
    for i in range(len(images)):
        _centre(images[i], plane, corners[i])
        for colour in range(2):
            _find_jumps(plane, colour, row_steps, jumps[i, colour])
        _measure_moments(plane, moments[i])


@helper
def _centre(image: Array, plane: Array, corner: Array) -> None:
    top = left = PLANE
    bottom = right = -1
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if image[y, x]:
                top = min(top, y)
                left = min(left, x)
                bottom = max(bottom, y)
                right = max(right, x)
    corner[0] = (PLANE - 1 - top - bottom) // 2
    corner[1] = (PLANE - 1 - left - right) // 2
    for y in range(PLANE):
        for x in range(PLANE):
            is_inside = top <= y - corner[0] <= bottom and left <= x - corner[1] <= right
            plane[y, x] = image[y - corner[0], x - corner[1]] if is_inside else WHITE
    if bottom < 0:  # a blank image counts as a dot, so that every colour has a nearest pixel
        plane[PLANE // 2 - 1, PLANE // 2 - 1] = BLACK


@helper
def _find_jumps(plane: Array, colour: int, row_steps: Array, jumps: Array) -> None:
    """Run an exact distance transform: along each row first, then across the rows. Ties go up, then left."""
    for y in range(PLANE):
        step = -4 * PLANE  # further than any pixel
        for x in range(PLANE):
            step = 0 if plane[y, x] == colour else step - 1
            row_steps[y, x] = step
        step = 4 * PLANE
        for x in range(PLANE - 1, -1, -1):
            step = 0 if plane[y, x] == colour else step + 1
            if step < -row_steps[y, x]:
                row_steps[y, x] = step
    for y in range(PLANE):
        for x in range(PLANE):
            best_distance = row_steps[y, x] ** 2 + 1
            best_row = y
            reach = min(abs(row_steps[y, x]), PLANE)
            for row in range(max(0, y - reach), min(PLANE, y + reach + 1)):
                distance = (row - y) ** 2 + row_steps[row, x] ** 2
                if distance < best_distance:
                    best_distance = distance
                    best_row = row
            dx = row_steps[best_row, x]
            jumps[y, x, 0] = best_row - y
            jumps[y, x, 1] = dx


@helper
def _measure_moments(plane: Array, moments: Array) -> None:
    count = sum_y = sum_x = sum_yy = sum_xx = sum_xy = 0
    for y in range(PLANE):
        for x in range(PLANE):
            if plane[y, x]:
                count += 1
                sum_y += y
                sum_x += x
                sum_yy += y * y
                sum_xx += x * x
                sum_xy += x * y
    mean_y = sum_y / count
    mean_x = sum_x / count
    var_y = sum_yy / count - mean_y**2
    var_x = sum_xx / count - mean_x**2
    covariance = sum_xy / count - mean_x * mean_y
    slant = covariance / (var_y + PIXEL_VARIANCE)
    moments[CENTRE_Y] = mean_y
    moments[CENTRE_X] = mean_x
    moments[SIGMA_Y] = np.sqrt(var_y + PIXEL_VARIANCE)
    moments[SLANT] = slant
    moments[SIGMA_X] = np.sqrt(var_x - 2 * slant * covariance + slant**2 * var_y + PIXEL_VARIANCE)

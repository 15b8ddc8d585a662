"""A digit as a small gray portrait, and how the edges of two portraits differ."""

import numpy as np
import scipy

from bvdesk.core.samples import Array
from bvdesk.kernels import distortion
from bvdesk.kernels.distortion import DIRECTIONS, SIDE, WARP

LEVELS = 15  # of gray
REACH = 4.6  # pixels: the standard deviation of a portrait's ink, along its longer side
PEN = 1.0  # pixels: the standard deviation of the pen that redraws a path
MOST_WIDENING = 2.2


def portrait_of_path(points: Array) -> Array:
    """From evenly spaced points along a pen's path."""
    centre, matrix = _upright(points[:, 0], points[:, 1], np.ones(len(points)), (1e-3 * np.ptp(points) or 1) ** 2)
    x, y = (matrix @ (points - centre).T + (SIDE - 1) / 2).astype(np.float32)
    pixels = np.arange(SIDE, dtype=np.float32)
    gaps = ((pixels[:, None, None] - y) ** 2 + (pixels[:, None] - x) ** 2).min(axis=2)
    return np.rint(LEVELS * np.exp(-gaps / (2 * PEN**2))).astype(np.uint8)


def portrait_of_scan(shade: Array) -> Array:
    """From a gray image in which 0 is paper."""
    y, x = np.nonzero(shade)
    centre, matrix = _upright(x, y, shade[y, x].astype(float), 1 / 12)
    shrinking = 1 / np.diag(matrix)[::-1]
    margin = int(shrinking.max()) + 2
    smooth = scipy.ndimage.gaussian_filter(np.pad(shade.astype(np.float32), margin), 0.4 * shrinking)
    back = np.linalg.inv(matrix)[::-1, ::-1]
    start = centre[::-1] + margin - back @ np.full(2, (SIDE - 1) / 2)
    portrait = scipy.ndimage.affine_transform(smooth, back, start, (SIDE, SIDE), order=1)
    return np.rint(LEVELS * portrait / (portrait.max() or 1)).astype(np.uint8)


def outlines(portraits: Array) -> Array:
    """Unit vectors, whose products say roughly how alike two portraits are."""
    weights = _blurring(np.arange(1, SIDE, 3), 1.7)
    found = np.empty((len(portraits), len(weights), len(weights), DIRECTIONS), np.float32)
    distortion.outlines(np.array(portraits, np.uint8), weights, found)
    return found.reshape(len(portraits), len(weights) ** 2 * DIRECTIONS)


def edge_mismatches(portrait: Array, others: Array) -> Array:
    """What is left of the difference in edges, once each patch of the portrait has found its best place in another."""
    costs, weights = np.empty(len(others), np.float32), _blurring(np.arange(-WARP, SIDE + WARP), 0.8)
    distortion.distortions(np.array(portrait, np.uint8), np.array(others, np.uint8), weights, costs)
    return costs


def _blurring(places: Array, width: float) -> Array:
    weights = np.exp(-0.5 * ((places[:, None] - np.arange(SIDE)) / width) ** 2)
    return np.where(weights > 0.01, weights, 0).astype(np.float32)


def _upright(x: Array, y: Array, mass: Array, own_variance: float) -> tuple[Array, Array]:
    """The centre of the ink, and the matrix that takes away its slant and scales it by its moments.

    A narrow digit is widened only part of the way, so that a 1 stays a 1.
    """
    centre = np.array([x @ mass, y @ mass]) / mass.sum()
    offsets = np.array([x, y]) - centre[:, None]
    (xx, xy), (_, yy) = (offsets * mass) @ offsets.T / mass.sum() + own_variance * np.eye(2)
    slant = np.clip(xy / yy, -1, 1)
    wide, high = np.sqrt([xx - 2 * slant * xy + slant**2 * yy, yy])
    ratio = min(wide, high) / max(wide, high)
    ratio = min(np.sqrt(np.sin(np.pi / 2 * ratio)), MOST_WIDENING * ratio)
    across, down = REACH * np.array([ratio, 1] if wide < high else [1, ratio]) / [wide, high]
    return centre, np.array([[across, -slant * across], [0, down]])

"""A digit as a portrait: 24 × 24 grays, upright and scaled by its moments. And how the edges of two portraits differ."""

import numpy as np
import scipy

from bvdesk.core.samples import Array
from bvdesk.kernels import distortion

FULL_INK = 15  # the darkest level of gray
INK_SIGMA = 4.6  # pixels: the standard deviation of a portrait's ink, along its longer side
PEN_SIGMA = 1.0  # pixels: the standard deviation of the pen that redraws a path
MAX_WIDENING = 2.2


def portrait_of_path(path: Array) -> Array:
    """Draw a portrait from evenly spaced points along a pen's path."""
    point_variance = (1e-3 * np.ptp(path) or 1) ** 2
    centre, matrix = _normalising_map(path[:, 0], path[:, 1], np.ones(len(path)), point_variance)
    x, y = (matrix @ (path - centre).T + _middle()).astype(np.float32)
    pixels = np.arange(distortion.SIDE, dtype=np.float32)
    squared_distances = ((pixels[:, None, None] - y) ** 2 + (pixels[:, None] - x) ** 2).min(axis=2)
    return np.rint(FULL_INK * np.exp(-squared_distances / (2 * PEN_SIGMA**2))).astype(np.uint8)


def portrait_of_scan(shade: Array) -> Array:
    """Resample a gray image, in which the background is 0, to a portrait."""
    y, x = np.nonzero(shade)
    centre, matrix = _normalising_map(x, y, shade[y, x].astype(float), point_variance=1 / 12)  # that of a pixel
    shrinking = 1 / np.diag(matrix)[::-1]  # from here on, the axes are (y, x)
    margin = int(shrinking.max()) + 2
    smooth = scipy.ndimage.gaussian_filter(np.pad(shade.astype(np.float32), margin), 0.4 * shrinking)
    inverse = np.linalg.inv(matrix)[::-1, ::-1]
    offset = centre[::-1] + margin - inverse @ np.full(2, _middle())
    portrait = scipy.ndimage.affine_transform(smooth, inverse, offset, (distortion.SIDE, distortion.SIDE), order=1)
    return np.rint(FULL_INK * portrait / (portrait.max() or 1)).astype(np.uint8)


def outlines(portraits: Array) -> Array:
    """Describe each portrait's edges by a unit vector. The product of two says roughly how alike their portraits are."""
    weights = _gaussian_weights(np.arange(1, distortion.SIDE, 3), sigma=1.7)
    edges = np.empty((len(portraits), len(weights), len(weights), distortion.DIRECTIONS), np.float32)
    distortion.outlines(np.array(portraits, np.uint8), weights, edges)
    return edges.reshape(len(portraits), len(weights) ** 2 * distortion.DIRECTIONS)


def edge_mismatches(portrait: Array, others: Array) -> Array:
    """Measure how much the edges of each of the others differ, once each patch of the portrait has moved to its best match."""
    weights = _gaussian_weights(np.arange(-distortion.WARP, distortion.SIDE + distortion.WARP), sigma=0.8)
    costs = np.empty(len(others), np.float32)
    distortion.distortions(np.array(portrait, np.uint8), np.array(others, np.uint8), weights, costs)
    return costs


def _middle() -> float:
    """Return the coordinate of a portrait's centre."""
    return (distortion.SIDE - 1) / 2


def _gaussian_weights(positions: Array, sigma: float) -> Array:
    """Return the (positions, SIDE) matrix that blurs an axis and samples it at those positions."""
    weights = np.exp(-0.5 * ((positions[:, None] - np.arange(distortion.SIDE)) / sigma) ** 2)
    return np.where(weights > 0.01, weights, 0).astype(np.float32)


def _normalising_map(x: Array, y: Array, mass: Array, point_variance: float) -> tuple[Array, Array]:
    """Return the centre of the ink, and the matrix that takes away its slant and scales it by its moments.

    A narrow digit is widened only part of the way, so that a 1 stays a 1.
    """
    centre = np.array([x @ mass, y @ mass]) / mass.sum()
    offsets = np.array([x, y]) - centre[:, None]
    (xx, xy), (_, yy) = (offsets * mass) @ offsets.T / mass.sum() + point_variance * np.eye(2)
    slant = np.clip(xy / yy, -1, 1)
    width, height = np.sqrt([xx - 2 * slant * xy + slant**2 * yy, yy])
    aspect = min(width, height) / max(width, height)
    new_aspect = min(np.sqrt(np.sin(np.pi / 2 * aspect)), MAX_WIDENING * aspect)
    new_sigmas = INK_SIGMA * np.array([new_aspect, 1] if width < height else [1, new_aspect])
    x_scale, y_scale = new_sigmas / [width, height]
    return centre, np.array([[x_scale, -slant * x_scale], [0, y_scale]])

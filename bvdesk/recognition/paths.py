"""Pen paths, and their redrawing as 16 × 16 images.

Shrinking a drawn bitmap makes the answer depend on the pen's width and the drawing's size. Redrawing the path does not.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE

Strokes = Sequence[Array]  # each (n, 2): x, and y downward

BOX = 14  # pixels that the path spans; the pen adds one on each side
SPACING = 0.01  # of the drawing's size, between the points of a trace
MOST_WIDENING = 2.0
_CENTRES = np.arange(SIDE) + 0.5


def size_of(strokes: Strokes) -> float:
    return float(np.ptp(np.concatenate(strokes), axis=0).max())


def length_of(stroke: Array) -> float:
    return float(np.hypot(*np.diff(stroke, axis=0).T).sum())


def resampled(stroke: Array, spacing: float) -> Array:
    along = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    places = np.linspace(0, along[-1], 1 + round(along[-1] / spacing))
    return np.column_stack([np.interp(places, along, axis) for axis in stroke.T])


def traced(strokes: Strokes) -> Array:
    """Evenly spaced points along all the strokes, so that the pen's speed does not matter."""
    spacing = SPACING * size_of(strokes) or 1
    return np.concatenate([resampled(stroke, spacing) for stroke in strokes])


def redrawn(points: Array) -> Array:
    """A trace or a skeleton made upright, fitted to the box, and drawn with a pen two pixels wide."""
    x, y = (points - points.mean(axis=0)).T
    size = max(np.ptp(x), np.ptp(y)) or 1
    x, y = x / size, y / size
    x = x - np.clip(x @ y / (y @ y + 1e-9), -1, 1) * y
    width, height = np.ptp(x), np.ptp(y)
    fit = BOX / (max(width, height) or 1)
    x, y = (
        (axis - (axis.min() + axis.max()) / 2) * min(BOX / (span or 1e-9), MOST_WIDENING * fit) + SIDE / 2
        for axis, span in ((x, width), (y, height))
    )
    gaps = (_CENTRES[:, None, None] - y) ** 2 + (_CENTRES[:, None] - x) ** 2
    return (gaps.min(axis=2) <= 1).astype(np.uint8)


def widened(points: Array, pen: float = 0.15) -> Array:
    """A trace as a scanner would see it, written with a pen whose width is this share of the drawing's size."""
    page = Image.new("L", (128, 128))
    draw = ImageDraw.Draw(page)
    for x, y in (points - points.min(axis=0)) * (100 / (np.ptp(points, axis=0).max() or 1)) + 14:
        draw.circle((x, y), 50 * pen, fill=1)
    return np.asarray(page) > 0

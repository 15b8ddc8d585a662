"""Reducing ink of any size to a 16 × 16 binary image."""

import numpy as np
from PIL import Image

from bvdesk.core.samples import Array

SIDE = 16


def cropped(ink: Array) -> Array:
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def resized(gray: Array, height: int, width: int, method: Image.Resampling) -> Array:
    return np.asarray(Image.fromarray(gray.astype(np.float32)).resize((width, height), method))


def reduced(ink: Array) -> Array:
    """Crop a boolean image to its ink, area-sample it and centre it in 16 × 16.

    The long side becomes 16. With ρ = short/long the short side becomes 16·√sin(πρ/2), because a full stretch would
    turn a 1 into a blob.
    """
    ink = cropped(ink)
    short = max(1, round(SIDE * np.sqrt(np.sin(np.pi / 2 * min(ink.shape) / max(ink.shape)))))
    height, width = (SIDE, short) if ink.shape[0] >= ink.shape[1] else (short, SIDE)
    image = np.zeros((SIDE, SIDE), np.uint8)
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    image[top : top + height, left : left + width] = resized(ink, height, width, Image.Resampling.BOX) >= 0.5
    return image

"""The centre line of ink, which stands in for the path of the pen that left it."""

from functools import cache

import numpy as np
from PIL import Image

from bvdesk.data.digits.bitmap import cropped, resized
from bvdesk.samples import Array

SIZE = 64  # pixels along the ink's long side while it is thinned
_RING = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))  # east first, anticlockwise


@cache
def _removable() -> tuple[Array, Array]:
    """Guo and Hall's (1989) two passes, each as a table over the 256 neighbourhoods of a black pixel."""
    x = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    side, corner, next_side = x[0::2], x[1::2], np.roll(x[0::2], -1, axis=0)
    crossings = (~side & (corner | next_side)).sum(axis=0)
    neighbours = np.minimum((side | corner).sum(axis=0), (corner | next_side).sum(axis=0))
    simple = (crossings == 1) & (neighbours >= 2) & (neighbours <= 3)
    return simple & ~((x[1] | x[2] | ~x[7]) & x[0]), simple & ~((x[5] | x[6] | ~x[3]) & x[4])


def skeleton(ink: Array) -> Array:
    """The (x, y) of the pixels that are left when a boolean image is thinned to lines."""
    plane = np.pad(ink, 1).astype(np.uint8)
    rows, columns = np.nonzero(plane)
    before = -1
    while len(rows) != before:
        before = len(rows)
        for table in _removable():
            gone = table[sum(plane[rows + dy, columns + dx] << bit for bit, (dy, dx) in enumerate(_RING))]
            plane[rows[gone], columns[gone]] = 0
            rows, columns = rows[~gone], columns[~gone]
    return np.column_stack([columns, rows]).astype(float)


def enlarged(darkness: Array) -> Array:
    """The ink of a small image, in which 1 is full ink, with smooth edges at the working size."""
    factor = SIZE / max(cropped(darkness >= 0.5).shape)
    height, width = (round(factor * side) for side in darkness.shape)
    ink = resized(darkness, height, width, Image.Resampling.BICUBIC) >= 0.45
    return cropped(ink)

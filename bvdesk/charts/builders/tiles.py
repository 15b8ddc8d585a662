"""Rows of 16 × 16 digits as one chart."""

from collections.abc import Callable, Sequence

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Label, Labels, Layer, Pen, Probe, Raster, Scale, dots, strands
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE

PITCH = SIDE + 3
CAPTION = 7  # the height of a caption, in a digit's pixels
INK = Scale("ink", 0, 1)
_SQUARE = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]]) * SIDE


def tiles(
    title: str,
    images: Array,
    columns: int,
    captions: Sequence[tuple[str, str]] = (),
    chosen: int | None = None,
    probe: Callable[[int], Probe] | None = None,
) -> Chart:
    """`captions` gives a text and its ink for each image. `probe` is told which image the pointer is on."""
    rows, below = -(-len(images) // columns), CAPTION if captions else 0
    width, height = columns * PITCH - 3, rows * (PITCH + below) - 3
    places = np.arange(len(images))
    left, bottom = places % columns * PITCH, height - SIDE - places // columns * (PITCH + below)
    canvas = np.full((height, width), np.nan)
    for image, x, y in zip(images, left, bottom, strict=True):
        canvas[y : y + SIDE, x : x + SIDE] = image.reshape(SIDE, SIDE)[::-1]
    outlines = strands(left[:, None] + _SQUARE[0], bottom[:, None] + _SQUARE[1], Pen("frame", 1))
    layers: list[Layer] = [Raster(canvas, (0, width, 0, height), INK), outlines]
    if captions:
        labels = (
            Label(x + SIDE / 2, y - 0.62 * CAPTION, *caption)
            for x, y, caption in zip(left, bottom, captions, strict=True)
        )
        layers.append(Labels(tuple(labels), 0.8 * CAPTION))
    mark = dots([], [], Pen("pick", 2.5))
    if chosen is not None:
        mark = dots(left[chosen] + _SQUARE[0], bottom[chosen] + _SQUARE[1], mark.pen)

    def under(x: float, y: float) -> Probe | None:
        place = int((height - y) // (PITCH + below)) * columns + int(np.clip((x + 1.5) // PITCH, 0, columns - 1))
        return probe(place) if probe and 0 <= place < len(images) else None

    axes = Axis("", -1, width + 1), Axis("", -1, height + 1)
    return Chart(title, *axes, tuple(layers), equal=True, bare=True, pointers=(mark,), probe=under)

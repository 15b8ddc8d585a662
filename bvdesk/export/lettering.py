"""Lines of text as pixels. The same few recur in many frames, and matplotlib takes a millisecond to set each."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from bvdesk.core.samples import Array
from bvdesk.export.size import POINTS_PER_INCH

SUBPIXELS = 8  # the places within a pixel at which a text is told apart
MAX_KEPT = 512


def draw_text(canvas: FigureCanvasAgg, text: Text) -> None:
    """Draw a figure's text that is centred on its position, as the figure would."""
    renderer = canvas.get_renderer()
    centre = text.get_transform().transform(text.get_position())
    (column, x_steps), (row, y_steps) = (divmod(round(SUBPIXELS * place), SUBPIXELS) for place in centre)
    look = (text.get_text(), text.get_fontproperties(), text.get_color(), text.get_rotation())
    pixels = _letter(*look, canvas.figure.dpi, x_steps / SUBPIXELS, y_steps / SUBPIXELS)
    height, width, _ = pixels.shape
    renderer.draw_image(renderer.new_gc(), column - width // 2, row - height // 2, pixels)


@lru_cache(maxsize=MAX_KEPT)
def _letter(words: str, font: Any, colour: Any, rotation: float, dpi: float, right: float, up: float) -> Array:
    """Set a text that far from the middle of a transparent image, whose first row is the lowest."""
    text = Text(
        text=words, font=font, color=colour, rotation=rotation, rotation_mode="anchor", ha="center", va="center"
    )
    text.set(figure=_figure_of(dpi), transform=IdentityTransform())
    extent = text.get_window_extent()
    margin = font.get_size_in_points() * dpi / POINTS_PER_INCH / 2  # for letters that overhang
    half_width, half_height = (math.ceil(side / 2 + margin) for side in extent.size)
    text.set_position((half_width + right, half_height + up))
    renderer = RendererAgg(2 * half_width, 2 * half_height, dpi)
    text.draw(renderer)
    return np.asarray(renderer.buffer_rgba())[::-1].copy()


@lru_cache(maxsize=4)
def _figure_of(dpi: float) -> Figure:
    """Make a figure on which texts are only measured."""
    return FigureCanvasAgg(Figure((1, 1), dpi)).figure

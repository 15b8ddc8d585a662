"""Grids of coloured cells, and their colour scales."""

from dataclasses import dataclass

import numpy as np

from bvdesk.charts.axis import Axis, format_tick
from bvdesk.charts.equality import EqualByValue
from bvdesk.charts.style import CATEGORY_COUNT, LIGHT, colour_table
from bvdesk.core.samples import Array


@dataclass(frozen=True)
class Scale:
    """A colour scale: the palette, and the values at its two ends."""

    palette: str
    low: float
    high: float
    log: bool = False
    levels: int = 0  # the number of classes, if the values are classes with a colour each
    ends: tuple[str, str] | None = None  # what the two ends mean, in words

    @property
    def axis(self) -> Axis:
        """The axis of its colour bar. Ends with words are marked by those, with a number between them if it starts at 0."""
        if self.ends is None:
            return Axis("", self.low, self.high, self.log)
        ticks = [(self.low, self.ends[0]), (self.high, self.ends[1])]
        if self.low == 0:
            middle = float(f"{self.high / 2:.1g}")
            ticks.insert(1, (middle, format_tick(middle)))
        return Axis("", self.low, self.high, self.log, fixed_ticks=tuple(ticks))

    def normalise(self, values: Array) -> Array:
        """Map values to positions along the palette, from 0 to 1."""
        if self.levels:
            return (values % CATEGORY_COUNT + 0.5) / CATEGORY_COUNT
        if self.log:
            return np.log(np.maximum(values, self.low) / self.low) / np.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)


@dataclass(frozen=True, eq=False)
class Raster(EqualByValue):
    """A grid of coloured cells. A chart has at most one, as its first layer."""

    values: Array  # (rows, columns), with row 0 at the bottom; NaN is left blank
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    scale: Scale
    smooth: bool = False  # whether its cells blend into one another

    def pixels(self, theme: dict[str, str] = LIGHT) -> Array:
        """Return the cells' colours in a theme, as (rows, columns, 4) bytes of RGBA."""
        levels = 255 * self.scale.normalise(self.values) + 0.5
        indices = np.fmin(np.fmax(levels, 0), 255).astype(np.intp)
        colours = colour_table(self.scale.palette, theme).view(np.uint32)[:, 0]  # one number each is quicker to take
        pixels = colours.take(indices, mode="clip") * ~np.isnan(levels)
        return pixels[..., None].view(np.uint8)

"""Grids of coloured cells, and their colour scales."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis, format_tick
from bvdesk.charts.equality import EqualByValue
from bvdesk.charts.style import CATEGORY_COUNT, LIGHT, colour_table
from bvdesk.core.samples import Array

ROOT_TICKS = (0.25, 0.5, 0.75)  # about where the inner ticks lie along the bar of a root scale
TICK_CLEARANCE = 0.125  # of a bar's length: how far an inner tick keeps from an end, or may move to a round number
MAX_TICKS = 5
ROUNDING = 1e-6  # of a scale's length: a value that is no further beyond an end counts as on it


@dataclass(frozen=True)
class Scale:
    """A colour scale: the palette, the values at its two ends, and how those between are spread along it."""

    palette: str
    low: float
    high: float
    log: bool = False
    root: int = 1  # 2 for a square-root scale, which spreads out the values near its low end; 3 for a cube root
    ends: tuple[str, str] | None = None  # what the two ends mean, in words
    label: str = ""  # what its numbers are, or how they are spread
    extends_below: bool = False  # whether some values lie beyond that end, and have its colour
    extends_above: bool = False

    @property
    def axis(self) -> Axis:
        """The axis of its colour bar. On a root scale, a tick lies at the colour of its text's number."""
        axis = Axis(self.label, self.low, self.high, self.log)
        if self.ends:  # numbers between them would read as classes
            return replace(axis, fixed_ticks=((self.low, self.ends[0]), (self.high, self.ends[1])))
        if self.root == 1 and not (self.extends_below or self.extends_above):
            return axis
        if self.root == 1:
            values = np.array([value for value, _ in axis.ticks(MAX_TICKS)])
            values = values[np.abs(self.normalise(values) - 0.5) < 0.5 - TICK_CLEARANCE]
        else:
            values = np.array([self._round_value_near(position) for position in ROOT_TICKS])
        places = values if self.log else self.low + axis.span * self.normalise(values)
        inner_ticks = zip(places.tolist(), map(_format_value, values), strict=True)
        low_text = "≤ " * self.extends_below + _format_value(self.low)
        high_text = "≥ " * self.extends_above + _format_value(self.high)
        return replace(axis, fixed_ticks=((self.low, low_text), *inner_ticks, (self.high, high_text)))

    def normalise(self, values: Array) -> Array:
        """Map values to positions along the palette, from 0 to 1."""
        if self.palette == "categories":
            return (values % CATEGORY_COUNT + 0.5) / CATEGORY_COUNT
        if self.log:
            return np.log(np.maximum(values, self.low) / self.low) / np.log(self.high / self.low)
        fractions = (values - self.low) / (self.high - self.low)
        return fractions if self.root == 1 else np.maximum(fractions, 0) ** (1 / self.root)

    def marked_for(self, values: Array) -> "Scale":
        """Return the scale with a mark at each end that some of the values lie beyond."""
        positions = replace(self, root=1).normalise(values)
        is_below = values < self.low if self.log else positions < -ROUNDING
        return replace(
            self,
            extends_below=self.extends_below or bool(is_below.any()),
            extends_above=self.extends_above or bool((positions > 1 + ROUNDING).any()),
        )

    def _value_at(self, position: float) -> float:
        return self.low + (self.high - self.low) * position**self.root

    def _round_value_near(self, position: float) -> float:
        """Round a root scale's value at a position to the fewest digits that keep it clear of the neighbouring ticks."""
        value = self._value_at(position)
        room = 2 * (value - self._value_at(position - TICK_CLEARANCE))
        return round(value, -math.floor(math.log10(room))) if room > 0 else value


def _format_value(value: float) -> str:
    return format_tick(float(f"{value:.6g}") + 0)  # adding 0 takes the sign off −0.0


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
        table = colour_table(self.scale.palette, theme)
        colours = table.view(np.uint32)[:, 0]  # one number each is quicker to look up
        pixels = colours.take(indices, mode="clip") * ~np.isnan(levels)
        return pixels[..., None].view(np.uint8)

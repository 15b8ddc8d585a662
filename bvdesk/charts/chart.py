"""The description of a plot. All text in it is plain text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bvdesk.charts.axis import Axis, tick_text
from bvdesk.charts.style import CATEGORIES, colour_table
from bvdesk.core.samples import Array

WIDE = 0.72


@dataclass(frozen=True)
class Pen:
    """Inks are named by role, and each theme gives them colours. Sizes are in pixels of an ordinary screen."""

    ink: str
    width: float = 1.8  # 0 for markers alone
    dash: tuple[float, ...] = ()  # on and off, in line widths
    marker: str = ""
    size: float = 7
    fill: str | None = None  # of the marker, if not the ink; "" for none
    opacity: float = 1

    def magnified(self, factor: float) -> "Pen":
        """Faint hairlines come in bundles, which are slow to draw any thicker, so they darken instead."""
        if factor > 1 and self.width == 1 and self.opacity <= 0.5:
            return replace(self, opacity=self.opacity * factor**0.5, size=factor**0.8 * self.size)
        return self if factor == 1 else replace(self, width=factor * self.width, size=factor**0.8 * self.size)


class _ByValue:
    """Equal if all fields are, arrays included, so that the screen can skip what has not changed."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            ours.tobytes() == theirs.tobytes() if isinstance(ours, np.ndarray) else ours == theirs
            for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )


@dataclass(frozen=True, eq=False)
class Line(_ByValue):
    """NaN breaks the line."""

    x: Array
    y: Array
    pen: Pen


@dataclass(frozen=True, eq=False)
class Band(_ByValue):
    x: Array
    low: Array
    high: Array
    ink: str
    opacity: float = 0.18


@dataclass(frozen=True)
class Scale:
    palette: str
    low: float
    high: float
    log: bool = False
    levels: int = 0  # if the values number so many classes, each of which has a colour of its own
    ends: tuple[str, str] | None = None  # what they mean, in words

    @property
    def axis(self) -> Axis:
        """Ends that have words are marked by those. A scale from 0 has a number between them."""
        axis = Axis("", self.low, self.high, self.log)
        if self.ends is None:
            return axis
        middle = float(f"{self.high / 2:.1g}")
        between = ((middle, tick_text(middle)),) if self.low == 0 else ()
        return replace(axis, names=((self.low, self.ends[0]), *between, (self.high, self.ends[1])))

    def shares(self, values: Array) -> Array:
        """Of the way along the palette."""
        if self.levels:
            return (values % CATEGORIES + 0.5) / CATEGORIES
        if self.log:
            return np.log(np.maximum(values, self.low) / self.low) / np.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)


@dataclass(frozen=True, eq=False)
class Raster(_ByValue):
    """Row 0 is at the bottom. NaN is left blank. A chart has at most one, as its first layer."""

    values: Array
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    scale: Scale
    smooth: bool = False  # whether its cells blend into one another

    def pixels(self) -> Array:
        """(rows, columns, 4) bytes of RGBA."""
        level = 255 * self.scale.shares(self.values) + 0.5
        colours = colour_table(self.scale.palette).view(np.uint32)[
            :, 0
        ]  # each as one number, which is quicker to look up
        pixels = colours.take(np.fmin(np.fmax(level, 0), 255).astype(np.intp), mode="clip") * ~np.isnan(level)
        return pixels[..., None].view(np.uint8)


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    ink: str = "text"


@dataclass(frozen=True)
class Labels:
    """Centred text, which shrinks so as to be at most `height` tall in the units of the y axis."""

    labels: tuple[Label, ...]
    height: float


Layer = Line | Band | Raster | Labels


@dataclass(frozen=True)
class Probe:
    """What lies under the pointer."""

    text: str
    point: int | None = None  # an evaluation point, which a click inspects
    step: int | None = None  # a value of the sweep, which a click chooses
    is_second: bool = False  # whether the point is for the dartboard's second


@dataclass(frozen=True, eq=False)
class Handles:
    """What the pointer can take hold of."""

    subject: Literal["knots", "dabs", "points"]
    places: Array  # (n, 2)
    numbers: Array  # (n,), by which an edit names them
    everywhere: bool = False  # whether a press away from them is a gesture too
    reach: float = 0  # the radius of a brush, along x


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    legend: tuple[tuple[str, Pen], ...] = ()
    subject: str = ""  # the model and the setting that it shows, where the title and the legend leave that open
    stacked_legend: bool = False  # below the title, even if there is room beside it, so that neighbours line up
    bar: Scale | None = None
    equal: bool = False  # one unit is as long on both axes
    bare: bool = False  # no axes
    term: str = ""  # that the whole chart is about, as a map is
    is_wide: bool = False  # it is never drawn taller than WIDE of its width
    is_map: bool = False  # it gives its room to the data, and does without the axes' names
    shows_rows: bool = False  # single rows of a user's table, or names that few rows have
    zoomable: bool = False  # together with the others of its sheet
    pointers: tuple[Line, ...] = ()  # the cursor or the inspected point: for working, not for publishing
    probe: Callable[[float, float], Probe | None] | None = None
    handles: Handles | None = None

    @property
    def aspect(self) -> float:
        return self.y.span / self.x.span

    @property
    def has_raster(self) -> bool:
        return bool(self.layers) and isinstance(self.layers[0], Raster)


@dataclass(frozen=True, eq=False)
class Sheet:
    """Charts on a grid. A name that is repeated spans its cells."""

    grid: tuple[tuple[str, ...], ...]
    charts: Mapping[str, Chart]
    widths: tuple[float, ...] = ()  # of the columns, relative; equal if left out

    def cell(self, name: str) -> tuple[int, int, int, int]:
        """Row, column, rows spanned, columns spanned."""
        rows, columns = np.nonzero(np.array(self.grid) == name)
        return int(rows[0]), int(columns[0]), int(rows[-1] - rows[0] + 1), int(columns[-1] - columns[0] + 1)


def words_alone(text: str) -> Chart:
    words = Labels((Label(0.5, 0.5, text, "muted"),), 0.3)
    return Chart("", Axis("", 0, 1), Axis("", 0, 1), (words,), bare=True)


def dots(x: object, y: object, pen: Pen) -> Line:
    return Line(np.atleast_1d(np.asarray(x, float)), np.atleast_1d(np.asarray(y, float)), pen)


def through(points: Array, pen: Pen) -> Line:
    """From rows that start with x and y."""
    return Line(points[:, 0], points[:, 1], pen)


def strands(x: Array, y: Array, pen: Pen) -> Line:
    """Many lines as one layer: one for each row of `x` and `y`, after broadcasting."""
    x, y = (np.column_stack([part, np.full(len(part), np.nan)]).ravel() for part in np.broadcast_arrays(x, y))
    return Line(x, y, pen)

"""The description of a plot. All text in it is plain text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from bvdesk.charts.axis import Axis, tick_text
from bvdesk.charts.style import colour_table
from bvdesk.samples import Array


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

    @property
    def axis(self) -> Axis:
        """A scale that is centred on 0 is marked at its ends, which are the two classes."""
        ends = tuple((value, tick_text(value)) for value in (self.low, 0, self.high))
        return Axis("", self.low, self.high, names=ends if self.low == -self.high else ())


@dataclass(frozen=True, eq=False)
class Raster(_ByValue):
    """Row 0 is at the bottom. NaN is left blank. A chart has at most one, as its first layer."""

    values: Array
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    scale: Scale

    def pixels(self) -> Array:
        """(rows, columns, 4) bytes of RGBA."""
        level = (self.values - self.scale.low) * (255 / (self.scale.high - self.scale.low)) + 0.5
        pixels = colour_table(self.scale.palette)[np.nan_to_num(level).clip(0, 255).astype(np.uint8)]
        pixels[np.isnan(level)] = 0
        return pixels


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
    zoomable: bool = False  # together with the others of its sheet
    pointers: tuple[Line, ...] = ()  # the cursor or the inspected point: for working, not for publishing
    probe: Callable[[float, float], Probe | None] | None = None

    @property
    def aspect(self) -> float:
        return self.y.span / self.x.span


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


def dots(x: object, y: object, pen: Pen) -> Line:
    return Line(np.atleast_1d(np.asarray(x, float)), np.atleast_1d(np.asarray(y, float)), pen)


def strands(x: Array, y: Array, pen: Pen) -> Line:
    """Many lines as one layer: one for each row of `x` and `y`, after broadcasting."""
    x, y = (np.column_stack([part, np.full(len(part), np.nan)]).ravel() for part in np.broadcast_arrays(x, y))
    return Line(x, y, pen)

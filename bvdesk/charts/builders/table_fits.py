"""The data and the fits of a table with one or two inputs."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.along import CROWD, MANY, ONE
from bvdesk.charts.builders.point import MEAN
from bvdesk.charts.chart import Chart, Layer, Line, Pen, Raster, Scale, strands
from bvdesk.charts.style import MARKERS, colour_at
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.datasets.base import thinned
from bvdesk.diagnosis.input_grid import InputGrid, input_grid
from bvdesk.diagnosis.records import DrawnFits, held_out_detail
from bvdesk.tables.frame import Frame

TRAINED_ON = Pen("data", 0, marker="circle", size=4.5)
OTHER_ROWS = replace(CROWD, ink="noise", opacity=0.45)
SHADES = 9  # of a numeric target's markers
MOST_IN_LEGEND = 8
JITTER = 0.3  # of a category's width, so that rows do not hide one another


def table_fits(focus: Focus) -> dict[str, Chart]:
    """ "fit" and "fits" and, with two inputs, "spread". Empty if the step has no drawn fits."""
    table, drawn = focus.table, held_out_detail(focus.step).drawn
    grid = input_grid(table.frame) if table else None
    if not (table and grid and drawn):
        return {}
    pictures = _Pictures(table.frame, grid, drawn, focus.replicate, focus.pile)
    return pictures.along_one_input() if len(grid.ranges) == 1 else pictures.over_two_inputs()


@dataclass(frozen=True)
class _Pictures:
    frame: Frame
    grid: InputGrid
    drawn: DrawnFits
    replicate: int
    pile: int

    @property
    def values(self) -> Array:
        return self.drawn.values[: self.pile]

    def along_one_input(self) -> dict[str, Chart]:
        x, fits, axes = self.grid.centres[0], self.values, (self._input_axis(0), self._target_axis())
        everything = self._dots(self._all_rows, OTHER_ROWS)
        one = {
            "all rows": everything,
            "its training rows": self._dots(self._training_rows, TRAINED_ON),
            "fit": Line(x, fits[self.replicate], ONE),
        }
        many = {"all rows": everything, "fits": strands(x, fits, MANY), self._centre_name: Line(x, self._centre, MEAN)}
        return {
            name: Chart(title, *axes, tuple(lines.values()), _legend(lines), stacked_legend=True)
            for name, title, lines in (("fit", self._fit_title, one), ("fits", f"{len(fits)} fits", many))
        }

    def over_two_inputs(self) -> dict[str, Chart]:
        scale, fits = self._target_scale(), self.values
        is_choice = len(self.frame.classes) > 2
        spread = (fits != self._centre).mean(axis=0) if is_choice else fits.var(axis=0, dtype=float)
        spread_title = "Share of fits that disagree" if is_choice else "Variance of the fits"
        spread_scale = Scale("variance", 0, float(np.nan_to_num(spread).max()) or 1)
        centre_title = f"{self._centre_name.capitalize()} of {len(fits)} fits, and all rows"
        return {
            "fit": self._map(self._fit_title, fits[self.replicate], scale, self._markers(self._training_rows, scale)),
            "fits": self._map(centre_title, self._centre, scale, self._markers(self._all_rows, scale)),
            "spread": self._map(spread_title, spread, spread_scale, {}),
        }

    @property
    def _all_rows(self) -> Array:
        return np.arange(len(self.frame))[thinned(len(self.frame))]

    @property
    def _training_rows(self) -> Array:
        rows = self.drawn.trained_on[self.replicate]
        return rows[rows >= 0]

    @property
    def _fit_title(self) -> str:
        return f"Fit {self.replicate + 1}"

    @property
    def _centre_name(self) -> str:
        return "vote" if len(self.frame.classes) > 2 else "mean"

    @property
    def _centre(self) -> Array:
        fits, classes = self.values, len(self.frame.classes)
        if classes > 2:
            return np.argmax([(fits == label).sum(axis=0) for label in range(classes)], axis=0).astype(float)
        return fits.mean(axis=0, dtype=float)

    def _input_axis(self, place: int) -> Axis:
        names = tuple(
            (float(each), self.frame.category_name(place, each)) for each in range(self.frame.categories[place])
        )
        return Axis(self.frame.names[place], *self.grid.ranges[place], names=names)

    def _target_axis(self) -> Axis:
        classes, name = self.frame.classes, self.frame.target_name
        if not classes:
            return Axis.around(name, self.frame.target, margin=0.08)
        names = tuple((float(label), text[:14]) for label, text in enumerate(classes))
        margin = 0.12 if len(classes) == 2 else 0.5
        return Axis(name, -margin, len(classes) - 1 + margin, names=names[:: -(-len(names) // 12)])

    def _target_scale(self) -> Scale:
        names, target = self.frame.classes, self.frame.target
        if classes := len(names):
            return (
                Scale("classes", 0, 1, ends=(self.frame.classes[0][:8], self.frame.classes[1][:8]))
                if classes == 2
                else Scale("categories", -0.5, classes - 0.5, levels=classes)
            )
        return Scale("amount", float(target.min()), float(target.max()))

    def _placed(self, rows: Array, place: int) -> Array:
        return self.frame.inputs[rows, place] + (_jitter(rows, place) if self.frame.categories[place] else 0)

    def _dots(self, rows: Array, pen: Pen) -> Line:
        classes = len(self.frame.classes)
        scatter = _jitter(rows, 1) * (0 if not classes else 0.2 if classes == 2 else 1)
        return Line(self._placed(rows, 0), self.frame.target[rows] + scatter, pen)

    def _markers(self, rows: Array, scale: Scale) -> dict[str, Line]:
        """In the colours of their targets, and under their classes' names."""
        classes, target = self.frame.classes, self.frame.target[rows]
        shades = np.arange(len(classes)) if classes else np.linspace(scale.low, scale.high, SHADES)
        nearest, size = np.abs(target[:, None] - shades).argmin(axis=1), 7 * min(1, (100 / len(rows)) ** 0.25)
        found = {}
        for place, shade in enumerate(shades):
            marker = MARKERS[place % len(MARKERS) if classes else 0]
            pen = Pen(
                "black",
                0,
                marker=marker,
                size=size,
                fill=colour_at(scale.palette, float(scale.shares(np.array(shade)))),
            )
            own = rows[nearest == place]
            found[classes[place] if classes else str(place)] = Line(self._placed(own, 0), self._placed(own, 1), pen)
        return found

    def _map(self, title: str, values: Array, scale: Scale, markers: dict[str, Line]) -> Chart:
        across, up = self.grid.ranges
        is_smooth = not (scale.levels or any(self.frame.categories))
        raster = Raster(values.reshape(len(self.grid.centres[1]), -1), (*across, *up), scale, is_smooth)
        layers: tuple[Layer, ...] = (raster, *markers.values())
        has_legend = 0 < len(self.frame.classes) <= MOST_IN_LEGEND
        return Chart(
            title,
            self._input_axis(0),
            self._input_axis(1),
            layers,
            _legend(markers) if has_legend else (),
            bar=None if scale.levels else scale,
        )


def _jitter(rows: Array, direction: int) -> Array:
    """The same for a row in every picture."""
    return 2 * JITTER * (rows * (0.7548776662, 0.5698402910)[direction] % 1 - 0.5)


def _legend(lines: dict[str, Line]) -> tuple[tuple[str, Pen], ...]:
    return tuple((name, replace(line.pen, opacity=1)) for name, line in lines.items())

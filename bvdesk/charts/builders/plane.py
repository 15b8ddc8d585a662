"""Maps over a plane of two classes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import contourpy
import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.dartboard import dartboard
from bvdesk.charts.builders.point import CURRENT, one_output
from bvdesk.charts.builders.terms import MAIN_TERMS, PARTS, TERM_PALETTES, in_loss, term_name, term_text
from bvdesk.charts.builders.touched import WHAT_IF, TouchedSet
from bvdesk.charts.chart import Chart, Layer, Line, Pen, Probe, Raster, Scale, Sheet, dots, strands, through
from bvdesk.charts.style import DASHED, DOTTED
from bvdesk.charts.view import Focus
from bvdesk.core.samples import CODE, Array
from bvdesk.core.settings import figure_text
from bvdesk.datasets import KnownTruth
from bvdesk.datasets.base import ShownSample
from bvdesk.datasets.geometry import Geometry, Plane
from bvdesk.engine.study.what_if import as_points

TRUE_BOUNDARY = Pen("truth on a map", 1.6)
CASING = Pen("black", 3, opacity=0.45)  # under it, for the light grays and for eyes that see green as gray
OWN_BOUNDARIES = {"fit": Pen("fit on a map", 1.6, DASHED), "mean": Pen("mean on a map", 1.6, DASHED)}
UNIT = Pen("unit", 1)
ABOVE = Pen("black", 0, marker="triangle", size=7, fill="white")
BELOW = Pen("white", 0, marker="circle", size=5.5, fill="black")
TRUE_BOUNDARY_ON_COLOUR = Pen("#006b4e", 1.8, DASHED)
OWN_BOUNDARIES_ON_COLOUR = {"fit": Pen("#b34700", 1.8), "mean": Pen("#005ea8", 1.8)}
MEMBER = Pen("black", 0.8, opacity=0.3)
CLASS_PENS = (
    Pen("white", 0, marker="circle", size=8, fill="first class"),
    Pen("black", 0, marker="triangle", size=9, fill="second class"),
)
DATA_OUTLINE = Pen("outline", 1.5, DOTTED)
DATA_SHARE = 0.95  # within that outline
MOST_LINES = 64
INSPECTOR = "Point inspector"


class _Grid:
    def __init__(self, plane: Geometry) -> None:
        assert isinstance(plane, Plane)
        self.true_boundary = Line(plane.boundary[0], plane.boundary[1], TRUE_BOUNDARY)
        self.weights = plane.weights
        left, right, bottom, top = plane.extent.tolist()
        self.extent = (left, right, bottom, top)
        self.shape = rows, columns = tuple(plane.shape.tolist())
        self.x = left + (np.arange(columns) + 0.5) * (right - left) / columns
        self.y = bottom + (np.arange(rows) + 0.5) * (top - bottom) / rows
        self.axes = Axis("x₁", left, right), Axis("x₂", bottom, top)

    def nearest(self, x: float, y: float) -> int:
        return int(np.abs(self.y - y).argmin() * len(self.x) + np.abs(self.x - x).argmin())

    def place(self, point: int) -> tuple[float, float]:
        return self.x[point % len(self.x)], self.y[point // len(self.x)]

    def name(self, point: int) -> str:
        return "({:.2f}, {:.2f})".format(*self.place(point)).replace("-", "−")

    def marked(self, focus: Focus) -> tuple[int, ...]:
        """The inspected point, and the dartboard's second. At first they lie by peaks of the sinusoid, where smoothing shows."""
        places = [(1.0, 0.25), (3.0, -0.25)] if self.weights is None else [(-0.3, 0.1), (0.3, -0.1)]
        first, second = (self.nearest(*place) for place in places)
        return (focus.point(first), focus.second_point(second))[: 1 + focus.has_dartboard]

    @cached_property
    def thinnest(self) -> float:
        """The weight of the thinnest cell among those that hold DATA_SHARE of the data."""
        assert self.weights is not None
        falling = np.sort(self.weights)[::-1]
        return float(falling[np.searchsorted(falling.cumsum(), DATA_SHARE)])

    @cached_property
    def with_data(self) -> Array | slice:
        return slice(None) if self.weights is None else self.weights >= self.thinnest

    def contour(self, values: Array, level: float, pen: Pen) -> Line:
        contours = contourpy.contour_generator(self.x, self.y, values.reshape(self.shape), line_type="ChunkCombinedNan")
        points = contours.lines(level)[0][0]
        return dots([], [], pen) if points is None else Line(points[:, 0], points[:, 1], pen)

    def zero_line(self, values: Array, pen: Pen) -> Line:
        return self.contour(values, 1e-6, pen)  # ties leave whole patches at 0, up to rounding; they go to one side


class _Maps:
    """The overview is in the paper's grays, or the palette that was chosen. Other layouts of a painted plane are in its colours."""

    def __init__(self, focus: Focus) -> None:
        self.focus, self.view, self.grid = focus, focus.view, _Grid(focus.step.geometry)
        self.is_coloured = focus.view.layout != "overview" and self.grid.weights is not None
        self.palette = "classes" if self.is_coloured else focus.view.palette
        detail, by_point = focus.step.against_truth, focus.step.pointwise.by_name()
        self.parts = tuple(part for part in PARTS if part in by_point)
        self.terms = (*MAIN_TERMS, *self.parts)
        self.values = {
            "regression": detail.truth[:, 0],
            "fit": detail.kept.values[focus.replicate, :, 0],
            "mean": (detail.kept.values[: focus.pile].mean(axis=0) if focus.view.pile else detail.mean_fit)[:, 0],
        } | {term: by_point[term] for term in self.terms}
        self.names = {"regression": "the truth", "fit": f"fit {focus.replicate + 1}"}
        self.names["mean"] = f"mean of {focus.pile}" if focus.view.pile else "mean fit"
        self.names |= {term: term_name(focus.result, term) for term in self.terms}

    def chart(self, key: str) -> Chart:
        """The key "bag" is the fit, with its members' boundaries."""
        focus, grid, refit = self.focus, self.grid, self.focus.refit if key == "bag" else self.focus.shown_refit
        members, key = (refit.members if refit else None, "fit") if key == "bag" else (None, key)
        values = refit.values if key == "fit" and refit and refit.values is not None else self.values[key]
        ends = ("below", "above") if grid.weights is None else ("class 0", "class 1")
        scale = self._error_scale(key) if key in self.terms else Scale(self.palette, -CODE, CODE, ends=ends)
        overlays = self._overlays(key, values)
        layers: list[Layer] = [Raster(values.reshape(grid.shape), grid.extent, scale, self.is_coloured)]
        layers += [grid.zero_line(member, MEMBER) for member in (() if members is None else members)]
        if overlays.get("true boundary") and overlays["true boundary"].pen == TRUE_BOUNDARY:
            layers.append(replace(grid.true_boundary, pen=CASING))
        layers += overlays.values()
        touched = TouchedSet.of(focus) if key == "fit" and self.view.training_points else None
        if touched:
            layers += _training_set(touched.points, self.palette)
        named = {"regression": ("true boundary",), "bias2": ("95% of the data",)}.get(
            key, ("its boundary", "hidden units")
        )
        legend = [(name, overlays[name].pen) for name in named if name in overlays]
        title = self.names[key] if members is None else f"inside {self.names[key]}"
        chart = Chart(
            title.capitalize() + (f", {focus.setting}" if focus.setting and key != "regression" else ""),
            *grid.axes,
            tuple(layers),
            tuple(legend if members is None else [("members", replace(MEMBER, ink="muted", opacity=1))]),
            subject=focus.result.loss.title if key in self.terms else "",
            bar=scale,
            equal=True,
            bare=self.is_coloured,
            term=key if key in self.terms else "",
            is_map=True,
            zoomable=True,
            pointers=(
                through(np.array([grid.place(point) for point in grid.marked(focus)]), replace(CURRENT, size=10)),
            ),
            probe=self._probe,
        )
        return touched.on(chart, focus) if touched else chart

    @cached_property
    def _largest_error(self) -> float:
        """One scale for the terms, along the whole sweep, so that any two maps can be compared by eye."""
        steps = [step for step in self.focus.steps if not step.unsettled] or list(self.focus.steps)
        steps = [self.focus.step] if self.view.own_scale else steps
        if self.grid.weights is None:
            return float(np.nan_to_num([np.fmax.reduce(step.pointwise.total) for step in steps]).max()) or 1
        # Only where data fall, which a sweep of the dataset moves. The worst few cells may go beyond the scale.
        steps = [step for step in steps if step.geometry is self.focus.step.geometry] or [self.focus.step]
        totals = np.nan_to_num([step.pointwise.total[self.grid.with_data][::5] for step in steps])
        return float(np.quantile(totals, 0.98)) or 1

    def _error_scale(self, term: str) -> Scale:
        palette = TERM_PALETTES.get(term, "variance") if self.view.layout != "overview" else "ink"
        return Scale(palette, 0, self._largest_error, ends=("none", "most"))

    def _overlays(self, key: str, values: Array) -> dict[str, Line]:
        grid, view, kept, found = self.grid, self.view, self.focus.step.against_truth.kept, {}
        is_on_colour = self.palette == "classes"
        if view.true_boundary and not (self.is_coloured and key in self.terms):
            pen = TRUE_BOUNDARY_ON_COLOUR if is_on_colour and key not in self.terms else TRUE_BOUNDARY
            found["true boundary"] = replace(grid.true_boundary, pen=pen)
        if key in self.terms and grid.weights is not None:
            found["95% of the data"] = self._data_outline
        if key in ("fit", "mean") and view.own_boundary:
            pen = (OWN_BOUNDARIES_ON_COLOUR if is_on_colour else OWN_BOUNDARIES)[key]
            found["its boundary"] = grid.zero_line(values, WHAT_IF if key == "fit" and self.focus.what_if else pen)
        if key == "fit" and view.unit_lines and kept.unit_lines is not None:
            refit = self.focus.shown_refit
            lines = (
                refit.unit_lines if refit and refit.unit_lines is not None else kept.unit_lines[self.focus.replicate]
            )
            found["hidden units"] = _unit_lines(lines[:MOST_LINES], grid)
        return found

    @cached_property
    def _data_outline(self) -> Line:
        assert self.grid.weights is not None
        return self.grid.contour(self.grid.weights, self.grid.thinnest, DATA_OUTLINE)

    def _probe(self, x: float, y: float) -> Probe:
        point, focus = self.grid.nearest(x, y), self.focus
        texts = {key: figure_text(values[point]) for key, values in self.values.items()}
        texts |= {term: term_text(focus.result, focus.step, term, point) for term in self.terms}
        values = "   ".join(f"{self.names[key]} {text}" for key, text in texts.items())
        distances = [np.hypot(*np.subtract(self.grid.place(each), (x, y))) for each in self.grid.marked(focus)]
        return Probe(
            f"At {self.grid.name(point)}:   {in_loss(focus.result, values)}",
            point,
            is_second=bool(np.argmin(distances)),
        )


def panels(focus: Focus) -> Sheet:
    own = _Maps(focus)
    grid: tuple[tuple[str, ...], ...] = (("regression", "fit"), ("mean", "total"), ("bias2", "variance"), own.parts)
    if own.grid.shape[0] == own.grid.shape[1]:  # squares
        grid = (("regression", "fit", "mean", *own.parts[:1]), ("bias2", "variance", "total", *own.parts[1:]))
    return Sheet(tuple(filter(None, grid)), {key: own.chart(key) for key in own.values})


def maps(focus: Focus, keys: Sequence[str] = ("fit", "mean", "bias2", "variance")) -> dict[str, Chart]:
    """Those of the keys that a plane has."""
    own, has_members = _Maps(focus), focus.refit is not None and focus.refit.members is not None
    found = {key: own.chart(key) for key in keys if key in own.values or (key == "bag" and has_members)}
    if "dartboard" in keys:
        first, second = own.grid.marked(focus)
        found["dartboard"] = dartboard(focus, (first, second), (own.grid.name(first), own.grid.name(second)))
    return found


def fits(focus: Focus) -> dict[str, Chart]:
    return maps(focus, ("fit", "mean"))


def inspector(focus: Focus) -> Chart:
    grid = _Grid(focus.step.geometry)
    point = grid.marked(focus)[0]
    return one_output(focus, point, f"At {grid.name(point)}", (-1, 1))


def preview(dataset: KnownTruth) -> Chart:
    problem = dataset.problem()
    sample, grid = problem.draw(np.random.default_rng(0)), _Grid(problem.geometry)
    shown = ShownSample.of(sample)
    layers = (grid.true_boundary, *_training_set(as_points(shown.inputs, shown.targets), "gray"))
    across, up = (6.2, 1.7) if grid.weights is None else (1.05, 1.05)
    return Chart("", Axis("", -across, across), Axis("", -up, up), layers, equal=True, bare=True)


def _training_set(points: Array, palette: str) -> list[Line]:
    """From rows of x, y and the class."""
    shrinking = min(1, (100 / max(len(points), 1)) ** 0.35)  # many points must not hide the map
    pens = CLASS_PENS if palette == "classes" else (BELOW, ABOVE)
    return [
        through(points[points[:, 2] == label], replace(pens[label], size=pens[label].size * shrinking))
        for label in (1, 0)
    ]


def _unit_lines(lines: Array, grid: _Grid) -> Line:
    """Each ax + by + c = 0, as a segment that crosses the whole map."""
    left, right, bottom, top = grid.extent
    centre, reach = np.array([left + right, bottom + top]) / 2, np.hypot(right - left, top - bottom) / 2
    with np.errstate(all="ignore"):
        lines = lines / np.hypot(lines[:, 0], lines[:, 1])[:, None]
    normal = lines[:, :2]
    offset = (normal @ centre + lines[:, 2]).clip(-2 * reach, 2 * reach)
    foot, ends = centre - offset[:, None] * normal, np.array([-reach, reach])
    return strands(foot[:, :1] - normal[:, 1:] * ends, foot[:, 1:] + normal[:, :1] * ends, UNIT)

"""The maps of a plane: the truth, the fits and the terms."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import contourpy
import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.inspector import CURRENT, POINT_INSPECTOR, multi_output_inspector, single_output_inspector
from bvdesk.charts.builders.terms import (
    MAIN_TERMS,
    POINTWISE_PANEL_TITLES,
    TERM_PALETTES,
    add_loss,
    describe_term,
    term_name,
    variance_parts,
)
from bvdesk.charts.builders.training_set import WHAT_IF, EditedSet, refit_title
from bvdesk.charts.chart import Chart, Legend, Line, Pen, Probe, legend_of, line_through, make_line, multi_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.raster import Raster, Scale
from bvdesk.charts.registry import Panel
from bvdesk.charts.sheet import Grid, Sheet
from bvdesk.charts.style import DASHED, DOTTED
from bvdesk.charts.view import has_editable_points
from bvdesk.core.formatting import format_measurement
from bvdesk.core.samples import CODE, Array, Domain
from bvdesk.datasets import KnownTruth
from bvdesk.datasets.base import ShownSample
from bvdesk.datasets.geometry import Geometry, Plane
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.datasets.sinusoid import Sinusoid
from bvdesk.engine.evaluation.known_truth.refit import Refit
from bvdesk.engine.study.what_if import as_points

INSPECTOR_TITLE = POINT_INSPECTOR
MAIN_PANELS = {"value": ("fit", "mean", "curves"), "replicate": ("fit", "mean"), "training": ("fit",)}

TRUE_BOUNDARY = Pen("truth on a map", 1.6)
TRUE_BOUNDARY_ON_COLOUR = Pen("#006b4e", 1.8, DASHED)
# The casing lies under the true boundary, for the light grays and for eyes that see green as gray.
CASING = Pen("black", 3, opacity=0.45)
FIT_BOUNDARY = Pen("fit on a map", 1.6, DASHED)
FIT_BOUNDARY_ON_COLOUR = Pen("#b34700", 1.8)
MEAN_BOUNDARY = Pen("mean on a map", 1.6, DASHED)
MEAN_BOUNDARY_ON_COLOUR = Pen("#005ea8", 1.8)
MEMBER_BOUNDARY = Pen("black", 0.8, opacity=0.3)
HIDDEN_UNIT = Pen("unit", 1)
DATA_OUTLINE = Pen("outline", 1.5, DOTTED)
CLASS_PENS = (
    Pen("white", 0, marker="circle", size=5.5, fill="black"),
    Pen("black", 0, marker="triangle", size=7, fill="white"),
)
CLASS_PENS_ON_COLOUR = (
    Pen("white", 0, marker="circle", size=8, fill="first class"),
    Pen("black", 0, marker="triangle", size=9, fill="second class"),
)
POINT_PEN = CLASS_PENS[0]  # where there are no classes
DATA_FRACTION = 0.95  # that the outline holds
SCALE_QUANTILE = 0.98  # of the cells within the outline; the worst few may go beyond the scale
SCALE_STRIDE = 5  # among those cells
MAX_HIDDEN_UNITS = 64  # that are drawn


class PlaneGrid:
    """The cells of a plane, whose centres are its evaluation points, row by row from the bottom."""

    def __init__(self, plane: Geometry) -> None:
        assert isinstance(plane, Plane)
        self.true_boundary = Line(plane.boundary[0], plane.boundary[1], TRUE_BOUNDARY)
        self.weights = plane.weights  # None where the data are spread evenly, as on the sinusoid
        left, right, bottom, top = plane.extent.tolist()
        rows, columns = plane.shape.tolist()
        self.extent = (left, right, bottom, top)
        self.shape = (rows, columns)
        self.x = left + (np.arange(columns) + 0.5) * (right - left) / columns
        self.y = bottom + (np.arange(rows) + 0.5) * (top - bottom) / rows
        self.x_axis = Axis("x₁", left, right)
        self.y_axis = Axis("x₂", bottom, top)

    def nearest_point(self, x: float, y: float) -> int:
        return self.y_axis.nearest_index(self.y, y) * len(self.x) + self.x_axis.nearest_index(self.x, x)

    def position(self, point: int) -> tuple[float, float]:
        row, column = divmod(point, len(self.x))
        return self.x[column], self.y[row]

    def point_name(self, point: int) -> str:
        x, y = self.position(point)
        return f"({x:.2f}, {y:.2f})".replace("-", "−")

    def inspected_points(self, focus: Focus) -> tuple[int, ...]:
        """Return the inspected points. On the sinusoid, they lie by default near its peaks, where smoothing shows."""
        left, right, bottom, top = self.extent
        if isinstance(focus.case.dataset, Sinusoid):
            defaults = [(1.0, 0.25), (3.0, -0.25)]
        elif isinstance(focus.case.dataset, PaintedPlane):
            defaults = [(-0.3, 0.1), (0.3, -0.1)]
        else:
            defaults = [(left + share * (right - left), (bottom + top) / 2) for share in (1 / 3, 2 / 3)]
        return focus.inspected_points(*(self.nearest_point(x, y) for x, y in defaults))

    @cached_property
    def outline_weight(self) -> float:
        """The least weight among the heaviest cells that together hold DATA_FRACTION of the data."""
        assert self.weights is not None
        descending = np.sort(self.weights)[::-1]
        return float(descending[np.searchsorted(descending.cumsum(), DATA_FRACTION)])

    @cached_property
    def data_outline(self) -> Line | None:
        return None if self.weights is None else self.contour(self.weights, self.outline_weight, DATA_OUTLINE)

    def contour(self, values: Array, level: float, pen: Pen) -> Line:
        contours = contourpy.contour_generator(self.x, self.y, values.reshape(self.shape), line_type="ChunkCombinedNan")
        points = contours.lines(level)[0][0]
        return make_line([], [], pen) if points is None else Line(points[:, 0], points[:, 1], pen)

    def decision_boundary(self, values: Array, pen: Pen) -> Line:
        return self.contour(values, 1e-6, pen)  # ties leave whole patches at 0, up to rounding; they go to one side

    def straight_lines(self, coefficients: Array, pen: Pen) -> Line:
        """Draw ax + by + c = 0, for each row (a, b, c), as a segment that crosses the whole map."""
        left, right, bottom, top = self.extent
        centre = np.array([left + right, bottom + top]) / 2
        radius = np.hypot(right - left, top - bottom) / 2
        with np.errstate(all="ignore"):
            coefficients = coefficients / np.hypot(coefficients[:, 0], coefficients[:, 1])[:, None]
        normals = coefficients[:, :2]
        distances = (normals @ centre + coefficients[:, 2]).clip(-2 * radius, 2 * radius)
        midpoints = centre - distances[:, None] * normals
        ends = np.array([-radius, radius])
        return multi_line(midpoints[:, :1] - normals[:, 1:] * ends, midpoints[:, 1:] + normals[:, :1] * ends, pen)


class PlaneMaps:
    """Builds the maps of one step. Those of the terms share one scale.

    The overview is in the palette that the view chose. Other layouts of a painted plane are in its classes' colours.
    """

    def __init__(self, focus: Focus) -> None:
        self.focus = focus
        self.view = focus.view
        self.grid = PlaneGrid(focus.step.geometry)
        self.inspected = self.grid.inspected_points(focus)
        self.terms = (*MAIN_TERMS, *variance_parts(focus.step))
        self.is_painted = focus.view.layout != "overview" and self.grid.weights is not None
        palette = "classes" if self.is_painted else focus.view.palette
        self.is_on_colour = palette == "classes"
        self.domain = focus.case.dataset.domain
        self.shows_own_boundary = focus.view.own_boundary and self.domain.classes == 2  # it lies at an output of 0
        self.value_scale = _value_scale(focus, palette)

        detail = focus.step.against_truth
        self.truth_values = detail.truth[:, 0]
        self.fit_values = detail.kept.values[focus.replicate, :, 0]
        self.fit_name = f"fit {focus.replicate + 1}"
        if focus.view.pile:
            self.mean_values = detail.kept.values[: focus.drawn_count].mean(axis=0)[:, 0]
            self.mean_name = f"mean of {focus.drawn_count}"
        else:
            self.mean_values = detail.mean_fit[:, 0]
            self.mean_name = "mean fit"

    def truth(self) -> Chart:
        boundary = self._true_boundary(self.is_on_colour)
        legend = (("true boundary", boundary[-1].pen),) if boundary else ()
        return self._map("The truth", self.truth_values, self.value_scale, boundary, legend)

    def fit(self) -> Chart:
        return self.fit_map(self.focus.shown_refit)

    def fit_map(self, refit: Refit | None, members: Array | None = None) -> Chart:
        """Map the fit in view, or the `refit` that replaces it, with the boundaries of any `members` of an ensemble."""
        values = refit.values if refit and refit.values is not None else self.fit_values
        overlays = self._fit_overlays(values)
        lines = [*self._true_boundary(self.is_on_colour), *overlays.values()]
        title = self.fit_name.capitalize()
        legend = legend_of(overlays)
        if members is not None:
            lines = [self.grid.decision_boundary(member, MEMBER_BOUNDARY) for member in members] + lines
            title = f"Inside {self.fit_name}"
            legend = (("members", replace(MEMBER_BOUNDARY, ink="muted", opacity=1)),)
        edited = EditedSet.of(self.focus) if self.view.training_points else None
        if edited:
            pens = CLASS_PENS_ON_COLOUR if self.is_on_colour else CLASS_PENS
            lines += _training_points(edited.points, self.domain, pens)
        chart = self._map(self.focus.add_setting(title), values, self.value_scale, lines, legend)
        if not (edited and has_editable_points(self.focus.case.dataset)):
            return chart
        return replace(edited.add_to(chart, self.focus), title=refit_title(self.focus) or chart.title)

    def mean(self) -> Chart:
        overlays = {}
        if self.shows_own_boundary:
            pen = MEAN_BOUNDARY_ON_COLOUR if self.is_on_colour else MEAN_BOUNDARY
            overlays["its boundary"] = self.grid.decision_boundary(self.mean_values, pen)
        lines = [*self._true_boundary(self.is_on_colour), *overlays.values()]
        title = self.focus.add_setting(self.mean_name.capitalize())
        return self._map(title, self.mean_values, self.value_scale, lines, legend_of(overlays))

    def term(self, term: str) -> Chart:
        result = self.focus.result
        palette = "ink" if self.view.layout == "overview" else TERM_PALETTES.get(term, "variance")
        scale = Scale(palette, 0, self._largest_error, ends=("none", "most"))
        lines = [] if self.is_painted else self._true_boundary(is_on_colour=False)
        legend: Legend = ()
        if outline := self.grid.data_outline:
            lines.append(outline)
            if term == "bias2":  # one legend serves all the terms
                legend = ((f"{DATA_FRACTION:.0%} of the data", outline.pen),)
        title = self.focus.add_setting(term_name(result, term).capitalize())
        chart = self._map(title, getattr(self.focus.step.pointwise, term), scale, lines, legend)
        return replace(chart, subject=result.loss.title, term=term)

    def _map(self, title: str, values: Array, scale: Scale, lines: Sequence[Line], legend: Legend) -> Chart:
        grid = self.grid
        raster = Raster(values.reshape(grid.shape), grid.extent, scale, smooth=self.is_painted)
        rings = line_through(np.array([grid.position(point) for point in self.inspected]), replace(CURRENT, size=10))
        return Chart(
            title,
            grid.x_axis,
            grid.y_axis,
            (raster, *lines),
            legend,
            subject="the output for class 0" if self.domain.classes > 2 else "",  # a term's map replaces it
            colour_bar=scale,
            equal_aspect=True,
            hides_axes=self.is_painted,
            is_map=True,
            zoomable=True,
            pointers=(rings,),
            probe=self._probe,
        )

    def _true_boundary(self, is_on_colour: bool) -> list[Line]:
        """Return the layers of the true boundary, if there is one and the view shows it."""
        if not self.view.true_boundary or np.isnan(self.grid.true_boundary.x).all():
            return []
        pens = [TRUE_BOUNDARY_ON_COLOUR] if is_on_colour else [CASING, TRUE_BOUNDARY]
        return [replace(self.grid.true_boundary, pen=pen) for pen in pens]

    def _fit_overlays(self, values: Array) -> dict[str, Line]:
        """Return the fit's decision boundary and a network's hidden units, by name, if the view shows them."""
        focus = self.focus
        overlays = {}
        if self.shows_own_boundary:
            pen = FIT_BOUNDARY_ON_COLOUR if self.is_on_colour else FIT_BOUNDARY
            overlays["its boundary"] = self.grid.decision_boundary(values, WHAT_IF if focus.what_if else pen)
        kept_units = focus.step.against_truth.kept.unit_lines
        if self.view.unit_lines and kept_units is not None:
            refit = focus.shown_refit
            units = refit.unit_lines if refit and refit.unit_lines is not None else kept_units[focus.replicate]
            overlays["hidden units"] = self.grid.straight_lines(units[:MAX_HIDDEN_UNITS], HIDDEN_UNIT)
        return overlays

    @cached_property
    def _largest_error(self) -> float:
        """The top of the terms' scale. It serves the whole sweep, so that any two maps can be compared by eye."""
        focus = self.focus
        if self.view.own_scale:
            steps = [focus.step]
        else:
            steps = [step for step in focus.steps if not step.unsettled] or list(focus.steps)
        if self.grid.weights is None:
            return float(np.nan_to_num([np.fmax.reduce(step.pointwise.total) for step in steps]).max()) or 1
        # Only cells where data fall count, and a sweep of the dataset moves those.
        steps = [step for step in steps if step.geometry is focus.step.geometry] or [focus.step]
        has_data = self.grid.weights >= self.grid.outline_weight
        totals = np.nan_to_num([step.pointwise.total[has_data][::SCALE_STRIDE] for step in steps])
        return float(np.quantile(totals, SCALE_QUANTILE)) or 1

    def _probe(self, x: float, y: float) -> Probe:
        point = self.grid.nearest_point(x, y)
        values = [
            f"the truth {format_measurement(self.truth_values[point])}",
            f"{self.fit_name} {format_measurement(self.fit_values[point])}",
            f"{self.mean_name} {format_measurement(self.mean_values[point])}",
            *(describe_term(self.focus, term, point) for term in self.terms),
        ]
        text = f"At {self.grid.point_name(point)}:   {add_loss(self.focus.result, '   '.join(values))}"
        distances = [np.hypot(*np.subtract(self.grid.position(inspected), (x, y))) for inspected in self.inspected]
        return Probe(text, point, is_second=bool(np.argmin(distances) == 1))


def overview(focus: Focus) -> Sheet:
    maps = PlaneMaps(focus)
    of_model = {"fit": maps.fit(), "mean": maps.mean()} | {term: maps.term(term) for term in maps.terms}
    charts = {"regression": maps.truth()} | focus.name_models(of_model)
    parts = tuple(variance_parts(focus.step))
    rows, columns = maps.grid.shape
    grid: Grid
    if rows == columns:
        grid = (("regression", "fit", "mean", *parts[:1]), ("bias2", "variance", "total", *parts[1:]))
    else:
        grid = (("regression", "fit"), ("mean", "total"), ("bias2", "variance"))
        if parts:
            grid += (parts,)
    return Sheet(grid, charts)


def fit_charts(focus: Focus) -> dict[str, Chart]:
    maps = PlaneMaps(focus)
    return {"fit": maps.fit(), "mean": maps.mean()}


def inspector(focus: Focus) -> Chart:
    grid = PlaneGrid(focus.step.geometry)
    point = grid.inspected_points(focus)[0]
    where = f"At {grid.point_name(point)}"
    n_classes = focus.case.dataset.domain.classes
    if n_classes > 2:
        return multi_output_inspector(focus, point, where, tuple(map(str, range(n_classes))))
    return single_output_inspector(focus, point, where, limits=(-1, 1) if n_classes else None)


def preview(dataset: KnownTruth) -> Chart:
    problem = dataset.problem()
    sample = ShownSample.of(problem.draw(np.random.default_rng(0)))
    grid = PlaneGrid(problem.geometry)
    layers = (
        grid.true_boundary,
        *_training_points(as_points(sample.inputs, sample.targets), dataset.domain, CLASS_PENS),
    )
    if isinstance(dataset, Sinusoid):  # its grid may cover another region than its data do
        x_axis = Axis("", -6.2, 6.2)
        y_axis = Axis("", -1.7, 1.7)
    else:
        x_axis = Axis.around("", np.array(grid.extent[:2]), margin=0.025)
        y_axis = Axis.around("", np.array(grid.extent[2:]), margin=0.025)
    return Chart("", x_axis, y_axis, layers, equal_aspect=True, hides_axes=True)


def is_on_plane(focus: Focus) -> bool:
    return isinstance(focus.step.geometry, Plane)


def _value_scale(focus: Focus, palette: str) -> Scale:
    """Return the scale of the truth and the fits. Of three or more classes, the maps show the output for the first."""
    dataset = focus.case.dataset
    if not dataset.domain.classes:
        axis = Axis.around("", focus.step.against_truth.truth, margin=0)
        return Scale(palette, axis.low, axis.high)
    if isinstance(dataset, Sinusoid):
        ends = ("below", "above")
    elif dataset.domain.classes == 2:
        ends = ("class 0", "class 1")
    else:
        ends = ("others", "class 0")
    return Scale(palette, -CODE, CODE, ends=ends)


def _training_points(points: Array, domain: Domain, class_pens: tuple[Pen, Pen]) -> list[Line]:
    """Draw rows of x, y and the class, with a pen for each class if the task has classes."""
    shrinkage = min(1, (100 / max(len(points), 1)) ** 0.35)  # many points must not hide the map
    if domain.classes:
        groups = [(points[points[:, 2] == label], class_pens[label]) for label in (1, 0)]
    else:
        groups = [(points, POINT_PEN)]
    return [line_through(group, replace(pen, size=pen.size * shrinkage)) for group, pen in groups]


def _term_panel(term: str, title: str) -> Panel:
    def applies(focus: Focus) -> bool:
        return is_on_plane(focus) and (term in MAIN_TERMS or term in variance_parts(focus.step))

    return Panel(term, title, applies, partial(PlaneMaps.term, term=term), prepare=PlaneMaps)


PANELS = [
    Panel("regression", "The truth, as a map", is_on_plane, PlaneMaps.truth, prepare=PlaneMaps),
    Panel(
        "fit", "One training set and its fit", is_on_plane, PlaneMaps.fit, prepare=PlaneMaps, shows_training_set=True
    ),
    Panel("mean", "The mean fit", is_on_plane, PlaneMaps.mean, prepare=PlaneMaps),
    *(_term_panel(term, title) for term, title in POINTWISE_PANEL_TITLES.items()),
]

"""Maps over the sinusoid's rectangle."""

from dataclasses import replace

import contourpy
import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.point import CURRENT, one_output
from bvdesk.charts.builders.terms import MAIN_TERMS, PARTS, term_name, term_text
from bvdesk.charts.chart import Chart, Layer, Line, Pen, Probe, Raster, Scale, Sheet, dots, strands
from bvdesk.charts.style import DASHED
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text
from bvdesk.data import KnownTruth
from bvdesk.data.base import ShownSample
from bvdesk.data.geometry import Geometry, Plane
from bvdesk.samples import CODE, Array

TRUE_BOUNDARY = Pen("boundary", 1.3)
OWN_BOUNDARY = Pen("own", 1.5, DASHED)
UNIT = Pen("unit", 1)
ABOVE = Pen("black", 0, marker="circle", size=5.5, fill="white")
BELOW = Pen("white", 0, marker="circle", size=5.5, fill="black")
MOST_LINES = 64
INSPECTOR = "Point inspector"


class _Grid:
    def __init__(self, plane: Geometry) -> None:
        assert isinstance(plane, Plane)
        self.true_boundary = Line(plane.boundary[0], plane.boundary[1], TRUE_BOUNDARY)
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

    def inspected(self, focus: Focus) -> int:
        return focus.point(self.nearest(1.0, 0.25))  # under a peak, where smoothing shows as bias

    def zero_line(self, values: Array) -> Line:
        # Ties leave whole patches at 0, up to rounding; they are put on one side.
        contours = contourpy.contour_generator(self.x, self.y, values.reshape(self.shape), line_type="ChunkCombinedNan")
        points = contours.lines(1e-6)[0][0]
        return dots([], [], OWN_BOUNDARY) if points is None else Line(points[:, 0], points[:, 1], OWN_BOUNDARY)


def panels(focus: Focus) -> Sheet:
    detail, view, grid = focus.step.against_truth, focus.view, _Grid(focus.step.geometry)
    kept, by_point = detail.kept, focus.step.pointwise.by_name()
    parts = tuple(part for part in PARTS if part in by_point)
    terms = (*MAIN_TERMS, *parts)
    maps = {"regression": detail.truth[:, 0], "fit": kept.values[focus.replicate, :, 0], "mean": detail.mean_fit[:, 0]}
    maps |= {term: by_point[term] for term in terms}
    names = {"regression": "regression", "fit": f"fit {focus.replicate + 1}", "mean": "mean fit"}
    names |= {term: term_name(focus.result, term) for term in terms}
    # One scale for the three terms, along the whole sweep, so that any two maps can be compared by eye.
    settled = [step for step in focus.steps if not step.unsettled] or focus.steps
    largest = max(np.nan_to_num(step.pointwise.total).max() for step in settled)
    errors, fits = Scale("ink", 0, float(largest) or 1), Scale(view.palette, -CODE, CODE)

    def probe(x: float, y: float) -> Probe:
        point = grid.nearest(x, y)
        texts = {key: figure_text(values[point]) for key, values in maps.items()}
        texts |= {term: term_text(focus.result, focus.step, term, point) for term in terms}
        values = "   ".join(f"{names[key]} {text}" for key, text in texts.items())
        return Probe(f"At {grid.name(point)}:   {values}", point)

    truth = (grid.true_boundary,) if view.true_boundary else ()
    pointer = dots(*grid.place(grid.inspected(focus)), replace(CURRENT, size=10))
    charts = {}
    for key, values in maps.items():
        scale = errors if key in terms else fits
        layers: list[Layer] = [Raster(values.reshape(grid.shape), grid.extent, scale), *truth]
        legend = [("true boundary", TRUE_BOUNDARY)] if truth and key == "regression" else []
        if key in ("fit", "mean") and view.own_boundary:
            layers.append(grid.zero_line(values))
            legend.append(("its boundary", OWN_BOUNDARY))
        if key == "fit" and view.unit_lines and kept.unit_lines is not None:
            layers.append(_unit_lines(kept.unit_lines[focus.replicate, :MOST_LINES], grid))
            legend.append(("hidden units", UNIT))
        if key == "fit" and view.training_points:
            layers += _training_set(kept.training_set(focus.replicate))
        title = names[key].capitalize() + (f", {focus.setting}" if focus.setting and key != "regression" else "")
        charts[key] = Chart(
            title,
            *grid.axes,
            tuple(layers),
            tuple(legend),
            bar=scale,
            equal=True,
            zoomable=True,
            pointers=(pointer,),
            probe=probe,
        )
    return Sheet((("regression", "fit"), ("mean", "total"), ("bias2", "variance"), *filter(None, [parts])), charts)


def inspector(focus: Focus) -> Chart:
    grid = _Grid(focus.step.geometry)
    point = grid.inspected(focus)
    return one_output(focus, point, f"At {grid.name(point)}", (-1, 1))


def preview(dataset: KnownTruth) -> Chart:
    problem = dataset.problem()
    sample = ShownSample.of(problem.draw(np.random.default_rng(0)))
    layers = (_Grid(problem.geometry).true_boundary, *_training_set(sample))
    return Chart("", Axis("", -6.2, 6.2), Axis("", -1.7, 1.7), layers, equal=True, bare=True)


def _training_set(sample: ShownSample) -> list[Line]:
    inputs, targets = sample.inputs, sample.targets
    size = ABOVE.size * min(1, (100 / len(inputs)) ** 0.35)  # many points must not hide the map
    sides = ((targets > 0, ABOVE), (targets < 0, BELOW))
    return [Line(inputs[side, 0], inputs[side, 1], replace(pen, size=size)) for side, pen in sides]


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

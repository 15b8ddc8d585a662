"""The truth as a chart that can be drawn on. It needs no result, so it follows the pointer at once."""

from functools import lru_cache

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.along import across, heights
from bvdesk.charts.builders.plane import TRUE_BOUNDARY_ON_COLOUR
from bvdesk.charts.chart import Band, Chart, Handles, Label, Labels, Layer, Line, Pen, Raster, Scale, through
from bvdesk.core.samples import CODE
from bvdesk.datasets import Dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.geometry import Plane
from bvdesk.datasets.plane import PaintedPlane

TRUTH = Pen("truth", 2.6)
KNOT = Pen("text", 0, marker="square", size=10, fill="paper")
NOISE = Pen("noise", 8, opacity=0.2)
ALONG = 600
FULL_PAINT = 0.25  # of the highest density: from there on, the paint has its whole colour


def can_be_drawn(dataset: Dataset) -> bool:
    return isinstance(dataset, Curve | PaintedPlane)


@lru_cache(maxsize=2)
def _drawn(dataset: Curve | PaintedPlane) -> Chart:
    return _of_curve(dataset) if isinstance(dataset, Curve) else _of_plane(dataset)


def canvas(dataset: Dataset) -> Chart | None:
    """None where the truth cannot be made by hand."""
    return _drawn(dataset) if isinstance(dataset, Curve | PaintedPlane) else None


def _of_curve(curve: Curve) -> Chart:
    x, knots = np.linspace(*curve.extent, ALONG), np.reshape(curve.knots or (), (-1, 2))
    y = curve.truth()(x)
    layers = (Band(x, y - curve.noise, y + curve.noise, NOISE.ink, NOISE.opacity), Line(x, y, TRUTH))
    return Chart(
        "The truth",
        across(curve, "x"),
        heights(curve, y, np.array([curve.noise**2])),
        layers,
        legend=(("noise, ±1 standard deviation", NOISE),) if curve.noise else (),
        pointers=(through(knots, KNOT),),
        handles=Handles("knots", knots, np.arange(len(knots)), everywhere=True),
    )


def _of_plane(plane: PaintedPlane) -> Chart:
    """The colour gives the likelier class, and fades where few data fall."""
    scale, square = Scale("classes", -CODE, CODE), (-1.0, 1.0, -1.0, 1.0)
    layers: tuple[Layer, ...]
    if plane.is_blank:
        invitation = Labels((Label(0, 0, "Paint here, with both brushes", "black"),), 0.1)
        layers = (Raster(np.zeros((1, 1)), square, scale), invitation)
    else:
        problem = plane.problem()
        grid = problem.geometry
        assert isinstance(grid, Plane) and grid.weights is not None
        paint = problem.truth[:, 0] * np.minimum(grid.weights / (FULL_PAINT * grid.weights.max()), 1)
        boundary = through(grid.boundary.T, TRUE_BOUNDARY_ON_COLOUR)
        layers = (Raster(paint.reshape(grid.shape), square, scale, smooth=True), boundary)
    brush = Handles("dabs", np.empty((0, 2)), np.empty(0, int), everywhere=True, reach=plane.spread)
    return Chart("The truth", Axis("x₁", -1, 1), Axis("x₂", -1, 1), layers, equal=True, is_map=True, handles=brush)

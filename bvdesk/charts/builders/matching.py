"""A drawing, its nearest references, and the elastic match onto one of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.tiles import tiles
from bvdesk.charts.chart import Chart, Layer, Line, Pen, Probe, Raster, Scale, Sheet, dots, strands
from bvdesk.data.digits.elastic import Match, Shapes
from bvdesk.data.digits.recogniser import Answer, Neighbour
from bvdesk.samples import Array

MESH = Pen("own", 1)
SOFT_INK = Scale("ink", 0, 1.35)  # dark gray, so that the mesh shows on it
FINE = 8  # canvas pixels to a pixel, so that ink can move smoothly
SOURCES = {"MNIST": "a digit from MNIST", "prototype": "a model-made prototype", "taught": "a digit that you taught"}


def input_chart(image: Array) -> Chart:
    side = len(image)
    outline = dots(np.array([0, 1, 1, 0, 0]) * side, np.array([0, 0, 1, 1, 0]) * side, Pen("frame", 1))
    layers = (Raster(image[::-1].astype(float), (0, side, 0, side), Scale("ink", 0, 1)), outline)
    axis = Axis("", -0.2, side + 0.2)
    return Chart("Input, 16 × 16" if side == 16 else "Input, disturbed", axis, axis, layers, equal=True, bare=True)


def nearest_chart(title: str, answer: Answer, places: int, chosen: int | None = None) -> Chart:
    """`places` is the number of decimals in the distances. Only references that can be chosen can be clicked."""
    nearest = answer.nearest
    captions = [
        (f"{each.digit}: {each.distance:.{places}f}", "text" if each.digit == answer.digit else "red")
        for each in nearest
    ]

    def probe(place: int) -> Probe:
        each = nearest[place]
        text = f"Labelled {each.digit}, at distance {each.distance:.{places}f}: {SOURCES[each.source]}"
        return Probe(text, None if chosen is None else place)

    return tiles(title, np.array([each.image for each in nearest]), len(nearest), captions, chosen, probe)


@dataclass(frozen=True, eq=False)
class Morph:
    """The map from a drawing's pixels onto a reference's."""

    image: Array
    reference: Neighbour

    @cached_property
    def match(self) -> Match:
        return Shapes(self.image[None]).map(0, Shapes(self.reference.image[None]), 0)

    def sheet(self, share: float) -> Sheet:
        """The drawing under its grid, the same ink `share` of the way there, and the grid as it lies on the reference."""
        margin = (len(self.image) - len(self.reference.image)) // 2
        starts, ends = self.match.starts, self.match.ends + margin
        between = starts + share * (ends - starts)
        charts = {
            "drawing": self._chart("Your digit's grid", np.argwhere(self.image), starts),
            "morph": self._chart(f"Bent {share:.0%} of the way", between[self.match.black], between),
            "reference": self._chart(
                f"On the reference {self.reference.digit}", np.argwhere(self.reference.image) + margin, ends
            ),
        }
        return Sheet((tuple(charts),), charts)

    @cached_property
    def _edges(self) -> Array:
        """Pairs of nodes that are next to each other in a row or a column, (edges, 2)."""
        steps = self.match.starts[None] - self.match.starts[:, None]
        return np.argwhere((np.abs(steps).sum(axis=2) == 1) & (steps.sum(axis=2) == 1))

    def _chart(self, title: str, ink: Array, nodes: Array) -> Chart:
        side = len(self.image) + 4
        canvas = np.zeros((side * FINE, side * FINE))
        for y, x in np.rint((ink + 2) * FINE).astype(int).clip(0).tolist():
            canvas[y : y + FINE, x : x + FINE] = 1
        mesh: Line = strands(nodes[self._edges, 1] + 2.5, side - 2.5 - nodes[self._edges, 0], MESH)
        layers: tuple[Layer, ...] = (Raster(canvas[::-1], (0, side, 0, side), SOFT_INK), mesh)
        return Chart(title, Axis("", 0, side), Axis("", 0, side), layers, equal=True, bare=True)

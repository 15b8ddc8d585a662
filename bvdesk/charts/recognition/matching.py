"""A drawing, its nearest references, and the elastic match onto one of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.tiles import tiles
from bvdesk.charts.chart import Chart, Layer, Pen, Probe, Raster, Scale, dots, strands
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.elastic import Match, Shapes
from bvdesk.recognition.recogniser import SHOWN, Answer, Neighbour

MESHES = {  # by the least squared stretch of an edge, in pixels
    0.0: Pen("mean on a map", 1),
    0.5: Pen("unit", 2),
    1.5: Pen("fit on a map", 3),
}
SOFT_INK, REFERENCE = Scale("ink", 0, 1.35), 0.22  # dark gray, so that the mesh shows on it; and the ink behind it
PIXEL_PENS = {"only yours": "#c4281c", "only its": "#f3b0a8"}
FINE = 8  # canvas pixels to a pixel, so that ink can move smoothly
SOURCES = {"MNIST": "a digit from MNIST", "prototype": "a model-made prototype", "taught": "a digit that you taught"}


def differing_pixels(image: Array, reference: Neighbour) -> Chart:
    """Those that Hamming distance counts."""
    side = len(image)
    theirs = np.pad(reference.image, (side - len(reference.image)) // 2)
    kinds = np.array([[0, 2], [3, 1]])[image.astype(int), theirs.astype(int)]  # as the palette has them
    outline = dots(np.array([0, 1, 1, 0, 0]) * side, np.array([0, 0, 1, 1, 0]) * side, Pen("frame", 1))
    layers = (Raster(kinds[::-1].astype(float), (0, side, 0, side), Scale("difference", 0, 3)), outline)
    legend = tuple((name, Pen(ink, 0, marker="square", size=10)) for name, ink in PIXEL_PENS.items())
    axis, title = Axis("", -0.2, side + 0.2), f"Hamming: {(kinds > 1).sum()} pixels from {_a(reference.digit)}"
    return Chart(title, axis, axis, layers, legend, stacked_legend=True, equal=True, bare=True)


def nearest_chart(title: str, answer: Answer, places: int, chosen: int | None = None) -> Chart:
    """`places` is the number of decimals in the distances. Only references that can be chosen can be clicked."""
    nearest = answer.nearest
    captions = [
        (f"{each.digit}: {each.distance:.{places}f}", "text" if each.digit == answer.digit else "wrong")
        for each in nearest
    ]

    def probe(place: int) -> Probe:
        each = nearest[place]
        text = f"Labelled {each.digit}, at distance {each.distance:.{places}f}: {SOURCES[each.source]}"
        return Probe(text, None if chosen is None else place)

    return tiles(title, np.array([each.image for each in nearest]), SHOWN // 2, captions, chosen, probe)


@dataclass(frozen=True, eq=False)
class Morph:
    """The map from a drawing's pixels onto a reference's."""

    image: Array
    reference: Neighbour

    @cached_property
    def match(self) -> Match:
        return Shapes(self.image[None]).map(0, Shapes(self.reference.image[None]), 0)

    def chart(self, share: float) -> Chart:
        """The drawing under its grid, `share` of the way onto the reference. An edge's colour says how far it is stretched."""
        margin, side = (len(self.image) - len(self.reference.image)) // 2, len(self.image) + 3
        moves = share * (self.match.ends + margin - self.match.starts)
        nodes, canvas = self.match.starts + moves + 1.5, np.zeros((side * FINE, side * FINE))
        for ink, corners in (
            (REFERENCE, np.argwhere(self.reference.image) + margin + 1.5),
            (1, nodes[self.match.black]),
        ):
            for y, x in np.rint(corners * FINE).astype(int).clip(0).tolist():
                canvas[y : y + FINE, x : x + FINE] = ink
        stretches = (np.diff(moves[self._edges], axis=1) ** 2).sum(axis=(1, 2))
        levels = np.digitize(stretches, list(MESHES)) - 1
        meshes = [
            strands(
                nodes[self._edges[levels == level], 1] + 0.5, side - 0.5 - nodes[self._edges[levels == level], 0], pen
            )
            for level, pen in enumerate(MESHES.values())
        ]
        layers: tuple[Layer, ...] = (Raster(canvas[::-1], (0, side, 0, side), SOFT_INK), *meshes)
        legend = (("at rest", meshes[0].pen), ("strained", meshes[-1].pen))
        axis, title = Axis("", 0, side), f"Elastic: {share:.0%} bent onto {_a(self.reference.digit)}"
        return Chart(title, axis, axis, layers, legend, stacked_legend=True, equal=True, bare=True)

    @cached_property
    def _edges(self) -> Array:
        """Pairs of nodes that are next to each other in a row or a column, (edges, 2)."""
        steps = self.match.starts[None] - self.match.starts[:, None]
        return np.argwhere((np.abs(steps).sum(axis=2) == 1) & (steps.sum(axis=2) == 1))


def _a(digit: int) -> str:
    return f"a{'n' * (digit == 8)} {digit}"

"""The names of curves, written in free space beside them.

The plot area is divided into cells, and the curves are traced onto those. Summed-area tables then give the cost of
every place for a label at once: what it would cover, how far it is from its curve, and whether another curve is nearer.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Band, Chart, Line, Pen, make_line
from bvdesk.charts.layout.boxes import Box, to_position
from bvdesk.charts.layout.text import Font, Metrics, TextBox, longest_word, place_text, widest, wrap
from bvdesk.core.samples import Array

CELLS_PER_LINE = 4  # of text
MAX_CELLS = 30_000
MAX_WIDTH_SHARE = 0.45  # of the plot area; a longer name is wrapped
MAX_LINES = 3
MIN_SHADE_OPACITY = 0.31  # of a dark band
WORD_SPACE = 3  # cells between labels in a row, so that they do not read as one
SMALL_PLOT = 170  # square line heights; in a smaller plot area, labels have the smallest legible type
REACHES = (1, 2, 3, 5, 8, 12, 18, 28)  # cells around a label, in which curves are looked for
NEAR = 3  # the number of those reaches within which a label needs no leader
# Costs, where each reach that does not find the label's own curve costs 1.
COVERING_COST = 9  # for lying on any line
COVERED_CELL_COST = 0.15
RIVAL_COST = 0.7  # for each near reach that finds another curve
NEARER_RIVAL_COST = 1.5  # more, if it misses the label's own
TWIN_COST = 1.5  # more, if the other has the label's colour
SHADE_COST = 3  # for lying on a dark band
MARK_DISTANCE_COST = 2  # for each reach that misses a lone mark, in place of 1
OFF_CENTRE_COST = 5  # for each of its own widths, by which a label is to one side of a lone mark
LEFTWARD_COST = 2  # for lying at the left end of the plot area rather than the right
MOVING_COST = 3.5  # for leaving the place that a label had on the screen
STAYING_REACH = 2  # cells, by which a label follows its curve at a part of that cost
LEADER_WIDTH = 0.8
_TIE_BREAK = 0.01  # the weight of a preference for higher places, and for leaders from a label's middle

Cell = tuple[int, int]  # the row and the column of a label's top left corner


class CurveLabels(NamedTuple):
    """The lines of the labels, the thin lines that lead from far ones to their curves, and the names without a place."""

    texts: tuple[TextBox, ...] = ()
    leaders: tuple[Line, ...] = ()
    unplaced: tuple[str, ...] = ()


@dataclass
class _Memory:
    """The last labels of a chart on the screen, and what they were placed for."""

    inputs: object = None
    labels: CurveLabels = field(default_factory=CurveLabels)
    cells: dict[str, Cell] = field(default_factory=dict)


@lru_cache(maxsize=64)
def _memory_for(names: tuple[str, ...], area: Box, metrics: Metrics) -> _Memory:
    return _Memory()


def place_curve_labels(chart: Chart, names: Sequence[str], area: Box, metrics: Metrics) -> CurveLabels:
    """Label a chart's lines of these names. On the screen a label stays where it was, until a place is much better."""
    if not names:
        return CurveLabels()
    lines = [layer for layer in chart.layers if isinstance(layer, Line)]
    inputs = (chart.x, chart.y, [(line.name, line.pen.ink, line.x.tobytes(), line.y.tobytes()) for line in lines])
    memory = _memory_for(tuple(names), area, metrics) if metrics.is_screen else _Memory()
    if memory.inputs != inputs:
        bands = [layer for layer in chart.layers if isinstance(layer, Band) and layer.opacity >= MIN_SHADE_OPACITY]
        labeller = _Labeller(lines, bands, chart.x, chart.y, area, metrics)
        memory.labels = labeller.place_all(names, memory.cells)
        memory.cells = labeller.cells
        memory.inputs = inputs
    return memory.labels


class _Labeller:
    """Places labels one after another, each at the cheapest place that the earlier ones leave."""

    def __init__(
        self, lines: Sequence[Line], bands: Sequence[Band], x_axis: Axis, y_axis: Axis, area: Box, metrics: Metrics
    ) -> None:
        self.x_axis = x_axis
        self.y_axis = y_axis
        self.area = area
        self.metrics = metrics
        line_height = metrics.line_heights[Font.SMALL]
        self.scale = metrics.min_type_scale if area.width * area.height < SMALL_PLOT * line_height**2 else 1
        self.line_height = self.scale * line_height
        self.side = max(self.line_height / CELLS_PER_LINE, math.sqrt(area.width * area.height / MAX_CELLS))
        self.shape = (int(area.height / self.side) + 1, int(area.width / self.side) + 1)
        self.inks = {line.name: line.pen.ink for line in lines}
        self.traces = {line.name: np.zeros(self.shape, bool) for line in lines}
        for line in lines:
            self._trace(line, self.traces[line.name])
        self.all_curves = _SummedArea(np.any(list(self.traces.values()), axis=0))
        self.marks = {line.name for line in lines if not line.pen.width}
        self.shade = _SummedArea(self._shade(bands))
        self.taken = np.ones(self.shape, bool)
        self.taken[1:, 1:-2] = False  # labels keep off the border
        self.cells: dict[str, Cell] = {}

    def place_all(self, names: Sequence[str], earlier: Mapping[str, Cell]) -> CurveLabels:
        texts: list[TextBox] = []
        leaders = []
        unplaced = []
        for name in sorted(names, key=lambda name: self.traces[name].sum()):  # a short curve has the least choice
            lines = self._wrap(name)
            width = self.scale * widest(lines, Font.SMALL, self.metrics)
            n_rows = math.ceil(len(lines) * self.line_height / self.side - 1e-6)
            n_columns = math.ceil((width + self.metrics.gap) / self.side)
            found = self._cheapest_place(name, n_rows, n_columns, earlier.get(name))
            if found is None:
                unplaced.append(name)
                continue
            (row, column), distance = found
            self.cells[name] = (row, column)
            self.taken[row : row + n_rows, max(column - WORD_SPACE, 0) : column + n_columns + WORD_SPACE] = True
            left = self.area.left + column * self.side
            box = Box(left, self.area.top + row * self.side, n_columns * self.side, n_rows * self.side)
            for index, line in enumerate(lines):
                line_left = box.centre_x - self.scale * self.metrics.text_width(line, Font.SMALL) / 2
                y = box.centre_y + (index - (len(lines) - 1) / 2) * self.line_height
                texts.append(place_text(line, line_left, y, Font.SMALL, self.metrics, self.inks[name], self.scale))
            if distance >= NEAR:
                leaders.append(self._leader(name, box))
        return CurveLabels(tuple(texts), tuple(leaders), tuple(unplaced))

    def _wrap(self, name: str) -> list[str]:
        """Break a long name into a few lines, which are as wide as they must be to hold it whole."""
        width = max(MAX_WIDTH_SHARE * self.area.width / self.scale, longest_word(name, Font.SMALL, self.metrics))
        while len(lines := wrap(name, width, Font.SMALL, self.metrics)) > MAX_LINES:
            width += self.line_height
        return lines

    def _trace(self, line: Line, cells: Array) -> None:
        """Flag the cells that a line and its markers pass through."""
        x = to_position(self.x_axis, line.x, 0, self.area.width / self.side)
        y = to_position(self.y_axis, self.y_axis.clip_outliers(line.y), self.area.height / self.side, 0)
        points = x + 1j * y
        traced = [points]
        if line.pen.width and len(points) > 1:
            steps = np.nan_to_num(np.abs(np.diff(points)), posinf=0).clip(max=4 * sum(self.shape))
            along = np.append(0, steps.cumsum())
            traced.append(np.interp(np.arange(0, along[-1], 0.7), along, points))
        if line.pen.marker:
            radius = line.pen.size * self.metrics.pixel / 2 / self.side
            traced.append((points[:, None] + radius * np.exp(2j * np.pi * np.arange(8) / 8)).ravel())
        points = np.concatenate(traced)
        rows, columns = self.shape
        points = points[(points.real >= 0) & (points.real < columns) & (points.imag >= 0) & (points.imag < rows)]
        cells[points.imag.astype(int), points.real.astype(int)] = True

    def _shade(self, bands: Sequence[Band]) -> Array:
        """Flag the cells that lie within any of the bands."""
        cells = np.zeros(self.shape, bool)
        rows, columns = np.ogrid[: self.shape[0], : self.shape[1]]
        for band in bands:
            x = to_position(self.x_axis, band.x, 0, self.area.width / self.side)
            bottom, top = (
                np.interp(columns, x, to_position(self.y_axis, edge, self.area.height / self.side, 0), np.nan, np.nan)
                for edge in (band.low, band.high)
            )
            cells |= (top <= rows) & (rows <= bottom)
        return cells

    def _cheapest_place(self, name: str, n_rows: int, n_columns: int, earlier: Cell | None) -> tuple[Cell, int] | None:
        """Find the cheapest place for a label, and the number of reaches from there that miss its curve."""
        places = (self.shape[0] - n_rows, self.shape[1] - n_columns)  # the last row and column are not whole
        if min(places) < 1 or not self.traces[name].any():
            return None
        own_curve = _SummedArea(self.traces[name])
        twins = [trace for other, trace in self.traces.items() if other != name and self.inks[other] == self.inks[name]]
        twin_curves = _SummedArea(np.any(twins, axis=0)) if twins and name not in self.marks else None
        covered = self.all_curves.sums(n_rows, n_columns, 0)
        cost = COVERING_COST * (covered > 0) + COVERED_CELL_COST * covered
        cost += SHADE_COST * (self.shade.sums(n_rows, n_columns, 0) > 0)
        distance = np.zeros(places, np.int8)
        for index, reach in enumerate(REACHES):
            own = own_curve.sums(n_rows, n_columns, reach)
            distance += own == 0
            if index < NEAR:
                rivals = self.all_curves.sums(n_rows, n_columns, reach) - own
                cost += RIVAL_COST * (rivals > 0) + NEARER_RIVAL_COST * ((rivals > 0) & (own == 0))
            if index < NEAR and twin_curves:
                cost += TWIN_COST * (twin_curves.sums(n_rows, n_columns, reach) > 0)
        if name in self.marks:
            mark_columns = np.flatnonzero(self.traces[name].any(axis=0))
            offsets = np.abs(np.arange(places[1])[:, None] + n_columns / 2 - mark_columns).min(axis=1)
            cost += MARK_DISTANCE_COST * distance + OFF_CENTRE_COST * offsets / n_columns
        else:
            cost += distance + np.linspace(LEFTWARD_COST, 0, places[1])
        cost += _TIE_BREAK * np.linspace(0, 1, places[0])[:, None]
        if earlier:
            rows, columns = np.ogrid[: places[0], : places[1]]
            moves = np.maximum(abs(rows - earlier[0]), abs(columns - earlier[1]))
            cost += MOVING_COST * np.minimum(moves / (STAYING_REACH + 1), 1) ** 2
        cost[_SummedArea(self.taken).sums(n_rows, n_columns, 0) > 0] = np.inf
        row, column = divmod(int(cost.argmin()), places[1])
        return ((row, column), int(distance[row, column])) if np.isfinite(cost[row, column]) else None

    def _leader(self, name: str, box: Box) -> Line:
        """Join a label to the nearest point of its curve."""
        rows, columns = np.nonzero(self.traces[name])
        x = self.area.left + (columns + 0.5) * self.side
        y = self.area.top + (rows + 0.5) * self.side
        start_x = x.clip(box.left, box.right)
        start_y = y.clip(box.top, box.bottom)
        nearest = (np.hypot(x - start_x, y - start_y) + _TIE_BREAK * abs(x - box.centre_x)).argmin()
        x_fractions = (np.array([start_x[nearest], x[nearest]]) - self.area.left) / self.area.width
        y_fractions = (self.area.bottom - np.array([start_y[nearest], y[nearest]])) / self.area.height
        pen = Pen(self.inks[name], LEADER_WIDTH, opacity=0.7)
        return make_line(self.x_axis.value_at(x_fractions), self.y_axis.value_at(y_fractions), pen)


class _SummedArea:
    """Counts the flagged cells in a rectangle, at every place of that rectangle."""

    def __init__(self, cells: Array) -> None:
        self.shape = cells.shape
        self.border = max(REACHES)
        padded = np.zeros((self.shape[0] + 2 * self.border + 1, self.shape[1] + 2 * self.border + 1), np.int16)
        padded[self.border + 1 : -self.border, self.border + 1 : -self.border] = cells
        self.table = padded.cumsum(axis=0, dtype=np.int16).cumsum(axis=1, dtype=np.int16)

    def sums(self, n_rows: int, n_columns: int, reach: int) -> Array:
        """Count within a rectangle of this size and `reach` cells around it, for each place of its top left corner."""

        def corner(row: int, column: int) -> Array:
            rows = slice(self.border + row, self.border + row + self.shape[0] - n_rows)
            return self.table[rows, self.border + column : self.border + column + self.shape[1] - n_columns]

        bottom = n_rows + reach
        right = n_columns + reach
        return corner(bottom, right) - corner(-reach, right) - corner(bottom, -reach) + corner(-reach, -reach)

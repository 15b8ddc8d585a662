"""The charts of a sheet, placed in a frame."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import ChartLayout, LegendEntry, layout_chart, measure_margins
from bvdesk.charts.layout.text import Metrics, TextBox
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View

# On a page, which only exports have, in points.
NATURAL_ASPECT = 0.56  # height over width, of a plot area that is free to choose
MIN_NATURAL_HEIGHT = 85
MAX_NATURAL_HEIGHT = 330


@dataclass(frozen=True)
class SheetLayout:
    """The charts of a sheet and what they share, in the coordinates of its frame."""

    frame: Box
    charts: Mapping[str, ChartLayout]
    legend: tuple[LegendEntry, ...] = ()
    titles: tuple[TextBox, ...] = ()  # the lines of the subject that the charts share

    @property
    def texts(self) -> list[TextBox]:
        """Every text on the sheet, those of its charts too."""
        of_charts = [text for chart in self.charts.values() for text in getattr(chart, "texts", chart.titles)]
        return [*self.titles, *(entry.label for entry in self.legend), *of_charts]


class PageInView(NamedTuple):
    """The sheet that a view shows, among the pages of its layout."""

    sheet: Sheet  # the page, or the enlarged chart alone
    pages: tuple[Sheet, ...]
    number: int  # of the page, from 0
    is_enlarged: bool


def place_sheet(sheet: Sheet, frame: Box, metrics: Metrics) -> SheetLayout:
    """Arrange the charts of a sheet in a frame."""
    cells = grid_cells(sheet, frame)
    return SheetLayout(frame, {name: layout_chart(sheet.charts[name], cell, metrics) for name, cell in cells.items()})


def natural_height(sheet: Sheet, width: float, metrics: Metrics) -> float:
    """Find the height that suits a sheet, where only the width is given."""
    return sum(measure_rows(sheet, width, metrics)[0])


def paginate(sheets: Sequence[Sheet], frame: Box, metrics: Metrics) -> tuple[Sheet, ...]:
    """Split the sheets whose charts do not fit in a frame."""
    return tuple(sheets)


def page_in_view(sheets: Sequence[Sheet], view: View, frame: Box, metrics: Metrics) -> PageInView:
    """Find the page that a view has turned to, or the chart that it has enlarged. Unknown names are ignored."""
    pages = paginate(sheets, frame, metrics)
    number_of = {name: number for number, page in enumerate(pages) for name in page.charts}
    if view.enlarged in number_of:
        number = number_of[view.enlarged]
        alone = Sheet.of({view.enlarged: pages[number].charts[view.enlarged]}, pages[number].title)
        return PageInView(alone, pages, number, is_enlarged=True)
    number = number_of.get(view.turned_to, 0)
    return PageInView(pages[number], pages, number, is_enlarged=False)


def grid_cells(sheet: Sheet, frame: Box, row_heights: Sequence[float] = ()) -> dict[str, Box]:
    """Divide a frame among the charts of a sheet, by name. `row_heights` are relative, and equal by default."""
    x_edges = _divide(frame.left, frame.width, sheet.widths or [1] * len(sheet.grid[0]))
    y_edges = _divide(frame.top, frame.height, row_heights or [1] * len(sheet.grid))
    cells = {}
    for name in sheet.charts:
        row, column, row_span, column_span = sheet.cell(name)
        left = x_edges[column]
        top = y_edges[row]
        cells[name] = Box(left, top, x_edges[column + column_span] - left, y_edges[row + row_span] - top)
    return cells


# Sheets and pages


def _divide(start: float, length: float, shares: Sequence[float]) -> list[float]:
    """List the edges of the parts of a length that are in proportion to `shares`."""
    return [start + length * subtotal / sum(shares) for subtotal in accumulate(shares, initial=0)]


def measure_rows(sheet: Sheet, width: float, metrics: Metrics) -> tuple[list[float], dict[str, float]]:
    """Find the height that suits each row of a sheet, and for each chart the top margin that lines it up with its row."""
    row_heights = [0.0] * len(sheet.grid)
    rows_of: dict[str, range] = {}
    top_margins: dict[range, float] = defaultdict(float)
    for name, cell in grid_cells(sheet, Box(0, 0, width, 0)).items():
        chart = sheet.charts[name]
        margins = measure_margins(chart, cell.width, metrics)
        plot_width = cell.width - margins.left - margins.right
        if chart.equal_aspect:
            plot_height = min(chart.aspect * plot_width, MAX_NATURAL_HEIGHT)
        else:
            plot_height = max(NATURAL_ASPECT * plot_width, MIN_NATURAL_HEIGHT)
        first_row, _, row_span, _ = sheet.cell(name)
        rows = rows_of[name] = range(first_row, first_row + row_span)
        top_margins[rows] = max(top_margins[rows], margins.top)
        for row in rows:
            row_heights[row] = max(row_heights[row], (margins.top + plot_height + margins.bottom) / row_span)
    return row_heights, {name: top_margins[rows] for name, rows in rows_of.items()}

"""The charts of a sheet, placed in a frame."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import measure_margins
from bvdesk.charts.layout.text import Metrics
from bvdesk.charts.sheet import Sheet

# On a page, which only exports have, in points.
NATURAL_ASPECT = 0.56  # height over width, of a plot area that is free to choose
MIN_NATURAL_HEIGHT = 85
MAX_NATURAL_HEIGHT = 330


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

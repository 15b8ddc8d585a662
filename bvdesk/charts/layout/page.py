"""Sheets under a heading, placed on a page."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import ChartLayout, layout_chart
from bvdesk.charts.layout.sheet import grid_cells, measure_rows
from bvdesk.charts.layout.text import ELLIPSIS, Font, Metrics, TextBox, elide, place_text, wrap
from bvdesk.charts.sheet import Sheet

MAX_HEADING_SHARE = 0.45  # of a page of fixed height


@dataclass(frozen=True)
class PageLayout:
    """The lines of a heading, and the charts below it."""

    frame: Box
    heading: tuple[TextBox, ...]
    is_heading_cut: bool
    charts: tuple[ChartLayout, ...]


def layout_page(
    title: str, paragraphs: Sequence[str], sheets: Sequence[Sheet], width: float, height: float | None, metrics: Metrics
) -> PageLayout:
    """Stack sheets under a heading. Without a `height`, the page is as tall as suits its charts."""
    heading, is_cut = _layout_heading(title, paragraphs, width, MAX_HEADING_SHARE * (height or np.inf), metrics)
    top = metrics.padding + sum(metrics.line_heights[line.font] for line in heading) if heading else 0
    measured = [measure_rows(sheet, width, metrics) for sheet in sheets]
    natural_height = sum(sum(row_heights) for row_heights, _ in measured)
    page = Box(0, 0, width, height or top + natural_height)
    stretch = (page.height - top) / natural_height

    charts = []
    for sheet, (row_heights, top_margins) in zip(sheets, measured, strict=True):
        frame = Box(0, top, width, stretch * sum(row_heights))
        for name, cell in grid_cells(sheet, frame, row_heights).items():
            charts.append(layout_chart(sheet.charts[name], cell, metrics, top_margins[name]))
        top = frame.bottom
    return PageLayout(page, heading, is_cut, tuple(charts))


def _layout_heading(
    title: str, paragraphs: Sequence[str], page_width: float, max_height: float, metrics: Metrics
) -> tuple[tuple[TextBox, ...], bool]:
    """Place the lines of a page's title and paragraphs, and tell whether some were left out for want of room."""
    margin = 2 * metrics.padding
    max_width = page_width - 2 * margin
    lines = [(line, Font.HEADING) for line in wrap(title, max_width, Font.HEADING, metrics)]
    for paragraph in paragraphs:
        lines += [(line, Font.PARAGRAPH) for line in wrap(paragraph, max_width, Font.PARAGRAPH, metrics)]
    bottoms = list(accumulate(metrics.line_heights[font] for _, font in lines))
    n_fitting = bisect_left(bottoms, max_height)
    is_cut = 0 < n_fitting < len(lines)
    del lines[n_fitting:]
    if is_cut:
        text, font = lines[-1]
        lines[-1] = (elide(text + ELLIPSIS, max_width, font, metrics), font)
    heading = tuple(
        place_text(text, margin, metrics.padding + bottom - metrics.line_heights[font] / 2, font, metrics)
        for (text, font), bottom in zip(lines, bottoms, strict=False)
    )
    return heading, is_cut

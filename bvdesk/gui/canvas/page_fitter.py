"""Choosing the page of charts to show in a widget, and how large its type can be."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtGui import QFont

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.sheet import PageInView, SheetLayout, page_in_view, paginate, place_sheet
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View
from bvdesk.gui.canvas.text_style import TextStyle, text_style

TYPE_STEPS = (1, 0.9, 0.8, 0.7, 0.6)  # of the magnification that is wanted; at the last, a sheet is split instead
GOOD_FILL = 0.6  # the share of the frame that large type must leave to the plot areas


class FittedPage(NamedTuple):
    """A page, with the room and the type that it gets."""

    in_view: PageInView
    frame: Box
    has_pager: bool
    style: TextStyle

    def with_charts(self, charts: Mapping[str, Chart]) -> "FittedPage":
        """Replace some charts by name. All stay on their pages."""
        pages = tuple(replace_charts(page, charts) for page in self.in_view.pages)
        return self._replace(
            in_view=self.in_view._replace(sheet=replace_charts(self.in_view.sheet, charts), pages=pages)
        )


class PageFitter:
    """Fits pages to a widget. A page keeps its type while only its numbers change, so that nothing jumps."""

    def __init__(self) -> None:
        self._shape: object = None  # all that `_style` was chosen for
        self._style: TextStyle | None = None

    def fit(
        self, sheets: Sequence[Sheet], view: View, room: Box, pager_height: float, font: QFont, magnification: float
    ) -> FittedPage:
        """Find the page that a view shows, and give it the largest type, up to `magnification`, that it has room for."""
        magnifications = dict.fromkeys(max(1, round(step * magnification, 1)) for step in TYPE_STEPS)
        styles = [text_style(font, factor) for factor in magnifications]
        smallest = styles[-1].metrics

        frame = room
        in_view = page_in_view(sheets, view, room, smallest) if len(sheets) == 1 else None
        if in_view is None or _needs_pager(in_view):
            frame = room._replace(height=room.height - pager_height)
            in_view = page_in_view(sheets, view, frame, smallest)

        shape = (frame, smallest, magnification, _shape_of(in_view.sheet))
        if self._style is None or shape != self._shape:
            self._shape = shape
            self._style = next((style for style in styles[:-1] if _has_room(in_view.sheet, frame, style)), styles[-1])
        return FittedPage(in_view, frame, frame != room, self._style)


def replace_charts(sheet: Sheet, charts: Mapping[str, Chart]) -> Sheet:
    """Return a sheet with other charts in the place of those of its own that have their names."""
    return replace(sheet, charts={name: charts.get(name, chart) for name, chart in sheet.charts.items()})


def _needs_pager(in_view: PageInView) -> bool:
    can_zoom = any(chart.zoomable for chart in in_view.sheet.charts.values())
    return len(in_view.pages) > 1 or in_view.is_enlarged or can_zoom


def _shape_of(page: Sheet) -> object:
    """List what tells one page from another, and stays the same along a sweep and under the hand."""
    return page.n_columns, [(name, chart.x.label, chart.y.label, chart.is_map) for name, chart in page.charts.items()]


def _has_room(page: Sheet, frame: Box, style: TextStyle) -> bool:
    if len(paginate([page], frame, style.metrics)) > 1:
        return False
    layout = place_sheet(page, frame, style.metrics)
    return not any(chart.overflows for chart in layout.charts.values()) and _fill_of(layout) >= GOOD_FILL


def _fill_of(layout: SheetLayout) -> float:
    plotted = sum(chart.plot_area.width * chart.plot_area.height for chart in layout.charts.values())
    return plotted / (layout.frame.width * layout.frame.height)

"""Sheets, divided among pages and placed in a frame."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.blocks import Block, Place, divide_frame, least_height, shared_parts
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import ChartLayout, LegendEntry, Margins, Part, layout_chart, measure_margins
from bvdesk.charts.layout.outline import Aspects, Outline, is_canvas, outlines_of
from bvdesk.charts.layout.pagination import page_lengths
from bvdesk.charts.layout.search import Room, arrange, table_block
from bvdesk.charts.layout.sharing import find_common, place_banner, without_common
from bvdesk.charts.layout.text import Font, Metrics, TextBox
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View

MAX_PASSES = 3  # of measuring margins in their frames, which then change a little
BRUSH_SHARE = 0.44  # of the frame's longer side, for a canvas that is painted on

# Where the height is free. Lengths are in lines of text.
NATURAL_ASPECT = 0.62  # height over width, of a plot area of free shape
NATURAL_WIDTH = 26  # of a chart's frame
NATURAL_SQUARE_WIDTH = 18
MAX_NATURAL_HEIGHT = 40  # of a row
MIN_NATURAL_HEIGHT = 85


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
        of_charts = [text for chart in self.charts.values() for text in chart.texts]
        return [*self.titles, *(entry.label for entry in self.legend), *of_charts]


class PageInView(NamedTuple):
    """The sheet that a view shows, among the pages of its layout."""

    sheet: Sheet  # the page, or the enlarged chart alone
    pages: tuple[Sheet, ...]
    number: int  # of the page, from 0
    is_enlarged: bool


def page_in_view(sheets: Sequence[Sheet], view: View, frame: Box, metrics: Metrics) -> PageInView:
    """Find the page that a view has turned to, or the chart that it has enlarged. Unknown names are ignored."""
    pages = paginate(sheets, frame, metrics)
    number_of = {name: number for number, page in enumerate(pages) for name in page.charts}
    if view.enlarged in number_of:
        number = number_of[view.enlarged]
        return PageInView(pages[number].only([view.enlarged]), pages, number, is_enlarged=True)
    number = number_of.get(view.turned_to, 0)
    return PageInView(pages[number], pages, number, is_enlarged=False)


def paginate(sheets: Sequence[Sheet], frame: Box, metrics: Metrics) -> tuple[Sheet, ...]:
    """Split each sheet whose charts would be crushed in a frame, or would fill too little of it."""
    pages = []
    for sheet in sheets:
        names = list(sheet.charts)
        lengths = _page_lengths(sheet, frame, metrics)
        if len(lengths) == 1:
            pages.append(sheet)
        else:
            pages += [sheet.only(names[start:end]) for start, end in pairwise(accumulate(lengths, initial=0))]
    return tuple(pages)


def place_sheet(sheet: Sheet, frame: Box, metrics: Metrics) -> SheetLayout:
    """Arrange the charts of a sheet in a frame. Their own frames do not overlap."""
    return place_frames([sheet], frame, metrics)[0] if sheet.charts else SheetLayout(frame, {})


def place_frames(sheets: Sequence[Sheet], frame: Box, metrics: Metrics) -> list[SheetLayout]:
    """Arrange the sheets of an animation, which have charts of the same names, so that no plot area moves."""
    if not _starts_with_brush(sheets[0]):
        return _place_alike(sheets, frame, Room.of(frame, metrics), metrics)
    name, *others = sheets[0].charts
    split = _split_for_brush(sheets[0].charts[name], frame, metrics)
    canvases = place_frames([sheet.only([name]) for sheet in sheets], split.canvas, metrics)
    besides = _place_alike([sheet.only(others) for sheet in sheets], split.beside, split.room_beside, metrics)
    return [
        replace(beside, frame=frame, charts={**canvas.charts, **beside.charts})
        for canvas, beside in zip(canvases, besides, strict=True)
    ]


def _place_alike(sheets: Sequence[Sheet], frame: Box, room: Room, metrics: Metrics) -> list[SheetLayout]:
    """Choose an arrangement by the charts' outlines, and then give each chart the margins that its texts need."""
    names = list(sheets[0].charts)
    outlines = outlines_of(list(sheets[0].charts.values()), metrics)
    block, omitted, *_ = arrange(outlines, sheets[0].n_columns, room, metrics)
    aspects = tuple(outline.aspects for outline in outlines)
    places = _divide(block, frame, aspects, _usual_margins(outlines, omitted), metrics)

    banners = []
    charts_by_sheet = []
    for sheet in sheets:
        common = find_common(sheet, [place.frame.width for place in places], frame.width, metrics)
        banners.append(place_banner(common, frame, metrics))
        charts_by_sheet.append([without_common(sheet.charts[name], common) for name in names])
    top = frame.top + max(banner.height for banner in banners)
    below = frame._replace(top=top, height=frame.bottom - top)

    margins = (Margins(),) * len(names)
    for _ in range(MAX_PASSES):
        earlier = margins
        for charts in charts_by_sheet:
            margins = tuple(
                _margins(chart, place.frame, omit, metrics).at_least(least)
                for chart, place, omit, least in zip(charts, places, omitted, margins, strict=True)
            )
        if margins == earlier:
            break
        places = _divide(block, below, aspects, margins, metrics)

    layouts = []
    for charts, banner in zip(charts_by_sheet, banners, strict=True):
        placed = (_layout(*parts, metrics) for parts in zip(charts, places, omitted, strict=True))
        layouts.append(SheetLayout(frame, dict(zip(names, placed, strict=True)), banner.legend, banner.subject))
    return layouts


def natural_height(sheet: Sheet, width: float, metrics: Metrics) -> float:
    """Find the height that suits a sheet, where only the width is given. Maps then have their true shapes."""
    charts = list(sheet.charts.values())
    outlines = outlines_of(charts, metrics)
    line = metrics.line_heights[Font.SMALL]
    aspects = [NATURAL_ASPECT if outline.aspects.is_free else outline.aspects.low for outline in outlines]
    n_columns = sheet.n_columns
    if not n_columns:
        natural_width = NATURAL_SQUARE_WIDTH if max(aspects) > NATURAL_ASPECT else NATURAL_WIDTH
        n_rows = math.ceil(len(charts) / max(width // (natural_width * line), 1))
        n_columns = math.ceil(len(charts) / n_rows)
    block = table_block(range(len(charts)), n_columns)

    frame = Box(0, 0, width, math.inf)
    cell = frame._replace(width=width / n_columns)
    common = find_common(sheet, [cell.width] * len(charts), width, metrics)
    margins = [
        _margins(without_common(chart, common), cell, omit, metrics)
        for chart, omit in zip(charts, shared_parts(block, outlines), strict=True)
    ]
    height = least_height(block, width, [Aspects(aspect, aspect) for aspect in aspects], margins)
    return place_banner(common, frame, metrics).height + min(height, len(block.rows) * MAX_NATURAL_HEIGHT * line)


def _usual_margins(outlines: Sequence[Outline], omitted: Sequence[Part]) -> tuple[Margins, ...]:
    return tuple(outline.margins_without(omit) for outline, omit in zip(outlines, omitted, strict=True))


def _page_lengths(sheet: Sheet, frame: Box, metrics: Metrics) -> tuple[int, ...]:
    """Count the charts on each page of a sheet. A canvas stays on the first, and never alone: its fit is next to it."""
    names = list(sheet.charts)
    charts = list(sheet.charts.values())
    if len(charts) <= 1:
        return (len(charts),)
    if _starts_with_brush(sheet):
        room = _split_for_brush(charts[0], frame, metrics).room_beside
        n_beside = page_lengths(outlines_of(charts[1:], metrics), 0, 1, room, metrics)[0]
        others = names[1 + n_beside :]
        return (1 + n_beside, *(_page_lengths(sheet.only(others), frame, metrics) if others else ()))
    n_together = next((max(count, 2) for count, chart in enumerate(charts, 1) if is_canvas(chart)), 1)
    return page_lengths(outlines_of(charts, metrics), sheet.n_columns, n_together, Room.of(frame, metrics), metrics)


# A canvas that is painted on has a place of its own, so that it holds still while the other charts come and go.


def _starts_with_brush(sheet: Sheet) -> bool:
    charts = list(sheet.charts.values())
    return len(charts) > 1 and not sheet.n_columns and is_canvas(charts[0]) and charts[0].equal_aspect


class _BrushSplit(NamedTuple):
    canvas: Box
    beside: Box
    room_beside: Room


def _split_for_brush(canvas: Chart, frame: Box, metrics: Metrics) -> _BrushSplit:
    """Divide a frame between a square canvas and the other charts, which are beside it or below it."""
    left, top, right, bottom = outlines_of([canvas], metrics)[0].needs.margins
    if frame.width >= frame.height:
        own = frame._replace(width=round(min(BRUSH_SHARE * frame.width, frame.height - top - bottom + left + right)))
        beside = frame._replace(left=own.right, width=frame.width - own.width)
    else:
        own = frame._replace(height=round(min(BRUSH_SHARE * frame.height, frame.width - left - right + top + bottom)))
        beside = frame._replace(top=own.bottom, height=frame.height - own.height)
    return _BrushSplit(own, beside, Room.of(beside, metrics)._replace(min_height=Room.of(frame, metrics).min_height))


# A touch changes one chart, and a slider seldom changes a margin, so these steps are cached.


@lru_cache(maxsize=32)
def _margins(chart: Chart, frame: Box, omit: Part, metrics: Metrics) -> Margins:
    return measure_margins(chart, frame.width, metrics, omit=omit, frame_height=frame.height)


@lru_cache(maxsize=64)
def _divide(
    block: Block, frame: Box, aspects: tuple[Aspects, ...], margins: tuple[Margins, ...], metrics: Metrics
) -> tuple[Place, ...]:
    """Divide a frame among charts. On the screen, their boxes lie on whole pixels."""
    places = divide_frame(block, frame, aspects, margins)
    if not metrics.is_screen:
        return tuple(places)
    return tuple(Place(_with_whole_edges(cell), Box(*map(round, area))) for cell, area in places)


def _with_whole_edges(box: Box) -> Box:
    left = round(box.left)
    top = round(box.top)
    return Box(left, top, round(box.right) - left, round(box.bottom) - top)


@lru_cache(maxsize=16)
def _layout(chart: Chart, place: Place, omit: Part, metrics: Metrics) -> ChartLayout:
    return layout_chart(chart, place.frame, metrics, plot_area=place.plot_area, omit=omit)


def grid_cells(sheet: Sheet, frame: Box, row_heights: Sequence[float] = ()) -> dict[str, Box]:
    """Divide a frame among the charts of a sheet, by name. `row_heights` are relative, and equal by default."""
    sheet = sheet if sheet.grid else replace(sheet, grid=(tuple(sheet.charts),))
    x_edges = _edges(frame.left, frame.width, sheet.widths or [1] * len(sheet.grid[0]))
    y_edges = _edges(frame.top, frame.height, row_heights or [1] * len(sheet.grid))
    cells = {}
    for name in sheet.charts:
        row, column, row_span, column_span = sheet.cell(name)
        left = x_edges[column]
        top = y_edges[row]
        cells[name] = Box(left, top, x_edges[column + column_span] - left, y_edges[row + row_span] - top)
    return cells


# Sheets and pages


def _edges(start: float, length: float, shares: Sequence[float]) -> list[float]:
    """List the edges of the parts of a length that are in proportion to `shares`."""
    return [start + length * subtotal / sum(shares) for subtotal in accumulate(shares, initial=0)]


def measure_rows(sheet: Sheet, width: float, metrics: Metrics) -> tuple[list[float], dict[str, float]]:
    """Find the height that suits each row of a sheet, and for each chart the top margin that lines it up with its row."""
    sheet = sheet if sheet.grid else replace(sheet, grid=(tuple(sheet.charts),))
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

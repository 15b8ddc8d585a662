"""Sheets, divided among pages and placed in a frame."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.blocks import Place, divide_frame, least_height, shared_parts
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import ChartLayout, LegendEntry, Part, layout_chart
from bvdesk.charts.layout.outline import Aspects, is_canvas, outlines_of
from bvdesk.charts.layout.pagination import page_lengths
from bvdesk.charts.layout.placement import place_charts
from bvdesk.charts.layout.search import Arrangement, Room, arrange, table_block
from bvdesk.charts.layout.stand_in import stand_in_for
from bvdesk.charts.layout.text import Font, Metrics, TextBox
from bvdesk.charts.registry import panel_titles
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View

BRUSH_SHARE = 0.44  # of the frame's longer side, for a canvas that is painted on
NO_TEXT = Metrics(
    lambda text, font: 0, dict.fromkeys(Font, 1), padding=3, gap=3, tick_length=0, sample_length=0, bar_width=0
)

# Where the height is free. Lengths are in lines of text.
NATURAL_ASPECT = 0.62  # height over width, of a plot area of free shape
NATURAL_WIDTH = 26  # of a chart's frame
NATURAL_SQUARE_WIDTH = 18
MAX_NATURAL_HEIGHT = 40  # of a row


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
            first, *later = (sheet.only(names[start:end]) for start, end in pairwise(accumulate(lengths, initial=0)))
            pages += [first, *(replace(page, title=_title_later_page(page)) for page in later)]
    return tuple(pages)


def _title_later_page(page: Sheet) -> str:
    """Name a page after its first panel, whose title has no numbers and gives no answer away."""
    title = panel_titles().get(next(iter(page.charts)))
    if title is None:
        return page.title and f"{page.title}, continued"
    return title if len(page.charts) == 1 else f"{title}, and more"


def place_sheet(sheet: Sheet, frame: Box, metrics: Metrics) -> SheetLayout:
    """Arrange the charts of a sheet in a frame. Their own frames do not overlap."""
    return place_frames([sheet], frame, metrics)[0] if sheet.charts else SheetLayout(frame, {})


def place_frames(sheets: Sequence[Sheet], frame: Box, metrics: Metrics) -> list[SheetLayout]:
    """Arrange the sheets of an animation, which have charts of the same names, so that no plot area moves."""
    if not _starts_with_brush(sheets[0], metrics):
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
    versions = [[sheet.charts[name] for name in names] for sheet in sheets]
    arrangement = arrange(outlines_of(versions[0], metrics), sheets[0].n_columns, room, metrics)
    placement = place_charts(versions, arrangement, frame, metrics)
    layouts = []
    for charts, banner in zip(placement.versions, placement.banners, strict=True):
        placed = (_layout(*parts, metrics) for parts in zip(charts, placement.places, arrangement.omitted, strict=True))
        layouts.append(SheetLayout(frame, dict(zip(names, placed, strict=True)), banner.legend, banner.subject))
    return layouts


@lru_cache(maxsize=16)  # a touch changes only one chart
def _layout(chart: Chart, place: Place, omit: Part, metrics: Metrics) -> ChartLayout:
    return layout_chart(chart, place.frame, metrics, plot_area=place.plot_area, omit=omit)


def place_bare(sheet: Sheet, frame: Box) -> dict[str, Box]:
    """Find the plot areas of a sheet that is drawn without any text, as a thumbnail is."""
    charts = {
        name: replace(chart, title="", subject="", legend=(), colour_bar=None, hides_axes=True)
        for name, chart in sheet.charts.items()
    }
    outlines = outlines_of(list(charts.values()), NO_TEXT)
    arrangement = arrange(outlines, sheet.n_columns, Room.of(frame, NO_TEXT), NO_TEXT)
    places = place_charts([list(charts.values())], arrangement, frame, NO_TEXT).places
    return {name: place.plot_area for name, place in zip(charts, places, strict=True)}


def natural_height(sheet: Sheet, width: float, metrics: Metrics) -> float:
    """Find the height that suits a sheet, where only the width is given. Maps then have their true shapes."""
    charts = list(sheet.charts.values())
    outlines = outlines_of(charts, metrics)
    line = metrics.line_heights[Font.SMALL]
    aspects = [chart.aspect if chart.equal_aspect else NATURAL_ASPECT for chart in charts]
    n_columns = sheet.n_columns
    if not n_columns:
        natural_width = NATURAL_SQUARE_WIDTH if max(aspects) > NATURAL_ASPECT else NATURAL_WIDTH
        n_rows = math.ceil(len(charts) / max(width // (natural_width * line), 1))
        n_columns = math.ceil(len(charts) / n_rows)
    block = table_block(range(len(charts)), n_columns)

    # The margins are measured in a frame with height to spare.
    tall = Box(0, 0, width, len(block.rows) * (max(aspects) * width + MAX_NATURAL_HEIGHT * line))
    omitted = tuple(shared_parts(block, outlines))
    shapes = tuple(Aspects(aspect, aspect) for aspect in aspects)
    usual = [outline.margins_without(omit) for outline, omit in zip(outlines, omitted, strict=True)]
    arrangement = Arrangement(block, sheet.n_columns > 0, shapes, omitted, divide_frame(block, tall, shapes, usual))
    placement = place_charts([charts], arrangement, tall, metrics)
    height = least_height(block, width, shapes, placement.margins)
    return placement.banners[0].height + min(height, len(block.rows) * MAX_NATURAL_HEIGHT * line)


def _page_lengths(sheet: Sheet, frame: Box, metrics: Metrics) -> tuple[int, ...]:
    """Count the charts on each page of a sheet. A canvas stays on the first, and never alone: its fit is next to it."""
    names = list(sheet.charts)
    charts = list(sheet.charts.values())
    if len(charts) <= 1:
        return (len(charts),)
    stand_ins = tuple(stand_in_for(chart, metrics) for chart in charts)
    if _starts_with_brush(sheet, metrics):
        room = _split_for_brush(charts[0], frame, metrics).room_beside
        n_beside = page_lengths(stand_ins[1:], outlines_of(charts[1:], metrics), 0, 1, room, metrics)[0]
        others = names[1 + n_beside :]
        return (1 + n_beside, *(_page_lengths(sheet.only(others), frame, metrics) if others else ()))
    n_together = next((max(count, 2) for count, chart in enumerate(charts, 1) if is_canvas(chart)), 1)
    return page_lengths(
        stand_ins, outlines_of(charts, metrics), sheet.n_columns, n_together, Room.of(frame, metrics), metrics
    )


# On the screen, a canvas that is painted on has a place of its own, so that it holds still while the other charts come and go.


def _starts_with_brush(sheet: Sheet, metrics: Metrics) -> bool:
    charts = list(sheet.charts.values())
    return metrics.is_screen and len(charts) > 1 and is_canvas(charts[0]) and charts[0].equal_aspect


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
    whole = Room.of(frame, metrics)
    room = Room.of(beside, metrics)
    side = max(min(own.width - left - right, own.height - top - bottom), 0)
    min_fill = (whole.min_fill * whole.width * whole.height - side**2) / (room.width * room.height)
    return _BrushSplit(own, beside, room._replace(min_height=whole.min_height, min_fill=min_fill))

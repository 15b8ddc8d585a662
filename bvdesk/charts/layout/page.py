"""An exported page: its words, and its charts or its picture. Lengths are in points.

A figure of free height is one such page. `slides` makes those of a fixed size.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from bvdesk.charts.chart import Chart
from bvdesk.charts.description import describe_chart
from bvdesk.charts.heading import Blocks, Heading, Illustration
from bvdesk.charts.layout.boxes import Box, largest_box
from bvdesk.charts.layout.natural import place_in_width
from bvdesk.charts.layout.parts import ChartLayout
from bvdesk.charts.layout.passages import WORDS_SIZES, Passage, place_title, place_words
from bvdesk.charts.layout.sheet import SheetLayout, place_frames
from bvdesk.charts.layout.text import Metrics, TextBox
from bvdesk.charts.sheet import Sheet, charts_of
from bvdesk.prose.lines import Measure

MARGIN = 8.0  # left and right of the words
TOP_MARGIN = 4.0
WORDS_GAP = 2.0  # below a title
MAX_PICTURE_ASPECT = 0.75  # height over width, on a page of free height


class PlacedSheet(NamedTuple):
    """Charts as they were built, and where their parts go."""

    sheet: Sheet
    layout: SheetLayout


class PlacedPicture(NamedTuple):
    """A picture, and the box that it fills."""

    picture: Illustration
    box: Box


@dataclass(frozen=True)
class PageLayout:
    """Everything on one page."""

    frame: Box
    passages: tuple[Passage, ...] = ()
    sheets: tuple[PlacedSheet, ...] = ()
    picture: PlacedPicture | None = None

    @property
    def charts(self) -> list[ChartLayout]:
        return [chart for placed in self.sheets for chart in placed.layout.charts.values()]

    @property
    def chart_names(self) -> list[str]:
        return [name for placed in self.sheets for name in placed.layout.charts]

    @property
    def texts(self) -> list[TextBox]:
        """Every text of the charts. The author's words are in `passages`."""
        return [text for placed in self.sheets for text in placed.layout.texts]

    @property
    def data_share(self) -> float:
        """The fraction of the page that the plot areas fill, or the picture."""
        boxes = [self.picture.box] if self.picture else [chart.plot_area for chart in self.charts]
        return sum(box.width * box.height for box in boxes) / (self.frame.width * self.frame.height)

    @property
    def overflows(self) -> bool:
        return any(chart.overflows for chart in self.charts)

    @cached_property
    def description(self) -> str:
        """The alt text. It tells nothing that the page does not show."""
        parts = [passage.text for passage in self.passages]
        parts += [describe_chart(chart) for placed in self.sheets for chart in placed.sheet.charts.values()]
        if self.picture:
            parts.append(self.picture.picture.alt_text)
        return "\n".join(filter(None, parts))


class Split(NamedTuple):
    """A page's placed words, and the room that they leave."""

    passages: tuple[Passage, ...]
    room: Box


def layout_tall_page(
    heading: Heading, sheets: Sequence[Sheet], width: float, metrics: Metrics, measure: Measure
) -> PageLayout:
    """Stack the words and all the sheets on one page, which is as tall as suits them."""
    frame = Box(0, 0, width, 0)
    passages, room = words_above(heading.title, heading.words + heading.caption, max(WORDS_SIZES), frame, measure)
    top = room.top
    picture = None
    if heading.picture:
        aspect = heading.picture.height / heading.picture.width
        room = Box(0, top, width, width * min(aspect, MAX_PICTURE_ASPECT) + 2 * MARGIN)
        picture = place_picture(heading.picture, room)
        top = room.bottom
    placed = []
    for sheet in sheets:
        layout = place_in_width(sheet, top, width, metrics)
        placed.append(PlacedSheet(sheet, layout))
        top = layout.frame.bottom
    height = top if sheets or picture else top + MARGIN
    return PageLayout(Box(0, 0, width, height), passages, tuple(placed), picture)


def layout_frames(page: PageLayout, sheets_by_frame: Sequence[Sequence[Sheet]], metrics: Metrics) -> list[PageLayout]:
    """Repeat a page for each frame of an animation, with that frame's charts of the same names. No plot area moves."""
    charts_by_frame = [charts_of(sheets) for sheets in sheets_by_frame]
    placed_by_frame: list[list[PlacedSheet]] = [[] for _ in sheets_by_frame]
    for model, layout in page.sheets:
        sheets = [_with_charts(model, charts) for charts in charts_by_frame]
        for placed, sheet, placing in zip(
            placed_by_frame, sheets, place_frames(sheets, layout.frame, metrics), strict=True
        ):
            placed.append(PlacedSheet(sheet, placing))
    return [replace(page, sheets=tuple(placed)) for placed in placed_by_frame]


def _with_charts(sheet: Sheet, charts: Mapping[str, Chart]) -> Sheet:
    return replace(sheet, charts={name: charts[name] for name in sheet.charts})


def words_above(title: Blocks, words: Blocks, size: float, frame: Box, measure: Measure) -> Split:
    """Place a title and words at the top of a frame."""
    if not (title or words):
        return Split((), frame)
    passages = []
    room = _inset(frame)
    if title:
        passages.append(place_title(title, room, measure))
        room = room._replace(top=passages[-1].box.bottom + WORDS_GAP)
    if words:
        passages.append(place_words(words, room, size, measure))
    top = passages[-1].box.bottom
    return Split(tuple(passages), frame._replace(top=top, height=frame.bottom - top))


def _inset(box: Box) -> Box:
    return Box(box.left + MARGIN, box.top + TOP_MARGIN, box.width - 2 * MARGIN, box.height - TOP_MARGIN - MARGIN)


def place_picture(picture: Illustration, room: Box) -> PlacedPicture:
    return PlacedPicture(picture, largest_box(_inset(room), picture.height / picture.width))

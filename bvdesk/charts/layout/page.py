"""Charts and words, placed on the pages of an export. Lengths are in points.

Without a height, everything goes on one page, which is as tall as that needs. With one, nothing is shrunk or cut: charts that do
not fit go on to further pages, and so do words that would leave the data too little room.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bvdesk.charts.description import describe_chart
from bvdesk.charts.heading import Blocks, Heading, Illustration
from bvdesk.charts.layout.boxes import Box, largest_box
from bvdesk.charts.layout.chart import ChartLayout
from bvdesk.charts.layout.passages import (
    WORDS_SIZES,
    Passage,
    place_lone_words,
    place_title,
    place_title_page,
    place_words,
)
from bvdesk.charts.layout.sheet import SheetLayout, natural_height, paginate, place_sheet
from bvdesk.charts.layout.text import Metrics, TextBox
from bvdesk.charts.sheet import Sheet
from bvdesk.prose.lines import Measure

MARGIN = 8.0  # left and right of the words
TOP_MARGIN = 4.0
WORDS_GAP = 2.0  # below a title
MIN_DATA_SHARE = 0.4  # of a page, which words must leave to the plot areas
AMPLE_DATA_SHARE = 0.5  # beyond which no better arrangement is looked for
NEARLY = 0.9  # a share that is this much of another is as good
MAX_WORDS_HEIGHT = 0.5  # of the page, for words above the charts
COLUMN_WIDTHS = (0.42, 0.34, 0.27)  # of the page, for words beside them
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

    @property
    def summary(self) -> str:
        """A few words that tell the page from the others."""
        if not self.sheets:
            return "the picture" if self.picture else "the words"
        titles = (chart.title for placed in self.sheets for chart in placed.sheet.charts.values())
        return "; ".join(dict.fromkeys(filter(None, titles))) or self.sheets[0].sheet.title or "the charts"

    @property
    def description(self) -> str:
        """The alt text. It tells nothing that the page does not show."""
        if self.picture:
            return self.picture.picture.alt_text
        descriptions = (describe_chart(chart) for placed in self.sheets for chart in placed.sheet.charts.values())
        return "\n".join(filter(None, descriptions))


class _Split(NamedTuple):
    """A page's placed words, and the room that they leave."""

    passages: tuple[Passage, ...]
    room: Box


def layout_tall_page(
    heading: Heading, sheets: Sequence[Sheet], width: float, metrics: Metrics, measure: Measure
) -> PageLayout:
    """Stack the words and all the sheets on one page, which is as tall as suits them."""
    frame = Box(0, 0, width, 0)
    passages, room = _words_above(heading.title, heading.words + heading.caption, max(WORDS_SIZES), frame, measure)
    top = room.top
    picture = None
    if heading.picture:
        aspect = heading.picture.height / heading.picture.width
        room = Box(0, top, width, width * min(aspect, MAX_PICTURE_ASPECT) + 2 * MARGIN)
        picture = _place_picture(heading.picture, room)
        top = room.bottom
    placed = []
    for sheet in sheets:
        room = Box(0, top, width, natural_height(sheet, width, metrics))
        placed.append(PlacedSheet(sheet, place_sheet(sheet, room, metrics)))
        top = room.bottom
    height = top if sheets or picture else top + MARGIN
    return PageLayout(Box(0, 0, width, height), passages, tuple(placed), picture)


def layout_fixed_pages(
    heading: Heading, sheets: Sequence[Sheet], frame: Box, metrics: Metrics, measure: Measure
) -> list[PageLayout]:
    """Lay out as many pages of one size as the charts and the words need. Each has the title."""
    if heading.is_title_page:
        passages = place_title_page(heading.title, heading.words, frame, measure)
        if passages[-1].box.bottom <= frame.bottom:
            return [PageLayout(frame, passages)]
    pager = _Pager(heading.title, frame, metrics, measure)
    contents: Sequence[Sheet | Illustration] = (
        [heading.picture] if heading.picture else paginate(sheets, pager.room_below_title, metrics) if sheets else []
    )
    if not contents:
        return pager.pages_of_words(heading.words + heading.caption)
    first, *others = map(pager.page_of, contents)
    if with_words := pager.page_with_words(contents[0], heading.words + heading.caption, first):
        return [with_words, *others]
    if with_caption := pager.page_with_words(contents[0], heading.caption, first):
        return [with_caption, *others, *pager.pages_of_words(heading.words)]
    return [first, *others, *pager.pages_of_words(heading.words + heading.caption)]


def with_sheets(page: PageLayout, sheets: Sequence[Sheet], metrics: Metrics) -> PageLayout:
    """Put the charts of the same names from other sheets in the place of a page's, as for a frame of an animation."""
    charts = {name: chart for sheet in sheets for name, chart in sheet.charts.items()}
    placed = []
    for old_sheet, old_layout in page.sheets:
        sheet = replace(old_sheet, charts={name: charts[name] for name in old_sheet.charts})
        placed.append(PlacedSheet(sheet, place_sheet(sheet, old_layout.frame, metrics)))
    return replace(page, sheets=tuple(placed))


class _Pager:
    """Makes pages that have one size and one title."""

    def __init__(self, title: Blocks, frame: Box, metrics: Metrics, measure: Measure) -> None:
        self._title = title
        self._frame = frame
        self._metrics = metrics
        self._measure = measure
        self._below_title = _words_above(title, (), max(WORDS_SIZES), frame, measure)
        self.room_below_title = self._below_title.room

    def page_of(self, content: Sheet | Illustration) -> PageLayout:
        """Make a page without words. The title of a square chart may stand beside it."""
        return self._choose(content, ()) or self._place(content, self._below_title)

    def page_with_words(self, content: Sheet | Illustration, words: Blocks, bare: PageLayout) -> PageLayout | None:
        """Add words to the `bare` page, if that leaves the data enough room."""
        if not words:
            return bare
        page = self._choose(content, words)
        if page is None or (page.overflows and not bare.overflows):
            return None
        enough = MIN_DATA_SHARE if bare.data_share >= MIN_DATA_SHARE else NEARLY * bare.data_share
        return page if page.data_share >= enough else None

    def pages_of_words(self, words: Blocks) -> list[PageLayout]:
        pages = place_lone_words(self._title, words, self._frame, self._measure)
        return [PageLayout(self._frame, passages) for passages in pages]

    def _choose(self, content: Sheet | Illustration, words: Blocks) -> PageLayout | None:
        """Find the most usual arrangement that gives the data about as much room as any."""
        pages = []
        for split in self._splits(words):
            if isinstance(content, Sheet) and len(paginate([content], split.room, self._metrics)) > 1:
                continue
            pages.append(self._place(content, split))
            if pages[-1].data_share >= AMPLE_DATA_SHARE and not pages[-1].overflows:
                break
        pages = [page for page in pages if not page.overflows] or pages
        pages = [page for page in pages if page.data_share >= MIN_DATA_SHARE] or pages
        best = max((page.data_share for page in pages), default=0)
        return next((page for page in pages if page.data_share >= NEARLY * best), None)

    def _splits(self, words: Blocks) -> Iterator[_Split]:
        """Yield the ways in which the words fit, from the most usual: above the charts, and in a column beside them."""
        frame = self._frame
        for size in WORDS_SIZES if words else WORDS_SIZES[:1]:
            above = _words_above(self._title, words, size, frame, self._measure)
            if above.room.top <= MAX_WORDS_HEIGHT * frame.height:
                yield above
            if words:
                yield from self._columns((), words, size, self._below_title)
            if self._title:
                yield from self._columns(self._title, words, size, _Split((), frame))

    def _columns(self, title: Blocks, words: Blocks, size: float, rest: _Split) -> Iterator[_Split]:
        """Yield the columns, at the left of what is left of the page, that hold a title and words."""
        room = rest.room
        for share in COLUMN_WIDTHS:
            column = room._replace(width=share * room.width)
            passages, below = _words_above(title, words, size, column, self._measure)
            if below.top <= room.bottom - TOP_MARGIN:
                left = column.right - MARGIN / 2
                yield _Split(rest.passages + passages, room._replace(left=left, width=room.right - left))

    def _place(self, content: Sheet | Illustration, split: _Split) -> PageLayout:
        if isinstance(content, Sheet):
            placed = PlacedSheet(content, place_sheet(content, split.room, self._metrics))
            return PageLayout(self._frame, split.passages, (placed,))
        return PageLayout(self._frame, split.passages, picture=_place_picture(content, split.room))


def _words_above(title: Blocks, words: Blocks, size: float, frame: Box, measure: Measure) -> _Split:
    """Place a title and words at the top of a frame."""
    if not (title or words):
        return _Split((), frame)
    passages = []
    room = _inset(frame)
    if title:
        passages.append(place_title(title, room, measure))
        room = room._replace(top=passages[-1].box.bottom + WORDS_GAP)
    if words:
        passages.append(place_words(words, room, size, measure))
    top = passages[-1].box.bottom
    return _Split(tuple(passages), frame._replace(top=top, height=frame.bottom - top))


def _inset(box: Box) -> Box:
    return Box(box.left + MARGIN, box.top + TOP_MARGIN, box.width - 2 * MARGIN, box.height - TOP_MARGIN - MARGIN)


def _place_picture(picture: Illustration, room: Box) -> PlacedPicture:
    return PlacedPicture(picture, largest_box(_inset(room), picture.height / picture.width))

"""Charts and words, divided among pages of one size, such as slides. Lengths are in points.

Nothing is shrunk or cut. Charts that do not fit beside the words go on to further pages. Words that would leave too little room
even for one chart follow the charts.
"""

from collections.abc import Iterator, Sequence

from bvdesk.charts.heading import Blocks, Heading, Illustration
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.page import MARGIN, TOP_MARGIN, PageLayout, PlacedSheet, Split, place_picture, words_above
from bvdesk.charts.layout.passages import (
    WORDS_SIZES,
    place_lone_words,
    place_title_page,
)
from bvdesk.charts.layout.sheet import paginate, place_sheet
from bvdesk.charts.layout.text import Metrics
from bvdesk.charts.sheet import Sheet
from bvdesk.prose.lines import Measure

MIN_DATA_SHARE = 0.4  # of a page, which words must leave to the plot areas
AMPLE_DATA_SHARE = 0.5  # beyond which no better arrangement is looked for
NEARLY = 0.9  # a share that is this much of another is as good
OVERFLOW_PENALTY = 0.7  # what a share counts for, if a chart has too little room for its text
MAX_WORDS_HEIGHT = 0.5  # of the page, for words above the charts
COLUMN_WIDTHS = (0.42, 0.34, 0.27)  # of the page, for words beside them

Content = Sheet | Illustration


def layout_fixed_pages(
    heading: Heading, sheets: Sequence[Sheet], frame: Box, metrics: Metrics, measure: Measure
) -> list[PageLayout]:
    """Lay out as many pages of one size as the charts and the words need. Each has the title."""
    if heading.is_title_page:
        passages = place_title_page(heading.title, heading.words, frame, measure)
        if passages[-1].box.bottom <= frame.bottom:
            return [PageLayout(frame, passages)]
    pager = _Pager(heading.title, frame, metrics, measure)
    all_words = heading.words + heading.caption
    first: Content
    others: Sequence[Sheet] = ()
    if heading.picture:
        first = heading.picture
    elif sheets:
        first, *others = paginate(sheets, pager.room_below_title, metrics)
    else:
        return pager.pages_of_words(all_words)
    further = [page for sheet in others for page in pager.pages_of(sheet)]
    if pages := pager.pages_with_words(first, all_words):
        return pages + further
    bare = pager.pages_of(first)
    captioned = pager.pages_with_words(first, heading.caption)
    if len(captioned) == len(bare):
        return captioned + further + pager.pages_of_words(heading.words)
    return bare + further + pager.pages_of_words(all_words)


class _Pager:
    """Makes pages that have one size and one title."""

    def __init__(self, title: Blocks, frame: Box, metrics: Metrics, measure: Measure) -> None:
        self._title = title
        self._frame = frame
        self._metrics = metrics
        self._measure = measure
        self._below_title = words_above(title, (), max(WORDS_SIZES), frame, measure)
        self.room_below_title = self._below_title.room

    def pages_of(self, content: Content) -> list[PageLayout]:
        """Make pages without words. The title of a square chart may stand beside it."""
        return self._divide(content, ()) or [self._place(content, self._below_title)]

    def pages_with_words(self, content: Content, words: Blocks) -> list[PageLayout]:
        """Make pages of which the first has the words; or none, if those would leave the data too little room."""
        pages = self._divide(content, words)
        if not pages or _worst_merit(pages) >= MIN_DATA_SHARE:
            return pages
        return pages if _worst_merit(pages) >= NEARLY * _worst_merit(self.pages_of(content)) else []

    def pages_of_words(self, words: Blocks) -> list[PageLayout]:
        pages = place_lone_words(self._title, words, self._frame, self._measure)
        return [PageLayout(self._frame, passages) for passages in pages]

    def _divide(self, content: Content, words: Blocks) -> list[PageLayout]:
        """Use the fewest pages that each give the data their share, or else those that come nearest to it."""
        page = self._choose(content, words)
        divisions = [[page]] if page else []
        if isinstance(content, Sheet) and not (page and _merit(page) >= MIN_DATA_SHARE):
            for head, tail in _cuts(content):
                if first := self._choose(head, words):
                    divisions.append([first, *self.pages_of(tail)])
        if ample := [pages for pages in divisions if _worst_merit(pages) >= MIN_DATA_SHARE]:
            return min(ample, key=lambda pages: (len(pages), -len(pages[0].charts)))
        return max(divisions, key=_worst_merit, default=[])

    def _choose(self, content: Content, words: Blocks) -> PageLayout | None:
        """Find the most usual arrangement that gives the data about as much room as any."""
        pages = []
        for split in self._splits(words):
            if isinstance(content, Sheet) and len(paginate([content], split.room, self._metrics)) > 1:
                continue
            pages.append(self._place(content, split))
            if _merit(pages[-1]) >= AMPLE_DATA_SHARE:
                break
        pages = [page for page in pages if _merit(page) >= MIN_DATA_SHARE] or pages
        best = max(map(_merit, pages), default=0)
        return next((page for page in pages if _merit(page) >= NEARLY * best), None)

    def _splits(self, words: Blocks) -> Iterator[Split]:
        """Yield the ways in which the words fit, from the most usual: above the charts, and in a column beside them."""
        frame = self._frame
        for size in WORDS_SIZES if words else WORDS_SIZES[:1]:
            above = words_above(self._title, words, size, frame, self._measure)
            if above.room.top <= MAX_WORDS_HEIGHT * frame.height:
                yield above
            if words:
                yield from self._columns((), words, size, self._below_title)
            if self._title:
                yield from self._columns(self._title, words, size, Split((), frame))

    def _columns(self, title: Blocks, words: Blocks, size: float, rest: Split) -> Iterator[Split]:
        """Yield the columns, at the left of what is left of the page, that hold a title and words."""
        room = rest.room
        for share in COLUMN_WIDTHS:
            column = room._replace(width=share * room.width)
            passages, below = words_above(title, words, size, column, self._measure)
            if below.top <= room.bottom - TOP_MARGIN:
                left = column.right - MARGIN / 2
                yield Split(rest.passages + passages, room._replace(left=left, width=room.right - left))

    def _place(self, content: Content, split: Split) -> PageLayout:
        if isinstance(content, Sheet):
            placed = PlacedSheet(content, place_sheet(content, split.room, self._metrics))
            return PageLayout(self._frame, split.passages, (placed,))
        return PageLayout(self._frame, split.passages, picture=place_picture(content, split.room))


def _merit(page: PageLayout) -> float:
    return page.data_share * (OVERFLOW_PENALTY if page.overflows else 1)


def _worst_merit(pages: Sequence[PageLayout]) -> float:
    return min(map(_merit, pages))


def _cuts(sheet: Sheet) -> Iterator[tuple[Sheet, Sheet]]:
    """Yield the ways to cut a sheet in two. A table's rows stay whole, and the maps of the terms stay together."""
    names = list(sheet.charts)
    step = sheet.n_columns or 1
    for index in range(step, len(names), step):
        if sheet.n_columns or not all(sheet.charts[name].term for name in names[index - 1 : index + 1]):
            yield sheet.only(names[:index]), sheet.only(names[index:])

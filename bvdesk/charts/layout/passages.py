"""An author's words, placed on an exported page. Lengths are in points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bvdesk.charts.heading import Blocks
from bvdesk.charts.layout.boxes import Box
from bvdesk.prose.blocks import plain_text, restyled
from bvdesk.prose.lines import LINE_HEIGHT, Measure, ProseLayout, fit_prose, layout_prose

TITLE_SIZES = (11.0, 10.0, 9.0)  # a title shrinks to stay on one line
TITLE_PAGE_SIZES = (20.0, 17.0, 14.0, 11.0)
TITLE_SHARE = 0.4  # of a title page's height, at most
SUBTITLE_SIZES = (10.0, 9.0, 8.0, 7.0)
WORDS_SIZES = (8.0, 7.0)  # beside charts; the smallest is that of their ticks
QUESTION_SIZES = (9.5, *WORDS_SIZES)
LONE_WORDS_SIZES = (11.0, 10.0, 9.0, 8.0)  # of words that have a page to themselves
LONE_WORDS_TITLE_SIZES = (14.0, 13.0, 12.0)
LONE_WORDS_MARGIN = 0.06  # of the page's width, and of its height
SPACE_ABOVE = 0.35  # of the height that lone words leave free; they look centred a little above the middle


class Passage(NamedTuple):
    """Lines of words, whose top left corner is at `left` and `top`."""

    prose: ProseLayout
    left: float
    top: float
    text: str  # the words without their styles

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.prose.width, self.prose.height)


def place_title(title: Blocks, room: Box, measure: Measure, sizes: Sequence[float] = TITLE_SIZES) -> Passage:
    under_two_lines = 1.5 * LINE_HEIGHT * min(sizes)
    prose = fit_prose(restyled(title, is_bold=True), room.width, under_two_lines, sizes, measure)
    return Passage(prose, room.left, room.top, plain_text(title))


def place_words(words: Blocks, room: Box, size: float, measure: Measure) -> Passage:
    return Passage(layout_prose(words, room.width, size, measure), room.left, room.top, plain_text(words))


def place_title_page(title: Blocks, subtitle: Blocks, frame: Box, measure: Measure) -> tuple[Passage, Passage]:
    """Centre a large title and its subtitle."""
    room = _within_margins(frame)
    bold = restyled(title, is_bold=True)
    upper = fit_prose(bold, room.width, TITLE_SHARE * room.height, TITLE_PAGE_SIZES, measure, is_centred=True)
    gap = upper.size / 2 if subtitle else 0
    height_left = room.height - upper.height - gap
    lower = fit_prose(subtitle, room.width, height_left, SUBTITLE_SIZES, measure, is_centred=True)
    top = room.top + SPACE_ABOVE * max(height_left - lower.height, 0)
    lower_top = top + upper.height + gap
    return Passage(upper, room.left, top, plain_text(title)), Passage(lower, room.left, lower_top, plain_text(subtitle))


def place_lone_words(title: Blocks, words: Blocks, frame: Box, measure: Measure) -> list[tuple[Passage, ...]]:
    """Set words as large as fits, below their title. List the passages of each page, of which long words take several."""
    room = _within_margins(frame)
    heading: tuple[Passage, ...] = ()
    if title:
        heading = (place_title(title, room, measure, LONE_WORDS_TITLE_SIZES),)
        top = heading[0].box.bottom + heading[0].prose.size / 2
        room = room._replace(top=top, height=room.bottom - top)
    prose = fit_prose(words, room.width, room.height, LONE_WORDS_SIZES, measure)
    top = room.top + SPACE_ABOVE * max(room.height - prose.height, 0)
    if prose.height <= room.height:
        return [(*heading, Passage(prose, room.left, top, plain_text(words)))]
    parts = _split(prose, room.height)
    return [(*heading, Passage(part, room.left, top, " ".join(run.text for run in part.texts))) for part in parts]


def _within_margins(frame: Box) -> Box:
    x_margin = LONE_WORDS_MARGIN * frame.width
    y_margin = LONE_WORDS_MARGIN * frame.height
    return Box(x_margin, y_margin, frame.width - 2 * x_margin, frame.height - 2 * y_margin)


def _split(prose: ProseLayout, height: float) -> Iterator[ProseLayout]:
    """Yield runs of whole lines, each as long as fits the height."""
    start = end = 0.0
    for bottom in prose.line_bottoms:
        if bottom - start > height and end > start:
            yield _lines_between(prose, start, end)
            start = end
        end = bottom
    yield _lines_between(prose, start, end)


def _lines_between(prose: ProseLayout, start: float, end: float) -> ProseLayout:
    return replace(
        prose,
        height=end - start,
        texts=tuple(
            text._replace(baseline=text.baseline - start) for text in prose.texts if start <= text.baseline < end
        ),
        formulas=tuple(
            formula._replace(baseline=formula.baseline - start)
            for formula in prose.formulas
            if start <= formula.baseline < end
        ),
        line_bottoms=tuple(bottom - start for bottom in prose.line_bottoms if start < bottom <= end),
    )

"""The search for the arrangement that gives some charts the most room in a frame."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, pairwise
from math import exp, log, log2, prod
from statistics import fmean
from typing import NamedTuple

from bvdesk.charts.layout.blocks import Block, Place, divide_frame, in_columns, in_rows, shared_parts, split_into_rows
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.outline import STRIP_ASPECT, Aspects, Outline
from bvdesk.charts.layout.parts import Part
from bvdesk.charts.layout.text import Font, Metrics

MAX_LINES = 3  # rows or columns, of an arrangement that is no plain table
MAX_IN_LINE = 4
BANNER_LINES = 0.75  # that are kept for what the charts have in common, which most sheets have
N_FINALISTS = 3
SIZE_STEP = 2  # lines of text. Frames that differ by less get one arrangement, so a window is quick to resize
FIRST_SHARES = (0.7, 1.4, 2)  # that are tried for the first row or column, where each of the others has 1

# A smaller plot area is crushed.
MIN_HEIGHT_SHARE = 0.2  # of the frame's height
TALLEST_FRAME = 0.62  # of its width. A frame that is taller, as a sheet of paper is, may hold more rows
MIN_SIDE = 4.6  # lines of text
MIN_FREE_WIDTH = 8  # lines of text, for a chart of free shape

# The share of a frame beyond which a fuller arrangement is no better.
AMPLE_SCREEN_FILL = 0.64
AMPLE_PRINTED_FILL = 0.55  # less, since a slide's type is large
FILL_WEIGHT = 2  # of the fill up to there, against an even division

# A chart of free shape reads best between these heights, as fractions of its width.
FLATTEST = 0.42
TALLEST = 0.95
MAX_SIZE_RATIO = 2.5  # of a plot area to an earlier one
IMBALANCE_DISCOUNT = 0.9
APART_DISCOUNT = 0.9  # if the maps of bias² and variance are not in line
COLUMNS_DISCOUNT = 0.99  # rows are read more naturally
UNEVEN_DISCOUNT = 0.99  # so that a tie goes to equal shares


class Room(NamedTuple):
    """The size of the space that charts are arranged in, and the least height of a plot area there."""

    width: float
    height: float
    min_height: float  # below which a plot area is crushed

    @classmethod
    def of(cls, frame: Box, metrics: Metrics) -> "Room":
        """Measure a frame. One that has no size yet counts as a line of text high and wide."""
        line = metrics.line_heights[Font.TITLE]
        share = MIN_HEIGHT_SHARE * min(frame.height, TALLEST_FRAME * frame.width)
        min_height = max(share, MIN_SIDE * metrics.line_heights[Font.SMALL])
        return cls(max(frame.width, line), max(frame.height, line), min_height)

    def rounded(self, step: float) -> "Room":
        """Keep what the search depends on: the size in whole steps, and the least height in proportion."""
        width, height = (step * max(round(length / step), 1) for length in (self.width, self.height))
        return Room(width, height, height * round(self.min_height / self.height, 2))


class Arrangement(NamedTuple):
    """A block of charts, and where they would go with their usual margins."""

    block: Block
    is_table: bool
    aspects: tuple[Aspects, ...]
    omitted: tuple[Part, ...]  # what each chart leaves to a neighbour
    places: tuple[Place, ...]

    @classmethod
    def of(
        cls, block: Block, outlines: Sequence[Outline], is_table: bool, frame: Box, aspects: tuple[Aspects, ...] = ()
    ) -> "Arrangement":
        """Fit a block into a frame. Its charts have the shapes of their outlines, unless `aspects` are given."""
        aspects = aspects or tuple(outline.aspects for outline in outlines)
        omitted = tuple(shared_parts(block, outlines))
        margins = [outline.margins_without(omit) for outline, omit in zip(outlines, omitted, strict=True)]
        return cls(block, is_table, aspects, omitted, divide_frame(block, frame, aspects, margins))


@lru_cache(maxsize=512)
def arrange(outlines: tuple[Outline, ...], n_columns: int, room: Room, metrics: Metrics) -> Arrangement:
    """Find the best arrangement of charts in some room. With `n_columns`, they form a table."""
    block = _best_block(outlines, n_columns, room.rounded(SIZE_STEP * metrics.line_heights[Font.SMALL]), metrics)
    return Arrangement.of(block, outlines, n_columns > 0, _frame_below_banner(room, metrics))


@lru_cache(maxsize=512)
def _best_block(outlines: tuple[Outline, ...], n_columns: int, room: Room, metrics: Metrics) -> Block:
    """Try every candidate with equal shares, and then the best few with a larger or smaller first row or column."""
    frame = _frame_below_banner(room, metrics)

    @cache
    def rank(block: Block) -> tuple[float, float]:
        arrangement = Arrangement.of(block, outlines, n_columns > 0, frame)
        merit = _merit(arrangement, outlines, frame, metrics)
        return roominess(outlines, arrangement.places, room, metrics), merit

    if n_columns:
        return max(_table_candidates(outlines, n_columns, metrics), key=rank)
    candidates = dict.fromkeys(_candidates(range(len(outlines))))
    finalists = heapq.nlargest(N_FINALISTS, candidates, key=lambda block: prod(rank(block)))
    return max((variant for block in finalists for variant in _with_other_shares(block)), key=rank)


def _frame_below_banner(room: Room, metrics: Metrics) -> Box:
    return Box(0, 0, room.width, room.height - BANNER_LINES * metrics.line_heights[Font.TITLE])


def roominess(outlines: Sequence[Outline], places: Sequence[Place], room: Room, metrics: Metrics) -> float:
    """Find the least of the charts' sizes, as a fraction of what it needs. It is 1 if no chart is crushed."""
    line = metrics.line_heights[Font.SMALL]
    fractions = [1.0]
    for outline, (frame, area) in zip(outlines, places, strict=True):
        needs = outline.needs
        min_lines = MIN_FREE_WIDTH if outline.aspects.is_free else MIN_SIDE
        min_width = max(outline.weight * min_lines * line, needs.plot_width)
        # An axis or a bar that a neighbour shows needs no room in this frame.
        text_room = max(needs.margins.left + area.width + needs.margins.right, frame.width)
        min_height = max(room.min_height, outline.weight * MIN_SIDE * line, needs.plot_height)
        fractions += [area.height / min_height, area.width / min_width, text_room / needs.frame_width]
    return min(fractions)


def fill_of(places: Sequence[Place], frame: Box) -> float:
    """Measure the share of a frame that plot areas take."""
    return sum(area.width * area.height for _, area in places) / (frame.width * frame.height)


def imbalance_of(places: Sequence[Place]) -> float:
    """Count the doublings by which a plot is too large for an earlier one, which matters more. It is mostly 0."""
    sizes = [area.width * area.height for _, area in places]
    ratio = max((later / earlier for earlier, later in combinations(sizes, 2)), default=1)
    return log2(max(ratio / MAX_SIZE_RATIO, 1))


def consecutive_groups(indices: range, n_groups: int) -> Iterator[list[range]]:
    """Yield each way to cut a sequence into so many groups, starting with those whose first groups are longest."""
    for cuts in reversed(list(combinations(range(1, len(indices)), n_groups - 1))):
        yield [indices[start:end] for start, end in pairwise([0, *cuts, len(indices)])]


def _table_candidates(outlines: Sequence[Outline], n_columns: int, metrics: Metrics) -> Iterator[Block]:
    """Yield a table as it is, and folded to suit a frame of another shape."""
    indices = range(len(outlines))
    rows = split_into_rows(indices, n_columns)
    yield in_rows(rows)
    if len(rows) == 1 and n_columns % 2 == 0:
        yield in_rows(split_into_rows(indices, n_columns // 2))
    if metrics.is_screen and len(rows) > 1 and n_columns == 2 and outlines[0].aspects.low > STRIP_ASPECT:
        # Two columns of squares leave a wide screen empty, so the second of each moves up beside its first.
        # In print they would be too small, and further pages serve.
        upper = [index for pair in zip(*rows[:2], strict=True) for index in pair]
        yield in_rows([upper, *rows[2:]])


def _candidates(indices: range) -> Iterator[Block]:
    """Yield arrangements that keep the charts in their order: rows, columns, and the first chart beside rows."""
    for n_columns in range(1, len(indices) + 1):
        if len(indices) % n_columns == 0 or len(indices) > MAX_LINES * MAX_IN_LINE:
            yield in_rows(split_into_rows(indices, n_columns))
    for groups in _lines(indices):
        yield in_rows(groups)
        yield in_columns(groups)
    for groups in _lines(indices[1:]):
        if len(groups[0]) > 1 and len(groups[0]) >= len(groups[-1]):
            yield Block(((indices[0], in_rows(groups)),), widths=(1 / len(groups[0]),))


def _with_other_shares(block: Block) -> Iterator[Block]:
    yield block
    for factor in FIRST_SHARES:
        if len(block.rows) > 1:
            yield block._replace(heights=(factor,))
        if len(block.columns) > 1:
            yield block._replace(widths=(factor * prod(block.widths),))


def _lines(indices: range) -> Iterator[list[range]]:
    """Yield the ways to cut charts into two or more lines, of lengths that do not differ much."""
    for n_lines in range(2, MAX_LINES + 1):
        for groups in consecutive_groups(indices, n_lines):
            lengths = [len(group) for group in groups]
            if max(lengths) <= min(MAX_IN_LINE, min(lengths) + 2):
                yield groups


def _merit(arrangement: Arrangement, outlines: Sequence[Outline], frame: Box, metrics: Metrics) -> float:
    """Score an arrangement by the area of its data until that is ample, and by how evenly it is divided."""
    places = arrangement.places
    ample_fill = AMPLE_SCREEN_FILL if metrics.is_screen else AMPLE_PRINTED_FILL
    log_areas = [log(_useful_area(outline.aspects, area)) for outline, (_, area) in zip(outlines, places, strict=True)]
    usual_area = exp(fmean(log_areas, weights=[outline.weight for outline in outlines]))
    even_fill = len(places) * usual_area / (frame.width * frame.height)
    merit = FILL_WEIGHT * min(fill_of(places, frame), ample_fill) + even_fill
    if not arrangement.is_table:
        merit *= IMBALANCE_DISCOUNT ** imbalance_of(places)
    if _sets_a_term_apart(outlines, places):
        merit *= APART_DISCOUNT
    if any(later.frame.top < earlier.frame.top for earlier, later in pairwise(places)):
        merit *= COLUMNS_DISCOUNT
    if arrangement.block.widths or arrangement.block.heights:
        merit *= UNEVEN_DISCOUNT
    return merit


def _sets_a_term_apart(outlines: Sequence[Outline], places: Sequence[Place]) -> bool:
    """Tell whether the maps of the first two terms are neither in one row nor in one column."""
    frames = [place.frame for outline, place in zip(outlines, places, strict=True) if outline.shows_term]
    return len(frames) > 1 and frames[0].top != frames[1].top and frames[0].left != frames[1].left


def _useful_area(aspects: Aspects, area: Box) -> float:
    """Return the size of a plot area, without what a chart of free shape gains little from."""
    if not aspects.is_free:
        return area.width * area.height
    aspect = area.height / area.width
    return area.width * area.height * min(aspect / FLATTEST, TALLEST / aspect, 1)

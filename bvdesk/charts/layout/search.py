"""The search for the arrangement that gives some charts the most room in a frame."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, pairwise
from math import prod
from statistics import geometric_mean
from typing import NamedTuple

from bvdesk.charts.layout.blocks import Block, Place, divide_frame, shared_parts
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.outline import Aspects, Outline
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

# The share of a frame that plot areas should take.
MIN_SCREEN_FILL = 0.57
MIN_PRINTED_FILL = 0.48  # less, since a slide's type is large
AMPLE_FILL = 0.65  # beyond it, an even division of the room counts for more than a fuller one

# A chart of free shape reads best between these heights, as fractions of its width.
FLATTEST = 0.42
TALLEST = 0.95
COLUMNS_DISCOUNT = 0.99  # rows are read more naturally
UNEVEN_DISCOUNT = 0.99  # so that a tie goes to equal shares


class Room(NamedTuple):
    """The size of the space that charts are arranged in, and what is asked of them there."""

    width: float
    height: float
    min_height: float  # below which a plot area is crushed
    min_fill: float  # the share of the room that the plot areas should take

    @classmethod
    def of(cls, frame: Box, metrics: Metrics) -> "Room":
        """Measure a frame. One that has no size yet counts as a line of text high and wide."""
        line = metrics.line_heights[Font.TITLE]
        share = MIN_HEIGHT_SHARE * min(frame.height, TALLEST_FRAME * frame.width)
        min_height = max(share, MIN_SIDE * metrics.line_heights[Font.SMALL])
        min_fill = MIN_SCREEN_FILL if metrics.is_screen else MIN_PRINTED_FILL
        return cls(max(frame.width, line), max(frame.height, line), min_height, min_fill)

    def rounded(self, step: float) -> "Room":
        """Keep what the search depends on: the size in whole steps, and the least height in proportion."""
        width, height = (step * max(round(length / step), 1) for length in (self.width, self.height))
        return Room(width, height, height * round(self.min_height / self.height, 2), min_fill=0)


class Arrangement(NamedTuple):
    """A block of charts, and where they would go with their usual margins."""

    block: Block
    is_table: bool
    aspects: tuple[Aspects, ...]
    omitted: tuple[Part, ...]  # what each chart leaves to a neighbour
    places: tuple[Place, ...]


@lru_cache(maxsize=512)
def arrange(outlines: tuple[Outline, ...], n_columns: int, room: Room, metrics: Metrics) -> Arrangement:
    """Find the best arrangement of charts in some room. With `n_columns`, they form a table."""
    block = _best_block(outlines, n_columns, room.rounded(SIZE_STEP * metrics.line_heights[Font.SMALL]), metrics)
    return _arranged_as(block, outlines, n_columns, _frame_below_banner(room, metrics))


@lru_cache(maxsize=512)
def _best_block(outlines: tuple[Outline, ...], n_columns: int, room: Room, metrics: Metrics) -> Block:
    """Try every candidate with equal shares, and then the best few with a larger or smaller first row or column."""
    frame = _frame_below_banner(room, metrics)

    @cache
    def rank(block: Block) -> tuple[float, float]:
        arrangement = _arranged_as(block, outlines, n_columns, frame)
        return roominess(outlines, arrangement.places, room, metrics), _merit(arrangement, frame)

    indices = range(len(outlines))
    if n_columns:
        return max(_table_candidates(indices, n_columns), key=rank)
    finalists = heapq.nlargest(N_FINALISTS, dict.fromkeys(_candidates(indices)), key=lambda block: prod(rank(block)))
    return max((variant for block in finalists for variant in _with_other_shares(block)), key=rank)


def _frame_below_banner(room: Room, metrics: Metrics) -> Box:
    return Box(0, 0, room.width, room.height - BANNER_LINES * metrics.line_heights[Font.TITLE])


def _arranged_as(block: Block, outlines: Sequence[Outline], n_columns: int, frame: Box) -> Arrangement:
    aspects = tuple(outline.aspects for outline in outlines)
    omitted = tuple(shared_parts(block, outlines))
    margins = [outline.margins_without(omit) for outline, omit in zip(outlines, omitted, strict=True)]
    return Arrangement(block, n_columns > 0, aspects, omitted, divide_frame(block, frame, aspects, margins))


def roominess(outlines: Sequence[Outline], places: Sequence[Place], room: Room, metrics: Metrics) -> float:
    """Find the least of the charts' sizes, as a fraction of what it needs. It is 1 if no chart is crushed."""
    line = metrics.line_heights[Font.SMALL]
    fractions = [1.0]
    for (aspects, needs, _), (frame, area) in zip(outlines, places, strict=True):
        min_width = max(line * (MIN_FREE_WIDTH if aspects.is_free else MIN_SIDE), needs.plot_width)
        # An axis or a bar that a neighbour shows needs no room in this frame.
        text_room = max(needs.margins.left + area.width + needs.margins.right, frame.width)
        min_height = max(room.min_height, needs.plot_height)
        fractions += [area.height / min_height, area.width / min_width, text_room / needs.frame_width]
    return min(fractions)


def fill_of(places: Sequence[Place], frame: Box) -> float:
    """Measure the share of a frame that plot areas take."""
    return sum(area.width * area.height for _, area in places) / (frame.width * frame.height)


def table_block(indices: Sequence[int], n_columns: int) -> Block:
    """Set charts in rows of `n_columns`. The last row may have fewer."""
    return _in_rows([indices[start : start + n_columns] for start in range(0, len(indices), n_columns)])


def consecutive_groups(indices: Sequence[int], n_groups: int) -> Iterator[list[Sequence[int]]]:
    """Yield each way to cut a sequence into so many groups, starting with those whose first groups are longest."""
    for cuts in reversed(list(combinations(range(1, len(indices)), n_groups - 1))):
        yield [indices[start:end] for start, end in pairwise([0, *cuts, len(indices)])]


def _table_candidates(indices: Sequence[int], n_columns: int) -> Iterator[Block]:
    """Yield a table as it is and, if it is one row that can be halved, folded into two."""
    yield table_block(indices, n_columns)
    if len(indices) == n_columns and n_columns % 2 == 0:
        yield table_block(indices, n_columns // 2)


def _candidates(indices: Sequence[int]) -> Iterator[Block]:
    """Yield arrangements that keep the charts in their order: rows, columns, and the first chart beside rows."""
    for n_columns in range(1, len(indices) + 1):
        if len(indices) % n_columns == 0 or len(indices) > MAX_LINES * MAX_IN_LINE:
            yield table_block(indices, n_columns)
    for groups in _lines(indices):
        yield _in_rows(groups)
        yield _in_columns(groups)
    for groups in _lines(indices[1:]):
        if len(groups[0]) > 1 and len(groups[0]) >= len(groups[-1]):
            yield Block(((indices[0], _in_rows(groups)),), first_width=1 / len(groups[0]))


def _with_other_shares(block: Block) -> Iterator[Block]:
    yield block
    for factor in FIRST_SHARES:
        if len(block.rows) > 1:
            yield block._replace(first_height=factor * block.first_height)
        if len(block.columns) > 1:
            yield block._replace(first_width=factor * block.first_width)


def _lines(indices: Sequence[int]) -> Iterator[list[Sequence[int]]]:
    """Yield the ways to cut charts into two or more lines, of lengths that do not differ much."""
    for n_lines in range(2, MAX_LINES + 1):
        for groups in consecutive_groups(indices, n_lines):
            lengths = [len(group) for group in groups]
            if max(lengths) <= min(MAX_IN_LINE, min(lengths) + 2):
                yield groups


def _in_rows(groups: Sequence[Sequence[int]]) -> Block:
    if len(set(map(len, groups))) == 1:
        return Block(tuple(map(tuple, groups)))
    return Block(tuple((Block((tuple(group),)),) for group in groups))


def _in_columns(groups: Sequence[Sequence[int]]) -> Block:
    if len(set(map(len, groups))) == 1:
        return Block(tuple(zip(*groups, strict=True)))
    return Block((tuple(group[0] if len(group) == 1 else table_block(group, 1) for group in groups),))


def _merit(arrangement: Arrangement, frame: Box) -> float:
    """Score an arrangement by the area of its data, and by how evenly that is divided."""
    block, _, aspects, _, places = arrangement
    useful_areas = [_useful_area(shape, place.plot_area) for shape, place in zip(aspects, places, strict=True)]
    even_fill = len(places) * geometric_mean(useful_areas) / (frame.width * frame.height)
    merit = min(fill_of(places, frame), AMPLE_FILL) + even_fill
    if any(later.frame.top < earlier.frame.top for earlier, later in pairwise(places)):
        merit *= COLUMNS_DISCOUNT
    if block.first_width != block.first_height:
        merit *= UNEVEN_DISCOUNT
    return merit


def _useful_area(aspects: Aspects, area: Box) -> float:
    """Return the size of a plot area, without what a chart of free shape gains little from."""
    if not aspects.is_free:
        return area.width * area.height
    aspect = area.height / area.width
    return area.width * area.height * min(aspect / FLATTEST, TALLEST / aspect, 1)

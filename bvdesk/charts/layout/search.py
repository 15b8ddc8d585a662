"""The search for the arrangement that gives some charts the most room in a frame."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from statistics import geometric_mean
from typing import NamedTuple

from bvdesk.charts.layout.blocks import Block, Place, divide_frame, shared_parts
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import Part
from bvdesk.charts.layout.outline import Outline
from bvdesk.charts.layout.text import Font, Metrics

MAX_LINES = 3  # rows or columns, of an arrangement that is no plain table
MAX_IN_LINE = 4
FIRST_SHARES = (1, 0.7, 1.4, 2)  # that are tried for the first row or column, where each of the others has 1

# A smaller plot area is crushed.
MIN_HEIGHT_SHARE = 0.2  # of the frame's height
TALLEST_FRAME = 0.62  # of its width. A frame that is taller, as a sheet of paper is, may hold more rows
MIN_SIDE = 4.6  # lines of text
MIN_FREE_WIDTH = 8  # lines of text, for a chart of free shape

WANTED_FILL = 0.62  # beyond it, an even division of the room counts for more than a fuller one
# A chart of free shape reads best between these heights, as fractions of its width.
FLATTEST = 0.42
TALLEST = 0.95
COLUMNS_DISCOUNT = 0.96  # rows are read more naturally
UNEVEN_DISCOUNT = 0.99  # so that a tie goes to equal shares


class Room(NamedTuple):
    """The size of the space that charts are arranged in, and the height below which a plot area is crushed."""

    width: float
    height: float
    min_height: float

    @classmethod
    def of(cls, frame: Box, metrics: Metrics) -> "Room":
        """Measure what a frame leaves below one line of legend."""
        line = metrics.line_heights[Font.TITLE]
        share = MIN_HEIGHT_SHARE * min(frame.height, TALLEST_FRAME * frame.width)
        min_height = max(share, MIN_SIDE * metrics.line_heights[Font.SMALL])
        return cls(max(frame.width, line), max(frame.height - line, line), min_height)


class Arrangement(NamedTuple):
    """A block of charts, and how well it suits a frame."""

    block: Block
    omitted: tuple[Part, ...]  # what each chart leaves to a neighbour
    fill: float  # the share of the room that plot areas take
    roominess: float  # the least of the charts' sizes, as fractions of what they need, up to 1
    merit: float

    @property
    def is_crushed(self) -> bool:
        return self.roominess < 1


@lru_cache(maxsize=512)
def arrange(outlines: tuple[Outline, ...], n_columns: int, room: Room, metrics: Metrics) -> Arrangement:
    """Find the best arrangement of charts in some room. With `n_columns`, they form a table."""
    indices = range(len(outlines))
    blocks = [table_block(indices, n_columns)] if n_columns else _candidates(indices)
    arrangements = (_judge(block, outlines, room, metrics) for block in blocks)
    return max(arrangements, key=lambda arrangement: (arrangement.roominess, arrangement.merit))


def table_block(indices: Sequence[int], n_columns: int) -> Block:
    """Set charts in rows of `n_columns`. The last row may have fewer."""
    return _in_rows([indices[start : start + n_columns] for start in range(0, len(indices), n_columns)])


def consecutive_groups(indices: Sequence[int], n_groups: int) -> Iterator[list[Sequence[int]]]:
    """Yield each way to cut a sequence into so many groups, starting with those whose first groups are longest."""
    for cuts in reversed(list(combinations(range(1, len(indices)), n_groups - 1))):
        yield [indices[start:end] for start, end in pairwise([0, *cuts, len(indices)])]


def _candidates(indices: Sequence[int]) -> Iterator[Block]:
    """Yield arrangements that keep the charts in their order: rows, columns, and the first chart beside rows."""
    for n_columns in range(1, len(indices) + 1):
        if len(indices) % n_columns == 0 or len(indices) > MAX_LINES * MAX_IN_LINE:
            yield table_block(indices, n_columns)
    for share in FIRST_SHARES:
        for groups in _lines(indices):
            yield _in_rows(groups)._replace(first_height=share)
            if len(set(map(len, groups))) > 1 or len(groups[0]) == 1:  # a table is read by rows
                yield _in_columns(groups)._replace(first_width=share)
        for groups in _lines(indices[1:]):
            if len(groups[0]) > 1 and len(groups[0]) >= len(groups[-1]):
                yield Block(((indices[0], _in_rows(groups)),), first_width=share / 2)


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
    return Block((tuple(group[0] if len(group) == 1 else table_block(group, 1) for group in groups),))


def _judge(block: Block, outlines: Sequence[Outline], room: Room, metrics: Metrics) -> Arrangement:
    """Place the charts with their usual margins. Merit grows with the area of the data, and with its even division."""
    omitted = shared_parts(block, outlines)
    margins = [outline.margins_without(omit) for outline, omit in zip(outlines, omitted, strict=True)]
    frame = Box(0, 0, room.width, room.height)
    places = divide_frame(block, frame, [outline.aspects for outline in outlines], margins)
    pairs = list(zip(outlines, places, strict=True))
    useful_areas = [_useful_area(outline, place.plot_area) for outline, place in pairs]
    whole_area = room.width * room.height
    fill = sum(area.width * area.height for _, area in places) / whole_area
    merit = min(fill, WANTED_FILL) + len(places) * geometric_mean(useful_areas) / whole_area
    if len(block.rows) == 1 and any(isinstance(cell, Block) for cell in block.rows[0]):
        merit *= COLUMNS_DISCOUNT
    if block.first_width != block.first_height:
        merit *= UNEVEN_DISCOUNT
    roominess = min(_roominess(outline, place, room, metrics) for outline, place in pairs)
    return Arrangement(block, tuple(omitted), fill, roominess, merit)


def _useful_area(outline: Outline, area: Box) -> float:
    """Return the size of a plot area, without what a chart of free shape gains little from."""
    if not outline.aspects.is_free:
        return area.width * area.height
    aspect = area.height / area.width
    return area.width * area.height * min(aspect / FLATTEST, TALLEST / aspect, 1)


def _roominess(outline: Outline, place: Place, room: Room, metrics: Metrics) -> float:
    line = metrics.line_heights[Font.SMALL]
    area = place.plot_area
    min_width = line * (MIN_FREE_WIDTH if outline.aspects.is_free else MIN_SIDE)
    # An axis or a bar that a neighbour shows needs no room in this frame.
    needs = outline.needs
    text_room = max(needs.margins.left + area.width + needs.margins.right, place.frame.width)
    min_height = max(room.min_height, needs.plot_height)
    return min(area.height / min_height, area.width / min_width, text_room / needs.frame_width, 1)

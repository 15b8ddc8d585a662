"""The place of a canvas that is painted on. It has one of its own, and holds still while other charts come and go."""

from collections.abc import Sequence
from typing import NamedTuple

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.outline import is_canvas, outlines_of
from bvdesk.charts.layout.search import Room
from bvdesk.charts.layout.text import Font, Metrics

# The canvas's share of the frame's longer side.
SHARE_OF_THREE = 0.35  # which leaves as much to its fit, and the rest to the error curves
SHARE_OF_TWO = 0.46  # the fit has a colour bar as well
LENGTH_FOR_THREE = 64  # lines of text
MIN_HEIGHT_BESIDE = 0.6  # of the canvas's height. A lower plot beside it looks like a stamp


class BrushSplit(NamedTuple):
    """A frame, divided between a square canvas and the other charts."""

    canvas: Box
    side: float  # of the canvas's plot area
    beside: Box
    room_beside: Room

    def fill_beside(self, fill: float) -> float:
        """Find the share of their room that the other charts must take, for the whole frame to be so full."""
        own = self.canvas.width * self.canvas.height
        others = self.room_beside.width * self.room_beside.height
        return (fill * (own + others) - self.side**2) / others


def starts_with_brush(charts: Sequence[Chart], metrics: Metrics) -> bool:
    return metrics.is_screen and len(charts) > 1 and is_canvas(charts[0]) and charts[0].equal_aspect


def split_for_brush(canvas: Chart, frame: Box, metrics: Metrics) -> BrushSplit:
    """Put the canvas at the left of a wide frame, or at the top of a tall one."""
    left, top, right, bottom = outlines_of([canvas], metrics)[0].needs.margins
    longer_side = max(frame.width, frame.height)
    holds_three = longer_side >= LENGTH_FOR_THREE * metrics.line_heights[Font.SMALL]
    length = longer_side * (SHARE_OF_THREE if holds_three else SHARE_OF_TWO)
    if frame.width >= frame.height:
        own = frame._replace(width=round(min(length, frame.height - top - bottom + left + right)))
        beside = frame._replace(left=own.right, width=frame.width - own.width)
    else:
        own = frame._replace(height=round(min(length, frame.width - left - right + top + bottom)))
        beside = frame._replace(top=own.bottom, height=frame.height - own.height)
    side = max(min(own.width - left - right, own.height - top - bottom), 0)
    min_height = max(Room.of(frame, metrics).min_height, MIN_HEIGHT_BESIDE * side)
    return BrushSplit(own, side, beside, Room.of(beside, metrics)._replace(min_height=min_height))

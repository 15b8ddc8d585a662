"""Rectangles, and positions within them."""

from typing import NamedTuple

from bvdesk.charts.axis import Axis
from bvdesk.core.samples import Array


class Box(NamedTuple):
    """An upright rectangle."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre_x(self) -> float:
        return self.left + self.width / 2

    @property
    def centre_y(self) -> float:
        return self.top + self.height / 2


def largest_box(room: Box, aspect: float) -> Box:
    """Centre in `room` the largest box whose height over its width is `aspect`."""
    width = min(room.width, room.height / aspect)
    height = width * aspect
    return Box(room.centre_x - width / 2, room.centre_y - height / 2, width, height)


def to_position(axis: Axis, values: object, start: float, end: float) -> Array:
    """Find where values lie on an axis whose low end is drawn at `start`, and whose high end is at `end`."""
    low, high = axis.transform([axis.low, axis.high])
    return start + (end - start) * (axis.transform(values) - low) / (high - low)

"""What the pointer does on a chart that can be touched."""

from dataclasses import dataclass
from enum import Enum, auto

from bvdesk.charts.chart import Handles


class Phase(Enum):
    """The part of a gesture that a touch is."""

    PRESS = auto()
    DRAG = auto()
    RELEASE = auto()  # of a drag
    CLICK = auto()  # a release without a drag
    REMOVE = auto()  # a double click or a right click on a handle


@dataclass(frozen=True)
class Touch:
    """One event of the pointer, in the chart's own coordinates."""

    phase: Phase
    handles: Handles
    handle: int | None  # the index of the knot or point that was taken hold of
    x: float
    y: float
    height: float  # of the chart, in the units of y

    @property
    def number(self) -> int | None:  # OBSOLETE: use handle
        return self.handle

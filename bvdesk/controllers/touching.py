"""Turning what the pointer does on a chart into edits."""

import sys
from collections.abc import Callable
from enum import Enum
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from bvdesk.charts.view import can_be_touched
from bvdesk.controllers.session import Session
from bvdesk.core.errors import InputError
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.curve.truths import Knots
from bvdesk.datasets.geometry import Plane
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.document import Scene, touches
from bvdesk.document.touches import Point
from bvdesk.gui.canvas.grip import Phase, Touch
from bvdesk.gui.jobs import explained

SLOW_TO_LOAD = "scipy.interpolate"


class Brush(Enum):
    """The values of the first two are their classes."""

    FIRST = 0
    SECOND = 1
    ERASER = 2


class Touching(QObject):
    refused = Signal(str)
    brush_taken = Signal()
    lifted = Signal()  # the pointer has let go

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.brush = Brush.FIRST
        self.is_down = False
        self._stroke: list[Point] = []  # so far; of a brush, its dabs
        self._under: Knots = ()  # the sketch before the stroke

    def take_brush(self, brush: Brush) -> None:
        self.brush = brush
        self.brush_taken.emit()

    def prepare(self) -> None:
        """Load what a first stroke would otherwise wait for, while the pointer's path was lost."""
        if SLOW_TO_LOAD not in sys.modules and not self._session.jobs.busy_with(SLOW_TO_LOAD):
            self._session.jobs.call(
                SLOW_TO_LOAD, partial(import_module, SLOW_TO_LOAD), lambda _: None, self.refused.emit
            )

    def take(self, touch: Touch) -> None:
        """A chart may be of an earlier dataset for a moment, and then means nothing."""
        scene = self._session.workspace.scene
        dataset, subject = scene.series.dataset, touch.handles.subject
        self.is_down = touch.phase in (Phase.PRESS, Phase.DRAG)
        if subject == "knots" and isinstance(dataset, Curve):
            self._sketch(touch, dataset)
        elif subject == "dabs" and isinstance(dataset, PaintedPlane):
            self._paint(touch, dataset)
        elif subject == "points" and can_be_touched(dataset) and not scene.stale:
            self._change_points(touch, has_classes=dataset.geometry is Plane)
        if not self.is_down:
            self.lifted.emit()

    def _sketch(self, touch: Touch, curve: Curve) -> None:
        if touch.phase is Phase.PRESS:
            self._stroke, self._under = [(touch.x, touch.y)], curve.as_knots
        elif touch.phase is Phase.DRAG and touch.number is None:
            self._stroke.append((touch.x, touch.y))
            self._edit("sketch the curve", touches.draw_stroke, self._under, self._stroke, touch.height)
        elif touch.phase is Phase.DRAG and curve.knots:
            self._edit("move a knot", touches.move_knot, touch.number, touch.x, touch.y)
        elif touch.phase is Phase.CLICK and touch.number is None and curve.knots:
            self._edit("add a knot", touches.add_knot, touch.x, touch.y)
        elif touch.phase is Phase.REMOVE:
            self._edit("remove a knot", touches.remove_knot, touch.number)

    def _paint(self, touch: Touch, plane: PaintedPlane) -> None:
        if touch.phase is Phase.PRESS:
            places = self._stroke = [(touch.x, touch.y)]
        elif touch.phase is Phase.DRAG and (
            places := touches.dabs_between(self._stroke[-1], (touch.x, touch.y), plane.spread)
        ):
            self._stroke += places
        else:
            return
        if self.brush is Brush.ERASER:
            self._edit("erase", touches.erase, places)
        else:
            self._edit("paint", touches.paint, places, self.brush.value)

    def _change_points(self, touch: Touch, has_classes: bool) -> None:
        is_click = touch.phase is Phase.CLICK and touch.handles.everywhere
        erases = has_classes and self.brush is Brush.ERASER
        if touch.number is None:
            if is_click and not erases:
                self._edit("add a point", touches.add_point, touch.x, touch.y, self.brush.value if has_classes else 0)
        elif touch.phase is Phase.DRAG:
            self._edit("move a point", touches.move_point, touch.number, touch.x, touch.y)
        elif touch.phase is Phase.REMOVE or (is_click and erases):
            self._edit("delete a point", touches.remove_point, touch.number)

    def _edit(self, text: str, change: Callable[..., Scene], *arguments: object) -> None:
        try:
            self._session.touch(text, change, *arguments)
        except InputError as error:
            self.refused.emit(explained(error))

"""What can be touched, as rows of numbers, for those who would rather type."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bvdesk.charts.builders.touched import TouchedSet
from bvdesk.charts.view import Focus, can_be_touched
from bvdesk.core.errors import SettingError
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.document import touches
from bvdesk.document.edits import set_dataset
from bvdesk.document.scenes import Scene

Row = tuple[float, ...]


@dataclass(frozen=True)
class Listing:
    title: str
    noun: str  # for one row
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    # The edit that puts a row in a place. A place past the end adds it, and None for the row removes what is there.
    put: Callable[[Scene, int, Row | None], Scene]


def listings(scene: Scene) -> list[Listing]:
    dataset, found = scene.series.dataset, []
    if isinstance(dataset, Curve):
        knots = dataset.as_knots
        found.append(Listing("The truth's knots", "knot", ("x", "y"), knots, partial(_put_in_setting, "knots", knots)))
    if isinstance(dataset, PaintedPlane):
        dabs = dataset.all_dabs
        found.append(
            Listing("The truth's dabs", "dab", ("x", "y", "class"), dabs, partial(_put_in_setting, "dabs", dabs))
        )
    if can_be_touched(dataset) and scene.result and not scene.stale:
        touched = TouchedSet.of(Focus(scene.result, scene.view))
        columns = ("x", "y", "class")[: 3 if dataset.domain.classes else 2]
        rows = tuple(map(tuple, touched.points[:, : len(columns)].tolist()))
        found.append(Listing("The training set in view", "point", columns, rows, partial(_put_point, touched)))
    return found


def _put_in_setting(name: str, rows: tuple[Row, ...], scene: Scene, place: int, row: Row | None) -> Scene:
    return set_dataset(scene, name, [*rows[:place], *([row] if row else []), *rows[place + 1 :]])


def _put_point(touched: TouchedSet, scene: Scene, place: int, row: Row | None) -> Scene:
    """A point that changes its class is another point."""
    number = int(touched.numbers[place]) if place < len(touched.numbers) else None
    if row is None:
        return scene if number is None else touches.remove_point(scene, number)
    x, y, label = (*row, 0)[:3]
    if label not in (0, 1):
        raise SettingError("class", "must be 0 or 1.")
    if number is not None and label == touched.points[place, 2]:
        return touches.move_point(scene, number, x, y)
    return touches.add_point(scene if number is None else touches.remove_point(scene, number), x, y, int(label))

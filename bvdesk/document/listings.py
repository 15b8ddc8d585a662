"""Knots, dabs and training points as tables of numbers, for those who would rather type than drag."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bvdesk.charts.builders.training_set import EditedSet
from bvdesk.charts.focus import Focus
from bvdesk.charts.view import has_editable_points
from bvdesk.core.errors import SettingError
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.document import touches
from bvdesk.document.edits import set_dataset
from bvdesk.document.scenes import Scene

Row = tuple[float, ...]


@dataclass(frozen=True)
class Listing:
    """One such table, with the edit that changes a row of it."""

    title: str
    noun: str  # for one row
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    # The edit that puts a row at an index. An index past the end adds it, and None for the row removes what is there.
    put: Callable[[Scene, int, Row | None], Scene]


def listings(scene: Scene) -> list[Listing]:
    """List the tables that the scene's dataset has."""
    dataset = scene.series.dataset
    tables = []
    if isinstance(dataset, Curve):
        knots = dataset.as_knots
        tables.append(Listing("The truth's knots", "knot", ("x", "y"), knots, partial(_put_in_setting, "knots", knots)))
    if isinstance(dataset, PaintedPlane):
        dabs = dataset.all_dabs
        tables.append(
            Listing("The truth's dabs", "dab", ("x", "y", "class"), dabs, partial(_put_in_setting, "dabs", dabs))
        )
    if has_editable_points(dataset) and scene.result and not scene.stale:
        edited_set = EditedSet.of(Focus(scene.result, scene.view))
        columns = ("x", "y", "class") if dataset.domain.classes else ("x", "y")
        rows = tuple(map(tuple, edited_set.points[:, : len(columns)].tolist()))
        tables.append(Listing("The training set in view", "point", columns, rows, partial(_put_point, edited_set)))
    return tables


def _put_in_setting(name: str, rows: tuple[Row, ...], scene: Scene, index: int, row: Row | None) -> Scene:
    replacement = [row] if row else []
    return set_dataset(scene, name, [*rows[:index], *replacement, *rows[index + 1 :]])


def _put_point(edited_set: EditedSet, scene: Scene, index: int, row: Row | None) -> Scene:
    """Move, add or remove a training point. One whose class changes is removed, and added as a new point."""
    point = int(edited_set.numbers[index]) if index < len(edited_set.numbers) else None
    if row is None:
        return scene if point is None else touches.remove_point(scene, point)
    x, y, label = (*row, 0)[:3]
    if label not in (0, 1):
        raise SettingError("class", "must be 0 or 1.")
    if point is not None and label == edited_set.points[index, 2]:
        return touches.move_point(scene, point, x, y)
    if point is not None:
        scene = touches.remove_point(scene, point)
    return touches.add_point(scene, x, y, int(label))

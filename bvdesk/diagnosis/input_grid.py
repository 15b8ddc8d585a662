"""Where the fits to a table of one or two inputs are drawn."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.frame import Frame
from bvdesk.tables.outline import Outline

# Points along each input. The grids hold whole blocks of 32, so rows that are asked after them keep their rounding.
LENGTHS = {1: 320, 2: 48}
MOST_CATEGORIES = 30

_grids: WeakKeyDictionary[Frame, "InputGrid | None"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class InputGrid:
    """The centres of equal cells. A category takes up the stretch within a half of its number."""

    ranges: tuple[tuple[float, float], ...]  # of each input
    centres: tuple[Array, ...]  # along each input
    points: Array  # (grid points, inputs), as the frame holds inputs; the first input changes fastest


def input_grid(frame: Frame) -> InputGrid | None:
    """None if the table cannot be drawn."""
    if isinstance(frame, Outline):
        return None
    if frame not in _grids:
        can_be_drawn = len(frame.names) in LENGTHS and max(frame.categories) <= MOST_CATEGORIES
        _grids[frame] = _grid(frame) if can_be_drawn and not frame.hides_inputs else None
    return _grids[frame]


def _grid(frame: Frame) -> InputGrid:
    length = LENGTHS[len(frame.names)]
    ranges = tuple(_range(values, count) for values, count in zip(frame.inputs.T, frame.categories, strict=True))
    centres = tuple(low + (high - low) * (np.arange(length) + 0.5) / length for low, high in ranges)
    asked = [along.round() if count else along for along, count in zip(centres, frame.categories, strict=True)]
    return InputGrid(ranges, centres, np.column_stack([each.ravel() for each in np.meshgrid(*asked)]))


def _range(values: Array, categories: int) -> tuple[float, float]:
    if categories:
        return -0.5, categories - 0.5
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = 0.02 * (high - low) or 0.5
    return low - margin, high + margin

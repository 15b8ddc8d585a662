"""Where the fits to a table of one or two inputs are drawn."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.frame import Frame, Outline

# By the number of inputs. The grids hold whole blocks of 32, so rows that are predicted after them keep their rounding.
POINTS_PER_AXIS = {1: 320, 2: 48}
MAX_DRAWN_CATEGORIES = 30
MARGIN = 0.02  # of an input's range, on each side

_grids: WeakKeyDictionary[Frame, "InputGrid | None"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class InputGrid:
    """The centres of equal cells. A category takes up the stretch within a half of its number."""

    ranges: tuple[tuple[float, float], ...]  # of each input
    centres: tuple[Array, ...]  # along each input
    points: Array  # (grid points, inputs), as the frame holds inputs; the first input changes fastest


def input_grid(frame: Frame) -> InputGrid | None:
    """The grid on which a table's fits are drawn. None if they cannot be."""
    if isinstance(frame, Outline):
        return None
    if frame not in _grids:
        can_be_drawn = len(frame.names) in POINTS_PER_AXIS and max(frame.categories) <= MAX_DRAWN_CATEGORIES
        _grids[frame] = _make_grid(frame) if can_be_drawn and not frame.has_unreadable_inputs else None
    return _grids[frame]


def _make_grid(frame: Frame) -> InputGrid:
    length = POINTS_PER_AXIS[len(frame.names)]
    ranges = tuple(_range(values, count) for values, count in zip(frame.inputs.T, frame.categories, strict=True))
    centres = tuple(low + (high - low) * (np.arange(length) + 0.5) / length for low, high in ranges)
    axes = [axis.round() if count else axis for axis, count in zip(centres, frame.categories, strict=True)]
    return InputGrid(ranges, centres, np.column_stack([coordinates.ravel() for coordinates in np.meshgrid(*axes)]))


def _range(values: Array, categories: int) -> tuple[float, float]:
    if categories:
        return -0.5, categories - 0.5
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    margin = MARGIN * (high - low) or 0.5
    return low - margin, high + margin

"""Where a dataset's evaluation points lie: what charts need to draw values at them."""

from dataclasses import dataclass

from bvdesk.core.samples import Array


@dataclass(frozen=True, eq=False)
class Plane:
    """The centres of a grid's cells, row by row from the bottom."""

    extent: Array  # (4,): left, right, bottom, top
    shape: Array  # (2,): rows, columns
    boundary: Array  # (2, n): x and y along the true boundary between the classes; NaN breaks it
    weights: Array | None = None  # (points,): the share of the data that falls in each cell, where that differs


@dataclass(frozen=True, eq=False)
class Interval:
    """Places along one input. A density in several dimensions has further points after these, off the line."""

    x: Array
    dense_x: Array | None = None  # ascending; where fits are drawn, if `x` alone would not show their shape
    dense_truth: Array | None = None


@dataclass(frozen=True, eq=False)
class Images:
    """Test digits."""

    images: Array  # (points, pixels), as the learners see them
    clean: Array  # the same, before any pixel was flipped
    labels: Array  # (points,)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a table."""

    numbers: Array  # (points,), as a spreadsheet shows them


Geometry = Plane | Interval | Images | Rows

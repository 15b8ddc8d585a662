"""Typeset formulas, and putting them side by side and into grids. Lengths are in units of the font size."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from matplotlib.path import Path

AXIS_HEIGHT = 0.31  # of a minus sign above the baseline
MIN_ROW_ASCENT = 0.8
MIN_ROW_DESCENT = 0.2
ROW_GAP = 0.3
DELIMITER_GAP = 0.15
BRACE_THICKNESS = 0.18  # as a share of its height
_SHARE_OF_ROOM_BEFORE = {"l": 0, "c": 0.5, "r": 1}


class Shape(NamedTuple):
    """The part of a formula that has one colour. `ink` is None for that of the words around it."""

    ink: str | None
    path: "Path"  # to be filled by the non-zero winding rule


@dataclass(frozen=True, eq=False)
class Outline:
    """A typeset formula. The origin is the left end of its baseline, and y points down."""

    shapes: tuple[Shape, ...]
    width: float
    ascent: float
    descent: float

    def transformed(self, x_scale: float = 1, y_scale: float = 1, x: float = 0, y: float = 0) -> "Outline":
        """Scale the outline, and then move it to the right and down."""
        from matplotlib.transforms import Affine2D

        transform = Affine2D().scale(x_scale, y_scale).translate(x, y)
        shapes = tuple(Shape(ink, path.transformed(transform)) for ink, path in self.shapes)
        return Outline(shapes, x_scale * self.width + x, y_scale * self.ascent - y, y_scale * self.descent + y)

    def stretched_to(self, other: "Outline") -> "Outline":
        """Make a delimiter reach from the top of another outline to its bottom."""
        extents = self.shapes[0].path.get_extents()
        ascent = max(other.ascent, MIN_ROW_ASCENT)
        descent = max(other.descent, MIN_ROW_DESCENT)
        y_scale = (ascent + descent) / extents.height
        stretched = self.transformed(y_scale=y_scale, y=descent - y_scale * extents.y1)
        return Outline(stretched.shapes, extents.x1 + DELIMITER_GAP, ascent, descent)


def blank(width: float = 0) -> Outline:
    return Outline((), width, 0, 0)


def horizontal_brace(left: float, width: float, ends: float, tip: float) -> "Path":
    """Draw a brace whose two ends are at the height `ends`, and whose point is at the height `tip`, in any unit."""
    from matplotlib.path import Path

    middle = (ends + tip) / 2
    bend = min(0.6 * abs(tip - ends), width / 4)
    half = width / 2

    def edge(y: float) -> list[tuple[float, float]]:
        """List the ends and control points of six quadratic curves, whose straight parts are at the height `y`."""
        first_half = [(0, ends), (0, y), (bend, y), (half / 2, y), (half - bend, y), (half, y)]
        return [*first_half, (half, tip), *((width - x, height) for x, height in reversed(first_half))]

    thickness = BRACE_THICKNESS * (tip - ends)
    vertices = [*edge(middle - thickness / 2), *edge(middle + thickness / 2)[-2::-1], (0, ends)]
    codes = [Path.MOVETO, *[Path.CURVE3] * (len(vertices) - 2), Path.CLOSEPOLY]
    return Path(np.add(vertices, (left, 0)), codes)


def merge_shapes(shapes: Iterable[Shape]) -> tuple[Shape, ...]:
    """Make one shape of those that have the same ink."""
    from matplotlib.path import Path

    paths = defaultdict(list)
    for ink, path in shapes:
        paths[ink].append(path)
    return tuple(Shape(ink, Path.make_compound_path(*parts)) for ink, parts in paths.items())


def side_by_side(outlines: Sequence[Outline]) -> Outline:
    lefts = accumulate((outline.width for outline in outlines), initial=0.0)
    return _overlay([blank(), *(outline.transformed(x=left) for outline, left in zip(outlines, lefts, strict=False))])


def tabulate(rows: Sequence[Sequence[Outline]], alignments: str, column_gaps: Sequence[float]) -> Outline:
    """Put cells into rows and columns. Several rows are centred on the height of a minus sign."""
    widths = [max(cell.width for cell in column) for column in zip_longest(*rows, fillvalue=blank())]
    lines = []
    for row in rows:
        cells = []
        left = 0.0
        for cell, width, alignment, gap in zip(row, widths, cycle(alignments), cycle(column_gaps), strict=False):
            cells.append(cell.transformed(x=left + _SHARE_OF_ROOM_BEFORE[alignment] * (width - cell.width)))
            left += width + gap
        lines.append(_overlay(cells))
    return lines[0] if len(lines) == 1 else _stack(lines)


def _stack(lines: Sequence[Outline]) -> Outline:
    moved = []
    top = 0.0
    for line in lines:
        baseline = top + max(line.ascent, MIN_ROW_ASCENT)
        moved.append(line.transformed(y=baseline))
        top = baseline + max(line.descent, MIN_ROW_DESCENT) + ROW_GAP
    height = top - ROW_GAP
    return _overlay([Outline((), 0, 0, height), *moved]).transformed(y=-height / 2 - AXIS_HEIGHT)


def _overlay(outlines: Sequence[Outline]) -> Outline:
    return Outline(
        merge_shapes(shape for outline in outlines for shape in outline.shapes),
        width=max(outline.width for outline in outlines),
        ascent=max(outline.ascent for outline in outlines),
        descent=max(outline.descent for outline in outlines),
    )

"""Grouping a row of marks into digits, and reading them as a whole number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.recogniser import Recogniser, Recognition
from bvdesk.recognition.segmentation import Writing

Role = Literal["digit", "part", "dirt", "stray"]

MAX_DIGITS = 20
MAX_GAP_POINTS = 300  # of each group, from which a gap is measured
ROW_SLANT_LIMITS = (-0.6, 0.3)  # to the right for each unit down; handwriting mostly leans forward

# Lengths, here and below, are shares of the height of the tallest digit.
TOUCHING_GAP = 0.025
NEAR_GAP = 0.3
SPECK_SIZE = 0.05
FLAT_HEIGHT = 0.2
SHORT_HEIGHT = 0.5

# Marks above one another.
TALL_QUANTILE = 0.9  # of the marks' heights, which stands for the tallest digit's before there are digits
MIN_ROW_HEIGHT = 0.6  # of a mark that can show a second row
CLEAR_ROW_GAP = 0.25
SLIGHT_ROW_GAP = 0.08
MIN_STACKED_OVERLAP = 0.6  # of the narrower mark's width
STACKED_TOLERANCE = 0.01  # for upright strokes, which have no width

# Short marks. A level is 0 at the top of the nearest digit, and 1 at its bottom.
MAX_ALONE_OVERLAP = 0.3  # of its own width, which it shares with any digit
FLAT_ASPECT = 2  # its width over its height
UNDERLINE_ASPECT = 3
MIN_SMALL_DIGIT_HEIGHT = 0.3
SMALL_DIGIT_LEVELS = (0.35, 0.85)
LEADING_SHARE = 0.3  # of a digit's width; a mark that starts further left is before it
MAX_POINT_SIZE = 0.35  # of a decimal point or a comma
MIN_POINT_GAP = 0.12  # if it lies under a digit
POINT_LEVELS = (0.75, 1.3)
MIN_MINUS_SIZE = 0.2
MINUS_LEVELS = (0.3, 0.75)
LARGE_PART_HEIGHT = 0.4  # from which a part may lie as far from its digit as a flat one
MAX_DIRT_SIZE = 0.18
MAX_DIRT_LEVEL = 0.2  # between two digits

# Reading two neighbours as one digit. The leeway is the factor by which that may cost more than reading them apart.
MAX_DIGIT_WIDTH = 1.5
GOOD_COST = 1.6  # beyond this cost there is no leeway
BASE_LEEWAY = 0.8
UNEVEN_LEEWAY = 3.5  # for each height by which their tops and bottoms differ
CLOSE_LEEWAY = 0.4
CLOSE_GAP = 0.1

# A slash, which would otherwise be read as a 1.
MIN_SLASH_HEIGHT = 1.1  # times that of its neighbours
MIN_SLASH_SLANT = 0.2  # beyond theirs


@dataclass(frozen=True)
class PlacedDigit:
    """One digit of a number, and where it was written."""

    box: tuple[float, float, float, float]  # left, top, right, bottom
    recognition: Recognition


@dataclass(frozen=True)
class Number:
    """What a writing was read as. It is claimed only if there is no objection."""

    digits: tuple[PlacedDigit, ...] = ()  # from left to right
    objection: Objection | None = None

    @property
    def text(self) -> str:
        return "?" if self.objection else "".join(str(digit.recognition.digit) for digit in self.digits)

    @property
    def cost(self) -> float:
        """The cost of the worst digit."""
        return np.inf if self.objection else max(digit.recognition.cost for digit in self.digits)


class _Group:
    """Marks that belong to one digit. Its left and right are measured with the row's slant taken away."""

    def __init__(self, indices: tuple[int, ...], points: Array, row_slant: float) -> None:
        self.indices = indices  # of the marks, in their writing
        self.points = points
        self.row_slant = row_slant
        upright_x = points[:, 0] - row_slant * points[:, 1]
        self.left = float(upright_x.min())
        self.right = float(upright_x.max())
        self.top = float(points[:, 1].min())
        self.bottom = float(points[:, 1].max())
        self.width = self.right - self.left
        self.height = self.bottom - self.top

    def __add__(self, other: "_Group") -> "_Group":
        return _Group(self.indices + other.indices, np.vstack([self.points, other.points]), self.row_slant)

    @property
    def box(self) -> tuple[float, float, float, float]:
        return (*self.points.min(axis=0), *self.points.max(axis=0))

    def gap_to(self, other: "_Group") -> float:
        """Return the least distance between the two groups."""
        samples = [points[:: 1 + len(points) // MAX_GAP_POINTS] for points in (self.points, other.points)]
        return float(scipy.spatial.distance.cdist(*samples).min())

    def x_overlap(self, other: "_Group") -> float:
        """Return the width that the two groups share. It is negative if they are apart."""
        return min(self.right, other.right) - max(self.left, other.left)

    def y_gap(self, other: "_Group") -> float:
        """Return how far one group lies above the other. It is negative if they share some height."""
        return max(self.top, other.top) - min(self.bottom, other.bottom)


def read_number(recogniser: Recogniser, *writings: Writing) -> Number:
    """Read each of the writings, and return the best. A number is claimed only if its digits account for every mark."""
    return min((_read_writing(recogniser, writing) for writing in writings), key=lambda number: number.cost)


def _read_writing(recogniser: Recogniser, writing: Writing) -> Number:
    if writing.objection:
        return Number(objection=writing.objection)
    groups = _make_groups(writing.marks)
    if _has_several_rows(groups):
        return Number(objection=Objection.SEVERAL_ROWS)
    groups, has_stray_mark = _assign_short_marks(_merge_touching(groups))
    if len(groups) > MAX_DIGITS:
        return Number(objection=Objection.CROWDED)
    recognitions = _recognise_groups(recogniser, writing, groups)
    digits = tuple(PlacedDigit(group.box, recognition) for group, recognition in recognitions.items())
    return Number(digits, _find_objection(recognitions, has_stray_mark))


def _make_groups(marks: Sequence[Array]) -> list[_Group]:
    """Make a group of each mark."""
    height = max(np.ptp(mark[:, 1]) for mark in marks)
    slants = [_slant(mark) for mark in marks if np.ptp(mark[:, 1]) > SHORT_HEIGHT * height]
    row_slant = np.clip(np.median(slants or 0), *ROW_SLANT_LIMITS)
    return [_Group((index,), mark, row_slant) for index, mark in enumerate(marks)]


def _slant(points: Array) -> float:
    """Return how far the points move to the right for each unit down."""
    x, y = (points - points.mean(axis=0)).T
    return float(x @ y / (y @ y))


def _has_several_rows(marks: Sequence[_Group]) -> bool:
    """Say whether a tall mark stands well above another, or several stand just above others. One pair may be an 8."""
    height = np.quantile([mark.height for mark in marks], TALL_QUANTILE)
    pairs = combinations((mark for mark in marks if mark.height > MIN_ROW_HEIGHT * height), 2)
    gaps = np.array([one.y_gap(other) for one, other in pairs if one.x_overlap(other) > -SPECK_SIZE * height])
    return bool((gaps > CLEAR_ROW_GAP * height).any() or (gaps > SLIGHT_ROW_GAP * height).sum() > 1)


def _merge_touching(groups: list[_Group]) -> list[_Group]:
    """Merge the groups that touch or lie above one another. A flat one may overhang the next digit, so it joins nothing."""
    height = max(group.height for group in groups)
    is_linked = np.eye(len(groups), dtype=bool)
    for (i, one), (j, other) in combinations(enumerate(groups), 2):
        overlap = one.x_overlap(other)
        if overlap > -TOUCHING_GAP * height and min(one.height, other.height) > FLAT_HEIGHT * height:
            is_stacked = overlap > MIN_STACKED_OVERLAP * min(one.width, other.width) - STACKED_TOLERANCE * height
            is_linked[i, j] = is_stacked or one.gap_to(other) < TOUCHING_GAP * height
    n_components, components = scipy.sparse.csgraph.connected_components(is_linked)
    merged = []
    for component in range(n_components):
        first, *others = (groups[index] for index in np.flatnonzero(components == component))
        merged.append(sum(others, first))
    return merged


def _assign_short_marks(groups: list[_Group]) -> tuple[list[_Group], bool]:
    """Let each short mark join a digit or become one. Return the digits from left to right, and whether a mark is left over."""
    height = max(group.height for group in groups)
    digits = [group for group in groups if group.height >= SHORT_HEIGHT * height]
    short_marks = [group for group in groups if group.height < SHORT_HEIGHT * height]
    has_stray_mark = False
    for short in sorted(short_marks, key=lambda group: -group.height):
        nearest = min(digits, key=short.gap_to)
        role = _choose_role(short, nearest, digits, height)
        if role == "digit":
            digits.append(short)
        elif role == "part":
            digits[digits.index(nearest)] = nearest + short
        elif role == "stray":
            has_stray_mark = True
    return sorted(digits, key=lambda digit: digit.left + digit.right), has_stray_mark


def _choose_role(short: _Group, nearest: _Group, digits: list[_Group], height: float) -> Role:
    """Decide whether a short mark is a small digit, a part of the nearest digit, dirt or an underline, or a stray."""
    gap = short.gap_to(nearest) / height
    size = max(short.width, short.height) / height
    level = ((short.top + short.bottom) / 2 - nearest.top) / nearest.height
    stands_alone = (
        max(map(short.x_overlap, digits)) < MAX_ALONE_OVERLAP * short.width + 1e-9 * height
    )  # a dot has no width
    is_flat = short.width > FLAT_ASPECT * short.height
    is_before_digit = any(short.left < digit.left + LEADING_SHARE * digit.width for digit in digits)
    is_between_digits = is_before_digit and any(digit.right < short.right for digit in digits)

    def is_at(levels: tuple[float, float]) -> bool:
        return levels[0] < level < levels[1]

    if stands_alone and not is_flat and short.height > MIN_SMALL_DIGIT_HEIGHT * height and is_at(SMALL_DIGIT_LEVELS):
        return "digit"

    is_placed_like_point = is_before_digit if stands_alone else (is_between_digits and gap > MIN_POINT_GAP)
    is_point = is_placed_like_point and size < MAX_POINT_SIZE and is_at(POINT_LEVELS)
    is_minus = stands_alone and is_flat and size > MIN_MINUS_SIZE and is_at(MINUS_LEVELS)
    is_detached = gap > (2 if is_between_digits else 3) * TOUCHING_GAP
    if (is_point or is_minus) and is_detached:
        return "stray"

    is_underline = short.width > UNDERLINE_ASPECT * short.height and level > 1 and gap > 2 * TOUCHING_GAP
    if size < SPECK_SIZE or is_underline:
        return "dirt"

    max_gap = NEAR_GAP if is_flat or short.height > LARGE_PART_HEIGHT * height else NEAR_GAP / 2
    if not stands_alone or gap < max_gap:
        return "part"
    return "stray" if size > MAX_DIRT_SIZE or (is_between_digits and level > MAX_DIRT_LEVEL) else "dirt"


def _recognise_groups(recogniser: Recogniser, writing: Writing, groups: list[_Group]) -> dict[_Group, Recognition]:
    """Recognise each digit, from left to right. Close neighbours become one digit if they read about as well so."""

    def recognise(group: _Group) -> Recognition:
        checkpoint()
        return recogniser.read(writing.drawing_of(group.indices))

    height = max(group.height for group in groups)
    previous = groups[0]
    recognitions = {previous: recognise(previous)}
    for group in groups[1:]:
        recognitions[group] = recognise(group)
        joined = previous + group
        if joined.width < MAX_DIGIT_WIDTH * height and previous.gap_to(group) < NEAR_GAP * height:
            cost_apart = max(recognitions[previous].cost, recognitions[group].cost)
            max_cost = min(_leeway(previous, group) * cost_apart, max(cost_apart, GOOD_COST))
            recognition = recognise(joined)
            if recognition.cost < max_cost:
                del recognitions[previous], recognitions[group]
                recognitions[joined] = recognition
        previous = joined if joined in recognitions else group
    return recognitions


def _leeway(one: _Group, other: _Group) -> float:
    """Return how many times worse two neighbours may read as one digit, and still be one: more if close, or not level."""
    height = max(one.height, other.height)
    unevenness = (abs(one.top - other.top) + abs(one.bottom - other.bottom)) / 2 / height
    is_close = one.gap_to(other) < CLOSE_GAP * height
    return BASE_LEEWAY + UNEVEN_LEEWAY * unevenness + (CLOSE_LEEWAY if is_close else 0)


def _find_objection(recognitions: dict[_Group, Recognition], has_stray_mark: bool) -> Objection | None:
    """Return the first reason why the recognised digits are not a whole number."""
    if any(one.y_gap(other) > 0 for one, other in pairwise(recognitions)):
        return Objection.SEVERAL_ROWS
    if has_stray_mark or _has_slash(recognitions):
        return Objection.STRAY_MARK
    for recognition in recognitions.values():
        if objection := recognition.objection or recognition.objection_to_ink(is_alone=len(recognitions) == 1):
            return objection
    return None


def _has_slash(recognitions: dict[_Group, Recognition]) -> bool:
    """Say whether a 1 between two digits is taller than they are and leans much further, as in 1/2 or %."""
    groups = list(recognitions)
    for before, group, after in zip(groups, groups[1:], groups[2:], strict=False):
        if recognitions[group].digit == 1 and group.height > MIN_SLASH_HEIGHT * max(before.height, after.height):
            neighbours_slant = (_slant(before.points) + _slant(after.points)) / 2
            if _slant(group.points) < min(neighbours_slant, 0) - MIN_SLASH_SLANT:
                return True
    return False

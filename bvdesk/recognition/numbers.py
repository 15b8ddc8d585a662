"""Reading a row of marks as a whole number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.recognition.recogniser import Recogniser, Recognition
from bvdesk.recognition.segmentation import CROWDED, Writing

Role = Literal["digit", "part", "dirt", "stray"]
MOST_DIGITS = 20
ROWS = "there is more than one row of writing"
NOT_WHOLE = "there is a mark beside the digits, such as a sign or a decimal point"
GOOD = 1.6  # neighbours that read worse as one digit than apart are joined only up to this score
# As shares of the height of the tallest digit:
SPECK, TOUCHING, SMALLEST, SHORT, NEAR, WIDEST = 0.05, 0.025, 0.3, 0.5, 0.3, 1.5


@dataclass(frozen=True)
class PlacedDigit:
    box: tuple[float, float, float, float]  # left, top, right, bottom
    recognition: Recognition


@dataclass(frozen=True)
class Number:
    digits: tuple[PlacedDigit, ...] = ()  # from left to right
    objection: str = ""  # why no number is claimed; empty if one is

    @property
    def text(self) -> str:
        return "?" if self.objection else "".join(str(each.recognition.digit) for each in self.digits)

    @property
    def score(self) -> float:
        """That of its worst digit."""
        return np.inf if self.objection else max(each.recognition.score for each in self.digits)


class _Group:
    """Marks that belong to one digit. Its left and right are those with the row's slant taken away."""

    def __init__(self, numbers: tuple[int, ...], points: Array, row_slant: float) -> None:
        self.numbers, self.points, self.row_slant = numbers, points, row_slant
        upright = points[:, 0] - row_slant * points[:, 1]
        self.left, self.right = float(upright.min()), float(upright.max())
        self.top, self.foot = float(points[:, 1].min()), float(points[:, 1].max())
        self.width, self.height = self.right - self.left, self.foot - self.top

    def __add__(self, other: "_Group") -> "_Group":
        return _Group(self.numbers + other.numbers, np.vstack([self.points, other.points]), self.row_slant)

    def gap_to(self, other: "_Group") -> float:
        ours, theirs = (points[:: 1 + len(points) // 300] for points in (self.points, other.points))
        return float(scipy.spatial.distance.cdist(ours, theirs).min())

    def overlap_with(self, other: "_Group") -> float:
        """From side to side; negative if they are apart."""
        return min(self.right, other.right) - max(self.left, other.left)

    def clearance_from(self, other: "_Group") -> float:
        """From top to bottom; negative if they share some height."""
        return max(self.top, other.top) - min(self.foot, other.foot)


def read_number(recogniser: Recogniser, *writings: Writing) -> Number:
    """The best reading of any of the writings. A number is claimed only if its digits account for every mark."""
    return min((_read(recogniser, writing) for writing in writings), key=lambda number: number.score)


def _read(recogniser: Recogniser, writing: Writing) -> Number:
    if writing.objection:
        return Number(objection=writing.objection)
    marks = _groups_of(writing.marks)
    if _has_rows(marks):
        return Number(objection=ROWS)
    groups, has_stray = _with_short_marks(_bound(marks))
    if len(groups) > MOST_DIGITS:
        return Number(objection=CROWDED)
    readings = _readings(recogniser, writing, groups)
    digits = (PlacedDigit((*each.points.min(axis=0), *each.points.max(axis=0)), readings[each]) for each in readings)
    objections = [
        ROWS if any(one.clearance_from(other) > 0 for one, other in pairwise(readings)) else "",
        NOT_WHOLE if has_stray or _has_slash(readings) else "",
        *(each.objection or each.doubt(is_alone=len(readings) == 1) for each in readings.values()),
    ]
    return Number(tuple(digits), next(filter(None, objections), ""))


def _readings(recogniser: Recogniser, writing: Writing, groups: list[_Group]) -> dict[_Group, Recognition]:
    """Each digit's, from left to right. Close neighbours are one digit if they read about as well so."""

    def read(group: _Group) -> Recognition:
        checkpoint()
        return recogniser.read(writing.drawing_of(group.numbers))

    height = max(group.height for group in groups)
    readings = {groups[0]: read(groups[0])}
    for group in groups[1:]:
        before, its_reading = readings.popitem()
        both, reading = before + group, read(group)
        apart = max(its_reading.score, reading.score)
        may_join = both.width < WIDEST * height and before.gap_to(group) < NEAR * height
        if may_join and (joined := read(both)).score < min(_leeway(before, group) * apart, max(apart, GOOD)):
            readings[both] = joined
        else:
            readings |= {before: its_reading, group: reading}
    return readings


def _leeway(one: _Group, other: _Group) -> float:
    """How much worse two neighbours may read as one digit, and still be one: more if they are close, or not level."""
    height = max(one.height, other.height)
    unevenness = (abs(one.top - other.top) + abs(one.foot - other.foot)) / 2 / height
    return 0.8 + 3.5 * unevenness + 0.4 * (one.gap_to(other) < 0.1 * height)


def _has_rows(marks: Sequence[_Group]) -> bool:
    """Whether a tall mark stands well above another, or several stand just above others. One pair may be an 8."""
    height = np.quantile([mark.height for mark in marks], 0.9)
    pairs = combinations((mark for mark in marks if mark.height > 0.6 * height), 2)
    gaps = np.array([one.clearance_from(other) for one, other in pairs if one.overlap_with(other) > -SPECK * height])
    return bool((gaps > 0.25 * height).any() or (gaps > 0.08 * height).sum() > 1)


def _has_slash(readings: dict[_Group, Recognition]) -> bool:
    """Whether a 1 between two digits is taller than they are and leans much further, as in 1/2 or %."""
    return any(
        readings[group].digit == 1
        and group.height > 1.1 * max(before.height, after.height)
        and _slant(group.points) < min((_slant(before.points) + _slant(after.points)) / 2, 0) - 0.2
        for (before, group), (_, after) in pairwise(pairwise(readings))
    )


def _slant(points: Array) -> float:
    """Units to the right for each unit down."""
    x, y = (points - points.mean(axis=0)).T
    return float(x @ y / (y @ y))


def _groups_of(marks: Sequence[Array]) -> list[_Group]:
    """One for each mark."""
    height = max(np.ptp(mark[:, 1]) for mark in marks)
    slants = [_slant(mark) for mark in marks if np.ptp(mark[:, 1]) > SHORT * height]
    row_slant = np.clip(np.median(slants or 0), -0.6, 0.3)
    return [_Group((number,), mark, row_slant) for number, mark in enumerate(marks)]


def _bound(groups: list[_Group]) -> list[_Group]:
    """Marks that touch or lie above one another are one digit's. A flat one may overhang the next digit, and binds nothing."""
    height = max(group.height for group in groups)
    is_bound = np.eye(len(groups), dtype=bool)
    for (i, one), (j, other) in combinations(enumerate(groups), 2):
        overlap = one.overlap_with(other)
        if overlap > -TOUCHING * height and min(one.height, other.height) > 0.2 * height:
            is_stacked = overlap > 0.6 * min(one.width, other.width) - 0.01 * height
            is_bound[i, j] = is_stacked or one.gap_to(other) < TOUCHING * height
    count, parts = scipy.sparse.csgraph.connected_components(is_bound)
    members = ([groups[place] for place in np.flatnonzero(parts == part)] for part in range(count))
    return [sum(others, first) for first, *others in members]


def _with_short_marks(groups: list[_Group]) -> tuple[list[_Group], bool]:
    """The digits from left to right, once each short mark has joined one or become one; and whether any is left over."""
    height = max(group.height for group in groups)
    digits, has_stray = [group for group in groups if group.height >= SHORT * height], False
    for short in sorted((group for group in groups if group.height < SHORT * height), key=lambda group: -group.height):
        nearest = min(digits, key=short.gap_to)
        role = _role_of(short, nearest, digits, height)
        if role == "digit":
            digits.append(short)
        elif role == "part":
            digits[digits.index(nearest)] = nearest + short
        has_stray |= role == "stray"
    return sorted(digits, key=lambda digit: digit.left + digit.right), has_stray


def _role_of(short: _Group, nearest: _Group, digits: list[_Group], height: float) -> Role:
    """What a short mark is: a small digit, a part of the nearest, dirt or an underline, or something else."""
    gap, size = short.gap_to(nearest) / height, max(short.width, short.height) / height
    level = ((short.top + short.foot) / 2 - nearest.top) / nearest.height  # 0 at the digit's top, 1 at its foot
    is_beside = max(map(short.overlap_with, digits)) < 0.3 * short.width + 1e-9 * height
    is_flat, is_low = short.width > 2 * short.height, 0.75 < level < 1.3
    is_before_a_digit = any(short.left < digit.left + 0.3 * digit.width for digit in digits)
    is_between = is_before_a_digit and any(digit.right < short.right for digit in digits)
    if is_beside and not is_flat and short.height > SMALLEST * height and 0.35 < level < 0.85:
        return "digit"
    is_point = size < 0.35 and is_low and (is_before_a_digit if is_beside else is_between and gap > 0.12)
    is_sign = is_beside and is_flat and size > 0.2 and 0.3 < level < 0.75
    if (is_point or is_sign) and gap > (2 if is_between else 3) * TOUCHING:
        return "stray"
    is_underline = short.width > 3 * short.height and level > 1 and gap > 2 * TOUCHING
    if size < SPECK or is_underline:
        return "dirt"
    if not is_beside or gap < (NEAR if is_flat or short.height > 0.4 * height else NEAR / 2):
        return "part"
    return "stray" if size > 0.18 or (is_between and level > 0.2) else "dirt"

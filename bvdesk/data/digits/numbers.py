"""Reading a row of marks as a whole number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.data.digits.ink import ROWS
from bvdesk.data.digits.recogniser import Recogniser, Recognition
from bvdesk.data.digits.writing import CROWDED, Writing
from bvdesk.samples import Array

MOST_DIGITS = 20
NOT_WHOLE = "there is a mark beside the digits, such as a sign or a decimal point"
# As shares of the height of the tallest digit:
SPECK, TOUCHING, SHORT, NEAR, WIDEST = 0.05, 0.025, 0.5, 0.3, 1.5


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


@dataclass(frozen=True, eq=False)
class _Group:
    """Marks that belong to one digit."""

    numbers: tuple[int, ...]
    points: Array
    left: float  # with the row's slant taken away, as is `right`
    right: float

    def __add__(self, other: "_Group") -> "_Group":
        points = np.vstack([self.points, other.points])
        return _Group(self.numbers + other.numbers, points, min(self.left, other.left), max(self.right, other.right))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return float(np.ptp(self.points[:, 1]))

    def gap_to(self, other: "_Group") -> float:
        ours, theirs = (points[:: 1 + len(points) // 300] for points in (self.points, other.points))
        return float(scipy.spatial.distance.cdist(ours, theirs).min())

    def overlap_with(self, other: "_Group") -> float:
        """From side to side; negative if they are apart."""
        return min(self.right, other.right) - max(self.left, other.left)


def read_number(recogniser: Recogniser, *writings: Writing) -> Number:
    """The best reading of any of the writings."""
    return min((_read(recogniser, writing) for writing in writings), key=lambda number: number.score)


def _read(recogniser: Recogniser, writing: Writing) -> Number:
    if writing.objection:
        return Number(objection=writing.objection)
    if _has_rows(writing.marks):
        return Number(objection=ROWS)
    groups, has_stray = _with_short_marks(_bound(_groups_of(writing.marks)))
    if len(groups) > MOST_DIGITS:
        return Number(objection=CROWDED)

    def read(group: _Group) -> tuple[_Group, Recognition]:
        checkpoint()
        return group, recogniser.read(writing.drawing_of(group.numbers))

    height = max(group.height for group in groups)
    found = [read(groups[0])]
    for group, reading in map(read, groups[1:]):  # neighbours are one digit if they read better so
        before, its_reading = found[-1]
        may_join = (before + group).width < WIDEST * height and before.gap_to(group) < NEAR * height
        bar = _leeway(before, group) * max(its_reading.score, reading.score)
        if may_join and (joined := read(before + group))[1].score < bar:
            found[-1] = joined
        else:
            found.append((group, reading))
    digits = tuple(
        PlacedDigit((*group.points.min(axis=0), *group.points.max(axis=0)), reading) for group, reading in found
    )
    objections = [reading.objection for _, reading in found if reading.objection] + [NOT_WHOLE] * has_stray
    return Number(digits, next(iter(objections), ""))


def _has_rows(marks: Sequence[Array]) -> bool:
    """Whether a clear band runs between tall marks."""
    spans = np.array([(mark[:, 1].min(), mark[:, 1].max()) for mark in marks])
    spans = spans[np.argsort(spans[:, 0])]
    heights = np.diff(spans)[:, 0]
    gaps = spans[1:, 0] - np.maximum.accumulate(spans[:-1, 1])
    tall = np.flatnonzero(heights > 0.7 * heights.max())
    return len(tall) > 1 and bool((gaps[tall[0] : tall[-1]] > 0.25 * heights.max()).any())


def _leeway(one: _Group, other: _Group) -> float:
    """How much worse two neighbours may read as one digit, and still be one: more if they are close, or not level."""
    height = max(one.height, other.height)
    ends = [np.array([group.points[:, 1].min(), group.points[:, 1].max()]) for group in (one, other)]
    unevenness = np.abs(ends[0] - ends[1]).mean() / height
    return 0.8 + 3.5 * unevenness + 0.4 * (one.gap_to(other) < 0.1 * height)


def _groups_of(marks: Sequence[Array]) -> list[_Group]:
    """One for each mark."""
    heights = np.array([np.ptp(mark[:, 1]) for mark in marks])
    tall = (
        mark - mark.mean(axis=0) for mark, height in zip(marks, heights, strict=True) if height > SHORT * heights.max()
    )
    slants = [x @ y / (y @ y) for x, y in (mark.T for mark in tall)]
    slant = np.clip(np.median(slants or 0), -0.6, 0.3)
    upright = [mark[:, 0] - slant * mark[:, 1] for mark in marks]
    return [_Group((number,), marks[number], x.min(), x.max()) for number, x in enumerate(upright)]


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
    return sorted((sum(others, first) for first, *others in members), key=lambda group: group.left + group.right)


def _with_short_marks(groups: list[_Group]) -> tuple[list[_Group], bool]:
    """Each joins the nearest digit. Also says whether one is no part of a digit, and yet neither dirt nor an underline."""
    height = max(group.height for group in groups)
    digits, has_stray = [group for group in groups if group.height >= SHORT * height], False
    for short in sorted((group for group in groups if group.height < SHORT * height), key=lambda group: -group.height):
        gaps = [short.gap_to(digit) / height for digit in digits]
        place = int(np.argmin(gaps))
        nearest, size = digits[place], max(short.width, short.height) / height
        level = (short.points[:, 1].mean() - nearest.points[:, 1].min()) / nearest.height  # 0 at its top, 1 at its foot
        is_beside = max(short.overlap_with(digit) for digit in digits) < 0.3 * short.width + 1e-9 * height
        is_apart = gaps[place] > 3 * TOUCHING
        is_point = size < 0.35 and 0.8 < level < 1.3 and short.left < digits[-1].left and gaps[place] < 0.6
        is_sign = (
            short.width > max(2 * short.height, 0.2 * height) and 0.3 < level < 0.75 and short.right < digits[0].left
        )
        if is_beside and is_apart and (is_point or is_sign):
            has_stray = True
        elif size < SPECK or (gaps[place] > TOUCHING and level > 1 and short.width > 3 * short.height):
            continue
        elif gaps[place] < NEAR or not is_beside:
            digits[place] = nearest + short
        else:
            has_stray = has_stray or bool(size > 0.25)
    return digits, has_stray

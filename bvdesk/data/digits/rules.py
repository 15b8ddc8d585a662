"""Printed lines in a picture: rules, squares, boxes and underlines. They are found, told from strokes, and erased."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.data.digits.skeleton import skeleton
from bvdesk.samples import Array

MOST_TILT = 16  # degrees
SLENDER = 14  # the least length of a line, in its own thicknesses
SHORTEST = 0.07  # of the picture's longer side
MOST_BOW = 0.012  # of a line's length
MOST_LINES = 200  # each way
ACROSS = np.arange(-14, 15)  # the pixels of a line's cross-section


@dataclass(frozen=True, eq=False)
class Line:
    """A nearly straight one. An upright line is described as it lies in the transposed picture."""

    is_upright: bool
    along: Array  # its columns
    across: Array  # its row at each of them
    profile: Array  # its usual darkness at ACROSS

    @property
    def length(self) -> int:
        return len(self.along)

    @property
    def darkness(self) -> float:
        return float(self.profile.max())

    @property
    def thickness(self) -> int:
        return int((self.profile >= self.darkness / 2).sum())

    def continues(self, other: "Line") -> bool:
        """Whether it is another piece of the same line."""
        if (
            self.is_upright != other.is_upright
            or self.darkness > 1.7 * other.darkness
            or self.thickness > other.thickness + 1
        ):
            return False
        slope, start = np.polyfit(other.along, other.across, 1)
        return bool(np.abs(start + slope * self.along - self.across).max() < 5)

    def meeting(self, other: "Line") -> float | None:
        """Where along this line it meets one of the other direction, if it does."""
        place = float(other.across.mean())
        for _ in range(2):
            row = float(np.interp(place, self.along, self.across))
            place = float(np.interp(row, other.along, other.across))
        slack = 4 + self.thickness + other.thickness
        is_on = all(line.along[0] - slack <= at <= line.along[-1] + slack for line, at in ((self, place), (other, row)))
        return place if is_on else None


def without_rules(darkness: Array, faintest: float) -> tuple[Array, float]:
    """The picture with its printed lines erased, and how dark those were. Nothing below `faintest` is a line."""
    points = skeleton(darkness > faintest)
    lines = [*_lines(darkness, points, faintest, False), *_lines(darkness.T, points[:, ::-1], faintest, True)]
    rules = _printed(lines, darkness, faintest) if lines else []
    return (_erased(darkness, rules, faintest), max(rule.darkness for rule in rules)) if rules else (darkness, 0)


def _lines(darkness: Array, points: Array, faintest: float, is_upright: bool) -> Iterator[Line]:
    """Hough's transform proposes them, the longest first, and each takes the points of the skeleton that lie on it."""
    from skimage.transform import hough_line

    shortest, centre_lines = max(24, SHORTEST * max(darkness.shape)), np.zeros(darkness.shape, bool)
    x, y = points.T
    centre_lines[y.astype(int), x.astype(int)] = True
    votes, angles, offsets = hough_line(centre_lines, np.radians(90 + np.arange(-MOST_TILT, MOST_TILT + 0.1, 0.25)))
    votes = scipy.ndimage.correlate1d(votes.astype(np.int32), [1, 2, 1], axis=0)
    peaks = np.argwhere((votes == scipy.ndimage.maximum_filter(votes, (5, 9))) & (votes >= 0.8 * shortest))
    found = 0
    for offset, angle in peaks[np.argsort(-votes[tuple(peaks.T)], kind="stable")][: 3 * MOST_LINES]:
        near = np.abs(x * np.cos(angles[angle]) + y * np.sin(angles[angle]) - offsets[offset]) < 2.5
        if found == MOST_LINES or len(np.unique(x[near])) < 0.6 * shortest:
            continue
        checkpoint()
        curve = _curve_through(x, y, near)
        near = np.abs(curve(x) - y) < 2
        for along in _runs(darkness, curve, faintest, shortest):
            own = near & (x >= along[0]) & (x <= along[-1])
            line = Line(is_upright, along, curve(along), _profile(darkness, along, curve(along)))
            if own.sum() >= 0.4 * line.length and line.length >= SLENDER * line.thickness:
                x, y, near, found = x[~own], y[~own], near[~own], found + 1
                yield line


def _curve_through(x: Array, y: Array, near: Array) -> np.polynomial.Polynomial:
    """A lens or a page bows a line a little."""
    for reach in (2.5, 1.5):
        curve = np.polynomial.Polynomial.fit(x[near], y[near], 2)
        if abs(curve.coef[2]) > MOST_BOW * np.ptp(x[near]):
            curve = np.polynomial.Polynomial.fit(x[near], y[near], 1)
        closer = np.abs(curve(x) - y) < reach
        near = closer if len(np.unique(x[closer])) > 3 else near
    return curve


def _runs(darkness: Array, curve: np.polynomial.Polynomial, faintest: float, shortest: float) -> list[Array]:
    """The stretches of columns where the curve is inked, but for the gaps of a dashed line."""
    columns = np.arange(darkness.shape[1])
    rows = curve(columns) + np.arange(-1, 2)[:, None]
    inked = np.flatnonzero(_sampled(darkness, rows, columns).max(axis=0) > faintest)
    pieces = np.split(inked, np.flatnonzero(np.diff(inked) > max(3, 0.015 * max(darkness.shape))) + 1)
    long = [piece for piece in pieces if len(piece) and piece[-1] - piece[0] >= shortest]
    return [np.arange(piece[0], piece[-1] + 1) for piece in long if len(piece) > 0.45 * (piece[-1] - piece[0])]


def _sampled(darkness: Array, rows: Array, columns: Array) -> Array:
    return scipy.ndimage.map_coordinates(darkness, np.broadcast_arrays(rows, columns), order=1)


def _profile(darkness: Array, along: Array, across: Array) -> Array:
    """It falls away to each side, so that it takes in no neighbouring line."""
    step = 1 + len(along) // 200
    usual = np.quantile(_sampled(darkness, across[::step] + ACROSS[:, None], along[::step]), 0.6, axis=1)
    peak = len(ACROSS) // 2 - 1 + int(usual[np.abs(ACROSS) <= 1].argmax())
    return np.append(np.minimum.accumulate(usual[peak::-1])[:0:-1], np.minimum.accumulate(usual[peak:]))


def _printed(lines: Sequence[Line], darkness: Array, faintest: float) -> list[Line]:
    """Those of the lines that are not strokes of a digit."""
    meetings = {
        line: {
            other: at
            for other in lines
            if other.is_upright != line.is_upright and (at := line.meeting(other)) is not None
        }
        for line in lines
    }
    rules = {line for line in lines if _spans_the_picture(line, darkness.shape)}
    of_a_page = _of_a_ruled_page(lines, darkness.shape)
    if rules and not of_a_page and _is_cropped_to_the_writing(rules, darkness, faintest):
        return []
    rules |= _frames(meetings) | {line for line in lines if _is_in_a_grid(line, meetings[line], lines)}
    rules |= of_a_page
    rules |= {line for line in lines if any(line.continues(rule) for rule in rules)}
    rules |= {line for line in lines if of_a_page and _is_a_broken_rule(line, of_a_page, darkness.shape)}
    level = [line for line in lines if not line.is_upright and line not in rules]
    if level:
        writing = _marks(_erased(darkness, [*rules, *level], faintest), faintest)
        rules |= {line for line in level if _is_an_underline(line, writing)}
    return [line for line in lines if line in rules]


def _spans_the_picture(line: Line, shape: tuple[int, ...]) -> bool:
    """Both its ends are at the picture's edge."""
    height, width = shape[::-1] if line.is_upright else shape
    ends = zip(line.along[[0, -1]], line.across[[0, -1]], strict=True)
    return all(min(x, width - 1 - x) <= 2 + 0.015 * width or min(y, height - 1 - y) <= 2 for x, y in ends)


def _is_cropped_to_the_writing(spanning: set[Line], darkness: Array, faintest: float) -> bool:
    """Then a digit's own strokes reach from edge to edge: they are few, as dark as the rest, and that reaches the edges too."""
    if len(spanning) > 3:
        return False
    rest = _erased(darkness, list(spanning), faintest)
    rows = np.flatnonzero((rest > darkness.max() / 2).any(axis=1))
    if not len(rows):
        return darkness.shape[0] > 2 * darkness.shape[1] and all(line.is_upright for line in spanning)
    is_as_dark = min(line.darkness for line in spanning) > 0.7 * rest.max()
    if all(line.is_upright for line in spanning):
        return is_as_dark and darkness.shape[1] < darkness.shape[0]
    return bool(is_as_dark and np.ptp(rows) > 0.88 * len(darkness))


def _of_a_ruled_page(lines: Sequence[Line], shape: tuple[int, ...]) -> set[Line]:
    """Several fine lines across most of the picture, and a margin as fine that runs down it."""
    level = [line for line in lines if not line.is_upright and line.length > max(0.55 * shape[1], 50 * line.thickness)]
    if len(level) < 3:
        return set()
    thickest = max(line.thickness for line in level) + 1
    margins = [
        line for line in lines if line.is_upright and line.length > 0.7 * shape[0] and line.thickness <= thickest
    ]
    return {*level, *margins}


def _is_a_broken_rule(line: Line, page: set[Line], shape: tuple[int, ...]) -> bool:
    """It runs in from the picture's edge, and is no darker or thicker than the page's lines."""
    extent = shape[0] if line.is_upright else shape[1]
    darkness, thickness = np.max([(rule.darkness, rule.thickness) for rule in page], axis=0)
    is_at_edge = min(line.along[0], extent - line.along[-1]) < 0.06 * extent
    return bool(is_at_edge and line.darkness <= 1.2 * darkness and line.thickness <= thickness)


def _frames(meetings: dict[Line, dict[Line, float]]) -> set[Line]:
    """The sides of boxes: lines whose both ends lie on such lines."""
    sides, before = set(meetings), -1
    while len(sides) != before:
        before = len(sides)
        for line in list(sides):
            places = [at for other, at in meetings[line].items() if other in sides]
            slack = 4 + 3 * line.thickness
            if not places or min(places) > line.along[0] + slack or max(places) < line.along[-1] - slack:
                sides.remove(line)
    return sides


def _is_in_a_grid(line: Line, met: dict[Line, float], lines: Sequence[Line]) -> bool:
    """It crosses nearly all of several lines, and looks like them; or, as a margin does, all of very many."""
    crossing = [other for other in lines if other.is_upright != line.is_upright]
    if len(met) < 3 or len(met) < 0.7 * len(crossing):
        return False
    darkness, thickness = np.median([(other.darkness, other.thickness) for other in met], axis=0)
    is_alike = line.darkness < 1.4 * darkness and line.thickness <= 1.3 * thickness + 1
    return (is_alike and len(met) >= 4) or (
        len(met) >= 8 and len(met) >= 0.9 * len(crossing) and line.thickness <= thickness + 2
    )


def _marks(darkness: Array, faintest: float) -> list[tuple[slice, slice]]:
    """The rows and columns of each. Those at the picture's edge count only if the others are specks."""
    labels = scipy.ndimage.label(darkness > max(faintest, darkness.max() / 4), np.ones((3, 3)))[0]
    boxes = scipy.ndimage.find_objects(labels)
    at_edge = set(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]).tolist())
    inner = [box for number, box in enumerate(boxes, 1) if number not in at_edge]
    return inner if any(rows.stop - rows.start > 0.04 * len(darkness) + 6 for rows, _ in inner) else boxes


def _is_an_underline(line: Line, marks: Sequence[tuple[slice, slice]]) -> bool:
    """It is longer than a digit's stroke could be, or lies at the foot of the writing and reaches beyond it on both sides."""
    heights = np.array([rows.stop - rows.start for rows, _ in marks])
    if line.length > 1.4 * heights.max(initial=0):
        return True
    tall = [mark for mark, height in zip(marks, heights, strict=True) if height > 0.4 * heights.max()]
    left, right = min(columns.start for _, columns in tall), max(columns.stop for _, columns in tall)
    foot, beyond = max(rows.stop for rows, _ in tall), min(left - line.along[0], line.along[-1] - right)
    return bool(beyond > 0.12 * heights.max() and line.across.mean() > foot - 0.2 * heights.max())


def _erased(darkness: Array, rules: Sequence[Line], faintest: float) -> Array:
    """Ink stays where it is darker or wider than the lines, and strokes are joined again where they cross one."""
    expected = np.zeros(darkness.shape, np.float32)
    for rule in rules:
        _add_envelope(expected.T if rule.is_upright else expected, rule)
    kept = np.where((expected < faintest / 2) | (darkness > 1.3 * expected + faintest), darkness, 0)
    rows, columns = np.nonzero(kept > 2 * faintest)
    if not len(rows):
        return kept
    reach = max(rule.thickness for rule in rules) // 2 + 4
    part = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    size = 2 * reach + 1
    ways = (np.ones((size, 1)), np.ones((1, size)), np.eye(size), np.eye(size)[::-1])
    joined = np.max([scipy.ndimage.grey_closing(kept[part], footprint=way, mode="constant") for way in ways], axis=0)
    kept[part] = np.minimum(darkness[part], joined)
    marks, count = scipy.ndimage.label(kept > 1.5 * faintest, np.ones((3, 3)))
    is_more_than_a_line = (expected < faintest / 2) | (kept > 1.3 * max(rule.darkness for rule in rules))
    is_writing = np.bincount(marks[is_more_than_a_line], minlength=count + 1) > 0.1 * np.bincount(marks.ravel())
    return np.where(is_writing[marks] | (marks == 0), kept, 0)


def _add_envelope(expected: Array, rule: Line) -> None:
    """With a pixel to spare on every side. Where two lines cross, their darkness may add up."""
    spare = rule.thickness + 3
    columns = np.arange(max(rule.along[0] - spare, 0), min(rule.along[-1] + spare + 1, expected.shape[1]))
    rows = np.rint(np.interp(columns, rule.along, rule.across)).astype(int) + ACROSS[:, None]
    inside = (rows >= 0) & (rows < len(expected))
    envelope = np.broadcast_to(scipy.ndimage.maximum_filter1d(rule.profile, 3)[:, None], rows.shape)
    places = rows[inside], np.broadcast_to(columns, rows.shape)[inside]
    expected[places] = np.hypot(expected[places], envelope[inside])

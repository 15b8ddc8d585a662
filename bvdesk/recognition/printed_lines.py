"""Printed lines in a picture: rules, squares, boxes and underlines. They are found, told from strokes, and erased."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.recognition.background import EIGHT_WAYS
from bvdesk.recognition.skeleton import skeleton

MOST_TILT = 16  # degrees
SLENDER = 14  # the least length of a line, in its own thicknesses
SHORTEST = 0.07  # of the picture's longer side
MOST_BOW = 0.012  # of a line's length
MOST_LINES = 200  # each way
ACROSS = np.arange(-14, 15)  # the pixels of a line's cross-section


class Line:
    """A nearly straight one. An upright line is described as it lies in the transposed picture."""

    def __init__(self, is_upright: bool, along: Array, across: Array, profile: Array) -> None:
        self.is_upright, self.length = is_upright, len(along)
        self.along, self.across = along, across  # its columns, and its row at each of them
        self.points = np.column_stack([across, along] if is_upright else [along, across])  # (x, y) in the picture
        self.profile = profile  # its usual darkness at ACROSS
        self.darkness = float(profile.max())
        self.thickness = int((profile >= self.darkness / 2).sum())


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
            stands_out = line.darkness - line.profile[[0, -1]].max() > faintest / 2  # unlike a band of shade
            if stands_out and own.sum() >= 0.4 * line.length and line.length >= SLENDER * line.thickness:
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
    spanning = [line for line in lines if _ends_at_the_edge(line, darkness.shape).all()]
    ruling = _ruling(lines, darkness.shape)
    if spanning and not ruling and _is_cropped_to_the_writing(spanning, darkness, faintest):
        return []
    rules = {*spanning, *ruling, *_frames(lines)}
    if level := [line for line in lines if not line.is_upright and line not in rules]:
        rules.update(_underlines(level, _erased(darkness, [*rules, *level], faintest), faintest))
    return [line for line in lines if line in rules]


def _ends_at_the_edge(line: Line, shape: tuple[int, ...]) -> Array:
    """For each of its two ends, whether it is at the picture's edge."""
    ends, size = line.points[[0, -1]], np.array(shape[::-1])
    return (np.minimum(ends, size - 1 - ends) <= 2 + 0.015 * size * [not line.is_upright, line.is_upright]).any(axis=1)


def _is_cropped_to_the_writing(spanning: list[Line], darkness: Array, faintest: float) -> bool:
    """Then a digit's own strokes reach from edge to edge: they are few, as dark as the rest, and that reaches the edges too."""
    rest = _erased(darkness, spanning, faintest)
    rows = np.flatnonzero((rest > darkness.max() / 2).any(axis=1))
    are_strokes = len(spanning) <= 3 and min(line.darkness for line in spanning) > 0.7 * rest.max()
    fills_the_height = len(rows) > 0 and np.ptp(rows) > 0.88 * len(darkness)
    is_narrow = len(darkness) > (1 if len(rows) else 2) * darkness.shape[1]
    return bool(are_strokes and (fills_the_height or (is_narrow and all(line.is_upright for line in spanning))))


def _ruling(lines: Sequence[Line], shape: tuple[int, ...]) -> list[Line]:
    """Several fine lines across most of the picture, and those as fine and faint that are long or run in from its edge."""
    long = [line for line in lines if line.length > max(0.55 * shape[not line.is_upright], 50 * line.thickness)]
    if sum(not line.is_upright for line in long) < 3:
        return []
    darkness, thickness = np.median([(line.darkness, line.thickness) for line in long], axis=0)
    alike = [line for line in lines if line.darkness < 1.5 * darkness and line.thickness <= thickness + 1]
    return [line for line in alike if line in long or _ends_at_the_edge(line, shape).any()]


def _frames(lines: Sequence[Line]) -> list[Line]:
    """The sides of boxes: lines whose both ends lie on such lines of the other direction."""
    ends = np.array([line.points[[0, -1]] for line in lines])
    gaps = np.stack([scipy.spatial.KDTree(line.points).query(ends)[0] for line in lines], axis=-1)  # (line, end, other)
    upright, thickness = np.array([(line.is_upright, line.thickness) for line in lines]).T
    meets = (gaps < 4 + 3 * thickness) & (upright[:, None, None] != upright)
    is_side = np.ones(len(lines), bool)
    while (is_loose := is_side & ~(meets & is_side).any(axis=2).all(axis=1)).any():
        is_side &= ~is_loose
    return list(compress(lines, is_side))


def _underlines(level: Sequence[Line], rest: Array, faintest: float) -> Iterator[Line]:
    """Lines that are longer than strokes could be, or lie at the foot of the rest of the ink and reach beyond it."""
    labels = scipy.ndimage.label(rest > max(faintest, rest.max() / 4), EIGHT_WAYS)[0]
    boxes = scipy.ndimage.find_objects(labels)
    height = max((rows.stop - rows.start for rows, _ in boxes), default=0)
    tall = [(rows, columns) for rows, columns in boxes if rows.stop - rows.start > 0.4 * height]
    for line in level:
        if line.length > 2.5 * height or all(
            line.along[0] + 0.15 * height < columns.start
            and line.along[-1] - 0.15 * height > columns.stop
            and line.across.mean() > rows.stop - 0.2 * height
            for rows, columns in tall
        ):
            yield line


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
    marks, count = scipy.ndimage.label(kept > 1.5 * faintest, EIGHT_WAYS)
    is_more_than_a_line = (expected < faintest / 2) | (kept > 1.6 * expected + faintest)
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

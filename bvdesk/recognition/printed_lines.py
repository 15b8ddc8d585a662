"""Printed lines in a picture: rules, squares, boxes and underlines. They are found, told from strokes, and erased.

Throughout, `darkness` is a darkness map, and nothing fainter than `threshold` is a line.
"""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.recognition.imaging import label_marks, skeleton

MAX_TILT = 16  # degrees
MIN_SLENDERNESS = 14  # a line's length over its thickness
MIN_LENGTH = 0.07  # of the picture's longer side
MAX_BOW = 0.012  # of a line's length
MAX_LINES = 200  # each way
CROSS_SECTION = np.arange(-14, 15)  # pixels from a line's centre


class Line:
    """A nearly straight line. A vertical one is described as it lies in the transposed picture."""

    def __init__(self, is_vertical: bool, columns: Array, rows: Array, profile: Array) -> None:
        self.is_vertical = is_vertical
        self.columns = columns
        self.rows = rows  # at each of the columns
        self.profile = profile  # its typical darkness over the CROSS_SECTION
        self.points = np.column_stack([rows, columns] if is_vertical else [columns, rows])  # (x, y) in the picture
        self.length = len(columns)
        self.darkness = float(profile.max())
        self.thickness = int((profile >= self.darkness / 2).sum())


def erase_printed_lines(darkness: Array, threshold: float) -> tuple[Array, float]:
    """Return the picture with its printed lines erased, and how dark those were."""
    points = skeleton(darkness > threshold)
    lines = [
        *_find_lines(darkness, points, threshold, is_vertical=False),
        *_find_lines(darkness.T, points[:, ::-1], threshold, is_vertical=True),
    ]
    printed = _select_printed(lines, darkness, threshold) if lines else []
    if not printed:
        return darkness, 0
    return _erase(darkness, printed, threshold), max(line.darkness for line in printed)


# Finding lines.


def _find_lines(darkness: Array, points: Array, threshold: float, is_vertical: bool) -> Iterator[Line]:
    """Yield the nearly horizontal lines, the longest first. Each uses up the points of the skeleton that lie on it."""
    min_length = max(24, MIN_LENGTH * max(darkness.shape))
    x, y = points.T
    n_lines = 0
    for angle, offset in _hough_peaks(x, y, darkness.shape, min_length):
        is_near = np.abs(x * np.cos(angle) + y * np.sin(angle) - offset) < 2.5
        if n_lines == MAX_LINES or len(np.unique(x[is_near])) < 0.6 * min_length:
            continue
        checkpoint()
        curve = _fit_curve(x, y, is_near)
        is_near = np.abs(curve(x) - y) < 2
        for columns in _inked_runs(darkness, curve, threshold, min_length):
            is_on_line = is_near & (x >= columns[0]) & (x <= columns[-1])
            rows = curve(columns)
            line = Line(is_vertical, columns, rows, _measure_profile(darkness, columns, rows))
            stands_out = line.darkness - line.profile[[0, -1]].max() > threshold / 2  # unlike a band of shade
            if stands_out and is_on_line.sum() >= 0.4 * line.length and line.length >= MIN_SLENDERNESS * line.thickness:
                x, y, is_near = (values[~is_on_line] for values in (x, y, is_near))
                n_lines += 1
                yield line


def _hough_peaks(x: Array, y: Array, shape: tuple[int, ...], min_length: float) -> list[tuple[float, float]]:
    """Propose the angles and offsets of nearly horizontal lines through the points, those with the most votes first."""
    from skimage.transform import hough_line

    image = np.zeros(shape, bool)
    image[y.astype(int), x.astype(int)] = True
    votes, angles, offsets = hough_line(image, np.radians(90 + np.arange(-MAX_TILT, MAX_TILT + 0.1, 0.25)))
    votes = scipy.ndimage.correlate1d(votes.astype(np.int32), [1, 2, 1], axis=0)
    peaks = np.argwhere((votes == scipy.ndimage.maximum_filter(votes, (5, 9))) & (votes >= 0.8 * min_length))
    strongest = peaks[np.argsort(-votes[tuple(peaks.T)], kind="stable")][: 3 * MAX_LINES]
    return [(angles[column], offsets[row]) for row, column in strongest]


def _fit_curve(x: Array, y: Array, is_near: Array) -> np.polynomial.Polynomial:
    """Fit a parabola to the points that are near a line, since a lens or a page bows it a little."""
    for reach in (2.5, 1.5):
        curve = np.polynomial.Polynomial.fit(x[is_near], y[is_near], 2)
        if abs(curve.coef[2]) > MAX_BOW * np.ptp(x[is_near]):
            curve = np.polynomial.Polynomial.fit(x[is_near], y[is_near], 1)
        is_nearer = np.abs(curve(x) - y) < reach
        if len(np.unique(x[is_nearer])) > 3:
            is_near = is_nearer
    return curve


def _inked_runs(darkness: Array, curve: np.polynomial.Polynomial, threshold: float, min_length: float) -> list[Array]:
    """Return the stretches of columns where the curve is inked, but for the gaps of a dashed line."""
    columns = np.arange(darkness.shape[1])
    rows = curve(columns) + np.arange(-1, 2)[:, None]
    inked = np.flatnonzero(_sample(darkness, rows, columns).max(axis=0) > threshold)
    max_gap = max(3, 0.015 * max(darkness.shape))
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > max_gap) + 1)
    long_runs = [run for run in runs if len(run) and run[-1] - run[0] >= min_length]
    return [np.arange(run[0], run[-1] + 1) for run in long_runs if len(run) > 0.45 * (run[-1] - run[0])]


def _sample(darkness: Array, rows: Array, columns: Array) -> Array:
    return scipy.ndimage.map_coordinates(darkness, np.broadcast_arrays(rows, columns), order=1)


def _measure_profile(darkness: Array, columns: Array, rows: Array) -> Array:
    """Return a line's typical cross-section. It is made to fall away to each side, so that it takes in no neighbouring line."""
    stride = 1 + len(columns) // 200
    typical = np.quantile(_sample(darkness, rows[::stride] + CROSS_SECTION[:, None], columns[::stride]), 0.6, axis=1)
    peak = len(CROSS_SECTION) // 2 - 1 + int(typical[np.abs(CROSS_SECTION) <= 1].argmax())
    before_peak = np.minimum.accumulate(typical[peak::-1])[:0:-1]
    return np.append(before_peak, np.minimum.accumulate(typical[peak:]))


# Telling printed lines from strokes.


def _select_printed(lines: Sequence[Line], darkness: Array, threshold: float) -> list[Line]:
    """Select the lines that are not strokes of a digit."""
    spanning = [line for line in lines if _ends_at_edge(line, darkness.shape).all()]
    ruling = _select_ruling(lines, darkness.shape)
    if spanning and not ruling and _is_cropped_to_writing(spanning, darkness, threshold):
        return []
    printed = {*spanning, *ruling, *_select_box_sides(lines)}
    horizontal = [line for line in lines if not line.is_vertical and line not in printed]
    if horizontal:
        rest = _erase(darkness, [*printed, *horizontal], threshold)
        printed.update(_select_underlines(horizontal, rest, threshold))
    return [line for line in lines if line in printed]


def _ends_at_edge(line: Line, shape: tuple[int, ...]) -> Array:
    """Say for each of a line's two ends whether it is at the picture's edge."""
    ends = line.points[[0, -1]]
    size = np.array(shape[::-1])
    direction = [0, 1] if line.is_vertical else [1, 0]
    tolerance = 2 + 0.015 * size * direction
    return (np.minimum(ends, size - 1 - ends) <= tolerance).any(axis=1)


def _is_cropped_to_writing(spanning: list[Line], darkness: Array, threshold: float) -> bool:
    """Say whether the lines from edge to edge are a digit's own strokes.

    They are if they are few and as dark as the rest of the ink, and that reaches the edges too.
    """
    rest = _erase(darkness, spanning, threshold)
    inked_rows = np.flatnonzero((rest > darkness.max() / 2).any(axis=1))
    are_strokes = len(spanning) <= 3 and min(line.darkness for line in spanning) > 0.7 * rest.max()
    fills_height = len(inked_rows) > 0 and np.ptp(inked_rows) > 0.88 * len(darkness)
    is_narrow = len(darkness) > (1 if len(inked_rows) else 2) * darkness.shape[1]
    return bool(are_strokes and (fills_height or (is_narrow and all(line.is_vertical for line in spanning))))


def _select_ruling(lines: Sequence[Line], shape: tuple[int, ...]) -> list[Line]:
    """Select a page's ruling, if several fine lines cross most of the picture.

    It is every line as fine and faint as those that is long too, or runs in from the edge.
    """
    height, width = shape

    def is_long(line: Line) -> bool:
        return line.length > max(0.55 * (height if line.is_vertical else width), 50 * line.thickness)

    long_lines = list(filter(is_long, lines))
    if sum(not line.is_vertical for line in long_lines) < 3:
        return []
    darkness, thickness = np.median([(line.darkness, line.thickness) for line in long_lines], axis=0)
    alike = [line for line in lines if line.darkness < 1.5 * darkness and line.thickness <= thickness + 1]
    return [line for line in alike if is_long(line) or _ends_at_edge(line, shape).any()]


def _select_box_sides(lines: Sequence[Line]) -> list[Line]:
    """Select the sides of boxes: lines whose ends both lie on such lines of the other direction."""
    ends = np.array([line.points[[0, -1]] for line in lines])
    gaps = np.stack([scipy.spatial.KDTree(line.points).query(ends)[0] for line in lines], axis=-1)  # (line, end, other)
    is_vertical = np.array([line.is_vertical for line in lines])
    thickness = np.array([line.thickness for line in lines])
    meets = (gaps < 4 + 3 * thickness) & (is_vertical[:, None, None] != is_vertical)
    is_side = np.ones(len(lines), bool)
    while True:  # drop the lines with a loose end, until there are none
        is_loose = is_side & ~(meets & is_side).any(axis=2).all(axis=1)
        if not is_loose.any():
            return list(compress(lines, is_side))
        is_side &= ~is_loose


def _select_underlines(horizontal: Sequence[Line], rest: Array, threshold: float) -> list[Line]:
    """Select the lines that are longer than strokes could be, or lie at the foot of the `rest` of the ink and reach beyond it."""
    labels, _ = label_marks(rest > max(threshold, rest.max() / 4))
    boxes = scipy.ndimage.find_objects(labels)
    height = max((rows.stop - rows.start for rows, _ in boxes), default=0)
    tall_boxes = [(rows, columns) for rows, columns in boxes if rows.stop - rows.start > 0.4 * height]

    def is_under(line: Line, rows: slice, columns: slice) -> bool:
        starts_before = line.columns[0] + 0.15 * height < columns.start
        ends_after = line.columns[-1] - 0.15 * height > columns.stop
        return starts_before and ends_after and line.rows.mean() > rows.stop - 0.2 * height

    return [
        line for line in horizontal if line.length > 2.5 * height or all(is_under(line, *box) for box in tall_boxes)
    ]


# Erasing them.


def _erase(darkness: Array, lines: Sequence[Line], threshold: float) -> Array:
    """Erase lines. Ink stays where it is darker or wider than they are, and strokes that cross one are joined again."""
    expected = np.zeros(darkness.shape, np.float32)  # the darkness that the lines alone would have
    for line in lines:
        _add_envelope(expected.T if line.is_vertical else expected, line)
    is_off_lines = expected < threshold / 2
    kept = np.where(is_off_lines | (darkness > 1.3 * expected + threshold), darkness, 0)
    rows, columns = np.nonzero(kept > 2 * threshold)
    if not len(rows):
        return kept

    # Join the strokes by a closing in each of four directions.
    box = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    reach = max(line.thickness for line in lines) // 2 + 4
    size = 2 * reach + 1
    footprints = (np.ones((size, 1)), np.ones((1, size)), np.eye(size), np.eye(size)[::-1])
    closings = [scipy.ndimage.grey_closing(kept[box], footprint=footprint, mode="constant") for footprint in footprints]
    kept[box] = np.minimum(darkness[box], np.max(closings, axis=0))

    # Drop the marks that are only remnants of a line.
    labels, n_marks = label_marks(kept > 1.5 * threshold)
    is_more_than_line = is_off_lines | (kept > 1.6 * expected + threshold)
    is_writing = np.bincount(labels[is_more_than_line], minlength=n_marks + 1) > 0.1 * np.bincount(labels.ravel())
    return np.where(is_writing[labels] | (labels == 0), kept, 0)


def _add_envelope(expected: Array, line: Line) -> None:
    """Add a line's darkness, with a pixel to spare on every side. Where two lines cross, their darkness may add up."""
    overhang = line.thickness + 3
    columns = np.arange(max(line.columns[0] - overhang, 0), min(line.columns[-1] + overhang + 1, expected.shape[1]))
    rows = np.rint(np.interp(columns, line.columns, line.rows)).astype(int) + CROSS_SECTION[:, None]
    is_inside = (rows >= 0) & (rows < len(expected))
    envelope = np.broadcast_to(scipy.ndimage.maximum_filter1d(line.profile, 3)[:, None], rows.shape)
    pixels = rows[is_inside], np.broadcast_to(columns, rows.shape)[is_inside]
    expected[pixels] = np.hypot(expected[pixels], envelope[is_inside])

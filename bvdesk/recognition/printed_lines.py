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

# What a line is.
MAX_TILT = 16  # degrees
MIN_SLENDERNESS = 14  # its length over its thickness
MIN_LENGTH = 0.07  # of the picture's longer side
MIN_LENGTH_PIXELS = 24
MAX_BOW = 0.012  # of its length
MAX_DASH_GAP = 0.015  # of the picture's longer side
MIN_INKED_SHARE = 0.45  # of its length
MIN_SKELETON_SHARE = 0.4  # of its length, which has points of the skeleton that no other line has used

# The search.
MAX_LINES = 200  # each way
MAX_PROPOSALS = 3 * MAX_LINES
TILT_STEP = 0.25  # degrees
MIN_VOTES = 0.8  # of the least length
MIN_PROPOSAL_COLUMNS = 0.6  # likewise
PROPOSAL_REACH = 2.5  # pixels from a proposed line, within which a point is on it
CURVE_REACH = 2  # likewise, from the fitted curve
CROSS_SECTION = np.arange(-14, 15)  # pixels from a line's centre
PROFILE_SAMPLES = 200  # cross-sections, at most
PROFILE_QUANTILE = 0.6  # of them, which passes over both the gaps and the strokes that cross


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
    min_length = max(MIN_LENGTH_PIXELS, MIN_LENGTH * max(darkness.shape))
    x, y = points.T
    n_lines = 0
    for angle, offset in _hough_peaks(x, y, darkness.shape, min_length):
        is_near = np.abs(x * np.cos(angle) + y * np.sin(angle) - offset) < PROPOSAL_REACH
        if n_lines == MAX_LINES or len(np.unique(x[is_near])) < MIN_PROPOSAL_COLUMNS * min_length:
            continue
        checkpoint()
        curve = _fit_curve(x, y, is_near)
        is_near = np.abs(curve(x) - y) < CURVE_REACH
        for columns in _inked_runs(darkness, curve, threshold, min_length):
            is_on_line = is_near & (x >= columns[0]) & (x <= columns[-1])
            if is_on_line.sum() < MIN_SKELETON_SHARE * len(columns):
                continue
            rows = curve(columns)
            line = Line(is_vertical, columns, rows, _measure_profile(darkness, columns, rows))
            stands_out = line.darkness - line.profile[[0, -1]].max() > threshold / 2  # unlike a band of shade
            if stands_out and line.length >= MIN_SLENDERNESS * line.thickness:
                x, y, is_near = (values[~is_on_line] for values in (x, y, is_near))
                n_lines += 1
                yield line


def _hough_peaks(x: Array, y: Array, shape: tuple[int, ...], min_length: float) -> list[tuple[float, float]]:
    """Propose the angles and offsets of nearly horizontal lines through the points, those with the most votes first."""
    from skimage.transform import hough_line

    image = np.zeros(shape, bool)
    image[y.astype(int), x.astype(int)] = True
    tilts = np.arange(-MAX_TILT, MAX_TILT + TILT_STEP / 2, TILT_STEP)
    votes, angles, offsets = hough_line(image, np.radians(90 + tilts))
    votes = scipy.ndimage.correlate1d(votes.astype(np.int32), [1, 2, 1], axis=0)  # over neighbouring offsets
    is_local_maximum = votes == scipy.ndimage.maximum_filter(votes, size=(5, 9))
    peaks = np.argwhere(is_local_maximum & (votes >= MIN_VOTES * min_length))
    strongest = peaks[np.argsort(-votes[tuple(peaks.T)], kind="stable")][:MAX_PROPOSALS]
    return [(angles[column], offsets[row]) for row, column in strongest]


def _fit_curve(x: Array, y: Array, is_near: Array) -> np.polynomial.Polynomial:
    """Fit a curve to the points that are near a proposed line, and then again to those that are near that curve."""
    curve = _fit_bow(x[is_near], y[is_near])
    is_nearer = np.abs(curve(x) - y) < PROPOSAL_REACH
    if (
        np.array_equal(is_nearer, is_near) or len(np.unique(x[is_nearer])) <= 3
    ):  # nothing new, or too few for a parabola
        return curve
    return _fit_bow(x[is_nearer], y[is_nearer])


def _fit_bow(x: Array, y: Array) -> np.polynomial.Polynomial:
    """Fit a parabola, since a lens or a page bows a line a little. If it bows too much, fit a straight line."""
    parabola = np.polynomial.Polynomial.fit(x, y, deg=2)
    return np.polynomial.Polynomial.fit(x, y, deg=1) if abs(parabola.coef[2]) > MAX_BOW * np.ptp(x) else parabola


def _inked_runs(darkness: Array, curve: np.polynomial.Polynomial, threshold: float, min_length: float) -> list[Array]:
    """Return the stretches of columns where the curve is inked, but for the gaps of a dashed line."""
    columns = np.arange(darkness.shape[1])
    rows = curve(columns) + np.arange(-1, 2)[:, None]
    inked = np.flatnonzero(_sample(darkness, rows, columns).max(axis=0) > threshold)
    max_gap = max(3, MAX_DASH_GAP * max(darkness.shape))
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > max_gap) + 1)
    long_runs = [run for run in runs if len(run) and run[-1] - run[0] >= min_length]
    return [np.arange(run[0], run[-1] + 1) for run in long_runs if len(run) > MIN_INKED_SHARE * (run[-1] - run[0])]


def _sample(darkness: Array, rows: Array, columns: Array) -> Array:
    return scipy.ndimage.map_coordinates(darkness, np.broadcast_arrays(rows, columns), order=1)


def _measure_profile(darkness: Array, columns: Array, rows: Array) -> Array:
    """Return a line's typical cross-section. It is made to fall away to each side, so that it takes in no neighbouring line."""
    stride = 1 + len(columns) // PROFILE_SAMPLES
    sections = _sample(darkness, rows[::stride] + CROSS_SECTION[:, None], columns[::stride])
    typical = np.quantile(sections, PROFILE_QUANTILE, axis=1)
    peak = len(CROSS_SECTION) // 2 - 1 + int(typical[np.abs(CROSS_SECTION) <= 1].argmax())  # by the centre
    before_peak = np.minimum.accumulate(typical[peak::-1])[:0:-1]
    return np.append(before_peak, np.minimum.accumulate(typical[peak:]))


# Telling printed lines from strokes.

EDGE_PIXELS = 2  # from the picture's edge, within which a line ends at it
EDGE_SHORTFALL = 0.015  # of the picture's side, by which it may also stop short along its own direction

# The strokes of a digit that the picture is cropped to.
MAX_SPANNING_STROKES = 3
MIN_STROKE_DARKNESS = 0.7  # of the rest of the ink's
MIN_CROPPED_HEIGHT = 0.88  # of the picture's, which the rest of the ink fills

# A page's ruling.
MIN_RULES = 3
MIN_RULE_LENGTH = 0.55  # of the picture's side
MIN_RULE_SLENDERNESS = 50
MAX_RULE_DARKNESS = 1.5  # times that of the median rule

# Underlines. Lengths are in heights of the tallest mark.
MAX_STROKE_LENGTH = 2.5
MIN_UNDERLINED_HEIGHT = 0.4
MIN_OVERHANG = 0.15  # beyond each end of the writing
MAX_UNDERLINE_RISE = 0.2  # above its foot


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
    tolerance = EDGE_PIXELS + EDGE_SHORTFALL * size * direction
    return (np.minimum(ends, size - 1 - ends) <= tolerance).any(axis=1)


def _is_cropped_to_writing(spanning: list[Line], darkness: Array, threshold: float) -> bool:
    """Say whether the lines from edge to edge are a digit's own strokes.

    They are if they are few and as dark as the rest of the ink, and that reaches the edges too.
    """
    rest = _erase(darkness, spanning, threshold)
    inked_rows = np.flatnonzero((rest > darkness.max() / 2).any(axis=1))
    faintest = min(line.darkness for line in spanning)
    are_strokes = len(spanning) <= MAX_SPANNING_STROKES and faintest > MIN_STROKE_DARKNESS * rest.max()
    fills_height = len(inked_rows) > 0 and np.ptp(inked_rows) > MIN_CROPPED_HEIGHT * len(darkness)
    min_aspect = 1 if len(inked_rows) else 2  # with no other ink, only a 1 is possible
    is_narrow = len(darkness) > min_aspect * darkness.shape[1]
    return bool(are_strokes and (fills_height or (is_narrow and all(line.is_vertical for line in spanning))))


def _select_ruling(lines: Sequence[Line], shape: tuple[int, ...]) -> list[Line]:
    """Select a page's ruling, if several fine lines cross most of the picture.

    It is every line as fine and faint as those that is long too, or runs in from the edge.
    """
    height, width = shape

    def is_long(line: Line) -> bool:
        side = height if line.is_vertical else width
        return line.length > max(MIN_RULE_LENGTH * side, MIN_RULE_SLENDERNESS * line.thickness)

    long_lines = list(filter(is_long, lines))
    if sum(not line.is_vertical for line in long_lines) < MIN_RULES:
        return []
    darkness, thickness = np.median([(line.darkness, line.thickness) for line in long_lines], axis=0)
    alike = [line for line in lines if line.darkness < MAX_RULE_DARKNESS * darkness and line.thickness <= thickness + 1]
    return [line for line in alike if is_long(line) or _ends_at_edge(line, shape).any()]


def _select_box_sides(lines: Sequence[Line]) -> list[Line]:
    """Select the sides of boxes: lines whose ends both lie on such lines of the other direction."""
    ends = np.array([line.points[[0, -1]] for line in lines])
    gaps = np.stack([scipy.spatial.KDTree(line.points).query(ends)[0] for line in lines], axis=-1)  # (line, end, other)
    is_vertical = np.array([line.is_vertical for line in lines])
    thickness = np.array([line.thickness for line in lines])
    max_corner_gap = 4 + 3 * thickness  # pixels
    meets = (gaps < max_corner_gap) & (is_vertical[:, None, None] != is_vertical)
    is_side = np.ones(len(lines), bool)
    while True:  # drop the lines with a loose end, until there are none
        is_loose = is_side & ~(meets & is_side).any(axis=2).all(axis=1)
        if not is_loose.any():
            return list(compress(lines, is_side))
        is_side &= ~is_loose


def _select_underlines(horizontal: Sequence[Line], rest: Array, threshold: float) -> list[Line]:
    """Select the lines that are longer than strokes could be, or lie at the foot of the `rest` of the ink and reach beyond it."""
    mark_map, _ = label_marks(rest > max(threshold, rest.max() / 4))
    boxes = scipy.ndimage.find_objects(mark_map)
    height = max((rows.stop - rows.start for rows, _ in boxes), default=0)
    tall_boxes = [(rows, columns) for rows, columns in boxes if rows.stop - rows.start > MIN_UNDERLINED_HEIGHT * height]

    def is_under(line: Line, rows: slice, columns: slice) -> bool:
        starts_before = line.columns[0] + MIN_OVERHANG * height < columns.start
        ends_after = line.columns[-1] - MIN_OVERHANG * height > columns.stop
        return starts_before and ends_after and line.rows.mean() > rows.stop - MAX_UNDERLINE_RISE * height

    return [
        line
        for line in horizontal
        if line.length > MAX_STROKE_LENGTH * height or all(is_under(line, *box) for box in tall_boxes)
    ]


# Erasing them.

CROSSING_DARKNESS = 1.3  # times a line's, beyond which a pixel on it is a stroke's
CLEAR_DARKNESS = 1.6  # likewise, beyond which it is clearly so
MIN_CLEAR_SHARE = 0.1  # of a mark's pixels that are off the lines or clearly darker; with fewer it is a remnant
STROKE_THRESHOLD = 2  # times the threshold, for the ink whose strokes are joined again
REMNANT_THRESHOLD = 1.5  # times the threshold, for the marks that may be remnants
JOIN_PIXELS = 4  # beyond each side of the thickest line, over which strokes are joined


def _erase(darkness: Array, lines: Sequence[Line], threshold: float) -> Array:
    """Erase lines. Ink stays where it is darker or wider than they are, and strokes that cross one are joined again."""
    expected = np.zeros(darkness.shape, np.float32)  # the darkness that the lines alone would have
    for line in lines:
        _add_envelope(expected.T if line.is_vertical else expected, line)
    is_off_lines = expected < threshold / 2
    kept = np.where(is_off_lines | (darkness > CROSSING_DARKNESS * expected + threshold), darkness, 0)
    rows, columns = np.nonzero(kept > STROKE_THRESHOLD * threshold)
    if not len(rows):
        return kept

    # Join the strokes by a closing in each of four directions.
    box = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    reach = max(line.thickness for line in lines) // 2 + JOIN_PIXELS
    size = 2 * reach + 1
    footprints = (np.ones((size, 1)), np.ones((1, size)), np.eye(size), np.eye(size)[::-1])
    closings = [scipy.ndimage.grey_closing(kept[box], footprint=footprint, mode="constant") for footprint in footprints]
    kept[box] = np.minimum(darkness[box], np.max(closings, axis=0))

    # Drop the marks that are only remnants of a line.
    mark_map, n_marks = label_marks(kept > REMNANT_THRESHOLD * threshold)
    is_more_than_line = is_off_lines | (kept > CLEAR_DARKNESS * expected + threshold)
    n_clear_pixels = np.bincount(mark_map[is_more_than_line], minlength=n_marks + 1)
    is_writing = n_clear_pixels > MIN_CLEAR_SHARE * np.bincount(mark_map.ravel())
    return np.where(is_writing[mark_map] | (mark_map == 0), kept, 0)


def _add_envelope(expected: Array, line: Line) -> None:
    """Add a line's darkness, with a pixel to spare on every side. Where two lines cross, their darkness may add up."""
    overhang = line.thickness + 3
    columns = np.arange(max(line.columns[0] - overhang, 0), min(line.columns[-1] + overhang + 1, expected.shape[1]))
    rows = np.rint(np.interp(columns, line.columns, line.rows)).astype(int) + CROSS_SECTION[:, None]
    is_inside = (rows >= 0) & (rows < len(expected))
    envelope = np.broadcast_to(scipy.ndimage.maximum_filter1d(line.profile, 3)[:, None], rows.shape)
    pixels = rows[is_inside], np.broadcast_to(columns, rows.shape)[is_inside]
    expected[pixels] = np.hypot(expected[pixels], envelope[is_inside])

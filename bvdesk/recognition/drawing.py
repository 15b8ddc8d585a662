"""One digit as someone drew it: whether it can be a digit at all, and its normalised images.

Shrinking a drawn bitmap makes the answer depend on the pen's width and the drawing's size. Redrawing its path does not.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE, crop_to_ink, reduce_to_bitmap, resize_image
from bvdesk.recognition.imaging import skeleton
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.portraits import portrait_of_path, portrait_of_scan
from bvdesk.recognition.strokes import Strokes, length_of, resample, size_of, trace

Form = Literal["paths", "scans"]  # redrawn from the centre line, or reduced as the shipped digits were

INK_SIDE = 64  # pixels along the longer side of a drawing's ink
MIN_SIDE = 4  # pixels: smaller ink is a dot
MAX_LENGTH = 6.5  # of a digit's path, in sizes of the drawing
MAX_REVERSALS = 11  # of the pen's direction, along either axis
MAX_ASPECT = 2.6  # width over height
THIN_PEN = 0.07  # ink with a narrower pen, as a share of its size, would vanish if it were simply reduced
PATH_SIDE = 14  # pixels that a redrawn path spans; the pen adds one on each side
MAX_WIDENING = 2.0  # of a redrawn path's shorter side


@dataclass(frozen=True, eq=False)
class Drawing:
    """One digit, as pen strokes or as the ink from a picture."""

    strokes: Strokes = ()
    ink: Array | None = None  # in place of strokes: a boolean image, cropped to the ink
    shade: Array | None = None  # the same ink in gray, where that is known

    @cached_property
    def path(self) -> Array:
        """Points along the centre of the ink, (n, 2)."""
        return trace(_drop_specks(self.strokes)) if self.ink is None else skeleton(self.ink)

    @property
    def pen_width(self) -> float:
        """The ink's width, as a share of its size."""
        return 0 if self.ink is None else self.ink.sum() / len(self.path) / max(self.ink.shape)

    @cached_property
    def form(self) -> Form:
        """The form that keeps more of this drawing."""
        return "paths" if self.pen_width < THIN_PEN else "scans"

    def image(self, form: Form) -> Array:
        """Normalise the drawing to a 16 × 16 binary image."""
        if form == "paths":
            return _redraw(self.path)
        if self.ink is None or self.form == "paths":
            return reduce_to_bitmap(draw_with_pen(self.path))
        return reduce_to_bitmap(self.ink)

    def portrait(self, form: Form) -> Array:
        """Normalise the drawing to a 24 × 24 gray portrait."""
        if form == "paths":
            return portrait_of_path(self.path)
        if self.ink is None or self.form == "paths":
            return portrait_of_scan(draw_with_pen(self.path))
        return portrait_of_scan(self.ink if self.shade is None else self.shade)

    @cached_property
    def objection(self) -> Objection | None:
        """Why this is no digit, judging by its outline alone."""
        if self.ink is None:
            return _objection_to_strokes(self.strokes)
        if not self.ink.any():
            return Objection.BLANK
        height, width = self.ink.shape
        if max(height, width) < MIN_SIDE:
            return Objection.DOT
        if width > MAX_ASPECT * height:
            return Objection.TOO_WIDE
        return Objection.SCRIBBLE if len(self.path) > MAX_LENGTH * max(height, width) else None


def enlarge(darkness: Array) -> Array:
    """Scale a small image, in which 1 is full ink, up to INK_SIDE, and return its ink with smooth edges."""
    factor = INK_SIDE / max(crop_to_ink(darkness >= 0.5).shape)
    height, width = (round(factor * side) for side in darkness.shape)
    return crop_to_ink(resize_image(darkness, height, width, Image.Resampling.BICUBIC) >= 0.45)


def draw_with_pen(path: Array, pen_width: float = 0.15) -> Array:
    """Draw a path as a scanner would see it, with a pen whose width is this share of the path's size."""
    size = 100
    margin = 14
    page = Image.new("L", (size + 2 * margin, size + 2 * margin))
    draw = ImageDraw.Draw(page)
    for x, y in (path - path.min(axis=0)) * (size / (np.ptp(path, axis=0).max() or 1)) + margin:
        draw.circle((x, y), size / 2 * pen_width, fill=1)
    return np.asarray(page) > 0


def _redraw(path: Array) -> Array:
    """Make a path upright, fit it to 16 × 16, and draw it with a pen two pixels wide."""
    centred = path - path.mean(axis=0)
    x, y = (axis / (np.ptp(centred, axis=0).max() or 1) for axis in centred.T)
    slant = np.clip(x @ y / (y @ y + 1e-9), -1, 1)
    x = x - slant * y
    max_scale = MAX_WIDENING * (PATH_SIDE / (max(np.ptp(x), np.ptp(y)) or 1))

    def fit(axis: Array) -> Array:
        scale = min(PATH_SIDE / (np.ptp(axis) or 1e-9), max_scale)
        return (axis - (axis.min() + axis.max()) / 2) * scale + SIDE / 2

    centres = np.arange(SIDE) + 0.5
    squared_distances = (centres[:, None, None] - fit(y)) ** 2 + (centres[:, None] - fit(x)) ** 2
    return (squared_distances.min(axis=2) <= 1).astype(np.uint8)


def _drop_specks(strokes: Strokes) -> Strokes:
    """Leave out stray taps of the pen, which would stretch the box."""
    largest = max(size_of([stroke]) for stroke in strokes)
    return tuple(stroke for stroke in strokes if size_of([stroke]) >= 0.05 * largest)


def _objection_to_strokes(strokes: Strokes) -> Objection | None:
    if not strokes:
        return Objection.BLANK
    strokes = _drop_specks(strokes)
    points = np.concatenate(strokes)
    size = size_of(strokes)
    length = length_of(strokes)
    # Units are unknown, so a few of them make a dot only if they are whole pixels, or tiny beside the coordinates.
    is_tiny = size <= 3 and (np.array_equal(points, points.round()) or size < 0.02 * np.abs(points).max())
    if is_tiny or length <= size / 2:
        return Objection.DOT
    if length > MAX_LENGTH * size or _count_reversals(strokes, size) > MAX_REVERSALS:
        return Objection.SCRIBBLE
    width, height = np.ptp(points, axis=0)
    return Objection.TOO_WIDE if width > MAX_ASPECT * height else None


def _count_reversals(strokes: Strokes, size: float) -> int:
    """Count how often the pen turns back by more than a tremor, along x and along y together."""
    tremor = size / 10
    count = 0
    for stroke in strokes:
        for positions in resample(stroke, size / 30).T.tolist():
            direction = 0  # until the pen has moved
            furthest = positions[0]
            for position in positions:
                if (position - furthest) * direction > 0:
                    furthest = position
                elif abs(position - furthest) > tremor:
                    if direction:
                        count += 1
                    direction = 1 if position > furthest else -1
                    furthest = position
    return count

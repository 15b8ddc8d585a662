"""Finding a picture's ink, and which of it is writing. A mark is left out only as grain, dirt, a printed line or the border."""

import numpy as np
import scipy

from bvdesk.core.samples import Array
from bvdesk.recognition.background import MIN_CONTRAST
from bvdesk.recognition.imaging import crop_margin, edge_pixels
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.printed_lines import erase_printed_lines

MAX_MARKS = 120
MIN_DIGIT_HEIGHT = 0.015  # of a picture's longer side
MIN_SPECKS = 6  # so many specks away from the writing show how large the background's own specks are
CLOSE_UP_PEN = 0.05  # the width of a pen, as a share of the picture, beyond which a digit fills it


def extract_ink(darkness: Array) -> Array:
    """Return the ink's shade, from 0 to 1, without the grain and the printed lines.

    Faint ink that joins darker ink counts in full.
    """
    from skimage.filters import apply_hysteresis_threshold

    sample = darkness[:: 1 + len(darkness) // 200, :: 1 + darkness.shape[1] // 200]
    lightest, background = np.quantile(sample, [0.05, 0.35])
    grain = (background - lightest) / 1.26  # those quantiles of normal noise are 1.26 standard deviations apart
    darkness = np.maximum(darkness - background, 0)

    line_threshold = max(3.5 * grain, 0.07 * _full_darkness(darkness), 0.4 * MIN_CONTRAST)
    darkness, line_darkness = erase_printed_lines(darkness, line_threshold)
    full = _full_darkness(darkness)
    if full < max(MIN_CONTRAST, 6.5 * grain, 0.25 * line_darkness):
        return np.zeros_like(darkness)

    is_strong = darkness >= full / 2
    perimeter = sum(np.diff(is_strong, axis=axis).sum() for axis in (0, 1))
    pen_width = 2.5 * is_strong.sum() / max(perimeter, 1)
    if pen_width > CLOSE_UP_PEN * max(darkness.shape):  # its grays are blur, which tells where the loops are
        return np.minimum(darkness / full, 1)

    low = np.clip(5 * grain, 0.16 * full, 0.4 * full)
    high = np.clip(7 * grain, 0.25 * full, 0.55 * full)
    is_ink = apply_hysteresis_threshold(darkness, low, high)
    darkest_nearby = scipy.ndimage.maximum_filter(darkness, 2 * int(np.ceil(pen_width)) + 1)
    shade = np.minimum(darkness / np.clip(darkest_nearby, 1.6 * low, None), 1)
    return np.where(scipy.ndimage.maximum_filter(is_ink, 3), shade, 0)


def _full_darkness(darkness: Array) -> float:
    """Return the darkness of the darkest ink. A speck does not decide it, nor does a black border beside pencil."""
    inner, whole = (np.quantile(part, max(0.5, 1 - 12 / part.size)) for part in (crop_margin(darkness, 0.1), darkness))
    return float(inner if inner > 0.25 * whole else whole)


def select_writing(labels: Array, darkness: Array) -> tuple[Array, Objection | None]:
    """Return the labels of the marks that the digits must account for, and why they cannot be a number, if they cannot."""
    marks = _Marks(labels, darkness)
    if not marks.is_digit.any():  # a 1 that is cropped to its ink is a line from edge to edge
        is_a_one = len(labels) > 2 * labels.shape[1] and marks.height.max() > 0.8 * len(labels)
        return marks.label[marks.is_tall], None if is_a_one else Objection.NO_WRITING

    strokes = marks.label[marks.is_tall & ~marks.hugs_edge]
    is_cropped_to_ink = np.isin(labels[0], strokes).any() and np.isin(labels[-1], strokes).any()
    juts_out = marks.x_gap > np.minimum(-0.1, -0.8 * marks.width / marks.main_height)
    is_at_side = (marks.side_contact > 0) & juts_out & ~marks.is_digit & (not is_cropped_to_ink)
    is_writing = marks.is_digit | ~(marks.is_dirt() | marks.is_border() | marks.is_sliver(is_at_side))
    is_other_writing = ~is_writing & marks.is_tall & marks.is_dark & ~marks.is_at_edge & ~marks.is_line

    objection = None
    if (is_writing & is_at_side & (marks.side_contact > 0.1)).any():
        objection = Objection.CUT_OFF
    elif marks.area[is_other_writing].sum() > 0.5 * marks.area[is_writing].sum():
        objection = Objection.CLUTTERED
    return marks.label[is_writing], objection


class _Marks:
    """Measurements of a picture's marks. Each array has an entry for each mark."""

    def __init__(self, labels: Array, darkness: Array) -> None:
        boxes = [(y.start, y.stop, x.start, x.stop) for y, x in scipy.ndimage.find_objects(labels)]
        top, bottom, left, right = np.array(boxes).T
        self.label = np.arange(1, len(boxes) + 1)
        self.height = bottom - top
        self.width = right - left
        self.size = np.maximum(self.height, self.width)
        self.area = np.bincount(labels.ravel())[1:]
        self.is_line = np.minimum(self.height, self.width) < 0.15 * self.size
        self.is_tall = (self.height >= max(9, MIN_DIGIT_HEIGHT * max(labels.shape))) & (self.width < 8 * self.height)

        # Contact with the picture's edge. That with its left and right sides is a share of the mark's height.
        self.is_at_edge = np.isin(self.label, edge_pixels(labels))
        self.side_contact = np.bincount(labels[:, [0, -1]].ravel(), minlength=len(boxes) + 1)[1:] / self.height
        is_solid = self.area > 0.85 * self.height * self.width
        reaches_middle = np.isin(self.label, crop_margin(labels, 0.14))
        self.hugs_edge = self.is_at_edge & (self.is_line | is_solid | ~reaches_middle)

        # The main mark is the most prominent. Those that are comparable to it are taken for digits.
        peak = scipy.ndimage.maximum(darkness[labels > 0], labels[labels > 0], self.label)
        prominence = np.where(self.is_tall & ~self.hugs_edge, peak, 0) * np.sqrt(self.area) * self.height
        main = int(np.argmax(prominence * np.where(self.is_at_edge, 0.1, 1)))
        self.main_height = self.height[main]
        self.main_area = self.area[main]
        self.is_dark = peak > 0.45 * peak[main]
        is_cut_unlike_main = self.is_at_edge & ~self.is_at_edge[main]
        self.is_digit = (prominence > 0) & self.is_dark & (self.height > 0.5 * self.main_height) & ~is_cut_unlike_main
        digits = np.append(np.flatnonzero(self.is_digit)[:MAX_MARKS], main)
        digit_height = self.height[digits].max()
        self.has_one_digit = right[digits].max() - left[digits].min() < 1.5 * digit_height
        self.relative_size = self.size / digit_height

        # The gaps to the nearest digit's box, in heights of the main mark. An overlap is negative.
        x_gaps = np.maximum(left[:, None] - right[digits], left[digits] - right[:, None]) / self.main_height
        y_gaps = np.maximum(top[:, None] - bottom[digits], top[digits] - bottom[:, None]) / self.main_height
        to_nearest = np.arange(len(boxes)), np.maximum(x_gaps, y_gaps).argmin(axis=1)
        self.x_gap = x_gaps[to_nearest]
        self.y_gap = y_gaps[to_nearest]
        self.gap = np.maximum(self.x_gap, self.y_gap)

    def is_dirt(self) -> Array:
        """Flag specks, faint stains, and short marks away from the row."""
        is_in_row = self.y_gap < 0.1
        is_small = self.size < 0.3 * self.main_height
        may_be_sign = self.is_dark & (self.relative_size > 0.22)  # or an exponent
        is_far = self.gap > np.where(is_in_row, 1, 0.3) * np.where(may_be_sign, 1.6, 1)
        far_areas = self.area[is_small & is_far]
        speck_area = 2 * np.quantile(far_areas, 0.9) if len(far_areas) >= MIN_SPECKS else 0
        is_speck = is_small & (is_far | (self.area <= max(speck_area, 0.01 * self.main_area)))
        may_be_digit = is_in_row & (self.height > 0.4 * self.main_height)
        is_stain = ~self.is_dark & ~may_be_digit & (self.gap > np.where(is_small, 0.05, 0.15))
        is_short_and_away = is_far & ~is_in_row & (self.height < 0.4 * self.main_height)
        return is_speck | is_stain | is_short_and_away

    def is_border(self) -> Array:
        """Flag lines longer than any digit, the shadow of a sheet's edge, and what comes in from the edge outside the row."""
        is_too_long = (self.hugs_edge & (self.relative_size > 1.4)) | (self.is_line & (self.relative_size > 2))
        is_shadow = ~self.is_dark & self.is_line & (self.area < 0.02 * self.height**2)
        is_outside_row = self.y_gap * self.main_height > -0.2 * self.height
        return is_too_long | is_shadow | (self.is_at_edge & is_outside_row & (self.gap > 0.08))

    def is_sliver(self, is_at_side: Array) -> Array:
        """Flag the marks at the picture's sides that are too slight to be a digit of the number."""
        if not self.has_one_digit:
            return is_at_side & (self.relative_size < 0.3)
        is_short = self.relative_size < 0.75
        is_narrow = self.width < 0.4 * self.main_height
        is_little_ink = self.area[is_at_side].sum() < 0.45 * self.main_area
        may_be_a_one = self.is_line & self.is_dark
        is_cut_through = is_narrow & (self.side_contact > 0.1) & ~may_be_a_one
        return is_at_side & np.where(is_short, is_narrow | is_little_ink, is_cut_through)

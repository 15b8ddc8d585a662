"""Which of a picture's ink is writing. A mark is left out only as grain, dirt, a printed line or the border."""

import numpy as np
import scipy

from bvdesk.core.samples import Array
from bvdesk.recognition.background import FAINTEST, middle, rim
from bvdesk.recognition.printed_lines import without_rules

NO_WRITING = "no writing stands out from the paper"
CUT, CLUTTERED = "the writing runs off the edge of the picture", "there is other writing around the digits"
SMALLEST = 0.015  # of a picture's longer side: a lower mark is no digit
MOST_MARKS = 120
PATTERN = 6  # so many specks away from the writing show how large the paper's own specks are
CLOSE_UP = 0.05  # the width of a pen, as a share of the picture, beyond which a digit fills it


def ink_alone(darkness: Array) -> Array:
    """From 0 to 1, without the grain and the printed lines. Faint ink that joins darker ink counts in full."""
    from skimage.filters import apply_hysteresis_threshold

    sample = darkness[:: 1 + len(darkness) // 200, :: 1 + darkness.shape[1] // 200]
    lightest, paper = np.quantile(sample, [0.05, 0.35])
    grain, darkness = (paper - lightest) / 1.26, np.maximum(darkness - paper, 0)  # the gap is 1.26 deviations
    darkness, of_rules = without_rules(darkness, max(3.5 * grain, 0.07 * _full(darkness), 0.4 * FAINTEST))
    full = _full(darkness)
    if full < max(FAINTEST, 6.5 * grain, 0.25 * of_rules):
        return np.zeros_like(darkness)
    least = np.clip(5 * grain, 0.16 * full, 0.4 * full)
    ink = apply_hysteresis_threshold(darkness, least, np.clip(7 * grain, 0.25 * full, 0.55 * full))
    strong = darkness >= full / 2
    pen = 2.5 * strong.sum() / max(sum(np.diff(strong, axis=axis).sum() for axis in (0, 1)), 1)  # from area and outline
    if pen > CLOSE_UP * max(darkness.shape):  # its grays are blur, which tells where the loops are
        return np.minimum(darkness / full, 1)
    nearby = scipy.ndimage.maximum_filter(darkness, 2 * int(np.ceil(pen)) + 1)
    shade = np.minimum(darkness / np.clip(nearby, 1.6 * least, None), 1)
    return np.where(scipy.ndimage.maximum_filter(ink, 3), shade, 0)


def _full(darkness: Array) -> float:
    """The darkness of the darkest ink. A speck does not decide it, nor does a black border beside pencil."""
    inner, whole = (np.quantile(part, max(0.5, 1 - 12 / part.size)) for part in (middle(darkness, 0.1), darkness))
    return float(inner if inner > 0.25 * whole else whole)


class Marks:
    """A picture's connected pieces of ink, measured against the main one. Each array has an entry for each mark."""

    def __init__(self, labels: Array, darkness: Array) -> None:
        boxes = [(y.start, y.stop, x.start, x.stop) for y, x in scipy.ndimage.find_objects(labels)]
        top, bottom, left, right = np.array(boxes).T
        self.height, self.width, self.area = bottom - top, right - left, np.bincount(labels.ravel())[1:]
        numbers = np.arange(1, len(boxes) + 1)
        peak = scipy.ndimage.maximum(darkness[labels > 0], labels[labels > 0], numbers)
        self.at_edge = np.isin(numbers, rim(labels))
        self.side_contact = np.bincount(labels[:, [0, -1]].ravel(), minlength=len(boxes) + 1)[1:] / self.height
        self.is_line = np.minimum(self.height, self.width) < 0.15 * np.maximum(self.height, self.width)
        is_solid = self.area > 0.85 * self.height * self.width
        self.hugs_edge = self.at_edge & (self.is_line | is_solid | ~np.isin(numbers, middle(labels, 0.14)))
        self.is_tall = (self.height >= max(9, SMALLEST * max(labels.shape))) & (self.width < 8 * self.height)
        weight = (self.is_tall & ~self.hugs_edge) * peak * np.sqrt(self.area) * self.height
        self.main = main = int(np.argmax(weight * np.where(self.at_edge, 0.1, 1)))
        self.is_dark = peak > 0.45 * peak[main]
        is_cut_unlike_main = self.at_edge & ~self.at_edge[main]
        self.is_digit = (weight > 0) & self.is_dark & (self.height > 0.5 * self.height[main]) & ~is_cut_unlike_main
        # The gaps to the nearest digit's box, in heights of the main mark. An overlap is negative.
        anchors = np.append(np.flatnonzero(self.is_digit)[:MOST_MARKS], main)
        self.is_one_digit = right[anchors].max() - left[anchors].min() < 1.5 * self.height[anchors].max()
        self.length = np.maximum(self.height, self.width) / self.height[anchors].max()
        across = np.maximum(left[:, None] - right[anchors], left[anchors] - right[:, None]) / self.height[main]
        down = np.maximum(top[:, None] - bottom[anchors], top[anchors] - bottom[:, None]) / self.height[main]
        to_nearest = np.arange(len(boxes)), np.maximum(across, down).argmin(axis=1)
        self.across, self.down = across[to_nearest], down[to_nearest]
        self.gap = np.maximum(self.across, self.down)

    def is_dirt(self) -> Array:
        """Specks, faint stains, and low marks away from the row."""
        height = self.height[self.main]
        is_in_row, is_small = self.down < 0.1, np.maximum(self.height, self.width) < 0.3 * height
        may_be_a_sign = self.is_dark & (self.length > 0.22)  # or an exponent
        is_far = self.gap > np.where(is_in_row, 1, 0.3) * np.where(may_be_a_sign, 1.6, 1)
        specks = self.area[is_small & is_far]
        usual = 2 * np.quantile(specks, 0.9) if len(specks) >= PATTERN else 0
        is_speck = is_small & (is_far | (self.area <= max(usual, 0.01 * self.area[self.main])))
        may_be_a_digit = is_in_row & (self.height > 0.4 * height)
        is_stain = ~self.is_dark & ~may_be_a_digit & (self.gap > np.where(is_small, 0.05, 0.15))
        return is_speck | is_stain | (is_far & ~is_in_row & (self.height < 0.4 * height))

    def is_border(self) -> Array:
        """Lines longer than any digit, the shadow of a sheet's edge, and what comes in from the edge outside the row."""
        is_rule = (self.hugs_edge & (self.length > 1.4)) | (self.is_line & (self.length > 2))
        is_shadow = ~self.is_dark & self.is_line & (self.area < 0.02 * self.height**2)
        is_outside = self.at_edge & (self.down * self.height[self.main] > -0.2 * self.height) & (self.gap > 0.08)
        return is_rule | is_shadow | is_outside

    def is_sliver(self, is_beside: Array) -> Array:
        """Which of the marks at the picture's sides are too slight to be a digit of the number."""
        if not self.is_one_digit:
            return is_beside & (self.length < 0.3)
        is_short, is_narrow = self.length < 0.75, self.width < 0.4 * self.height[self.main]
        is_little_ink = self.area[is_beside].sum() < 0.45 * self.area[self.main]
        is_cut_through = is_narrow & (self.side_contact > 0.1) & ~(self.is_line & self.is_dark)  # which may be a 1
        return is_beside & np.where(is_short, is_narrow | is_little_ink, is_cut_through)


def written_marks(labels: Array, darkness: Array) -> tuple[Array, str]:
    """The labels of the marks that the digits must account for, and why they cannot be a number, if they cannot."""
    marks = Marks(labels, darkness)
    if not marks.is_digit.any():  # a 1 that is cropped to its ink is a line from edge to edge
        is_a_one = len(labels) > 2 * labels.shape[1] and marks.height.max() > 0.8 * len(labels)
        return np.flatnonzero(marks.is_tall) + 1, "" if is_a_one else NO_WRITING
    strokes = np.flatnonzero(marks.is_tall & ~marks.hugs_edge) + 1
    is_cropped = np.isin(labels[0], strokes).any() and np.isin(labels[-1], strokes).any()
    juts_out = marks.across > np.minimum(-0.1, -0.8 * marks.width / marks.height[marks.main])
    is_beside = (marks.side_contact > 0) & juts_out & ~marks.is_digit & (not is_cropped)
    is_written = marks.is_digit | ~(marks.is_dirt() | marks.is_border() | marks.is_sliver(is_beside))
    is_cut = (is_written & is_beside & (marks.side_contact > 0.1)).any()
    is_other_writing = ~is_written & marks.is_tall & marks.is_dark & ~marks.at_edge & ~marks.is_line
    is_cluttered = marks.area[is_other_writing].sum() > 0.5 * marks.area[is_written].sum()
    return np.flatnonzero(is_written) + 1, CUT if is_cut else CLUTTERED if is_cluttered else ""

"""Deciding which of a picture's marks are writing. Every mark is, unless it is shown to be dirt, the border or a sliver.

`_Marks` measures each mark by itself. `_Row` picks the most prominent as the *main mark*, takes those like it for
digits, and measures every mark against them.
"""

import numpy as np
import scipy

from bvdesk.core.samples import Array
from bvdesk.recognition.imaging import crop_margin, edge_pixels
from bvdesk.recognition.objections import Objection

MAX_MARKS = 120

# The shape of a mark.
MIN_TALL_PIXELS = 9
MIN_TALL_SHARE = 0.015  # of the picture's longer side
MAX_TALL_ASPECT = 8  # its width over its height
MAX_LINE_ASPECT = 0.15  # its shorter side over its longer
MIN_SOLID_FILL = 0.85  # of its box
EDGE_MARGIN = 0.14  # of each side of the picture, within which a mark has not reached the middle
MIN_CUT_CONTACT = 0.1  # of its height: a mark that has more on the picture's side was cut through

# A picture of a 1 that is cropped to its ink.
MIN_ONE_ASPECT = 2  # the picture's height over its width
MIN_ONE_HEIGHT = 0.8  # of the picture's

# Digits, and other writing.
EDGE_PROMINENCE = 0.1  # the factor by which touching the edge lowers a mark's claim to be the main one
MIN_DARKNESS = 0.45  # of the main mark's
MIN_DIGIT_HEIGHT = 0.5  # of the main mark's
MAX_ONE_DIGIT_ASPECT = 1.5  # the width of all the digits over their height
MAX_CLUTTER = 0.5  # the area of other writing over that of the number

# Dirt. Gaps and sizes are in heights of the main mark.
MAX_ROW_GAP = 0.1  # above or below a digit, for a mark in the row
SMALL_SIZE = 0.3
SHORT_HEIGHT = 0.4
FAR_GAP_IN_ROW = 1
FAR_GAP_OFF_ROW = 0.3
MIN_SIGN_SIZE = 0.22  # of the tallest digit's height, for a sign or an exponent
SIGN_GAP_FACTOR = 1.6  # such a mark may stand so much further away
SMALL_STAIN_GAP = 0.05
STAIN_GAP = 0.15
SPECK_AREA = 0.01  # of the main mark's
MIN_FAR_SPECKS = 6  # so many specks away from the writing show how large the paper's own specks are
FAR_SPECK_QUANTILE = 0.9  # of their areas; a speck near the writing may have twice that

# The border.
MAX_EDGE_MARK_SIZE = 1.4  # of the tallest digit's height
MAX_LINE_SIZE = 2  # likewise
MAX_SHADOW_AREA = 0.02  # of the square of its own height
MIN_ROW_OVERLAP = 0.2  # of its own height
MIN_BORDER_GAP = 0.08  # of the main mark's height

# Slivers, which are the ends of neighbouring writing that reach in at the picture's sides.
MIN_DIGIT_OVERLAP = 0.1  # of the main mark's height: a mark that shares less width with a digit stands beside it
MIN_OWN_OVERLAP = 0.8  # of its own width, likewise
SLIVER_SIZE = 0.3  # of the tallest digit's height
SLIVER_SIZE_BY_ONE_DIGIT = 0.75  # likewise
SLIVER_WIDTH = 0.4  # of the main mark's height
SLIVER_AREA = 0.45  # of the main mark's, for all of them together


class _Marks:
    """The shapes of a picture's marks. Every attribute is an array with an entry for each mark.

    Attributes
    ----------
    ids
        Their values in the mark map.
    top, bottom, left, right, height, width, area
        In pixels.
    darkness
        That of the darkest pixel.
    is_line, is_tall
        Whether it is slender in either direction, and whether it has the height and the shape to be a digit.
    is_at_edge
        Whether it touches the picture's edge.
    hugs_edge
        Whether it also looks like a border: a line, a solid block, or nowhere near the middle.
    side_contact
        Its pixels on the picture's left and right sides, over its height.
    """

    def __init__(self, mark_map: Array, darkness: Array) -> None:
        boxes = [(y.start, y.stop, x.start, x.stop) for y, x in scipy.ndimage.find_objects(mark_map)]
        self.ids = np.arange(1, len(boxes) + 1)
        self.top, self.bottom, self.left, self.right = np.array(boxes).T
        self.height = self.bottom - self.top
        self.width = self.right - self.left
        self.area = np.bincount(mark_map.ravel())[1:]
        self.darkness = scipy.ndimage.maximum(darkness[mark_map > 0], mark_map[mark_map > 0], self.ids)

        self.is_line = np.minimum(self.height, self.width) < MAX_LINE_ASPECT * self.size
        min_height = max(MIN_TALL_PIXELS, MIN_TALL_SHARE * max(mark_map.shape))
        self.is_tall = (self.height >= min_height) & (self.width < MAX_TALL_ASPECT * self.height)

        self.is_at_edge = np.isin(self.ids, edge_pixels(mark_map))
        is_solid = self.area > MIN_SOLID_FILL * self.height * self.width
        reaches_middle = np.isin(self.ids, crop_margin(mark_map, EDGE_MARGIN))
        self.hugs_edge = self.is_at_edge & (self.is_line | is_solid | ~reaches_middle)
        self.side_contact = np.bincount(mark_map[:, [0, -1]].ravel(), minlength=len(boxes) + 1)[1:] / self.height

    @property
    def size(self) -> Array:
        """The longer side of each box."""
        return np.maximum(self.height, self.width)


class _Row:
    """The row of digits, and how each mark stands to it.

    Attributes
    ----------
    main_height, main_area : int
        Those of the main mark.
    has_one_digit : bool
    is_dark, is_digit : (marks,)
        Whether a mark is about as dark as the main mark, and whether it is about as tall too.
    relative_size : (marks,)
        Its size over the height of the tallest digit.
    x_gap, y_gap, gap : (marks,)
        The gaps to the nearest digit's box, and the larger of the two, in heights of the main mark. An overlap is negative.
    """

    def __init__(self, marks: _Marks) -> None:
        may_be_digit = marks.is_tall & ~marks.hugs_edge
        prominence = np.where(may_be_digit, marks.darkness, 0) * np.sqrt(marks.area) * marks.height
        main = int(np.argmax(prominence * np.where(marks.is_at_edge, EDGE_PROMINENCE, 1)))
        self.main_height = marks.height[main]
        self.main_area = marks.area[main]

        self.is_dark = marks.darkness > MIN_DARKNESS * marks.darkness[main]
        is_tall_enough = marks.height > MIN_DIGIT_HEIGHT * self.main_height
        is_cut_unlike_main = marks.is_at_edge & ~marks.is_at_edge[main]
        self.is_digit = (prominence > 0) & self.is_dark & is_tall_enough & ~is_cut_unlike_main
        digits = np.append(np.flatnonzero(self.is_digit)[:MAX_MARKS], main)
        height = marks.height[digits].max()
        self.has_one_digit = marks.right[digits].max() - marks.left[digits].min() < MAX_ONE_DIGIT_ASPECT * height
        self.relative_size = marks.size / height

        x_gaps = _gaps(marks.left, marks.right, digits) / self.main_height
        y_gaps = _gaps(marks.top, marks.bottom, digits) / self.main_height
        every_mark = np.arange(len(marks.ids))
        nearest_digit = np.maximum(x_gaps, y_gaps).argmin(axis=1)
        self.x_gap = x_gaps[every_mark, nearest_digit]
        self.y_gap = y_gaps[every_mark, nearest_digit]
        self.gap = np.maximum(self.x_gap, self.y_gap)


def _gaps(starts: Array, ends: Array, digits: Array) -> Array:
    """Return the gap along one axis between each mark and each digit, (marks, digits)."""
    return np.maximum(starts[:, None] - ends[digits], starts[digits] - ends[:, None])


def select_writing(mark_map: Array, darkness: Array) -> tuple[Array, Objection | None]:
    """Return the ids of the marks that the digits must account for, and why they cannot be a number, if they cannot."""
    marks = _Marks(mark_map, darkness)
    row = _Row(marks)
    if not row.is_digit.any():  # a 1 that is cropped to its ink is a line from edge to edge
        height, width = mark_map.shape
        is_a_one = height > MIN_ONE_ASPECT * width and marks.height.max() > MIN_ONE_HEIGHT * height
        return marks.ids[marks.is_tall], None if is_a_one else Objection.NO_WRITING

    is_at_side = _is_at_side(marks, row, mark_map)
    is_left_out = _is_dirt(marks, row) | _is_border(marks, row) | _is_sliver(marks, row, is_at_side)
    is_writing = row.is_digit | ~is_left_out
    is_other_writing = ~is_writing & marks.is_tall & row.is_dark & ~marks.is_at_edge & ~marks.is_line

    objection = None
    if (is_writing & is_at_side & (marks.side_contact > MIN_CUT_CONTACT)).any():
        objection = Objection.CUT_OFF
    elif marks.area[is_other_writing].sum() > MAX_CLUTTER * marks.area[is_writing].sum():
        objection = Objection.CLUTTERED
    return marks.ids[is_writing], objection


def _is_at_side(marks: _Marks, row: _Row, mark_map: Array) -> Array:
    """Flag the marks that touch the picture's left or right side, and stand beside the digits and not among them.

    In a picture that is cropped to its ink, the writing itself touches the sides, so none is flagged.
    """
    strokes = marks.ids[marks.is_tall & ~marks.hugs_edge]
    is_cropped_to_ink = np.isin(mark_map[0], strokes).any() and np.isin(mark_map[-1], strokes).any()
    overlap = -row.x_gap
    is_beside_digits = overlap < np.maximum(MIN_DIGIT_OVERLAP, MIN_OWN_OVERLAP * marks.width / row.main_height)
    return (marks.side_contact > 0) & is_beside_digits & ~row.is_digit & (not is_cropped_to_ink)


def _is_dirt(marks: _Marks, row: _Row) -> Array:
    """Flag specks, faint stains, and short marks away from the row."""
    is_in_row = row.y_gap < MAX_ROW_GAP
    is_small = marks.size < SMALL_SIZE * row.main_height
    may_be_sign = row.is_dark & (row.relative_size > MIN_SIGN_SIZE)
    far_gap = np.where(is_in_row, FAR_GAP_IN_ROW, FAR_GAP_OFF_ROW) * np.where(may_be_sign, SIGN_GAP_FACTOR, 1)
    is_far = row.gap > far_gap

    speck_area = SPECK_AREA * row.main_area
    far_areas = marks.area[is_small & is_far]
    if len(far_areas) >= MIN_FAR_SPECKS:
        speck_area = max(speck_area, 2 * np.quantile(far_areas, FAR_SPECK_QUANTILE))
    is_speck = is_small & (is_far | (marks.area <= speck_area))

    may_be_digit = is_in_row & (marks.height > SHORT_HEIGHT * row.main_height)
    is_stain = ~row.is_dark & ~may_be_digit & (row.gap > np.where(is_small, SMALL_STAIN_GAP, STAIN_GAP))
    is_short_and_away = is_far & ~is_in_row & (marks.height < SHORT_HEIGHT * row.main_height)
    return is_speck | is_stain | is_short_and_away


def _is_border(marks: _Marks, row: _Row) -> Array:
    """Flag lines longer than any digit, the shadow of a sheet's edge, and what comes in from the edge outside the row."""
    is_long_at_edge = marks.hugs_edge & (row.relative_size > MAX_EDGE_MARK_SIZE)
    is_long_line = marks.is_line & (row.relative_size > MAX_LINE_SIZE)
    is_shadow = ~row.is_dark & marks.is_line & (marks.area < MAX_SHADOW_AREA * marks.height**2)
    pixels_in_row = -row.y_gap * row.main_height
    is_outside_row = (pixels_in_row < MIN_ROW_OVERLAP * marks.height) & (row.gap > MIN_BORDER_GAP)
    return is_long_at_edge | is_long_line | is_shadow | (marks.is_at_edge & is_outside_row)


def _is_sliver(marks: _Marks, row: _Row, is_at_side: Array) -> Array:
    """Flag the marks at the picture's sides that are too slight to be a digit of the number."""
    if not row.has_one_digit:
        return is_at_side & (row.relative_size < SLIVER_SIZE)
    is_short = row.relative_size < SLIVER_SIZE_BY_ONE_DIGIT
    is_narrow = marks.width < SLIVER_WIDTH * row.main_height
    is_little_ink = marks.area[is_at_side].sum() < SLIVER_AREA * row.main_area
    may_be_a_one = marks.is_line & row.is_dark
    is_cut_through = is_narrow & (marks.side_contact > MIN_CUT_CONTACT) & ~may_be_a_one
    return is_at_side & np.where(is_short, is_narrow | is_little_ink, is_cut_through)

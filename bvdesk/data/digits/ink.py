"""Which of a picture's ink is writing, and not grain, dirt, a printed line or the table that the paper lies on."""

from collections.abc import Sequence

import numpy as np
import scipy
from PIL import Image

from bvdesk.data.digits.bitmap import resized
from bvdesk.data.digits.drawing import BLANK, DOT
from bvdesk.data.digits.paper import FAINTEST
from bvdesk.data.digits.rules import without_rules
from bvdesk.samples import Array

ROWS = "there is more than one row of writing"
PATTERN = 30  # marks, beyond which most are taken to be printed
CLOSE_UP = 0.05  # the width of a pen, as a share of the picture, beyond which a digit fills it
SMALLEST = 0.02  # of a picture's longer side: a lower mark is dirt
EIGHT_WAYS = np.ones((3, 3))


def ink_alone(darkness: Array) -> Array:
    """From 0 to 1, without the grain and the printed lines. Faint ink that joins darker ink counts in full."""
    from skimage.filters import apply_hysteresis_threshold

    sample = darkness[:: 1 + len(darkness) // 200, :: 1 + darkness.shape[1] // 200]
    lightest, paper = np.quantile(sample, [0.05, 0.35])
    grain, darkness = (paper - lightest) / 1.26, np.maximum(darkness - paper, 0)  # the gap is 1.26 deviations
    darkness, of_rules = without_rules(darkness, max(3.5 * grain, 0.07 * _full(darkness), 0.4 * FAINTEST))
    full = _full(darkness)
    if full < max(FAINTEST, 8 * grain, 0.12 * of_rules):
        return np.zeros_like(darkness)
    least = max(0.16 * full, 5 * grain)
    ink = apply_hysteresis_threshold(darkness, least, max(0.3 * full, 7 * grain))
    strong = darkness >= full / 2
    if full < 1.3 * of_rules and _holds_only_slivers(strong):  # what is left of the lines
        return np.zeros_like(darkness)
    pen = 2.5 * strong.sum() / max(sum(np.diff(strong, axis=axis).sum() for axis in (0, 1)), 1)  # from area and outline
    if pen > CLOSE_UP * max(darkness.shape):  # its grays are blur, which tells where the loops are
        return np.minimum(darkness / full, 1)
    nearby = scipy.ndimage.maximum_filter(darkness, 2 * int(np.ceil(pen)) + 1)
    return np.where(
        scipy.ndimage.maximum_filter(ink, 3), np.minimum(darkness / np.clip(nearby, 1.6 * least, None), 1), 0
    )


def _holds_only_slivers(ink: Array) -> bool:
    """Whether every mark is a speck, or as thin and straight as a printed line."""
    labels = scipy.ndimage.label(ink, EIGHT_WAYS)[0]
    marks = (np.argwhere(labels[box] == number) for number, box in enumerate(scipy.ndimage.find_objects(labels), 1))
    return all(np.linalg.eigvalsh(np.cov(points.T))[0] < 1.2 for points in marks if len(points) > 12)


def _full(darkness: Array) -> float:
    """That of the darkest ink, which a speck does not decide."""
    return float(np.partition(darkness.ravel(), -12)[-12])


def main_row(labels: Array, boxes: Sequence[tuple[slice, slice]], darkness: Array) -> tuple[list[int], str]:
    """The numbers of the marks in line with the largest, without dirt, shadows or the table around the paper."""
    top, bottom, left, right = np.array(
        [(rows.start, rows.stop, columns.start, columns.stop) for rows, columns in boxes]
    ).T
    height, width, areas = bottom - top, right - left, np.bincount(labels.ravel())[1:]
    is_inner = (top > 0) & (left > 0) & (bottom < labels.shape[0]) & (right < labels.shape[1])
    of_a_pattern = 3 * np.median(height) if len(boxes) > PATTERN else 0  # such as dotted paper has
    is_tall = (height >= max(9, SMALLEST * max(labels.shape), of_a_pattern)) & (width < 8 * height)
    is_solid = (areas > 0.72 * height * width) & (
        np.minimum(height, width) > np.where(is_inner, 0.4, 0.6) * np.maximum(height, width)
    )
    is_writing = is_tall & ~is_solid
    inner = is_writing & is_inner & (height > 0.1 * height[is_writing].max(initial=0))
    if not (inner.any() and areas[inner].max() > 0.1 * areas[is_writing].max()) and _is_close_up(labels, darkness):
        inner, is_inner = is_writing, np.ones(len(boxes), bool)
    if not inner.any():
        return [], DOT if (is_inner & is_solid & is_tall).any() else BLANK
    main = int(np.argmax(inner * np.sqrt(areas) * height))
    size = height[main]
    is_cut = ~is_inner & is_writing & (height < 1.5 * size) & (height > 0.6 * size) & (areas < 3 * areas[main])
    usable = (is_inner | is_cut) & (areas >= 0.02 * areas[main])
    overlap = np.minimum(bottom, bottom[main]) - np.maximum(top, top[main])
    is_alike = usable & is_writing & (height > 0.5 * size)
    in_line = is_alike & (overlap > 0.3 * np.minimum(height, size))
    gaps = np.maximum(
        np.maximum(left[:, None] - right[in_line], left[in_line] - right[:, None]),
        np.maximum(top[:, None] - bottom[in_line], top[in_line] - bottom[:, None]),
    ).min(axis=1)
    near = usable & (gaps < 0.35 * size)
    off_line = is_alike & is_inner & ~in_line & (height > 0.7 * size)
    has_rows = (off_line & ~near).any() or (off_line.any() and (off_line | in_line).sum() > 2)  # an 8 may be two rings
    return (np.flatnonzero(near) + 1).tolist(), ROWS if has_rows else ""


def _is_close_up(labels: Array, darkness: Array) -> bool:
    """Whether ink that touches the picture's edge is writing, and not a shadow, or the table that the paper lies on."""
    ink = resized(labels > 0, 32, max(2, 32 * labels.shape[1] // len(labels)), Image.Resampling.BOX) > 0.5
    thickest = 2 * scipy.ndimage.distance_transform_edt(np.pad(ink, 1)).max()
    sides = [side.mean() for side in (ink[0], ink[-1], ink[:, 0], ink[:, -1])]
    lines_the_edge = np.mean(sides) > 0.75 or (
        max(sides) > 0.95 and ink[ink.any(axis=1)][:, ink.any(axis=0)].mean() > 0.7
    )
    is_narrow = len(labels) > 2 * labels.shape[1]
    return bool(np.median(darkness[labels > 0]) > 0.45 and thickest < 17 and (is_narrow or not lines_the_edge))


def is_one_bold_digit(darkness: Array) -> bool:
    """Whether one dark mark fills the height of a reduced picture, as in a small scan that someone has enlarged."""
    labels, count = scipy.ndimage.label(darkness >= 0.45 * darkness.max(), EIGHT_WAYS)
    ink = labels > 0
    is_one = count and np.bincount(labels[ink]).max() > 0.8 * ink.sum()
    is_bold = scipy.ndimage.binary_erosion(ink, np.ones((2, 2))).sum() > 0.4 * ink.sum()
    if not (is_one and is_bold and darkness.max() > 0.7 and ink.any(axis=1).mean() > 0.88):
        return False
    is_on_even_paper = (darkness[~scipy.ndimage.maximum_filter(ink, 9)] > 0.15).sum() < 0.01 * ink.size
    columns = np.flatnonzero(ink.any(axis=0))
    is_central = abs(columns[[0, -1]].mean() / (ink.shape[1] - 1) - 0.5) < 0.2
    return bool(is_on_even_paper and is_central and _is_close_up(labels, darkness))

"""The separate marks of what someone wrote, from pen strokes or from a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy
from PIL import Image

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import cropped
from bvdesk.recognition.background import EIGHT_WAYS, TIGHT, darknesses, rim, thumbnail
from bvdesk.recognition.drawing import DOT, SCRIBBLE, Drawing
from bvdesk.recognition.ink import MOST_MARKS, NO_WRITING, ink_alone, written_marks
from bvdesk.recognition.paths import length_of, resampled, size_of
from bvdesk.recognition.skeleton import SIZE, enlarged

CROWDED = "there is too much writing"
BOLD = 0.17  # the width of a pen, as a share of the digit's size
SMALL = 32  # pixels high


@dataclass(frozen=True, eq=False)
class Writing:
    marks: tuple[Array, ...] = ()  # each (n, 2): points along it, x and y downward
    drawing_of: Callable[[Sequence[int]], Drawing] = lambda _: Drawing()  # of the marks with those numbers
    objection: str = ""  # why it cannot be a number


def writing_of(drawing: Drawing) -> Writing:
    """Each stroke is a mark."""
    strokes = drawing.strokes
    if not strokes or drawing.objection == DOT:
        return Writing(objection=drawing.objection)
    size = size_of(strokes)
    if len(strokes) > MOST_MARKS or sum(map(length_of, strokes)) > MOST_MARKS * size:
        return Writing(objection=SCRIBBLE)
    spacing = max(size_of([stroke]) for stroke in strokes) / 50
    marks = tuple(resampled(stroke, spacing or 1) for stroke in strokes)
    return Writing(marks, lambda numbers: Drawing(tuple(strokes[number] for number in sorted(numbers))))


def writings_in(picture: Image.Image) -> list[Writing]:
    """One, or one for each polarity where the picture leaves that open."""
    found = []
    if max(picture.size) > TIGHT and picture.width < 1.2 * picture.height:
        small = picture.resize((max(2, SMALL * picture.width // picture.height), SMALL), Image.Resampling.BOX)
        found = [darkness for darkness in darknesses(small) if _is_one_bold_digit(darkness)]
    return [_writing(darkness) for darkness in found or darknesses(picture)] or [Writing(objection=NO_WRITING)]


def _is_one_bold_digit(darkness: Array) -> bool:
    """Whether one dark mark fills the height of a reduced picture, as in a small scan that someone has enlarged."""
    labels, count = scipy.ndimage.label(darkness >= 0.45 * darkness.max(), EIGHT_WAYS)
    ink = labels > 0
    is_one = count and np.bincount(labels[ink]).max() > 0.9 * ink.sum()
    is_bold = scipy.ndimage.binary_erosion(ink, np.ones((2, 2))).sum() > 0.4 * ink.sum()
    if not (is_one and is_bold and darkness.max() > 0.7 and ink.any(axis=1).mean() > 0.88):
        return False
    is_on_even_paper = (darkness[~scipy.ndimage.maximum_filter(ink, 9)] > 0.15).sum() < 0.01 * ink.size
    columns = np.flatnonzero(ink.any(axis=0))
    is_central = abs(columns[[0, -1]].mean() / (ink.shape[1] - 1) - 0.5) < 0.2
    is_a_surround = ink.mean() > 0.65 or rim(ink).mean() > 0.6 or ink[:, [0, -1]].all(axis=0).any()
    return bool(is_on_even_paper and is_central and not is_a_surround)


def _writing(darkness: Array) -> Writing:
    is_small = max(darkness.shape) <= TIGHT
    shade = darkness / darkness.max() if is_small else ink_alone(darkness)
    labels, count = scipy.ndimage.label(shade >= 0.45, EIGHT_WAYS)
    if not count:
        return Writing(objection=NO_WRITING)
    if is_small and darkness.shape[1] < 1.2 * len(darkness):  # one digit, in however many pieces
        labels, count = (labels > 0).astype(int), 1
    numbers, objection = (np.arange(1, count + 1), "") if is_small else written_marks(labels, darkness)
    if objection or len(numbers) > MOST_MARKS:
        return Writing(objection=objection or CROWDED)
    pixels = scipy.ndimage.value_indices(labels, ignore_value=0)
    centres = (np.column_stack(pixels[number][::-1]) + 0.5 for number in numbers)
    marks = tuple(points[:: 1 + len(points) // 1500] for points in centres)
    return Writing(marks, partial(_drawing_of, shade, labels, numbers))


def _drawing_of(shade: Array, labels: Array, all_numbers: Array, chosen: Sequence[int]) -> Drawing:
    """Bold ink fills a digit's loops, so then only its darkest part is taken for the binary image."""
    own = np.isin(labels, all_numbers[list(chosen)], kind="table")
    rows, columns = (np.flatnonzero(own.any(axis=axis)) for axis in (1, 0))
    margin = 2 + max(np.ptp(rows), np.ptp(columns)) // 16
    part = tuple(slice(max(0, found[0] - margin), found[-1] + margin + 1) for found in (rows, columns))
    is_ours = scipy.ndimage.maximum_filter(own[part], 2 * margin - 1) & (own[part] | (labels[part] == 0))
    shade = np.where(is_ours & (shade[part] > 0.1), np.maximum(shade[part], own[part] / 2), 0)
    drawing = _thresholded(shade, shade)
    for level in (0.65, 0.8):
        if drawing.objection or drawing.pen < BOLD or shade.max() < level:
            break
        slimmer = _thresholded(np.interp(shade, (0, level, 1), (0, 0.5, 1)), shade)
        if slimmer.objection or slimmer.ink is None or scipy.ndimage.label(slimmer.ink, EIGHT_WAYS)[1] > 1:
            break
        drawing = slimmer
    return drawing


def _thresholded(darkness: Array, shade: Array) -> Drawing:
    ink = cropped(darkness >= 0.5)
    size = max(ink.shape)
    if size < 4:
        return Drawing(ink=np.ones((1, 1), bool))  # a dot
    if size <= SIZE:
        return Drawing(ink=enlarged(darkness), shade=shade)
    shares, small = (thumbnail(image, SIZE * max(image.shape) // size) for image in (ink, shade))
    least = min(0.5, np.median(shares[shares > 0]) / 2)  # a thin line must not break
    return Drawing(ink=cropped(shares >= least), shade=small)

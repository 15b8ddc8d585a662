"""Dividing pen strokes, or a picture, into the marks that a number must account for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from PIL import Image

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import crop_to_ink
from bvdesk.recognition.background import TINY_SIDE, darkness_maps
from bvdesk.recognition.drawing import INK_SIDE, MIN_SIDE, Drawing, enlarge
from bvdesk.recognition.imaging import edge_pixels, label_marks, thumbnail
from bvdesk.recognition.ink import extract_ink
from bvdesk.recognition.marks import MAX_MARKS, select_writing
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.strokes import Strokes, length_of, resample, size_of

INK_LEVEL = 0.45  # the shade from which a pixel belongs to a mark
FRINGE_LEVEL = 0.1  # the shade from which a pixel near a mark is kept with it
BOLD_PEN = 0.17  # the width of a pen, as a share of the digit's size, from which its loops may be filled
BOLD_LEVELS = (0.65, 0.8)  # the higher shades at which such a digit is cut
MAX_ONE_DIGIT_ASPECT = 1.2  # a picture's width over its height, below which it may be filled by one digit
MAX_MARK_POINTS = 1500
POINTS_PER_STROKE_SIZE = 50  # along a length that is the size of the largest stroke

# An enlarged scan of one digit, once it is shrunk again.
SCAN_HEIGHT = 32  # pixels
MIN_SCAN_DARKNESS = 0.7
MIN_MAIN_SHARE = 0.9  # of the ink, in the largest mark
MIN_BOLD_SHARE = 0.4  # of the ink, which an erosion leaves
MIN_FILLED_HEIGHT = 0.88  # of the picture's
MAX_OFF_CENTRE = 0.2  # of the picture's width
STAIN_DARKNESS = 0.15
MAX_STAINED_SHARE = 0.01  # of the picture
MAX_INKED_AREA = 0.65  # of the picture; more is the background around a digit of the other polarity
MAX_INKED_EDGE = 0.6  # of its edge, likewise


@dataclass(frozen=True, eq=False)
class Writing:
    """The marks of what someone wrote, not yet grouped into digits."""

    marks: tuple[Array, ...] = ()  # each (n, 2): points along it, x and y downward
    drawing_of: Callable[[Sequence[int]], Drawing] = lambda _: Drawing()  # joins the marks with those indices
    objection: Objection | None = None


def segment_strokes(strokes: Strokes) -> Writing:
    """Make a mark of each stroke."""
    objection = Drawing(strokes).objection
    if objection in (Objection.BLANK, Objection.DOT):  # the others hold only for a single digit
        return Writing(objection=objection)
    if len(strokes) > MAX_MARKS or length_of(strokes) > MAX_MARKS * size_of(strokes):
        return Writing(objection=Objection.SCRIBBLE)
    spacing = max(size_of([stroke]) for stroke in strokes) / POINTS_PER_STROKE_SIZE
    marks = tuple(resample(stroke, spacing or 1) for stroke in strokes)
    return Writing(marks, lambda indices: Drawing(tuple(strokes[index] for index in sorted(indices))))


def segment_picture(picture: Image.Image) -> list[Writing]:
    """Find a picture's writing: one, or one for each polarity where the picture leaves that open."""
    maps = _darkness_of_enlarged_scan(picture) or darkness_maps(picture)
    return [_segment(darkness) for darkness in maps] or [Writing(objection=Objection.NO_WRITING)]


def _darkness_of_enlarged_scan(picture: Image.Image) -> list[Array]:
    """If the picture is a small scan of one digit that someone has enlarged, return its darkness maps at a small size."""
    if max(picture.size) <= TINY_SIDE or picture.width >= MAX_ONE_DIGIT_ASPECT * picture.height:
        return []
    width = max(2, SCAN_HEIGHT * picture.width // picture.height)
    small = picture.resize((width, SCAN_HEIGHT), Image.Resampling.BOX)
    return [darkness for darkness in darkness_maps(small) if _is_one_bold_digit(darkness)]


def _is_one_bold_digit(darkness: Array) -> bool:
    """Say whether one dark mark fills the height of a small picture."""
    mark_map, n_marks = label_marks(darkness >= INK_LEVEL * darkness.max())
    ink = mark_map > 0
    is_one_mark = n_marks > 0 and np.bincount(mark_map[ink]).max() > MIN_MAIN_SHARE * ink.sum()
    is_bold = scipy.ndimage.binary_erosion(ink, np.ones((2, 2))).sum() > MIN_BOLD_SHARE * ink.sum()
    fills_height = ink.any(axis=1).mean() > MIN_FILLED_HEIGHT
    if not (is_one_mark and is_bold and fills_height and darkness.max() > MIN_SCAN_DARKNESS):
        return False
    away_from_ink = darkness[~scipy.ndimage.maximum_filter(ink, size=9)]
    has_even_background = (away_from_ink > STAIN_DARKNESS).sum() < MAX_STAINED_SHARE * ink.size
    columns = np.flatnonzero(ink.any(axis=0))
    is_central = abs(columns[[0, -1]].mean() / (ink.shape[1] - 1) - 0.5) < MAX_OFF_CENTRE
    fills_a_side = ink[:, [0, -1]].all(axis=0).any()
    is_background = ink.mean() > MAX_INKED_AREA or edge_pixels(ink).mean() > MAX_INKED_EDGE or fills_a_side
    return bool(has_even_background and is_central and not is_background)


def _segment(darkness: Array) -> Writing:
    height, width = darkness.shape
    is_tiny = max(height, width) <= TINY_SIDE
    shade = darkness / darkness.max() if is_tiny else extract_ink(darkness)
    mark_map, n_marks = label_marks(shade >= INK_LEVEL)
    if not n_marks:
        return Writing(objection=Objection.NO_WRITING)
    if is_tiny:
        if width < MAX_ONE_DIGIT_ASPECT * height:  # one digit, in however many pieces
            mark_map = (mark_map > 0).astype(int)
        mark_ids = np.arange(1, mark_map.max() + 1)
    else:
        mark_ids, objection = select_writing(mark_map, darkness)
        if objection:
            return Writing(objection=objection)
    if len(mark_ids) > MAX_MARKS:
        return Writing(objection=Objection.CROWDED)
    pixels = scipy.ndimage.value_indices(mark_map, ignore_value=0)
    centres = (np.column_stack(pixels[mark_id][::-1]) + 0.5 for mark_id in mark_ids)
    marks = tuple(points[:: 1 + len(points) // MAX_MARK_POINTS] for points in centres)
    return Writing(marks, lambda indices: _to_drawing(_cut_out(shade, mark_map, mark_ids[list(indices)])))


def _cut_out(shade: Array, mark_map: Array, chosen_ids: Array) -> Array:
    """Crop the shade to the chosen marks and their faint fringe, and blank out all other marks."""
    is_chosen = np.isin(mark_map, chosen_ids, kind="table")
    rows = np.flatnonzero(is_chosen.any(axis=1))
    columns = np.flatnonzero(is_chosen.any(axis=0))
    margin = 2 + max(np.ptp(rows), np.ptp(columns)) // 16  # pixels of fringe
    box = tuple(slice(max(0, indices[0] - margin), indices[-1] + margin + 1) for indices in (rows, columns))
    shade, mark_map, is_chosen = (image[box] for image in (shade, mark_map, is_chosen))
    is_kept = scipy.ndimage.maximum_filter(is_chosen, 2 * margin - 1) & (is_chosen | (mark_map == 0))
    # A mark's own pixels are raised to a half, which is where `_threshold` cuts.
    return np.where(is_kept & (shade > FRINGE_LEVEL), np.maximum(shade, is_chosen / 2), 0)


def _to_drawing(shade: Array) -> Drawing:
    """Threshold one digit's shade. Bold ink fills the loops, so then the threshold rises while the digit stays in one piece."""
    drawing = _threshold(shade, shade)
    for level in BOLD_LEVELS:
        if drawing.objection or drawing.pen_width < BOLD_PEN or shade.max() < level:
            break
        slimmer = _threshold(np.interp(shade, (0, level, 1), (0, 0.5, 1)), shade)
        if slimmer.objection or slimmer.ink is None or label_marks(slimmer.ink)[1] > 1:
            break
        drawing = slimmer
    return drawing


def _threshold(darkness: Array, shade: Array) -> Drawing:
    """Make a drawing whose ink is where the darkness is a half or more, scaled to INK_SIDE."""
    ink = crop_to_ink(darkness >= 0.5)
    size = max(ink.shape)
    if size < MIN_SIDE:
        return Drawing(ink=np.ones((1, 1), bool))  # a dot
    if size <= INK_SIDE:
        return Drawing(ink=enlarge(darkness), shade=shade)
    coverage, small_shade = (thumbnail(image, INK_SIDE * max(image.shape) // size) for image in (ink, shade))
    min_coverage = min(0.5, np.median(coverage[coverage > 0]) / 2)  # a thin line must not break
    return Drawing(ink=crop_to_ink(coverage >= min_coverage), shade=small_shade)

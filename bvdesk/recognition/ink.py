"""Finding the ink in a darkness map, apart from the paper's grain and its printed lines.

Thresholds are measured in two units: the *grain*, which is the standard deviation of the background, and the *full
darkness*, which is that of the darkest ink.
"""

import numpy as np
import scipy

from bvdesk.core.samples import Array
from bvdesk.recognition.background import MIN_CONTRAST
from bvdesk.recognition.imaging import crop_margin
from bvdesk.recognition.printed_lines import erase_printed_lines

# The background is measured on a sample of the pixels, at two quantiles that are too light to be ink.
SAMPLE_SIDE = 200
BACKGROUND_QUANTILES = (0.05, 0.35)
QUANTILE_DISTANCE = 1.26  # between them, in standard deviations of normal noise

# The full darkness.
N_IGNORED_PIXELS = 12  # the very darkest, which may be a speck
BORDER_MARGIN = 0.1  # of each side, which may be a black border
MIN_INNER_DARKNESS = 0.25  # of the whole picture's; if the inside is fainter, the ink is in the margin

# A printed line is darker than all three of these.
LINE_GRAINS = 3.5
LINE_SHARE = 0.07  # of the full darkness
LINE_CONTRAST = 0.4 * MIN_CONTRAST

# There is no ink unless the full darkness reaches both of these, and MIN_CONTRAST.
MIN_INK_GRAINS = 6.5
MIN_INK_OVER_LINES = 0.25  # of the erased lines' darkness; anything fainter is their remains

# The two thresholds of the hysteresis: each in grains, and the shares of the full darkness that it is kept between.
FAINT_GRAINS = 5
MIN_FAINT_SHARE = 0.16
MAX_FAINT_SHARE = 0.4
DARK_GRAINS = 7
MIN_DARK_SHARE = 0.25
MAX_DARK_SHARE = 0.55
MIN_FULL_SHADE = 1.6  # times the faint threshold: no fainter pixel has a shade of 1

PEN_WIDTH_FACTOR = 2.5  # times the ink's area over its perimeter
MAX_PEN_WIDTH = 0.05  # of the picture's longer side; a wider stroke means an enlarged picture of one digit


def extract_ink(darkness: Array) -> Array:
    """Return the ink's shade, from 0 to 1, without the grain and the printed lines.

    Faint ink that joins darker ink is kept. A shade is relative to the darkest ink nearby, so a faint stroke counts in full.
    """
    from skimage.filters import apply_hysteresis_threshold

    background, grain = _measure_background(darkness)
    darkness = np.maximum(darkness - background, 0)

    line_threshold = max(LINE_GRAINS * grain, LINE_SHARE * _full_darkness(darkness), LINE_CONTRAST)
    darkness, line_darkness = erase_printed_lines(darkness, line_threshold)
    full = _full_darkness(darkness)
    if full < max(MIN_CONTRAST, MIN_INK_GRAINS * grain, MIN_INK_OVER_LINES * line_darkness):
        return np.zeros_like(darkness)

    pen_width = _estimate_pen_width(darkness >= full / 2)
    if pen_width > MAX_PEN_WIDTH * max(darkness.shape):  # its grays are blur, which tells where the loops are
        return np.minimum(darkness / full, 1)

    faint = np.clip(FAINT_GRAINS * grain, MIN_FAINT_SHARE * full, MAX_FAINT_SHARE * full)
    dark = np.clip(DARK_GRAINS * grain, MIN_DARK_SHARE * full, MAX_DARK_SHARE * full)
    is_ink = apply_hysteresis_threshold(darkness, faint, dark)
    darkest_nearby = scipy.ndimage.maximum_filter(darkness, size=2 * int(np.ceil(pen_width)) + 1)
    shade = np.minimum(darkness / np.clip(darkest_nearby, MIN_FULL_SHADE * faint, None), 1)
    is_ink_or_fringe = scipy.ndimage.maximum_filter(is_ink, size=3)
    return np.where(is_ink_or_fringe, shade, 0)


def _measure_background(darkness: Array) -> tuple[float, float]:
    """Return the background's darkness and its grain."""
    height, width = darkness.shape
    sample = darkness[:: 1 + height // SAMPLE_SIDE, :: 1 + width // SAMPLE_SIDE]
    lightest, background = np.quantile(sample, BACKGROUND_QUANTILES)
    return background, (background - lightest) / QUANTILE_DISTANCE


def _full_darkness(darkness: Array) -> float:
    """Return the darkness of the darkest ink. A speck does not decide it, nor does a black border beside pencil."""

    def nearly_darkest(pixels: Array) -> float:
        return np.quantile(pixels, max(0.5, 1 - N_IGNORED_PIXELS / pixels.size))

    inner = nearly_darkest(crop_margin(darkness, BORDER_MARGIN))
    whole = nearly_darkest(darkness)
    return float(inner if inner > MIN_INNER_DARKNESS * whole else whole)


def _estimate_pen_width(is_ink: Array) -> float:
    perimeter = sum(np.diff(is_ink, axis=axis).sum() for axis in (0, 1))
    return PEN_WIDTH_FACTOR * is_ink.sum() / max(perimeter, 1)

"""Telling ink from its background in a scan, a screenshot or a photo, in either polarity and under any light.

Gray images run from 0 for black to 1 for white. In a darkness map, the background is about 0 and ink is above it.
"""

import numpy as np
import scipy
from PIL import Image

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import resize_image
from bvdesk.recognition.imaging import crop_margin, edge_pixels, label_marks, thumbnail

TINY_SIDE = 40  # a picture up to this size is all digit: it has no lighting, no lines and no dirt
MIN_CONTRAST = 0.05  # of the full range

# Transparency.
MIN_OPAQUE_CONTRAST = 0.4  # an opaque part with more, if it is most of the picture, has a background of its own

# Polarity.
EVEN_SHARES = (0.4, 0.6)  # of dark pixels, between which either tone may be the ink
MAX_BLACKBOARD_GRAY = 0.55
SHEET_MARGIN = 0.28  # of each side; the rest is the middle
SHEET_QUANTILE = 0.2  # of the middle, which leaves out the ink
MIN_SHEET_CONTRAST = 0.15  # with the desk
STROKE_MARGIN = 0.14  # of each side, which is left out when light strokes are looked for

# Uneven light, in a picture that is stretched to the full range.
MAX_SMOOTH_GRADIENT = 0.1
MIDDLE_GRAY_RADIUS = 0.35  # around 0.5
MIN_SHADED_SHARE = 0.03  # of the picture

# A picture that is cropped to its ink.
INK_CONTRAST = 0.3  # of the picture's range
MAX_INNER_INK = 0.1  # pixels that are not joined to the edge, for each pixel of the longer side
MAX_INKED_EDGE = 0.6  # of the edge's pixels

# Dividing out the light. The floor and the offset keep a dark desk's grain faint.
LIGHT_FLOOR = 0.6  # of the brightest background
LIGHT_OFFSET = 0.1


def darkness_maps(picture: Image.Image) -> list[Array]:
    """Return a darkness map for each polarity that the picture leaves open. A blank picture has none."""
    gray = _to_gray(picture)
    if np.ptp(gray) < MIN_CONTRAST:
        return []
    side = max(gray.shape)
    if side > TINY_SIDE and _is_unevenly_lit(gray):
        gray = scipy.ndimage.gaussian_filter(gray, sigma=max(0.6, side / 1300))  # against a photo's grain
        is_chalk = np.median(gray) < MAX_BLACKBOARD_GRAY and not _is_sheet_on_desk(gray) and _has_light_strokes(gray)
        return [_remove_lighting(1 - gray if is_chalk else gray, reach=side // 12)]
    polarities = [gray] if side > TINY_SIDE and _is_sheet_on_desk(gray) else _likely_polarities(gray)
    return [
        image.max() - image if _is_cropped_to_ink(image) else _remove_lighting(image, reach=side // 6)
        for image in polarities
    ]


def _to_gray(picture: Image.Image) -> Array:
    """Average the colour channels, which favours no colour of ink. What is transparent becomes background."""
    red, green, blue, alpha = (np.asarray(band, np.float32) / 255 for band in picture.split())
    gray = (red + green + blue) / 3
    if alpha.min() >= 0.5 or alpha.max() == 0:
        return gray
    opaque = gray[alpha >= alpha.max() / 2]
    has_own_background = np.ptp(opaque) > MIN_OPAQUE_CONTRAST and len(opaque) > alpha.size / 2
    opposite_of_ink = np.float32(opaque.mean() < 0.5)
    background = np.median(opaque) if has_own_background else opposite_of_ink
    return background + alpha * (gray - background)


def _likely_polarities(gray: Array) -> list[Array]:
    """Return a picture of two tones with its rarer tone as the dark one, or both ways if they are about even."""
    is_dark = gray < (gray.min() + gray.max()) / 2
    dark_share = (is_dark.mean() + edge_pixels(is_dark).mean()) / 2
    polarities = []
    if dark_share < max(EVEN_SHARES):
        polarities.append(gray)
    if dark_share > min(EVEN_SHARES):
        polarities.append(1 - gray)
    return polarities


def _is_unevenly_lit(gray: Array) -> bool:
    """Say whether there are smooth areas of a middle gray, which is neither ink nor background."""
    stretched = (gray - gray.min()) / np.ptp(gray)
    without_fine_lines = scipy.ndimage.grey_closing(thumbnail(stretched, side=min(200, max(gray.shape))), size=5)
    small = thumbnail(without_fine_lines, side=40)
    is_smooth = scipy.ndimage.morphological_gradient(small, size=3) < MAX_SMOOTH_GRADIENT
    is_middle_gray = np.abs(small - 0.5) < MIDDLE_GRAY_RADIUS
    return bool((is_smooth & is_middle_gray).mean() > MIN_SHADED_SHARE)


def _is_sheet_on_desk(gray: Array) -> bool:
    """Say whether nearly all of the middle is lighter than the edges."""
    middle = crop_margin(thumbnail(gray, side=64), SHEET_MARGIN)
    return bool(np.quantile(middle, SHEET_QUANTILE) > np.median(edge_pixels(gray)) + MIN_SHEET_CONTRAST)


def _has_light_strokes(gray: Array) -> bool:
    """Say whether the pixels that stand out from their surroundings are mostly lighter: whether their skew is positive."""
    surroundings = scipy.ndimage.median_filter(thumbnail(gray, side=64), size=11, mode="nearest")
    surroundings = resize_image(surroundings, len(gray), gray.shape[1], Image.Resampling.BILINEAR)
    residuals = crop_margin(gray - surroundings, STROKE_MARGIN)
    return bool((residuals * residuals * residuals).sum() > 0)


def _is_cropped_to_ink(gray: Array) -> bool:
    """Say whether what is dark along the picture's edge is a stroke, and not a desk."""
    if max(gray.shape) <= TINY_SIDE:
        return True
    mark_map, _ = label_marks(gray < gray.max() - INK_CONTRAST * np.ptp(gray))
    edge_ids = edge_pixels(mark_map)
    inner_ink = np.isin(mark_map, [0, *edge_ids], invert=True, kind="table").sum()
    return bool(inner_ink < MAX_INNER_INK * max(gray.shape) and (edge_ids > 0).mean() < MAX_INKED_EDGE)


def _remove_lighting(gray: Array, reach: int) -> Array:
    """Return the darkness once the lighting is divided out.

    The background is a closing, which removes strokes up to twice `reach` pixels wide, and keeps shadows and the desk.
    """
    without_halos = scipy.ndimage.grey_opening(gray, size=1 + reach // 14)  # a camera's sharpening leaves them
    closed = scipy.ndimage.grey_closing(np.pad(without_halos, reach, "edge"), 2 * reach)
    background = closed[reach:-reach, reach:-reach]
    light = np.maximum(background, LIGHT_FLOOR * background.max()) + LIGHT_OFFSET
    return (background - gray) / light

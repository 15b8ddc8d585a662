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


def darkness_maps(picture: Image.Image) -> list[Array]:
    """Return a darkness map for each polarity that the picture leaves open. A blank picture has none."""
    gray = _to_gray(picture)
    if np.ptp(gray) < MIN_CONTRAST:
        return []
    side = max(gray.shape)
    if side > TINY_SIDE and _is_unevenly_lit(gray):
        gray = scipy.ndimage.gaussian_filter(gray, max(0.6, side / 1300))
        is_chalk = np.median(gray) < 0.55 and not _is_sheet_on_desk(gray) and _has_light_strokes(gray)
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
    has_own_background = np.ptp(opaque) > 0.4 and len(opaque) > alpha.size / 2
    opposite_of_ink = np.float32(opaque.mean() < 0.5)
    background = np.median(opaque) if has_own_background else opposite_of_ink
    return background + alpha * (gray - background)


def _likely_polarities(gray: Array) -> list[Array]:
    """Return a picture of two tones with its rarer tone as the dark one, or both ways if they are about even."""
    is_dark = gray < (gray.min() + gray.max()) / 2
    dark_share = (is_dark.mean() + edge_pixels(is_dark).mean()) / 2
    polarities = []
    if dark_share < 0.6:
        polarities.append(gray)
    if dark_share > 0.4:
        polarities.append(1 - gray)
    return polarities


def _is_unevenly_lit(gray: Array) -> bool:
    """Say whether there are smooth areas of a middle gray, which is neither ink nor background."""
    stretched = (gray - gray.min()) / np.ptp(gray)
    without_fine_lines = scipy.ndimage.grey_closing(thumbnail(stretched, min(200, max(stretched.shape))), 5)
    small = thumbnail(without_fine_lines, 40)
    is_smooth = scipy.ndimage.morphological_gradient(small, 3) < 0.1
    is_middle_gray = np.abs(small - 0.5) < 0.35
    return bool((is_smooth & is_middle_gray).mean() > 0.03)


def _is_sheet_on_desk(gray: Array) -> bool:
    """Say whether nearly all of the middle is lighter than the edges."""
    middle = crop_margin(thumbnail(gray, 64), 0.28)
    return bool(np.quantile(middle, 0.2) > np.median(edge_pixels(gray)) + 0.15)


def _has_light_strokes(gray: Array) -> bool:
    """Say whether the pixels that stand out from their surroundings are mostly lighter: whether their skew is positive."""
    surroundings = scipy.ndimage.median_filter(thumbnail(gray, 64), 11, mode="nearest")
    residuals = crop_margin(
        gray - resize_image(surroundings, len(gray), gray.shape[1], Image.Resampling.BILINEAR), 0.14
    )
    return bool((residuals * residuals * residuals).sum() > 0)


def _is_cropped_to_ink(gray: Array) -> bool:
    """Say whether what is dark along the picture's edge is a stroke, and not a desk."""
    if max(gray.shape) <= TINY_SIDE:
        return True
    labels, _ = label_marks(gray < gray.max() - 0.3 * np.ptp(gray))
    edge_labels = edge_pixels(labels)
    inner_ink = np.isin(labels, [0, *edge_labels], invert=True, kind="table").sum()
    return bool(inner_ink < 0.1 * max(gray.shape) and (edge_labels > 0).mean() < 0.6)


def _remove_lighting(gray: Array, reach: int) -> Array:
    """Return the darkness once the lighting is divided out. A closing removes strokes, and keeps shadows and the desk."""
    without_halos = scipy.ndimage.grey_opening(gray, 1 + reach // 14)  # which a camera's sharpening puts around ink
    closed = scipy.ndimage.grey_closing(np.pad(without_halos, reach, "edge"), 2 * reach)
    background = closed[reach:-reach, reach:-reach]
    light = np.maximum(background, 0.6 * background.max()) + 0.1  # the floor keeps a dark desk's grain faint
    return (background - gray) / light

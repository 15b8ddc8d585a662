"""Telling ink from paper in a scan, a screenshot or a photo, in either polarity and under any light."""

import numpy as np
import scipy  # loads its parts on first use, which keeps them out of the launch
from PIL import Image

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import resized

TIGHT = 40  # a picture up to this size is all digit: it has no lighting, no lines and no dirt
FAINTEST = 0.05  # contrast, of the full range
EIGHT_WAYS = np.ones((3, 3))


def darknesses(picture: Image.Image) -> list[Array]:
    """How much darker than the paper each pixel is, for each polarity that the picture leaves open. Blank paper has none."""
    gray = _gray(picture)
    if np.ptp(gray) < FAINTEST:
        return []
    side = max(gray.shape)
    if side > TIGHT and _is_unevenly_lit(gray):
        gray = scipy.ndimage.gaussian_filter(gray, max(0.6, side / 1300))
        is_chalk = np.median(gray) < 0.55 and not _is_a_sheet_on_a_desk(gray) and _has_light_strokes(gray)
        return [_against_paper(1 - gray if is_chalk else gray, side // 12)]
    polarities = [gray] if side > TIGHT and _is_a_sheet_on_a_desk(gray) else _two_tone_polarities(gray)
    return [each.max() - each if _is_cropped(each) else _against_paper(each, side // 6) for each in polarities]


def rim(image: Array) -> Array:
    """The pixels along an image's four edges."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _gray(picture: Image.Image) -> Array:
    """The mean of the colour channels, which favours no colour of ink. What is transparent becomes ground."""
    red, green, blue, alpha = (np.asarray(band, np.float32) / 255 for band in picture.split())
    gray = (red + green + blue) / 3
    if alpha.min() >= 0.5 or alpha.max() == 0:
        return gray
    solid = gray[alpha >= alpha.max() / 2]
    is_card = np.ptp(solid) > 0.4 and len(solid) > alpha.size / 2  # ink on a ground of its own
    ground = np.median(solid) if is_card else np.float32(solid.mean() < 0.5)
    return ground + alpha * (gray - ground)


def _two_tone_polarities(gray: Array) -> list[Array]:
    """The picture with its rarer tone as the dark one; both ways if they are about even."""
    dark = gray < (gray.min() + gray.max()) / 2
    share = (dark.mean() + rim(dark).mean()) / 2
    return [each for each, is_likely in ((gray, share < 0.6), (1 - gray, share > 0.4)) if is_likely]


def thumbnail(gray: Array, side: int) -> Array:
    """An image averaged down, to so many pixels along its longer side."""
    height, width = (max(3, round(side * length / max(gray.shape))) for length in gray.shape)
    return resized(gray, height, width, Image.Resampling.BOX)


def _is_unevenly_lit(gray: Array) -> bool:
    """Whether there are smooth areas that are neither ink nor ground."""
    spread = (gray - gray.min()) / np.ptp(gray)
    without_fine_lines = scipy.ndimage.grey_closing(thumbnail(spread, min(200, max(spread.shape))), 5)
    small = thumbnail(without_fine_lines, 40)
    smooth = scipy.ndimage.morphological_gradient(small, 3) < 0.1
    return bool((smooth & (np.abs(small - 0.5) < 0.35)).mean() > 0.03)


def _is_a_sheet_on_a_desk(gray: Array) -> bool:
    """Whether nearly all of the middle is lighter than the edges."""
    return bool(np.quantile(middle(thumbnail(gray, 64), 0.28), 0.2) > np.median(rim(gray)) + 0.15)


def _has_light_strokes(gray: Array) -> bool:
    """Whether the pixels that stand out from their surroundings are mostly lighter."""
    usual = scipy.ndimage.median_filter(thumbnail(gray, 64), 11, mode="nearest")
    apart = middle(gray - resized(usual, len(gray), gray.shape[1], Image.Resampling.BILINEAR), 0.14)
    return bool((apart * apart * apart).sum() > 0)


def middle(image: Array, margin: float) -> Array:
    """An image without that share of its height and width on each side."""
    return image[tuple(slice(int(margin * side), side - int(margin * side)) for side in image.shape)]


def _is_cropped(gray: Array) -> bool:
    """Whether the picture is cropped to its ink, so that what is dark along its edge is a stroke and not a desk."""
    labels = scipy.ndimage.label(gray < gray.max() - 0.3 * np.ptp(gray), EIGHT_WAYS)[0]
    inner_ink = np.isin(labels, [0, *rim(labels)], invert=True, kind="table").sum()
    return max(gray.shape) <= TIGHT or bool(inner_ink < 0.1 * max(gray.shape) and (rim(labels) > 0).mean() < 0.6)


def _against_paper(gray: Array, reach: int) -> Array:
    """The darkness once the lighting is divided out. A closing removes strokes, and keeps shadows and the desk."""
    without_halos = scipy.ndimage.grey_opening(gray, 1 + reach // 14)  # which a camera's sharpening puts around ink
    paper = scipy.ndimage.grey_closing(np.pad(without_halos, reach, "edge"), 2 * reach)[reach:-reach, reach:-reach]
    return (paper - gray) / (np.maximum(paper, 0.6 * paper.max()) + 0.1)  # the floor keeps a dark desk's grain faint

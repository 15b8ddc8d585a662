"""Telling ink from paper in a scan, a screenshot or a photo, in either polarity and under any light."""

import numpy as np
import scipy  # loads its parts on first use, which keeps them out of the launch
from PIL import Image

from bvdesk.data.digits.bitmap import resized
from bvdesk.samples import Array

TIGHT = 40  # a picture up to this size is all digit: it has no lighting, no lines and no dirt
FAINTEST = 0.05  # contrast, of the full range


def darknesses(picture: Image.Image) -> list[Array]:
    """How much darker than the paper each pixel is, for each polarity that the picture leaves open. Blank paper has none."""
    gray = _gray(picture)
    contrast = np.ptp(gray)
    if contrast < FAINTEST:
        return []
    spread = (gray - gray.min()) / contrast
    if max(gray.shape) > TIGHT and _is_unevenly_lit(spread):
        return [_against_paper(gray)]
    dark = spread < 0.5
    share = (dark.mean() + np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]]).mean()) / 2
    return [contrast * each for each, is_likely in ((1 - spread, share < 0.6), (spread, share > 0.4)) if is_likely]


def _gray(picture: Image.Image) -> Array:
    """The colour channel with most contrast. What is transparent becomes ground."""
    *ranges, _ = (np.ptp(band.getextrema()) for band in picture.split())
    if picture.getchannel("A").getextrema() == (255, 255):
        return np.asarray(picture.getchannel(int(np.argmax(ranges))), np.float32) / 255
    pixels = np.asarray(picture, np.float32) / 255
    colours, alpha = pixels[..., :3], pixels[..., 3]
    if alpha.min() < 0.5 and alpha.max() > 0:
        solid = colours[alpha >= alpha.max() / 2]
        card = np.ptp(solid, axis=0).max() > 0.5 and len(solid) > alpha.size / 2  # ink on a ground of its own
        ground = np.median(solid, axis=0) if card else np.float32(solid.mean() < 0.5)
        colours = ground + alpha[..., None] * (colours - ground)
    return colours[..., np.argmax([np.ptp(colours[..., channel]) for channel in range(3)])]


def _thumbnail(gray: Array, side: int) -> Array:
    height, width = (max(3, round(side * length / max(gray.shape))) for length in gray.shape)
    return resized(gray, height, width, Image.Resampling.BOX)


def _is_unevenly_lit(spread: Array) -> bool:
    """Whether there are smooth areas that are neither ink nor ground."""
    small = _thumbnail(
        scipy.ndimage.grey_closing(_thumbnail(spread, min(200, max(spread.shape))), 5), 40
    )  # without fine lines
    smooth = scipy.ndimage.morphological_gradient(small, 3) < 0.1
    return bool((smooth & (np.abs(small - 0.5) < 0.35)).mean() > 0.03)


def _against_paper(gray: Array) -> Array:
    """After dividing out the lighting. Closing a picture removes the strokes and keeps the shadows."""
    gray = scipy.ndimage.gaussian_filter(gray, max(0.6, max(gray.shape) / 1300))
    small = _thumbnail(gray, 64)
    usual = resized(
        scipy.ndimage.median_filter(small, 11, mode="nearest"), gray.shape[0], gray.shape[1], Image.Resampling.BILINEAR
    )
    middle = tuple(slice(side // 7, side - side // 7) for side in gray.shape)  # the paper's edges would mislead
    apart = (gray - usual)[middle]
    if (apart * apart * apart).sum() > 0 and np.median(small) < 0.55:
        gray = 1 - gray  # the outliers are light: chalk
    reach = max(gray.shape) // 12
    paper = scipy.ndimage.grey_closing(np.pad(gray, reach, "edge"), 2 * reach)[reach:-reach, reach:-reach]
    return (paper - gray) / (paper + 0.1)

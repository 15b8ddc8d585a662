"""Finding the ink in a picture of a digit: a scan, a screenshot or a photo, in either polarity."""

import warnings
from pathlib import Path

import numpy as np
import scipy  # loads its parts on first use, which keeps them out of the launch
from PIL import Image, ImageOps, UnidentifiedImageError

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, check_readable
from bvdesk.data.digits.bitmap import cropped, resized
from bvdesk.data.digits.drawing import Drawing
from bvdesk.data.digits.skeleton import SIZE, enlarged
from bvdesk.samples import Array

FILE_LIMIT = 100 * MEGABYTE
MOST_PIXELS = 120_000_000
WORKING = 1200  # pixels along the longer side, at most
TIGHT = 40  # a picture up to this size is all digit: it has no lighting and no dirt
BOLD = 0.17  # the width of a pen, as a share of the digit's size
FAINTEST = 0.06  # contrast, of the full range


def read_picture(path: Path) -> Image.Image:
    check_readable(path, FILE_LIMIT)
    huge = InputError(f"{path.name} is too large: the limit is {MOST_PIXELS // 1_000_000} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=("PNG", "JPEG")) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise huge
            picture.draft(None, (WORKING, WORKING))
            return shrunk(ImageOps.exif_transpose(picture))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise huge from None
    except UnidentifiedImageError:
        raise InputError(f"{path.name} is not a PNG or JPEG image.") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"{path.name} is a damaged image: {error}.") from None


def shrunk(picture: Image.Image) -> Image.Image:
    """As RGBA, at the working size."""
    if picture.mode.startswith("I"):  # 16 bits, which converting would clip
        levels = np.asarray(picture, np.float32)
        picture = Image.fromarray((255 / max(levels.max(), 1) * levels).astype(np.uint8))
    picture = picture.convert("RGBA")
    picture.thumbnail((WORKING, WORKING), Image.Resampling.BOX)
    return picture


def drawings_in(picture: Image.Image) -> list[Drawing]:
    """One drawing, or one for each polarity where the picture leaves that open."""
    gray = _gray(picture)
    if np.ptp(gray) < FAINTEST:
        return [Drawing()]
    spread = (gray - gray.min()) / np.ptp(gray)
    if max(gray.shape) > TIGHT and _unevenly_lit(spread):
        return [_drawing(_against_paper(gray))]
    dark = spread < 0.5
    share = (dark.mean() + np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]]).mean()) / 2
    return [_drawing(darkness) for darkness, likely in ((1 - spread, share < 0.6), (spread, share > 0.4)) if likely]


def _gray(picture: Image.Image) -> Array:
    """The colour channel with most contrast. What is transparent becomes ground."""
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


def _unevenly_lit(spread: Array) -> bool:
    """Whether there are smooth areas that are neither ink nor ground."""
    small = _thumbnail(spread, 40)
    smooth = scipy.ndimage.morphological_gradient(small, 3) < 0.1
    return bool((smooth & (np.abs(small - 0.5) < 0.35)).mean() > 0.03)


def _against_paper(gray: Array) -> Array:
    """Darkness from 0 to 1, after dividing out the lighting. Closing a picture removes the strokes and keeps the shadows."""
    gray = scipy.ndimage.gaussian_filter(gray, max(gray.shape) / 1000)
    usual = resized(
        scipy.ndimage.median_filter(_thumbnail(gray, 64), 11, mode="nearest"),
        gray.shape[0],
        gray.shape[1],
        Image.Resampling.BILINEAR,
    )
    middle = tuple(slice(side // 7, side - side // 7) for side in gray.shape)  # the paper's edges would mislead
    if ((gray - usual)[middle] ** 3).sum() > 0:
        gray = 1 - gray  # the outliers are light: chalk
    reach = max(gray.shape) // 10
    paper = scipy.ndimage.grey_closing(np.pad(gray, reach, "edge"), 2 * reach)[reach:-reach, reach:-reach]
    darkness = (paper - gray) / (paper + 0.1)
    darkness -= np.median(darkness)
    full = np.partition(darkness.ravel(), -20)[-20]
    grain = 1.5 * np.median(np.abs(darkness))
    return darkness / full if full > max(FAINTEST, 6 * grain) else np.zeros_like(darkness)


def _drawing(darkness: Array) -> Drawing:
    """Bold ink fills a digit's loops, so then only its darkest part is taken."""
    drawing = _thresholded(darkness)
    for level in (0.65, 0.8):
        if drawing.objection or drawing.pen < BOLD:
            break
        slimmer = _thresholded(np.interp(darkness, (0, level, 1), (0, 0.5, 1)))
        if slimmer.objection or slimmer.ink is None or scipy.ndimage.label(slimmer.ink, np.ones((3, 3)))[1] > 1:
            break
        drawing = slimmer
    return drawing


def _thresholded(darkness: Array) -> Drawing:
    ink = darkness >= 0.5
    if not ink.any():
        return Drawing()
    if max(ink.shape) > TIGHT:
        ink = _main_marks(darkness)
        darkness = np.where(scipy.ndimage.binary_dilation(ink), np.maximum(darkness, ink / 2), 0)
    height, width = cropped(ink).shape
    size = max(height, width)
    if size < 4 or (size < max(ink.shape) / 2 and min(height, width) > 0.7 * size and cropped(ink).mean() > 0.7):
        return Drawing(ink=np.ones((1, 1), bool))  # a dot
    if size <= SIZE:
        rows, columns = (slice(max(0, found[0] - 2), found[-1] + 3) for found in map(np.unique, np.nonzero(ink)))
        return Drawing(ink=enlarged(darkness[rows, columns]))
    shares = resized(cropped(ink), max(1, SIZE * height // size), max(1, SIZE * width // size), Image.Resampling.BOX)
    return Drawing(ink=cropped(shares >= min(0.5, np.median(shares[shares > 0]) / 2)))  # a thin line must not break


def _main_marks(darkness: Array) -> Array:
    """The digit's strokes, without specks, far marks, or the table around the paper. Faint ink counts if it joins dark."""
    marks, count = scipy.ndimage.label(darkness >= 0.38, np.ones((3, 3)))
    areas = np.bincount(marks[darkness >= 0.5], minlength=count + 1)
    inner = areas.copy()
    inner[np.concatenate([marks[0], marks[-1], marks[:, 0], marks[:, -1]])] = 0
    boxes = scipy.ndimage.find_objects(marks)
    if inner.any() and max(side.stop - side.start for side in boxes[inner.argmax() - 1]) > 0.1 * min(marks.shape):
        areas = inner if inner.max() > 0.15 * areas.max() else areas
    main = boxes[areas.argmax() - 1]
    reach = max(side.stop - side.start for side in main) // 2
    near = np.unique(marks[tuple(slice(max(0, side.start - reach), side.stop + reach) for side in main)])
    return np.isin(marks, near[areas[near] >= 0.04 * areas.max()])

"""Reading the file of a picture."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, readable

FILE_LIMIT = 100 * MEGABYTE
MOST_PIXELS = 120_000_000
WORKING = 1000  # pixels along the longer side, at most
FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "TIFF", "GIF")
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".gif")


def read_picture(path: Path) -> Image.Image:
    found = readable(path, FILE_LIMIT)
    huge = InputError(f"{path.name} is too large: the limit is {MOST_PIXELS // 1_000_000} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(found, formats=FORMATS) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise huge
            picture.draft(None, tuple(max(1, WORKING * side // max(picture.size)) for side in picture.size))  # type: ignore[arg-type]
            return shrunk(ImageOps.exif_transpose(picture))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise huge from None
    except UnidentifiedImageError:
        raise InputError(f"{path.name} is not a PNG, JPEG, BMP, WebP, TIFF or GIF image.") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"{path.name} is a damaged image: {error}.") from None


def shrunk(picture: Image.Image) -> Image.Image:
    """As RGBA, at the working size."""
    if picture.mode.startswith(("I", "F")):  # more than 8 bits, which converting would clip
        levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        picture = Image.fromarray((255 / (levels.max() or 1) * levels).clip(0, 255).astype(np.uint8))
    if picture.mode not in ("L", "RGB", "RGBA") or picture.has_transparency_data:
        picture = picture.convert("RGBA")
    if max(picture.size) > WORKING:
        width, height = (max(1, round(WORKING * side / max(picture.size))) for side in picture.size)
        picture = picture.resize((width, height), Image.Resampling.BOX)
    # By way of premultiplied colours, which forget whatever lies under full transparency.
    return picture.convert("RGBa").convert("RGBA") if picture.mode == "RGBA" else picture.convert("RGBA")

"""Reading a picture from its file, and bringing it to the working size."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, check_readable

FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "TIFF", "GIF")
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".gif")
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_PIXELS = 120_000_000
TOO_LARGE = f"is too large: the limit is {MAX_PIXELS // 1_000_000} megapixels."
WORKING_SIDE = 1000  # pixels along the longer side, at most


def read_picture(path: Path) -> Image.Image:
    """Read a picture as RGBA, upright and at the working size."""
    readable_path = check_readable(path, MAX_FILE_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(readable_path, formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            width, height = (max(1, WORKING_SIDE * side // max(picture.size)) for side in picture.size)
            picture.draft(None, (width, height))  # a JPEG is then decoded at a fraction of its size
            return to_working_size(ImageOps.exif_transpose(picture))
    except Image.DecompressionBombError:
        raise InputError(f"{path.name} {TOO_LARGE}") from None
    except UnidentifiedImageError:
        raise InputError(f"{path.name} is not a PNG, JPEG, BMP, WebP, TIFF or GIF image.") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"{path.name} is a damaged image: {error}.") from None


def to_working_size(picture: Image.Image) -> Image.Image:
    """Convert a picture to RGBA, and shrink it if it is larger than the working size."""
    if picture.mode.startswith(("I", "F")):  # more than 8 bits, which converting would clip
        levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        picture = Image.fromarray((255 / (levels.max() or 1) * levels).clip(0, 255).astype(np.uint8))
    if picture.mode not in ("L", "RGB", "RGBA") or picture.has_transparency_data:
        picture = picture.convert("RGBA")
    if max(picture.size) > WORKING_SIDE:
        width, height = (max(1, round(WORKING_SIDE * side / max(picture.size))) for side in picture.size)
        picture = picture.resize((width, height), Image.Resampling.BOX)
    if picture.mode == "RGBA":
        picture = picture.convert("RGBa")  # premultiplied colours forget whatever lies under full transparency
    return picture.convert("RGBA")

"""The picture that a scene shows in place of charts. It is kept inside the document, without any of its file's metadata."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, check_readable
from bvdesk.core.samples import Array

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_FILE_PIXELS = 80_000_000
MAX_SIZE = (2560, 1440)  # a larger picture is scaled down to fit
MAX_ALT_TEXT_LENGTH = 2000
MAX_PNG_BYTES = MEGABYTE  # an opaque picture that needs more is a photograph, and is kept as a JPEG
JPEG_QUALITY = 90

_DAMAGE_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, struct.error)


@dataclass(frozen=True)
class Picture:
    """An upright picture, as the bytes of a PNG or a JPEG file, and the words that stand for it."""

    data: bytes = field(repr=False)
    media_type: str  # "image/png" or "image/jpeg"
    width: int
    height: int
    alt_text: str = ""

    def pixels(self) -> Array:
        """Decode the picture as (height, width, 4) bytes of RGBA."""
        return np.asarray(Image.open(io.BytesIO(self.data)).convert("RGBA"))


def read_picture(path: Path, alt_text: str = "") -> Picture:
    """Read a picture's file. Raises InputError."""
    return import_picture(check_readable(path, MAX_FILE_BYTES).read_bytes(), path.name, alt_text)


def import_picture(data: bytes, name: str, alt_text: str = "") -> Picture:
    """Make a picture of a file's bytes, such as the clipboard's, or of its first frame. Raises InputError, which says `name`."""
    with _reporting_damage(name):
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > MAX_FILE_PIXELS:
            raise Image.DecompressionBombError
        is_photograph = image.format in ("JPEG", "MPO")
        image.draft(None, (max(MAX_SIZE), max(MAX_SIZE)))  # a large JPEG is decoded at a fraction of its size
        upright = _as_rgb(ImageOps.exif_transpose(image))
    upright.thumbnail(MAX_SIZE, Image.Resampling.LANCZOS)
    upright.info.clear()
    encoded = None if is_photograph else _encode(upright, "PNG")
    if encoded and (upright.mode == "RGBA" or len(encoded) <= MAX_PNG_BYTES):
        return Picture(encoded, "image/png", *upright.size, alt_text)
    return Picture(_encode(upright, "JPEG", quality=JPEG_QUALITY, subsampling=0), "image/jpeg", *upright.size, alt_text)


def stored_picture(data: bytes, alt_text: str) -> Picture:
    """Check a picture that a document holds, so that nothing fails when it is shown. Raises InputError."""
    with _reporting_damage("one of its pictures"):
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
        if image.width > MAX_SIZE[0] or image.height > MAX_SIZE[1]:
            raise ValueError("it is larger than any that bvdesk stores")
        image.load()
    return Picture(data, "image/png" if image.format == "PNG" else "image/jpeg", *image.size, alt_text)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of odd metadata, which is dropped anyway
            yield
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a PNG, JPEG, WebP, GIF, BMP or TIFF picture.") from None
    except Image.DecompressionBombError:
        raise InputError(
            f"{name} has more than {MAX_FILE_PIXELS // 10**6} million pixels. Scale it down first."
        ) from None
    except _DAMAGE_ERRORS as error:
        raise InputError(f"{name} is truncated or damaged ({error}).") from None


def _as_rgb(image: Image.Image) -> Image.Image:
    """Convert to 8 bits a channel, with alpha only if something is transparent."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these grays at 255
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0).clip(min=0)
        image = Image.fromarray((255 * levels / (levels.max() or 1)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if image.getchannel("A").getextrema() != (255, 255):
            return image
    return image.convert("RGB")


def _encode(image: Image.Image, image_format: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()

"""Small operations on images, which several steps share."""

import numpy as np
import scipy  # loads its parts on first use, which keeps them out of the launch
from PIL import Image

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import resize_image


def label_marks(ink: Array) -> tuple[Array, int]:
    """Return the mark map of a boolean image, whose marks are its 8-connected components, and their number."""
    return scipy.ndimage.label(ink, np.ones((3, 3)))


def edge_pixels(image: Array) -> Array:
    """List the pixels along an image's four edges."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def crop_margin(image: Array, margin: float) -> Array:
    """Cut that share of an image's height and width off each side."""
    return image[tuple(slice(int(margin * side), side - int(margin * side)) for side in image.shape)]


def thumbnail(gray: Array, side: int) -> Array:
    """Average an image down to so many pixels along its longer side."""
    height, width = (max(3, round(side * length / max(gray.shape))) for length in gray.shape)
    return resize_image(gray, height, width, Image.Resampling.BOX)


def skeleton(ink: Array) -> Array:
    """Thin a boolean image to lines, and return the (x, y) of their pixels. They stand in for the path of the pen."""
    from skimage.morphology import skeletonize  # late: only pictures need it

    return np.argwhere(skeletonize(np.ascontiguousarray(ink)))[:, ::-1].astype(float)

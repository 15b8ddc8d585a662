"""The centre line of ink, which stands in for the path of the pen that left it."""

import numpy as np
from PIL import Image

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import cropped, resized

SIZE = 64  # pixels along the ink's long side while it is thinned


def skeleton(ink: Array) -> Array:
    """The (x, y) of the pixels that are left when a boolean image is thinned to lines."""
    from skimage.morphology import skeletonize  # late: only pictures need it

    return np.argwhere(skeletonize(np.ascontiguousarray(ink)))[:, ::-1].astype(float)


def enlarged(darkness: Array) -> Array:
    """The ink of a small image, in which 1 is full ink, with smooth edges at the working size."""
    factor = SIZE / max(cropped(darkness >= 0.5).shape)
    height, width = (round(factor * side) for side in darkness.shape)
    ink = resized(darkness, height, width, Image.Resampling.BICUBIC) >= 0.45
    return cropped(ink)

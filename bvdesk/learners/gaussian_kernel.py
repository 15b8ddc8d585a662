"""The Gaussian kernel exp(−d²/2ℓ²), and the lengths ℓ that suit a dataset."""

import numpy as np

from bvdesk.core.samples import Array, Domain
from bvdesk.kernels import distances, elementary

MIN_LENGTH = 1e-15
MAX_LENGTH = 1e15  # between them lie the lengths that suit any span of x
LENGTH_FACTORS = (0.15, 0.25, 0.4, 0.6, 1, 1.5, 2.5, 5)  # of the typical length, in a proposed sweep


def squared_distances(queries: Array, points: Array) -> Array:
    """Return the squared Euclidean distance from each query to each point, (queries, points)."""
    if points.dtype == np.uint8:  # between binary images, products are exact
        shared_pixels = queries.astype(np.float32) @ points.astype(np.float32).T
        return queries.sum(axis=1, dtype=float)[:, None] + points.sum(axis=1, dtype=float) - 2 * shared_pixels
    squares = np.empty((len(queries), len(points)))
    distances.squared_euclidean(np.ascontiguousarray(queries, float), np.ascontiguousarray(points.T, float), squares)
    return squares


def gaussian_kernel(squares: Array, length: float) -> Array:
    """Return the kernel's values at these squared distances."""
    values = np.empty(squares.shape)
    elementary.exp_of_multiples(squares.ravel(), -0.5 / length**2, values.ravel())
    return values


def typical_length(domain: Domain) -> float:
    """Return a length that serves the dataset's usual truths. It grows with the inputs, as distances do."""
    root_of_inputs = domain.dimensions**0.5
    if domain.inputs == "pixels":
        length = root_of_inputs / 2
    elif domain.inputs == "standardised":
        length = root_of_inputs
    elif domain.classes:
        length = domain.side * min(domain.dimensions / 12, root_of_inputs / 2)
    else:
        length = domain.span * min(domain.dimensions / 5, root_of_inputs / 2)
    return _rounded(length)


def lengths_around(length: float) -> list[float]:
    return [_rounded(factor * length) for factor in LENGTH_FACTORS]


def _rounded(length: float) -> float:
    return float(f"{length:.2g}")

"""Estimates with standard errors, and the running moments that they come from. Memory does not grow with the number of fits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bvdesk.core.large_arrays import empty_on_huge_pages
from bvdesk.core.samples import Array
from bvdesk.kernels import welford

JACKKNIFE_BLOCKS = 20  # its standard errors are then themselves good to about 16%


@dataclass(frozen=True)
class Estimate:
    """A measured number."""

    value: float  # NaN if the fits failed
    se: float | None = None  # its standard error; None if it is exact, or if none is worked out


class RunningMean:
    """The mean of a stream of numbers, by Welford's update."""

    def __init__(self) -> None:
        self.count = 0
        self._mean = 0.0
        self._sum_of_squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        deviation = value - self._mean
        self._mean += deviation / self.count
        self._sum_of_squares += deviation * (value - self._mean)

    @property
    def value(self) -> float:
        return self._mean if self.count else np.nan

    @property
    def se(self) -> float:
        return standard_error(self._sum_of_squares, self.count)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.se)


@dataclass(frozen=True)
class Moments:
    """The first two moments of a number of fits. The arrays may have any leading axes."""

    count: Array  # (..., 1)
    mean: Array  # (..., points, outputs)
    sum_of_squares: Array  # (..., points): the sum over fits of the squared distance from the mean


class JackknifeMoments(NamedTuple):
    """The moments of all the fits, and those with each block of fits left out in turn, along a leading axis.

    The latter serve only terms that are averaged over the points, and every loss is linear in the sum of squares. So that
    is already averaged, (blocks, 1).
    """

    whole: Moments
    left_out: Moments


class RunningMoments:
    """The moments of each variant's fits, by Welford's update.

    For the jackknife, replicate m goes to block m mod 20, whichever fits fail. So a block holds the same replicates in
    every variant, and in every run.
    """

    def __init__(self, n_variants: int, max_fits: int, weights: Array | None = None) -> None:
        """Give the points' `weights`, if they do not count alike."""
        self.block_sizes = np.zeros((n_variants, min(JACKKNIFE_BLOCKS, max_fits)), np.int64)
        self._block_spreads = np.zeros(self.block_sizes.shape)
        self._given_weights = weights
        # These are made once the first fits have come.
        self._fit_shape: tuple[int, ...] = ()
        self._weights = self._means = self._point_spreads = np.empty(0)

    def add(self, first_replicate: int, fits: Array, succeeded: Array) -> None:
        """Add fits, (replicates, variants, points, ...), but only where `succeeded`, (replicates, variants), is true."""
        if not self._fit_shape:
            self._allocate(fits.shape[2:])
        flat_fits = np.ascontiguousarray(fits, float).reshape(*succeeded.shape, -1)
        sums = self.block_sizes, self._means, self._point_spreads, self._block_spreads
        welford.update(flat_fits, succeeded, first_replicate, self._weights, *sums)

    def count(self, variant: int) -> int:
        return int(self.block_sizes[variant].sum())

    def block_sums(self, variant: int) -> Array:
        """Return the sum of a variant's fits in each block, (blocks, points × outputs)."""
        with np.errstate(all="ignore"):  # wild fits may overflow
            return self._means[variant] * self.block_sizes[variant, :, None]

    def moments(self, variant: int) -> JackknifeMoments:
        """Return a variant's moments. Only blocks that hold a fit are left out."""
        count = self.count(variant)
        filled = self.block_sizes[variant].nonzero()[0]
        blocks = slice(len(filled)) if filled[-1] < len(filled) else filled  # a slice copies nothing
        sizes = self.block_sizes[variant, blocks]
        mean, spreads, left_out_means, left_out_spreads = welford.pool(
            self._weights,
            sizes,
            self._means[variant, blocks],
            self._point_spreads[variant],
            self._block_spreads[variant, blocks],
        )
        left_out_counts = np.maximum(count - sizes, 1)[:, None]
        return JackknifeMoments(
            whole=Moments(np.array([count]), mean.reshape(self._fit_shape), spreads),
            left_out=Moments(left_out_counts, left_out_means.reshape(-1, *self._fit_shape), left_out_spreads[:, None]),
        )

    def _allocate(self, fit_shape: tuple[int, ...]) -> None:
        n_points = fit_shape[0]
        weights = np.ones(n_points) if self._given_weights is None else np.asarray(self._given_weights, float)
        self._fit_shape = fit_shape
        self._weights = weights / weights.sum()
        self._means = empty_on_huge_pages((*self.block_sizes.shape, math.prod(fit_shape)))
        self._means[:] = 0
        self._point_spreads = np.zeros((len(self.block_sizes), n_points))


def sum_of_products(left: Array, right: Array) -> Array:
    """Multiply two arrays, and sum along their last axis. numpy's own sums are slow along an axis as short as this."""
    if left.shape[-1] > 2:
        return np.einsum("...k,...k->...", left, right)
    total = left[..., 0] * right[..., 0]
    if left.shape[-1] == 2:
        total += left[..., 1] * right[..., 1]
    return total


def squared_norm(values: Array) -> Array:
    """Sum the squares along the last axis."""
    return sum_of_products(values, values)


def standard_error(sum_of_squares: float, count: int) -> float:
    """Return the standard error of the mean of `count` numbers, from their squared deviations."""
    return (sum_of_squares / count / (count - 1)) ** 0.5 if count > 1 else np.nan


def jackknife_se(left_out: Array) -> float:
    """Return the standard error of an estimate, from its values with each block left out."""
    count = len(left_out)
    if count < 2:
        return np.nan
    deviations = left_out - left_out.sum() / count
    return float(np.sqrt((count - 1) / count * (deviations @ deviations)))


def leave_each_out(values: Array) -> Array:
    """Return the mean of the values with each left out in turn. One that is NaN does not count, and stays NaN."""
    n_others = np.count_nonzero(~np.isnan(values)) - 1
    return (np.nansum(values) - values) / (n_others or np.nan)


def jackknife_deviations(left_out: Array) -> Array:
    """Return each block's part in an estimate's error, (blocks,). Their norm is the standard error.

    Blocks are independent, so the parts of a difference of two estimates are the differences of theirs. A block that is
    empty, and so NaN in `left_out`, has no part. All are NaN unless there are two others.
    """
    filled = np.flatnonzero(~np.isnan(left_out))
    count = len(filled)
    if count < 2:
        return np.full(len(left_out), np.nan)
    deviations = np.zeros(len(left_out))
    deviations[filled] = (left_out[filled].mean() - left_out[filled]) * np.sqrt((count - 1) / count)
    return deviations

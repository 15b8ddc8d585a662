"""Estimates with standard errors, and the running moments that they come from. Memory does not grow with the number of fits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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
    """The moments of all the fits, and those with each block of fits left out in turn, along a leading axis."""

    whole: Moments
    left_out: Moments


class RunningMoments:
    """The moments of each variant's fits, by Welford's update.

    For the jackknife, replicate m goes to block m mod 20, whichever fits fail. So a block holds the same replicates in
    every variant, and in every run.
    """

    def __init__(self, n_variants: int, max_fits: int) -> None:
        self.counts = np.zeros(n_variants, np.int64)
        self.block_sizes = np.zeros((n_variants, min(JACKKNIFE_BLOCKS, max_fits)), np.int64)
        self._means = np.empty(0)  # (variants, blocks, points, outputs), once the first fits have come
        self._sums_of_squares = np.empty(0)  # (variants, blocks, points)

    def add(self, first_replicate: int, fits: Array, succeeded: Array) -> None:
        """Add fits, (replicates, variants, points, outputs), but only where `succeeded`, (replicates, variants), is true."""
        if not self._means.size:
            self._means = np.zeros((*self.block_sizes.shape, *fits.shape[2:]))
            self._sums_of_squares = np.zeros(self._means.shape[:3])
        fits = np.ascontiguousarray(fits, float)
        welford.update(fits, succeeded, first_replicate, self.block_sizes, self._means, self._sums_of_squares)
        self.counts += succeeded.sum(axis=0)

    def moments(self, variant: int) -> JackknifeMoments:
        """Return a variant's moments. Only blocks that hold a fit are left out."""
        count = int(self.counts[variant])
        filled = self.block_sizes[variant].nonzero()[0]
        n_blocks = len(filled)
        blocks = slice(n_blocks) if filled[-1] < n_blocks else filled  # a slice copies nothing
        block_sizes = self.block_sizes[variant, blocks]
        block_means = self._means[variant, blocks]
        block_squares = self._sums_of_squares[variant, blocks]

        # The kernel fills a row for each block that is left out, and a last one for the whole.
        means = np.empty((n_blocks + 1, *block_means.shape[1:]))
        squares = np.empty((n_blocks + 1, *block_squares.shape[1:]))
        welford.pool(block_sizes.astype(float), count, block_means, block_squares, means, squares)
        return JackknifeMoments(
            whole=Moments(np.array([count]), means[-1].copy(), squares[-1].copy()),
            left_out=Moments(np.maximum(count - block_sizes, 1)[:, None], means[:-1], squares[:-1]),
        )


class RunningBlockSums:
    """The sums of a few numbers that each fit has, in the same blocks as `RunningMoments` has."""

    def __init__(self, n_variants: int, n_numbers: int) -> None:
        self._sums = np.zeros((JACKKNIFE_BLOCKS, n_variants, n_numbers))

    def add(self, first_replicate: int, numbers: Array, succeeded: Array) -> None:
        """Add numbers, (replicates, variants, numbers), but only where `succeeded`, (replicates, variants), is true."""
        blocks = (first_replicate + np.arange(len(numbers))) % JACKKNIFE_BLOCKS
        with np.errstate(all="ignore"):  # wild fits may overflow
            np.add.at(self._sums, blocks, np.where(succeeded[..., None], numbers, 0))

    def of(self, variant: int) -> Array:
        """Return a variant's sums, (blocks, numbers)."""
        return self._sums[:, variant]

    def left_out_means(self, variant: int, block_sizes: Array) -> Array:
        """Return a variant's means with each block left out, (blocks, numbers), given the number of fits in each."""
        sums = self._sums[: len(block_sizes), variant]
        with np.errstate(all="ignore"):
            return (sums.sum(axis=0) - sums) / (block_sizes.sum() - block_sizes)[:, None]


def squared_norm(values: Array) -> Array:
    """Sum the squares along the last axis."""
    return np.square(values[..., 0]) if values.shape[-1] == 1 else np.einsum("...k,...k->...", values, values)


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

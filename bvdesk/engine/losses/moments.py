"""Running means and spreads of fits, in memory that does not grow with the number of fits."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.kernels.welford import pool, update

BATCHES = 20  # for the jackknife: its standard errors are themselves good to about 16%


@dataclass(frozen=True)
class Moments:
    """With any leading axes."""

    count: Array  # (..., 1)
    mean: Array  # (..., points, outputs)
    spread: Array  # (..., points): the sum over fits of the squared distance from the mean


def squared_norm(values: Array) -> Array:
    return np.square(values[..., 0]) if values.shape[-1] == 1 else np.einsum("...k,...k->...", values, values)


class Batches:
    """For each of several variants, fit m goes to batch m mod 20, by Welford's update."""

    def __init__(self, variants: int, fits: int) -> None:
        self.counts, self._batches = np.zeros(variants, np.int64), min(BATCHES, fits)
        self._means = self._spreads = np.empty(0)

    def add(self, fits: Array, sound: Array) -> None:
        """`fits` is (replicates, variants, points, outputs). Those that are not `sound` are passed over."""
        if not self._means.size:
            self._means = np.zeros((len(self.counts), self._batches, *fits.shape[2:]))
            self._spreads = np.zeros(self._means.shape[:3])
        update(np.ascontiguousarray(fits, float), sound, self.counts, self._means, self._spreads)

    def moments(self, variant: int) -> tuple[Moments, Moments]:
        """Those of all the fits, and those with each batch left out in turn."""
        count = int(self.counts[variant])
        sizes = np.bincount(np.arange(count) % self._batches)
        means, spreads = (np.empty((len(sizes) + 1, *each.shape[2:])) for each in (self._means, self._spreads))
        pool(
            sizes * 1.0, count, self._means[variant, : len(sizes)], self._spreads[variant, : len(sizes)], means, spreads
        )
        whole = Moments(np.array([count]), means[-1].copy(), spreads[-1].copy())
        return whole, Moments(np.maximum(count - sizes, 1)[:, None], means[:-1], spreads[:-1])


def jackknife(left_out: Array) -> float:
    """The standard error of an estimate, from its values with each batch left out."""
    count = len(left_out)
    if count < 2:
        return np.nan
    offsets = left_out - left_out.sum() / count
    return float(np.sqrt((count - 1) / count * (offsets @ offsets)))


class RunningMean:
    """Of one number, with its standard error."""

    def __init__(self) -> None:
        self.count, self.mean, self.spread = 0, 0.0, 0.0

    def add(self, value: float) -> None:
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.spread += step * (value - self.mean)

    @property
    def value(self) -> float:
        return self.mean if self.count else np.nan

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.error)

    @property
    def error(self) -> float:
        return (self.spread / self.count / (self.count - 1)) ** 0.5 if self.count > 1 else np.nan

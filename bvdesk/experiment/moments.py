"""Running means and spreads of fits, in memory that does not grow with the number of fits."""

from dataclasses import dataclass

import numpy as np

from bvdesk.kernels.welford import update
from bvdesk.samples import Array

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
    """Fit m goes to batch m mod 20, by Welford's update, which a large common offset does not disturb."""

    def __init__(self, fits: int) -> None:
        self._counts = np.zeros((min(BATCHES, fits), 1))
        self.count = 0

    def add(self, fit: Array) -> None:
        if not self.count:
            self._means, self._spreads = (
                np.zeros((len(self._counts), *fit.shape)),
                np.zeros((len(self._counts), len(fit))),
            )
        before, batch = divmod(self.count, len(self._counts))
        self.count += 1
        self._counts[batch] = before + 1
        update(np.ascontiguousarray(fit, float), before, self._means[batch], self._spreads[batch])

    def moments(self) -> tuple[Moments, Moments]:
        """Those of all the fits, and those with each batch left out in turn."""
        counts, means, spreads = self._counts[: self.count], self._means[: self.count], self._spreads[: self.count]
        offsets = means - means[0]
        centre = np.einsum("b,bnk->nk", counts[:, 0] / self.count, offsets)
        offsets -= centre
        between = squared_norm(offsets)
        between *= counts
        whole = Moments(np.array([self.count]), means[0] + centre, spreads.sum(axis=0) + between.sum(axis=0))
        rest = np.maximum(self.count - counts, 1)
        offsets *= -(counts / rest)[..., None]
        offsets += whole.mean
        between *= -self.count / rest
        between -= spreads
        between += whole.spread
        return whole, Moments(rest, offsets, between)


def jackknife(left_out: Array) -> float:
    """The standard error of an estimate, from its values with each batch left out."""
    return float(np.sqrt((len(left_out) - 1) * np.var(left_out))) if len(left_out) > 1 else np.nan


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
    def error(self) -> float:
        return (self.spread / self.count / (self.count - 1)) ** 0.5 if self.count > 1 else np.nan

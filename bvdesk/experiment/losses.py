"""How each loss splits into a bias term and variance."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bvdesk.experiment.moments import Batches, Moments, jackknife, squared_norm
from bvdesk.samples import Array, Domain


@dataclass(frozen=True)
class Terms:
    """Means over the evaluation points, each with its Monte Carlo standard error, and the values at each point."""

    bias2: float
    variance: float
    total: float
    bias2_se: float
    variance_se: float
    total_se: float
    bias2_at: Array
    variance_at: Array
    mean: Array  # the central fit, (points, outputs)
    failed: int = 0  # fits that held NaN or infinity, and were left out

    @property
    def total_at(self) -> Array:
        return self.bias2_at + self.variance_at


class Loss(ABC):
    """Each fit is encoded so that the terms follow from the mean and the spread of the codes."""

    name: ClassVar[str]

    def __init__(self, truth: Array, corrected: bool) -> None:
        self.truth, self.corrected = truth, corrected

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return True

    @abstractmethod
    def split(self, moments: Moments) -> tuple[Array, Array]:
        """The bias term and the variance at each point."""

    def of_one(self, code: Array) -> float:
        """The total of a single fit."""
        bias2, variance = self.split(Moments(np.ones(1), code, np.zeros(len(code))))
        return float(bias2.mean() + variance.mean())

    def terms(self, batches: Batches, failed: int = 0) -> Terms:
        whole, left_out = batches.moments()
        bias2_at, variance_at = self.split(whole)
        bias2, variance = float(bias2_at.mean()), float(variance_at.mean())
        biases, variances = (term.mean(axis=-1) for term in self.split(left_out))
        errors = jackknife(biases), jackknife(variances), jackknife(biases + variances)
        return Terms(bias2, variance, bias2 + variance, *errors, bias2_at, variance_at, whole.mean, failed)

    def _scatter_of_mean(self, moments: Moments) -> Array | float:
        """What the plug-in formulas count as bias², though it is variance: variance/M."""
        if not self.corrected:
            return 0.0
        return moments.spread / (moments.count * np.maximum(moments.count - 1, 1))


class Squared(Loss):
    name = "squared"

    def split(self, moments: Moments) -> tuple[Array, Array]:
        moved = self._scatter_of_mean(moments)
        return squared_norm(moments.mean - self.truth) - moved, moments.spread / moments.count + moved


LOSSES: dict[str, type[Loss]] = {loss.name: loss for loss in (Squared,)}

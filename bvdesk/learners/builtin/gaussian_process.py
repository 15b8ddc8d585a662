"""Gaussian process regression (Rasmussen and Williams, algorithm 2.1)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample, TargetScale
from bvdesk.core.settings import RARE
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.gaussian_kernel import (
    MAX_LENGTH,
    MIN_LENGTH,
    gaussian_kernel,
    lengths_around,
    squared_distances,
    typical_length,
)
from bvdesk.learners.linear import BLOCK_SIZE

MAX_SIZE = 3000  # training points
MIN_NOISE_RATIO = 1e-10  # of the noise's variance to the signal's: the kernel's matrix can then always be factorised
NOISE_FACTORS = (1 / 30, 1 / 10, 1 / 3, 2 / 3, 1, 5 / 3, 10 / 3, 10)  # of the default noise, in a proposed sweep
QUERIES_AT_ONCE = 400  # with a usual training set, their kernel values stay in the cache
MAX_SIZE_FOR_EIGENVECTORS = 1000  # beyond it, finding them would keep Stop waiting


class _EigenPrecisions(NamedTuple):
    """The inverse covariances of the targets, Bᵀ diag(g) B, for one length and some noises, in units of the prior's."""

    length: float
    basis: Array  # (N, N): B
    gains: Array  # (noises, N): each one's g

    def times(self, columns: Array) -> Array:
        """Multiply each precision by the columns, (noises, N, columns)."""
        return self.basis.T @ (self.gains[..., None] * (self.basis @ columns))

    def diagonals(self) -> Array:
        return self.gains @ np.square(self.basis)

    def quadratic_forms(self, rows: Array) -> Array:
        """Return kᵀPk for each precision P and each row k, (noises, rows). The rows may be overwritten."""
        projected = self.basis @ rows.T
        return self.gains @ np.square(projected, out=projected)


@dataclass
class _CholeskyPrecisions:
    """The same for a single noise, given the covariance LLᵀ. The posterior mean does without the inverse of L."""

    length: float
    factor: Array  # (N, N): L

    @cached_property
    def _whitening(self) -> Array:
        return scipy.linalg.lapack.dtrtri(self.factor, lower=True)[0]

    def times(self, columns: Array) -> Array:
        return scipy.linalg.lapack.dpotrs(self.factor, columns, lower=True)[0][None]

    def diagonals(self) -> Array:
        return np.einsum("ij,ij->j", self._whitening, self._whitening)[None]

    def quadratic_forms(self, rows: Array) -> Array:
        projected = scipy.linalg.blas.dtrmm(1, self._whitening, rows.T, lower=True, overwrite_b=True)
        return np.einsum("ij,ij->j", projected, projected)[None]


_Precisions = _EigenPrecisions | _CholeskyPrecisions


class GaussianProcess(SweepingLearner):
    """The posterior mean under a prior of smooth functions. It also says how far the truth may lie from that mean."""

    title: ClassVar[str] = "Gaussian process"
    interruptible: ClassVar[bool] = True
    has_dependent_defaults: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("length", "noise")

    kind: Literal["gaussian_process"] = "gaussian_process"
    length: float = Field(
        0.2,
        ge=MIN_LENGTH,
        le=MAX_LENGTH,
        title="Length ℓ",
        description="How far along x the truth is expected to stay alike. Longer: more bias, less variance.",
    )
    noise: float = Field(
        0.3,
        ge=0,
        le=1e15,
        title="Assumed noise",
        description="The standard deviation of the noise that it expects. Larger: more bias, less variance.",
    )
    mean: float = Field(
        0,
        ge=-1e15,
        le=1e15,
        title="Prior mean",
        description="Where the truth is expected to lie. Far from the data, the fit returns to it.",
        json_schema_extra=RARE,
    )
    amplitude: float = Field(
        1,
        ge=1e-15,
        le=1e15,
        title="Amplitude",
        description="The prior's standard deviation: how far from its mean the truth is expected to lie.",
        json_schema_extra=RARE,
    )
    standardise: bool = Field(
        False,
        title="Standardise y",
        description="Centre the prior on the training targets' mean, and measure the noise and the amplitude in their "
        "standard deviations.",
        json_schema_extra=RARE,
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        return {"length": typical_length(domain), "standardise": domain.inputs == "standardised"}

    @classmethod
    def fill_defaults(cls, settings: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        filled = super().fill_defaults(settings, domain)
        return _default_prior(domain, filled["standardise"]) | filled

    def ignored_settings(self, domain: Domain) -> set[str]:
        return {"mean"} if self.standardise or domain.classes else set()

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        noise = _default_prior(domain, self.standardise)["noise"]
        noises = [float(f"{factor * noise:.1g}") for factor in NOISE_FACTORS]
        return {"length": lengths_around(typical_length(domain)), "noise": noises}

    def check(self, domain: Domain) -> None:
        if domain.size > MAX_SIZE:
            raise SettingError(
                "kind",
                f'"gaussian_process" takes at most {MAX_SIZE:,} training points, not {domain.size:,}: its time grows '
                'with the cube of their number. Lower the size, or use "radial_basis" or "random_features".',
            )

    @property
    def may_claim_band(self) -> bool:
        return True

    def scratch_bytes(self, domain: Domain) -> float:
        return 8 * (5 * domain.size**2 + 4 * BLOCK_SIZE)

    def noise_ratio(self, noise: float) -> float:
        """Return the variance of this noise as a share of the prior's. Only that ratio shapes the posterior mean."""
        return max((noise / self.amplitude) ** 2, MIN_NOISE_RATIO)

    def fit_sweep(
        self, values: Sequence[tuple[float, float]], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        inputs = sample.inputs.values
        centre, unit = self._target_scale(sample)
        # A band is compared with the truth only where that is a known number. It costs N times as much as the mean.
        gives_band = sample.domain.task == "regression" and sample.domain.inputs == "coordinates"

        @lru_cache(maxsize=BLOCK_SIZE // (QUERIES_AT_ONCE * len(inputs)))  # if all fit, they serve the whole sweep
        def squares_from(start: int) -> Array:
            return squared_distances(queries.values[start : start + QUERIES_AT_ONCE], inputs)

        fits = []
        for precisions in self._invert(values, inputs):
            weights = precisions.times(sample.targets - centre)
            means = np.empty((len(weights), len(queries), weights.shape[2]))
            explained = np.zeros(means.shape[:2])  # the share of the prior's variance that the data remove
            for start in range(0, len(queries), QUERIES_AT_ONCE):
                checkpoint()
                block = slice(start, start + QUERIES_AT_ONCE)
                kernel = gaussian_kernel(squares_from(start), precisions.length)
                means[:, block] = centre + kernel @ weights
                if gives_band:
                    explained[:, block] = precisions.quadratic_forms(kernel)
            deviations = unit * self.amplitude * np.sqrt((1 - explained).clip(0))
            for mean, deviation in zip(means, deviations, strict=True):
                fits.append(Fit(mean, deviation=deviation if gives_band else None))
        return fits

    def left_out_sweep(self, values: Sequence[tuple[float, float]], sample: Sample) -> Array:
        """Use equation 5.12 of Rasmussen and Williams. A standardised fit is centred on the mean of the other points."""
        targets = sample.targets
        centre, _ = self._target_scale(sample)
        centred = targets - centre
        shifts = -centred / max(1, len(targets) - 1) if self.standardise else 0  # of the centre, without each point
        predictions = []
        for precisions in self._invert(values, sample.inputs.values):
            weights = precisions.times(centred) - precisions.times(np.ones_like(targets)) * shifts
            predictions.append(targets - weights / precisions.diagonals()[..., None])
        return np.concatenate(predictions)

    def is_linear_smoother(self, domain: Domain) -> bool:
        return True

    def hat_traces(self, values: Sequence[tuple[float, float]], sample: Sample, random: np.random.Generator) -> Array:
        """Use that the residuals are the precision times the noise ratio times the targets, which may be centred first."""
        traces = []
        for precisions in self._invert(values, sample.inputs.values):
            trace = precisions.diagonals().sum(axis=1)
            if self.standardise:
                trace -= precisions.quadratic_forms(np.ones((1, len(sample))))[:, 0] / len(sample)
            traces.append(trace)
        return len(sample) - np.array([self.noise_ratio(noise) for _, noise in values]) * np.concatenate(traces)

    def _target_scale(self, sample: Sample) -> tuple[Array | float, float]:
        """Return the prior's mean, and the unit of the noise and the amplitude."""
        if self.standardise:
            return sample.targets.mean(axis=0), float(sample.targets.std()) or 1.0
        return 0.0 if sample.domain.classes else self.mean, 1.0

    def _invert(self, values: Sequence[tuple[float, float]], inputs: Array) -> Iterator[_Precisions]:
        """Yield the variants' precisions, in order. Eigenvectors serve many noises, and Cholesky's factor is quicker for one."""
        squares = squared_distances(inputs, inputs)
        for length, variants in groupby(values, itemgetter(0)):
            covariance = gaussian_kernel(squares, length)
            ratios = [self.noise_ratio(noise) for _, noise in variants]
            if len(ratios) > 2 and len(inputs) <= MAX_SIZE_FOR_EIGENVECTORS:
                checkpoint()
                eigenvalues, eigenvectors = np.linalg.eigh(covariance)
                yield _EigenPrecisions(length, eigenvectors.T, 1 / np.add.outer(ratios, eigenvalues))
                continue
            for ratio in ratios:
                checkpoint()
                np.fill_diagonal(covariance, 1 + ratio)
                by_columns = covariance.T  # the same matrix, in LAPACK's order
                yield _CholeskyPrecisions(length, scipy.linalg.cholesky(by_columns, lower=True, check_finite=False))


def _default_prior(domain: Domain, standardise: bool) -> dict[str, float]:
    scale = TargetScale() if standardise else domain.target_scale
    return {"mean": scale.centre, "amplitude": scale.spread, "noise": scale.noise}

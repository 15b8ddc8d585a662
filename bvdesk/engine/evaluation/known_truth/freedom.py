"""Degrees of freedom: how far a learner's fits follow the noise at their own training points (Efron 2004).

They are the mean of Σ (f − r)(y − r) / σ² over the N training points, where f is the fit, r the regression and σ² the
noise. For a linear smoother that is the trace of its hat matrix, which is taken instead.

For other learners, a point's mean term is estimated as Σ w (f − r − b)(y − r) / Σ w (y − r)², over all replicates.

- The divisor's mean is the number of points. So the luck of large and small noise cancels, an interpolating fit gets 1,
  and a part of a large training set can stand for the whole.
- b is the bias of earlier replicates' fits. It knows nothing of this one's noise, so it changes no mean. But it takes out
  most of the scatter of a rigid learner. It is 0 where that gives the smaller standard error.
- w is 1/σ², but 0 at the *quiet* points, where one rare target would decide the sum.

The quiet points' mean term comes from *probes*: a few training sets are fitted again with one quiet target changed, to see
what share of the change the fit follows there. For a flipped label, the mean of that share is exactly the point's term.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from bvdesk.core.samples import CODE, Array, Domain, Sample
from bvdesk.datasets import Problem
from bvdesk.datasets.base import shown_slice
from bvdesk.datasets.geometry import Geometry, Interval, Plane
from bvdesk.engine.evaluation.fitting import attempt_fits
from bvdesk.engine.evaluation.protocol import fitting_seed
from bvdesk.engine.losses.estimates import Estimate, RunningMoments, jackknife_se, squared_norm, sum_of_products
from bvdesk.engine.results.notices import FreedomLimit
from bvdesk.engine.study.options import Options
from bvdesk.learners.families import Family

T = TypeVar("T")

TRACED_REPLICATES = 10  # a trace depends on the inputs alone, and differs little between training sets
BIAS_REPLICATES = 20  # whose fits give b
QUIET_SHARE = 0.01  # of the mean noise: a numeric target with less is quiet
QUIET_PROBABILITY = 0.02  # a point is quiet if its rarer class is less likely
QUIET_CLASS_NOISE = 4 * CODE**2 * QUIET_PROBABILITY * (1 - QUIET_PROBABILITY)
NEGLIGIBLE_QUIET = 0.01  # of the points: so few need no probes
FIRST_PROBED = 10  # replicate; the earlier ones must answer a touch
PROBE_INTERVAL = 9  # replicates
DECIMALS = 9  # so that a cubic has 4 ± 0, and not 3.9999999999999996 ± 4e-16

# An estimate is left out if it rests on fewer surprises or probes, or if the noisy points' error is above both limits.
MIN_SURPRISES = 10
MIN_PROBES = 4
MAX_ERROR = 5
MAX_RELATIVE_ERROR = 1 / 3  # of the estimate, or of N if that is less


class FreedomTerms(NamedTuple, Generic[T]):
    """What one fit adds to the estimate, as means over its training points. All are 0 for a fit that adds nothing."""

    response: T  # w (f − r)(y − r); of a linear smoother, the trace over N
    stimulus: T  # w (y − r)²; of a linear smoother, 1
    quiet_share: T
    surprises: T  # not a mean: how many targets miss r by more than 1/√w, as those of the rarer class do
    bias_response: T  # w b (y − r), which is known only once the earlier replicates are in


class ProbeTerms(NamedTuple, Generic[T]):
    """What one probe adds, or the sums of many. All are 0 for a fit that is not probed."""

    weight: T  # the quiet share of its training set
    followed: T  # the share of the change that the fit follows, times the weight
    followed_squared: T  # its square, times the weight


@dataclass(frozen=True)
class FreedomReading:
    """What the fits to a batch of training sets show of their degrees of freedom."""

    terms: Array  # (replicates, variants, `FreedomTerms`)
    weighted_noise: Array | None = None  # (replicates, n, outputs): w (y − r) / n
    nearby_points: Array | None = None  # (replicates, n): an evaluation point next to each input, where b is used
    probes: Array | None = None  # (replicates, variants, `ProbeTerms`)


class Freedom(NamedTuple):
    """A step's degrees of freedom, if it has any, or else why not."""

    estimate: Estimate | None = None
    limit: FreedomLimit | None = None


@dataclass(frozen=True)
class FreedomMeter:
    """Takes the readings of the variants of an evaluation. Its problem must have `moments_at`."""

    problem: Problem
    domain: Domain
    families: Sequence[Family]
    options: Options

    @cached_property
    def is_traced(self) -> Array:
        """Flags the variants that are linear smoothers."""
        flags = np.zeros(sum(len(family.indices) for family in self.families), bool)
        for family in self._smoothers:
            flags[list(family.indices)] = True
        return flags

    def read(
        self, replicates: range, samples: Sequence[Sample], subsamples: Sequence[Sample], fitted: Array
    ) -> FreedomReading:
        """Measure a batch of fits. `fitted`, (replicates, variants, n, outputs), has them at the subsamples' inputs."""
        if self.is_traced.all():
            reading = FreedomReading(np.zeros((*fitted.shape[:2], len(FreedomTerms._fields))))
        else:
            reading = self._by_covariance(subsamples, fitted)
            reading.terms[:, self.is_traced] = 0
        for terms, replicate, sample in zip(reading.terms, replicates, samples, strict=True):
            for family in self._smoothers if replicate < TRACED_REPLICATES else ():
                with suppress(ArithmeticError, ValueError):  # its fits fail too, and say why
                    terms[list(family.indices)] = self._by_trace(family, sample, replicate)
        return reading

    def probe(
        self, replicates: range, samples: Sequence[Sample], fitted: Array, families: Sequence[Family]
    ) -> Array | None:
        """Probe the families on those of a batch's sets whose turn it is. `fitted` has the first seed's fits."""
        to_probe = [family for family in families if not family.is_linear_smoother(self.domain)]
        if not to_probe or self.domain.classes > 2:  # a label then has no one opposite
            return None
        probes = np.zeros((*fitted.shape[:2], len(ProbeTerms._fields)))
        for row, replicate in enumerate(replicates):
            if replicate >= FIRST_PROBED and (replicate - FIRST_PROBED) % PROBE_INTERVAL == 0:
                probes[row] = self._probe_set(replicate, samples[row], fitted[row], to_probe)
        return probes

    def _probe_set(self, replicate: int, sample: Sample, fitted: Array, families: Sequence[Family]) -> Array:
        """Flip a quiet label, or move a quiet number by the largest noise that is quiet, and fit again.

        Return the `ProbeTerms` of each variant, along a last axis.
        """
        terms = np.zeros((len(fitted), len(ProbeTerms._fields)))
        assert self.problem.moments_at is not None
        rows = np.arange(len(sample))[shown_slice(len(sample))]
        inputs = sample.inputs.take(rows)
        variances = self.problem.moments_at(inputs.values).variance
        quiet_noise = self._quiet_noise(variances).item()
        is_quiet = variances <= quiet_noise
        weight = float(is_quiet.mean())
        if weight <= NEGLIGIBLE_QUIET or quiet_noise == 0:
            return terms
        random = np.random.default_rng(np.random.SeedSequence(self.options.seed, spawn_key=(replicate, 2)))
        point = random.choice(np.flatnonzero(is_quiet))
        targets = sample.targets.copy()
        target = targets[rows[point]]
        change = -2 * target if self.domain.classes else random.choice([-1, 1], len(target)) * np.sqrt(quiet_noise)
        target += change
        seed = fitting_seed(self.options, replicate)
        attempts = attempt_fits(families, replace(sample, targets=targets), inputs, seed)
        refitted = {variant: fit.values[point] for variant, (fit, _) in attempts.items() if fit}
        if variants := list(refitted):
            moves = np.array(list(refitted.values())) - fitted[variants, point]
            followed = sum_of_products(moves, change) / (change @ change)
            terms[variants] = weight * np.column_stack(ProbeTerms(np.ones_like(followed), followed, followed**2))
        return terms

    def _quiet_noise(self, variances: Array) -> Array:
        """Return the σ² up to which a point is quiet, for each training set's variances, (..., n)."""
        if self.domain.classes:
            return np.array(QUIET_CLASS_NOISE)
        return QUIET_SHARE * variances.mean(axis=-1, keepdims=True)

    @cached_property
    def _smoothers(self) -> list[Family]:
        return [family for family in self.families if family.is_linear_smoother(self.domain)]

    def _by_trace(self, family: Family, sample: Sample, replicate: int) -> Array:
        traces = family.hat_traces(sample, fitting_seed(self.options, replicate))
        return _stack(FreedomTerms(traces / len(sample), 1, quiet_share=0, surprises=MIN_SURPRISES, bias_response=0))

    def _by_covariance(self, samples: Sequence[Sample], fitted: Array) -> FreedomReading:
        assert self.problem.moments_at is not None
        inputs = np.array([sample.inputs.values for sample in samples])
        targets = np.array([sample.targets for sample in samples])
        moments = self.problem.moments_at(inputs.reshape(-1, inputs.shape[-1]))
        regression = moments.mean.reshape(targets.shape)
        variances = moments.variance.reshape(targets.shape[:2])
        size = inputs.shape[1]
        is_quiet = variances <= self._quiet_noise(variances)
        noise = targets - regression
        with np.errstate(all="ignore"):  # wild fits may overflow, and a set may have no noise at all
            weights = np.where(is_quiet, 0, 1 / variances)
            weighted_noise = weights[..., None] * noise / size
            responses = np.einsum("rvnk,rnk->rv", fitted - regression[:, None], weighted_noise)
            stimuli = weights * squared_norm(noise)
        terms = FreedomTerms(
            responses,
            stimulus=stimuli.sum(axis=1, keepdims=True) / size,
            quiet_share=is_quiet.mean(axis=1, keepdims=True),
            surprises=(stimuli > 1).sum(axis=1, keepdims=True),
            bias_response=0,
        )
        return FreedomReading(_stack(terms), weighted_noise, _nearby_points(self.problem.geometry, inputs))


class FreedomSums:
    """The running sums of every variant's `FreedomTerms` and `ProbeTerms`."""

    def __init__(self, meter: FreedomMeter) -> None:
        self._meter = meter
        n_variants = len(meter.is_traced)
        self._sums = RunningMoments(n_variants, meter.options.replicates)
        self._probe_sums = RunningMoments(n_variants, meter.options.replicates)
        self._bias = _EarlyBias(meter.problem.truth, n_variants)

    def add(self, first_replicate: int, reading: FreedomReading, values: Array, succeeded: Array) -> None:
        """Add a batch. `values`, (replicates, variants, points, outputs), has its fits' predictions."""
        terms = reading.terms.copy()
        points, weighted_noise = reading.nearby_points, reading.weighted_noise
        if points is not None and weighted_noise is not None:
            bias_responses = terms[..., FreedomTerms._fields.index("bias_response")]
            n_early = min(max(BIAS_REPLICATES - first_replicate, 0), len(terms))
            for row in range(n_early):
                bias_responses[row] = self._bias.responses(points[row], weighted_noise[row])
                self._bias.add(values[row], succeeded[row] & ~self._meter.is_traced)
            if n_early < len(terms):
                bias_responses[n_early:] = self._bias.responses(points[n_early:], weighted_noise[n_early:])
        self._sums.add(first_replicate, terms, succeeded)
        if reading.probes is not None:
            self._probe_sums.add(first_replicate, reading.probes, succeeded & reading.probes.any(axis=-1))

    def freedom(self, variant: int, n_fits: int) -> Freedom:
        size = self._meter.domain.size
        sums = self._sums.block_sums(variant)
        by_block = FreedomTerms(*sums.T)
        whole = FreedomTerms(*sums.sum(axis=0))
        if round(whole.surprises) < MIN_SURPRISES:
            return Freedom(limit=FreedomLimit.TOO_UNCERTAIN)
        plain = _ratio_of_sums(size * by_block.response, by_block.stimulus)
        without_bias = _ratio_of_sums(size * (by_block.response - by_block.bias_response), by_block.stimulus)
        value, error = min(plain, without_bias, key=itemgetter(1))
        if not np.isfinite(value) or error > max(MAX_ERROR, MAX_RELATIVE_ERROR * min(value, size)):
            return Freedom(limit=FreedomLimit.TOO_UNCERTAIN)
        quiet_share = whole.quiet_share / n_fits
        if quiet_share > NEGLIGIBLE_QUIET:
            n_probes = self._probe_sums.count(variant)
            if n_probes < MIN_PROBES:
                return Freedom(limit=FreedomLimit.TOO_UNCERTAIN)
            probes = ProbeTerms(*self._probe_sums.block_sums(variant).sum(axis=0))
            if not np.isfinite(probes).all():
                return Freedom(limit=FreedomLimit.TOO_UNCERTAIN)
            quiet_term, quiet_error = _mean_of_probes(probes, n_probes, noisy_term=value / size)
            value = (1 - quiet_share) * value + quiet_share * size * quiet_term
            error = np.hypot((1 - quiet_share) * error, quiet_share * size * quiet_error)
        return Freedom(Estimate(round(float(value), DECIMALS), round(float(error), DECIMALS)))


class _EarlyBias:
    """b: every variant's mean fit so far, less the truth. It is 0 until a variant has a fit."""

    def __init__(self, truth: Array, n_variants: int) -> None:
        self._truth = truth
        self._range = truth.min(), truth.max()
        self._fit_sums = np.zeros((n_variants, *truth.shape))
        self._counts = np.zeros(n_variants)

    def add(self, fits: Array, is_counted: Array) -> None:
        """Add a fit for each flagged variant. It is held to the truth's range, so that a wild one does no harm."""
        held = fits.clip(*self._range)
        held[~is_counted] = 0
        self._fit_sums += held
        self._counts += is_counted

    def responses(self, points: Array, weighted_noise: Array) -> Array:
        """Sum b times the weighted noise over the points, (..., n), of one training set or several. Gives (..., variants)."""
        of_fits = np.einsum("v...nk,...nk->...v", self._fit_sums.take(points, axis=1), weighted_noise)
        of_truth = np.einsum("...nk,...nk->...", self._truth.take(points, axis=0), weighted_noise)
        return (of_fits - self._counts * of_truth[..., None]) / np.maximum(self._counts, 1)


def _mean_of_probes(probes: ProbeTerms[float], n_probes: int, noisy_term: float) -> tuple[float, float]:
    """Return the quiet points' mean term, and its standard error.

    A tree ignores most flipped labels and follows a few all the way, which a handful of probes may all miss. So their
    spread counts as at least t (1 − t), where t is the noisy points' term. Dividing by n − 2 allows for their small number.
    """
    mean = probes.followed / probes.weight
    variance = max(probes.followed_squared / probes.weight - mean**2, (noisy_term * (1 - noisy_term)) ** 2)
    return mean, np.sqrt(variance / (n_probes - 2))


def _ratio_of_sums(dividends: Array, divisors: Array) -> tuple[float, float]:
    """Return the ratio of two sums over the jackknife's blocks, and its standard error."""
    with np.errstate(all="ignore"):  # wild fits may overflow
        left_out = (dividends.sum() - dividends) / (divisors.sum() - divisors)
        return float(dividends.sum() / divisors.sum()), jackknife_se(left_out[divisors > 0])


def _nearby_points(geometry: Geometry, inputs: Array) -> Array | None:
    """Find an evaluation point next to each of the inputs, (..., dimensions). Among many inputs, none is near enough."""
    match geometry:
        case Interval() if inputs.shape[-1] == 1:
            return np.searchsorted(geometry.x[:-1], inputs[..., 0])
        case Plane():
            left, right, bottom, top = geometry.extent
            n_rows, n_columns = geometry.shape
            columns = ((inputs[..., 0] - left) / (right - left) * n_columns).clip(0, n_columns - 1).astype(int)
            rows = ((inputs[..., 1] - bottom) / (top - bottom) * n_rows).clip(0, n_rows - 1).astype(int)
            return rows * n_columns + columns
    return None


def _stack(terms: FreedomTerms) -> Array:
    """Lay the terms along a last axis. The others are broadcast to the shape of the response."""
    stacked = np.empty((*terms.response.shape, len(terms)))
    for index, term in enumerate(terms):
        stacked[..., index] = term
    return stacked

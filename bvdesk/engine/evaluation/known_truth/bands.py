"""The bands that fits claim for the truth, and how often the truth lies inside them."""

from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets import Problem
from bvdesk.datasets.geometry import Interval
from bvdesk.engine.evaluation.known_truth.outcome import Predictions, Queries
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.losses.estimates import Estimate, RunningMoments, standard_error

BAND_LEVEL = 0.95
BAND_DEVIATIONS = 1.959964  # to each side of a Gaussian's mean, which hold that share of it

_Deviations = dict[tuple[int, int], Array]  # of a batch's fits, by replicate and variant


class Bands(NamedTuple):
    """What is known of one variant's bands. All is None if its fits claim none."""

    coverage: Estimate | None = None  # the share of the points and training sets at which they hold the truth
    coverage_at: Array | None = None  # (points,): that share at each point
    kept_deviations: Array | None = None  # (kept, plotted points): of the first fits to a curve
    spread: Array | None = None  # (plotted points,): on a curve, the standard deviation of all the fits


class BandAccumulator:
    """Checks the band of every fit that gives a `Fit.deviation` against the truth, and keeps the first few."""

    def __init__(self, problem: Problem, loss: Loss, n_variants: int, n_kept: int) -> None:
        self._problem = problem
        self._loss = loss
        self._queries = Queries(problem)
        self._n_kept = n_kept
        self._n_replicates = 0
        self._hits = RunningMoments(n_variants, max_fits=1)  # at each point, and lastly their mean
        self._plotted_fits = RunningMoments(n_variants, max_fits=1)
        self._kept: dict[int, Array] = {}  # by variant; NaN for a fit that has no band

    def add(self, predictions: Predictions) -> None:
        deviations = {
            (row, variant): fit.deviation
            for row, attempts in enumerate(predictions.attempts)
            for variant, (fit, _) in enumerate(attempts)
            if fit and fit.deviation is not None and predictions.succeeded[row, variant]
        }
        if deviations and _is_regression(self._problem):
            has_band = np.zeros_like(predictions.succeeded)
            has_band[tuple(zip(*deviations, strict=True))] = True
            self._hits.add(self._n_replicates, self._find_hits(predictions, deviations), has_band)
            if kept_band_size(self._problem):
                plotted = predictions.values if predictions.dense is None else predictions.dense[..., None]
                self._plotted_fits.add(self._n_replicates, plotted, has_band)
                self._keep(deviations)
        self._n_replicates += len(predictions.succeeded)

    def bands(self, variant: int) -> Bands:
        n_fits = self._hits.count(variant)
        if not n_fits:
            return Bands()
        hits = self._hits.moments(variant).whole
        coverage = Estimate(float(hits.mean[-1, 0]), standard_error(float(hits.sum_of_squares[-1]), n_fits))
        if variant not in self._kept:
            return Bands(coverage, hits.mean[:-1, 0])
        squares = self._plotted_fits.moments(variant).whole.sum_of_squares
        spread = np.sqrt(squares / (n_fits - 1)) if n_fits > 1 else None
        return Bands(coverage, hits.mean[:-1, 0], self._kept[variant][: self._n_replicates], spread)

    def _find_hits(self, predictions: Predictions, deviations: _Deviations) -> Array:
        """Return 1 where a band holds the truth, and then each fit's mean of that, (replicates, variants, points + 1, 1)."""
        truth = self._problem.truth[:, 0]
        hits = np.zeros((*predictions.succeeded.shape, len(truth) + 1))
        for index, deviation in deviations.items():
            miss = np.abs(predictions.values[index][:, 0] - truth)
            is_inside = (miss <= BAND_DEVIATIONS * deviation[self._queries.scored]).astype(float)
            hits[index] = np.append(is_inside, self._loss.integrate(is_inside))
        return hits[..., None]

    def _keep(self, deviations: _Deviations) -> None:
        for (row, variant), deviation in deviations.items():
            replicate = self._n_replicates + row
            if replicate < self._n_kept:
                plotted = deviation[self._queries.plotted]
                if variant not in self._kept:
                    self._kept[variant] = np.full((self._n_kept, len(plotted)), np.nan, np.float32)
                self._kept[variant][replicate] = plotted


def kept_band_size(problem: Problem) -> int:
    """Return the number of points at which a fit's band is kept."""
    if not (_is_regression(problem) and isinstance(problem.geometry, Interval)):
        return 0
    return len(problem.queries if problem.dense is None else problem.dense)


def _is_regression(problem: Problem) -> bool:
    return problem.probabilities is None and problem.volumes is None

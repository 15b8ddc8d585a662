"""One model's sums over rounds. They are kept by row, so that models can be paired row by row."""

import numpy as np

from bvdesk.data.tables.frame import Frame
from bvdesk.decomposition.estimate import Estimate
from bvdesk.decomposition.moments import RunningMean
from bvdesk.evaluation.held_out.outcome import Round, RowScores
from bvdesk.results.step import LearningPoint
from bvdesk.samples import Array

LARGE_TABLE = 50_000  # rows, beyond which the sums are float32


class ModelSums:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        precision = np.float32 if len(frame) > LARGE_TABLE else float
        self._times, self._loss, self._variance = (np.zeros(len(frame), precision) for _ in range(3))
        self._unit = 0.0  # of the sums, so that float32 holds any target's scale
        self.bias2, self.variance, self.total = RunningMean(), RunningMean(), RunningMean()
        self.sampling_variance, self.optimisation_variance = RunningMean(), RunningMean()
        self.train_error, self.size = RunningMean(), RunningMean()

    @property
    def has_rounds(self) -> bool:
        return self.total.count > 0

    def add(self, outcome: Round, scores: RowScores) -> None:
        total, variance = float(scores.loss.mean()), float(scores.variance.mean())
        self._unit = self._unit or total
        self._times[outcome.held] += 1
        self._loss[outcome.held] += scores.loss / (self._unit or 1)
        self._variance[outcome.held] += scores.variance / (self._unit or 1)
        self.bias2.add(total - variance)
        self.variance.add(variance)
        self.total.add(total)
        self.sampling_variance.add(variance - scores.optimisation_variance)
        self.optimisation_variance.add(scores.optimisation_variance)
        self.train_error.add(scores.train_error)
        self.size.add(outcome.size)

    def per_round(self, sums: Array) -> Array:
        """At each row, over the rounds that held it out; NaN if none did."""
        return sums / np.where(self._times, self._times, np.nan)

    def bias2_by_row(self) -> Array:
        return self.per_round((self._loss - self._variance).astype(float) * self._unit)

    def variance_by_row(self) -> Array:
        return self.per_round(self._variance.astype(float) * self._unit)

    def total_by_row(self) -> Array:
        return self.per_round(self._loss.astype(float) * self._unit)

    def terms(self) -> LearningPoint:
        """Each standard error has the sampling of rows in it, as well as that of rounds."""

        def estimate(rounds: RunningMean, by_row: Array) -> Estimate:
            return Estimate(rounds.value, float(np.hypot(row_error(by_row, self._frame), np.nan_to_num(rounds.error))))

        return LearningPoint(
            size=self.size.value,
            bias2=estimate(self.bias2, self.bias2_by_row()),
            variance=estimate(self.variance, self.variance_by_row()),
            total=estimate(self.total, self.total_by_row()),
        )


def row_error(by_row: Array, frame: Frame) -> float:
    """The standard error of a mean over rows. A group's rows are not independent, so they count as one."""
    known = ~np.isnan(by_row)
    if known.sum() < 2:
        return np.nan
    deviations = by_row[known] - by_row[known].mean()
    if frame.grouped:
        deviations = np.bincount(frame.groups[known], deviations)
    units = max(int(np.count_nonzero(deviations)), 2)
    return float(np.sqrt(deviations @ deviations * units / (units - 1)) / known.sum())

"""One model's sums over rounds. They are kept by row, so that models can be paired row by row."""

import math
from collections import defaultdict

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.records import LearningPoint
from bvdesk.diagnosis.rounds.outcome import SideScores
from bvdesk.diagnosis.rounds.scoring import RoundScores
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.losses.moments import RunningMean
from bvdesk.tables.frame import Frame

LARGE_TABLE = 50_000  # rows, beyond which the sums are float32
SHARING = 2.25  # times as many rounds are needed to average out the luck of fits that rounds share; see docs/methods.md
# Rounds are enough once the Monte Carlo error of the variance is slight, both for the split of the total and in itself.
SLIGHT_BESIDE_SE = 1 / 6  # of the total's standard error, which the table's rows set
UNSEEN_IN_SPLIT = 0.01  # of the total, however small that standard error is
SLIGHT_IN_VARIANCE = 0.1  # of the variance
UNSEEN_IN_TOTAL = 0.001  # of the total, however small the variance is


class ModelSums:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        precision = np.float32 if len(frame) > LARGE_TABLE else float
        self._times, self._loss, self._variance = (np.zeros(len(frame), precision) for _ in range(3))
        self._unit = 0.0  # of the sums, so that float32 holds any target's scale
        self.bias2, self.variance, self.total = RunningMean(), RunningMean(), RunningMean()
        self.sampling_variance, self.optimisation_variance = RunningMean(), RunningMean()
        self.train_error, self.size, self.spread_between_sets = RunningMean(), RunningMean(), RunningMean()
        self.diversity = RunningMean()
        # The part of a round's squared error in each term that its few rows explain, in units.
        self._bias2_by_rows, self._variance_by_rows = RunningMean(), RunningMean()
        self._shares_fits = False

    @property
    def has_rounds(self) -> bool:
        return self.total.count > 0

    def add(self, scores: RoundScores) -> None:
        total, variance = float(scores.loss.mean()), float(scores.variance.mean())
        self._unit = self._unit or total
        self._times[scores.test_rows] += 1
        self._loss[scores.test_rows] += scores.loss / (self._unit or 1)
        self._variance[scores.test_rows] += scores.variance / (self._unit or 1)
        self.bias2.add(total - variance)
        self.variance.add(variance)
        self.total.add(total)
        self.sampling_variance.add(variance - scores.optimisation_variance)
        self.optimisation_variance.add(scores.optimisation_variance)
        self.train_error.add(scores.train_error)
        self.spread_between_sets.add(scores.spread_between_sets)
        self.size.add(scores.training_size)
        self.diversity.add(scores.diversity)
        for by_rows, term in (
            (self._bias2_by_rows, scores.loss - scores.variance),
            (self._variance_by_rows, scores.variance),
        ):
            by_rows.add(float((term / (self._unit or 1)).var()) / len(scores.test_rows))
        self._shares_fits = scores.shares_fits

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
        """The standard errors allow for the table's rows being a sample, both as held out and as trained on."""
        by_row = (self.bias2_by_row(), self.variance_by_row(), self.total_by_row())
        of_bias2, of_variance, of_total = map(self._frame.standard_error, by_row)
        # Noisy rows raise the loss where they are held out, and in proportion the variance where they are trained on.
        through_training = of_total * max(self.variance.value, 0) / self.total.value if self.total.value else 0
        of_the_sets = math.sqrt(max(self.spread_between_sets.value, 0) * self.size.value / len(self._frame))
        of_the_fits = np.nan_to_num(self.bias2.error) * math.sqrt(self._due_to_fits(self.bias2, self._bias2_by_rows))
        variance_se = math.hypot(of_variance, through_training, self._variance_error())
        return LearningPoint(
            size=self.size.value,
            bias2=Estimate(self.bias2.value, math.hypot(of_bias2, of_the_fits)),
            variance=Estimate(self.variance.value, variance_se),
            total=Estimate(self.total.value, math.hypot(of_total + through_training / 2, of_the_sets)),
        )

    def rounds_needed(self) -> float:
        """In all, for their scatter to be small enough. 0 if the rounds so far show none."""
        if not (error := self._variance_error()):
            return 0
        total = self.terms().total
        for_the_split = max(SLIGHT_BESIDE_SE * np.nan_to_num(total.se or 0), UNSEEN_IN_SPLIT * total.value)
        for_the_variance = max(SLIGHT_IN_VARIANCE * self.variance.value, UNSEEN_IN_TOTAL * total.value)
        enough = min(for_the_split, for_the_variance)
        return self.variance.count * (error / enough) ** 2 if enough > 0 else 0

    def _variance_error(self) -> float:
        """From its spread between the rounds. Only the part that is due to the fits is alike in rounds that share them."""
        alike = self._due_to_fits(self.variance, self._variance_by_rows) if self._shares_fits else 0
        return float(np.nan_to_num(self.variance.error)) * math.sqrt(1 + (SHARING - 1) * alike)

    def _due_to_fits(self, term: RunningMean, by_rows: RunningMean) -> float:
        """The share of a term's spread between the rounds that their held-out rows do not explain."""
        if not term.error > 0:
            return 0
        return max(1 - by_rows.value * (self._unit / term.error) ** 2 / term.count, 0)


class SideSums:
    """Of the scores beside the loss. A round in which one has no value is passed over."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self.error_rate, self.auc = RunningMean(), RunningMean()
        self.by_scorer: dict[str, RunningMean] = defaultdict(RunningMean)

    def add(self, scores: SideScores) -> None:
        of_scorers = [(self.by_scorer[name], value) for name, value in scores.by_scorer.items()]
        for mean, value in [(self.error_rate, scores.error_rate), (self.auc, scores.auc), *of_scorers]:
            if math.isfinite(value):
                mean.add(value)

    def estimate(self, mean: RunningMean) -> Estimate:
        """Rounds share their rows, so their spread counts for more than it would among strangers (Nadeau and Bengio 2003)."""
        held_over_trained = 1 / max(self._frame.fold_count - 1, 1)
        return Estimate(mean.value, mean.error * math.sqrt(1 + mean.count * held_over_trained))

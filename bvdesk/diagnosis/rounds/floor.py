"""Comparing all the models row by row: whether any finds a signal, and which of them reached the lowest error."""

import math
from typing import NamedTuple

import numpy as np

from bvdesk.core.ranking import index_of_lowest
from bvdesk.core.samples import Array
from bvdesk.diagnosis.pairing import MIN_SCORED_FOLDS, pair_losses, pair_scores, share_removed
from bvdesk.diagnosis.records import LAST_VALUE, Comparison, Performance
from bvdesk.diagnosis.rounds.extension import list_finalists
from bvdesk.diagnosis.rounds.measurements import Measured, Measurements
from bvdesk.diagnosis.rounds.scoring import loss_at_rows
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.study.options import Options
from bvdesk.tables.frame import Frame, SplitKind, count_groups

OTHER_MODEL = "another model that you tried"
TINY = 1e-300  # stands in for a standard error of 0
# Each test row also trains the other folds' fits, so on noise a lead over chance varies twice as much as its rows suggest.
CROSS_VALIDATION_INFLATION = math.sqrt(2)


class _Contender(NamedTuple):
    """A model that may set the floor."""

    error: float  # with all the rows
    name: str
    performance: Performance
    variant: int | None = None  # None for one of bvdesk's own


class Floor:
    """The lowest error that any model has reached so far, the baseline, and how a model compares with those."""

    def __init__(self, measurements: Measurements, options: Options, references_can_read: bool) -> None:
        self._references_can_read = references_can_read
        self._measurements = measurements
        self._frame = measurements.table.frame
        self._constant = measurements.performance(measurements.constant)
        self._last_value = _repeat_last_value(self._frame, options, measurements.constant.sums.total.value)
        self._last_value_error = float(np.nanmean(self._last_value.loss_by_row)) if self._last_value else math.nan
        self._last_value_error_rate = _rate_of_changes(self._frame) if self._last_value else math.nan

        finalists = list_finalists(measurements)
        contenders = self._list_contenders([measurements.constant, *finalists])
        self._lowest = contenders[index_of_lowest([contender.error for contender in contenders])]

        models = list(finalists)
        for variant in measurements.variants:
            models += [measurements.main(variant), *measurements.full_fits(variant)]
        models = [model for model in models if model.sums.has_rounds]
        self._lowest_error = min((model.sums.total.value for model in models), default=math.nan)
        leads = [self._lead_in_loss(measurements.performance(model)) / CROSS_VALIDATION_INFLATION for model in models]
        if self._last_value:
            leads.append(self._lead_in_loss(self._last_value))
        if (
            not options.loss_class.is_error_rate
        ):  # with a rare class or a long tail, a good ranking moves the loss little
            leads += map(self._lead_in_ranking, models)
        if measurements.scoring.deciding:
            leads += [self._lead_in_score(model) for model in models if not model.plan.role.compares_sets]
        self._signal = max(filter(math.isfinite, leads), default=math.nan)

    def compare(self, variant: int) -> Comparison:
        """Compare one of the user's variants with the floor and with the baseline."""
        measurements = self._measurements
        constant = measurements.constant
        performance = measurements.performance_to_beat(variant)
        excess_se = pair_losses(performance, self._lowest.performance, self._frame).se or 0
        return Comparison(
            constant_error=constant.sums.total.value,
            lowest_error=self._lowest_error,
            signal=self._signal,
            floor=self._lowest.error,
            floor_model=None if self._lowest.variant == variant else self._lowest.name,
            excess_se=excess_se,
            gap_se=math.hypot(excess_se, measurements.all_rows(variant).variance.se or 0),
            all_data_size=measurements.all_data(variant).sums.size.value,
            last_value_error=self._last_value_error,
            last_value_error_rate=self._last_value_error_rate,
            baseline_se=pair_losses(self._last_value or self._constant, performance, self._frame).se or 0,
            constant_error_rate=constant.metrics.error_rate.value,
            references_can_read=self._references_can_read,
        )

    def _list_contenders(self, references: list[Measured]) -> list[_Contender]:
        """List every model with its error. A reference is carried to all the rows in step with the user's best model."""
        measurements = self._measurements
        errors = [measurements.all_rows(variant).error.value for variant in measurements.variants]
        lowest = index_of_lowest(errors)
        contenders = [_Contender(errors[lowest], OTHER_MODEL, measurements.performance_to_beat(lowest), lowest)]
        best = measurements.best_of(measurements.variants)
        to_beat = measurements.performance_to_beat(best)
        for reference in references:
            performance = measurements.performance(reference)
            error = errors[best] * (1 - share_removed(to_beat, performance, self._frame).value)
            contenders.append(_Contender(error, reference.plan.name, performance))
        if self._last_value:
            contenders.append(_Contender(self._last_value_error, LAST_VALUE, self._last_value))
        return contenders

    def _lead_in_loss(self, model: Performance) -> float:
        """Return by how many standard errors a model's loss is below that of the constant."""
        saving = pair_losses(self._constant, model, self._frame)
        return saving.value / (saving.se or TINY)

    def _lead_in_score(self, model: Measured) -> float:
        """Return by how many standard errors a model's score is above that of any constant."""
        measurements = self._measurements
        performance = measurements.performance(model)
        if min(self._frame.fold_count, len(performance.score_by_round)) < MIN_SCORED_FOLDS:
            return math.nan
        lead = pair_scores(measurements.performance(measurements.best_scoring_constant), performance, self._frame)
        return lead.value / (CROSS_VALIDATION_INFLATION * (lead.se or math.nan))

    def _lead_in_ranking(self, model: Measured) -> float:
        """Return by how many standard errors a model ranks the rows better than chance: by its AUC, or by Spearman's rho."""
        frame = self._frame
        ranking = model.metrics.auc if frame.classes else model.metrics.rank_correlation
        if ranking.count < min(model.sums.total.count, frame.fold_count):  # then it is of only some of the tested rows
            return math.nan
        is_tested = ~np.isnan(model.sums.total_by_row())
        n_tested = int(is_tested.sum())
        if frame.classes:
            by_chance = _chance_auc(frame.target[is_tested].astype(int))
        else:
            by_chance = Estimate(0, 1 / math.sqrt(max(n_tested - frame.fold_count, 1)))
        rows_per_group = n_tested / count_groups(frame.groups[is_tested])  # a group may tell no more than one row
        se = CROSS_VALIDATION_INFLATION * math.sqrt(rows_per_group) * (by_chance.se or math.nan)
        if frame.split is SplitKind.TIME or frame.weights is not None:  # then too, some rows count for little
            se = max(se, model.metrics.estimate(ranking).se or 0)
        return (ranking.value - by_chance.value) / se


def _chance_auc(labels: Array) -> Estimate:
    """Return the AUC of a random ranking of rows with these labels (Mann and Whitney)."""
    counts = np.bincount(labels)
    counts = counts[counts > 0]
    variances = (len(labels) + 1) / (12 * counts * (len(labels) - counts))
    return Estimate(0.5, math.sqrt(variances.mean() / (len(counts) - 1)))


def _repeat_last_value(frame: Frame, options: Options, constant_error: float) -> Performance | None:
    """Score the guess that the target stays as it was last seen. For classes, None unless that beats the constant."""
    rows, previous_rows = _rows_with_a_last_value(frame)
    if not len(rows):
        return None
    losses = frame.row_weights[rows] * loss_at_rows(frame, options, rows).of_predictions(frame.targets(previous_rows))
    if frame.classes and losses.mean() >= constant_error:
        return None
    loss_by_row = np.full(len(frame), np.nan)
    loss_by_row[rows] = losses
    return Performance(loss_by_row, {})


def _rate_of_changes(frame: Frame) -> float:
    """Return how often a row's class is not the last known one; NaN for a number."""
    if not frame.classes:
        return math.nan
    rows, previous_rows = _rows_with_a_last_value(frame)
    return float(np.mean(frame.row_weights[rows] * (frame.target[rows] != frame.target[previous_rows])))


def _rows_with_a_last_value(frame: Frame) -> tuple[Array, Array]:
    """Return the test rows of a split by time, and the rows before them. None have one if their subjects are new."""
    if frame.previous is None or not frame.folds or frame.groups.max() + 1 < len(frame):
        return np.empty(0, int), np.empty(0, int)
    rows = np.unique(np.concatenate([fold.test for fold in frame.folds]))
    rows = rows[frame.previous[rows] >= 0]
    return rows, frame.previous[rows]

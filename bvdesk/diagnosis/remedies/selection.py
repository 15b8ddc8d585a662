"""Choosing which remedies to advise. Each is fitted as the model itself was, and compared with it row by row.

Of those that are advised, the one with the largest gain is `Trials.winner`. It may lower the finding's floor.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bvdesk.diagnosis.forecast import AllRows
from bvdesk.diagnosis.records import Remedy, Trials
from bvdesk.diagnosis.remedies.budget import Budget, Trial
from bvdesk.diagnosis.remedies.builtin import proposals_for_learner
from bvdesk.diagnosis.remedies.own import proposals_for_own_model
from bvdesk.diagnosis.remedies.proposal import FEW_MEMBERS, Proposal
from bvdesk.diagnosis.results import best_diagnosis, table_of
from bvdesk.diagnosis.rounds.plans import count_full_rounds
from bvdesk.diagnosis.rounds.sums import ModelSums
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import ParallelMap
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.series import Series
from bvdesk.learners import Learner
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import FOLDS, Frame

FALSE_ADVICE = 0.15  # the most probability that any of a model's remedies is advised, if none of them helps
MIN_GAIN = 0.02  # the share of the error that a remedy must remove
ENOUGH_TEST_ROWS = 20_000  # independent ones, on which a gain of MIN_GAIN is clear


class _Assessment(NamedTuple):
    """What a trial showed."""

    trial: Trial
    remedy: Remedy | None  # None if a fit failed
    diversity: float = math.nan  # of an ensemble's members, as a share of its error; NaN where there is no such term


def try_remedies(result: Result, parallel_map: ParallelMap) -> Trials | None:
    """Try remedies on the model with the lowest error. None if there is nothing to mend, or no advice was asked for."""
    series, index = result.best_step
    table = table_of(result, series, index)
    diagnosis = best_diagnosis(result)
    if not (table and table.advice and diagnosis and diagnosis.splits_the_error):
        return None

    model = result.learner_at(series, index)
    proposals = propose(model, result.study.series[series], table)
    options = result.study.options
    budget = Budget(table, options, min(_rounds_needed(table), options.replicates), parallel_map)

    def assess(trial: Trial) -> _Assessment:
        return _assess(trial, diagnosis.all_rows, table.frame, len(proposals))

    first_pass = [assess(trial) for trial in budget.try_all(proposals, model)]
    remedies = []
    failed = []
    for assessment in first_pass:
        full_size = _try_at_full_size(assessment, first_pass, budget)
        remedy = assess(full_size).remedy if full_size else None
        remedy = remedy or assessment.remedy
        if remedy:
            remedies.append(remedy)
        else:
            failed.append(assessment.trial.proposal.name)
    remedies.sort(key=lambda remedy: -remedy.gain)
    return Trials(series, index, tuple(remedies), tuple(budget.out_of_time), tuple(failed))


def propose(model: Learner, series: Series, table: Table) -> list[Proposal]:
    """List changes that might lower the model's error, the most promising first."""
    if isinstance(model, OwnModel):
        return proposals_for_own_model(model, table.frame)
    already_swept = [axis.setting for axis in series.axes if axis.owner == "learner"]
    return proposals_for_learner(model, table.domain, already_swept)


def _rounds_needed(table: Table) -> int:
    """Count the rounds that test a remedy on enough rows."""
    if table.frame.folds:  # the table's own, such as spans of time, differ in kind, so none is left out
        return count_full_rounds(table)
    independent_rows = table.frame.groups.max() + 1
    return min(count_full_rounds(table), math.ceil(ENOUGH_TEST_ROWS * FOLDS / independent_rows))


def _assess(trial: Trial, original: AllRows, frame: Frame, proposal_count: int) -> _Assessment:
    """Compare a trial with the original model on the same rows. The more proposals, the more clearly one must win."""
    sums = ModelSums(frame)
    for scores in trial.scores:
        if scores is None:
            return _Assessment(trial, None)
        sums.add(scores)

    saving_by_row = original.loss_by_row - sums.total_by_row()  # NaN at rows that the trial did not test
    original_error = float(np.nanmean(np.where(np.isnan(saving_by_row), np.nan, original.loss_by_row)))
    original_error = original_error or original.error.value  # a nearly exact model may get all of those rows right
    gain = float(np.nanmean(saving_by_row)) / original_error
    gain_se = frame.standard_error(saving_by_row) / original_error
    if not np.isfinite([gain, gain_se]).all():
        return _Assessment(trial, None)

    critical_z = NormalDist().inv_cdf(1 - FALSE_ADVICE / proposal_count)  # Bonferroni's correction
    remedy = Remedy(
        name=trial.proposal.name,
        error=original.error.value * (1 - gain),
        gain=gain,
        gain_se=gain_se,
        advised=gain > max(MIN_GAIN, critical_z * gain_se),
        learner=trial.proposal.learner,
    )
    return _Assessment(trial, remedy, sums.diversity.value / (sums.total.value or 1))


def _try_at_full_size(assessment: _Assessment, rivals: Sequence[_Assessment], budget: Budget) -> Trial | None:
    """Try the whole of an ensemble that was cut down to a few members, if that may beat the other remedies.

    Endlessly many members would lower the error of M members by their diversity over M − 1.
    """
    remedy = assessment.remedy
    full_size = assessment.trial.proposal.in_full
    if remedy is None or full_size is None:
        return None
    best_possible_gain = remedy.gain + (1 - remedy.gain) * assessment.diversity / (FEW_MEMBERS - 1)
    gain_to_beat = max([MIN_GAIN, *(rival.remedy.gain for rival in rivals if rival.remedy)])
    if np.isfinite(best_possible_gain) and best_possible_gain < gain_to_beat:
        return None
    return budget.try_one(full_size, assessment.trial.seconds * full_size.learner.value_of("trees") / FEW_MEMBERS)

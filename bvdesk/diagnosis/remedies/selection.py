"""Choosing which remedies to advise. Each is fitted as the model itself was, and compared with it row by row.

Of those that are advised, the one with the largest gain is `Trials.winner`. It may lower the finding's floor.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.pairing import MIN_GAIN, MIN_SCORED_FOLDS, is_clear_gain, pair_scores, share_removed
from bvdesk.diagnosis.records import Performance, Remedy, Rival, Trials, held_out_detail
from bvdesk.diagnosis.remedies.budget import Budget, Trial
from bvdesk.diagnosis.remedies.builtin import proposals_for_learner
from bvdesk.diagnosis.remedies.own import proposals_for_own_model
from bvdesk.diagnosis.remedies.proposal import FEW_MEMBERS, Proposal
from bvdesk.diagnosis.results import best_diagnosis
from bvdesk.diagnosis.rounds.fitting import RoundRunner
from bvdesk.diagnosis.rounds.metrics import Scoring
from bvdesk.diagnosis.rounds.sums import MetricSums, ModelSums
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import ParallelMap
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import Options
from bvdesk.engine.study.series import Series
from bvdesk.learners import Learner
from bvdesk.learners.own import OwnModel


class _Assessment(NamedTuple):
    """What a trial showed."""

    trial: Trial
    remedy: Remedy | None  # None if a fit failed
    diversity: float = math.nan  # of an ensemble's members, as a share of its error; NaN where that foretells nothing


def try_remedies(result: Result, parallel_map: ParallelMap) -> Trials | None:
    """Try remedies on the best model, and add the references to them. None if nothing is to be mended, or advised."""
    series, index = result.best_step
    diagnosis = best_diagnosis(result)
    if not (diagnosis and diagnosis.has_advice and diagnosis.is_worth_mending):
        return None
    contest = held_out_detail(result.steps[series][index]).contest
    assert contest
    table = diagnosis.table
    options = result.study.options
    model = result.learner_at(series, index)
    proposals = propose(model, result.study.series[series], table, options)
    judge = _Judge(diagnosis, contest.model, n_compared=len(proposals) + len(contest.rivals))
    runner = RoundRunner(table, options, Scoring.of(table, [model], options))
    budget = Budget(runner, contest.rounds, contest.fits_left, parallel_map)

    remedies = judge.assess_rivals(contest.rivals)
    first_pass = [judge.assess(trial) for trial in budget.try_all(proposals, model)]
    others = [*remedies, *(assessment.remedy for assessment in first_pass if assessment.remedy)]
    failed = []
    for assessment in first_pass:
        full_size = _try_at_full_size(assessment, others, budget)
        remedy = judge.assess(full_size).remedy if full_size else None
        remedy = remedy or assessment.remedy
        if remedy:
            remedies.append(remedy)
        else:
            failed.append(assessment.trial.proposal.name)
    remedies.sort(key=lambda remedy: -remedy.gain)
    return Trials(series, index, tuple(remedies), tuple(budget.out_of_time), tuple(failed), tuple(budget.out_of_fits))


def propose(model: Learner, series: Series, table: Table, options: Options) -> list[Proposal]:
    """List changes that might lower the model's error, the most promising first."""
    swept = {axis.setting: axis.sweep.values for axis in series.axes if axis.owner == "learner"}
    if isinstance(model, OwnModel):
        return proposals_for_own_model(model, table, options, swept)
    return proposals_for_learner(model, table, options, swept)


@dataclass(frozen=True)
class _Judge:
    """Compares other models with the diagnosed one, under the user's metric."""

    diagnosis: Diagnosis
    original: Performance
    n_compared: int  # the more there are, the more clearly one must win

    def assess(self, trial: Trial) -> _Assessment:
        frame = self.diagnosis.table.frame
        score = self.diagnosis.score
        sums = ModelSums(frame)
        metrics = MetricSums(frame)
        for round_index, outcome in enumerate(trial.outcomes):
            if not (outcome and outcome.scores and outcome.metrics):
                return _Assessment(trial, None)
            sums.add(outcome.scores)
            metrics.add(outcome.metrics, round_index)
        performance = Performance(sums.total_by_row(), metrics.by_round[score.name] if score else {})
        remedy = self.compare(trial.proposal.name, trial.proposal.learner, performance)
        return _Assessment(trial, remedy, math.nan if score else sums.diversity.value / (sums.total.value or 1))

    def assess_rivals(self, rivals: Sequence[Rival]) -> list[Remedy]:
        """Make remedies of the reference models.

        The few rows of the heat may have been unkind to the diagnosed model. So a reference that went no further is placed
        by how it compared with the finalists there.
        """
        finalists = [rival.performance for rival in rivals if rival.is_finalist]
        remedies = []
        for rival in rivals:
            routes = [None] if rival.is_finalist else finalists
            estimates = [self.compare(rival.name, rival.learner, rival.performance, finalist) for finalist in routes]
            if any(estimates):
                remedies.append(min(filter(None, estimates), key=lambda remedy: remedy.gain))
        return remedies

    def compare(self, name: str, learner: Learner, other: Performance, via: Performance | None = None) -> Remedy | None:
        """Make a remedy of another model, paired with the diagnosed one directly or `via` a third. None if that fails."""
        diagnosis = self.diagnosis
        frame = diagnosis.table.frame
        loss_gain = share_removed(self.original, other, frame)
        rise = pair_scores(self.original, other, frame)
        if via:
            legs = [(self.original, via), (via, other)]
            share_left = math.prod(1 - share_removed(start, end, frame).value for start, end in legs)
            loss_gain = Estimate(1 - share_left, loss_gain.se)
            rise = Estimate(sum(pair_scores(start, end, frame).value for start, end in legs), rise.se)

        score = diagnosis.score
        n_scored_folds = min(frame.fold_count, len(other.score_by_round))
        gain = loss_gain
        degrees_of_freedom = math.inf
        if score:
            gain_se = (rise.se or 0) / score.way_to_go
            if n_scored_folds >= MIN_SCORED_FOLDS:
                degrees_of_freedom = len(other.score_by_round) - 1
            else:
                gain_se = float(np.fmax(gain_se, loss_gain.se or 0))
            gain = Estimate(rise.value / score.way_to_go, gain_se)
        if gain.se is None or not math.isfinite(loss_gain.value + gain.value + gain.se):
            return None
        return Remedy(
            name=name,
            error=diagnosis.error * (1 - loss_gain.value),
            gain=gain.value,
            gain_se=gain.se,
            advised=is_clear_gain(gain, self.n_compared, degrees_of_freedom),
            learner=learner,
            score=score.value + rise.value if score else math.nan,
        )


def _try_at_full_size(assessment: _Assessment, others: Sequence[Remedy], budget: Budget) -> Trial | None:
    """Try the whole of an ensemble that was cut down to a few members, if that may beat the other remedies.

    Endlessly many members would lower the error of M members by their diversity over M − 1.
    """
    remedy = assessment.remedy
    full_size = assessment.trial.proposal.in_full
    if remedy is None or full_size is None:
        return None
    best_possible_gain = remedy.gain + (1 - remedy.gain) * assessment.diversity / (FEW_MEMBERS - 1)
    gain_to_beat = max([MIN_GAIN, *(other.gain for other in others)])
    if np.isfinite(best_possible_gain) and best_possible_gain < gain_to_beat:
        return None
    return budget.try_one(full_size, assessment.trial.seconds * full_size.learner.value_of("trees") / FEW_MEMBERS)

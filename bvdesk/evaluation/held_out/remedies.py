"""Trying remedies: each is fitted as the model itself was, on the same rows, and compared with it row by row."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import NormalDist

import numpy as np

from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.frame import FOLDS
from bvdesk.evaluation.held_out.outcome import Round
from bvdesk.evaluation.held_out.pieces import Piece, Role, full_rounds
from bvdesk.evaluation.held_out.rounds import run_piece
from bvdesk.evaluation.held_out.sums import ModelSums
from bvdesk.evaluation.protocol import Spread, isolated
from bvdesk.learners import Learner
from bvdesk.learners.remedies import Proposal, proposals_for
from bvdesk.learners.sweeping import families
from bvdesk.results.all_rows import AllRows
from bvdesk.results.result import Result
from bvdesk.results.trials import Remedy, Trials
from bvdesk.study.options import Options

FALSE_ADVICE = 0.15  # at most this probability that any of a model's remedies is advised, if none of them helps
LEAST_GAIN = 0.02
ENOUGH_HELD = 20_000  # independent rows, on which a gain of LEAST_GAIN is clear
FITS_AT_ONCE = 4  # at the least, so that no worker idles
PROBE_ROWS = (1000, 4000)  # on which another family is timed


@dataclass(frozen=True)
class _Fitting:
    """One learner's fit in one round."""

    learner: int
    round: int
    rows: int | None = None  # None for all that the round leaves


@dataclass(frozen=True)
class _Fitter:
    """Does a _Fitting, here or in another process, and times it."""

    table: Table
    learners: tuple[Learner, ...]
    options: Options

    def __call__(self, task: _Fitting) -> tuple[Round, float]:
        learner = self.learners[task.learner].for_loss(self.options.loss)
        piece = Piece(Role.TRIAL, task.rows or len(self.table.frame), tuple(families([learner])))
        started = time.perf_counter()
        with isolated():
            (outcome,) = run_piece(self.table, piece, 0, task.round, self.options)
        return outcome, time.perf_counter() - started


def try_remedies(result: Result, spread: Spread) -> Trials | None:
    """On the model with the lowest error, for as long as the study allows. None if there is nothing to mend."""
    number, diagnosis = result.best_series, result.diagnosis
    series, index = result.study.series[number], result.best(number)
    case, best = series.cases[index], result.steps[number][index].best
    table, options = case.dataset, result.study.options
    assert isinstance(table, Table)
    if not (table.advice and diagnosis and diagnosis.splits_the_error):
        return None
    model = case.learner.changed(best.setting, best.value) if best else case.learner
    swept = [axis.setting for axis in series.axes if axis.owner == "learner"]
    proposals = proposals_for(model, table.frame, table.domain, swept)
    fitter = _Fitter(table, (*(proposal.learner for proposal in proposals), model), options)
    rounds, seconds_left = min(_rounds_needed(table), options.replicates), options.remedy_seconds
    foreseen = [rounds * seconds for seconds in _seconds_of_a_fit(fitter, proposals, spread)]

    outcomes: dict[int, list[Round]] = {}
    waiting = sorted(range(len(proposals)), key=foreseen.__getitem__)  # the dear ones must not crowd out the cheap
    while batch := _next_batch(waiting, foreseen, seconds_left, -(-FITS_AT_ONCE // rounds)):
        waiting, tasks = (
            waiting[len(batch) :],
            [_Fitting(place, each) for place in batch[::-1] for each in range(rounds)],
        )
        text = f"Trying remedy {len(outcomes) + 1} of {len(proposals)}"
        for task, (outcome, taken) in zip(
            tasks, spread(fitter, tasks, text, len(outcomes) / len(proposals)), strict=True
        ):
            outcomes.setdefault(task.learner, []).append(outcome)
            seconds_left -= taken

    judged = {
        place: _judged(proposals[place], outcomes[place], table, diagnosis.all_rows, len(proposals))
        for place in sorted(outcomes)
    }
    tried, failed = (
        filter(None, judged.values()),
        [proposals[place].name for place, remedy in judged.items() if remedy is None],
    )
    out_of_time = [proposals[place].name for place in sorted(waiting)]
    best_first = sorted(tried, key=lambda remedy: -remedy.gain)
    return Trials(number, index, tuple(best_first), tuple(out_of_time), tuple(failed))


def _rounds_needed(table: Table) -> int:
    """Folds of the table's own, such as spans of time, differ in kind, so none of those is left out."""
    frame = table.frame
    return (
        full_rounds(table)
        if frame.folds
        else min(full_rounds(table), -(-ENOUGH_HELD * FOLDS // (frame.groups.max() + 1)))
    )


def _next_batch(waiting: Sequence[int], foreseen: Sequence[float], seconds_left: float, most: int) -> list[int]:
    """The first of those waiting, as far as there is time for them."""
    ends = accumulate(foreseen[place] for place in waiting[:most])
    return [place for place, end in zip(waiting, ends, strict=False) if end < seconds_left]


def _seconds_of_a_fit(fitter: _Fitter, proposals: Sequence[Proposal], spread: Spread) -> list[float]:
    """Foreseen from one fit of the model itself or, for another family, along a line through fits to fewer rows."""
    if not fitter.options.remedy_seconds:
        return [0.0] * len(proposals)
    rows, (few, more) = fitter.table.available, PROBE_ROWS
    sizes = PROBE_ROWS if rows > more else (more,)
    itself = _Fitting(len(proposals), 0)
    others = [_Fitting(place, 0, size) for place, each in enumerate(proposals) if not each.cost for size in sizes]
    timed = spread(fitter, [itself, *others], "Timing the remedies", 0)
    seconds = {task: taken for task, (_, taken) in zip([itself, *others], timed, strict=True)}

    def of_another_family(place: int) -> float:
        shorter, longer = (seconds[_Fitting(place, 0, size)] for size in (sizes[0], more))
        return longer + max(longer - shorter, 0) / (more - few) * (rows - more)

    return [
        each.cost * seconds[itself] if each.cost else of_another_family(place) for place, each in enumerate(proposals)
    ]


def _judged(proposal: Proposal, rounds: Sequence[Round], table: Table, original: AllRows, among: int) -> Remedy | None:
    """None if a fit failed. The more remedies it is `among`, the more clearly it must win."""
    sums = ModelSums(table.frame)
    for outcome in rounds:
        if (scores := outcome.judged[0].scores) is None:
            return None
        sums.add(outcome, scores)
    saved = original.loss_by_row - sums.total_by_row()
    before = float(np.nanmean(np.where(np.isnan(saved), np.nan, original.loss_by_row)))  # on the same rows
    gain, gain_se = float(np.nanmean(saved)) / before, table.frame.standard_error(saved) / before
    if not np.isfinite([gain, gain_se]).all():
        return None
    advised = gain > max(LEAST_GAIN, NormalDist().inv_cdf(1 - FALSE_ADVICE / among) * gain_se)
    return Remedy(proposal.name, original.error.value * (1 - gain), gain, gain_se, advised, proposal.learner)

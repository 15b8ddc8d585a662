"""Trying remedies: each is fitted as the model itself was, on the same rows, and compared with it row by row."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from statistics import NormalDist

import numpy as np

from bvdesk.diagnosis.all_rows import AllRows
from bvdesk.diagnosis.findings import best_diagnosis
from bvdesk.diagnosis.remedies import Proposal, proposals_for
from bvdesk.diagnosis.remedies.proposal import FEW_MEMBERS
from bvdesk.diagnosis.remedies.trials import Remedy, Trials
from bvdesk.diagnosis.rounds.fitting import score_trial
from bvdesk.diagnosis.rounds.plans import count_full_rounds
from bvdesk.diagnosis.rounds.scoring import RoundScores
from bvdesk.diagnosis.rounds.sums import ModelSums
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import ParallelMap
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner
from bvdesk.tables.frame import FOLDS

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


@dataclass(frozen=True, eq=False)
class _Fitter:
    """Does a _Fitting, here or in another process, and times it."""

    table: Table
    learners: tuple[Learner, ...]
    options: Options

    def __call__(self, task: _Fitting) -> tuple[RoundScores | None, float]:
        started = time.perf_counter()
        scores = score_trial(self.table, self.learners[task.learner], task.round, self.options, task.rows)
        return scores, time.perf_counter() - started


def try_remedies(result: Result, spread: ParallelMap) -> Trials | None:
    """On the model with the lowest error, for as long as the study allows. None if there is nothing to mend."""
    number, diagnosis = result.best_series, best_diagnosis(result)
    series, index = result.study.series[number], result.best(number)
    case, best = series.cases[index], result.steps[number][index].best
    table, options = case.dataset, result.study.options
    assert isinstance(table, Table)
    if not (table.advice and diagnosis and diagnosis.splits_the_error):
        return None
    model = case.learner.changed(best.setting, best.value) if best else case.learner
    swept = [axis.setting for axis in series.axes if axis.owner == "learner"]
    proposals = proposals_for(model, table.frame, table.domain, swept)
    trying = _Trying(table, options, spread, diagnosis.all_rows, among=len(proposals))
    trials = trying.within_budget(proposals, model)
    trials = [trying.in_full_if_it_may_win(trial, trials) for trial in trials]
    best_first = sorted((trial.remedy for trial in trials if trial.remedy), key=lambda remedy: -remedy.gain)
    failed = tuple(trial.proposal.name for trial in trials if trial.remedy is None)
    return Trials(number, index, tuple(best_first), tuple(trying.out_of_time), failed)


@dataclass(frozen=True)
class _Trial:
    proposal: Proposal
    remedy: Remedy | None  # None if a fit failed
    seconds: float
    diversity: float  # of an ensemble's members, as a share of its error; NaN where there is no such term


class _Trying:
    """Keeps account of the time. The more remedies one is `among`, the more clearly it must win."""

    def __init__(self, table: Table, options: Options, spread: ParallelMap, original: AllRows, among: int) -> None:
        self._table, self._options, self._spread, self._original, self._among = table, options, spread, original, among
        self._rounds, self._seconds_left = min(_rounds_needed(table), options.replicates), options.remedy_seconds
        self.out_of_time: list[str] = []

    def within_budget(self, proposals: Sequence[Proposal], model: Learner) -> list[_Trial]:
        """The cheap ones go first, or the dear ones would crowd them out."""
        fitter = _Fitter(self._table, (*(proposal.learner for proposal in proposals), model), self._options)
        foreseen = [self._rounds * seconds for seconds in _seconds_of_a_fit(fitter, proposals, self._spread)]
        waiting, tried = sorted(range(len(proposals)), key=foreseen.__getitem__), dict[int, _Trial]()
        while batch := _next_batch(waiting, foreseen, self._seconds_left, -(-FITS_AT_ONCE // self._rounds)):
            text, share = f"Trying remedy {len(tried) + 1} of {len(proposals)}", len(tried) / len(proposals)
            tried |= self._try({place: proposals[place] for place in batch[::-1]}, fitter, text, share)
            waiting = waiting[len(batch) :]
        self.out_of_time += [proposals[place].name for place in sorted(waiting)]
        return [tried[place] for place in sorted(tried)]

    def in_full_if_it_may_win(self, trial: _Trial, rivals: Iterable[_Trial]) -> _Trial:
        """Endlessly many members would lower the error of M by their diversity over M − 1, under a loss that has one."""
        remedy, full = trial.remedy, trial.proposal.in_full
        if remedy is None or full is None:
            return trial
        at_best = remedy.gain + (1 - remedy.gain) * trial.diversity / (FEW_MEMBERS - 1)
        to_beat = max([LEAST_GAIN, *(rival.remedy.gain for rival in rivals if rival.remedy)])
        if np.isfinite(at_best) and at_best < to_beat:
            return trial
        if trial.seconds * full.learner.value_of("trees") / FEW_MEMBERS > self._seconds_left:
            self.out_of_time.append(full.name)
            return trial
        fitter = _Fitter(self._table, (full.learner,), self._options)
        grown = self._try({0: full}, fitter, f"Trying {full.name}", 0)[0]
        return grown if grown.remedy else trial

    def _try(self, proposals: Mapping[int, Proposal], fitter: _Fitter, text: str, share: float) -> dict[int, _Trial]:
        """They are keyed by their places in the fitter."""
        tasks = [_Fitting(place, number) for place in proposals for number in range(self._rounds)]
        timed = iter(self._spread(fitter, tasks, text, share))
        trials = {place: self._judged(each, list(islice(timed, self._rounds))) for place, each in proposals.items()}
        self._seconds_left -= sum(trial.seconds for trial in trials.values())
        return trials

    def _judged(self, proposal: Proposal, timed: Sequence[tuple[RoundScores | None, float]]) -> _Trial:
        sums, seconds = ModelSums(self._table.frame), sum(taken for _, taken in timed)
        for scores, _ in timed:
            if scores is None:
                return _Trial(proposal, None, seconds, np.nan)
            sums.add(scores)
        return _Trial(proposal, self._remedy(proposal, sums), seconds, sums.diversity.value / (sums.total.value or 1))

    def _remedy(self, proposal: Proposal, sums: ModelSums) -> Remedy | None:
        original = self._original
        saved = original.loss_by_row - sums.total_by_row()
        before = float(np.nanmean(np.where(np.isnan(saved), np.nan, original.loss_by_row)))  # on the same rows
        gain, gain_se = float(np.nanmean(saved)) / before, self._table.frame.standard_error(saved) / before
        if not np.isfinite([gain, gain_se]).all():
            return None
        advised = gain > max(LEAST_GAIN, NormalDist().inv_cdf(1 - FALSE_ADVICE / self._among) * gain_se)
        return Remedy(proposal.name, original.error.value * (1 - gain), gain, gain_se, advised, proposal.learner)


def _rounds_needed(table: Table) -> int:
    """Folds of the table's own, such as spans of time, differ in kind, so none of those is left out."""
    frame = table.frame
    return (
        count_full_rounds(table)
        if frame.folds
        else min(count_full_rounds(table), -(-ENOUGH_HELD * FOLDS // (frame.groups.max() + 1)))
    )


def _next_batch(waiting: Sequence[int], foreseen: Sequence[float], seconds_left: float, most: int) -> list[int]:
    """The first of those waiting, as far as there is time for them."""
    ends = accumulate(foreseen[place] for place in waiting[:most])
    return [place for place, end in zip(waiting, ends, strict=False) if end < seconds_left]


def _seconds_of_a_fit(fitter: _Fitter, proposals: Sequence[Proposal], spread: ParallelMap) -> list[float]:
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

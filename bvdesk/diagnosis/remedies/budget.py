"""Fitting remedies within the time and the number of fits that the study allows. `selection` judges their results."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from bvdesk.diagnosis.remedies.proposal import Proposal
from bvdesk.diagnosis.rounds.fitting import ModelOutcome, RoundRunner
from bvdesk.engine.evaluation.protocol import ParallelMap
from bvdesk.learners import Learner

MIN_FITS_AT_ONCE = 4  # so that no worker idles
# The training sizes at which a model of another family is timed
SMALL_PROBE = 1000
LARGE_PROBE = 4000


class Trial(NamedTuple):
    """A proposal's fits in every round."""

    proposal: Proposal
    outcomes: list[ModelOutcome | None]  # by round; None where it raised an error that no learner should
    seconds: float


class Budget:
    """Fits proposals in `rounds` rounds each, and keeps account of the seconds and the fits that are left."""

    def __init__(self, runner: RoundRunner, rounds: int, fits_left: float, parallel_map: ParallelMap) -> None:
        self._runner = runner
        self._fits_left = fits_left
        self._rounds = rounds
        self._parallel_map = parallel_map
        self._seconds_left = runner.options.remedy_seconds
        self.out_of_time: list[str] = []  # the names of the proposals that were not tried
        self.out_of_fits: list[str] = []

    def try_all(self, proposals: Sequence[Proposal], model: Learner) -> list[Trial]:
        """Try as many changes to `model` as there is time for, and return the trials in the order of the proposals.

        The cheap ones go first, or the costly ones would crowd them out.
        """
        proposals = self._keep_affordable(proposals)
        fitter = _Fitter(self._runner, (*(proposal.learner for proposal in proposals), model))
        fair_share = self._seconds_left / (self._rounds * max(len(proposals), 1))
        fit_seconds = _estimate_fit_seconds(fitter, proposals, fair_share, self._parallel_map)
        costs = [self._rounds * seconds for seconds in fit_seconds]
        waiting = sorted(range(len(proposals)), key=costs.__getitem__)
        trials: dict[int, Trial] = {}
        while batch := self._next_batch(waiting, costs):
            costliest_first = {index: proposals[index] for index in reversed(batch)}
            text = f"Trying remedy {len(trials) + 1} of {len(proposals)}"
            trials |= self._fit(costliest_first, fitter, text, len(trials) / len(proposals))
            waiting = waiting[len(batch) :]
        self.out_of_time += [proposals[index].name for index in sorted(waiting)]
        return [trials[index] for index in sorted(trials)]

    def try_one(self, proposal: Proposal, expected_seconds: float) -> Trial | None:
        if expected_seconds > self._seconds_left:
            self.out_of_time.append(proposal.name)
            return None
        fitter = _Fitter(self._runner, (proposal.learner,))
        return self._fit({0: proposal}, fitter, f"Trying {proposal.name}", 0)[0]

    def _keep_affordable(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Keep, in their order, the proposals that the fits suffice for. One fit goes to timing the model."""
        fits_left = self._fits_left - 1
        kept = []
        for proposal in proposals:
            n_fits = proposal.cost * self._rounds
            if n_fits and n_fits > fits_left:
                self.out_of_fits.append(proposal.name)
            else:
                kept.append(proposal)
                fits_left -= n_fits
        return kept

    def _next_batch(self, waiting: Sequence[int], costs: Sequence[float]) -> list[int]:
        """Take enough of the waiting proposals to keep the workers busy, as far as there is time for them."""
        candidates = waiting[: math.ceil(MIN_FITS_AT_ONCE / self._rounds)]
        finish_times = accumulate(costs[index] for index in candidates)
        return [index for index, finish in zip(candidates, finish_times, strict=True) if finish < self._seconds_left]

    def _fit(self, proposals: dict[int, Proposal], fitter: "_Fitter", text: str, progress: float) -> dict[int, Trial]:
        """Fit proposals in every round. They are keyed by their index among the fitter's learners."""
        tasks = [_FitTask(index, round_index) for index in proposals for round_index in range(self._rounds)]
        outcomes = iter(self._parallel_map(fitter, tasks, text, progress))
        trials = {}
        for index, proposal in proposals.items():
            fits = list(islice(outcomes, self._rounds))
            trials[index] = Trial(proposal, [fit.outcome for fit in fits], sum(fit.seconds for fit in fits))
            self._seconds_left -= trials[index].seconds
        return trials


@dataclass(frozen=True)
class _FitTask:
    learner: int  # its index among the fitter's learners
    round_index: int
    rows: int | None = None  # None for all that the round does not hold out


class _TimedFit(NamedTuple):
    outcome: ModelOutcome | None
    seconds: float


@dataclass(frozen=True, eq=False)
class _Fitter:
    """Does a _FitTask and times it. It is sent to each worker process once."""

    runner: RoundRunner
    learners: tuple[Learner, ...]

    def __call__(self, task: _FitTask) -> _TimedFit:
        started = time.perf_counter()
        try:
            outcome = self.runner.try_learner(self.learners[task.learner], task.round_index, task.rows)
        except Exception:  # whatever a remedy does, the diagnosis must not be lost
            outcome = None
        return _TimedFit(outcome, time.perf_counter() - started)


def _estimate_fit_seconds(
    fitter: _Fitter, proposals: Sequence[Proposal], affordable: float, parallel_map: ParallelMap
) -> list[float]:
    """Estimate the time of one fit of each proposal.

    A changed model costs a known multiple of the model itself, which is the fitter's last learner. Another family is timed
    on fewer rows, and extrapolated along a line.
    A probe that takes more than the `affordable` seconds is timed again.
    """
    if not fitter.runner.options.remedy_seconds:
        return [0.0] * len(proposals)
    rows = fitter.runner.table.n_train_rows
    model_task = _FitTask(len(proposals), 0)
    other_families = [index for index, proposal in enumerate(proposals) if not proposal.cost]
    model_tasks = [model_task] if len(other_families) < len(proposals) else []
    seconds = _time_fits(fitter, [*model_tasks, *_probes(other_families, rows)], parallel_map)

    # The first fit of a family may also have compiled its kernel, or loaded its library.
    slow_probes = [task for task in _probes(other_families, rows) if seconds[task] > affordable]
    if slow_probes:
        seconds |= _time_fits(fitter, slow_probes, parallel_map)

    model_seconds = seconds.get(model_task, 0)
    estimates = [proposal.cost * proposal.slowdown * model_seconds + proposal.overhead for proposal in proposals]
    for index in other_families:
        estimates[index] = _extrapolate(seconds, index, rows)
    return estimates


def _probes(learners: Sequence[int], rows: int) -> list[_FitTask]:
    """List the fits by which these learners are timed, for training sets of so many `rows`."""
    sizes = (SMALL_PROBE, LARGE_PROBE) if rows > LARGE_PROBE else (LARGE_PROBE,)
    return [_FitTask(learner, 0, size) for learner in learners for size in sizes]


def _time_fits(fitter: _Fitter, tasks: Sequence[_FitTask], parallel_map: ParallelMap) -> dict[_FitTask, float]:
    fits = parallel_map(fitter, tasks, "Timing the remedies", 0)
    return {task: fit.seconds for task, fit in zip(tasks, fits, strict=True)}


def _extrapolate(seconds: Mapping[_FitTask, float], learner: int, rows: int) -> float:
    """Extend the line through a learner's probes to a fit of so many `rows`."""
    large = seconds[_FitTask(learner, 0, LARGE_PROBE)]
    small = seconds.get(_FitTask(learner, 0, SMALL_PROBE), large)
    seconds_per_row = max(large - small, 0) / (LARGE_PROBE - SMALL_PROBE)
    return large + seconds_per_row * (rows - LARGE_PROBE)

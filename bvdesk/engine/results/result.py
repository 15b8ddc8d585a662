"""What a run produces. Views and exports read nothing else."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.decompositions import LOSSES, Loss
from bvdesk.engine.results.notices import (
    MixedCpus,
    Notice,
    Remark,
    Stopped,
    TroubledFits,
    UncorrectedLoss,
    Unsettled,
    Where,
)
from bvdesk.engine.results.step import Step
from bvdesk.engine.results.table import result_table
from bvdesk.engine.results.wording import notice_text
from bvdesk.engine.study.study import Study
from bvdesk.version import __version__


class ResultId:
    """The identity of a result, which its renamed copies share."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    study: Study
    steps: tuple[tuple[Step, ...], ...]  # by series, then as the series' `cases`
    replicates: int  # fewer than the study's while it runs, if it was stopped, or if it needed no more
    version: str = __version__
    mixed_cpus: tuple[str, ...] = ()  # the kinds that its tasks ran on, if there were several
    follow_up: object | None = None  # what `Evaluation.follow_up` found, once all the replicates were done
    needed_no_more: bool = False  # whether it stopped early by itself
    id: ResultId = field(default_factory=ResultId)

    @property
    def complete(self) -> bool:
        return self.needed_no_more or self.replicates == self.study.options.replicates

    @property
    def fullness(self) -> tuple[float, bool]:
        """How far the run got, for comparing two results of one study. The follow-up comes after the last replicate."""
        return math.inf if self.complete else self.replicates, self.follow_up is not None

    @property
    def study_as_run(self) -> Study:
        """The study that repeats these numbers, also if the run was stopped, or stopped early."""
        return self.study.cut_to(self.replicates)

    @property
    def loss(self) -> type[Loss]:
        return LOSSES[self.study.options.loss]

    def only(self, *numbers: int) -> "Result":
        """With just these series, counted from 0."""
        series = tuple(replace(self.study.series[number], label=self.study.labels[number]) for number in numbers)
        steps = tuple(self.steps[number] for number in numbers)
        return replace(self, study=replace(self.study, series=series), steps=steps, follow_up=None)

    def best(self, series: int) -> int:
        """The index of the series' step with the lowest total."""
        return lowest_total(self.steps[series])

    @cached_property
    def table(self) -> dict[str, Array]:
        """Column name → values, with a row for each series and case of its sweep. NaN marks what does not apply."""
        return result_table(self.study, self.steps)

    @property
    def best_series(self) -> int:
        """The number of the one with the lowest total."""
        return lowest_total([steps[lowest_total(steps)] for steps in self.steps])

    def model_name(self, series: int, index: int, in_words: bool = False) -> str:
        """With its setting by its key, for those who will type that, or `in_words` for a reader."""
        own = self.study.series[series]
        setting = own.in_words(index) if in_words else own.setting(index)
        return self.study.labels[series] + (f" at {setting}" if setting else "")

    @cached_property
    def notices(self) -> list[Notice]:
        """Fits that misbehaved, and whatever else a reader of the numbers should know."""
        study = self.study
        remarks = [text for series in study.series for text in series.dataset.remarks() + series.learner.remarks()]
        found: list[Notice] = [*self._troubled_fits(), *self._unsettled(), *map(Remark, dict.fromkeys(remarks))]
        if study.bias_includes_noise and not self.loss.has_correction:
            found.append(UncorrectedLoss())
        if self.mixed_cpus:
            found.append(MixedCpus(self.mixed_cpus))
        if not self.complete:
            found.append(Stopped(self.replicates, study.options.replicates))
        return found

    @cached_property
    def notes(self) -> list[str]:
        """The notices, as sentences."""
        return list(map(notice_text, self.notices))

    @cached_property
    def warnings(self) -> list[str]:
        """Those notes that count fits which failed or misbehaved."""
        return list(map(notice_text, self._troubled_fits()))

    def _troubled_fits(self) -> Iterator[TroubledFits]:
        for series, steps in enumerate(self.steps):
            for problem in dict.fromkeys(problem for step in steps for problem in step.problems):
                indices = [index for index, step in enumerate(steps) if problem in step.problems]
                count = sum(steps[index].problems[problem] for index in indices)
                yield TroubledFits(self._where(series, indices), problem, count, sum(steps[i].fits for i in indices))

    def _unsettled(self) -> Iterator[Unsettled]:
        for series, steps in enumerate(self.steps):
            if indices := [index for index, step in enumerate(steps) if step.unsettled]:
                yield Unsettled(self._where(series, indices))

    def _where(self, number: int, indices: list[int]) -> Where:
        series = self.study.series[number]
        settings = tuple(axis.sweep.parameter for axis in series.axes)
        return Where(self.study.labels[number], settings, tuple(map(series.value_texts, indices)))


def lowest_total(steps: Sequence[Step]) -> int:
    """The index of that step. One whose fits failed comes last."""
    return int(np.nan_to_num([step.terms.total.value for step in steps], nan=np.inf).argmin())

"""What a run produces. Views and exports read nothing else."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from bvdesk.core.ranking import order_by_rank
from bvdesk.core.samples import Array
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.results.columns import build_columns
from bvdesk.engine.results.error_estimates import HOW_CP_IS_MADE, Method, why_missing
from bvdesk.engine.results.notices import (
    FreedomLimit,
    LimitedFreedom,
    MixedCpus,
    NoEstimate,
    Notice,
    Remark,
    Stopped,
    TroubledFits,
    UncorrectedLoss,
    Unsettled,
    Where,
)
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner
from bvdesk.version import __version__


class ResultId:
    """The identity of a result, which its renamed copies share."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The steps of a study, as far as its run has come."""

    study: Study
    steps: tuple[tuple[Step, ...], ...]  # by series, then as the series' `cases`
    replicates: int  # fewer than the study's while it runs, if it was stopped, or if it needed no more
    version: str = __version__
    mixed_cpus: tuple[str, ...] = ()  # the kinds that its tasks ran on, if there were several
    follow_up: object | None = None  # what `Evaluation.follow_up` found, once all the replicates were done
    needed_no_more: bool = False  # whether it stopped early by itself
    is_rounded: bool = False  # as a lesson's preview is, which no file, export or pin takes
    id: ResultId = field(default_factory=ResultId)

    @property
    def complete(self) -> bool:
        """Whether the run did all the replicates that it needed."""
        return self.needed_no_more or self.replicates == self.study.options.replicates

    @property
    def fullness(self) -> tuple[float, bool]:
        """How far the run got, for comparing two results of one study. The follow-up comes after the last replicate."""
        return math.inf if self.complete else self.replicates, self.follow_up is not None

    @property
    def study_as_run(self) -> Study:
        """The study that repeats these numbers, also if the run was stopped, or stopped early."""
        study = self.study.cut_to(self.replicates)
        return study if self.complete else study.as_stopped()

    @property
    def loss(self) -> type[Loss]:
        return self.study.options.loss_class

    def only(self, *indices: int) -> "Result":
        """Copy the result with just these series."""
        series = tuple(replace(self.study.series[index], label=self.study.labels[index]) for index in indices)
        steps = tuple(self.steps[index] for index in indices)
        return replace(self, study=replace(self.study, series=series), steps=steps, follow_up=None)

    def best(self, series: int) -> int:
        """Return the index of the series' best step."""
        return index_of_best(self.steps[series])

    @cached_property
    def table(self) -> dict[str, Array]:
        """Column name → values, with a row for each series and case of its sweep. NaN marks what does not apply."""
        return build_columns(self.study, self.steps)

    @property
    def ranked_series(self) -> list[int]:
        """The indices of the series, in the order of their best steps."""
        return _best_first([steps[self.best(series)] for series, steps in enumerate(self.steps)])

    @property
    def best_series(self) -> int:
        return self.ranked_series[0]

    @cached_property
    def best_step(self) -> tuple[int, int]:
        """The series and the index of the best step of all."""
        series = self.best_series
        return series, self.best(series)

    def learner_at(self, series: int, index: int) -> Learner:
        """Return a step's learner. One that keeps the best of several values of a setting is set to that value."""
        learner = self.study.series[series].cases[index].learner
        best = self.steps[series][index].best
        return learner.changed(best.setting, best.value) if best else learner

    def model_name(self, series: int, index: int, in_words: bool = False) -> str:
        """Name a step's model. Its setting goes by its key, for those who will type that, or `in_words` for a reader."""
        label = self.study.labels[series]
        swept = self.study.series[series]
        setting = swept.in_words(index) if in_words else swept.setting(index)
        return f"{label} at {setting}" if setting else label

    @cached_property
    def notices(self) -> list[Notice]:
        """Fits that misbehaved, and whatever else a reader of the numbers should know."""
        study = self.study
        remarks = [text for series in study.series for text in series.dataset.remarks() + series.learner.remarks()]
        notices: list[Notice] = [*self._troubled_fits(), *self._unsettled(), *map(Remark, dict.fromkeys(remarks))]
        if study.bias_includes_noise and not self.loss.has_correction:
            notices.append(UncorrectedLoss())
        notices += self._missing_estimates()
        if study.options.estimate_error and Method.CP in self.table:
            notices.append(Remark(HOW_CP_IS_MADE))
        if self.mixed_cpus:
            notices.append(MixedCpus(self.mixed_cpus))
        if not self.complete:
            notices.append(Stopped(self.replicates, study.options.replicates))
        return notices

    @cached_property
    def notes(self) -> list[str]:
        """The notices, as sentences."""
        return [notice.describe() for notice in self.notices]

    @cached_property
    def warnings(self) -> list[str]:
        """The notes that count fits which failed or misbehaved."""
        return [notice.describe() for notice in self._troubled_fits()]

    @cached_property
    def table_notes(self) -> list[str]:
        """The notes, and then those that only a reader of the whole table needs."""
        return [*self.notes, *self.freedom_notes]

    @cached_property
    def freedom_notes(self) -> list[str]:
        """The sentences that say why steps have no degrees of freedom, or what those leave out."""
        return [notice.describe() for limit in FreedomLimit for notice in self._limited_freedom(limit)]

    def _limited_freedom(self, limit: FreedomLimit) -> Iterator[LimitedFreedom]:
        if all(step.freedom_limit is limit for steps in self.steps for step in steps):
            yield LimitedFreedom(None, limit)
            return
        for series, steps in enumerate(self.steps):
            if indices := [index for index, step in enumerate(steps) if step.freedom_limit is limit]:
                yield LimitedFreedom(self._where_briefly(series, indices), limit)

    def _troubled_fits(self) -> Iterator[TroubledFits]:
        for series, steps in enumerate(self.steps):
            for problem in dict.fromkeys(problem for step in steps for problem in step.problems):
                indices = [index for index, step in enumerate(steps) if problem in step.problems]
                count = sum(steps[index].problems[problem] for index in indices)
                out_of = sum(steps[index].fits for index in indices)
                yield TroubledFits(self._where(series, indices), problem, count, out_of)

    def _unsettled(self) -> Iterator[Unsettled]:
        for series, steps in enumerate(self.steps):
            if indices := [index for index, step in enumerate(steps) if step.unsettled]:
                yield Unsettled(self._where(series, indices))

    def _missing_estimates(self) -> Iterator[NoEstimate]:
        options = self.study.options
        if not options.estimate_error:
            return
        for (series, steps), method in product(enumerate(self.steps), Method):
            by_step = [step.error_estimates for step in steps]
            reasons = [why_missing(method, estimates, options) if estimates else "" for estimates in by_step]
            for reason in filter(None, dict.fromkeys(reasons)):
                indices = [index for index, other in enumerate(reasons) if other == reason]
                yield NoEstimate(self._where_briefly(series, indices), method.label(options.folds), reason)

    def _where_briefly(self, series_index: int, step_indices: list[int]) -> Where:
        """Name only the series if all its steps are meant."""
        if len(step_indices) == len(self.steps[series_index]):
            return Where(self.study.labels[series_index], settings=(), values=())
        return self._where(series_index, step_indices)

    def _where(self, series_index: int, step_indices: list[int]) -> Where:
        series = self.study.series[series_index]
        settings = tuple(axis.sweep.parameter for axis in series.axes)
        return Where(self.study.labels[series_index], settings, tuple(map(series.value_texts, step_indices)))


def index_of_best(steps: Sequence[Step]) -> int:
    return _best_first(steps)[0]


def _best_first(steps: Sequence[Step]) -> list[int]:
    return order_by_rank([step.rank for step in steps], [step.terms.total.value for step in steps])

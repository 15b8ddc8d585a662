"""What a run produces. Views and exports read nothing else."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.breakdowns import Columns, leaderboard
from bvdesk.diagnosis.checks import Check, Code, dominant_rows
from bvdesk.diagnosis.finding import Diagnosis, diagnose_step
from bvdesk.diagnosis.remedies.trials import Trials
from bvdesk.diagnosis.table import Table
from bvdesk.diagnosis.verdict import Verdict, verdict_on, verdict_without_diagnosis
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


@dataclass(frozen=True)
class RowFindings:
    """What a diagnosis concludes from the errors of single rows."""

    behind_se: tuple[float, ...]  # the leaderboard's paired standard errors
    dominant_rows: Mapping[tuple[int, int], str]  # the check's text, by series and step


class ResultId:
    """The identity of a result, which its renamed copies share."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    study: Study
    steps: tuple[tuple[Step, ...], ...]  # by series, then as the series' `cases`
    replicates: int  # fewer than the study's while it runs, if it was stopped, or if it needed no more
    version: str = __version__
    mixed_cpus: tuple[str, ...] = ()  # the kinds that its tasks ran on, if there were several
    trials: Trials | None = None  # the remedies that a diagnosis tried
    needed_no_more: bool = False  # whether it stopped early by itself
    stored_row_findings: RowFindings | None = None  # if the rows have been taken out
    id: ResultId = field(default_factory=ResultId)

    @property
    def complete(self) -> bool:
        return self.needed_no_more or self.replicates == self.study.options.replicates

    @property
    def fullness(self) -> tuple[float, bool]:
        """How far the run got, for comparing two results of one study. Remedies are tried after the last replicate."""
        return math.inf if self.complete else self.replicates, self.trials is not None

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
        return replace(self, study=replace(self.study, series=series), steps=steps, trials=None)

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

    def table_of(self, series: int, index: int) -> Table | None:
        """The dataset of that step, if it is a table."""
        dataset = self.study.series[series].cases[index].dataset
        return dataset if isinstance(dataset, Table) else None

    def diagnosis_of(self, series: int, index: int) -> Diagnosis | None:
        """Of one step. None where the truth is known, and in a result of format version 1."""
        step, table, trials = self.steps[series][index], self.table_of(series, index), self.trials
        if table is None or step.all_rows is None:
            return None
        if (series, index) not in self._diagnoses:
            own_trials = trials if trials and (trials.series, trials.index) == (series, index) else None
            name = self.model_name(series, index)
            diagnosis = diagnose_step(step.on_held_out_rows, table, name, self.loss, own_trials)
            if not table.has_rows and (text := self.row_findings.dominant_rows.get((series, index))):
                diagnosis = replace(diagnosis, checks=(*diagnosis.checks, Check(Code.DOMINANT_ROWS, "", text)))
            self._diagnoses[series, index] = diagnosis
        return self._diagnoses[series, index]

    @cached_property
    def _diagnoses(self) -> dict[tuple[int, int], Diagnosis]:
        return {}

    def verdict_of(self, series: int, index: int, best_of: int = 1, in_words: bool = False) -> Verdict | None:
        """None where the truth is known."""
        model, step = self.model_name(series, index, in_words), self.steps[series][index]
        if diagnosis := self.diagnosis_of(series, index):
            return verdict_on(replace(diagnosis, model=model), best_of)
        return verdict_without_diagnosis(model, step.measures, self.loss) if self.table_of(series, index) else None

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """Of the model with the lowest error."""
        return self.diagnosis_of(self.best_series, self.best(self.best_series))

    @cached_property
    def verdict(self) -> str:
        """The diagnosis in a few plain sentences; empty where the truth is known."""
        return str(self.verdict_of(self.best_series, self.best(self.best_series), sum(map(len, self.steps))) or "")

    @cached_property
    def leaderboard(self) -> Columns:
        """Each series at its best, in the order of their errors, with the paired difference from the first."""
        models = []
        for series, steps in enumerate(self.steps):
            index = self.best(series)
            if table := self.table_of(series, index):
                models.append((self.model_name(series, index), steps[index], table.frame))
        stored = self.stored_row_findings
        return leaderboard(models) | ({"behind_se": np.array(stored.behind_se)} if stored else {})

    @cached_property
    def row_findings(self) -> RowFindings:
        if self.stored_row_findings:
            return self.stored_row_findings
        texts = {}
        for series, steps in enumerate(self.steps):
            for index, step in enumerate(steps):
                if (table := self.table_of(series, index)) and step.all_rows:
                    for check in dominant_rows(table.frame, step.all_rows.loss_by_row):
                        texts[series, index] = check.text
        return RowFindings(tuple(self.leaderboard["behind_se"].tolist()), texts)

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

"""What a run produces. Views and exports read nothing else."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.results.verdict import verdict
from bvdesk.samples import Array
from bvdesk.study.study import Series, Study
from bvdesk.version import __version__

MIXED_CPUS = "mixed_cpus"  # a fact of each step, if its tasks ran on several kinds of CPU: their names
_LEADING = ("bias2", "bias2_se", "variance", "variance_se", "total", "total_se", "noise", "train_error", "error_rate")


@dataclass(frozen=True, eq=False)
class Step:
    """One series at one value of its sweep.

    `arrays` holds truth and mean (points, outputs); bias2, variance and noise (points,); votes (points, classes); fits
    (kept replicates, points, outputs), with their training sets and details; and the dataset's scene.
    """

    numbers: dict[str, float]
    arrays: dict[str, Array]
    flags: dict[str, int]  # how many fits each remark applies to
    facts: dict[str, float | str] = field(default_factory=dict)  # for a table, what the verdict rests on


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    study: Study
    steps: tuple[tuple[Step, ...], ...]  # by series, then by value
    replicates: int  # fewer than the study's while it runs, or if it was stopped
    version: str = __version__

    @property
    def complete(self) -> bool:
        return self.replicates == self.study.options.replicates

    @property
    def study_as_run(self) -> Study:
        """The study that repeats these numbers, also if the run was stopped."""
        return self.study.cut_to(self.replicates)

    def column(self, series: int, name: str) -> Array:
        return np.array([step.numbers.get(name, np.nan) for step in self.steps[series]], float)

    def only(self, *numbers: int) -> "Result":
        """With just these series."""
        series = tuple(replace(self.study.series[number], label=self.study.labels[number]) for number in numbers)
        return replace(
            self, study=replace(self.study, series=series), steps=tuple(self.steps[number] for number in numbers)
        )

    def best(self, series: int) -> int:
        """The step with the lowest total."""
        return int(np.nan_to_num(self.column(series, "total"), nan=np.inf).argmin())

    @cached_property
    def table(self) -> dict[str, Array]:
        """Column name → values, with a row for each series and value. NaN marks what does not apply."""
        present = dict.fromkeys(name for steps in self.steps for step in steps for name in step.numbers)
        rows: list[dict[str, Any]] = []
        parameters: dict[str, None] = {}
        for label, series, steps in zip(self.study.labels, self.study.series, self.steps, strict=True):
            for index, step in enumerate(steps):
                rows.append({"series": label, "failed": 0, "unsettled": 0, **step.numbers})
                if series.sweep:
                    name = series.sweep.parameter
                    name = "dataset." + name if name in present else name
                    parameters[name], rows[-1][name] = None, (series.sweep.names or series.sweep.values)[index]
                    if follow := series.sweep.follow:
                        parameters[follow.parameter] = None
                        rows[-1][follow.parameter] = series.steps[index][1].value_of(follow.parameter)
        names = dict.fromkeys(["series", *parameters, *(name for name in _LEADING if name in present), *present])
        bias = "bias2_plus_noise" if self.study.of_tables else "bias2"
        return {name.replace("bias2", bias): np.array([row.get(name, np.nan) for row in rows]) for name in names}

    @cached_property
    def verdict(self) -> str:
        """For a table: a few plain sentences on the model with the lowest error. Otherwise empty."""
        if not self.study.of_tables:
            return ""
        bests = [(number, self.best(number)) for number in range(len(self.steps))]
        series, index = min(
            bests, key=lambda best: np.nan_to_num(self.steps[best[0]][best[1]].numbers["total"], nan=np.inf)
        )
        tried, text = sum(map(len, self.steps)), verdict(self, series, index)
        return text + (
            f" It is the best of the {tried} tried, which flatters it a little."
            if tried > 1 and "Trained on" in text
            else ""
        )

    @cached_property
    def warnings(self) -> list[str]:
        """Fits that failed or misbehaved, counted."""
        found = []
        for label, series, steps in zip(self.study.labels, self.study.series, self.steps, strict=True):
            for flag in dict.fromkeys(flag for step in steps for flag in step.flags):
                places = [index for index, step in enumerate(steps) if flag in step.flags]
                count = sum(steps[index].flags[flag] for index in places)
                fits = sum(int(steps[index].facts.get("fits", self.replicates)) for index in places)
                found.append(f"{label}: {count} of {fits} fits{_where(series, places)} {flag}.")
        return found

    def _unsettled(self) -> list[str]:
        found = []
        for label, series, steps in zip(self.study.labels, self.study.series, self.steps, strict=True):
            if places := [index for index, step in enumerate(steps) if "unsettled" in step.numbers]:
                found.append(
                    f"{label}: the estimate{_where(series, places)} has not settled; a few wild fits make it up."
                )
        return found

    @cached_property
    def notes(self) -> list[str]:
        """The warnings, and whatever else a reader of the numbers should know."""
        remarks = [text for series in self.study.series for text in series.dataset.remarks() + series.learner.remarks()]
        if self.study.of_tables and self.study.options.loss in ("domingos", "log"):
            remarks.append(
                "This loss has no correction for the few fits of a round, so part of the variance is counted as bias."
            )
        if cpus := self.steps[0][0].facts.get(MIXED_CPUS):
            remarks.append(f"The workers had different kinds of CPU ({cpus}), so a rerun may give other numbers.")
        if not self.complete:
            remarks.append(f"Stopped after {self.replicates} of {self.study.options.replicates} replicates.")
        return self.warnings + self._unsettled() + list(dict.fromkeys(remarks))


def _where(series: Series, places: list[int]) -> str:
    if series.sweep is None:
        return ""
    return (
        f" at {series.sweep.parameter} = {', '.join(map(series.sweep.text, places[:5]))}{', …' if places[5:] else ''}"
    )

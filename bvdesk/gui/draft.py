"""The study as it is being edited. Free of Qt."""

from dataclasses import replace
from typing import Any

import numpy as np

from bvdesk.core.settings import specs
from bvdesk.data import Dataset
from bvdesk.learners import LEARNERS, build_learner, learners_for
from bvdesk.study.options import Opening, Options, losses_for
from bvdesk.study.presets import without_preset_prose
from bvdesk.study.series import Series
from bvdesk.study.study import Study, build_dataset
from bvdesk.study.sweep import Sweep


class Draft:
    """Every setting is valid by itself. Whether they fit together shows only in `study`."""

    def __init__(self, study: Study) -> None:
        self.load(study)

    def load(self, study: Study) -> None:
        self.options, self.all_series, self.opening = study.options, list(study.series), study.opening
        self.sources = replace(study.sources, data_files=(*study.sources.data_files, *study.data_files))
        self.current = min(study.opening.series, len(study.series)) - 1
        self.one_dataset = len({series.dataset for series in study.series}) == 1

    @property
    def series(self) -> Series:
        return self.all_series[self.current]

    @property
    def unchecked(self) -> Study:
        return Study(self.options, tuple(self.all_series), self.opening, self.sources)

    def study(self) -> Study:
        """Raises SettingError."""
        return self.unchecked.checked()

    def losses(self) -> list[str]:
        first, *others = (losses_for(series.dataset) for series in self.all_series)
        return [name for name in first if all(name in other for other in others)]

    def set_option(self, name: str, value: object) -> None:
        self.options = self.options.changed(name, value)
        if name not in ("replicates", "seed"):
            self._own()

    def choose_dataset(self, kind: str) -> None:
        self.opening = Opening()
        if self.unchecked.bias_includes_noise:
            self.one_dataset = True
            self.options = Options(
                seed=self.options.seed, title=self.options.title, description=self.options.description
            )
        self.use_dataset(build_dataset({"kind": kind}))

    def set_dataset(self, name: str, value: object) -> None:
        self.use_dataset(self.series.dataset.changed(name, value))

    def share_dataset(self, shared: bool) -> None:
        self.one_dataset = shared
        self.use_dataset(self.series.dataset)

    def use_dataset(self, dataset: Dataset) -> None:
        for number, series in enumerate(self.all_series):
            if (self.one_dataset or number == self.current) and series.dataset != dataset:
                moved = replace(series, dataset=dataset, label=series.label if self.one_dataset else "")
                if dataset.kind != series.dataset.kind or not series.learner.suits(dataset.domain):
                    learners = learners_for(dataset.domain)
                    kind = series.learner.kind if series.learner.kind in learners else next(iter(learners))
                    moved = _with_learner(replace(moved, sweep=None), kind)
                    moved = _with_chosen_sweep(series, moved)
                else:
                    moved = _with_sweep_following(series, moved)
                self.all_series[number] = moved
        if self.options.loss not in (losses := self.losses()) and losses:
            self.options = self.options.changed("loss", losses[0])
        self._own()

    def renew_datasets(self, fresh: dict[Dataset, Dataset]) -> None:
        """Put in tables that were read again. It is no edit."""
        for number, series in enumerate(self.all_series):
            if series.dataset in fresh:
                self.all_series[number] = _with_sweep_following(series, replace(series, dataset=fresh[series.dataset]))

    def choose_learner(self, kind: str) -> None:
        """A wrapper takes in the learner that was there."""
        inner, wraps = self.series.learner, "learner" in specs(LEARNERS[kind])
        inner = getattr(inner, "learner", inner)
        keep = (
            wraps
            and inner.offered_to_users
            and inner.proposed_sweeps(self.series.dataset.domain)
            and not inner.candidates()
        )
        self._put(_with_learner(self.series, kind, **({"learner": inner.mapping()} if keep else {})))
        for name, value in self.series.learner.dataset_defaults(self.series.dataset).items():
            self.set_dataset(name, value)

    def set_learner(self, name: str, value: object) -> None:
        if name == "learner.kind":
            self._put(_with_learner(self.series, self.series.learner.kind, learner={"kind": value}))
            return
        changed = replace(self.series, learner=self.series.learner.changed(name, value))
        self._put(_with_sweep_following(self.series, changed))

    def add_series(self) -> None:
        """A copy of the current one, to be changed."""
        self.all_series.append(replace(self.series, label=""))
        self.current = len(self.all_series) - 1
        self._own()

    def remove_series(self) -> None:
        del self.all_series[self.current]
        self.current = min(self.current, len(self.all_series) - 1)
        self._own()

    def rename_series(self, label: str) -> None:
        self.all_series[self.current] = replace(self.series, label=label.strip())

    def choose_sweep(self, parameter: str | None) -> None:
        self._put(replace(self.series, sweep=_proposed(self.series, parameter) if parameter else None))

    def set_sweep(self, name: str, value: object) -> None:
        assert self.series.sweep
        given = self.series.sweep.mapping() | {name: value}
        if name == "values":
            del given["log"]  # chosen afresh to suit them
        proposed = self.series.sweep.proposed and name != "values"
        self._put(replace(self.series, sweep=replace(Sweep.parse(given), proposed=proposed)))

    def choose_follower(self, parameter: str) -> None:
        """It starts as it is now at the present training size, and goes with √N: up for a count, else down."""
        series, rule = self.series, None
        if parameter:
            power = 0.5 if series.sweepable[parameter].type is int else -0.5
            scale = (series.learner.value_of(parameter) or 1) / series.dataset.domain.size**power
            rule = {"parameter": parameter, "scale": float(f"{scale:.2g}"), "power": power}
        self.set_sweep("follow", rule)

    def set_follower(self, name: str, value: object) -> None:
        assert self.series.sweep and self.series.sweep.follow
        self.set_sweep("follow", self.series.sweep.follow.changed(name, value).mapping())

    def _put(self, series: Series) -> None:
        self.all_series[self.current] = series
        self._own()

    def _own(self) -> None:
        """Once edited, a preset is the user's own study."""
        self.options = without_preset_prose(self.options)
        self.opening = Opening(terms=self.opening.terms)


def _with_learner(series: Series, kind: str, **settings: object) -> Series:
    """A fresh learner with its usual sweep. A sweep of the dataset stays."""
    learner = build_learner({"kind": kind, **settings}, series.dataset.domain)
    fresh = Series("", series.dataset, learner, None)
    if series.sweep and series.sweep.parameter in series.dataset.numeric_specs():
        return replace(fresh, sweep=replace(series.sweep, follow=None))
    parameter = next(iter(learner.proposed_sweeps(series.dataset.domain)), None)
    return replace(fresh, sweep=_proposed(fresh, parameter) if parameter else None)


def _with_sweep_following(before: Series, after: Series) -> Series:
    """Values that were only proposed follow a change: another distance wants other bandwidths."""
    sweep = before.sweep
    if sweep and sweep.proposed and sweep == _proposed(before, sweep.parameter):
        return replace(after, sweep=_proposed(after, sweep.parameter))
    return after


def _with_chosen_sweep(before: Series, after: Series) -> Series:
    """Values that the user chose stay, as long as there is such a setting to sweep."""
    sweep = before.sweep
    if sweep is None or sweep.proposed or sweep.parameter not in after.sweepable:
        return after
    if sweep.follow and sweep.follow.parameter not in after.sweepable:
        sweep = replace(sweep, follow=None)
    return replace(after, sweep=sweep)


def _proposed(series: Series, parameter: str) -> Sweep:
    values: Any = (series.learner.proposed_sweeps(series.dataset.domain) | series.dataset.proposed_sweeps()).get(
        parameter
    )
    if values is None:
        spec = series.sweepable[parameter]
        now = (series.dataset if parameter in series.dataset.numeric_specs() else series.learner).value_of(parameter)
        values = np.clip(np.multiply(now or 4, (0.25, 0.5, 1, 2, 4)), spec.minimum, spec.maximum or np.inf)
        values = values.round() if spec.type is int else values
    return replace(Sweep.parse({"parameter": parameter, "values": values}), proposed=True)

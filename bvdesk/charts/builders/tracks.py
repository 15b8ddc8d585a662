"""The runs of steps that the error curves show: one for each series, and for each pinned one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.charts.builders.terms import drawn
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.core.settings import shown, specs
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.series import Series, SweepAxis

_ABSENT = Estimate(np.nan)


@dataclass(frozen=True)
class Track:
    """A series along its sweep's first axis, at one value of any other."""

    result: Result
    number: int  # of the series
    through: int  # a step that lies on it
    name: str
    pinned: bool

    @property
    def series(self) -> Series:
        return self.result.study.series[self.number]

    @property
    def axis(self) -> SweepAxis | None:
        return next(iter(self.series.axes), None)

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.name, self.series.in_words(self.through, from_axis=1)]))

    @property
    def indices(self) -> range:
        return self.series.along_first_axis(self.through)

    @cached_property
    def steps(self) -> list[Step]:
        return [self.result.steps[self.number][index] for index in self.indices]

    @property
    def unsettled(self) -> Array:
        return np.array([step.unsettled for step in self.steps], bool)

    @property
    def has_best(self) -> bool:
        """A learner's setting can be chosen; the dataset's cannot."""
        return self.axis is not None and self.axis.owner == "learner"

    def values(self, term: str) -> Array:
        """As they are drawn; NaN where the term does not apply."""
        return drawn(self.result, term, np.array([each.get(term, _ABSENT).value for each in self._measures], float))

    def errors(self, term: str) -> Array:
        return np.nan_to_num([each.get(term, _ABSENT).se or 0.0 for each in self._measures])

    @cached_property
    def _measures(self) -> list[dict[str, Estimate]]:
        return [step.terms.by_name() for step in self.steps]


def tracks_of(focus: Focus) -> list[Track]:
    """The result's own come first, in the order of its series."""
    result = focus.result
    tracks = [
        Track(
            result,
            number,
            focus.index if number == focus.number else _through(result, number, focus),
            label,
            pinned=False,
        )
        for number, label in enumerate(result.study.labels)
    ]
    for pinned in filter(lambda pinned: _is_comparable(pinned, focus), focus.view.pinned):
        for number, label in enumerate(pinned.study.labels):
            if len(pinned.steps) == 1:
                label = _difference(pinned.study.series[0], focus.series) or label
            tracks.append(Track(pinned, number, _through(pinned, number, focus), f"pinned: {label}", pinned=True))
    return tracks


def _through(result: Result, number: int, focus: Focus) -> int:
    """A step of another series: at the second axis's value in view if it has that, and otherwise its best."""
    series, in_view = result.study.series[number], focus.series.axes[1:]
    if in_view and [axis.setting for axis in series.axes[1:]] == [in_view[0].setting]:
        alike = (index for index in range(len(series.cases)) if series.values_at(index)[1] == focus.against)
        return next(alike, result.best(number))
    return result.best(number)


def _is_comparable(pinned: Result, focus: Focus) -> bool:
    """A pin on other data, or under another loss, waits out of sight."""
    same_data = focus.series.dataset.measures_the_same(pinned.study.series[0].dataset)
    return same_data and pinned.id is not focus.result.id and pinned.loss is focus.result.loss


def _difference(pinned: Series, current: Series) -> str:
    """What sets a pinned series apart, such as "training size = 100"."""
    found = []
    for old, new in ((pinned.dataset, current.dataset), (pinned.learner, current.learner)):
        if old.kind != new.kind:
            found.append(old.describe())
        else:
            now = new.mapping()
            differing = {name: value for name, value in old.mapping().items() if now.get(name) != value}
            declared = specs(type(old))
            found += [
                f"{declared[name].word if name in declared else name} = {shown(value)}"
                for name, value in differing.items()
            ]
    return ", ".join(found)

"""Which models stand side by side."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.view import Focus, Place
from bvdesk.engine.results.result import lowest_total
from bvdesk.engine.study.opening import MOST_COMPARED
from bvdesk.engine.study.what_if import WhatIf

CLEARLY_WORSE = 1.1  # times the lowest total
TELLING = 3  # times the lowest total: a value that is this much worse makes the point, and a wilder one only hides it


@dataclass(frozen=True)
class Column:
    focus: Focus
    title: str

    @property
    def place(self) -> Place:
        return Place(self.focus.number, self.focus.index)


def columns_of(focus: Focus) -> list[Column]:
    """The view's choice; or else each series at its best; or else three values of the only one."""
    places = focus.view.compared or _usual_places(focus)
    untouched = Focus(focus.result, replace(focus.view, what_if=WhatIf()))
    chosen = [untouched.at(*place) for place in places]
    several = len({each.number for each in chosen}) > 1
    return [
        Column(each, focus.result.model_name(each.number, each.index, in_words=True) if several else _title(each))
        for each in chosen
    ]


def _usual_places(focus: Focus) -> tuple[Place, ...]:
    result = focus.result
    if len(result.steps) > 1:
        return tuple(Place(series, result.best(series)) for series in range(len(result.steps)))[:MOST_COMPARED]
    indices = list(focus.series.along_first_axis(focus.index))
    totals = np.nan_to_num([focus.steps[index].terms.total.value for index in indices], nan=np.inf)
    best = int(totals.argmin())
    is_telling = totals >= TELLING * totals[best]
    below = next((place for place in reversed(range(best)) if is_telling[place]), 0)
    above = next((place for place in range(best + 1, len(totals)) if is_telling[place]), len(totals) - 1)
    chosen = sorted({below, best, above} if below < best < above else {below, (below + above) // 2, above})
    steadiest_first = sorted(chosen, key=lambda place: focus.steps[indices[place]].terms.variance.value)
    return tuple(Place(0, indices[place]) for place in steadiest_first)


def _title(focus: Focus) -> str:
    """The setting, with what the terms say of it against the best of its sweep."""
    axis = next(iter(focus.series.axes), None)
    if axis is None or axis.owner != "learner":
        return focus.setting or focus.result.study.labels[focus.number]
    steps = [focus.steps[index] for index in focus.series.along_first_axis(focus.index)]
    own, best = focus.step.terms, steps[lowest_total(steps)].terms
    if own.total.value <= CLEARLY_WORSE * best.total.value:
        return f"{focus.setting}: {'about right' if own is best else 'nearly as good'}"
    has_more_variance = own.variance.value - best.variance.value > own.bias2.value - best.bias2.value
    return f"{focus.setting}: {'too flexible' if has_more_variance else 'too simple'}"

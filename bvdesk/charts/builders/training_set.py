"""The training set in view, with the edits that were made to it by hand."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.chart import Chart, Handles, Pen, line_through
from bvdesk.charts.focus import Focus
from bvdesk.core.samples import Array
from bvdesk.datasets.base import shown_slice
from bvdesk.engine.study.what_if import as_points

WHAT_IF = Pen("pick", 2.4)
WHAT_IF_NAME = "what if"
EDITED = Pen("pick", 0, marker="circle", size=15, fill="")
FORMER = Pen("muted", 0, marker="cross", size=7)


@dataclass(frozen=True, eq=False)
class EditedSet:
    """The points of a training set that are shown, after the view's what-if."""

    points: Array  # (n, 3): x, y and the class
    numbers: Array  # (n,): from 1 in the order drawn, and from −1 down for points that were added
    former: Array  # (k, 3): points as they were before they were moved or removed
    is_edited: Array  # (n,)

    @classmethod
    def of(cls, focus: Focus) -> "EditedSet":
        what_if = focus.what_if
        sample = focus.step.against_truth.kept.training_set(focus.replicate)
        original = as_points(sample.inputs, sample.targets)
        stride = shown_slice(focus.case.dataset.domain.size).step
        original_numbers = 1 + stride * np.arange(len(original))
        points, numbers = what_if.apply_to_points(original, original_numbers)
        moved = [number for number, _, _ in what_if.moved]
        former = original[np.isin(original_numbers, [*moved, *what_if.removed])]
        is_added = numbers < 0
        return cls(points, numbers, former, np.isin(numbers, moved) | is_added)

    @property
    def handles(self) -> Handles:
        return Handles("points", self.points[:, :2], self.numbers)

    def add_to(self, chart: Chart, focus: Focus) -> Chart:
        """Give the chart of a fit a handle on each point, and mark the points that were edited."""
        if not focus.what_if:
            legend = () if chart.is_map else ((WHAT_IF_NAME, WHAT_IF),)
            handles = replace(self.handles, edited_title=_what_if_title(focus), edited_legend=legend)
            return replace(chart, handles=handles)
        marks = (line_through(self.former, FORMER), line_through(self.points[self.is_edited], EDITED))
        return replace(chart, handles=self.handles, layers=chart.layers + marks)


def refit_title(focus: Focus) -> str:
    """Title a fit that was made again, on edited data or for fewer iterations. Any other fit gives ""."""
    if focus.what_if:
        failure = focus.refit.problem if focus.refit else ""
        return f"What if: {failure}" if failure else _what_if_title(focus)
    return f"After {focus.trained_to:,} iterations" if focus.trained_to else ""


def _what_if_title(focus: Focus) -> str:
    return focus.add_setting("What if")

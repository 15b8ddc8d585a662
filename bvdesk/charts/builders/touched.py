"""The training set in view, with the changes that were made to it by hand."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.chart import Chart, Handles, Pen, through
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.datasets.base import thinned
from bvdesk.engine.study.what_if import as_points

WHAT_IF = Pen("pick", 2.4)
CHANGED = Pen("pick", 0, marker="circle", size=15, fill="")
FORMER = Pen("muted", 0, marker="cross", size=7)


@dataclass(frozen=True, eq=False)
class TouchedSet:
    points: Array  # (n, 3): x, y and the class
    numbers: Array  # as WhatIf counts them
    former: Array  # (k, 3): points as they were before they were moved or removed
    is_changed: Array  # (n,)

    @classmethod
    def of(cls, focus: Focus) -> "TouchedSet":
        shown, what_if = focus.step.against_truth.kept.training_set(focus.replicate), focus.what_if
        drawn = as_points(shown.inputs, shown.targets)
        size = focus.case.dataset.domain.size
        drawn_numbers = 1 + thinned(size).step * np.arange(len(drawn))
        points, numbers = what_if.applied(drawn, drawn_numbers)
        moved = [number for number, _, _ in what_if.moved]
        former = drawn[np.isin(drawn_numbers, [*moved, *what_if.removed])]
        return cls(points, numbers, former, np.isin(numbers, moved) | (numbers < 0))

    def on(self, chart: Chart, focus: Focus) -> Chart:
        """The chart of the fit, with its points ready to be touched, and marked as a what-if once they have been."""
        chart = replace(chart, handles=Handles("points", self.points[:, :2], self.numbers))
        if focus.trained_to:
            chart = replace(chart, title=f"After {focus.trained_to:,} iterations")
        if not focus.what_if:
            return chart
        marks = (through(self.former, FORMER), through(self.points[self.is_changed], CHANGED))
        problem = focus.refit.problem if focus.refit else ""
        title = f"What if: {problem}" if problem else "What if: the fit to your changed data"
        return replace(chart, title=title, layers=chart.layers + marks)

"""What part of a result is being looked at, and how."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.experiment.result import Result, Step
from bvdesk.settings import number_text


@dataclass(frozen=True)
class View:
    series: int = 0
    step: int | None = None  # None follows the best
    replicate: int = 0
    point: int | None = None  # None lets the dataset's views choose
    terms: tuple[str, ...] = ()  # the curves; empty for the usual ones
    log_errors: bool = False
    palette: str = "gray"
    true_boundary: bool = True
    own_boundary: bool = True
    training_points: bool = True
    unit_lines: bool = True

    def opening(self, result: Result) -> "View":
        """Where the study says to start, in this view's style."""
        opening = result.study.opening
        series = min(opening.series, len(result.steps)) - 1
        sweep, step = result.study.series[series].sweep, None
        if sweep and opening.value is not None:
            step = int(np.abs(np.subtract(sweep.values, opening.value)).argmin())
        return replace(self, series=series, step=step, replicate=0, point=None, terms=opening.terms, log_errors=False)


class Focus:
    """A view held to what the result has."""

    def __init__(self, result: Result, view: View) -> None:
        self.result, self.view = result, view
        self.number = min(view.series, len(result.steps) - 1)
        self.series, self.steps = result.study.series[self.number], result.steps[self.number]
        self.index = result.best(self.number) if view.step is None else min(view.step, len(self.steps) - 1)
        self.step: Step = self.steps[self.index]
        self.arrays = self.step.arrays
        self.kept = len(self.arrays["fits"])
        self.replicate = min(view.replicate, self.kept - 1)

    @property
    def setting(self) -> str:
        """Such as "k = 5"; empty without a sweep."""
        sweep = self.series.sweep
        return f"{sweep.parameter} = {number_text(sweep.values[self.index])}" if sweep else ""

    def point(self, otherwise: int) -> int:
        chosen = self.view.point
        return chosen if chosen is not None and chosen < len(self.arrays["truth"]) else otherwise

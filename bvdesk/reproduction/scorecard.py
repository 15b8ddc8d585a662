"""Measurements with their standard errors, the rules that they must pass, and the scorecard that lists them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvdesk.core.settings import figure_text, number_text
from bvdesk.engine.execution.runner import Progress, Run
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.presets import find_study
from bvdesk.export.tables import delimited
from bvdesk.version import __version__


@dataclass(frozen=True)
class Measured:
    """Errors add as if independent. Values of one sweep share their training sets, so for differences that runs high."""

    value: float
    error: float

    def __sub__(self, other: "Measured") -> "Measured":
        return Measured(self.value - other.value, math.hypot(self.error, other.error))

    def __truediv__(self, other: "Measured") -> "Measured":
        ratio = self.value / other.value
        return Measured(ratio, math.hypot(self.error, ratio * other.error) / abs(other.value))


@dataclass(frozen=True)
class Rule:
    text: str
    holds: Callable[[Measured], bool]


POSITIVE = Rule("above 0 by 2 standard errors", lambda found: found.value > 2 * found.error)
NO_EXCESS = Rule("within 2 standard errors of 0", lambda found: abs(found.value) <= 2 * found.error)


def below(limit: float) -> Rule:
    return Rule(f"below {limit:g}", lambda found: found.value < limit)


def about(value: float, share: float = 0.25) -> Rule:
    return Rule(f"within {share:.0%} of {value:g}", lambda found: abs(found.value - value) <= share * value)


@dataclass(frozen=True)
class Claim:
    where: str  # in the paper
    claim: str
    quantity: str
    rule: Rule
    found: Measured
    rests_on: str = ""  # a change from the paper
    remark: str = ""

    @property
    def agrees(self) -> bool:
        return self.rule.holds(self.found)


class Curves:
    """One series' terms, by the value of its sweep."""

    def __init__(self, result: Result, series: int = 0) -> None:
        sweep = result.study.series[series].sweep
        self.parameter = sweep.parameter if sweep else ""
        self.values: tuple[float, ...] = sweep.values if sweep else (0,)
        self.best = self.values[result.best(series)]
        self._measures = [step.measures.by_name() for step in result.steps[series]]

    def __call__(self, term: str, value: float | None = None) -> Measured:
        """At the best value, unless another is given."""
        estimate = self._measures[self.values.index(self.best if value is None else value)][term]
        return Measured(estimate.value, estimate.se or 0.0)

    def rise(self, term: str) -> Measured:
        return self(term, self.values[-1]) - self(term, self.values[0])

    def fall(self, term: str) -> Measured:
        return self(term, self.values[0]) - self(term, self.values[-1])

    def excess(self, *values: float) -> Measured:
        """Of the lowest total at these values, over the lowest of all."""
        return min((self("total", value) for value in values), key=lambda found: found.value) - self("total")

    def worst_step(self, term: str, direction: int) -> tuple[Measured, str]:
        """The step along the sweep that goes most clearly against the direction, and where it is."""
        pairs = list(zip(self.values, self.values[1:], strict=False))
        steps = [self(term, pair[direction < 0]) - self(term, pair[direction > 0]) for pair in pairs]
        worst = int(np.argmax([step.value / step.error for step in steps]))
        return steps[worst], "from {} = {} to {}".format(self.parameter, *map(number_text, pairs[worst]))

    @property
    def at_best(self) -> str:
        return f"lowest at {self.parameter} = {number_text(self.best)}"


NO_REVERSAL = Rule("below 2 standard errors", lambda found: found.value < 2 * found.error)


class Laboratory:
    """Runs each study once. Of all but the last, only the curves are kept."""

    def __init__(self, workers: int | None, on_progress: Callable[[Progress], None]) -> None:
        self._workers, self._on_progress = workers, on_progress
        self._curves: dict[object, list[Curves]] = {}
        self._last: Result | None = None

    def run(self, source: str | Mapping[str, Any]) -> Result:
        study = find_study(source)
        if self._last is None or self._last.study.cache_key != study.cache_key:
            self._last = None  # or two results would be held at once
            self._last = Run(study, self._on_progress).execute(self._workers)
        result = replace(self._last, study=study)
        self._curves[study.cache_key] = [Curves(result, series) for series in range(len(result.steps))]
        return result

    def curves(self, source: str | Mapping[str, Any]) -> list[Curves]:
        key = find_study(source).cache_key
        if key not in self._curves:
            self.run(source)
        return self._curves[key]


def accumulator(lines: list[Claim]) -> str:
    return f"{sum(line.agrees for line in lines)} of {len(lines)} claims agree"


def as_csv(lines: list[Claim]) -> str:
    header = ["where", "claim", "quantity", "rule", "measured", "standard_error", "agrees", "rests_on", "remark"]
    rows = [
        [
            line.where,
            line.claim,
            line.quantity,
            line.rule.text,
            line.found.value,
            line.found.error,
            "yes" if line.agrees else "no",
            line.rests_on,
            line.remark,
        ]
        for line in lines
    ]
    return delimited([header, *rows])


def as_markdown(lines: list[Claim]) -> str:
    rows = [
        (
            line.where,
            line.claim,
            f"{line.quantity}: {line.rule.text}",
            f"{figure_text(line.found.value)} ± {figure_text(line.found.error)}"
            + (f" ({line.remark})" if line.remark else ""),
            "yes" if line.agrees else "**no**",
            line.rests_on,
        )
        for line in lines
    ]
    head = [("Where", "Claim", "Pass rule", "Measured", "Agrees", "Rests on"), ("---",) * 6]
    return (
        "# Scorecard\n\n"
        f"{accumulator(lines)} with Geman, Bienenstock and Doursat (1992). `bvdesk reproduce --out DIR` wrote this page, with "
        f"bvdesk {__version__} and seed 0. A value is followed by its Monte Carlo standard error, which for a difference "
        "within one sweep runs high. The last column names any change from the paper that the finding rests on.\n\n"
        + "".join("| " + " | ".join(row) + " |\n" for row in head + rows)
    )

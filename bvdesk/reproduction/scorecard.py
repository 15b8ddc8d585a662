"""Measurements with their standard errors, the rules that they must pass, and the scorecard that lists them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from bvdesk.core.formatting import format_measurement, format_number
from bvdesk.engine.execution.runner import Progress, Run
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.presets import find_study
from bvdesk.export.tables import to_delimited
from bvdesk.version import __version__


@dataclass(frozen=True, order=True)
class Measurement:
    """A value and its standard error. Measurements are ordered by their values.

    Errors add as if independent. The values of one sweep share their training sets, so for differences that runs high.
    """

    value: float
    se: float

    def __sub__(self, other: "Measurement") -> "Measurement":
        return Measurement(self.value - other.value, math.hypot(self.se, other.se))

    def __truediv__(self, other: "Measurement") -> "Measurement":
        ratio = self.value / other.value
        return Measurement(ratio, math.hypot(self.se, ratio * other.se) / abs(other.value))


@dataclass(frozen=True)
class Rule:
    """What a measurement must satisfy, in words and as a test."""

    text: str
    holds: Callable[[Measurement], bool]


POSITIVE = Rule("above 0 by 2 standard errors", lambda measured: measured.value > 2 * measured.se)
NOT_POSITIVE = Rule("below 2 standard errors", lambda measured: measured.value < 2 * measured.se)
NEAR_ZERO = Rule("within 2 standard errors of 0", lambda measured: abs(measured.value) <= 2 * measured.se)


def below(limit: float) -> Rule:
    return Rule(f"below {limit:g}", lambda measured: measured.value < limit)


def above(limit: float) -> Rule:
    return Rule(f"above {limit:g}", lambda measured: measured.value > limit)


def about(target: float, rtol: float = 0.25) -> Rule:
    return Rule(f"within {rtol:.0%} of {target:g}", lambda measured: abs(measured.value - target) <= rtol * target)


@dataclass(frozen=True)
class Claim:
    """A statement of the paper's, and the measurement that tests it."""

    where: str  # in the paper
    statement: str
    quantity: str  # what was measured, in words
    rule: Rule
    measured: Measurement
    rests_on: str = ""  # a change from the paper
    remark: str = ""

    @property
    def agrees(self) -> bool:
        return self.rule.holds(self.measured)


class Curves:
    """One series' terms, by the value of its sweep."""

    def __init__(self, result: Result, series: int) -> None:
        sweep = result.study.series[series].sweep
        self.parameter = sweep.parameter if sweep else ""
        self.values: tuple[float, ...] = sweep.values if sweep else (0,)
        self.best = self.values[result.best(series)]
        self._measures = [step.measures.by_name() for step in result.steps[series]]

    def term(self, name: str, value: float | None = None) -> Measurement:
        """Look up a term at a value of the sweep, which by default is the best one."""
        estimate = self._measures[self.values.index(self.best if value is None else value)][name]
        return Measurement(estimate.value, estimate.se or 0.0)

    def rise(self, name: str) -> Measurement:
        """Measure how much a term grows from the sweep's first value to its last."""
        return self.term(name, self.values[-1]) - self.term(name, self.values[0])

    def fall(self, name: str) -> Measurement:
        """Measure how much a term shrinks from the sweep's first value to its last."""
        return self.term(name, self.values[0]) - self.term(name, self.values[-1])

    def excess(self, *values: float) -> Measurement:
        """Measure how far the lowest total at these values lies above the lowest of all."""
        return min(self.term("total", value) for value in values) - self.term("total")

    def clearest_reversal(self, name: str, *, should_rise: bool) -> tuple[Measurement, str]:
        """Find the step of the sweep at which a term goes most clearly the wrong way, and say where it is."""
        steps = list(pairwise(self.values))
        reversals = []
        for start, end in steps:
            before = self.term(name, start)
            after = self.term(name, end)
            reversals.append(before - after if should_rise else after - before)
        clearest = int(np.argmax([reversal.value / reversal.se for reversal in reversals]))
        start, end = steps[clearest]
        return reversals[clearest], f"from {self.parameter} = {format_number(start)} to {format_number(end)}"

    @property
    def best_remark(self) -> str:
        return f"lowest at {self.parameter} = {format_number(self.best)}"


class StudyCache:
    """Runs each study once. It keeps the last result whole, and only the curves of the others."""

    def __init__(self, workers: int | None) -> None:
        self.on_progress: Callable[[Progress], None] = lambda _: None
        self._workers = workers
        self._curves: dict[object, list[Curves]] = {}
        self._last: Result | None = None

    def run(self, source: str | Mapping[str, Any]) -> Result:
        """Give the result of a preset, or of a study's settings."""
        study = find_study(source)
        if self._last is None or self._last.study.cache_key != study.cache_key:
            self._last = None  # or two results would be held at once
            self._last = Run(study, self.on_progress).execute(self._workers)
        result = replace(self._last, study=study)
        self._curves[study.cache_key] = [Curves(result, series) for series in range(len(result.steps))]
        return result

    def curves(self, source: str | Mapping[str, Any]) -> list[Curves]:
        """Give the curves of each series of a study."""
        key = find_study(source).cache_key
        if key not in self._curves:
            self.run(source)
        return self._curves[key]


def summarise_claims(claims: list[Claim]) -> str:
    """Say how many of the claims agree."""
    return f"{sum(claim.agrees for claim in claims)} of {len(claims)} claims agree"


def to_csv(claims: list[Claim]) -> str:
    rows: list[list[Any]] = [
        ["where", "claim", "quantity", "rule", "measured", "standard_error", "agrees", "rests_on", "remark"]
    ]
    for claim in claims:
        words = [claim.where, claim.statement, claim.quantity, claim.rule.text]
        agrees = "yes" if claim.agrees else "no"
        rows.append([*words, claim.measured.value, claim.measured.se, agrees, claim.rests_on, claim.remark])
    return to_delimited(rows)


def to_markdown(claims: list[Claim]) -> str:
    header = ["Where", "Claim", "Pass rule", "Measured", "Agrees", "Rests on"]
    rows = [header, ["---"] * len(header)]
    for claim in claims:
        measured = f"{format_measurement(claim.measured.value)} ± {format_measurement(claim.measured.se)}"
        if claim.remark:
            measured += f" ({claim.remark})"
        agrees = "yes" if claim.agrees else "**no**"
        rows.append(
            [claim.where, claim.statement, f"{claim.quantity}: {claim.rule.text}", measured, agrees, claim.rests_on]
        )
    return (
        "# Scorecard\n\n"
        f"{summarise_claims(claims)} with Geman, Bienenstock and Doursat (1992). `bvdesk reproduce --out DIR` wrote this page, "
        f"with bvdesk {__version__} and seed 0. A value is followed by its Monte Carlo standard error, which for a difference "
        "within one sweep runs high. The last column names any change from the paper that the finding rests on.\n\n"
        + "".join("| " + " | ".join(row) + " |\n" for row in rows)
    )

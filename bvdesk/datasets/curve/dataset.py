"""A noisy function of one variable (section 3.2 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from bvdesk.core.coordinates import coordinates, is_number
from bvdesk.core.errors import SettingError
from bvdesk.core.number_lists import at_least_two
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE, number_text, shown
from bvdesk.datasets.base import MOST_SHOWN, KnownTruth, Problem, thinned
from bvdesk.datasets.curve.formula import parse_formula
from bvdesk.datasets.curve.truths import LARGEST, Knots, Span, Truth, knots_along, sketched_truth, typed_truth
from bvdesk.datasets.geometry import Geometry, Interval

GRID = 400
DRAWN = 320  # evenly spaced points at which the fits of a fixed design are drawn
OFFSET = 2**0.5 - 1  # of those points, in steps: irrational, so that they fall between the inputs at every size
# Where a fixed design is judged, in steps past each input. Exactly halfway, two inputs tie as the nearest: one neighbour
# then answers as two do, with half of the variance that it has anywhere else.
JUDGED_PAST = {"new": 0.5001, "between": 0.5, "at": 0}
MOST_KNOTS = 200
SKETCHED = 201  # evenly spaced places for the knots of a stroke, or of a formula that becomes a sketch
FARTHEST, NARROWEST = 1e12, 1e-5  # of a span: its ends, and its length as a share of the farther one


@dataclass(frozen=True)
class NamedCurve:
    description: str
    formula: str
    span: Span = (0, 1)


FUNCTIONS = {
    "paper": NamedCurve("the paper's curve", "4.26(e^-x - 4e^(-2x) + 3e^(-3x))"),
    "sine": NamedCurve("a sine", "sin(2πx)"),
    "step": NamedCurve("a step", "x > 0.5"),
    "bumps": NamedCurve("two bumps", "e^-x^2 + 1.5e^-(x - 2)^2", (-5, 5)),
}
_OWN_SETTING = {"formula": "formula", "sketch": "knots"}  # of the functions that have one


class Curve(KnownTruth):
    """A known function of one input, observed with Gaussian noise."""

    title: ClassVar[str] = "Curve"
    geometry: ClassVar[type[Geometry]] = Interval

    kind: Literal["curve"] = "curve"
    function: Literal["paper", "sine", "step", "bumps", "formula", "sketch"] = Field(
        "paper", title="Function", description="The truth: a ready-made curve, a formula that you type, or a sketch."
    )
    formula: str | None = None  # the window has a box of its own for it
    knots: Knots | None = None  # of a sketch, from left to right
    span: Span | None = Field(None, title="Span", description="The lowest x and the highest, such as 0, 2π.")
    noise: float = Field(0.2, ge=0, le=1000, title="Noise", description="The standard deviation of the noise in y.")
    size: int = Field(100, ge=2, le=100_000, title="Training size", description="N: the number of observations.")
    design: Literal["fixed", "random"] = Field(
        "fixed",
        title="Design",
        description="The same evenly spaced inputs in every training set, or uniform random ones.",
    )
    judged: Literal["new", "between", "at"] = Field(
        "new",
        title="Judged",
        description="With a fixed design: on new inputs, just off the middle of each gap; exactly halfway between the "
        "training inputs; or only at them, as in the paper's figure 2. A random design is judged on a grid.",
        json_schema_extra=RARE,
    )

    @field_validator("span", mode="before")
    @classmethod
    def _rising_pair(cls, given: Any) -> Any:
        if given is None:
            return None
        given = at_least_two(given)
        if isinstance(given, list | tuple):
            given = [_constant(end) if isinstance(end, str) else end for end in given if str(end) != "to"]
        if not (isinstance(given, list | tuple) and len(given) == 2 and all(map(is_number, given))):
            raise SettingError("span", f"must be two numbers, such as [0, 1], not {shown(given)}.")
        _check_span("span", *given)
        return given

    @field_validator("knots", mode="before")
    @classmethod
    def _from_left_to_right(cls, given: Any) -> Any:
        if given is None:
            return None
        knots = sorted(coordinates(given, "knots", ("x", "y"), MOST_KNOTS))
        if len(knots) < 2:
            raise SettingError("knots", "must be at least two points, each [x, y].")
        _check_span("knots", knots[0][0], knots[-1][0])
        for (left, _), (right, _) in pairwise(knots):
            if right - left <= 1e-9 * (knots[-1][0] - knots[0][0]):
                raise SettingError("knots", f"two are at x = {number_text(left)}; a curve has one height there.")
        if max(abs(height) for _, height in knots) > LARGEST:
            raise SettingError("knots", "must have heights within ±10¹⁵.")
        return knots

    @model_validator(mode="before")
    @classmethod
    def _function_is_implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        implied = [function for function, setting in _OWN_SETTING.items() if given.get(setting) is not None]
        return {"function": implied[0]} | given if implied else given

    @model_validator(mode="after")
    def _has_one_truth(self) -> Self:
        for function, setting in _OWN_SETTING.items():
            if self.function == function and getattr(self, setting) is None:
                raise SettingError(setting, f'must be given with function = "{function}".')
            if self.function != function and getattr(self, setting) is not None:
                raise SettingError(setting, f'is used only with function = "{function}", not "{self.function}".')
        self.truth()
        return self

    def changed(self, name: str, value: object) -> Self:
        """A formula or a sketch starts from the curve that was there, and keeps its span."""
        if name == "function" and value == "formula":
            return self.changed("formula", self.as_formula or "x")
        if name == "function" and value == "sketch":
            return self.changed("knots", self.as_knots)
        plain = dict(self) | {"formula": None, "knots": None}
        if name == "function" and value != self.function:
            return self.parse(plain | {"function": value, "span": None})
        if name in _OWN_SETTING.values():
            function = "formula" if name == "formula" else "sketch"
            return self.parse(plain | {"function": function, name: value, "span": self.extent})
        return super().changed(name, value)

    @property
    def extent(self) -> Span:
        if self.span:
            return self.span
        if self.knots:
            return self.knots[0][0], self.knots[-1][0]
        return FUNCTIONS[self.function].span if self.function in FUNCTIONS else (0, 1)

    @property
    def as_formula(self) -> str:
        """Empty for a sketch."""
        return FUNCTIONS[self.function].formula if self.function in FUNCTIONS else self.formula or ""

    @property
    def as_knots(self) -> Knots:
        """Its own, or some along its formula."""
        if self.knots:
            return self.knots
        x = np.linspace(*self.extent, SKETCHED)
        y = self.truth()(x)
        return knots_along(x, y, float(np.ptp(y)) or 1)

    def truth(self) -> Truth:
        return sketched_truth(self.knots) if self.knots else typed_truth(self.as_formula, self.extent)

    @property
    def domain(self) -> Domain:
        return Domain("regression", self.size, 1, extent=self.extent)

    @property
    def evaluation_size(self) -> int:
        return GRID if self.design == "random" else self.size - self.judges_new_inputs

    @property
    def judges_new_inputs(self) -> bool:
        return self.design == "random" or self.judged != "at"

    @property
    def judged_extent(self) -> Span:
        """The part of the span that the terms speak of. With a fixed design, it starts at the first input."""
        low, high = self.extent
        return (low if self.design == "random" else low + (high - low) / self.size), high

    def remarks(self) -> list[str]:
        in_sample = "Fits are judged only at their training inputs, so this is not their test error on new inputs."
        return [] if self.judges_new_inputs else [in_sample]

    @property
    def drawn_size(self) -> int:
        return min(self.size, MOST_SHOWN) + (DRAWN + 1 if self.design == "fixed" else 0)

    def describe(self) -> str:
        if self.function in FUNCTIONS:
            return FUNCTIONS[self.function].description
        formula = " ".join(self.as_formula.split())
        return formula[:39] + "…" if len(formula) > 40 else formula or "a sketched curve"

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return super().proposed_sweeps() | {"noise": (0, 0.1, 0.2, 0.3, 0.4, 0.5)}

    def problem(self) -> Problem:
        places = np.arange(self.evaluation_size)
        shares = (
            (places + 0.5) / GRID if self.design == "random" else (places + 1 + JUDGED_PAST[self.judged]) / self.size
        )
        x, truth = self._along(shares)
        noise = np.full(len(x), self.noise**2)
        if self.design == "random":  # it is judged on a grid that is dense already
            return Problem(Points(x), truth, self.draw, Interval(x[:, 0]), noise)
        drawn = self._drawn_shares()
        dense_x, dense_truth = self._along(np.sort(drawn))
        geometry = Interval(x[:, 0], dense_x[:, 0], dense_truth[:, 0])
        dense = Points(self._along(drawn)[0], even=DRAWN)
        return Problem(Points(x), truth, self.draw, geometry, noise, dense=dense, truth_at=self._truth_at)

    def draw(self, random: np.random.Generator) -> Sample:
        x, truth = self._along(random.random(self.size) if self.design == "random" else self._fixed_shares())
        return Sample(Points(x), truth + self.noise * random.standard_normal(truth.shape), self.domain)

    def _truth_at(self, x: Array) -> Array:
        return self.truth()(x)

    def _fixed_shares(self) -> Array:
        return np.arange(1, self.size + 1) / self.size

    def _drawn_shares(self) -> Array:
        """With the inputs among them, so that a fit that interpolates is drawn through its points."""
        evenly = (np.arange(DRAWN) + OFFSET) / DRAWN
        return np.concatenate([evenly, [0], self._fixed_shares()[thinned(self.size)]])

    def _along(self, shares: Array) -> tuple[Array, Array]:
        low, high = self.extent
        x = np.minimum(low + (high - low) * shares, high)[:, None]
        return x, self.truth()(x)


def _constant(text: str) -> float | str:
    """The value of a text such as "2π", if it has one."""
    try:
        value = float(parse_formula(text)(np.array(np.nan)))
    except SettingError:
        return text
    return value if np.isfinite(value) else text


def _check_span(key: str, low: float, high: float) -> None:
    farther = max(abs(low), abs(high))
    if not low < high or farther > FARTHEST:
        raise SettingError(
            key, f"x must rise, within ±10¹²; here it goes from {number_text(low)} to {number_text(high)}."
        )
    if high - low < max(NARROWEST * farther, 1 / FARTHEST):
        raise SettingError(
            key, f"x from {low:.12g} to {high:.12g} is too narrow a range; shift it nearer to 0, or widen it."
        )

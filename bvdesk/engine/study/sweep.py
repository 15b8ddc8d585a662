"""A sweep: a numeric setting and the values that it takes, perhaps against a second setting."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
from pydantic import Field

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_number, format_value
from bvdesk.core.number_lists import check_unambiguous, has_floats, is_finite_number, split_number_list
from bvdesk.core.settings import Settings, Spec, check_keys, parse_section
from bvdesk.learners import Learner

T = TypeVar("T")

MAX_VALUES = 200
MAX_PAIRS = 2500  # of values, in a sweep of two settings
MIN_LOG_RATIO = 50  # of the last value to the first, for a log axis by default

_RANGE = re.compile(r"(\S+?)\s*(?:to|\.\.\.?|…)\s*(\S+)(?:\s+by\s+(\S+))?")


class Follow(Settings):
    """A setting of the learner that follows the swept one, as scale × value ^ power: k = √N, say."""

    parameter: str
    scale: float = Field(
        1,
        ge=1e-12,
        le=1e12,
        title="Factor",
        description="The setting is this factor times a power of the training size.",
    )
    power: float = Field(
        0.5,
        ge=-4,
        le=4,
        title="Power of size",
        description="0.5 makes the setting grow like the square root of the training size.",
    )

    def prepare(self, learner: Learner, swept_values: Sequence[float]) -> Learner:
        """Make a caller's parameter numeric if it is now None, say. Values that are all 1 or more make it a count."""
        if self.parameter in learner.numeric_specs():
            return learner
        is_count = all(math.log(self.scale) + self.power * math.log(value) >= 0 for value in swept_values if value > 0)
        return learner.for_sweep(
            self.parameter, [1 if is_count else 0.5]
        )  # only the type matters; `apply` sets the value

    def apply(self, learner: Learner, swept_value: float) -> Learner:
        """Return the learner with the following setting at its value for `swept_value`."""
        if swept_value <= 0:
            raise SettingError("each value", "must be above 0 for another setting to follow it.")
        value = self.scale * swept_value**self.power
        spec = learner.numeric_specs()[self.parameter]
        if spec.type is int:
            value = max(round(value), spec.minimum or 0)
        return learner.changed(self.parameter, value)


@dataclass(frozen=True)
class Sweep:
    """The values that one numeric setting takes in a series."""

    parameter: str
    values: tuple[float, ...]  # ascending
    log: bool  # whether plots use a log axis
    follow: Follow | None = None
    names: tuple[str, ...] = ()  # shown in place of the values, which then only set the order
    against: "Sweep | None" = None  # a second axis: every value is tried with each of its values
    proposed: bool = field(default=False, compare=False)  # by bvdesk; otherwise the user chose the values
    has_floats: bool = field(default=False, compare=False)  # whether any was written as one, such as 1.0

    @classmethod
    def parse(
        cls, raw: dict[str, Any], sweepable: Mapping[str, Spec] | None = None, is_second_axis: bool = False
    ) -> "Sweep":
        """Validate a user's sweep. `sweepable` tells which settings take whole numbers. Raises SettingError."""
        keys = ["parameter", "values", "log", "names"]
        if not is_second_axis:
            keys += ["follow", "against"]
        check_keys(raw, keys)
        if not isinstance(raw.get("parameter"), str):
            raise SettingError("parameter", 'must name a numeric setting, such as "k".')
        parameter = raw["parameter"].strip()
        specs = sweepable or {}
        spec = specs.get(parameter) or specs.get(parameter.lower())
        values = _check_values(raw.get("values", ()), are_whole=spec is not None and spec.type is int)
        log = raw.get("log", suits_log_axis(values))
        if not isinstance(log, bool):
            raise SettingError("log", f"must be true or false, not {format_value(log)}.")
        if log and values[0] <= 0:
            raise SettingError("log", "needs values above 0.")
        names = raw.get("names", ())
        if not isinstance(names, list | tuple) or len(names) not in (0, len(values)):
            raise SettingError("names", "must be a list with a name for each value.")
        follow = _parse_subsection(raw, "follow", Follow.parse)
        against = _parse_subsection(raw, "against", partial(cls.parse, sweepable=sweepable, is_second_axis=True))
        n_pairs = len(values) * len(against.values) if against else 0
        if n_pairs > MAX_PAIRS:
            raise SettingError(
                "against.values", f"make {n_pairs:,} pairs with the sweep's; the limit is {MAX_PAIRS:,}."
            )
        return cls(
            parameter, values, log, follow, tuple(map(str, names)), against, has_floats=has_floats(raw["values"])
        )

    def prepare(self, learner: Learner) -> Learner:
        """Return the learner on which to sweep. A caller's estimator takes its parameters' types from the values."""
        learner = learner.for_sweep(self.parameter, tuple(map(float, self.values)) if self.has_floats else self.values)
        if self.follow:
            learner = self.follow.prepare(learner, self.values)
        return self.against.prepare(learner) if self.against else learner

    def text(self, index: int) -> str:
        """Return one of the values as it is shown."""
        return self.names[index] if self.names else format_number(self.values[index])

    def mapping(self) -> dict[str, Any]:
        section = {"parameter": self.parameter, "values": list(self.values), "log": self.log}
        if self.names:
            section["names"] = list(self.names)
        if self.follow:
            section["follow"] = self.follow.mapping()
        if self.against:
            section["against"] = self.against.mapping()
        return section


def read_values(text: str, are_whole: bool = False) -> list[float]:
    """Read numbers and ranges: "1, 2, 5", "1 to 10", "0.5 to 10 by 0.5", or with decimal commas "0,5; 1,25"."""
    values: list[float] = []
    for part in split_number_list(text.lower(), are_whole):
        check_unambiguous(part, "values")
        match = _RANGE.fullmatch(part)
        try:
            values += _expand_range(*map(float, match.groups(default="1"))) if match else map(float, part.split())
        except (ValueError, ArithmeticError):
            problem = f'cannot read {format_value(part)}; write "1, 2, 5" or "0.5 to 10 by 0.5".'
            raise SettingError("values", problem) from None
    return values


def write_values(values: tuple[float, ...]) -> str:
    """Return the shortest text that `read_values` turns into exactly these values."""
    if len(values) > 3:
        step = values[1] - values[0]
        text = f"{format_number(values[0])} to {format_number(values[-1])}"
        if step != 1:
            text += f" by {step:.6g}"
        if step <= values[-1] - values[0] <= step * len(values) and read_values(text) == list(values):
            return text
    return ", ".join(map(_format_exactly, values))


def _format_exactly(value: float) -> str:
    text = format_number(value)
    return text if float(text) == value else repr(value)


def _expand_range(first: float, last: float, step: float) -> list[float]:
    """List a range's values. A long one is cut at one too many, so that the sweep refuses it."""
    n_steps = min(math.floor((last - first) / step + 1e-9), MAX_VALUES)
    if n_steps < 0:
        raise ValueError("the range is empty")
    return [float(f"{first + index * step:.12g}") for index in range(n_steps + 1)]


def _parse_subsection(raw: dict[str, Any], key: str, parse: Callable[[dict[str, Any]], T]) -> T | None:
    if raw.get(key) is None:
        return None
    section = parse_section(raw[key], key)
    try:
        return parse(section)
    except SettingError as error:
        raise error.inside(key) from None


def _check_values(raw: Any, are_whole: bool) -> tuple[float, ...]:
    """Return a sweep's distinct values in ascending order, with the whole numbers among them as int."""
    values = read_values(raw, are_whole) if isinstance(raw, str) else raw
    if not isinstance(values, list | tuple | range | np.ndarray) or getattr(values, "ndim", 1) != 1:
        raise SettingError("values", f"must be a list of numbers, not {format_value(values)}.")
    if not 1 <= len(values) <= MAX_VALUES:
        raise SettingError("values", f"must hold from 1 to {MAX_VALUES} numbers, not {len(values) or 'none'}.")
    for value in values:
        if not is_finite_number(value):
            raise SettingError("values", f"must be finite numbers, not {format_value(value)}.")
    ascending = sorted(set(values))
    return tuple(int(value) if value == int(value) and abs(value) < 1e15 else float(value) for value in ascending)


def suits_log_axis(values: tuple[float, ...]) -> bool:
    """Tell whether most of the values would crowd the start of a linear axis."""
    return values[0] > 0 and values[-1] >= MIN_LOG_RATIO * values[0] and float(np.median(values)) < values[-1] / 4

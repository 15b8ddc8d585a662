"""A sweep: a numeric setting and the values that it takes, perhaps against another."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
from pydantic import Field

from bvdesk.core.errors import SettingError
from bvdesk.core.number_lists import check_one_reading, number_groups
from bvdesk.core.settings import Settings, Spec, number_text, section, shown, unknown
from bvdesk.learners import Learner

T = TypeVar("T")

MOST_VALUES = 200
MOST_PAIRS = 2500

_RANGE = re.compile(r"(\S+?)\s*(?:to|\.\.\.?|…)\s*(\S+)(?:\s+by\s+(\S+))?")


class Follow(Settings):
    """A setting of the learner that follows the swept one, as scale × value ^ power: k = √N, say."""

    parameter: str
    scale: float = Field(1, ge=1e-12, le=1e12, title="Scale", description="The setting is scale × N to this power.")
    power: float = Field(0.5, ge=-4, le=4, title="Power of N", description="0.5 makes the setting grow like √N.")

    def applied(self, learner: Learner, value: float) -> Learner:
        if value <= 0:
            raise SettingError("each value", "must be above 0 for another setting to follow it.")
        found, spec = self.scale * value**self.power, learner.numeric_specs()[self.parameter]
        return learner.changed(self.parameter, max(round(found), spec.minimum or 0) if spec.type is int else found)


@dataclass(frozen=True)
class Sweep:
    parameter: str
    values: tuple[float, ...]  # ascending
    log: bool  # whether plots use a log axis
    follow: Follow | None = None
    names: tuple[str, ...] = ()  # shown in place of the values, which then only set the order
    against: "Sweep | None" = None  # a second axis: every value is tried with each of its values
    proposed: bool = field(default=False, compare=False)  # by bvdesk; otherwise the user chose the values

    @classmethod
    def parse(
        cls, given: dict[str, Any], sweepable: Mapping[str, Spec] | None = None, is_second_axis: bool = False
    ) -> "Sweep":
        """Validate what a person wrote. `sweepable` tells which settings take whole numbers. Raises SettingError."""
        keys = ("parameter", "values", "log", "names", *(() if is_second_axis else ("follow", "against")))
        for key in given:
            if key not in keys:
                raise SettingError(key, unknown("setting", key, keys))
        if not isinstance(given.get("parameter"), str):
            raise SettingError("parameter", 'must name a numeric setting, such as "k".')
        spec = (sweepable or {}).get(given["parameter"].strip().lower())
        values = _values(given.get("values", ()), are_whole=spec is not None and spec.type is int)
        log = given.get("log", _geometric(values))
        if not isinstance(log, bool):
            raise SettingError("log", f"must be true or false, not {shown(log)}.")
        if log and values[0] <= 0:
            raise SettingError("log", "needs values above 0.")
        names = given.get("names", ())
        if not isinstance(names, list | tuple) or len(names) not in (0, len(values)):
            raise SettingError("names", "must be a list with a name for each value.")
        follow = _inner(given, "follow", Follow.parse)
        against = _inner(given, "against", partial(cls.parse, sweepable=sweepable, is_second_axis=True))
        if against and (pairs := len(values) * len(against.values)) > MOST_PAIRS:
            raise SettingError("against.values", f"make {pairs:,} pairs with the sweep's; the limit is {MOST_PAIRS:,}.")
        return cls(given["parameter"].strip(), values, log, follow, tuple(map(str, names)), against)

    def text(self, index: int) -> str:
        return self.names[index] if self.names else number_text(self.values[index])

    def mapping(self) -> dict[str, Any]:
        found = {"parameter": self.parameter, "values": list(self.values), "log": self.log}
        found |= {"names": list(self.names)} if self.names else {}
        found |= {"follow": self.follow.mapping()} if self.follow else {}
        return found | ({"against": self.against.mapping()} if self.against else {})


def _inner(given: dict[str, Any], key: str, parse: Callable[[dict[str, Any]], T]) -> T | None:
    if given.get(key) is None:
        return None
    inner = section(given[key], key)
    try:
        return parse(inner)
    except SettingError as error:
        raise error.inside(key) from None


def read_values(text: str, are_whole: bool = False) -> list[float]:
    """Numbers and ranges: "1, 2, 5", "1 to 10", "0.5 to 10 by 0.5", or with decimal commas "0,5; 1,25"."""
    values: list[float] = []
    for part in number_groups(text.lower(), are_whole):
        check_one_reading(part, "values")
        try:
            if span := _RANGE.fullmatch(part):
                first, last, step = (float(number) for number in span.groups("1"))
                count = min(math.floor((last - first) / step + 1e-9), MOST_VALUES) + 1
                if count < 1:
                    raise ValueError
                values += [float(f"{first + i * step:.12g}") for i in range(count)]
            else:
                values += map(float, part.split())
        except (ValueError, ArithmeticError):
            raise SettingError("values", f'cannot read {shown(part)}; write "1, 2, 5" or "0.5 to 10 by 0.5".') from None
    return values


def write_values(values: tuple[float, ...]) -> str:
    """The shortest text that `read_values` turns into exactly these values."""
    if len(values) > 3:
        step = values[1] - values[0]
        span = f"{number_text(values[0])} to {number_text(values[-1])}" + ("" if step == 1 else f" by {step:.6g}")
        if step <= values[-1] - values[0] <= step * len(values) and read_values(span) == list(values):
            return span
    return ", ".join(text if float(text := number_text(value)) == value else repr(value) for value in values)


def _values(given: Any, are_whole: bool) -> tuple[float, ...]:
    if isinstance(given, str):
        given = read_values(given, are_whole)
    if not isinstance(given, list | tuple | range | np.ndarray) or getattr(given, "ndim", 1) != 1:
        raise SettingError("values", f"must be a list of numbers, not {shown(given)}.")
    if not 1 <= len(given) <= MOST_VALUES:
        raise SettingError("values", f"must hold from 1 to {MOST_VALUES} numbers, not {len(given) or 'none'}.")
    for value in given:
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float | np.integer | np.floating)
            or not -1e300 < value < 1e300
        ):
            raise SettingError("values", f"must be finite numbers, not {shown(value)}.")
    return tuple(
        int(value) if value == int(value) and abs(value) < 1e15 else float(value) for value in sorted(set(given))
    )


def _geometric(values: tuple[float, ...]) -> bool:
    """Whether most values would crowd the start of a linear axis."""
    return values[0] > 0 and values[-1] >= 50 * values[0] and float(np.median(values)) < values[-1] / 4

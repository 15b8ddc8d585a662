"""Axes and their ticks, worked out once for the screen and for exports."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.samples import Array

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    log: bool = False
    whole: bool = False  # ticks only at whole numbers
    names: tuple[tuple[float, str], ...] = ()  # fixed ticks
    percent: bool = False  # its values are shares, and its ticks read as percentages

    @classmethod
    def around(cls, label: str, values: Array, log: bool = False, margin: float = 0.05) -> "Axis":
        """Holding all the finite values."""
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        ends = (np.log10(values) if log else values) if len(values) else np.array([0.0, 1.0])
        low, high = float(ends.min()), float(ends.max())
        room = margin * (high - low) if high - low > 1e-12 * abs(high) else max(0.5, 0.05 * abs(high))
        axis = cls(label, low - room, high + room)
        return replace(axis, low=10**axis.low, high=10**axis.high, log=True) if log else axis

    @property
    def span(self) -> float:
        return self.high - self.low

    def placed(self, values: object) -> Array:
        """Positions along the axis as it is drawn."""
        found = np.asarray(values, float)
        return np.log10(np.where(found > 0, found, np.nan)) if self.log else found

    def tamed(self, values: Array) -> Array:
        """Far outliers brought nearer, where a painter's arithmetic still works. They stay well off the plot."""
        low, high = self.placed([self.low, self.high])
        placed = self.placed(values).clip(
            low - 10 * (high - low), min(high + 10 * (high - low), 300 if self.log else np.inf)
        )
        return 10**placed if self.log else placed

    def spaced_ticks(self, room: float, width_of: Callable[[str], float], gap: float) -> list[tuple[float, str]]:
        """As many as fit side by side in `room`."""
        for most in range(min(12, max(2, int(room / (3 * gap)))), 1, -1):
            ticks = self.ticks(most)
            if self.names or len(ticks) * (max((width_of(text) for _, text in ticks), default=0) + gap) <= room:
                break
        return ticks

    def ticks(self, most: int) -> list[tuple[float, str]]:
        ticks = self._ticks(most)
        return [(value, tick_text(100 * value) + "%") for value, _ in ticks] if self.percent else ticks

    def _ticks(self, most: int) -> list[tuple[float, str]]:
        if self.names:
            return list(self.names)
        most = max(most, 2)
        if self.log:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            for digits in ((1, 2, 5), (1, 3), (1,)):
                values = [
                    v for power in powers for digit in digits if self.low <= (v := digit * 10.0**power) <= self.high
                ]
                if len(values) <= most:
                    break
            if len(values) >= 2:
                return [(value, tick_text(value)) for value in values[:: -(-len(values) // most)]]
        magnitude = 10.0 ** math.floor(math.log10(self.span / most))
        for step in (factor * magnitude for factor in (1, 2, 5, 10, 20)):
            step = max(step, 1) if self.whole else step
            multiples = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
            if len(multiples) <= most:
                break
        return [(multiple * step, tick_text(multiple * step)) for multiple in multiples]


def tick_text(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e6:
        return f"{value:.10g}".replace("-", "−")
    digits, power = f"{value:.9e}".split("e")
    digits = digits.rstrip("0").rstrip(".").replace("-", "−")
    return ("" if digits == "1" else digits + "×") + "10" + str(int(power)).translate(_RAISED)

"""A measured number."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN if the fits failed
    se: float | None = None  # its standard error; None if it is exact, or if none is worked out

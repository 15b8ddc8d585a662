"""The model as trained on all the rows, and its forecast for more."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimates import Estimate

Z_80 = 1.2816  # a normal variable is within this many standard deviations of its mean four times in five
MAX_GROWTH = 10  # times the rows, which is as far as calibration goes
MAX_LOG_WIDTH = 100  # of half an interval; a damaged file's rule could make it overflow
ROUNDING = 1e-9  # the share by which an error may exceed a wanted one, and still reach it


class ForecastLimit(StrEnum):
    """Why bvdesk cannot forecast. Files store these values."""

    TIME = "time"  # later rows may differ, so more of them need not help
    IRREGULAR_CURVE = "irregular-curve"  # the learning curve rises, or may be about to
    HEAVY_TAILS = "heavy-tails"  # a few rows hold most of the error
    BOOTSTRAP = "bootstrap"  # training sets overlap, so there is no learning curve of fresh rows


class Forecast(NamedTuple):
    """An error, with its 80% interval."""

    error: float
    low: float
    high: float


UNKNOWN = Forecast(math.nan, math.nan, math.nan)


class ForecastRule(NamedTuple):
    """How far a forecast reaches, and how wide its interval is. The defaults are those of a result saved without one."""

    max_growth: float = math.inf  # times the rows
    se_weight: float = 1.0  # of the error's own relative standard error
    per_doubling: float = 0.02  # of the rows
    of_change: float = 0.3  # as a share of the change that is forecast
    peak_size: float = 0.0  # the variance is a power of the number of rows beyond these
    bias2_level: float = 0.0  # that bias² + noise falls toward

    def add_interval(self, current: Estimate, forecast: float, growth: float) -> Forecast:
        """Put an interval around the forecast for `growth` times the rows. It is normal in the logarithm."""
        if not (forecast > 0 and current.value > 0):
            return Forecast(forecast, forecast, forecast)
        of_level = self.se_weight * (current.se or 0) / current.value
        of_step = self.per_doubling * abs(math.log2(growth)) + self.of_change * abs(math.log(forecast / current.value))
        factor = math.exp(min(Z_80 * math.hypot(of_level, of_step), MAX_LOG_WIDTH))
        return Forecast(forecast, forecast / factor, forecast * factor)


@dataclass(frozen=True, eq=False)
class AllRows:
    """The model as trained on all the rows. Its terms are extrapolated, each by a power of the number of rows."""

    rows: int
    error: Estimate
    bias2: Estimate  # with the noise
    variance: Estimate
    bias2_exponent: float
    variance_exponent: float
    is_shown: bool  # False if the user chose a training size, whose terms then come first
    # These are measured on fits to all the rows that a round does not hold out.
    loss_by_row: Array  # (rows,)
    train_error: Estimate
    error_rate: Estimate | None = None
    auc: Estimate | None = None
    scores: Mapping[str, Estimate] = field(default_factory=dict)  # by scorer

    limit: ForecastLimit | None = None  # None if there is a forecast
    is_settled: bool = True  # False if the error is doubtful, since a nearer fit was needed and could not be had
    rule: ForecastRule = field(default_factory=ForecastRule)

    def terms_at(self, rows: float) -> tuple[float, float]:
        """Extrapolate bias² + noise, and the variance, to this many rows. Both are NaN up to the curve's peak."""
        peak = self.rule.peak_size
        if min(rows, self.rows) <= peak:
            return math.nan, math.nan
        variance = self.variance.value * ((rows - peak) / (self.rows - peak)) ** self.variance_exponent
        return self._bias2_at(rows / self.rows), variance

    def _bias2_at(self, growth: float) -> float:
        """Follow the law toward its level. Toward fewer rows, of which that level says nothing, follow only its slope."""
        bias2 = self.bias2.value
        level = self.rule.bias2_level
        if growth < 1 and 0 < level <= bias2:
            return bias2 * growth ** (self.bias2_exponent * (1 - level / bias2))
        return level + (bias2 - level) * growth**self.bias2_exponent

    def can_forecast(self, rows: float) -> bool:
        return self.limit is None and self.rule.peak_size < rows <= self.rule.max_growth * self.rows

    def forecast(self, rows: float) -> Forecast:
        """Forecast the error of the model when trained on this many rows. All NaN where bvdesk cannot tell."""
        if not self.can_forecast(rows):
            return UNKNOWN
        return self.rule.add_interval(self.error, sum(self.terms_at(rows)), rows / self.rows)

    def rows_for(self, error: float) -> int | None:
        """Find the fewest rows whose forecast is at most this error. None if it is out of reach, or bvdesk cannot tell."""
        sizes = range(1, int(min(self.rule.max_growth, MAX_GROWTH) * self.rows) + 1)
        index = bisect_left(sizes, True, key=lambda rows: self.forecast(rows).error <= error * (1 + ROUNDING))
        return sizes[index] if index < len(sizes) else None

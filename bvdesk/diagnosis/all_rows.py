"""The model that the user has: the one trained on all the rows, and on however many more."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimate import Estimate

VARIANCE_DOUBT = 0.2  # the share by which a variance that is carried forward usually misses
Z_80 = 1.2816  # a normal variable is within so many standard deviations of its mean four times in five
# The forecast's logarithm is uncertain by this much for each doubling of the rows, and by this share of its own change.
DOUBT_PER_DOUBLING, DOUBT_OF_CHANGE = 0.02, 0.3


class Forecast(NamedTuple):
    """An error, with its 80% interval."""

    error: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class AllRows:
    """Its terms are carried forward from the learning curve, each as a power of the number of rows."""

    rows: int
    error: Estimate
    bias2: Estimate  # with the noise
    variance: Estimate
    bias2_exponent: float
    variance_exponent: float
    is_shown: bool  # False if the user chose a training size, whose terms then come first
    # The rest is measured on fits to all the rows that a round does not hold out.
    loss_by_row: Array  # (rows,)
    train_error: Estimate
    error_rate: Estimate | None = None
    auc: Estimate | None = None
    scores: Mapping[str, Estimate] = field(default_factory=dict)  # by scorer

    def terms_at(self, rows: float) -> tuple[float, float]:
        """Bias² + noise, and variance."""
        growth = rows / self.rows
        return self.bias2.value * growth**self.bias2_exponent, self.variance.value * growth**self.variance_exponent

    def forecast(self, rows: float) -> Forecast:
        error, now = sum(self.terms_at(rows)), self.error.value
        if not (error > 0 and now > 0):
            return Forecast(error, error, error)
        of_the_step = DOUBT_PER_DOUBLING * abs(math.log2(rows / self.rows)) + DOUBT_OF_CHANGE * abs(
            math.log(error / now)
        )
        spread = math.exp(Z_80 * math.hypot((self.error.se or 0) / now, of_the_step))
        return Forecast(error, error / spread, error * spread)

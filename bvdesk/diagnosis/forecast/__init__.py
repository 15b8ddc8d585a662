"""From the learning curve to the model that is trained on all the rows, or on more. docs/methods.md gives the formulas.

1. The rounds gather `Evidence` (`evidence`): both terms at up to 40% of the rows, and their sum at 80%.
2. The shape of that curve (`shapes`) decides which laws carry the terms forward (`laws`).
3. Where those laws would have much to do, or none holds, the rounds measure nearer to all the rows (`extrapolation`).
4. The error gets a standard error (`uncertainty`), which is wider with heavy tails, few groups or drift.
5. `AllRows` (`all_rows`) keeps the outcome, and forecasts from it. `scores` does so for a score that is no loss.

The constants were chosen on the tuning tables of `tests.benchmarks.calibration`.
"""

from bvdesk.diagnosis.forecast.all_rows import MAX_GROWTH, UNKNOWN, AllRows, Forecast, ForecastLimit, ForecastRule
from bvdesk.diagnosis.forecast.evidence import Evidence, LearningPoint
from bvdesk.diagnosis.forecast.extrapolation import Extrapolation, extrapolate, needs_nearer_fit
from bvdesk.diagnosis.forecast.scores import forecast_shortfall
from bvdesk.diagnosis.forecast.uncertainty import VARIANCE_UNCERTAINTY

__all__ = [
    "MAX_GROWTH",
    "UNKNOWN",
    "VARIANCE_UNCERTAINTY",
    "AllRows",
    "Evidence",
    "Extrapolation",
    "Forecast",
    "ForecastLimit",
    "ForecastRule",
    "LearningPoint",
    "extrapolate",
    "forecast_shortfall",
    "needs_nearer_fit",
]

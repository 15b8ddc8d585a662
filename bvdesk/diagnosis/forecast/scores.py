"""Forecasting a score that is no loss, such as the AUC."""

from collections.abc import Sequence

from bvdesk.diagnosis.forecast.all_rows import UNKNOWN, AllRows, Forecast
from bvdesk.engine.losses.estimates import Estimate


def forecast_shortfall(points: Sequence[tuple[float, Estimate]], all_rows: AllRows, rows: float) -> Forecast:
    """Forecast by how much a score falls short of a perfect one, from its shortfalls at rising training sizes."""
    return UNKNOWN

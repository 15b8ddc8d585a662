"""Forecasting a score that is no loss, such as the AUC. It has no terms, so its shortfall from a perfect score is one law."""

from collections.abc import Sequence

from bvdesk.diagnosis.forecast.all_rows import UNKNOWN, AllRows, Forecast
from bvdesk.diagnosis.forecast.laws import SIZES_USED, PowerLaw, fit_exponent
from bvdesk.engine.losses.estimates import Estimate

DAMPING = 0.55  # the shortfall flattens toward a level above 0, so only this share of its recent slope goes on
SE_WEIGHT = 1.35  # of the score's standard error, in the interval; the scatter between rounds understates it


def forecast_shortfall(points: Sequence[tuple[float, Estimate]], all_rows: AllRows, rows: float) -> Forecast:
    """Forecast by how much a score falls short of a perfect one, from its shortfalls at rising training sizes.

    There is no forecast where there is none of the loss, or where the loss has a peak, which a power law cannot follow.
    """
    recent = points[-SIZES_USED:]
    exponent = fit_exponent([size for size, _ in recent], [shortfall.value for _, shortfall in recent])
    if exponent is None or not all_rows.can_forecast(rows) or all_rows.rule.peak_size:
        return UNKNOWN
    size, measured = recent[-1]
    law = PowerLaw(size, measured.value, DAMPING * exponent)
    return all_rows.rule._replace(se_weight=SE_WEIGHT).add_interval(measured, law.at(rows), rows / size)

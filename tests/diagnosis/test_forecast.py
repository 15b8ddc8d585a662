"""The error with all the rows, its standard error and the forecast, off the beaten path. All tables are model-made."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import bvdesk
from bvdesk.diagnosis.forecast import (
    AllRows,
    Evidence,
    ForecastLimit,
    ForecastRule,
    LearningPoint,
    extrapolate,
    needs_nearer_fit,
)
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.tables.frame import SplitKind

QUICK = {"replicates": 5, "advice": False, "workers": 1}
NOT_SPLIT = Estimate(math.nan, math.nan)


def linear_table(rows, columns, seed=0):
    """The signal has a variance of 4, and the noise of 1."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(rows, columns))
    return inputs, 2 * inputs.mean(axis=1) * math.sqrt(columns) + random.normal(size=rows)


def least_squares_error(rows, columns):
    """The expected error with an intercept, normal inputs and noise of variance 1."""
    return (1 + 1 / rows) * (rows - 2) / (rows - columns - 2)


def point(size, bias2, variance):
    total = bias2 + variance
    return LearningPoint(
        size, Estimate(bias2, 0.05 * total), Estimate(variance, 0.1 * variance), Estimate(total, 0.05 * total)
    )


def full_fit(size, total):
    return LearningPoint(size, NOT_SPLIT, NOT_SPLIT, Estimate(total, 0.05 * total))


def evidence_of(*full_fits, **changes):
    """A model on 1000 rows whose bias² + noise is 1, and whose variance is 100/rows up to 400 of them."""
    evidence = Evidence(
        curve=tuple(point(size, 1, 100 / size) for size in (100, 200, 400)),
        full_fits=full_fits or (full_fit(800, 1.125),),
        rows=1000,
        split=SplitKind.RANDOM,
        loss_by_row=np.random.default_rng(0).normal(size=1000) ** 2,
        groups=np.arange(1000),
        n_inputs=5,
        target=np.arange(1000.0),
        has_classes=False,
    )
    return replace(evidence, **changes)


def all_rows_of(evidence):
    found = extrapolate(evidence)
    terms = found.terms
    exponents = (found.bias2_exponent, found.variance_exponent)
    rest = {"loss_by_row": evidence.loss_by_row, "train_error": Estimate(1), "limit": found.limit, "rule": found.rule}
    return AllRows(evidence.rows, terms.total, terms.bias2, terms.variance, *exponents, is_shown=True, **rest)


# Least squares


def test_least_squares_near_its_peak_has_variance_and_no_bias():
    inputs, y = linear_table(200, 150)
    found = bvdesk.diagnose(LinearRegression(), inputs, y, replicates=5, remedy_seconds=0, workers=1).diagnosis
    assert found.finding == "high-variance"
    assert found.error == pytest.approx(least_squares_error(200, 150), rel=0.35)
    assert found.error - found.variance == pytest.approx(1, rel=0.35)
    doubled = found.forecast(400)
    assert doubled.low < least_squares_error(400, 150) < doubled.high < 0.6 * found.error


@pytest.mark.parametrize("columns", [12, 24, 36])
def test_least_squares_is_forecast_wherever_its_peak_lay(columns):
    all_rows = bvdesk.diagnose(LinearRegression(), *linear_table(60, columns), **QUICK).diagnosis.all_rows
    left = least_squares_error(120, columns) / least_squares_error(60, columns)
    assert all_rows.forecast(120).error / all_rows.error.value == pytest.approx(left, abs=0.07)
    assert all_rows.variance.value / all_rows.error.value == pytest.approx(columns / 60, abs=0.12)


def test_a_peak_is_found_by_behaviour_where_the_model_makes_its_own_columns():
    model = make_pipeline(PolynomialFeatures(2, include_bias=False), LinearRegression())  # 54 of them
    all_rows = bvdesk.diagnose(model, *linear_table(80, 9), **QUICK).diagnosis.all_rows
    assert all_rows.rule.peak_size == pytest.approx(55, rel=0.15)
    assert math.isnan(all_rows.forecast(40).error)


@pytest.mark.parametrize("columns", [64, 80, 100])
def test_there_is_no_forecast_before_the_peak_and_the_variance_is_not_taken_for_bias(columns):
    all_rows = bvdesk.diagnose(LinearRegression(), *linear_table(50, columns), **QUICK).diagnosis.all_rows
    assert all_rows.limit is ForecastLimit.IRREGULAR_CURVE
    assert np.isnan(all_rows.forecast(100)).all()
    assert all_rows.rows_for(0.9 * all_rows.error.value) is None
    unseen_signal = 4 * (1 - 50 / columns)  # the least-norm solution's variance is that of this and of the noise
    variance = unseen_signal * 50 / columns + 50 / (columns - 50)
    assert 0.5 < all_rows.variance.value / variance < 2


def test_a_penalised_model_whose_error_still_rises_is_not_past_its_peak():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(100, 110))
    y = 0.3 * inputs[:, 0] + random.normal(size=100)
    assert bvdesk.diagnose(Ridge(3), inputs, y, **QUICK).diagnosis.all_rows.limit is ForecastLimit.IRREGULAR_CURVE


# When to measure nearer


def test_a_steady_curve_is_carried_forward_by_its_laws():
    evidence = evidence_of()
    assert not needs_nearer_fit(evidence)
    assert extrapolate(evidence).terms.variance.value == pytest.approx(0.1)
    assert all_rows_of(evidence).forecast(4000).error == pytest.approx(1.025)


def test_a_rise_is_variance_and_is_measured_nearer_until_it_ends():
    risen = full_fit(800, 9)
    assert needs_nearer_fit(evidence_of(risen))
    unsettled = extrapolate(evidence_of(risen))
    assert (unsettled.is_settled, unsettled.limit) == (False, ForecastLimit.IRREGULAR_CURVE)
    assert (unsettled.terms.bias2.value, unsettled.terms.variance.value) == pytest.approx((1, 8))

    assert needs_nearer_fit(evidence_of(risen, full_fit(950, 4)))
    nearest = evidence_of(risen, full_fit(950, 4), full_fit(990, 3))
    assert not needs_nearer_fit(nearest)
    assert extrapolate(nearest).is_settled
    assert extrapolate(nearest).terms.total.value == pytest.approx(3)


def test_failed_fits_leave_the_rest_of_the_curve_in_use():
    failed = LearningPoint(math.nan, NOT_SPLIT, NOT_SPLIT, NOT_SPLIT)
    untested = np.full(1000, np.nan)
    assert extrapolate(evidence_of(failed, loss_by_row=untested)).terms.total.value == pytest.approx(1.1)
    nothing = evidence_of(failed, curve=(), loss_by_row=untested)
    assert math.isnan(extrapolate(nothing).terms.total.value)
    assert not needs_nearer_fit(nothing)


def test_a_total_that_falls_faster_than_the_variance_leaves_some_noise():
    curve = tuple(point(size, 0.5, 1) for size in (100, 200, 400))
    assert extrapolate(evidence_of(full_fit(800, 0.9), curve=curve)).terms.bias2.value > 0.2


# Time


def lagged_series(memory, rows=240, lags=5):
    series = signal.lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=rows + lags))
    windows = np.lib.stride_tricks.sliding_window_view(series, lags + 1)
    return windows[:, :-1], windows[:, -1]


@pytest.mark.parametrize("split", [{"time": np.arange(240)}, {"cv": TimeSeriesSplit(5)}])
def test_a_time_series_with_lags_gets_its_measured_error_and_no_forecast(split):
    result = bvdesk.diagnose(KNeighborsRegressor(), *lagged_series(0.98), **split, **QUICK)
    all_rows = result.diagnosis.all_rows
    assert all_rows.limit is ForecastLimit.TIME
    assert np.isnan(all_rows.forecast(480)).all()
    assert all_rows.error.value == pytest.approx(np.nanmean(all_rows.loss_by_row))


# Standard errors


def relative_se(**changes):
    total = extrapolate(evidence_of(**changes)).terms.total
    return total.se / total.value


def test_heavy_tails_few_groups_and_drift_each_widen_the_standard_error():
    random = np.random.default_rng(0)
    assert relative_se() < 0.08
    assert relative_se(loss_by_row=random.standard_t(3, 1000) ** 2) > 0.2
    assert relative_se(groups=np.arange(1000) // 100) > 0.2
    in_time = {"split": SplitKind.TIME, "test_blocks": tuple(np.split(np.arange(500, 1000), 5))}
    shocks = random.normal(size=1000)
    assert relative_se(target=shocks.cumsum(), **in_time) > 1.5 * relative_se(target=shocks, **in_time)


def test_there_is_no_forecast_where_a_few_rows_hold_nearly_all_the_error():
    inputs, mean = make_friedman1(200, random_state=0)
    y = mean + np.random.default_rng(0).standard_cauchy(200) * 5
    assert bvdesk.diagnose(Ridge(), inputs, y, **QUICK).diagnosis.all_rows.limit is ForecastLimit.HEAVY_TAILS


# Forecasts


def test_rows_for_an_error_undoes_the_forecast_as_far_as_that_reaches():
    all_rows = all_rows_of(evidence_of())
    assert all_rows.rows_for(1.0401) == math.ceil(100 / 0.0401)
    assert all_rows.rows_for(all_rows.forecast(3000).error) == 3000
    assert all_rows.rows_for(1.2501) == 400
    assert all_rows.rows_for(1.005) is None
    assert math.isfinite(all_rows.forecast(10_000).error)
    assert np.isnan(all_rows.forecast(10_001)).all()


def test_a_result_saved_without_a_rule_keeps_its_interval_and_its_reach():
    all_rows = replace(all_rows_of(evidence_of()), error=Estimate(1.1, 0.11), bias2_exponent=0, rule=ForecastRule())
    spread = math.hypot(0.1, 0.02 * math.log2(100) + 0.3 * math.log(1.1 / 1.001))
    assert all_rows.forecast(100_000) == pytest.approx(1.001 * np.exp(1.2816 * spread * np.array([0, -1, 1])))


@pytest.mark.parametrize("alpha", [30, 100])
def test_a_steeply_falling_bias_stops_at_the_noise(alpha):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(200, 3))
    noise = 0.3 * random.normal(size=200)
    found = bvdesk.diagnose(
        Ridge(alpha), inputs, inputs[:, 0] + noise, max_fits=20, remedy_seconds=0, workers=1
    ).diagnosis
    for rows in (400, 2000):
        shrinkage = alpha / (rows + alpha)
        assert found.forecast(rows).error == pytest.approx(noise.var() + shrinkage**2, rel=0.15)
    assert found.rows_for(noise.var() / 2) is None
    assert found.error < found.forecast(20).error < 2 * (noise.var() + (alpha / (20 + alpha)) ** 2)


def test_a_score_is_forecast_in_its_own_units():
    inputs, y = linear_table(6000, 30)
    labels = y > 0
    model = LogisticRegression()
    score = bvdesk.diagnose(model, inputs[:150], labels[:150], scoring="roc_auc", **QUICK).diagnosis.score
    truth = roc_auc_score(labels[1000:], model.fit(inputs[:600], labels[:600]).decision_function(inputs[1000:]))
    forecast = score.forecast(600)
    assert forecast.low < truth < forecast.high
    assert abs(forecast[0] - truth) < abs(score.value - truth)
    assert np.isnan(score.forecast(1501)).all()


def test_a_falling_error_is_not_put_below_the_training_error():
    inputs, y = linear_table(200, 2)
    all_rows = bvdesk.diagnose(KNeighborsRegressor(70), inputs, y, cv=5, **QUICK).diagnosis.all_rows
    assert np.nanmean(all_rows.loss_by_row) > all_rows.error.value == pytest.approx(all_rows.train_error.value)


def test_the_ups_and_downs_of_a_rounding_error_are_not_measured_nearer():
    curve = tuple(point(size, 1e-30, 1e-30) for size in (100, 200, 400))
    assert not needs_nearer_fit(evidence_of(full_fit(800, 1e-28), curve=curve))

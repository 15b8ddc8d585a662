"""The forecast and the remedies, against what fresh rows show. All tables are model-made."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.diagnosis.remedies import budget
from bvdesk.diagnosis.results import trials_of
from bvdesk.diagnosis.rounds import extension
from tests.making import study
from tests.tables.conftest import CASES

FIVE = {"replicates": 5}
SPLIT = FIVE | {"remedy_seconds": 0}


def true_error(model, inputs, y, rows):
    with threadpool_limits(1):
        return np.mean((model.fit(inputs[:rows], y[:rows]).predict(inputs[-3000:]) - y[-3000:]) ** 2)


def test_a_linear_model_on_all_the_rows_follows_theory():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(1500, 30))
    y = inputs.sum(axis=1) + random.normal(size=1500)
    found = bvdesk.diagnose(LinearRegression(), inputs, y, replicates=10, remedy_seconds=0).diagnosis
    assert found.rows == 1500
    assert found.variance == pytest.approx(31 / (1500 - 32), rel=0.3)
    assert found.error == pytest.approx(1 + 31 / 1468, abs=2 * found.error_se)
    assert found.forecast(1500).error == pytest.approx(found.error)
    assert found.forecast(3000).low < 1 + 31 / 2968 < found.forecast(3000).high
    with pytest.raises(bvdesk.InputError, match="rows"):
        found.forecast(0)


def test_more_rows_are_foreseen_to_help_a_kernel_model_as_much_as_they_do():
    inputs, y = make_friedman1(8000, noise=0.5, random_state=0)
    model = make_pipeline(StandardScaler(), SVR(C=10))
    found = bvdesk.diagnose(model, inputs[:500], y[:500], **SPLIT).diagnosis
    starts = range(0, 5000, 1000)
    doubled, now = (sum(true_error(model, inputs[at:], y[at:], rows) for at in starts) for rows in (1000, 500))
    truly_left = doubled / now
    assert truly_left < 0.8
    assert found.forecast(1000).error / found.error == pytest.approx(truly_left, abs=0.1)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_too_much_penalty_is_mended_by_less_and_the_remedy_is_a_model(seed):
    random = np.random.default_rng(0)
    faint = random.normal(size=(4000, 6))
    spectra, y = 100 * random.normal(size=(4000, 1)) + faint, faint[:, 0] - faint[:, 1] + random.normal(0, 0.2, 4000)
    model = make_pipeline(StandardScaler(), Ridge(alpha=1))
    result = bvdesk.diagnose(model, spectra[:200], y[:200], seed=seed, **FIVE)
    found, before = result.diagnosis, true_error(model, spectra, y, 200)
    by_name = {remedy.name: remedy for remedy in found.remedies}
    assert [remedy.gain for remedy in found.remedies] == sorted((each.gain for each in found.remedies), reverse=True)
    assert (
        by_name["less regularisation (alpha = 0.001)"].advised,
        by_name["more regularisation (alpha = 10)"].advised,
    ) == (True, False)
    best = found.remedies[0]
    assert 1 - true_error(best.estimator, spectra, y, 200) / before == pytest.approx(best.gain, abs=0.05)
    assert (found.finding, f"Try {best.name}" in result.verdict) == ("high-bias", True)
    assert model[-1].alpha == 1


def test_scaling_is_advised_where_units_differ_and_every_remedy_takes_the_users_frame():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": random.random(200), "loud": 1000 * random.random(200), "kind": random.choice(["a", "b"], 200)}
    )
    y = np.sin(6 * table.x) + random.normal(0, 0.1, 200)
    features = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    found = bvdesk.diagnose(make_pipeline(features, KNeighborsRegressor()), table, y, **FIVE).diagnosis
    assert {remedy.name: remedy.advised for remedy in found.remedies}["scaling the inputs"]
    assert found.untried == ()
    with threadpool_limits(1):
        assert all(remedy.estimator.fit(table, y).predict(table).shape == (200,) for remedy in found.remedies)


def test_an_optimal_classifier_is_near_the_floor_and_nothing_helps():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2000, 4))
    y = inputs @ [1, -1, 0.5, 0] + random.logistic(size=2000) > 0
    result = bvdesk.diagnose(LogisticRegression(), inputs, y, **FIVE)
    assert (result.study.options.loss, result.diagnosis.finding) == ("brier", "near-floor")
    assert result.diagnosis.remedies and not any(remedy.advised for remedy in result.diagnosis.remedies)
    by_labels = bvdesk.diagnose(LogisticRegression(), inputs, y, loss="zero-one", **SPLIT).diagnosis
    assert by_labels.finding == "near-floor"
    assert by_labels.floor == pytest.approx(by_labels.error, rel=0.05)


def test_a_signal_that_the_error_rate_cannot_see_is_found():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(1000, 5))
    y = inputs[:, 0] + random.logistic(size=1000) > 1.8
    found = bvdesk.diagnose(HistGradientBoostingClassifier(max_iter=20), inputs, y, **SPLIT).diagnosis
    assert found.finding not in ("no-signal", "unsure")
    assert found.auc > 0.6
    assert found.error_rate > 0.95 * y.mean()


def test_a_sweeps_best_value_is_the_best_with_all_the_rows():
    random = np.random.default_rng(1)
    inputs = random.uniform(size=(4000, 2))
    y = np.sin(9 * inputs[:, 0]) + np.sin(9 * inputs[:, 1]) + random.normal(0, 0.5, 4000)
    neighbours = [3, 15]
    result = bvdesk.diagnose(
        KNeighborsRegressor(), inputs[:300], y[:300], {"n_neighbors": neighbours}, replicates=10, advice=False
    )
    truth = [true_error(KNeighborsRegressor(k), inputs, y, 300) for k in neighbours]
    assert result.best(0) == np.argmin(truth) == result.table["error"].argmin() != result.table["total"].argmin()


def test_random_walks_are_scored_as_forward_validation_would_and_copies_give_no_signal():
    def run(name, **settings):
        table = {"kind": "table", "file": CASES / name, "target": "y", **settings}
        return bvdesk.run(study({"kind": "knn", "k": 1}, table, **SPLIT)).diagnosis

    forward, shuffled = run("drift.csv", advice=False), run("drift.csv", time="", advice=False)
    assert (forward.split, forward.checks[0].code, forward.checks[0].column) == ("time", "time-order", "date")
    assert forward.error > 3 * shuffled.error
    assert run("copies.csv").finding == run("copies_once.csv").finding == "no-signal"


def test_new_people_are_what_a_panel_is_tested_on():
    random, people = np.random.default_rng(0), np.arange(100).repeat(7)
    table = pd.DataFrame({"person": people, "height": random.normal(size=100)[people], "x": random.normal(size=700)})
    y = random.normal(size=100)[people] + random.normal(0, 0.3, 700)
    grouped, mixed = (
        bvdesk.diagnose(DecisionTreeRegressor(), table, y, groups=each, advice=False, **FIVE).diagnosis
        for each in (None, "")
    )
    assert (grouped.split, mixed.split) == ("groups", "random")
    assert grouped.error > 1.5 * mixed.error


def test_a_leak_and_a_dominant_row_lead_the_verdict():
    random = np.random.default_rng(0)
    table, y = pd.DataFrame(random.normal(size=(200, 2)), columns=["x", "hint"]), random.normal(size=200)
    leaking = bvdesk.diagnose(Ridge(), table.assign(hint=np.r_[y[:196], 0, 0, 0, 0]), y, **SPLIT)
    assert ("leak", "hint") in [(check.code, check.column) for check in leaking.diagnosis.checks]
    assert '"hint" alone gives the target away' in leaking.verdict
    (check,) = bvdesk.diagnose(Ridge(), table, np.r_[y[:17], 90, y[18:]], advice=False, **FIVE).diagnosis.checks
    assert (check.code, check.text[:12]) == ("dominant-rows", "Row 17 holds")


def test_without_advice_there_is_only_the_split_and_without_time_the_remedies_are_named():
    inputs, y = make_friedman1(200, noise=1, random_state=0)
    alone, hurried = (
        bvdesk.diagnose(DecisionTreeRegressor(), inputs, y, **each) for each in (FIVE | {"advice": False}, SPLIT)
    )
    assert (alone.diagnosis.error, alone.diagnosis.remedies) == (hurried.diagnosis.error, ())
    assert np.isnan(alone.diagnosis.floor)
    with pytest.raises(bvdesk.InputError, match="advice=False"):
        alone.diagnosis.forecast(400)
    assert "a random forest" in hurried.diagnosis.untried
    assert "for want of time" in hurried.verdict


def test_a_dear_remedy_does_not_crowd_out_the_cheap_ones(monkeypatch):
    def foreseen(_fitter, proposals, *_):
        return [1e6 if "forest" in each.name else 0.001 for each in proposals]

    monkeypatch.setattr(budget, "_estimate_fit_seconds", foreseen)
    monkeypatch.setattr(extension, "ENOUGH_TEST_ROWS", 40)  # so that one round serves
    X = np.random.default_rng(0).normal(size=(200, 2))
    trials = trials_of(bvdesk.diagnose(DecisionTreeRegressor(), X, X[:, 0] + X[:, 1], replicates=5))
    assert trials.out_of_time == ("a random forest",)
    assert "bagging 10 copies" in [remedy.name for remedy in trials.remedies]


def test_compiling_in_a_first_fit_does_not_cost_a_remedy_its_trial(monkeypatch):
    timed, fit = set(), budget._Fitter.__call__

    def slow_the_first_time(fitter, task):
        is_first = task.learner not in timed and task.rows is not None
        timed.add(task.learner)
        return fit(fitter, task)._replace(seconds=100 if is_first else 0.001)

    monkeypatch.setattr(budget._Fitter, "__call__", slow_the_first_time)
    monkeypatch.setattr(extension, "ENOUGH_TEST_ROWS", 40)
    X = np.random.default_rng(0).normal(size=(200, 2))
    diagnosis = bvdesk.diagnose(DecisionTreeRegressor(), X, X[:, 0] + X[:, 1], replicates=5, workers=1).diagnosis
    assert diagnosis.untried == ()
    assert "a random forest" in [remedy.name for remedy in diagnosis.remedies]

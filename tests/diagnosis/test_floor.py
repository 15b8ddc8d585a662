"""The baseline, the floor, and the errors under other splits."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import bvdesk
from bvdesk.diagnosis.remedies import selection
from bvdesk.diagnosis.remedies.proposal import Proposal
from bvdesk.diagnosis.results import diagnosis_of

QUICK = {"advice": False, "replicates": 5, "workers": 1}


def smooth(n_rows, seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(n_rows, 2))
    return inputs, 2 * np.sin(2 * inputs[:, 0]) + inputs[:, 1] + random.normal(size=n_rows)


def test_the_floor_is_an_error_that_an_offered_model_reaches():
    inputs, y = smooth(500, seed=0)
    found = bvdesk.diagnose(DecisionTreeRegressor(), inputs, y, remedy_seconds=0, replicates=10).diagnosis
    (remedy,) = (remedy for remedy in found.remedies if remedy.name == found.floor_model)
    new_inputs, new_y = smooth(5000, seed=1)
    reached = np.mean((remedy.estimator.fit(inputs, y).predict(new_inputs) - new_y) ** 2)
    assert found.floor == pytest.approx(remedy.error)
    assert found.floor == pytest.approx(reached, rel=0.2)
    assert 0.8 < found.floor < 1.3  # the noise is 1
    assert found.finding == "high-variance"


def test_a_worse_value_of_a_sweep_is_told_the_best_one():
    sweep = {"n_neighbors": [1, 10]}
    result = bvdesk.diagnose(KNeighborsRegressor(), *smooth(200, seed=0), sweep, remedy_seconds=0, replicates=5)
    (remedy,) = diagnosis_of(result, 0, 0).remedies
    assert remedy.advised
    assert remedy.estimator.n_neighbors == 10
    assert remedy.gain == pytest.approx(1 - result.table["error"][1] / result.table["error"][0])


@pytest.mark.parametrize(
    ("loss", "of_best_constant"), [("squared", np.var), ("absolute", lambda y: np.abs(y - np.median(y)).mean())]
)
def test_the_baseline_is_the_error_of_the_best_constant(loss, of_best_constant):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(400, 3))
    y = np.exp(inputs[:, 0])
    found = bvdesk.diagnose(Ridge(), inputs, y, loss=loss, **QUICK).diagnosis
    assert found.baseline == pytest.approx(of_best_constant(y), rel=0.02)


def test_in_time_the_baseline_is_the_last_known_value():
    random = np.random.default_rng(0)
    walk = random.normal(size=400).cumsum()
    order = random.permutation(400)
    found = bvdesk.diagnose(Ridge(), random.normal(size=(400, 3)), walk[order], time=order, **QUICK).diagnosis
    assert found.baseline == pytest.approx(np.mean(np.diff(walk)[-200:] ** 2))


def test_classes_that_persist_have_the_last_one_as_their_baseline():
    random = np.random.default_rng(0)
    state = np.arange(400) // 20 % 2
    arguments = {"time": np.arange(400), **QUICK}
    found = bvdesk.diagnose(DecisionTreeClassifier(), random.normal(size=(400, 3)), state, **arguments).diagnosis
    assert (found.baseline, found.comparison.last_value_error_rate) == pytest.approx((0.05, 0.05))


def test_new_subjects_have_no_last_known_value():
    random = np.random.default_rng(0)
    subject, time = np.divmod(np.arange(600), 20)
    y = random.normal(size=30)[subject] + 0.1 * random.normal(size=600)
    found = bvdesk.diagnose(Ridge(), random.normal(size=(600, 3)), y, groups=subject, time=time, **QUICK).diagnosis
    assert found.baseline > 0.5 * y.var()


def test_a_steep_curve_does_not_drag_the_floor_below_the_noise():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(200, 120))
    noise = 0.3 * random.normal(size=200)
    found = bvdesk.diagnose(LinearRegression(), inputs, inputs[:, 0] + noise, max_fits=12, workers=1).diagnosis
    assert found.floor == pytest.approx(noise.var(), rel=0.2)


def test_another_split_is_reported_only_if_it_changes_the_error():
    random = np.random.default_rng(0)
    subject = np.arange(400) // 10
    inputs = random.normal(size=(40, 3))[subject] + 0.01 * random.normal(size=(400, 3))
    noise = 0.3 * random.normal(size=400)

    def diagnose(model, y):
        return bvdesk.diagnose(model, inputs, y, groups=subject, **QUICK).diagnosis

    memorising = diagnose(KNeighborsRegressor(3), random.normal(size=40)[subject] + noise)
    (other,) = memorising.other_splits
    assert other.name == "random"
    assert other.error == pytest.approx(0.09 * (1 + 1 / 3), rel=0.3)
    assert memorising.error > 5 * other.error
    assert diagnose(LinearRegression(), inputs[:, 0] + noise).other_splits == ()


def test_the_bootstrap_on_one_split_gives_what_decompose_does():
    inputs, y = load_diabetes(return_X_y=True)
    train, test = np.arange(221), np.arange(221, 442)
    random = np.random.default_rng(0)
    resamples = [random.choice(train, len(train)) for _ in range(400)]
    predictions = [LinearRegression().fit(inputs[rows], y[rows]).predict(inputs[test]) for rows in resamples]
    expected = bvdesk.decompose(predictions, y[test])
    arguments = {"cv": [(train, test)], "resampling": "bootstrap", "replicates": 100, "advice": False, "workers": 1}
    found = bvdesk.diagnose(LinearRegression(), inputs, y, **arguments).diagnosis
    assert found.variance == pytest.approx(expected.variance, rel=0.15)
    assert found.error == pytest.approx(expected.total, rel=0.02)


class Broken(RegressorMixin, BaseEstimator):
    def __sklearn_clone__(self):
        raise KeyError("nothing expects this")


def test_the_result_outlasts_a_remedy_that_breaks(monkeypatch):
    def propose(model, *others):
        return [Proposal("a broken model", model.with_estimator("broken", Broken()), cost=1)]

    monkeypatch.setattr(selection, "propose", propose)
    found = bvdesk.diagnose(Ridge(), *smooth(60, seed=0), replicates=5, workers=1).diagnosis
    assert found.trials.failed == ("a broken model",)


def test_a_nearly_exact_model_on_a_large_table_gets_a_result():
    inputs = np.random.default_rng(0).normal(size=(50_000, 2))
    found = bvdesk.diagnose(DecisionTreeClassifier(), inputs, inputs[:, 0] > 0, remedy_seconds=1).diagnosis
    assert found.error < 1e-3

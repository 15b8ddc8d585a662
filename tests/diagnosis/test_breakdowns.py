"""The tables of a diagnosis, under weights and under a scorer that decides."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_poisson_deviance
from sklearn.naive_bayes import GaussianNB

import bvdesk

QUICK = {"replicates": 5, "advice": False, "workers": 1}
ZERO = DummyRegressor(strategy="constant", constant=0)


@pytest.fixture(scope="module")
def weighted():
    """A model that always says 0, so that each row's error is known. The heavy rows have the small errors."""
    random = np.random.default_rng(0)
    side = np.arange(100) % 2
    y = (1 + side) * random.uniform(1, 2, 100)
    weights = np.where(side, 1, 50) * random.uniform(0.5, 2, 100)
    weights[y.argmax()] = 0
    inputs = np.c_[side, random.normal(size=100)]
    return bvdesk.diagnose(ZERO, inputs, y, sample_weight=weights, loss="absolute", **QUICK), side, y, weights


def test_a_segment_has_the_weighted_mean_of_its_errors(weighted):
    result, side, y, weights = weighted
    expected = [np.average(y[side == value], weights=weights[side == value]) for value in (0, 1)]
    segments = result.segments("column 1")
    assert segments["total"] == pytest.approx(expected)
    assert segments["total_se"] == pytest.approx(np.array([1, 2]) / 12**0.5 / 50**0.5, rel=0.3)


def test_the_worst_rows_are_those_with_the_largest_errors_that_count(weighted):
    result, _, y, _ = weighted
    worst = result.worst_rows(3)
    assert worst["row"].tolist() == np.argsort(-y)[1:4].tolist()
    assert worst["total"] == pytest.approx(y[worst["row"]])


def test_the_training_error_is_weighted(weighted):
    result, _, y, weights = weighted
    expected = mean_absolute_error(y, 0 * y, sample_weight=weights)
    assert result.table["train_error"][0] == pytest.approx(expected, rel=0.03)


def test_a_linear_model_has_a_finite_poisson_deviance_though_it_predicts_below_0():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(200, 1))
    counts = random.poisson(np.exp(inputs[:, 0]))
    assert LinearRegression().fit(inputs, counts).predict(inputs).min() < 0
    result = bvdesk.diagnose(LinearRegression(), inputs, counts, loss="poisson", **QUICK)
    assert 1 < result.diagnosis.error < mean_poisson_deviance(counts, np.full(200, counts.mean()))
    with pytest.raises(bvdesk.InputError, match=r'"poisson" does not suit "y", which has negative values, down to -1'):
        bvdesk.diagnose(LinearRegression(), inputs, counts - 1, loss="poisson", **QUICK)


def test_the_leaderboard_follows_the_scorer_that_decides():
    random = np.random.default_rng(0)
    signal = random.normal(size=300)
    labels = signal + 2 * random.logistic(size=300) > 0
    copies = signal[:, None] + random.normal(0, 0.01, (300, 30))
    models = {"constant": DummyClassifier(), "overconfident": GaussianNB()}
    board = bvdesk.diagnose(models, copies, labels, scoring="roc_auc", **QUICK).leaderboard
    assert board["model"].tolist() == ["overconfident", "constant"]
    assert board["error"][0] > board["error"][1]
    assert board["behind"] == pytest.approx([0, board["roc_auc"][0] - 0.5])


def test_the_weighted_error_is_a_mean_over_the_rows_that_are_tested():
    random = np.random.default_rng(0)
    y = random.uniform(1, 2, 100)
    rising = np.arange(100.0) ** 2
    late = np.arange(75, 100)
    arguments = {"sample_weight": rising, "cv": [(np.arange(75), late)], "loss": "absolute"}
    result = bvdesk.diagnose(ZERO, random.normal(size=(100, 3)), y, **arguments, **QUICK)
    assert result.diagnosis.error == pytest.approx(np.average(y[late], weights=rising[late]), rel=0.01)


def test_the_number_of_targets_outlasts_the_rows(tmp_path):
    inputs = np.random.default_rng(0).normal(size=(60, 3))
    bvdesk.diagnose(DummyRegressor(), inputs, inputs[:, :2] ** 2, **QUICK).save(tmp_path / "two.bvd", rows=False)
    assert "its 2 targets" in bvdesk.load(tmp_path / "two.bvd").verdict

"""The remedies that are proposed: each is valid, can matter, and leaves the objective alone."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy.stats import loguniform
from sklearn import ensemble, linear_model
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.metrics import brier_score_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from bvdesk.core.samples import Points, Sample
from bvdesk.diagnosis.remedies.proposal import BAGGING, FOREST, LOG_TARGET
from bvdesk.engine.study.study import Study
from bvdesk.learners import build_learner
from bvdesk.learners.builtin.log_target import LogTarget
from tests.diagnosis.proposing import LINEAR, PRICES, RANDOM, ROWS, X, proposals_in, proposed, study_of


def other_values(model, parameter, **arguments):
    """List the values that the proposals give a parameter, in place of the one that it has."""
    names = [name for name in proposed(model, **arguments) if f"{parameter} = " in name]
    return sorted(float(name.rpartition(" = ")[2].rstrip(")")) for name in names)


def builtin_study(learner, y=LINEAR, **settings):
    table = study_of(linear_model.Ridge(), y).series[0].dataset
    return Study.parse({"dataset": table, "learner": learner, **settings})


def test_a_search_is_widened_and_what_it_overrides_is_left_alone():
    model = GridSearchCV(make_pipeline(PCA(3), linear_model.Ridge()), {"ridge__alpha": np.array([1e4, 1e5])}, cv=3)
    estimators = proposed(model)
    assert not other_values(model, "alpha")
    assert other_values(model, "n_components") == [2, 6]
    wider = estimators["a wider search (alpha from 10 to 1e+08)"].fit(X[:ROWS], X[:ROWS] @ np.ones(6))
    assert wider.best_params_["ridge__alpha"] == 10
    assert BAGGING not in estimators
    assert len(model.param_grid["ridge__alpha"]) == 2


def test_a_search_over_distributions_or_whole_steps_overrides_them_too():
    assert not other_values(RandomizedSearchCV(linear_model.Ridge(), {"alpha": loguniform(1, 9)}), "alpha")
    steps = GridSearchCV(make_pipeline(linear_model.Ridge()), [{"ridge": [linear_model.Lasso(), SVR()]}])
    assert not other_values(steps, "alpha")


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), PCA(5), KNeighborsRegressor(30)),
        make_pipeline(SelectKBest(f_regression, k=4), linear_model.Ridge()),
        DecisionTreeRegressor(max_depth=50, max_leaf_nodes=500, random_state=0),
        DecisionTreeRegressor(max_depth=2, max_leaf_nodes=8, random_state=0),
        SVR(kernel="linear", gamma=0.1, C=0.001),
        ensemble.VotingRegressor([("a", linear_model.Ridge(10)), ("b", linear_model.Ridge(50))]),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.filterwarnings("error")
def test_every_change_of_a_parameter_can_be_fitted_and_changes_the_predictions(model):
    def predict(estimator):
        return estimator.fit(X[:160], LINEAR[:160]).predict(X[-100:])

    changed = [estimator for name, estimator in proposed(model).items() if " = " in name and "leaf =" not in name]
    assert changed
    original = predict(model)
    assert not any(np.allclose(predict(estimator), original) for estimator in changed)


def test_a_share_of_the_variance_stays_below_1():
    assert other_values(make_pipeline(PCA(0.9), SVR()), "n_components") == [0.45, 0.95, 0.98]


def test_the_quantile_is_kept_and_no_forest_is_set_against_it():
    boosting = ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.9)
    upper = {"loss": "quantile", "quantile": 0.9}
    assert not other_values(boosting, "alpha", **upper)
    assert not other_values(boosting, "alpha", sweep={"alpha": [0.8, 0.9]}, **upper)
    assert FOREST not in proposed(boosting, **upper)
    assert FOREST not in proposals_in(builtin_study({"kind": "tree"}, **upper))


@pytest.mark.parametrize(
    ("values", "best", "beyond"),
    [([2, 4, 8], 0, [1]), ([2, 4, 8], 1, []), ([1, 2, 3], 2, [4, 10]), ([2, 4, None], 1, []), ([2, 4, None], 2, [])],
)
def test_a_sweep_is_extended_only_beyond_the_edge_where_its_best_lies(values, best, beyond):
    assert other_values(DecisionTreeRegressor(), "max_depth", sweep={"max_depth": values}, case=best) == beyond


def test_the_sweep_of_a_builtin_learner_is_extended_likewise():
    study = builtin_study({"kind": "ridge"}, sweep={"parameter": "alpha", "values": [1, 10, 100]})
    beyond = [
        [each.learner.alpha for each in proposals_in(study, case).values() if each.learner.kind == "ridge"]
        for case in range(3)
    ]
    assert beyond == [[0.1, 0.001], [], [1000, 100_000]]


@pytest.mark.parametrize(
    ("model", "parameter", "longer"),
    [
        (MLPRegressor(max_iter=5), "max_iter", [20]),
        (ensemble.HistGradientBoostingRegressor(max_iter=10), "max_iter", [40]),
        (linear_model.SGDRegressor(max_iter=2), "max_iter", [8]),
        (linear_model.Lasso(), "max_iter", []),
        (ensemble.RandomForestRegressor(5), "n_estimators", [20]),
        (ensemble.RandomForestRegressor(300), "n_estimators", []),
    ],
)
def test_more_training_is_proposed_where_it_can_matter(model, parameter, longer):
    assert other_values(model, parameter) == longer


def test_logarithms_restore_the_mean_only_for_a_loss_that_asks_for_it():
    def predict(loss):
        estimator = proposed(linear_model.LinearRegression(), PRICES, loss=loss)[LOG_TARGET]
        return estimator.fit(X, PRICES).predict(X)

    medians = np.exp(3 + X[:, 0])
    means = medians * np.exp(0.7**2 / 2)
    assert np.median(predict("absolute") / medians) == pytest.approx(1, abs=0.1)
    assert np.median(predict("squared") / means) == pytest.approx(1, abs=0.1)
    straight = linear_model.LinearRegression().fit(X, PRICES).predict(X)
    assert mean_squared_error(means, predict("squared")) < mean_squared_error(means, straight) / 2


def test_logarithms_are_not_proposed_where_they_cannot_help():
    assert LOG_TARGET not in proposed(linear_model.Ridge(), PRICES - 50)
    assert LOG_TARGET not in proposed(linear_model.Ridge(), LINEAR + 100)
    assert LOG_TARGET not in proposed(linear_model.GammaRegressor(), PRICES)
    assert LOG_TARGET not in proposed(linear_model.Ridge(), PRICES, loss="quantile", quantile=0.9)


def test_a_builtin_learner_on_logarithms_predicts_as_scikit_learn_does():
    study = builtin_study({"kind": "ridge", "alpha": 1e-9}, PRICES)
    domain = study.series[0].dataset.domain
    sample = Sample(Points(X[:ROWS]), PRICES[:ROWS, None], domain)
    fit = proposals_in(study)[LOG_TARGET].learner.fit(sample, Points(X[-5:]), RANDOM)

    line = linear_model.LinearRegression().fit(X[:ROWS], np.log(PRICES[:ROWS]))
    scale = PRICES[:ROWS].mean() / np.exp(line.predict(X[:ROWS])).mean()
    assert fit.values[:, 0] == pytest.approx(scale * np.exp(line.predict(X[-5:])))
    with pytest.raises(ValueError, match="needs targets above -1"):
        negative = Sample(sample.inputs, -sample.targets, domain)
        LogTarget(learner=build_learner({"kind": "ridge"}, domain)).fit(negative, sample.inputs, RANDOM)


def test_calibration_mends_overconfidence():
    copies, labels = np.repeat(X[:, :1], 10, axis=1), LINEAR > 0

    def brier(estimator):
        probabilities = estimator.fit(copies[:ROWS], labels[:ROWS]).predict_proba(copies[ROWS:])
        return brier_score_loss(labels[ROWS:], probabilities[:, 1])

    name = "calibrating the probabilities"
    assert brier(proposed(GaussianNB(), labels, copies)[name]) < 0.9 * brier(GaussianNB())
    assert name not in proposed(GaussianNB(), labels, scoring="roc_auc")
    assert name not in proposed(GaussianNB(), labels, loss="zero-one")


@pytest.mark.parametrize(("model", "y"), [(linear_model.Ridge(), PRICES), (GaussianNB(), LINEAR > 0)])
def test_the_cost_is_the_number_of_fits_of_the_users_model(model, y):
    for proposal in proposals_in(study_of(model, y, 9 * X)).values():
        with mock.patch.object(type(model), "fit", autospec=True, side_effect=type(model).fit) as fit:
            proposal.learner.make_estimator().fit(X[:ROWS], y[:ROWS])
        assert fit.call_count == proposal.cost, proposal.name


def test_no_remedy_reads_a_column_that_the_model_drops():
    table = pd.DataFrame({"x": X[:, 0], "z": X[:, 1], "later": PRICES + X[:, 2]})
    model = make_pipeline(make_column_transformer(("passthrough", ["x", "z"])), linear_model.Ridge())
    estimators = proposed(model, PRICES, table)
    assert {FOREST, BAGGING, LOG_TARGET} <= set(estimators)
    for estimator in estimators.values():
        estimator.fit(table[:50], PRICES[:50])
        assert estimator.predict(table[:9]) == pytest.approx(estimator.predict(table[:9].assign(later=0.0)))


class Uncopyable(RegressorMixin, BaseEstimator):
    """A model whose parameters are not what their names suggest, and cannot be set."""

    def __init__(self, alpha=1.0, max_depth="deep", param_grid=7):
        self.alpha = alpha
        self.max_depth = max_depth
        self.param_grid = param_grid

    def set_params(self, **parameters):
        raise RuntimeError("no")

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.zeros(len(X))


def test_an_odd_model_gets_the_remedies_that_can_be_made_of_it():
    assert list(proposed(Uncopyable())) == [FOREST, BAGGING]

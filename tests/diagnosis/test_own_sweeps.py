"""A sweep of a caller's model takes effect, is repeatable, and trains once where it runs over stages."""

import random
from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingRegressor,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.feature_selection import SelectKBest, mutual_info_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.learners.introspection import final_step

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
Y = X[:, 0] + RANDOM.normal(size=60) / 2
CV = KFold(2, shuffle=True, random_state=0)
BARE = {"cv": CV, "replicates": 2, "advice": False, "workers": 1}
COUNTS = [1, 3, 6]


def own_score(model, inputs, y):
    return model.score(inputs, y)


def check_staged_sweep(model, parameter, monkeypatch, inputs=X, y=Y, is_trained_once=True):
    """Check that a sweep gives the numbers of separate fits, to every scorer, and count the fits of its last step."""
    y = (y > 0).astype(int) if is_classifier(model) else y
    scoring = {"own": own_score} | ({"roc_auc": "roc_auc"} if is_classifier(model) else {})
    fitted_counts = []
    model_class = type(final_step(model))
    fit = model_class.fit

    def counting_fit(self, *args, **kwargs):
        fitted_counts.append(getattr(self, parameter.rpartition("__")[2]))
        return fit(self, *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(model_class, "fit", counting_fit)
        swept = bvdesk.diagnose(model, inputs, y, {parameter: COUNTS}, scoring=scoring, **BARE).table
    # A model that is not scikit-learn's is first probed at the first value, for what it may have learnt before.
    assert (COUNTS[1] not in fitted_counts) == is_trained_once
    for index, count in enumerate(COUNTS):
        alone = bvdesk.diagnose(clone(model).set_params(**{parameter: count}), inputs, y, scoring=scoring, **BARE).table
        for column in ("total", "variance", "train_error", "all_data_error", *scoring):
            assert swept[column][index] == pytest.approx(alone[column][0]), (column, count)
    assert len(set(swept["total"])) > 1


@pytest.mark.parametrize(
    ("model", "parameter"),
    [
        (GradientBoostingRegressor(subsample=0.7, max_depth=1), "n_estimators"),
        (GradientBoostingClassifier(max_depth=1), "n_estimators"),
        (HistGradientBoostingRegressor(min_samples_leaf=2, early_stopping=True, n_iter_no_change=2), "max_iter"),
        (make_pipeline(StandardScaler(), RandomForestRegressor()), "randomforestregressor__n_estimators"),
        (ExtraTreesClassifier(), "n_estimators"),
        (BaggingRegressor(max_features=2), "n_estimators"),
        (AdaBoostRegressor(), "n_estimators"),
        (AdaBoostClassifier(), "n_estimators"),
        (MLPRegressor(hidden_layer_sizes=4, batch_size=4, early_stopping=True, validation_fraction=0.3), "max_iter"),
        (make_pipeline(StandardScaler(), MLPClassifier(4, batch_size=4)), "mlpclassifier__max_iter"),
    ],
)
def test_a_sweep_over_stages_trains_once_and_gives_the_numbers_of_separate_fits(model, parameter, monkeypatch):
    check_staged_sweep(model, parameter, monkeypatch)


class Doubled(GradientBoostingRegressor):
    def predict(self, inputs):
        return 2 * super().predict(inputs)


def test_stages_that_are_not_the_models_predictions_are_not_used(monkeypatch):
    check_staged_sweep(Doubled(max_depth=1), "n_estimators", monkeypatch, is_trained_once=False)


class BuiltAtOnce:
    """Like most PyTorch models, it builds itself in `__init__`."""

    def __init__(self, depth=1):
        self.depth = depth
        self.shift = 0
        self.tree = DecisionTreeRegressor(max_depth=depth, random_state=0)

    def fit(self, inputs, y):
        self.tree.fit(inputs, y)
        return self

    def predict(self, inputs):
        return self.tree.predict(inputs) + self.shift


class BuiltEstimator(BuiltAtOnce, RegressorMixin, BaseEstimator):
    def __sklearn_is_fitted__(self):
        return True


def make_shifted():
    model = BuiltAtOnce()
    model.shift = 1
    return model


def tree_errors(depths, shift=0):
    def error(tree, inputs, y):
        return np.mean((tree.predict(inputs) + shift - y) ** 2)

    trees = [DecisionTreeRegressor(max_depth=depth, random_state=0) for depth in depths]
    return [cross_val_score(tree, X, Y, cv=CV, scoring=error).mean() for tree in trees]


@pytest.mark.parametrize(
    ("model", "parameter", "shift"),
    [
        (lambda: BuiltAtOnce(), "depth", 0),
        (lambda levels: BuiltAtOnce(levels), "levels", 0),
        (partial(BuiltAtOnce), "depth", 0),
        (BuiltAtOnce(), "depth", 0),
        (make_shifted, "depth", 1),
        (make_pipeline(BuiltEstimator()), "builtestimator__depth", 0),
    ],
)
def test_a_sweep_takes_effect_in_a_model_that_builds_itself_when_it_is_made(model, parameter, shift):
    table = bvdesk.diagnose(model, X, Y, {parameter: [1, 4]}, **BARE).table
    assert table["all_data_error"] == pytest.approx(tree_errors([1, 4], shift))


class DeepenedByFit(BuiltAtOnce):
    def fit(self, inputs, y, levels=1):
        self.tree.set_params(max_depth=levels)
        return super().fit(inputs, y)


def test_a_keyword_of_fit_can_be_swept():
    table = bvdesk.diagnose(DeepenedByFit(), X, Y, {"levels": [1, 4]}, **BARE).table
    assert table["all_data_error"] == pytest.approx(tree_errors([1, 4]))


class Forgetful(BuiltAtOnce):
    """It cannot be made again, since it does not keep all its arguments."""

    def __init__(self, depth, extra):
        super().__init__(depth + extra)


@pytest.mark.parametrize("parameter", ["depth", "extra"])
def test_a_sweep_that_could_have_no_effect_is_refused(parameter):
    with pytest.raises(bvdesk.InputError, match=f"no effect.*lambda {parameter}"):
        bvdesk.diagnose(lambda: Forgetful(1, 1), X, Y, {parameter: [1, 4]}, **BARE)


class GloballyRandom:
    """It draws from the global generators, both when it is made and when it is fitted."""

    def __init__(self):
        self.start = random.random()

    def fit(self, inputs, y):
        self.level = self.start + sum(np.random.rand() for _ in range(2000)) % 1  # noqa: NPY002
        return self

    def predict(self, inputs):
        return np.full(len(inputs), self.level)


def test_a_model_that_draws_from_the_global_generators_repeats_and_leaves_them_alone():
    def variance(**given):
        return bvdesk.diagnose(lambda: GloballyRandom(), X, Y, **BARE | given).table["variance"][0]

    state = np.random.get_state()[1:3]  # noqa: NPY002
    assert variance() == variance(workers=2) != variance(seed=1)
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002


def test_a_staged_sweep_costs_no_more_of_a_budget_than_one_value(monkeypatch):
    fitted_counts = []
    fit = GradientBoostingRegressor.fit

    def counting_fit(self, inputs, y):
        fitted_counts.append(self.n_estimators)
        return fit(self, inputs, y)

    monkeypatch.setattr(GradientBoostingRegressor, "fit", counting_fit)
    given = {"max_fits": 12, "advice": False, "workers": 1}
    swept = bvdesk.diagnose(GradientBoostingRegressor(), X, Y, {"n_estimators": COUNTS}, **given)
    assert len(fitted_counts) <= 12
    alone = bvdesk.diagnose(GradientBoostingRegressor(n_estimators=COUNTS[0]), X, Y, **given)
    assert swept.table["total"][0] == pytest.approx(alone.table["total"][0])


def test_the_callers_steps_splitters_and_grids_are_never_changed():
    scaler, splitter, tree = StandardScaler(), KFold(2, shuffle=True), DecisionTreeRegressor()
    bvdesk.diagnose(lambda step: make_pipeline(step, Ridge()), X, Y, {"step": [scaler]}, **BARE)
    bvdesk.diagnose(make_pipeline(Ridge()), X, Y, {"steps": [[("scale", scaler), ("tree", tree)]]}, **BARE)
    bvdesk.diagnose(lambda: GridSearchCV(make_pipeline(Ridge()), {"ridge": [tree]}, cv=splitter), X, Y, **BARE)
    assert not hasattr(scaler, "mean_")
    assert not hasattr(tree, "tree_")
    assert (splitter.random_state, tree.random_state) == (None, None)


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(make_pipeline(Ridge()), [{"ridge": [RandomForestRegressor(2)]}], cv=2),
        make_pipeline(SelectKBest(mutual_info_regression, k=1), Ridge()),
    ],
)
def test_randomness_that_no_parameter_of_the_model_seeds_repeats_too(model):
    state = np.random.get_state()[1:3]  # noqa: NPY002
    first, second = (bvdesk.diagnose(model, X > 0, Y, **BARE).table["variance"][0] for _ in range(2))
    assert first == second
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002

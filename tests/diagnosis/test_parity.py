"""Whatever `cross_val_score` takes, `diagnose` takes, and gives the same error."""

import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from sklearn.base import BaseEstimator, RegressorMixin, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    AdaBoostRegressor,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    StackingClassifier,
    VotingRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV, SGDClassifier
from sklearn.metrics import get_scorer, pairwise_distances
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import all_estimators, get_tags

import bvdesk

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(size=(91, 3))  # so that the folds differ in size
Y = 1 + 3 * X[:, 0] + X[:, 1] + RANDOM.uniform(size=91)
LABELS = (Y > 3.5).astype(int)
TWO_TARGETS = np.column_stack([Y, 5 * X[:, 2] + RANDOM.uniform(size=91)])
TWO_LABELS = (TWO_TARGETS > 3).astype(int)
WEIGHTS = 20 * RANDOM.uniform(size=91) ** 2
CV = KFold(2, shuffle=True, random_state=0)
MSE = "neg_mean_squared_error"


def diagnose(model, inputs=X, y=Y, **given):
    return bvdesk.diagnose(model, inputs, y, **{"cv": CV, "replicates": 2, "advice": False, "workers": 1} | given)


def their_score(model, inputs=X, y=Y, **given):
    with warnings.catch_warnings(action="ignore"):
        return cross_val_score(model, inputs, y, **{"cv": CV, "scoring": MSE, "error_score": "raise"} | given).mean()


def assert_same_error(model, inputs=X, y=Y, **given):
    table = diagnose(model, inputs, y, scoring=MSE, **given).table
    expected = their_score(model, inputs, y, **given)
    assert (table[MSE][0], -table["all_data_error"][0]) == pytest.approx((expected, expected))


def make_simple(name, estimator_class):
    """Make an estimator that is quick and repeatable. A meta-estimator gets simple parts."""
    part = LogisticRegression() if "Classifier" in name else Ridge()
    if name.startswith(("Voting", "Stacking")):
        tree = DecisionTreeClassifier if "Classifier" in name else DecisionTreeRegressor
        model = estimator_class([("linear", part), ("tree", tree(max_depth=2, random_state=0))])
    elif (
        name.startswith(("MultiOutput", "OneVs", "OutputCode", "SelfTraining"))
        or "Chain" in name
        or "Threshold" in name
    ):
        model = estimator_class(part)
    else:
        model = estimator_class()
    quick = {
        "random_state": 0,
        "n_estimators": 3,
        "cv": 2,
        "n_components": 1,
        "max_trials": 10,
        "max_subpopulation": 50,
    }
    quick |= {"Cs": 2, "thresholds": 5, "out_of_bounds": "clip"}
    if name.startswith(("Hist", "MLP")):
        quick["max_iter"] = 5
    return model.set_params(**{key: value for key, value in quick.items() if key in model.get_params()})


ESTIMATORS = dict(all_estimators(["regressor", "classifier"]))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_of_scikit_learn_has_the_error_that_cross_validation_gives(name):
    model = make_simple(name, ESTIMATORS[name])
    needs_two_targets = not get_tags(model).target_tags.single_output or "Chain" in name
    inputs = {"IsotonicRegression": X[:, 0], "CategoricalNB": (X > 0.5).astype(int)}.get(name, X)
    if not is_classifier(model):
        assert_same_error(model, inputs, TWO_TARGETS if needs_two_targets else Y)
        return
    y = TWO_LABELS if needs_two_targets else LABELS
    result = diagnose(model, inputs, y, scoring="accuracy")
    accuracy = their_score(model, inputs, y, scoring="accuracy")
    assert result.table["accuracy"][0] == pytest.approx(accuracy)
    if result.study.options.loss == "zero-one":
        assert result.table["all_data_error"][0] == pytest.approx(1 - accuracy)
    else:
        assert result.table["all_data_error"][0] == pytest.approx(-their_score(model, inputs, y, scoring=negated_brier))


def negated_brier(model, inputs, y):
    probabilities = model.predict_proba(inputs)
    if isinstance(probabilities, list):
        probabilities = np.column_stack([of_label[:, 1] for of_label in probabilities])
    return -np.mean(((probabilities[:, 1] if y.ndim == 1 else probabilities) - y) ** 2)


# The forms of X and y


class ColumnNetwork(RegressorMixin, BaseEstimator):
    """Like a PyTorch loss, it broadcasts a flat y against its column of outputs, and insists on float32."""

    def fit(self, inputs, y):
        assert y.dtype == np.float32
        design = np.column_stack([inputs, np.ones(len(inputs))])
        self.weights_ = np.linalg.lstsq(design, (y + np.zeros((len(y), 1))).mean(axis=1))[0]
        return self

    def predict(self, inputs):
        return (np.column_stack([inputs, np.ones(len(inputs))]) @ self.weights_)[:, None]


def test_the_model_gets_y_in_the_shape_and_type_that_it_was_given():
    assert_same_error(ColumnNetwork(), X, Y.astype(np.float32)[:, None])


def test_a_missing_target_changes_neither_the_form_of_y_nor_the_stratified_folds():
    column = np.append(Y, np.nan).astype(np.float32)[:, None]
    inputs = np.vstack([X, X[:1]])
    error = diagnose(ColumnNetwork(), inputs, column, cv=list(CV.split(X))).table["all_data_error"][0]
    assert error == pytest.approx(-their_score(ColumnNetwork(), X, column[:-1]))
    frame = diagnose(LogisticRegression(), inputs, np.append(np.sort(LABELS), np.nan), cv=2).study.datasets[0].frame
    assert [frame.target[fold.test].mean() for fold in frame.folds] == pytest.approx([LABELS.mean()] * 2, abs=0.03)


@pytest.mark.parametrize(("y", "positive"), [(LABELS.astype(bool), 0), (LABELS, False), (LABELS.astype(float), 0)])
def test_the_positive_class_is_any_label_that_is_equal_to_it(y, positive):
    table = diagnose(LogisticRegression(), X, y, scoring="recall", positive=positive).table
    assert table["recall"][0] == pytest.approx(their_score(LogisticRegression(), X, 1 - LABELS, scoring="recall"))


@pytest.mark.parametrize("y", [list(LABELS), pd.Series(LABELS, dtype=object), pd.Series(LABELS, dtype="category")])
def test_labels_may_come_in_any_container(y):
    expected = their_score(LogisticRegression(), X, LABELS, scoring="accuracy")
    assert diagnose(LogisticRegression(), X, y, scoring="accuracy").table["accuracy"][0] == pytest.approx(expected)


@pytest.mark.parametrize("y", [TWO_TARGETS, pd.DataFrame(TWO_TARGETS, columns=["a", "name"]), TWO_TARGETS.tolist()])
def test_two_targets_have_their_mean_error(y):
    assert_same_error(Ridge(), X, y)


@pytest.mark.parametrize("model", [KNeighborsClassifier(), OneVsRestClassifier(SVC())])
def test_several_labels_are_scored_as_in_scikit_learn(model):
    result = diagnose(model, X, TWO_LABELS, scoring="f1_macro", advice=True)
    assert result.table["f1_macro"][0] == pytest.approx(their_score(model, X, TWO_LABELS, scoring="f1_macro"))
    assert any("several labels" in note for note in result.notes)


def test_several_targets_of_classes_are_refused_by_name():
    with pytest.raises(bvdesk.InputError, match="multiclass-multioutput"):
        diagnose(RandomForestClassifier(), X, TWO_TARGETS.astype(int))


@pytest.mark.parametrize(
    ("model", "matrix"),
    [
        (SVR(kernel="precomputed"), X @ X.T),
        (KNeighborsRegressor(2, metric="precomputed"), pairwise_distances(X)),
        (GridSearchCV(SVR(kernel="precomputed"), {"C": [1, 9]}, cv=2), X @ X.T),
    ],
)
def test_a_precomputed_kernel_or_distance_is_cut_both_ways(model, matrix):
    assert_same_error(model, matrix)
    with pytest.raises(bvdesk.InputError, match="square"):
        diagnose(model, X)


def test_other_inputs_that_scikit_learn_takes():
    assert_same_error(Ridge(), scipy.sparse.coo_matrix(X))
    assert_same_error(Ridge(), X.tolist())
    assert_same_error(HistGradientBoostingRegressor(max_iter=3), np.where(X > 0.9, np.inf, X))


class Columns:
    """A table in the manner of polars: it has no `iloc`, and is indexed by a column's name or by rows."""

    def __init__(self, values, columns):
        self.values, self.columns, self.shape = values, columns, values.shape

    def __getitem__(self, key):
        return self.values[:, self.columns.index(key)] if isinstance(key, str) else self.values[key]


def test_the_columns_of_any_data_frame_keep_their_names():
    table = Columns(np.column_stack([X, np.arange(91) // 7]), ["a", "b", "c", "site"])
    result = diagnose(Ridge(), table, groups="site")
    assert len(result.segments("b")["rows"]) > 1


def test_default_stacking_is_judged_by_its_probabilities_also_in_a_pipeline():
    stack = make_pipeline(StandardScaler(), StackingClassifier([("linear", LogisticRegression())], cv=2))
    error = diagnose(stack, X, LABELS).table["all_data_error"][0]
    assert error == pytest.approx(-their_score(stack, X, LABELS, scoring="neg_brier_score"))


def test_a_margin_serves_for_the_auc_and_a_sweep_may_take_the_probabilities_away():
    sweep = {"loss": ["log_loss", "hinge"]}
    table = diagnose(SGDClassifier("log_loss", random_state=0), X, LABELS, sweep=sweep, scoring="roc_auc").table
    expected = [
        their_score(SGDClassifier(loss, random_state=0), X, LABELS, scoring="roc_auc") for loss in sweep["loss"]
    ]
    assert table["roc_auc"] == pytest.approx(expected)


class Plain:
    """A model that knows nothing of scikit-learn's tags, or of `classes_`."""

    def __init__(self, inner):
        self.predict = inner.predict
        self.fit = inner.fit
        if is_classifier(inner):
            self.predict_proba = inner.predict_proba


@pytest.mark.parametrize(
    ("model_class", "y", "scoring"), [(Ridge, Y, "neg_median_absolute_error"), (LogisticRegression, LABELS, "roc_auc")]
)
def test_scorers_take_a_model_that_does_not_follow_scikit_learn(model_class, y, scoring):
    table = diagnose(lambda: Plain(model_class()), X, y, scoring=scoring).table
    assert table[scoring][0] == pytest.approx(their_score(model_class(), X, y, scoring=scoring))


# Splits


def test_splitters_give_the_folds_that_they_give_scikit_learn():
    groups = np.arange(91) // 7  # as texts, 10 would come before 2
    assert_same_error(Ridge(), cv=GroupKFold(2), groups=groups)
    assert_same_error(Ridge(), cv=ShuffleSplit(2, test_size=0.3, random_state=0))
    by_number = diagnose(Ridge(), cv=2, groups=groups).table["all_data_error"][0]
    assert by_number == pytest.approx(-their_score(Ridge(), cv=GroupKFold(2), groups=groups))


# Weights and fit parameters


def weighted_error(fit):
    """Return the weighted error of a model whose fit is written out."""
    errors = []
    for train, test in CV.split(X):
        model = fit(X[train], Y[train], WEIGHTS[train])
        errors.append(np.average((model(X[test]) - Y[test]) ** 2, weights=WEIGHTS[test]))
    return np.mean(errors)


def fit_ridge(inputs, y, weights):
    return Ridge(10).fit(inputs, y, weights).predict


def fit_scaled_ridge(inputs, y, weights):
    return make_pipeline(StandardScaler(), Ridge(10)).fit(inputs, y, ridge__sample_weight=weights).predict


def fit_ridge_and_neighbours(inputs, y, weights):
    members = fit_ridge(inputs, y, weights), KNeighborsRegressor(2).fit(inputs, y).predict
    return lambda queries: np.mean([predict(queries) for predict in members], axis=0)


SCALED_RIDGE = make_pipeline(StandardScaler(), Ridge(10))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("model", "fit"),
    [
        (Ridge(10), fit_ridge),
        (SCALED_RIDGE, fit_scaled_ridge),
        (make_pipeline(RidgeCV([10])), fit_ridge),
        (VotingRegressor([("ridge", Ridge(10))]), fit_ridge),
        (VotingRegressor([("scaled", SCALED_RIDGE)]), fit_scaled_ridge),
        (VotingRegressor([("ridge", Ridge(10)), ("near", KNeighborsRegressor(2))]), fit_ridge_and_neighbours),
        (GridSearchCV(SCALED_RIDGE, {"ridge__alpha": [10]}, cv=2), fit_scaled_ridge),
        (GridSearchCV(Ridge(), {"alpha": [10]}, cv=2, scoring=MSE), fit_ridge),
        (make_pipeline(TransformedTargetRegressor(SCALED_RIDGE)), fit_scaled_ridge),
    ],
)
def test_weights_reach_the_fit_on_their_own_scale(model, fit, routing):
    no_auto_requests = {name: False for name in sklearn.get_config() if routing and "auto_requests" in name}
    with sklearn.config_context(enable_metadata_routing=routing, **no_auto_requests):
        result = diagnose(model, sample_weight=WEIGHTS, scoring=MSE)
    assert -result.table[MSE][0] == pytest.approx(weighted_error(fit))
    assert not any("takes no sample_weight" in note for note in result.notes)


@pytest.mark.parametrize(
    "model",
    [
        OneVsRestClassifier(LogisticRegression()),
        CalibratedClassifierCV(make_pipeline(StandardScaler(), LogisticRegression()), cv=2),
        StackingClassifier([("scaled", make_pipeline(StandardScaler(), LogisticRegression()))], cv=2),
    ],
)
def test_weights_reach_classifiers_that_take_them_only_by_routing(model):
    def share_of_ones(fitted, inputs, y, sample_weight):
        return fitted.predict(inputs).mean()

    result = diagnose(model, X, LABELS, sample_weight=np.where(LABELS, 1000, 0.001), scoring=share_of_ones)
    assert result.table["score"][0] > 0.9


def test_per_row_fit_parameters_are_sliced_and_others_are_not():
    assert_same_error(SCALED_RIDGE, params={"ridge__sample_weight": list(WEIGHTS)})
    assert_same_error(AdaBoostRegressor(n_estimators=2, random_state=0), params={"sample_weight": WEIGHTS})
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 1]}, cv=GroupKFold(2))
    assert_same_error(search, params={"groups": np.arange(91) // 2})
    assert_same_error(Shifted(), params={"shift": [1, 2]})


def test_routed_parameters_reach_the_splitter_the_scorer_and_the_model_as_requested():
    params = {"sample_weight": WEIGHTS, "groups": np.arange(91) // 7}
    with sklearn.config_context(enable_metadata_routing=True):
        for fits, scores in [(True, True), (True, False), (False, True)]:
            model = Ridge(10).set_fit_request(sample_weight=fits)
            given = {
                "cv": GroupKFold(2),
                "params": params,
                "scoring": get_scorer(MSE).set_score_request(sample_weight=scores),
            }
            assert diagnose(model, **given).table["score"][0] == pytest.approx(their_score(model, **given))


class Shifted(RegressorMixin, BaseEstimator):
    """A ridge regression that needs a fit parameter."""

    def __init__(self, alpha=100.0):
        self.alpha = alpha

    def fit(self, inputs, y, shift):
        self.ridge_ = Ridge(self.alpha).fit(inputs, y + np.mean(shift) - 1.5)
        return self

    def predict(self, inputs):
        return self.ridge_.predict(inputs)


def test_remedies_get_the_fit_parameters_only_if_they_are_the_same_model():
    diagnosis = diagnose(Shifted(), fit_params={"shift": [1, 2]}, advice=True).diagnosis
    takes_shift = {"Shifted" in repr(remedy.estimator) for remedy in diagnosis.remedies}
    assert takes_shift == {True, False}
    assert any("scaling" in remedy.name for remedy in diagnosis.remedies)


@pytest.mark.parametrize("given", [{"fit_params": [1]}, {"fit_params": {}, "params": {}}])
def test_bad_fit_parameters_are_refused_by_name(given):
    with pytest.raises(bvdesk.InputError, match="fit_params"):
        diagnose(Ridge(), **given)

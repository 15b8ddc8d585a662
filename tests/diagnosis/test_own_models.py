"""What practitioners bring to a diagnosis: their splitters, scorers, weights, and models of every kind."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedKFold, TimeSeriesSplit, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.parallel import Parallel, delayed

import bvdesk
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 3))
Y = X[:, 0] + RANDOM.normal(size=200)
BARE = {"replicates": 5, "advice": False}


@pytest.mark.parametrize("cv", [KFold(5, shuffle=True, random_state=0), TimeSeriesSplit(5), 5])
def test_the_users_splits_and_scorers_give_scikit_learns_own_numbers(cv):
    scoring = {"r2": "r2", "mse": "neg_mean_squared_error", "mae": make_scorer(mean_absolute_error)}
    result, theirs = (
        bvdesk.diagnose(Ridge(), X, Y, cv=cv, scoring=scoring, **BARE),
        cross_validate(Ridge(), X, Y, cv=cv, scoring=scoring),
    )
    assert result.diagnosis.split == "given"
    assert [result.table[name][0] for name in scoring] == pytest.approx(
        [theirs[f"test_{name}"].mean() for name in scoring]
    )
    assert result.table["all_data_error"][0] == pytest.approx(-theirs["test_mse"].mean())


@pytest.mark.parametrize("classes", [2, 3])
def test_the_brier_score_the_error_rate_and_the_auc_are_scikit_learns(classes):
    labels, cv = np.array(["a", "b", "c"])[np.digitize(Y, [0, 1][: classes - 1])], StratifiedKFold(5)
    table = bvdesk.diagnose(LogisticRegression(), X, labels, cv=cv, **BARE).table
    theirs = cross_validate(
        LogisticRegression(),
        X,
        labels,
        cv=cv,
        scoring=["accuracy", "roc_auc_ovr"],
        return_estimator=True,
        return_indices=True,
    )
    misses = [
        ((model.predict_proba(X[rows]) - (labels[rows, None] == model.classes_)) ** 2).sum(axis=1).mean()
        for model, rows in zip(theirs["estimator"], theirs["indices"]["test"], strict=True)
    ]
    assert table["all_data_error"][0] == pytest.approx(np.mean(misses) / (2 if classes == 2 else 1))
    assert table["all_data_error_rate"][0] == pytest.approx(1 - theirs["test_accuracy"].mean())
    assert table["auc"][0] == pytest.approx(theirs["test_roc_auc_ovr"].mean())


def test_a_model_without_probabilities_is_judged_by_its_labels_and_can_still_be_scored():
    result = bvdesk.diagnose(SVC(), X, Y > 0, scoring="roc_auc", **BARE)
    assert (result.study.options.loss, "auc" in result.table) == ("zero-one", False)
    assert result.table["roc_auc"][0] > 0.7


def test_weights_reach_the_fit_and_the_loss():
    spoilt, weights = np.where(np.arange(200) % 2, Y, 50), np.arange(200) % 2
    model, cv = make_pipeline(StandardScaler(), LinearRegression()), KFold(5)
    weighted = bvdesk.diagnose(model, X, spoilt, sample_weight=3 * weights, cv=cv, **BARE).table["all_data_error"]
    assert weighted == pytest.approx(bvdesk.diagnose(model, X[1::2], Y[1::2], cv=cv, **BARE).table["all_data_error"])
    assert (
        "takes no sample_weight"
        in bvdesk.diagnose(KNeighborsRegressor(), X, Y, sample_weight=weights, **BARE).notes[-1]
    )


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"scoring": "r3"}, "scoring.*r3"),
        ({"scoring": "accuracy"}, "scores classes"),
        ({"scoring": 3}, "must be a scorer"),
        ({"cv": GroupKFold()}, "cv.*groups"),
        ({"cv": [(np.arange(100), np.arange(90, 200))]}, "same rows"),
        ({"sample_weight": -np.ones(200)}, "never below 0"),
        ({"sample_weight": np.ones(3)}, "200 numbers"),
        ({"time": "date"}, "time"),
        ({"time": np.arange(200), "cv": 5}, "time.*together with cv"),
    ],
)
def test_bad_arguments_are_refused_by_name(given, said):
    with pytest.raises(bvdesk.InputError, match=said):
        bvdesk.diagnose(Ridge(), X, Y, **given, **BARE)


class Network:
    """Like a neural network, it goes on from its weights."""

    def __init__(self):
        self.known = {}

    def fit(self, inputs, y):
        self.known = dict(zip(inputs[:, 0], y, strict=True)) | self.known
        return self

    def predict(self, inputs):
        return np.array([self.known.get(x, 0) for x in inputs[:, 0]])


def test_a_trained_model_that_keeps_its_weights_is_refused_and_a_function_is_accepted():
    trained = Network().fit(X, Y)
    with pytest.raises(bvdesk.InputError, match="function that makes a fresh"):
        bvdesk.diagnose(trained, X, Y, **BARE)
    with pytest.raises(bvdesk.InputError, match="same object"):
        bvdesk.diagnose(lambda: trained, X, Y, **BARE)
    for fresh in (Network(), lambda: Network()):
        assert bvdesk.diagnose(fresh, X, Y, **BARE).diagnosis.error == pytest.approx(np.mean(Y**2))


def test_pandas_output_reaches_every_worker():
    table = pd.DataFrame(X, columns=list("abc"))
    model = make_pipeline(StandardScaler(), make_column_transformer(("passthrough", ["a"])), Ridge())
    with sklearn.config_context(transform_output="pandas"):
        one, two = (bvdesk.diagnose(model, table, Y, workers=each, replicates=2) for each in (1, 2))
    assert (one.verdict, one.warnings, one.diagnosis.untried) == (two.verdict, [], ())


def test_inner_splitters_get_the_groups_and_repeat():
    groups, grid = np.arange(200) // 4, {"alpha": [0.1, 100]}
    for model in (GridSearchCV(Ridge(), grid, cv=GroupKFold(3)), make_pipeline(RidgeCV(cv=GroupKFold(3)))):
        assert not bvdesk.diagnose(model, X, Y, groups=groups, replicates=2, advice=False).warnings
        with pytest.raises(bvdesk.InputError, match="must be given"):
            bvdesk.diagnose(model, X, Y, **BARE)
    shuffling = RidgeCV([1, 10, 30], cv=KFold(2, shuffle=True))
    first, second = (bvdesk.diagnose(shuffling, X, Y, **BARE).table["variance"] for _ in range(2))
    assert (first, shuffling.cv.random_state) == (second, None)


class SearchBesideAnother(Ridge):
    def fit(self, X, y):
        with warnings.catch_warnings():
            warnings.resetwarnings()  # as a search on another thread does
            Parallel()(delayed(abs)(number) for number in range(2))
        return super().fit(X, y)


def test_searches_on_two_threads_do_not_blame_the_model_for_each_others_filters():
    assert not bvdesk.diagnose(SearchBesideAnother(), X, Y, workers=1, **BARE).warnings


def texts_and_labels():
    random, labels = np.random.default_rng(0), np.arange(300) % 2
    words = [[*random.integers(2000, size=8), 3000 + 5 * label + random.integers(5)] for label in labels]
    return [" ".join(f"w{word}" for word in each) for each in words], labels


@pytest.mark.parametrize("sparse", [False, True])
def test_a_crippled_model_of_text_has_no_false_copies_and_is_not_near_the_floor(sparse):
    (texts, labels), crippled = texts_and_labels(), LogisticRegression(C=1e-4)
    inputs = scipy.sparse.csr_matrix(TfidfVectorizer().fit_transform(texts)) if sparse else texts
    found = bvdesk.diagnose(
        crippled if sparse else make_pipeline(TfidfVectorizer(), crippled), inputs, labels, replicates=5
    ).diagnosis
    assert (found.split, found.finding, found.remedies[0].advised) == ("random", "high-bias", True)


def test_no_floor_is_claimed_where_no_other_model_can_read_the_inputs():
    diagnosis = bvdesk.diagnose(SVC(kernel="precomputed"), X @ X.T, Y > 0, replicates=5, remedy_seconds=0).diagnosis
    assert (diagnosis.finding, np.isnan(diagnosis.floor)) == ("unsure", True)


def test_one_long_text_costs_only_its_own_memory():
    texts = [f"short text {number}" for number in range(4000)] + ["long " * 10_000]
    tracemalloc.start()
    frame_from_arrays(texts, np.arange(4001) % 2, SplitArguments(), None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("learner", ["network", {"kind": "network"}])
def test_a_built_in_learner_is_sent_to_a_study(learner):
    with pytest.raises(bvdesk.InputError, match="a study whose dataset"):
        bvdesk.diagnose(learner, np.arange(50.0)[:, None], np.arange(50.0))

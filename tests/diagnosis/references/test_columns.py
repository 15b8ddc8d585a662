"""Other models get the columns that the user's model sees, and take the caller's X as it is."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR

import bvdesk
from bvdesk.diagnosis.references.columns import read_inputs
from bvdesk.learners.own import CallerObjects, OwnModel
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays

ROWS = 120
RANDOM = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RANDOM.normal(size=(ROWS, 4)), columns=list("abcd"))
Y = RANDOM.normal(size=ROWS)
TEXTS = [" ".join(RANDOM.choice(list("abcdefgh"), 6) + np.array("word")) for _ in range(ROWS)]


class Without(TransformerMixin, BaseEstimator):
    def __init__(self, column):
        self.column = column

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X.drop(columns=self.column)


class NeverFitted(Ridge):
    def fit(self, X, y):
        pytest.fail("The final model was fitted.")


def inputs_of(X, *models, y=Y, is_pairwise=False):
    frame = frame_from_arrays(X, y, SplitArguments(groups="", time=""), "number", is_pairwise)
    callers = [CallerObjects(model, X, np.empty(0), is_pairwise=is_pairwise) for model in models]
    return read_inputs(frame, [OwnModel(caller=caller) for caller in callers])


def columns_given(X, *models):
    """Name the columns that another model gets, by which of them it can reproduce exactly."""
    features = inputs_of(X, *models).before(FunctionTransformer()).fit_transform(X)
    return "".join(name for name, y in NUMBERS.items() if LinearRegression().fit(features, y).score(features, y) > 0.99)


def keeping(selection, **options):
    return ColumnTransformer([("kept", StandardScaler(), selection)], **options)


def after(*steps):
    return make_pipeline(*steps, NeverFitted())


SEEN = {
    "no preprocessing": (NeverFitted(), "abcd"),
    "names": (after(keeping(["a", "c"])), "ac"),
    "positions": (after(keeping([0, -1])), "ad"),
    "a mask": (after(keeping([False, True, True, False])), "bc"),
    "a slice of names": (after(keeping(slice("b", "c"))), "bc"),
    "a slice": (after(keeping(slice(1, 3))), "bc"),
    "a selector": (after(keeping(make_column_selector("[bd]"))), "bd"),
    "a remainder": (after(keeping(["a"], remainder="passthrough")), "abcd"),
    "drop": (
        after(ColumnTransformer([("leak", "drop", "c"), ("none", "drop", [])], remainder=StandardScaler())),
        "abd",
    ),
    "nested": (after(ColumnTransformer([("outer", make_pipeline(keeping([1])), ["b", "d"])])), "d"),
    "twice": (after(keeping(["d", "c", "b"]), keeping([0, 2])), "bd"),
    "after a scaler": (after(StandardScaler(), "passthrough", keeping([1])), "b"),
    "a union": (after(make_union(keeping(["a"]), keeping(["d"]))), "ad"),
    "a function that drops": (after(FunctionTransformer(lambda X: X.drop(columns="b"))), "acd"),
    "a function that combines": (after(FunctionTransformer(lambda X: (X.a / X.d).to_frame("ratio"))), "ad"),
    "a class that drops": (after(Without("a")), "bcd"),
    "a choice from the data": (after(SelectKBest(k=1)), "abcd"),
    "a search": (GridSearchCV(after(keeping(["b"])), {"neverfitted__alpha": [1, 2]}), "b"),
    "a search among steps": (
        GridSearchCV(
            after("passthrough"), {"passthrough": [keeping(["b"]), keeping(["d"])], "neverfitted__alpha": [1]}
        ),
        "bd",
    ),
    "a transformed target": (TransformedTargetRegressor(after(keeping(["c"]))), "c"),
    "a vote": (VotingRegressor([("one", after(keeping(["a"]))), ("two", after(keeping(["c"])))]), "ac"),
    "a stack that passes X on": (StackingRegressor([("one", after(keeping(["a"])))], passthrough=True), "abcd"),
    "a function that makes the model": (lambda: after(keeping(["b"])), "b"),
}


@pytest.mark.parametrize(("model", "expected"), SEEN.values(), ids=SEEN)
def test_another_model_gets_only_what_the_users_model_sees(model, expected):
    assert columns_given(NUMBERS, model) == expected


def test_columns_of_an_array_or_a_sparse_matrix_are_followed_too():
    assert columns_given(NUMBERS.to_numpy(), after(FunctionTransformer(lambda X: X[:, 1:]))) == "bcd"
    assert columns_given(sparse.csr_matrix(NUMBERS), after(keeping([2]))) == "c"
    assert columns_given(NUMBERS.to_numpy().tolist(), after(keeping([0, 1]))) == "ab"


def test_several_models_share_what_any_of_them_sees():
    assert columns_given(NUMBERS, after(keeping(["a"])), after(Without(["a", "b", "c"]))) == "ad"


def test_a_column_that_seldom_varies_is_not_taken_for_a_dropped_one():
    X = pd.DataFrame({"common": RANDOM.normal(size=3000), "rare": np.arange(3000) == 1234, "dropped": 0.5})
    inputs = inputs_of(X.astype(float), after(Without("dropped")), y=X.common.to_numpy() ** 2)
    assert inputs.width == 2


def test_preprocessing_that_cannot_be_followed_is_used_as_it_is():
    jitter = FunctionTransformer(lambda X: X[["a"]] + RANDOM.normal(0, 1e-6, (len(X), 1)))
    assert columns_given(NUMBERS, after(jitter)) == "a"
    assert not inputs_of(NUMBERS, after(jitter)).is_complete


def test_text_is_read_by_the_models_own_steps_unless_the_model_drops_it():
    X = NUMBERS.assign(note=TEXTS)
    inputs = inputs_of(X, after(ColumnTransformer([("words", TfidfVectorizer(), "note")])))
    assert not inputs.is_complete
    assert inputs.before(Ridge()).fit(X, Y)[-1].coef_.shape == (8,)
    assert inputs_of(X, after(keeping(["a", "b"]))).is_complete


def test_no_other_model_gets_raw_text_or_a_kernel():
    assert not inputs_of(TEXTS, NeverFitted()).is_usable
    assert not inputs_of(
        NUMBERS.to_numpy() @ NUMBERS.to_numpy().T, SVR(kernel="precomputed"), is_pairwise=True
    ).is_usable


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_cells_of_every_type_become_numbers(output):
    kinds = RANDOM.integers(3, size=ROWS)
    X = pd.DataFrame(
        {
            "gaps": NUMBERS.a.where(np.arange(ROWS) % 9 > 0),
            "constant": 1.0,
            "as text": NUMBERS.b.astype(str),
            "mixed": pd.Series([["x", 7, None][kind] for kind in kinds], dtype=object),
            "nullable": pd.array([None if row % 7 == 0 else row % 5 for row in range(ROWS)], "Int64"),
            "category": pd.Categorical(RANDOM.choice(["p", "q"], ROWS)),
            "flag": NUMBERS.c > 0,
            "duration": pd.to_timedelta(NUMBERS.d.abs(), "D"),
        }
    )
    y = NUMBERS.b + 2 * (kinds == 1) + (X.category == "q") + X.flag
    with config_context(transform_output=output):
        model = inputs_of(X, NeverFitted()).before(LinearRegression()).fit(X[:90], y[:90])
        assert model.predict(X[90:]) == pytest.approx(y[90:])


def test_many_categories_stay_sparse_for_a_model_that_takes_that():
    X = pd.DataFrame({"shop": [f"s{row % 400}" for row in range(1200)], "x": np.sin(np.arange(1200))})
    inputs = inputs_of(X, NeverFitted(), y=np.cos(np.arange(1200)))
    kept_sparse, dense = (inputs.before(FunctionTransformer(), takes).fit_transform(X) for takes in (True, False))
    np.testing.assert_array_equal(kept_sparse.toarray(), dense, strict=True)


def test_infinities_count_as_gaps():
    X = NUMBERS.to_numpy().copy()
    X[[3, 60], 0] = np.nan, np.inf
    assert columns_given(X, NeverFitted()).endswith("bcd")


def test_images_are_laid_out_flat():
    assert columns_given(NUMBERS.to_numpy().reshape(ROWS, 2, 2), NeverFitted()) == "abcd"


class AnyNames(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


@pytest.mark.parametrize("names", [["a", "a", "b"], ["a", 1, "b"]])
def test_other_models_get_columns_whose_names_scikit_learn_refuses(names):
    values = np.random.default_rng(0).normal(size=(100, 3))
    X = pd.DataFrame(values, columns=names)
    y = values.sum(axis=1)
    (series,) = bvdesk.diagnose(AnyNames(), X, y, replicates=5, advice=False, workers=1).study.series
    model = read_inputs(series.dataset.frame, [series.learner]).before(LinearRegression())
    assert model.fit(X, y).predict(X) == pytest.approx(y)

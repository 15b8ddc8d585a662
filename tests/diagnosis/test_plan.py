"""A diagnosis whose fits the caller makes."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import make_scorer, median_absolute_error
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.neighbors import KNeighborsRegressor

import bvdesk
from bvdesk.diagnosis.plan import ReplayedModel

ROWS = 100
GROUPS = np.arange(ROWS) // 4


def make_data(classes=(), n_inputs=3):
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, n_inputs))
    y = 2 * X[:, 0] + random.normal(0, 0.7, ROWS)
    return X, (np.array(classes)[y.argsort().argsort() ** 2 * len(classes) // ROWS**2] if classes else y)


def predict(plan, model, X, y, method="predict"):
    return [getattr(clone(model).fit(X[train], y[train]), method)(X[test]) for train, test in plan.splits]


def figures(result):
    diagnosis = result.diagnosis
    score = diagnosis.score.value if diagnosis.score else 0
    return [diagnosis.error, diagnosis.error_se, diagnosis.variance, diagnosis.baseline, diagnosis.error_rate, score]


@pytest.mark.parametrize(
    ("model", "method", "classes", "arguments"),
    [
        (KNeighborsRegressor(3), "predict", (), {}),
        (LinearRegression(), "predict", (), {"groups": GROUPS, "seed": 3}),
        (LinearRegression(), "predict", (), {"time": np.arange(ROWS)}),
        (LinearRegression(), "predict", (), {"cv": KFold(3), "quantile": 0.8}),
        (LinearRegression(), "predict", (), {"scoring": make_scorer(median_absolute_error, greater_is_better=False)}),
        (KNeighborsRegressor(3), "predict", (), {"sample_weight": 1 + GROUPS % 3, "loss": "absolute"}),
        (LogisticRegression(), "predict_proba", ("b", "a"), {"scoring": "average_precision", "positive": "b"}),
        (LogisticRegression(), "predict_proba", (5, 1, 3), {"loss": "log"}),
        (RidgeClassifier(), "predict", ("x", "y", "z"), {}),
        (RidgeClassifier(), "predict", (0, 1), {"scoring": "f1"}),
    ],
)
def test_a_plan_gives_what_diagnose_gives(model, method, classes, arguments):
    X, y = make_data(classes)
    arguments = arguments | {"max_fits": 10, "advice": False}
    plan = bvdesk.plan(X, y, **arguments)
    result = plan.diagnose(predict(plan, model, X, y, method), workers=1)
    expected = bvdesk.diagnose(model, X, y, workers=1, **arguments)
    assert figures(result) == pytest.approx(figures(expected), nan_ok=True)
    assert result.diagnosis.metric == expected.diagnosis.metric


def test_a_dozen_fits_give_a_finding_and_remedies_that_can_be_saved(tmp_path):
    X, y = make_data(n_inputs=2)  # whose fits bvdesk would like to draw
    plan = pickle.loads(pickle.dumps(bvdesk.plan(X, y, name="Deep net")))
    result = plan.diagnose(predict(plan, KNeighborsRegressor(1), X, y), workers=1)
    diagnosis = result.diagnosis
    assert len(plan.splits) <= 12
    assert (diagnosis.model, diagnosis.finding) == ("Deep net", "high-variance")
    assert diagnosis.floor == pytest.approx(0.7**2, rel=0.35)
    assert diagnosis.remedies[0].advised
    assert diagnosis.remedies[0].estimator.fit(X, y).score(X, y) > 0.8
    assert np.isnan(result.table["train_error"]).all()
    assert not diagnosis.untried
    assert "nan" not in result.verdict.lower().split()

    result.save(tmp_path / "plan.bvd", rows=True)
    assert bvdesk.load(tmp_path / "plan.bvd").verdict == result.verdict
    result.export(tmp_path / "report.html")
    result.export(tmp_path / "remedy.py", remedy="best")
    with pytest.raises(bvdesk.InputError, match="only its predictions"):
        result.export(tmp_path / "model.py")


@pytest.mark.parametrize("max_fits", [6, 13, 20, 57])
def test_every_split_is_within_the_budget_and_is_used(max_fits, monkeypatch):
    X, y = make_data()
    plan = bvdesk.plan(X, y, max_fits, advice=False)
    asked = []
    fit = ReplayedModel.fit
    monkeypatch.setattr(
        ReplayedModel,
        "fit",
        lambda self, sample, *rest: asked.append(tuple(sample.inputs.rows)) or fit(self, sample, *rest),
    )
    plan.diagnose(predict(plan, LinearRegression(), X, y), workers=1)
    assert max_fits - 5 < len(plan.splits) <= max_fits
    assert sorted(asked) == sorted(tuple(train) for train, _ in plan.splits)
    assert not any(set(train) & set(test) for train, test in plan.splits)


def test_another_process_plans_the_same_splits():
    code = (
        "import numpy as np, bvdesk; x = np.arange(60);"
        "splits = bvdesk.plan(np.sin(x)[:, None], np.array(['a', 'b', 'c'])[x % 3], groups=(x // 2).astype(str)).splits;"
        "text = str([(train.tolist(), test.tolist()) for train, test in splits])"
    )
    here = {}
    exec(code, here)
    elsewhere = subprocess.run(
        [sys.executable, "-c", code + "; print(text)"], capture_output=True, text=True, check=True
    )
    assert elsewhere.stdout.strip() == here["text"]


def test_splits_are_positions_and_leave_out_rows_without_a_target():
    X, y = make_data()
    y[::10] = np.nan
    frame = pd.DataFrame(X, index=np.arange(ROWS)[::-1] + 500)
    plan = bvdesk.plan(frame, pd.Series(y, frame.index), cv=ShuffleSplit(2), advice=False)  # which differs at each call
    assert not any(np.isnan(y[rows]).any() for split in plan.splits for rows in split)
    assert plan.diagnose([y[test] + 1 for _, test in plan.splits], workers=1).diagnosis.error == pytest.approx(1)


class Tensor:
    def __init__(self, values, needs_detaching=False):
        self.values = values
        self.needs_detaching = needs_detaching

    def __array__(self, dtype=None, copy=None):
        if self.needs_detaching:
            raise RuntimeError("detach it first")
        return self.values.astype(np.float32)


@pytest.fixture(scope="module")
def numbers():
    X, y = make_data()
    plan = bvdesk.plan(X, y, 6, advice=False)
    return plan, predict(plan, LinearRegression(), X, y)


@pytest.fixture(scope="module")
def two_classes():
    X, y = make_data(("yes", "no"))
    plan = bvdesk.plan(X, y, 6, advice=False)
    return plan, predict(plan, LogisticRegression(), X, y, "predict_proba")


def error_of(plan, predictions):
    return plan.diagnose(predictions, workers=1).diagnosis.error


def test_predictions_may_come_in_many_forms(numbers, two_classes):
    plan, predictions = numbers
    expected = error_of(plan, predictions)
    for convert in (list, Tensor, lambda p: p[:, None], lambda p: pd.Series(p, np.arange(len(p))[::-1])):
        assert error_of(plan, map(convert, predictions)) == pytest.approx(expected, rel=1e-5)

    plan, predictions = two_classes
    assert plan.classes.tolist() == ["no", "yes"]
    expected = error_of(plan, predictions)
    for convert in (
        lambda p: p[:, 1],
        lambda p: p[:, 1:].tolist(),
        lambda p: pd.DataFrame({"yes": p[:, 1], "no": p[:, 0]}),
    ):
        assert error_of(plan, map(convert, predictions)) == pytest.approx(expected)


def test_zeros_and_ones_are_labels_unless_the_loss_needs_probabilities():
    X, y = make_data((0, 1))
    for loss, used in [(None, "zero-one"), ("brier", "brier")]:
        plan = bvdesk.plan(X, y, 6, loss=loss, advice=False)
        for dtype in (bool, int, float):
            diagnosis = plan.diagnose([(1 - y[test]).astype(dtype) for _, test in plan.splits], workers=1).diagnosis
            assert (diagnosis.metric, diagnosis.error) == (used, pytest.approx(1))


def test_one_column_is_the_probability_of_the_positive_class():
    X, y = make_data(("yes", "no"))
    plan = bvdesk.plan(X, y, 6, positive="no", advice=False)
    assert error_of(plan, [np.where(y[test] == "no", 0.9, 0.1) for _, test in plan.splits]) == pytest.approx(0.01)


def test_a_fit_may_lack_a_class_that_it_never_saw():
    X, y = make_data(("a", "c"))
    y[0] = "b"
    plan = bvdesk.plan(X, y, advice=False)
    predictions = predict(plan, LogisticRegression(), X, y, "predict_proba")
    assert {each.shape[1] for each in predictions} == {2, 3}
    expected = bvdesk.diagnose(LogisticRegression(), X, y, max_fits=len(plan.splits), advice=False, workers=1)
    assert error_of(plan, predictions) == pytest.approx(expected.diagnosis.error, rel=0.1)


@pytest.mark.parametrize(
    ("task", "spoil", "message"),
    [
        ("numbers", lambda p: p[:-1], r"a row for each of its \d+ test rows"),
        ("numbers", lambda p: None, "a row for each"),
        ("numbers", lambda p: np.append(p[:-1], np.nan), "NaN"),
        ("numbers", lambda p: np.append(np.inf, p[1:]), "infinite at position 0"),
        ("numbers", lambda p: np.c_[p, p], 'has 2 columns.*task="classification"'),
        ("numbers", lambda p: ["a"] * len(p), "must be numbers"),
        ("numbers", lambda p: Tensor(p, needs_detaching=True), "detach it first"),
        ("two_classes", lambda p: np.log(p), "logits"),
        ("two_classes", lambda p: p / 2, "add up to 0.5"),
        ("two_classes", lambda p: np.c_[p, 0 * p], "each of the 2 classes, not 4"),
        ("two_classes", lambda p: ["yes"] * len(p), "must be probabilities"),
    ],
)
def test_wrong_predictions_are_refused_by_their_split(request, task, spoil, message):
    plan, predictions = request.getfixturevalue(task)
    with pytest.raises(bvdesk.InputError, match=rf"predictions\[2\], for splits\[2\], .*{message}"):
        plan.diagnose([*predictions[:2], spoil(predictions[2]), *predictions[3:]])


def test_other_mistakes_are_refused_with_the_cause(numbers, two_classes):
    plan, predictions = numbers
    with pytest.raises(bvdesk.InputError, match=r"each of the plan's 6 splits.*has 5"):
        plan.diagnose(predictions[1:])
    plan, predictions = two_classes
    with pytest.raises(
        bvdesk.InputError, match=r'predictions\[0\].*"maybe", which is none of the classes of y, "no", "yes"'
    ):
        plan.diagnose([["maybe"] * len(each) for each in predictions])
    with pytest.raises(bvdesk.InputError, match=r"predictions\[0\].*holds [01], which is none of the classes"):
        plan.diagnose([each.argmax(axis=1) for each in predictions])

    X, y = make_data(("yes", "no"))
    ranked = bvdesk.plan(X, y, 6, scoring="roc_auc")
    with pytest.raises(bvdesk.InputError, match='labels, and the scorer "roc_auc" needs'):
        ranked.diagnose([y[test] for _, test in ranked.splits])
    for max_fits in (0, 2, None, 2.5):
        with pytest.raises(bvdesk.SettingError, match="max_fits"):
            bvdesk.plan(X, y, max_fits)


def test_whole_numbers_that_may_be_counts_are_pointed_out_before_any_training():
    X, y = make_data((0, 1, 2, 3))
    with pytest.warns(UserWarning, match='4 classes.*task="regression"'):
        bvdesk.plan(X, y)
    assert not len(bvdesk.plan(X, y, loss="poisson").classes)


@pytest.mark.parametrize("mixed_up", [[2], [0, 1, 2, 3, 4]])
@pytest.mark.parametrize("groups", [None, np.arange(300) // 20])
def test_predictions_for_other_rows_are_noticed(mixed_up, groups):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    y = 2 * X[:, 0] + random.normal(size=300)
    plan = bvdesk.plan(X, y, max_fits=10, groups=groups, advice=False)
    predictions = predict(plan, LinearRegression(), X, y)
    for index in mixed_up:
        random.shuffle(predictions[index])
    with pytest.warns(UserWarning, match="no relation") as caught:
        result = plan.diagnose(predictions, workers=1)
    message = str(caught[0].message)
    assert [index for index in range(10) if f"splits[{index}]" in message] == mixed_up
    assert any(message in note for note in result.notes)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("noise", [0.5, 2, 50])
def test_a_weak_model_or_a_collapsed_fit_is_no_mix_up(noise):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    y = 2 * X[:, 0] + random.normal(0, noise, 300)
    plan = bvdesk.plan(X, y, max_fits=10, advice=False)
    predictions = predict(plan, KNeighborsRegressor(1), X, y)
    predictions[0] = random.normal(0, 0.01, len(predictions[0]))
    assert "no relation" not in " ".join(plan.diagnose(predictions, workers=1).notes)

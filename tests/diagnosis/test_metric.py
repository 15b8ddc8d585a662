"""The user's metric decides."""

from zipfile import ZipFile

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, explained_variance_score, make_scorer, mean_pinball_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVR, LinearSVR
from sklearn.tree import DecisionTreeClassifier

import bvdesk
from bvdesk.core.errors import SettingError
from bvdesk.diagnosis.finding import CLEAR_SIGNAL

QUICK = {"advice": False, "replicates": 5, "workers": 1}


def rare_class(n_rows, seed=0, slope=0.8):
    """About 7% of the rows are "bad". With the default slope, the true AUC is about 0.7."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(n_rows, 6))
    return inputs, np.where(slope * inputs[:, 0] + random.logistic(size=n_rows) > 2.9, "bad", "good")


class RanksOrCalibrates(ClassifierMixin, BaseEstimator):
    """Either ranks the rows perfectly with useless probabilities, or gives good probabilities in two steps."""

    def __init__(self, ranks=0):
        self.ranks = ranks

    def fit(self, inputs, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, inputs):
        second = 0.9 + inputs[:, 0] / 100 if self.ranks else np.where(inputs[:, 0] > 0, 0.8, 0.2)
        return np.column_stack([1 - second, second])

    def predict(self, inputs):
        return self.predict_proba(inputs).argmax(axis=1)


def test_the_first_scorer_chooses_the_best_value_and_that_outlasts_saving(tmp_path):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(300, 3))
    y = (2 * inputs[:, 0] + random.logistic(size=300) > 0).astype(int)

    def best(**arguments):
        return bvdesk.diagnose(lambda: RanksOrCalibrates(), inputs, y, {"ranks": [0, 1]}, **QUICK, **arguments)

    by_auc = best(scoring=["roc_auc", "accuracy"])
    assert (best().diagnosis.metric, best().diagnosis.model[-1]) == ("brier", "0")
    assert (by_auc.diagnosis.metric, by_auc.diagnosis.model[-1]) == ("roc_auc", "1")
    assert best(scoring=["accuracy", "roc_auc"]).diagnosis.model[-1] == "0"
    assert by_auc.diagnosis.score.baseline == 0.5

    by_auc.save(tmp_path / "auc.bvd", rows=False)
    reopened = bvdesk.load(tmp_path / "auc.bvd")
    assert (reopened.diagnosis.model, reopened.verdict) == (by_auc.diagnosis.model, by_auc.verdict)
    assert reopened.diagnosis.score.curve == by_auc.diagnosis.score.curve


def test_a_remedy_is_judged_by_the_scorer_and_not_by_the_loss():
    random = np.random.default_rng(1)
    inputs = random.normal(size=(300, 2))
    y = (2 * inputs[:, 0] + random.logistic(size=300) > 0).astype(int)
    arguments = {"remedy_seconds": 0, "replicates": 5, "workers": 1}
    by_brier = bvdesk.diagnose(RanksOrCalibrates(ranks=1), inputs, y, **arguments).diagnosis
    by_auc = bvdesk.diagnose(RanksOrCalibrates(ranks=1), inputs, y, scoring="roc_auc", **arguments).diagnosis
    assert by_brier.remedies[0].advised
    assert by_auc.remedies and not any(remedy.advised for remedy in by_auc.remedies)
    for remedy in by_auc.remedies:
        assert remedy.gain == pytest.approx((remedy.score - by_auc.score.value) / (1 - by_auc.score.value))


@pytest.mark.parametrize(("positive", "expected"), [(None, "bad"), ("good", "good"), ("GOOD", "good")])
def test_average_precision_is_of_the_rare_class_unless_another_is_chosen(positive, expected):
    inputs, y = rare_class(400)
    folds = StratifiedKFold(5)
    result = bvdesk.diagnose(
        LogisticRegression(), inputs, y, scoring="average_precision", positive=positive, cv=folds, **QUICK
    )
    scorer = make_scorer(average_precision_score, response_method="predict_proba", pos_label=expected)
    score = result.diagnosis.score
    assert score.value == pytest.approx(
        cross_val_score(LogisticRegression(), inputs, y, scoring=scorer, cv=folds).mean()
    )
    assert score.positive == expected
    assert score.baseline == pytest.approx(np.mean(y == expected))
    assert any(f'"{expected}"' in note for note in result.notes)


def test_a_positive_class_that_the_target_lacks_is_refused():
    inputs, y = rare_class(200)
    with pytest.raises(SettingError, match=r"positive.*ugly"):
        bvdesk.diagnose(LogisticRegression(), inputs, y, positive="ugly")
    with pytest.raises(SettingError, match=r"positive.*a number"):
        bvdesk.diagnose(Ridge(), inputs, inputs[:, 0], positive="bad")


def test_a_rare_class_that_is_ranked_well_is_a_signal_and_noise_is_not():
    def diagnose(slope):
        inputs, y = rare_class(1000, slope=slope)
        return bvdesk.diagnose(LogisticRegression(), inputs, y, replicates=5, remedy_seconds=0).diagnosis

    assert diagnose(0.8).comparison.signal > CLEAR_SIGNAL
    assert diagnose(0).comparison.signal < CLEAR_SIGNAL


def test_a_long_tail_does_not_hide_a_signal():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(300, 3))
    y = inputs[:, 0] + random.normal(size=300) * np.where(np.arange(300) % 20, 0.5, 100)
    found = bvdesk.diagnose(LinearSVR(), inputs, y, replicates=5, remedy_seconds=0, workers=1).diagnosis
    assert found.error > 0.9 * found.baseline
    assert found.comparison.signal > CLEAR_SIGNAL


PINBALL = make_scorer(mean_pinball_loss, alpha=0.8, greater_is_better=False)
FOR_A_QUANTILE = HistGradientBoostingRegressor(loss="quantile", quantile=0.9, max_iter=3)


@pytest.mark.parametrize(
    ("model", "arguments", "loss", "metric", "quantile"),
    [
        (Ridge(), {}, "squared", "squared", None),
        (Ridge(), {"scoring": "neg_mean_absolute_error"}, "absolute", "neg_mean_absolute_error", None),
        (Ridge(), {"scoring": PINBALL}, "quantile", "score", 0.8),
        (Ridge(), {"quantile": 0.25}, "quantile", "quantile", 0.25),
        (FOR_A_QUANTILE, {}, "quantile", "quantile", 0.9),
        (FOR_A_QUANTILE, {"loss": "quantile"}, "quantile", "quantile", 0.9),
        (FOR_A_QUANTILE, {"scoring": "r2"}, "squared", "r2", None),
        (FOR_A_QUANTILE, {"loss": "absolute"}, "absolute", "absolute", None),
    ],
)
def test_the_loss_follows_the_caller_then_the_scorer_then_the_model(model, arguments, loss, metric, quantile):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(60, 3))
    result = bvdesk.diagnose(model, inputs, inputs[:, 0] + random.normal(size=60), **QUICK, **arguments)
    assert (result.study.options.loss, result.diagnosis.metric, result.diagnosis.score) == (loss, metric, None)
    assert quantile is None or result.study.options.quantile == quantile


def test_weights_count_in_the_error_rate():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(300, 3))
    is_noise = inputs[:, 1] > 0
    y = np.where(is_noise, random.integers(2, size=300), inputs[:, 0] > 0)
    result = bvdesk.diagnose(DecisionTreeClassifier(max_depth=1), inputs, y, sample_weight=1.0 * ~is_noise, **QUICK)
    assert result.table["error_rate"][0] < 0.05
    assert result.diagnosis.error_rate < 0.05


def noisy_line():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(80, 3))
    return inputs, 3 * inputs[:, 0] + random.normal(size=80)


@pytest.mark.parametrize("score", [0.5, np.nan])
def test_the_loss_chooses_where_the_scorer_cannot(score):
    sweep = {"alpha": [1e4, 0.1, 1e3]}
    result = bvdesk.diagnose(Ridge(), *noisy_line(), sweep, scoring=lambda *_: score, **QUICK)
    assert result.diagnosis.model.endswith("0.1")


def test_no_remedy_is_tried_on_a_perfect_score():
    inputs, y = noisy_line()
    found = bvdesk.diagnose(Ridge(), inputs, y, scoring=lambda *_: 1.0, replicates=5, workers=1).diagnosis
    assert (found.remedies, found.untried) == ((), ())


def test_a_scorer_may_refuse_models_other_than_the_callers():
    def only_of_ridge(model, inputs, y):
        if not isinstance(model, Ridge):
            raise NotImplementedError
        return model.score(inputs, y)

    assert bvdesk.diagnose(Ridge(), *noisy_line(), scoring=only_of_ridge, **QUICK).diagnosis.score.value > 0.8


def test_a_fold_without_weight_gives_no_score():
    inputs, y = noisy_line()
    rows = np.arange(80)
    folds = [(rows[rows // 20 != fold], rows[rows // 20 == fold]) for fold in range(4)]
    arguments = {"scoring": "explained_variance", "sample_weight": 1.0 * (rows >= 20), "cv": folds}
    score = bvdesk.diagnose(LinearRegression(), inputs, y, **arguments, **QUICK | {"replicates": 4}).diagnosis.score
    by_fold = [
        explained_variance_score(
            y[test], LinearRegression().fit(inputs[train][20:], y[train][20:]).predict(inputs[test])
        )
        for train, test in folds[1:]
    ]
    assert score.value == pytest.approx(np.mean(by_fold))
    assert score.baseline == 0


def test_a_rare_positive_class_is_not_named_in_files_without_rows(tmp_path):
    inputs, y = noisy_line()
    labels = np.where(y >= np.sort(y)[-4], "leprosy", "healthy")
    result = bvdesk.diagnose(LogisticRegression(), inputs, labels, scoring="f1", positive="leprosy", **QUICK)
    result.export(tmp_path / "table.json")
    result.save(tmp_path / "result.bvd", rows=False)
    assert "leprosy" not in (tmp_path / "table.json").read_text(encoding="utf-8")
    with ZipFile(tmp_path / "result.bvd") as archive:
        assert b"leprosy" not in archive.read("result.json")


def test_a_score_on_one_given_split_is_not_taken_for_certain():
    inputs, y = rare_class(1200)
    split = [(np.arange(600), np.arange(600, 1200))]
    score = bvdesk.diagnose(LogisticRegression(), inputs, y, scoring="roc_auc", cv=split, **QUICK).diagnosis.score
    n_bad = np.count_nonzero(y[600:] == "bad")
    by_chance = np.sqrt(601 / (12 * n_bad * (600 - n_bad)))
    assert 0.5 * by_chance < score.se < 2 * by_chance


def test_a_scorers_baseline_is_that_of_the_constant_which_it_likes_best():
    inputs, y = rare_class(500)
    share = np.mean(y == "bad")
    f1 = bvdesk.diagnose(LogisticRegression(), inputs, y, scoring="f1", **QUICK).diagnosis.score
    assert f1.baseline == pytest.approx(2 * share / (1 + share), rel=0.02)  # of always saying "bad"

    skewed = np.exp(1.5 * inputs[:, 0])
    least = min(np.mean(np.abs(guess / skewed - 1)) for guess in skewed)
    found = bvdesk.diagnose(Ridge(), inputs, skewed, scoring="neg_mean_absolute_percentage_error", **QUICK).diagnosis
    assert -found.score.baseline == pytest.approx(least, rel=0.1)


@pytest.mark.parametrize(
    ("model", "arguments", "trained_for"),
    [
        (Ridge(), {}, None),
        (Ridge(), {"quantile": 0.9}, ("squared", None)),
        (FOR_A_QUANTILE, {}, None),
        (FOR_A_QUANTILE, {"quantile": 0.1}, ("quantile", 0.9)),
        (HistGradientBoostingRegressor(loss="absolute_error", max_iter=3), {"quantile": 0.5}, None),
        (SVR(), {"loss": "absolute"}, None),
    ],
)
def test_a_model_that_is_trained_for_another_loss_is_known_as_such(model, arguments, trained_for, tmp_path):
    inputs = np.random.default_rng(0).normal(size=(60, 3))
    bvdesk.diagnose(model, inputs, inputs[:, 0] ** 2, **QUICK, **arguments).save(tmp_path / "d.bvd", rows=False)
    assert bvdesk.load(tmp_path / "d.bvd").diagnosis.trained_for == trained_for

"""The remedies that suit a model to the user's metric: its objective, its threshold and the weights of its classes."""

import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, metrics
from sklearn.base import clone
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.core.errors import SettingError
from bvdesk.diagnosis.remedies.own import CLASS_WEIGHTS, TUNED_THRESHOLD
from bvdesk.export.script.choice import ChosenModel
from bvdesk.export.script.program import Program
from tests.diagnosis.proposing import PRICES, X, proposals_in, proposed, study_of

IS_RARE = np.random.default_rng(1).uniform(size=len(X)) < 1 / (1 + np.exp(2.7 - X[:, 0]))
LABELS = np.where(IS_RARE, "bad", "good")
BALANCING = {CLASS_WEIGHTS, "balancing the classes", "balancing the classes halfway"}
PINBALL = make_scorer(metrics.mean_pinball_loss, alpha=0.9, greater_is_better=False)


def cost(y, predicted):
    return np.mean(9 * ((y == "bad") & (predicted == "good")) + ((y == "good") & (predicted == "bad")))


def cost_scorer(model, X, y):
    return -cost(y, model.predict(X))


def decision_remedies(scoring, model=None, y=LABELS):
    estimators = proposed(model or linear_model.LogisticRegression(), y, scoring=scoring)
    return {name: each for name, each in estimators.items() if "balanc" in name or "threshold" in name}


def score_on_new_rows(model, scorer, y):
    return metrics.get_scorer(scorer)(clone(model).fit(X[:600], y[:600]), X[600:], y[600:])


@pytest.mark.parametrize(
    ("scoring", "judge", "expected"),
    [
        ("f1", make_scorer(metrics.f1_score, pos_label="bad"), {TUNED_THRESHOLD}),
        ("balanced_accuracy", "balanced_accuracy", {TUNED_THRESHOLD}),
        (make_scorer(cost, greater_is_better=False), cost_scorer, {TUNED_THRESHOLD, "a decision threshold of 0.9"}),
        (cost_scorer, cost_scorer, {"a decision threshold of 0.9"}),
    ],
)
def test_each_remedy_for_a_scorer_of_labels_raises_it_on_new_rows(scoring, judge, expected):
    remedies = decision_remedies(scoring)
    assert set(remedies) == BALANCING | expected
    before = score_on_new_rows(linear_model.LogisticRegression(), judge, LABELS)
    assert all(score_on_new_rows(remedy, judge, LABELS) > before + 0.03 for remedy in remedies.values())


@pytest.mark.parametrize("scoring", [None, "roc_auc", "average_precision", "neg_log_loss", "accuracy", "precision"])
def test_the_line_between_classes_stays_where_moving_it_is_useless_or_trivial(scoring):
    assert not decision_remedies(scoring)


@pytest.mark.parametrize("scoring", ["recall", make_scorer(metrics.recall_score, pos_label="bad")])
def test_recall_alone_gets_no_threshold_and_is_told_the_price(scoring):
    assert set(decision_remedies(scoring)) == {f"{name} (at the price of more false alarms)" for name in BALANCING}


def test_a_model_gets_only_what_it_can_take():
    three_classes = np.digitize(X[:, 0], [0.8, 1.4])
    assert set(decision_remedies("f1_macro", GaussianNB(), three_classes)) == BALANCING - {CLASS_WEIGHTS}
    assert set(decision_remedies("f1", linear_model.RidgeClassifier())) == {CLASS_WEIGHTS, TUNED_THRESHOLD}
    weighted = linear_model.LogisticRegression(class_weight="balanced")
    assert set(decision_remedies("accuracy", weighted)) == {TUNED_THRESHOLD}


def test_the_cost_of_each_is_the_fits_that_it_makes():
    class Counted(linear_model.LogisticRegression):
        n_fits = 0

        def fit(self, X, y):
            Counted.n_fits += 1
            return super().fit(X, y)

    proposals = proposals_in(study_of(Counted(), LABELS, scoring="f1"))
    for name in {*BALANCING, TUNED_THRESHOLD}:
        Counted.n_fits = 0
        proposals[name].learner.make_estimator().fit(X[:200], LABELS[:200])
        assert Counted.n_fits == proposals[name].cost


def write_table(folder):
    rows = pd.DataFrame({"a": X[:600, 0], "b": X[:600, 1], "y": LABELS[:600]})
    rows.to_csv(folder / "table.csv", index=False)
    return rows


def printed_f1(script, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(script)])
    with threadpool_limits(1):
        runpy.run_path(str(script), run_name="__main__")
    return float(capsys.readouterr().out.partition("f1: ")[2].split()[0])


def test_a_learner_is_advised_to_balance_and_that_is_saved_and_exported(tmp_path, capsys, monkeypatch):
    write_table(tmp_path)
    dataset = {"kind": "table", "file": tmp_path / "table.csv", "target": "y", "scoring": "f1"}
    result = bvdesk.run({"dataset": dataset, "learner": {"kind": "logistic"}, "replicates": 10}, workers=1)
    result.save(tmp_path / "saved.bvd")
    saved = bvdesk.load(tmp_path / "saved.bvd")
    winner = saved.diagnosis.trials.winner
    assert winner.name in BALANCING
    assert winner.runs_in_a_study
    saved.export(tmp_path / "model.py", remedy="best")
    assert printed_f1(tmp_path / "model.py", capsys, monkeypatch) == pytest.approx(winner.score, abs=0.06)


def test_a_tuned_threshold_has_a_script_that_keeps_the_positive_class(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("bvdesk.export.script.validation.SMALL_TABLE_REPEATS", 1)  # each tuning is slow
    rows = write_table(tmp_path)
    model = linear_model.LogisticRegression()
    study = study_of(model, rows["y"], rows[["a", "b"]], scoring=["f1", "roc_auc", "average_precision"])
    learner = proposals_in(study)[TUNED_THRESHOLD].learner
    chosen = ChosenModel("tuned", learner, study.series[0].dataset, 1.0, 1.0, "bad")
    (tmp_path / "model.py").write_text(Program(chosen, study.options).write(), encoding="utf-8")
    assert 0.15 < printed_f1(tmp_path / "model.py", capsys, monkeypatch) < 0.6


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (ensemble.GradientBoostingRegressor(n_estimators=30, loss="quantile", alpha=0.1), PINBALL),
        (make_pipeline(StandardScaler(), ensemble.HistGradientBoostingRegressor(max_iter=30)), PINBALL),
        (ensemble.HistGradientBoostingRegressor(max_iter=30, loss="quantile", quantile=0.1), "r2"),
        (linear_model.QuantileRegressor(quantile=0.1, alpha=0), "neg_mean_absolute_error"),
        (ensemble.BaggingRegressor(DecisionTreeRegressor(max_depth=2), random_state=0), "neg_mean_absolute_error"),
    ],
)
def test_a_model_is_first_offered_with_the_right_objective(model, scoring):
    name, remedy = next(iter(proposed(model, PRICES, scoring=scoring).items()))
    assert name.startswith("training it for")
    assert type(remedy) is type(model)
    assert score_on_new_rows(remedy, scoring, PRICES) > score_on_new_rows(model, scoring, PRICES)


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.9), PINBALL),
        (ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.5), "neg_mean_absolute_error"),
        (ensemble.GradientBoostingRegressor(), "neg_mean_poisson_deviance"),
        (ensemble.GradientBoostingRegressor(), "r2"),
        (ensemble.RandomForestRegressor(), PINBALL),
    ],
)
def test_an_objective_that_is_right_or_cannot_be_set_is_left(model, scoring):
    assert not any(name.startswith("training it for") for name in proposed(model, PRICES, scoring=scoring))


def test_names_say_what_a_change_does():
    names = {*proposed(ensemble.GradientBoostingRegressor()), *proposed(linear_model.LogisticRegression(C=1), LABELS)}
    assert not any("alpha" in name for name in names)  # which scikit-learn 1.10 has too, and ignores beside C
    assert names >= {
        "a lower learning rate (learning_rate = 0.03)",
        "a larger ensemble (n_estimators = 400)",
        "less regularisation (C = 10)",
    }


@pytest.mark.parametrize(
    "scoring", [metrics.mean_absolute_error, ["r2", lambda y, p: 0], lambda y_true, y_pred, sample_weight=None: 0]
)
def test_a_metric_given_as_a_scorer_is_refused_before_training(scoring):
    with pytest.raises(SettingError, match="make_scorer"):
        bvdesk.plan(X, PRICES, scoring=scoring)
    with pytest.raises(SettingError, match="make_scorer"):
        bvdesk.diagnose(linear_model.Ridge(), X, PRICES, scoring=scoring)

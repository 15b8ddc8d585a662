import itertools
import os
from typing import ClassVar

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from mlxtend.evaluate import bias_variance_decomp
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import bvdesk
from bvdesk.diagnosis.records import held_out_detail
from bvdesk.diagnosis.rounds import splits
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.presets import find_study
from bvdesk.learners import learners_for
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays
from tests.making import command, predict, sample_of, study

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-3, 3, (400, 2))
Y = np.sin(2 * X[:, 0]) + RANDOM.normal(0, 0.1, 400)
QUICK = {"replicates": 3, "remedy_seconds": 0}
TERMS_ONLY = {"replicates": 3, "advice": False}  # for checks in which the costly reference models play no part


def table_file(path, inputs, target):
    pd.DataFrame(inputs).add_prefix("x").assign(y=target).to_csv(path / "t.csv", index=False)
    return {"kind": "table", "file": path / "t.csv", "target": "y"}


def test_pure_noise_has_variance_one_over_k_and_no_signal(tmp_path):
    random = np.random.default_rng(1)
    table = table_file(tmp_path, random.normal(size=(2000, 5)), random.normal(size=2000))
    result = bvdesk.run(study("knn", table, ("k", [1, 5, 20]), replicates=10))
    assert result.table["variance"] == pytest.approx([1, 1 / 5, 1 / 20], rel=0.1)
    assert result.diagnosis.finding == "no-signal"
    bootstrap = bvdesk.run(
        study({"kind": "knn", "k": 1}, table | {"resampling": "bootstrap", "advice": False}, replicates=3)
    )
    assert bootstrap.table["variance"][0] == pytest.approx(0.54, abs=0.06)


def test_the_verdict_names_bias_for_a_line_and_variance_for_a_full_tree():
    assert bvdesk.diagnose(LinearRegression(), X, Y, replicates=5, remedy_seconds=0).diagnosis.finding == "high-bias"
    noisy = X[:, 0] + np.random.default_rng(2).normal(size=400)
    assert (
        bvdesk.diagnose(DecisionTreeRegressor(), X, noisy, replicates=5, remedy_seconds=0).diagnosis.finding
        == "high-variance"
    )
    assert (
        bvdesk.diagnose(LinearRegression(), X[:24], noisy[:24], replicates=5, remedy_seconds=0).diagnosis.finding
        == "unsure"
    )


def test_a_linear_models_variance_and_learning_curve_follow_theory():
    random = np.random.default_rng(3)
    inputs = random.normal(size=(3000, 9))
    result = bvdesk.diagnose(
        LinearRegression(), inputs, inputs.sum(axis=1) + random.normal(size=3000), size=400, replicates=20, advice=False
    )
    curve = held_out_detail(result.steps[0][0]).learning_curve
    sizes, variance = np.transpose([(point.size, point.variance.value) for point in curve])
    assert variance == pytest.approx(10 / (sizes - 11), rel=0.25)
    assert result.table["bias2_plus_noise"][0] == pytest.approx(1, abs=3 * result.table["bias2_plus_noise_se"][0])
    assert result.table["all_data_error"][0] < result.table["total"][0]


@pytest.mark.parametrize(
    ("tree", "theirs", "ours"),
    [(DecisionTreeRegressor, "mse", "squared"), (DecisionTreeClassifier, "0-1_loss", "domingos")],
)
def test_plug_in_terms_equal_mlxtends(tree, theirs, ours):
    fits, y = [], Y if theirs == "mse" else (X[:, 0] + RANDOM.normal(size=400) > 0) * 1

    class Recording(tree):
        def predict(self, inputs):
            fits.append(super().predict(inputs))
            return fits[-1]

    loss, bias, variance = bias_variance_decomp(
        Recording(), X[:300], y[:300], X[300:], y[300:], theirs, 21, random_seed=1
    )
    terms = bvdesk.decompose(fits, y[300:], ours, corrected=False)
    assert (terms.total, terms.bias2, np.abs(terms.variance_at).mean()) == pytest.approx(
        (loss, bias, variance), abs=1e-9
    )


def test_warm_starts_do_not_carry_over_and_seeds_are_reported():
    warm, cold = (RandomForestRegressor(5, warm_start=each) for each in (True, False))
    results = [
        bvdesk.diagnose(model, X, Y, **TERMS_ONLY) for model in (warm, cold, RandomForestRegressor(5, random_state=1))
    ]
    assert results[0].table["variance"] == results[1].table["variance"]
    assert not hasattr(warm, "estimators_")
    assert warm.random_state is None
    assert ("is included" in results[0].notes[-1], "is not included" in results[2].notes[-1]) == (True, True)


def test_any_object_with_fit_and_predict_will_do():
    class Mean:
        offset = 0

        def fit(self, inputs, y):
            self.mean = y.mean()

        def predict(self, inputs):
            return np.full((len(inputs), 1), self.mean + self.offset)

    flat, column = (
        bvdesk.diagnose(Mean(), X, y, {"offset": [0, 2]}, **TERMS_ONLY).table for y in (Y, pd.DataFrame({"y": Y}))
    )
    assert flat["total"].tolist() == column["total"].tolist()
    assert flat["total"] == pytest.approx([Y.var(), Y.var() + 4], rel=0.15)


@pytest.fixture(scope="module")
def plain():
    return bvdesk.diagnose(KNeighborsRegressor(), X, Y, **QUICK)


@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (1, 1e9)])
def test_the_units_of_the_target_only_scale_the_terms(plain, scale, shift):
    moved = bvdesk.diagnose(KNeighborsRegressor(), X, Y * scale + shift, **QUICK)
    assert moved.table["variance"] == pytest.approx(plain.table["variance"] * scale**2, rel=1e-5)
    assert moved.verdict[:12] == plain.verdict[:12]


def test_a_pipeline_on_a_shuffled_frame_with_a_sweep_that_holds_none(tmp_path):
    frame = pd.DataFrame({"a": X[:, 0], "side": np.where(X[:, 1] > 0, "up", "down")}, index=RANDOM.permutation(400))
    model = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["side"]), ("passthrough", ["a"])), DecisionTreeRegressor()
    )
    result = bvdesk.diagnose(
        model, frame, pd.Series(Y, frame.index), {"decisiontreeregressor__max_depth": [1, None]}, **QUICK
    )
    assert result.table["decisiontreeregressor__max_depth"].tolist() == ["1", "None"]
    assert result.table["total"][1] < 0.05 < result.table["total"][0]
    result.save(tmp_path / "r.bvd")
    again = bvdesk.load(tmp_path / "r.bvd")
    assert again.verdict == result.verdict
    assert "<img" in again._repr_html_()
    with pytest.raises(bvdesk.InputError, match="only there"):
        bvdesk.run(again.study)


def test_the_names_of_labels_do_not_matter():
    side = X[:, 0] + np.random.default_rng(4).normal(size=400) > 0
    tables = [
        bvdesk.diagnose(LogisticRegression(), X, np.where(side, *names), loss="zero-one", **TERMS_ONLY).table
        for names in (("yes", "no"), (1, -1))
    ]
    assert tables[0]["total"] == tables[1]["total"] == pytest.approx(tables[0]["error_rate"])


def test_sorted_rows_and_a_class_of_one():
    inputs, labels = load_iris(return_X_y=True)
    labels[-1] = 3

    class Checking(DecisionTreeClassifier):
        seen: ClassVar = []

        def fit(self, inputs, y):
            self.seen.append(set(y))
            return super().fit(inputs, y)

    result = bvdesk.diagnose(Checking(), inputs, labels, replicates=5, advice=False)
    assert all(seen >= {0, 1, 2} for seen in Checking.seen)
    assert any('too few rows to be in every training set: "3" (1)' in note for note in result.notes)


def test_fits_that_do_not_converge_give_one_note(recwarn):
    notes = bvdesk.diagnose(LogisticRegression(max_iter=1), X * 50, Y > 0, **TERMS_ONLY).notes
    assert [note for note in notes if "converge" in note] == ["LogisticRegression: 5 of 5 fits did not converge."]
    assert not recwarn.list


def test_a_fit_that_fails_is_counted_and_a_model_that_always_fails_is_an_error():
    calls = itertools.count()

    class Flaky(LinearRegression):
        def fit(self, inputs, y):
            return {}["boom"] if next(calls) == 1 else super().fit(inputs, y)  # the first is on shuffled targets

    assert "1 of 5 fits failed" in bvdesk.diagnose(Flaky(), X, Y, workers=1, **TERMS_ONLY).notes[0]
    with pytest.raises(bvdesk.InputError, match="contains NaN"):
        bvdesk.diagnose(LinearRegression(), np.where(X > 2, np.nan, X), Y, **TERMS_ONLY)


@pytest.mark.parametrize("grouped", [False, True])
def test_splits_are_disjoint_and_hold_every_row_out_once(grouped):
    frame, held_out = frame_from_arrays(X, Y > 0, SplitArguments(np.arange(400) // 7 if grouped else None), None), []
    for number in range(5):
        held, rest = splits.hold_out(frame, 0, number)
        for one, other in itertools.combinations([held, *splits.draw_disjoint(frame, rest, 3, 90, RANDOM)], 2):
            assert not set(frame.groups[one]) & set(frame.groups[other])
        held_out += held.tolist()
    assert sorted(held_out) == list(range(400))


def test_copies_and_near_copies_of_a_row_do_not_leak():
    copies = np.arange(80).repeat(5)
    noise, near = np.random.default_rng(5).normal(size=80)[copies], X[copies] + 1e-6 * X

    def finds_signal(inputs, **groups):
        return (
            bvdesk.diagnose(
                KNeighborsRegressor(1), inputs, noise, replicates=5, remedy_seconds=0, **groups
            ).diagnosis.finding
            != "no-signal"
        )

    assert (finds_signal(near, groups=""), finds_signal(near, groups=copies), finds_signal(X[copies])) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize("seed", [3, 4, 5])
def test_the_true_model_is_not_told_that_it_has_bias(seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(1000, 3))
    y = inputs @ [1, 2, 3] + 3 * random.normal(size=1000)
    assert (
        bvdesk.diagnose(LinearRegression(), inputs, y, replicates=5, remedy_seconds=0).diagnosis.finding == "near-floor"
    )


def test_an_exact_fit_is_called_one():
    assert bvdesk.diagnose(LinearRegression(), X, X @ [1, 2], **QUICK).diagnosis.finding == "exact"


def test_a_rare_class_is_seen_by_log_loss_from_the_models_own_probabilities():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(600, 2))
    rare = inputs[:, 0] + random.normal(size=600) > 2.2
    by_labels = bvdesk.diagnose(LogisticRegression(), inputs, rare, replicates=5, loss="zero-one", remedy_seconds=0)
    assert "Brier" in by_labels.verdict
    theirs = -cross_val_score(LogisticRegression(), inputs, rare, scoring="neg_log_loss").mean()
    result = bvdesk.diagnose(LogisticRegression(), inputs, rare, replicates=5, loss="log", advice=False)
    assert result.table["all_data_error"][0] == pytest.approx(theirs, rel=0.05)


def test_preprocessing_sees_only_the_training_rows():
    frame = frame_from_arrays(
        np.array([[1.5], [3.5], [np.nan], *[[100.25]] * 20]), np.arange(23.5 - 0.5) ** 2, SplitArguments(), None
    )
    assert frame.encode_rows(np.arange(3), np.arange(4)).tolist() == [[-1, 0], [1, 0], [0, 1], [97.75, 0]]


@pytest.mark.parametrize(
    ("rows", "columns", "rounding"), [(5000, 3, 9), (5000, 2, 1), (500, 20, 9)], ids=["tree", "ties", "products"]
)
def test_large_neighbour_searches_equal_the_plain_one(rows, columns, rounding):
    inputs, y = RANDOM.random((rows, columns)).round(rounding), RANDOM.random(rows)
    squares = ((inputs[:50, None] - inputs) ** 2).sum(axis=2).round(11)
    edge = np.sort(squares)[:, 6:7]
    weights = (squares < edge) + (squares == edge) * (7 - (squares < edge).sum(1, keepdims=True)) / (
        squares == edge
    ).sum(1, keepdims=True)
    np.testing.assert_allclose(
        predict({"kind": "knn", "k": 7}, sample_of(inputs, y), inputs[:50])[:, 0], weights @ y / 7
    )


@pytest.mark.parametrize("classes", [False, True])
def test_every_learner_finds_a_plain_signal(tmp_path, classes):
    table = table_file(tmp_path, X, np.where(X[:, 0] > 0, "a", "b") if classes else X[:, 0] + 4) | {"advice": False}
    kinds = learners_for(find_study(study(dataset=table)).series[0].dataset.domain)
    for some in (list(kinds)[:8], list(kinds)[8:]):
        totals = bvdesk.run(
            study(dataset=table, series=[{"learner": {"kind": kind}} for kind in some], replicates=2)
        ).table["total"]
        assert (totals < (0.2 if classes else 0.5)).all(), some


@pytest.mark.skipif(
    "WINEPREFIX" in os.environ and os.name == "nt", reason="dask never finishes setting its clock under Wine"
)
def test_a_cluster_gives_identical_results_even_when_a_worker_is_killed(tmp_path):
    table = table_file(tmp_path, X, Y)
    chosen = find_study(study("tree", table, ("max_depth", [2, 6]), replicates=5, remedy_seconds=0))
    expected = bvdesk.run(chosen, workers=1).table
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        victims = [psutil.Process(next(iter(cluster.workers.values())).pid)]
        killed = (
            Run(chosen, lambda progress: progress.share > 0.3 and victims and victims.pop().kill())
            .execute(executor=client)
            .table
        )
        assert not victims
        assert all(killed[name].tobytes() == expected[name].tobytes() for name in expected)
        arguments = ("diagnose", table["file"], "--target", "y", "--replicates", 2, "--format", "csv")
        assert command(*arguments, "--scheduler", cluster.scheduler_address).stdout == command(*arguments).stdout
        assert (
            bvdesk.run("figure-05", executor=client).table["bias2"].tolist()
            == bvdesk.run("figure-05").table["bias2"].tolist()
        )

"""Models and tables of libraries that bvdesk does not need. A test that needs one is skipped without it."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import ThreadpoolController

import bvdesk
from bvdesk.learners import threads
from tests.diagnosis.test_own_sweeps import BARE, CV, X, Y, check_staged_sweep

MSE = "neg_mean_squared_error"


def assert_same_error(model, inputs, y, **given):
    table = bvdesk.diagnose(model, inputs, y, scoring=MSE, **given, **BARE).table
    expected = cross_val_score(model, inputs, y, scoring=MSE, cv=CV, error_score="raise", **given).mean()
    assert (table[MSE][0], -table["all_data_error"][0]) == pytest.approx((expected, expected), rel=1e-5)


class Watcher:
    """A model that calls a function whenever it is fitted."""

    def __init__(self, look):
        self.look = look

    def fit(self, inputs, y):
        self.look()
        return self

    def predict(self, inputs):
        return np.zeros(len(inputs))


def test_lightgbm_is_held_to_one_thread_during_a_run_and_no_longer(monkeypatch):
    limits = [-1]
    library = SimpleNamespace(
        LGBM_GetMaxThreads=lambda pointer: setattr(pointer._obj, "value", limits[-1]),
        LGBM_SetMaxThreads=lambda limit: limits.append(limit.value),
    )
    monkeypatch.setitem(sys.modules, "lightgbm.basic", SimpleNamespace(_LIB=library))
    seen = set()
    bvdesk.diagnose(lambda: Watcher(lambda: seen.add(limits[-1])), X, Y, **BARE)
    assert (seen, limits[-1]) == ({1}, -1)


def test_a_library_that_is_imported_after_the_first_run_is_held_to_one_thread(monkeypatch):
    bvdesk.diagnose(Ridge(), X, Y, **BARE)
    late = SimpleNamespace(user_api="openmp", internal_api="openmp", prefix="late", filepath="late", num_threads=8)
    late.set_num_threads = lambda count: setattr(late, "num_threads", count)
    late.info = lambda **kwargs: dict(vars(late))

    def find_pools():
        controller = ThreadpoolController()
        controller.lib_controllers.append(late)
        return controller

    monkeypatch.setattr(threads, "ThreadpoolController", find_pools)
    monkeypatch.setitem(sys.modules, "a_late_library", late)
    seen = set()
    try:
        bvdesk.diagnose(lambda: Watcher(lambda: seen.add(late.num_threads)), X, Y, **BARE)
    finally:
        threads._find_thread_pools.cache_clear()
    assert (seen, late.num_threads) == ({1}, 8)


@pytest.mark.parametrize("kind", ["Regressor", "Classifier"])
def test_lightgbm(kind, monkeypatch):
    model_class = getattr(pytest.importorskip("lightgbm"), f"LGBM{kind}")
    model = model_class(min_child_samples=2, subsample=0.8, subsample_freq=1, verbose=-1)
    check_staged_sweep(model, "n_estimators", monkeypatch)
    check_staged_sweep(model.set_params(boosting_type="dart"), "n_estimators", monkeypatch, is_trained_once=False)
    if kind == "Regressor":
        assert_same_error(model.set_params(random_state=0, n_estimators=5), X, Y, params={"init_score": Y / 2})


@pytest.mark.parametrize("kind", ["Regressor", "Classifier"])
def test_xgboost(kind, monkeypatch):
    xgboost = pytest.importorskip("xgboost")
    model = getattr(xgboost, f"XGB{kind}")(subsample=0.8, min_child_weight=0)
    check_staged_sweep(model, "n_estimators", monkeypatch)
    check_staged_sweep(getattr(xgboost, f"XGBRF{kind}")(), "n_estimators", monkeypatch, is_trained_once=False)
    if kind == "Regressor":
        params = {"eval_set": [(X[:5], Y[:5])], "verbose": False}
        assert_same_error(model.set_params(random_state=0, n_estimators=5), X, Y, params=params)


def test_skorch(monkeypatch):
    skorch = pytest.importorskip("skorch")
    torch = pytest.importorskip("torch")
    inputs, y = X.astype(np.float32), Y.astype(np.float32)[:, None]
    settings = {"module__in_features": 3, "module__out_features": 1, "lr": 0.1, "train_split": None, "verbose": 0}
    fresh = skorch.NeuralNetRegressor(torch.nn.Linear, iterator_train__shuffle=True, batch_size=8, **settings)
    check_staged_sweep(fresh, "max_epochs", monkeypatch, inputs, y)
    assert_same_error(skorch.NeuralNetRegressor(torch.nn.Linear(3, 1), lr=0.1, train_split=None, verbose=0), inputs, y)
    first, second = (bvdesk.diagnose(fresh, inputs, y, **BARE | {"workers": count}).diagnosis.error for count in (1, 2))
    assert first == second


def test_keras(monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    keras = pytest.importorskip("keras")

    def build(X, y, initializer):
        network = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer=initializer)])
        network.compile(optimizer=keras.optimizers.SGD(0.1), loss="mse")
        return network

    params = {"epochs": 2, "verbose": 0}
    assert_same_error(
        keras.wrappers.SKLearnRegressor(build, model_kwargs={"initializer": "zeros"}), X, Y, params=params
    )
    model = keras.wrappers.SKLearnRegressor(build, model_kwargs={"initializer": "glorot_uniform"})
    quiet = {"verbose": 0}
    swept = bvdesk.diagnose(model, X, Y, {"epochs": [1, 2]}, params=quiet, scoring=MSE, **BARE)
    alone = [bvdesk.diagnose(model, X, Y, params=quiet | {"epochs": count}, scoring=MSE, **BARE) for count in (1, 2)]
    for column in ("total", MSE):
        assert swept.table[column] == pytest.approx([result.table[column][0] for result in alone])
    assert swept.study.series[0].learner.settings_swept_at_once


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_a_table_keeps_its_columns_names(library):
    module = pytest.importorskip(library)
    columns = {"a": X[:, 0], "kind": np.where(X[:, 1] > 0, "high", "low").tolist(), "site": np.arange(60) // 3, "y": Y}
    table = module.DataFrame(columns) if library == "polars" else module.table(columns)
    inputs = table.drop("y")
    model = make_pipeline(make_column_transformer((StandardScaler(), ["a"]), (OneHotEncoder(), ["kind"])), Ridge())
    assert_same_error(model, inputs, table["y"])
    result = bvdesk.diagnose(model, inputs, table["y"], groups="site", replicates=5, workers=1)
    assert result.diagnosis.split == "groups"
    assert len(result.segments("kind")["rows"]) == 2
    assert any("forest" in remedy.name or "boosting" in remedy.name for remedy in result.diagnosis.remedies)

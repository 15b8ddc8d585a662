"""Whatever runs with a caller's own dataset or learner also saves, exports and opens."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.datasets import DATASETS
from bvdesk.learners import LEARNERS
from tests.making import study


class Line(bvdesk.KnownTruth):
    geometry = bvdesk.Interval

    kind: str = "line"
    size: int = 20
    cut: int | None = None
    limit: float = math.inf
    shape: Callable = np.sin
    file: Path | None = None

    @property
    def domain(self):
        return bvdesk.Domain("regression", self.size, 1, extent=(0, 1))

    def problem(self):
        x = np.linspace(0, 1, self.cut or 10)[:, None]
        return bvdesk.Problem(bvdesk.Points(x), self.shape(x), self.draw, bvdesk.Interval(x[:, 0]))

    def draw(self, random):
        x = random.random((self.size, 1))
        return bvdesk.Sample(bvdesk.Points(x), self.shape(x) + random.normal(size=x.shape), self.domain)


class Capped(bvdesk.Learner):
    kind: str = "capped"
    cap: float = math.inf
    share: float = 1
    count: int = 1
    centre: Callable = np.mean

    def fit(self, sample, queries, random):
        return bvdesk.Fit(np.full(len(queries), min(self.cap, self.share * self.centre(sample.targets))))


def install(patch):
    patch.setitem(DATASETS, "line", Line)
    patch.setitem(LEARNERS, "capped", Capped)


def reopened(result, folder):
    result.save(folder / "r.bvd")
    loaded = bvdesk.load(folder / "r.bvd")
    np.testing.assert_equal(dict(loaded.table), dict(result.table))
    for each in (result, loaded):
        each.export(folder / "r.json")
    return loaded


@pytest.mark.parametrize("installed", ["never", "for the run", "always"])
@pytest.mark.parametrize("parameter", ["size", "cut", "limit", "cap", "share"])
def test_settings_that_no_file_can_hold_may_be_swept_or_stay(tmp_path, parameter, installed):
    with pytest.MonkeyPatch.context() as patch:
        if installed != "never":
            install(patch)
        result = bvdesk.run(study(Capped(), Line(), (parameter, [4, 6])))
        loaded = reopened(result, tmp_path)
        if installed == "always":
            np.testing.assert_equal(dict(bvdesk.run(loaded.study).table), dict(result.table))
    if installed == "for the run":
        assert bvdesk.load(tmp_path / "r.bvd").table["total"].tolist() == result.table["total"].tolist()


@pytest.mark.parametrize(("learner", "dataset"), [(Capped(centre=np.median), Line()), (Capped(), Line(shape=np.cos))])
def test_a_function_that_was_not_saved_is_not_replaced_by_the_default(tmp_path, monkeypatch, learner, dataset):
    install(monkeypatch)
    loaded = reopened(bvdesk.run(study(learner, dataset)), tmp_path)
    with pytest.raises(bvdesk.InputError, match="was given in Python"):
        bvdesk.run(loaded.study)


@pytest.mark.parametrize("is_installed", [False, True])
@pytest.mark.parametrize(("parameter", "power"), [("share", -0.5), ("cap", -0.5), ("count", 0.5)])
def test_a_follower_has_its_values_after_opening(tmp_path, parameter, power, is_installed):
    sweep = {"parameter": "size", "values": [20, 40], "follow": {"parameter": parameter, "power": power}}
    with pytest.MonkeyPatch.context() as patch:
        if is_installed:
            install(patch)
        result = bvdesk.run(study(Capped(), "curve") | {"sweep": sweep})
        result.save(tmp_path / "r.bvd")
    assert bvdesk.load(tmp_path / "r.bvd").table[parameter].tolist() == result.table[parameter].tolist()


def test_a_wrapped_plugin_with_a_function_is_saved(tmp_path, monkeypatch):
    install(monkeypatch)
    result = bvdesk.run(study({"kind": "bagging", "learner": "capped"}, "line"))
    assert reopened(result, tmp_path).study == result.study


def test_a_setting_in_upper_case_is_swept(tmp_path):
    class Wide(Line):
        N: int = 3

    assert reopened(bvdesk.run(study("knn", Wide(), ("N", [1, 2]))), tmp_path).table["N"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("parameter", "scale", "values"), [("max_depth", 1, [3, 4]), ("max_features", 0.1, [0.1 * 10**0.5, 0.4])]
)
def test_a_parameter_that_is_none_follows_the_size(tmp_path, parameter, scale, values):
    sweep = {"parameter": "size", "values": [10, 16], "follow": {"parameter": parameter, "scale": scale}}
    result = bvdesk.run(study(DecisionTreeRegressor(), "curve") | {"sweep": sweep})
    assert [getattr(case.learner.make_estimator(), parameter) for case in result.study.series[0].cases] == values
    reopened(result, tmp_path)


def test_the_setting_file_is_a_path_that_no_output_replaces(tmp_path):
    class Textual(Line):
        file: str = "a.csv"

    with pytest.raises(bvdesk.SettingError, match="must be declared as file: pathlib"):
        bvdesk.run(study("knn", Textual()))
    data = tmp_path / "a.csv"
    data.write_text("kept")
    result = bvdesk.run(study("knn", Line(file=data)))
    with pytest.raises(bvdesk.InputError):
        result.export(data)
    reopened(result, tmp_path)
    assert data.read_text() == "kept" and str(tmp_path) not in (tmp_path / "r.json").read_text("utf-8")

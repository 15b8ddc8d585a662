"""The Dataset panel shows a plug-in's dataset as it does a built-in one."""

from typing import Literal

import numpy as np
import pytest
from pydantic import Field

import bvdesk
from bvdesk.datasets import DATASETS
from tests.making import study


class Line(bvdesk.KnownTruth):
    """A straight line with Gaussian noise."""

    title = "A line"
    geometry = bvdesk.Interval

    kind: str = "line"
    size: int = Field(20, ge=2, le=100)
    slope: float = 1.0
    # Types that no built-in setting has.
    variant: Literal[1, 2] = 1
    names: tuple[str, ...] = ("x",)
    breaks: tuple[float, ...] | None = None
    centred: bool | None = None

    @property
    def domain(self):
        return bvdesk.Domain("regression", self.size, dimensions=1, extent=(0, 1))

    def problem(self):
        x = np.linspace(0, 1, 11)[:, None]
        return bvdesk.Problem(bvdesk.Points(x), self.slope * x, self.draw, bvdesk.Interval(x[:, 0]), np.ones(len(x)))

    def draw(self, random):
        x = random.random((self.size, 1))
        return bvdesk.Sample(bvdesk.Points(x), self.slope * x + random.normal(size=x.shape), self.domain)


@pytest.fixture
def installed_line(monkeypatch):
    monkeypatch.setitem(DATASETS, "line", Line)


def test_a_plugins_dataset_is_listed_previewed_and_edited(installed_line, window, settle, enter):
    settle(study(dataset="curve"))
    window.dataset.kind.setCurrentText("A line")
    enter("Slope", "3")
    enter("Names", "a, b")
    window.dataset.form.editors["variant"].widget.setCurrentText("2")
    assert settle().study.series[0].dataset == Line(slope=3, names=("a", "b"), variant=2)
    assert window.dataset.preview.isVisible() and window.dataset.preview.chart.layers
    assert not window.messages.text


def test_a_saved_dataset_is_listed_without_its_plugin(window, settle, tmp_path):
    bvdesk.run(study() | {"dataset": Line()}).save(tmp_path / "r.bvd")
    window.opener.open(tmp_path / "r.bvd")
    assert settle().complete
    assert window.dataset.kind.currentData() == "line"

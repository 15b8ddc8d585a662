"""The window with a plug-in's dataset, and with results whose dataset or learner it does not have."""

import pytest
from sklearn.linear_model import Ridge

import bvdesk
from tests.learners.plugin_sites import declare, installed, read_examples
from tests.making import study

EXAMPLES, _ = read_examples("add-a-dataset.md")


@pytest.fixture
def site(tmp_path):
    declare(tmp_path, "bvdesk.datasets", {"runge": (EXAMPLES["runge.py"], "Runge")})
    return tmp_path


def test_a_plugins_dataset_is_in_the_list_with_its_form(site, window, settle, enter):
    with installed(site):
        settle(study("knn", "curve", replicates=3))
        window.dataset.kind.setCurrentText("Runge's function")
        assert settle().table["noise"] == pytest.approx(0.1**2)
        enter("Noise", "0.5")
        assert settle().table["noise"] == pytest.approx(0.5**2)


def test_a_result_opens_without_its_dataset_or_its_estimator(site, window, settle):
    with installed(site):
        saved = bvdesk.run(study(Ridge(), "runge", ("alpha", [0.1, 10]), replicates=3))
        saved.save(site / "r.bvd")
    window.opener.open(site / "r.bvd")
    assert settle().table["total"].tolist() == saved.table["total"].tolist()
    assert (window.dataset.kind.currentText(), window.model.kind.currentText()) == ("Not installed", "Your model")
    window.model.kind.setCurrentText("Nearest neighbours")
    settle()
    window.dataset.kind.setCurrentText("Curve")
    result = settle()
    assert result.complete and result.study.datasets[0].kind == "curve"

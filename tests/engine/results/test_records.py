"""A program can read what a result says without reading its words."""

from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.diagnosis.finding import Finding
from bvdesk.diagnosis.verdict import verdict_on
from bvdesk.document.storage.result_format import MEASURES
from bvdesk.engine.results.notices import FitProblem, Stopped, Trouble, TroubledFits
from bvdesk.engine.results.step import Measures
from tests.making import study

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.uniform(-1, 1, (600, 2)), RANDOM.normal(size=600)


@pytest.mark.parametrize(
    ("model", "y", "finding"),
    [
        (LinearRegression(), np.cos(4 * X[:, 0]) + NOISE / 10, "high-bias"),
        (DecisionTreeRegressor(), 2 * X[:, 0] + NOISE, "high-variance"),
        (LinearRegression(), 2 * X[:, 0] + NOISE / 3, "near-floor"),
        (LinearRegression(), NOISE, "no-signal"),
        (LinearRegression(), X[:, 0], "exact"),
    ],
)
def test_the_finding_is_a_value(model, y, finding):
    result = bvdesk.diagnose(model, X, y, replicates=10, remedy_seconds=0)
    assert result.diagnosis.finding is Finding(finding)
    assert result.diagnosis.error == result.table["error"][0]


def test_a_floor_of_the_models_own_is_not_put_down_to_another_model():
    found = bvdesk.diagnose(DecisionTreeRegressor(), X, 2 * X[:, 0] + NOISE, replicates=5, remedy_seconds=0).diagnosis
    own, other = (str(verdict_on(replace(found, sets_own_floor=is_own), 1)) for is_own in (True, False))
    assert f"reached by {found.floor_model}" in other
    assert "reached by" not in own


def test_a_known_truth_has_no_diagnosis():
    result = bvdesk.run(study())
    assert (result.diagnosis, result.verdict) == (None, "")


def test_fits_that_did_not_converge_are_counted():
    result = bvdesk.diagnose(LogisticRegression(max_iter=1), X, X[:, 0] + NOISE > 0, replicates=5, advice=False)
    (notice,) = (each for each in result.notices if isinstance(each, TroubledFits))
    assert (notice.problem, notice.count, notice.out_of) == (FitProblem(Trouble.NOT_CONVERGED), 5, 5)


def test_a_message_keeps_its_brackets_and_is_not_mistaken_for_bvdesks_own():
    class Failing(LinearRegression):
        def fit(self, inputs, y):
            raise ValueError("(did not converge) f(x)")

    with pytest.raises(bvdesk.InputError, match=r"The fits failed\. .*ValueError: \(did not converge\) f\(x\)$"):
        bvdesk.diagnose(Failing(), X, NOISE, replicates=5)


def test_a_stopped_run_says_how_far_it_came():
    assert replace(bvdesk.run(study()), replicates=4).notices == [Stopped(4, 6)]


def test_every_measure_has_its_place_in_the_file():
    assert set(MEASURES) == {field.name for field in fields(Measures)}

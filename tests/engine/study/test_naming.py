from pathlib import Path

import pytest
from pydantic import Field
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.engine.study.study import Study
from tests.making import study


def polynomial(degree, **others):
    return {"learner": {"kind": "polynomial", "degree": degree}} | others


@pytest.mark.parametrize(
    ("series", "names"),
    [
        ([polynomial(1), polynomial(9)], ("Polynomial, degree = 1", "Polynomial, degree = 9")),
        ([polynomial(1), polynomial(1)], ("Polynomial", "Polynomial (2)")),
        ([polynomial(1), polynomial(9, label="wild")], ("Polynomial", "wild")),
        ([polynomial(1), {"learner": {"kind": "knn"}}], ("Polynomial", "Nearest neighbours")),
        (
            [polynomial(degree, sweep={"parameter": "degree", "values": [1, 2]}) for degree in (1, 9)],
            ("Polynomial", "Polynomial (2)"),
        ),
        (
            [polynomial(1, dataset={"kind": "curve", "noise": noise}) for noise in (0.25, 1)],
            ("Polynomial, noise = 0.25", "Polynomial, noise = 1"),
        ),
        (
            [{"learner": {"kind": "ridge", "alpha": alpha}} for alpha in (0.1 + 0.2, 1 / 3)],
            ("Ridge regression, α = 0.3", "Ridge regression, α = 0.333333"),
        ),
        (
            [{"learner": {"kind": "polynomial", "penalty": "none", "alpha": alpha}} for alpha in (1, 2)],
            ("Polynomial", "Polynomial (2)"),
        ),
        (
            [{"learner": {"kind": "svm", "c": c, "gamma": c, "epsilon": free}} for c, free in ((1, 0), (2, 0), (2, 1))],
            ("SVM, C = 1, ε = 0", "SVM, C = 2, ε = 0", "SVM, C = 2, ε = 1"),
        ),
        (
            [{"learner": DecisionTreeRegressor(max_depth=depth)} for depth in (3, None)],
            ("DecisionTreeRegressor, max_depth = 3", "DecisionTreeRegressor"),
        ),
    ],
)
def test_series_are_named_by_what_sets_them_apart(series, names):
    assert Study.parse(study(dataset="curve", series=series)).labels == names


def test_a_plug_in_is_named_by_its_numbers_alone():
    class Stored(bvdesk.Learner):
        kind: str = "stored"
        file: Path = Path("/home/me/weights")
        limit: float | None = Field(None, title="AUC limit", json_schema_extra={"examples": [0.5]})

        def fit(self, sample, queries, random):
            raise NotImplementedError

    learners = [Stored(), Stored(file=Path("/home/you/weights")), Stored(limit=0.5)]
    labels = Study.parse(study(dataset="curve", series=[{"learner": learner} for learner in learners])).labels
    assert labels == ("Stored", "Stored (2)", "Stored, AUC limit = 0.5")

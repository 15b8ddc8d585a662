import pytest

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
    ],
)
def test_series_are_named_by_what_sets_them_apart(series, names):
    assert Study.parse(study(dataset="curve", series=series)).labels == names

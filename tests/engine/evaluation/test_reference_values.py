"""Values from an independent implementation, which had its own Monte Carlo error: hence the √2."""

import numpy as np
import pytest

import bvdesk
from tests.making import study

SINUSOID = [
    ("knn", "k", (1, 3, 10), False, [(0.094, 0.223), (0.155, 0.113), (0.301, 0.053)]),
    ("knn", "k", (1, 3, 10), True, [(0.003, 0.461), (0.010, 0.166), (0.053, 0.061)]),
    ({"kind": "network", "gain": 0.05}, "hidden", (1, 5, 15), False, [(0.435, 0.018), (0.387, 0.056), (0.342, 0.065)]),
    ({"kind": "network", "gain": 0.05}, "hidden", (1, 5, 15), True, [(0.101, 0.024), (0.085, 0.056), (0.070, 0.065)]),
    ({"kind": "network", "gain": 0.15}, "hidden", (1, 5, 15), False, [(0.437, 0.025), (0.273, 0.119), (0.189, 0.112)]),
    ({"kind": "network", "gain": 0.15}, "hidden", (1, 5, 15), True, [(0.102, 0.027), (0.052, 0.112), (0.027, 0.143)]),
]


@pytest.mark.parametrize(("learner", "parameter", "values", "ambiguous", "expected"), SINUSOID)
def test_sinusoid(learner, parameter, values, ambiguous, expected):
    table = bvdesk.run(
        study(learner, {"kind": "sinusoid", "ambiguous": ambiguous}, (parameter, values), replicates=100)
    ).table
    for term, reference in zip(("bias2", "variance"), np.transpose(expected), strict=True):
        assert (np.abs(table[term] - reference) <= 3 * np.sqrt(2) * table[term + "_se"] + 0.0005).all()


@pytest.mark.parametrize(
    ("learner", "sweep", "best", "total"),
    [
        ("knn", ("k", range(1, 21)), (5, 8), 1.8),
        ("parzen", ("bandwidth", range(1, 11)), (3, 5), 1.7),
        ({"kind": "network", "hidden": 4}, ("iterations", (50, 100, 200, 300, 500, 1000)), (200, 300), 2.6),
        ({"kind": "network", "stop": "best", "iterations": 300}, ("hidden", (8, 24)), (24, 24), 1.9),
    ],
)
def test_digits(learner, sweep, best, total):
    """A split moves a total by up to 0.1, so three are averaged."""
    runs = [study(learner, {"kind": "digits", "split_seed": seed}, sweep, replicates=20) for seed in range(3)]
    totals = np.mean([bvdesk.run(run).table["total"] for run in runs], axis=0)
    assert best[0] <= sweep[1][totals.argmin()] <= best[1]
    assert totals.min() == pytest.approx(total, abs=0.1)

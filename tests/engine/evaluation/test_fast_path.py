"""The fast path, against fitting one replicate at a time."""

import numpy as np
import pytest

import bvdesk
from bvdesk.engine.evaluation.known_truth import fast_path
from bvdesk.engine.evaluation.known_truth.evaluation import KnownTruthEvaluation


@pytest.mark.parametrize(
    ("dataset", "kind", "parameter", "more"),
    [
        ({"kind": "sinusoid", "ambiguous": True, "grid": 24}, "knn", "k", {"loss": "zero-one"}),
        ({"kind": "sinusoid", "grid": 24}, "tree", "max_depth", {"seeds": 2}),
        ({"kind": "curve"}, "knn", "k", {}),
        ({"kind": "curve", "size": 1500}, "tree", "max_depth", {}),
        ({"kind": "function", "inputs": 5}, "tree", "max_depth", {}),
        ({"kind": "density"}, "parzen", "bandwidth", {}),
        ({"kind": "curve"}, "polynomial", "degree", {}),
        ({"kind": "sinusoid", "ambiguous": True, "grid": 24}, "naive_bayes", "smoothing", {"loss": "log"}),
        ({"kind": "function", "size": 30}, "ridge", "alpha", {"estimate_error": True}),
        ({"kind": "density"}, "histogram", "bins", {}),
        ({"kind": "sinusoid", "grid": 24}, "logistic", "c", {}),
    ],
)
def test_a_batch_gives_what_single_fits_do(monkeypatch, dataset, kind, parameter, more):
    sweep = {"parameter": parameter, "values": [1, 2, 5]}
    study = {"replicates": 33, "dataset": dataset, "learner": {"kind": kind}, "sweep": sweep, **more}
    assert_same_when_fitted_singly(monkeypatch, study)


def test_several_sweeps_in_a_batch_give_what_single_fits_do(monkeypatch):
    depths = {"parameter": "max_depth", "values": [1, 3]}
    series = [
        {"learner": {"kind": "tree"}, "sweep": depths},
        {"learner": {"kind": "knn"}, "sweep": {"parameter": "k", "values": [2, 7]}},
        {"learner": {"kind": "tree", "max_leaves": 3}, "sweep": depths},
    ]
    assert_same_when_fitted_singly(monkeypatch, {"replicates": 33, "dataset": {"kind": "curve"}, "series": series})


def assert_same_when_fitted_singly(monkeypatch, study):
    batched = bvdesk.run(study)
    monkeypatch.setattr(KnownTruthEvaluation, "max_batch_size", 1)
    monkeypatch.setattr(fast_path, "predict_at_once", lambda *_: None)
    singly = bvdesk.run(study)
    np.testing.assert_equal(batched.table, singly.table)
    np.testing.assert_equal(*(vars(each.steps[0][1].detail.kept) for each in (batched, singly)))

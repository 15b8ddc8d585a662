"""Which learners run where, and what scikit-learn's models answer there."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import bvdesk
from bvdesk.core.samples import CODE, Domain, Points, class_code
from bvdesk.datasets import build_dataset
from bvdesk.engine.study.study import Study
from bvdesk.learners import LEARNERS, build_learner, learners_for
from tests.making import predict, sample_of, study

GENERAL = {"knn", "parzen", "network", "tree", "random_features", "ridge", "forest", "boosting", "svm"}
GENERAL |= {"gaussian_process", "radial_basis", "subset"}
OF_CLASSES = {"logistic", "lda", "qda", "naive_bayes"}
WRAPPERS = {"bagging", "cross_validated"}


def blobs(classes):
    """Overlapping classes, already standardised."""
    labels = np.arange(60) % classes
    inputs = np.random.default_rng(0).normal(size=(60, 3)) + 1.5 * np.eye(3)[labels]
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    return inputs, labels, sample_of(inputs, class_code(np.eye(classes)[labels]), classes)


@pytest.mark.parametrize(
    ("dataset", "default", "kinds"),
    [
        ("sinusoid", "knn", GENERAL | OF_CLASSES | {"fourier"}),
        ("plane", "knn", GENERAL | OF_CLASSES | {"fourier"}),
        ("digits", "knn", GENERAL | OF_CLASSES | {"convolutional", "augmented"}),
        ("curve", "knn", GENERAL | {"spline", "polynomial", "fourier", "lasso"}),
        ("density", "histogram", {"histogram", "parzen", "gaussian"}),
    ],
)
def test_each_dataset_offers_every_learner_that_can_run_on_it(dataset, default, kinds):
    offered = list(learners_for(build_dataset({"kind": dataset}).domain))
    assert (offered[0], set(offered)) == (default, kinds | WRAPPERS)


@pytest.mark.parametrize(("dataset", "share"), [("sinusoid", 0.6), ("curve", 0.75), ("digits", 0.9)])
@pytest.mark.parametrize("kind", ["ridge", "forest", "boosting", "svm"])
def test_the_proposed_sweep_does_better_than_a_constant(kind, dataset, share):
    dataset = {"kind": dataset} | ({"grid": 40} if dataset == "sinusoid" else {})
    domain = build_dataset(dataset).domain
    sweep = next(iter(build_learner({"kind": kind}, domain).proposed_sweeps(domain).items()))
    constant = bvdesk.run(study({"kind": "tree", "max_depth": 0}, dataset, replicates=2)).table["total"][0]
    assert bvdesk.run(study(kind, dataset, sweep, replicates=2)).table["total"].min() < share * constant


@pytest.mark.parametrize("kind", ["ridge", "logistic", "svm"])
def test_the_units_of_coordinates_do_not_matter(kind):
    inputs, _, sample = blobs(2)
    rescaled = inputs * [1000, 0.01, 1] + 50
    found = predict({"kind": kind}, sample_of(rescaled, sample.targets, 2), rescaled)
    np.testing.assert_allclose(found, predict({"kind": kind}, sample, inputs), atol=0.01)


@pytest.mark.parametrize("classes", [2, 3])
def test_ridge_answers_with_least_squares_on_the_class_code(classes):
    inputs, _, sample = blobs(classes)
    expected = Ridge(3).fit(inputs, sample.targets).predict(inputs).reshape(60, -1).clip(-CODE, CODE)
    np.testing.assert_allclose(predict({"kind": "ridge", "alpha": 3}, sample, inputs), expected, atol=1e-9)


def test_an_svm_answers_with_its_margin():
    inputs, labels, sample = blobs(2)
    expected = CODE * SVC(C=1, gamma=0.3).fit(inputs, labels).decision_function(inputs).clip(-1, 1)
    found = predict({"kind": "svm", "c": 1, "gamma": 0.3}, sample, inputs)
    np.testing.assert_allclose(found[:, 0], expected, atol=0.01)


def test_coupling_recovers_the_shares_behind_consistent_pairs():
    class Pairs:
        classes_ = (0, 1, 2)

        def decision_function(self, queries):
            return 2 * np.array([[0.5 / 0.8, 0.5 / 0.7, 0.3 / 0.5]]) - 1

    margins = LEARNERS["svm"]().margins(Pairs(), np.zeros((1, 1)))
    np.testing.assert_allclose((margins + 1) / 2, [[0.5, 0.3, 0.2]])


def test_under_zero_one_loss_an_svm_answers_with_its_class_even_inside_a_wrapper():
    inputs, labels, sample = blobs(3)
    settings = {"kind": "cross_validated", "learner": {"kind": "svm", "c": 1}, "parameter": "gamma", "values": [0.3]}
    learner = build_learner(settings, sample.domain).for_labels()
    expected = class_code(np.eye(3)[SVC(C=1, gamma=0.3).fit(inputs, labels).predict(inputs)])
    np.testing.assert_array_equal(learner.fit(sample, Points(inputs), np.random.default_rng(0)).values, expected)


def test_a_run_tells_the_learner_its_loss(monkeypatch):
    monkeypatch.setattr(LEARNERS["svm"], "margins", lambda *_: 1 / 0)
    assert bvdesk.run(study({"kind": "bagging", "learner": "svm"}, loss="zero-one", replicates=2)).table["total"] < 0.2
    with pytest.raises(bvdesk.InputError, match="ZeroDivisionError"):
        bvdesk.run(study("svm", replicates=2))


@pytest.mark.parametrize("learner", ["svm", "ridge", {"kind": "bagging", "learner": "svm"}])
def test_log_loss_without_probabilities_is_refused_when_run_and_not_when_read(learner):
    read = Study.parse(study(learner, loss="log"))
    with pytest.raises(bvdesk.InputError, match=r'needs probabilities.*Use the loss "zero-one" or "squared"'):
        bvdesk.run(read)


@pytest.mark.parametrize("kind", ["spline", "polynomial", "fourier"])
def test_smoothers_of_one_input_learn_classes(kind):
    x, labels = np.linspace(-1, 1, 30), np.arange(30) // 10
    found = predict({"kind": kind}, sample_of(x, class_code(np.eye(3)[labels]), 3), [-0.7, 0, 0.7])
    assert found.argmax(axis=1).tolist() == [0, 1, 2]


def test_only_scikit_learns_fits_need_a_process_to_be_stopped():
    domain = Domain("classification", 50, 1, classes=2)
    for kind in learners_for(domain).keys() - WRAPPERS:
        for settings in ({"kind": kind}, *({"kind": wrapper, "learner": kind} for wrapper in WRAPPERS)):
            assert build_learner(settings, domain).interruptible == (kind != "svm"), settings

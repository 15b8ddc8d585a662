"""bvdesk's own ways to the answers of scikit-learn and numpy."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR

from bvdesk.core.samples import Points, class_code
from bvdesk.engine.evaluation.conditions import fitting_conditions
from bvdesk.engine.evaluation.fitting import attempt_fits
from bvdesk.engine.results.notices import FitProblem, Trouble
from bvdesk.learners import build_learner, support_vectors
from bvdesk.learners.builtin.logistic import Logistic
from bvdesk.learners.families import group_into_families
from bvdesk.learners.linear import least_squares, ridge_traces
from bvdesk.learners.support_vectors import BlockwiseMachine
from tests.making import predict, sample_of


def blobs(classes, dimensions, seed=0):
    """Overlapping classes of unequal sizes, already standardised."""
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=80)
    inputs = random.normal(size=(80, dimensions)) + random.normal(size=(classes, dimensions))[labels]
    return (inputs - inputs.mean(axis=0)) / inputs.std(axis=0), labels


@pytest.mark.parametrize("c", [1e-4, 1, 100])
@pytest.mark.parametrize(("classes", "dimensions"), [(2, 3), (4, 3), (3, 100)])
def test_logistic_regression_finds_the_optimum(classes, dimensions, c):
    inputs, labels = blobs(classes, dimensions)
    queries, _ = blobs(classes, dimensions, seed=1)
    expected = LogisticRegression(C=c, solver="newton-cg", tol=1e-10).fit(inputs, labels).predict_proba(queries)
    sample = sample_of(inputs, class_code(np.eye(classes)[labels]), classes)
    np.testing.assert_allclose(predict({"kind": "logistic", "c": c}, sample, queries), class_code(expected), atol=1e-4)


def test_logistic_coefficients_are_in_the_units_of_the_inputs():
    inputs, labels = blobs(2, 3)
    units = np.array([1000, 0.01, 1])
    sample = sample_of(inputs * units + 5, class_code(np.eye(2)[labels]), 2)
    fit = build_learner({"kind": "logistic"}, sample.domain).fit(sample, Points(inputs), np.random.default_rng(0))
    expected = LogisticRegression(solver="newton-cg", tol=1e-10).fit(inputs, labels).coef_[0]
    np.testing.assert_allclose(fit.coefficients * units, expected, rtol=1e-4)


@pytest.mark.parametrize("labels", [[0, 0, 2, 2], [1, 1, 1, 1]], ids=["separable", "one class"])
def test_logistic_regression_without_a_penalty_is_certain_where_the_sample_is(labels):
    x = np.arange(4.0)
    targets = class_code(np.eye(3)[labels])
    np.testing.assert_allclose(predict({"kind": "logistic", "c": 1e9}, sample_of(x, targets, 3), x), targets, atol=1e-6)


def test_on_a_table_only_the_penalty_that_does_not_converge_is_said_not_to(monkeypatch):
    monkeypatch.setattr(
        Logistic, "build", lambda self, *_: LogisticRegression(C=self.c, max_iter=20 if self.c < 1 else 1)
    )
    inputs, labels = blobs(2, 3)
    sample = sample_of(inputs, class_code(np.eye(2)[labels]), 2)
    sample = replace(sample, domain=replace(sample.domain, inputs="standardised"))
    families = group_into_families([Logistic(c=0.01), Logistic(c=100)])
    with fitting_conditions():
        attempts = attempt_fits(families, sample, sample.inputs, np.random.SeedSequence(0))
    assert [attempt.problems for attempt in attempts.values()] == [(), (FitProblem(Trouble.NOT_CONVERGED),)]


@pytest.mark.parametrize("max_precomputed_size", [0, 1000])
@pytest.mark.parametrize(("dimensions", "gamma"), [(3, 0.7), (40, "scale")])
@pytest.mark.parametrize("classes", [0, 2, 5])
def test_a_blockwise_machine_answers_as_libsvm_does(classes, dimensions, gamma, max_precomputed_size, monkeypatch):
    monkeypatch.setattr(support_vectors, "MAX_PRECOMPUTED_SIZE", max_precomputed_size)
    inputs, labels = blobs(classes or 4, dimensions)
    inputs *= 2
    queries = np.random.default_rng(1).normal(size=(3000, dimensions))

    def machine():
        return SVC(gamma=gamma, tol=1e-8, decision_function_shape="ovo") if classes else SVR(gamma=gamma, tol=1e-8)

    found, expected = (model.fit(inputs, 3 * labels) for model in (BlockwiseMachine(machine()), machine()))
    np.testing.assert_allclose(found.predict(queries), expected.predict(queries), atol=1e-6)
    if classes:
        np.testing.assert_allclose(found.decision_function(queries), expected.decision_function(queries), atol=1e-6)


def test_a_machine_without_support_vectors_is_a_constant():
    inputs, _ = blobs(2, 40)
    np.testing.assert_allclose(BlockwiseMachine(SVR()).fit(inputs, np.full(80, 3.0)).predict(inputs), 3)


@pytest.mark.parametrize("penalty", [0, 1e-3])
@pytest.mark.parametrize("condition", [1, 3e4, 1e7, 1e30])
@pytest.mark.parametrize("shape", [(40, 12), (12, 40), (12, 12)])
def test_least_squares_is_exact_however_ill_conditioned(shape, condition, penalty):
    """The design is made from its singular values. The last of them is 1/condition, and 1e-30 counts as 0."""
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(length, 12)))[0] for length in shape)
    singular_values = np.append(np.linspace(1, 0.5, 11), 1 / condition)
    design = left * singular_values @ right.T
    targets = random.normal(size=(shape[0], 2))
    rank = 11 if condition == 1e30 else 12
    filters = (singular_values / (singular_values**2 + penalty))[:rank]
    expected = right[:, :rank] * filters @ left[:, :rank].T @ targets
    error = abs(least_squares(design, targets, penalty) - expected).max() / abs(expected).max()
    assert error < (1e-7 if condition == 1e7 else 1e-10)
    assert ridge_traces(design, [penalty]) == pytest.approx(filters @ singular_values[:rank])

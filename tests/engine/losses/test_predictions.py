import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bvdesk


def test_a_constant_miss_is_all_squared_bias():
    terms = bvdesk.decompose(np.zeros((5, 3)), np.full(3, 2))
    assert (terms.bias2, terms.variance, terms.total) == (4, 0, 4)


@given(st.integers(2, 70), st.integers(1, 9), st.integers(1, 4), st.booleans())
def test_terms_match_their_definitions(fits, points, outputs, corrected):
    random = np.random.default_rng([fits, points, outputs])
    predictions, truth = random.normal(size=(fits, points, outputs)), random.normal(size=(points, outputs))
    terms = bvdesk.decompose(predictions, truth, corrected=corrected)
    total = ((predictions - truth) ** 2).sum(axis=2).mean(axis=0)
    variance = predictions.var(axis=0, ddof=corrected).sum(axis=1)
    np.testing.assert_allclose([terms.variance_at, terms.total_at], [variance, total], atol=1e-12)
    np.testing.assert_allclose([terms.total, terms.bias2], [total.mean(), (total - variance).mean()], atol=1e-12)


def test_standard_errors_are_the_plain_jackknife():
    random = np.random.default_rng(0)
    predictions, truth = random.normal(1, size=(60, 7)), np.zeros(7)
    rests = [np.delete(predictions, np.s_[batch::20], axis=0) for batch in range(20)]
    variances = np.array([rest.var(axis=0, ddof=1).mean() for rest in rests])
    biases = np.array([(rest**2).mean() for rest in rests]) - variances
    terms = bvdesk.decompose(predictions, truth)
    assert (terms.variance_se, terms.bias2_se) == pytest.approx(
        (np.sqrt(19 * variances.var()), np.sqrt(19 * biases.var()))
    )


@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (1, 1e9), (1e-3, 0)])
def test_units_of_y_only_scale_the_terms(scale, shift):
    random = np.random.default_rng(1)
    predictions, truth = random.random((40, 30)), random.random(30)
    plain, moved = (
        bvdesk.decompose(predictions, truth),
        bvdesk.decompose(predictions * scale + shift, truth * scale + shift),
    )
    assert (moved.bias2, moved.variance) == pytest.approx((plain.bias2 * scale**2, plain.variance * scale**2), rel=1e-5)


def test_integers_are_not_truncated():
    assert bvdesk.decompose([[0], [1]], [0], corrected=False).bias2 == 0.25


@pytest.mark.parametrize("shaped", [lambda y: y[:, None], pd.DataFrame, pd.Series, list])
def test_a_column_of_truth_is_not_broadcast(shaped):
    predictions, truth = np.random.default_rng(2).random((4, 4)), np.arange(4.0)
    assert bvdesk.decompose(predictions, shaped(truth)).total == bvdesk.decompose(predictions, truth).total


def test_a_failed_fit_is_counted():
    with pytest.warns(UserWarning, match="1 of 3 fits"):
        terms = bvdesk.decompose([[1.0], [np.nan], [3.0]], [0])
    assert (terms.failed, terms.total) == (1, 5)


@pytest.mark.parametrize(
    ("predictions", "truth", "message"),
    [
        (np.zeros((1, 3)), np.zeros(3), "at least 2 fits"),
        (np.zeros((4, 3)), np.zeros(4), r"shape \(4, 3\)"),
        (np.zeros((4, 1)), [np.nan], "truth: holds NaN"),
        ([["a"], ["b"]], ["a"], "array of numbers"),
    ],
)
def test_bad_arrays_are_refused(predictions, truth, message):
    with pytest.raises(bvdesk.InputError, match=message):
        bvdesk.decompose(predictions, truth)


def test_three_votes_under_both_kinds_of_zero_one_loss():
    votes = [["B"], ["B"], ["A"]]
    kohavi, domingos = (
        bvdesk.decompose(votes, ["A"], "zero-one", corrected=False),
        bvdesk.decompose(votes, ["A"], "domingos"),
    )
    assert (kohavi.bias2, kohavi.variance, kohavi.total) == pytest.approx((4 / 9, 2 / 9, 2 / 3))
    assert (domingos.bias2, domingos.variance, domingos.total) == pytest.approx((1, -1 / 3, 2 / 3))
    assert bvdesk.decompose(votes, ["A"], "zero-one").variance == pytest.approx(2 / 9 * 3 / 2)


def test_log_loss_reference():
    terms = bvdesk.decompose([[[0.9, 0.1]], [[0.5, 0.5]]], [0], "log")
    assert (terms.total, terms.bias2, terms.variance) == pytest.approx((0.399254, 0.287682, 0.111572), abs=1e-6)


@given(st.integers(2, 30), st.integers(2, 5))
def test_with_noise_the_terms_add_up_to_the_risk(fits, classes):
    random = np.random.default_rng([fits, classes])
    truth, probabilities = random.dirichlet(np.ones(classes), 6), random.dirichlet(np.ones(classes), (fits, 6))
    votes, log = (
        bvdesk.decompose(probabilities.argmax(axis=2), truth, "zero-one"),
        bvdesk.decompose(probabilities, truth, "log"),
    )
    assert votes.noise + votes.bias2 + votes.variance == pytest.approx(
        1 - truth[range(6), probabilities.argmax(axis=2)].mean()
    )
    assert log.noise + log.bias2 + log.variance == pytest.approx(-(truth * np.log(probabilities)).sum(axis=2).mean())
    centre = np.exp(np.log(probabilities).mean(axis=0))
    centre /= centre.sum(axis=1, keepdims=True)
    assert log.variance == pytest.approx((centre * np.log(centre / probabilities)).sum(axis=2).mean())

"""Each loss against scikit-learn, scipy and closed forms."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import bvdesk
from bvdesk.core.samples import class_code, class_probabilities
from bvdesk.engine.losses.decompositions import DensityLog, Log, Squared, ZeroOne
from bvdesk.engine.losses.estimates import RunningMean


@pytest.mark.parametrize("classes", [2, 4])
def test_risks_equal_scikit_learns(classes):
    probabilities, labels = np.random.default_rng(0).dirichlet(np.ones(classes), 12), np.arange(12) % classes
    truth = np.eye(classes)[labels]
    predictions, targets = class_code(probabilities), class_code(truth)
    risks = [loss(truth, True, 1e-12).risk(predictions, targets, predictions) for loss in (Squared, ZeroOne, Log)]
    assert risks == pytest.approx(
        [
            metrics.mean_squared_error(targets, predictions, multioutput="raw_values").sum(),
            metrics.zero_one_loss(labels, probabilities.argmax(axis=1)),
            metrics.log_loss(labels, probabilities),
        ]
    )


def test_a_density_is_normalised_before_its_risk_is_taken():
    loss = DensityLog(np.full((4, 1), 0.5), True, 1e-12, weights=np.full(4, 0.5))
    flat = np.full((4, 1), 7.0)  # on an interval of length 2
    assert loss.risk(flat[:3], flat[:3], flat) == pytest.approx(np.log(2))


def test_the_central_fit_under_log_loss_is_the_normalised_geometric_mean():
    loss = Log(np.array([[1.0, 0.0]]), True, 1e-12)
    codes = loss.encode(class_code(np.array([[[0.9, 0.1]], [[0.5, 0.5]]])))
    assert class_probabilities(loss.central_fit(codes.mean(axis=0)))[0] == pytest.approx([0.75, 0.25])


def test_probabilities_still_sum_to_one_after_the_floor():
    terms = bvdesk.decompose([[[1.0, 0.0]]] * 2, [1], "log", floor=0.25)
    assert (terms.total, terms.variance) == pytest.approx((-np.log(0.25 / 1.25), 0))


def test_rounded_probabilities_of_the_truth_are_normalised():
    assert bvdesk.decompose([[0], [1]], [[0.3333] * 3], "zero-one").noise == pytest.approx(1 / 3)


def test_tied_main_predictions_share_domingos_bias():
    terms = bvdesk.decompose([["A"], ["B"]], ["A"], "domingos")
    assert (terms.bias2, terms.variance) == pytest.approx((0.5, 0))


@pytest.mark.parametrize("fits", [7, 27, 60])
def test_every_standard_error_is_the_plain_jackknife_also_with_uneven_batches(fits):
    predictions, batches = np.random.default_rng(0).normal(1, size=(fits, 7)), min(fits, 20)
    rests = [np.delete(predictions, np.s_[batch::batches], axis=0) for batch in range(batches)]
    totals = np.array([(rest**2).mean() for rest in rests])
    variances = np.array([rest.var(axis=0, ddof=1).mean() for rest in rests])
    terms = bvdesk.decompose(predictions, np.zeros(7))
    assert [terms.total_se, terms.variance_se, terms.bias2_se] == pytest.approx(
        [np.sqrt((batches - 1) * values.var()) for values in (totals, variances, totals - variances)]
    )


def test_a_running_mean_equals_scipys():
    values, running = np.random.default_rng(0).normal(size=5), RunningMean()
    for value in values:
        running.add(value)
    assert (running.value, running.se) == pytest.approx((values.mean(), stats.sem(values)))

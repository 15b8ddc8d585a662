"""What a table's rounds add up to, against models whose every answer is known."""

from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor

import bvdesk
from bvdesk.diagnosis.records import held_out_detail

X = np.random.default_rng(0).normal(size=(200, 1))
Y = np.random.default_rng(1).normal(5, 3, 200)


diagnose = partial(bvdesk.diagnose, advice=False)


class Guesser(BaseEstimator):
    """Ignores the data. Its answers have mean 0 and variance 4, all of it from the seed."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, inputs, y):
        return self

    def predict(self, inputs):
        return np.random.default_rng(self.random_state).normal(0, 2, len(inputs))


def test_each_row_gets_its_own_mean_and_bias():
    result = diagnose(DummyRegressor(strategy="constant", constant=2), X, Y, replicates=10)
    step = result.steps[0][0]
    assert held_out_detail(step).mean_prediction == pytest.approx(np.full(200, 2))
    assert step.pointwise.bias2 == pytest.approx((Y - 2) ** 2)
    assert step.pointwise.variance == pytest.approx(np.zeros(200))


def test_the_confusion_matrix_has_a_row_for_each_true_class():
    labels = np.repeat(["a", "b", "c"], [100, 60, 40])
    result = diagnose(DummyClassifier(strategy="constant", constant="a"), X, labels, replicates=5)
    assert held_out_detail(result.steps[0][0]).confusion.tolist() == [[100, 0, 0], [60, 0, 0], [40, 0, 0]]
    assert (result.table["error_rate"][0], result.table["train_error"][0]) == pytest.approx(
        (0.5, 1)
    )  # two classes are wrong by 1


def test_the_training_error_is_the_mean_over_the_fits():
    errors = []

    class Mean:
        def fit(self, inputs, y):
            self.mean = y.mean()
            if len(y) == 80:  # not the fits of the learning curve, nor those to all the data
                errors.append(y.var())

        def predict(self, inputs):
            return np.full(len(inputs), self.mean)

    assert diagnose(Mean(), X, Y, replicates=5).table["train_error"][0] == pytest.approx(np.mean(errors))


def test_variance_from_the_seed_is_counted_in_full_and_not_laid_on_the_sample():
    table = diagnose(Guesser(), X, Y / 10, replicates=20, seeds=2).table
    found = [table[name][0] for name in ("variance", "optimisation_variance", "sampling_variance")]
    assert found == pytest.approx([4, 4, 0], abs=0.4)
    assert table["bias2_plus_noise"][0] == pytest.approx(np.mean((Y / 10) ** 2), abs=0.3)


def test_repeating_the_rows_of_each_group_does_not_shrink_the_standard_error():
    def error(times):
        people, model = np.arange(200).repeat(times), DummyRegressor(strategy="constant", constant=2)
        return diagnose(model, X[people], Y[people], groups=people, replicates=5).table["total_se"][0]

    assert error(6) == pytest.approx(error(1))

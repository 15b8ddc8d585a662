"""A table's standard errors, against the spread of its terms over fresh samples."""

import numpy as np
import pytest

import bvdesk

TERMS = ("total", "variance", "bias2_plus_noise", "all_data_error", "error")
SAMPLES = 50  # their spread is itself good to about 10%


class Line:
    def fit(self, inputs, y):
        self.weights = np.linalg.lstsq(inputs, y)[0]

    def predict(self, inputs):
        return inputs @ self.weights


class NearestNeighbour:
    def fit(self, inputs, y):
        self.inputs, self.y = inputs, y

    def predict(self, inputs):
        return self.y[((inputs[:, None] - self.inputs) ** 2).sum(axis=2).argmin(axis=1)]


def regression(random):
    inputs = random.normal(size=(150, 5))
    return bvdesk.diagnose(
        Line(), inputs, inputs.sum(axis=1) + 3 * random.normal(size=150), replicates=5, workers=1, advice=False
    )


def classes(random):
    inputs = random.normal(size=(150, 2))
    labels = np.where(inputs[:, 0] + random.normal(size=150) > 0, "a", "b")
    return bvdesk.diagnose(NearestNeighbour(), inputs, labels, replicates=5, workers=1, advice=False)


def groups(random):
    """Twelve nearly equal rows from each of 40 people, which tell no more than one from each."""
    people = np.arange(40).repeat(12)
    inputs = random.normal(size=(40, 2))[people] + 0.01 * random.normal(size=(480, 2))
    y = inputs.sum(axis=1) + random.normal(size=40)[people]
    return bvdesk.diagnose(Line(), inputs, y, groups=people, replicates=5, workers=1, advice=False)


@pytest.mark.parametrize("diagnose", [regression, classes, groups])
def test_standard_errors_match_the_spread_over_fresh_samples(diagnose):
    tables = [diagnose(np.random.default_rng(seed)).table for seed in range(SAMPLES)]
    ratios = {}
    for term in TERMS:
        claimed = np.sqrt(np.mean([table[term + "_se"][0] ** 2 for table in tables]))
        ratios[term] = claimed / np.std([table[term][0] for table in tables], ddof=1)
    assert all(0.5 < ratio < 2 for ratio in ratios.values()), ratios

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsRegressor

from bvdesk.core.samples import Points
from bvdesk.kernels.votes import decide
from bvdesk.learners import build_learner
from tests.making import predict, sample_of


def plain_knn(distances, targets, k):
    edge = np.sort(distances, axis=1)[:, k - 1 : k]
    nearer, tied = distances < edge, distances == edge
    return (nearer + tied * (k - nearer.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)) @ targets / k


def test_knn_equals_scikit_learn():
    random = np.random.default_rng(0)
    x, y, queries = random.random((300, 3)), random.random((300, 2)), random.random((2000, 3))
    for k in (1, 7, 300):
        expected = KNeighborsRegressor(k).fit(x, y).predict(queries)
        np.testing.assert_allclose(predict({"kind": "knn", "k": k}, sample_of(x, y), queries), expected, atol=1e-12)


@given(st.integers(1, 40), st.integers(0, 1000), st.booleans())
def test_a_sweep_of_k_shares_ties_as_the_plain_version_does(size, seed, images):
    random = np.random.default_rng(seed)
    points = (
        (random.random((size + 25, 256)) < 0.01).astype(np.uint8)
        if images
        else random.integers(0, 4, (size + 25, 2)) * 1.0
    )
    sample = sample_of(points[:size], random.random((size, 2)))
    ks = sorted(set(random.integers(1, size + 1, 3).tolist()))
    fits = build_learner({"kind": "knn"}, sample.domain).fit_sweep(ks, sample, Points(points[size:]), random)
    for k, fit in zip(ks, fits, strict=True):
        expected = plain_knn(cdist(points[size:], points[:size], "sqeuclidean"), sample.targets, k)
        np.testing.assert_allclose(fit.values, expected, atol=1e-12)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_tie_does_not_depend_on_row_order(order):
    sample = sample_of(np.array([[1, 0], [0, 1]])[order], np.array([0, 1])[order])
    assert predict({"kind": "knn", "k": 1}, sample, [[0, 0]]) == 0.5


def test_tied_votes_are_shared_whatever_the_classes_are_called():
    values, shares, swapped = np.array([[0.9], [0.0], [-0.3]]), np.empty((3, 2)), np.empty((3, 2))
    decide(values, shares)
    decide(-values, swapped)
    assert shares.tolist() == swapped[:, ::-1].tolist() == [[0, 1], [0.5, 0.5], [1, 0]]
    decide(np.array([[0.1 + 0.2, -1, 0.3]]), three := np.empty((1, 3)))
    assert three.tolist() == [[0.5, 0, 0.5]]


@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
@pytest.mark.parametrize("bandwidth", [0.7, 5])
def test_parzen_equals_its_formula(metric, bandwidth):
    random = np.random.default_rng(3)
    images, y = (random.random((80, 256)) < 0.3).astype(np.uint8), random.random((50, 3))
    count = cdist(images[50:], images[:50], "sqeuclidean")
    weights = np.exp(-count / (2 * bandwidth**2) if metric == "euclidean" else -count / bandwidth)
    settings = {"kind": "parzen", "bandwidth": bandwidth, "metric": metric}
    found = predict(settings, sample_of(images[:50], y), images[50:])
    np.testing.assert_allclose(found, weights @ y / weights.sum(axis=1, keepdims=True), atol=1e-9)


def test_a_tiny_bandwidth_gives_the_nearest_target():
    images = (np.arange(256) < np.array([[80], [90], [0]])).astype(np.uint8)
    sample = sample_of(images[:2], [0.25, 7])
    assert predict({"kind": "parzen", "bandwidth": 0.1}, sample, images[2:]) == pytest.approx(0.25)


@given(st.integers(2, 256), st.integers(1, 6), st.sampled_from([0, 1e3, 1e6, 1e20]))
def test_the_search_in_vector_lanes_is_exact_even_far_from_the_origin(size, dimensions, offset):
    random = np.random.default_rng([size, dimensions])
    points = random.random((size + 200, dimensions)) * max(1, offset / 1e6) + offset
    sample, k = sample_of(points[:size], random.random((size, 2))), int(random.integers(1, min(size, 33)))
    expected = plain_knn(cdist(points[size:], points[:size], "sqeuclidean"), sample.targets, k)
    np.testing.assert_allclose(predict({"kind": "knn", "k": k}, sample, points[size:]), expected, atol=1e-12)

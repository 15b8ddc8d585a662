from operator import attrgetter

import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.core.samples import Points, Sample
from bvdesk.datasets import build_dataset
from bvdesk.learners import build_learner
from tests.making import predict, sample_of, study

RANDOM = np.random.default_rng(0)
X, Y = np.sort(RANDOM.uniform(-1, 1, 25)), RANDOM.normal(size=25)


def curve(x, y):
    return sample_of(x, y)


@pytest.mark.parametrize("smoothing", [0, 1e-6, 1e-2, 10])
def test_the_cubic_spline_equals_scipys(smoothing):
    asked, mixed = np.linspace(X[0], X[-1], 50), RANDOM.permutation(25)
    found = predict({"kind": "spline", "smoothing": smoothing}, curve(X[mixed], Y[mixed]), asked)[:, 0]
    np.testing.assert_allclose(found, make_smoothing_spline(X, Y, lam=smoothing)(asked), atol=1e-6)


def test_the_linear_spline_solves_its_normal_equations():
    steps = np.diff(np.eye(25), axis=0)
    expected = np.linalg.solve(np.eye(25) + 0.3 * steps.T @ (steps / np.diff(X)[:, None]), Y)
    np.testing.assert_allclose(
        predict({"kind": "spline", "order": 1, "smoothing": 0.3}, curve(X, Y), X)[:, 0], expected
    )


@pytest.mark.parametrize("smoothing", [0, 1e-9])
@pytest.mark.parametrize("order", [1, 2])
def test_splines_take_few_points_and_repeated_inputs(order, smoothing):
    settings = {"kind": "spline", "order": order, "smoothing": smoothing}
    assert predict(settings, curve([0, 1, 1, 2], [5, 1, 3, 7]), [0, 1, 2])[:, 0] == pytest.approx([5, 2, 7], abs=1e-4)
    assert predict(settings, curve([1, 1], [1, 3]), [0])[0, 0] == pytest.approx(2)


def test_a_spline_stays_accurate_on_many_random_points():
    dataset = {"kind": "curve", "design": "random", "size": 50_000}
    assert bvdesk.run(study({"kind": "spline", "smoothing": 0.01}, dataset, replicates=3)).table["total"][0] < 5e-5


def test_polynomials_equal_numpys_and_have_least_norm_past_n():
    for degree in (0, 5):
        found = predict({"kind": "polynomial", "degree": degree}, curve(X, Y), X)[:, 0]
        np.testing.assert_allclose(found, np.polyval(np.polyfit(X, Y, degree), X), atol=1e-10)
    basis = np.polynomial.legendre.legvander
    expected = basis(X, 9) @ np.linalg.pinv(basis(X[::5], 9)) @ Y[::5]
    np.testing.assert_allclose(predict({"kind": "polynomial", "degree": 9}, curve(X[::5], Y[::5]), X)[:, 0], expected)


def test_a_cut_tree_equals_one_grown_to_that_depth():
    for settings, theirs in (
        ({"max_depth": 3}, {"max_depth": 3}),
        ({"max_leaves": 5}, {"max_leaf_nodes": 5}),
        ({}, {}),
    ):
        expected = DecisionTreeRegressor(**theirs).fit(X[:, None], Y).predict(X[:, None] + 0.01)
        np.testing.assert_allclose(predict({"kind": "tree", **settings}, curve(X, Y), X + 0.01)[:, 0], expected)


@pytest.mark.parametrize("kind", ["knn", "parzen", "spline", "polynomial", "fourier", "tree", "network"])
def test_the_units_of_y_do_not_matter(kind):
    plain, moved = (predict({"kind": kind}, curve(X, y), X + 0.01) for y in (Y, 1000 * Y + 1e9))
    np.testing.assert_allclose((moved - 1e9) / 1000, plain, atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "dataset"),
    [
        ({"kind": "knn", "k": 4}, "digits"), ({"kind": "knn", "k": 29}, "curve"), ({"kind": "parzen"}, "sinusoid"),
        ({"kind": "spline"}, "curve"), ({"kind": "spline", "order": 1}, "curve"), ({"kind": "spline", "smoothing": 0}, "curve"),
        ({"kind": "polynomial", "degree": 6}, "curve"), ({"kind": "polynomial", "degree": 90}, "curve"),
        ({"kind": "fourier"}, "sinusoid"),
    ],
)  # fmt: skip
def test_leave_one_out_shortcuts_equal_brute_force(settings, dataset):
    sample = build_dataset({"kind": dataset, "size": 30}).problem().draw(np.random.default_rng(1))
    learner = build_learner(settings, sample.domain)
    brute = [learner.fit(sample.take(np.arange(30) != i), sample.inputs.take([i]), RANDOM).values[0] for i in range(30)]
    name = learner.settings_swept_at_once
    found = (
        learner.left_out_sweep([attrgetter(*name)(learner)], sample)[0] if name else learner.left_out(sample, RANDOM)
    )
    np.testing.assert_allclose(found, brute, atol=1e-6)


@pytest.mark.parametrize(
    ("smoothing", "bias2", "variance"), [(1e-5, 1e-6, 0.00636), (1e-3, 0.000246, 0.00229), (0.1, 0.01495, 0.001)]
)
def test_the_exact_terms_of_a_linear_smoother(smoothing, bias2, variance):
    settings, papers_curve = {"kind": "spline", "smoothing": smoothing}, {"kind": "curve", "judged": "at"}
    problem = build_dataset(papers_curve).problem()
    x, truth = problem.geometry.x, problem.truth[:, 0]
    smoother = np.hstack([predict(settings, curve(x, unit), x) for unit in np.eye(100)])
    exact = {"bias2": ((smoother @ truth - truth) ** 2).mean(), "variance": 0.2**2 * (smoother**2).sum(axis=1).mean()}
    assert exact == pytest.approx({"bias2": bias2, "variance": variance}, rel=0.005, abs=5e-7)
    table = bvdesk.run(study(settings, papers_curve, replicates=400)).table
    assert all(abs(table[term][0] - value) < 3 * table[term + "_se"][0] for term, value in exact.items())


def test_the_variance_of_k_neighbours_is_noise_over_k():
    table = bvdesk.run(study("knn", "curve", ("k", [1, 5, 21]), replicates=400)).table
    assert (np.abs(table["variance"] - 0.04 / table["k"]) < 3 * table["variance_se"]).all()


def test_exactly_between_its_inputs_one_neighbour_answers_as_two():
    """Saved studies hold this setting, so it keeps its meaning."""
    table = bvdesk.run(study("knn", {"kind": "curve", "judged": "between"}, ("k", [1, 2]))).table
    assert table["variance"][0] == pytest.approx(table["variance"][1])


def test_cross_validation_picks_the_lowest_left_out_error():
    sample = build_dataset({"kind": "curve", "size": 30}).draw(np.random.default_rng(2))
    x, y = sample.inputs.values[:, 0], sample.targets[:, 0]
    errors = [
        sum((np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), d), x[i]) - y[i]) ** 2 for i in range(30))
        for d in range(8)
    ]
    chooser = build_learner(
        {"kind": "cross_validated", "learner": "polynomial", "values": list(range(8))}, sample.domain
    )
    fit = chooser.fit(sample, sample.inputs, RANDOM)
    assert fit.choice.index == np.argmin(errors)
    np.testing.assert_allclose(fit.values[:, 0], np.polyval(np.polyfit(x, y, np.argmin(errors)), x), atol=1e-9)


def test_folds_do_not_let_a_tree_see_its_own_answers():
    noise = Sample(Points(RANDOM.random((300, 1))), RANDOM.normal(size=(300, 1)), curve(X, Y).domain)
    chooser = build_learner({"kind": "cross_validated", "learner": "tree", "values": [0, 20]}, noise.domain)
    assert chooser.fit(noise, noise.inputs, RANDOM).choice.index == 0

"""Penalised polynomials, trees, forests and their members, against scikit-learn and the textbooks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text
from sklearn import ensemble, linear_model
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.core.samples import Points, class_code
from bvdesk.export.figures import choose_page
from bvdesk.kernels import cart
from bvdesk.learners import build_learner
from bvdesk.learners.sorted_sample import SortedSample
from tests.making import flats, predict, sample_of, study, table_study

seeds = st.integers(0, 10_000)
ASKED = np.linspace(-1, 1, 21)


def wave(seed, size):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, size)
    return x, np.sin(3 * x) + 0.3 * random.standard_normal(size)


def legendre(x, degree):
    return np.polynomial.legendre.legvander(x, degree)[:, 1:]


def fitted(settings, sample):
    return build_learner(settings, sample.domain).fit(sample, Points(ASKED[:, None]), np.random.default_rng(0))


@given(seeds, st.integers(3, 60), st.integers(1, 20), st.sampled_from([1e-6, 1e-2, 10]))
def test_ridge_is_scikit_learns(seed, size, degree, alpha):
    x, y = wave(seed, size)
    fit = fitted({"kind": "polynomial", "degree": degree, "penalty": "ridge", "alpha": alpha}, sample_of(x, y))
    theirs = linear_model.Ridge(alpha, solver="svd").fit(legendre(x, degree), y)
    np.testing.assert_allclose(fit.coefficients, theirs.coef_, atol=1e-6)
    np.testing.assert_allclose(fit.values[:, 0], theirs.predict(legendre(ASKED, degree)), atol=1e-5)


@pytest.mark.parametrize("alpha", [1e-5, 1e-3, 0.05, 5])
@given(seeds, st.integers(2, 60), st.integers(1, 25))
def test_the_lasso_meets_the_conditions_of_its_optimum(alpha, seed, size, degree):
    x, y = wave(seed, size)
    sample, settings = sample_of(x, y), {"kind": "polynomial", "degree": degree, "penalty": "lasso", "alpha": alpha}
    weights, residuals = fitted(settings, sample).coefficients, y - predict(settings, sample, x)[:, 0]
    pulls = legendre(x, degree).T @ residuals / size / alpha
    assert abs(residuals.mean()) < 1e-8 and np.abs(pulls).max() < 1 + 1e-3
    np.testing.assert_allclose(pulls[weights != 0], np.sign(weights[weights != 0]), atol=1e-3)


def test_the_lasso_is_scikit_learns_and_sets_coefficients_to_zero():
    x, y = wave(0, 50)
    ours = fitted({"kind": "polynomial", "degree": 12, "penalty": "lasso", "alpha": 0.01}, sample_of(x, y)).coefficients
    theirs = linear_model.Lasso(0.01, tol=1e-12, max_iter=10**6).fit(legendre(x, 12), y).coef_
    np.testing.assert_allclose(ours, theirs, atol=1e-8)
    assert 0 < np.count_nonzero(ours) < 12


def test_the_shortcut_for_ridge_equals_leaving_each_point_out():
    x, y = wave(1, 15)
    settings, sample = {"kind": "polynomial", "degree": 20, "penalty": "ridge", "alpha": 0.1}, sample_of(x, y)
    slow = [predict(settings, sample.take(np.arange(15) != i), x[i : i + 1])[0] for i in range(15)]
    np.testing.assert_allclose(build_learner(settings, sample.domain).left_out_sweep([(20, 0.1)], sample)[0], slow)


def test_the_lasso_on_a_table_drops_the_useless_input_first(tmp_path):
    settings = table_study(flats(tmp_path / "flats.csv", 400), advice=False) | {"learner": {"kind": "lasso"}}
    result = bvdesk.run(settings | {"sweep": {"parameter": "alpha", "values": [0, 0.2, 1]}})
    result.save(tmp_path / "r.bvd")
    loose, tight, none = (step.detail.coefficients for step in bvdesk.load(tmp_path / "r.bvd").steps[0])
    assert loose.names == ("area", "floor")
    assert [np.count_nonzero(each.values) for each in (loose, tight, none)] == [2, 1, 0]
    assert tight.values[0] == pytest.approx(loose.values[0] - 0.2, abs=0.01)
    assert "area" in [text.get_text() for text in result.plot("coefficients").findobj(Text) if text.get_visible()]


def test_two_points_on_a_sine_give_the_textbooks_values():
    table = bvdesk.run("two-point-sine").table
    for column, printed in (("bias2", (0.50, 0.21)), ("variance", (0.25, 1.69))):
        assert (np.abs(table[column] - printed) < 0.005 + 2.5 * table[column + "_se"]).all()


@given(seeds, st.integers(1, 5), st.integers(1, 3), st.sampled_from([0, 2, 7]))
def test_a_tree_is_scikit_learns_where_no_splits_tie(seed, inputs, outputs, leaves):
    """Nodes of two points tie between the inputs, so answers are compared at the training points."""
    random = np.random.default_rng(seed)
    x, y = random.random((120, inputs)).astype(np.float32), random.standard_normal((120, outputs))
    for depth in (0, 2, 5, 1000)[3 * bool(leaves) :]:
        theirs = DecisionTreeRegressor(max_depth=depth or None, max_leaf_nodes=leaves or None).fit(x, y).predict(x)
        ours = predict({"kind": "tree", "max_depth": depth, "max_leaves": leaves}, sample_of(x, y), x)
        np.testing.assert_allclose(
            ours, theirs.reshape(120, -1) if depth else np.tile(y.mean(axis=0), (120, 1)), atol=1e-12
        )


def test_a_sweep_of_leaves_and_depths_gives_the_trees_that_are_grown_alone():
    sample = sample_of(*wave(0, 80))
    limits = [(0, 2), (0, 4), (3, 1), (3, 9), (12, 3), (12, 9)]
    swept = build_learner({"kind": "tree"}, sample.domain).predict_sweep(limits, sample, Points(ASKED[:, None]))
    for (leaves, depth), predictions in zip(limits, swept, strict=True):
        alone = fitted({"kind": "tree", "max_leaves": leaves, "max_depth": depth}, sample)
        np.testing.assert_array_equal(predictions, alone.values)


@given(seeds)
def test_a_tree_on_a_bootstrap_sample_is_scikit_learns_with_weights(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(30, size=(80, 1)) * 1.0, random.standard_normal((80, 1))
    counts, asked = np.bincount(random.integers(80, size=80), minlength=80) * 1.0, np.arange(0.2, 30)[:, None]
    ready, answers = SortedSample.of(sample_of(x, y), 1), np.zeros((1, 30, 1))
    tree, _ = cart.grow(ready.columns, ready.orders, y, counts, 1, 3, np.uint64(0))
    cart.add_predictions(tree, asked, np.array([3]), answers, np.empty((0, 0)))
    np.testing.assert_allclose(
        answers.ravel(), DecisionTreeRegressor(max_depth=3).fit(x, y, counts).predict(asked), atol=1e-12
    )


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_a_tree_on_many_categories_is_scikit_learns(n_outputs):
    random = np.random.default_rng(0)
    categories = random.integers(100, size=800)
    x = np.column_stack([random.random(800), np.eye(100)[categories]])
    y = 3 * random.standard_normal((100, n_outputs))[categories] + 4 * x[:, :1]
    counts = random.integers(3, size=800) * 1.0
    ready = SortedSample.of(sample_of(x, y), 101)
    assert (cart._number_orders(ready.orders) == cart.INDICATOR).sum() == 100
    tree, _ = cart.grow(ready.columns, ready.orders, y, counts, 101, 12, np.uint64(0))
    answers = np.zeros((1, 800, n_outputs))
    cart.add_predictions(tree, x, np.array([12]), answers, np.empty((0, 0)))
    expected = DecisionTreeRegressor(max_depth=12, random_state=0).fit(x, y, counts).predict(x)
    np.testing.assert_allclose(answers[0, counts > 0], expected.reshape(800, -1)[counts > 0], atol=1e-9)


def test_sorting_afresh_grows_the_same_tree():
    random = np.random.default_rng(0)
    ready = SortedSample.of(sample_of(random.random((90, 40)), random.random(90)), 40)
    kept, afresh = (
        cart.grow(ready.columns, orders, ready.targets, np.ones(90), 3, 50, np.uint64(5))[0]
        for orders in (ready.orders, ready.orders[:1])
    )
    for ours, theirs in zip(kept, afresh, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_large_forest_agrees_with_scikit_learns(classes):
    random = np.random.default_rng(0)
    x, asked = random.random((150, 4)), random.random((200, 4))
    y = x[:, 0] + x[:, 1] * x[:, 2] + 0.2 * random.standard_normal(150)
    if classes:
        labels = np.digitize(y, (0.5, 1))
        theirs = class_code(ensemble.RandomForestClassifier(500, random_state=0).fit(x, labels).predict_proba(asked))
        sample = sample_of(x, class_code(np.eye(3)[labels]), 3)
    else:
        theirs = ensemble.RandomForestRegressor(500, random_state=0).fit(x, y).predict(asked)[:, None]
        sample = sample_of(x, y)
    assert np.std(predict({"kind": "forest", "trees": 2000}, sample, asked) - theirs) < 0.06 * theirs.std()


@pytest.mark.parametrize(
    ("learner", "first", "second"),
    [
        ({"kind": "knn"}, ("k", [1, 4, 9]), ("size", [20, 60])),
        ({"kind": "forest"}, ("max_depth", [1, 3, 20]), ("trees", [1, 6])),
        ({"kind": "forest"}, ("trees", [1, 6]), ("max_depth", [1, 3, 20])),
        ({"kind": "polynomial", "penalty": "ridge"}, ("alpha", [0, 0.1]), ("degree", [0, 3, 9])),
        ({"kind": "polynomial", "penalty": "lasso"}, ("degree", [0, 3, 9]), ("alpha", [0.001, 0.1])),
    ],
)
def test_each_row_of_a_heat_map_is_the_plain_sweep(learner, first, second):
    curve, (name, values) = {"kind": "curve", "design": "random", "size": 30}, second
    both = study(learner, curve, first)
    both["sweep"]["against"] = {"parameter": name, "values": values}
    result = bvdesk.run(both)
    cells = choose_page(result, "heat_variance", None, None, None).sheets[0].charts["only"].layers
    for row, value in enumerate(values):
        parts = (learner, curve | {name: value}) if name == "size" else (learner | {name: value}, curve)
        plain = bvdesk.run(study(*parts, first)).table
        np.testing.assert_allclose(cells[0].values[row], plain["variance"], rtol=1e-10)
        assert cells[1].x[row] == plain["total"].argmin()


@pytest.mark.parametrize(
    ("kind", "name", "values"), [("knn", "k", [1, 4]), ("forest", "max_depth", [1, 3]), ("svm", "c", [0.1, 10])]
)
def test_each_bag_of_a_sweep_is_that_bag_alone(kind, name, values):
    curve = {"kind": "curve", "design": "random", "size": 30}
    both = study({"kind": "bagging", "learner": kind}, curve, (f"learner.{name}", values))
    both["sweep"]["against"] = {"parameter": "members", "values": [2, 3]}
    table = bvdesk.run(both).table
    for row, (value, members) in enumerate(zip(table[f"learner.{name}"], table["members"], strict=True)):
        bag = {"kind": "bagging", "members": int(members), "learner": {"kind": kind, name: value.item()}}
        alone = bvdesk.run(study(bag, curve)).table
        for column in ("total", "diversity"):
            assert table[column][row] == pytest.approx(alone[column][0], rel=1e-10)


@pytest.mark.parametrize("corrected", [False, True])
def test_the_members_terms_are_those_of_the_members_themselves(corrected):
    answers = []

    class Noting(bvdesk.Learner):
        kind: str = "noting"

        def fit(self, sample, queries, random):
            answers.append(np.polyval(np.polyfit(sample.inputs.values[:, 0], sample.targets[:, 0], 3), queries.values))
            return bvdesk.Fit(answers[-1])

    curve = {"kind": "curve", "function": "sine", "design": "random", "size": 30}
    settings = bvdesk.engine.study.presets.find_study(
        study({"kind": "bagging", "members": 5}, curve, replicates=12, corrected=corrected)
    )
    series = settings.series[0]
    series = type(series)("", series.dataset, series.learner.changed("learner", Noting()), None)
    result = bvdesk.run(type(settings)(settings.options, (series,)), workers=1)
    members, table = np.reshape(answers, (12, 5, -1))[..., :400], result.table
    own_total = np.mean((members - result.steps[0][0].detail.truth[:, 0]) ** 2)
    assert table["diversity"][0] == pytest.approx(members.var(axis=1).mean(), rel=1e-12)
    assert table["member_bias2"][0] + table["member_variance"][0] == pytest.approx(own_total, rel=1e-12)
    if not corrected:
        assert table["member_variance"][0] == pytest.approx(members.var(axis=(0, 1)).mean(), rel=1e-12)


@pytest.mark.parametrize(
    ("dataset", "loss"), [("curve", "squared"), ("plane", "squared"), ("plane", "brier"), ("table", "squared")]
)
def test_a_forests_members_are_as_good_as_a_forest_of_one(dataset, loss, tmp_path):
    if is_table := dataset == "table":
        dataset = table_study(flats(tmp_path / "flats.csv", 300))["dataset"] | {"advice": False}
    table = bvdesk.run(
        study("forest", dataset, ("trees", [1, 30]), loss=loss, replicates=20 if is_table else 200)
    ).table
    members = table["member_bias2" + "_plus_noise" * is_table] + table["member_variance"]
    np.testing.assert_allclose(members - table["diversity"], table["total"], rtol=1e-12)
    assert table["diversity"][0] == 0 and members[1] == pytest.approx(table["total"][0], rel=0.08)


def test_a_loss_without_the_identity_has_no_members():
    assert "diversity" not in bvdesk.run(study("forest", "plane", loss="zero-one")).table
    assert (
        "diversity"
        not in bvdesk.run(
            study({"kind": "bagging", "learner": "random_features"}, "plane", loss="brier", replicates=2)
        ).table
    )

"""The reference models tune themselves, and are trained for their objective."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import norm
from sklearn.linear_model import Ridge, RidgeCV

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain, Points, Sample
from bvdesk.learners import build_learner
from bvdesk.learners.builtin.reference.parts.gaussian_process import GaussianProcessFeatures
from bvdesk.learners.builtin.reference.parts.regressions import PoissonRidge, QuantileRidge
from bvdesk.learners.builtin.reference.parts.ridge import PENALTIES, FastRidgeCV, RidgeSolver
from bvdesk.learners.builtin.reference.recipes import MODEL_NAMES, Goal, build_model, with_plain_ridge


def draw(n_rows, n_inputs, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n_rows, n_inputs)), random.normal(size=n_rows)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("n_inputs", [4, 40])
def test_the_ridge_solver_equals_refitting_without_each_row(n_inputs, container):
    X, noise = draw(20, n_inputs)
    X += 1
    y = X[:, 0] + noise
    weights = np.linspace(0.2, 1.8, 20)
    fit = RidgeSolver(container(X), weights).solve(y[:, None])

    def ridge(rows):
        return Ridge(fit.penalty, solver="svd").fit(X[rows], y[rows], weights[rows])

    left_out = [ridge(np.arange(20) != row).predict(X[[row]])[0] for row in range(20)]
    assert fit.left_out[:, 0] == pytest.approx(left_out, abs=1e-6)
    assert X @ fit.coefficients[:, 0] + fit.intercept == pytest.approx(ridge(slice(None)).predict(X), abs=1e-6)


@pytest.mark.parametrize("n_inputs", [4, 90])
def test_the_fast_ridge_equals_scikit_learns(n_inputs):
    X, noise = draw(60, n_inputs)
    y = np.column_stack([X[:, 0] + noise, noise[::-1]])
    weights = np.linspace(0.2, 1.8, 60)
    fast, plain = (model.fit(X, y, weights) for model in (FastRidgeCV(), RidgeCV(PENALTIES)))
    assert (fast.alpha_, fast.best_score_) == pytest.approx((plain.alpha_, plain.best_score_))
    assert fast.predict(X) == pytest.approx(plain.predict(X))


def test_one_hot_inputs_get_the_exact_solution_though_they_are_made_sparse():
    numbers, noise = draw(600, 2)
    categories = np.random.default_rng(1).zipf(1.3, 600) % 300
    X = np.column_stack([numbers, np.eye(300)[categories]])
    y = numbers[:, 0] + np.sin(categories) + 0.3 * noise
    model = FastRidgeCV(max_side=50).fit(X, y)
    assert model.predict(X) == pytest.approx(Ridge(model.alpha_, solver="svd").fit(X, y).predict(X), abs=1e-7)


def test_a_penalty_that_is_chosen_on_some_rows_is_used_on_all():
    X, noise = draw(200, 50)
    y = X.sum(axis=1) + noise
    model = FastRidgeCV(max_side=40).fit(X, y)
    assert model.alpha_ != FastRidgeCV().fit(X, y).alpha_
    assert model.predict(X) == pytest.approx(Ridge(model.alpha_).fit(X, y).predict(X), abs=1e-3)


def test_the_gaussian_process_follows_the_gradient_of_its_cost():
    X, noise = draw(25, 3)
    arguments = (np.zeros(5), X, np.column_stack([np.sin(X[:, 0]), noise]))
    cost = GaussianProcessFeatures()._cost
    logs = np.array([0.3, -0.2, 1, 0.5, -1])
    slopes = approx_fprime(logs, lambda logs: cost(logs, *arguments)[0])
    assert cost(logs, *arguments)[1] == pytest.approx(slopes, rel=1e-3, abs=1e-4)


TRUTHS = {
    "linear": (8, lambda x: x.sum(axis=0)),
    "lasso": (500, lambda x: 2 * x[0] - x[1]),
    "pairs": (6, lambda x: x[0] * x[1] + x[2] * x[3]),
    "lasso_pairs": (30, lambda x: x[0] * x[1] + x[2] * x[3]),
    "splines": (40, lambda x: 2 * np.sin(2 * x[0]) + np.abs(x[1])),
    "splines_pairs": (6, lambda x: 2 * np.sin(3 * x[0]) + x[1] * x[2]),
    "gaussian_process": (40, lambda x: 2 * np.sin(x[0] + x[1]) + x[0]),
    "neighbours": (1, lambda x: np.sin(3 * x[0])),
    "boosting": (5, lambda x: 2.0 * (x[0] > 0) * (x[1] > 0)),
    "linear_boosting": (5, lambda x: 2.0 * (x[0] > 0) * (x[1] > 0) + 2 * x[2:].sum(axis=0)),
}


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_each_model_comes_near_the_noise_on_its_kind_of_truth(model):
    n_inputs, truth = TRUTHS[model]
    X, noise = draw(1400, n_inputs)
    y = truth(X.T) + 0.5 * noise
    predictions = build_model(model, Goal(False), 0).fit(X[:400], y[:400]).predict(X[400:])
    assert np.mean((predictions - y[400:]) ** 2) < 1.5 * 0.25


GOALS = [Goal(True), *(Goal(False, name, 0.9) for name in ("squared", "quantile", "poisson", "squared-log"))]


@pytest.mark.filterwarnings("error", "ignore:scipy.optimize")  # the second comes from scikit-learn 1.6
@pytest.mark.parametrize("goal", [*GOALS, Goal(False, n_outputs=2), Goal(False, "absolute", n_outputs=2)], ids=str)
def test_every_model_takes_an_awkward_table(goal):
    X, noise = draw(32, 5)
    X[:, 1] = 0
    X[:, 2] = X[:, 3] > 0
    X[0, 4] = 5.5
    y = np.maximum(X[:, 0] + noise, 0)
    if goal.has_classes:
        y = np.where(np.arange(32) == 0, "alone", np.where(y > 0, "yes", "no"))
    elif goal.n_outputs > 1:
        y = np.column_stack([y, noise])
    for name in filter(goal.allows, MODEL_NAMES):
        model = build_model(name, goal, 0).fit(X, y)
        predictions = model.predict_proba(X) if goal.has_classes else model.predict(X)
        assert predictions.shape == ((32, 3) if goal.has_classes else y.shape)
        assert np.isfinite(predictions).all()
        assert goal.objective != "poisson" or predictions.min() > 0


@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_a_model_predicts_the_same_with_scikit_learns_ridge(goal):
    X, noise = draw(60, 3)
    y = np.exp(np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2 + 0.3 * noise)
    y = y > 1 if goal.has_classes else y
    fast = build_model("splines_pairs", goal)
    plain = with_plain_ridge(fast)
    assert not any(isinstance(part, FastRidgeCV) for part in plain.get_params().values())
    method = "predict_proba" if goal.has_classes else "predict"
    assert getattr(plain.fit(X, y), method)(X) == pytest.approx(getattr(fast.fit(X, y), method)(X), abs=1e-3)


def test_a_model_of_wide_inputs_keeps_the_ridge_that_bounds_its_memory():
    assert isinstance(with_plain_ridge(build_model("linear", Goal(True), is_wide=True)).ridge, FastRidgeCV)


def test_a_quantile_model_does_not_square_a_table_that_is_both_long_and_wide(monkeypatch):
    monkeypatch.setattr(QuantileRidge, "MAX_SIDE", 50)
    X = sparse.random(2000, 2500, density=0.001, format="csr", rng=0)
    tracemalloc.start()
    QuantileRidge().fit(X, draw(2000, 1)[1])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * 2000**2 / 10


@pytest.mark.parametrize(
    ("name", "objective"), [("linear", "quantile"), ("linear", "poisson"), ("linear_boosting", "squared")]
)
def test_a_target_may_be_given_as_a_column(name, objective):
    X, noise = draw(40, 2)
    y = np.exp(X[:, 0] + noise)
    model = build_model(name, Goal(False, objective), 0)
    assert model.fit(X, y[:, None]).predict(X) == pytest.approx(model.fit(X, y).predict(X))


def test_splines_take_values_that_differ_only_by_rounding():
    X, noise = draw(100, 2)
    X[:, 1] = np.resize([0.3, 0.1 + 0.2, 0.7, 0.1 * 7, 0.9], 100)
    assert build_model("splines", Goal(False)).fit(X, X[:, 0] + 0.1 * noise).score(X, X[:, 0]) > 0.99


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "n_inputs", "spread"), [("lasso", 300, 0.5), ("lasso_pairs", 12, 0.1)])
def test_the_lasso_picks_among_similar_inputs_without_a_warning(name, n_inputs, spread):
    X, noise = draw(200, n_inputs + 1)
    X = X[:, :1] + spread * X[:, 1:]
    build_model(name, Goal(False)).fit(X, X[:, 0] - X[:, 1] + X[:, 2] / 2 + 0.3 * noise)


def test_a_quantile_model_follows_a_spread_that_grows():
    X, noise = draw(1500, 2)
    X = X.clip(-2, 2)
    spread = 1 + 0.45 * X[:, 1]
    model = build_model("linear", Goal(False, "quantile", 0.9)).fit(X, X[:, 0] + spread * noise)
    assert model.predict(X) == pytest.approx(X[:, 0] + norm.ppf(0.9) * spread, abs=0.3)


def test_a_quantile_holds_on_new_rows_when_the_inputs_are_many():
    X, noise = draw(3200, 100)
    y = X.sum(axis=1) + noise
    model = build_model("linear", Goal(False, "quantile", 0.9)).fit(X[:200], y[:200])
    assert np.mean(y[200:] < model.predict(X[200:])) == pytest.approx(0.9, abs=0.05)


def test_a_model_of_counts_finds_their_mean_and_one_of_logarithms_their_middle():
    X, noise = draw(1500, 2)
    means = np.exp(1 + 0.7 * X[:, 0])
    counts = np.random.default_rng(1).poisson(means)
    assert build_model("linear", Goal(False, "poisson")).fit(X, counts).predict(X) == pytest.approx(means, rel=0.2)
    amounts = np.expm1(8 + X[:, 0] + noise)
    predictions = build_model("linear", Goal(False, "squared-log")).fit(X, amounts).predict(X)
    assert predictions == pytest.approx(np.expm1(8 + X[:, 0]), rel=0.2)


@pytest.mark.parametrize("strength", [0, 3])
def test_logistic_regression_shrinks_only_what_is_weak(strength):
    X, _ = draw(500, 20)
    chances = expit(strength * X[:, :5].sum(axis=1) / 2)
    y = np.random.default_rng(1).random(500) < chances
    predictions = build_model("linear", Goal(True)).fit(X, y).predict_proba(X)[:, 1]
    assert np.mean((predictions - chances) ** 2) < (0.01 if strength else 0.002)


@pytest.mark.parametrize("model", [FastRidgeCV(), QuantileRidge(), PoissonRidge(FastRidgeCV())], ids=repr)
def test_rows_without_weight_do_not_count(model):
    X, noise = draw(80, 2)
    y = np.exp(X[:, 0] / 2) + noise**2 / 10
    counts = np.arange(80) < 60
    weighted = model.fit(X, np.where(counts, y, y[::-1]), sample_weight=counts.astype(float)).predict(X)
    assert weighted == pytest.approx(model.fit(X[counts], y[counts]).predict(X), abs=0.1)


def test_the_lasso_tunes_itself_on_a_table_that_is_sorted_by_a_category():
    X, noise = draw(200, 4)
    kinds = np.eye(4)[np.arange(200) // 50]
    truth = X[:, 0] + kinds @ [0, 3, -2, 1]
    model = build_model("lasso", Goal(False)).fit(np.hstack([X, kinds]), truth + 0.3 * noise)
    assert np.mean((model.predict(np.hstack([X, kinds])) - truth) ** 2) < 0.02


def test_a_model_that_cannot_be_trained_for_the_loss_is_refused():
    domain = Domain("regression", 100, 3, inputs="standardised")
    learner = build_learner({"kind": "reference", "model": "neighbours", "objective": "poisson"}, domain)
    with pytest.raises(SettingError, match="cannot be trained for the loss"):
        learner.check(domain)


def test_predictions_for_many_rows_do_not_hold_all_their_features():
    inputs, noise = draw(300, 20)
    domain = Domain("regression", 300, 20, inputs="standardised")
    sample = Sample(Points(inputs), (inputs[:, 0] * inputs[:, 1] + noise)[:, None], domain)
    learner = build_learner({"kind": "reference", "model": "pairs"}, domain)
    queries = Points(draw(60_000, 20, seed=1)[0])
    last = learner.fit(sample, queries.take(slice(-5, None)), np.random.default_rng(0))
    tracemalloc.start()
    fit = learner.fit(sample, queries, np.random.default_rng(0))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert fit.values[-5:] == pytest.approx(last.values)
    assert peak < 8 * len(queries) * 190 / 2  # half of the products of pairs

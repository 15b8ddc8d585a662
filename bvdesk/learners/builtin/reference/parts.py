"""Steps for scikit-learn pipelines, which tune themselves in a small share of the time that a grid search takes.

Exported scripts copy these definitions, so the module imports nothing from bvdesk. An `objective` is "classes",
"squared", "quantile" or "poisson".
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge, lasso_path
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.preprocessing import SplineTransformer

PENALTIES = (1e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 1e6)
MAX_PILOT_SIDE = 1000  # leave-one-out decomposes a square matrix, whose side is the fewer of the rows and the columns
NEIGHBOUR_COUNTS = (1, 2, 3, 5, 8, 12, 20, 30, 50)


def target_columns(y: Any, objective: str) -> np.ndarray:
    """Turn a target into columns of numbers, (rows, outputs), on which least squares finds what the objective would."""
    y = np.asarray(y)
    if objective == "classes":
        one_hot = (y.reshape(-1, 1) == np.unique(y)).astype(float)
        return one_hot[:, 1:] if one_hot.shape[1] == 2 else one_hot
    columns = y.reshape(len(y), -1).astype(float)
    if objective == "quantile":
        return columns.clip(*np.quantile(columns, [0.01, 0.99], axis=0))
    return np.sqrt(columns) if objective == "poisson" else columns


def some_rows(n_rows: int, limit: int) -> np.ndarray:
    """Choose up to `limit` row numbers at random, and always the same ones."""
    return np.random.default_rng(0).permutation(n_rows)[:limit]


def as_matrix(X: Any) -> Any:
    """Return X as an array of floats or, if it is sparse, in a format whose rows can be selected."""
    return X.tocsr().astype(float) if hasattr(X, "tocsr") else np.asarray(X, float)


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return positive weights with a mean of 1, on which penalties can count. A weight of 0 becomes negligible."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, float)
    return (weights / (weights.mean() or 1)).clip(min=1e-9)


def screen_inputs(X: np.ndarray, targets: np.ndarray, limit: int) -> np.ndarray:
    """Return the positions of the inputs that matter most to a few random trees, or all if there are at most `limit`."""
    if X.shape[1] <= limit:
        return np.arange(X.shape[1])
    rows = some_rows(len(X), 1000)
    trees = ExtraTreesRegressor(12, min_samples_leaf=5, max_features=0.5, random_state=0)
    trees.fit(X[rows], targets[rows].squeeze())
    return np.sort(np.argsort(-trees.feature_importances_, kind="stable")[:limit])


# Ridge regression, on which most of the models rest


class RidgeFit(NamedTuple):
    """A ridge regression at the penalty with the least leave-one-out squared error."""

    penalty: float
    error: float
    coefficients: np.ndarray  # (inputs, outputs)
    intercept: np.ndarray  # (outputs,)
    left_out: np.ndarray  # (rows, outputs): the prediction for each row from the other rows


class RidgeSolver:
    """Does what RidgeCV does, several times as fast on hundreds of inputs, and for one target after another."""

    def __init__(self, X: Any, sample_weight: Any = None) -> None:
        self.X = as_matrix(X)
        weights = as_weights(sample_weight, self.X.shape[0])
        self.shares = weights / weights.sum()
        self.roots = np.sqrt(weights)[:, None]
        self.means = self.shares @ self.X
        self.eigenvalues, self.basis = self._decompose()

    def solve(self, y: np.ndarray) -> RidgeFit:
        """Fit targets of the shape (rows, outputs)."""
        centred = self.roots * (y - self.shares @ y)
        projected = self.basis.T @ centred
        squares = self.basis**2
        # Without a penalty, these are the residuals, and 1 − each row's leverage. Rounding must not hide a 0.
        least_residuals = centred - self.basis @ projected
        least_slack = 1 - self.shares - squares.sum(axis=1)
        is_interpolated = least_slack < 1e-7
        least_residuals[is_interpolated] = least_slack[is_interpolated] = 0

        def left_out_residuals(penalty: float) -> np.ndarray:
            shrinkage = penalty / (self.eigenvalues + penalty)
            residuals = least_residuals + self.basis @ (shrinkage[:, None] * projected)
            return residuals / (least_slack + squares @ shrinkage).clip(min=1e-300)[:, None]

        penalty = min(reversed(PENALTIES), key=lambda penalty: np.mean(left_out_residuals(penalty) ** 2))
        residuals = left_out_residuals(penalty)
        dual = self.roots * (self.basis @ (projected / (self.eigenvalues + penalty)[:, None]))
        coefficients = self.X.T @ dual - np.outer(self.means, dual.sum(axis=0))
        intercept = self.shares @ y - self.means @ coefficients
        return RidgeFit(penalty, np.mean(residuals**2), coefficients, intercept, y - residuals / self.roots)

    def _decompose(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the squared singular values of the weighted and centred inputs, and their left singular vectors."""
        n_rows, n_inputs = self.X.shape
        if hasattr(self.X, "toarray") and n_inputs >= n_rows:
            products = (self.X @ self.X.T).toarray()
            with_means = self.X @ self.means
            products += self.means @ self.means - with_means - with_means[:, None]
            return self._positive_eigenpairs(self.roots * products * self.roots.T)
        centred = self.roots * (flatten_rows(self.X) - self.means)
        if n_inputs >= n_rows:
            return self._positive_eigenpairs(centred @ centred.T)
        eigenvalues, vectors = self._positive_eigenpairs(centred.T @ centred)
        return eigenvalues, centred @ (vectors / np.sqrt(eigenvalues))

    @staticmethod
    def _positive_eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, vectors = np.linalg.eigh(matrix)
        is_positive = values > 1e-12 * max(values[-1], 1e-6)
        return values[is_positive], vectors[:, is_positive]


def pilot_ridge(X: Any, y: np.ndarray, sample_weight: Any) -> RidgeFit:
    """Fit ridge regression to as many of the rows as it can quickly take.

    The best penalty is the ratio of the noise to the variance of the coefficients, so it holds for all the rows.
    """
    X = as_matrix(X)
    rows = some_rows(len(y), MAX_PILOT_SIDE) if min(X.shape) > MAX_PILOT_SIDE else slice(None)
    return RidgeSolver(X[rows], as_weights(sample_weight, len(y))[rows]).solve(y[rows])


# Features


class LassoSelector(TransformerMixin, BaseEstimator):
    """Keeps the inputs that the lasso picks, at the penalty with the best information criterion."""

    MAX_KEPT = 100  # for each output

    def __init__(self, objective: str = "squared") -> None:
        self.objective = objective

    def fit(self, X: Any, y: Any) -> Self:
        centred = np.asarray(X, float) - np.mean(np.asarray(X, float), axis=0)
        picks = [self._pick(centred, column - column.mean()) for column in target_columns(y, self.objective).T]
        self.kept_ = np.unique(np.concatenate(picks))
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(X, float)[:, self.kept_]

    def _pick(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Lower the penalty until least squares on the picked inputs stops gaining enough to pay for them."""
        n_rows, n_inputs = X.shape
        X = np.asfortranarray(X)
        covariances = np.abs(y @ X) / n_rows
        best = covariances.argmax(keepdims=True)
        best_criterion = np.inf
        weights = np.zeros(n_inputs)
        for penalty in covariances.max() * np.geomspace(0.8, 1e-3, 25) if covariances.any() else ():
            path = lasso_path(X, y, alphas=[penalty], coef_init=weights, precompute=False, tol=1e-3, check_input=False)
            weights = path[1][:, 0]
            picked = np.flatnonzero(weights)
            if len(picked) > min(self.MAX_KEPT, n_rows / 2):
                break
            residuals = y - X[:, picked] @ np.linalg.lstsq(X[:, picked], y)[0]
            price = 2 * np.log(max(n_inputs / max(len(picked), 1), 1)) + 2  # of an input (Foster and Stine 1999)
            criterion = n_rows * np.log(residuals @ residuals + 1e-12 * (y @ y)) + price * len(picked)
            if len(picked) and criterion < best_criterion:
                best, best_criterion = picked, criterion
        return best


class SplineFeatures(TransformerMixin, BaseEstimator):
    """Adds a cubic spline of each input. Under a ridge penalty, the inputs that matter more may bend more.

    `with_products` also adds the products of two inputs that the lasso picks, to explain what the splines leave.
    """

    KNOTS = (14, 24)  # the fewest and the most for one input
    ALL_KNOTS = 200  # that the inputs share
    CURVES = (12, 25)  # the fewest and the most inputs that may get one; between those, one for every 40 rows
    MIN_VALUES = 4  # that an input must take, to get a spline

    def __init__(self, objective: str = "squared", with_products: bool = False) -> None:
        self.objective = objective
        self.with_products = with_products

    def fit(self, X: Any, y: Any) -> Self:
        X = np.asarray(X, float)
        targets = target_columns(y, self.objective)
        distinct = [np.unique(column) for column in X.T]
        varied = np.flatnonzero([len(values) >= self.MIN_VALUES for values in distinct])
        self.curved_ = varied[screen_inputs(X[:, varied], targets, np.clip(len(X) // 40, *self.CURVES))]
        if len(self.curved_):
            even = np.linspace(0, 1, np.clip(min(len(X), self.ALL_KNOTS) // len(self.curved_), *self.KNOTS))
            levels = (
                even + np.sin(even * np.pi / 2) ** 2
            ) / 2  # closer together in the tails, where values are far apart
            knots = [np.quantile(distinct[index], levels) for index in self.curved_]
            self.splines_ = SplineTransformer(knots=np.transpose(knots)).fit(X[:, self.curved_])
        self.pairs_ = np.empty((2, 0), int)
        self.scales_ = np.ones(1)
        ridge = RidgeSolver(self.transform(X)).solve(targets)
        if self.with_products and X.shape[1] > 1:
            pairs = np.array(np.triu_indices(X.shape[1], k=1))
            selector = LassoSelector().fit(X[:, pairs[0]] * X[:, pairs[1]], targets - ridge.left_out)
            self.pairs_ = pairs[:, selector.kept_]
            ridge = RidgeSolver(self.transform(X)).solve(targets)
        self.scales_ = self._scales_by_strength(ridge.coefficients, n_straight=X.shape[1] + self.pairs_.shape[1])
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = np.asarray(X, float)
        products = X[:, self.pairs_[0]] * X[:, self.pairs_[1]]
        curves = [self._curves(X[:, self.curved_])] if len(self.curved_) else []
        return np.hstack([X, products, *curves]) * self.scales_

    def _curves(self, X: np.ndarray) -> np.ndarray:
        """Return the splines in a basis where a penalty on the coefficients is one on a curve's slope and bends."""
        bases = np.asarray(self.splines_.transform(X)).reshape(X.size, -1)
        identity = np.eye(bases.shape[1])
        roughness = np.vstack([np.diff(identity, 2, axis=0), 0.3 * np.diff(identity, 1, axis=0)])
        _, sizes, directions = np.linalg.svd(roughness, full_matrices=False)
        return (bases @ (directions[:-1].T / sizes[:-1])).reshape(len(X), -1)  # the last direction is a constant

    def _scales_by_strength(self, coefficients: np.ndarray, n_straight: int) -> np.ndarray:
        """Scale each straight term, and each whole curve, by its size in a first fit. The idle ones then shrink most."""
        squares = (coefficients**2).mean(axis=1)
        for curve in np.array_split(squares[n_straight:], max(len(self.curved_), 1)):
            curve[:] = curve.sum() / max(len(curve), 1)
        return np.sqrt(squares / (squares.max() or 1))


class GaussianProcessFeatures(TransformerMixin, BaseEstimator):
    """Features on which ridge regression is a Gaussian process, whose kernel has a length for each input.

    The lengths are those under which a few of the rows are likeliest.
    """

    MAX_INPUTS = 25
    TUNING_ROWS = (200, 300)  # the fewest and the most; between those, a sixth of the rows
    LANDMARKS = (250, 350)  # likewise: the rows at which the kernel is centred
    PRIOR_SPREAD = 2.0  # of the logarithms of the kernel's parameters

    def __init__(self, objective: str = "squared") -> None:
        self.objective = objective

    def fit(self, X: Any, y: Any) -> Self:
        targets = target_columns(y, self.objective)
        self.inputs_ = screen_inputs(np.asarray(X, float), targets, self.MAX_INPUTS)
        X = np.asarray(X, float)[:, self.inputs_]
        rows = some_rows(len(X), np.clip(len(X) // 6, *self.TUNING_ROWS))
        targets = (targets[rows] - targets[rows].mean(axis=0)) / (targets[rows].std(axis=0).max() or 1)
        start = np.log([*np.full(X.shape[1], np.sqrt(X.shape[1])), 1.0, 0.2])  # lengths, signal, noise
        found = minimize(
            self._cost,
            start,
            args=(start, X[rows], targets),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-4, 7)] * (len(start) - 1) + [(-10, 1)],
            options={"maxfun": 40, "ftol": 1e-4},
        )
        self.lengths_ = np.exp(found.x[:-2])
        n_landmarks = min(len(X), int(np.clip(len(X) // 6, *self.LANDMARKS)))
        self.kernel_ = Nystroem(gamma=0.5, n_components=n_landmarks, random_state=0)
        self.kernel_.fit(X / self.lengths_)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(self.kernel_.transform(np.asarray(X, float)[:, self.inputs_] / self.lengths_))

    def _cost(self, logs: np.ndarray, prior: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log posterior of the parameters, and its gradient (Rasmussen and Williams, eq. 5.9)."""
        signal, noise = np.exp(logs[-2:])
        scaled = X / np.exp(logs[:-2])
        kernel = signal * np.exp(-0.5 * cdist(scaled, scaled, "sqeuclidean").clip(max=100))
        factor = cho_factor(kernel + noise * np.eye(len(X)), check_finite=False)
        inverse = cho_solve(factor, np.eye(len(X)), check_finite=False)
        dual = inverse @ y
        cost = 0.5 * np.sum(y * dual) + y.shape[1] * np.log(np.diag(factor[0])).sum()

        by_entry = 0.5 * (y.shape[1] * inverse - dual @ dual.T)
        by_pair = by_entry * kernel
        by_length = 2 * (by_pair.sum(axis=0) @ scaled**2 - np.sum(scaled * (by_pair @ scaled), axis=0))
        gradient = np.array([*by_length, by_pair.sum(), noise * np.trace(by_entry)])
        from_prior = (logs - prior) / self.PRIOR_SPREAD
        return cost + 0.5 * from_prior @ from_prior, gradient + from_prior / self.PRIOR_SPREAD


# Regressors


class TunedRidge(RegressorMixin, BaseEstimator):
    """Ridge regression, whose penalty is chosen by leave-one-out. It takes more columns than RidgeCV can."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        targets = target_columns(y, "squared")
        pilot = pilot_ridge(X, targets, sample_weight)
        self.coef_, self.intercept_ = pilot.coefficients.T, pilot.intercept
        if len(pilot.left_out) < len(targets):
            ridge = Ridge(max(pilot.penalty, 1e-3)).fit(X, targets, sample_weight=as_weights(sample_weight, len(y)))
            self.coef_, self.intercept_ = np.atleast_2d(ridge.coef_), ridge.intercept_
        return self

    def predict(self, X: Any) -> np.ndarray:
        predictions = as_matrix(X) @ self.coef_.T + self.intercept_
        return predictions[:, 0] if len(self.coef_) == 1 else predictions


class PoissonRidge(RegressorMixin, BaseEstimator):
    """Poisson regression by reweighted least squares. Each step chooses its penalty by leave-one-out."""

    STEPS = 5
    MARGIN = 1.0  # by which the logarithm of a prediction may pass those in the training set

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.asarray(y, float)
        weights = as_weights(sample_weight, len(y))
        typical = np.average(y, weights=weights) or 1e-9
        logs = np.log((y + typical) / 2)
        limits = np.log([1e-4 * typical, 2 * max(y.max(), typical)])
        for _ in range(self.STEPS):
            means = np.exp(logs)
            self.ridge_ = TunedRidge().fit(X, logs + y / means - 1, sample_weight=weights * means)
            logs = self.ridge_.predict(X).clip(*limits)
        self.limits_ = (logs.min() - self.MARGIN, logs.max() + self.MARGIN)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.exp(self.ridge_.predict(X).clip(*self.limits_))


class QuantileRidge(RegressorMixin, BaseEstimator):
    """Linear quantile regression. Ridge regression finds the centre, and further ridge fits descend the pinball loss.

    Each fit works on leave-one-out residuals, since those on the training rows would put the quantile too near the centre.
    """

    MAX_STEPS = 8
    STEP_SIZES = (0.0, 0.25, 0.5, 1.0, 2.0)

    def __init__(self, quantile: float = 0.5) -> None:
        self.quantile = quantile

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        weights = as_weights(sample_weight, len(y))

        def quantile_of(values: np.ndarray) -> float:
            return np.quantile(values, self.quantile, weights=weights, method="inverted_cdf")

        def loss_of(values: np.ndarray) -> float:
            errors = values - quantile_of(values)
            return weights @ (errors * (self.quantile - (errors < 0)))

        solver = RidgeSolver(X, weights)
        centre = solver.solve(target_columns(y, "quantile"))
        self.coef_, self.intercept_ = centre.coefficients[:, 0], centre.intercept[0]
        residuals = np.asarray(y, float) - centre.left_out[:, 0]
        for _ in range(self.MAX_STEPS):
            step = solver.solve(self._newton_step(residuals - quantile_of(residuals))[:, None])
            losses = [loss_of(residuals - size * step.left_out[:, 0]) for size in self.STEP_SIZES]
            size = self.STEP_SIZES[np.argmin(losses)]
            if not size:
                break
            self.coef_ = self.coef_ + size * step.coefficients[:, 0]
            self.intercept_ += size * step.intercept[0]
            residuals -= size * step.left_out[:, 0]
        self.intercept_ += quantile_of(residuals)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return as_matrix(X) @ self.coef_ + self.intercept_

    def _newton_step(self, residuals: np.ndarray) -> np.ndarray:
        """Return the slope of a smoothed pinball loss at each residual, over its mean curvature."""
        deviations = np.abs(residuals - np.median(residuals))
        width = 2.5 * len(residuals) ** (-1 / 3) * (np.median(deviations) or deviations.mean() or 1)
        below = expit(-residuals / width)
        return (self.quantile - below) * width / np.mean(below * (1 - below))


class NeighboursRegressor(RegressorMixin, BaseEstimator):
    """The mean of the nearest neighbours, whose number is chosen by leave-one-out."""

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = KNeighborsRegressor(count_neighbours(X, target_columns(y, "squared"))).fit(X, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(X)


class BoostingRegressor(RegressorMixin, BaseEstimator):
    """Gradient boosting, with as many trees as held-out rows show to help."""

    def __init__(self, loss: str = "squared_error", quantile: float | None = None, random_state: Any = None) -> None:
        self.loss = loss
        self.quantile = quantile
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        model = HistGradientBoostingRegressor(**self.get_params())
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        self.model_ = tune_boosting(model, X, y, weights, [len(y)]).fit(X, y, sample_weight=weights)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(X)


class ResidualBoosting(RegressorMixin, BaseEstimator):
    """A linear model, and gradient boosting of its residuals. Trees alone are poor at straight lines."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.asarray(y, float)
        self.linear_ = TunedRidge().fit(X, y, sample_weight)
        self.trees_ = BoostingRegressor(random_state=self.random_state)
        self.trees_.fit(X, y - self.linear_.predict(X), sample_weight)
        self.linear_.fit(X, y - self.trees_.predict(X), sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.linear_.predict(X) + self.trees_.predict(X)


# Classifiers


class TunedClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that chooses a model from its training set, and then fits that model."""

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_ = np.unique(y)
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        self.model_ = self.choose(X, np.asarray(y), weights) if len(self.classes_) > 1 else DummyClassifier()
        self.model_.fit(X, y, **({} if weights is None else {"sample_weight": weights}))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.model_.predict_proba(X)


class TunedLogistic(TunedClassifier):
    """Logistic regression, whose penalty comes from that of ridge regression on the same classes.

    As in discriminant analysis, its weights are about those of ridge regression over the variance of the residuals.
    """

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        ridge = pilot_ridge(X, target_columns(y, "classes"), weights)
        return LogisticRegression(C=min(1 / (ridge.penalty * ridge.error + 1e-12), 1e4), max_iter=200, tol=3e-4)


class NeighboursClassifier(TunedClassifier):
    """The classes of the nearest neighbours, whose number is chosen by leave-one-out."""

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        return KNeighborsClassifier(count_neighbours(X, target_columns(y, "classes")))

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Fit the model. Unlike the other classifiers, it takes no weights."""
        return super().fit(X, y)


class BoostingClassifier(TunedClassifier):
    """Gradient boosting, with as many trees as held-out rows show to help."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        model = HistGradientBoostingClassifier(l2_regularization=1.0, random_state=self.random_state)
        return tune_boosting(model, X, y, weights, class_sizes=np.unique(y, return_counts=True)[1])


def count_neighbours(X: Any, targets: np.ndarray) -> int:
    """Choose the number of neighbours with the least leave-one-out squared error, on some of the rows."""
    counts = [count for count in NEIGHBOUR_COUNTS if 2 * count <= len(targets)] or [1]
    rows = some_rows(len(targets), 1000)
    X = np.asarray(X)
    nearest = NearestNeighbors().fit(X).kneighbors(X[rows], counts[-1] + 1, return_distance=False)
    itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
    others = targets[np.take_along_axis(nearest, itself_last, axis=1)]
    return min(counts, key=lambda count: np.mean((others[:, :count].mean(axis=1) - targets[rows]) ** 2))


def tune_boosting(model: Any, X: Any, y: np.ndarray, weights: Any, class_sizes: Any) -> Any:
    """Suit a histogram gradient boosting model to the size of the training set, and choose its number of trees."""
    n_rows, n_inputs = X.shape
    is_large = n_rows > 4000
    is_wide = n_inputs > 100
    trees_per_step = len(class_sizes) if len(class_sizes) > 2 else 1
    model.set_params(
        max_iter=max(15, (60 if is_wide else 120) // max(1, trees_per_step // 2)),
        learning_rate=0.15,
        max_leaf_nodes=int(np.clip(np.sqrt(n_rows) / 3.5, 4, 31)),
        min_samples_leaf=int(np.clip(n_rows // 50, 3, 20)),
        max_bins=32 if is_wide else 255,
        early_stopping=False,
    )
    if min(class_sizes) < 2 or n_rows < 10 * len(class_sizes):  # too few to hold out some of each class
        return model.set_params(max_iter=min(model.max_iter, 30))
    if is_large or is_wide:  # a second fit would take too long
        return model.set_params(early_stopping=True, n_iter_no_change=5)
    # A pilot takes steps that are twice as long. Then all the rows can be trained on.
    pilot = clone(model).set_params(
        max_iter=model.max_iter // 2,
        learning_rate=0.3,
        early_stopping=True,
        validation_fraction=0.2,
        n_iter_no_change=5,
    )
    best_steps = pilot.fit(X, y, sample_weight=weights).validation_score_.argmax()
    return model.set_params(max_iter=2 * int(best_steps) + 2)


# Reading a caller's columns


def flatten_rows(X: Any) -> np.ndarray:
    """Lay each row of an array of any shape, or of a sparse matrix, out flat."""
    array = X.toarray() if hasattr(X, "toarray") else np.asarray(X, None if hasattr(X, "shape") else object)
    return array.reshape(len(array), -1)


def cells_as_text(X: Any) -> np.ndarray:
    """Turn cells of any type into text, so that they can be compared as categories."""
    return np.frompyfunc(str, 1, 1)(np.asarray(X, object))


def cells_as_numbers(X: Any) -> np.ndarray:
    """Turn cells of any type into numbers. Dates and durations become seconds, and what is no number becomes NaN."""

    def as_number(cell: Any) -> float:
        try:
            if hasattr(cell, "toordinal"):
                return cell.timestamp() if hasattr(cell, "timestamp") else 86_400.0 * cell.toordinal()
            number = cell.total_seconds() if hasattr(cell, "total_seconds") else float(cell)
        except (TypeError, ValueError):
            return np.nan
        return number if np.isfinite(number) else np.nan

    return np.frompyfunc(as_number, 1, 1)(np.asarray(X, object)).astype(float)

"""How each reference model is put together: some features, and then a last step that is trained for the objective."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

ModelName = Literal[
    "linear",
    "lasso",
    "pairs",
    "lasso_pairs",
    "splines",
    "splines_pairs",
    "gaussian_process",
    "neighbours",
    "boosting",
    "linear_boosting",
]
ObjectiveName = Literal["squared", "absolute", "quantile", "poisson", "squared-log"]

LASSO_PENALTIES = 25  # that are tried
MAX_NARROW_INPUTS = 200  # beyond which RidgeCV is slow
MAX_RIDGE_SIDE = 1000  # of the matrix that is decomposed to choose a penalty for wide inputs

MODEL_NAMES: dict[ModelName, str] = {  # each completes "Try ..."
    "linear": "a linear model",
    "lasso": "the lasso",
    "pairs": "ridge on all pairs of inputs",
    "lasso_pairs": "the lasso on all pairs of inputs",
    "splines": "ridge on splines",
    "splines_pairs": "ridge on splines and pairs of inputs",
    "gaussian_process": "a Gaussian process",
    "neighbours": "nearest neighbours",
    "boosting": "gradient boosting",
    "linear_boosting": "boosting on top of a linear model",
}


@dataclass(frozen=True)
class Goal:
    """What a reference model is trained for."""

    has_classes: bool
    objective: ObjectiveName = "squared"  # for a numeric target
    quantile: float = 0.5  # for the objective "quantile"
    n_outputs: int = 1  # the number of numeric targets

    @property
    def family(self) -> str:
        """The objective as `parts` names it. The median is a quantile, and logarithms are fitted by least squares."""
        if self.has_classes:
            return "classes"
        return {"absolute": "quantile", "squared-log": "squared"}.get(self.objective, self.objective)

    @property
    def level(self) -> float:
        """The quantile that is predicted, if one is."""
        return self.quantile if self.objective == "quantile" else 0.5

    def allows(self, model: ModelName) -> bool:
        """Tell whether the model can be trained for this. Neighbours and residuals give only means, which may be 0."""
        if model == "linear_boosting":
            return self.family == "squared"
        return model != "neighbours" or self.family in ("classes", "squared")


def build_model(model: ModelName, goal: Goal, seed: int | None = None, is_wide: bool = False) -> Any:
    """Build an unfitted scikit-learn model for standardised inputs, and for the target as it is.

    With `is_wide`, the linear model gets a solver that is quick on many inputs, and takes sparse ones.
    """
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.pipeline import make_pipeline

    *features, last = _list_steps(model, goal, seed, is_wide)
    if goal.n_outputs > 1 and (goal.family != "squared" or model in ("lasso", "boosting", "linear_boosting")):
        last = MultiOutputRegressor(last)
    estimator = make_pipeline(*features, last) if features else last
    if goal.objective == "squared-log" and not goal.has_classes:
        return TransformedTargetRegressor(estimator, func=np.log1p, inverse_func=np.expm1, check_inverse=False)
    return estimator


def with_plain_ridge(model: Any) -> Any:
    """Copy a model, with RidgeCV wherever that gives the same as FastRidgeCV. It is slower, but a script need not define it."""
    from sklearn.base import clone

    from bvdesk.learners.builtin.reference.parts.ridge import FastRidgeCV

    parts = model.get_params() if hasattr(model, "get_params") else {}
    names = [name for name, part in parts.items() if isinstance(part, FastRidgeCV) and part.max_side is None]
    return clone(model).set_params(**{name: _plain_ridge() for name in names}) if names else model


def _list_steps(model: ModelName, goal: Goal, seed: int | None, is_wide: bool) -> list[Any]:
    from sklearn.preprocessing import PolynomialFeatures

    from bvdesk.learners.builtin.reference.parts.boosting import ResidualBoosting
    from bvdesk.learners.builtin.reference.parts.classifiers import NeighboursClassifier
    from bvdesk.learners.builtin.reference.parts.gaussian_process import GaussianProcessFeatures
    from bvdesk.learners.builtin.reference.parts.neighbours import NeighboursRegressor
    from bvdesk.learners.builtin.reference.parts.selection import LassoSelector
    from bvdesk.learners.builtin.reference.parts.splines import SplineFeatures

    if model == "boosting":
        return [_boosting(goal, seed)]
    if model == "linear_boosting":
        return [ResidualBoosting(_fast_ridge(is_wide), seed)]
    if model == "neighbours":
        return [NeighboursClassifier() if goal.has_classes else NeighboursRegressor()]
    if model == "lasso" and goal.family == "squared":
        return [_lasso()]
    pairs = PolynomialFeatures(include_bias=False)
    selector = LassoSelector(goal.family)
    features = {
        "linear": [],
        "lasso": [selector],
        "pairs": [pairs],
        "lasso_pairs": [pairs, selector],
        "splines": [SplineFeatures(_fast_ridge(), goal.family)],
        "splines_pairs": [SplineFeatures(_fast_ridge(), goal.family, product_selector=LassoSelector())],
        "gaussian_process": [GaussianProcessFeatures(goal.family)],
    }
    return [*features[model], _linear_model(model, goal, is_wide)]


def _lasso() -> Any:
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import KFold

    folds = KFold(4, shuffle=True, random_state=0)  # the rows may be sorted
    # Updates in a random order converge on correlated inputs, where those in turn do not.
    return LassoCV(eps=0.005, alphas=LASSO_PENALTIES, cv=folds, tol=1e-3, selection="random", random_state=0)


def _linear_model(model: ModelName, goal: Goal, is_wide: bool) -> Any:
    from bvdesk.learners.builtin.reference.parts.classifiers import TunedLogistic
    from bvdesk.learners.builtin.reference.parts.regressions import PoissonRidge, QuantileRidge

    ridge = _fast_ridge(is_wide)
    has_many_features = is_wide or model in ("splines", "splines_pairs", "gaussian_process")
    models = {
        "classes": TunedLogistic(ridge),
        "poisson": PoissonRidge(ridge),
        "quantile": QuantileRidge(goal.level),
        "squared": ridge if has_many_features else _plain_ridge(),
    }
    return models[goal.family]


def _plain_ridge() -> Any:
    from sklearn.linear_model import RidgeCV

    from bvdesk.learners.builtin.reference.parts.ridge import PENALTIES

    return RidgeCV(PENALTIES, gcv_mode="svd")


def _fast_ridge(is_wide: bool = False) -> Any:
    from bvdesk.learners.builtin.reference.parts.ridge import FastRidgeCV

    return FastRidgeCV(MAX_RIDGE_SIDE if is_wide else None)


def _boosting(goal: Goal, seed: int | None) -> Any:
    from bvdesk.learners.builtin.reference.parts.boosting import BoostingRegressor
    from bvdesk.learners.builtin.reference.parts.classifiers import BoostingClassifier

    if goal.has_classes:
        return BoostingClassifier(seed)
    if goal.family == "quantile":
        return BoostingRegressor("quantile", goal.level, seed)
    return BoostingRegressor("poisson" if goal.family == "poisson" else "squared_error", random_state=seed)

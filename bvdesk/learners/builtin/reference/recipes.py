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


def _list_steps(model: ModelName, goal: Goal, seed: int | None, is_wide: bool) -> list[Any]:
    from sklearn.preprocessing import PolynomialFeatures

    from bvdesk.learners.builtin.reference import parts

    if model == "boosting":
        return [_boosting(goal, seed)]
    if model == "linear_boosting":
        return [parts.ResidualBoosting(seed)]
    if model == "neighbours":
        return [parts.NeighboursClassifier() if goal.has_classes else parts.NeighboursRegressor()]
    if model == "lasso" and goal.family == "squared":
        return [_lasso()]
    pairs = PolynomialFeatures(include_bias=False)
    selector = parts.LassoSelector(goal.family)
    features = {
        "linear": [],
        "lasso": [selector],
        "pairs": [pairs],
        "lasso_pairs": [pairs, selector],
        "splines": [parts.SplineFeatures(goal.family)],
        "splines_pairs": [parts.SplineFeatures(goal.family, with_products=True)],
        "gaussian_process": [parts.GaussianProcessFeatures(goal.family)],
    }
    return [*features[model], _linear_model(goal, is_wide or model in ("splines", "splines_pairs", "gaussian_process"))]


def _lasso() -> Any:
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import KFold

    lasso = LassoCV(eps=0.005, cv=KFold(4, shuffle=True, random_state=0), tol=1e-3)
    keyword = "n_alphas" if lasso.alphas is None else "alphas"  # the first until scikit-learn 1.7
    return lasso.set_params(**{keyword: LASSO_PENALTIES})


def _linear_model(goal: Goal, is_wide: bool) -> Any:
    from sklearn.linear_model import RidgeCV

    from bvdesk.learners.builtin.reference import parts

    models = {
        "classes": parts.TunedLogistic(),
        "poisson": parts.PoissonRidge(),
        "quantile": parts.QuantileRidge(goal.level),
        "squared": parts.TunedRidge() if is_wide else RidgeCV(parts.PENALTIES, gcv_mode="svd"),
    }
    return models[goal.family]


def _boosting(goal: Goal, seed: int | None) -> Any:
    from bvdesk.learners.builtin.reference import parts

    if goal.has_classes:
        return parts.BoostingClassifier(seed)
    if goal.family == "quantile":
        return parts.BoostingRegressor("quantile", goal.level, seed)
    return parts.BoostingRegressor("poisson" if goal.family == "poisson" else "squared_error", random_state=seed)

"""The parameters that have a regressor trained for a given loss. Libraries are known by name, and are not imported."""

from typing import Any, NamedTuple

from bvdesk.diagnosis.objective import Objective, objective_of_model
from bvdesk.engine.losses.decompositions import MEDIAN, Absolute, Poisson, Quantile, Squared, SquaredLog
from bvdesk.learners.introspection import get_parameters


class _Spelling(NamedTuple):
    """How one kind of regressor is told its objective."""

    parameter: str
    by_loss: dict[str, str]  # the parameter's value
    quantile_parameter: str = ""


_MEAN_OR_MEDIAN = {Squared.name: "squared_error", Absolute.name: "absolute_error"}
_TREES = _Spelling("criterion", _MEAN_OR_MEDIAN | {Poisson.name: "poisson"})
_SPELLINGS = {  # by the name of the regressor's class, or of a base class
    "HistGradientBoostingRegressor": _Spelling("loss", _TREES.by_loss | {Quantile.name: "quantile"}, "quantile"),
    "GradientBoostingRegressor": _Spelling("loss", _MEAN_OR_MEDIAN | {Quantile.name: "quantile"}, "alpha"),
    "DecisionTreeRegressor": _TREES,
    "ForestRegressor": _TREES,
    "MLPRegressor": _Spelling("loss", {Squared.name: "squared_error", Poisson.name: "poisson"}),
    "LGBMRegressor": _Spelling(
        "objective",
        {Squared.name: "l2", Absolute.name: "l1", Poisson.name: "poisson", Quantile.name: "quantile"},
        "alpha",
    ),
    "XGBRegressor": _Spelling(
        "objective",
        {
            Squared.name: "reg:squarederror",
            Absolute.name: "reg:absoluteerror",
            Poisson.name: "count:poisson",
            Quantile.name: "reg:quantileerror",
            SquaredLog.name: "reg:squaredlogerror",
        },
        "quantile_alpha",
    ),
}
_OTHER_NAMES_OF_SQUARED = (None, "friedman_mse", "regression", "regression_l2", "mse", "mean_squared_error", "rmse")


def settings_for(regressor: Any, wanted: Objective) -> dict[str, Any]:
    """Return the parameters to change so that a regressor is trained for a loss. Empty if it is already, or cannot be."""
    current = objective_of_model(regressor)
    if current and (current == wanted or _quantile_of(current) == _quantile_of(wanted) is not None):
        return {}
    class_names = [base.__name__ for base in type(regressor).__mro__]
    if "QuantileRegressor" in class_names:
        return {"quantile": _quantile_of(wanted)} if _quantile_of(wanted) else {}
    if _quantile_of(wanted) == MEDIAN:
        wanted = Objective(Absolute.name)
    parameters = get_parameters(regressor)
    spelling = next((_SPELLINGS[name] for name in class_names if name in _SPELLINGS), None)
    if spelling is None or wanted.loss not in spelling.by_loss or spelling.parameter not in parameters:
        return {}
    if wanted.loss == Squared.name and not current and parameters[spelling.parameter] in _OTHER_NAMES_OF_SQUARED:
        return {}
    settings: dict[str, Any] = {spelling.parameter: spelling.by_loss[wanted.loss]}
    if wanted.loss == Quantile.name:
        settings[spelling.quantile_parameter] = wanted.quantile
    return {name: value for name, value in settings.items() if repr(parameters.get(name)) != repr(value)}


def _quantile_of(objective: Objective) -> float | None:
    return MEDIAN if objective.loss == Absolute.name else objective.quantile

"""Looking inside a caller's model, by scikit-learn's conventions."""

from collections.abc import Mapping
from inspect import Parameter, signature
from typing import Any

WEIGHTS = "sample_weight"
_GRIDS = ("param_grid", "param_distributions")


def get_parameters(model: Any) -> dict[str, Any]:
    """Return a model's parameters, and those of its parts as `step__name`; none unless it follows scikit-learn."""
    return model.get_params() if hasattr(model, "get_params") and hasattr(model, "set_params") else {}


def list_parts(model: Any) -> list[Any]:
    """List a model and all inside it that can be fitted."""
    return [part for part in (model, *get_parameters(model).values()) if hasattr(part, "fit")]


def package_of(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def select_seeds(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name.rpartition("__")[2] == "random_state"}


def select_splitters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if hasattr(value, "get_n_splits")}


def select_grids(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Select the grids of searches that have models among their values. `get_params` does not look into those."""
    grids = {name: value for name, value in parameters.items() if name.rpartition("__")[2] in _GRIDS}
    return {name: grid for name, grid in grids.items() if list_models_in(grid)}


def list_models_in(grid: Any) -> list[Any]:
    """List the models among the values of a search's grid, or of a list of grids."""
    if isinstance(grid, Mapping):
        return list_models_in(list(grid.values()))
    if isinstance(grid, list | tuple):
        return [model for value in grid for model in list_models_in(value)]
    return [grid] if hasattr(grid, "fit") and not isinstance(grid, type) else []


def needs_groups(splitter: Any) -> bool:
    """Tell whether a cross-validator splits by groups. Outside scikit-learn, only its class's name says so."""
    return "Group" in type(splitter).__name__


def final_step(model: Any) -> Any:
    """Return the last step of a pipeline, or any other model itself."""
    return final_step(model.steps[-1][1]) if getattr(model, "steps", None) else model


def final_step_prefix(model: Any) -> str:
    """Return what the parameters of a pipeline's last step begin with, such as `ridge__`. Other models have no prefix."""
    if not getattr(model, "steps", None):
        return ""
    name, last_step = model.steps[-1]
    return f"{name}__{final_step_prefix(last_step)}"


def estimator_type(model: Any) -> str | None:
    """Return what a model declares itself to be, such as "regressor" or "classifier"."""
    try:
        declared = model.__sklearn_tags__().estimator_type
    except AttributeError:
        declared = None
    return declared or getattr(model, "_estimator_type", None)


def is_pairwise(model: Any) -> bool:
    """Tell whether a model takes a precomputed kernel or distance, which has a column for each training row."""
    try:
        return bool(model.__sklearn_tags__().input_tags.pairwise)
    except AttributeError:
        return False


def predicts(model: Any) -> bool:
    """Tell whether a model has `predict`, or will have once it is fitted."""
    return hasattr(_with_default_parts(model), "predict")


def gives_probabilities(model: Any) -> bool:
    """Tell whether a model has `predict_proba`, or will have once it is fitted."""
    return hasattr(_with_default_parts(model), "predict_proba")


def _with_default_parts(model: Any) -> Any:
    """Fill in the final estimators that stacking makes only when it is fitted, and whose methods it then offers."""
    from sklearn.base import clone
    from sklearn.ensemble import StackingClassifier, StackingRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV

    def list_open_stacks(whole: Any) -> list[Any]:
        stacks = [part for part in list_parts(whole) if isinstance(part, StackingClassifier | StackingRegressor)]
        return [stack for stack in stacks if stack.final_estimator is None]

    if isinstance(model, type) or not list_open_stacks(model):
        return model
    filled = clone(model)
    for stack in list_open_stacks(filled):
        stack.final_estimator = LogisticRegression() if isinstance(stack, StackingClassifier) else RidgeCV()
    return filled


def follow_keywords(model: Any) -> tuple[str, Any]:
    """Follow the keywords of `fit` through the wrappers that pass them on. Return their prefix, and the model that gets them."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.feature_selection import RFE

    if getattr(model, "steps", None):
        step_name, last_step = model.steps[-1]
        prefix, end = follow_keywords(last_step)
        return f"{step_name}__{prefix}", end
    if isinstance(model, TransformedTargetRegressor) and model.regressor is not None:
        return follow_keywords(model.regressor)
    is_search = hasattr(model, "refit") and hasattr(model, "error_score")
    is_foreign_wrapper = package_of(model) != "sklearn" and _takes_any_keyword(model)
    if (is_search or is_foreign_wrapper or type(model) is RFE) and hasattr(getattr(model, "estimator", None), "fit"):
        return follow_keywords(model.estimator)
    return "", model


def weight_argument(model: Any) -> str | None:
    """Return the keyword by which weights reach all that predicts in a model, without metadata routing."""
    prefix, end = follow_keywords(model)
    return prefix + WEIGHTS if _takes_weights(end) else None


def _takes_weights(model: Any) -> bool:
    from sklearn import calibration, compose, ensemble, multioutput

    committees = (
        ensemble.VotingRegressor,
        ensemble.VotingClassifier,
        ensemble.StackingRegressor,
        ensemble.StackingClassifier,
    )
    repeaters = (
        calibration.CalibratedClassifierCV,
        multioutput.MultiOutputRegressor,
        multioutput.MultiOutputClassifier,
    )
    if isinstance(model, committees):
        members = [member for _, member in model.estimators] + [getattr(model, "final_estimator", None)]
    elif isinstance(model, repeaters):
        members = [model.estimator]
    elif isinstance(model, compose.TransformedTargetRegressor) or package_of(model) == "keras":
        return True  # it passes its keywords on to a linear model, or to Keras
    else:
        return hasattr(model, "fit") and WEIGHTS in signature(model.fit).parameters
    return all(weight_argument(member) == WEIGHTS for member in members if hasattr(member, "fit"))


def _takes_any_keyword(model: Any) -> bool:
    arguments = signature(model.fit).parameters.values() if hasattr(model, "fit") else ()
    return any(argument.kind is Parameter.VAR_KEYWORD for argument in arguments)


def describe_seeding(name: str, model: Any) -> str:
    """Say whether the variance includes that from the model's seed. The text is empty if the model has no seed."""
    seeds = list(select_seeds(get_parameters(model)).values())
    if not seeds:
        seeds = [value for key, value in getattr(model, "__dict__", {}).items() if key in ("random_state", "seed")]
    if any(seed is not None for seed in seeds):
        return f"{name} has a fixed random_state, so the variance from its seed is not included."
    return f"{name} gets a fresh random_state for each fit, so any variance from its seed is included." if seeds else ""

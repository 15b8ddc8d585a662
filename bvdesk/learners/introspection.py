"""Looking inside a caller's model, by scikit-learn's conventions."""

from collections.abc import Mapping
from inspect import signature
from typing import Any


def get_parameters(model: Any) -> dict[str, Any]:
    """Return a model's parameters, and those of its parts as `step__name`; none unless it follows scikit-learn."""
    return model.get_params() if hasattr(model, "get_params") and hasattr(model, "set_params") else {}


def select_seeds(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name.rpartition("__")[2] == "random_state"}


def select_splitters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if hasattr(value, "get_n_splits")}


def needs_groups(splitter: Any) -> bool:
    """Tell whether a cross-validator splits by groups. Outside scikit-learn, only its class's name says so."""
    return "Group" in type(splitter).__name__


def final_step(model: Any) -> Any:
    """Return the last step of a pipeline, or any other model itself."""
    return final_step(model.steps[-1][1]) if getattr(model, "steps", None) else model


def estimator_type(model: Any) -> str | None:
    """Return what a model declares itself to be, such as "regressor" or "classifier"."""
    try:
        return model.__sklearn_tags__().estimator_type
    except AttributeError:
        return getattr(model, "_estimator_type", None)


def weight_argument(model: Any) -> str | None:
    """Return the keyword under which a model's `fit` takes the rows' weights, if it takes them."""
    if getattr(model, "steps", None):
        step_name, last_step = model.steps[-1]
        keyword = weight_argument(last_step)
        return f"{step_name}__{keyword}" if keyword else None
    arguments = signature(model.fit).parameters
    if "sample_weight" in arguments:
        return "sample_weight"
    passes_keywords_on = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
    inner = getattr(model, "estimator", None)
    return weight_argument(inner) if passes_keywords_on and inner is not None else None


def describe_seeding(name: str, model: Any) -> str:
    """Say whether the variance includes that from the model's seed. The text is empty if the model has no seed."""
    seeds = list(select_seeds(get_parameters(model)).values())
    if not seeds:
        seeds = [value for key, value in getattr(model, "__dict__", {}).items() if key in ("random_state", "seed")]
    if any(seed is not None for seed in seeds):
        return f"{name} has a fixed random_state, so the variance from its seed is not included."
    return f"{name} gets a fresh random_state for each fit, so any variance from its seed is included." if seeds else ""

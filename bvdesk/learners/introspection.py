"""Looking inside a caller's model, in scikit-learn's manner."""

from collections.abc import Mapping
from inspect import signature
from typing import Any


def parameters_of(model: Any) -> dict[str, Any]:
    """Also those of its parts, as `step__name`. Empty if it does not follow scikit-learn."""
    return model.get_params() if hasattr(model, "get_params") and hasattr(model, "set_params") else {}


def seeds_among(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name.rpartition("__")[2] == "random_state"}


def splitters_among(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The inner cross-validators."""
    return {name: value for name, value in parameters.items() if hasattr(value, "get_n_splits")}


def needs_groups(splitter: Any) -> bool:
    return "Group" in type(splitter).__name__


def final_step(model: Any) -> Any:
    """Of a pipeline; any other model is its own."""
    return final_step(model.steps[-1][1]) if getattr(model, "steps", None) else model


def weight_argument(model: Any) -> str | None:
    """The name under which its `fit` takes the rows' weights, if it does."""
    if getattr(model, "steps", None):
        step, last = model.steps[-1]
        inner = weight_argument(last)
        return inner and f"{step}__{inner}"
    arguments = signature(model.fit).parameters
    if "sample_weight" in arguments:
        return "sample_weight"
    passes_them_on = any(each.kind is each.VAR_KEYWORD for each in arguments.values())
    inside = getattr(model, "estimator", None)
    return weight_argument(inside) if passes_them_on and inside is not None else None

"""The parameters that set a scikit-learn model's regularisation or capacity, and other values to try for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from bvdesk.learners.introspection import get_parameters

MAX_CHANGES = 8


@dataclass(frozen=True)
class Hyperparameter:
    """How to vary one of scikit-learn's parameters."""

    raises: str  # what a higher value gives more of
    factors: tuple[float, ...]  # by which to multiply it
    if_unset: tuple[float, ...] = ()  # values to try where it sets no limit now; they give less capacity
    minimum: int | None = 1  # of a count; None for a parameter that is not one


_PENALTY = "regularisation"
_SMOOTHING = "smoothing"
_CAPACITY = "capacity"
HYPERPARAMETERS = {  # the first that a model has are tried
    "alpha": Hyperparameter(_PENALTY, (0.1, 10, 0.01, 100, 0.001), minimum=None),
    "C": Hyperparameter(_CAPACITY, (10, 0.1, 100, 0.01), minimum=None),
    "n_neighbors": Hyperparameter(_SMOOTHING, (3, 1 / 3, 8)),
    "degree": Hyperparameter(_CAPACITY, (2 / 3, 1.5)),
    "n_components": Hyperparameter(_CAPACITY, (2, 0.5, 5)),
    "n_knots": Hyperparameter(_CAPACITY, (2, 0.5), minimum=2),
    "k": Hyperparameter(_CAPACITY, (3, 1 / 3)),
    "max_depth": Hyperparameter(_CAPACITY, (2, 0.5), if_unset=(4,)),
    "min_samples_leaf": Hyperparameter(_SMOOTHING, (5, 0.25, 20)),
    "min_child_samples": Hyperparameter(_SMOOTHING, (3, 0.25)),
    "learning_rate": Hyperparameter(_CAPACITY, (0.3, 3), minimum=None),
    "gamma": Hyperparameter(_CAPACITY, (0.25, 4), minimum=None),
    "max_leaf_nodes": Hyperparameter(_CAPACITY, (0.25, 4), minimum=2),
    "num_leaves": Hyperparameter(_CAPACITY, (0.25, 4), minimum=2),
    "max_features": Hyperparameter(_CAPACITY, (10,)),
    "hidden_layer_sizes": Hyperparameter(_CAPACITY, (0.25, 3)),
}


@dataclass(frozen=True)
class Change:
    """Another value for one hyperparameter."""

    parameter: str  # its path, as `set_params` takes it
    value: Any
    name: str  # such as "less regularisation (alpha = 0.1)"


def changes_for(model: Any) -> list[Change]:
    """List changes to try in a model's hyperparameters, also in those inside pipelines and wrappers."""
    parameters = get_parameters(model)
    changes: list[Change] = []
    for name, hyperparameter in HYPERPARAMETERS.items():
        for path, value in parameters.items():
            owner_path, _, last_name = path.rpartition("__")
            if last_name == name and _has_effect(name, parameters.get(owner_path, model)):
                changes += _changes_of(path, value, hyperparameter)
    return changes[:MAX_CHANGES]


def _has_effect(name: str, owner: Any) -> bool:
    """Whether the parameter matters here. Some mean something else in an ensemble, or apply to one kind of kernel."""
    kernel = getattr(owner, "kernel", None)
    is_ensemble = hasattr(owner, "n_estimators")
    match name:
        case "alpha":
            return not is_ensemble
        case "gamma":
            return kernel not in (None, "linear")
        case "degree":
            return kernel in (None, "poly", "polynomial") and not hasattr(owner, "n_knots")
        case "max_features":
            return hasattr(owner, "ngram_range")
    return True


def _changes_of(path: str, current: Any, hyperparameter: Hyperparameter) -> Iterator[Change]:
    def change(value: Any, is_higher: bool) -> Change:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        direction = "more" if is_higher else "less"
        return Change(path, value, f"{direction} {hyperparameter.raises} ({path.rpartition('__')[2]} = {text})")

    if current is None or (isinstance(current, Real) and float(current) <= 0):
        yield from (change(value, is_higher=False) for value in hyperparameter.if_unset)
        return
    tried = [current]
    for factor in hyperparameter.factors:
        value = _scale(current, factor, hyperparameter.minimum)
        if value is not None and value not in tried:
            tried.append(value)
            yield change(value, is_higher=factor > 1)


def _scale(current: Any, factor: float, minimum: int | None) -> Any:
    """Multiply a number, or each size in a tuple. None for what is no number, such as gamma="scale"."""
    if isinstance(current, tuple | list) and all(isinstance(size, Integral) for size in current):
        return tuple(_scale(size, factor, minimum) for size in current)
    if isinstance(current, bool) or not isinstance(current, Real):
        return None
    if minimum is not None and isinstance(current, Integral):
        return max(minimum, round(int(current) * factor))
    return float(f"{float(current) * factor:.3g}")

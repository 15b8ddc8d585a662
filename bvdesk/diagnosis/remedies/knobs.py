"""The parameters that set a scikit-learn model's regularisation or capacity, and other values to try for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from bvdesk.learners.introspection import parameters_of

MOST_CHANGES = 8
MORE, LESS = "more", "less"


@dataclass(frozen=True)
class Knob:
    raises: str  # what a higher value gives more of
    factors: tuple[float, ...]  # by which to multiply it
    if_unset: tuple[
        float, ...
    ] = ()  # values to try where it is None, or 0 or below for no limit; they give less capacity
    least: int = 1  # of a whole number


_PENALTY, _SMOOTHING, _CAPACITY = "regularisation", "smoothing", "capacity"
KNOBS = {  # the first that a model has are tried
    "alpha": Knob(_PENALTY, (0.1, 10, 0.01, 100, 0.001)),
    "C": Knob(_CAPACITY, (10, 0.1, 100, 0.01)),
    "n_neighbors": Knob(_SMOOTHING, (3, 1 / 3, 8)),
    "degree": Knob(_CAPACITY, (2 / 3, 1.5)),
    "n_components": Knob(_CAPACITY, (2, 0.5, 5)),
    "n_knots": Knob(_CAPACITY, (2, 0.5), least=2),
    "k": Knob(_CAPACITY, (3, 1 / 3)),
    "max_depth": Knob(_CAPACITY, (2, 0.5), if_unset=(4,)),
    "min_samples_leaf": Knob(_SMOOTHING, (5, 0.25, 20)),
    "min_child_samples": Knob(_SMOOTHING, (3, 0.25)),
    "learning_rate": Knob(_CAPACITY, (0.3, 3)),
    "gamma": Knob(_CAPACITY, (0.25, 4)),
    "max_leaf_nodes": Knob(_CAPACITY, (0.25, 4), least=2),
    "num_leaves": Knob(_CAPACITY, (0.25, 4), least=2),
    "max_features": Knob(_CAPACITY, (10,)),
    "hidden_layer_sizes": Knob(_CAPACITY, (0.25, 3)),
}


@dataclass(frozen=True)
class Change:
    parameter: str  # its path, as `set_params` takes it
    value: Any
    name: str  # such as "less regularisation (alpha = 0.1)"


def changes_for(model: Any) -> list[Change]:
    """Found inside pipelines and wrappers too."""
    parameters = parameters_of(model)
    found = [
        change
        for name, knob in KNOBS.items()
        for path, value in parameters.items()
        if path.rpartition("__")[2] == name and _has_effect(name, parameters.get(path.rpartition("__")[0], model))
        for change in _changes(path, value, knob)
    ]
    return found[:MOST_CHANGES]


def _has_effect(name: str, owner: Any) -> bool:
    """Some names mean something else in a forest or in boosting, and some apply to one kind of kernel."""
    kernel, is_ensemble = getattr(owner, "kernel", None), hasattr(owner, "n_estimators")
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


def _changes(path: str, present: Any, knob: Knob) -> Iterator[Change]:
    def change(value: Any, is_higher: bool) -> Change:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        return Change(path, value, f"{MORE if is_higher else LESS} {knob.raises} ({path.rpartition('__')[2]} = {text})")

    if present is None or (isinstance(present, Real) and float(present) <= 0):
        yield from (change(value, is_higher=False) for value in knob.if_unset)
        return
    is_count = not path.endswith(("alpha", "C", "gamma", "learning_rate"))
    tried = [present]
    for factor in knob.factors:
        value = _scaled(present, factor, knob.least if is_count else None)
        if value is not None and value not in tried:
            tried.append(value)
            yield change(value, is_higher=factor > 1)


def _scaled(present: Any, factor: float, least: int | None) -> Any:
    """A count has a `least`. None for what is no number, such as gamma="scale"."""
    if isinstance(present, tuple | list) and all(isinstance(each, Integral) for each in present):
        return tuple(_scaled(each, factor, least) for each in present)
    if isinstance(present, bool) or not isinstance(present, Real):
        return None
    if least is not None and isinstance(present, Integral):
        return max(least, round(int(present) * factor))
    return float(f"{float(present) * factor:.3g}")

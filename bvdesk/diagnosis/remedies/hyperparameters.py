"""The parameters that set a scikit-learn model's regularisation, capacity or training, and other values to try for them.

A value is proposed only if the model accepts it, if it can change the predictions, and if it leaves the objective alone.
"""

import copy
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import chain, zip_longest
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from bvdesk.diagnosis.references.preprocessing import list_preprocessing
from bvdesk.diagnosis.remedies.values import factors_beyond, is_number, multiply
from bvdesk.learners.introspection import get_parameters, package_of

MAX_CHANGES = 8
ENOUGH_TREES = 100  # in a forest, to which more would add next to nothing
DEPTH_PER_HALVING = 2  # a fully grown tree has about so many levels for each halving of its rows
MAX_LEAF_SHARE = 0.25  # of the rows; larger leaves, or more neighbours, give little more than a constant
SLIGHT_ALPHA = 1e-4  # a default penalty up to this is there for numerical reasons, and does next to nothing


@dataclass(frozen=True)
class Hyperparameter:
    """How to vary one of scikit-learn's parameters."""

    raises: str  # what a higher value gives more of
    factors: tuple[float, ...]  # by which to multiply it
    if_unset: tuple[float, ...] = ()  # values to try where it is None, or has no effect as it stands
    is_real: bool = False  # whether it takes any number, even if it is now written as a whole one


_PENALTY = "regularisation"
_SMOOTHING = "smoothing"
_CAPACITY = "capacity"
_TRAINING = "training"
_LONGER = Hyperparameter(_TRAINING, (4,))
HYPERPARAMETERS = {  # those that come first are tried first
    "alpha": Hyperparameter(_PENALTY, (0.1, 10, 0.01, 100, 0.001), if_unset=(0.01, 1.0), is_real=True),
    "C": Hyperparameter(_CAPACITY, (10, 0.1, 100, 0.01), is_real=True),
    **dict.fromkeys(["max_epochs", "epochs", "max_iter", "iterations", "n_estimators"], _LONGER),
    "n_neighbors": Hyperparameter(_SMOOTHING, (3, 1 / 3, 8)),
    "degree": Hyperparameter(_CAPACITY, (2 / 3, 1.5)),
    "n_components": Hyperparameter(_CAPACITY, (2, 0.5, 5)),
    "n_knots": Hyperparameter(_CAPACITY, (2, 0.5)),
    "k": Hyperparameter(_CAPACITY, (3, 1 / 3)),
    "max_depth": Hyperparameter(_CAPACITY, (2, 0.5), if_unset=(4,)),
    "depth": Hyperparameter(_CAPACITY, (2 / 3, 4 / 3)),
    "min_samples_leaf": Hyperparameter(_SMOOTHING, (5, 0.25, 20)),
    "min_child_samples": Hyperparameter(_SMOOTHING, (3, 0.25)),
    **dict.fromkeys(["learning_rate", "learning_rate_init", "lr"], Hyperparameter(_CAPACITY, (0.3, 3), is_real=True)),
    "gamma": Hyperparameter(_CAPACITY, (0.25, 4), is_real=True),
    "max_leaf_nodes": Hyperparameter(_CAPACITY, (0.25, 4)),
    "num_leaves": Hyperparameter(_CAPACITY, (0.25, 4)),
    "max_features": Hyperparameter(_CAPACITY, (10,)),
    "hidden_layer_sizes": Hyperparameter(_CAPACITY, (0.25, 3)),
}

# A fraction in one of these is a share, which cannot pass 1.
_SHARES = (
    "n_components",
    "min_samples_leaf",
    "max_features",
    "max_samples",
    "subsample",
    "colsample_bytree",
    "l1_ratio",
)
# These say what is to be predicted, or have no order.
_NEVER_VARIED = ("quantile", "quantile_alpha", "power", "tweedie_variance_power", "random_state", "seed", "n_jobs")
_XGBOOST_DEFAULTS = {"n_estimators": 100, "max_depth": 6, "learning_rate": 0.3}  # which it reports as None
_SEARCH_SPACES = ("param_grid", "param_distributions", "search_spaces")
_KERNELS_WITH_GAMMA = ("rbf", "poly", "polynomial", "sigmoid", "laplacian", "chi2")


class Shape(NamedTuple):
    """The size of the X that a model is trained on."""

    rows: int
    columns: float  # infinite if it is not known


@dataclass(frozen=True)
class Change:
    """Another value for one hyperparameter."""

    parameter: str  # its path, as `set_params` takes it
    value: Any
    name: str  # such as "less regularisation (alpha = 0.1)"
    slowdown: float = 1  # of a fit


def changes_for(model: Any, shape: Shape, swept: Mapping[str, Sequence[Any]]) -> list[Change]:
    """List changes to try in a model's hyperparameters, also in those inside pipelines and wrappers.

    A parameter that was `swept` is only taken beyond its sweep, and one that a search chooses only gets a wider search.
    """
    parameters = _list_parameters(model, shape)
    searches = [parameter for parameter in parameters.values() if parameter.is_search_space]
    searched = [path for search in searches for path in _searched_paths(search)]
    free = [parameter for path, parameter in parameters.items() if not _is_within(path, searched)]

    by_parameter = [_beyond_sweep(parameter, swept[parameter.path]) for parameter in free if parameter.path in swept]
    by_parameter += [_wider_searches(search, parameters) for search in searches]
    for name in HYPERPARAMETERS:
        by_parameter += [_other_values(each) for each in free if each.name == name and each.path not in swept]
    in_turns = chain.from_iterable(zip_longest(*by_parameter))  # so that each parameter gets one before any gets two
    return [change for change in in_turns if change][:MAX_CHANGES]


@dataclass(frozen=True)
class _Parameter:
    """One parameter of a model, or of a part of it."""

    path: str
    value: Any
    owner: Any  # the estimator that has it
    shape: Shape  # of the X that reaches the owner
    label: str  # its name, or its path if another part has the same name

    @property
    def name(self) -> str:
        return self.path.rpartition("__")[2]

    @property
    def default(self) -> Any:
        return getattr(signature(type(self.owner)).parameters.get(self.name), "default", None)

    @property
    def is_search_space(self) -> bool:
        return self.name in _SEARCH_SPACES or (self.name == "alphas" and np.ndim(self.value) == 1)

    def multiples(self, start: Any, factors: Iterable[float]) -> list[Any]:
        """List the multiples of a value that are allowed, and whose effects differ from its own and from each other."""
        if self.name in HYPERPARAMETERS and HYPERPARAMETERS[self.name].is_real:
            start = float(start)
        start = self.capped(start)
        values = dict.fromkeys(self.capped(multiply(start, factor, self.name in _SHARES)) for factor in factors)
        return [value for value in values if value != start and self.allows(value)]

    def capped(self, value: Any) -> Any:
        """Lower a value to the largest one that is allowed, or that makes a difference."""
        if isinstance(value, Integral):
            return int(min(int(value), _largest_count(self.name, self.owner, self.shape)))
        return min(value, MAX_LEAF_SHARE) if self.name == "min_samples_leaf" else value

    def allows(self, value: Any) -> bool:
        """Ask the owner whether it takes a value. Only scikit-learn's own estimators can tell before a fit."""
        if not hasattr(self.owner, "_parameter_constraints"):
            return not (self.name == "num_leaves" and value < 2)
        changed = copy.copy(self.owner)
        setattr(changed, self.name, value)
        try:
            changed._validate_params()
        except ValueError:
            return False
        return True

    def change(self, value: Any, is_higher: bool) -> Change:
        setting = f"{self.label} = {_format(value)}"
        if self.name not in HYPERPARAMETERS:
            return Change(self.path, value, setting)
        raises = HYPERPARAMETERS[self.name].raises
        slowdown = value / self.value if raises == _TRAINING else 1
        return Change(self.path, value, f"{'more' if is_higher else 'less'} {raises} ({setting})", slowdown)


def _list_parameters(model: Any, shape: Shape) -> dict[str, _Parameter]:
    """List the parameters that may be varied, by their paths."""
    values = get_parameters(model)
    transformers = [step for steps in list_preprocessing(model) for step in steps]
    found = []
    for path, value in values.items():
        owner_path, _, name = path.rpartition("__")
        owner = values.get(owner_path) if owner_path else model
        if hasattr(owner, "fit") and _may_matter(name, owner, is_last=not any(owner is step for step in transformers)):
            is_default_of_xgboost = value is None and package_of(owner) == "xgboost"
            found.append((path, name, _XGBOOST_DEFAULTS.get(name) if is_default_of_xgboost else value, owner))
    name_counts = Counter(name for _, name, _, _ in found)
    return {
        path: _Parameter(path, value, owner, _shape_at(model, owner, shape), name if name_counts[name] == 1 else path)
        for path, name, value, owner in found
    }


def _other_values(parameter: _Parameter) -> list[Change]:
    hyperparameter = HYPERPARAMETERS[parameter.name]
    current = parameter.value
    if hyperparameter.raises == _TRAINING and not _may_gain_from_training(parameter):
        return []
    if hyperparameter.if_unset and _is_unset(parameter):
        values = [value for value in hyperparameter.if_unset if parameter.allows(value)]
        return [parameter.change(value, is_higher=hyperparameter.raises != _CAPACITY) for value in values]
    if parameter.name == "max_features" and not hasattr(parameter.owner, "ngram_range"):
        return []  # a vocabulary's size is worth a trial; a tree's share of the inputs seldom is
    if parameter.name == "hidden_layer_sizes" and np.ndim(current) == 1:
        current = tuple(current)
    elif not (is_number(current) and 0 < current < math.inf):
        return []
    values = parameter.multiples(current, hyperparameter.factors)
    return [parameter.change(value, is_higher=value > current) for value in values]


def _is_unset(parameter: _Parameter) -> bool:
    """Tell whether a depth sets no limit, or a penalty is as good as none."""
    value = parameter.value
    if parameter.name == "max_depth":
        return value is None or value <= 0 or parameter.capped(value) < value
    return is_number(value) and (value == 0 or value == parameter.default <= SLIGHT_ALPHA)


def _beyond_sweep(parameter: _Parameter, values: Sequence[Any]) -> list[Change]:
    current = parameter.value
    if not is_number(current):
        return []
    beyond = parameter.multiples(current, factors_beyond(_as_numbers(values), current))
    untried = [value for value in beyond if value not in [parameter.capped(each) for each in values if is_number(each)]]
    return [parameter.change(value, is_higher=value > current) for value in untried]


def _as_numbers(values: Iterable[Any]) -> list[float]:
    """Select the numbers among a sweep's values. None stands for no limit."""
    return [math.inf if value is None else value for value in values if value is None or is_number(value)]


# Searches


def _grids(search: _Parameter) -> list[Mapping[str, Any]]:
    spaces = search.value if isinstance(search.value, list | tuple) else [search.value]
    return [space for space in spaces if isinstance(space, Mapping)]


def _inner_path(search: _Parameter, key: str) -> str:
    return f"{search.path.removesuffix(search.name)}estimator__{key}"


def _searched_paths(search: _Parameter) -> list[str]:
    return [_inner_path(search, key) for grid in _grids(search) for key in grid]


def _is_within(path: str, others: Iterable[str]) -> bool:
    """Tell whether a path is one of the others, or leads into a part that is."""
    return any(f"{path}__".startswith(f"{other}__") for other in others)


def _wider_searches(search: _Parameter, parameters: Mapping[str, _Parameter]) -> list[Change]:
    """Widen a search at both edges of each of its lists of numbers in turn."""
    if search.name == "alphas":  # of RidgeCV and its like
        penalties = [float(value) for value in search.value]
        wider = sorted(penalties + [multiply(edge, factor) for edge, factor in _steps_outward(penalties)])
        return [Change(search.path, wider, _name_search("alpha", wider))] if len(wider) > len(penalties) else []

    changes = []
    grids = _grids(search)
    for key in dict.fromkeys(key for grid in grids for key in grid):
        parameter = parameters.get(_inner_path(search, key))
        if parameter is None:
            continue
        widened = [{**grid, key: _widen(grid[key], parameter)} if key in grid else grid for grid in grids]
        before, after = ([value for grid in each for value in _listed(grid.get(key))] for each in (grids, widened))
        if len(after) > len(before):
            space = widened[0] if isinstance(search.value, Mapping) else widened
            changes.append(Change(search.path, space, _name_search(parameter.label, after), len(after) / len(before)))
    return changes


def _listed(values: Any) -> list[Any]:
    """List a search's values of one parameter. A distribution lists none."""
    return list(values) if isinstance(values, list | tuple | range | np.ndarray) else []


def _widen(values: Any, parameter: _Parameter) -> Any:
    listed = _listed(values)
    numbers = _as_numbers(listed)
    further = [value for edge, factor in _steps_outward(numbers) for value in parameter.multiples(edge, [factor])]
    untried = [value for value in dict.fromkeys(further) if value not in numbers]
    return listed + untried if untried else values


def _steps_outward(values: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Pair each edge of a grid with the factors that lead beyond it."""
    for edge in dict.fromkeys([min(values), max(values)] if values else []):
        yield from ((edge, factor) for factor in factors_beyond(values, edge))


def _name_search(label: str, values: Iterable[Any]) -> str:
    numbers = [value for value in values if is_number(value)]
    return f"a wider search ({label} from {_format(min(numbers))} to {_format(max(numbers))})"


# What can matter


def _may_matter(name: str, owner: Any, is_last: bool) -> bool:
    """Tell whether the parameter has an effect here, and leaves the objective alone."""
    if name in _NEVER_VARIED or type(owner).__module__.startswith("sklearn.impute"):
        return False
    kernel = getattr(owner, "kernel", None)
    is_penalised = getattr(owner, "penalty", "l2") is not None
    is_ensemble = hasattr(owner, "n_estimators")
    matters = {
        "alpha": is_penalised and not is_ensemble,  # in boosting, it is the quantile
        "C": is_penalised,
        "gamma": kernel in _KERNELS_WITH_GAMMA or (kernel is None and not is_ensemble),
        "degree": kernel in (None, "poly", "polynomial") and not hasattr(owner, "n_knots"),
        "n_neighbors": kernel in (None, "knn"),
        "n_components": not (is_last and hasattr(owner, "priors")),  # discriminant analysis predicts alike with any
        "learning_rate_init": getattr(owner, "solver", None) != "lbfgs",
    }
    return matters.get(name, True)


def _may_gain_from_training(parameter: _Parameter) -> bool:
    """Tell whether more iterations or trees can matter. A solver that runs until it converges has enough by default."""
    owner = parameter.owner
    if not is_number(parameter.value) or not hasattr(owner, "predict"):
        return False
    if parameter.name == "n_estimators":
        return hasattr(owner, "learning_rate") or parameter.value < ENOUGH_TREES
    if parameter.name != "max_iter" or hasattr(owner, "hidden_layer_sizes") or hasattr(owner, "max_bins"):
        return True
    default = parameter.default
    is_cut_short = is_number(default) and (default < 0 or parameter.value < default)
    return is_cut_short or package_of(owner) != "sklearn"


def _largest_count(name: str, owner: Any, shape: Shape) -> float:
    """Return the count beyond which a parameter is refused, or has no further effect."""
    leaf_size = _count_of(owner, "min_samples_leaf", "min_child_samples") or 1
    leaves = max(shape.rows // leaf_size, 2)
    match name:
        case "n_neighbors" | "min_samples_leaf" | "min_child_samples":
            return max(MAX_LEAF_SHARE * shape.rows, _count_of(owner, name) or 1)
        case "max_depth":
            max_leaves = _count_of(owner, "max_leaf_nodes", "num_leaves") or math.inf
            return min(DEPTH_PER_HALVING * math.log2(leaves), max_leaves - 1)
        case "max_leaf_nodes" | "num_leaves":
            return min(leaves, 2 ** min(_count_of(owner, "max_depth") or math.inf, leaves.bit_length()))
        case "k":
            return shape.columns
        case "n_components":
            makes_features = hasattr(owner, "gamma")  # through a kernel, so that it may give more than it takes
            return shape.rows if makes_features else min(shape.rows - 1, shape.columns)
    return math.inf


def _count_of(owner: Any, *names: str) -> int | None:
    """Return the first of these parameters that the estimator has set to a count."""
    values = (getattr(owner, name, None) for name in names)
    return next((int(value) for value in values if isinstance(value, Integral) and int(value) > 0), None)


def _shape_at(model: Any, part: Any, shape: Shape) -> Shape:
    """Return the shape of what reaches a part of a model. Its columns are known only after steps that keep them all."""
    from sklearn.base import OneToOneFeatureMixin
    from sklearn.impute import SimpleImputer

    for step in list_preprocessing(model)[0]:
        if step is part:
            break
        if not isinstance(step, OneToOneFeatureMixin | SimpleImputer):
            return shape._replace(columns=math.inf)
    return shape


def _format(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)

"""The parameters that set a scikit-learn model's regularisation, capacity or training, and the values that they can take.

A value counts only if the model accepts it, if it can change the predictions, and if it leaves the objective alone.
"""

import copy
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from inspect import signature
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from bvdesk.diagnosis.references.preprocessing import list_preprocessing
from bvdesk.diagnosis.remedies.values import multiply
from bvdesk.learners.introspection import get_parameters, package_of

DEPTH_PER_HALVING = 2  # a fully grown tree has about so many levels for each halving of its rows
MAX_LEAF_SHARE = 0.25  # of the rows; larger leaves, or more neighbours, give little more than a constant


class Effect(NamedTuple):
    """What a higher and a lower value of a parameter give. Each completes "Try ..."."""

    higher: str
    lower: str


@dataclass(frozen=True)
class Hyperparameter:
    """How to vary one of scikit-learn's parameters."""

    effect: Effect
    factors: tuple[float, ...]  # by which to multiply it
    if_unset: tuple[float, ...] = ()  # values to try where it is None, or has no effect as it stands
    is_real: bool = False  # whether it takes any number, even if it is now written as a whole one


PENALTY = Effect("more regularisation", "less regularisation")
INVERSE_PENALTY = Effect(PENALTY.lower, PENALTY.higher)
SMOOTHING = Effect("more smoothing", "less smoothing")
CAPACITY = Effect("more capacity", "less capacity")
FEATURES = Effect("more features", "fewer features")
COMPONENTS = Effect("more components", "fewer components")
STEP_SIZE = Effect("a higher learning rate", "a lower learning rate")
TRAINING = Effect("more training", "less training")
MEMBERS = Effect("a larger ensemble", "a smaller ensemble")
LENGTHS = (TRAINING, MEMBERS)  # to which the time of a fit is proportional
HYPERPARAMETERS = {  # those that come first are tried first
    "alpha": Hyperparameter(PENALTY, (0.1, 10, 0.01, 100, 0.001), if_unset=(0.01, 1.0), is_real=True),
    "C": Hyperparameter(INVERSE_PENALTY, (10, 0.1, 100, 0.01), is_real=True),
    **dict.fromkeys(["max_epochs", "epochs", "max_iter", "iterations"], Hyperparameter(TRAINING, (4,))),
    "n_estimators": Hyperparameter(MEMBERS, (4,)),
    "n_neighbors": Hyperparameter(SMOOTHING, (3, 1 / 3, 8)),
    "degree": Hyperparameter(CAPACITY, (2 / 3, 1.5)),
    "n_components": Hyperparameter(COMPONENTS, (2, 0.5, 5)),
    "n_knots": Hyperparameter(CAPACITY, (2, 0.5)),
    "k": Hyperparameter(FEATURES, (3, 1 / 3)),
    "max_depth": Hyperparameter(CAPACITY, (2, 0.5), if_unset=(4,)),
    "depth": Hyperparameter(CAPACITY, (2 / 3, 4 / 3)),
    "min_samples_leaf": Hyperparameter(SMOOTHING, (5, 0.25, 20)),
    "min_child_samples": Hyperparameter(SMOOTHING, (3, 0.25)),
    **dict.fromkeys(["learning_rate", "learning_rate_init", "lr"], Hyperparameter(STEP_SIZE, (0.3, 3), is_real=True)),
    "gamma": Hyperparameter(CAPACITY, (0.25, 4), is_real=True),
    "max_leaf_nodes": Hyperparameter(CAPACITY, (0.25, 4)),
    "num_leaves": Hyperparameter(CAPACITY, (0.25, 4)),
    "max_features": Hyperparameter(FEATURES, (10,)),
    "hidden_layer_sizes": Hyperparameter(CAPACITY, (0.25, 3)),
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
_LETTERS = ("alpha", "gamma", "C", "k")  # which may mean anything outside scikit-learn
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


@dataclass(frozen=True)
class Parameter:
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
        setting = f"{self.label} = {format_setting(value)}"
        if self.name not in HYPERPARAMETERS or (self.name in _LETTERS and package_of(self.owner) != "sklearn"):
            return Change(self.path, value, setting)
        effect = HYPERPARAMETERS[self.name].effect
        slowdown = value / self.value if effect in LENGTHS else 1
        return Change(self.path, value, f"{effect.higher if is_higher else effect.lower} ({setting})", slowdown)


def list_parameters(model: Any, shape: Shape) -> dict[str, Parameter]:
    """List the parameters that may be varied, by their paths."""
    values = get_parameters(model)
    chains = list_preprocessing(model)
    transformers = [step for steps in chains for step in steps]
    found = []
    for path, value in values.items():
        owner_path, _, name = path.rpartition("__")
        owner = values.get(owner_path) if owner_path else model
        if hasattr(owner, "fit") and _may_matter(name, owner, is_last=not any(owner is step for step in transformers)):
            is_default_of_xgboost = value is None and package_of(owner) == "xgboost"
            found.append((path, name, _XGBOOST_DEFAULTS.get(name) if is_default_of_xgboost else value, owner))
    name_counts = Counter(name for _, name, _, _ in found)
    return {
        path: Parameter(
            path, value, owner, _shape_at(chains[0], owner, shape), name if name_counts[name] == 1 else path
        )
        for path, name, value, owner in found
    }


def _may_matter(name: str, owner: Any, is_last: bool) -> bool:
    """Tell whether the parameter has an effect here, and leaves the objective alone."""
    if name in _NEVER_VARIED or type(owner).__module__.startswith("sklearn.impute"):
        return False
    kernel = getattr(owner, "kernel", None)
    is_penalised = getattr(owner, "penalty", "l2") is not None
    is_ensemble = hasattr(owner, "n_estimators")
    has_c = isinstance(getattr(owner, "C", None), Real)  # which overrules the alpha of logistic regression
    matters = {
        "alpha": is_penalised and not has_c and not is_ensemble,  # in boosting, it is the quantile
        "C": is_penalised,
        "gamma": kernel in _KERNELS_WITH_GAMMA or (kernel is None and not is_ensemble),
        "degree": kernel in (None, "poly", "polynomial") and not hasattr(owner, "n_knots"),
        "n_neighbors": kernel in (None, "knn"),
        "n_components": not (is_last and hasattr(owner, "priors")),  # discriminant analysis predicts alike with any
        "learning_rate_init": getattr(owner, "solver", None) != "lbfgs",
    }
    return matters.get(name, True)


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


def _shape_at(steps: list[Any], part: Any, shape: Shape) -> Shape:
    """Return the shape that reaches a part of a model with these first steps.

    Its columns are known only after steps that keep them all.
    """
    from sklearn.base import OneToOneFeatureMixin
    from sklearn.impute import SimpleImputer

    for step in steps:
        if step is part:
            break
        if not isinstance(step, OneToOneFeatureMixin | SimpleImputer):
            return shape._replace(columns=math.inf)
    return shape


def format_setting(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)

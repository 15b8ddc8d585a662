"""Choosing other values to try for the hyperparameters of a scikit-learn model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from bvdesk.core.settings import is_number
from bvdesk.diagnosis.remedies.hyperparameters import (
    CAPACITY,
    HYPERPARAMETERS,
    LENGTHS,
    Change,
    Parameter,
    Shape,
    list_parameters,
)
from bvdesk.diagnosis.remedies.searches import searched_paths, wider_searches
from bvdesk.diagnosis.remedies.values import as_numbers, factors_beyond
from bvdesk.learners.introspection import package_of

MAX_CHANGES = 8
ENOUGH_TREES = 100  # in a forest, to which more would add next to nothing
SLIGHT_ALPHA = 1e-4  # a default penalty up to this is there for numerical reasons, and does next to nothing


def changes_for(model: Any, shape: Shape, swept: Mapping[str, Sequence[Any]]) -> list[Change]:
    """List changes to try in a model's hyperparameters, also in those inside pipelines and wrappers.

    A parameter that was `swept` is only taken beyond its sweep, and one that a search chooses only gets a wider search.
    """
    parameters = list_parameters(model, shape)
    searches = [parameter for parameter in parameters.values() if parameter.is_search_space]
    searched = [path for search in searches for path in searched_paths(search)]
    free = [parameter for path, parameter in parameters.items() if not _is_within(path, searched)]

    by_parameter = [_beyond_sweep(parameter, swept[parameter.path]) for parameter in free if parameter.path in swept]
    by_parameter += [wider_searches(search, parameters) for search in searches]
    for name in HYPERPARAMETERS:
        by_parameter += [_other_values(each) for each in free if each.name == name and each.path not in swept]
    in_turns = chain.from_iterable(zip_longest(*by_parameter))  # so that each parameter gets one before any gets two
    return [change for change in in_turns if change][:MAX_CHANGES]


def _is_within(path: str, others: Iterable[str]) -> bool:
    """Tell whether a path is one of the others, or leads into a part that is."""
    return any(f"{path}__".startswith(f"{other}__") for other in others)


def _other_values(parameter: Parameter) -> list[Change]:
    hyperparameter = HYPERPARAMETERS[parameter.name]
    current = parameter.value
    if hyperparameter.effect in LENGTHS and not _may_gain_from_training(parameter):
        return []
    if hyperparameter.if_unset and _is_unset(parameter):
        values = [value for value in hyperparameter.if_unset if parameter.allows(value)]
        return [parameter.change(value, is_higher=hyperparameter.effect != CAPACITY) for value in values]
    if parameter.name == "max_features" and not hasattr(parameter.owner, "ngram_range"):
        return []  # a vocabulary's size is worth a trial; a tree's share of the inputs seldom is
    if parameter.name == "hidden_layer_sizes" and np.ndim(current) == 1:
        current = tuple(current)
    elif not (is_number(current) and 0 < current < math.inf):
        return []
    values = parameter.multiples(current, hyperparameter.factors)
    return [parameter.change(value, is_higher=value > current) for value in values]


def _is_unset(parameter: Parameter) -> bool:
    """Tell whether a depth sets no limit, or a penalty is as good as none."""
    value = parameter.value
    if parameter.name == "max_depth":
        return value is None or value <= 0 or parameter.capped(value) < value
    return is_number(value) and (value == 0 or value == parameter.default <= SLIGHT_ALPHA)


def _beyond_sweep(parameter: Parameter, values: Sequence[Any]) -> list[Change]:
    current = parameter.value
    if not is_number(current):
        return []
    beyond = parameter.multiples(current, factors_beyond(as_numbers(values), current))
    untried = [value for value in beyond if value not in [parameter.capped(each) for each in values if is_number(each)]]
    return [parameter.change(value, is_higher=value > current) for value in untried]


def _may_gain_from_training(parameter: Parameter) -> bool:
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

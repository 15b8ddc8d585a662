"""Searches inside a model, such as GridSearchCV: which parameters they override, and how to widen them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bvdesk.core.settings import is_number
from bvdesk.diagnosis.remedies.hyperparameters import Change, Parameter, format_setting
from bvdesk.diagnosis.remedies.values import as_numbers, factors_beyond, multiply


def _grids(search: Parameter) -> list[Mapping[str, Any]]:
    spaces = search.value if isinstance(search.value, list | tuple) else [search.value]
    return [space for space in spaces if isinstance(space, Mapping)]


def _inner_path(search: Parameter, key: str) -> str:
    return f"{search.path.removesuffix(search.name)}estimator__{key}"


def searched_paths(search: Parameter) -> list[str]:
    return [_inner_path(search, key) for grid in _grids(search) for key in grid]


def wider_searches(search: Parameter, parameters: Mapping[str, Parameter]) -> list[Change]:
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


def _widen(values: Any, parameter: Parameter) -> Any:
    listed = _listed(values)
    numbers = as_numbers(listed)
    further = [value for edge, factor in _steps_outward(numbers) for value in parameter.multiples(edge, [factor])]
    untried = [value for value in dict.fromkeys(further) if value not in numbers]
    return listed + untried if untried else values


def _steps_outward(values: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Pair each edge of a grid with the factors that lead beyond it."""
    for edge in dict.fromkeys([min(values), max(values)] if values else []):
        yield from ((edge, factor) for factor in factors_beyond(values, edge))


def _name_search(label: str, values: Iterable[Any]) -> str:
    numbers = [value for value in values if is_number(value)]
    return f"a wider search ({label} from {format_setting(min(numbers))} to {format_setting(max(numbers))})"

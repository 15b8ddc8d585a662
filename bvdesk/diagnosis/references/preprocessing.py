"""Finding which columns of X reach a caller's model, without fitting that model.

A ColumnTransformer says which columns it takes. Other steps that may drop some, such as a FunctionTransformer, are fitted
to a few rows, and then each column is changed in turn to see whether their output changes. A step of scikit-learn's that
chooses columns from the data, such as SelectKBest, counts as seeing them all.
"""

import warnings
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from bvdesk.core.samples import Array, column_names
from bvdesk.learners.introspection import package_of

MAX_PROBED_COLUMNS = 300
INNER_MODEL_PARAMETERS = ("estimator", "regressor", "base_estimator")  # of searches and other wrappers


class UnknownColumnsError(Exception):
    """It cannot be told which columns a model sees."""


def list_candidates(model: Any) -> list[Any]:
    """List the models that a search tries, if its grid replaces steps of a pipeline. Any other model stands for itself."""
    from sklearn.base import clone
    from sklearn.model_selection import ParameterGrid

    if not hasattr(getattr(model, "estimator", None), "set_params"):
        return [model]
    grids = getattr(model, "param_grid", None) or getattr(model, "param_distributions", None) or []
    grids = [grids] if isinstance(grids, Mapping) else grids
    of_steps = [{name: values for name, values in grid.items() if _holds_steps(values)} for grid in grids]
    if not any(of_steps):
        return [model]
    return [clone(model.estimator).set_params(**choice) for choice in ParameterGrid(of_steps)]


def list_preprocessing(model: Any) -> list[list[Any]]:
    """List the transformers that X passes on its way to each final model. Only an ensemble has several such chains."""
    if getattr(model, "steps", None):
        *before, last = (step for _, step in model.steps)
        transformers = [transformer for step in before for transformer in _unnest(step)]
        return [transformers + chain for chain in list_preprocessing(last)]
    parameters = model.get_params(deep=False) if hasattr(model, "get_params") else {}
    inner = [parameters.get(name) for name in INNER_MODEL_PARAMETERS]
    inner += [member[1] for member in parameters.get("estimators") or () if isinstance(member, tuple)]
    chains = [chain for member in inner if hasattr(member, "fit") for chain in list_preprocessing(member)]
    return chains if chains and not parameters.get("passthrough") else [*chains, []]


def may_drop_columns(step: Any) -> bool:
    """Tell whether a transformer may ignore a column, whatever that holds."""
    from sklearn.compose import ColumnTransformer
    from sklearn.feature_selection import SelectorMixin
    from sklearn.pipeline import FeatureUnion
    from sklearn.preprocessing import FunctionTransformer

    if isinstance(step, FeatureUnion):
        return any(may_drop_columns(inner) for _, part in step.transformer_list for inner in _unnest(part))
    if isinstance(step, FunctionTransformer):
        return step.func is not None and not isinstance(step.func, np.ufunc)
    is_foreign = package_of(step) != "sklearn"
    return isinstance(step, ColumnTransformer) or (is_foreign and not isinstance(step, SelectorMixin))


def find_seen_columns(chain: Sequence[Any], X: Any, y: Array) -> set[int]:
    """Return the positions of the columns that pass a chain of transformers, given a few rows in which all columns vary.

    Raises UnknownColumnsError if the chain cannot be followed.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return _follow(chain, X, y)
    except Exception as error:  # the steps are the caller's, and may raise anything on so few rows
        raise UnknownColumnsError from error


def take_columns(X: Any, positions: Sequence[int]) -> Any:
    """Select columns by position from an array, a sparse matrix or a data frame."""
    from sklearn.utils import _safe_indexing  # documented, despite its name

    return _safe_indexing(X, list(positions), axis=1)


def _holds_steps(values: Any) -> bool:
    """Tell whether any of a grid's values for one parameter is a transformer."""
    return isinstance(values, Sequence) and any(map(_unnest, values))


def _unnest(step: Any) -> list[Any]:
    """List the transformers of a step. It may be a pipeline of them, or none, as are "passthrough" and a resampler."""
    if getattr(step, "steps", None):
        return [transformer for _, inner in step.steps for transformer in _unnest(inner)]
    return [step] if hasattr(step, "transform") else []


def _follow(chain: Sequence[Any], X: Any, y: Array) -> set[int]:
    from sklearn.compose import ColumnTransformer

    steps = list(chain)
    while steps and not may_drop_columns(steps[-1]):
        steps.pop()
    if not steps:
        return set(range(X.shape[1]))
    if len(steps) == 1 and isinstance(steps[0], ColumnTransformer):
        return _follow_column_transformer(steps[0], X, y)
    return _probe(steps, X, y)


def _follow_column_transformer(transformer: Any, X: Any, y: Array) -> set[int]:
    parts = [(part, _resolve(selection, X)) for _, part, selection in transformer.transformers]
    named = {position for _, positions in parts for position in positions}
    parts.append((transformer.remainder, [position for position in range(X.shape[1]) if position not in named]))
    seen: set[int] = set()
    for part, positions in parts:
        if isinstance(part, str) and part == "drop":
            continue
        kept = _follow(_unnest(part), take_columns(X, positions), y) if len(positions) > 1 else range(len(positions))
        seen.update(positions[index] for index in kept)
    return seen


def _resolve(selection: Any, X: Any) -> list[int]:
    """Turn any of a ColumnTransformer's ways to select columns into their positions."""
    if callable(selection):
        selection = selection(X)
    names = column_names(X)
    if isinstance(selection, slice):
        start = names.index(selection.start) if isinstance(selection.start, str) else selection.start
        stop = names.index(selection.stop) + 1 if isinstance(selection.stop, str) else selection.stop
        return list(range(X.shape[1]))[start : stop : selection.step]
    keys = np.atleast_1d(selection).tolist()
    if all(isinstance(key, str) for key in keys):
        return [names.index(key) for key in keys]
    return np.arange(X.shape[1])[keys].tolist()


def _probe(steps: Sequence[Any], X: Any, y: Array) -> set[int]:
    """Fit the steps, and find the columns that change their output."""
    from sklearn.base import clone

    if X.shape[1] > MAX_PROBED_COLUMNS:
        raise ValueError("there are too many columns to change each in turn")
    fitted = clone(list(steps), safe=False)
    output = X.copy()
    for step in fitted:
        step.fit(output, y)
        output = step.transform(output)
    original = _cells(output)

    def changes_output(changed: Any) -> bool:
        cells = _cells(reduce(lambda inputs, step: step.transform(inputs), fitted, changed))
        return not np.array_equal(cells, original, equal_nan=cells.dtype.kind == "f")

    if changes_output(X.copy()):
        raise ValueError("the output is random")
    return {position for position in range(X.shape[1]) if changes_output(_with_column_shifted(X, position))}


def _with_column_shifted(X: Any, position: int) -> Any:
    """Copy an array or a pandas data frame, and move one column's values down by a row."""
    order = np.roll(np.arange(len(X)), 1)
    changed = X.copy()
    if hasattr(X, "iloc"):
        changed.isetitem(position, X.iloc[order, position].array)
    else:
        changed[:, position] = X[order, position]
    return changed


def _cells(output: Any) -> Array:
    """Return a transformer's output as an array that can be compared, even where values are missing."""
    cells = output.toarray() if hasattr(output, "toarray") else np.asarray(output)
    return cells.astype(str) if cells.dtype == object else cells

"""Making a frame from a Python caller's X and y."""

from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown
from bvdesk.core.samples import Array, column_names
from bvdesk.tables.assembly import assemble_frame
from bvdesk.tables.column_types import convert_column, screen_input
from bvdesk.tables.columns import MAX_MAGNITUDE, Column, RawColumn, to_times
from bvdesk.tables.decisions import DecisionKind, Omission
from bvdesk.tables.frame import Fold, Frame
from bvdesk.tables.grid import check_size
from bvdesk.tables.options import ColumnType
from bvdesk.tables.splitting import SplitOptions
from bvdesk.tables.splitting.statistics import number_levels

MAX_FOLDS = 200
MAX_SPARSE_COLUMNS = 1000  # a wider sparse matrix is not made dense for the reference models
_NUMERIC_DTYPES = "biuf"
# The caller's model gets X as it is, so these decisions concern only the reference models.
_CALLERS_KINDS = {
    DecisionKind.LEFT_OUT: DecisionKind.LEFT_OUT_OF_REFERENCES,
    DecisionKind.IMPUTED: DecisionKind.PASSED_ON,
}


@dataclass(frozen=True, eq=False)
class SplitArguments:
    """The arguments of `diagnose` that say how rows are split and weighed. "" or False turns an automatic choice off."""

    groups: Any = None  # a value for each row, or a column's name
    time: Any = None  # likewise
    cv: Any = None
    sample_weight: Any = None


def frame_from_arrays(
    inputs: Any, target: Any, arguments: SplitArguments, target_type: ColumnType | None, is_pairwise: bool = False
) -> Frame:
    """Make a frame of the columns that can be typed, for the reference models.

    The caller's model gets `inputs` untouched, row by row by position. If `is_pairwise`, they are a kernel or distances.
    Several targets are all numbers, also the 0 and 1 of a multilabel classifier.
    """
    targets = _to_target_columns(target)
    y = targets[:, 0]
    _check_inputs(inputs, len(y), is_pairwise)
    name = next(iter(column_names(target)), "") or str(getattr(target, "name", None) or "y")
    is_present = np.array(
        [value is not None and str(value) not in ("nan", "<NA>", "NaT") for value in y.tolist()], bool
    )
    further_targets = None
    if targets.shape[1] > 1:
        targets = _convert_several_targets(targets, target_type)
        further_targets = targets[:, 1:]
        is_present &= np.isfinite(targets).all(axis=1)
        y = targets[:, 0]
        target_type = "number"
    target_column = _convert_target(name, y, is_present, target_type)
    is_classification = target_type == "category" or bool(target_column.labels)
    y_for_splitter = y if further_targets is None else targets
    if is_classification and not is_present.all():  # a splitter that stratifies refuses gaps
        y_for_splitter = np.nan_to_num(target_column.values)
    options = _make_split_options(inputs, y_for_splitter, arguments, is_classification)
    columns = [_fingerprint(inputs, Omission.PAIRWISE)] if is_pairwise else _convert_inputs(inputs)
    if options.groups is not None:
        columns = [column for column in columns if column.name != options.group_name]
    frame = assemble_frame(columns, target_column, target_type, options, np.arange(len(y)))

    classes = np.unique(np.array(y[is_present].tolist())) if frame.classes else np.empty(0)
    decisions = [
        replace(decision, kind=_CALLERS_KINDS.get(decision.kind, decision.kind))
        for decision in frame.decisions
        if further_targets is None or decision.kind is not DecisionKind.TARGET_NUMBER  # several leave no choice
    ]
    weights = None if arguments.sample_weight is None else _scale_weights(arguments.sample_weight, len(y), frame.lines)
    return replace(
        frame,
        decisions=tuple(decisions),
        weights=weights,
        further_targets=None if further_targets is None else further_targets[frame.lines],
        original=(inputs, classes),
    )


def target_for_models(target: Any, frame: Frame) -> Any:
    """Return y as the caller's models get it: as it was given, unless it is a list, is sparse, or holds boxed numbers.

    Then it is an array of the frame's targets, which has a placeholder in each row that the frame left out.
    """
    _, classes = frame.original
    given = _to_target_columns(target)
    is_boxed = given.dtype == object and classes.dtype.kind != "U"
    if hasattr(target, "__array__") and not is_boxed:
        return target if hasattr(target, "shape") else np.asarray(target)
    values = classes[frame.target.astype(int)] if frame.classes else frame.targets(np.arange(len(frame)))
    filled = np.zeros(given.shape, values.dtype)
    filled[frame.lines] = values.reshape(len(frame), -1)
    return filled[:, 0] if given.shape[1] == 1 else filled


def _to_target_columns(target: Any) -> Array:
    """Convert y to (rows, targets)."""
    array = target.toarray() if hasattr(target, "toarray") else np.asarray(target)
    if array.ndim not in (1, 2) or 0 in array.shape[1:]:
        raise InputError(f"y must be one column, or one for each target, not of the shape {array.shape}.")
    return array[:, None] if array.ndim == 1 else array


def _convert_several_targets(targets: Array, target_type: ColumnType | None) -> Array:
    problem = f"y has {targets.shape[1]} columns, so it must hold numbers for a regressor, or 0 and 1 for a classifier."
    advice = "Diagnose several targets of classes (multiclass-multioutput) one at a time."
    try:
        numbers = targets.astype(float)
    except (TypeError, ValueError):
        raise InputError(f"{problem} {advice}") from None
    if target_type == "category" and not np.isin(numbers, (0, 1)).all():
        raise InputError(f"{problem} {advice}")
    _check_finite(Column("y", np.abs(numbers).max(axis=1)))
    return numbers


def _check_inputs(inputs: Any, n_targets: int, is_pairwise: bool) -> None:
    shape = getattr(inputs, "shape", None)
    if isinstance(inputs, str) or not (shape or hasattr(inputs, "__len__")):
        raise InputError(f"X must be an array, a data frame or a list of rows, not {type(inputs).__name__}.")
    n_rows = shape[0] if shape else len(inputs)
    if n_rows != n_targets:
        raise InputError(f"X has {n_rows} rows, y has {n_targets}.")
    if is_pairwise and tuple(shape or ()) != (n_rows, n_rows):
        raise InputError(f"X must be a square matrix, {n_rows} by {n_rows}, for a precomputed kernel or distance.")
    check_size("X", n_rows, 1)


def _convert_target(name: str, y: Array, is_present: Array, chosen: ColumnType | None) -> Column:
    present = y[is_present].tolist()
    values = np.full(len(y), np.nan)
    is_numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in present)
    if is_numeric and chosen != "category":
        values[is_present] = y[is_present]
        return _check_finite(Column(name, values))
    if chosen == "number":
        if y.dtype != bool:
            raise InputError("y must be numbers for a regression.")
        return Column(name, y.astype(float))
    try:
        labels, indices = np.unique(np.array(present), return_inverse=True)
    except TypeError:
        raise InputError("The labels in y are of kinds that cannot be compared.") from None
    values[is_present] = indices
    return Column(name, values, tuple(map(str, labels)))


def _make_split_options(inputs: Any, y: Array, arguments: SplitArguments, is_classification: bool) -> SplitOptions:
    groups = time = None
    group_name = "groups"
    if resolved := _resolve_column(inputs, arguments.groups, "groups", len(y)):
        group_name, values = resolved
        groups = _number_groups(values)
    if resolved := _resolve_column(inputs, arguments.time, "time", len(y)):
        time = to_times(_convert_input(*resolved))
    folds = () if arguments.cv is None else _make_folds(arguments.cv, inputs, y, groups, is_classification)
    return SplitOptions(
        groups, group_name, time, folds, find_groups=arguments.groups is None, find_time=arguments.time is None
    )


def _number_groups(values: Array) -> Array:
    """Number the groups in their own order, on which scikit-learn's splitters depend, or failing that as texts."""
    try:
        is_sortable = bool((values == values).all())  # not so with a blank among them
        return number_levels(values if is_sortable else values.astype(str))
    except TypeError:
        return number_levels(values.astype(str))


def _resolve_column(inputs: Any, argument: Any, key: str, n_rows: int) -> tuple[str, Array] | None:
    """Return a name and a value for each row, from an argument that is the values or the name of a column of X."""
    if argument is None or argument is False or (isinstance(argument, str) and not argument):
        return None
    if not isinstance(argument, str):
        values = _to_vector(argument, key)
        if len(values) != n_rows:
            raise InputError(f"X has {n_rows} rows, y has {n_rows} and {key} has {len(values)}.")
        return str(getattr(argument, "name", None) or key), values
    columns = dict(_list_columns(inputs)) if column_names(inputs) else {}
    if not columns:
        raise SettingError(key, "must have a value for each row.")
    if argument not in columns:
        raise SettingError(key, describe_unknown("column of X,", argument, columns))
    return argument, columns[argument]


def _make_folds(cv: Any, inputs: Any, y: Array, groups: Array | None, is_classification: bool) -> tuple[Fold, ...]:
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv

    rows = np.arange(len(y))
    try:
        if groups is not None and isinstance(cv, Integral):  # scikit-learn would ignore the groups
            cv = StratifiedGroupKFold(cv) if is_classification else GroupKFold(cv)
        splits = check_cv(cv, y, classifier=is_classification).split(inputs, y, groups)
        folds = tuple(Fold(rows[train], rows[test]) for train, test in islice(splits, MAX_FOLDS + 1))
    except (TypeError, ValueError, IndexError) as error:
        raise SettingError("cv", f"could not split the rows: {error}") from None
    if not 1 <= len(folds) <= MAX_FOLDS:
        raise SettingError("cv", f"must give from 1 to {MAX_FOLDS} splits, as KFold(10) does.")
    return folds


def _scale_weights(sample_weight: Any, n_rows: int, kept_rows: Array) -> Array:
    """Check the weights, and return those of the kept rows with a mean of 1."""
    weights = _to_vector(sample_weight, "sample_weight")
    if len(weights) != n_rows or weights.dtype.kind not in _NUMERIC_DTYPES:
        raise SettingError("sample_weight", f"must be {n_rows} numbers, one for each row.")
    weights = weights[kept_rows].astype(float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise SettingError("sample_weight", "must be finite, never below 0, and not all 0.")
    return weights / weights.mean()


def _convert_inputs(inputs: Any) -> list[Column]:
    if hasattr(inputs, "toarray") and inputs.shape[1] > MAX_SPARSE_COLUMNS:
        return [_fingerprint(inputs, Omission.FREE_TEXT)]
    columns = _list_columns(inputs)
    check_size("X", len(columns[0][1]) if columns else 0, len(columns))
    has_names = hasattr(inputs, "iloc") or bool(column_names(inputs))
    return [_convert_input(name, values, None if has_names else index) for index, (name, values) in enumerate(columns)]


def _fingerprint(matrix: Any, omission: Omission) -> Column:
    """Stand in for a matrix that is not read, by one number that tells its rows apart, so that copies are still noticed."""
    matrix = matrix if hasattr(matrix, "toarray") else np.asarray(matrix, float)
    direction = np.random.default_rng(0).random(matrix.shape[1])
    return Column("X", np.asarray(matrix @ direction, float).ravel(), omission=omission)


def _convert_input(name: str, values: Array, unnamed_index: int | None = None) -> Column:
    if values.dtype.kind in _NUMERIC_DTYPES:
        numbers = values.astype(float)
        numbers[np.abs(numbers) > MAX_MAGNITUDE] = np.nan  # some models take infinity, but the references do not
        return screen_input(Column(name, numbers), unnamed_index)
    texts = [str(value).strip() for value in values]
    raw = RawColumn(name, texts, np.arange(len(values)), is_mark_chosen=True, unnamed_index=unnamed_index)
    column = convert_column(raw)
    return column.omit(Omission.UNREADABLE) if column.refusal else column


def _list_columns(inputs: Any) -> list[tuple[str, Array]]:
    """List the name and the values of each column of X. A data frame's index is among them if it holds dates."""
    if hasattr(inputs, "iloc") and inputs.ndim == 2:
        columns = [(str(name), np.asarray(inputs.iloc[:, index])) for index, name in enumerate(inputs.columns)]
        if getattr(inputs.index.dtype, "kind", "") == "M":
            columns.append((str(inputs.index.name or "index"), np.asarray(inputs.index)))
        return columns
    if names := column_names(inputs):  # of polars or pyarrow
        return [(name, np.asarray(inputs[name])) for name in names]
    try:
        table = inputs.toarray() if hasattr(inputs, "toarray") else _to_array(inputs)
    except (ValueError, TypeError):  # ragged, for example: only the caller's model can read it
        return []
    if not table.ndim:  # likewise
        return []
    return [(f"column {number}", values) for number, values in enumerate(table.reshape(len(table), -1).T, 1)]


def _to_array(rows: Any) -> Array:
    """Convert rows to an array. Texts stay objects: in numpy's own strings, each would be as long as the longest."""
    first = rows[0] if isinstance(rows, list | tuple) and rows else None
    first_cells = first if isinstance(first, list | tuple) else [first]
    has_text = any(isinstance(cell, str) for cell in first_cells)
    return np.asarray(rows, object if has_text else None)


def _to_vector(values: Any, name: str) -> Array:
    array = np.asarray(values)
    if array.ndim not in (1, 2) or array.size != len(array):
        raise InputError(f"{name} must be one column, not of the shape {array.shape}.")
    return array.ravel()


def _check_finite(column: Column) -> Column:
    is_too_large = np.abs(column.values) > MAX_MAGNITUDE
    if is_too_large.any():
        raise InputError(f'"{column.name}" is infinite, or too large, at position {is_too_large.argmax()}.')
    return column

"""Making a frame from a Python caller's X and y."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown
from bvdesk.core.samples import Array
from bvdesk.tables.assembly import assemble_frame
from bvdesk.tables.column_types import convert_column, screen_input
from bvdesk.tables.columns import MAX_MAGNITUDE, Column, RawColumn, to_times
from bvdesk.tables.decisions import DecisionKind, Omission
from bvdesk.tables.frame import Fold, Frame
from bvdesk.tables.grid import check_size
from bvdesk.tables.options import ColumnType
from bvdesk.tables.splitting import SplitOptions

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


def frame_from_arrays(inputs: Any, target: Any, arguments: SplitArguments, target_type: ColumnType | None) -> Frame:
    """Make a frame of the columns that can be typed, for the reference models.

    The caller's model gets `inputs` untouched, row by row by position.
    """
    y = _to_vector(target, "y")
    _check_inputs(inputs, len(y))
    name = str(getattr(target, "name", None) or next(iter(getattr(target, "columns", ())), "y"))
    is_present = np.array(
        [value is not None and str(value) not in ("nan", "<NA>", "NaT") for value in y.tolist()], bool
    )
    target_column = _convert_target(name, y, is_present, target_type)
    options = _make_split_options(inputs, y, arguments, target_type == "category" or bool(target_column.labels))
    columns = _convert_inputs(inputs)
    if options.groups is not None:
        columns = [column for column in columns if column.name != options.group_name]
    frame = assemble_frame(columns, target_column, target_type, options, np.arange(len(y)))

    classes = np.unique(np.array(y[is_present].tolist())) if frame.classes else np.empty(0)
    decisions = [
        replace(decision, kind=_CALLERS_KINDS.get(decision.kind, decision.kind)) for decision in frame.decisions
    ]
    weights = None if arguments.sample_weight is None else _scale_weights(arguments.sample_weight, len(y), frame.lines)
    return replace(frame, decisions=tuple(decisions), weights=weights, original=(inputs, classes))


def _check_inputs(inputs: Any, n_targets: int) -> None:
    shape = getattr(inputs, "shape", None)
    if isinstance(inputs, str) or not (shape or hasattr(inputs, "__len__")):
        raise InputError(f"X must be an array, a data frame or a list of rows, not {type(inputs).__name__}.")
    n_rows = shape[0] if shape else len(inputs)
    if n_rows != n_targets:
        raise InputError(f"X has {n_rows} rows, y has {n_targets}.")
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
        groups = np.unique(values.astype(str), return_inverse=True)[1]
    if resolved := _resolve_column(inputs, arguments.time, "time", len(y)):
        time = to_times(_convert_input(*resolved))
    folds = () if arguments.cv is None else _make_folds(arguments.cv, inputs, y, groups, is_classification)
    return SplitOptions(
        groups, group_name, time, folds, find_groups=arguments.groups is None, find_time=arguments.time is None
    )


def _resolve_column(inputs: Any, argument: Any, key: str, n_rows: int) -> tuple[str, Array] | None:
    """Return a name and a value for each row, from an argument that is the values or the name of a column of X."""
    if argument is None or argument is False or (isinstance(argument, str) and not argument):
        return None
    if not isinstance(argument, str):
        values = _to_vector(argument, key)
        if len(values) != n_rows:
            raise InputError(f"X has {n_rows} rows, y has {n_rows} and {key} has {len(values)}.")
        return str(getattr(argument, "name", None) or key), values
    columns = dict(_list_columns(inputs)) if hasattr(inputs, "iloc") else {}
    if not columns:
        raise SettingError(key, "must have a value for each row.")
    if argument not in columns:
        raise SettingError(key, describe_unknown("column of X,", argument, columns))
    return argument, columns[argument]


def _make_folds(cv: Any, inputs: Any, y: Array, groups: Array | None, is_classification: bool) -> tuple[Fold, ...]:
    from sklearn.model_selection import check_cv

    rows = np.arange(len(y))
    try:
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
        # One number that tells the rows apart, so that copies are still noticed.
        fingerprint = np.asarray(inputs @ np.random.default_rng(0).random(inputs.shape[1]), float).ravel()
        return [Column("X", fingerprint, omission=Omission.FREE_TEXT)]
    columns = _list_columns(inputs)
    check_size("X", len(columns[0][1]) if columns else 0, len(columns))
    has_names = hasattr(inputs, "iloc")
    return [_convert_input(name, values, None if has_names else index) for index, (name, values) in enumerate(columns)]


def _convert_input(name: str, values: Array, unnamed_index: int | None = None) -> Column:
    if values.dtype.kind in _NUMERIC_DTYPES:
        return screen_input(_check_finite(Column(name, values.astype(float))), unnamed_index)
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
    try:
        table = inputs.toarray() if hasattr(inputs, "toarray") else _to_array(inputs)
    except ValueError:  # ragged: only the caller's model can read it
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

"""X and y, as a Python caller has them, as a frame."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.samples import Array
from bvdesk.core.samples import take_rows as rows_of  # noqa  # FORWARD
from bvdesk.core.settings import unknown
from bvdesk.tables.assembly import assemble
from bvdesk.tables.column import Column, RawColumn
from bvdesk.tables.column_types import judged, typed
from bvdesk.tables.decisions import Decided, Omission
from bvdesk.tables.frame import Fold, Frame
from bvdesk.tables.grid import check_size
from bvdesk.tables.options import ColumnType
from bvdesk.tables.splitting import SplitOptions, as_moments

MOST_FOLDS = 200
WIDEST_SPARSE = 1000  # columns; a wider sparse matrix is not made dense for the reference models
_FOR_OWN_MODELS = {Decided.LEFT_OUT: Decided.LEFT_OUT_OF_REFERENCES, Decided.IMPUTED: Decided.PASSED_ON}


@dataclass(frozen=True, eq=False)
class GivenSplit:
    """The arguments of `diagnose` that say how rows are split and weighed. "" or False turns an automatic choice off."""

    groups: Any = None  # a value for each row, or a column's name
    time: Any = None  # likewise
    cv: Any = None
    sample_weight: Any = None


def frame_of(inputs: Any, outcome: Any, given: GivenSplit, kind: ColumnType | None) -> Frame:
    """The caller's model gets `inputs` untouched, row by row by position. The reference models get what can be typed."""
    y = _flat(outcome, "y")
    if isinstance(inputs, str) or not (getattr(inputs, "shape", None) or hasattr(inputs, "__len__")):
        raise InputError(f"X must be an array, a data frame or a list of rows, not {type(inputs).__name__}.")
    count = inputs.shape[0] if getattr(inputs, "shape", None) else len(inputs)
    if count != len(y):
        raise InputError(f"X has {count} rows, y has {len(y)}.")
    check_size("X", count, 1)
    name = str(getattr(outcome, "name", None) or next(iter(getattr(outcome, "columns", ())), "y"))
    missing = np.array([value is None or str(value) in ("nan", "<NA>", "NaT") for value in y.tolist()], bool)
    numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in y[~missing].tolist())
    values, labels = np.full(count, np.nan), np.empty(0)
    if numeric and kind != "category":
        values[~missing] = y[~missing]
        target = _finite(Column(name, values))
    elif kind == "number" and y.dtype != bool:
        raise InputError("y must be numbers for a regression.")
    elif kind == "number":
        target = Column(name, y.astype(float))
    else:
        try:
            labels, values[~missing] = np.unique(np.array(y[~missing].tolist()), return_inverse=True)
        except TypeError:
            raise InputError("The labels in y are of kinds that cannot be compared.") from None
        target = Column(name, values, tuple(map(str, labels)))
    options = _split_options(inputs, y, given, is_classes=kind == "category" or bool(target.labels))
    columns = [
        column for column in _columns(inputs) if not (options.groups is not None and column.name == options.group_name)
    ]
    frame = assemble(columns, target, kind, options, np.arange(count))
    if frame.classes and not len(labels):
        labels = np.unique(np.array(y[~missing].tolist()))
    decisions = tuple(replace(each, kind=_FOR_OWN_MODELS.get(each.kind, each.kind)) for each in frame.decisions)
    weights = None if given.sample_weight is None else _weights(given.sample_weight, count, frame.lines)
    return replace(frame, decisions=decisions, weights=weights, original=(inputs, labels))


def _split_options(inputs: Any, y: Array, given: GivenSplit, is_classes: bool) -> SplitOptions:
    groups = order = None
    group_name = "groups"
    if named := _by_row(inputs, given.groups, "groups", len(y)):
        group_name, values = named
        groups = np.unique(values.astype(str), return_inverse=True)[1]
    if named := _by_row(inputs, given.time, "time", len(y)):
        order = as_moments(_column(*named, unnamed=False))
    folds = () if given.cv is None else _folds(given.cv, inputs, y, groups, is_classes)
    return SplitOptions(groups, group_name, order, folds, given.groups is None, given.time is None)


def _by_row(inputs: Any, given: Any, argument: str, count: int) -> tuple[str, Array] | None:
    """A name and a value for each row, from the values or from a column's name."""
    if given is None or given is False or (isinstance(given, str) and not given):
        return None
    if not isinstance(given, str):
        values = _flat(given, argument)
        if len(values) != count:
            raise InputError(f"X has {count} rows, y has {count} and {argument} has {len(values)}.")
        return str(getattr(given, "name", None) or argument), values
    known = dict(_named_columns(inputs)) if hasattr(inputs, "iloc") else {}
    if given not in known:
        raise SettingError(
            argument, unknown("column of X,", given, known) if known else "must have a value for each row."
        )
    return given, known[given]


def _folds(cv: Any, inputs: Any, y: Array, groups: Array | None, is_classes: bool) -> tuple[Fold, ...]:
    from sklearn.model_selection import check_cv

    places = np.arange(len(y))
    try:
        splits = check_cv(cv, y, classifier=is_classes).split(inputs, y, groups)
        folds = tuple(Fold(places[training], places[held]) for training, held in islice(splits, MOST_FOLDS + 1))
    except (TypeError, ValueError, IndexError) as error:
        raise SettingError("cv", f"could not split the rows: {error}") from None
    if not 1 <= len(folds) <= MOST_FOLDS:
        raise SettingError("cv", f"must give from 1 to {MOST_FOLDS} splits, as KFold(10) does.")
    return folds


def _weights(given: Any, count: int, kept_rows: Array) -> Array:
    weights = _flat(given, "sample_weight")
    if len(weights) != count or weights.dtype.kind not in "biuf":
        raise SettingError("sample_weight", f"must be {count} numbers, one for each row.")
    weights = weights[kept_rows].astype(float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise SettingError("sample_weight", "must be finite, never below 0, and not all 0.")
    return weights / weights.mean()


def _flat(values: Any, name: str) -> Array:
    array = np.asarray(values)
    if array.ndim not in (1, 2) or array.size != len(array):
        raise InputError(f"{name} must be one column, not of the shape {array.shape}.")
    return array.ravel()


def _columns(inputs: Any) -> list[Column]:
    if hasattr(inputs, "toarray") and inputs.shape[1] > WIDEST_SPARSE:
        # One number that tells the rows apart, so that copies are still noticed.
        fingerprint = np.asarray(inputs @ np.random.default_rng(0).random(inputs.shape[1]), float).ravel()
        return [Column("X", fingerprint, omission=Omission.FREE_TEXT)]
    named = _named_columns(inputs)
    check_size("X", len(named[0][1]) if named else 0, len(named))
    return [_column(name, values, unnamed=not hasattr(inputs, "iloc")) for name, values in named]


def _named_columns(inputs: Any) -> list[tuple[str, Array]]:
    """A data frame's index is among them if it holds dates."""
    if hasattr(inputs, "iloc") and inputs.ndim == 2:
        named = [(str(name), np.asarray(inputs.iloc[:, place])) for place, name in enumerate(inputs.columns)]
        has_dates = getattr(inputs.index.dtype, "kind", "") == "M"
        return named + [(str(inputs.index.name or "index"), np.asarray(inputs.index))] * has_dates
    try:
        table = inputs.toarray() if hasattr(inputs, "toarray") else _as_array(inputs)
    except ValueError:  # ragged: only the caller's model can read it
        return []
    return [(f"column {place + 1}", values) for place, values in enumerate(table.reshape(len(table), -1).T)]


def _as_array(rows: Any) -> Array:
    """Texts stay objects: in numpy's own strings, each would be as long as the longest."""
    first = rows[0] if isinstance(rows, list | tuple) and rows else None
    has_text = isinstance(first, str) or (
        isinstance(first, list | tuple) and any(isinstance(each, str) for each in first)
    )
    return np.asarray(rows, object if has_text else None)


def _column(name: str, values: Array, unnamed: bool) -> Column:
    if values.dtype.kind in "biuf":
        return judged(_finite(Column(name, values.astype(float))), unnamed)
    texts = [str(value).strip() for value in values]
    column = typed(RawColumn(name, texts, np.arange(len(values)), mark_is_chosen=True, unnamed=unnamed))
    return column.omitted(Omission.UNREADABLE) if column.refusal else column


def _finite(column: Column) -> Column:
    if (wrong := np.abs(column.values) > 1e100).any():
        raise InputError(f'"{column.name}" is infinite, or too large, at position {wrong.argmax()}.')
    return column

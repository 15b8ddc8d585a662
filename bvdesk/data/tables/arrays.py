"""X and y, as a Python caller has them, as a frame."""

from dataclasses import replace
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.data.tables.assembly import assemble
from bvdesk.data.tables.column import Column, RawColumn
from bvdesk.data.tables.column_types import typed
from bvdesk.data.tables.decisions import Decided, Omission
from bvdesk.data.tables.frame import Frame
from bvdesk.data.tables.grid import check_size
from bvdesk.data.tables.omissions import judged
from bvdesk.data.tables.options import ColumnType
from bvdesk.samples import Array

WIDEST_SPARSE = 1000  # columns; a wider sparse matrix is not made dense for the reference models
_FOR_OWN_MODELS = {Decided.LEFT_OUT: Decided.LEFT_OUT_OF_REFERENCES, Decided.IMPUTED: Decided.PASSED_ON}


def frame_of(inputs: Any, outcome: Any, groups: Any, kind: ColumnType | None) -> Frame:
    """The caller's model gets `inputs` untouched, row by row by position. The reference models get what can be typed."""
    y = _flat(outcome, "y")
    if isinstance(inputs, str) or not (getattr(inputs, "shape", None) or hasattr(inputs, "__len__")):
        raise InputError(f"X must be an array, a data frame or a list of rows, not {type(inputs).__name__}.")
    count = inputs.shape[0] if getattr(inputs, "shape", None) else len(inputs)
    if count != len(y) or (groups is not None and len(groups) != count):
        raise InputError(
            f"X has {count} rows, y has {len(y)}" + ("." if groups is None else f" and groups has {len(groups)}.")
        )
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
    numbered = None if groups is None else np.unique(_flat(groups, "groups").astype(str), return_inverse=True)[1]
    frame = assemble(_columns(inputs), target, kind, numbered, np.arange(count))
    if frame.classes and not len(labels):
        labels = np.unique(np.array(y[~missing].tolist()))
    decisions = tuple(replace(each, kind=_FOR_OWN_MODELS.get(each.kind, each.kind)) for each in frame.decisions)
    return replace(frame, decisions=decisions, original=(inputs, labels))


def rows_of(inputs: Any, rows: Array) -> Any:
    if hasattr(inputs, "iloc"):
        return inputs.iloc[rows]
    if hasattr(inputs, "tocsr"):
        return inputs.tocsr()[rows]
    if hasattr(inputs, "shape"):
        return inputs[rows]
    return [inputs[row] for row in rows.tolist()]


def _flat(values: Any, name: str) -> Array:
    array = np.asarray(values)
    if array.ndim not in (1, 2) or array.size != len(array):
        raise InputError(f"{name} must be one column, not of the shape {array.shape}.")
    return array.ravel()


def _columns(inputs: Any) -> list[Column]:
    if hasattr(inputs, "iloc") and inputs.ndim == 2:
        named = [(str(name), np.asarray(inputs.iloc[:, place])) for place, name in enumerate(inputs.columns)]
    elif hasattr(inputs, "toarray") and inputs.shape[1] > WIDEST_SPARSE:
        return []
    else:
        try:
            table = inputs.toarray() if hasattr(inputs, "toarray") else np.asarray(inputs)
        except ValueError:  # ragged: only the caller's model can read it
            return []
        named = [(f"column {place + 1}", values) for place, values in enumerate(table.reshape(len(table), -1).T)]
    check_size("X", len(named[0][1]) if named else 0, len(named))
    return [_column(name, values, unnamed=not hasattr(inputs, "iloc")) for name, values in named]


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

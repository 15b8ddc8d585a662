"""X and y, as a Python caller has them, as a frame."""

from dataclasses import replace
from typing import Any

import numpy as np

from bvdesk.errors import InputError
from bvdesk.samples import Array
from bvdesk.tables.columns import Column, Kind, judged, typed
from bvdesk.tables.frame import Frame, assemble
from bvdesk.tables.grid import MOST_COLUMNS, MOST_ROWS


def frame_of(inputs: Any, outcome: Any, groups: Any, kind: Kind | None) -> Frame:
    """The caller's model gets `inputs` untouched, row by row by position. The reference models get what can be typed."""
    y = _flat(outcome, "y")
    if isinstance(inputs, str) or not (getattr(inputs, "shape", None) or hasattr(inputs, "__len__")):
        raise InputError(f"X must be an array, a data frame or a list of rows, not {type(inputs).__name__}.")
    count = inputs.shape[0] if getattr(inputs, "shape", None) else len(inputs)
    if count != len(y) or (groups is not None and len(groups) != count):
        raise InputError(
            f"X has {count} rows, y has {len(y)}" + ("." if groups is None else f" and groups has {len(groups)}.")
        )
    if count > MOST_ROWS:
        raise InputError(f"X has too many rows: the limit is {MOST_ROWS:,}.")
    name = str(getattr(outcome, "name", None) or next(iter(getattr(outcome, "columns", ())), "y"))
    missing = np.array([value is None or str(value) in ("nan", "<NA>", "NaT") for value in y.tolist()], bool)
    numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in y[~missing].tolist())
    values, labels = np.full(count, np.nan), np.empty(0)
    if numeric and kind != "category":
        values[~missing] = y[~missing]
        target = _finite(Column(name, "number", values))
    elif kind == "number" and y.dtype != bool:
        raise InputError("y must be numbers for a regression.")
    elif kind == "number":
        target = Column(name, "number", y.astype(float))
    else:
        try:
            labels, values[~missing] = np.unique(np.array(y[~missing].tolist()), return_inverse=True)
        except TypeError:
            raise InputError("The labels in y are of kinds that cannot be compared.") from None
        target = Column(name, "category", values, tuple(map(str, labels)))
    numbered = None if groups is None else np.unique(_flat(groups, "groups").astype(str), return_inverse=True)[1]
    frame = assemble(_columns(inputs), target, kind, numbered, np.arange(count), [])
    if frame.classes and not len(labels):
        labels = np.unique(np.array(y[~missing].tolist()))
    notes = tuple(
        note.replace("Columns left out", "Columns that the reference models leave out")
        .replace(" Choosing a type keeps one.", "")
        .replace("filled in from each training set", "passed to your model as they are")
        .replace("its type can be set to number", 'task="regression" overrides that')
        for note in frame.notes
    )
    return replace(frame, notes=notes, original=(inputs, labels))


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
    elif hasattr(inputs, "toarray") and inputs.shape[1] > MOST_COLUMNS:
        return []
    else:
        try:
            table = inputs.toarray() if hasattr(inputs, "toarray") else np.asarray(inputs)
        except ValueError:  # ragged: only the caller's model can read it
            return []
        named = [(f"column {place + 1}", values) for place, values in enumerate(table.reshape(len(table), -1).T)]
    if len(named) > MOST_COLUMNS:
        raise InputError(f"X has too many columns: the limit is {MOST_COLUMNS:,}.")
    return [_column(name, values) for name, values in named]


def _column(name: str, values: Array) -> Column:
    if values.dtype.kind in "biuf":
        return judged(_finite(Column(name, "number", values.astype(float))))
    column = typed(name, [str(value).strip() for value in values], np.arange(len(values)), ".", forced=True)
    return replace(column, kind="ignore", reason="not all numbers") if column.problem else column


def _finite(column: Column) -> Column:
    if (wrong := np.abs(column.values) > 1e100).any():
        raise InputError(f'"{column.name}" is infinite, or too large, at position {wrong.argmax()}.')
    return column

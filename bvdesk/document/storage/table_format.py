"""A table's rows, or its outline without them, as JSON and arrays."""

from dataclasses import asdict

import numpy as np

from bvdesk.document.storage.migrations import Get, Json, Put
from bvdesk.tables.decisions import Decision, DecisionKind
from bvdesk.tables.frame import Fold, Frame, Outline, SplitKind

MAX_OUTLINE_ROWS = 10**9  # an outline has no array to bound its size
_ARRAYS = ("inputs", "target", "groups", "lines")
_LISTS = {"names": str, "categories": int, "classes": str}


def encode_table(frame: Frame, put: Put) -> Json:
    description = {
        "target_name": frame.target_name,
        **{name: list(getattr(frame, name)) for name in _LISTS},
        "decisions": list(map(asdict, frame.decisions)),
        "split": frame.split,
    }
    if isinstance(frame, Outline):
        return description | {"outline": {"key": frame.key, "rows": len(frame), "folds": frame.fold_sizes}}
    return description | {
        "arrays": {name: put(getattr(frame, name)) for name in _ARRAYS},
        "labels": frame.labels,
        "folds": [{"training": put(fold.train), "held": put(fold.test)} for fold in frame.folds],
        "weights": None if frame.weights is None else put(frame.weights),
    }


def decode_table(entry: Json, get: Get) -> Frame:
    description: Json = {
        "target_name": str(entry["target_name"]),
        **{name: tuple(map(kind, entry[name])) for name, kind in _LISTS.items()},
        "decisions": tuple(map(_decode_decision, entry["decisions"])),
        "split": SplitKind(entry["split"]),
    }
    if len(description["categories"]) != len(description["names"]):
        raise ValueError("the table's columns do not fit together")
    if "outline" in entry:
        return _decode_outline(entry["outline"], description)
    return _decode_frame(entry, description, get)


def _decode_outline(entry: Json, description: Json) -> Outline:
    rows = int(entry["rows"])
    folds = [(int(n_train), int(n_test)) for n_train, n_test in entry["folds"]]
    if not 0 < rows <= MAX_OUTLINE_ROWS or any(not 0 < size <= rows for fold in folds for size in fold):
        raise ValueError("the table's sizes do not fit together")
    return Outline.sized(rows, folds=folds, key=str(entry["key"]), **description)


def _decode_frame(entry: Json, description: Json, get: Get) -> Frame:
    arrays: Json = {name: get(entry["arrays"][name]) for name in _ARRAYS}
    frame = Frame(
        labels=tuple(tuple(map(str, labels)) for labels in entry["labels"]),
        folds=tuple(Fold(get(fold["training"]), get(fold["held"])) for fold in entry["folds"]),
        weights=None if entry["weights"] is None else get(entry["weights"]),
        **arrays,
        **description,
    )
    _check_arrays(frame)
    return frame


def _check_arrays(frame: Frame) -> None:
    """Raise ValueError unless a restored table's arrays agree with each other."""
    by_row = (frame.target, frame.groups, frame.lines, frame.row_weights)
    row_indices = (frame.groups, *(rows for fold in frame.folds for rows in (fold.train, fold.test)))
    fit_together = (
        frame.inputs.shape == (len(frame), len(frame.names))
        and (not frame.labels or tuple(map(len, frame.labels)) == frame.categories)
        and all(array.shape == (len(frame),) for array in by_row)
        and all(
            rows.dtype.kind == "i" and rows.ndim == 1 and 0 <= rows.min() <= rows.max() < len(frame)
            for rows in row_indices
        )
    )
    if not fit_together:
        raise ValueError("the table's arrays do not fit together")
    if frame.classes and not np.isin(frame.target, range(len(frame.classes))).all():
        raise ValueError("the table's target is not among its classes")


def _decode_decision(entry: Json) -> Decision:
    rows = tuple(map(int, entry["rows"]))
    return Decision(DecisionKind(entry["kind"]), str(entry["column"]), str(entry["value"]), int(entry["count"]), rows)

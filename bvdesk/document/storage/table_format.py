"""A table's rows, or its outline without them, as JSON and arrays."""

from dataclasses import asdict

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.document.storage.migrations import Get, Json, Put
from bvdesk.tables.decisions import Decision, DecisionKind
from bvdesk.tables.frame import Fold, Frame, OtherSplit, Outline, SplitKind, placeholder_values

MAX_OUTLINE_ROWS = 10**9  # an outline has no array to bound its size
_ARRAYS = ("inputs", "target", "groups", "lines")
_OPTIONAL_ARRAYS = ("weights", "previous", "further_targets")
_LISTS = {"names": str, "categories": int, "classes": str}


def encode_table(frame: Frame, put: Put) -> Json:
    description = {
        "target_name": frame.target_name,
        **{name: list(getattr(frame, name)) for name in _LISTS},
        "decisions": list(map(asdict, frame.decisions)),
        "split": frame.split,
        "split_column": frame.split_column,
    }
    if isinstance(frame, Outline):
        n_further = 0 if frame.further_targets is None else frame.further_targets.shape[1]
        outline = {"key": frame.key, "rows": len(frame), "folds": frame.fold_sizes, "further_targets": n_further}
        return description | {"outline": outline}
    return description | {
        "arrays": {name: put(getattr(frame, name)) for name in _ARRAYS},
        "labels": frame.labels,
        "folds": _encode_folds(frame.folds, put),
        "other_splits": [_encode_other_split(other, put) for other in frame.other_splits],
        **{name: None if getattr(frame, name) is None else put(getattr(frame, name)) for name in _OPTIONAL_ARRAYS},
    }


def _encode_folds(folds: tuple[Fold, ...], put: Put) -> list[Json]:
    return [{"training": put(fold.train), "held": put(fold.test)} for fold in folds]


def _encode_other_split(other: OtherSplit, put: Put) -> Json:
    folds = _encode_folds(other.folds, put)
    return {"kind": other.kind, "column": other.column, "groups": put(other.groups), "folds": folds}


def decode_table(entry: Json, get: Get) -> Frame:
    description: Json = {
        "target_name": str(entry["target_name"]),
        **{name: tuple(map(kind, entry[name])) for name, kind in _LISTS.items()},
        "decisions": tuple(map(_decode_decision, entry["decisions"])),
        "split": SplitKind(entry["split"]),
        "split_column": str(entry.get("split_column", "")),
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
    n_further = int(entry.get("further_targets", 0))
    further = placeholder_values(rows, n_further) if n_further else None
    return Outline.sized(rows, folds=folds, key=str(entry["key"]), further_targets=further, **description)


def _decode_frame(entry: Json, description: Json, get: Get) -> Frame:
    arrays: Json = {name: get(entry["arrays"][name]) for name in _ARRAYS}
    arrays |= {name: get(entry[name]) for name in _OPTIONAL_ARRAYS if entry.get(name) is not None}
    frame = Frame(
        labels=tuple(tuple(map(str, labels)) for labels in entry["labels"]),
        folds=_decode_folds(entry["folds"], get),
        other_splits=tuple(_decode_other_split(other, get) for other in entry.get("other_splits", ())),
        **arrays,
        **description,
    )
    _check_arrays(frame)
    return frame


def _decode_folds(entries: list[Json], get: Get) -> tuple[Fold, ...]:
    return tuple(Fold(get(entry["training"]), get(entry["held"])) for entry in entries)


def _decode_other_split(entry: Json, get: Get) -> OtherSplit:
    folds = _decode_folds(entry["folds"], get)
    return OtherSplit(SplitKind(entry["kind"]), str(entry["column"]), get(entry["groups"]), folds)


def _check_arrays(frame: Frame) -> None:
    """Raise ValueError unless a restored table's arrays agree with each other."""
    previous = [] if frame.previous is None else [frame.previous]
    other_groups = [other.groups for other in frame.other_splits]
    weights = [] if frame.weights is None else [frame.weights]
    by_row = (frame.target, frame.groups, frame.lines, *weights, *other_groups, *previous)
    further = frame.further_targets
    fit_together = (
        frame.inputs.shape == (len(frame), len(frame.names))
        and (not frame.labels or tuple(map(len, frame.labels)) == frame.categories)
        and all(array.shape == (len(frame),) for array in by_row)
        and all(_are_indices(rows, 0, len(frame)) for rows in frame.split_arrays)
        and all(_are_indices(rows, -1, len(frame)) for rows in previous)
        and (further is None or (further.ndim == 2 and len(further) == len(frame)))
    )
    if not fit_together:
        raise ValueError("the table's arrays do not fit together")
    if frame.classes and not np.isin(frame.target, range(len(frame.classes))).all():
        raise ValueError("the table's target is not among its classes")


def _are_indices(rows: Array, lowest: int, n_rows: int) -> bool:
    return bool(rows.dtype.kind == "i" and rows.ndim == 1 and lowest <= rows.min() <= rows.max() < n_rows)


def _decode_decision(entry: Json) -> Decision:
    rows = tuple(map(int, entry["rows"]))
    return Decision(DecisionKind(entry["kind"]), str(entry["column"]), str(entry["value"]), int(entry["count"]), rows)

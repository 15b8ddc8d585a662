"""A table's data inside a saved result."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.decisions import Decided, Decision
from bvdesk.tables.frame import Fold, Frame, Split
from bvdesk.tables.outline import Outline

MOST_ROWS = 10**9  # of an outline, which has no array to bound it
_ARRAYS = ("inputs", "target", "groups", "lines")
_LISTS = {"names": str, "categories": int, "classes": str}


def stored(frame: Frame, put: Callable[[Array], str]) -> dict[str, Any]:
    described = {
        "target_name": frame.target_name,
        **{name: list(getattr(frame, name)) for name in _LISTS},
        "decisions": list(map(asdict, frame.decisions)),
        "split": frame.split,
    }
    if isinstance(frame, Outline):
        return described | {"outline": {"key": frame.key, "rows": len(frame), "folds": frame.fold_sizes}}
    return described | {
        "arrays": {name: put(getattr(frame, name)) for name in _ARRAYS},
        "labels": frame.labels,
        "folds": [{"training": put(fold.training), "held": put(fold.held)} for fold in frame.folds],
        "weights": None if frame.weights is None else put(frame.weights),
    }


def restored(entry: dict[str, Any], get: Callable[[str], Array]) -> Frame:
    described: dict[str, Any] = {
        "target_name": str(entry["target_name"]),
        **{name: tuple(map(kind, entry[name])) for name, kind in _LISTS.items()},
        "decisions": tuple(map(_decision, entry["decisions"])),
        "split": Split(entry["split"]),
    }
    if len(described["categories"]) != len(described["names"]):
        raise ValueError("the table's columns do not fit together")
    return _outline(entry["outline"], described) if "outline" in entry else _whole(entry, described, get)


def _outline(entry: dict[str, Any], described: dict[str, Any]) -> Outline:
    rows = int(entry["rows"])
    folds = [(int(training), int(held)) for training, held in entry["folds"]]
    if not 0 < rows <= MOST_ROWS or any(not 0 < size <= rows for fold in folds for size in fold):
        raise ValueError("the table's sizes do not fit together")
    return Outline.sized(rows, folds=folds, key=str(entry["key"]), **described)


def _whole(entry: dict[str, Any], described: dict[str, Any], get: Callable[[str], Array]) -> Frame:
    arrays: dict[str, Any] = {name: get(entry["arrays"][name]) for name in _ARRAYS}
    frame = Frame(
        labels=tuple(tuple(map(str, labels)) for labels in entry["labels"]),
        folds=tuple(Fold(get(fold["training"]), get(fold["held"])) for fold in entry["folds"]),
        weights=None if entry["weights"] is None else get(entry["weights"]),
        **arrays,
        **described,
    )
    by_row = (frame.target, frame.groups, frame.lines, frame.row_weights)
    places = (frame.groups, *(rows for fold in frame.folds for rows in (fold.training, fold.held)))
    fit_together = (
        frame.inputs.shape == (len(frame), len(frame.names))
        and (not frame.labels or tuple(map(len, frame.labels)) == frame.categories)
        and all(array.shape == (len(frame),) for array in by_row)
        and all(
            rows.dtype.kind == "i" and rows.ndim == 1 and 0 <= rows.min() <= rows.max() < len(frame) for rows in places
        )
    )
    if not fit_together:
        raise ValueError("the table's arrays do not fit together")
    if frame.classes and not np.isin(frame.target, range(len(frame.classes))).all():
        raise ValueError("the table's target is not among its classes")
    return frame


def _decision(entry: dict[str, Any]) -> Decision:
    rows = tuple(map(int, entry["rows"]))
    return Decision(Decided(entry["kind"]), str(entry["column"]), str(entry["value"]), int(entry["count"]), rows)

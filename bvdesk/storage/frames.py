"""A table's data inside a saved result."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from bvdesk.data.tables.decisions import Decided, Decision
from bvdesk.data.tables.frame import Fold, Frame, Split
from bvdesk.samples import Array

_ARRAYS = ("inputs", "target", "groups", "lines")
_LISTS = {"names": str, "categories": int, "classes": str}


def stored(frame: Frame, put: Callable[[Array], str]) -> dict[str, Any]:
    lists = {name: list(getattr(frame, name)) for name in _LISTS}
    lists |= {"decisions": list(map(asdict, frame.decisions))}
    return {
        "target_name": frame.target_name,
        **lists,
        "arrays": {name: put(getattr(frame, name)) for name in _ARRAYS},
        "labels": frame.labels,
        "split": frame.split,
        "folds": [{"training": put(fold.training), "held": put(fold.held)} for fold in frame.folds],
        "weights": None if frame.weights is None else put(frame.weights),
    }


def restored(entry: dict[str, Any], get: Callable[[str], Array]) -> Frame:
    parts: dict[str, Any] = {name: tuple(map(kind, entry[name])) for name, kind in _LISTS.items()}
    parts |= {name: get(entry["arrays"][name]) for name in _ARRAYS}
    frame = Frame(
        target_name=str(entry["target_name"]),
        decisions=tuple(map(_decision, entry["decisions"])),
        labels=tuple(tuple(map(str, labels)) for labels in entry["labels"]),
        split=Split(entry["split"]),
        folds=tuple(Fold(get(fold["training"]), get(fold["held"])) for fold in entry["folds"]),
        weights=None if entry["weights"] is None else get(entry["weights"]),
        **parts,
    )
    by_row = (frame.target, frame.groups, frame.lines, frame.row_weights)
    places = (frame.groups, *(rows for fold in frame.folds for rows in (fold.training, fold.held)))
    fit_together = (
        frame.inputs.shape == (len(frame), len(frame.names))
        and len(frame.categories) == len(frame.names)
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

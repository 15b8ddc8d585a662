"""A table's data inside a saved result."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from bvdesk.data.tables.decisions import Decided, Decision
from bvdesk.data.tables.frame import Frame
from bvdesk.samples import Array

_ARRAYS = ("inputs", "target", "groups", "lines")
_LISTS = {"names": str, "categories": int, "classes": str}


def stored(frame: Frame, put: Callable[[Array], str]) -> dict[str, Any]:
    lists = {name: list(getattr(frame, name)) for name in _LISTS}
    lists |= {"notes": frame.notes, "decisions": list(map(asdict, frame.decisions))}
    return {"target_name": frame.target_name, **lists, "arrays": {name: put(getattr(frame, name)) for name in _ARRAYS}}


def restored(entry: dict[str, Any], get: Callable[[str], Array]) -> Frame:
    parts: dict[str, Any] = {name: tuple(map(kind, entry[name])) for name, kind in _LISTS.items()}
    parts |= {name: get(entry["arrays"][name]) for name in _ARRAYS}
    frame = Frame(target_name=str(entry["target_name"]), decisions=_decisions(entry), **parts)
    rows = (len(frame),)
    shapes = frame.inputs.shape, frame.target.shape, frame.groups.shape, frame.lines.shape, len(frame.categories)
    if shapes != (
        (*rows, len(frame.names)),
        rows,
        rows,
        rows,
        len(frame.names),
    ) or not 0 <= frame.groups.min() <= frame.groups.max() < len(frame):
        raise ValueError("the table's arrays do not fit together")
    if frame.classes and not np.isin(frame.target, range(len(frame.classes))).all():
        raise ValueError("the table's target is not among its classes")
    return frame


def _decisions(entry: dict[str, Any]) -> tuple[Decision, ...]:
    if "decisions" not in entry:
        return tuple(Decision(Decided.NOTE, value=str(note)) for note in entry["notes"])
    return tuple(
        Decision(
            Decided(each["kind"]),
            str(each["column"]),
            str(each["value"]),
            int(each["count"]),
            tuple(map(int, each["rows"])),
        )
        for each in entry["decisions"]
    )

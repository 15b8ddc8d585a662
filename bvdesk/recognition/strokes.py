"""Pen strokes: their geometry, and reading them from JSON."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.samples import Array

Strokes = Sequence[Array]  # each (n, 2): x, and y downward

SUFFIXES = (".jsonl", ".ndjson", ".json")
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_POINTS = 100_000
MAX_COORDINATE = 1e15
TRACE_SPACING = 0.01  # as a share of the strokes' size


def size_of(strokes: Strokes) -> float:
    """Return the longer side of the box around the strokes."""
    return float(np.ptp(np.concatenate(strokes), axis=0).max())


def length_of(strokes: Strokes) -> float:
    """Return how far the pen travels while it is down."""
    return sum(float(segment_lengths(stroke).sum()) for stroke in strokes)


def segment_lengths(stroke: Array) -> Array:
    return np.hypot(*np.diff(stroke, axis=0).T)


def resample(stroke: Array, spacing: float) -> Array:
    """Return evenly spaced points along a stroke, from its start to its end."""
    distances = np.concatenate([[0], segment_lengths(stroke).cumsum()])
    even_distances = np.linspace(0, distances[-1], 1 + round(distances[-1] / spacing))
    return np.column_stack([np.interp(even_distances, distances, axis) for axis in stroke.T])


def trace(strokes: Strokes) -> Array:
    """Return evenly spaced points along all the strokes, so that the pen's speed does not matter."""
    spacing = TRACE_SPACING * size_of(strokes) or 1
    return np.concatenate([resample(stroke, spacing) for stroke in strokes])


def parse_strokes(lists: Any) -> Strokes:
    """Check and convert [[[x, y], ...], ...]. Anything after x and y, such as a time, is ignored."""
    problem = '"strokes" must be a list of strokes, each a list of [x, y] points'
    try:
        strokes = tuple(np.array(stroke, float)[:, :2] for stroke in lists if stroke != [])
    except (TypeError, ValueError, IndexError, OverflowError):
        raise InputError(problem) from None
    if not isinstance(lists, list) or any(stroke.shape[1:] != (2,) for stroke in strokes):
        raise InputError(problem)
    if not all((np.abs(stroke) < MAX_COORDINATE).all() for stroke in strokes):
        raise InputError("coordinates must be finite numbers")
    if sum(map(len, strokes)) > MAX_POINTS:
        raise InputError(f"a drawing may have at most {MAX_POINTS:,} points")
    return strokes


def read_stroke_file(path: Path) -> dict[int, Strokes]:
    """Read {"strokes": ...} records: one a line, keyed by line number, or one JSON document of them, keyed by position."""
    text = read_text(path, MAX_FILE_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    if records := _document_records(text):
        return {n: _parse_record(record, f"{path.name}, drawing {n}") for n, record in enumerate(records, 1)}
    by_line = {}
    for line_number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path.name}, line {line_number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where}: not valid JSON ({getattr(error, 'msg', error)}).") from None
        by_line[line_number] = _parse_record(record, where)
    if not by_line:
        raise InputError(f"{path.name} holds no drawings.")
    return by_line


def _document_records(text: str) -> list[Any]:
    """Return the records of a JSON list of objects, or of one object over several lines. Any other text has none."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return []
    if isinstance(document, list) and document and isinstance(document[0], dict):
        return document
    return [document] if isinstance(document, dict) and "\n" in text.strip() else []


def _parse_record(record: Any, where: str) -> Strokes:
    if not isinstance(record, dict):
        raise InputError(where + ': expected {"strokes": [[[x, y], ...], ...]}.')
    fields = {key.strip().lower(): value for key, value in record.items()}
    try:
        return parse_strokes(fields.get("strokes"))
    except InputError as error:
        raise InputError(f"{where}: {error}.") from None

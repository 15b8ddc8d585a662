"""A digit that someone wrote, as pen strokes or as ink, and whether it can be a digit at all."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import reduced
from bvdesk.recognition.paths import length_of, redrawn, resampled, size_of, traced, widened
from bvdesk.recognition.portraits import portrait_of_path, portrait_of_scan
from bvdesk.recognition.skeleton import skeleton

Form = Literal["paths", "scans"]  # redrawn from the centre line, or reduced as the shipped digits were

BLANK = "there is no ink"
DOT = "that is only a dot"
SCRIBBLE = "that looks like a scribble"
FLAT = "that is too wide for a digit"
LONGEST = 6.5  # of a digit's path, in sizes of the drawing
MOST_REVERSALS = 11  # of the pen's direction, along either axis
WIDEST = 2.6  # width over height
THIN = 0.07  # ink with a narrower pen, as a share of its size, would vanish if it were simply reduced
MOST_POINTS = 100_000
FILE_LIMIT = 200 * MEGABYTE


@dataclass(frozen=True, eq=False)
class Drawing:
    strokes: tuple[Array, ...] = ()  # each (n, 2): x, and y downward
    ink: Array | None = None  # in place of strokes: a boolean image, cropped to the ink
    shade: Array | None = None  # the same ink in gray, where that is known

    @cached_property
    def line(self) -> Array:
        """Points along the centre of the ink."""
        return traced(_without_specks(self.strokes)) if self.ink is None else skeleton(self.ink)

    @property
    def pen(self) -> float:
        """The ink's width, as a share of its size."""
        return 0 if self.ink is None else self.ink.sum() / len(self.line) / max(self.ink.shape)

    @cached_property
    def form(self) -> Form:
        """The one that keeps more of this drawing."""
        return "paths" if self.pen < THIN else "scans"

    def image(self, form: Form) -> Array:
        if form == "paths":
            return redrawn(self.line)
        return reduced(self.ink) if self.ink is not None and self.form == "scans" else reduced(widened(self.line))

    def portrait(self, form: Form) -> Array:
        if form == "paths":
            return portrait_of_path(self.line)
        if self.ink is None or self.form == "paths":
            return portrait_of_scan(widened(self.line))
        return portrait_of_scan(self.ink if self.shade is None else self.shade)

    @cached_property
    def objection(self) -> str:
        """Why this is no digit, judging by its outline alone; empty if it may be one."""
        if self.ink is None:
            return _objection_to_strokes(self.strokes)
        if not self.ink.any():
            return BLANK
        height, width = self.ink.shape
        if max(height, width) < 4:
            return DOT
        return FLAT if width > WIDEST * height else SCRIBBLE if len(self.line) > LONGEST * max(height, width) else ""


def _without_specks(strokes: tuple[Array, ...]) -> tuple[Array, ...]:
    """A stray tap of the pen would stretch the box."""
    longest = max(size_of([stroke]) for stroke in strokes)
    return tuple(stroke for stroke in strokes if size_of([stroke]) >= 0.05 * longest)


def _objection_to_strokes(strokes: tuple[Array, ...]) -> str:
    if not strokes:
        return BLANK
    strokes = _without_specks(strokes)
    points, size = np.concatenate(strokes), size_of(strokes)
    length = sum(map(length_of, strokes))
    # Units are unknown, so a few of them make a dot only if they are whole pixels, or tiny beside the coordinates.
    if length <= size / 2 or (
        size <= 3 and (np.array_equal(points, points.round()) or size < 0.02 * np.abs(points).max())
    ):
        return DOT
    width, height = np.ptp(points, axis=0)
    if length > LONGEST * size or _reversals(strokes, size) > MOST_REVERSALS:
        return SCRIBBLE
    return FLAT if width > WIDEST * height else ""


def _reversals(strokes: tuple[Array, ...], size: float) -> int:
    """How often the pen turns back, by more than a tremor, along x and along y together."""
    count = 0
    for stroke in strokes:
        for axis in resampled(stroke, size / 30).T.tolist():
            heading, turn = 0, axis[0]
            for place in axis:
                if (place - turn) * heading > 0:
                    turn = place
                elif abs(place - turn) > size / 10:
                    count, heading, turn = count + abs(heading), 1 if place > turn else -1, place
    return count


def parse_strokes(given: Any) -> Drawing:
    """From [[[x, y], ...], ...]. Anything after x and y, such as a time, is ignored."""
    problem = '"strokes" must be a list of strokes, each a list of [x, y] points'
    try:
        strokes = tuple(np.array(stroke, float)[:, :2] for stroke in given if stroke != [])
    except (TypeError, ValueError, IndexError, OverflowError):
        raise InputError(problem) from None
    if not isinstance(given, list) or any(stroke.shape[1:] != (2,) for stroke in strokes):
        raise InputError(problem)
    if not all((np.abs(stroke) < 1e15).all() for stroke in strokes):
        raise InputError("coordinates must be finite numbers")
    if sum(map(len, strokes)) > MOST_POINTS:
        raise InputError(f"a drawing may have at most {MOST_POINTS:,} points")
    return Drawing(strokes)


def read_drawings(path: Path) -> dict[int, Drawing]:
    """From a file with one {"strokes": ...} a line, by line number; or from one JSON document of them, by position."""
    text = read_text(path, FILE_LIMIT).replace("\r\n", "\n").replace("\r", "\n")
    if listed := _document_records(text):
        return {number: _drawing(record, f"{path.name}, drawing {number}") for number, record in enumerate(listed, 1)}
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path.name}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where}: not valid JSON ({getattr(error, 'msg', error)}).") from None
        found[number] = _drawing(record, where)
    if not found:
        raise InputError(f"{path.name} holds no drawings.")
    return found


def _document_records(text: str) -> list[Any]:
    """Those of a JSON list of objects, or of one object over several lines. None of any other text."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return []
    if isinstance(document, list) and document and isinstance(document[0], dict):
        return document
    return [document] if isinstance(document, dict) and "\n" in text.strip() else []


def _drawing(record: Any, where: str) -> Drawing:
    if not isinstance(record, dict):
        raise InputError(where + ': expected {"strokes": [[[x, y], ...], ...]}.')
    try:
        return parse_strokes({key.strip().lower(): value for key, value in record.items()}.get("strokes"))
    except InputError as error:
        raise InputError(f"{where}: {error}.") from None

"""Digits that the user has taught the recogniser. Experiments never see them."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from bvdesk.core.assets import data_folder
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.safe_write import write
from bvdesk.recognition.drawing import Drawing, parse_strokes
from bvdesk.recognition.skeleton import SIZE

FORMAT, VERSION = "bvdesk taught digits", 1
MOST = 2000
FILE_LIMIT = 200 * MEGABYTE


@dataclass(frozen=True)
class Lesson:
    digit: int
    drawing: Drawing
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


def taught_file() -> Path:
    return data_folder() / "taught-digits.json"


def lessons() -> tuple[Lesson, ...]:
    """Raises InputError if the file is damaged. Every change reads it first, so such a file is never overwritten."""
    path = taught_file()
    if not path.exists():
        return ()
    try:
        stored = json.loads(read_text(path, FILE_LIMIT))
        if stored["format"] != FORMAT:
            raise ValueError("it is some other kind of file")
        if stored["version"] > VERSION:
            raise ValueError("a newer bvdesk wrote it")
        return tuple(map(_parsed, stored["digits"]))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        cause = str(error).rstrip(".") if isinstance(error, ValueError) else "it is damaged"
        raise InputError(
            f"Cannot use the taught digits in {path}: {cause}. The file is left as it is; move it away to start afresh."
        ) from None


def teach(digit: int, drawing: Drawing) -> tuple[Lesson, ...]:
    if drawing.objection:
        raise InputError(f"That cannot be taught: {drawing.objection}.")
    # Teaching a drawing again corrects its label.
    return _change(
        lambda known: (
            *(old for old in known if not np.array_equal(old.drawing.line, drawing.line)),
            Lesson(digit, drawing),
        )
    )


def forget(keys: set[str]) -> tuple[Lesson, ...]:
    return _change(lambda known: tuple(lesson for lesson in known if lesson.key not in keys))


def _change(change: Callable[[tuple[Lesson, ...]], tuple[Lesson, ...]]) -> tuple[Lesson, ...]:
    path = taught_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), timeout=10):  # two windows may teach at once
            changed = change(lessons())
            if len(changed) > MOST:
                raise InputError(f"At most {MOST} digits can be taught; remove some first.")
            stored = {"format": FORMAT, "version": VERSION, "digits": list(map(_plain, changed))}
            write(path, json.dumps(stored).encode(), inputs=())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    return changed


def _plain(lesson: Lesson) -> dict[str, Any]:
    drawing, entry = lesson.drawing, {"key": lesson.key, "digit": lesson.digit}
    if drawing.ink is None:
        return entry | {"strokes": [stroke.tolist() for stroke in drawing.strokes]}
    return entry | {"ink": ["".join(".#"[pixel] for pixel in row) for row in drawing.ink.tolist()]}


def _parsed(entry: dict[str, Any]) -> Lesson:
    if type(entry["digit"]) is not int or not 0 <= entry["digit"] <= 9:
        raise ValueError("a label is not a digit")
    if "strokes" in entry:
        drawing = parse_strokes(entry["strokes"])
    else:
        drawing = Drawing(
            ink=np.array([[{"#": True, ".": False}[pixel] for pixel in row] for row in entry["ink"]], bool)
        )
    if (drawing.ink is not None and max(drawing.ink.shape) > 2 * SIZE) or drawing.objection:
        raise ValueError("a drawing in it is damaged")
    return Lesson(entry["digit"], drawing, str(entry["key"]))

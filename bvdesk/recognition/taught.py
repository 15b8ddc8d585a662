"""The file of digits that the user has taught the recogniser. Experiments never see them."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bvdesk.core.assets import data_folder
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.safe_write import write_atomic
from bvdesk.recognition.drawing import INK_SIDE, Drawing
from bvdesk.recognition.strokes import parse_strokes

FORMAT = "bvdesk taught digits"
VERSION = 1
MAX_TAUGHT = 2000
MAX_FILE_BYTES = 200 * MEGABYTE
IS_INK = {"#": True, ".": False}  # how the file spells a pixel


@dataclass(frozen=True)
class TaughtDigit:
    """A drawing, with the label that the user gave it."""

    digit: int
    drawing: Drawing
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


TaughtDigits = tuple[TaughtDigit, ...]


def taught_file() -> Path:
    return data_folder() / "taught-digits.json"


def read_taught_digits() -> TaughtDigits:
    """Read the file, or raise InputError if it is damaged. Every change reads it first, so such a file is never overwritten."""
    path = taught_file()
    if not path.exists():
        return ()
    try:
        stored = json.loads(read_text(path, MAX_FILE_BYTES))
        if stored["format"] != FORMAT:
            raise ValueError("it is some other kind of file")
        if stored["version"] > VERSION:
            raise ValueError("a newer bvdesk wrote it")
        return tuple(map(_from_json, stored["digits"]))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        cause = str(error).rstrip(".") if isinstance(error, ValueError) else "it is damaged"
        raise InputError(
            f"Cannot use the taught digits in {path}: {cause}. The file is left as it is; move it away to start afresh."
        ) from None


def teach(digit: int, drawing: Drawing) -> TaughtDigits:
    """Add a drawing to the file, or correct its label if it is there already. Return all the taught digits."""
    if drawing.objection:
        raise InputError(f"That cannot be taught: {drawing.objection}.")

    def add(known: TaughtDigits) -> TaughtDigits:
        others = [taught for taught in known if not np.array_equal(taught.drawing.path, drawing.path)]
        return (*others, TaughtDigit(digit, drawing))

    return _update_file(add)


def forget(keys: set[str]) -> TaughtDigits:
    """Remove the digits with those keys from the file, and return the rest."""
    return _update_file(lambda known: tuple(taught for taught in known if taught.key not in keys))


def _update_file(change: Callable[[TaughtDigits], TaughtDigits]) -> TaughtDigits:
    from filelock import FileLock  # late, to keep it out of the launch

    path = taught_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), timeout=10):  # two windows may teach at once
            changed = change(read_taught_digits())
            if len(changed) > MAX_TAUGHT:
                raise InputError(f"At most {MAX_TAUGHT} digits can be taught; remove some first.")
            stored = {"format": FORMAT, "version": VERSION, "digits": list(map(_to_json, changed))}
            write_atomic(path, json.dumps(stored).encode(), inputs=())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    return changed


def _to_json(taught: TaughtDigit) -> dict[str, Any]:
    entry = {"key": taught.key, "digit": taught.digit}
    drawing = taught.drawing
    if drawing.ink is None:
        return entry | {"strokes": [stroke.tolist() for stroke in drawing.strokes]}
    return entry | {"ink": ["".join("#" if is_ink else "." for is_ink in row) for row in drawing.ink.tolist()]}


def _from_json(entry: dict[str, Any]) -> TaughtDigit:
    if type(entry["digit"]) is not int or not 0 <= entry["digit"] <= 9:
        raise ValueError("a label is not a digit")
    if "strokes" in entry:
        drawing = Drawing(parse_strokes(entry["strokes"]))
    else:
        drawing = Drawing(ink=np.array([[IS_INK[pixel] for pixel in row] for row in entry["ink"]], bool))
    is_oversized = drawing.ink is not None and max(drawing.ink.shape) > 2 * INK_SIDE
    if is_oversized or drawing.objection:
        raise ValueError("a drawing in it is damaged")
    return TaughtDigit(entry["digit"], drawing, str(entry["key"]))

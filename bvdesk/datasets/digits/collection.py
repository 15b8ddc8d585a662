"""Labelled digits: the shipped ones, or those of a Semeion-format file."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from bvdesk.core.assets import RESOURCES
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, Stamp, read_text, readable, stamp_of
from bvdesk.core.samples import Array
from bvdesk.core.settings import shown
from bvdesk.datasets.digits.bitmap import SIDE

PIXELS = SIDE * SIDE
FIELDS = PIXELS + 10
FILE_LIMIT = 200 * MEGABYTE


@dataclass(frozen=True, eq=False)
class Collection:
    images: Array  # (n, 256) of 0 and 1, row by row from the top
    labels: Array  # (n,)


@cache
def shipped() -> Collection:
    with np.load(RESOURCES / "digits" / "digits.npz") as stored:
        return Collection(np.unpackbits(stored["bits"], axis=1), stored["labels"].astype(np.int64))


def read_semeion(path: Path) -> Collection:
    """A line holds 256 pixels and 10 one-hot labels. Titles above the first digit and empty lines are passed over."""
    readable(path, FILE_LIMIT)
    return _read_semeion(path, stamp_of(path))


@lru_cache(maxsize=2)
def _read_semeion(path: Path, _stamp: Stamp | None) -> Collection:
    rows: list[bytes] = []
    for number, line in enumerate(read_text(path, FILE_LIMIT).replace('"', "").splitlines(), 1):
        fields = line.replace(";", " ").split()
        if len(fields) != FIELDS or fields[0].endswith(","):
            fields = re.findall(r"[^\s,;]+", line)
        bits = {field: _bit(field) for field in set(fields)}
        heading = not rows and sum(bits[field] is not None for field in fields) < max(SIDE, len(fields) / 2)
        if not fields or heading:
            continue
        where = f"{path.name}, line {number}"
        if len(fields) != FIELDS:
            raise InputError(f"{where}: {len(fields)} values, where a digit has 256 pixels and 10 one-hot labels.")
        if wrong := [field for field, bit in bits.items() if bit is None]:
            raise InputError(f"{where}: pixels and labels must be 0 or 1, not {shown(min(wrong))}.")
        rows.append(bytes(bits[field] or 0 for field in fields))
        if sum(rows[-1][PIXELS:]) != 1:
            raise InputError(f"{where}: exactly one of the last 10 values must be 1.")
    if not rows:
        raise InputError(f"{path.name} holds no digits: a line needs 256 pixels and 10 one-hot labels, each 0 or 1.")
    table = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, FIELDS)
    return Collection(table[:, :PIXELS].copy(), table[:, PIXELS:].argmax(axis=1))


def _bit(field: str) -> int | None:
    try:
        return {0.0: 0, 1.0: 1}.get(float(field.replace(",", ".")))
    except ValueError:
        return None

"""The grid of cells that every format is read into, and the limits on its size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from numpy.dtypes import StringDType

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE
from bvdesk.core.samples import Array
from bvdesk.tables.decisions import Decision, Omission

LIMITS = {"rows": 1_100_000, "columns": 100_000, "cells": 250_000_000}
FILE_LIMIT = 500 * MEGABYTE
BATCH = 10_000  # cells at a time, so that memory holds compact text and the window stays live


@dataclass(frozen=True)
class Declaration:
    """What a file says about one of its columns."""

    is_categorical: bool = False
    omission: Omission | None = None  # for a date, or a data frame's index
    label: str = ""  # a longer name
    value_labels: Mapping[str, str] = field(default_factory=dict)  # by the cell's text


@dataclass(frozen=True, eq=False)
class Grid:
    """Without its empty rows."""

    cells: Array  # (rows, columns) of text, without surrounding spaces
    row_numbers: Array  # (rows,), as a spreadsheet shows them
    lengths: Array  # (rows,): the fields that each row had; in a sheet, all of them
    stored_numbers: Array | None = None  # (rows, columns): where the file holds a number, not text that spells one
    separator: str = ""  # its name, for delimited text
    encoding: str = ""  # for text
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    schema: tuple[Declaration, ...] = ()  # if there is one, the first row is the names and all the others are data
    decisions: tuple[Decision, ...] = ()

    def noting(self, earlier: Decision) -> "Grid":
        return replace(self, decisions=(earlier, *self.decisions))


def gather(rows: Iterable[list[str]], name: str, stored_numbers: Iterable[list[bool]] | None = None) -> Grid:
    """`rows` holds every row, the empty ones too. `stored_numbers` is read in step with it."""
    blocks: list[tuple[Array, Array | None]] = []
    row_numbers, lengths = [], []
    remaining, masks = iter(rows), None if stored_numbers is None else iter(stored_numbers)
    seen = kept = widest = 0
    while batch := _next_batch(remaining):
        checkpoint()
        block = _block(batch, name)
        filled = block.astype(bool)
        used = filled.any(axis=1)
        width = int(np.flatnonzero(filled.any(axis=0)).max(initial=-1)) + 1
        mask = None if masks is None else np.array(list(islice(masks, len(batch))), bool)[used, :width]
        blocks.append((block[used, :width], mask))
        row_numbers.append(seen + 1 + np.flatnonzero(used))
        lengths.append(np.array([len(row) for row in batch])[used])
        seen, kept, widest = seen + len(batch), kept + int(used.sum()), max(widest, width)
        check_size(name, kept, widest)
    if not kept:
        raise InputError(f"{name} is empty.")
    cells = np.empty((kept, widest), StringDType(), order="F")
    numbers = None if masks is None else np.zeros(cells.shape, bool, order="F")
    end = kept
    while blocks:
        block, mask = blocks.pop()
        place = slice(end - len(block), end), slice(block.shape[1])
        cells[place], end = block, end - len(block)
        if numbers is not None:
            numbers[place] = mask
    return Grid(cells, np.concatenate(row_numbers), np.concatenate(lengths), numbers)


def check_size(name: str, rows: int, columns: int) -> None:
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        if count > LIMITS[what]:
            raise InputError(f"{name} has too many {what}: the limit is {LIMITS[what]:,}.")


def _next_batch(rows: Iterable[list[str]]) -> list[list[str]]:
    batch, width = [], 1
    for row in rows:
        batch.append(row)
        width = max(width, len(row))
        if len(batch) * width >= BATCH:
            break
    return batch


def _block(batch: list[list[str]], name: str) -> Array:
    width = max(1, *map(len, batch))
    check_size(name, len(batch), width)
    padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in batch]
    return np.strings.strip(np.array(padded, StringDType()))

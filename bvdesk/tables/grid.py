"""The grid of text cells that every format is read into, and the limits on its size."""

from collections.abc import Iterable, Iterator, Mapping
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
BATCH_CELLS = 10_000  # converted at a time, so that few Python strings exist at once and the work can be cancelled


@dataclass(frozen=True)
class ColumnSchema:
    """What a file declares about one of its columns."""

    is_categorical: bool = False
    omission: Omission | None = None  # for a date, or a data frame's index
    label: str = ""  # a longer name
    value_labels: Mapping[str, str] = field(default_factory=dict)  # by the cell's text


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's cells as text, without its empty rows."""

    cells: Array  # (rows, columns), without surrounding spaces
    row_numbers: Array  # (rows,)
    field_counts: Array  # (rows,): how many fields each row had; in a sheet, all rows have the same
    is_stored_number: Array | None = None  # (rows, columns): where the file holds a number, not text that spells one
    separator: str = ""  # its name, for delimited text
    encoding: str = ""  # for text
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    schema: tuple[ColumnSchema, ...] = ()  # if there is one, the first row is the names and all the others are data
    decisions: tuple[Decision, ...] = ()

    def with_earlier_decision(self, decision: Decision) -> "Grid":
        return replace(self, decisions=(decision, *self.decisions))


def build_grid(rows: Iterable[list[str]], name: str, number_masks: Iterator[list[bool]] | None = None) -> Grid:
    """Collect all the rows of the file called `name`, the empty ones too. `number_masks` is read in step with them."""
    blocks: list[tuple[Array, Array | None]] = []
    row_numbers = []
    field_counts = []
    n_read = n_rows = n_columns = 0
    for batch in _batches(rows):
        checkpoint()
        block = _pad_rows(batch, name)
        is_filled = block.astype(bool)
        is_kept = is_filled.any(axis=1)
        width = int(np.flatnonzero(is_filled.any(axis=0)).max(initial=-1)) + 1
        mask = None if number_masks is None else np.array(list(islice(number_masks, len(batch))), bool)[is_kept, :width]
        blocks.append((block[is_kept, :width], mask))
        row_numbers.append(n_read + 1 + np.flatnonzero(is_kept))
        field_counts.append(np.array([len(row) for row in batch])[is_kept])
        n_read += len(batch)
        n_rows += int(is_kept.sum())
        n_columns = max(n_columns, width)
        check_size(name, n_rows, n_columns)
    if not n_rows:
        raise InputError(f"{name} is empty.")

    cells = np.empty((n_rows, n_columns), StringDType(), order="F")
    is_stored_number = None if number_masks is None else np.zeros(cells.shape, bool, order="F")
    end = n_rows
    while blocks:  # each block is freed once it is copied
        block, mask = blocks.pop()
        region = np.s_[end - len(block) : end, : block.shape[1]]
        cells[region] = block
        if is_stored_number is not None:
            is_stored_number[region] = mask
        end -= len(block)
    return Grid(cells, np.concatenate(row_numbers), np.concatenate(field_counts), is_stored_number)


def check_size(name: str, n_rows: int, n_columns: int) -> None:
    for what, count in (("rows", n_rows), ("columns", n_columns), ("cells", n_rows * n_columns)):
        if count > LIMITS[what]:
            raise InputError(f"{name} has too many {what}: the limit is {LIMITS[what]:,}.")


def _batches(rows: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    batch = []
    width = 1
    for row in rows:
        batch.append(row)
        width = max(width, len(row))
        if len(batch) * width >= BATCH_CELLS:
            yield batch
            batch = []
            width = 1
    if batch:
        yield batch


def _pad_rows(batch: list[list[str]], name: str) -> Array:
    width = max(1, *map(len, batch))
    check_size(name, len(batch), width)
    padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in batch]
    return np.strings.strip(np.array(padded, StringDType()))

"""A CSV file or a workbook's sheet as rows of text."""

import csv
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.dtypes import StringDType

from bvdesk.cancel import checkpoint
from bvdesk.errors import InputError, SettingError
from bvdesk.files import MEGABYTE, check_readable, read_text
from bvdesk.samples import Array
from bvdesk.settings import unknown

MOST_ROWS, MOST_COLUMNS, FILE_LIMIT = 1_100_000, 1000, 500 * MEGABYTE
MOST_CELLS = 250_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
SEPARATORS = {"semicolon": ";", "tab": "\t", "bar": "|", "comma": ",", "space": " "}  # the least likely in data first
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True, eq=False)
class Grid:
    """Without its empty rows."""

    cells: Array  # (rows, columns) of text, without surrounding spaces
    lines: Array  # each row's number in the file, from 1
    lengths: Array  # how many fields each row had; in a workbook, all of them
    separator: str = ""  # its name; empty for a workbook
    sheet: str = ""
    sheets: tuple[str, ...] = ()


def read_grid(path: Path, sheet: str, separator: str, encoding: str) -> Grid:
    check_readable(path, FILE_LIMIT)
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path, sheet)
    text = read_text(path, FILE_LIMIT, None if encoding == "auto" else encoding)
    if "\0" in text:
        raise InputError(
            f"{path.name} is not a text table. If it is UTF-16, choose that encoding; if a workbook, rename it."
        )
    if max(text.count("\n"), text.count("\r")) > 2 * MOST_ROWS:
        raise _too_large(path, "rows")
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's hint
        text = "\n" + text[declared.end() :]
    if separator == "auto":
        named = {mark: name for name, mark in SEPARATORS.items()}
        separator = named.get(declared[1] if declared else "") or _guess_separator(text)
    return Grid(*_gathered(_records(text, separator, path), path), separator)


def _lines(text: str, separator: str) -> Iterator[str]:
    return (line[0].strip(" \r\n") + "\n" if separator == "space" else line[0] for line in _LINE.finditer(text))


def _guess_separator(text: str) -> str:
    """The one under which most lines have the same number of fields."""
    shares = {}
    for name, mark in SEPARATORS.items():
        try:
            records = islice(csv.reader(_lines(text, name), delimiter=mark, skipinitialspace=mark != "\t"), 300)
            counts = Counter(len(record) - (record[0] == "#") for record in records if any(record))
        except csv.Error:
            continue
        shares[name] = max((times for count, times in counts.items() if count > 1), default=0) / max(counts.total(), 1)
    best = max(shares, key=shares.__getitem__, default="comma")  # the first of equals
    return best if shares.get(best, 0) >= (0.8 if best == "space" else 0.5) else "comma"


def _records(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    mark = SEPARATORS[separator]
    reader, line = csv.reader(_lines(text, separator), delimiter=mark, skipinitialspace=mark != "\t", strict=True), 0
    try:
        for record in reader:
            yield line + 1, record
            line = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path.name}, row {line + 1}: a quotation mark is misplaced or never closed ({error})."
        ) from None


def _gathered(records: Iterable[tuple[int, list[str]]], path: Path) -> tuple[Array, Array, Array]:
    """A few hundred rows at a time, so that memory holds compact text and the window stays live."""
    blocks, lines, lengths, rest = [], [], [], iter(records)
    while batch := list(islice(rest, 400)):
        checkpoint()
        width = max(len(record) for _, record in batch)
        if any(any(record[MOST_COLUMNS + 1 :]) for _, record in batch):
            raise _too_large(path, "columns")
        width = max(1, min(width, MOST_COLUMNS + 1))
        block = np.strings.strip(np.array([(record + [""] * width)[:width] for _, record in batch], StringDType()))
        filled = (block != "").any(axis=1)
        blocks.append(block[filled])
        lines += [line for (line, _), kept in zip(batch, filled, strict=True) if kept]
        lengths += [len(record) for (_, record), kept in zip(batch, filled, strict=True) if kept]
        if len(lines) > MOST_ROWS:
            raise _too_large(path, "rows")
    if not lines:
        raise InputError(f"{path.name} is empty.")
    if len(lines) * (width := max(block.shape[1] for block in blocks)) > MOST_CELLS:
        raise _too_large(path, "cells")
    cells, start = np.empty((len(lines), width), StringDType(), order="F"), 0
    while blocks:
        block = blocks.pop(0)
        cells[start : start + len(block), : block.shape[1]] = block
        start += len(block)
    return cells, np.array(lines), np.array(lengths)


def _too_large(path: Path, what: str) -> InputError:
    limit = {"rows": MOST_ROWS, "columns": MOST_COLUMNS, "cells": MOST_CELLS}[what]
    return InputError(f"{path.name} has too many {what}: the limit is {limit:,}.")


def _workbook(path: Path, wanted: str) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_extent(path)
        with CalamineWorkbook.from_path(path) as book:
            names = tuple(book.sheet_names)
            if wanted:
                tried = [name for name in names if name.casefold() == wanted.casefold()]
                if not tried:
                    raise SettingError("sheet", unknown("sheet", wanted, names))
            else:
                tried = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in tried or names)
            sheet = max(sheets, key=lambda each: each.height * each.width)
            rows = sheet.iter_rows() if sheet.height else ()
            cells, lines, _ = _gathered(((line, list(map(_cell_text, row))) for line, row in enumerate(rows, 1)), path)
    except (
        CalamineError,
        zipfile.BadZipFile,
        OSError,
        NotImplementedError,
        EOFError,
        RuntimeError,
        zlib.error,
    ) as error:
        raise InputError(f"{path.name} is not a workbook, or is damaged or locked with a password: {error}") from None
    return Grid(cells, lines, np.full(len(lines), cells.shape[1]), sheet=sheet.name, sheets=names)


def _check_extent(path: Path) -> None:
    """A sheet is unpacked whole, out to its furthest cell, so its declared size is checked first."""
    if path.suffix.lower() == ".xls":
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > 8 * FILE_LIMIT:
            raise InputError(f"{path.name} is too large: it may unpack to {8 * FILE_LIMIT // MEGABYTE:,} MB.")
        for name in archive.namelist():
            with archive.open(name) as member:
                if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4000)):
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                    if columns * int(corner[2]) > MOST_CELLS:
                        raise _too_large(path, "cells")


def _cell_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

"""Excel and OpenDocument workbooks, read by calamine."""

import io
import zipfile
import zlib
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import MEGABYTE
from bvdesk.core.settings import unknown
from bvdesk.data.tables.decisions import Decided, Decision, about_rows
from bvdesk.data.tables.grid import FILE_LIMIT, Grid
from bvdesk.data.tables.schemas import grid_of_values

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

UNPACKED_LIMIT = 8 * FILE_LIMIT


def read_workbook(content: bytes, name: str, wanted: str) -> Grid:
    """The sheet that is `wanted` or, if that is empty, the largest visible one."""
    from python_calamine import CalamineError, CalamineWorkbook  # late, to keep it out of the launch

    damage = CalamineError, zipfile.BadZipFile, OSError, EOFError, RuntimeError, zlib.error
    try:
        has_merges = _check_archive(content, name) if content.startswith(b"PK") else True
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = (book.get_sheet_by_name(each, load_merged_cells=has_merges) for each in _choices(book, wanted))
            sheet = max(sheets, key=lambda each: each.height * each.width)
            grid = replace(
                grid_of_values(sheet.iter_rows() if sheet.height else (), name),
                sheet=sheet.name,
                sheets=tuple(book.sheet_names),
            )
            merged_rows = _fill_merged_cells(grid, sheet) if has_merges else []
    except InputError:
        raise
    except (*damage, ValueError) as error:
        if "Cell limit exceeded" in str(error):  # calamine holds a sheet out to its furthest value
            raise InputError(
                f"{name} has a sheet that spans too many cells, as when one value lies far from the rest ({error}). "
                "Ctrl+End goes to the sheet's far corner. Delete what is there, or copy the table to a new workbook."
            ) from None
        raise InputError(f"{name} is not a workbook, or is damaged or locked with a password: {error}") from None
    chosen = [Decision(Decided.SHEET, value=grid.sheet, count=len(grid.sheets))] * (len(grid.sheets) > 1)
    return replace(grid, decisions=(*chosen, *about_rows(Decided.MERGED_CELLS, merged_rows)))


def _choices(book: "CalamineWorkbook", wanted: str) -> list[str]:
    from python_calamine import SheetVisibleEnum

    if not book.sheet_names:
        raise RuntimeError("it has no sheets")
    if not wanted:
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        return visible or book.sheet_names
    if named := [name for name in book.sheet_names if name.casefold() == wanted.casefold()]:
        return named
    raise SettingError("sheet", unknown("sheet", wanted, book.sheet_names))


def _fill_merged_cells(grid: Grid, sheet: "CalamineSheet") -> list[int]:
    """Copy each merged cell's value to the cells that it covers, as it looks on the screen. Gives the rows changed."""
    assert sheet.start and grid.stored_numbers is not None
    changed: set[int] = set()
    for (top, left), (bottom, right) in sorted(sheet.merged_cell_ranges):
        first, end = np.searchsorted(grid.row_numbers, [top + 1, bottom + 2])
        column = left - sheet.start[1]
        if first == end or not 0 <= column < grid.cells.shape[1] or not grid.cells[first, column]:
            continue
        if left < right and np.count_nonzero(grid.cells[first] != "") == 1:  # a title, and no column's value
            continue
        covered = slice(first, end), slice(column, column + right - left + 1)
        grid.cells[covered] = grid.cells[first, column]
        grid.stored_numbers[covered] = grid.stored_numbers[first, column]
        changed.update(grid.row_numbers[first:end].tolist())
    return sorted(changed)


def _check_archive(content: bytes, name: str) -> bool:
    """Says whether there may be merged cells to read. Asking calamine costs a second pass, and it cannot for ODS."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > UNPACKED_LIMIT:
            raise InputError(f"{name} is too large: it may unpack to {UNPACKED_LIMIT // MEGABYTE:,} MB.")
        sheets = [part for part in archive.namelist() if part.startswith("xl/worksheets/")]
        return any(part.endswith(".bin") or b"mergeCell " in archive.read(part) for part in sheets)

"""From a file to a grid, by a library for its format. Its first bytes tell the format, since a suffix often lies."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from itertools import chain, tee
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from bvdesk.core.cancel import Cancelled
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import MEGABYTE, decode, readable
from bvdesk.core.settings import shown, unknown
from bvdesk.tables.decisions import Decided, Decision, Omission, about_rows
from bvdesk.tables.delimited import read_delimited
from bvdesk.tables.grid import FILE_LIMIT, LIMITS, Declaration, Grid, gather
from bvdesk.tables.options import ReadingOptions

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".arff", ".parquet", ".feather", ".sav", ".zsav", ".dta"),
)
SUFFIXES = (*TABLE_SUFFIXES, ".gz", ".bz2", ".xz", ".zip")

_DAMAGE = OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COMPRESSED = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARFF = re.compile(r"^\s*@relation\b", re.IGNORECASE | re.MULTILINE)
_SPSS_OR_STATA = re.compile(rb"\$FL[23]|<stata_dta>|[\x68-\x73][\x01\x02]\x01")
_NO_ANSWER = re.compile(
    r"no answer|refus|do.{0,4}t know|missing|not (applicable|stated|asked)|^n/?a$|^dk$", re.IGNORECASE
)
_OTHER_FORMATS = {
    rb"(?s:.{0,200})SPSS PORT FILE": "an SPSS portable file",
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"SQLite format": "an SQLite database",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[AX][23]\n|X\n\x00\x00\x00": "an R data file",
    rb"MATLAB \d": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar": "an archive of a kind that bvdesk does not unpack",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "an HTML or XML page",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:': "JSON",
}
UNPACKED_LIMIT = 8 * FILE_LIMIT
_STORED_NUMBERS = {int, float, Decimal}
_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\{.*\}|[a-z]+).*""")
_ARFF_TYPES = {"integer": "numeric", "date": "string"}  # the library would truncate the one, and refuse the other


def read_grid(path: Path, options: ReadingOptions) -> Grid:
    with _refusing(f"{path.name} is damaged, or locked with a password", *_DAMAGE):
        content, member = _unpacked(readable(path, FILE_LIMIT).read_bytes(), path.name)
    grid = _by_format(content, path.name, options)
    return grid.noting(Decision(Decided.ARCHIVE_MEMBER, value=member)) if member else grid


@contextmanager
def _refusing(cause: str, *errors: type[BaseException]) -> Iterator[None]:
    """Turn a library's `errors` into a refusal that names the `cause`."""
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt):
        raise
    except errors as error:
        raise InputError(f"{cause}: {str(error).rstrip('.')}. If it opens elsewhere, save its data as CSV.") from None


def _unpacked(content: bytes, name: str) -> tuple[bytes, str]:
    """The table's own bytes and, if they come from a zip file, their name in it."""
    for signature, opened in _COMPRESSED.items():
        if re.match(signature, content):
            with opened(io.BytesIO(content)) as stream:  # type: ignore[operator]
                return _within_limit(stream, name), ""
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if not _WORKBOOK_PARTS.intersection(archive.namelist()):
                member = _only_table(archive.namelist(), name)
                with archive.open(member) as stream:
                    return _within_limit(stream, name), member
    return content, ""


def _within_limit(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(FILE_LIMIT + 1)
    if len(content) > FILE_LIMIT:
        raise InputError(f"{name} is too large once it is unpacked: the limit is {FILE_LIMIT // MEGABYTE:,} MB.")
    return content


def _only_table(members: list[str], name: str) -> str:
    visible = [path for path in map(PurePosixPath, members) if not path.name.startswith(".")]
    tables = [str(path) for path in visible if path.suffix.lower() in TABLE_SUFFIXES]
    tables = [table for table in tables if not table.lower().endswith(".txt")] or tables  # beside a table, a read-me
    if len(tables) != 1:
        raise InputError(f"{name} is a zip file with {len(tables) or 'no'} tables in it. Unpack it, and open one.")
    return tables[0]


def _by_format(content: bytes, name: str, options: ReadingOptions) -> Grid:
    if content.startswith((_ZIP, _XLS)):
        return read_workbook(content, name, options.sheet)
    if content.startswith((b"PAR1\x15", b"ARROW1\0")):
        return read_arrow(content, name)
    chosen = None if options.encoding == "auto" else options.encoding
    if _SPSS_OR_STATA.match(content):
        return read_spss_or_stata(content, name, chosen)
    for signature, other in _OTHER_FORMATS.items():
        if re.match(signature, content[:1000]):
            raise InputError(f"{name} is {other}, not a table that bvdesk reads. Save its data as CSV or XLSX.")
    try:
        text, encoding = decode(content, name, chosen)
    except InputError as error:
        raise InputError(f"{error} {options.encoding_advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name} is not text: line {line} has a zero byte. Save its data as CSV or XLSX.")
    grid = read_arff(text, name) if _ARFF.search(text, 0, 100_000) else read_delimited(text, name, options)
    if not (chosen or encoding.lower().startswith("utf") or text.isascii()):
        grid = grid.noting(Decision(Decided.ENCODING, value=encoding))
    return replace(grid, encoding=encoding)


def read_workbook(content: bytes, name: str, wanted: str) -> Grid:
    """The sheet that is `wanted` or, if that is empty, the largest visible one."""
    from python_calamine import CalamineError, CalamineWorkbook  # late, to keep it out of the launch

    with _refusing(f"{name} is not a workbook, or is damaged or locked with a password", CalamineError, *_DAMAGE):
        has_merges = _may_have_merged_cells(content, name) if content.startswith(b"PK") else True
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = (_sheet(book, each, has_merges) for each in _sheet_choices(book, wanted))
            sheet = max(sheets, key=lambda each: each.height * each.width)
            grid = grid_of_values(sheet.iter_rows() if sheet.height else (), name)
            merged = about_rows(Decided.MERGED_CELLS, _fill_merged_cells(grid, sheet) if has_merges else [])
            grid = replace(grid, sheet=sheet.name, sheets=tuple(book.sheet_names), decisions=tuple(merged))
    return grid.noting(Decision(Decided.SHEET, value=grid.sheet, count=len(grid.sheets))) if grid.sheets[1:] else grid


def _sheet(book: "CalamineWorkbook", name: str, has_merges: bool) -> "CalamineSheet":
    try:
        return book.get_sheet_by_name(name, load_merged_cells=has_merges)
    except Exception as error:
        if "Cell limit exceeded" not in str(error):  # calamine holds a sheet out to its furthest value
            raise
        raise InputError(
            f"The sheet {shown(name)} spans too many cells, as when one value lies far from the rest. "
            "Ctrl+End goes to its far corner. Delete what is there, or copy the table to a new workbook."
        ) from None


def _sheet_choices(book: "CalamineWorkbook", wanted: str) -> list[str]:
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


def _may_have_merged_cells(content: bytes, name: str) -> bool:
    """Says whether there may be merged cells to read. Asking calamine costs a second pass, and it cannot for ODS."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > UNPACKED_LIMIT:
            raise InputError(f"{name} is too large: it may unpack to {UNPACKED_LIMIT // MEGABYTE:,} MB.")
        sheets = [part for part in archive.namelist() if part.startswith("xl/worksheets/")]
        return any(part.endswith(".bin") or b"mergeCell " in archive.read(part) for part in sheets)


def grid_of_values(rows: Iterable[Sequence[object]], name: str) -> Grid:
    """From typed values, as libraries give them."""
    for_texts, for_numbers = tee(rows)
    texts = (list(map(_cell_text, row)) for row in for_texts)
    return gather(texts, name, (list(map(_STORED_NUMBERS.__contains__, map(type, row))) for row in for_numbers))


def _cell_text(value: object) -> str:
    """A typed value as a spreadsheet would write it to a CSV file."""
    if type(value) is float:
        return str(value).removesuffix(".0")
    if isinstance(value, timedelta) and value < timedelta(0):
        return f"-{-value}"
    return "" if value is None else str(value)


def read_arff(text: str, name: str) -> Grid:
    import arff

    text = re.sub(r"(?m),[ \t]*$", "", re.sub(r"\r\n?", "\n", text))  # Weka allows a comma after a row,
    text = re.sub(r"""(?m)^[^@%,{'"\n]+$""", lambda row: ",".join(row[0].split()), text)  # and blanks for commas
    types = [attribute[2].lower() for attribute in _ARFF_ATTRIBUTE.finditer(text)]
    schema = [Declaration(each.startswith("{"), Omission.DATE if each == "date" else None) for each in types]
    plain = _ARFF_ATTRIBUTE.sub(lambda each: f"@attribute {each[1]} {_ARFF_TYPES.get(each[2].lower(), each[2])}", text)
    with _refusing(f"{name} is an ARFF file that cannot be read", Exception):
        document = arff.load(io.StringIO(plain), return_type=arff.DENSE_GEN)
        return _grid_with_schema([column for column, _ in document["attributes"]], document["data"], schema, name)


def read_arrow(content: bytes, name: str) -> Grid:
    from arro3.core import DataType
    from arro3.io import read_ipc, read_parquet

    form, read = ("Parquet", read_parquet) if content.startswith(b"PAR1") else ("Feather", read_ipc)
    with _refusing(f"{name} is a {form} file that cannot be read", BaseException):  # a panic is no Exception
        batches = read(io.BytesIO(content))
        index = json.loads(batches.schema.metadata.get(b"pandas", "{}")).get("index_columns", [])
        schema = [
            Declaration(DataType.is_dictionary(field.type), Omission.INDEX if field.name in index else None)
            for field in map(batches.schema.field, range(len(batches.schema)))
        ]
        return _grid_with_schema(batches.schema.names, _arrow_rows(batches), schema, name)


def _arrow_rows(batches: Any) -> Iterator[Sequence[object]]:
    from arro3.core import DataType

    for batch in batches:
        plain = [
            each.cast(each.type.value_type) if DataType.is_dictionary(each.type) else each for each in batch.columns
        ]
        yield from zip(*(column.to_pylist() for column in plain), strict=True)


def read_spss_or_stata(content: bytes, name: str, encoding: str | None) -> Grid:
    """Declared missing values become empty cells. A variable whose other values all have labels is categories."""
    import pyreadstat

    form, read = ("an SPSS", pyreadstat.read_sav) if content.startswith(b"$FL") else ("a Stata", pyreadstat.read_dta)
    read = partial(read, user_missing=True, output_format="dict", row_limit=LIMITS["rows"])
    with _refusing(f"{name} is {form} file that cannot be read", Exception):
        variables, about = read(io.BytesIO(content), encoding=encoding)
    schema, decisions = [], []
    for variable, values in variables.items():
        present = set(values) - {None, ""}
        ranges: list[Any] = about.missing_ranges.get(variable, [])
        missing = {value for value in present for each in ranges if each["lo"] <= value <= each["hi"]}
        missing.update(about.missing_user_values.get(variable, []))
        labels = about.variable_value_labels.get(variable, {})
        if not present - missing <= labels.keys():  # among measurements, a label marks a code
            missing.update(code for code in present & labels.keys() if _NO_ANSWER.search(labels[code]))
        variables[variable] = [None if value in missing else value for value in values]
        rows = [row for row, value in enumerate(values, 2) if value in missing]
        decisions += about_rows(Decided.DECLARED_MISSING, rows, variable, " or ".join(sorted(map(_cell_text, missing))))
        is_categorical = bool(labels) and present - missing <= labels.keys()
        value_labels = {_cell_text(code): label for code, label in labels.items() if label.strip()}
        schema.append(Declaration(is_categorical, None, about.column_names_to_labels[variable] or "", value_labels))
    grid = _grid_with_schema(list(variables), zip(*variables.values(), strict=True), schema, name)
    return replace(grid, encoding=encoding or about.file_encoding or "Windows-1252", decisions=tuple(decisions))


def _grid_with_schema(
    names: Sequence[str], rows: Iterable[Sequence[object]], schema: list[Declaration], name: str
) -> Grid:
    return replace(grid_of_values(chain([names], rows), name), schema=tuple(schema))

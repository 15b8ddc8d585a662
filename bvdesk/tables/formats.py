"""Step 1: from a file to a grid, by a library for its format. The first bytes tell the format, since a suffix often lies."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import chain, islice, tee
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from bvdesk.core.cancel import Cancelled
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import MEGABYTE, check_readable, decode
from bvdesk.core.formatting import describe_unknown, format_value
from bvdesk.tables import arrow
from bvdesk.tables.cells import COMMENT_MARKS, is_number
from bvdesk.tables.decisions import Decision, DecisionKind, Omission, record_rows
from bvdesk.tables.grid import FILE_LIMIT, LIMITS, ColumnSchema, Grid, build_grid, check_size
from bvdesk.tables.options import ReadingOptions

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".arff", ".parquet", ".feather", ".sav", ".zsav", ".dta"),
)
SUFFIXES = (*TABLE_SUFFIXES, ".gz", ".bz2", ".xz", ".zip")
UNPACKED_LIMIT = 8 * FILE_LIMIT  # for a workbook's XML

_DAMAGE_ERRORS = OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError
_ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_COMPRESSED = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARFF = re.compile(r"^\s*@relation\b", re.IGNORECASE | re.MULTILINE)
_SPSS_OR_STATA = re.compile(rb"\$FL[23]|<stata_dta>|[\x68-\x73][\x01\x02]\x01")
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


def read_grid(path: Path, options: ReadingOptions) -> Grid:
    with _report_errors(f"{path.name} is damaged, or locked with a password", *_DAMAGE_ERRORS):
        content, member = _unpack(check_readable(path, FILE_LIMIT).read_bytes(), path.name)
    grid = _read_content(content, path.name, options)
    return grid.with_earlier_decision(Decision(DecisionKind.ARCHIVE_MEMBER, value=member)) if member else grid


def _read_content(content: bytes, name: str, options: ReadingOptions) -> Grid:
    if content.startswith((_ZIP, _XLS)):
        return _read_workbook(content, name, options.sheet)
    if content.startswith((b"PAR1\x15", b"ARROW1\0")):
        return _read_arrow(content, name)
    chosen_encoding = None if options.encoding == "auto" else options.encoding
    if _SPSS_OR_STATA.match(content):
        return _read_spss_or_stata(content, name, chosen_encoding)
    for signature, description in _OTHER_FORMATS.items():
        if re.match(signature, content[:1000]):
            raise InputError(f"{name} is {description}, not a table that bvdesk reads. Save its data as CSV or XLSX.")
    try:
        text, encoding = decode(content, name, chosen_encoding)
    except InputError as error:
        raise InputError(f"{error} {options.encoding_advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name} is not text: line {line} has a zero byte. Save its data as CSV or XLSX.")
    grid = _read_arff(text, name) if _ARFF.search(text, 0, 100_000) else _read_delimited(text, name, options)
    if not (chosen_encoding or encoding.lower().startswith("utf") or text.isascii()):
        grid = grid.with_earlier_decision(Decision(DecisionKind.ENCODING, value=encoding))
    return replace(grid, encoding=encoding)


@contextmanager
def _report_errors(cause: str, *errors: type[BaseException]) -> Iterator[None]:
    """Turn a library's `errors` into an InputError that names the `cause`."""
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt):
        raise
    except errors as error:
        raise InputError(f"{cause}: {str(error).rstrip('.')}. If it opens elsewhere, save its data as CSV.") from None


# Archives


def _unpack(content: bytes, name: str) -> tuple[bytes, str]:
    """Return the table's own bytes and, if they come from a zip file, their name in it."""
    for signature, open_stream in _COMPRESSED.items():
        if re.match(signature, content):
            with open_stream(io.BytesIO(content)) as stream:  # type: ignore[operator]
                return _read_within_limit(stream, name), ""
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if not _WORKBOOK_PARTS.intersection(archive.namelist()):
                member = _find_only_table(archive.namelist(), name)
                with archive.open(member) as stream:
                    return _read_within_limit(stream, name), member
    return content, ""


def _read_within_limit(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(FILE_LIMIT + 1)
    if len(content) > FILE_LIMIT:
        raise InputError(f"{name} is too large once it is unpacked: the limit is {FILE_LIMIT // MEGABYTE:,} MB.")
    return content


def _find_only_table(members: list[str], name: str) -> str:
    visible = [path for path in map(PurePosixPath, members) if not path.name.startswith(".")]
    tables = [str(path) for path in visible if path.suffix.lower() in TABLE_SUFFIXES]
    tables = [table for table in tables if not table.lower().endswith(".txt")] or tables  # else it is a read-me
    if len(tables) != 1:
        raise InputError(f"{name} is a zip file with {len(tables) or 'no'} tables in it. Unpack it, and open one.")
    return tables[0]


# Delimited text

# The first of equally good ones is taken, so the least likely inside a cell come first. "tabs" and "space" mean runs.
SEPARATORS = {"semicolon": ";", "tab": "\t", "tabs": "\t", "bar": "|", "comma": ",", "space": " "}
SAMPLED_LINES = 300
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')


def _read_delimited(text: str, name: str, options: ReadingOptions) -> Grid:
    check_size(name, max(text.count("\n"), text.count("\r")) // 2, 1)  # every other line may be empty
    text = text.removesuffix("\x1a")  # old systems end a file with it
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    separator: str = options.separator
    decisions = []
    if separator == "auto":
        hinted = [candidate for candidate, character in SEPARATORS.items() if hint and character == hint[1]]
        separator = hinted[0] if hinted else _guess_separator(text)
        if separator == "tabs":
            decisions.append(Decision(DecisionKind.SEPARATOR_RUNS))
    if options.quotes == "line" or (options.quotes == "auto" and _has_stray_quotes(text, separator)):
        rows: Iterable[list[str]] = (_split_line(line, separator) for line in _lines(text, separator))
        unclosed = [row for row, line in enumerate(_lines(text, separator), 1) if not _is_closed(line, separator)]
        decisions += record_rows(DecisionKind.STRAY_QUOTES, unclosed)
    else:
        rows = _split_rows(text, separator, name)
    return replace(build_grid(rows, name), separator=separator, decisions=tuple(decisions))


def _guess_separator(text: str) -> str:
    """Choose the separator under which most rows have the same number of fields."""
    shares = {separator: _commonest_width(_lines(text, separator), separator)[1] for separator in SEPARATORS}
    if shares["tab"] >= 0.5 and not _has_several_numbers_between_tabs(text):
        shares["space"] = 0  # then blanks are part of the cells
    elif shares["space"] >= shares["tab"]:
        shares["tab"] = shares["tabs"] = 0
    best = max(shares, key=shares.__getitem__)
    min_share = 0.8 if best == "space" else 0.5
    return best if shares[best] >= min_share else "comma"


def _commonest_width(lines: Iterable[str], separator: str) -> tuple[int, float]:
    """Return the commonest number of fields above 1, and the share of the first rows that have it."""
    uncommented = (line for line in lines if not line.lstrip().startswith(COMMENT_MARKS))
    counts: Counter[int] = Counter()
    with suppress(csv.Error):  # a cell that never ends; the rows before it still count
        for row in islice(_csv_reader(uncommented, separator, strict=False), SAMPLED_LINES):
            counts[len(row)] += any(row)
    width = max((width for width in counts if width > 1), key=counts.__getitem__, default=1)
    share = counts[width] / max(counts.total(), 1) if width > 1 else 0
    return width, share


def _has_several_numbers_between_tabs(text: str) -> bool:
    """Say whether most rows have a cell such as "17.0  28.2" between their tabs."""

    def is_several_numbers(cell: str) -> bool:
        return len(cell.split()) > 1 and not is_number(cell) and all(map(is_number, cell.split()))

    rows = [line.split("\t")[:20] for line in islice(_lines(text, "tab"), SAMPLED_LINES) if line.strip()]
    return sum(any(map(is_several_numbers, row)) for row in rows) > len(rows) / 2


def _has_stray_quotes(text: str, separator: str) -> bool:
    """Say whether the lines that leave a quotation mark open are whole rows, as with ditto marks and inches.

    The alternative is that they begin or end cells of several lines. Such a line has too few fields to be a row.
    """
    if '"' not in text or _are_closed((line for line in _lines(text, separator) if '"' in line), separator):
        return False
    open_lines = [line for line in _lines(text, separator) if not _is_closed(line, separator)]
    closed_lines = (line for line in _lines(text, separator) if _is_closed(line, separator))
    width, _ = _commonest_width(islice(closed_lines, SAMPLED_LINES), separator)
    rows = [_split_line(line, separator) for line in open_lines if not line.lstrip().startswith(COMMENT_MARKS)]
    if any(len(row) != width for row in rows):
        return False
    # With two columns, one comma in a cell of two lines makes both look like rows.
    return width > 2 or separator != "comma" or all('"' in row for row in rows)


def _are_closed(lines: Iterable[str], separator: str) -> bool:
    """Say whether each line closes the quoted cells that it opens."""
    reader = _csv_reader(lines, separator)
    try:
        return sum(1 for _ in reader) == reader.line_num
    except csv.Error:
        return False


def _is_closed(line: str, separator: str) -> bool:
    return '"' not in line or _are_closed([line], separator)


def _split_rows(text: str, separator: str, name: str) -> Iterator[list[str]]:
    """Split text into rows, in which a quoted cell may run over several lines."""
    row_number = 1
    try:
        for row in _csv_reader(_lines(text, separator), separator):
            yield row
            row_number += 1
    except csv.Error as error:
        problem = f"a quotation mark is misplaced or never closed ({error})"
        raise InputError(f"{name}, row {row_number}: {problem}.") from None


def _split_line(line: str, separator: str) -> list[str]:
    """Split a line as one row. If its quotation marks do not pair up, they are text."""
    quote = '"' if _is_closed(line, separator) else None
    try:
        return next(_csv_reader([line], separator, strict=False, quote=quote), [])
    except csv.Error as error:
        raise InputError(f"A line cannot be split into cells: {error}.") from None


def _lines(text: str, separator: str) -> Iterator[str]:
    """Yield the lines, prepared so that the csv module takes a run of blanks or of tabs for one separator."""
    lines = (match[0] for match in _LINE.finditer(text))
    if separator == "space":
        return (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    if separator == "tabs":
        return (re.sub("\t+", "\t", line.strip("\t\r\n")) + "\n" for line in lines)
    return lines


def _csv_reader(lines: Iterable[str], separator: str, strict: bool = True, quote: str | None = '"') -> Any:
    delimiter = SEPARATORS[separator]
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=strict, quotechar=quote)


# Workbooks


def _read_workbook(content: bytes, name: str, chosen_sheet: str) -> Grid:
    """Read the chosen sheet or, if there is none, the largest visible one."""
    from python_calamine import CalamineError, CalamineWorkbook  # late, to keep it out of the launch

    cause = f"{name} is not a workbook, or is damaged or locked with a password"
    with _report_errors(cause, CalamineError, *_DAMAGE_ERRORS):
        has_merges = content.startswith(_XLS) or _may_have_merged_cells(content, name)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = (_load_sheet(book, title, has_merges) for title in _candidate_sheets(book, chosen_sheet))
            sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
            grid = _grid_from_values(sheet.iter_rows() if sheet.height else (), name)
            decisions = record_rows(DecisionKind.MERGED_CELLS, _fill_merged_cells(grid, sheet) if has_merges else [])
            if len(book.sheet_names) > 1:
                decisions.insert(0, Decision(DecisionKind.SHEET, value=sheet.name, count=len(book.sheet_names)))
            return replace(grid, sheet=sheet.name, sheets=tuple(book.sheet_names), decisions=tuple(decisions))


def _load_sheet(book: "CalamineWorkbook", name: str, has_merges: bool) -> "CalamineSheet":
    try:
        return book.get_sheet_by_name(name, load_merged_cells=has_merges)
    except Exception as error:
        if "Cell limit exceeded" not in str(error):  # calamine holds a sheet out to its furthest value
            raise
        raise InputError(
            f"The sheet {format_value(name)} spans too many cells, as when one value lies far from the rest. "
            "Ctrl+End goes to its far corner. Delete what is there, or copy the table to a new workbook."
        ) from None


def _candidate_sheets(book: "CalamineWorkbook", chosen: str) -> list[str]:
    from python_calamine import SheetVisibleEnum

    if not book.sheet_names:
        raise RuntimeError("it has no sheets")
    if not chosen:
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return visible or book.sheet_names
    if named := [name for name in book.sheet_names if name.casefold() == chosen.casefold()]:
        return named
    raise SettingError("sheet", describe_unknown("sheet", chosen, book.sheet_names))


def _fill_merged_cells(grid: Grid, sheet: "CalamineSheet") -> list[int]:
    """Copy each merged cell's value to the cells that it covers, as it looks on the screen. Return the changed row numbers."""
    assert sheet.start and grid.is_stored_number is not None
    changed: set[int] = set()
    for (top, left), (bottom, right) in sorted(sheet.merged_cell_ranges):
        first, end = np.searchsorted(grid.row_numbers, [top + 1, bottom + 2])
        column = left - sheet.start[1]
        if first == end or not 0 <= column < grid.cells.shape[1] or not grid.cells[first, column]:
            continue
        if left < right and np.count_nonzero(grid.cells[first] != "") == 1:  # a title, and no column's value
            continue
        covered = np.s_[first:end, column : column + right - left + 1]
        grid.cells[covered] = grid.cells[first, column]
        grid.is_stored_number[covered] = grid.is_stored_number[first, column]
        changed.update(grid.row_numbers[first:end].tolist())
    return sorted(changed)


def _may_have_merged_cells(content: bytes, name: str) -> bool:
    """Say whether there may be merged cells to read. Asking calamine costs a second pass, and it cannot for ODS."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > UNPACKED_LIMIT:
            raise InputError(f"{name} is too large: it may unpack to {UNPACKED_LIMIT // MEGABYTE:,} MB.")
        sheets = [part for part in archive.namelist() if part.startswith("xl/worksheets/")]
        return any(part.endswith(".bin") or b"mergeCell " in archive.read(part) for part in sheets)


# Formats with a schema

_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\{.*\}|[a-z]+).*""")
_ARFF_TYPES = {"integer": "numeric", "date": "string"}  # the library would truncate the one, and refuse the other
_NO_ANSWER = re.compile(
    r"no answer|refus|do.{0,4}t know|missing|not (applicable|stated|asked)|^n/?a$|^dk$", re.IGNORECASE
)


def _read_arff(text: str, name: str) -> Grid:
    import arff

    def simplify_type(attribute: re.Match[str]) -> str:
        return f"@attribute {attribute[1]} {_ARFF_TYPES.get(attribute[2].lower(), attribute[2])}"

    text = re.sub(r"\r\n?", "\n", text)
    text = re.sub(r"(?m),[ \t]*$", "", text)  # Weka allows a comma after a row,
    text = re.sub(r"""(?m)^[^@%,{'"\n]+$""", lambda row: ",".join(row[0].split()), text)  # and blanks for commas
    types = [attribute[2].lower() for attribute in _ARFF_ATTRIBUTE.finditer(text)]
    schema = [ColumnSchema(kind.startswith("{"), Omission.DATE if kind == "date" else None) for kind in types]
    with _report_errors(f"{name} is an ARFF file that cannot be read", Exception):
        document = arff.load(io.StringIO(_ARFF_ATTRIBUTE.sub(simplify_type, text)), return_type=arff.DENSE_GEN)
        return _grid_with_schema([column for column, _ in document["attributes"]], document["data"], schema, name)


def _read_arrow(content: bytes, name: str) -> Grid:
    from arro3.core import DataType

    form = "Parquet" if content.startswith(b"PAR1") else "Feather"
    with _report_errors(f"{name} is a {form} file that cannot be read", BaseException):  # a Rust panic is no Exception
        check_size(name, *arrow.try_in_worker(content, LIMITS["rows"], LIMITS["cells"]))
        batches = arrow.open_batches(content)
        index = json.loads(batches.schema.metadata.get(b"pandas", "{}")).get("index_columns", [])
        schema = [
            ColumnSchema(DataType.is_dictionary(field.type), Omission.INDEX if field.name in index else None)
            for field in map(batches.schema.field, range(len(batches.schema)))
        ]
        rows = chain.from_iterable(zip(*map(arrow.list_values, batch.columns), strict=True) for batch in batches)
        return _grid_with_schema(batches.schema.names, rows, schema, name)


def _read_spss_or_stata(content: bytes, name: str, encoding: str | None) -> Grid:
    """Read declared missing values as empty cells. A variable whose other values all have labels is categorical."""
    import pyreadstat

    form, read = ("an SPSS", pyreadstat.read_sav) if content.startswith(b"$FL") else ("a Stata", pyreadstat.read_dta)
    with _report_errors(f"{name} is {form} file that cannot be read", Exception):
        variables, metadata = read(
            io.BytesIO(content), encoding=encoding, user_missing=True, output_format="dict", row_limit=LIMITS["rows"]
        )
    schema = []
    decisions = []
    for variable, values in variables.items():
        present = set(values) - {None, ""}
        ranges: list[Any] = metadata.missing_ranges.get(variable, [])
        missing = {value for value in present for bounds in ranges if bounds["lo"] <= value <= bounds["hi"]}
        missing.update(metadata.missing_user_values.get(variable, []))
        labels = metadata.variable_value_labels.get(variable, {})
        if not present - missing <= labels.keys():  # among measurements, a label marks a code
            missing.update(code for code in present & labels.keys() if _NO_ANSWER.search(labels[code]))
        variables[variable] = [None if value in missing else value for value in values]
        row_numbers = [row for row, value in enumerate(values, 2) if value in missing]  # the names are row 1
        codes = " or ".join(sorted(map(_cell_text, missing)))
        decisions += record_rows(DecisionKind.DECLARED_MISSING, row_numbers, variable, codes)
        is_categorical = bool(labels) and present - missing <= labels.keys()
        value_labels = {_cell_text(code): label for code, label in labels.items() if label.strip()}
        schema.append(ColumnSchema(is_categorical, None, metadata.column_names_to_labels[variable] or "", value_labels))
    grid = _grid_with_schema(list(variables), zip(*variables.values(), strict=True), schema, name)
    return replace(grid, encoding=encoding or metadata.file_encoding or "Windows-1252", decisions=tuple(decisions))


def _grid_with_schema(
    names: Sequence[str], rows: Iterable[Sequence[object]], schema: list[ColumnSchema], name: str
) -> Grid:
    return replace(_grid_from_values(chain([names], rows), name), schema=tuple(schema))


def _grid_from_values(rows: Iterable[Sequence[object]], name: str) -> Grid:
    """Build a grid from rows of typed values, as libraries give them."""
    is_number_type = {int, float, Decimal}.__contains__
    for_texts, for_masks = tee(rows)
    texts = (list(map(_cell_text, row)) for row in for_texts)
    number_masks = (list(map(is_number_type, map(type, row))) for row in for_masks)
    return build_grid(texts, name, number_masks)


def _cell_text(value: object) -> str:
    """Spell a typed value as a spreadsheet would write it to a CSV file."""
    if type(value) is float:
        return str(value).removesuffix(".0")
    if isinstance(value, timedelta) and value < timedelta(0):
        return f"-{-value}"
    return "" if value is None else str(value)

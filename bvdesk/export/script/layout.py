"""How a script opens the table's file, and finds its rows and columns in it."""

import codecs
import csv
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bvdesk.core.windows_paths import openable_path
from bvdesk.diagnosis.table import Table
from bvdesk.export.script.parts.files import find_separator
from bvdesk.tables.cells import CellKind, cell_kind
from bvdesk.tables.decisions import DecisionKind
from bvdesk.tables.formats import SEPARATORS
from bvdesk.tables.reading import ParsedTable

CHUNK_CELLS = 250_000  # beyond which pandas may guess a column's type afresh for each chunk of the file
_RUNS = {"space": {"sep": r"\s+"}, "tabs": {"sep": r"\t+", "engine": "python"}}
_WORKBOOK_PACKAGES = {".xlsx": "openpyxl", ".xlsm": "openpyxl", ".xlsb": "pyxlsb", ".xls": "xlrd", ".ods": "odfpy"}
_AS_TEXT = {"dtype": str, "keep_default_na": False}
_AS_STORED = {"dtype": object, "keep_default_na": False, "na_values": [""]}
_MERGED_CELLS = (
    "In a column that also has blanks, this script reads a merged cell only in the first row that it covers."
)
_CSV_ADVICE = "Give this script the table as a CSV file with one header row, and the names that the script uses."

# For the formats with a schema: the function of pandas, its options, and the package that it needs.
_SCHEMA_READERS: dict[str, tuple[str, dict[str, Any], str]] = {
    ".parquet": ("read_parquet", {}, "pyarrow"),
    ".feather": ("read_feather", {}, "pyarrow"),
    ".sav": ("read_spss", {"convert_categoricals": False}, "pyreadstat"),
    ".zsav": ("read_spss", {"convert_categoricals": False}, "pyreadstat"),
    ".dta": ("read_stata", {"convert_categoricals": False}, ""),
}

# What pandas does not do as bvdesk did.
_SHORTFALLS = {
    DecisionKind.STRAY_QUOTES: "The file has stray quotation marks, so this script reads all quotation marks as text.",
    DecisionKind.ARCHIVE_MEMBER: "pandas reads a zip file only if it holds nothing but the table. Otherwise, unpack it.",
}


@dataclass(frozen=True)
class Layout:
    """The call of pandas that reads a file, and how the columns then get their names."""

    function: str = "read_csv"
    options: Mapping[str, Any] = field(default_factory=dict)  # `sep` may be `find_separator`, which is to be called
    names: Mapping[str, str] = field(default_factory=dict)  # the file's own, by bvdesk's name, where the two differ
    positions: Mapping[str, int] = field(default_factory=dict)  # of a sheet's filled columns, if no row names them
    dropped_rows: tuple[int, ...] = ()  # of such a sheet, counted from 0
    filled_down: tuple[str, ...] = ()  # columns whose only blanks, for pandas, are the lower parts of merged cells
    is_plain: bool = False  # whether pandas finds the names and the types by itself
    notes: tuple[str, ...] = ()


def find_layout(table: Table, parsed: ParsedTable, used: Collection[str], are_cells_plain: bool) -> Layout:
    """Work out the layout of a file that bvdesk has just read. `used` names the columns that the script needs."""
    assert table.file
    if parsed.grid.schema:
        return _layout_with_schema(table.file)
    notes = tuple(_SHORTFALLS[decision.kind] for decision in parsed.decisions if decision.kind in _SHORTFALLS)
    names = _names_in_header(parsed, used)
    skipped = _skipped_rows(parsed, keeps_header=names is not None)
    columns = {heading.name: heading.column for heading in parsed.body.headings if heading.name in used}
    if parsed.grid.sheets:
        return _sheet_layout(table.file, parsed, columns, names, skipped, notes)

    options = _text_options(parsed.grid.separator, _stated_encoding(table, parsed.grid.encoding))
    if any(decision.kind is DecisionKind.STRAY_QUOTES for decision in parsed.decisions):
        options["quoting"] = csv.QUOTE_NONE
    options |= _skipping(skipped)
    if names is None:
        options |= {"header": None, "usecols": list(columns.values()), "names": list(columns)}
    elif parsed.grid.field_counts[parsed.body.rows].max() > parsed.grid.field_counts[_header_index(parsed)]:
        options["index_col"] = False  # rows that end in a separator would otherwise get an index
    is_tidy = _is_tidy_text(table.file, parsed)
    if not is_tidy and parsed.grid.separator in ("comma", "semicolon", "bar"):
        options["skipinitialspace"] = True
    if not (is_tidy and are_cells_plain):
        options |= _AS_TEXT
    elif parsed.grid.cells.size > CHUNK_CELLS:
        options["low_memory"] = False
    return Layout(options=options, names=names or {}, is_plain=is_tidy and are_cells_plain, notes=notes)


def layout_without_file(are_cells_plain: bool) -> Layout:
    """Return the layout of the CSV file to which the user is to write data that were given in Python."""
    return Layout(is_plain=are_cells_plain, notes=(f"The data were given in Python. {_CSV_ADVICE}",))


def guess_layout(table: Table) -> Layout:
    """Guess the layout of a file that is not at hand, from the table's settings and what bvdesk noted of it."""
    assert table.file
    decisions = {decision.kind: decision for decision in table.frame.decisions}
    header = decisions.get(DecisionKind.HEADER)
    strays = (DecisionKind.TOTALS, DecisionKind.REMARKS, DecisionKind.REPEATED_HEADERS)
    row_numbers = {*table.skip_rows, *(row for kind in strays if kind in decisions for row in decisions[kind].rows)}
    if header:
        row_numbers |= {*range(1, header.rows[0]), *header.rows[1:]}
    skipping = _skipping(sorted(row - 1 for row in row_numbers))
    note = (
        "bvdesk could not check this script against the table's file, which was not at hand or may be someone else's. "
        "Check how read_table() finds the columns, and how it reads dates, numbers such as 1,234, and yes beside y."
    )
    notes = (note, _CSV_ADVICE) if DecisionKind.NO_HEADER in decisions or (header and header.count > 1) else (note,)

    suffix = table.file.suffix.lower()
    if suffix in _SCHEMA_READERS or suffix == ".arff":
        return _layout_with_schema(table.file)
    if suffix in _WORKBOOK_PACKAGES:
        sheet = decisions[DecisionKind.SHEET].value if DecisionKind.SHEET in decisions else 0
        options = {"sheet_name": sheet, **skipping, **_AS_STORED}
        return Layout("read_excel", options, notes=(*notes, *_package_notes(_WORKBOOK_PACKAGES[suffix])))
    is_packed = suffix in (".gz", ".bz2", ".xz", ".zip")
    separator = "comma" if is_packed and table.separator == "auto" else table.separator
    return Layout(options=_text_options(separator, _stated_encoding(table)) | skipping | _AS_TEXT, notes=notes)


def _layout_with_schema(file: Path) -> Layout:
    if file.suffix.lower() not in _SCHEMA_READERS:
        return Layout(options=_AS_TEXT, notes=(f"pandas cannot read the format of the table's file. {_CSV_ADVICE}",))
    function, options, package = _SCHEMA_READERS[file.suffix.lower()]
    return Layout(function, options, notes=_package_notes(package))


def _sheet_layout(
    file: Path,
    parsed: ParsedTable,
    columns: Mapping[str, int],
    names: Mapping[str, str] | None,
    skipped: list[int],
    notes: tuple[str, ...],
) -> Layout:
    notes += _package_notes(_WORKBOOK_PACKAGES.get(file.suffix.lower(), "openpyxl"))
    filled_down: tuple[str, ...] = ()
    if any(decision.kind is DecisionKind.MERGED_CELLS for decision in parsed.decisions):
        filled_down = tuple(name for name in columns if all(parsed.texts(parsed.body.names.index(name))))
        if len(filled_down) < len(columns):
            notes += (_MERGED_CELLS,)
    options = {"sheet_name": parsed.grid.sheet, **_AS_STORED}
    if names is not None:
        return Layout("read_excel", options | _skipping(skipped), names, filled_down=filled_down, notes=notes)
    n_filled_before = (parsed.grid.cells != "").any(axis=0).cumsum() - 1  # readers differ on a sheet's empty columns
    positions = {name: int(n_filled_before[column]) for name, column in columns.items()}
    return Layout("read_excel", options | {"header": None}, {}, positions, tuple(skipped), filled_down, notes=notes)


def _package_notes(package: str) -> tuple[str, ...]:
    return (f"To read this kind of file, pandas needs the package {package}.",) if package else ()


def _stated_encoding(table: Table, detected: str = "") -> str:
    """Return the encoding that pandas must be told of. It is "" for UTF-8, and for text that is all ASCII."""
    if table.encoding != "auto":
        return table.encoding
    if detected.lower().startswith(("utf-16", "utf-32")):
        return detected
    return next((decision.value for decision in table.frame.decisions if decision.kind is DecisionKind.ENCODING), "")


def _text_options(separator: str, encoding: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if separator == "auto":
        options["sep"] = find_separator
    elif separator != "comma":
        options |= _RUNS.get(separator, {"sep": SEPARATORS[separator]})
    if encoding:
        options["encoding"] = encoding
    return options


def _skipping(rows: list[int]) -> dict[str, Any]:
    if not rows:
        return {}
    return {"skiprows": len(rows) if rows == list(range(len(rows))) else rows}


def _header_index(parsed: ParsedTable) -> int:
    return int(np.searchsorted(parsed.grid.row_numbers, parsed.body.header_rows[0]))


def _names_in_header(parsed: ParsedTable, used: Collection[str]) -> dict[str, str] | None:
    """Return the file's own spelling of the used columns' names, or None unless its first header row has them all."""
    if not parsed.body.header_rows:
        return None
    header = parsed.grid.cells[_header_index(parsed)].tolist()
    names = {heading.name: header[heading.column] for heading in parsed.body.headings if heading.name in used}
    for name, cell in names.items():
        may_be_typed = bool(parsed.grid.sheets) and cell_kind(cell) in (CellKind.DATE, CellKind.DURATION)
        if " ".join(cell.split()) != name or may_be_typed:
            return None
    return {name: cell for name, cell in names.items() if cell != name}


def _skipped_rows(parsed: ParsedTable, keeps_header: bool) -> list[int]:
    """List the rows that are not data, counted from 0. Empty ones below the header have no target, and drop out anyway."""
    kept = np.concatenate([parsed.body.header_rows[:1] if keeps_header else [], parsed.row_numbers]).astype(int)
    candidates = np.union1d(np.arange(1, kept[0]), parsed.grid.row_numbers)
    return (np.setdiff1d(candidates, kept) - 1).tolist()


def _is_tidy_text(file: Path, parsed: ParsedTable) -> bool:
    """Tell whether the file has its cells just as bvdesk saw them: not packed, and with no blanks around them."""
    grid = parsed.grid
    if grid.separator == "tabs":
        return False
    encoding = "utf-8-sig" if codecs.lookup(grid.encoding).name == "utf-8" else grid.encoding
    try:
        with openable_path(file).open(encoding=encoding, newline="") as text:
            is_spaced = grid.separator == "space"
            lines = map(str.split, text) if is_spaced else csv.reader(text, delimiter=SEPARATORS[grid.separator])
            rows = filter(any, lines)
            width = grid.cells.shape[1]
            return all(row[:width] == cells[: len(row)].tolist() for row, cells in zip(rows, grid.cells, strict=True))
    except (OSError, ValueError, csv.Error):
        return False

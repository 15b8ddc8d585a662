"""The options for reading a table, as its preview offers them: their choices, and how one change resets others."""

from collections.abc import Mapping
from typing import Any

from bvdesk.controllers.table_preview import TablePreview
from bvdesk.tables.decisions import DecisionKind
from bvdesk.tables.options import ENCODINGS

SEPARATORS = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "tabs": "Runs of tabs",
    "bar": "Bar",
    "space": "Blanks",
}
QUOTES = {"multiline": "May span lines", "line": "End with their line"}
DECIMALS = {"point": "Point: 1.5", "comma": "Comma: 1,5"}
_OPTIONS_THAT_CHANGE_ROWS = ("sheet", "separator", "quotes")
_OPTIONS_THAT_CHANGE_COLUMNS = (*_OPTIONS_THAT_CHANGE_ROWS, "encoding", "header_row", "header_rows")


def change_option(options: Mapping[str, Any], name: str, value: object) -> dict[str, Any]:
    """Return a table's options with one changed, and with those reset that may now name other rows or columns."""
    changed = {**options, name: value}
    if name in _OPTIONS_THAT_CHANGE_COLUMNS:
        changed |= {"target": "", "group": None, "time": None, "types": ()}
    if name in _OPTIONS_THAT_CHANGE_ROWS:
        changed |= {"header_row": None, "header_rows": None, "skip_rows": (), "keep_rows": ()}
    return changed


def list_columns(preview: TablePreview) -> dict[str, str]:
    """List the table's columns as the choices of a dropdown."""
    return {name: name for name in preview.reading.body.names} if preview.reading else {}


def list_choices(preview: TablePreview) -> dict[str, Mapping[Any, str]]:
    """Map each option that has a dropdown to its choices, and those to their titles."""
    grid = preview.reading.grid if preview.reading else None
    columns = list_columns(preview)
    detected_group = preview.detected_column(DecisionKind.SUBJECTS, "group")
    detected_time = preview.detected_column(DecisionKind.TIME_ORDER, "time")
    detected_separator = grid.separator if grid and preview.table.separator == "auto" else ""
    return {
        "target": columns,
        "group": {None: _automatic_title(detected_group), "": "None"} | columns,
        "time": {None: _automatic_title(detected_time), "": "None"} | columns,
        "sheet": {name: name for name in grid.sheets} if grid else {"": "Automatic"},
        "separator": {"auto": _automatic_title(detected_separator)} | SEPARATORS,
        "quotes": {"auto": "Automatic"} | QUOTES,
        "decimal": {"auto": "Automatic"} | DECIMALS,
        "encoding": {"auto": "Automatic"} | {name: f"{script} ({name})" for name, script in ENCODINGS.items()},
    }


def has_option(preview: TablePreview, name: str) -> bool:
    """Return whether an option applies to the file's format, as far as that is known."""
    grid = preview.reading.grid if preview.reading else None
    if name == "sheet":
        return bool(grid.sheets if grid else preview.table.sheet)
    if grid and name in ("separator", "quotes"):
        return bool(grid.separator)
    if grid and name == "encoding":
        return bool(grid.encoding)
    return True


def current_choice(preview: TablePreview, name: str) -> object:
    """Return an option's value. For the sheet, that is the one which was read."""
    if name == "sheet" and preview.reading:
        return preview.reading.grid.sheet
    return getattr(preview.table, name)


def parse_missing_marks(text: str) -> tuple[str, ...] | None:
    """Read marks that are separated by semicolons. A blank text gives None, which stands for the default marks."""
    if not text.strip():
        return None
    return tuple(mark.strip() for mark in text.split(";") if mark.strip())


def format_missing_marks(marks: tuple[str, ...] | None) -> str:
    if marks is None:
        return ""
    return "; ".join(marks) or ";"


def split_row_numbers(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").replace(";", " ").split())


def _automatic_title(detected: str) -> str:
    return f"Automatic ({detected})" if detected else "Automatic"

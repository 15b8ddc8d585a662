"""The choices by which a user overrules the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

ColumnType = Literal["number", "category", "text", "ignore"]
"""The type "text" is categories exactly as written: no spellings are merged, and only an empty cell is missing."""

Separator = Literal["auto", "comma", "semicolon", "tab", "tabs", "bar", "space"]
Quotes = Literal["auto", "multiline", "line"]
Decimal = Literal["auto", "point", "comma"]


@dataclass(frozen=True)
class GridOptions:
    """How a file becomes cells."""

    sheet: str = ""
    encoding: str = "auto"
    separator: Separator = "auto"
    quotes: Quotes = "auto"  # whether a quoted cell may run over several lines


@dataclass(frozen=True)
class ReadingOptions:
    """Rows are numbered as a spreadsheet shows them, from 1. None leaves a choice to the reader."""

    grid: GridOptions = field(default_factory=GridOptions)
    header_row: int | None = None  # 0 for no header
    header_rows: int | None = None  # how many rows the header takes
    skip_rows: tuple[int, ...] = ()
    keep_rows: tuple[int, ...] = ()  # data, however much they look like totals or remarks
    decimal: Decimal = "auto"
    missing: tuple[str, ...] | None = None  # what marks a missing value, beside an empty cell
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    target: str = ""  # its name helps to find the sheet and the header

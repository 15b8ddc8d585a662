"""The choices by which a user overrules the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

ColumnType = Literal["number", "category", "text", "ignore"]
"""The type "text" is categories exactly as written: no spellings are merged, and only an empty cell is missing."""

Separator = Literal["auto", "comma", "semicolon", "tab", "tabs", "bar", "space"]
Quotes = Literal["auto", "multiline", "line"]
Decimal = Literal["auto", "point", "comma"]

ENCODINGS = {
    "utf-8": "Unicode", "utf-16": "Unicode", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "cp850": "DOS", "mac_roman": "Mac", "cp932": "Japanese", "cp949": "Korean",
    "gb18030": "Simplified Chinese", "big5": "Traditional Chinese",
}  # fmt: skip
"""Those that are offered. Any other that Python knows may be given too."""


@dataclass(frozen=True)
class GridOptions:
    """How a file becomes cells."""

    sheet: str = ""
    encoding: str = "auto"
    separator: Separator = "auto"
    quotes: Quotes = "auto"  # whether a quoted cell may run over several lines

    @property
    def encoding_advice(self) -> str:
        """The usual encodings are listed only until one has been tried."""
        if self.encoding != "auto":
            return f"If the file is not in {self.encoding}, change the encoding option, or save the file as UTF-8."
        others = (f"{name} ({script})" for name, script in ENCODINGS.items() if script not in ("Unicode", "Western"))
        return f"If the file is in another encoding, name it with the encoding option: {', '.join(others)}."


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

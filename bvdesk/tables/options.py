"""The choices by which a user overrules the reader."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, field_serializer, field_validator

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, listed, shown

ColumnType = Literal["number", "category", "text", "ignore"]
"""The type "text" is categories exactly as written: no spellings are merged, and only an empty cell is missing."""

TYPES = get_args(ColumnType)
ENCODINGS = {
    "utf-8": "Unicode", "utf-16": "Unicode", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "cp850": "DOS", "mac_roman": "Mac", "cp932": "Japanese", "cp949": "Korean",
    "gb18030": "Simplified Chinese", "big5": "Traditional Chinese",
}  # fmt: skip
"""Those that are offered. Any other that Python knows may be given too."""


class ReadingOptions(Settings):
    """How a file is read. Rows are numbered as a spreadsheet shows them, from 1. None leaves a choice to the reader."""

    file: Path | None = None
    target: str = ""
    group: str | None = None  # None looks for repeated subjects, and "" does not
    time: str | None = None  # likewise, for an order in time
    sheet: str = ""
    header_row: int | None = Field(None, ge=0, le=2_000_000)  # 0 for no header
    header_rows: int | None = Field(None, ge=1, le=20)  # how many rows the header takes
    skip_rows: tuple[int, ...] = ()
    keep_rows: tuple[int, ...] = ()  # data, however much they look like totals or remarks
    separator: Literal["auto", "comma", "semicolon", "tab", "tabs", "bar", "space"] = "auto"
    quotes: Literal["auto", "multiline", "line"] = "auto"  # whether a quoted cell may run over several lines
    decimal: Literal["auto", "point", "comma"] = "auto"
    missing: tuple[str, ...] | None = None  # what marks a missing value, beside an empty cell
    encoding: str = "auto"
    types: tuple[tuple[str, ColumnType], ...] = ()

    @field_validator("types", mode="before")
    @classmethod
    def _pairs(cls, given: Any) -> Any:
        pairs = given if isinstance(given, tuple) else tuple(given.items()) if isinstance(given, Mapping) else None
        if pairs is None or any(str(kind).lower() not in TYPES for _, kind in pairs):
            raise SettingError("types", f"must map columns to one of {listed(TYPES)}, not {shown(given)}.")
        return tuple((name, kind.lower()) for name, kind in pairs)

    @field_validator("missing", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        """A marker may be written as a number: missing = [-999, "n.d."]."""
        return tuple(map(str, given)) if isinstance(given, list | tuple) else given

    @field_serializer("types")
    def _by_name(self, types: tuple[tuple[str, ColumnType], ...]) -> dict[str, ColumnType]:
        return dict(types)

    @property
    def encoding_advice(self) -> str:
        """The usual encodings are listed only until one has been tried."""
        if self.encoding != "auto":
            return f"If the file is not in {self.encoding}, change the encoding option, or save the file as UTF-8."
        others = (f"{name} ({script})" for name, script in ENCODINGS.items() if script not in ("Unicode", "Western"))
        return f"If the file is in another encoding, name it with the encoding option: {', '.join(others)}."

"""The options by which a user overrules the reader, and the error that suggests them when a table is refused."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, field_serializer, field_validator

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_names, format_value
from bvdesk.core.settings import Settings

ColumnType = Literal["number", "category", "text", "ignore"]
"""The type "text" is categories exactly as written: no spellings are merged, and only an empty cell is missing."""

Interface = Literal["study", "command", "window"]
"""Where a message is read. Each has its own way to set an option."""

TYPE_LABELS = {"number": "Number", "category": "Category", "text": "Text as written", "ignore": "Left out"}
MAX_LISTED_CAUSES = 10
ENCODINGS = {
    "utf-8": "Unicode", "utf-16": "Unicode", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "cp850": "DOS", "mac_roman": "Mac", "cp932": "Japanese", "cp949": "Korean",
    "gb18030": "Simplified Chinese", "big5": "Traditional Chinese",
}  # fmt: skip
"""The encodings that are offered. Any other that Python knows may be given too."""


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
    missing: tuple[str, ...] | None = None  # what marks a missing value, besides an empty cell
    encoding: str = "auto"
    types: tuple[tuple[str, ColumnType], ...] = ()

    @field_validator("types", mode="before")
    @classmethod
    def _parse_types(cls, raw: Any) -> Any:
        pairs = tuple(raw.items()) if isinstance(raw, Mapping) else raw
        allowed = get_args(ColumnType)
        if not isinstance(pairs, tuple) or any(str(kind).lower() not in allowed for _, kind in pairs):
            raise SettingError("types", f"must map columns to one of {format_names(allowed)}, not {format_value(raw)}.")
        return tuple((name, kind.lower()) for name, kind in pairs)

    @field_validator("missing", mode="before")
    @classmethod
    def _parse_missing(cls, raw: Any) -> Any:
        """Accept a marker that is given as a number: missing = [-999, "n.d."]."""
        return tuple(map(str, raw)) if isinstance(raw, list | tuple) else raw

    @field_serializer("types")
    def _serialise_types(self, types: tuple[tuple[str, ColumnType], ...]) -> dict[str, ColumnType]:
        return dict(types)

    @property
    def encoding_advice(self) -> str:
        """What to do about garbled text. It lists the encodings only until the user has tried one."""
        if self.encoding != "auto":
            return f"If the file is not in {self.encoding}, change the encoding option, or save the file as UTF-8."
        others = (f"{name} ({script})" for name, script in ENCODINGS.items() if script not in ("Unicode", "Western"))
        return f"If the file is in another encoding, name it with the encoding option: {', '.join(others)}."


@dataclass(frozen=True)
class Workaround:
    """Options that get past a `TableError`. They add to those that the table already has."""

    purposes: tuple[str, ...]  # each completes "To ...", such as "leave it out"
    types: tuple[tuple[str, ColumnType], ...] = ()  # columns, each with its type
    skip_rows: tuple[int, ...] = ()
    decimal: str = ""

    @classmethod
    def set_type(cls, column: str, column_type: ColumnType, purpose: str) -> "Workaround":
        return cls((purpose,), types=((column, column_type),))

    @classmethod
    def combine(cls, workarounds: Sequence["Workaround"]) -> "Workaround":
        """Make one workaround that does all that these do."""
        return cls(
            purposes=tuple(dict.fromkeys(purpose for part in workarounds for purpose in part.purposes)),
            types=tuple(dict(pair for part in workarounds for pair in part.types).items()),
            skip_rows=tuple(row for part in workarounds for row in part.skip_rows),
            decimal=max(part.decimal for part in workarounds),
        )

    def apply(self, options: ReadingOptions) -> ReadingOptions:
        changes = {
            "types": dict(options.types + self.types),
            "skip_rows": options.skip_rows + self.skip_rows,
            "decimal": self.decimal or options.decimal,
        }
        return options.parse(dict(options) | changes)

    def describe(self, interface: Interface) -> str:
        """Say in a sentence what to do in this interface."""
        list_steps = {"study": self._study_steps, "command": self._command_steps, "window": self._window_steps}
        return f"To {' and '.join(self.purposes)}, {' and '.join(list_steps[interface]())}."

    def _study_steps(self) -> Iterator[str]:
        if self.skip_rows:
            yield f"add {', '.join(map(str, self.skip_rows))} to skip_rows"
        if self.decimal:
            yield f'set decimal = "{self.decimal}"'
        if self.types:
            pairs = [f'{json.dumps(column, ensure_ascii=False)} = "{kind}"' for column, kind in self.types]
            yield f"set types = {{ {', '.join(pairs)} }}"

    def _command_steps(self) -> Iterator[str]:
        arguments = [f"--skip-row {row}" for row in self.skip_rows]
        if self.decimal:
            arguments.append(f"--decimal {self.decimal}")
        arguments += ["--type " + shlex.quote(f"{column}={kind}") for column, kind in self.types]
        yield f"add {' '.join(arguments)}"

    def _window_steps(self) -> Iterator[str]:
        if self.skip_rows:
            yield f"add {', '.join(map(str, self.skip_rows))} to Leave out rows"
        if self.decimal:
            yield f"set Decimal mark to {self.decimal}"
        for column_type, label in TYPE_LABELS.items():
            if columns := [column for column, kind in self.types if kind == column_type]:
                what = "the type of each" if len(columns) > 1 else "the type"
                yield f"click {format_names(columns)} and set {what} to {label}"


class TableError(InputError):
    """A table cannot be read as it is. Each workaround is an alternative way to read it."""

    def __init__(self, cause: str, *workarounds: Workaround) -> None:
        super().__init__(cause, *workarounds)
        self.cause = cause
        self.workarounds = workarounds

    @classmethod
    def combine(cls, errors: Sequence["TableError"]) -> "TableError":
        """Make one error for several columns. Its workarounds are all the first alternatives together, and all the last."""
        cause = " ".join(error.cause for error in errors[:MAX_LISTED_CAUSES])
        if len(errors) > MAX_LISTED_CAUSES:
            cause += f" So it is in {len(errors) - MAX_LISTED_CAUSES:,} more columns."
        first = Workaround.combine([error.workarounds[0] for error in errors])
        last = Workaround.combine([error.workarounds[-1] for error in errors])
        return cls(cause, first) if first == last else cls(cause, first, last)

    def message_for(self, interface: Interface) -> str:
        return " ".join([self.cause, *(workaround.describe(interface) for workaround in self.workarounds)])

    def __str__(self) -> str:
        return self.message_for("study")

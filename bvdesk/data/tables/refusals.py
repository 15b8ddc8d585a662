"""Refusing a table, with a remedy in the words of the place where the refusal is read."""

import json
import shlex
from dataclasses import dataclass
from typing import Literal

from bvdesk.core.errors import InputError
from bvdesk.core.settings import shown

Place = Literal["study", "command", "window"]

FIELD_LABELS = {
    "target": "Target",
    "group": "Group",
    "time": "Time",
    "sheet": "Sheet",
    "header_row": "Header row",
    "header_rows": "Rows in header",
    "skip_rows": "Leave out rows",
    "keep_rows": "Keep rows",
    "missing": "Missing values",
    "separator": "Separator",
    "quotes": "Quoted cells",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
}
"""What the window's preview calls each setting."""

TYPE_LABELS = {"number": "Number", "category": "Category", "text": "Text as written", "ignore": "Left out"}


@dataclass(frozen=True)
class Remedy:
    """A setting that gets past a refusal."""

    purpose: str  # completes "To ...", such as "leave it out"
    setting: str  # its key in a study
    value: str | int
    column: str = ""  # for "types"

    def worded(self, place: Place) -> str:
        step = {"study": self._in_a_study, "command": self._as_an_option, "window": self._in_the_window}[place]
        return f"To {self.purpose}, {step()}."

    def _in_a_study(self) -> str:
        value = json.dumps(self.value, ensure_ascii=False)
        if self.setting == "types":
            return f"set types = {{ {json.dumps(self.column, ensure_ascii=False)} = {value} }}"
        return f"add {value} to {self.setting}" if self.setting == "skip_rows" else f"set {self.setting} = {value}"

    def _as_an_option(self) -> str:
        if self.setting == "types":
            return "add --type " + shlex.quote(f"{self.column}={self.value}")
        option = "skip-row" if self.setting == "skip_rows" else self.setting.replace("_", "-")
        return f"add --{option} {shlex.quote(str(self.value))}"

    def _in_the_window(self) -> str:
        if self.setting == "types":
            return f"click the column {shown(self.column)} and set its type to {TYPE_LABELS[str(self.value)]}"
        label = FIELD_LABELS[self.setting]
        return f"add {self.value} to {label}" if self.setting == "skip_rows" else f"set {label} to {self.value}"


class TableError(InputError):
    """As text, it words its remedies for a study file or a Python mapping."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def worded(self, place: Place) -> str:
        return " ".join([self.cause, *(remedy.worded(place) for remedy in self.remedies)])

    def __str__(self) -> str:
        return self.worded("study")

"""Refusing a table, with remedies in the words of the place where the refusal is read."""

import json
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bvdesk.core.errors import InputError
from bvdesk.core.settings import listed

MOST_CAUSES = 10  # that are spelled out
Place = Literal["study", "command", "window"]

FIELD_LABELS = {
    "target": "Target", "group": "Group", "time": "Time", "sheet": "Sheet", "header_row": "Header row",
    "header_rows": "Rows in header", "skip_rows": "Leave out rows", "keep_rows": "Keep rows",
    "missing": "Missing values", "separator": "Separator", "quotes": "Quoted cells", "decimal": "Decimal mark",
    "encoding": "Encoding",
}  # fmt: skip
"""What the window's preview calls each setting."""

TYPE_LABELS = {"number": "Number", "category": "Category", "text": "Text as written", "ignore": "Left out"}


@dataclass(frozen=True)
class Remedy:
    """Settings that get past a refusal. They add to those that the table has."""

    purposes: tuple[str, ...]  # each completes "To ...", such as "leave it out"
    types: tuple[tuple[str, str], ...] = ()  # columns, each with its type
    skip_rows: tuple[int, ...] = ()
    decimal: str = ""

    @classmethod
    def retyping(cls, column: str, chosen: str, purpose: str) -> "Remedy":
        return cls((purpose,), types=((column, chosen),))

    @classmethod
    def combining(cls, remedies: Sequence["Remedy"]) -> "Remedy":
        return cls(
            purposes=tuple(dict.fromkeys(purpose for each in remedies for purpose in each.purposes)),
            types=tuple(dict(pair for each in remedies for pair in each.types).items()),
            skip_rows=tuple(row for each in remedies for row in each.skip_rows),
            decimal=max(each.decimal for each in remedies),
        )

    def applied_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {
            "types": dict(settings["types"]) | dict(self.types),
            "skip_rows": (*settings["skip_rows"], *self.skip_rows),
            "decimal": self.decimal or settings["decimal"],
        }

    def worded(self, place: Place) -> str:
        rows = ", ".join(map(str, self.skip_rows))
        if place == "command":
            options = [word for row in self.skip_rows for word in ("--skip-row", str(row))]
            options += ["--decimal", self.decimal] if self.decimal else []
            options += [word for column, chosen in self.types for word in ("--type", f"{column}={chosen}")]
            steps = [f"add {shlex.join(options)}"]
        elif place == "study":
            types = ", ".join(f'{json.dumps(column, ensure_ascii=False)} = "{chosen}"' for column, chosen in self.types)
            steps = [rows and f"add {rows} to skip_rows", self.decimal and f'set decimal = "{self.decimal}"']
            steps.append(types and f"set types = {{ {types} }}")
        else:
            steps = [rows and f"add {rows} to Leave out rows", self.decimal and f"set Decimal mark to {self.decimal}"]
            for chosen, label in TYPE_LABELS.items():
                columns = listed(column for column, each in self.types if each == chosen)
                steps.append(columns and f"click the column {columns} and set its type to {label}")
        return f"To {' and '.join(self.purposes)}, {' and '.join(filter(None, steps))}."


class TableError(InputError):
    """Each remedy is an alternative. As text, it words them for a study file or a Python mapping."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    @classmethod
    def combining(cls, refusals: Iterable["TableError"]) -> "TableError":
        """One refusal for several columns. Its remedies are all the first alternatives together, and all the last."""
        causes, remedies = zip(*((each.cause, each.remedies) for each in refusals), strict=True)
        together = (Remedy.combining([alternatives[end] for alternatives in remedies]) for end in (0, -1))
        more = f" So it is in {len(causes) - MOST_CAUSES:,} more columns." if len(causes) > MOST_CAUSES else ""
        return cls(" ".join(causes[:MOST_CAUSES]) + more, *dict.fromkeys(together))

    def worded(self, place: Place) -> str:
        return " ".join([self.cause, *(remedy.worded(place) for remedy in self.remedies)])

    def __str__(self) -> str:
        return self.worded("study")

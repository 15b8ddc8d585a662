"""Refusing a table, with remedies in the words of the place where the refusal is read."""

import json
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from bvdesk.core.errors import InputError
from bvdesk.core.settings import listed
from bvdesk.tables.options import ColumnType, ReadingOptions

Place = Literal["study", "command", "window"]
MOST_CAUSES = 10  # that are spelled out
TYPE_LABELS = {"number": "Number", "category": "Category", "text": "Text as written", "ignore": "Left out"}


@dataclass(frozen=True)
class Remedy:
    """Settings that get past a refusal. They add to those that the table has."""

    purposes: tuple[str, ...]  # each completes "To ...", such as "leave it out"
    types: tuple[tuple[str, ColumnType], ...] = ()  # columns, each with its type
    skip_rows: tuple[int, ...] = ()
    decimal: str = ""

    @classmethod
    def retyping(cls, column: str, chosen: ColumnType, purpose: str) -> "Remedy":
        return cls((purpose,), types=((column, chosen),))

    @classmethod
    def combining(cls, remedies: Sequence["Remedy"]) -> "Remedy":
        return cls(
            purposes=tuple(dict.fromkeys(purpose for each in remedies for purpose in each.purposes)),
            types=tuple(dict(pair for each in remedies for pair in each.types).items()),
            skip_rows=tuple(row for each in remedies for row in each.skip_rows),
            decimal=max(each.decimal for each in remedies),
        )

    def changes_to(self, options: ReadingOptions) -> dict[str, object]:
        types, skip_rows = dict(options.types + self.types), options.skip_rows + self.skip_rows
        return {"types": types, "skip_rows": skip_rows, "decimal": self.decimal or options.decimal}

    def worded(self, place: Place) -> str:
        steps = {"study": self._in_a_study, "command": self._as_options, "window": self._in_the_window}[place]()
        return f"To {' and '.join(self.purposes)}, {' and '.join(steps)}."

    def _in_a_study(self) -> Iterator[str]:
        if self.skip_rows:
            yield f"add {', '.join(map(str, self.skip_rows))} to skip_rows"
        if self.decimal:
            yield f'set decimal = "{self.decimal}"'
        if pairs := [f'{json.dumps(column, ensure_ascii=False)} = "{chosen}"' for column, chosen in self.types]:
            yield f"set types = {{ {', '.join(pairs)} }}"

    def _as_options(self) -> Iterator[str]:
        options = [f"--skip-row {row}" for row in self.skip_rows]
        options += [f"--decimal {self.decimal}"] if self.decimal else []
        options += ["--type " + shlex.quote(f"{column}={chosen}") for column, chosen in self.types]
        yield f"add {' '.join(options)}"

    def _in_the_window(self) -> Iterator[str]:
        if self.skip_rows:
            yield f"add {', '.join(map(str, self.skip_rows))} to Leave out rows"
        if self.decimal:
            yield f"set Decimal mark to {self.decimal}"
        for chosen, label in TYPE_LABELS.items():
            if columns := [column for column, each in self.types if each == chosen]:
                yield f"click {listed(columns)} and set the type{' of each' if columns[1:] else ''} to {label}"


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

"""A column, before and after it is typed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.cells import is_missing
from bvdesk.tables.decisions import Decided, Decision, Omission, about_rows
from bvdesk.tables.numbers import number
from bvdesk.tables.refusals import TableError

SAMPLED = 300


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Its cells as text, and what the table as a whole says about reading them."""

    name: str
    texts: list[str]
    row_numbers: Array
    stored_numbers: Array | None = None  # where the file holds a number, which no decimal mark applies to
    mark: str = "."  # the table's decimal mark; empty if it is unknown
    mark_is_chosen: bool = False  # or else a column may show its own
    missing: frozenset[str] | None = None  # the markers that the user chose, in lower case
    unnamed: bool = False

    def is_missing(self, text: str) -> bool:
        if self.missing is None:
            return is_missing(text)
        return not text or text.lower() in self.missing or number(text, self.mark or ".") in self._missing_numbers

    @cached_property
    def _missing_numbers(self) -> set[float]:
        """The marker -999 also marks -999.0."""
        return {code for marker in self.missing or () if (code := number(marker, self.mark or ".")) is not None}

    @cached_property
    def sample(self) -> list[str]:
        """Some cells that are not missing, from the whole length."""
        spaced = self.texts[:: -(-len(self.texts) // SAMPLED)]
        present = [text for text in spaced if not self.is_missing(text)]
        return present or [text for text in dict.fromkeys(self.texts) if not self.is_missing(text)][:SAMPLED]

    def decision(self, kind: Decided, value: str = "") -> Decision:
        return Decision(kind, self.name, value)

    def places_of(self, texts: set[str]) -> Array:
        return np.flatnonzero([text in texts for text in self.texts] if texts else [])

    def decisions_at(self, kind: Decided, places: Array, value: str) -> list[Decision]:
        return about_rows(kind, self.row_numbers[places].tolist(), self.name, value)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Array  # numbers, or places in `labels`; NaN where missing
    labels: tuple[str, ...] = ()  # the categories; empty for numbers
    omission: Omission | None = None  # why it is not an input
    decisions: tuple[Decision, ...] = ()
    refusal: TableError | None = None  # why it cannot be used as it is

    @property
    def present(self) -> Array:
        return self.values[~np.isnan(self.values)]

    def noting(self, *decisions: Decision) -> "Column":
        return replace(self, decisions=(*self.decisions, *decisions))

    def omitted(self, omission: Omission) -> "Column":
        return replace(self, omission=omission)

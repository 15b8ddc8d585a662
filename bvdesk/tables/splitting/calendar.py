"""Recognising dates, and joining one that is given in parts: a year, a month, a day and so on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.decisions import Decision, DecisionKind, Omission

YEARS = 1800, 2100  # between which numbers without a telling name may be years
MIN_RANGE_SHARE = 0.9  # of its highest value, that an unnamed part must reach; nine regions are no months
_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, None)}


@dataclass(frozen=True)
class _Unit:
    """One part of a date: the words for it, its values, and the parts that may follow it."""

    words: str
    lowest: int
    highest: int
    finer: tuple[str, ...] = ()


_UNITS = {
    "year": _Unit("year|yr|yyyy", 0, 9999, ("month", "week", "day of the year", "quarter")),
    "quarter": _Unit("quarter|qtr", 1, 4),
    "month": _Unit("month|mnth|mon|mo", 0, 12, ("day",)),
    "week": _Unit("week|wk|weekofyear", 0, 53),
    "day of the year": _Unit("day|doy|yday|dayofyear", 1, 366, ("hour",)),
    "day": _Unit("day|dom|mday|dayofmonth", 1, 31, ("hour",)),
    "hour": _Unit("hour|hr", 0, 24, ("minute",)),
    "minute": _Unit("minute|min", 0, 59),
}


@dataclass(frozen=True, eq=False)
class DateParts:
    """The columns that give a date together, from the coarsest to the finest."""

    columns: tuple[Column, ...]  # as numbers
    has_year: bool
    is_named: bool  # otherwise only their values suggest a date

    def join(self) -> Column:
        """Make one column of whole numbers that rise with time, mostly by one from each period to the next."""
        times = np.zeros(len(self.columns[0].values))
        for part in self.columns:
            times = times * (np.ptp(part.present) + 1) + part.values - part.present.min()
        decisions = tuple(Decision(DecisionKind.DATE_PART, part.name) for part in self.columns)
        return Column(", ".join(part.name for part in self.columns), times, decisions=decisions)


def is_date(column: Column) -> bool:
    was_converted = any(decision.kind is DecisionKind.DATES_AS_DAYS for decision in column.decisions)
    return column.omission is Omission.DATE or was_converted


def may_be_years(column: Column) -> bool:
    if column.labels or not YEARS[0] <= column.values[0] <= YEARS[1]:  # most columns fail at once
        return False
    return bool(YEARS[0] <= column.present.min() and column.present.max() <= YEARS[1])


def read_months(column: Column) -> Array | None:
    """Return each row's month, from 1, if the column holds the names of months."""
    if not 0 < len(column.labels) <= len(_MONTHS):
        return None
    numbers = np.array([_MONTH_NUMBERS.get(label.lower().rstrip("."), np.nan) for label in column.labels])
    if np.isnan(numbers).any():
        return None
    return np.append(numbers, np.nan)[np.nan_to_num(column.values, nan=-1).astype(int)]


def find_date_parts(columns: Sequence[Column]) -> DateParts | None:
    """Find two or more parts of a date by their names, or else by their values, in the columns that follow a year."""
    for coarsest in ("year", "month", "day of the year"):
        parts = _follow_named_parts(columns, (coarsest,))
        if len(parts) > 1:
            return DateParts(parts, has_year=coarsest == "year", is_named=True)
    for index, column in enumerate(columns):
        if may_be_years(column):
            parts = _follow_adjacent_parts(columns[index:], ("year",))
            if len(parts) > 1:
                return DateParts(parts, has_year=True, is_named=False)
    return None


def _follow_named_parts(columns: Sequence[Column], units: tuple[str, ...]) -> tuple[Column, ...]:
    """Find a column that is named for one of the units, and then those for its finer parts."""
    for unit in map(_UNITS.__getitem__, units):
        for column in columns:
            if _has_word(column.name, unit.words) and (part := _read_part(column, unit)):
                others = [other for other in columns if other is not column]
                return part, *_follow_named_parts(others, unit.finer)
    return ()


def _follow_adjacent_parts(columns: Sequence[Column], units: tuple[str, ...]) -> tuple[Column, ...]:
    """Read the first column as one of the units, and those after it as its finer parts, if they run through their range."""
    for unit in map(_UNITS.__getitem__, units):
        part = _read_part(columns[0], unit) if columns else None
        if part and (unit is _UNITS["year"] or part.present.max() >= MIN_RANGE_SHARE * unit.highest):
            return part, *_follow_adjacent_parts(columns[1:], unit.finer)
    return ()


def _has_word(name: str, words: str) -> bool:
    """Find a word in a name such as "sale_year", "YrSold" or "Month", but not the day in "day_of_week"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).lower()
    joined = re.sub(r" of (the )?", "of", spaced)
    return bool(re.search(rf"\b({words})\b", joined))


def _read_part(column: Column, unit: _Unit) -> Column | None:
    months = read_months(column) if unit is _UNITS["month"] else None
    if column.labels and months is None:
        return None
    part = Column(column.name, column.values if months is None else months)
    values = part.present
    is_valid = len(values) and unit.lowest <= values.min() and values.max() <= unit.highest and not (values % 1).any()
    return part if is_valid else None

"""Which columns are left out: those that say nothing, or that only name the rows. A name alone never decides."""

import re

import numpy as np

from bvdesk.data.tables.column import Column
from bvdesk.data.tables.decisions import Decided, Decision, Omission
from bvdesk.samples import Array

FEW_IDS, MANY_IDS = 12, 200  # distinct values
LONG_ID = 100_000
SERIAL_DATES = 36_526, 51_136  # the years 2000 to 2039, as spreadsheets count days
ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|uuid|key)$|^id[\s_.-])|[a-z]I[dD]$")
_SERIAL_NAME = re.compile(r"(?i:\w[\s_.-]+(no|nr|num|number)\.?$|#$|^row.?names$|^unnamed: 0$)|[a-z](No|Nr|Number)$")
_ROW_NAME = re.compile(
    r"(index|idx|rows?|row[\s_.]?names?|no|nr|n°|№|num|number|nummer|serial|obs|observation|case|record|entry|sample|"
    r"subject|participant|respondent|patient|person|student|unnamed: \d+|__index_level_\d+__|\.\.\.1)\.?",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(r"^id|(id|nr|num|number)$", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
_DATE_NAME = re.compile(r"(^|[\s_.-])(date|datetime|timestamp|datum)($|[\s_.-])", re.IGNORECASE)


def judged(column: Column, unnamed: bool) -> Column:
    """The column as an input: as it is, left out, or as categories if its numbers are ids that repeat."""
    present = column.present
    distinct = np.unique(present)
    if len(distinct) < 2 and not column.refusal:
        gaps = len(column.values) - len(present)
        is_ticked = min(len(present), gaps) >= max(3, 0.1 * len(column.values))  # either an x or a blank, say
        return column if is_ticked else column.omitted(Omission.CONSTANT if len(distinct) else Omission.EMPTY)
    mostly_distinct = len(distinct) > max(8, len(present) / 2)
    is_whole = not column.labels and bool((distinct % 1 == 0).all())
    if ID_NAME.search(column.name) and (is_whole or column.labels):
        in_blocks = len(distinct) > FEW_IDS and np.count_nonzero(np.diff(present)) < len(distinct)  # as in a panel
        if mostly_distinct or in_blocks or len(distinct) > MANY_IDS:
            return column.omitted(Omission.ID)
        if is_whole and len(distinct) > FEW_IDS:
            return _ids_as_categories(column, distinct)
    if column.labels:
        return column.omitted(Omission.FREE_TEXT) if mostly_distinct else column
    if _is_numeric_date(column, distinct, is_whole):
        return column.omitted(Omission.DATE)
    if is_whole and len(distinct) > 8 and SERIAL_DATES[0] <= distinct[0] < distinct[-1] <= SERIAL_DATES[1]:
        column = column.noting(Decision(Decided.POSSIBLE_DATES, column.name))
    if is_whole and len(distinct) == len(present) > 9:
        return _judged_serial(column, distinct, unnamed)
    return column


def _judged_serial(column: Column, distinct: Array, unnamed: bool) -> Column:
    """Whole numbers, no two alike. The more they look like the rows' numbers, the less their name has to say."""
    steps, name = np.diff(column.present), column.name
    counts_up = bool((steps == 1).all())
    counts_rows = counts_up and distinct[0] in (0, 1)
    if counts_rows and (unnamed or _COUNTER_NAME.search(name)):
        return column.omitted(Omission.ROW_COUNTER)
    leads = unnamed and name == "column 1"
    is_in_order = bool((steps > 0).all() or (np.diff(distinct) == 1).all())
    if is_in_order and (leads or _ROW_NAME.fullmatch(name)):
        return column.omitted(Omission.ROW_COUNTER if counts_up else Omission.ID)
    if _SERIAL_NAME.search(name) or (leads and np.median(distinct) >= LONG_ID):
        return column.omitted(Omission.ID)
    return column.noting(Decision(Decided.COUNTER_KEPT, name)) if counts_rows else column


def _is_numeric_date(column: Column, distinct: Array, is_whole: bool) -> bool:
    """Such as 20240105; or, if its name says so, a spreadsheet's serial number or seconds since 1970."""
    if is_whole and len(distinct) > 8 and all(_COMPACT_DATE.fullmatch(f"{value:.0f}") for value in distinct):
        return True
    named = _DATE_NAME.search(column.name) if is_whole else _DATE_NAME.fullmatch(column.name)
    return bool(named and len(column.present) and np.median(column.present) > 10_000)


def _ids_as_categories(column: Column, distinct: Array) -> Column:
    places = np.where(np.isnan(column.values), np.nan, np.searchsorted(distinct, column.values))
    labels = tuple(f"{value:.0f}" for value in distinct)
    return Column(column.name, places, labels, decisions=(Decision(Decided.CODES, column.name, labels[0]),))

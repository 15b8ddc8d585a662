"""Noticing that the rows form a series in time, and holding out the future."""

import re
from dataclasses import replace

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import shown
from bvdesk.data.tables.column import Column, RawColumn
from bvdesk.data.tables.decisions import Decided, Omission
from bvdesk.data.tables.dependence import Evidence, ranks, roughness
from bvdesk.data.tables.frame import FOLDS, Fold
from bvdesk.data.tables.quantities import as_days
from bvdesk.samples import Array

FEWEST_MOMENTS = 10  # distinct times, for an order that nobody asked for
CLEAR, SLIGHT = 4.5, 0.15  # a correlation between neighbours must pass so many standard errors, and this size
WANDERING = 3  # a random walk changes 8 times as much in 8 steps as in one, and independent rows just as much
TIME_NAME = re.compile(r"t|(.*[\s_.-])?(time|timestamp|date|year|yr|month|week|day|period|quarter|step)", re.IGNORECASE)
_NOT_OF_THE_ROW = re.compile(r"birth|born|dob|buil[td]|found|expir", re.IGNORECASE)


def find_time_order(evidence: Evidence) -> Column | None:
    """A date or a time along which the target changes slowly, or else rows that wander as a random walk does.

    The order of the rows is a column without a name.
    """
    for column in filter(_may_be_time, evidence.columns):
        time = as_moments(column)
        if _is_usable(column, time.values, evidence) and _neighbours_are_alike(time.values, evidence):
            return time
    return Column("", np.arange(len(evidence))) if _rows_wander(evidence) else None


def as_moments(column: Column) -> Column:
    """The column as numbers that rise with time. Text becomes days since 1970, or NaN if it is no date."""
    if not column.labels:
        return replace(column, omission=None)
    days = as_days(RawColumn(column.name, list(column.labels), np.arange(len(column.labels))))
    values = np.append(days.values, np.nan)[np.nan_to_num(column.values, nan=-1).astype(int)]
    return Column(column.name, values, decisions=days.decisions[:1])


def forward_folds(order: Column) -> tuple[Fold, ...]:
    """The later half is held out in five blocks, each from all that came before it. Rows of one moment stay together.

    Rows without a time count as the earliest. Raises SettingError if there is no past and future to tell apart.
    """
    moments = np.nan_to_num(order.values, nan=-np.inf)
    rows = np.argsort(moments, kind="stable")
    changes = np.flatnonzero(moments[rows][1:] != moments[rows][:-1]) + 1
    changes = changes[(changes >= len(rows) / 4) & (changes <= len(rows) - 2)]
    if not len(changes):
        problem = f"{shown(order.name)} must hold dates or numbers that tell earlier rows from later ones."
        raise SettingError("time", problem)
    wanted = np.linspace(len(rows) / 2, len(rows), FOLDS, endpoint=False)
    starts = np.unique(changes[np.abs(changes[:, None] - wanted).argmin(axis=0)]).tolist()
    return tuple(
        Fold(rows[:start], rows[start:end]) for start, end in zip(starts, [*starts[1:], len(rows)], strict=True)
    )


def _is_date(column: Column) -> bool:
    kinds = {decision.kind for decision in column.decisions}
    return column.omission is Omission.DATE or Decided.DATES_AS_DAYS in kinds


def _may_be_time(column: Column) -> bool:
    named = not column.labels and TIME_NAME.fullmatch(column.name)
    return bool(_is_date(column) or named) and not _NOT_OF_THE_ROW.search(column.name)


def _is_usable(column: Column, moments: Array, evidence: Evidence) -> bool:
    """A number that is only called a time may be a duration, or the x of a curve. It must order a table of other inputs."""
    known = moments[~np.isnan(moments)]
    counts = np.unique(known, return_counts=True)[1]
    if len(known) < 0.9 * len(moments) or len(counts) < FEWEST_MOMENTS or counts.max() > len(known) / 4:
        return False
    has_other_inputs = any(other is not column and not other.omission for other in evidence.columns)
    return _is_date(column) or (has_other_inputs and _is_sorted(known))


def _neighbours_are_alike(moments: Array, evidence: Evidence) -> bool:
    """Rows of one moment are shuffled, since the file may have them sorted by the target."""
    order = np.lexsort((np.random.default_rng(0).random(len(moments)), moments))
    needed = max(SLIGHT, CLEAR / np.sqrt(len(order)))
    return any(1 - roughness(values[order]) > needed for values in (evidence.outcome, evidence.residuals))


def _rows_wander(evidence: Evidence) -> bool:
    """The target and an input both do, and not because the table is sorted by one of them."""
    numeric = [column.present for column in evidence.columns if not (column.labels or column.omission)]
    if evidence.is_classes or len(evidence) < 50 or not _wanders(evidence.target):
        return False
    return any(map(_wanders, numeric)) and not any(map(_is_sorted, numeric))


def _wanders(values: Array) -> bool:
    goes_both_ways = len(values) > 8 and min(np.mean(np.diff(values) > 0), np.mean(np.diff(values) < 0)) > 0.25
    if not goes_both_ways:
        return False
    ranked = ranks(values)
    near, further, far = (roughness(ranked, lag) for lag in (1, 8, min(32, len(values) // 3)))
    return near < 0.1 and further > WANDERING * near and far > 1.5 * further


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())

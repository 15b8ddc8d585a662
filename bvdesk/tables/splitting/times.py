"""Finding a column that says when each row was recorded, and the series that run side by side in a panel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column, to_times
from bvdesk.tables.splitting.calendar import find_date_parts, is_date, may_be_years
from bvdesk.tables.splitting.names import names_calendar, names_other_event, names_time
from bvdesk.tables.splitting.rows import MAX_EXAMINED_INPUTS, MAX_SAMPLED_ROWS, LabelledRows
from bvdesk.tables.splitting.statistics import (
    MIN_STANDARD_ERRORS,
    autocorrelation,
    cross_levels,
    is_sorted,
    number_levels,
    subtract_group_means,
)

MIN_TIMES = 10  # distinct values, for an order that nobody asked for
MIN_PANEL_TIMES = 4  # likewise, to offer it beside a split by subjects
MONTHS = 12  # rows that are sorted by no more values may only be sorted by the season
MIN_CALENDAR_STANDARD_ERRORS = 2.3  # where there is a row for each date, less autocorrelation will do
MAX_CANDIDATES = 4
MAX_SERIES_COLUMNS = 3  # that name a series together, as a store and a product do
MIN_DISTINCT_SHARE = 0.98  # of the pairs of a series and a time, in a panel
MIN_FILLED_SHARE = 0.4  # of all such pairs, that a panel has


@dataclass(frozen=True, eq=False)
class Times:
    """A column that may give the order in time."""

    column: Column  # numbers that rise with time
    is_sure: bool  # otherwise it is only worth a comparison
    is_calendar: bool


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A column that looks like a time, and how far its looks can be trusted."""

    column: Column
    is_date: bool = False
    is_calendar: bool = False
    is_named: bool = True
    cycles: Sequence[Column] = ()  # parts such as the month, which may have effects of their own in any table


def find_times(data: LabelledRows, subjects: Array | None) -> Times | None:
    """Find a time along which the target changes slowly or, failing that, one that is worth a comparison."""
    doubtful = None
    for _, candidate in zip(range(MAX_CANDIDATES), _list_candidates(data), strict=False):
        checkpoint()
        times = _judge(candidate, data, subjects)
        if times and times.is_sure:
            return times
        doubtful = doubtful or times
    return doubtful


def _list_candidates(data: LabelledRows) -> Iterator[_Candidate]:
    """List the dates, then a date in parts, then the numbers that are named as times or look like years."""
    columns = [column for column in data.columns if not names_other_event(column.name)]
    for column in filter(is_date, columns):
        yield _Candidate(to_times(column), is_date=True, is_calendar=True)
    if parts := find_date_parts(columns):
        yield _Candidate(parts.join(), is_calendar=parts.has_year, is_named=parts.is_named, cycles=parts.columns[1:])
    for column in columns:
        if column.labels or is_date(column) or not len(column.values):
            continue
        if names_time(column.name):
            is_calendar = names_calendar(column.name) and bool((column.present >= 1000).all())  # 1950, or 200001
            is_calendar = is_calendar or may_be_years(column)
            if is_calendar or data.has_inputs_besides(column.name):  # or else it is the x of a curve
                yield _Candidate(to_times(column), is_calendar=is_calendar)
        elif may_be_years(column):
            yield _Candidate(to_times(column), is_calendar=True, is_named=False)


def _judge(candidate: _Candidate, data: LabelledRows, subjects: Array | None) -> Times | None:
    """Weigh the signs. A number that is only called a time may be a duration, unless the rows are recorded along it."""
    times = candidate.column
    counts = np.unique(times.present, return_counts=True)[1]
    if counts.sum() < 0.9 * len(data) or len(counts) < MIN_PANEL_TIMES:
        return None
    series = find_series(data, times.values, subjects)
    is_regular = series is not None and _is_evenly_spaced(times.present)
    if not (candidate.is_named or is_regular):
        return None
    may_be_season = len(counts) <= MONTHS and not candidate.is_calendar
    is_recorded_along = candidate.is_date or is_regular or (is_sorted(times.present) and not may_be_season)
    has_many_times = len(counts) >= MIN_TIMES and counts.max() <= counts.sum() / 4
    standard_errors = MIN_CALENDAR_STANDARD_ERRORS if is_regular and candidate.is_calendar else MIN_STANDARD_ERRORS
    is_alike = has_many_times and _is_autocorrelated(data, times.values, series, standard_errors)
    if is_alike and not is_recorded_along and candidate.is_calendar and candidate.cycles:
        is_recorded_along = _is_autocorrelated(data, times.values, series, standard_errors, candidate.cycles)
    is_sure = is_alike and is_recorded_along
    is_panel = subjects is not None and (candidate.is_calendar or series is not None)
    if is_sure or is_panel or (is_alike and candidate.is_calendar):
        return Times(times, is_sure, candidate.is_calendar)
    return None


def _is_evenly_spaced(times: Array) -> bool:
    gaps = np.diff(np.unique(times))
    return bool(np.quantile(gaps, 0.75) < 1.2 * np.quantile(gaps, 0.05))


def find_series(data: LabelledRows, times: Array, subjects: Array | None) -> Array | None:
    """Give each row its series, counted from 0, so that each has at most one row at a time. None if no columns do that."""
    rows = _latest_rows(times)
    moments = number_levels(times[rows])
    series = np.zeros(len(data), int) if subjects is None else subjects
    for n_columns in range(MAX_SERIES_COLUMNS + 1):
        known = number_levels(series[rows])
        if cross_levels(known, moments).max() + 1 >= MIN_DISTINCT_SHARE * len(rows):
            return series
        column = _find_parting_column(data, rows, known, moments) if n_columns < MAX_SERIES_COLUMNS else None
        if column is None:
            break
        series = cross_levels(series, number_levels(column.values))
    return None


def _find_parting_column(data: LabelledRows, rows: Array, series: Array, moments: Array) -> Column | None:
    """Find the column that best tells apart the rows of one series and time, and whose values recur over the times."""
    best, most_pairs = None, cross_levels(series, moments).max() + 1
    max_series = min(len(rows) / (moments.max() + 1) / MIN_FILLED_SHARE, len(rows) / 2)
    for column in data.columns[:MAX_EXAMINED_INPUTS]:
        finer = cross_levels(series, number_levels(column.values[rows]))
        n_pairs = cross_levels(finer, moments).max() + 1 if finer.max() < max_series else 0
        if n_pairs > most_pairs:
            best, most_pairs = column, n_pairs
    return best


def _latest_rows(times: Array) -> Array:
    """Return the indices of all the rows or, in a long table, of the latest."""
    if len(times) <= MAX_SAMPLED_ROWS:
        return np.arange(len(times))
    return np.argpartition(np.nan_to_num(times, nan=-np.inf), -MAX_SAMPLED_ROWS)[-MAX_SAMPLED_ROWS:]


def _is_autocorrelated(
    data: LabelledRows, times: Array, series: Array | None, standard_errors: float, cycles: Sequence[Column] = ()
) -> bool:
    """Say whether neighbours in time have alike targets or residuals, beyond what their series and the `cycles` explain.

    In a long table, the latest rows show quick changes, and a sample of all the rows shows slow ones.
    """
    samples = [data.sampled_rows, _latest_rows(times)] if len(data) > MAX_SAMPLED_ROWS else [data.sampled_rows]
    for rows in samples:
        own_series = np.zeros(len(rows), int) if series is None else number_levels(series[rows])
        tie_breaker = np.random.default_rng(0).random(len(rows))  # one time's rows may be sorted by the target
        order = np.lexsort((tie_breaker, times[rows], own_series))
        sample = data.sample if rows is data.sampled_rows else data.take(rows)
        for values in sample.outcomes:
            for levels in (own_series, *(number_levels(cycle.values[rows]) for cycle in cycles)):
                values = subtract_group_means(values, levels)  # noqa: PLW2901
            if autocorrelation(values[order], standard_errors):
                return True
    return False

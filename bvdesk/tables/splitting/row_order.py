"""Finding dependence that no column names: consecutive rows that are alike, because they come in runs or in order of time.

Sorting also makes neighbours alike. So the columns that the table is sorted by are found first, and what they explain is
taken out. The likeness that is left comes in runs if it breaks off now and then, and from time if the inputs drift on.
"""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.splitting.names import names_place
from bvdesk.tables.splitting.rows import MAX_EXAMINED_INPUTS, MAX_SAMPLED_ROWS, LabelledRows
from bvdesk.tables.splitting.statistics import (
    autocorrelation,
    cross_levels,
    number_levels,
    roughness,
    standard_ranks,
    standardise,
    subtract_group_means,
    wanders,
)

MIN_ROWS = 50
MIN_TIED_ROWS = 3  # that share a sort key's value, on average; a finer key is taken for continuous
MAX_UNSORTED_SHARE = 0.002  # of the rows, that may be out of order in a sort key
MIN_SORTED_SHARE = 0.88  # of a column's changes that go one way, if it is sorted in parts
MIN_SORTED_CORRELATION = 0.8  # of the target with a row's place, if the rows are sorted by something much like it
MAX_TREND_DEGREE = 6
ROWS_PER_DEGREE = 60
MIN_INPUT_LIKENESS = 0.45  # the autocorrelation of an input by which a model could recognise a row's neighbours
MIN_TARGET_LIKENESS = 0.3  # that of the target or its residuals, if there is such an input
MIN_TARGET_LIKENESS_ALONE = 0.5  # and if there is none, or they are few
FEW_INPUTS = 0.15  # of all; so few may be alike because the table was put together by place or by kind
FEW_VALUES = 10  # an input with no more jumps whenever it changes, so its jumps show no break

# The distance between consecutive rows is measured against that between any two.
MIN_BREAK_DISTANCE = 0.25
BREAK_CHANCE = 1e-3  # that a step within a run is taken for a break
MIN_BREAK_SHARE = 0.35  # of all the distance, that the breaks between runs make up
MAX_DRIFT_DISTANCE = 0.35  # on average, in a series in time
MIN_PERIOD_DISTANCE = 0.5  # on average, between runs of one length
MIN_PERIOD_STANDARD_ERRORS = 5
MAX_PERIOD = 200
MIN_RUNS = 5
BLOCKS = 20  # that the rows are cut into, where the ends of the runs cannot be told


@dataclass(frozen=True, eq=False)
class RowOrder:
    """The way in which consecutive rows are alike."""

    runs: Array | None  # (rows,): each row's run, counted from 0; None if the rows are in order of time
    is_sure: bool = True  # otherwise it is only worth a comparison


@dataclass(frozen=True, eq=False)
class _Sorting:
    """The columns that a table is sorted by."""

    names: frozenset[str]  # of the inputs among them
    has_target: bool
    levels: list[Array]  # of each key that has ties, and of those keys together
    positions: Array | None  # a continuous key's values; any smooth function of them is alike in neighbours

    def likeness(self, values: Array) -> float:
        """Return the autocorrelation that is left without the keys' effects, and without a slow trend.

        A key that is not in the table may cause such a trend.
        """
        rest = standard_ranks(values)
        for levels in self.levels:
            rest = subtract_group_means(rest, levels)
        rows = np.arange(len(rest))
        degree = min(MAX_TREND_DEGREE, len(rest) // ROWS_PER_DEGREE)
        return autocorrelation((rest - np.polynomial.Legendre.fit(rows, rest, degree)(rows)).round(9))

    def leaves_alike(self, values: Array) -> bool:
        """Say whether an input is so alike in neighbours that a model could recognise them, and not through the sorting."""
        is_alike = self.likeness(values) > MIN_INPUT_LIKENESS
        return is_alike and (self.positions is None or wanders(standardise(values), self.positions))


def find_row_order(data: LabelledRows) -> RowOrder | None:
    """Find out whether consecutive rows are alike, and how. A long table is judged by its first rows."""
    if len(data) < MIN_ROWS:
        return None
    head = data if len(data) <= MAX_SAMPLED_ROWS else data.take(np.arange(MAX_SAMPLED_ROWS))
    if not any(map(autocorrelation, head.outcomes)):
        return None
    if _has_lagged_target(head):
        return RowOrder(runs=None)

    sorting = _find_sorting(head)
    free_inputs = [column for column in head.inputs[:MAX_EXAMINED_INPUTS] if column.name not in sorting.names]
    alike = [column for column in free_inputs if sorting.leaves_alike(column.values)]
    are_most_alike = len(alike) >= max(2, len(free_inputs) / 2)
    of_target = sorting.likeness(head.numeric_target)
    of_residuals = sorting.likeness(head.residuals)
    series = _select_series(alike) or [head.outcomes[of_residuals > of_target]]
    distances = _step_distances(series)

    if are_most_alike:
        is_sure = max(map(autocorrelation, head.outcomes)) > MIN_TARGET_LIKENESS
    elif sorting.has_target:  # its likeness says nothing
        is_sure = False
    elif alike:
        are_few = len(alike) == 1 < len(free_inputs) or len(alike) < FEW_INPUTS * len(free_inputs)
        is_sure = of_residuals > (MIN_TARGET_LIKENESS_ALONE if are_few else MIN_TARGET_LIKENESS)
        is_sure |= of_target > MIN_TARGET_LIKENESS_ALONE and not are_few
    else:
        is_sure = of_residuals > MIN_TARGET_LIKENESS_ALONE and _is_no_curve(head, sorting, distances)
    if not (is_sure or (alike and of_residuals and not sorting.has_target)):
        return None

    is_in_space = any(map(names_place, [*sorting.names, *(column.name for column in alike)]))
    is_sorted_by_class = sorting.has_target and data.is_classification
    if is_sure and not (is_in_space or is_sorted_by_class) and _is_drifting(series, distances):
        return RowOrder(runs=None)
    return RowOrder(_find_runs(distances, len(series), len(data)), is_sure)


def _is_no_curve(data: LabelledRows, sorting: _Sorting, distances: Array) -> bool:
    """Say whether the target comes in runs of one length, or wanders. Otherwise it may be a function of the row's place.

    Long stretches of one class show only that the table was put together from parts.
    """
    if sorting.positions is None and _find_period(distances):
        return True
    outcomes = () if data.is_classification else (data.target, data.residuals)
    return any(wanders(values, sorting.positions) for values in outcomes)


def _select_series(alike: list[Column]) -> list[Array]:
    """Return the standardised ranks of the columns that best show where a run ends."""
    graded = [column for column in alike if len(np.unique(column.values)) > FEW_VALUES]
    return [standard_ranks(column.values) for column in graded or alike]


def _has_lagged_target(data: LabelledRows) -> bool:
    """Say whether an input holds the target of the row before."""
    if data.is_classification or np.mean(data.target[1:] == data.target[:-1]) > 0.5:
        return False
    return any(np.mean(column.values[1:] == data.target[:-1]) > 0.99 for column in data.inputs)


# Sorting


def _find_sorting(data: LabelledRows) -> _Sorting:
    """Find the first sort key, then a second that is in order wherever the first is tied, and so on.

    A table may also be put together from parts that were each sorted, or be listed by factors in no strict order.
    If an input settles the order, a target that rises with it is no key.
    """
    target = Column("", data.target, labels=("",) * data.is_classification)
    candidates = {column: number_levels(column.values) for column in (target, *data.inputs[:MAX_EXAMINED_INPUTS])}
    keys: list[Column] = []
    levels: list[Array] = []
    ties = np.zeros(len(data), int)
    while _has_ties(ties):
        in_order = [column for column, own in candidates.items() if _is_in_order(own, bool(column.labels), ties)]
        if not in_order:
            break
        keys.append(min(in_order, key=lambda column: candidates[column].max()))
        key_levels = candidates.pop(keys[-1])
        ties = cross_levels(ties, key_levels)
        levels += filter(_has_ties, (key_levels, ties))
    continuous = [] if _has_ties(ties) else keys[-1:]
    continuous += [column for column, own in candidates.items() if not column.labels and _is_sorted_in_parts(own)]
    factors = [column for column, own in candidates.items() if column is not target and _is_in_stretches(own)]
    levels += (candidates[column] for column in factors)
    keys += continuous + factors
    names = frozenset(column.name for column in keys if column is not target)
    has_target = (target in keys or _follows_target(data, ties)) and all(key is target for key in continuous)
    return _Sorting(names, has_target, levels, standardise(continuous[0].values) if continuous else None)


def _follows_target(data: LabelledRows, ties: Array) -> bool:
    """Say whether the order follows the target loosely.

    Its commonest value may stand apart from the rest, or it may rise again and again among the rows that the keys leave tied.
    """
    levels = number_levels(data.target)
    commonest_rows = np.flatnonzero(levels == np.bincount(levels).argmax())
    if len(commonest_rows) > len(data) / 4 and np.ptp(commonest_rows) < len(commonest_rows):
        return True
    if not (ties.max() >= MIN_RUNS and _has_ties(ties)):
        return False
    places = subtract_group_means(np.arange(len(data)), ties) / np.bincount(ties)[ties]
    target = subtract_group_means(data.outcomes[0], ties)
    return bool(abs(np.mean(standardise(places) * standardise(target))) > MIN_SORTED_CORRELATION)


def _is_sorted_in_parts(levels: Array) -> bool:
    steps = np.diff(levels)
    n_changes = np.count_nonzero(steps)
    return bool(n_changes > FEW_VALUES and max(np.sum(steps > 0), np.sum(steps < 0)) > MIN_SORTED_SHARE * n_changes)


def _is_in_stretches(levels: Array) -> bool:
    """Say whether a column with few values seldom changes, as the factors of an experiment do in the order of its plan."""
    return bool(levels.max() < FEW_VALUES and autocorrelation(levels) > MIN_INPUT_LIKENESS)


def _has_ties(levels: Array) -> bool:
    return bool(len(levels) >= MIN_TIED_ROWS * (levels.max() + 1))


def _is_in_order(levels: Array, is_category: bool, ties: Array) -> bool:
    """Say whether values rise, or fall, among the rows that earlier keys leave tied. Categories need only stand together."""
    if is_category:
        combined = cross_levels(ties, levels)
        return bool(np.count_nonzero(np.diff(combined)) == combined.max())
    steps = np.diff(levels)[np.diff(ties) == 0]
    return bool(min(np.sum(steps > 0), np.sum(steps < 0)) <= MAX_UNSORTED_SHARE * len(steps))


# Runs, or time


def _step_distances(series: list[Array]) -> Array:
    """Return the squared distance from each row to the next, in standardised columns. Between any two rows it is about 1."""
    return np.mean(np.diff(series, axis=1) ** 2, axis=0) / 2


def _find_breaks(distances: Array, n_series: int) -> Array | None:
    """Mark the steps that are far longer than the usual one. None unless they make up much of the whole distance."""
    from scipy.special import chdtri

    longest_usual = np.median(distances) * chdtri(n_series, BREAK_CHANCE) / chdtri(n_series, 0.5)
    is_break = distances > max(longest_usual, MIN_BREAK_DISTANCE)
    return is_break if distances[is_break].sum() > MIN_BREAK_SHARE * distances.sum() else None


def _find_period(distances: Array) -> int | None:
    """Find the length of the runs, if all have the same: every so many steps, there is a long one."""

    def excess(period: int) -> float:
        ends = distances[period - 1 :: period]
        return float((ends.mean() - distances.mean()) * np.sqrt(len(ends)))

    period = max(range(2, min(MAX_PERIOD, len(distances) // MIN_RUNS) + 1), key=excess)
    is_long = np.median(distances[period - 1 :: period]) > MIN_PERIOD_DISTANCE
    return period if is_long and excess(period) > MIN_PERIOD_STANDARD_ERRORS * distances.std() else None


def _is_drifting(series: list[Array], distances: Array) -> bool:
    """Say whether the rows move on by small random steps, and never start afresh."""
    if (
        distances.mean() > MAX_DRIFT_DISTANCE
        or _find_period(distances)
        or _find_breaks(distances, len(series)) is not None
    ):
        return False
    far = len(distances) // 10
    return any(wanders(values) or roughness(values, far) < 0.5 for values in series)


def _find_runs(distances: Array, n_series: int, n_rows: int) -> Array:
    """Give each row its run. Where the ends of the runs cannot be told, long blocks cut through only a few of them."""
    period = _find_period(distances)
    if period and (n_rows % period == 0 or n_rows <= MAX_SAMPLED_ROWS):
        return np.arange(n_rows) // period
    if n_rows > MAX_SAMPLED_ROWS:
        return np.arange(n_rows) * BLOCKS // n_rows
    if (is_break := _find_breaks(distances, n_series)) is not None:
        runs = np.append(0, is_break.cumsum())
        if runs.max() + 1 >= MIN_RUNS and np.bincount(runs).max() <= n_rows / 3:
            return runs
    margin = n_rows // (2 * BLOCKS)
    stretches = np.array_split(np.arange(margin, len(distances) - margin), BLOCKS - 1)
    last_rows = [steps[distances[steps].argmax()] for steps in stretches]
    return np.searchsorted(last_rows, np.arange(n_rows))

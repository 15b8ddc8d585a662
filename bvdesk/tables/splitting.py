"""Choosing how rows may be split, so that no model is tested on what it has in effect seen: a copy, a subject, or the future."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.samples import Array
from bvdesk.tables.column_types import ID_NAME
from bvdesk.tables.columns import Column, to_times
from bvdesk.tables.decisions import Decision, DecisionKind, Omission
from bvdesk.tables.frame import FOLDS, Fold, SplitKind

MIN_GROUPS = 5
MIN_TRAIN_ROWS = 8  # in a fold that the user gave
MAX_REGRESSORS = 30


@dataclass(frozen=True, eq=False)
class SplitOptions:
    """The user's choices about the split. Arrays have an entry for each row of the source, also for one without a target."""

    groups: Array | None = None
    group_name: str = ""
    time: Column | None = None  # numbers that rise with time
    folds: tuple[Fold, ...] = ()
    find_groups: bool = True
    find_time: bool = True
    kept_inputs: Collection[str] = ()  # columns whose type the user chose, which are not taken for subjects


@dataclass(frozen=True, eq=False)
class Splitting:
    """How a table's rows are to be split."""

    kind: SplitKind
    groups: Array  # (rows,): rows with the same number stay together
    folds: tuple[Fold, ...] = ()
    decisions: tuple[Decision, ...] = ()
    subject: str | None = None  # a column that was found to name the groups, and so is no input


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """The rows that have a target, with all their columns, also those that are left out."""

    columns: Sequence[Column]
    target: Array  # (rows,): numbers, or class indices
    is_classification: bool

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def robust_target(self) -> Array:
        """The target as one number for each row, without outliers: its rank, or whether it is the commonest class."""
        if self.is_classification:
            return (self.target == np.bincount(self.target.astype(int)).argmax()).astype(float)
        return ranks(self.target)

    @cached_property
    def residual_ranks(self) -> Array:
        """The ranks of a linear model's residuals. Dependence can hide there, behind a strong input."""
        regressors = [column.values for column in self.columns if column.is_numeric_input]
        regressors = regressors[: min(MAX_REGRESSORS, len(self) // 10)]
        if self.is_classification or not regressors:
            return self.robust_target
        design = np.column_stack([_standardise(values) for values in regressors])
        target = _standardise(self.target)
        residuals = target - design @ np.linalg.lstsq(design.T @ design, design.T @ target)[0]
        return ranks(residuals.round(9))  # an exact fit leaves only rounding errors


def choose_splitting(data: LabelledRows, options: SplitOptions, has_target: Array) -> Splitting:
    """Split as the user chose, or else as the data suggest. `has_target` marks the source's rows that are in `data`."""
    if options.time is not None and (options.groups is not None or options.folds):
        raise SettingError("time", "cannot be given together with groups or cv. Rows are split in one way.")
    if options.groups is not None:
        splitting = _split_by_groups(np.unique(options.groups[has_target], return_inverse=True)[1], options.group_name)
    elif options.time is not None:
        splitting = _split_by_time(replace(options.time, values=options.time.values[has_target]))
    elif options.folds:
        splitting = _split_at_random(data)
    else:
        splitting = _infer_splitting(data, options)
    if options.folds:
        decision = Decision(DecisionKind.GIVEN_FOLDS, count=len(options.folds))
        return Splitting(SplitKind.GIVEN, splitting.groups, _restrict_folds(options.folds, has_target), (decision,))
    n_groups = splitting.groups.max() + 1
    if not splitting.folds and n_groups < MIN_GROUPS:
        raise InputError(f"Too few groups: there are {n_groups}, and a diagnosis needs at least {MIN_GROUPS}.")
    return splitting


def _infer_splitting(data: LabelledRows, options: SplitOptions) -> Splitting:
    """Look for subjects, and then for an order in time. Panel data have both, and are split by subject."""
    candidates = [column for column in data.columns if column.name not in options.kept_inputs]
    subject = _find_subject(replace(data, columns=candidates)) if options.find_groups else None
    if subject and _has_other_inputs(data, subject):
        return replace(_split_by_groups(_subject_indices(subject), subject.name), subject=subject.name)
    if options.find_time:
        if time := _find_time(data):
            return _split_by_time(time)
        if _are_rows_random_walk(data):
            return _split_by_time(Column("", np.arange(len(data))), DecisionKind.ROW_ORDER)
    return _split_at_random(data)


def _has_other_inputs(data: LabelledRows, column: Column) -> bool:
    return any(other is not column and not other.omission for other in data.columns)


def _split_by_groups(groups: Array, name: str) -> Splitting:
    decision = Decision(DecisionKind.SUBJECTS, name, count=int(groups.max()) + 1)
    return Splitting(SplitKind.GROUPS, groups, decisions=(decision,))


def _split_by_time(time: Column, reason: DecisionKind = DecisionKind.TIME_ORDER) -> Splitting:
    decision = Decision(reason, time.name)
    return Splitting(SplitKind.TIME, np.arange(len(time.values)), _make_forward_folds(time), (decision,))


def _split_at_random(data: LabelledRows) -> Splitting:
    """Split at random, but keep copies together, also if their ids differ."""
    compared = [column.values for column in data.columns if not column.omission]
    if len(compared) <= 2:  # with so few inputs, free text may be what tells rows apart
        compared += [column.values for column in data.columns if column.omission is Omission.FREE_TEXT]
    groups = _group_copies(compared, data.target)
    n_copies = len(groups) - int(groups.max()) - 1
    if not n_copies:
        return Splitting(SplitKind.RANDOM, groups)
    return Splitting(SplitKind.GROUPS, groups, decisions=(Decision(DecisionKind.COPIES, count=n_copies),))


def _restrict_folds(folds: tuple[Fold, ...], has_target: Array) -> tuple[Fold, ...]:
    """Drop the rows without a target from the user's folds, index the others anew, and check what is left."""
    new_index = has_target.cumsum() - 1
    restricted = []
    for number, fold in enumerate(folds, 1):
        train = new_index[fold.train[has_target[fold.train]]]
        test = new_index[fold.test[has_target[fold.test]]]
        if len(train) < MIN_TRAIN_ROWS or not len(test):
            problem = f"must train on at least {MIN_TRAIN_ROWS} rows and test on some, unlike its split {number}."
            raise SettingError("cv", problem)
        overlap = np.intersect1d(train, test)
        if len(overlap):
            raise SettingError("cv", f"trains and tests on the same rows in its split {number}, such as {overlap[0]}.")
        restricted.append(Fold(train, test))
    return tuple(restricted)


# Copies

MIN_COPY_SHARE = 0.02  # a smaller share of repeats comes by chance among rounded values, and hardly moves the error
MIN_FINE_VALUES = 20  # distinct values in a column that is too fine for chance repeats
MAX_COPY_COLUMNS = 40  # that are examined to tell copies from chance


def _group_copies(inputs: Sequence[Array], target: Array) -> Array:
    """Give each row a group, counted from 0, that only its copies share."""
    singletons = np.arange(len(target))
    if not inputs:
        return singletons
    columns = [target, *inputs]
    hashes = np.zeros(len(target), np.uint64)
    for index, values in enumerate(columns):
        hashes += _hash_column(values, index)
    distinct, groups = np.unique(hashes, return_inverse=True)
    if len(distinct) > (1 - MIN_COPY_SHARE) * len(target):
        return singletons
    columns = columns[:MAX_COPY_COLUMNS]
    are_copies = _has_fine_column(columns, len(distinct)) or _has_repeats_beyond_chance(columns, hashes)
    return groups if are_copies else singletons


def _has_fine_column(columns: Sequence[Array], n_distinct_rows: int) -> bool:
    n_values = [len(np.unique(values)) for values in columns]
    is_one_input_and_a_class = len(columns) == 2 and n_values[0] < n_distinct_rows / 2
    return max(n_values) >= max(MIN_FINE_VALUES, n_distinct_rows / 2) and not is_one_input_and_a_class


def _has_repeats_beyond_chance(columns: Sequence[Array], hashes: Array) -> bool:
    """Say whether rows repeat more than chance explains.

    Independent inputs would repeat far less. Related ones repeat more, but then also in all but one column.
    """
    n_pairs = len(hashes) * (len(hashes) - 1) / 2
    n_equal = _count_equal_pairs(hashes)
    n_expected = n_pairs * np.prod([_count_equal_pairs(values) / n_pairs for values in columns[1:]])
    without_one_column = (hashes - _hash_column(values, index) for index, values in enumerate(columns))
    n_nearly_equal = sum(_count_equal_pairs(partial) - n_equal for partial in without_one_column)
    return bool(n_equal >= 5 and n_equal > 5 * n_expected and n_equal > 2 * n_nearly_equal)


def _count_equal_pairs(values: Array) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1)) / 2


def _hash_column(values: Array, index: int) -> Array:
    """Hash each value. A row's hash is the sum of these, so that one column can be taken out again."""
    bits = (values + 0.0).view(np.uint64) + np.uint64(index + 1)  # adding 0 turns −0 into 0
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15 + 2 * index)
    return bits ^ (bits >> np.uint64(31))


# Subjects

MIN_NAMED_SUBJECTS = 8  # in a column whose name says that it holds subjects; fewer are the levels of a factor
MIN_UNNAMED_SUBJECTS = 20  # likewise, in any other column
SIGNIFICANCE = 1e-4  # the chance that independent rows look as alike
MAX_PANEL_COLUMNS = 50  # that are examined
_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|person|individual|patient|participant|respondent|student|pupil|child|user|customer|client|employee|"
    r"worker|player|speaker|animal|household|family|firm|company)([\s_.-]?(id|no|nr|num|number|name|code))?",
    re.IGNORECASE,
)


def _find_subject(data: LabelledRows) -> Column | None:
    """Find a column that names who a row is about, and whose rows have alike targets. A category that is an input does not."""
    subjects = [column for column in data.columns if _may_be_subject(column) and _is_subject(column, data)]
    return max(subjects, key=lambda column: (_has_subject_name(column), _subject_indices(column).max()), default=None)


def _subject_indices(column: Column) -> Array:
    """Give each row its subject, counted from 0. A row without a value is a subject of its own."""
    unused_values = np.nanmax(column.values) + 1 + np.arange(len(column.values))
    return np.unique(np.where(np.isnan(column.values), unused_values, column.values), return_inverse=True)[1]


def _has_subject_name(column: Column) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(column.name))


def _may_be_subject(column: Column) -> bool:
    if column.omission is Omission.DATE or _TIME_NAME.fullmatch(column.name):
        return False
    return len(column.present) > 0.9 * len(column.values) and not (column.present % 1).any()


def _is_subject(column: Column, data: LabelledRows) -> bool:
    subjects = _subject_indices(column)
    counts = np.bincount(subjects)
    min_subjects = MIN_NAMED_SUBJECTS if _has_subject_name(column) else MIN_UNNAMED_SUBJECTS
    if not min_subjects <= len(counts) <= 0.9 * len(data) or counts.max() > len(data) / 4:
        return False
    if not (_has_subject_name(column) or ID_NAME.search(column.name) or _is_panel_data(column, subjects, data)):
        return False
    return any(_anova_p_value(values, subjects) < SIGNIFICANCE for values in (data.robust_target, data.residual_ranks))


def _is_panel_data(column: Column, subjects: Array, data: LabelledRows) -> bool:
    """Look for two of three signs: as many rows for each subject, rows in blocks, and a column that is fixed for each."""
    counts = np.bincount(subjects)
    commonest_count = np.bincount(counts).argmax()
    is_balanced = commonest_count > 1 and np.mean(counts == commonest_count) >= 0.7
    is_in_blocks = np.count_nonzero(np.diff(subjects)) < len(counts)
    if not (is_balanced or is_in_blocks) or not (column.labels or _is_arbitrary_numbering(column, subjects, data)):
        return False
    others = [other for other in data.columns[:MAX_PANEL_COLUMNS] if other is not column]
    return bool(is_balanced and is_in_blocks) or any(_is_fixed_per_subject(other.values, subjects) for other in others)


def _is_arbitrary_numbering(column: Column, subjects: Array, data: LabelledRows) -> bool:
    """Tell numbers that count subjects, and leave few gaps, from a dose or an age, which moves the target smoothly."""
    counts = np.bincount(subjects)
    means = np.bincount(subjects, data.robust_target) / counts
    positions = subjects / subjects.max()
    trend = np.polynomial.Polynomial.fit(positions, data.robust_target, deg=3)(positions)
    is_rough = _roughness(means) > 0.6 and _anova_p_value(data.robust_target - trend, subjects) < SIGNIFICANCE
    return bool(is_rough and np.ptp(column.present) < 1.5 * len(counts))


def _is_fixed_per_subject(values: Array, subjects: Array) -> bool:
    values = np.nan_to_num(values)
    is_nearly_constant = np.unique(values, return_counts=True)[1].max() > 0.9 * len(values)
    if is_nearly_constant:
        return False
    value_by_subject = np.zeros(subjects.max() + 1)
    value_by_subject[subjects] = values
    return bool((value_by_subject[subjects] == values).all())


# Time

MIN_TIMES = 10  # distinct values, for an order that nobody asked for
MIN_AUTOCORRELATION = 0.15
MIN_STANDARD_ERRORS = 4.5  # by which the autocorrelation must exceed 0
MIN_WALK_GROWTH = 3  # a random walk changes 8 times as much in 8 steps as in one, and independent rows just as much
MIN_WALK_ROWS = 50
_TIME_NAME = re.compile(
    r"t|(.*[\s_.-])?(time|timestamp|date|year|yr|month|week|day|period|quarter|step)", re.IGNORECASE
)
_CALENDAR_NAME = re.compile(r"(year|yr|month|quarter)$", re.IGNORECASE)
_OTHER_EVENT_NAME = re.compile(r"birth|born|dob|buil[td]|found|expir", re.IGNORECASE)  # not when the row was recorded


def _make_forward_folds(time: Column) -> tuple[Fold, ...]:
    """Test on the later half in five blocks, each trained on all that came before it. Rows of one time stay together.

    Rows without a time count as the earliest. Raises SettingError if there is no past and future to tell apart.
    """
    times = np.nan_to_num(time.values, nan=-np.inf)
    rows = np.argsort(times, kind="stable")
    changes = np.flatnonzero(times[rows][1:] != times[rows][:-1]) + 1
    changes = changes[(changes >= len(rows) / 4) & (changes <= len(rows) - 2)]
    if not len(changes):
        problem = f"{format_value(time.name)} must hold dates or numbers that tell earlier rows from later ones."
        raise SettingError("time", problem)
    ideal_starts = np.linspace(len(rows) / 2, len(rows), FOLDS, endpoint=False)
    starts = np.unique(changes[np.abs(changes[:, None] - ideal_starts).argmin(axis=0)]).tolist()
    return tuple(Fold(rows[:start], rows[start:end]) for start, end in pairwise([*starts, len(rows)]))


def _find_time(data: LabelledRows) -> Column | None:
    """Find a date or a time along which the target changes slowly."""
    for column in filter(_may_be_time, data.columns):
        time = to_times(column)
        if _is_usable_time(column, time.present, data) and _is_autocorrelated(time.values, data):
            return time
    return None


def _is_date(column: Column) -> bool:
    was_converted = any(decision.kind is DecisionKind.DATES_AS_DAYS for decision in column.decisions)
    return column.omission is Omission.DATE or was_converted


def _may_be_time(column: Column) -> bool:
    has_time_name = not column.labels and _TIME_NAME.fullmatch(column.name)
    return bool(_is_date(column) or has_time_name) and not _OTHER_EVENT_NAME.search(column.name)


def _is_usable_time(column: Column, times: Array, data: LabelledRows) -> bool:
    """Say whether the times that are present can order the rows.

    A number that is only called a time may be a duration, or the x of a curve, unless it orders other inputs.
    """
    counts = np.unique(times, return_counts=True)[1]
    if len(times) < 0.9 * len(data) or len(counts) < MIN_TIMES or counts.max() > len(times) / 4:
        return False
    is_calendar = bool(_CALENDAR_NAME.search(column.name)) and times.min() >= 1000  # such as 1950, or 200001
    return _is_date(column) or ((_has_other_inputs(data, column) or is_calendar) and _is_sorted(times))


def _is_autocorrelated(times: Array, data: LabelledRows) -> bool:
    """Say whether neighbours in time have alike targets or residuals."""
    tie_breaker = np.random.default_rng(0).random(len(times))  # the file may have one time's rows sorted by the target
    order = np.lexsort((tie_breaker, times))
    threshold = max(MIN_AUTOCORRELATION, MIN_STANDARD_ERRORS / np.sqrt(len(order)))
    return any(1 - _roughness(values[order]) > threshold for values in (data.robust_target, data.residual_ranks))


def _are_rows_random_walk(data: LabelledRows) -> bool:
    """Say whether the target and an input are both random walks, and not because the table is sorted by an input."""
    if data.is_classification or len(data) < MIN_WALK_ROWS or not _is_random_walk(data.target):
        return False
    inputs = [column.present for column in data.columns if column.is_numeric_input]
    return any(map(_is_random_walk, inputs)) and not any(map(_is_sorted, inputs))


def _is_random_walk(values: Array) -> bool:
    steps = np.diff(values)
    goes_both_ways = len(values) > 8 and min(np.mean(steps > 0), np.mean(steps < 0)) > 0.25
    if not goes_both_ways:
        return False
    ranked = ranks(values)
    near, further, far = (_roughness(ranked, lag) for lag in (1, 8, min(32, len(values) // 3)))
    return near < 0.1 and further > MIN_WALK_GROWTH * near and far > 1.5 * further


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


# Statistics


def ranks(values: Array) -> Array:
    """Rank the values. Ties share their mean rank."""
    _, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[indices]


def _roughness(values: Array, lag: int = 1) -> float:
    """Return half the mean squared change over `lag` steps, as a share of the variance: about 1 for independent values."""
    variance = values.var()
    return float(np.mean((values[lag:] - values[:-lag]) ** 2) / (2 * variance)) if variance else 1.0


def _anova_p_value(values: Array, groups: Array) -> float:
    """Return the p-value of a one-way analysis of variance. `groups` are counted from 0, with none empty."""
    from scipy.special import fdtrc

    counts = np.bincount(groups)
    between = float(counts @ (np.bincount(groups, values) / counts - values.mean()) ** 2)
    within = max(float(values.var()) * len(values) - between, 1e-300)
    df_between = len(counts) - 1
    df_within = len(values) - len(counts)
    return float(fdtrc(df_between, df_within, between / df_between / within * df_within)) if between else 1.0


def _standardise(values: Array) -> Array:
    """Scale to mean 0 and variance 1. Missing values become the mean."""
    present = values[~np.isnan(values)]
    return np.nan_to_num((values - present.mean()) / (present.std() or 1)) if len(present) else np.zeros(len(values))

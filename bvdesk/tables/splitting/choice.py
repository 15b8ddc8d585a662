"""Choosing the split that leads, from the user's options and from what the data suggest, and the others to compare it with."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.decisions import Decision, DecisionKind
from bvdesk.tables.frame import Fold, OtherSplit, SplitKind
from bvdesk.tables.splitting.calendar import is_date
from bvdesk.tables.splitting.clusters import find_clusters
from bvdesk.tables.splitting.copies import group_copies
from bvdesk.tables.splitting.folds import (
    count_leaking_folds,
    find_previous,
    make_forward_folds,
    restrict_folds,
    separate_groups,
)
from bvdesk.tables.splitting.names import names_subject, names_time
from bvdesk.tables.splitting.row_order import find_row_order
from bvdesk.tables.splitting.rows import LabelledRows
from bvdesk.tables.splitting.statistics import number_levels
from bvdesk.tables.splitting.subjects import Subjects, find_subjects
from bvdesk.tables.splitting.times import Times, find_series, find_times

MIN_GROUPS = 5
MAX_EXAMINED_COLUMNS = 60
MANY_COPIES = 0.3  # so large a share of the rows explains why values repeat, and why neighbours are alike
LONG_PANEL = 2  # times for each subject, from which a panel is taken for series that are to be forecast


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
    """How a table's rows are to be split. The fields are those of a `Frame`."""

    kind: SplitKind
    groups: Array  # (rows,): rows with the same number stay together
    folds: tuple[Fold, ...] = ()
    column: str = ""
    decisions: tuple[Decision, ...] = ()
    label: str | None = None  # a column that was found to name the groups, and so is no input
    others: tuple[OtherSplit, ...] = ()
    previous: Array | None = None

    def compared_with(self, *others: "Splitting | None") -> "Splitting":
        alternatives = (OtherSplit(other.kind, other.column, other.groups, other.folds) for other in others if other)
        return replace(self, others=tuple(alternatives))


def choose_splitting(data: LabelledRows, options: SplitOptions, has_target: Array) -> Splitting:
    """Split as the user chose, or else as the data suggest. `has_target` marks the source's rows that are in `data`."""
    subjects = times = None
    if options.groups is not None:
        subjects = Subjects(options.group_name, number_levels(options.groups[has_target]), is_sure=True, is_label=False)
    if options.time is not None:
        times = Times(replace(options.time, values=options.time.values[has_target]), is_sure=True, is_calendar=False)
    if options.folds:
        if times:
            raise SettingError("time", "cannot be given together with cv, which already says how the rows are split.")
        return _split_as_given(data, restrict_folds(options.folds, has_target), subjects)
    if subjects and subjects.count < MIN_GROUPS and not times:
        raise InputError(f"Too few groups: there are {subjects.count}, and a diagnosis needs at least {MIN_GROUPS}.")

    examined = _select_columns(data)
    if subjects and times:
        return _split_by_groups_and_time(examined, subjects, times)
    if times:
        found = _find_subjects(examined, options, times.column.name)
        subjects = found if found and found.is_sure else None
        by_subjects = _split_by_subjects(subjects) if subjects else None
        return _split_by_chosen_time(examined, times, subjects).compared_with(_split_at_random(data), by_subjects)
    if subjects:
        times = find_times(examined, subjects.groups) if options.find_time else None
        by_time = _split_by_time(times.column) if times else None
        return _split_by_subjects(subjects).compared_with(_split_at_random(data), by_time)
    return _infer_splitting(data, examined, options)


def _select_columns(data: LabelledRows) -> LabelledRows:
    """Keep the columns of a wide table that are likeliest to matter: those whose name or type tells, and the outermost."""
    columns = data.columns
    if len(columns) <= MAX_EXAMINED_COLUMNS:
        return data

    def priority(index: int) -> tuple[bool, bool, int]:
        column = columns[index]
        is_telling = is_date(column) or names_subject(column.name) or names_time(column.name)
        return not is_telling, not column.labels, min(index, len(columns) - 1 - index)

    chosen = sorted(range(len(columns)), key=priority)[:MAX_EXAMINED_COLUMNS]
    return replace(data, columns=[columns[index] for index in chosen])


def _find_subjects(data: LabelledRows, options: SplitOptions, *excluded: str) -> Subjects | None:
    return find_subjects(data, frozenset([*options.kept_inputs, *excluded])) if options.find_groups else None


def _infer_splitting(data: LabelledRows, examined: LabelledRows, options: SplitOptions) -> Splitting:
    """Lead with subjects or a time that a column gives, else with what the rows' order or likeness shows."""
    at_random = _split_at_random(data)
    subjects = _find_subjects(examined, options)
    sure_subjects = subjects if subjects and subjects.is_sure else None
    times = find_times(examined, sure_subjects.groups if sure_subjects else None) if options.find_time else None
    by_subjects = _split_by_subjects(subjects) if subjects else None
    by_time = _split_by_time(times.column) if times else None

    if times and by_time and times.is_sure and (not sure_subjects or _is_long_panel(sure_subjects, times)):
        return _add_previous(by_time, examined, times.column, sure_subjects).compared_with(at_random, by_subjects)
    by_copies = _split_by_copies(data)
    if by_copies and _do_copies_explain(by_copies, sure_subjects):
        return _choose_copies_or_random(by_copies, at_random, by_time)
    if by_subjects and sure_subjects:
        return by_subjects.compared_with(at_random, by_time)

    by_order, is_order_sure = _split_by_row_order(examined, options)
    if unnamed := by_order if is_order_sure else _split_by_clusters(examined, options):
        return unnamed.compared_with(at_random, by_subjects)
    return _choose_copies_or_random(by_copies, at_random, by_subjects, by_time or by_order)


def _choose_copies_or_random(
    by_copies: Splitting | None, at_random: Splitting, *doubtful: Splitting | None
) -> Splitting:
    return by_copies.compared_with(at_random, *doubtful) if by_copies else at_random.compared_with(*doubtful)


def _do_copies_explain(by_copies: Splitting, subjects: Subjects | None) -> bool:
    """Say whether copies alone explain why neighbours are alike, or why a measurement that looks like a subject repeats."""
    if subjects and subjects.is_label:
        return False
    n_distinct = int(by_copies.groups.max()) + 1
    are_many = n_distinct < (1 - MANY_COPIES) * len(by_copies.groups)
    return are_many or (subjects is not None and subjects.count > (1 - MANY_COPIES) * n_distinct)


def _is_long_panel(subjects: Subjects, times: Times) -> bool:
    """Say whether a few series run over many dates, as the weekly sales of some regions do."""
    n_times = len(np.unique(times.column.present))
    return times.is_calendar and n_times >= LONG_PANEL * subjects.count and not names_subject(subjects.name)


def _split_at_random(data: LabelledRows) -> Splitting:
    return Splitting(SplitKind.RANDOM, np.arange(len(data)))


def _split_by_copies(data: LabelledRows) -> Splitting | None:
    groups = group_copies(data)
    n_groups = int(groups.max()) + 1
    if n_groups == len(data):
        return None
    if n_groups < MIN_GROUPS:
        raise InputError(f"Too few groups: only {n_groups} rows differ, and a diagnosis needs at least {MIN_GROUPS}.")
    return Splitting(SplitKind.GROUPS, groups, decisions=(Decision(DecisionKind.COPIES, count=len(data) - n_groups),))


def _split_by_subjects(subjects: Subjects) -> Splitting:
    decision = Decision(DecisionKind.SUBJECTS, subjects.name, count=subjects.count)
    label = subjects.name if subjects.is_label else None
    return Splitting(SplitKind.GROUPS, subjects.groups, column=subjects.name, decisions=(decision,), label=label)


def _split_by_time(time: Column, reason: DecisionKind = DecisionKind.TIME_ORDER) -> Splitting | None:
    folds = make_forward_folds(time)
    if not folds:
        return None
    parts = (decision for decision in time.decisions if decision.kind is DecisionKind.DATE_PART)
    return Splitting(
        SplitKind.TIME, np.arange(len(time.values)), folds, time.name, (Decision(reason, time.name), *parts)
    )


def _add_previous(by_time: Splitting, data: LabelledRows, time: Column, subjects: Subjects | None) -> Splitting:
    groups = subjects.groups if subjects else None
    series = find_series(data, time.values, groups)
    return replace(by_time, previous=find_previous(time.values, groups if series is None else series))


def _split_by_chosen_time(data: LabelledRows, times: Times, subjects: Subjects | None) -> Splitting:
    by_time = _split_by_time(times.column)
    if by_time is None:
        problem = (
            f"{format_value(times.column.name)} must hold dates or numbers that tell earlier rows from later ones."
        )
        raise SettingError("time", problem)
    return _add_previous(by_time, data, times.column, subjects)


def _split_by_groups_and_time(data: LabelledRows, subjects: Subjects, times: Times) -> Splitting:
    """Test on later rows of other groups than a model was trained on."""
    by_subjects = _split_by_subjects(subjects)
    by_time = _split_by_chosen_time(data, times, subjects)
    folds = separate_groups(by_time.folds, subjects.groups)
    if subjects.count < MIN_GROUPS or not folds:
        raise InputError(
            f"Too few groups: there are {subjects.count}. A split by groups and time needs at least {MIN_GROUPS}, "
            "and earlier rows of other groups to train on."
        )
    by_both = replace(
        by_time,
        groups=subjects.groups,
        folds=folds,
        column=f"{by_subjects.column}, {by_time.column}",
        decisions=by_subjects.decisions + by_time.decisions,
    )
    return by_both.compared_with(_split_at_random(data), by_subjects, by_time)


def _split_by_row_order(data: LabelledRows, options: SplitOptions) -> tuple[Splitting | None, bool]:
    """Return the split that the order of the rows suggests, if the user allows its kind, and whether it should lead."""
    order = find_row_order(data) if options.find_groups or options.find_time else None
    if order and order.runs is not None and options.find_groups:
        decision = Decision(DecisionKind.RUNS, count=int(order.runs.max()) + 1)
        return Splitting(SplitKind.GROUPS, order.runs, decisions=(decision,)), order.is_sure
    if order and order.runs is None and options.find_time:
        by_time = _split_by_time(Column("", np.arange(len(data), dtype=float)), DecisionKind.ROW_ORDER)
        return by_time and replace(by_time, previous=np.arange(len(data)) - 1), order.is_sure
    return None, False


def _split_by_clusters(data: LabelledRows, options: SplitOptions) -> Splitting | None:
    clusters = find_clusters(data) if options.find_groups else None
    if clusters is None:
        return None
    return Splitting(
        SplitKind.GROUPS, clusters, decisions=(Decision(DecisionKind.CLUSTERS, count=int(clusters.max()) + 1),)
    )


def _split_as_given(data: LabelledRows, folds: tuple[Fold, ...], subjects: Subjects | None) -> Splitting:
    """Use the user's folds. If they part the user's groups, say so, and compare them with a split that does not."""
    decision = Decision(DecisionKind.GIVEN_FOLDS, count=len(folds))
    if subjects is None:
        return Splitting(SplitKind.GIVEN, group_copies(data), folds, decisions=(decision,))
    given = Splitting(SplitKind.GIVEN, subjects.groups, folds, decisions=(decision,))
    n_leaking = count_leaking_folds(folds, subjects.groups)
    if not n_leaking:
        return replace(given, column=subjects.name)
    warning = Decision(DecisionKind.IGNORED_GROUPS, subjects.name, count=n_leaking)
    by_subjects = _split_by_subjects(subjects) if subjects.count >= MIN_GROUPS else None
    return replace(given, decisions=(decision, warning)).compared_with(by_subjects)

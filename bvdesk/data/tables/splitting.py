"""Choosing how a table's rows may be parted, so that no model is tested on what it has in effect seen."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import shown
from bvdesk.data.tables.column import Column
from bvdesk.data.tables.copies import groups_of_copies
from bvdesk.data.tables.decisions import Decided, Decision, Omission
from bvdesk.data.tables.dependence import Evidence
from bvdesk.data.tables.frame import Fold, Split
from bvdesk.data.tables.subjects import find_subject, subject_numbers
from bvdesk.data.tables.time_order import find_time_order, forward_folds
from bvdesk.samples import Array

FEWEST_GROUPS = 5
FEWEST_TO_TRAIN = 8  # rows, in a fold that the user gave


@dataclass(frozen=True, eq=False)
class SplitOptions:
    """What the user chose. Arrays have an entry for each row of the source, also for one without a target."""

    groups: Array | None = None
    group_name: str = ""
    time: Column | None = None  # numbers that rise with time
    folds: tuple[Fold, ...] = ()
    find_groups: bool = True
    find_time: bool = True
    kept_inputs: Collection[str] = ()  # columns whose type the user chose, which are not taken for subjects


@dataclass(frozen=True, eq=False)
class Splitting:
    split: Split
    groups: Array
    folds: tuple[Fold, ...] = ()
    decisions: tuple[Decision, ...] = ()
    subject: str | None = None  # a column that was found to name the groups, and so is no input


def choose_splitting(evidence: Evidence, options: SplitOptions, kept: Array) -> Splitting:
    """`kept` marks the source's rows that are in `evidence`. A choice of the user's comes before anything that is found."""
    if options.time is not None and (options.groups is not None or options.folds):
        raise SettingError("time", "cannot be given together with groups or cv. Rows are split in one way.")
    if options.groups is not None:
        chosen = _by_groups(np.unique(options.groups[kept], return_inverse=True)[1], options.group_name)
    elif options.time is not None:
        chosen = _by_time(evidence, replace(options.time, values=options.time.values[kept]))
    elif options.folds:
        chosen = _at_random(evidence)
    else:
        chosen = _as_found(evidence, options)
    if options.folds:
        given = Decision(Decided.GIVEN_FOLDS, count=len(options.folds))
        return Splitting(Split.GIVEN, chosen.groups, _among(options.folds, kept), (given,))
    if not chosen.folds and (count := chosen.groups.max() + 1) < FEWEST_GROUPS:
        raise InputError(f"Too few groups: there are {count}, and a diagnosis needs at least {FEWEST_GROUPS}.")
    return chosen


def _as_found(evidence: Evidence, options: SplitOptions) -> Splitting:
    """A panel has both subjects and times, and is split by subject."""
    undecided = [column for column in evidence.columns if column.name not in options.kept_inputs]
    if options.find_groups and (subject := find_subject(replace(evidence, columns=undecided))):
        is_the_only_input = all(column is subject or column.omission for column in evidence.columns)
        if not is_the_only_input:
            return replace(_by_groups(subject_numbers(subject), subject.name), subject=subject.name)
    if options.find_time and (order := find_time_order(evidence)):
        return _by_time(evidence, order)
    return _at_random(evidence)


def _by_groups(groups: Array, name: str) -> Splitting:
    return Splitting(Split.GROUPS, groups, (), (Decision(Decided.SUBJECTS, name, count=int(groups.max()) + 1),))


def _by_time(evidence: Evidence, order: Column) -> Splitting:
    decision = Decision(Decided.TIME_ORDER if order.name else Decided.ROW_ORDER, order.name)
    return Splitting(Split.TIME, np.arange(len(evidence)), forward_folds(order), (decision,))


def _at_random(evidence: Evidence) -> Splitting:
    """Copies stay together, also if their ids differ. Beside few other inputs, free text may be what tells rows apart."""
    used = [column.values for column in evidence.columns if not column.omission]
    texts = [column.values for column in evidence.columns if column.omission is Omission.FREE_TEXT]
    groups = groups_of_copies(used if len(used) > 2 else used + texts, evidence.target)
    copies = len(groups) - int(groups.max()) - 1
    if not copies:
        return Splitting(Split.RANDOM, groups)
    return Splitting(Split.GROUPS, groups, (), (Decision(Decided.COPIES, count=copies),))


def _among(folds: tuple[Fold, ...], kept: Array) -> tuple[Fold, ...]:
    """With the rows numbered among those that are kept."""
    places = kept.cumsum() - 1
    found = tuple(Fold(*(places[rows[kept[rows]]] for rows in (fold.training, fold.held))) for fold in folds)
    for number, fold in enumerate(found, 1):
        if len(fold.training) < FEWEST_TO_TRAIN or not len(fold.held):
            problem = f"must train on at least {FEWEST_TO_TRAIN} rows and test on some, unlike its split {number}."
            raise SettingError("cv", problem)
        if len(both := np.intersect1d(fold.training, fold.held)):
            raise SettingError(
                "cv", f"trains and tests on the same rows in its split {number}, such as {shown(int(both[0]))}."
            )
    return found

"""How a table's rows may be parted, so that no model is tested on what it has in effect seen: a copy, a subject, or the future."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.samples import Array
from bvdesk.core.settings import shown
from bvdesk.tables.column import Column, RawColumn
from bvdesk.tables.column_types import ID_NAME
from bvdesk.tables.decisions import Decided, Decision, Omission
from bvdesk.tables.frame import FOLDS, Fold, Split
from bvdesk.tables.quantities import as_days

FEWEST_GROUPS = 5
FEWEST_TO_TRAIN = 8  # rows, in a fold that the user gave
FINE = 20  # distinct values, at the least, in a column that is too fine for chance repeats
FEW_COPIES = 0.02  # so small a share of repeats comes by chance among rounded values, and hardly moves the error
COMPARED_FOR_COPIES = 40  # columns
MOST_REGRESSORS = 30
FEWEST_NAMED, FEWEST_UNNAMED = 8, 20  # subjects, with and without a name that says so; fewer are the levels of a factor
CHANCE = 1e-4  # that independent rows look as alike
MOST_COMPARED = 50  # columns, for a panel
_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|person|individual|patient|participant|respondent|student|pupil|child|user|customer|client|employee|"
    r"worker|player|speaker|animal|household|family|firm|company)([\s_.-]?(id|no|nr|num|number|name|code))?",
    re.IGNORECASE,
)
FEWEST_MOMENTS = 10  # distinct times, for an order that nobody asked for
CLEAR, SLIGHT = 4.5, 0.15  # a correlation between neighbours must pass so many standard errors, and this size
WANDERING = 3  # a random walk changes 8 times as much in 8 steps as in one, and independent rows just as much
TIME_NAME = re.compile(r"t|(.*[\s_.-])?(time|timestamp|date|year|yr|month|week|day|period|quarter|step)", re.IGNORECASE)
_CALENDAR_NAME = re.compile(r"(year|yr|month|quarter)$", re.IGNORECASE)
_NOT_OF_THE_ROW = re.compile(r"birth|born|dob|buil[td]|found|expir", re.IGNORECASE)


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


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows that have a target, with all their columns, also those that are left out."""

    columns: Sequence[Column]
    target: Array  # numbers, or a class's number
    is_classes: bool

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def outcome(self) -> Array:
        """The target as one number for each row, without outliers: its rank, or whether it is the commonest class."""
        if self.is_classes:
            return (self.target == np.bincount(self.target.astype(int)).argmax()).astype(float)
        return ranks(self.target)

    @cached_property
    def residuals(self) -> Array:
        """The ranks of what a linear model leaves. Dependence can hide there, behind a strong input."""
        numeric = [column.values for column in self.columns if not (column.labels or column.omission)]
        numeric = numeric[: min(MOST_REGRESSORS, len(self) // 10)]
        if self.is_classes or not numeric:
            return self.outcome
        design = np.column_stack([_standardised(values) for values in numeric])
        target = _standardised(self.target)
        left = target - design @ np.linalg.lstsq(design.T @ design, design.T @ target)[0]
        return ranks(left.round(9))  # an exact fit leaves only rounding errors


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


def groups_of_copies(inputs: Sequence[Array], target: Array) -> Array:
    """A number for each row, from 0, which copies share."""
    each_alone = np.arange(len(target))
    if not inputs:
        return each_alone
    columns = [target, *inputs]
    hashes = sum((_hashed(column, place) for place, column in enumerate(columns)), np.zeros(len(target), np.uint64))
    distinct, groups = np.unique(hashes, return_inverse=True)
    if len(distinct) > (1 - FEW_COPIES) * len(target):
        return each_alone
    are_copies = _has_a_fine_column(columns, len(distinct)) or _repeat_beyond_chance(columns, hashes)
    return groups if are_copies else each_alone


def _has_a_fine_column(columns: Sequence[Array], distinct_rows: int) -> bool:
    values = [len(np.unique(column)) for column in columns[:COMPARED_FOR_COPIES]]
    is_one_input_and_a_class = len(columns) == 2 and values[0] < distinct_rows / 2
    return max(values) >= max(FINE, distinct_rows / 2) and not is_one_input_and_a_class


def _repeat_beyond_chance(columns: Sequence[Array], hashes: Array) -> bool:
    """Independent inputs would repeat far less. Related ones repeat more, but then also in all but one column."""
    exact, all_pairs = _equal_pairs(hashes), len(hashes) * (len(hashes) - 1) / 2
    by_chance = all_pairs * np.prod([_equal_pairs(column) / all_pairs for column in columns[1:COMPARED_FOR_COPIES]])
    compared = enumerate(columns[:COMPARED_FOR_COPIES])
    nearly = sum(_equal_pairs(hashes - _hashed(column, place)) - exact for place, column in compared)
    return bool(exact >= 5 and exact > 5 * by_chance and exact > 2 * nearly)


def _equal_pairs(values: Array) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1)) / 2


def _hashed(column: Array, place: int) -> Array:
    """A row's hash is the sum of these, so that one column can be taken out again."""
    bits = (column + 0.0).view(np.uint64) + np.uint64(place + 1)  # adding 0 turns −0 into 0
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15 + 2 * place)
    return bits ^ (bits >> np.uint64(31))


def ranks(values: Array) -> Array:
    """Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places]


def roughness(values: Array, lag: int = 1) -> float:
    """Half the mean square of the change over `lag` places, as a share of the variance: about 1 if they are independent."""
    variance = values.var()
    return float(np.mean((values[lag:] - values[:-lag]) ** 2) / (2 * variance)) if variance else 1.0


def chance_of_such_groups(values: Array, groups: Array) -> float:
    """The p-value of a one-way analysis of variance. `groups` are numbered from 0, with none empty."""
    from scipy.special import fdtrc

    counts = np.bincount(groups)
    between = float(counts @ (np.bincount(groups, values) / counts - values.mean()) ** 2)
    within = max(float(values.var()) * len(values) - between, 1e-300)
    degrees = len(counts) - 1, len(values) - len(counts)
    return float(fdtrc(*degrees, between / degrees[0] / within * degrees[1])) if between else 1.0


def _standardised(values: Array) -> Array:
    """Missing values become the mean."""
    present = values[~np.isnan(values)]
    return np.nan_to_num((values - present.mean()) / (present.std() or 1)) if len(present) else np.zeros(len(values))


def find_subject(evidence: Evidence) -> Column | None:
    """A column that names who a row is about, and whose rows have alike targets. A category that is an input does not."""
    candidates = [column for column in evidence.columns if _may_name_subjects(column)]
    subjects = [column for column in candidates if _names_subjects(column, evidence)]
    return max(subjects, key=lambda column: (_is_called_subject(column), subject_numbers(column).max()), default=None)


def subject_numbers(column: Column) -> Array:
    """From 0, for each row. One without a value is a subject of its own."""
    alone = np.nanmax(column.values) + 1 + np.arange(len(column.values))
    return np.unique(np.where(np.isnan(column.values), alone, column.values), return_inverse=True)[1]


def _is_called_subject(column: Column) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(column.name))


def _may_name_subjects(column: Column) -> bool:
    if column.omission is Omission.DATE or TIME_NAME.fullmatch(column.name):
        return False
    return len(column.present) > 0.9 * len(column.values) and not (column.present % 1).any()


def _names_subjects(column: Column, evidence: Evidence) -> bool:
    subjects = subject_numbers(column)
    counts = np.bincount(subjects)
    enough = len(counts) >= (FEWEST_NAMED if _is_called_subject(column) else FEWEST_UNNAMED)
    if not enough or len(counts) > 0.9 * len(subjects) or counts.max() > len(subjects) / 4:
        return False
    is_named = _is_called_subject(column) or ID_NAME.search(column.name)
    if not (is_named or _is_laid_out_as_a_panel(column, subjects, evidence)):
        return False
    return any(chance_of_such_groups(values, subjects) < CHANCE for values in (evidence.outcome, evidence.residuals))


def _is_laid_out_as_a_panel(column: Column, subjects: Array, evidence: Evidence) -> bool:
    """Two of three signs: as many rows for each, rows in blocks, and other columns that are fixed for each."""
    counts = np.bincount(subjects)
    usual_count = np.bincount(counts).argmax()
    is_balanced = usual_count > 1 and np.mean(counts == usual_count) >= 0.7
    in_blocks = np.count_nonzero(np.diff(subjects)) < len(counts)
    if not (is_balanced or in_blocks) or not (column.labels or _is_only_a_number(column, subjects, evidence)):
        return False
    others = [other for other in evidence.columns[:MOST_COMPARED] if other is not column]
    return bool(is_balanced and in_blocks) or any(_is_fixed_for_each(other.values, subjects) for other in others)


def _is_only_a_number(column: Column, subjects: Array, evidence: Evidence) -> bool:
    """A dose or an age moves the target smoothly. Numbers that count subjects do not, and leave few gaps."""
    counts, places = np.bincount(subjects), subjects / subjects.max()
    means = np.bincount(subjects, evidence.outcome) / counts
    off_the_trend = evidence.outcome - np.polynomial.Polynomial.fit(places, evidence.outcome, deg=3)(places)
    is_rough = roughness(means) > 0.6 and chance_of_such_groups(off_the_trend, subjects) < CHANCE
    return bool(is_rough and np.ptp(column.present) < 1.5 * len(counts))


def _is_fixed_for_each(values: Array, subjects: Array) -> bool:
    values = np.nan_to_num(values)
    if np.unique(values, return_counts=True)[1].max() > 0.9 * len(values):
        return False
    one_of_each = np.zeros(subjects.max() + 1)
    one_of_each[subjects] = values
    return bool((one_of_each[subjects] == values).all())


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
    """A number that is only called a time may be a duration, or the x of a curve, unless it orders other inputs."""
    known = moments[~np.isnan(moments)]
    counts = np.unique(known, return_counts=True)[1]
    if len(known) < 0.9 * len(moments) or len(counts) < FEWEST_MOMENTS or counts.max() > len(known) / 4:
        return False
    has_other_inputs = any(other is not column and not other.omission for other in evidence.columns)
    is_calendar = bool(_CALENDAR_NAME.search(column.name)) and known.min() >= 1000  # such as 1950, or 200001
    return _is_date(column) or ((has_other_inputs or is_calendar) and _is_sorted(known))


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

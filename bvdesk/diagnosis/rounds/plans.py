"""What the rounds fit: the user's models at several training sizes, a constant, and the reference models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bvdesk.diagnosis.references.panel import list_references
from bvdesk.diagnosis.rounds.constants import Constant, list_constants
from bvdesk.diagnosis.table import SMALL_TABLE, Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner
from bvdesk.learners.families import Family, group_into_families
from bvdesk.tables.frame import FOLDS

FULL_ROUNDS = 5  # in which the fits of every role are made
SMALL_TABLE_FULL_ROUNDS = 10
CURVE_DIVISORS = (1, 2, 4)  # of the largest training size, which give the sizes of the learning curve
MIN_CURVE_SIZE = 8  # rows
NEARER_FOLDS = (20, 100)  # which leave 95% and 99% of the rows for training
HEAT_ROWS = 150  # that every reference model is tested on, if two rounds hold out so many
ENOUGH_TEST_ROWS = 20_000  # independent ones, on which a gain of 2% is clear


class Role(Enum):
    """What a fit is for."""

    MAIN = auto()  # the user's models, on the training sets that the result describes
    LEARNING_CURVE = auto()  # the same at other sizes
    ALL_DATA = auto()  # the same, fitted once to all the training rows of a round
    NEARER = auto()  # the same, with fewer rows held out
    OTHER_SPLIT = auto()  # the same, with the rows held out in another way
    BASELINE = auto()  # constant guesses, on the rows of ALL_DATA
    REFERENCE = auto()  # one of bvdesk's own models, likewise
    TRIAL = auto()  # a remedy, likewise

    @property
    def compares_sets(self) -> bool:
        """Whether a round fits several training sets, and so measures the variance."""
        return self in (Role.MAIN, Role.LEARNING_CURVE)

    @property
    def fits_users_models(self) -> bool:
        return self not in (Role.BASELINE, Role.REFERENCE, Role.TRIAL)


@dataclass(frozen=True)
class FitPlan:
    """Models that have one role, and are fitted to the same training sets."""

    role: Role
    size: int  # of those sets, at most
    families: tuple[Family, ...]
    n_rounds: int  # unless the run has fewer; `rounds.extension` may add to them afterwards
    shares_fits: bool = False  # among the five rounds of a shuffle
    n_folds: int = FOLDS  # that the rows are shuffled into, unless the table has its own
    other_split: int | None = None  # an index into the frame's other splits
    name: str = ""  # of a model that is not the user's

    @property
    def rounds_per_fit(self) -> int:
        return FOLDS if self.shares_fits else 1

    def has_new_fits_in(self, round_index: int) -> bool:
        return round_index < self.n_rounds and round_index % self.rounds_per_fit == 0

    def split_table(self, table: Table) -> Table:
        """Return the table with the split that this plan's rounds follow."""
        if self.other_split is None:
            return table
        return table.with_frame(table.frame.split_as(table.frame.other_splits[self.other_split]))


def count_full_rounds(table: Table) -> int:
    """Count the rounds in which the fits of every role are made. They test on each fold equally often."""
    wanted = SMALL_TABLE_FULL_ROUNDS if len(table.frame) <= SMALL_TABLE else FULL_ROUNDS
    n_folds = table.frame.fold_count
    return n_folds * max(1, wanted // n_folds)


def count_pilot_rounds(table: Table) -> int:
    """Count the rounds after which a run may stop early. Only the main fits go on from there."""
    return 2 * count_full_rounds(table)


def count_rounds_to_test(table: Table, n_rows: int, n_folds: int) -> int:
    """Count the rounds that hold out so many independent rows, if each holds out one of `n_folds` folds."""
    return math.ceil(n_rows * n_folds / (table.frame.groups.max() + 1))


def plan_fits(table: Table, variants: Sequence[Learner], options: Options) -> list[FitPlan]:
    """Plan all the fits that a diagnosis without a budget may make. The main ones come first."""
    n_main_rounds = max(options.replicates, table.default_replicates)
    main = [
        FitPlan(Role.MAIN, table.domain.size, (family,), n_main_rounds, shares_fits=table.shares_fits)
        for family in group_into_families(variants)
    ]
    size = table.n_train_rows
    n_rounds = count_full_rounds(table)
    constants = tuple(group_into_families(list_constants(table, options)))
    return [
        *main,
        FitPlan(Role.ALL_DATA, size, _families_that_suit(variants, table, size), n_rounds),
        FitPlan(Role.BASELINE, size, constants, n_rounds, name=Constant.title),
        *_plan_learning_curve(table, variants),
        *_plan_other_splits(table, variants),
        *_plan_nearer_fits(table, variants),
        *(_plan_references(table, variants, options) if table.advice else []),
    ]


def _plan_learning_curve(table: Table, variants: Sequence[Learner]) -> list[FitPlan]:
    is_cheap = table.can_share_fits and len(table.frame) <= SMALL_TABLE
    n_rounds = count_pilot_rounds(table) if is_cheap else count_full_rounds(table)
    plans = []
    for divisor in CURVE_DIVISORS:
        size = table.max_size // divisor
        if size >= MIN_CURVE_SIZE and size != table.domain.size:
            families = _families_that_suit(variants, table, size)
            plans.append(FitPlan(Role.LEARNING_CURVE, size, families, n_rounds, shares_fits=table.can_share_fits))
    return plans


def _plan_other_splits(table: Table, variants: Sequence[Learner]) -> list[FitPlan]:
    plans = []
    for index, other in enumerate(table.frame.other_splits):
        split_table = table.with_frame(table.frame.split_as(other))
        size = split_table.n_train_rows
        families = _families_that_suit(variants, table, size)
        plans.append(FitPlan(Role.OTHER_SPLIT, size, families, split_table.frame.fold_count, other_split=index))
    return plans


def _plan_nearer_fits(table: Table, variants: Sequence[Learner]) -> list[FitPlan]:
    """Plan fits to nearly all the rows. They have no rounds, until a model's learning curve shows that it needs them."""
    frame = table.frame
    if frame.folds or table.has_fixed_fits:
        return []
    plans = []
    previous_folds = FOLDS
    for wanted_folds in NEARER_FOLDS:
        n_folds = min(wanted_folds, int(frame.groups.max()) + 1)
        if n_folds >= 2 * previous_folds:
            size = len(frame) - math.ceil(len(frame) / n_folds)
            plans.append(FitPlan(Role.NEARER, size, _families_that_suit(variants, table, size), 0, n_folds=n_folds))
            previous_folds = n_folds
    return plans


def _plan_references(table: Table, variants: Sequence[Learner], options: Options) -> list[FitPlan]:
    """Plan the heat, in which every reference model runs. Only the best go on from there."""
    n_heat_rounds = min(2, count_rounds_to_test(table, HEAT_ROWS, table.frame.fold_count))
    return [
        FitPlan(
            Role.REFERENCE,
            reference.max_rows or len(table.frame),
            tuple(group_into_families([options.adapt_learner(reference.learner)])),
            n_heat_rounds,
            name=reference.name,
        )
        for reference in list_references(table, variants, options)
    ]


def _families_that_suit(variants: Sequence[Learner], table: Table, size: int) -> tuple[Family, ...]:
    """Group the variants that can be trained on so many rows. They keep their indices."""
    domain = table.domain
    return tuple(group_into_families([variant if variant.can_fit(domain, size) else None for variant in variants]))

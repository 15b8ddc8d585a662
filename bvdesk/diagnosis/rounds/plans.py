"""What a round fits: the user's models at several training sizes, and the reference models that set the floor."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, Literal

import numpy as np

from bvdesk.core.samples import Points, Sample
from bvdesk.diagnosis.table import SMALL_TABLE, Table
from bvdesk.learners import Fit, Learner, build_learner
from bvdesk.learners.families import Family, group_into_families
from bvdesk.tables.frame import FOLDS

FULL_ROUNDS = 5  # in which the fits of every role are made
SMALL_TABLE_FULL_ROUNDS = 10
CURVE_DIVISORS = (1, 2, 4)  # of the largest training size, which give the sizes of the learning curve
MIN_CURVE_SIZE = 8  # rows

# The reference models.
NEIGHBOUR_COUNTS = (3, 10, 30)
MAX_SIMPLE_ROWS = 5000  # that nearest neighbours and linear models train on
MAX_BOOSTING_ROWS = 50_000
MAX_NEIGHBOUR_PAIRS = 100_000_000  # of a training row and a row of the table, all of which are compared
MIN_NEIGHBOUR_ROWS = 1000  # however many pairs that makes
BOOSTING_TREES = 100  # fewer with many classes, since each class has its own
MIN_BOOSTING_TREES = 15


class Role(Enum):
    """What a fit is for."""

    MAIN = auto()  # the user's models, on the training sets that the result describes
    LEARNING_CURVE = auto()  # the same at other sizes
    ALL_DATA = auto()  # the same, fitted once to all the training rows of a round
    BASELINE = auto()  # the constant predictor
    REFERENCE = auto()  # bvdesk's own models, for the floor
    TRIAL = auto()  # a remedy, on the rows of ALL_DATA


@dataclass(frozen=True)
class FitPlan:
    """Models that have one role, and are fitted to the same training sets."""

    role: Role
    size: int  # of those sets
    families: tuple[Family, ...]
    names: tuple[str, ...] = ()  # of bvdesk's own models, by their index
    shares_fits: bool = False  # among the five rounds of a shuffle
    max_rounds: float = math.inf  # the main fits go on to the end, and the others have enough sooner

    @property
    def rounds_per_fit(self) -> int:
        return FOLDS if self.shares_fits else 1

    def has_new_fits_in(self, round_index: int) -> bool:
        return round_index < self.max_rounds and round_index % self.rounds_per_fit == 0


class Constant(Learner):
    """Predicts the mean target everywhere."""

    title: ClassVar[str] = "the constant predictor"
    offered_to_users: ClassVar[bool] = False

    kind: Literal["constant"] = "constant"

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        weights = sample.weights if sample.weights is not None and sample.weights.any() else None
        return Fit(np.tile(np.average(sample.targets, axis=0, weights=weights), (len(queries), 1)))


def count_full_rounds(table: Table) -> int:
    """Count the rounds in which the fits of every role are made. They test on each fold equally often."""
    wanted = SMALL_TABLE_FULL_ROUNDS if len(table.frame) <= SMALL_TABLE else FULL_ROUNDS
    n_folds = table.frame.fold_count
    return n_folds * max(1, wanted // n_folds)


def count_pilot_rounds(table: Table) -> int:
    """Count the rounds after which a run may stop early. Only the main fits go on from there."""
    return 2 * count_full_rounds(table)


def plan_fits(table: Table, variants: Sequence[Learner]) -> tuple[FitPlan, ...]:
    """Plan all the fits of a round. The main ones come first."""
    main = [
        FitPlan(Role.MAIN, table.domain.size, (family,), shares_fits=table.shares_fits)
        for family in group_into_families(variants)
    ]
    all_data = FitPlan(
        Role.ALL_DATA,
        table.n_train_rows,
        _families_that_suit(variants, table, table.n_train_rows),
        max_rounds=count_full_rounds(table),
    )
    references = _plan_references(table) if table.advice else []
    return (*main, all_data, *_plan_learning_curve(table, variants), *references)


def _plan_learning_curve(table: Table, variants: Sequence[Learner]) -> list[FitPlan]:
    is_cheap = table.can_share_fits and len(table.frame) <= SMALL_TABLE
    max_rounds = count_pilot_rounds(table) if is_cheap else count_full_rounds(table)
    plans = []
    for divisor in CURVE_DIVISORS:
        size = table.max_size // divisor
        if size >= MIN_CURVE_SIZE and size != table.domain.size:
            families = _families_that_suit(variants, table, size)
            plans.append(
                FitPlan(Role.LEARNING_CURVE, size, families, shares_fits=table.can_share_fits, max_rounds=max_rounds)
            )
    return plans


def _plan_references(table: Table) -> list[FitPlan]:
    """Plan bvdesk's own models. Any model bounds the noise from above, whatever it trained on, so slow ones get fewer rows."""
    domain = table.domain

    def plan(role: Role, size: int, models: Mapping[str, Learner]) -> FitPlan:
        families = tuple(group_into_families(list(models.values())))
        return FitPlan(role, size, families, tuple(models), table.shares_fits, count_full_rounds(table))

    def build(kind: str, **settings: object) -> Learner:
        return build_learner({"kind": kind, **settings}, domain)

    plans = [plan(Role.BASELINE, domain.size, {Constant.title: Constant()})]
    if not table.frame.names:
        return plans

    neighbours = {
        f"nearest neighbours with k = {k}": build("knn", k=k) for k in NEIGHBOUR_COUNTS if 2 * k <= domain.size
    }
    linear = {"a linear model": build("logistic" if domain.classes else "ridge")}
    if not domain.classes:  # a penalty hides a signal that lies in the differences of similar inputs
        linear["a linear model without a penalty"] = build("ridge", alpha=1e-6)
    linear_size = min(domain.size, MAX_SIMPLE_ROWS)
    neighbour_size = min(linear_size, max(MIN_NEIGHBOUR_ROWS, MAX_NEIGHBOUR_PAIRS // len(table.frame)))
    if neighbour_size == linear_size:
        plans.append(plan(Role.REFERENCE, linear_size, neighbours | linear))
    else:
        plans.append(plan(Role.REFERENCE, neighbour_size, neighbours))
        plans.append(plan(Role.REFERENCE, linear_size, linear))

    n_trees = max(MIN_BOOSTING_TREES, BOOSTING_TREES // max(1, domain.classes // 2))
    boosting = build("boosting", trees=n_trees, max_depth=6, learning_rate=0.2)
    plans.append(plan(Role.REFERENCE, min(domain.size, MAX_BOOSTING_ROWS), {"gradient boosting": boosting}))
    return plans


def _families_that_suit(variants: Sequence[Learner], table: Table, size: int) -> tuple[Family, ...]:
    """Group the variants that can be trained on so many rows. They keep their indices."""
    domain = table.domain
    return tuple(group_into_families([variant if variant.can_fit(domain, size) else None for variant in variants]))

"""The tasks of a round: the user's models, and what the learning curve and the floor need."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain
from bvdesk.diagnosis.rounds.constant import Constant
from bvdesk.diagnosis.table import SMALL_TABLE, Table
from bvdesk.learners import Learner, build_learner
from bvdesk.learners.sweeping import Family, families
from bvdesk.tables.frame import FOLDS

SMALLEST = 8  # rows in a training set of the learning curve
NEIGHBOUR_PAIRS = 100_000_000  # of a training row and a row of the table, in the reference that compares them all
CONSTANT = Constant.title


class Role(Enum):
    MAIN = auto()  # the user's models, on the training sets that the result describes
    CURVE = auto()  # the same at other sizes, for the learning curve
    WHOLE = auto()  # the same on all the rows that are not held out
    REFERENCE = auto()  # bvdesk's own models, for the floor
    TRIAL = auto()  # a remedy, on the rows of WHOLE


@dataclass(frozen=True)
class Piece:
    """One task of a round."""

    role: Role
    size: int  # of its training sets
    families: tuple[Family, ...]
    names: tuple[str, ...] = ()  # of reference models, by place
    shares_fits: bool = False  # among the five rounds of a shuffle, which are then one task

    def round_begun_in(self, replicate: int, table: Table, stage: range) -> int | None:
        """The first round of its task in this replicate of the stage, if it has one.

        A shuffle's task is long, so it begins as soon as the one before has shown its first round. At the end of a stage it would
        leave other workers idle.
        """
        rounds = FOLDS if self.shares_fits else 1
        first = rounds * math.ceil(replicate / rounds)
        begins_in = max(stage.start, first - rounds + 1)
        return first if replicate == begins_in and first < min(stage.stop, self._rounds_wanted(table, stage)) else None

    def _rounds_wanted(self, table: Table, stage: range) -> int:
        """The main pieces go on to the end, and the others have enough sooner."""
        if self.role is Role.MAIN:
            return stage.stop
        is_cheap = self.role is Role.CURVE and self.shares_fits
        return fewest_rounds(table) if is_cheap and len(table.frame) <= SMALL_TABLE else count_full_rounds(table)


def fewest_rounds(table: Table) -> int:
    """After which a run may stop early. Only the main pieces go on from there."""
    return 2 * count_full_rounds(table)


def count_full_rounds(table: Table) -> int:
    """How many rounds have every piece. They hold out each fold as often."""
    wanted, folds = 10 if len(table.frame) <= SMALL_TABLE else 5, table.frame.fold_count
    return folds * max(1, wanted // folds)


def pieces_of(table: Table, variants: Sequence[Learner]) -> tuple[Piece, ...]:
    """The main ones come first."""
    size, can_share, shares = table.domain.size, table.can_share_fits, table.shares_fits
    found = [Piece(Role.MAIN, size, (family,), shares_fits=shares) for family in families(variants)]
    curve = [rows for halvings in range(3) if (rows := table.largest >> halvings) >= SMALLEST and rows != size]
    for role, rows in [(Role.WHOLE, table.available), *((Role.CURVE, rows) for rows in curve)]:
        domain = replace(table.domain, size=rows)
        suited = families([each if _suits(each, domain) else None for each in variants])
        found.append(Piece(role, rows, tuple(suited), shares_fits=can_share and role is Role.CURVE))
    for rows, named in _references(table) if table.advice else ():
        found.append(Piece(Role.REFERENCE, rows, tuple(families(list(named.values()))), tuple(named), shares))
    return tuple(found)


def _references(table: Table) -> list[tuple[int, Mapping[str, Learner]]]:
    """Any model's bias² + noise bounds the noise from above, whatever it trained on. So the dear ones get fewer rows."""
    domain = table.domain

    def learner(kind: str, **settings: object) -> Learner:
        return build_learner({"kind": kind, **settings}, domain)

    constant = (domain.size, {CONSTANT: Constant()})
    if not table.frame.names:
        return [constant]
    simple_rows = min(domain.size, 5000)
    neighbour_rows = min(simple_rows, max(1000, NEIGHBOUR_PAIRS // len(table.frame)))
    neighbours = {f"nearest neighbours with k = {k}": learner("knn", k=k) for k in (3, 10, 30) if 2 * k <= domain.size}
    linear = {"a linear model": learner("logistic" if domain.classes else "ridge")}
    trees = max(15, 100 // max(1, domain.classes // 2))
    boosting = {"gradient boosting": learner("boosting", trees=trees, max_depth=6, learning_rate=0.2)}
    if not domain.classes:  # a penalty hides a signal that lies in the differences of similar inputs
        linear["a linear model without a penalty"] = learner("ridge", alpha=1e-6)
    together = [(simple_rows, neighbours | linear)]
    simple = together if neighbour_rows == simple_rows else [(neighbour_rows, neighbours), (simple_rows, linear)]
    return [constant, *simple, (min(domain.size, 50_000), boosting)]


def _suits(learner: Learner, domain: Domain) -> bool:
    try:
        learner.check(domain)
    except SettingError:
        return False
    return True

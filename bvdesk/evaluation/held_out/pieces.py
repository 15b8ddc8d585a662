"""The tasks of a round: the user's models, and what the learning curve and the floor need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from bvdesk.core.errors import SettingError
from bvdesk.data.tables.dataset import Table
from bvdesk.learners import Learner, build_learner
from bvdesk.learners.constant import Constant
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Domain

SMALLEST = 8  # rows in a training set of the learning curve
SMALL_TABLE = 3000  # rows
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


def full_rounds(table: Table) -> int:
    """How many rounds have every piece. They hold out each fold as often."""
    wanted, folds = 10 if len(table.frame) <= SMALL_TABLE else 5, table.frame.fold_count
    return folds * max(1, wanted // folds)


def pieces_of(table: Table, variants: Sequence[Learner]) -> tuple[Piece, ...]:
    """The main ones come first."""
    size = table.domain.size
    found = [Piece(Role.MAIN, size, (family,)) for family in families(variants)]
    curve = [rows for halvings in range(3) if (rows := table.largest >> halvings) >= SMALLEST and rows != size]
    for role, rows in [(Role.WHOLE, table.available), *((Role.CURVE, rows) for rows in curve)]:
        domain = replace(table.domain, size=rows)
        found.append(Piece(role, rows, tuple(families([each if _suits(each, domain) else None for each in variants]))))
    for rows, named in _references(table) if table.advice else ():
        found.append(Piece(Role.REFERENCE, rows, tuple(families(list(named.values()))), tuple(named)))
    return tuple(found)


def _references(table: Table) -> list[tuple[int, Mapping[str, Learner]]]:
    """Any model's bias² + noise bounds the noise from above, whatever it trained on. So the dear ones get fewer rows."""
    domain = table.domain

    def learner(kind: str, **settings: object) -> Learner:
        return build_learner({"kind": kind, **settings}, domain)

    constant = (domain.size, {CONSTANT: Constant()})
    if not table.frame.names:
        return [constant]
    simple = {f"nearest neighbours with k = {k}": learner("knn", k=k) for k in (3, 10, 30) if 2 * k <= domain.size}
    simple["a linear model"] = learner("logistic" if domain.classes else "ridge")
    trees = max(15, 100 // max(1, domain.classes // 2))
    boosting = {"gradient boosting": learner("boosting", trees=trees, max_depth=6, learning_rate=0.2)}
    return [constant, (min(domain.size, 5000), simple), (min(domain.size, 50_000), boosting)]


def _suits(learner: Learner, domain: Domain) -> bool:
    try:
        learner.check(domain)
    except SettingError:
        return False
    return True

"""Which rows one task trains on, and on which rows it compares those fits."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.rounds import splits
from bvdesk.diagnosis.rounds.plans import Piece, Role
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import seed_of
from bvdesk.engine.study.options import Options
from bvdesk.tables.frame import FOLDS


@dataclass(frozen=True)
class HeldOut:
    """One round's rows, and the training sets that it compares on them. None of those has any of the rows."""

    rows: Array
    sets: list[int]


@dataclass(frozen=True)
class Deal:
    training_sets: list[Array]
    rounds: list[HeldOut]


def deal(table: Table, piece: Piece, number: int, options: Options) -> Deal:
    """For the round with this number and, if the piece shares its fits, the other rounds of its shuffle."""
    random = np.random.default_rng(seed_of(options, number, 0))
    size = piece.size if piece.role is Role.CURVE else table.domain.size
    if piece.shares_fits:
        folds = splits.folds_of(table.frame, options.seed, number // FOLDS)
        width = 1 if 2 * size <= table.largest else 2
        return _shared(table, folds, width, piece.size, random)
    held, rest = splits.hold_out(table.frame, options.seed, number)
    if piece.role in (Role.WHOLE, Role.TRIAL):
        training_sets = [_whole(table, piece, rest, random)]
    else:
        training_sets = _apart(table, rest, table.parts_of(size), piece.size, random)
    return Deal(training_sets, [HeldOut(held, list(range(len(training_sets))))])


def _shared(table: Table, folds: Array, width: int, size: int, random: np.random.Generator) -> Deal:
    """The folds stand in a ring, and a set is drawn from `width` neighbours. So five fits serve all five rounds.

    A round takes the disjoint sets that follow its own fold: two that are two folds wide, or four of one fold.
    """
    sets = [
        splits.some(table.frame, np.flatnonzero((folds - first) % FOLDS < width), size, random)
        for first in range(FOLDS)
    ]
    rounds = [
        HeldOut(np.flatnonzero(folds == held), [(held + step) % FOLDS for step in range(1, FOLDS, width)])
        for held in range(FOLDS)
    ]
    return Deal(sets, rounds)


def _whole(table: Table, piece: Piece, rows: Array, random: np.random.Generator) -> Array:
    whole = rows if table.frame.folds else random.permutation(rows)
    is_cut = piece.role is Role.TRIAL and piece.size < len(whole)
    return random.permutation(whole)[: piece.size] if is_cut else whole


def _apart(table: Table, rows: Array, count: int, size: int, random: np.random.Generator) -> list[Array]:
    """Rows that came in an order of time, or from the user's splitter, keep it: a model may split them again."""
    frame, draw = table.frame, splits.disjoint if table.resampling == "disjoint" else splits.bootstrap
    drawn = draw(frame, rows, count, size, random)
    if not frame.folds:
        return drawn
    place_of_row = np.zeros(len(frame), int)
    place_of_row[rows] = np.arange(len(rows))
    return [each[np.argsort(place_of_row[each])] for each in drawn]

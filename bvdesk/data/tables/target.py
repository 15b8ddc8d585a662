"""Whether the target is a number or a class."""

import re
from dataclasses import dataclass

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.settings import shown
from bvdesk.data.tables.column import Column
from bvdesk.data.tables.decisions import Decided, Decision
from bvdesk.data.tables.options import ColumnType
from bvdesk.samples import Array

MOST_CLASSES = 100
FEW_CODES, MOST_CODES = 10, 30  # whole numbers that are classes; beyond a few, their name or their counts must show it
RARE = 3  # rows; a class with fewer cannot be in the held-out rows and in two training sets
_CLASS_NAME = re.compile(r"(.*[\s_.-])?(class|label|kind|type|category)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Target:
    values: Array  # numbers, or places in `classes`
    classes: tuple[str, ...]
    decisions: tuple[Decision, ...]


def target_of(column: Column, chosen: ColumnType | None) -> Target:
    """From the rows where it is present."""
    values, name = column.present, f"The target {shown(column.name)}"
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        raise InputError(f"{name} is constant, so there is nothing to predict.")
    if not column.labels and (chosen == "number" or not _are_class_codes(column.name, distinct, counts)):
        return Target(values, (), (Decision(Decided.TARGET_NUMBER, column.name),))
    if len(distinct) > min(MOST_CLASSES, len(values) / 2):
        raise InputError(f"{name} has {len(distinct)} different values in {len(values)} rows: too many for classes.")
    classes = tuple(column.labels[int(value)] if column.labels else f"{value:.12g}" for value in distinct)
    rare = [
        Decision(Decided.RARE_CLASS, column.name, label, int(count))
        for label, count in zip(classes, counts, strict=True)
        if count < RARE
    ]
    stated = Decision(Decided.TARGET_CLASSES, column.name, count=len(classes))
    return Target(places.astype(float), classes, (stated, *rare))


def _are_class_codes(name: str, distinct: Array, counts: Array) -> bool:
    if (distinct % 1).any():
        return False
    if len(distinct) == 2 or (_CLASS_NAME.fullmatch(name) and len(distinct) <= min(MOST_CODES, counts.sum() / 5)):
        return True
    if len(distinct) > MOST_CODES or distinct[0] not in (0, 1):
        return False
    unused = distinct[-1] - distinct[0] + 1 - len(distinct)
    if len(distinct) > FEW_CODES:  # a count or a score has tails
        return unused == 0 and counts.min() >= max(RARE, counts.mean() / 2) and counts.max() <= 2 * counts.mean()
    # A coding may skip a number. So may a count, but its highest values are rare.
    return unused == 0 or (unused <= len(distinct) / 3 and counts.min() >= max(RARE, 0.02 * counts.sum()))

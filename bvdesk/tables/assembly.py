"""From typed columns to the frame that a diagnosis runs on: its target, its inputs, and any that gives the target away."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Array
from bvdesk.core.settings import shown
from bvdesk.tables.column import Column
from bvdesk.tables.decisions import Decided, Decision, Omission, about_rows
from bvdesk.tables.frame import Frame, most_categories
from bvdesk.tables.options import ColumnType
from bvdesk.tables.refusals import TableError
from bvdesk.tables.splitting import Evidence, SplitOptions, choose_splitting, ranks

FEWEST_ROWS = 20
_ON_INPUTS = (Decided.COUNTER_KEPT, Decided.POSSIBLE_DATES)
MOST_CLASSES = 100
FEW_CODES, MOST_CODES = 10, 30  # whole numbers that are classes; beyond a few, their name or their counts must show it
RARE = 3  # rows; a class with fewer cannot be in the held-out rows and in two training sets
_CLASS_NAME = re.compile(r"(.*[\s_.-])?(class|label|kind|type|category)", re.IGNORECASE)
_AMOUNT_NAME = re.compile(
    r"(?<![a-z])(age|year|month|week|day|hour|minute|time|count|score|point|rank|size|price)s?(?![a-z])", re.IGNORECASE
)
LEAK_ROWS = 3000  # that are looked at
MISSED = 0.05  # the share of rows that a leak may get wrong
SAME_ORDER = 0.9995  # a rank correlation


def assemble(
    inputs: list[Column],
    outcome: Column,
    outcome_type: ColumnType | None,
    split_options: SplitOptions,
    row_numbers: Array,
    earlier: Sequence[Decision] = (),
) -> Frame:
    """`outcome_type` is None unless the user chose it. `earlier` holds the decisions on the table as a whole."""
    if all(column.omission for column in inputs):  # then a counter is the x of a curve
        inputs = [replace(each, omission=None) if each.omission is Omission.ROW_COUNTER else each for each in inputs]
    needed = [outcome, *(column for column in inputs if not column.omission)]
    if refusals := [column.refusal for column in needed if column.refusal]:
        raise TableError.combining(refusals)
    kept = ~np.isnan(outcome.values)
    if (count := kept.sum()) < FEWEST_ROWS:
        hint = (
            "" if count else " If the cells hold formulas, open the workbook and save it, so that it has their values."
        )
        raise InputError(f"Too few rows: {count} have a target, and a diagnosis needs at least {FEWEST_ROWS}.{hint}")
    target = target_of(outcome, outcome_type)
    if not kept.all():
        inputs = [replace(column, values=column.values[kept]) for column in inputs]
    evidence = Evidence(inputs, target.values, bool(target.classes))
    splitting = choose_splitting(evidence, split_options, kept)
    inputs = [column for column in inputs if column.name != splitting.subject]
    used = [column for column in inputs if not column.omission]
    table = np.array([column.values for column in used]).reshape(len(used), len(target.values)).T

    decisions = [*find_leaks(replace(evidence, columns=used)), *splitting.decisions, *earlier, *target.decisions]
    decisions += [Decision(Decided.LEFT_OUT, each.name, each.omission) for each in inputs if each.omission]
    decisions += about_rows(Decided.NO_TARGET, row_numbers[~kept].tolist(), outcome.name)
    decisions += [decision for decision in outcome.decisions if decision.kind not in _ON_INPUTS]
    most = most_categories(len(table), [len(column.labels) for column in used])
    for column, values in zip(used, table.T, strict=True):
        decisions += column.decisions
        decisions += about_rows(Decided.IMPUTED, row_numbers[kept][np.isnan(values)].tolist(), column.name)
        if len(column.labels) > most:
            decisions.append(Decision(Decided.RARE_CATEGORIES, column.name, count=most))
    return Frame(
        inputs=table,
        names=tuple(column.name for column in used),
        categories=tuple(len(column.labels) for column in used),
        target=target.values,
        target_name=outcome.name,
        classes=target.classes,
        groups=splitting.groups,
        lines=row_numbers[kept],
        decisions=tuple(decisions),
        labels=tuple(column.labels for column in used),
        split=splitting.split,
        folds=splitting.folds,
    )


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
        are_even = counts.min() >= max(RARE, counts.mean() / 2) and counts.max() <= 2 * counts.mean()
        return unused == 0 and are_even and not _AMOUNT_NAME.search(name)
    # A coding may skip a number. So may a count, but its highest values are rare.
    return unused == 0 or (unused <= len(distinct) / 3 and counts.min() >= max(RARE, 0.02 * counts.sum()))


def find_leaks(evidence: Evidence) -> list[Decision]:
    """With a single input there is nothing else to learn from, and so no leak."""
    used = [column for column in evidence.columns if not column.omission]
    rows = np.random.default_rng(0).permutation(len(evidence))[:LEAK_ROWS]
    gives_away = _gives_the_class_away if evidence.is_classes else _gives_the_number_away
    leaks = [column for column in used if gives_away(column, rows, evidence.target[rows])] if len(used) > 1 else []
    return [Decision(Decided.LEAK, column.name) for column in leaks]


def _gives_the_number_away(column: Column, rows: Array, target: Array) -> bool:
    """It equals the target nearly everywhere, or rises or falls with it."""
    values = column.values[rows]
    known = ~np.isnan(values)
    if column.labels or known.mean() < 1 - MISSED or not (np.ptp(values[known]) and np.ptp(target[known])):
        return False
    if _is_nearly_right(np.mean(values != target), target):
        return True
    return bool(abs(np.corrcoef(ranks(values[known]), ranks(target[known]))[0, 1]) > SAME_ORDER)


def _gives_the_class_away(column: Column, rows: Array, target: Array) -> bool:
    """Each of its few values has its class, or one threshold parts two classes."""
    distinct, places = np.unique(column.values[rows], return_inverse=True)
    counts = np.zeros((len(distinct), int(target.max()) + 1))
    np.add.at(counts, (places, target.astype(int)), 1)
    if len(distinct) <= min(3 * counts.shape[1], len(rows) / 5):
        return _is_nearly_right(1 - counts.max(axis=1).sum() / len(rows), target)
    if column.labels or counts.shape[1] > 2:
        return False
    below = counts.cumsum(axis=0)
    right = below.max(axis=1) + (below[-1] - below).max(axis=1)
    return _is_nearly_right(2 * (1 - right.max() / len(rows)), target)  # the best of many thresholds has it easier


def _is_nearly_right(share_wrong: float, target: Array) -> bool:
    """Also beside always guessing the commonest value."""
    guessing = 1 - np.unique(target, return_counts=True)[1].max() / len(target)
    return bool(share_wrong <= MISSED and share_wrong < guessing / 4)

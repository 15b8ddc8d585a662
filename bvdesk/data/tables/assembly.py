"""From typed columns to the frame that a diagnosis runs on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.data.tables.column import Column
from bvdesk.data.tables.decisions import Decided, Decision, Omission, about_rows
from bvdesk.data.tables.frame import ONE_HOT, Frame
from bvdesk.data.tables.options import ColumnType
from bvdesk.data.tables.target import target_of
from bvdesk.samples import Array

FEWEST_ROWS, FEWEST_GROUPS = 20, 5
_ON_INPUTS = (Decided.COUNTER_KEPT, Decided.POSSIBLE_DATES)


def assemble(
    inputs: list[Column],
    outcome: Column,
    outcome_type: ColumnType | None,
    groups: Array | None,
    row_numbers: Array,
    earlier: Sequence[Decision] = (),
) -> Frame:
    """`outcome_type` is None unless the user chose it. `earlier` holds the decisions on the table as a whole."""
    if all(column.omission for column in inputs):  # then a counter is the x of a curve
        inputs = [replace(each, omission=None) if each.omission is Omission.ROW_COUNTER else each for each in inputs]
    used = [column for column in inputs if not column.omission]
    for column in (outcome, *used):
        if column.refusal:
            raise column.refusal
    kept = ~np.isnan(outcome.values)
    _check_enough_rows(int(kept.sum()))
    target = target_of(outcome, outcome_type)
    table = np.array([column.values[kept] for column in used]).reshape(len(used), len(target.values)).T

    decisions = [*earlier, *target.decisions]
    decisions += [Decision(Decided.LEFT_OUT, each.name, each.omission) for each in inputs if each.omission]
    decisions += about_rows(Decided.NO_TARGET, row_numbers[~kept].tolist(), outcome.name)
    decisions += [decision for decision in outcome.decisions if decision.kind not in _ON_INPUTS]
    for column, values in zip(used, table.T, strict=True):
        decisions += column.decisions
        decisions += about_rows(Decided.IMPUTED, row_numbers[kept][np.isnan(values)].tolist(), column.name)
        decisions += [Decision(Decided.RARE_CATEGORIES, column.name, count=ONE_HOT)] * (len(column.labels) > ONE_HOT)
    if groups is None:
        groups = _groups_of_copies(table, target.values)
        copies = len(groups) - int(groups.max()) - 1
        decisions += [Decision(Decided.COPIES, count=copies)] * (copies > 0)
    else:
        groups = np.unique(groups[kept], return_inverse=True)[1]
    if (count := groups.max() + 1) < FEWEST_GROUPS:
        raise InputError(f"Too few groups: there are {count}, and a diagnosis needs at least {FEWEST_GROUPS}.")
    return Frame(
        inputs=table,
        names=tuple(column.name for column in used),
        categories=tuple(len(column.labels) for column in used),
        target=target.values,
        target_name=outcome.name,
        classes=target.classes,
        groups=groups,
        lines=row_numbers[kept],
        decisions=tuple(decisions),
    )


def _check_enough_rows(count: int) -> None:
    if count < FEWEST_ROWS:
        hint = " If the cells hold formulas, open the workbook and save it, so that it has their values." * (count == 0)
        raise InputError(f"Too few rows: {count} have a target, and a diagnosis needs at least {FEWEST_ROWS}.{hint}")


def _groups_of_copies(table: Array, target: Array) -> Array:
    """Groups that keep the copies of a row together, where the values are too fine for rows to be equal by chance."""
    hashes = np.zeros(len(target), np.uint64)
    for column in (target, *table.T):
        mixed = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        hashes = mixed + (column + 0.0).view(np.uint64)  # adding 0 turns −0 into 0
    distinct, groups = np.unique(hashes, return_inverse=True)
    each_alone = np.arange(len(target))
    if len(distinct) == len(target):
        return each_alone
    fine = max(FEWEST_ROWS, len(distinct) / 2)
    has_a_fine_column = any(len(np.unique(column)) >= fine for column in (target, *table.T[:20]))
    is_one_input_and_a_class = table.shape[1] < 2 and len(np.unique(target)) < len(distinct) / 2
    return groups if has_a_fine_column and not is_one_input_and_a_class else each_alone
